//! What each lane operation means, on zero-extended bits.

use super::{Binary, Compare, Graph, Op, Ty, Unary, Value};

/// The result of `op`, of type `ty`, given the bits of its operands in `graph`.
///
/// It is `None` where the operands alone do not decide it: for memory, loops and [`Op::Math`].
pub fn eval(graph: &Graph, op: &Op, ty: Ty, bits: impl Fn(Value) -> Option<u64>) -> Option<u64> {
    Some(match *op {
        Op::Const(constant) => constant,
        Op::Unary(op, a) => op.eval(ty, bits(a)?),
        Op::Binary(op, a, b) => op.eval(ty, bits(a)?, bits(b)?),
        Op::Compare(op, a, b) => op.eval(graph.ty(a), bits(a)?, bits(b)?).into(),
        Op::MulAdd(a, b, c) => mul_add(ty, bits(a)?, bits(b)?, bits(c)?),
        Op::Select(condition, a, b) => bits(if bits(condition)? != 0 { a } else { b })?,
        Op::Cast(a) => cast(graph.ty(a), ty, bits(a)?),
        Op::CastOrMin(a) => match Ty::F32.float_value(bits(a)?) {
            x if x < 2_147_483_648.0 => saturate(ty, x as i128),
            _ => ty.sign_bit(),
        },
        Op::SaturatingCast(a) => saturate(ty, graph.ty(a).integer_value(bits(a)?)),
        Op::Bitcast(a) => bits(a)?,
        Op::Decode(format, a) => format.decode(bits(a)? as u16).to_bits().into(),
        Op::Encode(format, a) => format.encode(f32::from_bits(bits(a)? as u32)).into(),
        _ => return None,
    })
}

fn saturate(ty: Ty, value: i128) -> u64 {
    ty.integer_bits(value.clamp(ty.min_value(), ty.max_value()))
}

pub(super) fn mul_add(ty: Ty, a: u64, b: u64, c: u64) -> u64 {
    let [a, b, c] = [a, b, c].map(|bits| ty.float_value(bits));
    ty.float_bits(match ty {
        Ty::F32 => (a as f32).mul_add(b as f32, c as f32).into(),
        _ => a.mul_add(b, c),
    })
}

fn cast(from: Ty, to: Ty, bits: u64) -> u64 {
    match (from.is_float(), to) {
        (true, Ty::F32 | Ty::F64) => to.float_bits(from.float_value(bits)),
        (true, _) => saturate(to, from.float_value(bits) as i128),
        (false, Ty::F32) => (from.integer_value(bits) as f32).to_bits().into(),
        (false, Ty::F64) => (from.integer_value(bits) as f64).to_bits(),
        (false, _) => to.integer_bits(from.integer_value(bits)),
    }
}

// `f32` arithmetic goes through `f64`. That has more than twice the precision, so for the basic
// operations rounding twice gives the same as rounding once.

impl Unary {
    /// Its result on a lane of `ty`.
    pub fn eval(self, ty: Ty, a: u64) -> u64 {
        let float = |function: fn(f64) -> f64| ty.float_bits(function(ty.float_value(a)));
        match self {
            Self::Neg if ty.is_float() => a ^ ty.sign_bit(),
            Self::Abs if ty.is_float() => a & !ty.sign_bit(),
            Self::Neg => ty.integer_bits(-ty.integer_value(a)),
            Self::Abs => ty.integer_bits(ty.integer_value(a).abs()),
            Self::Not => a ^ ty.mask(),
            Self::Sqrt => float(f64::sqrt),
            Self::Floor => float(f64::floor),
            Self::Ceil => float(f64::ceil),
            Self::Trunc => float(f64::trunc),
            Self::Round => float(f64::round),
            Self::RoundEven => float(f64::round_ties_even),
            Self::CountOnes => a.count_ones().into(),
            Self::SwapBytes => a.swap_bytes() >> (64 - ty.bits()),
            Self::LeadingZeros => (a.leading_zeros() - (64 - ty.bits())).into(),
        }
    }
}

impl Binary {
    /// Its result on lanes of `ty`. Where any value is allowed, this gives one of them.
    pub fn eval(self, ty: Ty, a: u64, b: u64) -> u64 {
        if ty.is_float() {
            let (x, y) = (ty.float_value(a), ty.float_value(b));
            match self {
                Self::Add => return ty.float_bits(x + y),
                Self::Sub => return ty.float_bits(x - y),
                Self::Mul => return ty.float_bits(x * y),
                Self::Div => return ty.float_bits(x / y),
                Self::Min => return if y < x || x.is_nan() { b } else { a },
                Self::Max => return if y > x || x.is_nan() { b } else { a },
                _ => {}
            }
        }
        let (x, y) = (ty.integer_value(a), ty.integer_value(b));
        let amount = b % u64::from(ty.bits());
        ty.integer_bits(match self {
            Self::Add => x + y,
            Self::Sub => x - y,
            Self::Mul => x.wrapping_mul(y),
            Self::Div => x.checked_div(y).unwrap_or(0),
            Self::And => x & y,
            Self::Or => x | y,
            Self::Xor => x ^ y,
            Self::Shl => x << amount,
            Self::Shr => x >> amount,
            Self::Min => x.min(y),
            Self::Max => x.max(y),
            Self::CopySign => (a & !ty.sign_bit() | b & ty.sign_bit()).into(),
            Self::SaturatingAdd => saturate(ty, x + y).into(),
            Self::SaturatingSub => saturate(ty, x - y).into(),
            Self::AbsDiff => (x - y).abs(),
            Self::MulHigh => x.wrapping_mul(y) >> ty.bits(),
            Self::RoundingAverage => (x + y + 1) >> 1,
            Self::RoundingShr => (x + (1 << amount >> 1)) >> amount,
        })
    }
}

impl Compare {
    /// Whether it holds for lanes of `ty`.
    pub fn eval(self, ty: Ty, a: u64, b: u64) -> bool {
        let order = if ty.is_float() {
            ty.float_value(a).partial_cmp(&ty.float_value(b))
        } else {
            ty.integer_value(a).partial_cmp(&ty.integer_value(b))
        };
        order.map_or(self == Self::Ne, |order| match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Lt => order.is_lt(),
            Self::Le => order.is_le(),
        })
    }
}
