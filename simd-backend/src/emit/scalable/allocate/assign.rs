//! Finds a register or a slot for each bundle.

use std::cmp::Reverse;
use std::ops::Range;

use super::Role;
use super::bundles::Bundle;
use super::liveness::Life;
use crate::emit::scalable::machine::{Class, Place};

/// The registers of a class, best first. Those that a function must preserve come last, and the
/// predicates that can govern are kept for those that must. The platform owns x18, and the
/// compiler x19 and x29.
fn preference(class: Class) -> Vec<usize> {
    match class {
        Class::X => (0..16).chain(20..29).collect(),
        Class::Z => (0..8).chain(16..32).chain(8..16).collect(),
        Class::P => (8..16).chain(0..8).collect(),
    }
}

/// Which bundle holds a place at which points, in order.
#[derive(Clone, Default)]
struct Timeline(Vec<(Range<usize>, usize)>);

impl Timeline {
    fn during(&self, range: &Range<usize>) -> Range<usize> {
        let first = self.0.partition_point(|(held, _)| held.end <= range.start);
        first..first + self.0[first..].partition_point(|(held, _)| held.start < range.end)
    }

    fn is_free(&self, life: &Life) -> bool {
        life.0.iter().all(|range| self.during(range).is_empty())
    }

    fn hold(&mut self, life: &Life, bundle: usize) {
        for range in &life.0 {
            self.0.insert(self.during(range).start, (range.clone(), bundle));
        }
    }
}

struct Assignment<'a> {
    bundles: &'a [Bundle],
    /// What it costs to keep each bundle in memory, for each point that this frees.
    worth: Vec<f64>,
    registers: [Vec<Timeline>; 3],
    slots: [Vec<Timeline>; 3],
    preferences: [Vec<usize>; 3],
    places: Vec<Option<Place>>,
}

impl Assignment<'_> {
    fn candidates(&self, bundle: usize) -> impl Iterator<Item = usize> {
        let Bundle { class, allowed, .. } = self.bundles[bundle];
        let all = self.preferences[class as usize].iter().copied();
        all.filter(move |first| allowed >> first & 1 != 0)
    }

    fn take(&mut self, bundle: usize, first: usize) {
        let Bundle { class, strands, .. } = &self.bundles[bundle];
        for (timeline, strand) in self.registers[*class as usize][first..].iter_mut().zip(strands) {
            timeline.hold(&strand.life, bundle);
        }
        self.places[bundle] = Some(Place::Register(*class, first));
    }

    fn take_free(&mut self, bundle: usize) -> bool {
        let Bundle { class, strands, .. } = &self.bundles[bundle];
        let free = self.candidates(bundle).find(|&first| {
            let mut pairs = self.registers[*class as usize][first..].iter().zip(strands);
            pairs.all(|(timeline, strand)| timeline.is_free(&strand.life))
        });
        free.map(|first| self.take(bundle, first)).is_some()
    }

    /// The bundles in the way of `bundle` at `first`, if each is worth less than it.
    fn lesser_rivals(&self, bundle: usize, first: usize) -> Option<Vec<usize>> {
        let Bundle { class, strands, .. } = &self.bundles[bundle];
        let mut rivals = Vec::new();
        for (timeline, strand) in self.registers[*class as usize][first..].iter().zip(strands) {
            for range in &strand.life.0 {
                for &(_, rival) in &timeline.0[timeline.during(range)] {
                    if self.worth[rival] >= self.worth[bundle] {
                        return None;
                    }
                    rivals.push(rival);
                }
            }
        }
        rivals.sort_unstable();
        rivals.dedup();
        Some(rivals)
    }

    /// Takes the register whose holders are worth least, and offers them what is free.
    fn evict_for(&mut self, bundle: usize) {
        let options = self.candidates(bundle).filter_map(|first| {
            let rivals = self.lesser_rivals(bundle, first)?;
            Some((rivals.iter().map(|&rival| self.worth[rival]).sum::<f64>(), first, rivals))
        });
        let Some((_, first, rivals)) = options.min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        for &rival in &rivals {
            if let Some(Place::Register(class, first)) = self.places[rival].take() {
                let held = first..first + self.bundles[rival].strands.len();
                for timeline in &mut self.registers[class as usize][held] {
                    timeline.0.retain(|&(_, holder)| holder != rival);
                }
            }
        }
        self.take(bundle, first);
        for rival in rivals {
            self.take_free(rival);
        }
    }

    fn take_slot(&mut self, bundle: usize) {
        let Bundle { class, strands, .. } = &self.bundles[bundle];
        let (slots, life) = (&mut self.slots[*class as usize], &strands[0].life);
        let slot = slots.iter().position(|slot| slot.is_free(life)).unwrap_or_else(|| {
            slots.push(Timeline::default());
            slots.len() - 1
        });
        slots[slot].hold(life, bundle);
        self.places[bundle] = Some(Place::Slot(*class, slot));
    }
}

fn worth(bundle: &Bundle, roles: &[Role]) -> f64 {
    let vars = || bundle.strands.iter().flat_map(|strand| &strand.vars);
    if vars().all(|var| roles[var.0] == Role::Temporary) {
        return f64::INFINITY;
    }
    let ranges = bundle.strands.iter().flat_map(|strand| &strand.life.0);
    let density = bundle.traffic / ranges.map(|range| range.len()).sum::<usize>() as f64;
    if vars().all(|var| matches!(roles[var.0], Role::Constant(_))) {
        density / 2.0
    } else {
        density
    }
}

/// The place of each bundle's first strand, or `None` for those that must be spilled.
pub fn assign(bundles: &[Bundle], roles: &[Role]) -> Vec<Option<Place>> {
    let mut assignment = Assignment {
        bundles,
        worth: bundles.iter().map(|bundle| worth(bundle, roles)).collect(),
        registers: std::array::from_fn(|_| vec![Timeline::default(); 32]),
        slots: Default::default(),
        preferences: [Class::X, Class::Z, Class::P].map(preference),
        places: vec![None; bundles.len()],
    };
    // Lists are the hardest to fit. For the rest, the order of birth wastes no register.
    let mut order: Vec<usize> = (0..bundles.len()).collect();
    order.sort_by_cached_key(|&bundle| {
        let strands = &bundles[bundle].strands;
        (Reverse(strands.len()), strands[0].life.0[0].start)
    });
    for bundle in order {
        if roles[bundles[bundle].strands[0].vars[0].0] == Role::Memory {
            assignment.take_slot(bundle);
        } else if !assignment.take_free(bundle) {
            assignment.evict_for(bundle);
        }
    }
    assignment.places
}
