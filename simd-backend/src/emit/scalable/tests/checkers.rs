//! The checkers notice faults that are planted in right output.

use super::pressure::{live_predicates, live_vectors};
use crate::emit::scalable::machine::{Class, Op, Place, Placed};
use crate::emit::scalable::{allocate, check, function, select};
use crate::vector::Program;

/// What the checker says once `damage` has changed the program's allocation.
fn verdict(program: &Program, damage: impl FnOnce(&mut Vec<Placed>)) -> String {
    let code = select::select(program);
    let mut placed = allocate::allocate(&code);
    assert_eq!(check::allocation(&code, &placed), Ok(()));
    damage(&mut placed);
    check::allocation(&code, &placed).expect_err("the damage is noticed")
}

fn rename(placed: &mut [Placed], from: Place, to: Place) {
    for step in placed {
        step.inst = step.inst.map(|place| if place == from { to } else { place });
    }
}

#[test]
fn two_values_in_one_place() {
    for place in [Place::Register, Place::Slot] {
        let share = |placed: &mut Vec<_>| rename(placed, place(Class::Z, 1), place(Class::Z, 2));
        assert!(verdict(&live_vectors(40), share).contains("is not in"));
    }
}

#[test]
fn a_value_that_the_next_step_needs_is_overwritten() {
    let verdict = verdict(&live_predicates(1), |placed| {
        let result_of = |op| placed.iter().find(|step| step.inst.op == op)?.inst.result();
        let (all, mask) = (result_of(Op::Ptrue).unwrap(), result_of(Op::Cmplo).unwrap());
        rename(placed, mask, all);
    });
    assert!(verdict.contains("is not in"), "{verdict}");
}

#[test]
fn a_lost_instruction() {
    let reload = |step: &Placed| matches!(step.inst.as_copy(), Some((_, Place::Slot(Class::Z, _))));
    let store = |step: &Placed| step.inst.op.is_store();
    assert!(
        verdict(&live_vectors(40), |placed| placed.retain(|s| !reload(s))).contains("is not in")
    );
    assert!(verdict(&live_vectors(2), |placed| placed.retain(|s| !store(s))).contains("is lost"));
}

#[test]
fn a_register_that_the_instruction_cannot_name() {
    for (class, number, fault) in [(Class::P, 9, "range"), (Class::X, 18, "reserved")] {
        let (from, to) = (Place::Register(class, 0), Place::Register(class, number));
        assert!(verdict(&live_vectors(2), |placed| rename(placed, from, to)).contains(fault));
    }
}

#[test]
fn an_undeclared_effect() {
    let source = function(&live_vectors(2));
    for (declared, instead, fault) in [
        ("lateout(\"z1\") _,", "", "not an output"),
        ("lateout(\"p0\") _,", "", "not an output"),
        ("in(\"x1\") stream1,", "", "has no value"),
        ("nostack", "nostack, readonly", "read-only"),
        ("ptrue p0.b", "smstart sm", "zeroes"),
    ] {
        let verdict = check::clobbers(&source.replace(declared, instead));
        assert!(verdict.is_err_and(|verdict| verdict.contains(fault)), "{declared} in\n{source}");
    }
}
