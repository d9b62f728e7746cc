//! Fields of mixed types, read and written as parts of words of one type. A record is then loaded
//! once and stored whole.
//!
//! Only an iterator's items are. An indexed slice may have an element that stays in a register, and
//! the spare room of a `Vec` cannot be read.

use super::records::Records;
use super::state::View;
use super::{Flow, Lowering, Place, Val};
use crate::front::draft::{Array, stored_as};
use crate::front::tree::Expr;
use crate::front::{Scalar, Type, TypeId, unknown};
use crate::ir::{Binary, Ty, Value};

/// Wider words would halve the lanes.
const MAX_WORD_BYTES: u64 = 4;

/// A field that begins at this bit of a word in memory.
#[derive(Clone, Debug, PartialEq)]
pub struct WordPart {
    word: View,
    first_bit: u64,
    scalar: Scalar,
}

fn bytes(scalar: Scalar) -> u64 {
    stored_as(scalar).bytes().into()
}

impl<'t, 'a> Lowering<'t, 'a> {
    /// A field of this type as part of a word, if its record is read in words.
    pub(super) fn word_part(
        &mut self,
        field: &Records,
        scalar: Scalar,
        at: &'t Expr<'a>,
    ) -> Option<Place> {
        let is_item = matches!(field.array, Array::Leaf(_));
        let word = is_item.then(|| self.word_of(self.draft.elements[&field.array].ty))??;
        if word == scalar || bytes(scalar) > bytes(word) {
            return None;
        }
        let (mut offset, mut within) = (self.draft.size(0), 0);
        for &[count, size] in &field.terms {
            let size = self.draft.graph.constant(size)?;
            match self.draft.graph.constant(count).filter(|_| size % bytes(word) != 0) {
                Some(count) => within += count * size,
                None => {
                    let stride = self.draft.size(size / bytes(word));
                    let words = self.draft.graph.binary(Binary::Mul, count, stride);
                    offset = self.draft.graph.binary(Binary::Add, offset, words);
                }
            }
        }
        let words = self.draft.size(within / bytes(word));
        let offset = self.draft.graph.binary(Binary::Add, offset, words);
        let first_bit = 8 * (within % bytes(word));
        let word =
            View { array: self.lanes_of(field.array, word, at), offset, extents: Vec::new() };
        Some(Place::WordPart(WordPart { word, first_bit, scalar }))
    }

    /// The type of a record's words. Its arrays are indexed in lanes of their own type, so that must
    /// be it, or be wider.
    fn word_of(&mut self, record: TypeId) -> Option<Scalar> {
        let size = self.layout(record)?.alignment.min(MAX_WORD_BYTES);
        let mut lanes = Vec::new();
        self.lanes_in(record, false, &mut lanes);
        lanes.retain(|&(scalar, _)| bytes(scalar) <= size);
        lanes.sort_by_key(|&(_, is_in_array)| !is_in_array);
        let is_whole = |scalar: &Scalar| bytes(*scalar) == size && *scalar != Scalar::BOOL;
        let unsigned = Scalar::Primitive(Ty::integer(false, 8 * size as u32));
        let word = lanes.iter().map(|it| it.0).find(is_whole).unwrap_or(unsigned);
        let is_mixed = lanes.iter().any(|it| it.0 != lanes[0].0);
        (is_mixed && lanes.iter().all(|&(scalar, is_in_array)| !is_in_array || scalar == word))
            .then_some(word)
    }

    fn lanes_in(&self, ty: TypeId, is_in_array: bool, lanes: &mut Vec<(Scalar, bool)>) {
        let types = &self.function.types;
        match (&types[ty], self.scalar(ty).or(types.tag(ty))) {
            (_, Some(scalar)) => lanes.push((scalar, is_in_array)),
            (&Type::Sequence(element, _), _) => self.lanes_in(element, true, lanes),
            _ => types
                .fields(ty)
                .iter()
                .flatten()
                .for_each(|it| self.lanes_in(it.ty, is_in_array, lanes)),
        }
    }

    fn word_bits(&mut self, part: &WordPart, at: &'t Expr<'a>) -> Flow<Value> {
        let word = self.load(&part.word, at)?;
        let (word, scalar) = self.lane(word, at)?;
        Ok(self.draft.graph.bitcast(word, bits_of(scalar)))
    }

    pub(super) fn read_word_part(&mut self, part: &WordPart, at: &'t Expr<'a>) -> Flow<Val> {
        let word = self.word_bits(part, at)?;
        let graph = &mut self.draft.graph;
        let amount = graph.integer(graph.ty(word), part.first_bit.into());
        let shifted = graph.binary(Binary::Shr, word, amount);
        let bits = graph.cast(shifted, bits_of(part.scalar));
        let stored = graph.bitcast(bits, stored_as(part.scalar));
        Ok(Val::Lane(self.draft.loaded(stored, part.scalar), part.scalar))
    }

    pub(super) fn write_word_part(
        &mut self,
        part: &WordPart,
        value: Val,
        at: &'t Expr<'a>,
    ) -> Flow<()> {
        let ((value, scalar), word) =
            (self.lane(value, at)?, self.draft.elements[&part.word.array].scalar);
        if scalar != part.scalar {
            return Err(unknown::explain(self.function, at, at.ty).into());
        }
        let others = (bytes(scalar) < bytes(word)).then(|| self.word_bits(part, at)).transpose()?;
        let graph = &mut self.draft.graph;
        let own = if scalar == Scalar::BOOL {
            graph.cast(value, Ty::U8)
        } else {
            graph.bitcast(value, bits_of(scalar))
        };
        let mut bits = graph.cast(own, bits_of(word));
        if let Some(others) = others {
            let kept = bits_of(word).mask() & !(bits_of(scalar).mask() << part.first_bit);
            let [kept, amount] =
                [kept, part.first_bit].map(|it| graph.integer(bits_of(word), it.into()));
            let (others, shifted) =
                (graph.binary(Binary::And, others, kept), graph.binary(Binary::Shl, bits, amount));
            bits = graph.binary(Binary::Or, others, shifted);
        }
        let stored = graph.bitcast(bits, word.lane());
        self.store(&part.word, (stored, word), at)
    }
}

fn bits_of(scalar: Scalar) -> Ty {
    Ty::integer(false, stored_as(scalar).bits())
}
