//! Where each variable holds a value that is still needed.
//!
//! Instruction `i` reads at point `2i` and writes at point `2i + 1`.

use std::ops::Range;

use crate::emit::scalable::machine::{Code, Inst, Op};
use crate::ir::FastMap;

/// Sorted ranges of points that do not touch.
#[derive(Clone, Debug, Default)]
pub struct Life(pub Vec<Range<usize>>);

impl Life {
    pub fn contains(&self, point: usize) -> bool {
        self.0.iter().any(|range| range.contains(&point))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().any(|range| {
            let next = other.0.partition_point(|other| other.end <= range.start);
            other.0.get(next).is_some_and(|other| other.start < range.end)
        })
    }

    pub fn absorb(&mut self, other: Self) {
        self.0.extend(other.0);
        self.normalise();
    }

    fn normalise(&mut self) {
        self.0.sort_unstable_by_key(|range| range.start);
        self.0.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
    }
}

struct Block {
    insts: Range<usize>,
    predecessors: Vec<usize>,
}

fn blocks(insts: &[Inst]) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut labelled = FastMap::default();
    for (index, inst) in insts.iter().enumerate() {
        let previous = index.checked_sub(1).map(|previous| &insts[previous]);
        if inst.op == Op::Label || previous.is_none_or(|previous| previous.op == Op::Branch) {
            let above = previous.filter(|inst| inst.falls_through()).map(|_| blocks.len() - 1);
            blocks.push(Block { insts: index..index, predecessors: above.into_iter().collect() });
        }
        let current = blocks.len() - 1;
        blocks[current].insts.end += 1;
        if inst.op == Op::Label {
            labelled.insert(inst.label(), current);
        }
    }
    for block in 0..blocks.len() {
        let last = &insts[blocks[block].insts.end - 1];
        if last.op == Op::Branch {
            blocks[labelled[&last.label()]].predecessors.push(block);
        }
    }
    blocks
}

/// The life of each variable, found by walking back from each read to the writes that reach it.
pub fn lives(code: &Code) -> Vec<Life> {
    let blocks = blocks(&code.insts);
    let mut writes = vec![Vec::new(); code.classes.len()];
    let mut reads = vec![Vec::new(); code.classes.len()];
    for (block, Block { insts, .. }) in blocks.iter().enumerate() {
        for index in insts.clone() {
            let inst = &code.insts[index];
            inst.each_result(|var| writes[var.0].push(2 * index + 1));
            inst.each_source(|var| {
                // A copy of the tied source into the result may come first, and must spare the rest.
                let outlasts_write = inst.tied.is_some_and(|tied| tied != var);
                reads[var.0].push((block, 2 * index + 1, usize::from(outlasts_write)));
            });
        }
    }

    let mut last_visitor = vec![usize::MAX; blocks.len()];
    let life = |(var, (mut pending, writes)): (usize, (Vec<_>, Vec<usize>))| {
        let mut life = Life(writes.iter().map(|&write| write..write + 1).collect());
        while let Some((block, end, extra)) = pending.pop() {
            let Block { insts, predecessors } = &blocks[block];
            let earlier = &writes[..writes.partition_point(|&write| write < end)];
            match earlier.last() {
                Some(&write) if write >= 2 * insts.start => life.0.push(write..end + extra),
                _ => {
                    life.0.push(2 * insts.start..end + extra);
                    if std::mem::replace(&mut last_visitor[block], var) != var {
                        let end_of = |&block: &usize| (block, 2 * blocks[block].insts.end, 0);
                        pending.extend(predecessors.iter().map(end_of));
                    }
                }
            }
        }
        life.normalise();
        life
    };
    reads.into_iter().zip(writes).enumerate().map(life).collect()
}
