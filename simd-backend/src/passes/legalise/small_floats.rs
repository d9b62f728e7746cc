//! `bf16` and FP8 conversions as bit arithmetic, equal to those of `half` and `float8`.

use crate::ir::Binary::*;
use crate::ir::{Compare, Kernel, Op, SmallFloat, Ty, Value};
use crate::passes::rewriter::Rewriter;

const FRACTION_BITS: i128 = 23;
const QUIET_BIT: i128 = 1 << 22;
const EXPONENT_MASK: i128 = 0xff << FRACTION_BITS;

/// The `f16` that `float8` makes of every NaN.
const FP8_NAN: i128 = 0x7fff;

/// Whether the sign or the payload of a NaN may reach more than the total of a reduction.
pub(super) fn shows_nans(kernel: &Kernel) -> bool {
    let reads_bits = |value: Value| {
        matches!(kernel.graph[value].op, Op::Encode(..) | Op::Bitcast(_) | Op::Binary(CopySign, ..))
    };
    !kernel.stores.is_empty() || !kernel.picks.is_empty() || kernel.graph.values().any(reads_bits)
}

/// Decodes FP8 as [`decode`] does, but to the NaN of `float8`.
pub(super) fn decode_with_one_nan(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Decode(format @ (SmallFloat::E4M3 | SmallFloat::E5M2), raw) = r[value].op else {
        return None;
    };
    let (shift, kept) = if format == SmallFloat::E4M3 { (7, !0x4000) } else { (8, !0) };
    let signed = r.cast(raw, Ty::I8);
    let wide = r.cast(signed, Ty::I16);
    let placed = r.binary(Shl, wide, shift);
    let (bits, magnitude) = (r.binary(And, placed, kept), r.binary(And, placed, 0x7f << shift));
    let infinity = i128::from(format.max_finite()) + i128::from(format == SmallFloat::E5M2);
    let (is_nan, nan) = (r.exceeds(magnitude, infinity << shift), r.integer(Ty::I16, FP8_NAN));
    let bits = r.select(is_nan, nan, bits);
    let bits = r.cast(bits, Ty::U16);
    let small = r.add(Op::Decode(SmallFloat::F16, bits), Ty::F32);
    Some(if format == SmallFloat::E4M3 { r.binary(Mul, small, 256.0) } else { small })
}

/// An FP8 NaN keeps its sign and payload, which takes fewer instructions.
pub(super) fn decode(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Decode(format, raw) = r[value].op else { return None };
    Some(match format {
        SmallFloat::F16 => return None,
        SmallFloat::Bf16 => {
            let wide = r.cast(raw, Ty::U32);
            let bits = r.binary(Shl, wide, 16);
            let x = r.bitcast(bits, Ty::F32);
            let (is_nan, quiet) = (r.compare(Compare::Ne, x, x), r.binary(Or, bits, QUIET_BIT));
            let chosen = r.select(is_nan, quiet, bits);
            r.bitcast(chosen, Ty::F32)
        }
        // It is the upper half of an `f16`.
        SmallFloat::E5M2 => {
            let wide = r.cast(raw, Ty::U16);
            let bits = r.binary(Shl, wide, 8);
            r.add(Op::Decode(SmallFloat::F16, bits), Ty::F32)
        }
        // `s eeee mmm` becomes the `f16` `s n eeee mmm 0000000`, which is 256 times too small,
        // subnormals included. Extending the sign puts `s` in place of `n`, and adding one to the
        // magnitude flips that for NaN alone.
        SmallFloat::E4M3 => {
            let signed = r.cast(raw, Ty::I8);
            let wide = r.cast(signed, Ty::I16);
            let placed = r.binary(Shl, wide, 7);
            let carried = r.binary(Add, placed, 0x80);
            let flip = r.binary(And, carried, 0x4000);
            let bits = r.binary(Xor, placed, flip);
            let bits = r.cast(bits, Ty::U16);
            let small = r.add(Op::Decode(SmallFloat::F16, bits), Ty::F32);
            r.binary(Mul, small, 256.0)
        }
    })
}

/// `value` as it was before a `bf16`'s signalling NaN was made quiet.
pub(super) fn before_quieting(r: &Rewriter, value: Value) -> Value {
    if let Op::Bitcast(chosen) = r[value].op
        && let Op::Select(is_nan, quiet, bits) = r[chosen].op
        && let Op::Compare(Compare::Ne, x, same) = r[is_nan].op
        && x == same
        && r[x].op == Op::Bitcast(bits)
        && r.with_constant(quiet, Or) == Some((bits, QUIET_BIT))
    {
        return x;
    }
    value
}

/// Arithmetic and comparisons treat the two kinds of NaN alike.
pub(super) fn skip_quieting(r: &mut Rewriter, value: Value) -> Option<Value> {
    let op = &r[value].op;
    let is_blind = matches!(
        op,
        Op::Binary(Add | Sub | Mul | Div, a, _) | Op::MulAdd(a, ..) | Op::Compare(_, a, _) | Op::Cast(a)
            if r.ty(*a) == Ty::F32
    );
    let raw =
        is_blind.then(|| op.map_operands(|a| before_quieting(r, a))).filter(|raw| raw != op)?;
    Some(r.add(raw, r.ty(value)))
}

pub(super) fn encode(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Encode(format, x) = r[value].op else { return None };
    let wide = match format {
        SmallFloat::F16 => return None,
        SmallFloat::Bf16 => encode_bf16(r, x),
        SmallFloat::E4M3 | SmallFloat::E5M2 => encode_fp8(r, format, x),
    };
    Some(r.cast(wide, format.storage()))
}

/// Adding just under half a step, and one more if the result would be odd, rounds ties to even.
fn encode_bf16(r: &mut Rewriter, x: Value) -> Value {
    let bits = r.bitcast(x, Ty::U32);
    let high = r.binary(Shr, bits, 16);
    let (odd, biased) = (r.binary(And, high, 1), r.binary(Add, bits, 0x7fff));
    let mut rounded = r.binary(Add, biased, odd);
    if r.float_range(x).nan {
        let (is_nan, quiet) = (r.compare(Compare::Ne, x, x), r.binary(Or, bits, QUIET_BIT));
        rounded = r.select(is_nan, quiet, rounded);
    }
    r.binary(Shr, rounded, 16)
}

/// Lets a float addition round: it adds a power of two whose last bit is worth one FP8 step, which
/// leaves the number of steps in the low bits of the sum.
fn encode_fp8(r: &mut Rewriter, format: SmallFloat, x: Value) -> Value {
    let dropped = FRACTION_BITS - i128::from(format.fraction_bits());
    let bits_of = |code| i128::from(format.decode(code).to_bits());
    let (least_normal, greatest) =
        (bits_of(1 << format.fraction_bits()), bits_of(format.max_finite()));

    let bits = r.bitcast(x, Ty::I32);
    let magnitude = r.binary(And, bits, Ty::I32.max_value());
    let clamped = r.binary(Min, magnitude, greatest);
    let exponent = r.binary(And, clamped, EXPONENT_MASK);
    let exponent = r.binary(Max, exponent, least_normal);
    let anchor = r.binary(Add, exponent, dropped << FRACTION_BITS);
    let (clamped, anchor_float) = (r.bitcast(clamped, Ty::F32), r.bitcast(anchor, Ty::F32));
    let sum = r.binary(Add, clamped, anchor_float);
    let steps = r.bitcast(sum, Ty::I32);
    let binades = r.binary(Shr, exponent, dropped);
    let code = r.binary(Add, steps, binades);
    let mut code = r.binary(Sub, code, least_normal >> dropped);
    if r.float_range(x).nan {
        // E5M2 keeps one bit of the payload.
        let payload = r.binary(Shr, magnitude, dropped);
        let nan = match format {
            SmallFloat::E5M2 => r.binary(Or, payload, 0x7e),
            _ => r.integer(Ty::I32, 0x7f),
        };
        let is_nan = r.exceeds(magnitude, EXPONENT_MASK);
        code = r.select(is_nan, nan, code);
    }
    let top = r.binary(Shr, bits, 24);
    let (sign, code) = (r.binary(And, top, 0x80), r.binary(And, code, 0x7f));
    r.binary(Or, sign, code)
}
