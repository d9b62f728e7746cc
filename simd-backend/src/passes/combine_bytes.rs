//! Bytes that are only ever joined into words, or split from them, move as words.
//!
//! That is how safe Rust reads and writes binary formats, as in `f32::from_le_bytes`. The words may
//! be unaligned, which whole vectors and records of them do not mind.

use std::collections::{BTreeSet, HashMap};

use crate::ir::{
    Binary, Gaps, Graph, Kernel, MAX_WIDE_RECORD, Op, Store, StreamId, Stride, Ty, Unary, Value,
};

/// Where each byte of an integer comes from, least significant first: from a byte of another
/// value, or from nowhere if it is zero.
type Bytes = Vec<Option<(Value, usize)>>;

/// Loads and stores words in place of bytes, in each stream that allows it.
pub fn combine_bytes(kernel: &mut Kernel) {
    for (index, stream) in kernel.signature.streams.clone().into_iter().enumerate() {
        let (Ty::U8, Stride::Constant(stride @ 2..), []) =
            (stream.element, stream.stride, &stream.inner_strides[..])
        else {
            continue;
        };
        for word in [Ty::U64, Ty::U32, Ty::U16] {
            let size = i64::from(word.bytes());
            if stride % size == 0
                && stride / size <= MAX_WIDE_RECORD
                && let Some(merged) = as_words(kernel, StreamId(index), word, stride)
            {
                *kernel = merged;
                break;
            }
        }
    }
}

fn as_words(bytewise: &Kernel, stream: StreamId, word: Ty, stride: i64) -> Option<Kernel> {
    let (mut kernel, size) = (bytewise.clone(), word.bytes() as usize);
    let origins = origins(bytewise);
    let mut stores = Vec::from_iter(kernel.stores.extract_if(.., |store| store.stream == stream));
    stores.sort_by_key(|store| store.offset);
    let is_whole =
        stores.iter().map(|store| (store.offset, store.mask)).eq((0..stride).map(|at| (at, None)));
    for (offset, parts) in (0..).zip(stores.chunks(size)) {
        let bytes: Option<Vec<_>> = parts.iter().map(|part| origins[&part.value][0]).collect();
        let (sources, places): (Vec<_>, Vec<_>) = bytes.filter(|_| is_whole)?.into_iter().unzip();
        let is_one = |source: &Value| {
            *source == sources[0] && kernel.graph.ty(*source).bits() >= word.bits()
        };
        let is_swapped = order(places, 0).filter(|_| sources.iter().all(is_one))?;
        let value = kernel.graph.cast(sources[0], word);
        let value = swapped_if(&mut kernel.graph, is_swapped, value);
        kernel.stores.push(Store { stream, offset, value, mask: None });
    }

    let (mut loaded, mut words) = (BTreeSet::new(), HashMap::new());
    for (&value, bytes) in origins.iter().filter(|(_, bytes)| bytes.len() >= size) {
        let offset = |byte: &Option<(Value, usize)>| match bytewise.graph[byte.as_ref()?.0].op {
            Op::Load(own, offset) if own == stream && offset < stride => Some(offset as usize),
            _ => None,
        };
        let (low, high) = bytes.split_at(size);
        if let Some(offsets) = low.iter().map(offset).collect::<Option<Vec<_>>>()
            && high.iter().all(Option::is_none)
            && let number = offsets[0] / size
            && let Some(is_swapped) = order(offsets, number * size)
        {
            loaded.insert(number);
            words.insert(value, (number, is_swapped));
        }
    }
    let mut replacements = HashMap::new();
    for value in kernel.live_values() {
        let graph = &mut kernel.graph;
        let op = match words.get(&value) {
            Some(&(number, is_swapped)) => {
                let load = graph.add(Op::Load(stream, number as i64), word);
                Op::Cast(swapped_if(graph, is_swapped, load))
            }
            None => graph[value].op.map_operands(|operand| replacements[&operand]),
        };
        replacements.insert(value, graph.add(op, graph.ty(value)));
    }
    kernel.roots_mut().into_iter().for_each(|root| *root = replacements[root]);
    kernel.prune();

    let fields = stride / size as i64;
    let is_byte = |value| {
        matches!(kernel.graph[value].op, Op::Load(own, _) if own == stream)
            && kernel.graph.ty(value) == Ty::U8
    };
    // A record of words is read whole.
    let is_covered = is_whole || loaded.len() as i64 == fields;
    let is_merged = is_covered && !kernel.graph.values().any(is_byte);
    let merged = &mut kernel.signature.streams[stream.0];
    (merged.element, merged.stride) = (word, Stride::Constant(fields));
    merged.gaps = merged.gaps.max(Gaps::Readable);
    is_merged.then_some(kernel)
}

/// Whether these places count down to `first` rather than up from it, if they do either.
fn order(places: Vec<usize>, first: usize) -> Option<bool> {
    let ascending = first..first + places.len();
    let is_swapped = ascending.clone().rev().eq(places.iter().copied());
    (is_swapped || ascending.eq(places)).then_some(is_swapped)
}

fn swapped_if(graph: &mut Graph, is_swapped: bool, value: Value) -> Value {
    if is_swapped { graph.unary(Unary::SwapBytes, value) } else { value }
}

fn origins(kernel: &Kernel) -> HashMap<Value, Bytes> {
    let (graph, mut all) = (&kernel.graph, HashMap::<Value, Bytes>::new());
    for value in kernel.live_values().into_iter().filter(|&value| graph.ty(value).is_integer()) {
        let size = graph.ty(value).bytes() as usize;
        let own = || (0..size).map(|place| Some((value, place))).collect();
        let mut bytes = moved(graph, &graph[value].op, size, &all).unwrap_or_else(own);
        bytes.resize(size, None);
        all.insert(value, bytes);
    }
    all
}

/// The bytes of an operation that only moves them.
fn moved(graph: &Graph, op: &Op, size: usize, all: &HashMap<Value, Bytes>) -> Option<Bytes> {
    let places = |bits| {
        graph
            .constant(bits)
            .filter(|bits| bits % 8 == 0 && *bits < 64)
            .map(|bits| bits as usize / 8)
    };
    Some(match *op {
        Op::Cast(a) | Op::Bitcast(a)
            if !graph.ty(a).is_signed() || graph.ty(a).bytes() as usize >= size =>
        {
            all.get(&a)?.clone()
        }
        Op::Binary(Binary::Shl, a, bits) => [&vec![None; places(bits)?][..], &all[&a]].concat(),
        Op::Binary(Binary::Shr, a, bits) if !graph.ty(a).is_signed() => {
            all[&a].get(places(bits)?..)?.to_vec()
        }
        Op::Binary(Binary::And, a, mask) if graph.constant(mask) == Some(0xff) => vec![all[&a][0]],
        Op::Binary(Binary::Or | Binary::Add, a, b) => {
            let either =
                |(a, b): (&Option<_>, &Option<_>)| (a.is_none() || b.is_none()).then(|| a.or(*b));
            all[&a].iter().zip(&all[&b]).map(either).collect::<Option<_>>()?
        }
        _ => return None,
    })
}
