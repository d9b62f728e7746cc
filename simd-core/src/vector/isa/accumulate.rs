//! Sums of narrow terms, which is where the extensions of an instruction set differ.

use super::element::Element;
use super::{Arithmetic, Conversion, Memory, Moves, Packing, Registers, Tables, composed};

/// The register of a target.
pub type Register<S> = <<S as Accumulate>::Isa as Registers>::Register;

/// A target: an instruction set, and the best way that it has to accumulate.
///
/// Each operation adds terms to `total`, whose lane type is `A`. Each lane takes equally many, but
/// which is unspecified, except that no integer leaves its block of 16 bytes, and that AVX2 and the dot
/// products keep a product of bytes within its 32 bits. Integers wrap.
pub trait Accumulate: Sized {
    /// The back end of every other operation.
    type Isa: Conversion + Memory + Moves + Packing + Tables;

    inlined! {
        /// Adds integer lanes that are no wider than the total's.
        fn add_lanes<T: Element, A: Element>(
            total: Register<Self>,
            a: Register<Self>,
        ) -> Register<Self> {
            composed::add_lanes::<Self, T, A>(total, a)
        }

        /// Adds the exact products of integer lanes of one width, which is below the total's.
        fn add_products<T: Element, U: Element, A: Element>(
            total: Register<Self>,
            a: Register<Self>,
            b: Register<Self>,
        ) -> Register<Self> {
            composed::add_products::<Self, T, U, A>(total, a, b)
        }

        /// Adds the absolute differences of `u8` lanes.
        fn add_abs_diffs<A: Element>(
            total: Register<Self>,
            a: Register<Self>,
            b: Register<Self>,
        ) -> Register<Self> {
            Self::add_lanes::<u8, A>(total, Self::Isa::abs_diff::<u8>(a, b))
        }

        /// Adds to `f32` lanes, fused, the products of one half or the other of the `f16` lanes.
        fn add_f16_products<const SECOND: bool>(
            total: Register<Self>,
            a: Register<Self>,
            b: Register<Self>,
        ) -> Register<Self> {
            let (a, b) = (Self::Isa::decode_f16::<SECOND>(a), Self::Isa::decode_f16::<SECOND>(b));
            Self::Isa::mul_add::<f32>(a, b, total)
        }

        /// Adds to `f32` lanes, fused, the products of the even or the odd `bf16` lanes.
        fn add_bf16_products<const ODD: bool>(
            total: Register<Self>,
            a: Register<Self>,
            b: Register<Self>,
        ) -> Register<Self> {
            let (a, b) = if ODD {
                let odd = Self::Isa::constant::<u32>(0xffff_0000);
                (Self::Isa::and(a, odd), Self::Isa::and(b, odd))
            } else {
                (Self::Isa::shl_by::<u32>(a, 16), Self::Isa::shl_by::<u32>(b, 16))
            };
            Self::Isa::mul_add::<f32>(a, b, total)
        }
    }
}
