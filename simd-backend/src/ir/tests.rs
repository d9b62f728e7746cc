use float8::{F8E4M3, F8E5M2};
use half::{bf16, f16};

use super::*;

/// A kernel that may load from and store to one stream of `i32`, and its element.
fn kernel() -> (Kernel, Value) {
    let stream = Stream {
        gaps: Gaps::Unknown,
        element: Ty::I32,
        stride: Stride::Constant(1),
        inner_strides: vec![],
        writable: true,
    };
    let mut kernel = Kernel::default();
    kernel.signature.streams.push(stream);
    let element = kernel.graph.add(Op::Load(StreamId(0), 0), Ty::I32);
    (kernel, element)
}

fn below(graph: &mut Graph, value: Value, bound: i128) -> Value {
    let bound = graph.integer(Ty::I32, bound);
    graph.compare(Compare::Lt, value, bound)
}

fn store(value: Value, mask: Option<Value>) -> Store {
    Store { stream: StreamId(0), offset: 0, value, mask }
}

#[test]
fn the_paths_of_nested_ifs_join_into_their_condition() {
    let (Kernel { mut graph, .. }, x) = kernel();
    let [a, b, c] = [1, 2, 3].map(|bound| below(&mut graph, x, bound));
    let mut split = |path, condition| {
        let opposite = graph.unary(Unary::Not, condition);
        [condition, opposite].map(|side| graph.binary(Binary::And, path, side))
    };
    let [first, rest] = split(a, b);
    let [second, third] = split(rest, c);
    let outer = graph.binary(Binary::Or, third, first);
    assert_ne!(outer, a);
    assert_eq!(graph.binary(Binary::Or, second, outer), a);
    let opposite = graph.unary(Unary::Not, a);
    assert_eq!(graph.binary(Binary::Or, opposite, a), graph.boolean(true));
}

#[test]
fn folding_wraps_integers_and_leaves_float_identities() {
    let mut graph = Graph::default();
    let max = graph.integer(Ty::I8, 127);
    assert_eq!(graph.binary(Binary::Add, max, max), graph.integer(Ty::I8, -2));
    let (x, zero) = (graph.add(Op::Param(ParamId(0)), Ty::F32), graph.float(Ty::F32, 0.0));
    for result in [graph.binary(Binary::Mul, x, zero), graph.compare(Compare::Eq, x, x)] {
        assert_eq!(graph.constant(result), None);
    }
    assert_ne!(graph.binary(Binary::Add, x, zero), x);
}

#[test]
fn a_kernel_prints_and_runs_up_to_its_exit() {
    let (mut kernel, x) = kernel();
    let graph = &mut kernel.graph;
    let (id, zero) = (LoopId(0), graph.integer(Ty::I32, 0));
    let carried = graph.add(Op::LoopCarried(id, 0), Ty::I32);
    let (proceed, next) = (below(graph, carried, 10), graph.binary(Binary::Add, carried, carried));
    let carried = vec![Carried { start: x, next }];
    let inner = InnerLoop { id, trips: None, proceed: Some(proceed), carried };
    let inner = graph.add(Op::Loop(Box::new(inner)), Ty::Bool);
    let doubled = graph.add(Op::LoopResult(inner, 0), Ty::I32);
    let previous = graph.add(Op::Previous { value: x, first: zero }, Ty::I32);
    let (is_small, hundred) = (below(graph, x, 7), graph.integer(Ty::I32, 100));
    kernel.exit = Some(graph.compare(Compare::Eq, x, hundred));
    kernel.stores = vec![store(doubled, Some(is_small))];
    kernel.reductions =
        vec![Reduction { op: Reduce::Add, start: zero, inputs: vec![previous], ordered: false }];
    let contest = Contest { key: x, start: zero, greater_wins: true, tie_wins: false };
    kernel.picks = vec![Pick { mask: None, contest: Some(contest), payloads: vec![doubled] }];

    assert_eq!(verify(&kernel), Ok(()));
    let text = "\
        v0: i32 = s0[0]\n\
        v2: i32 = loop0.0\n\
        v4: bool = lt(v2, 10)\n\
        v5: i32 = add(v2, v2)\n\
        v6: bool = loop0 while v4 (v0 then v5)\n\
        v7: i32 = v6.0\n\
        v8: i32 = previous(v0, 0)\n\
        v10: bool = lt(v0, 7)\n\
        v12: bool = eq(v0, 100)\n\
        exit if v12\n\
        s0[0] = v7 if v10\n\
        reduce add from 0: v8\n\
        pick (v7) by v0 > best from 0\n";
    assert_eq!(kernel.to_string(), text);

    let buffer =
        |elements: [i32; 6]| Buffer { bytes: elements.map(i32::to_le_bytes).concat(), origin: 0 };
    let streams = vec![buffer([3, 9, 9, 1, 100, 2])];
    let mut arguments = Arguments { count: 6, streams, ..Arguments::default() };
    assert_eq!(
        interpret(&kernel, &mut arguments),
        Outcome { iterations: 4, results: vec![21, 1, 18] }
    );
    assert_eq!(arguments.streams, [buffer([12, 9, 9, 16, 100, 2])]);
}

#[test]
fn the_verifier_finds_faults() {
    let faults: [fn(&mut Graph, Value) -> Value; 6] = [
        |graph, x| graph.unary(Unary::Sqrt, x),
        |graph, x| graph.binary(Binary::RoundingShr, x, x),
        |graph, x| graph.cast(x, Ty::U32),
        |graph, x| graph.add(Op::Previous { value: x, first: x }, Ty::I32),
        |graph, _| graph.add(Op::Param(ParamId(0)), Ty::I32),
        |graph, _| graph.add(Op::LoopCarried(LoopId(0), 0), Ty::I32),
    ];
    for fault in faults {
        let (mut kernel, x) = kernel();
        kernel.stores = vec![store(fault(&mut kernel.graph, x), None)];
        assert!(verify(&kernel).is_err(), "{kernel}");
    }
}

#[test]
fn small_floats_agree_with_their_crates() {
    macro_rules! check {
        ($($format:ident: $float:ident,)*) => {$({
            let format = SmallFloat::$format;
            for code in 0..=format.storage().mask() as u16 {
                let (ours, theirs) = (format.decode(code), $float::from_bits(code as _).to_f32());
                let is_any_nan = format.storage() == Ty::U16 && ours.is_nan() && theirs.is_nan();
                assert!(ours.to_bits() == theirs.to_bits() || is_any_nan);
                let tie = ours.midpoint($float::from_bits(code.wrapping_add(1) as _).to_f32());
                for x in [theirs, tie.next_down(), tie, tie.next_up(), theirs * 1.1] {
                    assert_eq!(format.encode(x), $float::from_f32(x).to_bits().into(), "{x:e}");
                }
            }
        })*};
    }
    check! { F16: f16, Bf16: bf16, E4M3: F8E4M3, E5M2: F8E5M2, }
}
