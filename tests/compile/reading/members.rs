//! The method, operator or constant that is inlined is the one that rustc finds.

cases! {
    Right:

    items_that_macros_write: "f(x)"
    "#[derive(Clone, Copy)] struct Pixel<T>(T);
    macro_rules! pixels { ($($name:ident: $t:ty = $k:expr),*) => { $(
        type $name = Pixel<$t>;
        impl $name { fn scaled(self) -> $t { self.0 * $k } }
    )* } }
    pixels!(Wide: i32 = 1 + 2, Narrow: u8 = 5);
    fn scaled(pixel: Wide) -> i32 { pixel.scaled() }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = scaled(Pixel(*v)); } }"

    function_from_a_macro_with_a_namesake: "one::f(x)"
    "mod one {
        use super::*;
        fn twice(v: i32) -> i32 { v * 2 }
        macro_rules! make { () => { #[vectorize] pub fn f(x: &mut [i32]) { for v in x { *v = twice(*v); } } } }
        make!();
    }
    mod other { macro_rules! make { () => { mod inner {} } } make!(); }"

    constant_parameters_of_a_method: "f::<3, true>(x)"
    "struct Code(i32);
    impl Code { fn get<const N: u8, const ODD: bool>(self) -> i32 { if ODD { self.0 * N as i32 } else { 1 } } }
    #[vectorize] fn f<const N: u8, const ODD: bool>(x: &mut [i32]) { for v in x { *v = Code(*v).get::<N, ODD>(); } }"

    namesakes_with_drop_and_deref: "f(x)"
    "#[derive(Clone, Copy)] struct Frame(i32);
    struct Guard<T>(T);
    impl std::ops::Deref for Guard<Frame> { type Target = Frame; fn deref(&self) -> &Frame { &self.0 } }
    mod video { struct Frame; impl Drop for Frame { fn drop(&mut self) {} } }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = Frame(*v + 1).0; } }"

    default_of_a_generic_struct: "f(x)"
    "#[derive(Clone, Copy, Default)] struct Pair<T>(T, T);
    fn total(a: Pair<i32>, b: Pair<i32>) -> i32 { a.0 + a.1 + b.1 }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = total(Pair(*v, 2), Pair::default()); } }"

    helper_with_impl_parameters: "f(x)"
    "fn twice(v: i32, step: impl Fn(i32) -> i32) -> i32 { step(step(v)) }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = twice(*v, |v| v * 3 + 1); } }"

    impls_that_differ_in_their_results: "f(x, y)"
    "trait Cast<U> { fn cast(self) -> U; }
    impl Cast<f32> for i32 { fn cast(self) -> f32 { self as f32 / 2.0 } }
    impl Cast<i32> for i32 { fn cast(self) -> i32 { self + 1 } }
    struct Code(i32);
    impl Into<f32> for Code { fn into(self) -> f32 { 0.5 } }
    impl From<Code> for i32 { fn from(code: Code) -> i32 { code.0 * 3 } }
    #[vectorize] fn f(x: &mut [i32], y: &mut [f32]) { for i in 0..x.len() { y[i] = x[i].cast(); x[i] = Code(x[i].cast()).into(); } }"

    index_that_matches_on_its_number: "f(x, &[Point { x: 3, y: 5 }; 300])"
    "#[derive(Clone, Copy)] struct Point { x: i32, y: i32 }
    impl std::ops::Index<usize> for Point {
        type Output = i32;
        fn index(&self, axis: usize) -> &i32 { match axis { 0 => &self.x, 1 => &self.y, _ => panic!() } }
    }
    #[vectorize] fn f(x: &mut [i32], points: &[Point]) { for (v, p) in x.iter_mut().zip(points) { *v = *v * p[1] - p[0]; } }"

    own_constant_before_a_traits: "f(x)"
    "struct Depth;
    impl Depth { const BITS: i32 = 2; }
    trait Scaled { const BITS: i32; const SCALE: i32; }
    impl Scaled for Depth { const BITS: i32 = 5; const SCALE: i32 = Self::BITS * 3; }
    fn scale(v: i32) -> i32 { v * Depth::SCALE }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = scale(*v); } }"
}

cases! {
    RightOrRefused:

    own_method_from_a_macro_under_another_name: "f(x)"
    "struct Code(i32);
    use Code as Other;
    macro_rules! pass { ($p:pat, $($all:tt)*) => { $($all)* } }
    pass!(_, impl Other { fn get(&self) -> i32 { self.0 * 3 } });
    trait Get { fn get(&self) -> i32; }
    impl Get for Code { fn get(&self) -> i32 { 1 } }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = Code(*v).get(); } }"

    own_method_from_a_call_in_a_body: "f(x)"
    "struct Code(i32);
    macro_rules! add { () => { impl Code { fn get(&self) -> i32 { self.0 * 3 } } } }
    fn other() { add!(); }
    trait Get { fn get(&self) -> i32; }
    impl Get for Code { fn get(&self) -> i32 { 1 } }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = Code(*v).get(); } }"

    impl_for_a_reference_from_a_call_in_an_expression: "f(x)"
    "trait Abs { fn abs(self) -> i32; }
    macro_rules! add { () => {{ impl Abs for &i32 { fn abs(self) -> i32 { 7 } } 0 }} }
    fn other() -> i32 { 1 + add!() }
    fn get(v: i32) -> i32 { (&v).abs() }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = get(*v); } }"

    labels_of_one_spelling_in_a_written_helper: "f(x)"
    "macro_rules! make { ($l:lifetime) => { fn get(v: i32) -> i32 { $l: { 1 + 'a: { if v > 0 { break $l 5; } v } } } } }
    make!('a);
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = get(*v); } }"

    variables_of_one_spelling_in_a_written_helper: "f(x)"
    "macro_rules! make { ($v:ident) => { fn get($v: i32) -> i32 { let v = 5; $v * v } } }
    make!(v);
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = get(*v); } }"

    helper_in_both_the_module_and_a_glob: "f(x)"
    "#[lanewise] fn g(v: i32) -> i32 { v + 1 }
    mod other { #[simd_core::lanewise] pub(crate) fn g(v: i32) -> i32 { v * 2 } }
    #[vectorize] fn f(x: &mut [i32]) { { use other::*; for v in x { *v = g(*v); note(*v); } } }"

    fields_behind_a_deref_with_a_namesake: "f(&mut Outer(Inner { a: x.to_vec(), b: x.to_vec() }))"
    "mod other { pub struct Outer { a: u8, b: u8 } }
    struct Inner { a: Vec<i32>, b: Vec<i32> }
    struct Outer(Inner);
    impl std::ops::Deref for Outer { type Target = Inner; fn deref(&self) -> &Inner { &self.0 } }
    impl std::ops::DerefMut for Outer { fn deref_mut(&mut self) -> &mut Inner { &mut self.0 } }
    #[vectorize] fn f(o: &mut Outer) -> i32 {
        let _: &[i32] = &o.a; let _: &[i32] = &o.b;
        for i in 0..o.a.len() { o.a[i] = o.b[i] + 1; }
        o.a[7]
    }"

    own_method_whose_bound_is_not_met: "f(x)"
    "struct Cell<T>(T);
    trait Small {}
    impl<T: Small> Cell<T> { fn get(self) -> i32 { 1 } }
    trait Get { fn get(self) -> i32; }
    impl Get for Cell<i32> { fn get(self) -> i32 { self.0 * 3 } }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = Cell(*v).get(); } }"

    operator_whose_bound_is_not_met: "f(x)"
    "struct Cell<T>(T);
    trait Small {}
    impl<T: Small> std::ops::Not for Cell<T> { type Output = i32; fn not(self) -> i32 { 1 } }
    macro_rules! invert { ($t:ty) => { impl std::ops::Not for Cell<$t> { type Output = i32; fn not(self) -> i32 { self.0 * 3 } } } }
    invert!(i32);
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = !Cell(*v); } }"

    private_method_beside_a_traits: "f(x)"
    "mod code { pub struct Code(pub i32); impl Code { fn get(self) -> i32 { 1 } } }
    trait Get { fn get(self) -> i32; }
    impl Get for code::Code { fn get(self) -> i32 { self.0 * 3 } }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = code::Code(*v).get(); } }"

    impl_within_a_block: "f(x)"
    "struct Code(i32);
    trait Get { fn get(self) -> i32; }
    impl Get for Code { fn get(self) -> i32 { 1 } }
    const _: () = { impl Code { fn get(self) -> i32 { self.0 * 3 } } };
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = Code(*v).get(); } }"

    drop_within_a_function: "f(x)"
    "struct Code(i32);
    fn elsewhere() { impl Drop for Code { fn drop(&mut self) { note(self.0) } } }
    fn next(v: i32) -> i32 { Code(v).0 + 1 }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = next(*v); } }"

    provided_method_that_takes_self: "f(x)"
    "#[derive(PartialEq, Eq, PartialOrd)] struct Code(i32);
    impl Ord for Code { fn cmp(&self, other: &Self) -> std::cmp::Ordering { self.0.cmp(&other.0) } }
    impl Code { fn max(&self, other: Self) -> Self { Self(self.0 + other.0) } }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = Code(*v).max(Code(3)).0; } }"

    shared_receiver_before_an_exclusive_one: "f(x)"
    "struct Code(i32);
    impl Code { fn get(&mut self) -> i32 { 1 } }
    trait Get { fn get(&self) -> i32; }
    impl Get for Code { fn get(&self) -> i32 { self.0 * 3 } }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { let mut code = Code(*v); *v = code.get(); } }"

    literal_with_an_impl_from_a_macro: "f(x)"
    "struct Code(i32);
    impl std::ops::Mul<u8> for Code { type Output = i32; fn mul(self, _: u8) -> i32 { 1 } }
    macro_rules! scale { ($t:ty) => { impl std::ops::Mul<$t> for Code { type Output = i32; fn mul(self, by: $t) -> i32 { self.0 * by } } } }
    scale!(i32);
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = Code(*v) * 3; } }"

    other_argument_of_a_trait_from_a_macro: "f(x)"
    "trait Cast<U> { fn cast(self) -> U; }
    impl Cast<u8> for i32 { fn cast(self) -> u8 { 1 } }
    macro_rules! cast { ($t:ty) => { impl Cast<$t> for i32 { fn cast(self) -> $t { self as $t } } } }
    cast!(i8);
    fn narrow(v: i32) -> i32 { <i32 as Cast<i8>>::cast(v) as i32 }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = narrow(*v); } }"

    impl_for_a_reference_from_a_macro: "f(x)"
    "trait Get { fn get(self) -> i32; }
    impl Get for i32 { fn get(self) -> i32 { 1 } }
    macro_rules! forward { () => { impl Get for &i32 { fn get(self) -> i32 { *self * 3 } } } }
    forward!();
    fn get<T: Get>(v: T) -> i32 { v.get() }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = get(&*v); } }"

    impl_for_a_box: "f(x, Box::new(Code(2)))"
    "struct Code(i32);
    impl Code { fn get(&self) -> i32 { 1 } }
    trait Get { fn get(&self) -> i32; }
    impl Get for Box<Code> { fn get(&self) -> i32 { self.0 * 3 } }
    #[vectorize] fn f(x: &mut [i32], code: Box<Code>) { for v in x { *v += code.get(); } }"

    last_field_that_may_be_unsized: "f(x, &[cell::ONE; 300])"
    "mod cell {
        #[derive(Clone, Copy)] pub struct Cell<T: ?Sized> { low: u8, high: u8, rest: T }
        pub const ONE: Cell<u16> = Cell { low: 1, high: 2, rest: 3 };
        pub fn low(cell: &Cell<u16>) -> i32 { cell.low as i32 }
    }
    #[vectorize] fn f(x: &mut [i32], cells: &[cell::Cell<u16>]) { for (v, c) in x.iter_mut().zip(cells) { *v = cell::low(c); } }"

    blanket_impl_for_another_result: "f(x)"
    "trait Wide { fn make(v: i32) -> Self; }
    impl Wide for i16 { fn make(v: i32) -> i16 { v as i16 } }
    trait To<T> { fn to(v: i32) -> T; }
    impl<T: Wide> To<T> for i32 { fn to(v: i32) -> T { T::make(v) } }
    impl To<u8> for i32 { fn to(_: i32) -> u8 { 2 } }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { let narrow: i16 = i32::to(*v); *v = narrow as i32; } }"

    blanket_impl_for_a_literal: "f(x)"
    "trait Marked {}
    impl Marked for i32 {}
    trait Code<T> { fn code(v: T) -> i32; }
    impl<T: Marked> Code<T> for i32 { fn code(_: T) -> i32 { 1 } }
    impl Code<i8> for i32 { fn code(_: i8) -> i32 { 2 } }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v += i32::code(3); } }"

    blanket_impl_for_a_reference: "f(x)"
    "trait Marked {}
    impl Marked for &i32 {}
    trait Code<T> { fn code(v: T) -> i32; }
    impl<T: Marked> Code<T> for i32 { fn code(_: T) -> i32 { 1 } }
    impl Code<i32> for i32 { fn code(_: i32) -> i32 { 2 } }
    #[vectorize] fn f(x: &[i32]) -> i32 { x.iter().map(|v| i32::code(v)).sum() }"

    blanket_impl_beside_one_for_a_candidate: "f(x)"
    "trait Sample: Copy {}
    impl Sample for u8 {}
    impl Sample for i32 {}
    trait Wide {}
    impl Wide for i32 {}
    trait Code<T> { fn code(v: T) -> u32; }
    impl<T: Wide> Code<T> for u32 { fn code(_: T) -> u32 { 1 } }
    impl Code<u8> for u32 { fn code(v: u8) -> u32 { v as u32 } }
    #[vectorize] fn f<T: Sample>(x: &[T]) -> u32 where u32: Code<T> { x.iter().map(|&v| u32::code(v)).sum() }"

    blanket_impl_with_a_name_from_num_traits: "f(x)"
    "trait Full { fn one() -> Self; }
    impl<T: From<u8>> Full for T { fn one() -> T { T::from(255) } }
    fn raised<T: From<u8> + std::ops::Add<Output = T>>(v: T) -> T { v + T::one() }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = raised(*v / 2); } }"

    own_expect_after_from: "f(x)"
    "trait Scale { fn expect(self, by: f32) -> Self; }
    impl Scale for f32 { fn expect(self, by: f32) -> f32 { self * by } }
    fn six<T: From<f32> + Scale>(_: T) -> T { T::from(2.0f32).expect(3.0) }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = six(*v as f32) as i32; } }"
}
