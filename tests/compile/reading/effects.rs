//! Effects, drops and panics come in the same order and from the same places.

cases! {
    Right:

    map_runs_once_more_than_a_shorter_zip: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) -> i32 {
        let mut made = 0;
        for (n, v) in (5..).map(|n: i32| { made += 1; n }).zip(x) { *v = n; }
        made
    }"

    map_panics_on_the_item_without_a_partner: "f(x, y)"
    "#[vectorize] fn f(x: &[i32], y: &[f32]) -> Option<i32> { (0..).map(|i: usize| x[i]).zip(y).map(|(v, _)| v).max() }"

    inner_map_runs_once_more: "f(x.as_chunks().0)"
    "#[vectorize] fn f(x: &[[i32; 2]]) -> i32 {
        let (mut made, mut s) = (0, 0);
        for pair in x { for (n, v) in (1..).map(|n: i32| { made += 1; n }).zip(pair) { s += n * v; } }
        made + s
    }"

    value_comes_before_the_place_between_primitives: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) { let mut j = 0; for _ in 0..200 { x[j] += { j += 1; 5 }; } }"

    place_comes_before_the_value_for_a_generic_type: "f(x, 5)"
    "#[vectorize(types(T = [i32]))]
    fn f<T: Copy + std::ops::AddAssign>(x: &mut [T], k: T) { let mut j = 0; for _ in 0..200 { x[j] += { j += 1; k }; } }"

    receiver_of_extend_comes_first: "{ let mut rows = vec![vec![]; 2]; f(&mut rows, x); rows }"
    "#[vectorize] fn f(rows: &mut [Vec<i32>], x: &[i32]) {
        let mut row = 0;
        rows[row].extend(x.iter().skip({ row += 1; row }).map(|v| v + 1));
    }"

    guard_runs_for_each_alternative: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> i32 { let mut tests = 0; for v in x { match *v { 0..=90 | 80..=120 if { tests += 1; false } => {} _ => {} } } tests }"

    clone_of_an_unused_item: r#"f(&vec![Loud("item"); 70], x)"#
    "#[vectorize] fn f(all: &[Loud], x: &mut [i32]) { for (_, v) in all.iter().cloned().zip(x) { *v += 1; } }"

    drop_of_a_constant: "f(x)"
    r#"const GUARD: Loud = Loud("guard");
    #[vectorize] fn f(x: &mut [i32]) { for v in x { let _guard = GUARD; *v += 1; } }"#

    temporary_lives_to_the_end_of_the_statement: "f(x)"
    r#"impl Loud { fn pass<T>(&self, value: T) -> T { value } }
    #[vectorize] fn f(x: &[i32]) { note(x.iter().skip(Loud("skip").pass(2)).map(|v| v + 1).sum::<i32>()); }"#

    temporary_of_the_tail_in_2021: "f(x)"
    r#"// edition 2021
    #[vectorize] fn f(x: &[i32]) -> usize { let _local = Loud("local"); let s: i32 = x.iter().sum(); Loud("tail").0.len() + s as usize % 9 }"#

    temporary_of_an_if_let_in_2021: "f(x)"
    r#"// edition 2021
    impl Loud { fn pass<T>(&self, value: T) -> T { value } }
    #[vectorize] fn f(x: &[i32]) { if let Some(at) = x.iter().skip(Loud("skip").pass(2)).position(|&v| v == 999) { note(at) } else { note("else") } }"#

    closure_captures_a_whole_variable_in_2018: "f(x)"
    r#"// edition 2018
    #[vectorize] fn f(x: &[i32]) {
        let pair = (Loud("whole"), 3i32);
        { let g = move || x.iter().map(|v| v * pair.1).sum::<i32>(); note(g()); }
        note("after");
    }"#

    place_of_a_panic_beside_a_chain: "f(x, 0)"
    "#[vectorize] fn f(x: &[i32], n: i32) -> i32 { x.iter().sum::<i32>() / n }"

    place_of_a_zero_chunk_size: "f(x, 0)"
    "#[vectorize] fn f(x: &[i32], n: usize) -> i32 { x.chunks_exact(n).map(|p| p[0]).sum() }"

    caller_is_tracked_by_the_trait: "7.f(x)"
    "trait Scale { #[track_caller] fn f(self, x: &mut [i32]); }
    impl Scale for i32 { #[vectorize] fn f(self, x: &mut [i32]) { for v in x { assert!(*v < 99); *v *= self; } } }"

    caller_is_tracked_in_some_configuration: "f(x)"
    "#[vectorize] #[cfg_attr(all(), track_caller)] fn f(x: &mut [i32]) { for v in x { assert!(*v < 99); *v *= 2; } }"

    one_static_for_all_targets: "f(x)"
    "use std::sync::atomic::*;
    #[vectorize] fn f(x: &mut [i32]) -> u32 {
        for i in 0..x.len() {
            if i > 0 && x[i - 1] > 99 { static HITS: AtomicU32 = AtomicU32::new(0); return HITS.fetch_add(1, Ordering::SeqCst); }
        }
        0
    }"

    closure_drops_what_it_owns: "f(x)"
    r#"#[vectorize] fn f(x: &[i32]) -> Option<i32> { let l = (Loud("a"), 3i32); let r = x.iter().map(move |v| { let _ = &l; v * 2 }).max(); note(1); r }"#

    reference_that_leaves_the_place_alone: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> (Vec<i32>, i32) { let mut o = vec![0i32; 300]; let mut s: i32 = 0; for (i, v) in x.iter().enumerate() { o[i] += { s += v; v }; } (o, s) }"

    temporary_of_a_kept_chain: "f(x)"
    r#"impl Loud { fn size(&self) -> usize { 99 } } fn start() -> usize { note(0); 1 }
    #[vectorize] fn f(x: &[i32]) -> i32 { let all = x.iter().take(Loud("size").size()).skip(start()).map(|v| v * 2); all.sum() }"#

    caller_tracked_by_a_trait_from_a_macro: "().f(x)"
    "macro_rules! both { () => { trait Environment { #[track_caller] fn f(&self, x: &mut [i32]) -> u32; }
    impl Environment for () { #[vectorize] fn f(&self, x: &mut [i32]) -> u32 { for v in x { *v += 1; } std::panic::Location::caller().line() } } } } both!();"
}

cases! {
    RightOrRefused:

    place_comes_before_a_reference: "f(&x.to_vec(), x)"
    "#[vectorize] fn f(from: &[i32], x: &mut [i32]) { let mut j = 0; for v in &from[..200] { x[j] += { j += 1; v }; } }"

    iterator_that_is_only_borrowed: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> (i32, usize) { let mut it = x.iter(); let mut s = 0; for v in &mut it { if *v > 70 { break; } s += v; } (s, it.len()) }"
}
