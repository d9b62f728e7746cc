//! Integer dot products: the best exact way to multiply narrow lanes on each target.

use super::sums::{Addends, Sum, product, times};
use super::widths::half;
use super::{Idiom, Planner};
use crate::ir::{Binary, Ty, Value};
use crate::passes::Range;
use crate::target::Capability;
use crate::vector::{Half, Inst, Reg};

/// How a target multiplies narrow lanes for a sum.
#[derive(Clone, Copy)]
enum Route {
    /// One instruction multiplies lanes of the first type and adds them into the second.
    Dot(Ty, Ty),
    /// A widening multiply of lanes of this type.
    Widening(Ty),
    /// Factors of both signednesses are widened first.
    Extended,
    MixedBytes,
    PairedBytes,
}

impl Planner<'_> {
    /// Adds the products of two narrow integers, unless it is best to widen them first.
    pub(super) fn add_products(&mut self, sum: Sum, a: Value, b: Value) -> Option<Idiom> {
        // A zero in one factor is enough, and the mixed routes need it in the signed one.
        let [left, right] = [a, b].map(|factor| self.facts.ranges.of(factor));
        let (a, b) = if left.min < 0 && right.min >= 0 { (b, a) } else { (a, b) };
        self.add_products_of(sum, self.graph.ty(a), [left, right], |planner| {
            let right = planner.fresh_addends(b);
            [if a == b { right.clone() } else { planner.addends(a) }, right]
        })
    }

    /// The same for any lanes as wide as `narrow`, in these ranges. Of mixed signs, the unsigned
    /// factor comes first.
    pub(super) fn add_products_of(
        &mut self,
        sum: Sum,
        narrow: Ty,
        [left, right]: [Range; 2],
        factors: impl FnOnce(&mut Self) -> [Addends; 2],
    ) -> Option<Idiom> {
        let machine = self.machine;
        let holds_both = |ty: &Ty| left.fits(*ty) && right.fits(*ty);
        let common = [narrow.signed(), narrow.unsigned()].into_iter().find(holds_both);
        let wide = |ty: Ty, ratio: u32| Ty::integer(ty.is_signed(), ty.bits() * ratio);
        let route = match (narrow.bits(), common) {
            (8, _) if machine.has(Capability::PairwiseDot) => Route::PairedBytes,
            (8, None) if machine.has(Capability::ByteDot) => Route::MixedBytes,
            (8, Some(ty)) if machine.has(Capability::ByteDot) => Route::Dot(ty, wide(ty, 4)),
            (16, Some(ty)) if machine.has(Capability::HalfwordDot) => Route::Dot(ty, wide(ty, 4)),
            (16, Some(Ty::I16))
                if machine.has(Capability::PairwiseDot)
                    && (sum.bits <= 32 || times(product(left, right), 2).fits(Ty::I32)) =>
            {
                Route::Dot(Ty::I16, Ty::I32)
            }
            (32, Some(ty)) if machine.has(Capability::EvenOddLanes) => Route::Dot(ty, wide(ty, 2)),
            (_, Some(ty)) if !machine.is_scalable() => Route::Widening(ty),
            (8 | 16, None) => Route::Extended,
            _ => return None,
        };

        let [left, right] = factors(self);
        match route {
            Route::Dot(ty, wide) => {
                let [left, right] = [left, right].map(|factor| self.retyped(&factor, ty));
                self.add_dots(sum, wide, &left, &right);
            }
            Route::Widening(ty) => {
                let [left, right] = [left, right].map(|factor| self.retyped(&factor, ty));
                self.add_wide_products(sum, &left, &right, |planner, half, a, b| {
                    planner.code.vector(Inst::WideningMul(half, a, b), wide(ty, 2))
                });
            }
            Route::Extended => self.add_wide_products(sum, &left, &right, |planner, half, a, b| {
                let [a, b] = [a, b].map(|factor| {
                    let extended = wide(planner.code.ty(factor), 2);
                    let factor = planner.code.vector(Inst::Widen(half, factor), extended);
                    planner.code.bitcast(factor, extended.signed())
                });
                planner.code.binary(Binary::Mul, a, b)
            }),
            Route::MixedBytes => self.add_mixed_bytes(sum, &left, &right),
            Route::PairedBytes => self.add_paired_bytes(sum, &left, &right),
        }
        Some(if common.is_some() { Idiom::DotProduct } else { Idiom::MixedSignDotProduct })
    }

    /// Adds the exact products that `multiply` gives for each half.
    fn add_wide_products(
        &mut self,
        sum: Sum,
        a: &Addends,
        b: &Addends,
        multiply: impl Fn(&mut Self, Half, Reg, Reg) -> Reg,
    ) {
        let regs = self.parts(self.lane_ty(a).bits() * 2).map(|part| {
            let narrow = part as usize / 2;
            multiply(self, half(part), a.regs[narrow], b.regs[narrow])
        });
        let products = Addends { regs: regs.collect(), range: product(a.range, b.range) };
        self.add_lanes(sum, products);
    }

    /// Without USDOT, `u × s = (u − 128) × s + 128 × s`, and `u − 128` is a signed byte.
    fn add_mixed_bytes(&mut self, sum: Sum, unsigned: &Addends, signed: &Addends) {
        if self.machine.has(Capability::MixedByteDot) {
            return self.add_dots(sum, Ty::I32, unsigned, signed);
        }
        let centred = self.map(unsigned, Range::of_type(Ty::I8), |planner, reg| {
            let top_bit = planner.code.constant(Ty::U8, 0x80);
            let centred = planner.code.binary(Binary::Xor, reg, top_bit);
            planner.code.bitcast(centred, Ty::I8)
        });
        self.add_dots(sum, Ty::I32, &centred, signed);
        self.add_lanes(sum.times(128), signed.clone());
    }

    /// Pairwise products are quickest with unsigned bytes by signed ones, if no pair overflows 16 bits.
    fn add_paired_bytes(&mut self, sum: Sum, a: &Addends, b: &Addends) {
        let is_small = times(product(a.range, b.range), 2).fits(Ty::I16);
        let has_quads = self.machine.has(Capability::QuadDot);
        for (unsigned, signed) in [(a, b), (b, a)] {
            if (is_small || has_quads) && unsigned.range.fits(Ty::U8) && signed.range.fits(Ty::I8) {
                let (unsigned, signed) =
                    (self.retyped(unsigned, Ty::U8), self.retyped(signed, Ty::I8));
                return self.add_dots(
                    sum,
                    if has_quads { Ty::I32 } else { Ty::I16 },
                    &unsigned,
                    &signed,
                );
            }
        }
        let is_signed = self.lane_ty(a).is_signed() || self.lane_ty(b).is_signed();
        self.add_dots(sum, Ty::integer(is_signed, 32), a, b);
    }
}
