//! Compares the programs of packed kernels with the kernels that they stand for.

use super::*;
use crate::backend::Prepared;
use crate::ir::{Arguments, Buffer, Recurrence, interpret};
use crate::plan::Idiom;
use crate::target::Target;
use crate::vector::interpret::run;

/// Reads records of the first stream and writes those of the second.
fn records([from, to]: [(Ty, i64); 2]) -> Kernel {
    let stream = |(element, size), writable| Stream {
        element,
        stride: Stride::Constant(size),
        inner_strides: Vec::new(),
        writable,
        gaps: Gaps::Readable,
    };
    let streams = vec![stream(from, false), stream(to, true)];
    Kernel { signature: Signature { streams, ..Signature::default() }, ..Kernel::default() }
}

fn store(kernel: &mut Kernel, offset: i64, value: Value) {
    kernel.stores.push(Store { stream: StreamId(1), offset, value, mask: None });
}

/// Whether some target has packed it. The buffers have no byte to spare.
fn check(kernel: &Kernel, rng: &mut fastrand::Rng) -> bool {
    let packs = |target| {
        let plan = Prepared::new(kernel).cheapest(target).0;
        let count = 3 * plan.program.main_stage().step.0 as usize;
        let buffer = |stream: &Stream| {
            let size = stream.record_size().unwrap_or(1) as usize * stream.element.bytes() as usize;
            Buffer { bytes: (0..count * size).map(|_| rng.u8(..)).collect(), origin: 0 }
        };
        let streams = kernel.signature.streams.iter().map(buffer).collect();
        let mut ours = Arguments { count, streams, ..Arguments::default() };
        let mut expected = ours.clone();
        let outcomes = (run(&plan.program, &mut ours, 1), interpret(kernel, &mut expected));
        assert!(outcomes.0 == outcomes.1 && ours == expected, "{kernel}as\n{}", plan.program);
        plan.summary.idioms.contains(&Idiom::Fields)
    };
    [Target::Neon, Target::Avx2].map(packs).contains(&true)
}

#[test]
fn any_bits_reach_any_field() {
    let (mut rng, mut packed) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..40 {
        let sides = [(); 2].map(|()| (Ty::integer(false, 8 << rng.u32(..3)), rng.i64(1..8)));
        let ([(from, size), (to, fields)], mut kernel) = (sides, records(sides));
        for field in 0..fields {
            let graph = &mut kernel.graph;
            let mut value = graph.integer(to, 0);
            let cut = rng.u32(1..to.bits());
            for mask in [(1 << cut) - 1, -1 << cut] {
                let mut run = graph.add(Op::Load(StreamId(0), rng.i64(0..size)), from);
                let [right, left] = [from, to].map(|ty| graph.integer(ty, rng.u32(..8).into()));
                run = graph.binary(Binary::Shr, run, right);
                run = graph.cast(run, to);
                run = graph.binary(Binary::Shl, run, left);
                let mask = graph.integer(to, mask);
                run = graph.binary(Binary::And, run, mask);
                value = graph.binary(Binary::Or, value, run);
            }
            store(&mut kernel, field, value);
        }
        packed += usize::from(check(&kernel, &mut rng));
    }
    assert!(packed >= 10, "only {packed} were packed");
}

/// `total = input + (total - input) / 4` for each field, computed at twice the width.
fn smoothing(fields: i64, lag: usize) -> Kernel {
    let mut kernel = records([(Ty::U8, fields); 2]);
    for field in 0..fields {
        let graph = &mut kernel.graph;
        let [total, input] =
            [Op::Earlier(field as usize), Op::Load(StreamId(0), field)].map(|op| {
                let byte = graph.add(op, Ty::U8);
                graph.cast(byte, Ty::I16)
            });
        let (gap, two) = (graph.binary(Binary::Sub, total, input), graph.integer(Ty::I16, 2));
        let share = graph.binary(Binary::Shr, gap, two);
        let next = graph.binary(Binary::Add, input, share);
        let next = graph.cast(next, Ty::U8);
        let firsts = (0..lag as i128).map(|at| graph.integer(Ty::U8, 40 * at + i128::from(field)));
        kernel.recurrences.push(Recurrence { firsts: firsts.collect(), next });
        kernel.finals.push(next);
        store(&mut kernel, field, next);
    }
    kernel
}

#[test]
fn recurrences_run_side_by_side() {
    let mut rng = fastrand::Rng::with_seed(2);
    for (fields, lag) in [(1, 3), (1, 7), (3, 1), (4, 1), (2, 5), (11, 1), (9, 3)] {
        assert!(check(&smoothing(fields, lag), &mut rng), "{fields} fields at a lag of {lag}");
    }
}

#[test]
fn one_recurrence_alone_is_not_packed() {
    assert!(pack(&smoothing(1, 1), None).is_none());
}
