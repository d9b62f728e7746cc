//! `f16::to_f32` in a variant's scalar code. The `half` crate tests the CPU in each call.

use super::is_same_type;
use crate::Target;

/// `f16`, if the feature is on.
#[cfg(feature = "half")]
pub type Half = half::f16;
/// `f16`, if the feature is on.
#[cfg(not(feature = "half"))]
pub type Half = u16;

/// A target that the CPU has.
#[derive(Clone, Copy)]
pub struct Variant(Target);

impl Variant {
    /// # Safety
    ///
    /// The CPU has the target.
    #[inline(always)]
    pub unsafe fn new(target: Target) -> Self {
        Self(target)
    }
}

/// What `original` gives, which calls `to_f32` on the value. `follows_references` says whether that
/// is the `half` crate's method on a reference to an `f16` too.
#[inline(always)]
pub fn half_to_f32<T, R>(
    Variant(target): Variant,
    follows_references: bool,
    value: &T,
    original: impl FnOnce(&T) -> R,
) -> R {
    let is_direct = is_same_type::<T, Half>();
    let is_half = is_direct || follows_references && is_same_type::<T, &Half>();
    if !cfg!(feature = "half") || !is_half || !is_same_type::<R, f32>() || super::is_scalar(target)
    {
        return original(value);
    }
    let place = core::ptr::from_ref(value);
    // SAFETY: the types are as tested, an `f16` is a `u16`, and every variant has the instruction.
    unsafe {
        let bits = if is_direct { *place.cast::<u16>() } else { **place.cast::<&u16>() };
        core::mem::transmute_copy(&convert(bits))
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline]
#[target_feature(enable = "f16c")]
unsafe fn convert(bits: u16) -> f32 {
    use core::arch::x86_64::{_mm_cvtph_ps, _mm_cvtsi32_si128, _mm_cvtss_f32};
    _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128(bits.into())))
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
#[inline(always)]
unsafe fn convert(bits: u16) -> f32 {
    let single;
    // SAFETY: it changes only its result and the float status.
    unsafe {
        core::arch::asm!("fcvt {:s}, {:h}", lateout(vreg) single, in(vreg) bits, options(pure, nomem, nostack));
    }
    single
}

#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon")
)))]
unsafe fn convert(_: u16) -> f32 {
    super::no_kernel()
}
