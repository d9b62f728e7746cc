//! Detection at run time.

use core::sync::atomic::{AtomicU16, Ordering::Relaxed};

use super::{BUILT_IN, runnable};
use crate::target::TargetSet;

/// Empty until the first call. Threads that race to fill it store the same value.
static AVAILABLE: AtomicU16 = AtomicU16::new(TargetSet::EMPTY.0);

/// The targets that this CPU runs.
#[inline]
pub(crate) fn available() -> TargetSet {
    match TargetSet(AVAILABLE.load(Relaxed)) {
        TargetSet::EMPTY => detect(),
        targets => targets,
    }
}

#[cold]
fn detect() -> TargetSet {
    #[cfg(target_arch = "aarch64")]
    let extensions = super::aarch64::extensions();
    #[cfg(target_arch = "x86_64")]
    let extensions = {
        use std::arch::is_x86_feature_detected as has;
        [(crate::Target::Avx2, has!("avx2") && has!("fma") && has!("f16c"))]
    };
    #[cfg(not(any(target_arch = "aarch64", target_arch = "x86_64")))]
    let extensions = [];

    let targets = TargetSet(runnable(&extensions).0 | runnable(BUILT_IN).0);
    AVAILABLE.store(targets.0, Relaxed);
    targets
}
