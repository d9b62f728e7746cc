//! A method counts as the standard library's only once rustc has confirmed it.

cases! {
    Right:

    map_of_an_array_is_eager: "f(x.as_chunks_mut().0)"
    "#[vectorize] fn f(x: &mut [[i32; 2]]) { for pair in x { let mut at = 2; for v in pair.map(|v| v * 3) { at -= 1; pair[at] = v; } } }"

    extend_of_a_wrapper: "{ let mut few = Few(vec![]); f(&mut few, x); few.0 }"
    "struct Few(Vec<i32>);
    impl std::ops::Deref for Few { type Target = Vec<i32>; fn deref(&self) -> &Vec<i32> { &self.0 } }
    impl std::ops::DerefMut for Few { fn deref_mut(&mut self) -> &mut Vec<i32> { &mut self.0 } }
    impl Few { fn extend(&mut self, all: impl Iterator<Item = i32>) { self.0.extend(all.step_by(50)) } }
    #[vectorize] fn f(few: &mut Few, x: &[i32]) { few.extend(x.iter().map(|v| v + 1)); }"

    extend_through_a_guard: "{ let all = Default::default(); f(&all, x); all }"
    "#[vectorize] fn f(all: &std::cell::RefCell<Vec<i32>>, x: &[i32]) { all.borrow_mut().extend(x.iter().map(|v| v + 1)); }"

    as_bytes_of_a_wrapper: r#"f(x, &Tail("abcdefgh".into()))"#
    "struct Tail(String);
    impl std::ops::Deref for Tail { type Target = str; fn deref(&self) -> &str { &self.0 } }
    impl Tail { fn as_bytes(&self) -> &[u8] { &self.0.as_bytes()[4..] } }
    #[vectorize] fn f(x: &mut [i32], text: &Tail) { for v in x { *v = text.as_bytes()[*v as usize & 3] as i32; } }"

    contains_of_an_element: "f(x.as_chunks().0)"
    "trait Odd { fn contains(&self, _: &i32) -> bool { true } }
    impl Odd for [i32; 2] {}
    #[vectorize] fn f(x: &[[i32; 2]]) -> usize { x.iter().filter(|pair| pair.contains(&7)).count() }"

    len_of_a_mutable_chunk: "f(x)"
    "trait Odd: Sized { fn len(self) -> usize { 9 } }
    impl Odd for &mut [i32] {}
    #[vectorize] fn f(x: &mut [i32]) -> usize { let mut n = 0; for pair in x.chunks_exact_mut(2) { n += pair.len(); } n }"

    abs_of_a_reference_in_a_field: "Gain { k: &-2.0 }.f(y)"
    "trait Odd: Sized { fn abs(self) -> f32 { 7.0 } }
    impl Odd for &f32 {}
    struct Gain { k: &'static f32 }
    impl Gain { #[vectorize] fn f(&self, y: &mut [f32]) { for v in y { *v *= self.k.abs(); } } }"

    abs_of_a_reference_to_a_reference: "f(y)"
    "trait Odd: Sized { fn abs(self) -> f32 { 7.0 } }
    impl Odd for &&f32 {}
    #[vectorize] fn f(y: &[f32]) -> usize { y.iter().filter(|v| v.abs() > 2.0).count() }"

    inner_chunks_of_an_array: "f(x.as_chunks().0)"
    "trait Odd { fn chunks_exact(&self, n: usize) -> std::slice::ChunksExact<'_, i32>; }
    impl Odd for [i32; 4] { fn chunks_exact(&self, n: usize) -> std::slice::ChunksExact<'_, i32> { self[2..].chunks_exact(n) } }
    #[vectorize] fn f(x: &[[i32; 4]]) -> i32 { let mut s = 0; for q in x { for p in q.chunks_exact(2) { s += p[0]; } } s }"

    sum_of_a_type_that_is_not_listed: "f(&[Count(5); 70]).0"
    "#[derive(Clone, Copy)] struct Count(i32);
    impl std::iter::Sum for Count { fn sum<I: Iterator<Item = Self>>(all: I) -> Self { Count(all.count() as i32) } }
    #[vectorize(types(T = [i32]))]
    fn f<T: Copy + std::iter::Sum>(x: &[T]) -> T { x.iter().copied().sum() }"

    reverse_of_a_trait_for_arrays: "f(&mut [[1, 2, 3]; 100])"
    "trait R { fn reverse(&mut self); }
    impl R for [i32; 3] { fn reverse(&mut self) { self[0] = -self[0] } }
    #[vectorize] fn f(p: &mut [[i32; 3]]) -> Vec<[i32; 3]> { for q in p.iter_mut() { q.reverse(); } p.to_vec() }"

    comparison_that_takes_self: "f(x)"
    "trait Odd: Sized { fn lt(self, _: &i32) -> bool { true } }
    impl Odd for i32 {}
    #[vectorize] fn f(x: &[i32]) -> usize { x.iter().filter(|&&v| v.lt(&3)).count() }"

    trait_within_the_function: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) {
        trait Odd { fn to_owned(self) -> i32; }
    impl Odd for i32 { fn to_owned(self) -> i32 { self + 1 } } for v in x { *v = (*v).to_owned(); }
    }"
}

cases! {
    RightOrRefused:

    extension_of_a_trait: "f(x)"
    "trait First { fn extend(&self, _: impl IntoIterator<Item = i32>) {} }
    impl First for Vec<i32> {}
    #[vectorize] fn f(x: &[i32]) -> Vec<i32> { let mut all: Vec<i32> = vec![]; all.push(0); for &v in x { all.extend([v, 1]); } all }"

    chunks_exact_mut_of_a_wrapper: "f(&mut Tail(x))"
    "struct Tail<'a>(&'a mut [i32]);
    impl std::ops::Deref for Tail<'_> { type Target = [i32]; fn deref(&self) -> &[i32] { self.0 } }
    impl std::ops::DerefMut for Tail<'_> { fn deref_mut(&mut self) -> &mut [i32] { self.0 } }
    impl Tail<'_> { fn chunks_exact_mut(&mut self, n: usize) -> std::slice::ChunksExactMut<'_, i32> { self.0[9..].chunks_exact_mut(n) } }
    #[vectorize] fn f(x: &mut Tail) { for p in x.chunks_exact_mut(2) { p[0] = 1i32; } }"

    chunks_exact_of_a_mutable_reference: "f(x)"
    "trait Odd<'a> { fn chunks_exact(self, n: usize) -> std::slice::ChunksExact<'a, i32>; }
    impl<'a> Odd<'a> for &'a mut [i32] { fn chunks_exact(self, n: usize) -> std::slice::ChunksExact<'a, i32> { self[9..].chunks_exact(n) } }
    #[vectorize] fn f(x: &mut [i32]) -> i32 { x.chunks_exact(2).map(|p| p[0]).sum() }"

    bytes_of_a_string: r#"f("ab".repeat(90))"#
    "trait Odd { fn bytes(&self) -> std::str::Bytes<'_>; }
    impl Odd for String { fn bytes(&self) -> std::str::Bytes<'_> { self[9..].bytes() } }
    #[vectorize] fn f(text: String) -> usize { text.bytes().filter(|&b| b == b'a').count() }"

    skip_of_a_slice: "f(x)"
    "trait Odd { fn skip(&self, n: usize) -> &[i32]; }
    impl Odd for [i32] { fn skip(&self, n: usize) -> &[i32] { &self[..n] } }
    #[vectorize] fn f(x: &[i32]) -> i32 { let mut s = 0i32; for v in x.skip(70) { s += v; } s }"

    position_that_takes_self: "f(x)"
    "trait Odd: Sized { fn position(self, _: impl Fn(&i32) -> bool) -> Option<usize> { None } }
    impl Odd for std::slice::Iter<'_, i32> {}
    #[vectorize] fn f(x: &[i32]) -> Option<usize> { x.iter().position(|v| *v == 7) }"

    sum_of_another_type: "f(x)"
    r#"struct Number(i32);
    impl std::iter::Sum<i32> for Number { fn sum<I: Iterator<Item = i32>>(all: I) -> Self { Self(all.step_by(2).sum()) } }
    impl std::fmt::Debug for Number { fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { write!(f, "n{}", self.0) } }
    #[vectorize] fn f(x: &[i32]) { note(x.iter().copied().sum::<Number>()) }"#
}

cases! {
    Right:

    to_owned_that_takes_self: "f(x)"
    "trait Odd: Sized { fn to_owned(self) -> i32 { 7 } }
    impl Odd for i32 {}
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = (*v).to_owned(); } }"

    contains_that_takes_a_range: "f(x)"
    "trait Odd: Sized { fn contains(self, _: &i32) -> bool { true } }
    impl Odd for std::ops::Range<i32> {}
    #[vectorize] fn f(x: &[i32]) -> usize { x.iter().filter(|&v| (0..9).contains(v)).count() }"
}
