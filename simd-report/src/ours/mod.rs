//! What the macro makes of a function.

mod asker;
mod blockers;
mod kernels;
mod planned;
mod trial;

use std::ops::Range;

pub use asker::Asker;
pub use kernels::Kernels;
pub use planned::Planned;
use quote::quote;
use serde::{Deserialize, Serialize};
pub use trial::Trial;

use crate::model::Refusal;
use crate::source::{File, Function};

/// How a package depends on simd-core.
#[derive(Clone, Deserialize, Hash, Serialize)]
pub struct Dependency {
    /// As its code spells it.
    pub name: String,
    /// The `cfg` under which it is there, unless it always is.
    pub condition: Option<String>,
    pub has_complex: bool,
}

/// A function that has loops.
pub struct Finding<'a> {
    pub file_number: usize,
    pub file: &'a File,
    pub function: &'a Function,
    pub loops: Vec<Loop>,
    /// Whether the attribute that it lacks would need that option.
    pub is_best_effort: bool,
    /// Whether rustc has taken that attribute.
    pub is_confirmed: bool,
}

#[derive(Default)]
pub struct Loop {
    pub bytes: Range<usize>,
    /// Empty if the macro takes it.
    pub blockers: Vec<Refusal>,
    /// The bytes of the first, if they are in the loop.
    fault: Option<Range<usize>>,
    is_uncounted: bool,
    is_hopeless: bool,
    /// Whether the macro takes it, and rustc then objects.
    pub needs_scalar: bool,
    /// How many kernels it has. `plans` describes the first that serves long loops.
    pub kernels: usize,
    pub guards: Vec<String>,
    /// Those of the architecture being built first, and the best of each architecture first.
    pub plans: Vec<Planned>,
}

impl Loop {
    fn is_taken(&self) -> bool {
        self.blockers.is_empty()
    }
}

impl<'a> Finding<'a> {
    /// `None` if it has no loop.
    pub fn new(asker: &Asker<'a>, file_number: usize, function: &'a Function) -> Option<Self> {
        let file = &asker.files[file_number];
        let arguments = function.arguments.clone();
        let loops = asker.loops(
            file,
            &function.item,
            arguments.clone().unwrap_or_default(),
            arguments.is_some(),
        );
        let mut finding =
            Self { file_number, file, function, loops, is_best_effort: false, is_confirmed: false };
        if finding.is_candidate() && !finding.loops.iter().all(Loop::is_taken) {
            (finding.loops, finding.is_best_effort) = (finding.at_best_effort(asker), true);
        }
        Some(finding).filter(|it| !it.loops.is_empty())
    }

    /// That option refuses some more loops, for which rustc might fail the whole function.
    fn at_best_effort(&self, asker: &Asker) -> Vec<Loop> {
        asker.loops(self.file, &self.function.item, quote!(best_effort), false)
    }

    /// Whether it lacks the attribute and would take it.
    pub fn is_candidate(&self) -> bool {
        self.function.arguments.is_none()
            && !self.function.is_lanewise
            && self.loops.iter().any(|it| it.is_taken())
    }

    /// Whether any of its kernels would ever run.
    pub fn may_pay(&self) -> bool {
        self.loops.iter().any(|it| it.kernels > 1 || it.plans.iter().any(Planned::pays))
    }

    pub fn is_promising(&self) -> bool {
        let is_promising = |it: &Loop| {
            !it.is_hopeless
                && it.blockers.len() <= 2
                && blockers::is_arithmetic(&self.function.item.block, &it.bytes)
        };
        self.loops.iter().any(is_promising)
    }

    /// What stands within `#[…]`.
    fn attribute(&self, core: &str) -> String {
        format!("{core}::vectorize{}", if self.is_best_effort { "(best_effort)" } else { "" })
    }

    /// As the package must write it.
    pub fn spelt_attribute(&self, dependency: Option<&Dependency>) -> String {
        let attribute = self.attribute(dependency.map_or("simd_core", |it| &it.name));
        match dependency.and_then(|it| it.condition.as_ref()) {
            Some(condition) => format!("#[cfg_attr({condition}, {attribute})]"),
            None => format!("#[{attribute}]"),
        }
    }

    pub fn find_every_blocker(&mut self, asker: &Asker) {
        blockers::complete(asker, self.file, self.function, &mut self.loops);
    }

    /// Heeds an error of rustc's, in one loop or elsewhere in the function.
    fn refuse(&mut self, only: Option<usize>, refusal: &Refusal, asker: &Asker) {
        let is_blamed = |(number, it): &(usize, &Loop)| {
            it.is_taken() && only.is_none_or(|only| only == *number)
        };
        let blamed = Vec::from_iter(self.loops.iter().enumerate().filter(is_blamed).map(|it| it.0));
        if blamed.is_empty() {
            return;
        }
        let careful = self.at_best_effort(asker);
        for (number, found) in self.loops.iter_mut().enumerate().filter(|it| it.1.is_taken()) {
            let twin = careful.iter().find(|it| it.bytes == found.bytes);
            let doubts = twin.map(|it| it.blockers.clone()).unwrap_or_default();
            let needs_scalar = doubts.is_empty();
            let blockers = if blamed.contains(&number) { vec![refusal.clone()] } else { doubts };
            if !blockers.is_empty() {
                *found =
                    Loop { bytes: found.bytes.clone(), blockers, needs_scalar, ..Loop::default() };
            }
        }
        self.is_best_effort = self.loops.iter().any(|it| !it.is_taken() && !it.needs_scalar);
    }
}
