use simd_core::vectorize;

#[vectorize]
pub fn unknown_iterator(x: impl Iterator<Item = f32>) -> f32 {
    let mut sum = 0.0;
    for v in x {
        sum += v;
    }
    sum
}

#[vectorize]
pub fn unknown_adapter(a: &[f32], b: &[f32]) -> f32 {
    a.iter().chain(b).sum()
}

#[vectorize]
pub fn characters(text: &str) -> usize {
    text.chars().filter(|c| *c == 'a').count()
}

#[vectorize]
pub fn zip_after_filter(a: &[i32], b: &[i32]) -> i32 {
    a.iter().filter(|v| **v > 0).zip(b).map(|(a, b)| a * b).sum()
}

#[vectorize]
pub fn uncounted_while(mut v: u64) -> u32 {
    let mut steps = 0;
    while v > 1 {
        v /= 3;
        steps += 1;
    }
    steps
}

fn main() {}
