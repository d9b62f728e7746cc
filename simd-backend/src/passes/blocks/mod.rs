//! Rolls the like terms of an iteration's integer sums up into [`Op::Across`].
//!
//! The front end has unrolled the loop over a block's elements and inlined its helpers, so all
//! spellings arrive as the same long sum. `terms` takes it apart, and sorts terms of one shape into
//! *rows* that read neighbouring bytes. `rows` makes one value of each row, and takes out of it what
//! all of its terms share: scales and zero points.

mod fields;
mod rows;
mod terms;
mod words;

use std::ops::Range;

use fields::Field;

use super::Ranges;
use crate::ir::{
    Binary, FastMap, Graph, Kernel, MAX_RECORD, Op, Reduce, Scopes, StreamId, Stride, Value,
};

/// A sum of fewer bytes is as quick with a lane for each iteration.
const LEAST_BYTES: usize = 16;

struct Roller<'a> {
    /// It only grows. The tables below cover the values that it began with.
    graph: Graph,
    kernel: &'a Kernel,
    scopes: Scopes,
    ranges: Ranges,
    fields: Vec<Option<Field>>,
    uses: Vec<u32>,
    /// For each stream, the runs of bytes that the kernel loads.
    runs: Vec<Vec<Range<i64>>>,
    shapes: terms::Shapes,
}

/// The same kernel with block sums, if it has any.
pub fn roll_up(kernel: &Kernel) -> Option<Kernel> {
    let runs = runs(kernel);
    let is_block = |(id, runs): (usize, &Vec<Range<i64>>)| {
        is_spaced(kernel, StreamId(id)) && runs.iter().any(|run| run.end - run.start >= 4)
    };
    runs.iter().enumerate().any(is_block).then_some(())?;
    let (live, mut uses) = (kernel.live_values(), vec![0; kernel.graph.values().len()]);
    let operands = live.iter().flat_map(|&value| kernel.graph[value].op.operands());
    operands.chain(kernel.roots()).for_each(|value| uses[value.index()] += 1);
    let mut roller = Roller {
        graph: kernel.graph.clone(),
        kernel,
        scopes: Scopes::new(kernel),
        ranges: Ranges::new(&kernel.graph),
        fields: Field::all(kernel),
        uses,
        runs,
        shapes: terms::Shapes::default(),
    };
    roller.describe(&live);
    let mut rolled = Kernel { graph: Graph::default(), ..kernel.clone() };
    let (mut sums, mut is_inside) = (FastMap::default(), vec![false; roller.uses.len()]);
    for reduction in rolled.reductions.iter_mut().filter(|it| it.op == Reduce::Add) {
        if let Some(sum) = roller.sum(&reduction.inputs, &mut is_inside) {
            reduction.inputs = vec![sum];
        }
    }
    for &value in live.iter().rev() {
        if !is_inside[value.index()]
            && matches!(
                kernel.graph[value].op,
                Op::Binary(Binary::Add | Binary::Sub, ..) | Op::Select(..)
            )
        {
            sums.extend(roller.sum(&[value], &mut is_inside).map(|sum| (value, sum)));
        }
    }
    rolled.graph = roller.graph;
    rolled.has_block_sums().then_some(())?;
    replace(&mut rolled, &sums);
    words::read(&mut rolled, &roller.runs);
    rolled.has_block_sums().then_some(rolled)
}

/// Whether the iterations' elements lie so far apart that no load of records takes them.
fn is_spaced(kernel: &Kernel, id: StreamId) -> bool {
    let stream = &kernel.signature.streams[id.0];
    let is_close =
        |step: i64| step.abs() <= MAX_RECORD && step.abs() * i64::from(stream.element.bytes()) < 16;
    !stream.writable
        && stream.element.is_integer()
        && !matches!(stream.stride, Stride::Constant(step) if is_close(step) && (step == 0 || stream.inner_strides.is_empty() || step.abs() == 1))
}

fn runs(kernel: &Kernel) -> Vec<Vec<Range<i64>>> {
    let load =
        |value| if let Op::Load(id, at) = kernel.graph[value].op { Some((id, at)) } else { None };
    let mut loads = Vec::from_iter(kernel.live_values().into_iter().filter_map(load));
    loads.sort();
    let mut runs = vec![Vec::<Range<i64>>::new(); kernel.signature.streams.len()];
    for (id, offset) in loads {
        let size = i64::from(kernel.signature.streams[id.0].element.bytes());
        match runs[id.0].last_mut() {
            Some(run) if run.end == offset * size => run.end += size,
            _ => runs[id.0].push(offset * size..(offset + 1) * size),
        }
    }
    runs
}

/// Replaces these values, also within the replacements of others.
fn replace(kernel: &mut Kernel, sums: &FastMap<Value, Value>) {
    let (mut done, mut pending) = (FastMap::default(), kernel.roots());
    while let Some(&value) = pending.last() {
        let node = kernel.graph[sums.get(&value).copied().unwrap_or(value)].clone();
        let waiting = pending.len();
        pending.extend(node.op.operands().into_iter().filter(|it| !done.contains_key(it)));
        if pending.len() == waiting {
            let op = node.op.map_operands(|operand| done[&operand]);
            done.insert(value, kernel.graph.add(op, node.ty));
            pending.pop();
        }
    }
    kernel.roots_mut().into_iter().for_each(|root| *root = done[root]);
    kernel.prune();
}
