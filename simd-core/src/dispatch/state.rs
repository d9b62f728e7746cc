//! The policy of the process, and the word through which dispatchers read it.
//!
//! An allocator may call a vectorised function, so nothing here allocates, locks or waits.

use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::policy::Policy;
use super::{environment, overrides};
use crate::detect;
use crate::target::{Target, TargetSet};

/// Relaxed accesses suffice: the word guards no other memory, and an override matters only to the
/// thread that made it, which sees its own writes.
static SHARED: AtomicUsize = AtomicUsize::new(Policy::UNDETECTED.0);

/// The policy of every thread, if it is decisive.
#[inline(always)]
pub(super) fn shared() -> Policy {
    Policy(SHARED.load(Relaxed))
}

/// The policy of this thread, which is always decisive.
#[cold]
pub(super) fn current() -> Policy {
    match detected() {
        // Some systems allocate a thread's locals when it first reads them.
        policy if policy.is_decisive() => policy,
        policy => overrides::pinned().map_or(policy.without_threads(), Policy::pinned_to),
    }
}

/// The shared policy, which the first thread to get here sets.
fn detected() -> Policy {
    let known = shared();
    if known.0 != Policy::UNDETECTED.0 {
        return known;
    }
    let request = environment::requested_target();
    let policy = match request {
        Some(Ok(target)) => Policy::pinned_to(target),
        _ => Policy::best_of(detect::available(), detect::core_kind()),
    };
    if let Err(winner) = SHARED.compare_exchange(known.0, policy.0, Relaxed, Relaxed) {
        return Policy(winner);
    }
    if let Some(Err(ignored)) = request {
        ignored.warn();
    }
    policy
}

/// Makes the process choose as if `best` were the CPU's best target, or with `None` as it is.
///
/// Unlike an override, this keeps the fast path and the thresholds. So benchmarks can compare targets.
pub fn limit_dispatch(best: Option<Target>) {
    let allowed = best.map_or(u16::MAX, |best| best.lineage().0);
    let limited = Policy::best_of(TargetSet(detect::available().0 & allowed), detect::core_kind());
    let keep_threads = |old| Some(old - Policy(old).without_threads().0 + limited.0);
    let _ = SHARED.fetch_update(Relaxed, Relaxed, keep_threads);
}

/// Keeps the shared policy indecisive while it lives.
pub(super) struct SlowPath(());

impl SlowPath {
    pub(super) fn enter() -> Self {
        detected();
        SHARED.fetch_add(Policy::ONE_THREAD, Relaxed);
        Self(())
    }
}

impl Drop for SlowPath {
    fn drop(&mut self) {
        SHARED.fetch_sub(Policy::ONE_THREAD, Relaxed);
    }
}
