//! Where the function is declared, and where in it the loop stands.

use crate::scene::Edition;
use crate::scene::draft::Draft;
use crate::scene::host::Host;
use crate::scene::loops::Spelling;

impl Draft {
    pub(super) fn scope_twist(&mut self) -> &mut Self {
        choose! { self;
            1 => self.accepted("plain").step("x + k"),
            6 => self.other_host(),
            5 => self.enclosure(),
            3 => self.parameter_pattern(),
            1 if self.edition != Edition::E2024 => {
                self.accepted("a later keyword").early("let gen = k;").step("x + gen")
            },
            1 => self.accepted("a raw keyword").early("let r#match = k;").step("x + r#match"),
            2 => self.late_initialisation(),
            2 => self.another_loop(),
            2 => self.items_beside_loop(),
            2 => self.unusual_signature(),
        }
    }

    fn other_host(&mut self) -> &mut Self {
        self.host = self.choices.pick(&[
            Host::Unsafe,
            Host::Qualified("pub(crate) "),
            Host::Qualified("extern \"C-unwind\" "),
            Host::ReturnsImplTrait,
            Host::Method("&self, "),
            Host::Method("self, "),
            Host::Method("&mut self, "),
            Host::Method("mut self: Box<Self>, "),
            Host::DefaultMethod,
            Host::PassedToMacro,
            Host::BodyPassedToMacro,
        ]);
        self.accepted("another host")
    }

    fn enclosure(&mut self) -> &mut Self {
        let (start, end) = choose! { self;
            1 => ("{", "}"),
            1 => ("if k != $7 {", "}"),
            1 => ("match k == $7 {\ntrue => {}\nfalse => {", "}\n}"),
            1 => ("'block~: {\nif k == $7 {\nbreak 'block~;\n}", "}"),
            1 => ("let () = {", "};"),
            1 if !self.is_kept() => ("#[scalar]\nfor _ in 0..2 {\nnote(&k);\n}\n{", "}"),
            2 if self.spelling == Spelling::Chain => ("(|| {", "k\n})();"),
            1 if self.is_statement() => ("(|| {", "k\n})();"),
        };
        self.accepted("an enclosing scope").enclose(start, end)
    }

    fn parameter_pattern(&mut self) -> &mut Self {
        let (parameter, argument) = self.choices.pick(&[
            ("mut p~: $T", "k"),
            ("&p~: &$T", "&k"),
            ("(p~,): ($T,)", "(k,)"),
            ("[p~,..]: [$T; 2]", "[k, $1]"),
            ("r#p~: $T", "k"),
            ("#[allow(unused)] p~: $T", "k"),
        ]);
        self.accepted("a parameter's pattern").parameter(parameter, argument).step("x + p~")
    }

    fn late_initialisation(&mut self) -> &mut Self {
        let statements = self.pick(&[
            "let v~: $T;\nv~ = k;",
            "let v~: $T;\nif k > $2 {\nv~ = $1;\n} else {\nv~ = $2;\n}",
            "let mut v~: $T = $1;\n(v~, _) = ($2, 0);",
            "let Some(v~): Option<$T> = b.first().copied() else { return k };",
        ]);
        self.accepted("a late initialisation").early(statements).step("x + v~")
    }

    fn another_loop(&mut self) -> &mut Self {
        let sum = self.pick(&[
            "let t~: $T = b.iter().sum();",
            "let mut t~ = k;\nfor y in b {\nt~ += y;\n}",
            "fn total~(v: &[$T]) -> $T {\nv.iter().sum()\n}\nlet t~ = total~(b);",
            "let total~ = |v: &[$T]| v.iter().sum::<$T>();\nlet t~: $T = total~(b);",
        ]);
        self.accepted("another loop").early(sum).step("if t~ > x { x } else { k }")
    }

    fn items_beside_loop(&mut self) -> &mut Self {
        let statement = self.pick(&[
            "fn f(v: $T) -> $T { v + $1 }\nnote(&f(k));",
            "fn depth(n: u8) -> u8 { if n == 0 { 0 } else { depth(n - 1) + 1 } }\nnote(&depth(2));",
            "mod inner { pub fn two() -> u8 { super::ONE~ + 1 } }\nnote(&inner::two());",
            "#[derive(Debug, Default)]\nstruct Local { n: u8 }\nnote(&Local::default());",
            "let later = async { k };\ndrop(later);",
        ]);
        self.accepted("items beside the loop")
            .item("const ONE~: u8 = 1;")
            .middle(&format!("{{\n{statement}\n}}"))
    }

    fn unusual_signature(&mut self) -> &mut Self {
        self.accepted("an unusual signature");
        choose! { self;
            1 => {
                self.generic("U~: Default + ::std::fmt::Debug", "u8").early("note(&U~::default());")
            },
            1 => self.generic("const C~: usize", "3").step("x + C~ as $T"),
            1 => self.parameter("show~: impl Fn($T)", "|v| note(&v)").early("show~(k);"),
            1 => self.parameter("show~: &dyn Fn($T)", "&|v| note(&v)").late("show~(k);"),
            1 => self.parameter("_: ()", "()"),
            1 => self
                .item("struct Setup~ { gain: $T }")
                .parameter("Setup~ { gain:gain~ }: Setup~", "Setup~ { gain: k }")
                .step("x + gain~"),
        }
    }
}
