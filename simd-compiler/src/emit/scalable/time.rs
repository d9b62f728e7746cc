//! How long the main loop takes, at a vector length of 128 bits.

use super::machine::{Class, Inst, MAIN_HEAT, Offset, Op, Operand, Place, Placed, Size, View};
use crate::rank::Unit::{
    Compare, Load, Multiply, Predicate, Scalar, Shift, Store, Transfer, Vector,
};
use crate::rank::{Pressure, USUAL_ROUNDS, Unit};

/// Thousandths of a cycle for one step.
pub fn of_main_loop(code: &[Placed]) -> u64 {
    let mut total = Pressure::default();
    for Placed { inst, .. } in code.iter().filter(|placed| placed.inst.heat >= MAIN_HEAT) {
        total.add(pressure(inst), USUAL_ROUNDS.saturating_pow(inst.heat - MAIN_HEAT));
    }
    total.time()
}

fn pressure(inst: &Inst<Place>) -> Pressure {
    use Op::*;
    let (class, size) = match inst.operands.first() {
        Some(&Operand::Reg(Place::Register(class, _), View::Lanes(size) | View::Scalar(size))) => {
            (class, size)
        }
        Some(&Operand::Reg(Place::Register(class, _), _)) => (class, Size::B),
        Some(Operand::List(list, size) | Operand::AlignedList(list, size)) => {
            return access(inst, list.len() as u64, *size);
        }
        _ => (Class::X, Size::B),
    };
    let is_wide = size == Size::D;
    let name = inst.op.name();
    let reads_scalar =
        matches!(inst.operands.get(1), Some(Operand::Reg(Place::Register(Class::X, _), _)));
    let uses: &[(Unit, u64)] = match (inst.op, inst.as_copy()) {
        (Label, _) => &[],
        (_, Some((to, from))) if to == from => &[],
        (_, Some((Place::Slot(..), _))) => &[(Store, 1), (Transfer, 1)],
        (_, Some((_, Place::Slot(..)))) => &[(Load, 1)],
        _ if class == Class::X || matches!(inst.op, Ptest | Punpklo | Punpkhi) => &[(Scalar, 1)],
        _ if name.starts_with("Cmp") => &[(Compare, 1), (Predicate, 1)],
        _ if name.starts_with("Fcm") => &[(Compare, 1)],
        _ if class == Class::P || reads_scalar => &[(Predicate, 1)],
        (Fadda, _) => return Pressure::serial(2 + size.lanes() as u64),
        (Sdiv | Sdivr | Udiv | Udivr, _) => {
            return Pressure::division(if is_wide { 40 } else { 22 });
        }
        (Fdiv | Fdivr | Fsqrt, _) => return Pressure::division(if is_wide { 14 } else { 9 }),
        (Splice, _) => &[(Transfer, 2), (Predicate, 1)],
        (Mla | Mls | Mad | Msb, _) => &[(Multiply, 2)],
        (Mul | Smulh | Umulh, _) => &[(Multiply, if is_wide { 2 } else { 1 })],
        (Sdot | Udot, _) if is_wide => &[(Multiply, 1)],
        _ if name.contains("mul") && !name.starts_with('F') => &[(Multiply, 1)],
        (Smlalb | Smlalt | Umlalb | Umlalt, _) => &[(Multiply, 1)],
        _ if ["Frint", "Fcvt", "Scvtf", "Ucvtf"].iter().any(|start| name.starts_with(start)) => {
            &[(Multiply, if is_wide { 1 } else { 2 })]
        }
        (Lsl | Lslr | Lsr | Lsrr | Asr | Asrr | Ssra | Usra | Sadalp | Uadalp, _) => &[(Shift, 1)],
        _ if ["Shr", "shr", "shl", "qxt"].iter().any(|part| name.contains(part)) => &[(Shift, 1)],
        _ => &[(Vector, 1)],
    };
    Pressure::of(uses)
}

fn access(inst: &Inst<Place>, registers: u64, size: Size) -> Pressure {
    let lanes = size.lanes() as u64;
    let gathers = match inst.operands.last() {
        Some(Operand::Address(_, Offset::Words(_, Size::B))) => Some(1),
        Some(Operand::Address(_, Offset::Words(..))) => Some(5),
        Some(Operand::Address(_, Offset::Doublewords(..))) => Some(3),
        _ => None,
    };
    let uses: &[(Unit, u64)] = match (inst.op.is_store(), gathers, registers) {
        (false, Some(offsets), _) => &[(Load, lanes), (Vector, offsets)],
        (false, _, 1) => &[(Load, 1)],
        (false, ..) => &[(Load, registers), (Vector, if registers == 4 { 8 } else { registers })],
        (true, Some(_), _) => &[(Store, lanes), (Transfer, lanes)],
        (true, _, ..=2) => &[(Store, registers), (Transfer, registers)],
        (true, _, 3) => &[(Store, 9), (Transfer, 9)],
        (true, ..) => &[(Store, 18), (Transfer, 18)],
    };
    Pressure::of(uses)
}
