//! Which kernel each AArch64 target runs.

mod instructions;
mod neon;
mod sme;
mod sve;

use instructions::*;
pub(super) use neon::*;

use super::fixed;
use super::lanes::{self, Instruction, read};
use super::matvec::{Dots, Lanewise};
use super::tile::Tile;
use crate::Target;
use crate::dispatch::is_forced;
use crate::matrix::element::Element;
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

/// A dot product is bound by its loads, so only instructions that save a conversion gain on NEON's.
#[inline(always)]
pub(super) fn dots<A: Factor<C>, B: Factor<C>, C: Sum>(target: Target) -> Dots<A, B, C> {
    let has = |other| implies(target, other);
    if is!(A, B => (E4M3 | E5M2, E4M3 | E5M2)) && has(Target::Fp8) {
        return Dots::new::<sve::Fp8Dots>(Target::Fp8);
    }
    if is!(A, B, C => (I8, U8, I32)) && has(Target::I8mm) {
        return Dots::new::<Lanewise<Swapped<Usdot>, u8>>(Target::I8mm);
    }
    if is!(A, B, C => (U8, I8, I32)) && has(Target::I8mm) {
        return Dots::new::<Lanewise<Usdot, u8>>(Target::I8mm);
    }
    if is!(A, B, C => (I8 | U8, I8 | U8, I32)) {
        if has(Target::Sve) {
            return Dots::new::<sve::ByteDots>(Target::Sve);
        }
        if has(Target::Dotprod) {
            return by_format! { A, B;
                (I8, I8) => Dots::new::<Lanewise<Sdot, u8>>(Target::Dotprod),
                (U8, U8) => Dots::new::<Lanewise<Udot, u8>>(Target::Dotprod),
                (U8, I8) => Dots::new::<Lanewise<UsdotBySdot, u8>>(Target::Dotprod),
                _ => Dots::new::<Lanewise<Swapped<UsdotBySdot>, u8>>(Target::Dotprod),
            };
        }
    }
    by_format! { A, B, C;
        (I8, I8, I32) => Dots::new::<Lanewise<SmullSadalp, u8>>(BASELINE),
        (U8, U8, I32) => Dots::new::<Lanewise<UmullUadalp, u8>>(BASELINE),
        (I8 | U8 | I16, I8 | U8 | I16, I32) => Dots::new::<Lanewise<Smlal, i16>>(BASELINE),
        (_, _, I32) => Dots::new::<Lanewise<Mla, C>>(BASELINE),
        (_, _, F32) => Dots::new::<Lanewise<Fmla32, C>>(BASELINE),
        _ => Dots::new::<Lanewise<Fmla64, C>>(BASELINE),
    }
}

/// Adds `scale`, which came from an `A`, times `row` to `W` registers.
#[inline(always)]
pub(super) unsafe fn add_scaled<A: Element, B: Element, C: Sum, const W: usize>(
    sums: &mut [Vector; W],
    scale: C,
    row: *const B,
) {
    // SAFETY: the caller has `W` registers' worth of elements there. An integer's first bytes are
    // the same number in a narrower type, if it fits.
    unsafe {
        repeat!(w, W, {
            let at = |register: usize| row.add(register * lanes::count::<C>());
            sums[w] = by_format! { A, B, C;
                (I8 | U8 | I16, I8 | U8 | I16, I32) => if W == 1 {
                    SmlalLane::multiply_add(sums[w], read(&scale), narrow(load::<B, C>(row)))
                } else if w % 2 == 0 {
                    SmlalLane::multiply_add(sums[w], read(&scale), read(&load::<B, i16>(at(w))))
                } else {
                    Smlal2Lane::multiply_add(sums[w], read(&scale), load::<B, i16>(at(w - 1)))
                },
                (_, _, I32) => MlaLane::multiply_add(sums[w], read(&scale), load::<B, C>(at(w))),
                (_, _, F32) => Fmla32Lane::multiply_add(sums[w], read(&scale), load::<B, C>(at(w))),
                _ => Fmla64Lane::multiply_add(sums[w], read(&scale), load::<B, C>(at(w))),
            };
        });
    }
}
