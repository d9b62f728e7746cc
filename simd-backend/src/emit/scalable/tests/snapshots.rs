//! The exact assembly of small programs.

use super::{Sketch, assembly};
use crate::emit::scalable::{emit, function};
use crate::ir::{Binary, Compare, SmallFloat, Ty};
use crate::target::Target;
use crate::vector::{Access, Extent, Half, Inst, Lanes, Reg, RegTy, StageKind, Stmt, Terms};

#[track_caller]
fn assert_lines(actual: &[&str], expected: &str) {
    let expected: Vec<&str> = expected.trim().lines().map(str::trim).collect();
    assert!(actual == expected, "the assembly is\n{}\n", actual.join("\n"));
}

/// Compares the body of the loop, up to its own arithmetic on addresses and counts.
#[track_caller]
fn assert_body(sketch: Sketch, expected: &str) {
    let source = function(&sketch.finish());
    let lines = assembly(&source).into_iter().skip_while(|&line| line != "2:").skip(1);
    let is_body = |line: &&str| !line.starts_with("add x") && !line.starts_with("subs x");
    assert_lines(&lines.take_while(is_body).collect::<Vec<_>>(), expected);
}

#[test]
fn an_unrolled_loop_counts_down() {
    let mut sketch = Sketch::new(Target::Sve, 8);
    for (a, b) in sketch.load(Ty::F32).into_iter().zip(sketch.load(Ty::F32)) {
        let total = sketch.total(Ty::F32);
        let sum = sketch.vector(Ty::F32, Inst::MulAdd(a, b, total));
        sketch.stage.body.push(Stmt::Assign(total, sum));
    }
    assert_lines(
        &assembly(&function(&sketch.finish())),
        "
        .arch_extension sve
        mov x3, #0
        dup z0.b, #0
        cnth x4
        ptrue p0.b
        rdvl x5, #2
        mov z1.d, z0.d
        subs x0, x0, x4
        b.lo 5f
        mov x3, x0
        2:
        ld1w { z2.s }, p0/z, [x1]
        ld1w { z3.s }, p0/z, [x1, #1, mul vl]
        ld1w { z4.s }, p0/z, [x2]
        ld1w { z5.s }, p0/z, [x2, #1, mul vl]
        fmla z1.s, p0/m, z2.s, z4.s
        fmla z0.s, p0/m, z3.s, z5.s
        add x1, x1, x5
        add x2, x2, x5
        subs x3, x3, x4
        b.hs 2b
        sub x3, x0, x3
        5:
        fmov x0, d1
        fmov x1, d0
        ",
    );
}

#[test]
fn a_predicated_search_stops_at_the_lane() {
    let mut sketch = Sketch::new(Target::Sve, 16);
    sketch.stage.kind = StageKind::Predicated;
    let active = sketch.define(RegTy::Mask(8), Inst::Active(Lanes(0)));
    let access = Access { extent: Extent::Masked(active), ..sketch.stream(Ty::U8, 1) };
    let (bytes, needle) = (sketch.vector(Ty::U8, Inst::Load(access)), sketch.param(Ty::U8));
    let equal = sketch.define(RegTy::Mask(8), Inst::Compare(Compare::Eq, bytes, needle));
    let found = sketch.binary(Binary::And, equal, active);
    sketch.stage.body.push(Stmt::Leave { masks: vec![found], exact: true });
    assert_lines(
        &assembly(&function(&sketch.finish())),
        "
        .arch_extension sve
        mov x3, #0
        rdvl x4, #1
        dup z0.b, w1
        ptrue p8.b
        cmp x3, x2
        b.hs 5f
        2:
        whilelo p0.b, x3, x2
        ld1b { z1.b }, p0/z, [x0, x3]
        cmpeq p9.b, p0/z, z1.b, z0.b
        ptest p8, p9.b
        b.any 6f
        add x3, x3, x4
        cmp x3, x2
        b.lo 2b
        mov x3, x2
        4:
        5:
        b 8f
        6:
        brkb p8.b, p8/z, p9.b
        incp x3, p8.b
        cmp x3, x2
        csel x3, x3, x2, lo
        mov x2, x3
        b 4b
        8:
        ",
    );
}

#[test]
fn a_destructive_instruction_turns_round_or_takes_a_prefix() {
    let mut sketch = Sketch::new(Target::Sve, 4);
    let (x, k) = (sketch.load(Ty::F32)[0], sketch.param(Ty::F32));
    let first = sketch.binary(Binary::Div, k, x);
    let second = sketch.binary(Binary::Div, first, x);
    let third = sketch.binary(Binary::Div, k, second);
    let fourth = sketch.vector(Ty::F32, Inst::MulAdd(third, k, x));
    let fifth = sketch.vector(Ty::F32, Inst::MulAdd(fourth, k, k));
    sketch.store(Ty::F32, fifth, Extent::All);
    assert_body(
        sketch,
        "
        ld1w { z1.s }, p0/z, [x0, x4, lsl #2]
        movprfx z2, z0
        fdiv z2.s, p0/m, z2.s, z1.s
        fdiv z2.s, p0/m, z2.s, z1.s
        fdivr z2.s, p0/m, z2.s, z0.s
        fmla z1.s, p0/m, z0.s, z2.s
        fmad z1.s, p0/m, z0.s, z0.s
        st1w { z1.s }, p0, [x1, x4, lsl #2]
        ",
    );
}

#[test]
fn a_reversed_stream_and_a_strided_one() {
    let mut sketch = Sketch::new(Target::Sve, 8);
    let (from, to) = (sketch.stream(Ty::I16, 7), sketch.stream(Ty::I16, -1));
    let value = sketch.vector(Ty::I16, Inst::Load(from));
    sketch.stage.body.push(Stmt::Store(to, value));
    let mut program = sketch.finish();
    assert_lines(
        &assembly(&function(&program)),
        "
        .arch_extension sve
        mov x3, #0
        add x0, x0, #2
        cnth x4
        mov x5, #7
        index z0.s, #0, w5
        ptrue p0.b
        cnth x5, all, mul #7
        rdvl x6, #7
        rdvl x7, #-1
        subs x1, x1, x4
        b.lo 5f
        mov x3, x1
        2:
        ld1sh { z1.s }, p0/z, [x2, z0.s, sxtw #1]
        add x8, x2, x5
        ld1sh { z2.s }, p0/z, [x8, z0.s, sxtw #1]
        uzp1 z1.h, z1.h, z2.h
        rev z1.h, z1.h
        st1h { z1.h }, p0, [x0, #-1, mul vl]
        add x2, x2, x6
        add x0, x0, x7
        subs x3, x3, x4
        b.hs 2b
        sub x3, x1, x3
        5:
        ",
    );
    program.target = Target::Sme2;
    assert!(emit(&program).is_none());
}

/// `(a * b + 128) >> 8` of bytes. With `adds_wide`, 16-bit elements from memory are added first.
fn blend(adds_wide: bool) -> Sketch {
    let mut sketch = Sketch::new(Target::Sve2, 16);
    let (a, b) = (sketch.load(Ty::U8)[0], sketch.load(Ty::U8)[0]);
    let addends = adds_wide.then(|| sketch.load(Ty::U16));
    let [low, high] = [Half::Low, Half::High].map(|half| {
        let mut wide = sketch.vector(Ty::U16, Inst::WideningMul(half, a, b));
        if let Some(addends) = &addends {
            wide = sketch.binary(Binary::Add, wide, addends[half as usize]);
        }
        sketch.vector(Ty::U16, Inst::ShiftBy(Binary::RoundingShr, wide, 8))
    });
    let narrow = sketch.vector(Ty::U8, Inst::SaturatingNarrow(low, high));
    sketch.store(Ty::U8, narrow, Extent::All);

    sketch
}

#[test]
fn halves_are_even_and_odd_unless_memory_orders_them() {
    assert_body(
        blend(false),
        "
        ld1b { z0.b }, p0/z, [x0, x4]
        ld1b { z1.b }, p0/z, [x1, x4]
        umullb z2.h, z0.b, z1.b
        umullt z0.h, z0.b, z1.b
        uqrshrnb z1.b, z2.h, #8
        uqrshrnt z1.b, z0.h, #8
        st1b { z1.b }, p0, [x2, x4]
        ",
    );
    assert_body(
        blend(true),
        "
        ld1b { z0.b }, p0/z, [x0, x5]
        ld1b { z1.b }, p0/z, [x1, x5]
        ld1h { z2.h }, p0/z, [x4]
        ld1h { z3.h }, p0/z, [x4, #1, mul vl]
        umullb z4.h, z0.b, z1.b
        umullt z0.h, z0.b, z1.b
        zip1 z1.h, z4.h, z0.h
        add z1.h, z1.h, z2.h
        zip2 z0.h, z4.h, z0.h
        add z0.h, z0.h, z3.h
        uqrshrnb z1.b, z1.h, #8
        uqrshrnb z0.b, z0.h, #8
        uzp1 z0.b, z1.b, z0.b
        st1b { z0.b }, p0, [x2, x5]
        ",
    );
}

/// One register of `u32` elements, saturated to `u16` after a rounding shift.
fn requantised(sketch: &mut Sketch, shift: u32) -> Reg {
    let wide = sketch.load(Ty::U32);
    let [low, high] =
        [0, 1].map(|i| sketch.vector(Ty::U32, Inst::ShiftBy(Binary::RoundingShr, wide[i], shift)));
    sketch.vector(Ty::U16, Inst::SaturatingNarrow(low, high))
}

#[test]
fn sme2_narrows_planes_into_records() {
    let mut sketch = Sketch::new(Target::Sme2, 8);
    let fields = vec![requantised(&mut sketch, 16), requantised(&mut sketch, 16)];
    let access = sketch.stream(Ty::U16, 2);
    sketch.stage.body.push(Stmt::StoreRecords(access, fields));
    assert_body(
        sketch,
        "
        ld1w { z0.s, z1.s }, pn8/z, [x1]
        ld1w { z2.s, z3.s }, pn8/z, [x2]
        mov z4.d, z0.d
        mov z5.d, z2.d
        uqrshrn z0.h, { z4.s, z5.s }, #16
        mov z2.d, z1.d
        uqrshrn z1.h, { z2.s, z3.s }, #16
        st1h { z0.h, z1.h }, pn8, [x3]
        ",
    );
}

#[test]
fn two_registers_cannot_shift_by_more_than_the_narrow_width() {
    let mut sketch = Sketch::new(Target::Sme2, 8);
    let narrow = requantised(&mut sketch, 17);
    sketch.store(Ty::U16, narrow, Extent::All);
    assert_body(
        sketch,
        "
        ld1w { z0.s, z1.s }, pn8/z, [x2]
        urshr z0.s, p0/m, z0.s, #17
        urshr z1.s, p0/m, z1.s, #17
        uqcvt z0.h, { z0.s, z1.s }
        st1h { z0.h }, p0, [x0, x3, lsl #1]
        ",
    );
}

#[test]
fn the_fp8_mode_changes_with_the_formats() {
    let mut sketch = Sketch::new(Target::Fp8, 16);
    let (a, b) = (sketch.load(Ty::U8)[0], sketch.load(Ty::U8)[0]);
    let total = sketch.total(Ty::F32);
    let terms = [(SmallFloat::E4M3, 0, 0), (SmallFloat::E4M3, 0, 1), (SmallFloat::E5M2, 3, 2)];
    let sum = terms.into_iter().fold(total, |sum, (format, downscale, part)| {
        let factors = [(SmallFloat::E4M3, a), (format, b)];
        let terms = Terms::SmallFloatProducts { factors, downscale, part };
        sketch.vector(Ty::F32, Inst::Accumulate(sum, terms))
    });
    sketch.stage.body.push(Stmt::Assign(total, sum));
    assert_lines(
        &assembly(&function(&sketch.finish())),
        "
        .arch_extension sve2
        .arch_extension fp8fma
        mov x3, #0
        dup z0.b, #0
        rdvl x4, #1
        ptrue p0.b
        mov x5, #9
        movz x6, #0x1, lsl #0
        movk x6, #0x3, lsl #16
        subs x2, x2, x4
        b.lo 5f
        2:
        ld1b { z1.b }, p0/z, [x0, x3]
        ld1b { z2.b }, p0/z, [x1, x3]
        msr S3_3_C4_C4_2, x5
        fmlallbb z0.s, z1.b, z2.b
        fmlallbt z0.s, z1.b, z2.b
        msr S3_3_C4_C4_2, x6
        fmlalltb z0.s, z1.b, z2.b
        add x3, x3, x4
        cmp x3, x2
        b.ls 2b
        5:
        fmov x0, d0
        ",
    );
}
