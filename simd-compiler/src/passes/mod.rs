//! Rewrites of a kernel that keep its meaning.

mod float_range;
mod helpers;
mod idioms;
mod invariants;
mod legalise;
mod narrow;
mod range;
mod rewriter;
mod sums;
mod terms;
#[cfg(test)]
mod tests;

pub use helpers::Helper;
pub use legalise::legalise;
pub use range::{Range, Ranges};
pub use terms::{SmallFloatProduct, Term};

use crate::ir::Kernel;
use rewriter::Rewriter;

type Pass = fn(&mut Rewriter);

const PASSES: [(&str, Pass); 5] = [
    ("idioms", |r| r.apply(idioms::RULES)),
    ("sums", sums::split),
    ("invariants", |r| r.apply(invariants::RULES)),
    ("decided conditions", drop_decided_conditions),
    ("narrowing", narrow::narrow),
];

/// Simplifies a kernel, whatever the target.
pub fn optimise(kernel: &Kernel) -> Kernel {
    kernel.check_after("the front end");
    let mut r = Rewriter::new(kernel.clone());
    for (name, pass) in PASSES {
        pass(&mut r);
        r.kernel.check_after(name);
    }
    r.finish()
}

fn drop_decided_conditions(r: &mut Rewriter) {
    let kernel = &mut r.kernel;
    let graph = &kernel.graph;
    let is = |truth: bool, condition| graph.constant(condition) == Some(truth.into());
    kernel.exit.take_if(|exit| is(false, *exit));
    kernel.stores.retain(|store| !store.mask.is_some_and(|mask| is(false, mask)));
    let store_masks = kernel.stores.iter_mut().map(|store| &mut store.mask);
    for mask in store_masks.chain(kernel.picks.iter_mut().map(|pick| &mut pick.mask)) {
        mask.take_if(|mask| is(true, *mask));
    }
}
