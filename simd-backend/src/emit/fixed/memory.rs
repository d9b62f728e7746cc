//! Loads and stores, by stride and extent.

use std::collections::BTreeSet;

use super::facts::Order;
use super::{Name, Printer, list};
use crate::ir::{MAX_RECORD, StreamId, Stride, Ty};
use crate::vector::{
    Access, BLOCK_BYTES, Extent, Inst, Place, Reg, Rows, Stage, Stmt, unordered_records,
};

/// An access, with what its stream and its register say about it.
#[derive(Clone, Copy)]
struct Span {
    access: Access,
    element: Ty,
    stride: Stride,
    /// The type of the register's lanes.
    lane: Ty,
    /// How many leading lanes may touch memory.
    count: u32,
}

impl Span {
    fn is_reversed(self) -> bool {
        matches!(self.stride, Stride::Constant(..0))
    }

    /// The same lanes at another offset in each record.
    fn moved(self, elements: i64) -> Self {
        Self { access: Access { offset: self.access.offset + elements, ..self.access }, ..self }
    }

    /// Turns a register in the order of memory into one in the order of iterations, or back.
    fn reordered(self, value: String) -> String {
        if self.is_reversed() && self.count > 1 {
            format!("_V::reverse::<{}>({value}, {})", self.element, self.count)
        } else {
            value
        }
    }

    /// Turns consecutive elements of memory into lanes.
    fn arranged(self, elements: String) -> String {
        let (Self { element, lane, .. }, value) = (self, self.reordered(elements));
        if element.bits() == lane.bits() {
            value
        } else {
            format!("_V::extend::<{element}, {lane}>({value})")
        }
    }

    fn stride_text(self) -> String {
        match self.stride {
            Stride::Constant(stride) => stride.to_string(),
            Stride::Dynamic(stride) => format!("{} as isize", Name(stride)),
        }
    }
}

impl Printer<'_> {
    /// Records that do not straddle AVX2's blocks can stay in them, if any order will do.
    pub(super) fn record_order(&self, stage: &Stage) -> Order {
        let roles: Vec<_> = self.facts.iter().map(|facts| facts.role).collect();
        let fields = unordered_records(self.program, &roles, stage);
        if self.program.target.has_blocks() && matches!(fields, Some((2, _) | (4, ..=32))) {
            Order::Blocks
        } else {
            Order::Natural
        }
    }

    /// Loads the tables that are held in registers.
    pub(super) fn load_tables(&mut self) {
        let statements = self.program.statements().into_iter();
        let tables = statements.filter_map(|stmt| match *stmt {
            Stmt::Let(_, Inst::Lookup(table, blocks, _)) => Some((table, blocks)),
            _ => None,
        });
        for (table, blocks) in tables.collect::<BTreeSet<_>>() {
            let length = self.program.signature.table_length(table).expect("a lookup has a length");
            let (table, length) = (table.0, Name(length));
            self.line(format_args!(
                "let _t{table}_{blocks} = _V::load_table::<_, {blocks}>(_t{table}, {length});"
            ));
        }
    }

    pub(super) fn load(&self, reg: Reg, access: &Access) -> String {
        let span = self.span(access, reg);
        let Span { element, lane, count, .. } = span;
        if let Extent::Masked(mask) = access.extent {
            return format!("_V::load_masked({}, {})", self.lowest(span), Name(mask));
        }
        match span.stride {
            Stride::Constant(0) => {
                format!("_V::load_splat::<{element}, {lane}>({})", self.place(span, 0))
            }
            Stride::Constant(1 | -1) if count == self.lanes(element) => {
                span.arranged(format!("_V::load({})", self.lowest(span)))
            }
            Stride::Constant(1 | -1) => {
                span.arranged(format!("_V::load_leading({}, {count})", self.lowest(span)))
            }
            Stride::Constant(stride) if stride.unsigned_abs() <= MAX_RECORD as u64 && count > 2 => {
                let field = access.offset % stride.abs();
                let records = self.records(span.moved(-field), stride.unsigned_abs() as usize);
                span.arranged(format!("{records}[{field}]"))
            }
            _ => {
                let (place, stride) = (self.place(span, 0), span.stride_text());
                format!("_V::load_strided::<{element}, {lane}>({place}, {stride}, {count})")
            }
        }
    }

    pub(super) fn load_records(&mut self, fields: &[Reg], access: &Access) {
        let span = self.span(access, fields[0]);
        self.line(format_args!("let _fields = {};", self.records(span, fields.len())));
        for (field, &reg) in fields.iter().enumerate() {
            self.define(reg, span.arranged(format!("_fields[{field}]")));
        }
    }

    fn records(&self, span: Span, fields: usize) -> String {
        let (Span { element, count, .. }, place) = (span, self.lowest(span));
        if count == self.lanes(element) {
            format!("_V::load_records{}::<{element}, {fields}>({place})", self.records.suffix())
        } else {
            format!("_V::load_leading_records::<{element}, {fields}>({place}, {count})")
        }
    }

    pub(super) fn store(&mut self, access: &Access, value: Reg) {
        self.store_span(self.span(access, value), value);
    }

    fn store_span(&mut self, span: Span, value: Reg) {
        let (value, count) = (Name(value), span.count);
        let call = if matches!(span.stride, Stride::Constant(1 | -1)) {
            let (place, value) = (self.lowest(span), span.reordered(value.to_string()));
            match span.access.extent {
                Extent::Masked(mask) => {
                    let mask = span.reordered(Name(mask).to_string());
                    format!("store_masked({place}, {mask}, {value})")
                }
                _ if count == self.lanes(span.element) => format!("store({place}, {value})"),
                _ => format!("store_leading({place}, {count}, {value})"),
            }
        } else {
            let (place, stride) = (self.place(span, 0), span.stride_text());
            match span.access.extent {
                Extent::Masked(mask) => {
                    format!("store_strided_masked({place}, {stride}, {}, {value})", Name(mask))
                }
                _ => format!("store_strided({place}, {stride}, {count}, {value})"),
            }
        };
        self.line(format_args!("_V::{call};"));
    }

    pub(super) fn store_records(&mut self, access: &Access, fields: &[Reg]) {
        let span = self.span(access, fields[0]);
        if let Extent::Masked(_) = access.extent {
            for (field, &value) in (0..).zip(fields) {
                self.store_span(span.moved(field), value);
            }
            return;
        }
        let values = list(fields.iter().map(|&reg| span.reordered(Name(reg).to_string())));
        let (place, count) = (self.lowest(span), span.count);
        if count == self.lanes(span.element) {
            let suffix = self.records.suffix();
            self.line(format_args!("_V::store_records{suffix}({place}, [{values}]);"));
        } else {
            self.line(format_args!("_V::store_leading_records({place}, {count}, [{values}]);"));
        }
    }

    /// Three arguments: a pointer, the offset of the register's first block, and that between blocks.
    pub(super) fn interleaved_place(&self, access: &Access, block: u32) -> String {
        let Access { stream, offset, first, .. } = *access;
        let lanes = BLOCK_BYTES as u32 / self.program.signature.streams[stream.0].element.bytes();
        let start = self.distance(stream, first.0, offset + i64::from(block * lanes));
        format!("{}, {start}, {}", Name(stream), self.distance(stream, lanes, 0))
    }

    pub(super) fn load_rows(&self, Rows { stream, places, bytes }: &Rows) -> String {
        let pointers = list(places.iter().map(|&place| self.pointer(*stream, place)));
        format!("load_rows::<_V, {bytes}, {}>([{pointers}])", places.len())
    }

    pub(super) fn pointer(&self, stream: StreamId, Place { iteration, byte }: Place) -> String {
        let position = self.distance(stream, iteration, 0);
        format!("{}.wrapping_offset({position}).cast::<u8>().wrapping_offset({byte})", Name(stream))
    }

    fn span(&self, access: &Access, reg: Reg) -> Span {
        let (stream, lane) = (&self.program.signature.streams[access.stream.0], self.ty(reg));
        let count = match access.extent {
            Extent::Leading(count) => count,
            Extent::All | Extent::Masked(_) => self.lanes(lane),
        };
        Span { access: *access, element: stream.element, stride: stream.stride, lane, count }
    }

    /// The place of the lane that comes first in memory.
    fn lowest(&self, span: Span) -> String {
        self.place(span, if span.is_reversed() { span.count - 1 } else { 0 })
    }

    /// A lane's place, as two arguments: a pointer and an offset.
    fn place(&self, span: Span, lane: u32) -> String {
        let Access { stream, offset, first, .. } = span.access;
        format!("{}, {}", Name(stream), self.distance(stream, first.0 + lane, offset))
    }

    /// The elements that a stream covers in some iterations, plus an offset.
    pub(super) fn distance(&self, stream: StreamId, iterations: u32, offset: i64) -> String {
        match self.program.signature.streams[stream.0].stride {
            Stride::Constant(stride) => {
                stride.wrapping_mul(iterations.into()).wrapping_add(offset).to_string()
            }
            Stride::Dynamic(stride) => format!(
                "{}.wrapping_mul({iterations}).wrapping_add({offset}) as isize",
                Name(stride)
            ),
        }
    }
}
