//! The main loop's instructions, in the cost model's terms, at a vector length of 128 bits.

use super::machine::{Class, Inst, MAIN_HEAT, Offset, Op, Operand, Place, Placed, Size, View};
use crate::cost::Work;
use crate::target::Operation::{self, *};
use crate::target::Target;

/// One step.
pub fn of_main_loop(code: &[Placed], target: Target) -> Work {
    let hottest = code.iter().map(|placed| placed.inst.heat).max().unwrap_or(0);
    let loops = (MAIN_HEAT..=hottest).rev().map(|heat| {
        let mut work = Work::new(target);
        let own = code.iter().filter(|placed| placed.inst.heat == heat);
        own.for_each(|placed| instruction(&placed.inst, &mut work));
        work
    });
    let nested = loops.reduce(|inner, mut outer| {
        outer.add_loop(&inner);
        outer
    });
    nested.unwrap_or_else(|| Work::new(target))
}

fn instruction(inst: &Inst<Place>, work: &mut Work) {
    let (class, size) = match inst.operands.first() {
        Some(&Operand::Reg(Place::Register(class, _), View::Lanes(size) | View::Scalar(size))) => {
            (class, size)
        }
        Some(&Operand::Reg(Place::Register(class, _), _)) => (class, Size::B),
        Some(Operand::List(list, size) | Operand::AlignedList(list, size)) => {
            return access(inst, list.len() as u64, *size, work);
        }
        _ => (Class::X, Size::B),
    };
    let reads_scalar =
        matches!(inst.operands.get(1), Some(Operand::Reg(Place::Register(Class::X, _), _)));
    let is_wide = size == Size::D;
    let operations: &[(Operation, u64)] = match (inst.op, inst.op.operation(), inst.as_copy()) {
        (Op::Label, ..) => &[],
        (.., Some((to, from))) if to == from => &[],
        (.., Some((Place::Slot(..), _))) => &[(Store, 1)],
        (.., Some((_, Place::Slot(..)))) => &[(Load, 1)],
        _ if class == Class::X => &[(ScalarSimple, 1)],
        (_, own @ (ScalarSimple | CompareToPredicate | FloatCompareToPredicate), _) => &[(own, 1)],
        _ if class == Class::P || reads_scalar => &[(PredicateLogic, 1)],
        (Op::Fadda, ..) => return work.wait(2 + size.lanes() as u64),
        (Op::Splice | Op::Clastb | Op::Compact, ..) => &[(Permute, 2), (PredicateLogic, 1)],
        (Op::Mla | Op::Mls | Op::Mad | Op::Msb, ..) => &[(Multiply, 2)],
        (_, Multiply32, _) if is_wide => &[(Multiply, 2)],
        (_, Dot, _) if is_wide => &[(Multiply, 1)],
        (_, Convert32, _) if is_wide => &[(Convert64, 1)],
        (_, Divide32, _) if is_wide => &[(Divide64, 1)],
        (_, DivideF32, _) if is_wide => &[(DivideF64, 1)],
        (_, own, _) => &[(own, 1)],
    };
    work.run(operations);
}

fn access(inst: &Inst<Place>, registers: u64, size: Size, work: &mut Work) {
    let lanes = size.lanes() as u64;
    let gathers = match inst.operands.last() {
        Some(Operand::Address(_, Offset::Words(_, Size::B))) => Some(1),
        Some(Operand::Address(_, Offset::Words(..))) => Some(5),
        Some(Operand::Address(_, Offset::Doublewords(..))) => Some(3),
        _ => None,
    };
    let operations: &[(Operation, u64)] = match (inst.op.is_store(), gathers, registers) {
        (false, Some(offsets), _) => &[(Load, lanes), (Simple, offsets)],
        (false, _, 1) => &[(Load, 1)],
        (false, ..) => &[(Load, registers), (Shuffle, if registers == 4 { 8 } else { registers })],
        (true, Some(_), _) => &[(Store, lanes)],
        (true, _, ..=2) => &[(Store, registers)],
        (true, _, 3) => &[(Store, 9)],
        (true, ..) => &[(Store, 18)],
    };
    work.run(operations);
}
