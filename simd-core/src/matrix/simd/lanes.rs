//! Operations on a fixed-width register that read the same on every instruction set.
//!
//! Kernels see a register as bytes, made of 128-bit segments, because one kernel serves lanes of
//! every type. Every function here and in `arch` needs a CPU that runs [`arch::BASELINE`], and
//! pointers that are valid for what it reads or writes, at any alignment.

use super::arch::{self, Vector};
use crate::matrix::Sum;

/// The bytes in a segment.
pub(super) const SEGMENT: usize = 16;

/// One multiply-add instruction, or a few that act as one.
pub(super) trait Instruction {
    /// What it takes from `a`.
    type Left: Copy;
    /// What it takes from `b`.
    type Right: Copy;

    unsafe fn multiply_add(sums: Vector, a: Self::Left, b: Self::Right) -> Vector;
}

/// The lanes of type `T` in a register.
#[inline(always)]
pub(super) const fn count<T>() -> usize {
    const { size_of::<Vector>() / size_of::<T>() }
}

/// In a debug build, going through this is many times faster than `read_unaligned`.
#[repr(C, packed)]
struct Unaligned<T>(T);

#[inline(always)]
pub(super) unsafe fn read<T: Copy>(from: *const impl Sized) -> T {
    // SAFETY: the caller's promise.
    unsafe { (*(from as *const Unaligned<T>)).0 }
}

#[inline(always)]
pub(super) unsafe fn write<T: Copy>(to: *mut impl Sized, value: T) {
    // SAFETY: the caller's promise.
    unsafe { *(to as *mut Unaligned<T>) = Unaligned(value) }
}

#[inline(always)]
pub(super) unsafe fn splat<C: Sum>(value: C) -> Vector {
    // SAFETY: no sum is narrower than four bytes, and no register wider than 32.
    unsafe { read(&[value, value, value, value, value, value, value, value]) }
}

/// Ones in the last `bytes` bytes, and zeros before them.
#[inline(always)]
pub(super) unsafe fn mask_of_last(bytes: usize) -> Vector {
    const EDGE: &[[u8; count::<u8>()]; 2] = &[[0; _], [u8::MAX; _]];
    // SAFETY: the caller asks for no more than a register holds.
    unsafe { read(EDGE.as_ptr().byte_add(bytes)) }
}

/// Room for [`interleave`].
// SAFETY: a register may hold any bits.
pub(super) const NO_REGISTERS: [Vector; 8] = unsafe { core::mem::zeroed() };

/// Interleaves the lanes of `size` bytes of the first `ways` registers, a power of two.
///
/// Segment `s` of result `i` is piece `s * ways + i` of the interleaved sequence.
#[inline(always)]
pub(super) unsafe fn interleave(registers: &mut [Vector; 8], ways: usize, size: usize) {
    repeat!(round, ways.trailing_zeros(), {
        let before = *registers;
        repeat!(i, ways / 2, {
            // SAFETY: the caller's promise.
            [registers[2 * i], registers[2 * i + 1]] =
                unsafe { arch::zip(before[i], before[i + ways / 2], size) };
        });
    });
}

/// The sum of each register's lanes.
#[inline(always)]
pub(super) unsafe fn totals<C: Sum>([a, b, c, d]: [Vector; 4]) -> [C; 4] {
    /// Halves the lanes of both registers, and interleaves what is left.
    #[inline(always)]
    unsafe fn merge<C: Sum>(a: Vector, b: Vector) -> Vector {
        // SAFETY: the caller's promise.
        unsafe {
            let [low, high] = arch::zip(a, b, size_of::<C>());
            arch::add::<C>(low, high)
        }
    }

    // SAFETY: the caller's promise. Four sums fill one segment, or two if they have 64 bits.
    unsafe {
        if const { size_of::<C>() == 4 } {
            read(&arch::add_segments::<C>(merge::<C>(merge::<C>(a, c), merge::<C>(b, d))))
        } else {
            read(&[
                arch::add_segments::<C>(merge::<C>(a, b)),
                arch::add_segments::<C>(merge::<C>(c, d)),
            ])
        }
    }
}
