use simd_core::vectorize;

#[vectorize]
pub struct NotAFunction;

#[vectorize]
pub const fn constant(x: &mut [u8]) {
    let mut i = 0;
    while i < x.len() {
        x[i] = 0;
        i += 1;
    }
}

#[vectorize]
pub async fn asynchronous(x: &[u32]) -> u32 {
    x.iter().sum()
}

#[vectorize]
pub fn no_loop(a: f32) -> f32 {
    a * a
}

pub trait Kernel {
    #[vectorize]
    fn no_body(x: &[u32]) -> u32;
}

#[simd_core::lanewise]
pub fn helper_with_a_side_effect(v: f32) -> f32 {
    println!("{v}");
    v
}

fn main() {}
