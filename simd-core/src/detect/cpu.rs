//! Detection at run time.

use core::sync::atomic::{AtomicU16, Ordering::Relaxed};

use simd_targets::CoreKind;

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
        let has_extras = has!("avx512cd") && has!("avx512bw") && has!("avx512dq");
        let counts_bits = has!("popcnt") && has!("bmi1") && has!("bmi2");
        [
            (crate::Target::Avx2, has!("avx2") && has!("fma") && has!("f16c")),
            (
                crate::Target::Avx512,
                has!("avx512f") && has_extras && has!("avx512vl") && counts_bits,
            ),
            (crate::Target::Avx512Vnni, has!("avx512vnni")),
        ]
    };
    #[cfg(not(any(target_arch = "aarch64", target_arch = "x86_64")))]
    let extensions = [];

    let targets = TargetSet(runnable(&extensions).0 | runnable(BUILT_IN).0);
    AVAILABLE.store(targets.0, Relaxed);
    targets
}

/// The core whose costs rank the variants. A thread that changes its vector length later keeps them.
pub(crate) fn core_kind() -> CoreKind {
    #[cfg(target_arch = "aarch64")]
    if available().contains(crate::Target::Sve) {
        let bytes: u64;
        // SAFETY: the CPU has SVE, and the instruction only writes its output.
        unsafe {
            core::arch::asm!(
                ".arch_extension sve", "rdvl {}, #1", out(reg) bytes,
                options(nomem, nostack, preserves_flags),
            );
        }
        return CoreKind::with_sve_bits(8 * bytes);
    }
    CoreKind::V2
}
