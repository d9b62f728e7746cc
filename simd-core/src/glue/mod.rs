//! What generated code uses to get from the user's variables to a kernel's arguments, and back.

mod cast;
mod counter;
mod cursor;
mod cycle;
mod growing;
mod guess;
mod halves;
mod interval;
mod lazy;
mod memory;
#[cfg(feature = "num-traits")]
pub mod numeric;
mod operand;
mod place;
mod pointer;
mod probe;
mod record;
mod resume;
mod rows;
mod size;

#[cfg(feature = "alloc")]
pub use alloc::vec::Vec;

pub use cast::check_cast;
pub use counter::{Counter, counter, pass_range};
pub use cursor::{bytes_of, chunks, chunks_mut, elements, windows};
pub use cycle::Cycle;
#[cfg(feature = "float8")]
pub use float8::{F8E4M3, F8E5M2};
pub use growing::{Growing, NoVector, Room};
pub use guess::*;
#[cfg(feature = "half")]
pub use half::{bf16, f16};
pub use halves::{Half, Variant, half_to_f32};
pub use interval::Interval;
pub use lazy::Table;
pub use memory::{
    Memory, Reach, are_distinct, forwardable, is_out_of_reach, is_within_step, window,
};
#[cfg(feature = "num-complex")]
pub use num_complex::Complex;
#[cfg(feature = "alloc")]
pub use operand::Collected;
pub use operand::{
    AsIterator, AsReceiver, AsSlice, AsText, AsUnvisited, AsVector, Lane, Shrinks, bytes, read,
    slice,
};
pub use place::{Extent, Place, Referent};
pub use pointer::Pointer;
pub use probe::*;
pub use record::{field, field_mut, is_plain_data, same_field};
pub use resume::*;
pub use rows::{ROW_PITCH, Rows};
pub use size::{Size, differs};

pub use crate::__private::{
    Forcing, Rank, choose_and_force, choose_fast, choose_if_traced, choose_slow, is_forced,
    is_unconstrained, matrix, record,
};
pub use crate::{
    __simd_borrowing_method as borrowing_method, __simd_no_other_method as no_other_method,
    __simd_owner_method as owner_method, __simd_reference_method as reference_method,
    __simd_search_method as search_method, __simd_type_of as type_of,
    __simd_unexecuted as unexecuted,
};
pub use crate::{Target, erf, scalar};
pub use simd_macros::{not_lanewise, resume_expansion};

/// Runs code without the target features of its caller.
#[inline(never)]
pub fn apart<T>(code: impl FnOnce() -> T) -> T {
    code()
}

/// Tells LLVM that the path which calls it is seldom taken.
#[cold]
#[inline]
pub fn rarely() {}
