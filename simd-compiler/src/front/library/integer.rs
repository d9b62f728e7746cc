//! The methods of integers.

use super::{BOOL, Lanes, Method, Role, SAME, U32, methods};
use crate::ir::Binary::{self, *};
use crate::ir::Compare::*;
use crate::ir::{Ty, Unary, Value};

pub(super) fn method(name: &str) -> Option<Method> {
    methods! { name;
        "wrapping_add" | "unchecked_add" => (SAME) -> SAME, |l, [a, b]| l.add(a, b);
        "wrapping_sub" | "unchecked_sub" => (SAME) -> SAME, |l, [a, b]| l.sub(a, b);
        "wrapping_mul" | "unchecked_mul" => (SAME) -> SAME, |l, [a, b]| l.mul(a, b);
        "wrapping_div" => (SAME) -> SAME, |l, [a, b]| l.quotient(a, b);
        "wrapping_rem" => (SAME) -> SAME, |l, [a, b]| l.remainder(a, b);
        "wrapping_neg" => () -> SAME, |l, [a]| l.unary(Unary::Neg, a);
        "wrapping_shl" => (U32) -> SAME, |l, [a, n]| l.shift(Shl, a, n);
        "wrapping_shr" => (U32) -> SAME, |l, [a, n]| l.shift(Shr, a, n);
        "wrapping_add_signed" => (Role::Signed) -> SAME, |l, [a, b]| l.mixed(Add, a, b);
        "wrapping_sub_signed" => (Role::Signed) -> SAME, |l, [a, b]| l.mixed(Sub, a, b);
        "wrapping_add_unsigned" => (Role::Unsigned) -> SAME, |l, [a, b]| l.mixed(Add, a, b);
        "wrapping_sub_unsigned" => (Role::Unsigned) -> SAME, |l, [a, b]| l.mixed(Sub, a, b);
        "saturating_add" => (SAME) -> SAME, |l, [a, b]| l.graph.binary(SaturatingAdd, a, b);
        "saturating_sub" => (SAME) -> SAME, |l, [a, b]| l.graph.binary(SaturatingSub, a, b);
        "saturating_mul" => (SAME) -> SAME, |l, [a, b]| l.saturating_product(a, b);
        "saturating_div" => (SAME) -> SAME, |l, [a, b]| l.quotient(a, b);
        "saturating_neg" => () -> SAME, |l, [a]| l.saturating_negation(a);
        "saturating_abs" => () -> SAME, |l, [a]| {
            let negated = l.saturating_negation(a);
            l.max(a, negated)
        };
        "saturating_add_signed" => (Role::Signed) -> SAME, |l, [a, b]| l.biased(SaturatingAdd, a, b);
        "saturating_sub_signed" => (Role::Signed) -> SAME, |l, [a, b]| l.biased(SaturatingSub, a, b);
        "saturating_add_unsigned" => (Role::Unsigned) -> SAME, |l, [a, b]| l.biased(SaturatingAdd, a, b);
        "saturating_sub_unsigned" => (Role::Unsigned) -> SAME, |l, [a, b]| l.biased(SaturatingSub, a, b);
        "abs" | "wrapping_abs" => () -> SAME, |l, [a]| l.magnitude(a);
        "unsigned_abs" => () -> Role::Unsigned, |l, [a]| {
            let magnitude = l.magnitude(a);
            l.unsigned(magnitude)
        };
        "abs_diff" => (SAME) -> Role::Unsigned, |l, [a, b]| {
            let distance = l.graph.binary(AbsDiff, a, b);
            l.unsigned(distance)
        };
        "signum" => () -> SAME, |l, [a]| {
            let at_most_one = l.with(Min, a, 1);
            l.with(Max, at_most_one, -1)
        };
        "min" => (SAME) -> SAME, |l, [a, b]| l.min(a, b);
        "max" => (SAME) -> SAME, |l, [a, b]| l.max(a, b);
        "clamp" => (SAME, SAME) -> SAME, |l, [a, low, high]| {
            let is_reversed = l.lt(high, low);
            l.panics.push(is_reversed);
            let raised = l.max(a, low);
            l.min(raised, high)
        };
        "pow" | "wrapping_pow" => (U32) -> SAME, |l, [a, n]| {
            let one = l.int(1);
            l.power(a, n, one)
        };
        "div_ceil" => (SAME) -> SAME, |l, [a, b]| {
            let (quotient, rest) = (l.quotient(a, b), l.remainder(a, b));
            let is_inexact = l.is(rest, Ne, 0);
            let carry = l.graph.cast(is_inexact, l.ty());
            l.add(quotient, carry)
        };
        "div_euclid" | "wrapping_div_euclid" => (SAME) -> SAME, |l, [a, b]| {
            let rest = l.euclidean_remainder(a, b);
            let (quotient, plain_rest) = (l.quotient(a, b), l.remainder(a, b));
            let (is_adjusted, is_negative) = (l.ne(rest, plain_rest), l.is(b, Lt, 0));
            let (above, below) = (l.with(Add, quotient, 1), l.with(Sub, quotient, 1));
            let adjusted = l.select(is_negative, above, below);
            l.select(is_adjusted, adjusted, quotient)
        };
        "rem_euclid" | "wrapping_rem_euclid" => (SAME) -> SAME, |l, [a, b]| l.euclidean_remainder(a, b);
        "midpoint" => (SAME) -> SAME, |l, [a, b]| {
            let (shared, differing) = (l.and(a, b), l.xor(a, b));
            let half = l.with(Shr, differing, 1);
            let floor = l.add(shared, half);
            let (is_negative, odd) = (l.is(floor, Lt, 0), l.with(And, differing, 1));
            let towards_zero = l.add(floor, odd);
            if l.ty().is_signed() { l.select(is_negative, towards_zero, floor) } else { floor }
        };
        "next_multiple_of" => (SAME) -> SAME, |l, [a, b]| {
            let rest = l.remainder(a, b);
            let (is_whole, gap) = (l.is(rest, Eq, 0), l.sub(b, rest));
            let raised = l.add(a, gap);
            l.select(is_whole, a, raised)
        };
        "next_power_of_two" => () -> SAME, |l, [a]| {
            let (below, ones, one) = (l.with(Sub, a, 1), l.int(l.ty().max_value()), l.int(1));
            let zeros = l.count(Unary::LeadingZeros, below, false);
            let (mask, is_small) = (l.shift(Shr, ones, zeros), l.is(a, Le, 1));
            let power = l.add(mask, one);
            l.select(is_small, one, power)
        };
        "isqrt" => () -> SAME, |l, [a]| {
            // Up to here a float holds the number, and its root is never rounded up to an integer.
            let (float, most) = if l.ty().bits() <= 16 { (Ty::F32, 1 << 16) } else { (Ty::F64, 1 << 50) };
            let is_exact = l.is_between(a, 0, l.ty().max_value().min(most));
            let (is_not, number) = (l.unary(Unary::Not, is_exact), l.graph.cast(a, float));
            l.panics.push(is_not);
            let root = l.unary(Unary::Sqrt, number);
            l.graph.cast(root, l.ty())
        };
        "is_negative" => () -> BOOL, |l, [a]| l.is(a, Lt, 0);
        "is_positive" => () -> BOOL, |l, [a]| {
            let zero = l.int(0);
            l.lt(zero, a)
        };
        "is_power_of_two" => () -> BOOL, |l, [a]| {
            let ones = l.unary(Unary::CountOnes, a);
            l.is(ones, Eq, 1)
        };
        "is_multiple_of" => (SAME) -> BOOL, |l, [a, b]| {
            let (divisor, is_zero) = (l.with(Max, b, 1), l.is(b, Eq, 0));
            let rest = l.remainder(a, divisor);
            l.panics.clear();
            let rest = l.select(is_zero, a, rest);
            l.is(rest, Eq, 0)
        };
        "count_ones" => () -> U32, |l, [a]| l.count(Unary::CountOnes, a, false);
        "count_zeros" => () -> U32, |l, [a]| l.count(Unary::CountOnes, a, true);
        "leading_zeros" => () -> U32, |l, [a]| l.count(Unary::LeadingZeros, a, false);
        "leading_ones" => () -> U32, |l, [a]| l.count(Unary::LeadingZeros, a, true);
        "trailing_zeros" => () -> U32, |l, [a]| {
            let (below, inverse) = (l.with(Sub, a, 1), l.unary(Unary::Not, a));
            let trailing = l.and(below, inverse);
            l.count(Unary::CountOnes, trailing, false)
        };
        "trailing_ones" => () -> U32, |l, [a]| {
            let above = l.with(Add, a, 1);
            let cleared = l.unary(Unary::Not, above);
            let trailing = l.and(a, cleared);
            l.count(Unary::CountOnes, trailing, false)
        };
        "ilog2" => () -> U32, |l, [a]| {
            let (is_invalid, zeros) = (l.is(a, Le, 0), l.count(Unary::LeadingZeros, a, false));
            l.panics.push(is_invalid);
            l.with(Xor, zeros, (l.ty().bits() - 1).into())
        };
        "reverse_bits" => () -> SAME, |l, [a]| l.reversed(a);
        "rotate_left" => (U32) -> SAME, |l, [a, n]| l.rotate([Shl, Shr], a, n);
        "rotate_right" => (U32) -> SAME, |l, [a, n]| l.rotate([Shr, Shl], a, n);
        "swap_bytes" | "to_be" | "from_be" => () -> SAME, |l, [a]| {
            if l.ty().bits() == 8 { a } else { l.unary(Unary::SwapBytes, a) }
        };
        "to_le" | "from_le" => () -> SAME, |_l, [a]| a;
        "cast_unsigned" => () -> Role::Unsigned, |l, [a]| l.unsigned(a);
        "cast_signed" => () -> Role::Signed, |l, [a]| l.graph.cast(a, l.ty().signed());
    }
}

/// Whether the types that have this method are signed, if only one kind has it.
pub(super) fn signedness(name: &str) -> Option<bool> {
    match name {
        "div_ceil" | "next_multiple_of" | "next_power_of_two" | "is_power_of_two"
        | "is_multiple_of" => Some(false),
        "signum" | "is_negative" | "is_positive" | "saturating_neg" => Some(true),
        _ if name.ends_with("abs") || name.ends_with("_unsigned") => Some(true),
        _ => name.ends_with("_signed").then_some(false),
    }
}

pub(super) fn ascii_method(name: &str) -> Option<Method> {
    methods! { name;
        "is_ascii" => () -> BOOL, |l, [a]| l.is(a, Lt, 128);
        "is_ascii_digit" => () -> BOOL, |l, [a]| l.is_within(a, &[b"09"]);
        "is_ascii_hexdigit" => () -> BOOL, |l, [a]| l.is_within(a, &[b"09", b"af", b"AF"]);
        "is_ascii_lowercase" => () -> BOOL, |l, [a]| l.is_within(a, &[b"az"]);
        "is_ascii_uppercase" => () -> BOOL, |l, [a]| l.is_within(a, &[b"AZ"]);
        "is_ascii_alphabetic" => () -> BOOL, |l, [a]| l.is_letter(a);
        "is_ascii_alphanumeric" => () -> BOOL, |l, [a]| {
            let (is_letter, is_digit) = (l.is_letter(a), l.is_within(a, &[b"09"]));
            l.or(is_letter, is_digit)
        };
        "is_ascii_graphic" => () -> BOOL, |l, [a]| l.is_within(a, &[b"!~"]);
        "is_ascii_punctuation" => () -> BOOL, |l, [a]| l.is_within(a, &[b"!/", b":@", b"[`", b"{~"]);
        "is_ascii_whitespace" => () -> BOOL, |l, [a]| l.is_within(a, &[b"  ", b"\t\n", b"\x0c\r"]);
        "is_ascii_control" => () -> BOOL, |l, [a]| l.is_within(a, &[b"\0\x1f", b"\x7f\x7f"]);
        "to_ascii_lowercase" => () -> SAME, |l, [a]| l.change_case(a, b"AZ");
        "to_ascii_uppercase" => () -> SAME, |l, [a]| l.change_case(a, b"az");
        "eq_ignore_ascii_case" => (SAME) -> BOOL, |l, [a, b]| {
            let (a, b) = (l.change_case(a, b"AZ"), l.change_case(b, b"AZ"));
            l.eq(a, b)
        };
    }
}

impl Lanes<'_> {
    /// The result of `checked_{name}` and whether there is one. With one operand, `b` is `a`.
    pub fn checked(&mut self, name: &str, a: Value, b: Value) -> Option<(Value, Value)> {
        let mut against = |plain, saturating| {
            let (wrapped, clamped) =
                (self.graph.binary(plain, a, b), self.graph.binary(saturating, a, b));
            (wrapped, self.eq(wrapped, clamped))
        };
        Some(match name {
            "add" => against(Add, SaturatingAdd),
            "sub" => against(Sub, SaturatingSub),
            "mul" => (self.mul(a, b), self.product_fits(a, b)),
            "shl" | "shr" => {
                let shifted = self.shift(if name == "shl" { Shl } else { Shr }, a, b);
                (shifted, self.is(b, Lt, self.ty().bits().into()))
            }
            "neg" | "abs" => {
                let result =
                    if name == "neg" { self.unary(Unary::Neg, a) } else { self.magnitude(a) };
                let test = if self.ty().is_signed() { Ne } else { Eq };
                (result, self.is(a, test, self.ty().min_value()))
            }
            "div" | "rem" => {
                let result = if name == "div" { self.quotient(a, b) } else { self.remainder(a, b) };
                let failures = std::mem::take(&mut self.panics);
                let fails = failures.into_iter().reduce(|x, y| self.or(x, y))?;
                (result, self.unary(Unary::Not, fails))
            }
            _ => return None,
        })
    }

    fn unsigned(&mut self, a: Value) -> Value {
        self.graph.cast(a, self.ty().unsigned())
    }

    fn magnitude(&mut self, a: Value) -> Value {
        if self.ty().is_signed() { self.unary(Unary::Abs, a) } else { a }
    }

    /// Wrapping arithmetic with an operand of the other signedness.
    fn mixed(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let b = self.graph.cast(b, self.ty());
        self.graph.binary(op, a, b)
    }

    /// Saturating arithmetic with an operand of the other signedness. Flipping the sign bit maps one
    /// type's range onto the other's, in order.
    fn biased(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let sign = self.ty().sign_bit().into();
        let flipped = self.with(Xor, a, sign);
        let other = self.graph.cast(flipped, self.graph.ty(b));
        let result = self.graph.binary(op, other, b);
        let own = self.graph.cast(result, self.ty());
        self.with(Xor, own, sign)
    }

    fn saturating_negation(&mut self, a: Value) -> Value {
        let zero = self.int(0);
        self.graph.binary(SaturatingSub, zero, a)
    }

    fn product_fits(&mut self, a: Value, b: Value) -> Value {
        let (low, high) = (self.mul(a, b), self.graph.binary(MulHigh, a, b));
        let extension = match self.ty().is_signed() {
            true => self.with(Shr, low, (self.ty().bits() - 1).into()),
            false => self.int(0),
        };
        self.eq(high, extension)
    }

    fn saturating_product(&mut self, a: Value, b: Value) -> Value {
        let ty = self.ty();
        if ty.bits() <= 16 {
            let wide = Ty::integer(ty.is_signed(), ty.bits() * 2);
            let (a, b) = (self.graph.cast(a, wide), self.graph.cast(b, wide));
            let product = self.mul(a, b);
            return self.graph.add(crate::ir::Op::SaturatingCast(product), ty);
        }
        let (product, fits, signs) = (self.mul(a, b), self.product_fits(a, b), self.xor(a, b));
        let (least, greatest) = (self.int(ty.min_value()), self.int(ty.max_value()));
        let is_negative = self.is(signs, Lt, 0);
        let bound = self.select(is_negative, least, greatest);
        self.select(fits, product, bound)
    }

    fn euclidean_remainder(&mut self, a: Value, b: Value) -> Value {
        let (rest, magnitude) = (self.remainder(a, b), self.magnitude(b));
        let (is_negative, raised) = (self.is(rest, Lt, 0), self.add(rest, magnitude));
        if self.ty().is_signed() { self.select(is_negative, raised, rest) } else { rest }
    }

    fn count(&mut self, op: Unary, a: Value, inverts: bool) -> Value {
        let a = if inverts { self.unary(Unary::Not, a) } else { a };
        let bits = self.unsigned(a);
        let count = self.unary(op, bits);
        self.graph.cast(count, Ty::U32)
    }

    fn rotate(&mut self, [towards, around]: [Binary; 2], a: Value, amount: Value) -> Value {
        let (bits, back) = (self.unsigned(a), self.unary(Unary::Neg, amount));
        let (moved, wrapped) = (self.shift(towards, bits, amount), self.shift(around, bits, back));
        let rotated = self.or(moved, wrapped);
        self.graph.cast(rotated, self.ty())
    }

    /// Swaps neighbouring bits, then pairs of them, and so on, which LLVM knows for what it is.
    fn reversed(&mut self, a: Value) -> Value {
        let (mut bits, ty) = (self.unsigned(a), self.ty());
        for width in (0..ty.bits().ilog2()).map(|level| 1 << level) {
            let lower_halves = i128::from(ty.mask()) / ((1 << width) + 1);
            let (low, high) = (self.with(And, bits, lower_halves), self.with(Shr, bits, width));
            let (low, high) = (self.with(Shl, low, width), self.with(And, high, lower_halves));
            bits = self.or(low, high);
        }
        self.graph.cast(bits, ty)
    }

    /// Whether `low <= a <= high`, for constants in order, by one comparison.
    pub fn is_between(&mut self, a: Value, low: i128, high: i128) -> Value {
        if low == high {
            return self.is(a, Eq, low);
        }
        let above = self.with(Sub, a, low);
        let above = self.unsigned(above);
        self.is(above, Le, high - low)
    }

    fn is_within(&mut self, a: Value, ranges: &[&[u8; 2]]) -> Value {
        let none = self.graph.boolean(false);
        ranges.iter().fold(none, |any, &&[low, high]| {
            let is_in = self.is_between(a, low.into(), high.into());
            self.or(any, is_in)
        })
    }

    fn is_letter(&mut self, a: Value) -> Value {
        let lower = self.with(Or, a, 0x20);
        self.is_within(lower, &[b"az"])
    }

    fn change_case(&mut self, a: Value, letters: &[u8; 2]) -> Value {
        let (is_letter, changed) = (self.is_within(a, &[letters]), self.with(Xor, a, 0x20));
        self.select(is_letter, changed, a)
    }
}
