//! Which variant of a function runs.
//!
//! `ranked` is always a constant list of one function's variants, best first. The scalar original
//! need not be in it.

#[cfg(feature = "std")]
mod environment;
mod forcing;
#[cfg(feature = "std")]
mod overrides;
mod policy;
#[cfg(feature = "std")]
mod state;
#[cfg(feature = "trace")]
mod trace;

pub use forcing::{Forcing, choose_and_force, choose_if_traced, is_unconstrained};
#[cfg(feature = "std")]
pub use overrides::{observe, with_target};
pub use policy::Rank;
#[cfg(feature = "std")]
pub use state::limit_dispatch;
#[cfg(feature = "trace")]
pub use trace::{KernelRun, trace};

use crate::Target;
use policy::Ranked;

/// Without `std` nothing is detected and nothing overrides, so every choice is a constant.
#[cfg(not(feature = "std"))]
mod state {
    use super::policy::Policy;

    #[inline(always)]
    pub(super) const fn shared() -> Policy {
        const { Policy::best_of(crate::detect::available(), simd_targets::CoreKind::V2) }
    }

    pub(super) use shared as current;
}

/// The variant to run.
#[inline(always)]
pub fn choose(ranked: &'static [Target]) -> Target {
    match choose_fast(ranked) {
        Some(variant) => variant,
        None => choose_slow(ranked),
    }
}

/// The variant to run, from one relaxed load and one test per variant.
///
/// `None` before the first [`choose_slow`], and while any thread overrides or observes dispatch.
#[inline(always)]
pub fn choose_fast(ranked: &'static [impl Ranked]) -> Option<Target> {
    state::shared().pick(ranked)
}

/// The variant to run, after detecting the CPU if need be and heeding this thread's override.
#[cold]
pub fn choose_slow(ranked: &'static [impl Ranked]) -> Target {
    let variant = state::current().pick(ranked).unwrap_or(Target::Scalar);
    #[cfg(feature = "std")]
    if !state::shared().is_decisive() {
        overrides::note_choice(variant);
    }
    variant
}

/// Whether `with_target` or `SIMD_TARGET` names the target, so that size thresholds do not apply.
#[inline]
pub fn is_forced() -> bool {
    let shared = state::shared();
    if shared.is_decisive() { shared.is_pinned() } else { state::current().is_pinned() }
}

/// Notes that a kernel of `variant` ran `iterations` of its loop. Only tests listen.
#[inline(always)]
#[cfg_attr(not(feature = "trace"), expect(unused_variables, reason = "nothing listens"))]
pub fn record(variant: Target, iterations: usize) {
    #[cfg(feature = "trace")]
    trace::push(KernelRun { variant, iterations });
}
