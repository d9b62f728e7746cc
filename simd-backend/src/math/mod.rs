//! The elementary functions, written once as branch-free IR for every target.
//!
//! Each reduces its argument, evaluates a polynomial and reconstructs, in `f32` and `f64` alike.
//! The order of the roundings is what keeps the error bounds of `docs/math.md`, so measure again
//! after any change.

mod arcsine;
mod cbrt;
#[rustfmt::skip]
mod coefficients;
mod exp;
mod hyperbolic;
mod lane;
mod log;
mod polar;
mod pow;
mod sigmoid;
mod trig;

use std::cell::RefCell;

use crate::ir::{FastMap, Graph, Kernel, LoopId, Math, Op, Value};
use lane::Lane;

/// The same kernel with each [`Op::Math`] replaced by arithmetic.
pub fn expand(kernel: &Kernel) -> Kernel {
    let mut kernel = kernel.clone();
    if !kernel.live_values().iter().any(|&value| matches!(kernel.graph[value].op, Op::Math(..))) {
        return kernel;
    }
    kernel.runs_to_end = true;
    let mut loops = LoopNames::after(&kernel);
    kernel.rewrite(|graph, value| match graph[value].op.clone() {
        Op::Math(function, arguments) => apply(function, &arguments, graph, &mut loops),
        _ => value,
    });
    kernel.check_after("math");
    kernel
}

fn apply(function: Math, arguments: &[Value], graph: &mut Graph, loops: &mut LoopNames) -> Value {
    let cell = RefCell::new(std::mem::take(graph));
    let argument = |i: usize| Lane::new(&cell, arguments[i]);
    let x = argument(0);
    let result = match function {
        Math::Exp => exp::exp(x),
        Math::Exp2 => exp::exp2(x),
        Math::ExpM1 => exp::exp_m1(x),
        Math::Ln => log::ln(x),
        Math::Log2 => log::log2(x),
        Math::Log10 => log::log10(x),
        Math::Ln1p => log::ln_1p(x),
        Math::Sin => trig::sin(x, loops.name_for(x.value)),
        Math::Cos => trig::cos(x, loops.name_for(x.value)),
        Math::Tan => trig::tan(x, loops.name_for(x.value)),
        Math::Asin => arcsine::asin(x),
        Math::Acos => arcsine::acos(x),
        Math::Atan => polar::atan(x),
        Math::Sinh => hyperbolic::sinh(x),
        Math::Cosh => hyperbolic::cosh(x),
        Math::Tanh => sigmoid::tanh(x),
        Math::Erf => sigmoid::erf(x),
        Math::Cbrt => cbrt::cbrt(x),
        Math::Powf => pow::powf(x, argument(1)),
        Math::Atan2 => polar::atan2(x, argument(1)),
        Math::Hypot => polar::hypot(x, argument(1)),
    }
    .value;
    *graph = cell.into_inner();
    result
}

/// One fresh name for each angle, so that its sine, cosine and tangent share their reduction.
struct LoopNames {
    first: usize,
    given: FastMap<Value, LoopId>,
}

impl LoopNames {
    fn after(kernel: &Kernel) -> Self {
        let in_graph = kernel.graph.values().filter_map(|value| match &kernel.graph[value].op {
            Op::Loop(inner) => Some(inner.id),
            _ => None,
        });
        let strides = kernel.signature.streams.iter().flat_map(|stream| &stream.inner_strides);
        let last = in_graph.chain(strides.map(|&(id, _)| id)).max();
        Self { first: last.map_or(0, |id| id.0 + 1), given: FastMap::default() }
    }

    fn name_for(&mut self, angle: Value) -> LoopId {
        let fresh = LoopId(self.first + self.given.len());
        *self.given.entry(angle).or_insert(fresh)
    }
}
