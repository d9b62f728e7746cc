//! Records with more fields than a structure load has: whole loads and stores, and permutes.
//!
//! With `g` the greatest common divisor of the fields and the lanes of a block, `g` neighbouring
//! fields make a *group*. The groups of a record and those of a block are then coprime, so each
//! group of a record occupies every place in a block once. Blends collect it, one shuffle sorts it,
//! and unzips split it into its fields. With six fields in blocks of four lanes:
//!
//! ```text
//! a0 b0 c0 d0 | e0 f0 a1 b1 | c1 d1 e1 f1   ->   a0 b0 a1 b1  ┐   a0 a1 a2 a3
//! a2 b2 c2 d2 | e2 f2 a3 b3 | c3 d3 e3 f3   ->   a2 b2 a3 b3  ┘   b0 b1 b2 b3
//! ```
//!
//! A scalable target has only the unzips, and so needs a power of two of fields.

use std::array::from_fn;

use super::Planner;
use super::builder::{BODY, Depth};
use super::memory::StoreGroup;
use crate::ir::{MAX_RECORD, Op, StreamId, Stride, Ty};
use crate::vector::{Access, BLOCK_BYTES, Extent, Half, Inst, Permutation, Reg, RegTy, Stmt};

/// With fewer of their narrow fields in use than one in this many, records are read lane by lane.
const SPARSEST: usize = 8;

/// How records lie in a *run*: the fewest blocks that hold whole ones.
#[derive(Clone, Copy)]
struct Layout {
    element: Ty,
    /// The fields of a group.
    group: usize,
    /// The groups of a record, and the blocks of a run.
    groups: usize,
}

impl Layout {
    /// Where in a run a byte of a group's sorted block is.
    fn position(self, group: usize, byte: usize) -> usize {
        let size = self.group * self.element.bytes() as usize;
        (byte / size * self.groups + group) * size + byte % size
    }

    /// The inverse of [`Self::position`], but for the group.
    fn sorted_byte(self, position: usize) -> usize {
        let size = self.group * self.element.bytes() as usize;
        position / (size * self.groups) * size + position % size
    }

    /// The field to which a byte of a run belongs.
    fn field(self, position: usize) -> usize {
        position / self.element.bytes() as usize % (self.group * self.groups)
    }
}

impl Planner<'_> {
    /// Whether permutes can take a stream's records apart.
    pub(super) fn can_permute(&self, stream: StreamId) -> bool {
        let stream = &self.kernel.signature.streams[stream.0];
        stream.record_size().is_some_and(|size| {
            stream.stride == Stride::Constant(size)
                && (size.count_ones() == 1 || !self.machine.is_scalable())
        })
    }

    /// Whether they should, for the kernel's loads.
    pub(super) fn permutes_loads(&self, id: StreamId) -> bool {
        let stream = &self.kernel.signature.streams[id.0];
        // Zips take narrow lanes apart in half the instructions that AVX2's unzips do.
        let is_transposed = |size: i64| {
            let bytes = size as usize * stream.element.bytes() as usize;
            self.machine.target.has_blocks()
                && stream.element.bits() < 32
                && bytes.is_multiple_of(BLOCK_BYTES)
                && (0..size).all(|offset| self.row_around(id, offset).is_some())
        };
        let pays = |size: i64| {
            size > MAX_RECORD
                && !is_transposed(size)
                && (stream.element.bits() >= 32 || size as usize <= SPARSEST * self.loads_from(id))
        };
        self.can_permute(id) && stream.record_size().is_some_and(pays)
    }

    /// Whether they should, for these stores. A structure store that leaves out a field would first
    /// have to load it, where a blend takes no records apart.
    pub(super) fn permutes_stores(&self, group: &StoreGroup) -> bool {
        let StoreGroup { stream, mask, ref fields, .. } = *group;
        let is_scalable = self.machine.is_scalable();
        let only_blends = || !is_scalable && fields.contains(&None) && self.loads_from(stream) == 0;
        self.can_permute(stream)
            && (fields.len() as i64 > MAX_RECORD || only_blends())
            && (mask.is_none() || is_scalable)
            && !self.is_partial(self.kernel.signature.streams[stream.0].element.bits())
    }

    fn loads_from(&self, stream: StreamId) -> usize {
        let is_own = |&value: &_| matches!(self.graph[value].op, Op::Load(own, _) if own == stream);
        self.graph.values().filter(is_own).count()
    }

    fn layout(&self, stream: StreamId) -> Layout {
        let stream = &self.kernel.signature.streams[stream.0];
        let fields = stream.record_size().expect("it has records") as usize;
        let lanes = BLOCK_BYTES / stream.element.bytes() as usize;
        let group = match self.machine.is_scalable() {
            true => fields,
            false => lanes.min(1 << fields.trailing_zeros()),
        };
        Layout { element: stream.element, group, groups: fields / group }
    }

    /// A register for each field of the records.
    pub(super) fn load_and_permute(&mut self, depth: Depth, access: Access) -> Vec<Reg> {
        let layout = self.layout(access.stream);
        let blocks: Vec<Reg> = (0..)
            .zip(self.block_accesses(access, layout))
            .map(|(block, access)| self.load_block(depth, access, block, layout))
            .collect();
        let mut fields = Vec::new();
        for group in 0..layout.groups {
            let sorted = blocks.chunks(layout.groups).map(|run| self.collect(run, group, layout));
            let sorted = sorted.collect();
            fields.extend(self.unzip(sorted));
        }
        fields
    }

    /// The statements that store these fields. The others keep their values.
    pub(super) fn permute_and_store(
        &mut self,
        access: Access,
        fields: &[Option<Reg>],
    ) -> Vec<Stmt> {
        let layout = self.layout(access.stream);
        let sorted: Vec<_> = fields.chunks(layout.group).map(|group| self.zip(group)).collect();
        let mut stmts = Vec::new();
        for (block, access) in self.block_accesses(access, layout).into_iter().enumerate() {
            let run: Vec<_> =
                sorted.iter().map(|runs| Some(runs.as_ref()?[block / layout.groups])).collect();
            let start = block % layout.groups * BLOCK_BYTES;
            let groups: [_; BLOCK_BYTES] = from_fn(|byte| {
                let field = layout.field(start + byte);
                fields[field].map(|_| field / layout.group)
            });
            let new = if self.machine.is_scalable() {
                run[0]
            } else if groups.iter().any(Option::is_some) {
                let old = groups
                    .contains(&None)
                    .then(|| self.load_block(BODY, access, block as u32, layout));
                Some(self.assemble(&run, groups, old, start, layout))
            } else {
                None
            };
            stmts.extend(new.map(|new| Stmt::StoreInterleaved(access, block as u32, new)));
        }
        stmts
    }

    /// The access of each block. A mask of iterations becomes one of elements.
    fn block_accesses(&mut self, access: Access, layout: Layout) -> Vec<Access> {
        let count = layout.group * layout.groups;
        let Extent::Masked(mask) = access.extent else { return vec![access; count] };
        let masks = self.zip(&vec![Some(mask); count]).into_iter().flatten();
        masks.map(|mask| Access { extent: Extent::Masked(mask), ..access }).collect()
    }

    fn load_block(&mut self, depth: Depth, access: Access, block: u32, layout: Layout) -> Reg {
        let load = Inst::LoadInterleaved(access, block);
        self.code.emit_within(depth, load, RegTy::Vector(layout.element))
    }

    /// One group of each record of a run, in order.
    fn collect(&mut self, run: &[Reg], group: usize, layout: Layout) -> Reg {
        let positions: [_; BLOCK_BYTES] = from_fn(|byte| layout.position(group, byte));
        let source = |position| (run[position / BLOCK_BYTES], position % BLOCK_BYTES);
        if self.machine.is_scalable() {
            return run[0];
        } else if let Some(joined) = self.join_halves(positions.map(source)) {
            return joined;
        }
        let mut all = None;
        for (start, &block) in (0..).step_by(BLOCK_BYTES).zip(run) {
            let holds = |byte| positions.contains(&(start + byte));
            if (0..BLOCK_BYTES).any(holds) {
                all = Some(self.blend(all, block, holds));
            }
        }
        let all = all.expect("a run has every group");
        self.shuffle(all, positions.map(|position| position % BLOCK_BYTES))
    }

    /// The block of a run from byte `start` on. Each of its bytes is of one of the `sorted` groups,
    /// or else `old`.
    fn assemble(
        &mut self,
        sorted: &[Option<Reg>],
        groups: [Option<usize>; BLOCK_BYTES],
        old: Option<Reg>,
        start: usize,
        layout: Layout,
    ) -> Reg {
        let sources: [_; BLOCK_BYTES] =
            from_fn(|byte| match groups[byte].and_then(|group| sorted[group]) {
                Some(reg) => (reg, layout.sorted_byte(start + byte)),
                None => (old.expect("a block with gaps is loaded"), byte),
            });
        if let Some(joined) = self.join_halves(sources) {
            return joined;
        }
        let mut new = old;
        for (group, &sorted) in sorted.iter().enumerate() {
            let Some(sorted) = sorted.filter(|_| groups.contains(&Some(group))) else { continue };
            // One shuffle serves all the blocks of the run.
            let mut spread = [0; BLOCK_BYTES];
            (0..BLOCK_BYTES)
                .for_each(|byte| spread[layout.position(group, byte) % BLOCK_BYTES] = byte);
            let spread = self.shuffle(sorted, spread);
            new = Some(self.blend(new, spread, |byte| groups[byte] == Some(group)));
        }
        new.expect("the block has a field")
    }

    /// These bytes of these registers, if they are a half of one and then a half of another.
    fn join_halves(&mut self, sources: [(Reg, usize); BLOCK_BYTES]) -> Option<Reg> {
        let [(a, _), .., (b, _)] = sources;
        let bytes = sources.map(|(reg, byte)| (byte + BLOCK_BYTES * usize::from(reg != a)) as u8);
        let permutation = Permutation::Bytes(bytes);
        let is_join =
            sources.iter().all(|&(reg, _)| reg == a || reg == b) && permutation.halves().is_some();
        is_join.then(|| self.permute(permutation, a, b))
    }

    /// The fields of the records in a power of two of registers, of which there are as many.
    fn unzip(&mut self, regs: Vec<Reg>) -> Vec<Reg> {
        if regs.len() == 1 {
            return regs;
        }
        let [even, odd] = [Permutation::Even, Permutation::Odd].map(|which| {
            let halves = regs.chunks(2).map(|pair| self.permute(which, pair[0], pair[1])).collect();
            self.unzip(halves)
        });
        even.into_iter().zip(odd).flat_map(<[Reg; 2]>::from).collect()
    }

    /// The inverse of [`Self::unzip`], unless all fields are missing. Those that are get any value.
    fn zip(&mut self, fields: &[Option<Reg>]) -> Option<Vec<Reg>> {
        if let [only] = *fields {
            return only.map(|only| vec![only]);
        }
        let [even, odd] = [0, 1]
            .map(|first| self.zip(&Vec::from_iter(fields[first..].iter().copied().step_by(2))));
        let (even, odd) = (even.clone().or(odd.clone())?, odd.or(even)?);
        let pairs = even.into_iter().zip(odd).flat_map(|(a, b)| {
            [Half::Low, Half::High].map(|half| self.permute(Permutation::Zip(half), a, b))
        });
        Some(pairs.collect())
    }

    pub(super) fn permute(&mut self, permutation: Permutation, a: Reg, b: Reg) -> Reg {
        self.code.emit(Inst::Permute(permutation, a, b), self.code.reg_ty(a))
    }

    fn shuffle(&mut self, a: Reg, sources: [usize; BLOCK_BYTES]) -> Reg {
        if sources == from_fn(|byte| byte) {
            return a;
        }
        self.permute(Permutation::Bytes(sources.map(|source| source as u8)), a, a)
    }

    /// `new` in the bytes that it `takes`, and `old` in the others if there is one.
    fn blend(&mut self, old: Option<Reg>, new: Reg, takes: impl Fn(usize) -> bool) -> Reg {
        let sources = from_fn(|byte| (byte + BLOCK_BYTES * usize::from(takes(byte))) as u8);
        old.map_or(new, |old| self.permute(Permutation::Bytes(sources), old, new))
    }
}
