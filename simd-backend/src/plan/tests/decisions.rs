//! What the planner chooses, for kernels at each side of a choice.

use super::{checked_plan, expression};
use crate::backend::Prepared;
use crate::ir::{
    Arguments, Binary, Buffer, Kernel, Math, Op, Reduce, Reduction, StreamId, Stride, Ty,
};
use crate::passes::tests::notation::{add_store, parse};
use crate::plan::{Idiom, Planned, Tail, Warning};
use crate::target::Target::{self, *};
use crate::vector::interpret::run;
use crate::vector::{Inst, Stmt};

const DOT: &str = "sum mul(a_f32, b_f32)";

/// The step and the first letter of the kind of each stage.
fn stages(kernel: &Kernel, target: Target) -> String {
    let stages = checked_plan(kernel, target, u32::MAX).program.stages;
    let stages =
        stages.iter().map(|stage| format!("{}{:.1}", stage.step.0, format!("{:?}", stage.kind)));
    stages.collect::<Vec<_>>().join(" ")
}

fn targets_with_own_code(kernel: &Kernel) -> Vec<Target> {
    let prepared = Prepared::new(kernel);
    let extras = [Dotprod, I8mm, Bf16, Sve2, Fp8, Sme, Sme2].into_iter();
    extras.filter(|&target| prepared.effective_target(target) == target).collect()
}

#[test]
fn targets_fold_unless_they_add_something() {
    let cases: [(&str, &[Target]); 12] = [
        (DOT, &[]),
        ("sum mul(i32(a_i8), i32(b_i8))", &[Dotprod]),
        ("sum mul(i32(a_u8), i32(b_i8))", &[Dotprod, I8mm]),
        ("sum mul(i32(a_i8), b_i32)", &[]),
        ("sum u32(a_u8)", &[Dotprod]),
        ("sum u16(a_u8)", &[]),
        ("sum mul(decode_bf16(a_u16), decode_bf16(b_u16))", &[Bf16]),
        ("sum mul(decode_f16(a_u16), decode_f16(b_u16))", &[Sve2]),
        ("sum mul(decode_e4m3(a_u8), decode_e5m2(b_u8))", &[Fp8]),
        ("u16(min(a_u32, 65535))", &[Sve2, Sme2]),
        ("u8(min(a_u16, 255))", &[Sve2]),
        ("table(and(a_u32, 15))", &[]),
    ];
    for (text, expected) in cases {
        assert_eq!(targets_with_own_code(&parse(text)), expected, "{text}");
    }
}

#[test]
fn a_scatter_stays_out_of_streaming_mode() {
    let mut kernel = parse("u16(min(a_u32, 65535))");
    kernel.signature.streams[kernel.stores[0].stream.0].stride = Stride::Constant(20);
    assert_eq!(Prepared::new(&kernel).effective_target(Sme2), Neon);
    assert_eq!(checked_plan(&kernel, Sve, 1).summary.warnings, [Warning::Scatter]);
}

#[test]
fn sums_use_their_idioms() {
    let cases = [
        (DOT, Idiom::FusedMultiplyAdd),
        ("sum mul(i32(a_i16), i32(b_i16))", Idiom::DotProduct),
        ("sum mul(i32(a_u8), i32(b_i8))", Idiom::MixedSignDotProduct),
        ("sum mul(i32(and(a_u8, 15)), i32(b_i8))", Idiom::DotProduct),
        ("sum abs(sub(i32(a_u8), i32(b_u8)))", Idiom::AbsDiffSum),
        ("sum u64(a_u8)", Idiom::WideningSum),
        ("sum u64(eq(a_u8, p_u8))", Idiom::Count),
    ];
    for (text, idiom) in cases {
        for target in [Neon, I8mm, Sve, Avx2] {
            let idioms = checked_plan(&parse(text), target, 1).summary.idioms;
            assert_eq!(idioms, [idiom], "{text} on {target}");
        }
    }
}

#[test]
fn a_dot_product_hides_its_latency() {
    for (target, tail) in [(Neon, Tail::Overlapping), (Sve, Tail::Predicated)] {
        let summary = checked_plan(&parse(DOT), target, u32::MAX).summary;
        assert_eq!((summary.unroll, summary.reductions[0].accumulators), (8, 8));
        assert_eq!(summary.tail, tail);
    }
}

#[test]
fn costs_rank_variants() {
    let cost = |kernel: &Kernel, target| crate::backend::compile(kernel, target).summary.cost;
    let bytes = parse("sum mul(i32(a_u8), i32(b_i8))");
    assert!(
        cost(&bytes, I8mm) < cost(&bytes, Dotprod) && cost(&bytes, Dotprod) < cost(&bytes, Neon)
    );
    let (mut search, found) = expression("eq(a_u8, p_u8)");
    search.exit = Some(found);
    assert!(cost(&search, Neon) < cost(&search, Sve));
}

#[test]
fn only_harmless_iterations_overlap() {
    let mut kernel = parse("add(a_u8, b_u8)");
    assert_eq!(stages(&kernel, Avx2), "32A 128W 32W 32O 8O 4O");
    kernel.signature.streams[0].writable = true;
    assert_eq!(stages(&kernel, Avx2), "128W 32W 8W 4W");
    assert_eq!(stages(&kernel, Sve), "64W 16P");
}

#[test]
fn updates_in_place_are_aligned_but_float_sums_are_not() {
    let mut kernel = parse("add(a_f32, b_f32)");
    kernel.signature.streams[0].writable = true;
    kernel.stores[0].stream = StreamId(0);
    assert_eq!(stages(&kernel, Avx2), "8A 32W 8W 4W");
    assert_eq!(stages(&parse(DOT), Avx2), "64W 8W 8O 4O");
}

#[test]
fn expected_trips_drop_the_stages_that_would_not_run() {
    let mut kernel = parse("sum mul(i32(a_i8), i32(b_i8))");
    for (trips, expected) in [(32, "32W"), (16, "16W"), (8, "8W"), (40, "32W 32O 8W")] {
        kernel.expected_trips = Some(trips);
        assert_eq!(stages(&kernel, Avx2), expected);
    }
}

#[test]
fn math_runs_to_the_end_and_its_slow_path_is_no_inner_loop() {
    let (mut kernel, x) = expression("a_f32");
    kernel.signature.streams.truncate(1);
    let sine = kernel.graph.add(Op::Math(Math::Sin, vec![x]), Ty::F32);
    add_store(&mut kernel, sine, None);
    assert_eq!(stages(&kernel, Avx2), "8W 8P");
    assert_eq!(stages(&kernel, Neon), "8W 4O 1W");
    assert!(!checked_plan(&kernel, Neon, 1).summary.idioms.contains(&Idiom::OuterLoop));
}

#[test]
fn narrow_accumulators_never_overflow() {
    const COUNT: usize = 40_000;
    for (text, each) in [("sum u64(eq(a_u8, b_u8))", 1), ("sum u64(a_u8)", 255)] {
        for target in [Neon, Avx2] {
            let kernel = parse(text);
            let Planned { program, .. } = checked_plan(&kernel, target, u32::MAX);
            let streams = vec![Buffer { bytes: vec![255; COUNT], origin: 0 }; 2];
            let mut arguments = Arguments { count: COUNT, streams, ..Arguments::default() };
            assert_eq!(run(&program, &mut arguments, 1).results, [each * COUNT as u64]);
        }
    }
}

#[test]
fn a_long_chain_needs_little_stack() {
    let (mut kernel, x) = expression("a_f32");
    let ops = [Binary::Mul, Binary::Sub].into_iter().cycle().take(3000);
    let chain = ops.fold(x, |chain, op| kernel.graph.binary(op, chain, x));
    add_store(&mut kernel, chain, None);
    let plan = move || crate::plan::plan(&kernel, Neon, u32::MAX).program.stages[0].body.len();
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(plan).unwrap();
    assert_eq!(thread.join().unwrap(), 3002);
}

#[test]
fn a_minimum_from_nan_looks_for_a_number_and_then_takes_one_instruction() {
    let (mut kernel, x) = expression("a_f32");
    kernel.signature.streams.truncate(1);
    let start = kernel.graph.float(Ty::F32, f64::NAN);
    kernel.reductions.push(Reduction { op: Reduce::Min, start, inputs: vec![x], ordered: false });
    let Planned { program, .. } = checked_plan(&kernel, Avx2, u32::MAX);
    let is_slow = |stmt: &Stmt| matches!(stmt, Stmt::Let(_, Inst::Binary(Binary::Min, ..)));
    assert!(!program.main_stage().body.iter().any(is_slow));

    const COUNT: usize = 300;
    for (first_number, number) in (0..=COUNT).flat_map(|at| [(at, f32::INFINITY), (at, 2.5)]) {
        let element = |index| if index == first_number { number } else { f32::NAN };
        let bytes = (0..COUNT).flat_map(|index| element(index).to_le_bytes()).collect();
        let streams = vec![Buffer { bytes, origin: 0 }];
        let mut arguments = Arguments { count: COUNT, streams, ..Arguments::default() };
        let least = f32::from_bits(run(&program, &mut arguments, 1).results[0] as u32);
        assert!(if first_number == COUNT { least.is_nan() } else { least == number });
    }
}
