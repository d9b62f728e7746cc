//! Compares a function under `#[vectorize]` with the same function without it.
//!
//! [`#[differential]`](differential) turns a function into a test. The test makes arguments from
//! the signature and calls both versions, on every target of the CPU and at lengths from 0 to
//! sixteen vectors of bytes. Results, panics with their message and place, and all that the
//! arguments point to must agree. It fails unless `neon`, `sve` and `avx2` each ran a variant of
//! their own, whose vector code did most of the iterations.
//!
//! ```
//! use simd_harness::differential;
//!
//! #[differential]
//! fn look_up(
//!     out: &mut [f32],
//!     #[len(16)] table: &[f32],
//!     #[with(rng.range(0..16))] codes: &[u8],
//! ) {
//!     for (y, &code) in out.iter_mut().zip(codes) {
//!         *y = table[code as usize];
//!     }
//! }
//! ```
//!
//! The attribute's own arguments go to `#[vectorize]`. For methods, generics and helpers, put it on
//! a `mod` that has its own `#[vectorize]` attributes; the last function in it is the one called.
//!
//! # Arguments
//!
//! Slices have the length `n` of the case, and begin or end at a guard page or start unaligned.
//! Values are small and exact in some cases, random in others, and edge values in the rest. A case
//! in which the plain function overflows in a debug build is run but not compared.
//!
//! | On a parameter | Meaning |
//! |---|---|
//! | `#[len(n + 2)]` | The length of a slice or `&str`. |
//! | `#[with(rng.range(0..n))]` | The value, or that of a slice's element `i`. See [`Rng`]. |
//!
//! # Options
//!
//! They go in a `#[check(…)]` below the attribute.
//!
//! | Option | Meaning |
//! |---|---|
//! | `small` | Only small values, whose float sums are exact in any order. |
//! | `any_zero` | +0 and −0 are equal. NaNs always are. |
//! | `ulps = 2` | Floats may be this many steps apart. |
//! | `tolerance = 1e-4` | Floats may differ by this share of the larger of 1 and the plain result. |
//! | `panics` | Some case must panic. Without this, none may. |
//! | `iterations = n / 3` | What the vectorised loops add up to; `n` by default. |
//! | `product` | One kernel must do them all, as only a matrix product does for a nest. |
//! | `variants(dotprod, sve)` | The targets that must have a variant of their own. |
//! | `executes(sve = "sdot z")` | A second test, under QEMU: that target ran such an instruction. |
//! | `avoids(sve2 = "uqrshr")` | Likewise: it ran none. |

mod case;
mod check;
mod cpu;
mod emulator;
#[cfg_attr(not(any(unix, windows)), path = "unguarded.rs")]
mod guarded;
mod panics;
mod rng;
mod value;

pub use case::Case;
pub use check::Check;
#[cfg(target_arch = "aarch64")]
pub use cpu::float_flags_after;
pub use cpu::vector_bytes;
pub use emulator::assert_instructions;
pub use guarded::Guarded;
pub use rng::{Flavour, Rng, Sample};
pub use simd_harness_macros::differential;
pub use value::{Closeness, Observe, Value};
