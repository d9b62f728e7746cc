use simd_core::vectorize;

#[vectorize]
pub fn prints(x: &[f32]) {
    for v in x {
        println!("{v}");
    }
}

#[vectorize]
pub fn inserts(x: &[i32], out: &mut Vec<i32>) {
    for &v in x {
        if v > 0 {
            out.insert(0, v);
        }
    }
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
