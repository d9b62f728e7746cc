//! Integer division, by multiplying where the divisor is constant and in floats where that is
//! exact.

use super::x86_conversions::small_integer;
use crate::ir::Binary::*;
use crate::ir::{Compare, Op, Ty, Unary, Value};
use crate::passes::rewriter::{Rewriter, log2};

/// `x / (2^n - 1)` is `(x + (x >> n) + 1) >> n` below `4^n - 1`, which beats NEON's multiply-high.
pub(super) fn by_all_ones(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (x, divisor) = r.with_constant(value, Div)?;
    let amount = log2(divisor + 1).filter(|amount| (2..r.ty(x).bits().into()).contains(amount))?;
    let range = r.range(x);
    let has_room = range.max + (range.max >> amount) < r.ty(x).max_value();
    (has_room && range.within(0, (1 << (2 * amount)) - 2)).then(|| {
        let high = r.binary(Shr, x, amount);
        let sum = r.binary(Add, x, high);
        let sum = r.binary(Add, sum, 1);
        r.binary(Shr, sum, amount)
    })
}

pub(super) fn by_constant(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (x, divisor) = r.with_constant(value, Div)?;
    let ty = r.ty(value);
    let quotient = if divisor == 0 || divisor == -1 {
        x
    } else if r.range(x).min >= 0 {
        let x = r.cast(x, ty.unsigned());
        let quotient = unsigned(r, x, divisor.abs());
        r.cast(quotient, ty)
    } else {
        signed(r, x, divisor.abs())
    };
    Some(if divisor < 0 { r.unary(Unary::Neg, quotient) } else { quotient })
}

/// A `multiplier / 2^shift` just above the reciprocal of a divisor: so near that the error, times
/// any dividend, is less than one step of the remainder.
struct Reciprocal {
    multiplier: i128,
    shift: i128,
}

impl Reciprocal {
    /// The smallest with at least this shift. The divisor is below 2⁶³ and no power of two.
    fn new(divisor: i128, magnitude: i128, least_shift: u32) -> Self {
        let (divisor, magnitude) = (divisor as u128, magnitude as u128);
        let mut shift = least_shift;
        while (divisor - (1 << shift) % divisor) * magnitude >= 1 << shift {
            shift += 1;
        }
        Self { multiplier: ((1 << shift) / divisor + 1) as i128, shift: shift.into() }
    }
}

/// `x * reciprocal`, rounded down, if the whole product fits the lanes.
fn in_lanes(r: &mut Rewriter, x: Value, divisor: i128) -> Option<Value> {
    let (ty, magnitude) = (r.ty(x), r.range(x).magnitude());
    let Reciprocal { multiplier, shift } = Reciprocal::new(divisor, magnitude, 0);
    (magnitude.saturating_mul(multiplier) <= ty.max_value() && shift < ty.bits().into()).then(
        || {
            let product = r.binary(Mul, x, multiplier);
            r.binary(Shr, product, shift)
        },
    )
}

fn unsigned(r: &mut Rewriter, x: Value, divisor: i128) -> Value {
    let (ty, max) = (r.ty(x), r.range(x).max);
    if let Some(amount) = log2(divisor) {
        return r.binary(Shr, x, amount);
    }
    if max < 2 * divisor {
        let divisor = r.integer(ty, divisor);
        let reaches = r.compare(Compare::Le, divisor, x);
        return r.cast(reaches, ty);
    }
    if let Some(quotient) = in_lanes(r, x, divisor) {
        return quotient;
    }
    let Reciprocal { multiplier, shift } = Reciprocal::new(divisor, max, ty.bits());
    let rest = shift - i128::from(ty.bits());
    if multiplier > ty.max_value() && divisor % 2 == 0 {
        let twos = i128::from(divisor.trailing_zeros());
        let x = r.binary(Shr, x, twos);
        return unsigned(r, x, divisor >> twos);
    }
    let high = r.binary(MulHigh, x, multiplier);
    if multiplier <= ty.max_value() {
        return r.binary(Shr, high, rest);
    }
    // The multiplier lost its top bit, so `x` is still to add. Halving first avoids a carry.
    let difference = r.binary(Sub, x, high);
    let half = r.binary(Shr, difference, 1);
    let sum = r.binary(Add, half, high);
    r.binary(Shr, sum, rest - 1)
}

fn signed(r: &mut Rewriter, x: Value, divisor: i128) -> Value {
    let ty = r.ty(x);
    let sign = r.binary(Shr, x, i128::from(ty.bits()) - 1);
    if let Some(amount) = log2(divisor) {
        let bias = r.binary(And, sign, divisor - 1);
        let biased = r.binary(Add, x, bias);
        return r.binary(Shr, biased, amount);
    }
    let rounded_down = in_lanes(r, x, divisor).unwrap_or_else(|| {
        let Reciprocal { multiplier, shift } =
            Reciprocal::new(divisor, r.range(x).magnitude(), ty.bits());
        let mut high = r.binary(MulHigh, x, multiplier);
        if multiplier > ty.max_value() {
            high = r.binary(Add, high, x);
        }
        r.binary(Shr, high, shift - i128::from(ty.bits()))
    });
    r.binary(Sub, rounded_down, sign)
}

/// The float type in which a division is exact.
///
/// A quotient is at least `1 / divisor` from the next integer, and with half added to the
/// dividend it is at least half that from both neighbours. Up to these magnitudes, two roundings
/// move it by less. A divisor of any greater magnitude gives a quotient below 1, however it rounds.
fn exact_float(r: &Rewriter, value: Value) -> Option<Ty> {
    let (dividend, _) = r.operands(value, Div).filter(|_| r.ty(value).is_integer())?;
    let magnitude = r.range(dividend).magnitude();
    [(Ty::F32, 21), (Ty::F64, 50)].into_iter().find(|&(_, bits)| magnitude < 1 << bits).map(|f| f.0)
}

pub(super) fn through_floats<const X86: bool>(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (float, (a, b), ty) = (exact_float(r, value)?, r.operands(value, Div)?, r.ty(value));
    let (dividend, divisor) = (r.cast(a, float), r.cast(b, float));
    let quotient = if r.is_invariant(b) {
        let (one, mut half) = (r.float(float, 1.0), r.float(float, 0.5));
        if r.range(a).min < 0 {
            half = r.binary(CopySign, half, dividend);
        }
        let (biased, reciprocal) = (r.binary(Add, dividend, half), r.binary(Div, one, divisor));
        r.binary(Mul, biased, reciprocal)
    } else {
        r.binary(Div, dividend, divisor)
    };
    // Any value will do for a zero divisor, so nothing has to saturate.
    let whole = match float {
        Ty::F32 if X86 => r.add(Op::CastOrMin(quotient), Ty::I32),
        Ty::F64 if X86 => {
            let whole = r.unary(Unary::Trunc, quotient);
            small_integer(r, whole, ty)
        }
        _ => r.cast(quotient, float.signed()),
    };
    Some(r.cast(whole, ty))
}

/// SVE divides 32- and 64-bit lanes, which is as fast as a division of `f64` and slower than the
/// rest.
pub(super) fn without_instruction(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (_, divisor) = r.operands(value, Div)?;
    (exact_float(r, value)? == Ty::F32 || r.is_invariant(divisor))
        .then(|| through_floats::<false>(r, value))?
}
