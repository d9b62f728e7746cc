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

    kept_chain_beside_a_method_of_a_number: "f(x, 3)"
    "#[vectorize] fn f(x: &[i32], mut k: i32) -> i32 { k += 1; let it = x.iter().map(|v| v * k); let z = k.wrapping_add(1); it.sum::<i32>() + z }"

    kept_chain_beside_a_method_of_a_vector: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) -> i32 { let mut t = vec![1i32; 4]; t[2] = 3; let it = x.iter().map(|v| t[(v & 3) as usize]); let n = t.capacity() as i32; it.sum::<i32>() + n }"

    kept_chain_beside_a_method_that_reads: "S { k: 2, w: vec![1] }.f(x)"
    "struct S { k: i32, w: Vec<i32> }
    impl S { fn size(&self) -> i32 { self.w.len() as i32 }
    #[vectorize] fn f(&mut self, x: &[i32]) -> i32 { let it = x.iter().map(|v| v * self.k); let n = self.size(); it.sum::<i32>() + n } }"

    field_that_a_closure_owns: "f(x)"
    r#"// edition 2018
    #[vectorize] fn f(x: &mut [i32]) { let own: (i32, Loud) = (3, Loud("own")); let g = move |v: i32| v + own.0; for v in x { *v = g(*v); } }"#
}

cases! {
    RightOrRefused:

    null_pointer_in_a_branch_that_is_not_taken: "f(x, std::ptr::null_mut())"
    "#[vectorize] fn f(x: &[i32], total: *mut i32) { unsafe { for &v in x { if v > 999 { *total += v; } } } }"

    kept_chain_over_a_reference_that_changes: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> i32 { let mut k = &3; let all = x.iter().map(|v| v * *k); k = &4; all.sum::<i32>() + *k }"

    kept_chain_and_a_change_through_a_pattern: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> i32 { let mut k: &(i32,) = &(3,); let all = x.iter().map(|v| v * k.0); let ref mut to = k; *to = &(4,); all.sum() }"

    kept_chain_and_a_change_by_a_macro: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> i32 {
        let mut k: &(i32,) = &(3,);
        macro_rules! change { () => { k = &(4,) } }
        let all = x.iter().map(|v| v * k.0);
        change!();
        all.sum()
    }"

    kept_chain_over_a_slice_that_a_method_moves: "f(x, &[1, 2])"
    "#[vectorize] fn f(x: &[i32], mut k: &[i32]) -> i32 { let all = x.iter().map(|v| v * k[0]); k.split_off_first(); all.sum() }"

    kept_chain_and_a_change_in_an_assertion: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> i32 { let mut k = &(2, 0); let all = x.iter().map(|v| v * k.0); assert!({ k = &(5, 0); true }); all.sum() }"

    table_that_a_closure_owns: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> Option<i32> { let t: Vec<i32> = vec![1, 2, 3, 4]; let g = move |v: &i32| t[(v & 3) as usize]; x.iter().map(g).reduce(|a, b| a + b) }"

    slice_with_two_paths: "f(&mut B(x.to_vec().into(), 0))"
    "struct In { d: Vec<i32> }
    impl From<Vec<i32>> for In { fn from(d: Vec<i32>) -> In { In { d } } }
    struct B(In, u8);
    impl std::ops::Deref for B { type Target = In; fn deref(&self) -> &In { &self.0 } }
    impl std::ops::DerefMut for B { fn deref_mut(&mut self) -> &mut In { &mut self.0 } }
    #[vectorize] fn f(b: &mut B) -> i32 { for i in 1..300 { b.d[i] = b.0.d[i - 1] + 1i32; } b.d[299] }"

    two_slices_behind_a_guard: "f(&std::sync::Mutex::new(Pair { a: x.to_vec(), b: x.to_vec() }))"
    "struct Pair { a: Vec<i32>, b: Vec<i32> }
    #[vectorize] fn f(pair: &std::sync::Mutex<Pair>) -> i32 { let mut guard = pair.lock().unwrap(); for i in 0..300 { guard.a[i] = guard.b[i] + 1i32; } guard.a[9] }"

    packed_array: "f(x, &P { t: 1, k: 3, a: [2; 300] })"
    "#[repr(C, packed)] struct P { t: u8, k: i32, a: [i32; 300] }
    #[vectorize] fn f(x: &mut [i32], p: &P) { for i in 0..300 { x[i] = p.a[i] * p.k; } }"
}
