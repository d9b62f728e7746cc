//! Where each bit of a value comes from, if it only moves the bits of loads.

use crate::ir::{Binary, Kernel, Op, StreamId, Ty, Unary, Value};

/// One bit of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bit {
    /// Always this.
    Constant(bool),
    /// The one so many bits past the stream's position.
    Memory(StreamId, i64),
}

/// A clear bit.
pub const ZERO: Bit = Bit::Constant(false);

/// The bits of each value of a kernel, the lowest first.
pub(super) struct Origins(Vec<Option<Vec<Bit>>>);

impl Origins {
    pub fn new(kernel: &Kernel) -> Self {
        let mut origins = Self(Vec::new());
        for value in kernel.graph.values() {
            origins.0.push(origins.trace(kernel, value));
        }
        origins
    }

    pub fn of(&self, value: Value) -> Option<&[Bit]> {
        self.0[value.index()].as_deref()
    }

    /// Whether a value has bits of several fields of a record.
    pub fn joins_fields(&self, kernel: &Kernel, value: Value) -> bool {
        let mut fields = self.of(value).into_iter().flatten().filter_map(|&bit| {
            let Bit::Memory(id, at) = bit else { return None };
            let stream = &kernel.signature.streams[id.0];
            stream.record_size().map(|_| at / i64::from(stream.element.bits()))
        });
        fields.next().is_some_and(|first| fields.any(|other| other != first))
    }

    fn trace(&self, kernel: &Kernel, value: Value) -> Option<Vec<Bit>> {
        let graph = &kernel.graph;
        let ty = Some(graph.ty(value)).filter(|&ty| ty != Ty::Bool)?;
        let width = i64::from(ty.bits());
        // A sign is copied only if it is known: the copies of one in memory cost an instruction each.
        let moved = |a: Value, left: i64| {
            let bits = self.of(a)?;
            let sign = if graph.ty(a).is_signed() { bits[bits.len() - 1] } else { ZERO };
            let bit = |at: i64| match usize::try_from(at - left).map(|at| bits.get(at)) {
                Err(_) => Some(ZERO),
                Ok(Some(&bit)) => Some(bit),
                Ok(None) => Some(sign).filter(|sign| matches!(sign, Bit::Constant(_))),
            };
            (0..width).map(bit).collect()
        };
        let amount = |b| Some(graph.constant(b).filter(|&by| by < width as u64)? as i64);
        let power =
            |b| Some(i64::from(graph.constant(b).filter(|it| it.is_power_of_two())?.ilog2()));
        match graph[value].op {
            Op::Const(bits) => {
                Some((0..width).map(|at| Bit::Constant(bits >> at & 1 != 0)).collect())
            }
            Op::Load(stream, offset) => {
                Some((0..width).map(|at| Bit::Memory(stream, offset * width + at)).collect())
            }
            Op::Bitcast(a) => moved(a, 0),
            _ if ty.is_float() => None,
            Op::Cast(a) if graph.ty(a).is_integer() => moved(a, 0),
            Op::Unary(Unary::SwapBytes, a) => {
                Some(self.of(a)?.rchunks(8).flatten().copied().collect())
            }
            Op::Binary(Binary::Shl, a, b) => moved(a, amount(b)?),
            Op::Binary(Binary::Shr, a, b) => moved(a, -amount(b)?),
            Op::Binary(Binary::Mul, a, b) => moved(a, power(b)?),
            Op::Binary(Binary::Div, a, b) if !ty.is_signed() => moved(a, -power(b)?),
            Op::Binary(op, a, b) => {
                self.of(a)?.iter().zip(self.of(b)?).map(|(&a, &b)| combined(op, a, b)).collect()
            }
            _ => None,
        }
    }
}

fn combined(op: Binary, a: Bit, b: Bit) -> Option<Bit> {
    const ONE: Bit = Bit::Constant(true);
    match (op, a, b) {
        (Binary::And, ZERO, _) | (Binary::And, _, ZERO) => Some(ZERO),
        (Binary::And, ONE, bit) | (Binary::And, bit, ONE) => Some(bit),
        (Binary::Or, ONE, _) | (Binary::Or, _, ONE) => Some(ONE),
        (Binary::Or | Binary::Xor | Binary::Add, ZERO, bit)
        | (Binary::Or | Binary::Xor | Binary::Add, bit, ZERO) => Some(bit),
        _ => None,
    }
}
