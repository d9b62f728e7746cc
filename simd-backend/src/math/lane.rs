//! Graph values with operators, so that the functions read as formulas.

use std::cell::RefCell;
use std::ops;

use crate::ir::{Binary, Carried, Compare, Graph, InnerLoop, LoopId, Op, Ty, Unary, Value};

/// Constants for each float type.
pub struct Table<Single: 'static = f32, Double: 'static = f64> {
    pub f32: &'static [Single],
    pub f64: &'static [Double],
}

/// A value of a graph that is being extended. Its methods that speak of the float format mean the
/// format of its width, also for an integer.
#[derive(Clone, Copy)]
pub struct Lane<'g> {
    graph: &'g RefCell<Graph>,
    pub value: Value,
}

/// A lane, or a number that becomes a constant of the type of the lane beside it.
pub trait Operand<'g>: Copy {
    fn beside(self, lane: Lane<'g>) -> Lane<'g>;
}

impl<'g> Operand<'g> for Lane<'g> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'g> Operand<'g> for f64 {
    fn beside(self, lane: Lane<'g>) -> Lane<'g> {
        let ty = lane.ty();
        lane.build(|graph| graph.float(ty, self))
    }
}

impl<'g> Operand<'g> for i128 {
    fn beside(self, lane: Lane<'g>) -> Lane<'g> {
        let ty = lane.ty();
        lane.build(|graph| graph.integer(ty, self))
    }
}

macro_rules! binary_operators {
    ($($trait:ident $method:ident $op:ident,)*) => {$(
        impl<'g, T: Operand<'g>> ops::$trait<T> for Lane<'g> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Binary::$op, other)
            }
        }
    )*};
}

binary_operators! {
    Add add Add,
    Sub sub Sub,
    Mul mul Mul,
    Div div Div,
    BitAnd bitand And,
    BitOr bitor Or,
    BitXor bitxor Xor,
    Shl shl Shl,
    Shr shr Shr,
}

impl ops::Neg for Lane<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Unary::Neg)
    }
}

impl<'g> Lane<'g> {
    pub fn new(graph: &'g RefCell<Graph>, value: Value) -> Self {
        Self { graph, value }
    }

    fn build(self, node: impl FnOnce(&mut Graph) -> Value) -> Self {
        Self { value: node(&mut self.graph.borrow_mut()), ..self }
    }

    fn ty(self) -> Ty {
        self.graph.borrow().ty(self.value)
    }

    /// A constant of this lane's type.
    pub fn constant(self, number: impl Operand<'g>) -> Self {
        number.beside(self)
    }

    /// Its value, if it is a float constant.
    pub fn known(self) -> Option<f64> {
        self.graph.borrow().float_constant(self.value)
    }

    pub fn unary(self, op: Unary) -> Self {
        self.build(|graph| graph.unary(op, self.value))
    }

    pub fn binary(self, op: Binary, other: impl Operand<'g>) -> Self {
        let other = other.beside(self);
        self.build(|graph| graph.binary(op, self.value, other.value))
    }

    pub fn abs(self) -> Self {
        self.unary(Unary::Abs)
    }

    pub fn mul_add(self, factor: impl Operand<'g>, term: impl Operand<'g>) -> Self {
        let (factor, term) = (factor.beside(self), term.beside(self));
        self.build(|graph| graph.mul_add(self.value, factor.value, term.value))
    }

    fn compare(self, op: Compare, other: impl Operand<'g>) -> Self {
        let other = other.beside(self);
        self.build(|graph| graph.compare(op, self.value, other.value))
    }

    pub fn eq(self, other: impl Operand<'g>) -> Self {
        self.compare(Compare::Eq, other)
    }

    pub fn ne(self, other: impl Operand<'g>) -> Self {
        self.compare(Compare::Ne, other)
    }

    pub fn lt(self, other: impl Operand<'g>) -> Self {
        self.compare(Compare::Lt, other)
    }

    pub fn gt(self, other: impl Operand<'g>) -> Self {
        other.beside(self).lt(self)
    }

    /// `if condition { other } else { self }`
    pub fn unless(self, condition: Self, other: impl Operand<'g>) -> Self {
        let other = other.beside(self);
        self.build(|graph| graph.select(condition.value, other.value, self.value))
    }

    /// `if condition { self } else { other }`
    pub fn only_if(self, condition: Self, other: impl Operand<'g>) -> Self {
        other.beside(self).unless(condition, self)
    }

    /// This float, or a NaN of all ones, which a mask gives with a plain `or`.
    pub fn nan_if(self, condition: Self) -> Self {
        (self.bits() | self.bits().constant(0).unless(condition, -1)).float()
    }

    /// The lesser, except that a NaN stays.
    pub fn at_most(self, limit: f64) -> Self {
        self.unless(self.gt(limit), limit)
    }

    /// The greater, except that a NaN stays.
    pub fn at_least(self, limit: f64) -> Self {
        self.unless(self.lt(limit), limit)
    }

    /// The same bits as an unsigned integer.
    pub fn bits(self) -> Self {
        self.bitcast(self.ty().unsigned())
    }

    /// The same bits as a signed integer.
    pub fn signed(self) -> Self {
        self.bitcast(self.ty().signed())
    }

    /// The same bits as a float.
    pub fn float(self) -> Self {
        self.bitcast(self.by_width(Ty::F32, Ty::F64))
    }

    fn bitcast(self, to: Ty) -> Self {
        // Going back to the source lets a round trip fold away.
        self.build(|graph| match graph[self.value].op {
            Op::Bitcast(source) => graph.bitcast(source, to),
            _ => graph.bitcast(self.value, to),
        })
    }

    /// The float nearest to this integer.
    pub fn convert(self) -> Self {
        let to = self.by_width(Ty::F32, Ty::F64);
        self.build(|graph| graph.cast(self.value, to))
    }

    /// The sign bit alone, as an integer.
    pub fn sign_bit(self) -> Self {
        self.bits() & (1 << (self.width() - 1))
    }

    /// The top two bits of the exponent alone, as an integer.
    pub fn quarter_of_range(self) -> Self {
        self.bits() & (0b11 << (self.width() - 3))
    }

    /// This float, negated where `sign_bit` is set.
    pub fn flip_sign(self, sign_bit: Self) -> Self {
        (self.bits() ^ sign_bit).float()
    }

    pub fn by_width<T>(self, single: T, double: T) -> T {
        if self.ty().bits() == 32 { single } else { double }
    }

    pub fn width(self) -> i128 {
        self.by_width(32, 64)
    }

    pub fn fraction_bits(self) -> i128 {
        self.by_width(23, 52)
    }

    pub fn bias(self) -> i128 {
        self.by_width(127, 1023)
    }

    /// The bits of a float constant.
    pub fn bits_of(self, number: f64) -> i128 {
        self.by_width((number as f32).to_bits().into(), number.to_bits().into())
    }

    /// A number so large that adding it rounds a float to an integer, and leaves that integer plus
    /// `offset` in the low bits of the sum.
    pub fn shifter(self, offset: i128) -> f64 {
        ((3 << (self.fraction_bits() - 1)) + offset) as f64
    }

    /// The power of two whose biased exponent is in the low bits.
    pub fn as_exponent(self) -> Self {
        (self.bits() << self.fraction_bits()).float()
    }

    fn row(self, table: &Table) -> Vec<f64> {
        self.by_width(table.f32.iter().map(|&c| c.into()).collect(), table.f64.to_vec())
    }

    /// The leading parts of a constant that is held as a sum.
    pub fn parts<const N: usize>(self, table: &Table) -> [f64; N] {
        let row = self.row(table);
        std::array::from_fn(|i| row[i])
    }

    /// The polynomial's value here. A long one takes its terms in pairs, which halves the latency,
    /// except for the lowest two, where the rounding matters.
    pub fn polynomial(self, table: &Table) -> Self {
        let terms: Vec<Self> = self.row(table).into_iter().map(|c| self.constant(c)).collect();
        if terms.len() < 8 {
            return self.horner(terms.into_iter());
        }
        let pairs = terms[2..].chunks(2).map(|pair| self.horner(pair.iter().copied()));
        self.horner([terms[0], terms[1], (self * self).horner(pairs)].into_iter())
    }

    fn horner(self, terms: impl DoubleEndedIterator<Item = Self>) -> Self {
        terms.rev().reduce(|sum, term| sum.mul_add(self, term)).expect("no table is empty")
    }

    /// `usual`, except on lanes where this float exceeds the positive `limit`, which take what
    /// `rare` makes of it. That is the body of a loop of one round, so it costs only a test while no
    /// lane needs it.
    pub fn rarely_above<const N: usize>(
        self,
        limit: f64,
        id: LoopId,
        usual: [Self; N],
        rare: impl FnOnce(Self) -> [Self; N],
    ) -> [Self; N] {
        let node = |op, ty| self.build(|graph| graph.add(op, ty));
        let pending = node(Op::LoopCarried(id, N), self.ty());
        let rounds = usual.into_iter().zip(rare(pending)).chain([(self, self.constant(0.0))]);
        let carried = rounds.map(|(start, next)| Carried { start: start.value, next: next.value });
        let proceed = Some(pending.gt(limit).value);
        let inner = InnerLoop { id, trips: None, proceed, carried: carried.collect() };
        let inner = node(Op::Loop(Box::new(inner)), Ty::Bool);
        std::array::from_fn(|i| node(Op::LoopResult(inner.value, i), usual[i].ty()))
    }
}
