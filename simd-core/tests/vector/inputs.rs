//! The values that operations are tried on, and the comparison of results.

use std::any::type_name;

use simd_core::__private::vector::{Accumulate, Registers};
use simd_core::vector::{Lane, Simd, Vector};

/// Whether every 8-bit pair and every 16-bit value is tried. An unoptimised build is too slow for
/// that under an emulator, and takes a sample.
const EXHAUSTIVE: bool = !cfg!(miri) && (cfg!(target_arch = "x86_64") || !cfg!(debug_assertions));

/// Every lane count under test divides this.
const GROUP: usize = 192;

/// A seeded generator.
pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn word(&mut self) -> u64 {
        self.0.u64(..)
    }

    /// Any bits, or a number of any size that fits a 64-bit integer.
    fn lane<T: Lane>(&mut self) -> T {
        let (choice, word) = (self.word(), self.word());
        let small = word as i64 >> (choice % 64);
        match choice >> 63 {
            0 => T::from_word(word),
            _ if T::FLOAT => float(small as f64 / 4.0),
            _ => T::from_word(small as u64),
        }
    }

    pub fn lanes<T: Lane>(&mut self, count: usize) -> Vec<T> {
        (0..count).map(|_| self.lane()).collect()
    }
}

fn float<T: Lane>(value: f64) -> T {
    T::from_word(if T::BITS == 32 { (value as f32).to_bits().into() } else { value.to_bits() })
}

/// The values at which an operation's cases meet.
fn edges<T: Lane>() -> Vec<T> {
    let around = |word: u64| [word.wrapping_sub(1), word, word.wrapping_add(1)];
    let words: Vec<u64> = if T::FLOAT {
        let powers = [-25, -14, 23, 31, 32, 52, 63, 64].map(|power| 2f64.powi(power));
        let values = [0.5, 1.0, 1.5, 2.5, 65520.0, f32::MIN_POSITIVE.into(), f64::INFINITY];
        let sizes = powers.into_iter().chain(values).flat_map(|x| around(float::<T>(x).to_word()));
        let sizes = sizes.chain([0, 1, float::<T>(f64::NAN).to_word()]);
        sizes.flat_map(|word| [word, word | T::TOP_BIT]).collect()
    } else {
        let half = 1u64 << (T::BITS / 2);
        let centres = [0, half / 2, half, (half / 2).wrapping_neg(), T::TOP_BIT >> 1, T::TOP_BIT];
        centres.into_iter().flat_map(around).collect()
    };
    words.into_iter().map(T::from_word).collect()
}

/// Three operands for each case.
pub struct Inputs<T>(pub [Vec<T>; 3]);

impl<T: Lane> Inputs<T> {
    /// All pairs of edges, and seeded values. Then all pairs of bytes; or each 16-bit value on
    /// either side of an edge and of a seeded value.
    pub fn new() -> Self {
        let (mut random, edges) = (Random::new(T::KIND.into()), edges::<T>());
        let step = if EXHAUSTIVE { 1 } else { 7 };
        let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)));
        let mut pairs: Vec<_> = pairs.step_by(step).collect();
        pairs.extend((0..2000 / step).map(|_| (random.lane::<T>(), random.lane::<T>())));
        for word in (0..1 << 16).filter(|_| EXHAUSTIVE && T::BITS <= 16) {
            let value = T::from_word(word);
            if T::BITS == 8 {
                pairs.push((value, T::from_word(word >> 8)));
            } else {
                let edge = edges[random.word() as usize % edges.len()];
                let [a, b] =
                    if word % 2 == 0 { [edge, random.lane()] } else { [random.lane(), edge] };
                pairs.extend([(value, a), (b, value)]);
            }
        }
        pairs.resize(pairs.len().next_multiple_of(GROUP), Default::default());
        let (a, b): (Vec<T>, Vec<T>) = pairs.into_iter().unzip();
        let c = (0..a.len()).map(|case| match case % 2 {
            0 => edges[random.word() as usize % edges.len()],
            _ => random.lane(),
        });
        let c = c.collect();
        Self([a, b, c])
    }

    pub fn expect<U>(&self, op: fn(T, T, T) -> U) -> Vec<U> {
        let [a, b, c] = &self.0;
        (0..a.len()).map(|case| op(a[case], b[case], c[case])).collect()
    }

    /// Checks an operation that takes as many cases at once as the narrower type has lanes.
    pub fn check<S: Simd, U: Lane>(&self, simd: S, name: &str, expected: &[U], op: Op<S, T, U>) {
        let [a, b, c] = &self.0;
        let step = Vector::<T, S>::LANES.max(Vector::<U, S>::LANES);
        let mut found = vec![U::default(); a.len()];
        for at in (0..a.len()).step_by(step) {
            op(simd, [&a[at..], &b[at..], &c[at..]], &mut found[at..]);
        }
        if !U::FLOAT && found == expected {
            return;
        }
        for (case, (&found, &expected)) in found.iter().zip(expected).enumerate() {
            assert!(
                same(found, expected),
                "{simd:?} {} `{name}` of {:?} gave {found:?}, not {expected:?}",
                type_name::<T>(),
                (a[case], b[case], c[case]),
            );
        }
    }
}

pub type Op<'a, S, T, U> = &'a dyn Fn(S, [&[T]; 3], &mut [U]);

/// Whether two lanes have the same bits, or are both NaN.
pub fn same<T: Lane>(a: T, b: T) -> bool {
    let is_nan = |x: T| x.partial_cmp(&x).is_none();
    a.to_word() == b.to_word() || is_nan(a) && is_nan(b)
}

/// The register inside a vector, on which generated code works.
pub type Raw<S> = <<S as Accumulate>::Isa as Registers>::Register;

pub fn raw<S: Simd, T: Lane>(vector: Vector<T, S>) -> Raw<S> {
    // SAFETY: a vector is a transparent wrapper of its register.
    unsafe { std::mem::transmute_copy(&vector) }
}

pub fn typed<S: Simd, T: Lane>(_: S, register: Raw<S>) -> Vector<T, S> {
    // SAFETY: as in `raw`, and the token proves the features.
    unsafe { std::mem::transmute_copy(&register) }
}
