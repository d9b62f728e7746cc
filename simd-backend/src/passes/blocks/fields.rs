//! Finds the bits of memory that shifts, masks and casts pick out, however they are spelt.

use crate::ir::{Binary, Graph, Kernel, Op, StreamId, Ty, Value};

/// An integer that is `width` bits of a stream, shifted left, with zeros below them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Field {
    pub stream: StreamId,
    /// Bits from the stream's position.
    pub first: i64,
    pub width: u32,
    pub shift: u32,
    /// Whether the bits above them are anything but zeros.
    is_extended: bool,
}

impl Field {
    /// Each value's field, where it is one that lies within a byte.
    pub fn all(kernel: &Kernel) -> Vec<Option<Self>> {
        let graph = &kernel.graph;
        let mut fields: Vec<Option<Self>> = Vec::new();
        for value in graph.values() {
            let field = graph.ty(value).is_integer().then(|| Self::of(graph, value, &fields));
            fields.push(field.flatten());
        }
        for (value, field) in graph.values().zip(&mut fields) {
            field.take_if(|it| {
                it.is_extended
                    || it.is_negative(graph.ty(value))
                    || it.first % 8 + i64::from(it.width) > 8
            });
        }
        fields
    }

    fn of(graph: &Graph, value: Value, known: &[Option<Self>]) -> Option<Self> {
        let (ty, field) = (graph.ty(value), |value: Value| known[value.index()]);
        let amount = |value| graph.constant(value).filter(|&it| it < ty.bits().into());
        match graph[value].op {
            Op::Load(stream, offset) => {
                let (first, width) = (offset * i64::from(ty.bits()), ty.bits());
                Some(Self { stream, first, width, shift: 0, is_extended: false })
            }
            Op::Cast(a) | Op::Bitcast(a) => field(a)?.extended(graph.ty(a)).within(ty),
            Op::Binary(Binary::Shl, a, by) => {
                let field = field(a)?;
                Self { shift: field.shift + amount(by)? as u32, ..field }.within(ty)
            }
            Op::Binary(Binary::Shr, a, by) => {
                let by = amount(by)? as u32;
                let field = field(a)?.extended(ty).between(by, u32::MAX)?;
                Some(Self { shift: field.shift - by, ..field })
            }
            Op::Binary(Binary::And, a, b) => {
                let (a, mask) =
                    graph.constant(b).map(|it| (a, it)).or(graph.constant(a).map(|it| (b, it)))?;
                let (field, low, high) =
                    (field(a)?, mask.trailing_zeros(), 64 - mask.leading_zeros());
                let is_plain =
                    low + mask.count_ones() == high && (!field.is_extended || high <= field.end());
                Self { is_extended: false, ..field }.between(low, high).filter(|_| is_plain)
            }
            Op::Binary(Binary::Or, a, b) => {
                field(a)?.joined(field(b)?).or(field(b)?.joined(field(a)?))
            }
            _ => None,
        }
    }

    fn end(self) -> u32 {
        self.shift + self.width
    }

    fn is_negative(self, ty: Ty) -> bool {
        ty.is_signed() && self.end() == ty.bits()
    }

    fn extended(self, ty: Ty) -> Self {
        Self { is_extended: self.is_extended || self.is_negative(ty), ..self }
    }

    fn within(self, ty: Ty) -> Option<Self> {
        Self { is_extended: self.is_extended && self.end() < ty.bits(), ..self }
            .between(0, ty.bits())
    }

    /// What it has of the integer's bits `low..high`.
    fn between(self, low: u32, high: u32) -> Option<Self> {
        let (shift, end) = (self.shift.max(low), self.end().min(high));
        let first = self.first + i64::from(shift - self.shift);
        (shift < end).then(|| Self { first, width: end - shift, shift, ..self })
    }

    fn joined(self, above: Self) -> Option<Self> {
        let goes_on = (above.stream, above.first, above.shift)
            == (self.stream, self.first + i64::from(self.width), self.end());
        (goes_on && !self.is_extended).then_some(Self {
            width: self.width + above.width,
            is_extended: above.is_extended,
            ..self
        })
    }
}
