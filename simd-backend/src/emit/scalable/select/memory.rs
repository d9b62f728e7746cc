//! Loads and stores.

use super::Selector;
use super::builder::lanes;
use super::constants::lane_source;
use crate::emit::scalable::machine::{Class, Offset, Op, Operand, Size, Var, View};
use crate::ir::{MAX_RECORD, StreamId, Stride, TableId, Ty};
use crate::vector::{Access, Extent, Half, Reg};

use Op::*;

/// By the number of fields, and then by the size of an element.
const LOADS: [[Op; 4]; 4] = [
    [Ld1b, Ld1h, Ld1w, Ld1d],
    [Ld2b, Ld2h, Ld2w, Ld2d],
    [Ld3b, Ld3h, Ld3w, Ld3d],
    [Ld4b, Ld4h, Ld4w, Ld4d],
];
const STORES: [[Op; 4]; 4] = [
    [St1b, St1h, St1w, St1d],
    [St2b, St2h, St2w, St2d],
    [St3b, St3h, St3w, St3d],
    [St4b, St4h, St4w, St4d],
];
const SIGNED_LOADS: [Op; 3] = [Ld1sb, Ld1sh, Ld1sw];
const BROADCASTS: [Op; 4] = [Ld1rb, Ld1rh, Ld1rw, Ld1rd];
const SIGNED_BROADCASTS: [Op; 3] = [Ld1rsb, Ld1rsh, Ld1rsw];

/// Strides below this keep the offsets of the 64 lanes of the longest vector within 31 bits.
const SHORT_STRIDE: u64 = 1 << 24;

/// The instruction that brings elements into lanes of this size.
fn extending(plain: [Op; 4], signed: [Op; 3], element: Ty, size: Size) -> Op {
    let from = Size::of(element.bits());
    if element.is_signed() && from < size { signed[from as usize] } else { plain[from as usize] }
}

/// One register of a gather or a scatter.
#[derive(Clone, Copy)]
struct Scattered {
    stream: StreamId,
    offset: i64,
    first: i64,
    size: Size,
    mask: Option<Var>,
}

impl Selector<'_> {
    pub(super) fn mask(&self, access: &Access) -> Option<Var> {
        match access.extent {
            Extent::All => None,
            Extent::Masked(mask) => Some(self.var(mask)),
            Extent::Leading(_) => unreachable!("only fixed-width targets have leading lanes"),
        }
    }

    fn record_stride(&self, stream: StreamId) -> Option<i64> {
        match self.stream(stream).stride {
            Stride::Constant(stride) if (-MAX_RECORD..=MAX_RECORD).contains(&stride) => {
                Some(stride)
            }
            _ => None,
        }
    }

    fn emit_load(
        &mut self,
        op: Op,
        size: Size,
        count: usize,
        mask: Option<Var>,
        from: Operand,
    ) -> Vec<Var> {
        let vars: Vec<Var> = (0..count).map(|_| self.asm.fresh(Class::Z)).collect();
        let guard = self.asm.guard(mask, View::Zeroing);
        self.asm.push(op, vec![Operand::List(vars.clone(), size), guard, from]);
        vars
    }

    pub(super) fn emit_store(
        &mut self,
        element: Size,
        size: Size,
        vars: &[Var],
        mask: Option<Var>,
        to: Operand,
    ) {
        let list = if vars.len() == 1 { vars.to_vec() } else { self.asm.list(vars) };
        let guard = self.asm.guard(mask, View::Whole);
        let op = STORES[vars.len() - 1][element as usize];
        self.asm.push(op, vec![Operand::List(list, size), guard, to]);
    }

    /// Consecutive elements in lanes of their own size.
    pub(super) fn load_lanes(&mut self, size: Size, mask: Var, from: Operand) -> Var {
        self.emit_load(LOADS[0][size as usize], size, 1, Some(mask), from)[0]
    }

    pub(super) fn load(&mut self, access: &Access, size: Size) -> Var {
        let Access { stream, offset, .. } = *access;
        match self.record_stride(stream) {
            Some(0) => {
                let op =
                    extending(BROADCASTS, SIGNED_BROADCASTS, self.stream(stream).element, size);
                let from = Operand::Address(self.pointer(stream, offset, 0), Offset::Registers(0));
                self.emit_load(op, size, 1, self.mask(access), from)[0]
            }
            Some(stride) => {
                let field = offset % stride.abs();
                let record = Access { offset: offset - field, ..*access };
                self.load_records(&record, size, stride.unsigned_abs() as usize)[field as usize]
            }
            None => self.gather(self.scattered(access, size)),
        }
    }

    /// The stride, the size of the lanes that the instruction works on, and its mask. Only the
    /// instructions for single fields extend and truncate, so the others use a part of their lanes.
    fn records(&mut self, access: &Access, size: Size, fields: usize) -> (i64, Size, Option<Var>) {
        let stride = self.record_stride(access.stream).expect("records have a short stride");
        let packed = if fields == 1 { size } else { self.element_size(access.stream) };
        let mut mask = self.mask(access);
        if stride < 0 {
            mask = mask.map(|mask| self.asm.plain(Rev, size, &[mask]));
        }
        for &narrower in Size::ALL[packed as usize..size as usize].iter().rev() {
            let (wide, none) = (mask.unwrap_or_else(|| self.asm.all(size)), self.asm.none());
            mask = Some(self.asm.plain(Uzp1, narrower, &[wide, none]));
        }
        (stride, packed, mask)
    }

    pub(super) fn load_records(&mut self, access: &Access, size: Size, fields: usize) -> Vec<Var> {
        let element = self.stream(access.stream).element;
        let (stride, packed, mask) = self.records(access, size, fields);
        let op = extending(LOADS[fields - 1], SIGNED_LOADS, element, packed);
        let from = self.records_address(access, size, stride);
        let mut vars = self.emit_load(op, packed, fields, mask, from);
        for var in &mut vars {
            for &narrow in &Size::ALL[packed as usize..size as usize] {
                *var = self.unpack(Half::Low, *var, narrow, element.is_signed());
            }
            if stride < 0 {
                *var = self.asm.plain(Rev, size, &[*var]);
            }
        }
        vars
    }

    pub(super) fn store(&mut self, access: &Access, value: Reg) {
        match self.record_stride(access.stream) {
            Some(-1 | 1) => self.store_records(access, &[value]),
            _ => self.scatter(self.scattered(access, self.size(value)), self.var(value)),
        }
    }

    pub(super) fn store_records(&mut self, access: &Access, fields: &[Reg]) {
        let (size, element) = (self.size(fields[0]), self.element_size(access.stream));
        let (stride, packed, mask) = self.records(access, size, fields.len());
        if stride > 1
            && mask.is_none()
            && let Some(woven) = self.narrow_into_records(fields)
        {
            for (index, var) in (0..).zip(woven) {
                let scaled = i64::from(access.first.0) * stride + index * size.lanes();
                let to = self.address(access.stream, access.offset, scaled, size.lanes(), 1);
                self.emit_store(element, size, &[var], None, to);
            }
            return;
        }
        let mut vars: Vec<Var> = fields.iter().map(|&field| self.var(field)).collect();
        for var in &mut vars {
            if stride < 0 {
                *var = self.asm.plain(Rev, size, &[*var]);
            }
            for &narrower in Size::ALL[packed as usize..size as usize].iter().rev() {
                *var = self.asm.plain(Uzp1, narrower, &[*var, *var]);
            }
        }
        let to = self.records_address(access, size, stride);
        self.emit_store(element, packed, &vars, mask, to);
    }

    pub(super) fn load_interleaved(&mut self, access: &Access, block: u32) -> Var {
        let (size, from) = (self.element_size(access.stream), self.block_address(access, block));
        self.emit_load(LOADS[0][size as usize], size, 1, self.mask(access), from)[0]
    }

    pub(super) fn store_interleaved(&mut self, access: &Access, block: u32, value: Reg) {
        let (size, to) = (self.element_size(access.stream), self.block_address(access, block));
        self.emit_store(size, size, &[self.var(value)], self.mask(access), to);
    }

    fn block_address(&mut self, access: &Access, block: u32) -> Operand {
        let fields = self.stream(access.stream).record_size().expect("it has records");
        let lanes = self.element_size(access.stream).lanes();
        let scaled = i64::from(access.first.0) * fields + i64::from(block) * lanes;
        self.address(access.stream, access.offset, scaled, lanes, 1)
    }

    /// An offset can be scaled only by the size of the access, so these count bytes.
    pub(super) fn gather_words(&mut self, table: TableId, indices: Reg) -> Var {
        let (size, mut offsets) = (self.size(indices), self.var(indices));
        let scale = Size::of(self.program.signature.tables[table.0].bits()) as i64;
        if scale > 0 {
            offsets =
                self.asm.vector(Lsl, size, vec![lanes(offsets, size), Operand::Integer(scale)]);
        }
        let from = indexed(self.table(table), offsets, size, Size::B);
        self.emit_load(LOADS[0][size as usize], size, 1, None, from)[0]
    }

    pub(super) fn look_up(&mut self, table: TableId, indices: Reg) -> Var {
        let (element, size) = (self.program.signature.tables[table.0], self.size(indices));
        let from = indexed(self.table(table), self.var(indices), size, Size::of(element.bits()));
        self.emit_load(extending(LOADS[0], SIGNED_LOADS, element, size), size, 1, None, from)[0]
    }

    fn scattered(&self, access: &Access, size: Size) -> Scattered {
        let Access { stream, offset, first, .. } = *access;
        Scattered { stream, offset, first: first.0.into(), size, mask: self.mask(access) }
    }

    /// Its two halves in wider lanes, if its own lanes cannot hold their offsets.
    fn split(&mut self, whole: Scattered) -> Option<[(Half, Scattered); 2]> {
        let least = match self.stream(whole.stream).stride {
            Stride::Constant(stride) if stride.unsigned_abs() < SHORT_STRIDE => Size::S,
            _ => Size::D,
        };
        (whole.size < least).then(|| {
            let size = whole.size.wider();
            [(Half::Low, 0), (Half::High, size.lanes())].map(|(half, skipped)| {
                let mask = whole.mask.map(|mask| self.unpack(half, mask, whole.size, false));
                (half, Scattered { first: whole.first + skipped, size, mask, ..whole })
            })
        })
    }

    fn scattered_address(&mut self, at: Scattered) -> Operand {
        let stride = lane_source(self.stride(at.stream), at.size);
        let offsets = self.asm.vector(Index, at.size, vec![Operand::Integer(0), stride]);
        let base = self.pointer(at.stream, at.offset, at.first);
        indexed(base, offsets, at.size, self.element_size(at.stream))
    }

    fn gather(&mut self, at: Scattered) -> Var {
        if let Some(halves) = self.split(at) {
            let halves = halves.map(|(_, part)| lanes(self.gather(part), at.size));
            return self.asm.vector(Uzp1, at.size, halves.into());
        }
        let op = extending(LOADS[0], SIGNED_LOADS, self.stream(at.stream).element, at.size);
        let from = self.scattered_address(at);
        self.emit_load(op, at.size, 1, at.mask, from)[0]
    }

    fn scatter(&mut self, at: Scattered, value: Var) {
        let Some(halves) = self.split(at) else {
            let to = self.scattered_address(at);
            return self.emit_store(self.element_size(at.stream), at.size, &[value], at.mask, to);
        };
        for (half, part) in halves {
            let value = self.unpack(half, value, at.size, false);
            self.scatter(part, value);
        }
    }
}

pub(super) fn indexed(base: Var, indices: Var, size: Size, element: Size) -> Operand {
    let offset = if size == Size::S { Offset::Words } else { Offset::Doublewords };
    Operand::Address(base, offset(indices, element))
}
