//! Makes a failing function smaller by editing the decisions that generated it.

use std::collections::HashSet;

use anyhow::Result;

use crate::choices::{Choices, Tree};
use crate::subject::Subject;

/// Candidates are judged this many at a time, since each batch has a fixed cost.
const BATCH: usize = 16;

/// The most candidates that are judged for one failure.
const BUDGET: usize = 600;

/// A change to the part that a path of child numbers leads to.
struct Edit {
    path: Vec<usize>,
    change: Change,
}

enum Change {
    /// Takes the simplest option throughout, or drops an optional part.
    Clear,
    /// Puts a part of the same kind from within it in its place.
    Hoist(Tree),
    /// Takes the simplest option at one draw.
    Zero(usize),
}

/// The smallest function found that still fails. `judge` says how each candidate fails, if it does.
pub fn shrink<S: Subject, F>(
    mut best: (S, F),
    mut judge: impl FnMut(&[S]) -> Result<Vec<Option<F>>>,
) -> Result<(S, F)> {
    let mut tried = HashSet::new();
    // Where in the list of edits to go on, so that those which just failed are tried last.
    let mut position = 0;
    while tried.len() < BUDGET {
        let edits = edits(best.0.tree());
        let turns = (0..edits.len()).map(|step| (position + step) % edits.len());
        let (turns, candidates): (Vec<usize>, Vec<S>) = turns
            .map(|turn| (turn, edited::<S>(best.0.tree(), [&edits[turn]])))
            .filter(|(_, smaller)| smaller.source().len() < best.0.source().len())
            .filter(|(_, smaller)| tried.insert(smaller.source().to_owned()))
            .take(BATCH)
            .unzip();
        let Some(&last_turn) = turns.last() else { break };
        position = last_turn + 1;

        let failures = judge(&candidates)?;
        let good = turns.iter().zip(&failures).filter(|(_, failure)| failure.is_some());
        let good: Vec<&Edit> = good.map(|(&turn, _)| &edits[turn]).collect();
        let mut failing: Vec<_> = candidates.into_iter().zip(failures).collect();
        if good.len() > 1 {
            // Edits that work alone often work together.
            let counts = [good.len(), good.len().div_ceil(2)];
            let combined =
                counts.map(|count| edited::<S>(best.0.tree(), good[..count].iter().copied().rev()));
            failing.extend(combined.clone().into_iter().zip(judge(&combined)?));
        }
        let failing =
            failing.into_iter().filter_map(|(function, failure)| Some((function, failure?)));
        let smallest = failing.min_by_key(|(function, _)| function.source().len());
        if let Some(smallest) = smallest {
            (best, position) = (smallest, turns[0]);
        }
    }
    Ok(best)
}

/// Every edit, those of the larger parts first.
fn edits(tree: &Tree) -> Vec<Edit> {
    let mut parts = vec![(Vec::new(), tree)];
    let mut next = 0;
    while let Some((path, part)) = parts.get(next).cloned() {
        let children = part.children.iter().enumerate();
        parts.extend(children.map(|(child, tree)| ([&path[..], &[child]].concat(), tree)));
        next += 1;
    }
    let mut edits = Vec::new();
    for (path, part) in &parts {
        let within =
            parts.iter().filter(|(inner, _)| inner.len() > path.len() && inner.starts_with(path));
        let alike = within.filter(|(_, inner)| inner.kind == part.kind);
        let hoists = alike.map(|&(_, inner)| Change::Hoist(inner.clone()));
        let zeros = (0..part.draws.len()).filter(|&draw| part.draws[draw] != 0).map(Change::Zero);
        let changes = [Change::Clear].into_iter().chain(hoists).chain(zeros);
        edits.extend(changes.map(|change| Edit { path: path.clone(), change }));
    }
    edits
}

fn edited<'a, S: Subject>(tree: &Tree, edits: impl IntoIterator<Item = &'a Edit>) -> S {
    let mut tree = tree.clone();
    for edit in edits {
        edit.apply(&mut tree);
    }
    S::generate(Choices::replay(tree))
}

impl Edit {
    /// Does nothing if another edit has removed the part.
    fn apply(&self, tree: &mut Tree) -> Option<()> {
        let part = self.path.iter().try_fold(tree, |part, &child| part.children.get_mut(child))?;
        match &self.change {
            Change::Clear => *part = Tree::default(),
            Change::Hoist(inner) => *part = inner.clone(),
            Change::Zero(draw) => *part.draws.get_mut(*draw)? = 0,
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::{self, Function};

    #[test]
    fn replaying_the_decisions_gives_the_same_function() {
        for seed in 0..300 {
            let function = generate::function(Choices::random(seed));
            assert_eq!(generate::function(Choices::replay(function.tree)).source, function.source);
        }
    }

    #[test]
    fn a_large_function_shrinks_to_the_construct_at_fault() {
        let fails = |function: &Function| function.source.contains(".saturating_sub(a");
        let functions = (0..).map(|seed| generate::function(Choices::random(seed)));
        for large in functions.filter(|f| fails(f) && f.source.len() > 900).take(3) {
            let judge = |all: &[Function]| Ok(all.iter().map(|f| fails(f).then_some(())).collect());
            let (small, ()) = shrink((large, ()), judge).unwrap();
            assert!(fails(&small) && small.source.len() < 300, "{}", small.source);
        }
    }
}
