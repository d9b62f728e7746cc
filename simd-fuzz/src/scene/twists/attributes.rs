//! Attributes: conditional code, lints, and targets that this machine does not have.

use crate::scene::draft::Draft;

impl Draft {
    pub(super) fn attribute_twist(&mut self) -> &mut Self {
        choose! { self;
            3 => self.conditional_code(),
            3 => self.forbidden_lint(),
            2 => self.function_attribute(),
            1 => self.lint_expectation(),
            1 if self.lists.options.is_empty() => self.accepted("strict").option("strict"),
            1 if self.is_statement() && self.slots.label.is_none() => {
                let attribute =
                    self.pick(&["#[allow(unused)]\n", "#[cfg(all())]\n", "#[cfg(any())]\n"]);
                self.refusable("an attribute on the loop").set(|slots| &mut slots.label, attribute)
            },
            2 => {
                self.is_foreign = true;
                self.accepted("only foreign targets")
            },
        }
    }

    fn conditional_code(&mut self) -> &mut Self {
        let statements = self.conditional_statements();
        self.refusable("conditional code in the body").inner(&statements).step("y~")
    }

    /// They make `y~` of `x` and `k`.
    pub(super) fn conditional_statements(&mut self) -> String {
        let attribute = self.pick(&[
            "#[cfg(any())]",
            "#[cfg(all())]",
            "#[cfg_attr(all(), cfg(any()))]",
            "#[cfg_attr(any(), cfg(any()))]",
            "#[cfg_attr(all(), allow(unused), cfg_attr(all(), cfg(any())))]",
            "#[cfg(target_feature = \"avx2\")]",
        ]);
        let statements = self.pick(&[
            "CFG\nlet x = x + $1;\nlet y~ = x;",
            "let mut y~ = x;\nCFG\n{\ny~ += $1;\n}",
            "let y~ = match x as i32 {\nCFG\n1..=9 => k,\n_ => x,\n};",
            "let y~ = [CFG k, x, x][0];",
            "let y~ = (CFG k, x, x).0;",
            "CFG\nassert!(x != $39);\nlet y~ = x;",
            "let mut y~ = x;\nCFG\nif x > k {\ny~ = k;\n}",
            "CFG\n#[cfg(not(any()))]\nlet x = x + $1;\n#[cfg(any())]\nlet x = k;\nlet y~ = x;",
            "let y~ = {\n#[cfg(any())]\n{\nk\n}\n#[cfg(not(any()))]\n{\nCFG\nlet x = k;\nx\n}\n};",
        ]);
        statements.replace("CFG", attribute)
    }

    /// Generated code can neither trip a forbidden lint nor allow it.
    fn forbidden_lint(&mut self) -> &mut Self {
        // Other twists leave variables unused, and write `unsafe`.
        let lint = choose! { self;
            2 => "unreachable_code",
            2 if self.number == 1 => "unused_variables",
            1 if self.number == 1 => self.pick(&[
                "unused_mut",
                "unused_assignments",
                "dead_code",
                "unsafe_code",
                "unused_unsafe",
                "non_snake_case",
                "unused_parens",
            ]),
            1 => self.pick(&[
                "unused_labels",
                "unused_results",
                "trivial_numeric_casts",
                "unsafe_op_in_unsafe_fn",
                "unused_must_use",
            ]),
        };
        self.accepted("a forbidden lint").attribute(&format!("#[forbid({lint})]"))
    }

    fn function_attribute(&mut self) -> &mut Self {
        let attribute = self.pick(&[
            "#[inline]",
            "#[inline(always)]",
            "#[inline(never)]",
            "#[cold]",
            "/// A comment.",
            "#[cfg(all())]",
            "#[allow(warnings)]",
        ]);
        self.accepted("an attribute on the function").attribute(attribute)
    }

    /// A lint that is expected or allowed must fire, and be covered, in every copy of the code.
    fn lint_expectation(&mut self) -> &mut Self {
        self.accepted("an expected lint");
        let level = self.pick(&["expect", "allow"]);
        choose! { self;
            1 => self
                .attribute(&format!("#[{level}(unused_variables)]"))
                .parameter("spare~: u8", "0"),
            1 => self.attribute(&format!("#[{level}(unused_variables)]")).inner("let spare~ = x;"),
            1 => self.inner(&format!("#[{level}(unused_mut)]\nlet mut y~ = x;")).step("y~"),
            1 => self
                .item("#[deprecated]\nconst OLD~: $T = $2;")
                .inner(&format!("#[{level}(deprecated)]\nlet y~ = x + OLD~;"))
                .step("y~"),
            1 => {
                self.early(&format!("#[{level}(non_snake_case)]\nlet Gain~ = k;")).step("x + Gain~")
            },
            1 => self
                .inner(&format!("#[{level}(overflowing_literals)]\nlet y~ = 200i8;"))
                .step("x + (y~ as i32 + 60) as $T"),
        }
    }
}
