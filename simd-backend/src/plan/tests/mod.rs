//! Programs are interpreted beside their kernels, on every target and at several vector lengths.

mod decisions;
mod oracle;
mod random;
mod snapshots;

use super::{Planned, has_own_code, plan};
use crate::ir::{Kernel, Op, ParamId, Ty, Value};
use crate::passes::tests::notation::parse;
use crate::passes::{legalise, optimise};
use crate::target::Target;

/// A kernel with no effects yet, and the value of an expression in it.
fn expression(text: &str) -> (Kernel, Value) {
    let mut kernel = parse(text);
    kernel.signature.streams.pop();
    let store = kernel.stores.pop().expect("the expression is stored");
    match kernel.graph[store.value].op {
        // The notation stores a `bool` as a byte.
        Op::Cast(truth) if kernel.graph.ty(truth) == Ty::Bool => (kernel, truth),
        _ => (kernel, store.value),
    }
}

fn param(kernel: &mut Kernel, ty: Ty) -> Value {
    kernel.signature.params.push(ty);
    kernel.graph.add(Op::Param(ParamId(kernel.signature.params.len() - 1)), ty)
}

/// The plan that serves `target`, after checking all of the kernel's plans.
fn checked_plan(kernel: &Kernel, target: Target, max_unroll: u32) -> Planned {
    oracle::check(kernel, &mut oracle::Rng::new(0));
    let kernel = crate::math::expand(&optimise(kernel));
    let target = target.lineage().find(|&target| has_own_code(&kernel, target)).unwrap();
    plan(&legalise(&kernel, target), target, max_unroll)
}
