//! The main loop's instructions, in the cost model's terms.

use super::machine::{Class, Inst, MAIN_HEAT, Offset, Op, Operand, Place, Placed, Size, View};
use crate::cost::Work;
use crate::target::Core;
use crate::target::Operation::{self, *};

/// One step.
pub fn of_main_loop(code: &[Placed], core: &'static Core) -> Work {
    let hottest = code.iter().map(|placed| placed.inst.heat).max().unwrap_or(0);
    let loops = (MAIN_HEAT..=hottest).rev().map(|heat| {
        let mut work = Work::on(core);
        let own = code.iter().filter(|placed| placed.inst.heat == heat);
        own.for_each(|placed| instruction(&placed.inst, &mut work));
        work
    });
    let nested = loops.reduce(|inner, mut outer| {
        outer.add_loop(&inner);
        outer
    });
    nested.unwrap_or_else(|| Work::on(core))
}

fn instruction(inst: &Inst<Place>, work: &mut Work) {
    let (class, size) = match inst.operands.first() {
        Some(&Operand::Reg(Place::Register(class, _), View::Lanes(size) | View::Scalar(size))) => {
            (class, size)
        }
        Some(&Operand::Reg(Place::Register(class, _), _)) => (class, Size::B),
        Some(Operand::List(list, size) | Operand::AlignedList(list, size)) => {
            return access(inst, list.len() as u8, *size, work);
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
        (Op::Punpklo | Op::Punpkhi | Op::Uzp1 | Op::Zip1 | Op::Zip2 | Op::Trn1 | Op::Rev, ..)
            if class == Class::P =>
        {
            &[(PredicatePermute, 1)]
        }
        (_, own @ (ScalarSimple | CompareToPredicate | FloatCompareToPredicate), _) => &[(own, 1)],
        _ if class == Class::P || reads_scalar => &[(PredicateLogic, 1)],
        (Op::Fadda, ..) => return work.wait(2 + size.lanes() as u64),
        (Op::Splice | Op::Clastb | Op::Compact, ..) => &[(Compact, 1)],
        (Op::Mla | Op::Mls | Op::Mad | Op::Msb, ..) => &[(MultiplyAdd, 1)],
        (_, Multiply32, _) if is_wide => &[(Multiply, 2)],
        (_, Dot, _) if is_wide => &[(Multiply, 1)],
        (_, Convert32, _) if is_wide => &[(Convert64, 1)],
        (_, Divide32, _) if is_wide => &[(Divide64, 1)],
        (_, DivideF32, _) if is_wide => &[(DivideF64, 1)],
        (_, own, _) => &[(own, 1)],
    };
    work.run(operations);
}

fn access(inst: &Inst<Place>, registers: u8, size: Size, work: &mut Work) {
    let indexed = match inst.operands.last() {
        Some(Operand::Address(_, Offset::Words(_, Size::B))) => Some((ByteGather, Scatter32)),
        Some(Operand::Address(_, Offset::Words(..))) => Some((Gather32, Scatter32)),
        Some(Operand::Address(_, Offset::Doublewords(..))) => Some((Gather64, Scatter64)),
        _ => None,
    };
    let is_narrow = size.lanes() > 4;
    let operation = match (inst.op.is_store(), indexed, registers) {
        (false, Some((gather, _)), _) => gather,
        (true, Some((_, scatter)), _) => scatter,
        (false, _, 1) => Load,
        (true, _, 1) => Store,
        (false, _, fields) => LoadFields { fields, is_narrow },
        (true, _, fields) => StoreFields { fields, is_narrow },
    };
    work.run(&[(operation, 1)]);
}
