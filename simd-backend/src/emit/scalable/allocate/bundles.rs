//! Groups the variables that must, or had better, be given registers together.

use std::cmp::Reverse;

use super::Role;
use super::liveness::{self, Life};
use crate::emit::scalable::machine::{Class, Code, Operand, Var};

const GOVERNING: u32 = 0x00ff;
const COUNTERS: u32 = 0xff00;

/// The variables that share one register. Their lives do not overlap.
#[derive(Clone, Debug, Default)]
pub struct Strand {
    pub vars: Vec<Var>,
    pub life: Life,
}

/// Strands that take consecutive registers; mostly just one.
#[derive(Clone, Debug)]
pub struct Bundle {
    pub class: Class,
    pub strands: Vec<Strand>,
    /// A bit for each register that the first strand may take.
    pub allowed: u32,
    /// How often its variables are read and written, by their instructions' heat.
    pub traffic: f64,
}

struct Grouping {
    bundles: Vec<Bundle>,
    /// The bundle and the strand of each variable.
    homes: Vec<(usize, usize)>,
}

impl Grouping {
    fn bundle(&mut self, var: Var) -> &mut Bundle {
        &mut self.bundles[self.homes[var.0].0]
    }

    /// Moves all of `from` into `into`, from its strand `shift` on.
    fn merge(&mut self, into: usize, from: usize, shift: usize) {
        let strands = std::mem::take(&mut self.bundles[from].strands);
        let Bundle { allowed, traffic, .. } = self.bundles[from];
        let bundle = &mut self.bundles[into];
        bundle.allowed &= if shift == 0 { allowed } else { allowed >> shift };
        bundle.traffic += traffic;
        for (index, strand) in (shift..).zip(strands) {
            if index == bundle.strands.len() {
                bundle.strands.push(Strand::default());
            }
            strand.vars.iter().for_each(|var| self.homes[var.0] = (into, index));
            bundle.strands[index].vars.extend(strand.vars);
            bundle.strands[index].life.absorb(strand.life);
        }
    }

    fn join_list(&mut self, list: &[Var], alignment: usize) {
        let first = self.homes[list[0].0].0;
        for (shift, var) in list.iter().enumerate().skip(1) {
            self.merge(first, self.homes[var.0].0, shift);
        }
        let starts = (0..=32 - list.len()).step_by(alignment);
        self.bundles[first].allowed &= starts.map(|start| 1 << start).sum::<u32>();
    }

    /// Gives both one register, if nothing forbids it.
    fn coalesce(&mut self, a: Var, b: Var) {
        let mut pair = [self.homes[a.0], self.homes[b.0]];
        let size = |&(bundle, strand): &(usize, usize)| {
            let strands = &self.bundles[bundle].strands;
            (strands.len(), strands[strand].vars.len())
        };
        if size(&pair[0]) < size(&pair[1]) {
            pair.swap(0, 1);
        }
        let [(into, into_strand), (from, from_strand)] = pair;
        let (large, small) = (&self.bundles[into], &self.bundles[from]);
        let Some(shift) = into_strand.checked_sub(from_strand) else { return };
        let mut facing = small.strands.iter().zip(&large.strands[shift..]);
        if into != from
            && shift + small.strands.len() <= large.strands.len()
            && large.allowed & (small.allowed >> shift) != 0
            && !facing.any(|(a, b)| a.life.overlaps(&b.life))
        {
            self.merge(into, from, shift);
        }
    }
}

/// The bundles of all variables that the code mentions.
pub fn bundles(code: &Code, roles: &[Role]) -> Vec<Bundle> {
    let alone = |(index, life): (usize, Life)| Bundle {
        class: code.classes[index],
        strands: vec![Strand { vars: vec![Var(index)], life }],
        allowed: u32::MAX,
        traffic: 0.0,
    };
    let mut grouping = Grouping {
        bundles: liveness::lives(code).into_iter().enumerate().map(alone).collect(),
        homes: (0..code.classes.len()).map(|var| (var, 0)).collect(),
    };

    let mut copies = Vec::new();
    for inst in &code.insts {
        let frequency = 8_f64.powi(inst.heat as i32);
        inst.each_result(|var| grouping.bundle(var).traffic += frequency);
        inst.each_source(|var| grouping.bundle(var).traffic += frequency);
        for operand in &inst.operands {
            match operand {
                Operand::Guard(var, _) => grouping.bundle(*var).allowed &= GOVERNING,
                Operand::Counter(var, _) => grouping.bundle(*var).allowed &= COUNTERS,
                Operand::List(list, _) => grouping.join_list(list, 1),
                Operand::AlignedList(list, _) => grouping.join_list(list, list.len()),
                _ => {}
            }
        }
        // A MOVPRFX costs less than a copy, so copies choose first.
        copies.extend(inst.as_copy().map(|pair| (Reverse((inst.heat, true)), pair)));
        let tie = inst.tied.and_then(|tied| Some((inst.result()?, tied)));
        copies.extend(tie.map(|pair| (Reverse((inst.heat, false)), pair)));
    }
    copies.sort_by_key(|&(priority, _)| priority);
    for (_, (a, b)) in copies {
        if roles[a.0] != Role::Memory && roles[b.0] != Role::Memory {
            grouping.coalesce(a, b);
        }
    }
    let is_mentioned = |strand: &Strand| !strand.life.0.is_empty();
    grouping.bundles.retain(|bundle| bundle.strands.first().is_some_and(is_mentioned));
    grouping.bundles
}
