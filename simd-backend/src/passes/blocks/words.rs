//! Loads a block's other narrow fields, such as packed scales, a word at a time, and decodes them in
//! the 32-bit lanes that its sums have.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{is_spaced, replace};
use crate::ir::{Binary, FastMap, Graph, Kernel, Op, Piece, Ty, Value};

pub(super) fn read(kernel: &mut Kernel, runs: &[Vec<Range<i64>>]) {
    let mut words: BTreeMap<_, Vec<(Value, i64)>> = BTreeMap::new();
    for value in kernel.graph.values() {
        let Op::Load(stream, offset) = kernel.graph[value].op else { continue };
        let size = i64::from(kernel.graph.ty(value).bytes());
        let at = offset * size;
        let run = runs[stream.0].iter().find(|run| run.contains(&at)).expect("it is loaded");
        let first = at - (at - run.start) % 4;
        if size < 4 && is_spaced(kernel, stream) && first + 4 <= run.end {
            words.entry((stream, first, run.start, run.end)).or_default().push((value, at - first));
        }
    }
    let (graph, mut wide) = (&mut kernel.graph, FastMap::default());
    let values = graph.values();
    for ((stream, first, start, end), loads) in words.into_iter().filter(|it| it.1.len() > 1) {
        let piece = Piece { stream, offsets: vec![first], readable: start..end };
        let word = graph.add(Op::Piece(Box::new(piece)), Ty::U32);
        for (load, byte) in loads {
            wide.insert(load, part_of(graph, word, 8 * i128::from(byte), graph.ty(load)));
        }
    }
    for value in values {
        let widened = widened(graph, value, &wide);
        wide.extend(widened.map(|it| (value, it)));
    }
    let mut wide = Vec::from_iter(wide);
    wide.sort();
    let parts = wide.into_iter().map(|(value, wide)| (value, graph.cast(wide, graph.ty(value))));
    let parts = parts.collect();
    replace(kernel, &parts);
}

/// In 32 bits, the integer of type `ty` that begins at this bit of a word.
fn part_of(graph: &mut Graph, word: Value, first: i128, ty: Ty) -> Value {
    let (wide, spare) = (Ty::integer(ty.is_signed(), 32), i128::from(32 - ty.bits()));
    let steps = match ty.is_signed() {
        true => [(Binary::Shl, spare - first), (Binary::Shr, spare)],
        false => [(Binary::Shr, first), (Binary::And, ty.mask().into())],
    };
    steps.into_iter().fold(graph.cast(word, wide), |part, (op, number)| {
        let number = graph.integer(wide, number);
        graph.binary(op, part, number)
    })
}

/// A narrow operation in 32 bits, if its operands are constants or have been widened.
fn widened(graph: &mut Graph, value: Value, known: &FastMap<Value, Value>) -> Option<Value> {
    use Binary::*;
    let ty = Some(graph.ty(value)).filter(|ty| ty.is_integer() && ty.bits() < 32)?;
    let wide = Ty::integer(ty.is_signed(), 32);
    let result = match graph[value].op {
        Op::Cast(a) => *known.get(&a)?,
        Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor | Shl | Shr), a, b) => {
            let [a, b] =
                [a, b].map(|it| known.get(&it).copied().or(graph.constant(it).map(|_| it)));
            let [a, b] = [a?, b?].map(|it| graph.cast(it, wide));
            graph.binary(op, a, b)
        }
        _ => return None,
    };
    Some(part_of(graph, result, 0, ty))
}
