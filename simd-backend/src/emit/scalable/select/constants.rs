//! The cheapest way to each constant, and to multiples of the vector length.

use super::builder::{Builder, whole};
use crate::emit::scalable::machine::{Op, Operand, Size, Var, View};
use crate::ir::Ty;

/// A lane's bits, repeated to fill 64.
pub fn replicate(bits: u64, size: Size) -> u64 {
    let mask = u64::MAX >> (64 - size.bits());
    (bits & mask) * (u64::MAX / mask)
}

/// A lane's bits as a signed number.
pub fn signed(bits: u64, size: Size) -> i64 {
    let spare = 64 - size.bits();
    (bits << spare) as i64 >> spare
}

/// Whether logical instructions can encode it: one run of ones, rotated and repeated.
pub fn is_bitmask(pattern: u64) -> bool {
    let edges = (pattern ^ pattern.rotate_right(1)).count_ones();
    edges.is_power_of_two() && pattern == pattern.rotate_right(128 / edges)
}

/// The float in a lane, if FDUP can encode it: five significant bits, from 1/8 to 31.
fn short_float(bits: u64, size: Size) -> Option<f64> {
    let value = match size {
        Size::S => Ty::F32.float_value(bits),
        Size::D => Ty::F64.float_value(bits),
        Size::B | Size::H => return None,
    };
    ((0.125..=31.0).contains(&value.abs()) && value.to_bits().trailing_zeros() >= 48)
        .then_some(value)
}

/// The general-purpose register from which lanes of this size are filled.
pub fn lane_source(scalar: Var, size: Size) -> Operand {
    Operand::Reg(scalar, if size == Size::D { View::Whole } else { View::Word })
}

impl Builder {
    /// The predicate of every lane.
    pub fn all(&mut self, size: Size) -> Var {
        self.predicate(Op::Ptrue, size, vec![])
    }

    /// The predicate of no lane.
    pub fn none(&mut self) -> Var {
        self.predicate(Op::Pfalse, Size::B, vec![])
    }

    pub fn integer(&mut self, value: i64) -> Var {
        self.scalar(Op::Mov, vec![Operand::Integer(value)])
    }

    /// `value` for each 128 bits of the vector length.
    pub fn scaled(&mut self, value: i64) -> Var {
        if value == 0 {
            return self.integer(0);
        }
        if value % 16 == 0 && (-32..32).contains(&(value / 16)) {
            return self.scalar(Op::Rdvl, vec![Operand::Integer(value / 16)]);
        }
        for (op, size) in [Op::Cntb, Op::Cnth, Op::Cntw, Op::Cntd].into_iter().zip(Size::ALL) {
            match (value / size.lanes(), value % size.lanes()) {
                (1, 0) => return self.scalar(op, vec![]),
                (factor @ 2..=16, 0) => return self.scalar(op, vec![Operand::Times(factor)]),
                _ => {}
            }
        }
        let twice = self.scaled(2);
        let once = self.scalar(Op::Lsr, vec![whole(twice), Operand::Integer(1)]);
        self.times(once, value)
    }

    pub fn times(&mut self, scalar: Var, factor: i64) -> Var {
        if factor == 1 {
            return scalar;
        }
        let factor = self.integer(factor);
        self.scalar(Op::Mul, vec![whole(scalar), whole(factor)])
    }

    pub fn sum(&mut self, a: Var, b: Var) -> Var {
        self.scalar(Op::Add, vec![whole(a), whole(b)])
    }

    pub fn plus(&mut self, scalar: Var, value: i64) -> Var {
        let addend = match value {
            0 => return scalar,
            1..4096 => Operand::Integer(value),
            _ => whole(self.integer(value)),
        };
        self.scalar(Op::Add, vec![whole(scalar), addend])
    }

    /// `scalar` plus `value` for each 128 bits of the vector length.
    pub fn plus_scaled(&mut self, scalar: Var, value: i64) -> Var {
        if value == 0 {
            return scalar;
        }
        let addend = self.scaled(value);
        self.sum(scalar, addend)
    }

    /// The low bits of a scalar in every lane.
    pub fn broadcast(&mut self, scalar: Var, size: Size) -> Var {
        self.vector(Op::Dup, size, vec![lane_source(scalar, size)])
    }

    /// These bits in every lane.
    pub fn splat(&mut self, bits: u64, size: Size) -> Var {
        let pattern = replicate(bits, size);
        let repeats = |&size: &Size| replicate(pattern, size) == pattern;
        let size = Size::ALL.into_iter().find(repeats).unwrap_or(size);
        let value = signed(pattern, size);
        if i8::try_from(value).is_ok() || value % 256 == 0 && i16::try_from(value).is_ok() {
            self.vector(Op::Dup, size, vec![Operand::Integer(value)])
        } else if let Some(float) = short_float(pattern, size) {
            self.vector(Op::Fdup, size, vec![Operand::Float(float.to_bits())])
        } else if is_bitmask(pattern) {
            self.vector(Op::Dupm, Size::D, vec![Operand::Bits(pattern)])
        } else {
            let scalar = self.integer((pattern >> (64 - size.bits())) as i64);
            self.broadcast(scalar, size)
        }
    }

    pub fn zero(&mut self) -> Var {
        self.splat(0, Size::B)
    }
}
