//! The lane operations, as weighted templates. `Generator::fill` explains the holes.

use super::Ty;

/// A weight and a template.
pub type Operation = (u32, &'static str);

const ANY: &[Operation] = &[(8, "(if $test { $bare } else { $bare })")];

const NUMBER: &[Operation] = &[
    (14, "($T + $T)"),
    (8, "($T - $T)"),
    (10, "($T * $T)"),
    (4, "($T + $digits)"),
    (4, "($T * $digits)"),
    (3, "$T.clamp($bounds)"),
    (2, "(if $x < $y { $x } else { $y })"),
    (2, "(if $x >= $y { $x } else { $y })"),
    (1, "[$bare, $bare, $bare][$u32 as usize % 3]"),
    (1, "({ let (l, r) = if $test { ($x, $y) } else { ($y, $x) }; l - r })"),
    (1, "({ let mut pair = [$bare, $bare]; pair[($test) as usize] = $bare; pair[0] - pair[1] })"),
    (1, "(match ($test, $test) { (true, false) => $bare, (_, true) => $bare, _ => $bare })"),
    (1, "('block: { if $test { break 'block $bare; } $bare })"),
    (2, "(if $test { $bare } else if $test { $bare } else { $bare })"),
];

const INTEGER: &[Operation] = &[
    (4, "($T & $T)"),
    (3, "($T | $T)"),
    (4, "($T ^ $T)"),
    (4, "($T & $digits)"),
    (2, "(!$T)"),
    (4, "($T << $shift)"),
    (6, "($T >> $shift)"),
    (2, "($T >> ($integer & 7))"),
    (1, "($T << ($integer & 7))"),
    (1, "($T << $integer)"),
    (1, "$T.wrapping_shl($u32)"),
    (1, "$T.wrapping_shr($u32)"),
    (2, "$T.wrapping_add($bare)"),
    (2, "$T.wrapping_sub($bare)"),
    (2, "$T.wrapping_mul($bare)"),
    (1, "$T.wrapping_neg()"),
    (4, "$T.min($bare)"),
    (4, "$T.max($bare)"),
    (2, "$T.min($digits)"),
    (3, "$T.saturating_add($bare)"),
    (3, "$T.saturating_sub($bare)"),
    (1, "$T.saturating_mul($bare)"),
    (3, "($T.abs_diff($bare) as $ty)"),
    (3, "($T / $divisor)"),
    (2, "($T % $divisor)"),
    (1, "$T.pow(2)"),
    (1, "$T.wrapping_pow(3)"),
    (1, "$T.rotate_left($shift)"),
    (1, "$T.rotate_right($u32)"),
    (1, "($T.count_ones() as $ty)"),
    (1, "($T.leading_zeros() as $ty)"),
    (1, "($T.trailing_zeros() as $ty)"),
    (1, "($T.count_zeros().wrapping_add($T.leading_ones()) as $ty)"),
    (1, "$T.swap_bytes()"),
    (1, "$ty::from_be_bytes($T.to_le_bytes())"),
    (1, "($T.to_be_bytes()[0] as $ty)"),
    (1, "$T.div_euclid($divisor)"),
    (1, "$T.rem_euclid($divisor)"),
    (1, "$T.wrapping_pow($u32 & 7)"),
    (1, "$ty::midpoint($bare, $bare)"),
    (1, "std::cmp::max($bare, $bare)"),
    (1, "$T.checked_add($bare).unwrap_or($digits)"),
    (1, "$T.checked_mul($bare).map_or($bare, |m| m ^ 1)"),
    (1, "(match $T.checked_sub($bare) { Some(d) => d, None => $bare })"),
    (1, "(if let Some(q) = $T.checked_div($bare) { q } else { $bare })"),
    (1, "std::ops::Add::add($bare, $bare)"),
    (1, "({ let (sum, carry) = $T.overflowing_add($bare); sum ^ carry as $ty })"),
    (1, "($T.overflowing_mul($bare).1 as $ty)"),
    (1, "$T.checked_shl($u32 & 127).or($T.checked_neg()).unwrap_or_else(|| $bare)"),
    (
        1,
        "$T.checked_sub($bare).and_then(|d| d.checked_shr(3)).filter(|d| d & 1 == 0).map_or_else(|| $bare, |d| d)",
    ),
    (1, "($T.cmp(&$T).then($T.cmp(&$T).reverse()) as i8 as $ty)"),
    (1, "($T >> 1 & $ty::MAX).isqrt()"),
    (1, "$ty::try_from($integer).unwrap_or($ty::MAX)"),
];

const UNSIGNED: &[Operation] = &[
    (1, "$T.div_ceil($divisor)"),
    (1, "$T.saturating_add_signed($T.cast_signed())"),
    (1, "($T >> 1).next_power_of_two()"),
    (1, "($T >> 1).next_multiple_of(12)"),
    (1, "($T.is_power_of_two() as $ty)"),
    (1, "($T.is_multiple_of($bare) as $ty)"),
];

const BYTE: &[Operation] = &[(1, "$T.to_ascii_lowercase()"), (1, "$T.to_ascii_uppercase()")];

const SIGNED: &[Operation] = &[
    (3, "(-$T)"),
    (3, "$T.abs()"),
    (1, "$T.wrapping_abs()"),
    (1, "($T.unsigned_abs() as $ty)"),
    (1, "$T.signum()"),
    (1, "$T.saturating_abs()"),
    (1, "$T.saturating_neg()"),
    (1, "$T.saturating_sub_unsigned($T.cast_unsigned())"),
    (1, "$T.saturating_div($T | 1)"),
    (1, "$T.wrapping_rem($T | 1)"),
];

const MAY_PANIC: &[Operation] = &[
    (1, "($T / $T)"),
    (1, "($T / ($T | 1))"),
    (1, "($T % $T.max(1))"),
    (1, "(if $x == 0 { 0 } else { $T / $x })"),
    (1, "$T.rem_euclid($T | 1)"),
    (1, "$T.clamp($ty::MIN + 1, $bare)"),
];

const FLOAT: &[Operation] = &[
    (5, "($T / $T)"),
    (2, "($T / $digits)"),
    (3, "(-$T)"),
    (3, "$T.abs()"),
    (3, "($T.min($bare) + 0.0)"),
    (3, "($T.max($bare) + 0.0)"),
    (2, "($T.max(0.0) + 0.0)"),
    (1, "$T.min(1.5)"),
    (2, "$T.sqrt()"),
    (4, "$T.mul_add($bare, $bare)"),
    (2, "$T.floor()"),
    (1, "$T.ceil()"),
    (2, "$T.round()"),
    (1, "$T.round_ties_even()"),
    (1, "$T.trunc()"),
    (1, "$T.copysign($input)"),
    (1, "$T.recip()"),
    (1, "$T.signum()"),
    (1, "$T.powi(2)"),
    (1, "$T.powi(3)"),
    (1, "$T.fract()"),
    (1, "($T % $T)"),
    (1, "$T.rem_euclid($digits)"),
    (1, "$T.to_degrees()"),
];

/// No result is near enough to a half for an error of a few ULPs to show.
const ELEMENTARY: &[Operation] = &[
    (2, "(($integer & 7) as $ty).exp().round()"),
    (1, "((($integer & 7) as $ty).ln_1p() * 4.0).round()"),
    (1, "((($integer & 7) as $ty).cos() * 8.0).round()"),
    (1, "((($integer & 7) as $ty).tanh() * 8.0).round()"),
    (1, "((($integer & 7) as $ty).cbrt() * 8.0).round()"),
    (1, "((($integer & 7) as $ty).tan() * 4.0).round()"),
    (1, "((($integer & 7) as $ty / 8.0).asin() * 8.0).round()"),
    (1, "((($integer & 7) as $ty / 8.0).acos() * 8.0).round()"),
    (1, "((($integer & 7) as $ty).atan() * 8.0).round()"),
    (1, "(($integer & 7) as $ty).sinh().round()"),
    (1, "(($integer & 7) as $ty).cosh().round()"),
];

// The masks keep the exponent from being all ones, which could make a signalling NaN.
const F32: &[Operation] = &[(1, "f32::from_bits($u32 & 0xFEFF_FFFF)")];
const F64: &[Operation] = &[(1, "f64::from_bits($u64 & 0xFFDF_FFFF_FFFF_FFFF)")];

const HALF: &[Operation] =
    &[(8, "($T + $T)"), (4, "($T - $T)"), (6, "($T * $T)"), (2, "($T / $T)"), (2, "(-$T)")];

const BOOL: &[Operation] = &[
    (14, "($T && $T)"),
    (14, "($T || $T)"),
    (6, "(!$T)"),
    (3, "($T & $T)"),
    (3, "($T | $T)"),
    (3, "($T ^ $T)"),
    (2, "($T == $T)"),
];

const TEST_OF_NUMBER: &[Operation] =
    &[(10, "($T $compare $T)"), (10, "($T $compare $digits)"), (3, "($x == $invariant)")];

const TEST_OF_INTEGER: &[Operation] = &[
    (2, "matches!($bare, $pattern)"),
    (2, "($T & 1 == 0)"),
    (1, "($T % 3 != 0)"),
    (1, "($digits..=$digits).contains(&$T)"),
];

const TEST_OF_BYTE: &[Operation] = &[
    (1, "$T.is_ascii_digit()"),
    (1, "matches!($T as char, 'a'..='f' | '_')"),
    (1, "$T.is_ascii_alphabetic()"),
    (1, "$T.is_ascii_whitespace()"),
    (1, "$T.is_ascii_uppercase()"),
    (1, "$T.is_ascii_punctuation()"),
    (1, "$T.is_ascii_hexdigit()"),
    (1, "$T.is_ascii_alphanumeric()"),
    (1, "$T.is_ascii_control()"),
    (1, "$T.eq_ignore_ascii_case(&$T)"),
];

const TEST_OF_FLOAT: &[Operation] = &[
    (2, "$T.is_nan()"),
    (2, "$T.is_finite()"),
    (1, "$T.is_infinite()"),
    (1, "$T.is_normal()"),
    (1, "$T.is_subnormal()"),
    (1, "$T.partial_cmp(&$T).is_some_and(|order| order.is_ge())"),
    (1, "$input.is_sign_negative()"),
    (1, "($digits..$digits).contains(&$T)"),
];

const TEST_OF_HALF: &[Operation] = &[(1, "($T $compare $T)")];

/// The operations that give a `ty`.
pub fn giving(ty: Ty, may_panic: bool, strict: bool) -> Vec<Operation> {
    open(&[
        (ty.is_number(), NUMBER),
        (ty.is_integer(), INTEGER),
        (ty.is_signed(), SIGNED),
        (ty.is_integer() && !ty.is_signed(), UNSIGNED),
        (ty == Ty::U8, BYTE),
        (ty.is_float() && !strict, ELEMENTARY),
        (ty.is_integer() && may_panic, MAY_PANIC),
        (ty.is_float(), FLOAT),
        (ty == Ty::F32, F32),
        (ty == Ty::F64, F64),
        (matches!(ty, Ty::F16 | Ty::Bf16), HALF),
        (ty == Ty::Bool, BOOL),
        (true, ANY),
    ])
}

/// The operations that turn a `ty` into a `bool`.
pub fn testing(ty: Ty) -> Vec<Operation> {
    open(&[
        (ty.is_number(), TEST_OF_NUMBER),
        (ty.is_integer(), TEST_OF_INTEGER),
        (ty == Ty::U8, TEST_OF_BYTE),
        (ty.is_float(), TEST_OF_FLOAT),
        (matches!(ty, Ty::F16 | Ty::Bf16), TEST_OF_HALF),
    ])
}

fn open(tables: &[(bool, &[Operation])]) -> Vec<Operation> {
    tables.iter().filter(|(open, _)| *open).flat_map(|(_, table)| table.iter().copied()).collect()
}
