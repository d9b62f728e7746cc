//! A function of one `f32`, on all 2³² inputs.
//!
//! The kernel runs on every input. The reference costs far more, so it is spared where the results
//! themselves show that it could find nothing worse.

use simd_core::Target;

use super::exact::Expected;
use super::functions::Symmetry;
use super::{Function, Worst, run_on};
use crate::Precision::Single;

/// Consecutive bit patterns, which share their exponent.
const BLOCK: usize = 1 << 10;
const SIGN: u32 = 1 << 31;

impl Function {
    /// The worst result under `target`, of all.
    pub fn measure_every_f32(&self, target: Target) -> Worst {
        let blocks = (0..SIGN).step_by(BLOCK);
        run_on(target, || blocks.fold(Worst::default(), |worst, first| worst.or(self.pair(first))))
    }

    /// A block of positive inputs, and their negations.
    fn pair(&self, first: u32) -> Worst {
        let [positive, negative] = [first, first | SIGN].map(|first| {
            let inputs: [f32; BLOCK] = std::array::from_fn(|i| f32::from_bits(first + i as u32));
            let mut results = [0.0; BLOCK];
            (self.single)(&inputs, &inputs, &mut results);
            (inputs, results)
        });
        let flip = if self.symmetry == Symmetry::Odd { SIGN } else { 0 };
        let is_mirrored = self.symmetry != Symmetry::None
            && all_pairs(&positive.1, &negative.1, |a, b| a.to_bits() ^ flip == b.to_bits());
        let worst = self.block(&positive.0, &positive.1);
        if is_mirrored { worst } else { worst.or(self.block(&negative.0, &negative.1)) }
    }

    fn block(&self, inputs: &[f32; BLOCK], results: &[f32; BLOCK]) -> Worst {
        // Where the result is constant or is the input, the error is greatest at an end. The
        // exceptions, the peaks of a wave, have errors near zero.
        let same = |a: f32, b: f32| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
        let is_plain = all_pairs(results, &results[1..], same) || all_pairs(inputs, results, same);
        let checked = (0..BLOCK).step_by(if is_plain { BLOCK - 1 } else { 1 });
        checked.fold(Worst::default(), |worst, i| {
            let (input, result) = ([inputs[i].into(), 0.0], results[i].into());
            let error = Expected::new(self, Single, input).error(Single, result);
            worst.or(Worst { error, input, result })
        })
    }
}

/// With no early exit, so that it compiles to vector code.
fn all_pairs(a: &[f32], b: &[f32], holds: impl Fn(f32, f32) -> bool) -> bool {
    a.iter().zip(b).fold(true, |all, (&a, &b)| all & holds(a, b))
}
