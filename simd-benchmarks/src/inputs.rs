//! Seeded data for the kernels.

use fastrand::Rng;
use half::f16;

use crate::arguments::{Input, Output};
use crate::builds::{Blocks, multiversion, ours, plain};

/// Longer inputs repeat after this many elements, which no branch predictor remembers.
const PERIOD: usize = 1 << 16;

/// Makes the buffers of one call.
pub struct Inputs(Rng);

impl Inputs {
    pub fn seeded() -> Self {
        Self(Rng::with_seed(1))
    }

    pub fn with<T: Copy>(&mut self, length: usize, element: impl Fn(&mut Rng) -> T) -> Input<T> {
        let pattern: Vec<T> = (0..length.clamp(1, PERIOD)).map(|_| element(&mut self.0)).collect();
        Input::repeat(&pattern, length)
    }

    pub fn between(&mut self, length: usize, low: f32, high: f32) -> Input<f32> {
        self.with(length, |rng| low + (high - low) * rng.f32())
    }

    pub fn floats(&mut self, length: usize) -> Input<f32> {
        self.between(length, -1.0, 1.0)
    }

    pub fn converted<T: Copy>(&mut self, length: usize, convert: fn(f32) -> T) -> Input<T> {
        self.with(length, |rng| convert(2.0 * rng.f32() - 1.0))
    }

    pub fn doubles(&mut self, length: usize) -> Input<f64> {
        self.with(length, Rng::f64)
    }

    pub fn bytes(&mut self, length: usize) -> Input<u8> {
        self.with(length, |rng| rng.u8(..))
    }

    pub fn signed_bytes(&mut self, length: usize) -> Input<i8> {
        self.with(length, |rng| rng.i8(..))
    }

    pub fn integers(&mut self, length: usize) -> Input<i32> {
        self.with(length, |rng| rng.i32(-50_000..50_000))
    }

    pub fn letters(&mut self, length: usize) -> Input<u8> {
        self.with(length, |rng| rng.alphabetic() as u8)
    }

    pub fn pixels(&mut self, length: usize) -> Input<[u8; 4]> {
        self.with(length, |rng| rng.u32(..).to_le_bytes())
    }

    /// Complex numbers of magnitude 1, so that repeated products stay normal.
    pub fn phases(&mut self, length: usize) -> Input<[f32; 2]> {
        self.with(length, |rng| (rng.f32() * std::f32::consts::TAU).sin_cos().into())
    }

    pub fn blocks(&mut self, length: usize) -> Blocks {
        let mut block = |_| (f16::from_f32(self.0.f32()), self.0.u128(..).to_le_bytes());
        let fields: Vec<_> = (0..length).map(&mut block).collect();
        macro_rules! of {
            ($build:ident) => {
                fields.iter().map(|&(scale, nibbles)| $build::Block { scale, nibbles }).collect()
            };
        }
        Blocks { ours: of!(ours), plain: of!(plain), multiversion: of!(multiversion) }
    }
}

/// A buffer that the kernel only writes.
pub fn output<T: Copy + Default>(length: usize) -> Output<T> {
    Output { buffer: Input::repeat(&[T::default(); 256], length), is_read: false }
}

/// A buffer that the kernel reads and writes.
pub fn in_place<T>(buffer: Input<T>) -> Output<T> {
    Output { buffer, is_read: true }
}

/// Prose, with no character that a JSON string escapes.
pub fn text(length: usize) -> String {
    const WORDS: &str = "The quick brown fox jumps over the lazy dog. ";
    let mut text = WORDS.repeat(length.div_ceil(WORDS.len()));
    text.truncate(length);
    text
}
