//! A closure holds what it captured, and two paths may lead to one place.

cases! {
    Right:

    slice_moved_on_after_the_capture: "f(&x.to_vec(), x)"
    "#[vectorize] fn f(mut from: &[i32], x: &mut [i32]) {
        let key = |i: usize| from[i % 8];
        from = &from[8..];
        for i in 0..from.len() { x[i] = from[i] - key(i); }
    }"

    references_swapped_after_the_capture: "f(x, &2, &3)"
    "#[vectorize] fn f<'a>(x: &mut [i32], mut a: &'a i32, mut b: &'a i32) {
        let g = |v: i32| v * *a;
        std::mem::swap(&mut a, &mut b);
        for v in x { *v = g(*v) + *a; }
    }"

    field_pointed_elsewhere_after_the_capture: "Gain { k: &2 }.f(x)"
    "struct Gain { k: &'static i32 }
    impl Gain { #[vectorize] fn f(&mut self, x: &mut [i32]) { let g = |v: i32| v * *self.k; self.k = &7; for v in x { *v = g(*v); } } }"

    kept_chain_beside_a_change_to_another_field: "Gain { k: 2, calls: 0 }.f(x)"
    "struct Gain { k: i32, calls: i32 }
    impl Gain { #[vectorize] fn f(&mut self, x: &[i32]) -> i32 { let all = x.iter().map(|v| v * self.k); self.calls += 1; all.sum() } }"

    two_fields_of_a_union: "f(x, &mut Both { a: 1 })"
    "union Both { a: i32, b: i32 }
    #[vectorize] fn f(x: &mut [i32], u: &mut Both) { unsafe { for v in x { u.a += 1i32; *v += u.b; } } }"

    number_within_the_array_of_a_union: "f(x, &mut Both { all: [1; 300] })"
    "union Both { all: [i32; 300], first: i32 }
    #[vectorize] fn f(x: &[i32], u: &mut Both) -> i32 { unsafe { for i in 0..300 { u.all[i] = x[i] + u.first; } u.all[299] } }"

    one_number_under_two_names: "f(x, &mut Outer(1))"
    "struct Outer(i32);
    impl std::ops::Deref for Outer { type Target = i32; fn deref(&self) -> &i32 { &self.0 } }
    impl std::ops::DerefMut for Outer { fn deref_mut(&mut self) -> &mut i32 { &mut self.0 } }
    #[vectorize] fn f(x: &mut [i32], w: &mut Outer) { let w = &mut *w; for v in x { **w += 1i32; *v += w.0; } }"
}

cases! {
    RightOrRefused:

    null_pointer_in_a_branch_that_is_not_taken: "f(x, std::ptr::null_mut())"
    "#[vectorize] fn f(x: &[i32], total: *mut i32) { unsafe { for &v in x { if v > 999 { *total += v; } } } }"

    kept_chain_over_a_reference_that_changes: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> i32 { let mut k = &3; let all = x.iter().map(|v| v * *k); k = &4; all.sum::<i32>() + *k }"

    kept_chain_over_a_slice_that_a_method_moves: "f(x, &[1, 2])"
    "#[vectorize] fn f(x: &[i32], mut k: &[i32]) -> i32 { let all = x.iter().map(|v| v * k[0]); k.split_off_first(); all.sum() }"
}
