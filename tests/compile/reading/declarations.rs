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
}
