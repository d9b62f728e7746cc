//! Bounds on values, which hold on every lane whatever the inputs.

use crate::ir::{Binary, Graph, MAX_COUNTED_TRIPS, Node, Op, Ty, Unary, Value};

/// The integers `min..=max`. For a `bool`, 0 is false and 1 is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// The least.
    pub min: i128,
    /// The greatest.
    pub max: i128,
}

impl Range {
    /// The integers `min..=max`.
    pub fn new(min: i128, max: i128) -> Self {
        Self { min, max }
    }

    /// Every value of an integer type.
    pub fn of_type(ty: Ty) -> Self {
        Self::new(ty.min_value(), ty.max_value())
    }

    /// Whether an integer type holds all of it.
    pub fn fits(self, ty: Ty) -> bool {
        self.within(ty.min_value(), ty.max_value())
    }

    /// Whether it lies in `min..=max`.
    pub fn within(self, min: i128, max: i128) -> bool {
        min <= self.min && self.max <= max
    }

    /// The greatest absolute value.
    pub fn magnitude(self) -> i128 {
        self.max.max(self.min.saturating_neg())
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    fn clamped(self, ty: Ty) -> Self {
        let clamp = |bound: i128| bound.clamp(ty.min_value(), ty.max_value());
        Self::new(clamp(self.min), clamp(self.max))
    }

    fn abs(self) -> Self {
        Self::new(self.min.max(-self.max).max(0), self.magnitude())
    }

    /// The results of a function that is monotonic in each argument while the other is fixed.
    fn corners(self, other: Self, f: impl Fn(i128, i128) -> i128) -> Self {
        let (a, b) = (f(self.min, other.min), f(self.min, other.max));
        let (c, d) = (f(self.max, other.min), f(self.max, other.max));
        Self::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    /// The results of `op` on lanes of `ty`, before they wrap.
    pub(super) fn exact(op: Binary, ty: Ty, a: Self, b: Self) -> Option<Self> {
        use Binary::*;
        let valid_amount = b.within(0, i128::from(ty.bits()) - 1);
        let ones = |bound: i128| (bound as u128 + 1).next_power_of_two() as i128 - 1;
        Some(match op {
            Add => Self::new(a.min + b.min, a.max + b.max),
            Sub => Self::new(a.min - b.max, a.max - b.min),
            Mul => a.corners(b, i128::saturating_mul),
            Div if b.min > 0 || b.max < 0 => a.corners(b, |x, y| x / y),
            And if a.min >= 0 && b.min >= 0 => Self::new(0, a.max.min(b.max)),
            And if a.min >= 0 || b.min >= 0 => Self::new(0, if a.min >= 0 { a.max } else { b.max }),
            And | Or | Xor => {
                let both = a.union(b);
                let max = ones(both.max.max(-1 - both.min));
                Self::new(if both.min < 0 { -1 - max } else { 0 }, max)
            }
            Shl if valid_amount => a.corners(b, |x, y| x << y),
            Shr if valid_amount => a.corners(b, |x, y| x >> y),
            RoundingShr if valid_amount => a.corners(b, |x, y| (x + (1 << y >> 1)) >> y),
            Min => Self::new(a.min.min(b.min), a.max.min(b.max)),
            Max => Self::new(a.min.max(b.min), a.max.max(b.max)),
            SaturatingAdd => Self::exact(Add, ty, a, b)?.clamped(ty),
            SaturatingSub => Self::exact(Sub, ty, a, b)?.clamped(ty),
            AbsDiff => Self::exact(Sub, ty, a, b)?.abs(),
            MulHigh if ty != Ty::U64 => a.corners(b, |x, y| (x * y) >> ty.bits()),
            MulHigh => a.corners(b, |x, y| ((x as u128 * y as u128) >> 64) as i128),
            RoundingAverage => a.corners(b, |x, y| (x + y + 1) >> 1),
            _ => return None,
        })
    }
}

/// The range of every integer and `bool` value of a graph.
#[derive(Clone, Debug, Default)]
pub struct Ranges {
    integers: Vec<Range>,
}

impl Ranges {
    /// Analyses a graph.
    pub fn new(graph: &Graph) -> Self {
        let mut ranges = Self::default();
        for value in graph.values() {
            let ty = graph.ty(value);
            let range = ranges.integer(graph, value).filter(|range| range.fits(ty));
            ranges.integers.push(range.unwrap_or(Range::of_type(ty)));
        }
        ranges
    }

    /// The range of an integer or a `bool`.
    pub fn of(&self, value: Value) -> Range {
        self.integers[value.index()]
    }

    fn integer(&self, graph: &Graph, value: Value) -> Option<Range> {
        let Node { ref op, ty } = graph[value];
        Some(match *op {
            _ if ty.is_float() => return None,
            Op::Const(bits) => Range::new(ty.integer_value(bits), ty.integer_value(bits)),
            Op::Iteration => Range::new(0, MAX_COUNTED_TRIPS.into()),
            Op::Unary(Unary::Abs, a) => self.of(a).abs(),
            Op::Binary(op, a, b) => Range::exact(op, ty, self.of(a), self.of(b))?,
            Op::Select(_, a, b) => self.of(a).union(self.of(b)),
            Op::Cast(a) if !graph.ty(a).is_float() => self.of(a),
            _ => return None,
        })
    }
}
