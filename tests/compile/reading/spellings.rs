//! Operators by name, pointers, iterators and the function's own macros.

cases! {
    RightOrRefused:

    a_macro_names_an_earlier_variable: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) { let k = 1; macro_rules! m { ($v:expr) => { $v + k } } let k = k + 1; for v in x { *v = m!(*v) * k; } }"

    a_macro_binds_a_name_of_its_argument: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) { macro_rules! m { ($v:expr) => {{ let t = 3; $v + t }} } for v in x { let t = *v; *v = m!(t); } }"

    a_macro_gets_an_opaque_fragment: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) {
        macro_rules! inner { ($v:ident) => { $v + 1 }; ($v:expr) => { $v + 2 } }
        macro_rules! outer { ($v:expr) => { inner!($v) } }
        for v in x { let t = *v; *v = outer!(t); }
    }"

    a_gather_by_another_path: "{ let mut outer = Outer { inner: Inner { data: x.to_vec() } }; f(&mut outer); outer.inner.data }"
    "struct Inner { data: Vec<i32> }
    struct Outer { inner: Inner }
    impl std::ops::Deref for Outer { type Target = Inner; fn deref(&self) -> &Inner { &self.inner } }
    impl std::ops::DerefMut for Outer { fn deref_mut(&mut self) -> &mut Inner { &mut self.inner } }
    #[vectorize] fn f(outer: &mut Outer) {
        let _: [&[i32]; 2] = [&outer.data, &outer.inner.data];
        for i in 0..outer.data.len() { outer.data[i] = outer.inner.data[i * i % 7] + 1; }
    }"

    a_reference_to_a_pointer: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) { let p = x.as_ptr(); for v in x { let q = &p; *v = (*q).is_null() as i32; } }"
}

cases! {
    RightOrRejected:

    an_add_of_the_users: "f(x)"
    "trait Odd { fn add(self, other: i32) -> i32; }
    impl Odd for i32 { fn add(self, other: i32) -> i32 { self - other } }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = (*v).add(2); } }"

    an_add_for_references: "f(x)"
    "use std::ops::Add;
    trait Odd { fn add(self, other: i32) -> i32; }
    impl Odd for &mut i32 { fn add(self, other: i32) -> i32 { *self - other } }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = v.add(2).add(1); } }"

    a_next_of_the_users: "f(x, &[5; 300])"
    "trait Odd { fn next(&self) -> Option<&i32> { Some(&1) } }
    impl Odd for std::slice::Iter<'_, i32> {}
    #[vectorize] fn f(x: &mut [i32], y: &[i32]) { let mut it = y.iter(); for v in x { *v = *it.next().unwrap(); } }"

    a_first_of_arrays: "f(x.as_chunks_mut().0)"
    "trait Odd { fn first(&self) -> Option<&i32>; }
    impl Odd for [i32; 2] { fn first(&self) -> Option<&i32> { Some(&self[1]) } }
    #[vectorize] fn f(x: &mut [[i32; 2]]) { for p in x { p[0] = *p.first().unwrap() + 1; } }"
}
