use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec3<T = f32> {
    pub x: T,
    pub y: T,
    pub z: T,
}

super::sampled!(Vec3 { x y z } Vec3<i32> { x y z } Vector<4> { 0 } Body { position velocity mass is_fixed });

impl<T: Copy + Add<Output = T> + Mul<Output = T>> Vec3<T> {
    pub const fn new(x: T, y: T, z: T) -> Self {
        Self { x, y, z }
    }

    pub fn dot(self, other: Self) -> T {
        self.x * other.x + self.y * other.y + self.z * other.z
    }
}

impl<T: Add<Output = T>> Add for Vec3<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl AddAssign for Vec3 {
    fn add_assign(&mut self, other: Self) {
        self.x += other.x;
        self.y += other.y;
        self.z += other.z;
    }
}

impl Sub for Vec3 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

/// Unlike the other, on purpose.
impl Sub<&Vec3> for Vec3 {
    type Output = Self;

    fn sub(self, other: &Self) -> Self {
        *other - self
    }
}

impl Mul<f32> for Vec3 {
    type Output = Vec3;

    fn mul(self, by: f32) -> Vec3 {
        Vec3::new(self.x * by, self.y * by, self.z * by)
    }
}

impl Mul<Vec3> for f32 {
    type Output = Vec3;

    fn mul(self, vector: Vec3) -> Vec3 {
        vector * self
    }
}

impl std::iter::Sum for Vec3 {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| a + b)
    }
}

#[derive(Clone, Copy)]
pub struct Vector<const N: usize>([i32; N]);

impl<const N: usize> Vector<N> {
    pub fn total(&self) -> i32 {
        let mut total = 0i32;
        for k in 0..N {
            total = total.wrapping_add(self[k]);
        }
        total
    }
}

impl<const N: usize> Index<usize> for Vector<N> {
    type Output = i32;

    fn index(&self, k: usize) -> &i32 {
        &self.0[k]
    }
}

impl<const N: usize> IndexMut<usize> for Vector<N> {
    fn index_mut(&mut self, k: usize) -> &mut i32 {
        &mut self.0[k]
    }
}

#[derive(Clone, Copy)]
pub struct Body {
    pub is_fixed: bool,
    pub position: Vec3,
    pub velocity: Vec3,
    pub mass: f32,
}
