//! AArch64 extensions. `std` detects those that have a stable name, and the system the others.

use std::arch::is_aarch64_feature_detected as has;

use crate::Target;

/// Each target's own extension, and whether the CPU has it.
pub(super) fn extensions() -> [(Target, bool); 9] {
    [
        (Target::Neon, has!("neon")),
        (Target::Dotprod, has!("dotprod")),
        (Target::I8mm, has!("i8mm")),
        (Target::Bf16, has!("bf16")),
        (Target::Sve, has!("sve")),
        (Target::Sve2, has!("sve2")),
        (Target::Fp8, false),
        (Target::Sme, false),
        (Target::Sme2, false),
    ]
    // Miri cannot call into the system.
    .map(|(target, known)| (target, known || (!cfg!(miri) && system_reports(target))))
}

#[cfg(any(target_os = "linux", target_os = "android"))]
fn system_reports(target: Target) -> bool {
    use core::ffi::c_ulong;

    const AT_HWCAP2: c_ulong = 26;
    const SME: u64 = 1 << 23;
    const SME2: u64 = 1 << 37;
    const FPMR: u64 = 1 << 48;
    const F8FMA: u64 = 1 << 52;

    unsafe extern "C" {
        safe fn getauxval(key: c_ulong) -> c_ulong;
    }

    let needed = match target {
        Target::Fp8 => FPMR | F8FMA,
        Target::Sme => SME,
        Target::Sme2 => SME2,
        _ => return false,
    };
    #[allow(clippy::useless_conversion, reason = "`c_ulong` has 32 bits under ILP32")]
    let present = u64::from(getauxval(AT_HWCAP2));
    present & needed == needed
}

#[cfg(target_vendor = "apple")]
fn system_reports(target: Target) -> bool {
    use core::ffi::{c_char, c_int, c_void};
    use core::ptr::null_mut;

    unsafe extern "C" {
        fn sysctlbyname(
            name: *const c_char,
            value: *mut c_void,
            size: *mut usize,
            new_value: *mut c_void,
            new_size: usize,
        ) -> c_int;
    }

    let name = match target {
        Target::Sme => c"hw.optional.arm.FEAT_SME",
        Target::Sme2 => c"hw.optional.arm.FEAT_SME2",
        _ => return false,
    };
    let mut value: c_int = 0;
    let mut size = size_of_val(&value);
    // SAFETY: `name` ends in a NUL, `value` has room for `size` bytes, and nothing is being set.
    let status =
        unsafe { sysctlbyname(name.as_ptr(), (&raw mut value).cast(), &mut size, null_mut(), 0) };
    status == 0 && value != 0
}

#[cfg(windows)]
fn system_reports(target: Target) -> bool {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn IsProcessorFeaturePresent(feature: u32) -> i32;
    }

    // The `PF_ARM_*_INSTRUCTIONS_AVAILABLE` constants. `std` does not ask for the first two.
    let feature = match target {
        Target::I8mm => 66,
        Target::Bf16 => 68,
        Target::Sme => 70,
        Target::Sme2 => 71,
        _ => return false,
    };
    IsProcessorFeaturePresent(feature) != 0
}

#[cfg(not(any(target_os = "linux", target_os = "android", target_vendor = "apple", windows)))]
fn system_reports(_: Target) -> bool {
    false
}
