use simd_core::vectorize;

#[vectorize]
pub fn unknown_method(x: &mut [f32]) {
    for v in x {
        *v = v.asinh();
    }
}

#[vectorize]
pub fn callback(x: &mut [f32], f: impl Fn(f32) -> f32) {
    for v in x {
        *v = f(*v);
    }
}

#[vectorize]
pub fn recursive_helper(x: &mut [u32]) {
    fn digits(v: u32) -> u32 {
        if v < 10 { 1 } else { 1 + digits(v / 10) }
    }
    for v in x {
        *v = digits(*v);
    }
}

#[vectorize(strict)]
pub fn inexact_function(x: &mut [f32]) {
    for v in x {
        *v = v.exp();
    }
}

fn main() {}
