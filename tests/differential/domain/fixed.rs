use std::ops::{Add, AddAssign, Mul, Neg};

const FRACTION: u32 = 15;

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Q15(i16);

super::sampled!(Q15 { 0 });

impl Q15 {
    pub const HALF: Self = Self(1 << (FRACTION - 1));
}

impl Add for Q15 {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        Self(self.0.wrapping_add(other.0))
    }
}

impl AddAssign for Q15 {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul for Q15 {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Q15(((i32::from(self.0) * i32::from(other.0)) >> FRACTION) as i16)
    }
}

impl Neg for Q15 {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

impl From<i8> for Q15 {
    fn from(value: i8) -> Self {
        Self(i16::from(value) << 8)
    }
}

impl From<Q15> for f32 {
    fn from(Q15(bits): Q15) -> f32 {
        bits as f32 / (1 << FRACTION) as f32
    }
}
