#![forbid(unsafe_code)]

use simd_core::vectorize;

#[vectorize]
pub fn add(a: &[i32], b: &[i32], out: &mut [i32]) {
    for i in 0..out.len() {
        out[i] = a[i] + b[i];
    }
}

#[vectorize]
pub fn float_sum(a: &[f32]) -> f32 {
    a.iter().sum()
}

#[vectorize]
pub fn argmax(a: &[f32]) -> usize {
    let (mut best, mut at) = (f32::MIN, 0);
    for (i, &x) in a.iter().enumerate() {
        if x > best {
            best = x;
            at = i;
        }
    }
    at
}

#[vectorize]
#[inline]
pub fn early_exit(a: &[u8], needle: u8) -> Option<usize> {
    a.iter().position(|&x| x == needle)
}

pub struct Filter {
    pub gain: f32,
}

impl Filter {
    /// All three loops go through one line of `core`.
    #[vectorize]
    pub fn three_loops(&self, a: &mut [f32]) -> f32 {
        let mut energy = 0.0;
        for x in a.iter() {
            energy += x * x;
        }
        for x in a.iter_mut() {
            *x *= self.gain; // </pre><script>alert("source")</script>
        }
        #[scalar]
        for x in a.iter() {
            energy = energy * 0.5 + x;
        }
        energy
    }
}

#[vectorize(types(T = [u32, u8]))]
pub fn generic<T: Copy + std::ops::BitXorAssign>(a: &mut [T], key: T) {
    for x in a.iter_mut() {
        *x ^= key;
    }
}

#[cfg(feature = "extra")]
#[vectorize]
fn behind_a_feature(a: &[u32]) -> u32 {
    a.iter().fold(0, |all, x| all | x)
}

pub fn plain(a: &[f64]) -> f64 {
    a.iter().map(|x| x * x).sum()
}
