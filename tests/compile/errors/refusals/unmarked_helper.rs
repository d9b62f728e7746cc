use simd_core::vectorize;

fn curve(v: f32) -> f32 {
    v * v
}

#[vectorize]
pub fn unknown_function(x: &mut [f32]) {
    for v in x {
        *v = curve(*v);
    }
}

fn main() {}
