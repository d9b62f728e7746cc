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

pub struct Window<'a, T>(&'a [T]);

impl<'a, T: Copy + Default + std::ops::AddAssign> Window<'a, T> {
    #[vectorize(types(T = [f32, i32]))]
    pub fn total(&self) -> T {
        let (values, mut total): (&[T], T) = (self.0, T::default());
        for &x in values {
            total += x;
        }
        total
    }
}

mod curves {
    #[simd_core::lanewise]
    pub fn decay(x: f32) -> f32 {
        (-x).exp()
    }
}

use curves::decay as fade;

#[vectorize]
pub fn with_helper(a: &mut [f32]) {
    for x in a.iter_mut() {
        *x = fade(*x);
    }
}

#[vectorize]
pub fn fir(x: &[f32], taps: &[f32], out: &mut [f32]) {
    for i in 0..out.len() {
        let mut total = 0.0;
        for k in 0..taps.len() {
            total += x[i + k] * taps[k];
        }
        out[i] = total;
    }
}

macro_rules! hidden {
    ($item:item) => {
        $item
    };
}

hidden!(
    type Vec<T> = std::collections::HashSet<T>;
);

pub fn plain_mixture(set: &Vec<u32>, a: &mut [u32]) -> u32 {
    for i in 1..a.len() {
        a[i] ^= a[i - 1].wrapping_mul(a[i - 1]) >> 3;
    }
    let unordered: u32 = set.iter().sum();
    unordered + a.iter().sum::<u32>()
}

pub const fn plain_constant(a: &mut [u8]) {
    let mut i = 0;
    while i < a.len() {
        a[i] = 1;
        i += 1;
    }
}
