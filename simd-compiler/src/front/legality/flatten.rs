//! A kernel that does the same to each field of its records runs over their elements instead, which
//! takes no shuffles.

use std::collections::HashMap;

use crate::ir::{Kernel, Op, Store, Stride, Value};

/// Flattens the kernel if it can, and says how many of its iterations stand for one of the loop's.
pub fn flatten(kernel: &mut Kernel) -> u64 {
    let Some((flat, fields)) = flattened(kernel) else { return 1 };
    *kernel = flat;
    fields
}

fn flattened(kernel: &Kernel) -> Option<(Kernel, u64)> {
    let streams = &kernel.signature.streams;
    let Stride::Constant(fields @ 2..) = streams.first()?.stride else { return None };
    let is_positional =
        |value| matches!(kernel.graph[value].op, Op::Iteration | Op::Previous { .. });
    let is_plain = kernel.exit.is_none()
        && kernel.window.is_none()
        && kernel.picks.is_empty()
        && streams.iter().all(|stream| stream.stride == Stride::Constant(fields))
        && !kernel.live_values().into_iter().any(is_positional);
    if !is_plain {
        return None;
    }

    let mut flat = kernel.clone();
    flat.stores.retain(|store| store.offset % fields == 0);
    for reduction in &mut flat.reductions {
        let count = reduction.inputs.len() / fields as usize;
        reduction.inputs.truncate(count);
    }
    // A field must not read what the one before it has written.
    let is_safe = |value| match flat.graph[value].op {
        Op::Load(stream, offset) if streams[stream.0].writable => {
            flat.stores.iter().any(|store| (store.stream, store.offset) == (stream, offset))
        }
        _ => true,
    };
    if flat.stores.len() * fields as usize != kernel.stores.len()
        || flat.roots().len() == flat.reductions.len()
        || !flat.live_values().into_iter().all(is_safe)
    {
        return None;
    }

    let mut inputs = vec![Vec::new(); flat.reductions.len()];
    for field in 0..fields {
        let moved = moved_by(&mut flat, field);
        let has_store = |store: &Store| {
            let (value, mask) = (moved[&store.value], store.mask.map(|mask| moved[&mask]));
            kernel.stores.contains(&Store { offset: store.offset + field, value, mask, ..*store })
        };
        flat.stores.iter().all(has_store).then_some(())?;
        for (all, reduction) in inputs.iter_mut().zip(&flat.reductions) {
            all.extend(reduction.inputs.iter().map(|input| moved[input]));
        }
    }
    kernel.reductions.iter().map(|reduction| &reduction.inputs).eq(&inputs).then_some(())?;

    flat.signature.streams.iter_mut().for_each(|stream| stream.stride = Stride::Constant(1));
    flat.expected_trips = flat.expected_trips.map(|trips| trips.saturating_mul(fields as u64));
    // The user's loop cannot resume within a record.
    flat.runs_to_end = true;
    flat.prune();
    Some((flat, fields as u64))
}

/// What each live value becomes if all loads move on by this many elements.
fn moved_by(kernel: &mut Kernel, elements: i64) -> HashMap<Value, Value> {
    let mut moved = HashMap::new();
    for value in kernel.live_values() {
        let op = match kernel.graph[value].op {
            Op::Load(stream, offset) => Op::Load(stream, offset + elements),
            ref op => op.map_operands(|operand| moved[&operand]),
        };
        moved.insert(value, kernel.graph.add(op, kernel.graph.ty(value)));
    }
    moved
}
