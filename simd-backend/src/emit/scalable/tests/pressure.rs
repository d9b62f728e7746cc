//! Bodies that need more registers than there are.

use super::{Sketch, assembly};
use crate::emit::scalable::emit;
use crate::ir::{Binary, Compare, Ty};
use crate::target::Target;
use crate::vector::{Extent, Inst, Program, Reg, RegTy, Stmt};

/// Loads this many vectors from as many streams, and then stores them.
pub fn live_vectors(count: usize) -> Program {
    let mut sketch = Sketch::new(Target::Sve, 4);
    let loaded: Vec<Reg> = (0..count).flat_map(|_| sketch.load(Ty::F32)).collect();
    loaded.into_iter().for_each(|value| sketch.store(Ty::F32, value, Extent::All));
    sketch.finish()
}

/// Computes this many masks, and then stores under each.
pub fn live_predicates(count: usize) -> Program {
    let mut sketch = Sketch::new(Target::Sve, 4);
    let value = sketch.load(Ty::U32)[0];
    let mask = |_| {
        let limit = sketch.param(Ty::U32);
        sketch.define(RegTy::Mask(32), Inst::Compare(Compare::Lt, value, limit))
    };
    let masks: Vec<Reg> = (0..count).map(mask).collect();
    masks.into_iter().for_each(|mask| sketch.store(Ty::U32, value, Extent::Masked(mask)));
    sketch.finish()
}

/// How many lines begin with `start`.
fn count(program: &Program, start: &str) -> usize {
    let source = emit(program).unwrap().source;
    assembly(&source).iter().filter(|line| line.starts_with(start)).count()
}

#[test]
fn only_the_vectors_that_do_not_fit_are_spilled() {
    assert_eq!(count(&live_vectors(32), "str z"), 0);
    // One register carries the spilled values to and from memory.
    assert_eq!(count(&live_vectors(40), "str z"), 9);
}

#[test]
fn only_eight_predicates_govern() {
    assert_eq!(emit(&live_predicates(7)).unwrap().spills, 0);
    assert!(count(&live_predicates(9), "ldr p") > 0);
}

#[test]
fn arguments_beyond_the_registers_wait_in_the_frame() {
    let source = emit(&live_vectors(40)).unwrap().source;
    let in_registers = source.matches("in(\"x").count() - 1;
    assert_eq!(in_registers + source.matches("ptr::write").count(), 81);
    assert!(in_registers <= 25);
}

#[test]
fn far_slots_are_reached_in_steps() {
    assert_eq!(count(&live_vectors(280), "addvl"), 0);
    assert!(count(&live_vectors(330), "addvl x17, x17") > 0);
    assert!(count(&live_predicates(280), "addvl x17, x16") > 0);
}

#[test]
fn simple_constants_are_made_again_instead_of_spilled() {
    let mut sketch = Sketch::new(Target::Sve, 4);
    let start = sketch.load(Ty::I32)[0];
    let quotient = (2..50).fold(start, |value, divisor| {
        let divisor = sketch.vector(Ty::I32, Inst::Const(divisor));
        sketch.binary(Binary::Div, value, divisor)
    });
    sketch.store(Ty::I32, quotient, Extent::All);
    let emitted = emit(&sketch.finish()).unwrap();
    assert_eq!(emitted.spills, 48 - 30);
    assert!(!emitted.source.contains("frame"));
}

#[test]
fn records_keep_consecutive_registers_under_pressure() {
    let mut sketch = Sketch::new(Target::Sve, 16);
    let mut fields = Vec::new();
    for _ in 0..15 {
        let access = sketch.stream(Ty::U8, 3);
        let record = [(); 3].map(|()| sketch.reg(RegTy::Vector(Ty::U8)));
        sketch.stage.body.push(Stmt::LoadRecords(record.into(), access));
        fields.extend(record);
    }
    for record in fields.windows(4).step_by(3) {
        let access = sketch.stream(Ty::U8, 4);
        sketch.stage.body.push(Stmt::StoreRecords(access, record.iter().rev().copied().collect()));
    }
    let program = sketch.finish();
    assert_eq!((count(&program, "ld3b"), count(&program, "st4b")), (15, 14));
}

#[test]
fn results_beyond_the_registers_come_back_through_the_frame() {
    let mut sketch = Sketch::new(Target::Sme2, 4);
    let value = sketch.load(Ty::U32)[0];
    for _ in 0..40 {
        let total = sketch.total(Ty::U32);
        let sum = sketch.binary(Binary::Add, total, value);
        sketch.stage.body.push(Stmt::Assign(total, sum));
    }
    let source = emit(&sketch.finish()).unwrap().source;
    assert_eq!(source.matches(") result").count() + source.matches(".read()").count(), 41);
}
