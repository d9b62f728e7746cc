use simd_core::vectorize;

#[vectorize]
pub fn hidden_from_a_closure(x: &mut [i32], k: i32) {
    let mask = |v: i32| v & k;
    let k = !k;
    for v in x {
        *v = mask(*v) ^ k;
    }
}

#[vectorize]
pub fn copied_by_a_closure(x: &mut [i32], mut k: i32) {
    let mask = move |v: i32| v & k;
    k = !k;
    for v in x {
        *v = mask(*v) ^ k;
    }
}

#[vectorize]
pub fn hidden_from_a_chain(x: &[i32], k: i32) -> i32 {
    let masked = x.iter().map(|v| v & k);
    let k = !k;
    masked.fold(k, i32::wrapping_add)
}

fn main() {}
