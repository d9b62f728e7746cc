//! Bounds on floats. Rounding is monotonic, so an operation's bounds are its results at the
//! operands' bounds.

use super::{Range, Ranges};
use crate::ir::{Binary, Compare, Graph, Node, Op, Ty, Unary, Value};

/// The numbers `min..=max`, where the two zeros are one, and perhaps NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct FloatRange {
    pub min: f64,
    pub max: f64,
    pub nan: bool,
}

impl FloatRange {
    pub const ANY: Self = Self { min: f64::NEG_INFINITY, max: f64::INFINITY, nan: true };

    pub fn of(graph: &Graph, ranges: &Ranges, value: Value) -> Option<Self> {
        let Node { ref op, ty } = graph[value];
        let of = |operand| ranges.of_float(operand);
        match *op {
            Op::Const(bits) => Self::spanning(&[ty.float_value(bits)], false),
            Op::Unary(op, a) => of(a).unary(op, ty),
            Op::Binary(op, a, b) => of(a).binary(op, ty, of(b)),
            Op::Select(condition, a, b) => {
                let arm = |holds, value| Self::arm(graph, ranges, condition, holds, value);
                let (a, b) = (arm(true, a), arm(false, b));
                Self::spanning(&[a.min, a.max, b.min, b.max], a.nan || b.nan)
            }
            Op::Cast(a) if graph.ty(a).is_float() => {
                let round = |bound| ty.float_value(ty.float_bits(bound));
                Self::spanning(&[round(of(a).min), round(of(a).max)], of(a).nan)
            }
            Op::Cast(a) => {
                let round = |n: i128| if ty == Ty::F32 { (n as f32).into() } else { n as f64 };
                Self::spanning(&[round(ranges.of(a).min), round(ranges.of(a).max)], false)
            }
            _ => None,
        }
    }

    /// Its integer parts, with 0 for NaN.
    pub fn truncated(self) -> Range {
        let whole = |bound: f64| bound.clamp(-1e30, 1e30) as i128;
        let range = Range::new(whole(self.min), whole(self.max));
        if self.nan { range.union(Range::new(0, 0)) } else { range }
    }

    fn spanning(bounds: &[f64], nan: bool) -> Option<Self> {
        let mut range = Self { min: f64::INFINITY, max: f64::NEG_INFINITY, nan };
        for &bound in bounds {
            if bound.is_nan() {
                return None;
            }
            (range.min, range.max) = (range.min.min(bound), range.max.max(bound));
        }
        Some(range)
    }

    fn magnitude(self) -> f64 {
        self.max.max(-self.min)
    }

    fn unary(self, op: Unary, ty: Ty) -> Option<Self> {
        let at = |bound| ty.float_value(op.eval(ty, ty.float_bits(bound)));
        match op {
            Unary::Abs => Self::spanning(&[0.0, self.magnitude()], self.nan),
            _ => Self::spanning(&[at(self.min), at(self.max)], self.nan),
        }
    }

    fn binary(self, op: Binary, ty: Ty, other: Self) -> Option<Self> {
        use Binary::*;
        let (a, b) = (self, other);
        let is_finite = |range: Self| range.magnitude().is_finite();
        let excludes_zero = |range: Self| range.min > 0.0 || range.max < 0.0;
        let has_no_new_nan = match op {
            CopySign => return Self::spanning(&[-a.magnitude(), a.magnitude()], a.nan),
            Min | Max => true,
            Add | Sub => is_finite(a) || is_finite(b),
            Mul => (is_finite(a) || excludes_zero(b)) && (is_finite(b) || excludes_zero(a)),
            _ => excludes_zero(b) && is_finite(b),
        };
        if !has_no_new_nan {
            return None;
        }
        let at = |x, y| ty.float_value(op.eval(ty, ty.float_bits(x), ty.float_bits(y)));
        let mut bounds =
            vec![at(a.min, b.min), at(a.min, b.max), at(a.max, b.min), at(a.max, b.max)];
        if !matches!(op, Min | Max) {
            return Self::spanning(&bounds, a.nan || b.nan);
        }
        for (loser, winner) in [(a, b), (b, a)] {
            if loser.nan {
                bounds.extend([winner.min, winner.max]);
            }
        }
        Self::spanning(&bounds, a.nan && b.nan)
    }

    /// The range of `value` on the lanes where `condition` is `holds`.
    fn arm(graph: &Graph, ranges: &Ranges, condition: Value, holds: bool, value: Value) -> Self {
        let mut range = ranges.of_float(value);
        let Op::Compare(op, a, b) = graph[condition].op else { return range };
        if value != a && value != b {
            return range;
        }
        let other = ranges.of_float(if value == a { b } else { a });
        range.nan &= holds == (op == Compare::Ne);
        if matches!(op, Compare::Lt | Compare::Le) && (holds || !other.nan) {
            if (value == a) == holds {
                range.max = other.max.clamp(range.min, range.max);
            } else {
                range.min = other.min.clamp(range.min, range.max);
            }
        }
        range
    }
}
