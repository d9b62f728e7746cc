//! Vectors for use by hand: safe, and generic over the instruction set and its width.
//!
//! A token that implements [`Simd`] proves that the CPU has some features, and makes
//! [`Vector`]s. Comparing them gives [`Mask`]s, and [`dispatch!`] chooses the token. These are the operations that
//! [`vectorize`](crate::vectorize) builds its fixed-width variants from.
//!
//! ```
//! use simd_core::vector::{Simd, Vector, dispatch};
//!
//! #[inline(always)]
//! fn sum<S: Simd>(simd: S, values: &[f32]) -> f32 {
//!     let mut chunks = values.chunks_exact(Vector::<f32, S>::LANES);
//!     let mut total = simd.load_partial(chunks.remainder(), 0.0);
//!     for chunk in &mut chunks {
//!         total += simd.load(chunk);
//!     }
//!     total.reduce_add()
//! }
//!
//! let values = [0.5; 100];
//! assert_eq!(dispatch!(|simd| sum(simd, &values)), 50.0);
//! ```

#[macro_use]
mod macros;

mod access;
mod convert;
mod dispatch;
mod isa;
mod lane;
mod mask;
mod moves;
mod portable;
mod token;
mod value;

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx512;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;

#[doc(inline)]
pub use crate::__dispatch as dispatch;
pub use lane::{Float, Integer, Lane, Signed, Widen};
pub use mask::Mask;
pub use token::*;
pub use value::Vector;

/// What generated code imports.
pub(crate) mod generated {
    pub use super::isa::{ADD, AND, GREATER, LESSER, MAX, MIN, MUL, OR, XOR};
    pub use super::isa::{
        Accumulate, Arithmetic, Conversion, Memory, Moves, Packing, Registers, Tables, keep_rolled,
        prefetch, rarely,
    };
    // Not `Simd`, whose methods have the names of some operations.
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    pub use super::{
        Avx2, Avx512, Avx512Vnni,
        isa::bits::{change_bits, load_bits},
        isa::blocks::{Blocks, last_where, swap_bytes},
        isa::packing::{Appender, in_memory},
        isa::rows::{load_rows, store_row},
    };
    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
    pub use super::{
        Bf16, Dotprod, I8mm, Neon,
        isa::bits::{change_bits, load_bits},
        isa::blocks::{Blocks, last_where, swap_bytes},
        isa::packing::{Appender, in_memory},
        isa::rows::{load_rows, store_row},
    };
}
