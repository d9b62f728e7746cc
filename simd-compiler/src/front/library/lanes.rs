//! A short way to write operations on one lane type.

use crate::front::Scalar;
use crate::ir::{Binary, Carried, Compare, Graph, InnerLoop, LoopId, Op, Ty, Unary, Value};

/// Builds an operation whose receiver or left operand is of type `scalar`.
pub struct Lanes<'g> {
    pub graph: &'g mut Graph,
    pub scalar: Scalar,
    /// The conditions under which the scalar operation panics, or only it gives the result.
    pub panics: Vec<Value>,
    /// How many inner loops have a name.
    pub loops: &'g mut usize,
    /// The result, the base and the exponent of each power that takes a loop.
    pub powers: Vec<[Value; 3]>,
}

macro_rules! binary {
    ($($name:ident = $op:ident),*) => {$(
        pub fn $name(&mut self, a: Value, b: Value) -> Value {
            self.graph.binary(Binary::$op, a, b)
        }
    )*};
}

macro_rules! compare {
    ($($name:ident = $op:ident),*) => {$(
        pub fn $name(&mut self, a: Value, b: Value) -> Value {
            self.graph.compare(Compare::$op, a, b)
        }
    )*};
}

impl Lanes<'_> {
    binary!(add = Add, sub = Sub, mul = Mul, div = Div, and = And, or = Or, xor = Xor);
    binary!(min = Min, max = Max);
    compare!(eq = Eq, ne = Ne, lt = Lt, le = Le);

    pub fn ty(&self) -> Ty {
        self.scalar.lane()
    }

    pub fn int(&mut self, value: i128) -> Value {
        self.graph.integer(self.ty(), value)
    }

    pub fn float(&mut self, value: f64) -> Value {
        self.graph.float(self.ty(), value)
    }

    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        self.graph.unary(op, a)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.graph.select(condition, then, otherwise)
    }

    /// `a op constant`, in `a`'s own integer type.
    pub fn with(&mut self, op: Binary, a: Value, constant: i128) -> Value {
        let constant = self.graph.integer(self.graph.ty(a), constant);
        self.graph.binary(op, a, constant)
    }

    /// `a op constant`, in `a`'s own integer type.
    pub fn is(&mut self, a: Value, op: Compare, constant: i128) -> Value {
        let constant = self.graph.integer(self.graph.ty(a), constant);
        self.graph.compare(op, a, constant)
    }

    /// `base` to the power of a `u32`, by the squarings that Rust's libraries use.
    pub fn power(&mut self, base: Value, exponent: Value, one: Value) -> Value {
        if let Some(exponent) = self.graph.constant(exponent) {
            let (mut square, mut product) = (base, None);
            for bit in 0..u64::BITS - exponent.leading_zeros() {
                if exponent >> bit & 1 == 1 {
                    product = Some(product.map_or(square, |product| self.mul(product, square)));
                }
                square = self.mul(square, square);
            }
            return product.unwrap_or(one);
        }
        let id = LoopId(*self.loops);
        *self.loops += 1;
        let starts = [one, base, exponent];
        let [product, square, rest] =
            [0, 1, 2].map(|k| self.graph.add(Op::LoopCarried(id, k), self.graph.ty(starts[k])));
        let low_bit = self.with(Binary::And, rest, 1);
        let (is_odd, larger) = (self.is(low_bit, Compare::Ne, 0), self.mul(product, square));
        let nexts = [
            self.select(is_odd, larger, product),
            self.mul(square, square),
            self.with(Binary::Shr, rest, 1),
        ];
        let carried = (0..3).map(|k| Carried { start: starts[k], next: nexts[k] }).collect();
        let proceed = Some(self.is(rest, Compare::Ne, 0));
        let inner = InnerLoop { id, trips: None, proceed, carried };
        let inner = self.graph.add(Op::Loop(Box::new(inner)), Ty::Bool);
        let power = self.graph.add(Op::LoopResult(inner, 0), self.ty());
        self.powers.push([power, base, exponent]);
        power
    }
}
