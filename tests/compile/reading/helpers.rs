//! Looking for `#[lanewise]` functions breaks nothing else, and finds the ones that are called.

use std::fmt::Write;

use crate::{Expected, check};

cases! {
    Right:

    callee_of_a_helper_is_hidden: "f(x)"
    "mod base { #[simd_core::lanewise] pub(crate) fn inner(v: i32) -> i32 { v + 1 } }
    use base::*;
    fn inner(v: i32) -> i32 { v * 9 }
    #[lanewise] fn outer(v: i32) -> i32 { inner(v) }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = outer(*v); } }"

    one_text_in_two_expansions: "f(x)"
    "macro_rules! scale { ($name:ident, $k:expr) => { mod $name { const K: i32 = $k; #[simd_core::lanewise] pub(crate) fn by(v: i32) -> i32 { v * K } } } }
    scale!(two, 2);
    scale!(five, 5);
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = two::by(*v) ^ five::by(*v); } }"

    named_like_standard_macros: "f(x)"
    "#[lanewise] fn line(v: i32) -> i32 { v * 2 }
    fn column(row: i32) -> i32 { row + 1 }
    #[vectorize] fn f(x: &mut [i32]) { for row in 0..2 { let k: i32 = column(row); for v in x.iter_mut() { *v = line(*v) + k; } } }"

    beside_local_items: r#"f(x, Some("ab"))"#
    "#[lanewise] fn twice(v: i32) -> i32 { v * 2 }
    #[vectorize] fn f(x: &mut [i32], name: Option<&str>) -> Option<usize> {
        enum Mode { Fast }
        use Mode::*;
        let _ = Fast;
        for v in x { *v = twice(*v); }
        name.map(str::len)
    }"

    imported_by_blocks: "f(x)"
    "const K: i32 = 2;
    mod dsp {
        pub const K: i32 = 5;
        #[simd_core::lanewise] pub(crate) fn twice(v: i32) -> i32 { v * 2 }
        #[simd_core::lanewise] pub(crate) fn next(v: i32) -> i32 { v + 1 }
    }
    #[vectorize] fn f(x: &mut [i32]) -> i32 {
        { use dsp::*; for v in x.iter_mut() { *v = twice(*v) + K; } }
        { use dsp::{self as d}; use d::next as after; for v in x.iter_mut() { *v = after(*v); } }
        K
    }"
}

/// A loop that calls each of `count` helpers.
fn many_helpers(count: usize) -> String {
    let (mut helpers, mut calls) = (String::new(), String::new());
    for index in 0..count {
        writeln!(helpers, "#[lanewise] fn h{index}(v: i32) -> i32 {{ v ^ {index} }}").unwrap();
        write!(calls, "*v = h{index}(*v) + 1;").unwrap();
    }
    // What a rule with a pattern writes is found only by the probe.
    let helpers = format!("macro_rules! all {{ ($unread:pat) => {{ {helpers} }} }} all!(_);");
    format!("{helpers} #[vectorize] fn f(x: &mut [i32]) {{ for v in x {{ {calls} }} }}")
}

#[test]
fn as_many_helpers_as_the_limit_allows() {
    check(Expected::Right, &many_helpers(100), "f(x)");
}

#[test]
fn more_helpers_are_refused() {
    let source = many_helpers(101);
    let errors =
        simd_compile_tests::compile(&simd_compile_tests::host(), &source, &["--crate-type=lib"])
            .unwrap_err();
    assert!(errors.contains("over 100 functions"), "{errors}");
}

/// Written out, the calls of the last level would be 2¹⁴.
#[test]
fn helpers_that_share_their_callees() {
    let mut items =
        "#[lanewise] fn a0(v: i32) -> i32 { v + 1 } #[lanewise] fn b0(v: i32) -> i32 { v & 9 }"
            .to_owned();
    for (below, level) in (0..).zip(1..=14) {
        for (name, operator) in [('a', '^'), ('b', '|')] {
            let body = format!("a{below}(v) {operator} b{below}(v)");
            writeln!(items, "#[lanewise] fn {name}{level}(v: i32) -> i32 {{ {body} }}").unwrap();
        }
    }
    items += "#[vectorize] fn f(x: &mut [i32]) { for v in x { *v = a14(*v); } }";
    check(Expected::Right, &items, "f(&mut x[..64])");
}
