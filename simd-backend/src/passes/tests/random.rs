//! Random graphs, rich in idioms and their near misses, mean the same after the passes.

use super::notation::{BINARY, COMPARE, FORMATS, UNARY, add_store, add_stream, add_sum};
use super::oracle::{Rng, assert_passes_keep_meaning};
use crate::ir::Binary::*;
use crate::ir::*;

/// Set `SIMD_RANDOM_GRAPHS` for a longer run.
#[test]
fn random_graphs_keep_their_meaning() {
    let count = std::env::var("SIMD_RANDOM_GRAPHS").map_or(400, |count| count.parse().unwrap());
    for seed in 0..count {
        assert_passes_keep_meaning(&Generator::kernel(seed), seed, 48);
    }
}

struct Generator {
    rng: Rng,
    kernel: Kernel,
    made: Vec<Value>,
}

impl Generator {
    fn kernel(seed: u64) -> Kernel {
        let mut generator = Self { rng: Rng::new(seed), kernel: Kernel::default(), made: vec![] };
        for _ in 0..=generator.rng.below(2) {
            let (ty, depth) = (generator.number_type(), 2 + generator.rng.below(3) as u32);
            let value = generator.value(ty, depth);
            match generator.rng.below(12) {
                0..3 => add_sum(&mut generator.kernel, value),
                3 => {
                    let mask = generator.condition(2);
                    add_store(&mut generator.kernel, value, Some(mask));
                }
                _ => add_store(&mut generator.kernel, value, None),
            }
        }
        generator.kernel
    }

    fn number_type(&mut self) -> Ty {
        self.rng.pick(&Ty::ALL[1..])
    }

    fn add(&mut self, op: Op, ty: Ty) -> Value {
        self.kernel.graph.add(op, ty)
    }

    fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.kernel.graph.binary(op, a, b)
    }

    fn integer(&mut self, ty: Ty, value: i128) -> Value {
        self.kernel.graph.integer(ty, value)
    }

    fn constant(&mut self, ty: Ty) -> Value {
        let number = self.rng.pick(&[0, 0, 1, 2, 3, 7, 10, 127, -128, 128, 255, 256, 32767, 65535]);
        let bits = match self.rng.below(4) {
            0 => self.rng.sample(ty, &[]),
            _ if ty.is_float() => ty.float_bits(number as f64),
            _ => ty.integer_bits(number),
        };
        self.add(Op::Const(bits), ty)
    }

    fn leaf(&mut self, ty: Ty) -> Value {
        let graph = &self.kernel.graph;
        let earlier: Vec<_> = self.made.iter().copied().filter(|&v| graph.ty(v) == ty).collect();
        let source = if self.rng.below(3) == 0 {
            ty
        } else {
            self.rng.pick(&[Ty::U8, Ty::U8, Ty::I8, Ty::U16, Ty::I16, Ty::I32])
        };
        let leaf = match self.rng.below(12) {
            0..3 if !earlier.is_empty() => return self.rng.pick(&earlier),
            3 => self.add(Op::Iteration, Ty::U32),
            4 | 5 => {
                self.kernel.signature.params.push(source);
                self.add(Op::Param(ParamId(self.kernel.signature.params.len() - 1)), source)
            }
            _ => {
                let stream = add_stream(&mut self.kernel, source, false);
                self.add(Op::Load(stream, 0), source)
            }
        };
        self.add(Op::Cast(leaf), ty)
    }

    fn operand(&mut self, ty: Ty, depth: u32) -> Value {
        if self.rng.below(3) == 0 { self.constant(ty) } else { self.value(ty, depth) }
    }

    fn value(&mut self, ty: Ty, depth: u32) -> Value {
        let value = match (depth.checked_sub(1), self.rng.below(10)) {
            (None, _) | (_, 0) => self.leaf(ty),
            (Some(depth), 1 | 2) => self.conversion(ty, depth),
            (Some(depth), 3 | 4) => self.choice(ty, depth),
            (Some(depth), _) if ty.is_float() => self.float_operation(ty, depth),
            (Some(depth), 5 | 6) => self.idiom(ty, depth),
            (Some(depth), _) => self.integer_operation(ty, depth),
        };
        self.made.push(value);
        value
    }

    fn condition(&mut self, depth: u32) -> Value {
        let ty = self.number_type();
        let (a, b) = (self.value(ty, depth), self.operand(ty, 0));
        let condition = self.comparison(a, b);
        match self.rng.below(6) {
            0 => self.kernel.graph.unary(Unary::Not, condition),
            1 => {
                let (op, other) = (self.rng.pick(&[And, Or, Xor]), self.condition(0));
                self.binary(op, condition, other)
            }
            _ => condition,
        }
    }

    fn comparison(&mut self, a: Value, b: Value) -> Value {
        let (a, b) = self.rng.pick(&[(a, b), (b, a)]);
        let any = self.rng.pick(&COMPARE);
        self.kernel.graph.compare(self.rng.pick(&[Compare::Lt, Compare::Le, any]), a, b)
    }

    fn conversion(&mut self, ty: Ty, depth: u32) -> Value {
        let (from, format) = (self.number_type(), self.rng.pick(&FORMATS));
        let source = match self.rng.below(8) {
            0 if ty.is_integer() => self.condition(depth),
            0 | 1 if ty.is_float() => {
                let raw = self.value(format.storage(), 0);
                self.add(Op::Decode(format, raw), Ty::F32)
            }
            1 if from.is_integer() && from.bits() > ty.bits() => {
                let wide = self.value(from, depth + 1);
                self.add(Op::SaturatingCast(wide), ty)
            }
            2 | 3 => {
                let mut x = self.value(from, depth);
                for (op, bound) in [(Max, ty.min_value()), (Min, ty.max_value())] {
                    let bound = self.kernel.graph.integer(Ty::I64, bound);
                    let (exact, other) = (self.add(Op::Cast(bound), from), self.constant(from));
                    let bound = self.rng.pick(&[exact, exact, other]);
                    x = self.extreme(op, x, bound);
                }
                x
            }
            _ => self.value(from, depth),
        };
        self.add(Op::Cast(source), ty)
    }

    /// A minimum or a maximum that leaves no doubt about the sign of a zero.
    fn extreme(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let (result, ty) = (self.binary(op, a, b), self.kernel.graph.ty(a));
        let zero = self.add(Op::Const(0), ty);
        let is_tie_possible = self.kernel.graph.float_constant(b).is_none_or(|b| b == 0.0);
        if is_tie_possible { self.binary(Add, result, zero) } else { result }
    }

    /// A choice between things made of the two sides of its own comparison.
    fn choice(&mut self, ty: Ty, depth: u32) -> Value {
        let other = self.number_type();
        let compared = self.rng.pick(&[ty, ty, other]);
        let (a, b) = (self.value(compared, depth), self.operand(compared, depth));
        let condition = self.comparison(a, b);
        let (a, b) = (self.add(Op::Cast(a), ty), self.add(Op::Cast(b), ty));
        let (forward, backward) = (self.binary(Sub, a, b), self.binary(Sub, b, a));
        let (constant, unrelated) = (self.constant(ty), self.value(ty, depth));
        let pairs = [
            (a, b),
            (a, b),
            (forward, backward),
            (forward, constant),
            (a, constant),
            (unrelated, constant),
            (a, unrelated),
        ];
        let (x, y) = self.rng.pick(&pairs);
        let (x, y) = self.rng.pick(&[(x, y), (y, x)]);
        self.add(Op::Select(condition, x, y), ty)
    }

    fn float_operation(&mut self, ty: Ty, depth: u32) -> Value {
        let (a, b) = (self.value(ty, depth), self.operand(ty, depth));
        match self.rng.pick(&[Add, Sub, Mul, Mul, Div, Min, Max, And, And]) {
            op @ (Min | Max) => self.extreme(op, a, b),
            And => self.kernel.graph.unary(self.rng.pick(&UNARY[2..9]), a),
            op => self.binary(op, a, b),
        }
    }

    fn integer_operation(&mut self, ty: Ty, depth: u32) -> Value {
        let (a, b) = (self.value(ty, depth), self.operand(ty, depth));
        let any = self.rng.pick(&BINARY);
        match self.rng.pick(&[Add, Sub, Mul, any, any, any, any]) {
            CopySign => {
                let abs = if ty.is_signed() { Unary::Abs } else { Unary::Not };
                let ops = [abs, abs, Unary::Neg, Unary::Not, Unary::CountOnes, Unary::LeadingZeros];
                self.kernel.graph.unary(self.rng.pick(&ops), a)
            }
            Div => self.quotient(a, b),
            op @ (Shl | Shr) if self.rng.below(2) == 0 => {
                let mask = self.rng.pick(&[3, 7, ty.bits() - 1]);
                let mask = self.integer(ty, mask.into());
                let amount = self.binary(And, b, mask);
                self.binary(op, a, amount)
            }
            op @ (Shl | Shr | RoundingShr) => {
                let amount = self.amount(ty);
                let amount = self.integer(ty, amount);
                self.binary(op, a, amount)
            }
            op => self.binary(op, a, b),
        }
    }

    fn amount(&mut self, ty: Ty) -> i128 {
        let any = 1 + self.rng.below(u64::from(ty.bits()) - 1) as u32;
        self.rng.pick(&[1, 8, 16, ty.bits() / 2, any, any]).min(ty.bits() - 1).into()
    }

    /// `a / b`, or 0 where the IR would allow any value.
    fn quotient(&mut self, a: Value, b: Value) -> Value {
        let ty = self.kernel.graph.ty(a);
        let [zero, minus_one, min] = [0, -1, ty.min_value()].map(|number| self.integer(ty, number));
        let graph = &mut self.kernel.graph;
        let [by_zero, by_minus_one, of_min] =
            [(b, zero), (b, minus_one), (a, min)].map(|(x, y)| graph.compare(Compare::Eq, x, y));
        let overflows = graph.binary(And, by_minus_one, of_min);
        let (is_invalid, quotient) =
            (graph.binary(Or, by_zero, overflows), graph.binary(Div, a, b));
        graph.select(is_invalid, zero, quotient)
    }

    fn idiom(&mut self, ty: Ty, depth: u32) -> Value {
        let (a, b) = (self.value(ty, depth), self.operand(ty, depth / 2));
        let amount = self.amount(ty);
        let (bias, amount) = (self.integer(ty, 1 << (amount - 1)), self.integer(ty, amount));
        match self.rng.below(8) {
            0 | 1 => {
                let (op, sum) = (self.rng.pick(&[Add, Add, SaturatingAdd]), self.binary(Add, a, b));
                let x = self.rng.pick(&[a, sum]);
                let biased = self.binary(op, x, bias);
                self.binary(Shr, biased, amount)
            }
            2 => {
                let op = self.rng.pick(&[Mul, Mul, Add]);
                let x = self.binary(op, a, b);
                self.binary(Shr, x, amount)
            }
            3 => {
                let quotient = self.quotient(a, b);
                let product = self.binary(Mul, quotient, b);
                self.binary(Sub, a, product)
            }
            4 => {
                let difference = self.binary(Sub, a, b);
                self.binary(Mul, difference, difference)
            }
            6 => {
                let [x, y] = [(); 2].map(|()| {
                    let (op, x, offset) =
                        (self.rng.pick(&[Add, Sub]), self.leaf(ty), self.operand(ty, 0));
                    self.binary(op, x, offset)
                });
                self.binary(Mul, x, y)
            }
            5 => {
                let first = self.constant(ty);
                self.add(Op::Previous { value: a, first }, ty)
            }
            _ => {
                let (op, inner) = (self.rng.pick(&[Min, Max]), self.rng.pick(&[Sub, Add, Max]));
                let (x, constant) = (self.binary(inner, a, b), self.constant(ty));
                self.binary(op, x, constant)
            }
        }
    }
}
