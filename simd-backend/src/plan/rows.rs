//! Neighbouring elements of one iteration, at any stride: a *row*. Each is one load or one store,
//! and zips transpose the rows of a step into a register for each of their elements.
//!
//! ```text
//! a0 b0 c0 d0      a0 a2 b0 b2      a0 a1 a2 a3
//! a1 b1 c1 d1  ->  c0 c2 d0 d2  ->  b0 b1 b2 b3
//! a2 b2 c2 d2      a1 a3 b1 b3      c0 c1 c2 c3
//! a3 b3 c3 d3      c1 c3 d1 d3      d0 d1 d2 d3
//! ```

use std::collections::BTreeMap;
use std::ops::Range;

use super::builder::Depth;
use super::memory::is_record_stride;
use super::{Idiom, Planner};
use crate::ir::{FastMap, Kernel, Op, Store, StreamId, Stride, Ty};
use crate::vector::{BLOCK_BYTES, Half, Inst, Permutation, Place, Reg, RegTy, Rows, Stmt};

/// The runs of two or more among some offsets of a stream, cut to fit a block.
fn runs(kernel: &Kernel, stream: StreamId, mut offsets: Vec<i64>) -> Vec<Range<i64>> {
    let stream = &kernel.signature.streams[stream.0];
    if matches!(stream.stride, Stride::Constant(-1..=1)) || is_record_stride(stream.stride) {
        return Vec::new();
    }
    offsets.sort_unstable();
    let lanes = BLOCK_BYTES / stream.element.bytes() as usize;
    let runs = offsets.chunk_by(|a, b| a + 1 == *b).flat_map(|run| run.chunks(lanes));
    runs.filter(|run| run.len() > 1).map(|run| run[0]..run[0] + run.len() as i64).collect()
}

/// The row of each load that has neighbours.
pub(super) fn loaded_rows(kernel: &Kernel) -> FastMap<(StreamId, i64), Range<i64>> {
    let mut offsets = BTreeMap::<_, Vec<_>>::new();
    for value in kernel.live_values() {
        if let Op::Load(stream, offset) = kernel.graph[value].op {
            offsets.entry(stream).or_default().push(offset);
        }
    }
    let mut rows = FastMap::default();
    for (stream, offsets) in offsets {
        for run in runs(kernel, stream, offsets) {
            rows.extend(run.clone().map(|offset| ((stream, offset), run.clone())));
        }
    }
    rows
}

impl Planner<'_> {
    pub(super) fn row_around(&self, stream: StreamId, offset: i64) -> Option<Range<i64>> {
        self.facts.rows.get(&(stream, offset)).filter(|_| !self.machine.is_scalable()).cloned()
    }

    /// How many of a part's iterations each block has, and how many blocks have any.
    fn filling(&self, element: Ty) -> (u32, u32) {
        let present = self.step.shape.lanes.min(self.machine.lanes(element.bits()));
        let each = present.min(BLOCK_BYTES as u32 / element.bytes());
        (each, present / each)
    }

    /// One part of a load that lies in `row`.
    pub(super) fn load_in_row(
        &mut self,
        depth: Depth,
        (stream, offset): (StreamId, i64),
        row: Range<i64>,
        part: u32,
    ) -> Reg {
        self.idioms.insert(Idiom::Transpose);
        let element = self.kernel.signature.streams[stream.0].element;
        let (size, (each, blocks)) = (element.bytes(), self.filling(element));
        let key = (stream, row.start, part);
        if !self.step.rows.contains_key(&key) {
            let first = self.first_lane(element.bits(), part).0;
            let load = |lane| {
                let place = |block| Place {
                    iteration: first + block * each + lane,
                    byte: row.start * i64::from(size),
                };
                let (places, bytes) =
                    ((0..blocks).map(place).collect(), row.clone().count() as u32);
                let load = Inst::LoadRows(Rows { stream, places, bytes: bytes * size });
                self.code.emit_within(depth, load, RegTy::Vector(element))
            };
            let rows = (0..each).map(load).collect();
            let columns = self.transpose(rows);
            self.step.rows.insert(key, columns);
        }
        let (lanes, position) = (BLOCK_BYTES as u32 / size, (offset - row.start) as u32 * each);
        let columns = self.step.rows[&key][(position / lanes) as usize];
        match position % lanes {
            0 => columns,
            start => self.permute(Permutation::Slide(lanes - start), columns, columns),
        }
    }

    /// Takes the stores that make up rows, and gives the statements for them.
    pub(super) fn store_rows(&mut self, stores: &mut Vec<Store>) -> Vec<Stmt> {
        let mut plain = BTreeMap::<_, BTreeMap<_, _>>::new();
        for store in stores.iter().filter(|it| it.mask.is_none() && !self.machine.is_scalable()) {
            plain.entry(store.stream).or_default().insert(store.offset, store.value);
        }
        let mut stmts = Vec::new();
        for (stream, values) in plain {
            let bits = self.kernel.signature.streams[stream.0].element.bits();
            for row in runs(self.kernel, stream, values.keys().copied().collect()) {
                self.idioms.insert(Idiom::Transpose);
                self.narrowest = self.narrowest.min(bits);
                stores.retain(|store| store.stream != stream || !row.contains(&store.offset));
                for part in self.parts(bits) {
                    let column = |offset| self.stored(stream, offset, values[&offset], part);
                    let columns = row.clone().map(column).collect();
                    stmts.extend(self.store_columns((stream, row.start), columns, part));
                }
            }
        }
        stmts
    }

    fn store_columns(
        &mut self,
        (stream, offset): (StreamId, i64),
        mut columns: Vec<Reg>,
        part: u32,
    ) -> Vec<Stmt> {
        let element = self.kernel.signature.streams[stream.0].element;
        let (size, (each, blocks)) = (element.bytes(), self.filling(element));
        let bytes = columns.len() as u32 * size;
        columns.resize(columns.len().next_power_of_two(), columns[0]);
        let (rows, first) = (self.transpose(columns), self.first_lane(element.bits(), part).0);
        let store = |lane: u32| {
            let (position, block) = (lane % each * bytes.next_power_of_two(), BLOCK_BYTES as u32);
            let place = Place { iteration: first + lane, byte: offset * i64::from(size) };
            let start = lane / each * block + position % block;
            Stmt::StoreRow { stream, place, bytes, start, value: rows[(position / block) as usize] }
        };
        (0..each * blocks).map(store).collect()
    }

    /// Within each block, the first lanes of a power of two of registers, then their second….
    fn transpose(&mut self, mut regs: Vec<Reg>) -> Vec<Reg> {
        for _ in 0..regs.len().ilog2() {
            let (firsts, seconds) = regs.split_at(regs.len() / 2);
            let zipped = firsts.iter().zip(seconds).flat_map(|(&a, &b)| {
                [Half::Low, Half::High].map(|half| self.permute(Permutation::Zip(half), a, b))
            });
            regs = zipped.collect();
        }
        regs
    }
}
