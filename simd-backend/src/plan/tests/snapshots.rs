//! Whole programs, unrolled at most twice. Set `INSTA_UPDATE=always` to write them anew.

use super::{checked_plan, expression, param};
use crate::ir::{Contest, Kernel, Pick, Ty};
use crate::passes::tests::notation::parse;
use crate::target::Target;

fn assert_snapshot(name: &str, kernel: &Kernel, target: Target) {
    let program = checked_plan(kernel, target, 2).program;
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, format!("{kernel}\n{program}"));
    });
}

#[test]
fn dot_product() {
    assert_snapshot("dot_neon", &parse("sum mul(a_f32, b_f32)"), Target::Neon);
}

#[test]
fn mixed_signs_without_usdot() {
    assert_snapshot("mixed_dot_sve", &parse("sum mul(i32(a_u8), i32(b_i8))"), Target::Sve);
}

#[test]
fn count_of_bytes() {
    assert_snapshot("count_avx2", &parse("sum u64(eq(a_u8, p_u8))"), Target::Avx2);
}

#[test]
fn store_before_an_exit() {
    let mut kernel = parse("f32(a_i16)");
    let graph = &mut kernel.graph;
    let zero = graph.float(Ty::F32, 0.0);
    kernel.exit = Some(graph.compare(crate::ir::Compare::Lt, kernel.stores[0].value, zero));
    assert_snapshot("exit_sve", &kernel, Target::Sve);
}

#[test]
fn argmax() {
    let (mut kernel, key) = expression("a_f32");
    let contest =
        Contest { key, start: param(&mut kernel, Ty::F32), greater_wins: true, tie_wins: false };
    kernel.picks.push(Pick { mask: None, contest: Some(contest), payloads: vec![] });
    assert_snapshot("argmax_avx2", &kernel, Target::Avx2);
}
