//! The vector lengths and the float flags of the CPU under test.

#[cfg(target_arch = "aarch64")]
use std::arch::asm;

use simd_core::Target;

/// The length of `target`'s vectors on this thread, in bytes.
///
/// # Panics
///
/// If the CPU lacks `target`.
pub fn vector_bytes(target: Target) -> usize {
    assert!(target.is_available());
    match target {
        #[cfg(target_arch = "aarch64")]
        Target::Sve | Target::Sve2 | Target::Fp8 => {
            let bytes;
            // SAFETY: the CPU has SVE, and the instruction only writes its output.
            unsafe { asm!(".arch_extension sve", "rdvl {}, #1", out(reg) bytes) };
            bytes
        }
        #[cfg(target_arch = "aarch64")]
        Target::Sme | Target::Sme2 => {
            let bytes;
            // SAFETY: the CPU has SME, and the instruction is legal outside streaming mode.
            unsafe { asm!(".arch_extension sme", "rdsvl {}, #1", out(reg) bytes) };
            bytes
        }
        Target::Avx2 => 32,
        Target::Avx512 | Target::Avx512Vnni => 64,
        _ => 16,
    }
}

/// The exception flags of FPSR after `f`, which starts with `flags`.
#[cfg(target_arch = "aarch64")]
pub fn float_flags_after(mut flags: u64, f: impl FnOnce()) -> u64 {
    // SAFETY: FPSR has only flags, which a block is free to change.
    unsafe { asm!("msr fpsr, {}", in(reg) flags) };
    f();
    // SAFETY: it only writes its output.
    unsafe { asm!("mrs {}, fpsr", out(reg) flags) };
    flags
}
