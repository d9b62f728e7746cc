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
