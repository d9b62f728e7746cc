//! Whether kernels run even at the counts at which they do not pay.

use super::{Rank, choose_fast, choose_slow, state};
use crate::Target;

/// Whether `with_target` or `SIMD_TARGET` names the target.
///
/// A dispatcher finds that once, so that no loop holds a load or a call for it. It travels in a
/// float register, which leaves the scarcer integer ones to the function's own arguments.
#[derive(Clone, Copy)]
pub struct Forcing(f32);

impl Forcing {
    /// Nothing names the target.
    pub const OFF: Self = Self(0.0);

    /// That of a thread for which [`choose_fast`] has an answer.
    #[inline(always)]
    pub fn of_process() -> Self {
        Self(f32::from_bits(state::shared().pin()))
    }

    /// That of this thread.
    #[cold]
    pub fn of_thread() -> Self {
        Self(f32::from_bits(state::current().pin()))
    }

    /// Whether something names the target.
    #[inline(always)]
    pub fn is_on(self) -> bool {
        self.0.to_bits() != 0
    }
}

/// The variant to run, and whether it is forced.
#[inline(always)]
pub fn choose_and_force(ranked: &'static [Rank]) -> (Target, Forcing) {
    match choose_fast(ranked) {
        Some(variant) => (variant, Forcing::of_process()),
        None => (choose_slow(ranked), Forcing::of_thread()),
    }
}

/// The same for a kernel that never runs by itself, and that only this workspace's tests reach.
#[inline(always)]
pub fn choose_if_traced(ranked: &'static [Rank]) -> (Target, Forcing) {
    if cfg!(feature = "trace") { choose_and_force(ranked) } else { (Target::Scalar, Forcing::OFF) }
}

/// Whether it is known that nothing forces or observes dispatch, so that a function may skip it.
#[inline(always)]
pub fn is_unconstrained() -> bool {
    state::shared().is_unconstrained()
}
