//! Types that are decided far from where they matter.

use crate::scene::draft::Draft;

impl Draft {
    pub(super) fn type_twist(&mut self) -> &mut Self {
        choose! { self;
            3 => self.cast_literal(),
            4 => self.literal_typed_elsewhere(),
            3 => self.type_alias(),
            3 => self.hidden_type(),
            2 => self.listed_types(),
            2 => self.implied_types(),
            3 if !self.is_indexed() => self.narrow_range(),
        }
    }

    /// A cast gives its type to a literal through some expressions, and not through others.
    fn cast_literal(&mut self) -> &mut Self {
        let number = self.pick(&[
            "({ 3_000_000_000 } as u64 >> 29)",
            "((3_000_000_000) as u64 >> 29)",
            "({ { 5_000_000_000 } } as i64 >> 29)",
            "(!0 as u64 >> 60)",
            "({ !0 } as u8 >> 4)",
            "(!{ 3_000_000_000 } as u64 >> 30 & 15)",
            "((1 << 31) as u64 >> 60)",
            "((if x > k { 1 << 31 } else { 1 }) as u64 >> 60)",
            "(({ 16_777_217.0 } as f32 as f64) - 16_777_210.0)",
            "((16_777_216.0 + 1.0 + 1.0) as f32 - 16_777_210.0)",
            "((-{ 16_777_217.0 } as f64) + 16_777_220.0)",
            "(const { 3_000_000_000 } as u64 >> 29)",
        ]);
        self.refusable("a literal under a cast").step(&format!("x + {number} as $T"))
    }

    fn literal_typed_elsewhere(&mut self) -> &mut Self {
        let (literal, ty, number) = self.choices.pick(&[
            ("200", "u8", "(!n~ >> 4 & 15)"),
            ("200", "u8", "(n~ << 1 >> 5)"),
            ("1", "u64", "(n~ << 31 >> 31 & 7)"),
            ("16_777_216.0", "f32", "(n~ + 1.0 + 1.0 - n~)"),
        ]);
        let fix = self.pick(&[
            "let _: TYPE = n~;",
            "fn take~(_: TYPE) {}\ntake~(n~);",
            "assert_ne!(n~, 7 as TYPE);",
            "let _ = vec![n~, 7 as TYPE];",
            "macro_rules! fix~ { () => { let _: TYPE = n~; } }\nfix~!();",
            "let _ = [{ n~ }, 7 as TYPE];",
            "let _ = || -> TYPE { n~ };",
            "let copy~ = n~;\nlet _ = Some::<TYPE>(copy~);",
        ]);
        let fix = fix.replace("TYPE", ty);
        self.deceptive("a literal that is typed elsewhere");
        if self.choices.chance(30) {
            let fix = self.pick(&[
                "let _: TYPE = n~;",
                "debug_assert!(n~ != 7 as TYPE);",
                "assert!(x != $39, \"{}\", n~ + 0 as TYPE);",
            ]);
            self.inner(&format!("let n~ = {literal};")).inner(&fix.replace("TYPE", ty));
        } else {
            self.early(&format!("let n~ = {literal};"));
            if self.choices.chance(50) {
                self.late(&fix)
            } else {
                self.middle(&fix)
            };
        }
        self.step(&format!("x + {number} as $T"))
    }

    fn type_alias(&mut self) -> &mut Self {
        let value = "((x as i32 * 20) as NAME / 20) as $T";
        choose! { self;
            2 => self
                .deceptive("an alias of a standard type")
                .declare_somewhere("type i16 = i8;", &value.replace("NAME", "i16")),
            1 => self.deceptive("an import as a standard type").declare_somewhere(
                "use ::std::primitive::i8 as i16;",
                &value.replace("NAME", "i16"),
            ),
            4 => {
                let value = value.replace("NAME", "Wide~");
                if self.choices.chance(50) {
                    self.item("type Wide~ = i16;")
                } else {
                    self.early("type Wide~ = i16;")
                };
                let rival = self.pick(&[
                    "type Wide~ = i8;",
                    "use ::std::primitive::i8 as Wide~;",
                    "#[cfg(any())]\ntype Wide~ = i8;",
                ]);
                self.refusable("a block's type alias");
                choose! { self;
                    1 => self.step(&value).enclose(&format!("{{\n{rival}"), "}"),
                    1 => self
                        .early(&format!("let cast~ = |x: $T| {value};"))
                        .step("cast~(x)")
                        .enclose(&format!("{{\n{rival}"), "}"),
                    1 => self.step(&value).middle(&format!("{{\n{rival}\n}}")),
                }
            },
        }
    }

    fn narrow_range(&mut self) -> &mut Self {
        let source = self.pick(&[
            "a.iter().zip(200u8..).map(|(x, j)| x + (j / 16) as $T)",
            "(100i8..).zip(a).map(|(j, x)| x + (j as i32 / 16 + 8) as $T)",
            "(200u8..).take(a.len()).map(|j| (j as u32 / 16) as $T)",
            "(0u8..).zip(a).map(|(j, _)| a[j as usize])",
            "(0u8..=255).zip(a).map(|(j, x)| x + (j / 16) as $T)",
            "(0u8..).step_by(3).zip(a).map(|(j, x)| x + (j as u32 / 16) as $T)",
            "(u32::MAX - 70..).zip(a).map(|(j, x)| x + (j as u64 >> 29) as $T)",
            "(-100i8..100).rev().zip(a).map(|(j, x)| x + (j as i32 / 16 + 8) as $T)",
        ]);
        self.refusable("a narrow or open range").set(|slots| &mut slots.source, source)
    }

    /// Nothing in the function says what the operand is, and the likely guess is wrong.
    fn hidden_type(&mut self) -> &mut Self {
        let (ty, argument, value) = self.choices.pick(&[
            ("u8", "200", "x + (!h~.v >> 2) as $T"),
            ("u8", "200", "x + (h~.v + 100) as $T"),
            ("u8", "1", "x + ((x as i32) << h~.v) as $T"),
            ("&'static $T", "&$2", "x + h~.v"),
            ("bool", "true", "x + (!h~.v) as u8 as $T"),
            ("char", "'\\u{10a}'", "x + h~.v as u8 as $T"),
            ("f32", "16_777_216.0", "x + (h~.v + 1.0 - 16_777_210.0) as $T"),
            ("i128", "1 << 70", "x + (h~.v >> 68) as $T"),
            ("[u8; 4]", "[1, 2, 3, 200]", "x + (h~.v[x as usize & 3] / 16) as $T"),
            ("::std::num::NonZeroU8", "::std::num::NonZeroU8::MAX", "x + (x as u8 / h~.v) as $T"),
        ]);
        self.deceptive("a field of a hidden type")
            .item(&format!("struct Hidden~ {{ v: {ty} }}"))
            .parameter("h~: &Hidden~", &format!("&Hidden~ {{ v: {argument} }}"))
            .step(value)
    }

    /// A type that `types(…)` does not list runs the loop as written.
    fn listed_types(&mut self) -> &mut Self {
        let ty = self.pick(&["u8", "i16", "i8", "Odd~"]);
        let bounds = "Copy + PartialOrd + ::std::ops::Add<Output = U~>";
        let argument = if ty == "Odd~" { "Odd~(100)" } else { "100" };
        self.accepted("listed types")
            .item(
                "#[derive(Clone, Copy, PartialEq, PartialOrd)]\n\
                #[repr(transparent)]\nstruct Odd~(u8);",
            )
            .item(
                "impl ::std::ops::Add for Odd~ \
                { type Output = Self; fn add(self, _: Self) -> Self { Self(0) } }",
            )
            .option("types(U~ = [u8, i16])")
            .generic(&format!("U~: {bounds}"), ty)
            .parameter("u~: U~", argument)
            .step("if u~ + u~ > u~ { x } else { k }")
    }

    /// A trait's `impl`s show what a parameter may be. One of them is for no number.
    fn implied_types(&mut self) -> &mut Self {
        let (ty, argument) = self.choices.pick(&[("u8", "100"), ("i16", "100"), ("char", "'a'")]);
        self.refusable("implied types")
            .item("trait Level~: Copy { fn is_high~(self) -> bool; }")
            .item("impl Level~ for u8 { fn is_high~(self) -> bool { self > 127 } }")
            .item("impl Level~ for i16 { fn is_high~(self) -> bool { self > 0 } }")
            .item("impl Level~ for char { fn is_high~(self) -> bool { self > 'Z' } }")
            .generic("U~: Level~", ty)
            .parameter("u~: U~", argument)
            .step("if u~.is_high~() { x } else { k }")
    }
}
