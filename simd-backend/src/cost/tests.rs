//! Which of a kernel and the user's loop wins, for loops at each side of the choice.

use super::Counts;
use crate::backend::{compile, estimate};
use crate::ir::{Kernel, Math, Op, Stride, Ty};
use crate::passes::tests::notation::parse;
use crate::target::Target::{self, Avx2, Neon, Sve};

fn pays_from(kernel: &Kernel, target: Target) -> Option<u64> {
    compile(kernel, target).summary.pays_from.least()
}

#[test]
fn a_float_sum_gains_much_but_not_on_a_few_elements() {
    let dot = parse("sum mul(a_f32, b_f32)");
    for target in [Neon, Sve, Avx2] {
        let (estimate, long) = (estimate(&dot, target), Counts::usual(&dot));
        assert!(estimate.original(long).0 > 4 * estimate.kernel(long).0, "{target}");
        assert!(matches!(pays_from(&dot, target), Some(5..=32)), "{target}");
    }
}

#[test]
fn a_map_that_llvm_vectorises_too_keeps_its_kernel() {
    for text in [
        "add(a_f32, b_f32)",
        "add(a_u8, b_u8)",
        "mul(a_i32, b_i32)",
        "sum u32(a_u8)",
        "i16(round(a_f32))",
    ] {
        for target in [Neon, Sve, Avx2] {
            assert!(matches!(pays_from(&parse(text), target), Some(..=64)), "{text} on {target}");
        }
    }
}

#[test]
fn moving_lanes_one_by_one_never_pays() {
    let mut copy = parse("neg(a_i32)");
    copy.signature.streams.iter_mut().for_each(|stream| stream.stride = Stride::Constant(7));
    for target in [Neon, Avx2] {
        assert_eq!(pays_from(&copy, target), None, "{target}");
    }
}

#[test]
fn math_always_runs_in_the_kernel_since_the_users_loop_rounds_differently() {
    let mut kernel = parse("neg(a_f32)");
    let argument = kernel.stores[0].value;
    kernel.stores[0].value = kernel.graph.add(Op::Math(Math::Exp, vec![argument]), Ty::F32);
    for target in [Neon, Sve, Avx2] {
        assert_eq!(pays_from(&kernel, target), Some(1), "{target}");
    }
}
