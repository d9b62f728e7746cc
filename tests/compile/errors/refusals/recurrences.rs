use simd_core::vectorize;

#[vectorize]
pub fn prefix_sum(a: &mut [f32]) {
    for i in 1..a.len() {
        a[i] += a[i - 1];
    }
}

#[vectorize]
pub fn running_total(x: &mut [u32]) {
    let mut total = 0;
    for v in x {
        total += *v;
        *v = total;
    }
}

#[vectorize]
pub fn low_pass(x: &[f32]) -> f32 {
    let mut state = 0.0;
    for v in x {
        state = 0.9 * state + v;
    }
    state
}

#[vectorize]
pub fn hash(x: &[u32]) -> u32 {
    x.iter().fold(0, |h: u32, &v| h.rotate_left(5) ^ v)
}

#[vectorize]
pub fn exit_on_the_total(x: &[u32]) -> u32 {
    let mut total = 0;
    for v in x {
        total += v;
        if total > 1000 {
            break;
        }
    }
    total
}

fn main() {}
