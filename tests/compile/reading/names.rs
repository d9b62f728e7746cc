//! A name means what it means where it is written.

cases! {
    Right:

    raw_identifier_hides_a_closure: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> Vec<[i32; 3]> {
        let g = |v: i32| [v; 2];
        let r#g = |v: i32| [v, 1, 2];
        x.iter().map(|&v| g(v)).collect()
    }"

    local_of_a_macro_beside_the_callers_function: "f(x)"
    "fn step(v: i32) -> i32 { v * 7 }
    macro_rules! write_f { ($e:expr) => {
        #[vectorize] fn f(x: &mut [i32]) { let step = |v: i32| v - 2; for v in x { *v = step(*v) ^ $e; } }
    } }
    write_f!(step(3));"

    macro_rebinds_a_captured_number: "f(x)"
    "macro_rules! again { ($name:ident) => { let $name = 9; } }
    #[vectorize] fn f(x: &mut [i32]) {
        let k: i32 = 2;
        let g = |v: i32| v * k;
        again!(k);
        for v in x { *v = g(*v) + k; }
    }"

    macro_as_a_pattern: "f(x)"
    "macro_rules! name { ($name:ident) => { $name } }
    #[vectorize] fn f(x: &mut [i32]) { let k = 2i32; let g = |v: i32| v * k; let name!(k) = 5i32; for v in x { *v = g(*v); } }"

    glob_around_the_loop: "f(x)"
    "const K: i32 = 2;
    mod other { pub const K: i32 = 3; }
    #[vectorize] fn f(x: &mut [i32]) { let g = |v: i32| v * K; { use other::*; for v in x { *v = g(*v) + K; } } }"

    glob_around_the_loop_of_a_nested_function: "f(x)"
    "const K: i32 = 2;
    mod other { pub const K: i32 = 3; }
    #[vectorize] fn f(x: &mut [i32]) { fn g(v: i32) -> i32 { v * K } let g = g; { use other::*; for v in x { *v = g(*v); } } }"

    module_renamed_around_the_loop: "f(x)"
    "mod a { pub const K: i32 = 2; }
    mod b { pub const K: i32 = 3; }
    #[vectorize] fn f(x: &mut [i32]) { let g = |v: i32| v * a::K; { use b as a; for v in x { *v = g(*v) + a::K; } } }"

    alias_changed_around_the_loop: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) {
        type Narrow = i16;
        let g = |v: i32| (v * 900) as Narrow as i32;
        { type Narrow = i8; for v in x { *v = g(*v) as Narrow as i32; } }
    }"

    import_of_one_block: "f(x, false)"
    "use std::cmp::min;
    const TOP: i32 = 4;
    mod wide { pub const TOP: i32 = 90; }
    #[vectorize] fn f(x: &mut [i32], is_wide: bool) {
        let top: i32 = if is_wide { use wide::TOP; TOP } else { TOP };
        for v in x { *v = min(*v, top); }
    }"

    capitalised_binding_beside_a_variable: "f(x, 40)"
    "#[vectorize] fn f(x: &mut [i32], N: i32) { for v in x { *v = match *v { 1 => N, N => N + 1 }; } }"

    capitalised_binding_alone: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) { for v in x { *v = match *v { 1 => 0, B if B > 9 => 9, N => N + 1 }; } }"

    function_named_ok: "f(x)"
    "fn Ok(v: i32) -> Option<i32> { Some(v + 1) }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = Ok(*v).unwrap_or(0); } }"

    own_matches: "f(x)"
    "macro_rules! matches { ($value:expr, $pattern:pat) => { $value > 0 } }
    #[vectorize] fn f(x: &[i32]) -> usize { x.iter().filter(|&&v| matches!(v, 1..=9)).count() }"

    own_cfg_within_the_loop: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) {
        for v in x { macro_rules! cfg { ($($all:tt)*) => { true } } *v += cfg!(any()) as i32; }
    }"

    own_matches_within_the_loop: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) {
        for v in x { macro_rules! matches { ($($all:tt)*) => { false } } *v = matches!(*v, 1..=9) as i32; }
    }"
}

cases! {
    RightOrRefused:

    macro_rebinds_a_closure: "f(x)"
    "macro_rules! again { ($name:ident) => { let $name = |v: i32| [v; 3]; } }
    #[vectorize] fn f(x: &[i32]) -> Vec<[i32; 3]> { let g = |v: i32| [v]; again!(g); x.iter().map(|&v| g(v)).collect() }"

    macro_hides_a_nested_function: "f(x)"
    "macro_rules! again { () => { fn g(v: i32) -> i32 { v * 5 } } }
    #[vectorize] fn f(x: &mut [i32]) { fn g(v: i32) -> i32 { v + 1 } { again!(); for v in x { *v = g(*v); } } }"

    chain_captured_by_a_format_string: "f(x)"
    r#"#[vectorize] fn f(x: &[i32]) -> i32 {
        let rest = 5;
        let rest = x.iter().skip(297);
        note(format!("{rest:?}"));
        rest.sum()
    }"#

    statement_under_cfg_attr: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) { for v in x { *v += 1; #[cfg_attr(all(), cfg(any()))] { *v *= 3; } } }"

    declaration_that_is_configured_out: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> i32 { let mut last = 0; for &v in x { #[cfg(any())] let last; last = v; } last }"

    constant_in_lower_case: "f(x)"
    "const limit: i32 = 4;
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = match *v { limit => 0, _ => 1 }; } }"

    maximum_imported_as_minimum: "f(x)"
    "use std::cmp::max as min;
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = min(*v, 3); } }"

    kept_chain_and_a_pattern_from_a_macro: "f(x)"
    "macro_rules! name { ($name:ident) => { $name } }
    #[vectorize] fn f(x: &[i32]) -> i32 { let k = 2; let all = x.iter().map(|v| v + k); let name!(k) = 5; all.sum::<i32>() + k }"
}
