//! Rust's operators and conversions.

use super::Lanes;
use crate::front::Scalar;
use crate::front::tree::Operator;
use crate::ir::SmallFloat;
use crate::ir::{Binary, Compare, Op, Ty, Unary, Value};

impl Lanes<'_> {
    /// `a operator b`, if lanes of this type have it. The short-circuit operators are control flow.
    pub fn operator(&mut self, operator: Operator, a: Value, b: Value) -> Option<Value> {
        use Operator::*;
        if self.scalar.small() == Some(SmallFloat::E5M2) && operator.is_comparison() {
            return Some(self.compare_bits(operator, a, b));
        }
        if let Some(format) = self.scalar.small() {
            let (a, b) = (self.decode(a), self.decode(b));
            let result = self.as_type(Scalar::F32, |wide| wide.operator(operator, a, b))?;
            let encode = Op::Encode(format, result);
            return Some(if operator.is_comparison() {
                result
            } else {
                self.graph.add(encode, self.ty())
            });
        }
        if self.scalar == Scalar::BOOL && operator.is_comparison() {
            return Some(self.compare_truths(operator, a, b));
        }
        let (is_integer, is_float) = (self.scalar.is_integer(), self.scalar.is_float());
        let is_number = is_integer || is_float;
        Some(match operator {
            Add if is_number => self.add(a, b),
            Sub if is_number => self.sub(a, b),
            Mul if is_number => self.mul(a, b),
            Div if is_float => self.div(a, b),
            Div if is_integer => self.quotient(a, b),
            Rem if is_float => self.float_remainder(a, b),
            Rem if is_integer => self.remainder(a, b),
            BitAnd if !is_float => self.and(a, b),
            BitOr if !is_float => self.or(a, b),
            BitXor if !is_float => self.xor(a, b),
            Shl if is_integer => self.shift(Binary::Shl, a, b),
            Shr if is_integer => self.shift(Binary::Shr, a, b),
            Eq => self.eq(a, b),
            Ne => self.ne(a, b),
            Lt => self.lt(a, b),
            Le => self.le(a, b),
            Gt => self.lt(b, a),
            Ge => self.le(b, a),
            _ => return None,
        })
    }

    fn compare_truths(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        let (not_a, not_b) = (self.unary(Unary::Not, a), self.unary(Unary::Not, b));
        match operator {
            Operator::Eq => self.xor(a, not_b),
            Operator::Lt => self.and(not_a, b),
            Operator::Le => self.or(not_a, b),
            Operator::Gt => self.and(a, not_b),
            Operator::Ge => self.or(a, not_b),
            _ => self.xor(a, b),
        }
    }

    pub fn negate(&mut self, a: Value) -> Option<Value> {
        match self.scalar {
            Scalar::BOOL => None,
            // `float8` goes through `f32`, and saturates on the way back.
            Scalar::Small(format) if self.ty() == Ty::U8 => {
                let wide = self.decode(a);
                let negated = self.unary(Unary::Neg, wide);
                Some(self.graph.add(Op::Encode(format, negated), Ty::U8))
            }
            Scalar::Small(_) => Some(self.with(Binary::Xor, a, self.ty().sign_bit().into())),
            _ => Some(self.unary(Unary::Neg, a)),
        }
    }

    pub(super) fn quotient(&mut self, a: Value, b: Value) -> Value {
        let by_zero = self.is(b, Compare::Eq, 0);
        self.panics.push(by_zero);
        if self.ty().is_signed() {
            let (least, by_minus_one) =
                (self.is(a, Compare::Eq, self.ty().min_value()), self.is(b, Compare::Eq, -1));
            let overflows = self.and(least, by_minus_one);
            self.panics.push(overflows);
        }
        self.div(a, b)
    }

    pub fn remainder(&mut self, a: Value, b: Value) -> Value {
        let quotient = self.quotient(a, b);
        match self.graph.integer_constant(b) {
            Some(b) if !self.ty().is_signed() && b.count_ones() == 1 => {
                self.with(Binary::And, a, b - 1)
            }
            _ => {
                let whole = self.mul(quotient, b);
                self.sub(a, whole)
            }
        }
    }

    /// The amount, of any integer type, wraps as in a release build.
    pub(super) fn shift(&mut self, op: Binary, a: Value, amount: Value) -> Value {
        let ty = self.graph.ty(a);
        let amount = self.graph.cast(amount, ty);
        let amount = self.with(Binary::And, amount, (ty.bits() - 1).into());
        self.graph.binary(op, a, amount)
    }

    pub(super) fn as_type<R>(&mut self, scalar: Scalar, build: impl FnOnce(&mut Self) -> R) -> R {
        let own = std::mem::replace(&mut self.scalar, scalar);
        let result = build(self);
        self.scalar = own;
        result
    }

    /// A small float as an `f32`. Other types stay as they are.
    pub fn decode(&mut self, a: Value) -> Value {
        self.scalar.small().map_or(a, |format| self.graph.add(Op::Decode(format, a), Ty::F32))
    }

    /// Rust's `as`.
    pub fn cast(&mut self, a: Value, to: Scalar) -> Option<Value> {
        let is_allowed = match to {
            _ if to == self.scalar => true,
            Scalar::BOOL | Scalar::Small(_) => false,
            _ => self.scalar.small().is_none() && (self.scalar != Scalar::BOOL || to.is_integer()),
        };
        is_allowed.then(|| self.graph.cast(a, to.lane()))
    }

    /// `From`, which the libraries offer only where no value changes.
    pub fn convert(&mut self, a: Value, to: Scalar) -> Option<Value> {
        match (self.scalar, to) {
            _ if to == self.scalar => Some(a),
            (_, Scalar::BOOL) => None,
            (_, Scalar::Small(format)) => {
                let wide = self.convert(a, Scalar::F32).filter(|_| self.scalar != Scalar::F64)?;
                Some(self.graph.add(Op::Encode(format, wide), to.lane()))
            }
            (Scalar::BOOL, _) if to.is_float() => {
                let (one, zero) =
                    (self.graph.float(to.lane(), 1.0), self.graph.float(to.lane(), 0.0));
                Some(self.select(a, one, zero))
            }
            _ => {
                let wide = self.decode(a);
                Some(self.graph.cast(wide, to.lane()))
            }
        }
    }

    /// As [`Lanes::cast`], but it panics where an integer type cannot hold the whole part.
    pub fn checked_cast(&mut self, a: Value, to: Scalar) -> Option<Value> {
        if to.is_float() {
            return self.cast(a, to);
        }
        let fits = match (self.scalar.is_float(), self.scalar.is_integer()) {
            _ if !to.is_integer() => return None,
            (true, _) => {
                // The lower bound may round to the least value, which the user's loop then converts.
                let [below, above] = [to.lane().min_value() - 1, to.lane().max_value() + 1]
                    .map(|bound| self.float(bound as f64));
                let (low, high) = (
                    self.graph.compare(Compare::Lt, below, a),
                    self.graph.compare(Compare::Lt, a, above),
                );
                self.graph.binary(Binary::And, low, high)
            }
            (_, true) => self.fits(a, to.lane()),
            _ => return None,
        };
        let fails = self.graph.unary(Unary::Not, fits);
        self.panics.push(fails);
        self.cast(a, to)
    }

    /// Whether the integer is a value of `to` as well.
    pub fn fits(&mut self, a: Value, to: Ty) -> Value {
        let (least, greatest) =
            (to.min_value().max(self.ty().min_value()), to.max_value().min(self.ty().max_value()));
        self.is_between(a, least, greatest)
    }

    /// The integer or float with these bytes, least significant first.
    pub fn join_bytes(&mut self, bytes: &[Value]) -> Value {
        let bits = self.ty().unsigned();
        let mut joined = self.graph.integer(bits, 0);
        for (position, &byte) in (0..).zip(bytes) {
            let wide = self.graph.cast(byte, bits);
            let placed = self.with(Binary::Shl, wide, 8 * position);
            joined = self.or(joined, placed);
        }
        self.graph.bitcast(joined, self.ty())
    }

    /// The inverse of [`Lanes::join_bytes`].
    pub fn split_bytes(&mut self, a: Value) -> Vec<Value> {
        let bits = self.graph.bitcast(a, self.ty().unsigned());
        let count = self.ty().bytes();
        let byte = |position: u32| {
            let lowered = self.with(Binary::Shr, bits, (8 * position).into());
            self.graph.cast(lowered, Ty::U8)
        };
        (0..count).map(byte).collect()
    }
}
