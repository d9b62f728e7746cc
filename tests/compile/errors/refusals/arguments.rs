use simd_core::vectorize;

#[vectorize(neno)]
pub fn misspelt_target(x: &[u32]) -> u32 {
    x.iter().sum()
}

#[vectorize(avx3)]
pub fn unknown_target(x: &[u32]) -> u32 {
    x.iter().sum()
}

#[vectorize("neon")]
pub fn string(x: &[u32]) -> u32 {
    x.iter().sum()
}

#[vectorize(neon sve)]
pub fn no_comma(x: &[u32]) -> u32 {
    x.iter().sum()
}

#[vectorize(types(T = f32))]
pub fn candidates_without_brackets(x: &[u32]) -> u32 {
    x.iter().sum()
}

#[vectorize(types(T = [String]))]
pub fn candidate_is_no_number<T: Copy + std::iter::Sum>(x: &[T]) -> T {
    x.iter().copied().sum()
}

fn main() {}
