//! Rewrites of a kernel that keep its meaning.

mod blocks;
mod combine_bytes;
mod float_range;
mod fusion;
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
pub(crate) mod tests;

pub use blocks::roll_up;
pub use combine_bytes::combine_bytes;
pub use helpers::Helper;
pub use legalise::legalise;
pub use range::{Range, Ranges};
pub use terms::{SmallFloatProduct, Term, Weighted};

use crate::ir::Kernel;
use rewriter::Rewriter;

/// Simplifies a kernel, whatever the target.
pub fn optimise(kernel: &Kernel) -> Kernel {
    kernel.check_after("the front end");
    let mut kernel = roll_up(kernel).unwrap_or_else(|| kernel.clone());
    kernel.check_after("rolling up block sums");
    if kernel.may_fuse {
        fusion::fuse_sums(&mut kernel);
        kernel.check_after("fusing sums");
    }
    let mut r = Rewriter::new(kernel);
    r.apply(idioms::RULES);
    r.kernel.check_after("finding idioms");
    let weights = sums::split(&mut r);
    r.kernel.check_after("splitting sums");
    r.apply(invariants::RULES);
    drop_decided_conditions(&mut r.kernel);
    r.kernel.check_after("clamping invariants");
    narrow::narrow(&mut r);
    weights.restore(&mut r);
    r.kernel.check_after("narrowing");
    r.finish()
}

fn drop_decided_conditions(kernel: &mut Kernel) {
    let graph = &kernel.graph;
    let is = |truth: bool, condition| graph.constant(condition) == Some(truth.into());
    kernel.exit.take_if(|exit| is(false, *exit));
    kernel.stores.retain(|store| !store.mask.is_some_and(|mask| is(false, mask)));
    let store_masks = kernel.stores.iter_mut().map(|store| &mut store.mask);
    for mask in store_masks.chain(kernel.picks.iter_mut().map(|pick| &mut pick.mask)) {
        mask.take_if(|mask| is(true, *mask));
    }
}
