//! Which targets the CPU runs.

#[cfg(all(feature = "std", target_arch = "aarch64"))]
mod aarch64;
#[cfg(feature = "std")]
mod cpu;

#[cfg(feature = "std")]
pub(crate) use cpu::{available, core_kind};

use crate::target::{BUILT_IN, Target, TargetSet};

/// The targets that the build's own features promise.
#[cfg(not(feature = "std"))]
#[inline(always)]
pub(crate) const fn available() -> TargetSet {
    const { runnable(BUILT_IN) }
}

/// The targets whose own extension is present, along with those of all that they imply.
///
/// `extensions` lists each target after those that it implies.
const fn runnable(mut extensions: &[(Target, bool)]) -> TargetSet {
    // Generated code assumes this layout, which rules out 32-bit x86, ILP32 and big-endian Arm. It
    // also has `asm!`, which Miri cannot run.
    let can_run = cfg!(all(target_pointer_width = "64", target_endian = "little", not(miri)));
    let mut targets = Target::Scalar.lineage();
    while let &[(target, present), ref rest @ ..] = extensions {
        if can_run && present && target.lineage().is_subset(targets.with(target)) {
            targets = targets.with(target);
        }
        extensions = rest;
    }
    targets
}

#[cfg(all(test, target_pointer_width = "64", target_endian = "little", not(miri)))]
mod tests {
    use super::*;

    #[test]
    fn a_missing_extension_takes_along_all_that_imply_it() {
        let all_but = |missing| runnable(&Target::ALL.map(|target| (target, target != missing)));
        let x86 = Target::Avx512Vnni.lineage();
        assert_eq!(all_but(Target::Neon), x86);
        let and_the_rest =
            |target: Target| TargetSet(target.lineage().with(Target::Bf16).0 | x86.0);
        assert_eq!(all_but(Target::Dotprod), and_the_rest(Target::Fp8));
        assert_eq!(all_but(Target::Sve), and_the_rest(Target::Sme2));
        assert!(!all_but(Target::Avx512).contains(Target::Avx512Vnni));
    }
}
