//! The instructions in hot loops.

mod hot_loops;

use simd_compile_tests::{Assembly, X86_64};

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "needs its toolchain")]
#[should_panic = "exits of"]
fn a_bounds_check_is_noticed() {
    let source = "pub fn f(t: &[f32], x: &[usize]) -> f32 { x.iter().map(|&i| t[i]).sum() }";
    Assembly::of(X86_64, &format!("#[inline(never)] {source}")).hot_loop("addss").assert_tight(1);
}

#[test]
fn a_recurrence_that_goes_lane_by_lane_never_pays() {
    let function = quote::quote! {
        fn f(level: &mut [f32], x: &[f32], out: &mut [f32]) {
            for i in 1..x.len() {
                out[i] = x[i] * x[i];
                level[i] = level[i - 1] * 0.5 + x[i];
            }
        }
    };
    let expansion = simd_compiler::vectorize(quote::quote!(sve), function, &Default::default());
    let simd_compiler::LoopOutcome::Vectorised(kernels) = &expansion.loops[0].outcome else {
        panic!("the loop is refused");
    };
    assert_eq!(kernels[0].variants[0].summary.pays_from.least(), None);
}
