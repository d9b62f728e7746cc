//! Types, constants and helpers as a user's crate has them: in other modules and files, with no
//! attribute, and partly private.

pub mod colour;
mod fixed;
pub mod geometry;
pub mod number;

pub use self::fixed::Q15;

pub type Sample = i16;
pub const BLOCK: usize = 2 * HALF;
const HALF: usize = 1 << 2;
pub const REVERSED: [u8; 4] = [3, 2, 1, 0];
pub static GAINS: [f32; 2] = [0.5, 2.0];

const SQUARES: [u16; 256] = squares();

const fn squares() -> [u16; 256] {
    let (mut table, mut index) = ([0; 256], 0);
    while index < table.len() {
        table[index] = (index * index) as u16;
        index += 1;
    }
    table
}

pub fn square(byte: u8) -> u16 {
    SQUARES[byte as usize]
}

pub fn clip(value: i32) -> Sample {
    use std::cmp::{max, min};
    min(max(value, Sample::MIN.into()), i32::from(Sample::MAX)) as Sample
}

#[cfg(target_endian = "little")]
pub fn low_byte(word: u32) -> u8 {
    word.to_ne_bytes()[0]
}

#[cfg(not(target_endian = "little"))]
pub fn low_byte(word: u32) -> u8 {
    word.to_ne_bytes()[3]
}

/// A picture whose fields only its own module can name.
pub struct Plane {
    bytes: Vec<u8>,
    width: usize,
}

impl Plane {
    pub fn new(bytes: &[u8], width: usize) -> Self {
        Self { bytes: bytes.to_vec(), width }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn at(&self, x: usize, y: usize) -> u8 {
        self.bytes[y * self.width + x]
    }
}

#[derive(Clone, Copy)]
pub enum Activation {
    Identity,
    Leaky(f32),
    Clamp { low: f32, high: f32 },
}

/// Its numbers are private, have no getters, and stand beside other things.
pub struct Layer {
    pub name: String,
    is_on: bool,
    gains: [f32; 2],
    pub activation: Activation,
}

impl Layer {
    pub fn new(gain: f32, kind: u8) -> Self {
        let kinds = [
            Activation::Identity,
            Activation::Leaky(0.25),
            Activation::Clamp { low: -1.0, high: 2.0 },
        ];
        Self {
            name: "layer".into(),
            is_on: kind < 200,
            gains: [1.0, gain],
            activation: kinds[usize::from(kind % 3)],
        }
    }

    pub fn apply(&self, x: f32) -> f32 {
        self.activation.apply(x * self.gains[usize::from(self.is_on)])
    }
}

impl Activation {
    fn apply(self, x: f32) -> f32 {
        use Activation::*;
        match self {
            Leaky(slope) if x < 0.0 => x * slope,
            Self::Clamp { low, high } => x.max(low).min(high),
            Identity | Activation::Leaky(_) => x,
        }
    }
}

/// Lets the harness make and compare a struct.
macro_rules! sampled {
    ($($ty:ty { $($field:tt)* })*) => {$(
        impl simd_harness::Sample for $ty {
            fn sample(rng: &mut simd_harness::Rng) -> Self {
                Self { $($field: rng.any()),* }
            }
        }

        impl simd_harness::Observe for $ty {
            fn observe(&self, values: &mut Vec<simd_harness::Value>) {
                $(self.$field.observe(values);)*
            }
        }
    )*};
}
pub(crate) use sampled;
