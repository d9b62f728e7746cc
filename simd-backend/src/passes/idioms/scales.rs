//! Powers of two in a product of small floats, gathered into one last factor.
//!
//! Such a product is exact in `f32`, so the place of its scale does not matter while nothing
//! overflows or underflows.

use crate::ir::Binary::Mul;
use crate::ir::{Op, SmallFloat, Ty, Value};
use crate::passes::rewriter::Rewriter;

/// `core * 2^exponent`, where a finite `core` is a multiple of `2^least` and below `2^greatest`.
#[derive(Clone, Copy)]
struct Scaled {
    core: Value,
    factors: u32,
    exponent: i32,
    least: i32,
    greatest: i32,
}

impl Scaled {
    fn of(r: &Rewriter, value: Value, depth: u32) -> Option<Self> {
        match r[value].op {
            Op::Decode(format, _) if format != SmallFloat::Bf16 => {
                let least = 1 - format.bias() - format.fraction_bits() as i32;
                Some(Self {
                    core: value,
                    factors: 1,
                    exponent: 0,
                    least,
                    greatest: format.bias() + 2,
                })
            }
            Op::Binary(Mul, a, b) => {
                let a = Self::of(r, a, depth.checked_sub(1)?)?;
                match exponent(r, b) {
                    Some(exponent) => a.scaled(exponent),
                    None => a.times(Self::of(r, b, 0)?, value).filter(|_| a.exponent == 0),
                }
            }
            _ => None,
        }
    }

    fn scaled(self, by: i32) -> Option<Self> {
        let exponent = self.exponent + by;
        let is_exact =
            (self.least + exponent >= -149 && self.greatest + exponent <= 127) && exponent >= -126;
        is_exact.then_some(Self { exponent, ..self })
    }

    fn times(self, other: Self, core: Value) -> Option<Self> {
        let (least, greatest) = (self.least + other.least, self.greatest + other.greatest);
        let product = Self { core, factors: 2, exponent: self.exponent, least, greatest };
        (self.factors + other.factors == 2).then(|| product.scaled(other.exponent))?
    }
}

fn exponent(r: &Rewriter, value: Value) -> Option<i32> {
    let bits = r.graph().float_constant(value).filter(|x| x.is_normal() && *x > 0.0)?.to_bits();
    (bits << 12 == 0).then_some((bits >> 52) as i32 - 1023)
}

pub(in crate::passes) fn gather_scales(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (a, b) = r.operands(value, Mul).filter(|_| r.ty(value) == Ty::F32)?;
    let left = Scaled::of(r, a, 2)?;
    let (core, exponent) = match exponent(r, b) {
        Some(by) if left.core != a => (left.core, left.scaled(by)?.exponent),
        Some(_) => return None,
        None => {
            let right = Scaled::of(r, b, 2).filter(|right| (left.core, right.core) != (a, b))?;
            let exponent = left.times(right, value)?.exponent;
            (r.binary(Mul, left.core, right.core), exponent)
        }
    };
    let scale = f64::from_bits(((exponent + 1023) as u64) << 52);
    Some(if exponent == 0 { core } else { r.binary(Mul, core, scale) })
}
