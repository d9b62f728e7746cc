//! A name of the user's that the macro takes for another gives the scalar result or a compile error.

cases! {
    RightOrRejected:

    own_max_function: "f(x)"
    "fn max(a: i32, b: i32) -> i32 { a - b }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = max(*v, 3); } }"

    own_operator_whose_value_is_unused: "f(x, Flag)"
    "#[derive(Clone, Copy)] struct Flag;
    impl std::ops::Not for Flag { type Output = bool; fn not(self) -> bool { note(1); true } }
    #[vectorize] fn f(x: &mut [i32], flag: Flag) { for v in x { let _unused = if !flag { 1 } else { *v }; *v = 2; } }"

    own_signed_div_ceil: "f(x)"
    "trait Up { fn div_ceil(self, by: i32) -> i32; }
    impl Up for i32 { fn div_ceil(self, by: i32) -> i32 { -(-self).div_euclid(by) } }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = (*v).div_ceil(4); } }"

    own_zip_function: "f(x, y)"
    "fn zip<'a>(a: &'a mut [i32], b: &'a [f32]) -> impl Iterator<Item = (&'a mut i32, &'a f32)> { a.iter_mut().skip(1).zip(b) }
    #[vectorize] fn f(x: &mut [i32], y: &[f32]) { for (v, w) in zip(x, y) { *v = *w as i32; } }"

    own_get_on_a_vec: "f(x, vec![5; 9])"
    "trait Odd { fn get(&self, _: usize) -> Option<&i32> { None } }
    impl Odd for Vec<i32> {}
    #[vectorize] fn f(x: &mut [i32], t: Vec<i32>) { for v in x { *v = *t.get(*v as usize).unwrap_or(&1); } }"

    lower_case_constant_in_a_pattern: "f(x)"
    "const seven: i32 = 7;
    #[vectorize] fn f(x: &[i32]) -> usize { x.iter().filter(|&&v| matches!(v, seven)).count() }"

    closure_under_cfg: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) {
        #[cfg(all())] let g = |v: i32| v + 1;
        #[cfg(any())] let g = |v: i32| v + 2;
        for v in x { *v = g(*v); }
    }"

    copy_in_a_move_closure: "f(x, y, 1)"
    "#[vectorize] fn f(x: &[i32], y: &mut [f32], mut k: i32) {
        for (o, v) in y.iter_mut().zip(x.iter().map(move |v| v + k)) { *o = v as f32; k += 1; }
    }"

    write_through_an_option: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) {
        for v in x { let mut o = Some((*v, 1)); if let Some(k) = &mut o { k.0 += 1; } *v = o.unwrap().0; }
    }"

    winner_with_an_effect: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) -> Option<i32> { x.iter_mut().map(|v| { *v *= 2; *v }).max_by_key(|v| v % 97) }"

    nearest_to_a_moving_point: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> i32 {
        let mut best = 0i32;
        for (i, &v) in x.iter().enumerate() { if (v - i as i32).abs() < (best - i as i32).abs() { best = v; } }
        best
    }"

    own_module_named_like_std: "f(x)"
    "mod std { pub mod cmp { pub fn min(a: i32, b: i32) -> i32 { a - b } } }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = std::cmp::min(*v, 3); } }"

    own_module_named_like_a_type: "f(y)"
    "mod f32 { pub fn abs(a: f32) -> f32 { a - 1.0 } }
    #[vectorize] fn f(y: &mut [f32]) { for v in y { *v = f32::abs(*v); } }"

    own_constant_named_like_a_limit: "f(x)"
    "mod i32 { pub const MAX: i32 = 7; }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = (*v).min(i32::MAX); } }"

    own_method_on_a_reference: "f(y)"
    "trait Odd { fn abs(self) -> f32; }
    impl Odd for &f32 { fn abs(self) -> f32 { 7.0 } }
    #[vectorize] fn f(y: &[f32]) -> f32 { y.iter().map(|v| v.abs()).sum() }"

    own_method_on_a_mutable_reference: "f(y)"
    "trait Odd { fn min(self, other: f32) -> f32; }
    impl Odd for &mut f32 { fn min(self, _: f32) -> f32 { 7.0 } }
    #[vectorize] fn f(y: &mut [f32]) { for v in y { *v = v.min(0.0); } }"

    own_min_on_a_newtype: "f(x, Limit(3))"
    "#[derive(Clone, Copy)] struct Limit(i32);
    impl Limit { fn min(self, v: i32) -> i32 { v + self.0 } }
    #[vectorize] fn f(x: &mut [i32], limit: Limit) { for v in x { *v = limit.min(*v); } }"

    own_operator_on_a_field: "Gain { k: Odd }.f(x)"
    "#[derive(Clone, Copy)] struct Odd;
    impl std::ops::Mul<i32> for Odd { type Output = i32; fn mul(self, v: i32) -> i32 { v + 1 } }
    struct Gain { k: Odd }
    impl Gain { #[vectorize] fn f(&self, x: &mut [i32]) { for v in x { *v = self.k * *v; } } }"

    own_iter_beside_deref: "f(&Odd(x.to_vec()), x)"
    "struct Odd(Vec<i32>);
    impl std::ops::Deref for Odd { type Target = [i32]; fn deref(&self) -> &[i32] { &self.0 } }
    impl Odd { fn iter(&self) -> std::slice::Iter<'_, i32> { self.0[100..].iter() } }
    #[vectorize] fn f(a: &Odd, x: &mut [i32]) { for (v, a) in x.iter_mut().zip(a.iter()) { *v ^= a; } }"

    own_iter_on_a_vector: "f(&x.to_vec())"
    "trait Odd { fn iter(&self) -> std::slice::Iter<'_, i32>; }
    impl Odd for Vec<i32> { fn iter(&self) -> std::slice::Iter<'_, i32> { self[100..].iter() } }
    #[vectorize] fn f(a: &Vec<i32>) -> i32 { a.iter().sum() }"

    own_len_on_an_array: "f(&x.to_vec())"
    "trait Odd { fn len(&self) -> usize; }
    impl Odd for [i32; 100] { fn len(&self) -> usize { 70 } }
    #[vectorize] fn f(a: &[i32]) -> i32 {
        let b: [i32; 100] = [a[0]; 100];
        let mut sum = 0;
        for i in 0..b.len() { sum += b[i]; }
        sum
    }"

    own_adapter_on_a_vector: "f(x)"
    "trait Odd { fn windows(&self, n: usize) -> std::slice::Chunks<'_, i32>; }
    impl Odd for Vec<i32> { fn windows(&self, n: usize) -> std::slice::Chunks<'_, i32> { self.chunks(n) } }
    #[vectorize] fn f(x: &[i32]) -> i32 {
        let a: Vec<i32> = x.to_vec();
        a.windows(2).map(|w| w[0] * w[1]).sum()
    }"

    own_index_beside_deref: "f(&Ring(x.to_vec()), x)"
    "struct Ring(Vec<i32>);
    impl std::ops::Deref for Ring { type Target = [i32]; fn deref(&self) -> &[i32] { &self.0 } }
    impl std::ops::Index<usize> for Ring {
        type Output = i32;
        fn index(&self, i: usize) -> &i32 { &self.0[(i + 5) % 300] }
    }
    #[vectorize] fn f(a: &Ring, x: &mut [i32]) { for i in 0..x.len() { x[i] ^= a[i]; } }"

    own_deref_that_changes: "f(&Fickle(Default::default(), [vec![1; 300], vec![2; 300]]), x)"
    "struct Fickle(std::cell::Cell<usize>, [Vec<i32>; 2]);
    impl std::ops::Deref for Fickle {
        type Target = [i32];
        fn deref(&self) -> &[i32] { &self.1[self.0.replace(1 - self.0.get())] }
    }
    #[vectorize] fn f(a: &Fickle, x: &mut [i32]) { for i in 0..x.len() { x[i] ^= a[i]; } }"

    own_into_iterator: "f(&Odd(x.to_vec()))"
    "struct Odd(Vec<i32>);
    impl std::ops::Deref for Odd { type Target = [i32]; fn deref(&self) -> &[i32] { &self.0 } }
    impl<'a> IntoIterator for &'a Odd {
        type Item = &'a i32;
        type IntoIter = std::slice::Iter<'a, i32>;
        fn into_iter(self) -> Self::IntoIter { self.0[100..].iter() }
    }
    #[vectorize] fn f(a: &Odd) -> i32 { let mut sum = 0i32; for v in a { sum += v; } sum }"

    own_vec: "f(&Vec(x.to_vec()))"
    "struct Vec<T>(std::vec::Vec<T>);
    impl<T> std::ops::Index<usize> for Vec<T> { type Output = T; fn index(&self, i: usize) -> &T { &self.0[i / 2] } }
    impl<T> AsRef<[T]> for Vec<T> { fn as_ref(&self) -> &[T] { &self.0 } }
    #[vectorize] fn f(a: &Vec<i32>) -> i32 { (0..300).map(|i| a[i]).sum() }"

    alias_named_like_a_primitive: "f(x)"
    "#[allow(non_camel_case_types)] type u32 = i32;
    #[vectorize] fn f(x: &mut [u32]) { for v in x { *v >>= 1; } }"

    alias_in_a_cast: "f(x)"
    "#[allow(non_camel_case_types)] type u8 = i8;
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = *v as u8 as i32; } }"

    field_of_another_type_behind_a_cast: "Scale { k: 2.9 }.f(x)"
    "struct Scale { k: f64 }
    impl Scale { #[vectorize] fn f(&self, x: &mut [i32]) { for v in x { *v += (self.k * 2.0) as i32; } } }"

    own_assert_macro: "f(x)"
    "macro_rules! assert { ($e:expr) => { if $e { continue; } } }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { assert!(*v > -140); *v = 1; } }"

    own_matches_macro: "f(x)"
    "macro_rules! matches { ($e:expr, $p:pat) => { !std::matches!($e, $p) } }
    #[vectorize] fn f(x: &[i32]) -> usize { x.iter().filter(|v| matches!(**v, 0..=9)).count() }"

    outer_constant_in_a_pattern: "f(x)"
    "#[allow(non_upper_case_globals)] const three: i32 = 3;
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = match *v { three => 0, _ => 1 }; } }"

    own_sum: "f(x).0"
    "struct Last(i32);
    impl std::iter::Sum<i32> for Last { fn sum<I: Iterator<Item = i32>>(all: I) -> Self { Last(all.last().unwrap()) } }
    #[vectorize] fn f(x: &[i32]) -> Last { x.iter().map(|v| v + 1).sum() }"

    own_collection: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> std::collections::BTreeSet<i32> { x.iter().map(|v| v / 7).collect() }"

    getter_with_a_side_effect: "f(&Counter(Default::default()), x)"
    "struct Counter(std::cell::Cell<i32>);
    impl Counter { fn len(&self) -> usize { self.0.replace(self.0.get() + 1) as usize } }
    #[vectorize] fn f(c: &Counter, x: &mut [i32]) { for v in x { *v += c.len() as i32; } }"
}
