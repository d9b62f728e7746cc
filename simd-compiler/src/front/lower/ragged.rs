//! Rows that are slices of their own, as in a `Vec<Vec<f32>>`, of which an inner loop picks one in each round.
//!
//! They are read as one array whose rows are a fixed pitch apart. That loop becomes an axis around the
//! kernel, so each call stays within one row, whose address Rust code looks up.

use quote::quote;

use super::state::View;
use super::{Axes, Lowering, Place};
use crate::front::draft::{Affine, Array, Elements, HostId, HostType, Input, Step};
use crate::front::tree::Expr;
use crate::front::{Length, Scalar, Type, TypeId};
use crate::ir::{Binary, LoopId, Ty, Value};

/// One use of such rows.
#[derive(Clone)]
pub struct RaggedRows {
    pub array: Array,
    /// Which of them.
    pub index: Affine,
    /// The length that they must all have.
    pub width: Value,
    /// An input, so that no pass takes the distance between two rows for a real one.
    pub pitch: Value,
}

impl<'t, 'a> Lowering<'t, 'a> {
    /// The row at an index that is in bounds, if only inner loops move that.
    pub(super) fn ragged_row(
        &mut self,
        (rows, ty): (HostId, TypeId),
        index: Value,
        at: &'t Expr<'a>,
    ) -> Option<Place> {
        let &Type::Sequence(element, Length::Dynamic) = &self.function.types[ty] else {
            return None;
        };
        let scalar = self.scalar(element).filter(|_| self.version.axes == Axes::Inner)?;
        let (position, limits) = self.draft.affine(index).filter(|it| it.0.step.is_zero())?;
        self.limit(limits);
        let mut input = |step, ty, code| {
            let id =
                self.draft.host(step, HostType::Known(ty), code, syn::spanned::Spanned::span(at));
            self.draft.input(Input::Read(id), Ty::U64)
        };
        let (code, array) = (quote!(__simd::ROW_PITCH), Array::Host(rows));
        let pitch = input(Step::Outside(code.to_string()), Scalar::Primitive(Ty::U64), code);
        let width = input(Step::Width(rows), Scalar::Usize, quote!());
        self.draft.elements.insert(array, Elements { ty: element, scalar, depth: 0 });
        self.findings.ragged.push(RaggedRows { array, index: position, width, pitch });
        self.findings.aliases.push((array, at));
        let offset = self.draft.graph.binary(Binary::Mul, index, pitch);
        Some(Place::Memory(View { array, offset, extents: vec![width] }))
    }

    pub(super) fn is_ragged(&self, array: Array) -> bool {
        self.findings.ragged.iter().any(|rows| rows.array == array)
    }

    /// Whether the rounds of this loop read different rows.
    pub(super) fn reads_rows_across(&self, id: LoopId) -> bool {
        self.findings.ragged.iter().any(|rows| rows.index.inner.contains_key(&id))
    }
}
