use simd_core::vectorize;

#[vectorize]
pub fn prints(x: &[f32]) {
    for v in x {
        println!("{v}");
    }
}

#[vectorize]
pub fn pushes(x: &[i32], out: &mut Vec<i32>) {
    for &v in x {
        if v > 0 {
            out.push(v);
        }
    }
}

#[vectorize]
pub fn filters_into_a_vector(x: &[i32]) -> Vec<i32> {
    x.iter().copied().filter(|&v| v > 0).collect()
}

#[vectorize]
pub fn every_refusal_at_once(x: &mut [f32], y: &mut [f32]) {
    for i in 1..x.len() {
        x[i] /= x[i - 1];
    }
    for v in y {
        eprintln!("{v}");
    }
}

fn main() {}
