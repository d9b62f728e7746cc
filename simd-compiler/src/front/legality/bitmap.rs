//! Finds the words in which each iteration has one bit, as in `valid[i / 8] >> (i % 8) & 1`.

use std::collections::HashMap;

use super::placing::is_one;
use crate::front::draft::{Affine, Array, Draft, Input, Limit};
use crate::front::lower::Lowering;
use crate::ir::{
    Binary, BitStore, Bitmap, Compare, Graph, Kernel, Op, ParamId, Reduce, Scatter, TableId, Ty,
    Unary, Value,
};

/// Replaces the kernel's tests of such bits, its updates of them, and its reductions into a word.
pub fn find(lowering: &mut Lowering, kernel: &mut Kernel) {
    let mut finder = Finder { lowering, replacements: HashMap::new() };
    for value in finder.lowering.draft.beneath(kernel.roots(), |_| false) {
        let bit = finder.test(value);
        finder.replacements.extend(bit.map(|bit| (value, bit)));
    }
    let tables =
        Vec::from_iter(kernel.scatters.iter().map(|it| finder.lowering.draft.tables[it.table.0]));
    for array in std::collections::BTreeSet::from_iter(tables) {
        let is_own = |draft: &Draft, scatter: &Scatter| draft.tables[scatter.table.0] == array;
        let own =
            Vec::from_iter(kernel.scatters.iter().filter(|it| is_own(&finder.lowering.draft, it)));
        let found: Option<Vec<_>> = own.iter().map(|scatter| finder.update(scatter)).collect();
        let Some(found) = found.filter(|all| all.iter().all(|it| it.0.first == all[0].0.first))
        else {
            continue;
        };
        kernel.scatters.retain(|scatter| !is_own(&finder.lowering.draft, scatter));
        for (store, word) in found {
            finder.bound(word);
            kernel.bit_stores.push(store);
        }
    }
    let gathers = |op| matches!(op, Reduce::Or | Reduce::Xor | Reduce::Add);
    for input in
        kernel.reductions.iter_mut().filter(|it| gathers(it.op)).flat_map(|it| &mut it.inputs)
    {
        *input = finder.placed(*input).unwrap_or(*input);
    }
    let Finder { lowering, replacements } = finder;
    lowering.draft.replace(kernel, &replacements);
    kernel.exit.take_if(|exit| lowering.draft.graph.constant(*exit) == Some(0));
}

struct Finder<'l, 't, 'a> {
    lowering: &'l mut Lowering<'t, 'a>,
    replacements: HashMap<Value, Value>,
}

/// The word of a table that has the bit at some position.
struct Word {
    array: Array,
    index: Value,
    position: Affine,
    bits: u32,
}

impl Finder<'_, '_, '_> {
    /// What `value` is, if it is `word >> n & 1` or a comparison of `word & 1 << n` with 0.
    fn test(&mut self, value: Value) -> Option<Value> {
        let graph = &self.lowering.draft.graph;
        let (operand, compared) = match graph[value].op {
            Op::Compare(op @ (Compare::Eq | Compare::Ne), a, b) => {
                let (operand, other) = orders(a, b).find(|it| graph.constant(it.1).is_some())?;
                (operand, Some((op == Compare::Eq, graph.constant(other)?)))
            }
            _ => (value, None),
        };
        let Op::Binary(Binary::And, a, b) = graph[operand].op else { return None };
        let is_one = |value| graph.constant(value) == Some(1);
        let (word, amount) = orders(a, b).find_map(|(a, b)| match (&graph[a].op, compared) {
            (&Op::Binary(Binary::Shr, word, amount), None | Some((_, 0 | 1))) if is_one(b) => {
                Some((word, amount))
            }
            (&Op::Binary(Binary::Shl, one, amount), Some((_, 0))) if is_one(one) => {
                Some((b, amount))
            }
            _ => None,
        })?;
        let bit = self.bit(word, amount)?;
        let draft = &mut self.lowering.draft;
        Some(match compared {
            Some((is_equal, other)) => draft.conjunction([(bit, is_equal == (other == 1))]),
            None => draft.graph.cast(bit, draft.graph.ty(value)),
        })
    }

    fn bit(&mut self, word: Value, amount: Value) -> Option<Value> {
        let draft = &mut self.lowering.draft;
        let ty = draft.graph.ty(word);
        let position = position_in_word(draft, amount, ty.bits())?;
        let is_invariant = draft.is_invariant(word);
        let bitmap = match draft.graph[word].op {
            Op::Gather(table, index) => {
                let word = self.word(table, index, &position)?;
                self.bound(word);
                Bitmap::Table(table)
            }
            _ if is_invariant => {
                let (word, copies) =
                    (draft.graph.cast(word, ty.unsigned()), draft.size(u64::MAX / ty.mask()));
                let wide = draft.graph.cast(word, Ty::U64);
                let repeated = draft.graph.binary(Binary::Mul, wide, copies);
                Bitmap::Word(draft.parameter(Input::Computed(repeated)))
            }
            _ => return None,
        };
        let first = self.first(&position);
        Some(self.lowering.draft.graph.add(Op::Bit(bitmap, first), Ty::Bool))
    }

    fn first(&mut self, position: &Affine) -> ParamId {
        let first = self.lowering.draft.evaluate(&position.first);
        self.lowering.draft.parameter(Input::Computed(first))
    }

    /// The word at a table's clamped index, if that has the bit at `position`.
    fn word(&mut self, table: TableId, index: Value, position: &Affine) -> Option<Word> {
        let draft = &mut self.lowering.draft;
        let (array, graph) = (draft.tables[table.0], &draft.graph);
        let (elements, ty) = (draft.elements[&array], draft.elements[&array].scalar.lane());
        let is_words = elements.depth == 0
            && draft.whole(array) == array
            && elements.scalar.is_integer()
            && !ty.is_signed();
        let (Op::Binary(Binary::Min, index, _), Array::Host(_), true) =
            (&graph[index].op, array, is_words)
        else {
            return None;
        };
        let Op::Cast(index) = graph[*index].op else { return None };
        let own = match graph[index].op {
            Op::Binary(Binary::Div, own, by) if graph.constant(by) == Some(ty.bits().into()) => own,
            Op::Binary(Binary::Shr, own, by)
                if graph.constant(by) == Some(ty.bits().ilog2().into()) =>
            {
                own
            }
            _ => return None,
        };
        let (own, limits) = draft.affine(own)?;
        (own == *position && limits.is_empty()).then_some(Word {
            array,
            index,
            position: own,
            bits: ty.bits(),
        })
    }

    /// Keeps every iteration's bit within its table, so that no lane need check the index.
    fn bound(&mut self, Word { array, index, position, bits }: Word) {
        let draft = &mut self.lowering.draft;
        let (words, bits) = (draft.input(Input::Length(array), Ty::U64), draft.size(bits.into()));
        // A table has at most 2³¹ words.
        let length = draft.graph.binary(Binary::Mul, words, bits);
        self.lowering.findings.limits.push(Limit { value: position, length });
        self.replacements
            .insert(draft.graph.compare(Compare::Lt, index, words), draft.graph.boolean(true));
    }

    fn update(&mut self, scatter: &Scatter) -> Option<(BitStore, Word)> {
        let draft = &mut self.lowering.draft;
        let (op, value) = match (scatter.op?, &draft.graph[scatter.value].op) {
            (op @ (Reduce::Or | Reduce::Xor), _) => (op, scatter.value),
            (Reduce::And, &Op::Unary(Unary::Not, value)) => (Reduce::And, value),
            _ => return None,
        };
        let (is_set, position) = single_bit(draft, value)?;
        let changes = scatter.mask.map_or(is_set, |mask| draft.and(mask, is_set));
        let word = self.word(scatter.table, scatter.index, &position)?;
        Some((BitStore { table: scatter.table, first: self.first(&position), op, changes }, word))
    }

    fn placed(&mut self, input: Value) -> Option<Value> {
        let ty = self.lowering.draft.graph.ty(input);
        let (is_set, position) =
            single_bit(&mut self.lowering.draft, input).filter(|_| ty.bits() >= 32)?;
        let first = self.first(&position);
        Some(self.lowering.draft.graph.add(Op::PlacedBit(is_set, first), ty))
    }
}

fn orders(a: Value, b: Value) -> impl Iterator<Item = (Value, Value)> {
    [(a, b), (b, a)].into_iter()
}

/// Whether a word has the iteration's bit, and its position, if it has no other.
fn single_bit(draft: &mut Draft, word: Value) -> Option<(Value, Affine)> {
    let is_zero = |graph: &Graph, value| graph.constant(value) == Some(0);
    match draft.graph[word].op {
        Op::Binary(Binary::Shl, bit, amount) => Some((
            is_one(draft, bit)?,
            position_in_word(draft, amount, draft.graph.ty(word).bits())?,
        )),
        Op::Select(condition, a, b) if is_zero(&draft.graph, a) || is_zero(&draft.graph, b) => {
            let holds = is_zero(&draft.graph, b);
            let (is_set, position) = single_bit(draft, if holds { a } else { b })?;
            Some((draft.conjunction([(condition, holds), (is_set, true)]), position))
        }
        _ => None,
    }
}

/// A position that moves by 1, of which `amount` is the remainder by a word's `bits`.
fn position_in_word(draft: &mut Draft, mut amount: Value, bits: u32) -> Option<Affine> {
    let (low, mut is_reduced) = (u64::from(bits - 1), false);
    loop {
        amount = match draft.graph[amount].op {
            Op::Cast(source)
                if draft.graph.ty(source).is_integer()
                    && draft.graph[source].op != Op::Iteration =>
            {
                source
            }
            Op::Binary(Binary::And, source, mask)
                if draft.graph.constant(mask).is_some_and(|it| it & low == low) =>
            {
                is_reduced |= draft.graph.constant(mask) == Some(low);
                source
            }
            _ => break,
        };
    }
    // The low bits are right even where a narrow type wraps.
    let (position, _) = draft.affine(amount).filter(|_| is_reduced)?;
    (position.step.as_constant() == Some(1) && position.inner.is_empty()).then_some(position)
}
