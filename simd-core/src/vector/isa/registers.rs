//! Filling and rearranging registers, and working with masks.

use super::element::{Element, repeated_word};

/// A register file. Each operation takes every lane type.
pub trait Registers: Sized + 'static {
    /// One vector: `BYTES` bytes with any values, aligned for every lane type.
    type Register: Copy + Send + Sync;
    /// The size of a register, a multiple of 8.
    const BYTES: usize = size_of::<Self::Register>();

    /// `word` in every 64-bit lane.
    unsafe fn words(word: u64) -> Self::Register;
    /// `value` in every lane.
    unsafe fn splat<T: Element>(value: T) -> Self::Register;
    /// `a & b`.
    unsafe fn and(a: Self::Register, b: Self::Register) -> Self::Register;
    /// `a | b`.
    unsafe fn or(a: Self::Register, b: Self::Register) -> Self::Register;
    /// `a ^ b`.
    unsafe fn xor(a: Self::Register, b: Self::Register) -> Self::Register;
    /// `!a`.
    unsafe fn not(a: Self::Register) -> Self::Register;
    /// `if mask { a } else { b }`.
    unsafe fn select<T: Element>(
        mask: Self::Register,
        a: Self::Register,
        b: Self::Register,
    ) -> Self::Register;
    /// The last lane of `a`, and then all but the last lane of `b`.
    unsafe fn shift_in<T: Element>(a: Self::Register, b: Self::Register) -> Self::Register;
    /// The first `count` lanes in reverse order, and then any values. `count` is all of the lanes,
    /// or at most half of them.
    unsafe fn reverse<T: Element>(a: Self::Register, count: usize) -> Self::Register;
    /// Whether any lane of a mask is set.
    unsafe fn any<T: Element>(mask: Self::Register) -> bool;
    /// How many lanes of a mask are set.
    unsafe fn count_set<T: Element>(mask: Self::Register) -> usize;
    /// How many lanes come before the first that is set, through all of the masks in turn.
    unsafe fn first_set<T: Element, const N: usize>(masks: [Self::Register; N]) -> usize;

    inlined! {
        /// The low bits of `word` in every lane.
        fn constant<T: Element>(word: u64) -> Self::Register {
            Self::words(repeated_word::<T>(word))
        }

        /// Lane 0.
        fn first<T: Element>(a: Self::Register) -> T {
            Self::lane(&a, 0)
        }

        /// The lane at `index`, which must be in the register.
        fn lane<T: Element>(a: &Self::Register, index: usize) -> T {
            *(a as *const Self::Register as *const T).wrapping_add(index)
        }

        /// Changes the lane at `index`, which must be in the register.
        fn set_lane<T: Element>(a: &mut Self::Register, index: usize, value: T) {
            *(a as *mut Self::Register as *mut T).wrapping_add(index) = value;
        }
    }
}
