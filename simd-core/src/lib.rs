//! Compiles scalar loops to NEON, SVE, SME and AVX2 with one attribute.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod detect;
mod dispatch;
mod erf;
mod glue;
mod matrix;
pub mod scalar;
mod target;
pub mod vector;

#[cfg(feature = "std")]
pub use dispatch::with_target;
pub use erf::erf;
pub use simd_macros::{lanewise, vectorize};
pub use target::{ParseTargetError, Target};

/// What generated code calls. It changes with the macros and is no part of the interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::dispatch::{
        Forcing, Rank, choose, choose_and_force, choose_fast, choose_if_traced, choose_slow,
        is_forced, is_unconstrained, record,
    };
    #[cfg(feature = "trace")]
    pub use crate::dispatch::{KernelRun, trace};
    #[cfg(feature = "std")]
    pub use crate::dispatch::{limit_dispatch, observe};

    /// Operations on registers.
    pub mod vector {
        pub use crate::vector::generated::*;
    }

    /// What surrounds a kernel.
    pub mod glue {
        pub use crate::glue::*;
    }

    /// Matrix products.
    pub mod matrix {
        pub use crate::matrix::*;
    }
}
