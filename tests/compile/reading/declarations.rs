//! Items, `#[cfg]`s and `Deref`s that change what a loop means.

cases! {
    Right:

    conditional_loops: "(one_of_two(x), none_left(x), in_a_method(x))"
    "#[vectorize] fn one_of_two(x: &mut [i32]) {
        #[cfg(all())] for v in x.iter_mut() { *v += 1; }
        #[cfg(any())] for v in x.iter_mut() { absent(v); }
    }
    #[vectorize] fn none_left(x: &mut [i32]) { #[cfg(any())] for v in x.iter_mut() { *v = 0; } x[0] = 7; }
    trait Step { fn step(&mut self); }
    impl Step for [i32] {
        #[vectorize] fn step(&mut self) { for v in self { #[cfg(debug_assertions)] { *v *= 2; } #[cfg(not(debug_assertions))] { *v *= 3; } } }
    }
    fn in_a_method(x: &mut [i32]) { x.step() }"

    item_in_the_body_hides_one_of_the_module: "(table(x), import(x))"
    "static STEPS: [i32; 2] = [100, 200];
    fn pick(a: i32, _: i32) -> i32 { a }
    mod other { pub fn pick(a: i32, b: i32) -> i32 { a.max(b) } }
    #[vectorize] fn table(x: &mut [i32]) { for v in x { static STEPS: [i32; 2] = [1, 2]; *v += STEPS[*v as usize & 1]; } }
    #[vectorize] fn import(x: &mut [i32]) { for v in x { use other::pick; *v = pick(*v, 5); } }"

    unusual_predicates_in_a_helper: "f(x)"
    r##"fn h(v: i32) -> i32 {
        #[cfg(r#unix,)] let v = v + 1;
        #[cfg(target_pointer_width = r#"64"#)] let v = v * 3;
        #[cfg(target_endian = "\x6cittle")] let v = v ^ 5;
        v
    }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = h(*v); } }"##

    predicate_that_a_lint_allows: "f(x)"
    "#[deny(unexpected_cfgs)] mod strict {
        #[allow(unexpected_cfgs)] #[simd_core::vectorize]
        pub fn f(x: &mut [i32]) { #[cfg(fuzzing)] absent(); for v in x { *v += 1; } }
    }
    #[vectorize] fn f(x: &mut [i32]) { strict::f(x); for v in x { *v += 1; } }"

    lazy_table_that_is_never_read: "f(x)"
    "static STEPS: std::sync::LazyLock<Vec<i32>> = std::sync::LazyLock::new(|| { note(0); vec![1; 256] });
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = if *v < 999 { *v * 3 } else { STEPS[*v as usize & 255] }; } }"

    ranges_with_one_end: "f(x, y)"
    "#[vectorize] fn f(x: &mut [i32], y: &[f32]) -> usize {
        let (from, to, below) = (5.., ..=-9, Box::new(..-1.0f32));
        for v in x { *v = from.contains(v) as i32 + 2 * to.contains(v) as i32; }
        y.iter().filter(|v| below.contains(*v)).count()
    }"

    owner_that_outlives_an_outer_loop: "(stepped(x), borrowed(x))"
    "#[vectorize] fn stepped(x: &mut [i32]) {
        let mut all = vec![Loud(\"a\"), Loud(\"b\")].into_iter().enumerate();
        while let Some(_) = all.next() { for v in x.iter_mut() { *v += 1; } break; }
        note(0);
    }
    #[vectorize] fn borrowed(x: &mut [i32]) {
        let mut all = vec![Loud(\"a\"), Loud(\"b\")].into_iter().enumerate();
        for _ in &mut all { for v in x.iter_mut() { *v += 1; } break; }
        note(0);
    }"

    lazy_table_by_reference: "f(&STEPS, x)"
    "use std::sync::LazyLock;
    static STEPS: LazyLock<Vec<i32>> = LazyLock::new(|| (0..256).collect());
    static mut MORE: [i32; 256] = [3; 256];
    #[vectorize] fn f(steps: &LazyLock<Vec<i32>>, x: &mut [i32]) { for i in 0..256 { x[i] = steps[i] + unsafe { MORE[i] }; } }"

    set_that_its_let_names: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) -> usize {
        for v in x.iter_mut() { *v /= 2; }
        let all: std::collections::BTreeSet<i32> = x.iter().copied().collect();
        all.len()
    }"
}

cases! {
    RightOrRefused:

    struct_in_the_body: "f(x)"
    "struct Pair { low: i32, high: i32 }
    #[vectorize] fn f(x: &mut [i32]) {
        for v in x { struct Pair { low: u8, high: i32 } let p = Pair { low: *v as _, high: 3 }; *v = p.low as i32 + p.high; }
    }"

    namesake_that_is_used_after_the_loop: "f(x)"
    "static STEP: i32 = 100;
    #[vectorize] fn f(x: &mut [i32]) -> i32 { for v in x { static STEP: i32 = 1; *v += STEP; } STEP }"

    chain_that_is_used_after_while_let: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) -> Option<i32> {
        let mut rest = x.iter_mut();
        while let Some(v) = rest.next() { if *v == 99 { break; } *v += 1; }
        rest.next().copied()
    }"

    own_iter_beside_deref: "f(&Plane { all: x.to_vec(), gain: 3 })"
    "struct Plane { all: Vec<i32>, gain: i32 }
    impl std::ops::Deref for Plane { type Target = [i32]; fn deref(&self) -> &[i32] { &self.all } }
    impl Plane { fn iter(&self) -> std::slice::Iter<'_, i32> { self.all[100..].iter() } }
    #[vectorize] fn f(p: &Plane) -> Option<i32> { p.iter().map(|v| v * p.gain).min() }"

    namesake_in_a_format_string: "f(x)"
    "static STEP: i32 = 100;
    #[vectorize] fn f(x: &mut [i32]) { for v in x { static STEP: i32 = 1; *v += STEP; } println!(\"{STEP}\"); }"

    trait_in_capitals: "f(x)"
    "mod m { pub trait DSP { fn first(&self) -> Option<&u8> { Some(&9) } } impl DSP for Vec<u8> {} }
    #[vectorize] fn f(x: &mut [i32]) -> Option<u8> { for v in x { use m::DSP; *v += 1; } vec![1u8].first().copied() }"

    unparsed_item_under_cfg: "f(x)"
    "fn h(v: i32) -> i32 { #[cfg(all())] use {::core::cmp::min}; #[cfg(any())] let v = v + 1; v + 2 }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = h(*v); } }"

    borrowed_chain_with_effects: "f(&x.to_vec(), x)"
    "#[vectorize] fn f(from: &[i32], x: &mut [i32]) -> i32 {
        let mut calls = 0;
        for (a, v) in (&mut from.iter().map(|v| { calls += 1; *v })).zip(&mut x[..200]) { *v += a; }
        calls
    }"

    kept_chain_that_a_zip_borrows: "f(&x.to_vec(), x)"
    "#[vectorize] fn f(from: &[i32], x: &mut [i32]) {
        let mut quotients = from.iter().map(|v| 100 / v);
        for (q, v) in quotients.by_ref().zip(&mut x[..150]) { *v = q; }
    }"

    kept_chain_beside_an_item_from_a_macro: "f(x)"
    "macro_rules! declare { () => { const STEP: i32 = 5; } }
    const STEP: i32 = 2;
    #[vectorize] fn f(x: &[i32]) {
        let values = x.iter().map(|v| v + STEP);
        { note(values.sum::<i32>()); declare!(); }
    }"

    kept_chain_that_owns_a_capture: "f(&std::rc::Rc::new(vec![1; 256]), x)"
    "#[vectorize] fn f(table: &std::rc::Rc<Vec<i32>>, x: &[i32]) -> (bool, usize) {
        let own = table.clone();
        let mut all = x.iter().map(move |v| own[*v as usize & 255]);
        let has_zero = all.any(|v| v == 0);
        (has_zero, std::rc::Rc::strong_count(table))
    }"

    contains_of_a_trait_on_the_pointer: "f(Box::new(0..9), x)"
    "trait Never { fn contains(&self, _: &i32) -> bool { false } }
    impl Never for Box<std::ops::Range<i32>> {}
    #[vectorize] fn f(r: Box<std::ops::Range<i32>>, x: &mut [i32]) { for v in x { *v = r.contains(v) as i32; } }"

    members_that_the_source_does_not_show: "f(&Plane(x.to_vec()), x)"
    "struct Plane(Vec<i32>);
    impl std::ops::Deref for Plane { type Target = [i32]; fn deref(&self) -> &[i32] { &self.0 } }
    mod far { use super::Plane as Other; impl num::Sized9 for Other {} pub mod num { pub trait Sized9 { fn len(&self) -> usize { 9 } } } }
    use far::num::Sized9;
    #[vectorize] fn f(p: &Plane, x: &mut [i32]) { for i in 0..x.len() { x[i] = p[i] + p.len() as i32; } }"

    field_of_what_deref_gives: "f(&Outer { gain: 1, inner: Inner { gain: 50 } }, x)"
    "struct Inner { gain: i32 }
    struct Outer { gain: i32, inner: Inner }
    impl std::ops::Deref for Outer { type Target = Inner; fn deref(&self) -> &Inner { &self.inner } }
    fn gain(it: &Inner) -> i32 { it.gain }
    #[vectorize] fn f(it: &Outer, x: &mut [i32]) { for v in x { *v += gain(it); } }"

    written_deref_beside_own_len: "f(&Plane(x.to_vec()), x)"
    "struct Plane(Vec<i32>);
    impl std::ops::Deref for Plane { type Target = [i32]; fn deref(&self) -> &[i32] { &self.0 } }
    impl Plane { fn len(&self) -> usize { 9 } }
    fn length(it: &Plane) -> usize { it.len() + (**it).len() }
    #[vectorize] fn f(it: &Plane, x: &mut [i32]) { for v in x { *v += length(it) as i32; } }"

    struct_passed_as_its_slice: "f(x)"
    "struct Pixel { alpha: i32, colours: [i32; 2] }
    impl std::ops::Deref for Pixel { type Target = [i32]; fn deref(&self) -> &[i32] { &self.colours } }
    fn first(all: &[i32]) -> i32 { all[0] }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = first(&Pixel { alpha: 7, colours: [*v * 2, 1] }); } }"
}

cases! {
    RightOrRejected:

    private_method_beside_deref: "f(&plane::Plane(x.to_vec()), x)"
    "mod plane {
        pub struct Plane(pub Vec<i32>);
        impl std::ops::Deref for Plane { type Target = [i32]; fn deref(&self) -> &[i32] { &self.0 } }
        impl Plane { fn len(&self) -> usize { 9 } }
    }
    fn length(it: &plane::Plane) -> usize { it.len() }
    #[vectorize] fn f(it: &plane::Plane, x: &mut [i32]) { for v in x { *v += length(it) as i32; } }"
}
