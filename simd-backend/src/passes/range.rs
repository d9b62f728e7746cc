//! Bounds on values, which hold on every lane whatever the inputs.

use super::float_range::FloatRange;
use crate::ir::{Binary, Compare, Graph, MAX_COUNTED_TRIPS, Node, Op, Ty, Unary, Value};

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

    /// The narrowest integer type of at least `bits` that holds it, unsigned if possible.
    pub(super) fn narrowest(self, bits: u32) -> Option<Ty> {
        let mut types = [8, 16, 32, 64].map(|width| Ty::integer(self.min < 0, width)).into_iter();
        types.find(|&ty| ty.bits() >= bits && self.fits(ty))
    }

    /// What it becomes in `ty`, unless wrapping splits it.
    fn wrapped(self, ty: Ty) -> Option<Self> {
        if self.fits(ty) {
            return Some(self);
        }
        let wrap = |bound| ty.integer_value(ty.integer_bits(bound));
        let wrapped = Self::new(wrap(self.min), wrap(self.max));
        let is_whole =
            self.magnitude() < 1 << 126 && wrapped.max - wrapped.min == self.max - self.min;
        is_whole.then_some(wrapped)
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
            Div if b.min > 0 || b.max < -1 => a.corners(b, |x, y| x / y),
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

/// The bounds on every value of a graph.
#[derive(Clone, Debug, Default)]
pub struct Ranges {
    bounds: Vec<Bounds>,
}

#[derive(Clone, Copy, Debug)]
enum Bounds {
    Integer(Range),
    Float(FloatRange),
}

impl Ranges {
    /// Analyses a graph.
    pub fn new(graph: &Graph) -> Self {
        let mut ranges = Self::default();
        graph.values().for_each(|value| ranges.push(graph, value));
        ranges
    }

    /// Analyses the graph's next value.
    pub(super) fn push(&mut self, graph: &Graph, value: Value) {
        let ty = graph.ty(value);
        self.bounds.push(if ty.is_float() {
            Bounds::Float(FloatRange::of(graph, self, value).unwrap_or(FloatRange::ANY))
        } else {
            let range = self.unwrapped(graph, value).and_then(|range| range.wrapped(ty));
            Bounds::Integer(range.unwrap_or_else(|| Range::of_type(ty)))
        });
    }

    /// The range of an integer or a `bool`.
    pub fn of(&self, value: Value) -> Range {
        match self.bounds[value.index()] {
            Bounds::Integer(range) => range,
            Bounds::Float(_) => unreachable!("{value} is a float"),
        }
    }

    /// The range of a float.
    pub(super) fn of_float(&self, value: Value) -> FloatRange {
        match self.bounds[value.index()] {
            Bounds::Float(range) => range,
            Bounds::Integer(_) => unreachable!("{value} is not a float"),
        }
    }

    fn unwrapped(&self, graph: &Graph, value: Value) -> Option<Range> {
        let Node { ref op, ty } = graph[value];
        Some(match *op {
            Op::Const(bits) => Range::new(ty.integer_value(bits), ty.integer_value(bits)),
            // The inactive lanes of the last step count on.
            Op::Iteration => Range::new(0, i128::from(MAX_COUNTED_TRIPS) + (1 << 15)),
            Op::Previous { value, first } => self.of(value).union(self.of(first)),
            Op::Across(ref inputs) => inputs.iter().fold(Range::new(0, 0), |sum, input| {
                let (each, count) = (self.of(input.value), i128::from(input.count));
                Range::new(sum.min + each.min * count, sum.max + each.max * count)
            }),
            Op::Unary(op, a) => unary(op, ty, self.of(a))?,
            Op::Binary(Binary::Mul, a, b) if a == b => {
                Range::exact(Binary::Mul, ty, self.of(a).abs(), self.of(a).abs())?
            }
            Op::Binary(op, a, b) => match divisor_of_remainder(graph, value).map(|d| self.of(d)) {
                Some(Range { min: 1.., max }) => {
                    Range::new(self.of(a).min.clamp(1 - max, 0), self.of(a).max.clamp(0, max - 1))
                }
                _ => {
                    let blend = (op == Binary::Add).then(|| self.blend(graph, a, b)).flatten();
                    blend.or_else(|| Range::exact(op, ty, self.of(a), self.of(b)))?
                }
            },
            Op::Compare(op, a, b) if !graph.ty(a).is_float() => compare(op, self.of(a), self.of(b)),
            Op::Select(condition, a, b) => {
                self.arm(graph, condition, true, a).union(self.arm(graph, condition, false, b))
            }
            Op::Cast(a) if graph.ty(a).is_float() => self.of_float(a).truncated().clamped(ty),
            Op::CastOrMin(a) => {
                let range = self.of_float(a);
                Some(range.truncated()).filter(|whole| !range.nan && whole.fits(ty))?
            }
            Op::Cast(a) => self.of(a),
            Op::SaturatingCast(a) => self.of(a).clamped(ty),
            _ => return None,
        })
    }

    /// The range of `x * w + y * (total - w)`, given its terms. Where neither weight is negative, it
    /// lies between `x * total` and `y * total`.
    fn blend(&self, graph: &Graph, a: Value, b: Value) -> Option<Range> {
        let factors = |term: Value| match graph[term].op {
            Op::Binary(Binary::Mul, x, w) => Some([(x, w), (w, x)]),
            _ => None,
        };
        let (left, right) = (factors(a)?, factors(b)?);
        let mut pairs = left.into_iter().flat_map(|a| right.map(|b| [(a, b), (b, a)])).flatten();
        pairs.find_map(|((x, weight), (y, rest))| {
            let (weight, rest) = (self.uncast(graph, weight), self.uncast(graph, rest));
            let Op::Binary(Binary::Sub, total, taken) = graph[rest].op else { return None };
            let total = self.of(total);
            let applies =
                self.uncast(graph, taken) == weight && self.of(weight).within(0, total.min);
            applies.then(|| self.of(x).union(self.of(y)).corners(total, i128::saturating_mul))
        })
    }

    /// The same number before any casts between integers.
    pub(super) fn uncast(&self, graph: &Graph, value: Value) -> Value {
        match graph[value].op {
            Op::Cast(a)
                if graph.ty(a).is_integer()
                    && graph.ty(value).is_integer()
                    && self.of(a).fits(graph.ty(value)) =>
            {
                self.uncast(graph, a)
            }
            _ => value,
        }
    }

    /// The range of `value` on the lanes where `condition` is `holds`.
    fn arm(&self, graph: &Graph, condition: Value, holds: bool, value: Value) -> Range {
        let Range { mut min, mut max } = self.of(value);
        if let Op::Compare(op @ (Compare::Lt | Compare::Le), a, b) = graph[condition].op {
            let (low, high) = if holds { (a, b) } else { (b, a) };
            let gap = i128::from((op == Compare::Lt) == holds);
            if value == low {
                max = (self.of(high).max - gap).clamp(min, max);
            } else if value == high {
                min = (self.of(low).min + gap).clamp(min, max);
            }
        }
        Range::new(min, max)
    }
}

fn unary(op: Unary, ty: Ty, a: Range) -> Option<Range> {
    let length = |bound: i128| i128::from(128 - bound.leading_zeros());
    let bits = i128::from(ty.bits());
    Some(match op {
        Unary::Neg => Range::new(-a.max, -a.min),
        Unary::Not => Range::new(!a.max, !a.min),
        Unary::Abs => a.abs(),
        Unary::CountOnes | Unary::LeadingZeros if a.min < 0 => Range::new(0, bits),
        Unary::CountOnes => Range::new(0, length(a.max)),
        Unary::LeadingZeros => Range::new(bits - length(a.max), bits - length(a.min)),
        _ => return None,
    })
}

fn compare(op: Compare, a: Range, b: Range) -> Range {
    let apart = a.max < b.min || b.max < a.min;
    let (always, never) = match op {
        Compare::Eq => (false, apart),
        Compare::Ne => (apart, false),
        Compare::Lt => (a.max < b.min, a.min >= b.max),
        Compare::Le => (a.max <= b.min, a.min > b.max),
    };
    Range::new(always.into(), (!never).into())
}

/// The `b` of `a - a / b * b`.
fn divisor_of_remainder(graph: &Graph, value: Value) -> Option<Value> {
    let Op::Binary(Binary::Sub, a, product) = graph[value].op else { return None };
    let Op::Binary(Binary::Mul, quotient, b) = graph[product].op else { return None };
    (graph[quotient].op == Op::Binary(Binary::Div, a, b)).then_some(b)
}
