//! Which kernel each AArch64 target runs.

mod instructions;
mod neon;
mod sme;
mod sve;

use instructions::*;
pub(super) use neon::*;
pub(super) use sme::SavedFlags;

use super::fixed;

use super::matvec::{Kernel, Kernels, Lanewise};
use super::tile::Tile;
use crate::Target;
use crate::dispatch::is_forced;

use crate::matrix::{Factor, Shape, Sum};

pub(super) const BASELINE: Target = Target::Neon;

/// Twenty-four sums and four operands from `b` leave four registers for operands from `a`.
pub(super) const TILE_VECTORS: usize = 4;

#[inline(always)]
fn implies(target: Target, other: Target) -> bool {
    target.lineage().contains(other)
}

#[inline(always)]
pub(super) fn tile<A: Factor<C>, B: Factor<C>, C: Sum>(
    target: Target,
    shape: Shape,
) -> Tile<A, B, C> {
    let has = |other| implies(target, other);
    if is!(A, B, C => (I8 | U8, I8 | U8, I32) | (_, _, F32))
        && has(Target::Sme)
        && (sme::pays(shape) || is_forced())
    {
        return sme::tile(target);
    }
    if is!(A, B => (E4M3 | E5M2, E4M3 | E5M2)) && has(Target::Fp8) {
        return sve::fp8_tile();
    }
    if is!(C => F32 | F64) && has(Target::Sve) && (sve::floats_pay::<C>(shape) || is_forced()) {
        return sve::float_tile();
    }
    if is!(A, B, C => (I8 | U8, I8 | U8, I32)) {
        if has(Target::I8mm) {
            return by_format! { A, B;
                (I8, I8) => fixed::tile::<Smmla, u8, 8, A, B, C>(Target::I8mm),
                (U8, U8) => fixed::tile::<Ummla, u8, 8, A, B, C>(Target::I8mm),
                (U8, I8) => fixed::tile::<Usmmla, u8, 8, A, B, C>(Target::I8mm),
                _ => fixed::tile::<Swapped<Usmmla>, u8, 8, A, B, C>(Target::I8mm),
            };
        }
        if has(Target::Sve) {
            return sve::byte_tile();
        }
        if has(Target::Dotprod) {
            let mut tile = by_format! { A, B;
                (I8, I8) => fixed::tile::<SdotLane, u8, 4, A, B, C>(Target::Dotprod),
                (U8, U8) => fixed::tile::<UdotLane, u8, 4, A, B, C>(Target::Dotprod),
                (U8, I8) => fixed::tile::<Flipped<SdotLane>, u8, 4, A, B, C>(Target::Dotprod),
                _ => fixed::tile::<Flipped<UdotLane>, u8, 4, A, B, C>(Target::Dotprod),
            };
            tile.a.layout.flips_sign = is!(A, B => (I8, U8) | (U8, I8));
            return tile;
        }
    }
    by_format! { A, B, C;
        (I8 | U8 | I16, I8 | U8 | I16, I32) => fixed::tile::<SmlalLane, i16, 1, A, B, C>(BASELINE),
        (_, _, I32) => fixed::tile::<MlaLane, C, 1, A, B, C>(BASELINE),
        (_, _, F32) => fixed::tile::<Fmla32Lane, C, 1, A, B, C>(BASELINE),
        _ => fixed::tile::<Fmla64Lane, C, 1, A, B, C>(BASELINE),
    }
}

/// These kernels are bound by their loads, so SVE is used only where it saves a conversion.
#[inline(always)]
pub(super) fn matvec<A: Factor<C>, B: Factor<C>, C: Sum>(target: Target) -> Kernels<A, B, C> {
    let mut kernels = fixed_matvec(target);
    if is!(A, B => (E4M3 | E5M2, E4M3 | E5M2)) && implies(target, Target::Fp8) {
        kernels.dots = Kernel::dots::<sve::Fp8Dots>(Target::Fp8);
    }
    if is!(A, B, C => (I8 | U8, I8 | U8, I32)) && implies(target, Target::Sve) {
        kernels.dots = Kernel::dots::<sve::ByteDots>(Target::Sve);
    }
    kernels
}

#[inline(always)]
fn fixed_matvec<A: Factor<C>, B: Factor<C>, C: Sum>(target: Target) -> Kernels<A, B, C> {
    if is!(A, B, C => (I8, U8, I32)) && implies(target, Target::I8mm) {
        return Kernels::new::<Lanewise<Swapped<Usdot>, u8>>(Target::I8mm);
    }
    if is!(A, B, C => (U8, I8, I32)) && implies(target, Target::I8mm) {
        return Kernels::new::<Lanewise<Usdot, u8>>(Target::I8mm);
    }
    if is!(A, B, C => (I8 | U8, I8 | U8, I32)) && implies(target, Target::Dotprod) {
        return by_format! { A, B;
            (I8, I8) => Kernels::new::<Lanewise<Sdot, u8>>(Target::Dotprod),
            (U8, U8) => Kernels::new::<Lanewise<Udot, u8>>(Target::Dotprod),
            (U8, I8) => Kernels::new::<Lanewise<UsdotBySdot, u8>>(Target::Dotprod),
            _ => Kernels::new::<Lanewise<Swapped<UsdotBySdot>, u8>>(Target::Dotprod),
        };
    }
    // The widening instructions add up products that are not adjacent, which only dots allow.
    by_format! { A, B, C;
        (I8, I8, I32) => Kernels::from_parts::<Lanewise<SmullSadalp, u8>, SmlalLane>(BASELINE),
        (U8, U8, I32) => Kernels::from_parts::<Lanewise<UmullUadalp, u8>, SmlalLane>(BASELINE),
        (I8 | U8 | I16, I8 | U8 | I16, I32) => {
            Kernels::from_parts::<Lanewise<Smlal, i16>, SmlalLane>(BASELINE)
        },
        (_, _, I32) => Kernels::new::<Lanewise<Mla, C>>(BASELINE),
        (_, _, F32) => Kernels::new::<Lanewise<Fmla32, C>>(BASELINE),
        _ => Kernels::new::<Lanewise<Fmla64, C>>(BASELINE),
    }
}
