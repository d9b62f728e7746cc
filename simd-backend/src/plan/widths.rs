//! Changes of width and of type.
//!
//! ```text
//!  8 bits   [               0               ]
//! 16 bits   [       0       ][       1       ]     part p widens to parts 2p and 2p + 1
//! 32 bits   [   0   ][   1  ][   2   ][   3  ]
//! ```

use super::{Idiom, Planner};
use crate::ir::{Binary, Op, Ty, Value};
use crate::vector::{Half, Inst, Reg, RegTy};

/// The half of the narrower register that a part comes from.
pub(super) fn half(part: u32) -> Half {
    if part.is_multiple_of(2) { Half::Low } else { Half::High }
}

fn with_bits(ty: RegTy, bits: u32) -> RegTy {
    match ty {
        RegTy::Mask(_) => RegTy::Mask(bits),
        RegTy::Vector(ty) if ty.is_integer() => RegTy::Vector(Ty::integer(ty.is_signed(), bits)),
        RegTy::Vector(_) => RegTy::Vector(if bits == 32 { Ty::F32 } else { Ty::F64 }),
    }
}

impl Planner<'_> {
    /// The two parts at twice the width that make up a part. A short step has no second one, and
    /// any lanes will do in its place.
    pub(super) fn pair(&self, bits: u32, part: u32) -> [u32; 2] {
        let last = if self.step.is_within_block { u32::MAX } else { self.parts(bits * 2).end - 1 };
        [2 * part, (2 * part + 1).min(last)]
    }

    /// One part at the width `to` of a value whose parts at the width `from` come from `source`.
    pub(super) fn resize(
        &mut self,
        from: u32,
        to: u32,
        part: u32,
        source: &dyn Fn(&mut Self, u32) -> Reg,
    ) -> Reg {
        let (inst, operand) = if to > from {
            let narrow = self.resize(from, to / 2, part / 2, source);
            (Inst::Widen(half(part), narrow), narrow)
        } else if to < from {
            let [low, high] =
                self.pair(to, part).map(|part| self.resize(from, to * 2, part, source));
            (Inst::Narrow(low, high), low)
        } else {
            return source(self, part);
        };
        self.code.emit(inst, with_bits(self.code.reg_ty(operand), to))
    }

    /// As [`Planner::resize`], from the registers of all parts.
    pub(super) fn resize_all(&mut self, regs: &[Reg], to: u32, part: u32) -> Reg {
        self.resize(self.code.reg_ty(regs[0]).bits(), to, part, &|_, part| regs[part as usize])
    }

    pub(super) fn cast(&mut self, value: Value, to: Ty, part: u32) -> Reg {
        let from = self.graph.ty(value);
        if from == Ty::Bool {
            let mask = self.mask(value, to.bits(), part);
            self.zero_or_one(mask, to)
        } else if from.is_float() != to.is_float() {
            self.rounded_convert(value, to, part).unwrap_or_else(|| {
                let number = self.number(value, part);
                self.code.vector(Inst::Convert(number), to)
            })
        } else if from.is_float() {
            self.resize(from.bits(), to.bits(), part, &|planner, part| planner.number(value, part))
        } else {
            self.integer_as(value, to, part)
        }
    }

    /// Rust's `as` between integers. Some values can start out at the width that is wanted.
    pub(super) fn integer_as(&mut self, value: Value, to: Ty, part: u32) -> Reg {
        let (from, bits) = (self.graph.ty(value), to.bits());
        if bits < from.bits()
            && self.facts.ranges.of(value).fits(to.signed())
            && let Some(product) = self.fixed_point_mul(value, to.signed(), part)
        {
            return self.code.bitcast(product, to);
        }
        let reg = match self.graph[value].op {
            Op::Const(constant) => {
                self.code.constant(to, to.integer_bits(from.integer_value(constant)))
            }
            Op::Iteration => self.iteration(bits, part),
            Op::Gather(..) => self.gather(value, bits, part),
            Op::Load(stream, offset) if self.load_bits(stream, offset, bits) > from.bits() => {
                let loaded = Ty::integer(from.is_signed(), self.load_bits(stream, offset, bits));
                self.resize(loaded.bits(), bits, part, &|planner, part| {
                    planner.load(value, loaded, part)
                })
            }
            Op::Cast(source) if bits != from.bits() && self.is_extension(source, from) => {
                self.integer_as(source, to, part)
            }
            _ if bits == 8 && from.bits() >= 32 && self.machine.target.has_blocks() => {
                self.pack_low_bytes(value, part)
            }
            _ => self.resize(from.bits(), bits, part, &|planner, part| planner.number(value, part)),
        };
        self.code.bitcast(reg, to)
    }

    /// Where every narrowing saturates, one mask serves two of them. It also keeps a record's
    /// padding out of the packs, after which valgrind would take a whole lane for uninitialised.
    fn pack_low_bytes(&mut self, value: Value, part: u32) -> Reg {
        let [low, high] = self.pair(8, part).map(|part| {
            let [low, high] = self.pair(16, part).map(|part| {
                let word = self.integer_as(value, Ty::I32, part);
                let byte = self.code.constant(Ty::I32, u8::MAX.into());
                self.code.binary(Binary::And, word, byte)
            });
            self.code.vector(Inst::SaturatingNarrow(low, high), Ty::I16)
        });
        self.code.vector(Inst::SaturatingNarrow(low, high), Ty::U8)
    }

    /// Whether `source` keeps its value in the type `to`, which is no narrower.
    fn is_extension(&self, source: Value, to: Ty) -> bool {
        let from = self.graph.ty(source);
        from.is_integer() && from.bits() <= to.bits() && self.facts.ranges.of(source).fits(to)
    }

    /// The steps in between keep the source's signedness.
    pub(super) fn saturating_cast(&mut self, value: Value, to: Ty, part: u32) -> Reg {
        self.idioms.insert(Idiom::SaturatingNarrow);
        if let Some(product) = self.fixed_point_mul(value, to, part) {
            return product;
        }
        let from = self.graph.ty(value);
        let wider = Ty::integer(from.is_signed(), to.bits() * 2);
        let [low, high] = self.pair(to.bits(), part).map(|part| match wider == from {
            true => self.number(value, part),
            false => self.saturating_cast(value, wider, part),
        });
        self.code.vector(Inst::SaturatingNarrow(low, high), to)
    }
}
