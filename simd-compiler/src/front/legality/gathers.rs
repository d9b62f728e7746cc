//! Neighbouring fields of a table's record, as of a palette, are gathered as one word.

use std::collections::{BTreeMap, HashMap};

use crate::front::draft::Draft;
use crate::front::lower::Lowering;
use crate::ir::{Binary, Compare, Graph, Kernel, Op, TableId, Ty, Value};

/// The most fields of a record, which keeps their numbers within a `u32`.
const MAX_SIZE: u64 = 1 << 16;

/// The records that some gathers read: those of `size` elements at `start`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Record {
    table: TableId,
    /// The `u32` index of the table's last element.
    last: Value,
    /// A `u64` multiple of the size.
    start: Value,
    size: u64,
}

/// What to put in place of the gathers that can share a word.
pub fn merge(lowering: &mut Lowering, kernel: &Kernel) -> HashMap<Value, Value> {
    let mut records: BTreeMap<Record, BTreeMap<u64, Value>> = BTreeMap::new();
    for value in lowering.draft.beneath(kernel.roots(), |_| false) {
        if let Some((record, field)) = field_of(&lowering.draft, value) {
            records.entry(record).or_default().insert(field, value);
        }
    }
    let mut replacements = HashMap::new();
    for (record, fields) in records {
        let fields = Vec::from_iter(fields);
        let (element, mut rest) = (lowering.draft.graph.ty(fields[0].1), &fields[..]);
        while let Some(&(first, _)) = rest.first() {
            let bytes = |field: u64| (field - first + 1) * u64::from(element.bytes());
            let near;
            (near, rest) = rest.split_at(rest.partition_point(|&(field, _)| bytes(field) <= 8));
            let &[_, .., (last, _)] = near else { continue };
            let ty = if bytes(last) <= 4 { Ty::U32 } else { Ty::U64 };
            let Some(word) = gather_word(lowering, record, first, element, ty) else { continue };
            let graph = &mut lowering.draft.graph;
            for &(field, gather) in near {
                let amount =
                    graph.integer(ty, i128::from(field - first) * i128::from(element.bits()));
                let shifted = graph.binary(Binary::Shr, word, amount);
                let bits = graph.cast(shifted, Ty::integer(element.is_signed(), element.bits()));
                replacements.insert(gather, graph.bitcast(bits, element));
            }
        }
    }
    replacements
}

/// The record that a gather reads, and which field of it.
fn field_of(draft: &Draft, gather: Value) -> Option<(Record, u64)> {
    let graph = &draft.graph;
    let Op::Gather(table, index) = graph[gather].op else { return None };
    let Op::Binary(Binary::Min, a, b) = graph[index].op else { return None };
    [(a, b), (b, a)].into_iter().find_map(|(index, last)| {
        let Op::Cast(offset) = graph[index].op else { return None };
        let (start, field) = with_constant(graph, offset, Binary::Add).unwrap_or((offset, 0));
        let (number, size) = with_constant(graph, start, Binary::Mul)?;
        let reach =
            greatest(graph, number).checked_add(1).and_then(|count| count.checked_mul(size));
        // A field that is in bounds then belongs to a record that starts in bounds.
        let never_wraps = size.is_power_of_two() || reach.is_some();
        // Shuffles of registers beat any gather.
        let elements = reach.into_iter().chain(graph.constant(last).map(|last| last + 1)).min();
        let held = match graph.ty(gather).bytes() {
            1 => 256,
            bytes => 64 / u64::from(bytes),
        };
        let is_flat = draft.elements[&draft.tables[table.0]].depth == 0;
        let is_held = is_flat && elements.is_some_and(|elements| elements <= held);
        (field < size && size <= MAX_SIZE && never_wraps && !is_held)
            .then_some((Record { table, last, start, size }, field))
    })
}

/// A word whose low bytes are the record's from the field `first` on, as far as the table goes.
fn gather_word(
    lowering: &mut Lowering,
    Record { table, last, start, size }: Record,
    first: u64,
    element: Ty,
    ty: Ty,
) -> Option<Value> {
    let (draft, count) = (&mut lowering.draft, u64::from(ty.bits() / element.bits()));
    if !draft.is_invariant(last) || draft.graph.constant(last).is_some_and(|last| last < count) {
        return None;
    }
    let always_fits = first + count <= size && has_whole_records(draft, last, size);
    let graph = &mut draft.graph;
    let [more, most, first, bits] =
        [count - 1, i32::MAX as u64 / u64::from(element.bytes()), first, element.bits().into()]
            .map(|number| graph.integer(Ty::U32, number.into()));
    let guards = [graph.compare(Compare::Le, more, last), graph.compare(Compare::Le, last, most)];
    let (start, limit) = (graph.cast(start, Ty::U32), graph.binary(Binary::Sub, last, more));
    let wanted = graph.binary(Binary::Add, start, first);
    let index = graph.binary(Binary::Min, wanted, limit);
    let mut word = graph.add(Op::Gather(table, index), ty);
    if !always_fits {
        // At the table's end, the word starts before the field.
        let early = graph.binary(Binary::Sub, wanted, index);
        let early = graph.binary(Binary::And, early, more);
        let amount = graph.binary(Binary::Mul, early, bits);
        let amount = graph.cast(amount, ty);
        word = graph.binary(Binary::Shr, word, amount);
    }
    guards.into_iter().for_each(|holds| lowering.guard(holds));
    Some(word)
}

fn has_whole_records(draft: &mut Draft, last: Value, size: u64) -> bool {
    match draft.graph[last].op {
        Op::Const(last) => (last + 1).is_multiple_of(size),
        Op::Cast(wide) => draft.polynomial(wide).is_some_and(|last| {
            last.offset() == -1 && last.with_offset(0).is_aligned_to(size as i64)
        }),
        _ => false,
    }
}

/// The other operand and the constant, if `value` is this commutative operation on a constant.
fn with_constant(graph: &Graph, value: Value, wanted: Binary) -> Option<(Value, u64)> {
    let Op::Binary(op, a, b) = graph[value].op else { return None };
    let mut orders = [(a, b), (b, a)].into_iter().filter(|_| op == wanted);
    orders.find_map(|(other, constant)| Some((other, graph.constant(constant)?)))
}

/// A bound on an unsigned integer.
fn greatest(graph: &Graph, value: Value) -> u64 {
    let limit =
        [Binary::And, Binary::Min].into_iter().find_map(|op| with_constant(graph, value, op));
    let bound = match graph[value].op {
        Op::Cast(a) if graph.ty(a).is_integer() && !graph.ty(a).is_signed() => greatest(graph, a),
        Op::Binary(Binary::Shr, a, amount) => {
            greatest(graph, a) >> graph.constant(amount).filter(|&it| it < 64).unwrap_or(0)
        }
        _ => limit.map_or(u64::MAX, |(_, limit)| limit),
    };
    bound.min(graph.ty(value).mask())
}
