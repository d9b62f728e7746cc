//! Seeded test data.

use std::ops::{Bound, RangeBounds};

use float8::{F8E4M3, F8E5M2};
use half::{bf16, f16};

/// The kind of values that [`Rng::any`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    /// As [`Self::Small`], and nothing [rare](Rng::rare) happens, so loops run to their end.
    Calm,
    /// Integers within ±8, and floats that are halves of those.
    Small,
    /// Integers of every magnitude, and finite floats with full mantissas.
    Random,
    /// Limits, powers of two and their neighbours, rounding ties, zeros, infinities and NaNs.
    Edges,
}

/// A seeded generator for the arguments of one case.
#[derive(Clone, Debug)]
pub struct Rng {
    state: fastrand::Rng,
    flavour: Flavour,
    length: usize,
}

impl Rng {
    /// A generator whose `Vec`s have `length` elements.
    pub fn new(seed: u64, flavour: Flavour, length: usize) -> Self {
        Self { state: fastrand::Rng::with_seed(seed), flavour, length }
    }

    /// 64 uniform bits.
    pub fn bits(&mut self) -> u64 {
        self.state.u64(..)
    }

    /// A value of the case's flavour.
    pub fn any<T: Sample>(&mut self) -> T {
        T::sample(self)
    }

    /// A [small](Flavour::Small) value, whatever the case's flavour.
    pub fn small<T: Sample>(&mut self) -> T {
        Self::new(self.bits(), Flavour::Small, self.length).any()
    }

    /// A uniform integer. An empty range gives its start.
    pub fn range<T>(&mut self, range: impl RangeBounds<T>) -> T
    where
        T: Copy + TryFrom<i128> + TryInto<i128>,
    {
        let wide = |value: &T| (*value).try_into().ok().expect("a bound beyond `i128`");
        let (start, end) = match (range.start_bound(), range.end_bound()) {
            (Bound::Included(start), Bound::Excluded(end)) => (wide(start), wide(end)),
            (Bound::Included(start), Bound::Included(last)) => (wide(start), wide(last) + 1),
            _ => panic!("the range needs both ends"),
        };
        let value = start + self.below((end - start).max(1) as u128) as i128;
        value.try_into().ok().expect("a value between two of its type")
    }

    /// A uniform float from `low` up to `high`.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * ((self.bits() >> 11) as f64 / (1u64 << 53) as f64)
    }

    /// One of `choices`.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u128) as usize]
    }

    /// True about one and a half times per slice: the place of a match, an exit or a fault.
    pub fn rare(&mut self) -> bool {
        self.below(2 * self.length as u128 + 4) < 3 && self.flavour != Flavour::Calm
    }

    fn below(&mut self, bound: u128) -> u64 {
        ((u128::from(self.bits()) * bound) >> 64) as u64
    }

    /// The bits of an integer of the given width, to be truncated by the caller.
    fn integer(&mut self, width: u32, signed: bool) -> u64 {
        let flavour = self.flavour;
        let magnitude = match flavour {
            Flavour::Calm | Flavour::Small => self.below(9),
            Flavour::Random if self.any() => return self.bits(),
            Flavour::Random => self.bits() >> (63 - self.below(width.into())),
            Flavour::Edges => {
                let exponent = self.pick(&[0, 7, 8, 15, 16, 24, 31, 32, 53, 63]).min(width - 1);
                let near = (1 << exponent) - 1 + self.below(3);
                return if self.any() { near } else { near.wrapping_neg() };
            }
        };
        if signed && self.any() { magnitude.wrapping_neg() } else { magnitude }
    }
}

/// A type of which [`Rng`] makes values.
pub trait Sample: Sized {
    /// A value of `rng`'s flavour.
    fn sample(rng: &mut Rng) -> Self;
}

impl Sample for bool {
    fn sample(rng: &mut Rng) -> Self {
        rng.bits() & 1 == 1
    }
}

macro_rules! sample_integers {
    ($($int:ty)*) => {$(
        impl Sample for $int {
            fn sample(rng: &mut Rng) -> Self {
                rng.integer(Self::BITS, Self::MIN != 0) as Self
            }
        }
    )*};
}
sample_integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

macro_rules! sample_floats {
    ($($float:ty)*) => {$(
        impl Sample for $float {
            fn sample(rng: &mut Rng) -> Self {
                match rng.flavour {
                    Flavour::Calm | Flavour::Small => rng.any::<i8>() as Self / 2.0,
                    Flavour::Random => {
                        let scale = rng.pick(&[1e-3, 1.0, 1.0, 10.0, 300.0, 1e5, 5e9, 2e19]);
                        rng.between(-scale, scale) as Self
                    }
                    Flavour::Edges => {
                        // On Arm, what scalar `min` makes of a signalling NaN depends on rustc.
                        let signalling = match cfg!(target_arch = "aarch64") {
                            true => Self::NAN,
                            false => Self::from_bits(Self::INFINITY.to_bits() + 1),
                        };
                        let power = (1u128 << rng.pick(&[7, 8, 15, 16, 23, 31, 32, 52, 63, 64])) as Self;
                        let edge = rng.pick(&[
                            0.0, 0.0, 0.5, 1.0, 1.5, 2.5, power, power, power - 0.5, power - 1.0,
                            Self::MIN_POSITIVE, Self::MAX, Self::INFINITY, Self::NAN, signalling,
                        ]);
                        let near = rng.pick(&[edge, edge, edge.next_down(), edge.next_up()]);
                        if rng.any() { near } else { -near }
                    }
                }
            }
        }
    )*};
}
sample_floats!(f32 f64);

macro_rules! sample_small_floats {
    ($($float:ty)*) => {$(
        impl Sample for $float {
            fn sample(rng: &mut Rng) -> Self {
                match rng.flavour {
                    Flavour::Random => Self::from_bits(rng.bits() as _),
                    _ => Self::from_f32(rng.any()),
                }
            }
        }
    )*};
}
sample_small_floats!(f16 bf16 F8E4M3 F8E5M2);

impl<T: Sample, const N: usize> Sample for [T; N] {
    fn sample(rng: &mut Rng) -> Self {
        std::array::from_fn(|_| rng.any())
    }
}

impl<T: Sample> Sample for Vec<T> {
    fn sample(rng: &mut Rng) -> Self {
        (0..rng.length).map(|_| rng.any()).collect()
    }
}

impl<A: Sample, B: Sample> Sample for (A, B) {
    fn sample(rng: &mut Rng) -> Self {
        (rng.any(), rng.any())
    }
}
