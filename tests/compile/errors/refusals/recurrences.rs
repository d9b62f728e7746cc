use simd_core::vectorize;

#[vectorize]
pub fn feedback(a: &mut [f32]) {
    for i in 1..a.len() {
        a[i] += 0.5 * a[i - 1];
    }
}

#[vectorize]
pub fn two_poles(a: &mut [i32]) {
    for i in 2..a.len() {
        a[i] = a[i - 1] + a[i - 2];
    }
}

#[vectorize(strict)]
pub fn running_total(x: &mut [f32]) {
    let mut total = 0.0;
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
pub fn signed_saturation(x: &[i16]) -> i16 {
    x.iter().fold(0, |total: i16, &v| total.saturating_add(v))
}

#[vectorize]
pub fn hash_modulo_a_prime(x: &[u8]) -> u32 {
    x.iter().fold(0, |h: u32, &v| (h * 31 + v as u32) % 1009)
}

#[vectorize]
pub fn each_feeds_the_other(x: &[u32]) -> u32 {
    let (mut a, mut b) = (0, 0);
    for v in x {
        a += b ^ v;
        b += a;
    }
    b
}

fn main() {}
