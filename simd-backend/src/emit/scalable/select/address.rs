//! Where streams stand, and the addressing modes that reach from there.
//!
//! A stream has a cursor that moves with each step. Where a step reads just one register from
//! it, the number of iterations done is the index instead, and the unused cursor disappears.

use super::Selector;
use super::builder::whole;
use crate::emit::scalable::machine::{Offset, Op, Operand, Size, Var};
use crate::ir::{MAX_RECORD, Stream, StreamId, Stride, TableId};
use crate::vector::{Access, Lanes};

/// A contiguous instruction reaches from half this many of its own lengths below its base.
const REACH: i64 = 16;

impl<'a> Selector<'a> {
    pub(super) fn stream(&self, stream: StreamId) -> &'a Stream {
        &self.program.signature.streams[stream.0]
    }

    pub(super) fn element_size(&self, stream: StreamId) -> Size {
        Size::of(self.stream(stream).element.bits())
    }

    pub(super) fn origin(&self, stream: StreamId) -> Var {
        self.arguments[1 + stream.0]
    }

    pub(super) fn table(&self, table: TableId) -> Var {
        self.arguments[1 + self.program.signature.streams.len() + table.0]
    }

    /// How many elements a stream moves in an iteration.
    pub(super) fn stride(&mut self, stream: StreamId) -> Var {
        match self.stream(stream).stride {
            Stride::Constant(stride) => self.asm.integer(stride),
            Stride::Dynamic(param) => self.param(param),
        }
    }

    /// How many bytes a stream moves in this many iterations.
    fn distance(&mut self, stream: StreamId, iterations: i64) -> Var {
        let bytes = iterations * i64::from(self.stream(stream).element.bytes());
        match self.stream(stream).stride {
            Stride::Constant(stride) => self.asm.scaled(bytes.wrapping_mul(stride)),
            Stride::Dynamic(param) => {
                let bytes = self.asm.scaled(bytes);
                self.asm.scalar(Op::Mul, vec![whole(bytes), whole(self.param(param))])
            }
        }
    }

    /// How many elements a cursor stands above its stream. Going backwards, it is at the end of
    /// a record, a whole number of registers from the lowest address of each load.
    fn lead(&self, stream: StreamId) -> i64 {
        match self.stream(stream).stride {
            Stride::Constant(stride) if (-MAX_RECORD..0).contains(&stride) => -stride,
            _ => 0,
        }
    }

    /// Points each cursor at the first iteration that is not done.
    pub(super) fn place_cursors(&mut self, at_start: bool) {
        let streams = (0..self.program.signature.streams.len()).map(StreamId);
        self.cursors = streams.map(|stream| self.cursor(stream, at_start)).collect();
    }

    fn cursor(&mut self, stream: StreamId, at_start: bool) -> Var {
        let (size, done) = (self.element_size(stream) as u32, whole(self.done));
        let origin = self.asm.plus(self.origin(stream), self.lead(stream) << size);
        let position = match self.stream(stream).stride {
            Stride::Constant(0) => return origin,
            _ if at_start => origin,
            Stride::Constant(stride @ -0x1_0000..=0x1_0000) if stride.abs().count_ones() == 1 => {
                let op = if stride > 0 { Op::Add } else { Op::Sub };
                let scale = Operand::ShiftLeft(size + stride.trailing_zeros());
                self.asm.scalar(op, vec![whole(origin), done, scale])
            }
            _ => {
                let stride = self.stride(stream);
                let bytes = self.asm.times(stride, 1 << size);
                self.asm.scalar(Op::Madd, vec![done, whole(bytes), whole(origin)])
            }
        };
        self.asm.variable(position)
    }

    pub(super) fn advance(&mut self, cursor: Var, bytes: Var) {
        self.asm.update(Op::Add, vec![whole(cursor), whole(cursor), whole(bytes)], None);
    }

    pub(super) fn advance_cursors(&mut self, step: Lanes) {
        for stream in (0..self.cursors.len()).map(StreamId) {
            if self.stream(stream).stride != Stride::Constant(0) {
                let bytes = self.distance(stream, step.0.into());
                self.advance(self.cursors[stream.0], bytes);
            }
        }
    }

    /// A pointer to the element at `offset` of the step's iteration `first`.
    pub(super) fn pointer(&mut self, stream: StreamId, offset: i64, first: i64) -> Var {
        let bytes = (offset - self.lead(stream)) << self.element_size(stream) as u32;
        let pointer = self.asm.plus(self.cursors[stream.0], bytes);
        if first == 0 || self.stream(stream).stride == Stride::Constant(0) {
            return pointer;
        }
        let distance = self.distance(stream, first);
        self.asm.sum(pointer, distance)
    }

    /// The lowest address of `size.lanes()` whole records of a stream that has this stride.
    pub(super) fn records_address(&mut self, access: &Access, size: Size, stride: i64) -> Operand {
        let Access { stream, offset, first, .. } = *access;
        let element = self.element_size(stream);
        let is_whole_step = |step: Lanes| first.0 == 0 && i64::from(step.0) == size.lanes();
        if stride == 1
            && self.stream(stream).inner_strides.is_empty()
            && self.stage.as_ref().is_some_and(|stage| is_whole_step(stage.step))
        {
            let base = self.asm.plus(self.origin(stream), offset << element as u32);
            return Operand::Address(base, Offset::Index(self.read_done(), element));
        }
        let (fields, first) = (stride.abs(), i64::from(first.0));
        let (offset, records) =
            if stride > 0 { (offset, first) } else { (offset + fields, -first - size.lanes()) };
        let lanes = if fields == 1 { size.lanes() } else { element.lanes() };
        self.address(stream, offset, records * fields, lanes, fields)
    }

    /// The address `fixed + scaled * VL / 128` elements from the cursor, for an instruction on
    /// `fields` registers that each cover `lanes` elements.
    pub(super) fn address(
        &mut self,
        stream: StreamId,
        fixed: i64,
        scaled: i64,
        lanes: i64,
        fields: i64,
    ) -> Operand {
        let (element, length) = (self.element_size(stream), lanes * fields);
        let near = match scaled % length {
            0 => (scaled / length + REACH / 2).rem_euclid(REACH) - REACH / 2,
            _ => 0,
        };
        let base = self.pointer(stream, fixed, 0);
        let base = self.asm.plus_scaled(base, (scaled - near * length) << element as u32);
        Operand::Address(base, Offset::Registers(near * fields))
    }
}
