//! Decides which positions, and so which remarks and instructions, belong to a source loop.

use std::ops::Range;

use super::Location;
use super::remark::{Kind, Remark};
use crate::assembly::Instruction;

/// The positions that answer for one loop.
pub struct Scope<'a> {
    included: Vec<&'a Range<Location>>,
    excluded: Vec<&'a Range<Location>>,
}

impl<'a> Scope<'a> {
    /// `regions` are those of all reported loops.
    pub fn new(
        own: &'a Range<Location>,
        is_nest: bool,
        regions: &'a [Range<Location>],
        remarks: &[Remark],
    ) -> Self {
        let mut inner = Vec::from_iter(regions.iter().filter(|region| encloses(own, region)));
        if !is_nest {
            return Self { included: vec![own], excluded: inner };
        }
        // LLVM takes only innermost loops, so those that are still loops answer for a nest. What it
        // says of an outer one is about a copy for when the inner one has no iteration.
        inner.retain(|region| {
            let kinds = || remarks.iter().filter(|it| it.location.is_in(region)).map(|it| it.kind);
            !regions.iter().any(|other| encloses(region, other))
                && kinds().next().is_some()
                && kinds().all(|kind| kind != Kind::CompletelyUnrolled)
        });
        Self { included: if inner.is_empty() { vec![own] } else { inner }, excluded: Vec::new() }
    }

    pub fn owns(&self, at: Location) -> bool {
        let holds = |regions: &[&Range<Location>]| regions.iter().any(|it| at.is_in(it));
        holds(&self.included) && !holds(&self.excluded)
    }

    /// Whether these instructions of a machine loop are this loop's.
    pub fn owns_most(&self, body: &[&Instruction]) -> bool {
        let places = || body.iter().filter_map(|instruction| instruction.location);
        // A loop that unrolls completely may make up most of the loop around it.
        let closes = body.last().and_then(|jump| jump.location);
        closes.is_none_or(|at| self.owns(at))
            && places().filter(|&at| self.owns(at)).count() * 2 > places().count()
    }
}

pub fn encloses(outer: &Range<Location>, inner: &Range<Location>) -> bool {
    outer != inner && outer.start <= inner.start && inner.end <= outer.end
}
