//! Places that have two paths, and places that cannot be borrowed.

use crate::scene::Edition;
use crate::scene::draft::Draft;

const OUTER: &str = "\
struct Inner~ { n: i32, data: Vec<$T> }
struct Outer~ { inner: Inner~ }
impl ::std::ops::Deref for Outer~ {
type Target = Inner~;
fn deref(&self) -> &Inner~ { &self.inner }
}
impl ::std::ops::DerefMut for Outer~ {
fn deref_mut(&mut self) -> &mut Inner~ { &mut self.inner }
}";

const OUTER_VALUE: &str = "&mut Outer~ { inner: Inner~ { n: 0, data: b.to_vec() } }";

impl Draft {
    pub(super) fn place_twist(&mut self) -> &mut Self {
        choose! { self;
            4 => self.unusual_invariant(),
            4 => self.aliased_counter(),
            3 if self.is_statement() && !self.writes_output() => self.unusual_accumulator(),
            3 if self.is_indexed() && self.writes_output() => self.aliased_slice(),
        }
    }

    fn unusual_invariant(&mut self) -> &mut Self {
        choose! { self;
            2 => self
                .accepted("a packed field")
                .item("#[repr(C, packed)]\nstruct Header~ { tag: u8, gain: $T }")
                .parameter("header~: &Header~", "&Header~ { tag: 0, gain: k }")
                .step("x + header~.gain"),
            2 => self
                .accepted("a static mut")
                .item("static mut GAIN~: $T = $2;")
                .step("x + unsafe { GAIN~ }"),
            2 => self
                .accepted("a constant's field")
                .item("struct Setup~ { sum: $T }\nconst SETUP~: Setup~ = Setup~ { sum: $2 };")
                .step("x + SETUP~.sum"),
            1 => self
                .accepted("an associated constant")
                .item("struct Setup~;\nimpl Setup~ { const MAX: $T = $2; }")
                .step("x + Setup~::MAX"),
            1 if self.edition != Edition::E2018 => self
                .accepted("a field of a partly moved value")
                .early("let pair~ = (k, Loud(\"moved~\"));\ndrop(pair~.1);")
                .step("x + pair~.0"),
            1 => self
                .refusable("a pointer that is read only if valid")
                .parameter("pointer~: *const $T", "if k > $2 { &k } else { ::std::ptr::null() }")
                .early("let is_valid~ = !pointer~.is_null();")
                .step("if is_valid~ { x + unsafe { *pointer~ } } else { x }"),
            1 => self
                .refusable("an enum's discriminant")
                .item("#[derive(Clone, Copy)]\nenum Mode~ { A = 3, B = 7 }")
                .parameter("mode~: Mode~", "if k > $2 { Mode~::A } else { Mode~::B }")
                .step("x + mode~ as u8 as $T"),
        }
    }

    /// The loop counts through one path and reads through another.
    fn aliased_counter(&mut self) -> &mut Self {
        let paths = choose! { self;
            3 => {
                self.deceptive("an alias through Deref")
                    .item(OUTER)
                    .parameter("outer~: &mut Outer~", OUTER_VALUE);
                ["outer~.n", "outer~.inner.n"]
            },
            2 => {
                self.refusable("an alias through a union")
                    .item("union Both~ { p: i32, q: i32 }")
                    .parameter("both~: &mut Both~", "&mut Both~ { p: 0 }");
                ["both~.p", "both~.q"]
            },
            1 => {
                self.refusable("an alias through a box")
                    .early("let mut boxed~: Box<(i32,)> = Box::new((0,));");
                ["boxed~.0", "(*boxed~).0"]
            },
            1 => {
                self.refusable("an alias through a pointer").early(
                    "let mut n~ = 0i32;\nlet p~: *mut i32 = &mut n~;\n\
                    let q~: *mut i32 = p~;",
                );
                ["*p~", "*q~"]
            },
            1 => {
                self.refusable("an alias of a static")
                    .item("static mut COUNT~: i32 = 0;\nuse self::COUNT~ as ALIAS~;")
                    .early("unsafe { COUNT~ = 0 };");
                ["COUNT~", self.pick(&["ALIAS~", "self::COUNT~"])]
            },
            1 => {
                self.refusable("an alias through a raw identifier").early("let mut n~ = 0i32;");
                ["n~", "r#n~"]
            },
        };
        let [written, read] = if self.choices.chance(50) { [paths[1], paths[0]] } else { paths };
        self.early(&format!("unsafe {{\nlet _: i32 = {written};\nlet _: i32 = {read};\n}}"))
            .inner(&format!("unsafe {{ {written} += 1 }};"))
            .step(&format!("x + (unsafe {{ {read} }} & 3) as $T"))
    }

    fn unusual_accumulator(&mut self) -> &mut Self {
        let place = choose! { self;
            2 => {
                self.refusable("a packed accumulator")
                    .item("#[repr(C, packed)]\nstruct Totals~ { tag: u8, sum: $T }")
                    .parameter("totals~: &mut Totals~", "&mut Totals~ { tag: 0, sum: k }");
                "totals~.sum"
            },
            2 => {
                self.accepted("a field as the accumulator")
                    .item(
                        "struct Totals~ { sum: $T }\n\
                        const START~: Totals~ = Totals~ { sum: $2 };",
                    )
                    .parameter("totals~: &mut Totals~", "&mut Totals~ { sum: k }")
                    .step("x + START~.sum");
                "totals~.sum"
            },
            1 => {
                self.refusable("an element as the accumulator");
                "out[0]"
            },
            1 => {
                self.accepted("an accumulator that a guard logs")
                    .item(
                        "struct Totals~ { sum: $T }\n\
                        impl Drop for Totals~ { fn drop(&mut self) { note(&self.sum) } }",
                    )
                    .early("let mut totals~ = Totals~ { sum: k };\nlet _: $T = totals~.sum;")
                    .inner("assert!(x != $39);");
                "totals~.sum"
            },
        };
        self.set(|slots| &mut slots.accumulator, place)
    }

    /// Each iteration reads what the one before it wrote.
    fn aliased_slice(&mut self) -> &mut Self {
        self.deceptive("a slice with two paths")
            .item(OUTER)
            .parameter("outer~: &mut Outer~", OUTER_VALUE)
            .early("let _: &[$T] = &outer~.data;\nlet _: &[$T] = &outer~.inner.data;")
            .set(|slots| &mut slots.output, "outer~.data")
            .step("if outer~.inner.data[i.saturating_sub(1)] > $9 { x } else { k }")
            .late("note(&outer~.data);")
    }
}
