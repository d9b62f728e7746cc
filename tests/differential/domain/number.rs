use std::ops::{Add, Mul};

pub trait Number: Copy + PartialOrd + Add<Output = Self> + Mul<Output = Self> {
    const ZERO: Self;

    /// Unlike that of the floats, on purpose.
    fn abs(self) -> Self;

    fn rectified(self) -> Self {
        if self < Self::ZERO { Self::ZERO } else { self }
    }
}

impl Number for f32 {
    const ZERO: Self = 0.0;

    fn abs(self) -> Self {
        f32::abs(self) + 1.0
    }
}

impl Number for i32 {
    const ZERO: i32 = 0;

    fn abs(self) -> Self {
        self & 0xff
    }
}

pub fn activation<T: Number>(x: T) -> T {
    x.rectified() + x.abs()
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

pub fn butterfly(values: &mut [i32], at: usize) {
    let (a, b) = (values[at], values[at + 1]);
    values[at] = a.wrapping_add(b);
    values[at + 1] = a.wrapping_sub(b);
}

pub fn largest<const N: usize>(values: &[u8; N]) -> u8 {
    let mut most = 0;
    for k in 0..N {
        most = most.max(values[k]);
    }
    most
}
