//! `#[lanewise]` helpers, and the code beside their calls.

use crate::scene::draft::Draft;

const LANEWISE: &str = "#[simd_core::lanewise]";

fn helper(name: &str, value: &str) -> String {
    format!("{LANEWISE}\npub(crate) fn {name}(v: $T) -> $T {{ {value} }}")
}

fn module(name: &str, items: &str) -> String {
    format!("mod {name} {{\n{items}\n}}")
}

impl Draft {
    pub(super) fn helper_twist(&mut self) -> &mut Self {
        choose! { self;
            2 => self.accepted("a helper").item(&helper("help~", "v + $1")).step("help~(x)"),
            3 => self.helper_beside_other_code(),
            2 => self
                .accepted("a helper's own constant")
                .item(&module(
                    "own~",
                    &format!("const K~: $T = $2;\n{}", helper("help~", "v + K~")),
                ))
                .item("const K~: $T = $5;")
                .step("own~::help~(x) + K~"),
            3 => self.helper_with_a_namesake(),
            2 => self.helper_of_a_helper(),
            1 => {
                let inner =
                    module("$m", &format!("const K: $T = $k;\n{}", helper("help", "v + K")));
                self.accepted("helpers from one macro")
                    .item(&format!(
                        "macro_rules! helper~ {{\n($m:ident, $k:expr) => {{\n{inner}\n}};\n}}"
                    ))
                    .item("helper~!(left~, $2);\nhelper~!(right~, $5);")
                    .step("left~::help(x) + right~::help(k)")
            },
            1 if self.number == 1 => {
                let name = self.pick(&["line", "column", "file", "write", "cfg", "test", "vec"]);
                self.accepted("a helper with a macro's name")
                    .item(&helper(name, "v + $1"))
                    .step(&format!("{name}(x)"))
            },
        }
    }

    fn helper_beside_other_code(&mut self) -> &mut Self {
        let statements = self.pick(&[
            "note(&Some(\"text\").map(str::len));",
            "enum Mode~ { On~(u8) }\nuse Mode~::*;\nlet _ = On~(1);",
            "fn concat(v: u8) -> u8 { v }\nnote(&concat(1));",
            "note(&<$T>::default());\nnote(&u8::from(true));",
            "let pointer~: fn($T) -> $T = help~;\nnote(&pointer~(k));",
            "use ::std::mem::size_of_val;\nnote(&size_of_val(&k));",
        ]);
        self.accepted("a helper beside other code")
            .item(&helper("help~", "v + $1"))
            .middle(&format!("{{\n{statements}\n}}"))
            .step("help~(x)")
    }

    /// A glob brings in a helper, and a plain function of the same name hides it.
    fn helper_with_a_namesake(&mut self) -> &mut Self {
        self.deceptive("a helper's namesake")
            .item(&module("own~", &helper("help~", "v + $1")))
            .item("use self::own~::*;\nfn help~(v: $T) -> $T { v * $2 }");
        choose! { self;
            1 => self.step("help~(x)"),
            2 => self.item(&helper("outer~", "help~(v)")).step("outer~(x)"),
        }
    }

    fn helper_of_a_helper(&mut self) -> &mut Self {
        let callee = helper("inner~", "v + $1");
        let caller = self.pick(&["inner~(v)", "self::inner~(v)", "inner~(inner~(v))"]);
        self.accepted("a helper's own callee")
            .item(&module("own~", &format!("{callee}\n{}", helper("help~", caller))));
        choose! { self;
            1 => self.step("own~::help~(x)"),
            1 => self.item(&helper("inner~", "v * $2")).step("inner~(own~::help~(x))"),
            1 => self.early("let inner~ = |v: $T| v * $2;").step("inner~(own~::help~(x))"),
            1 => self.early("use self::own~::help~ as renamed~;").step("renamed~(x)"),
        }
    }
}
