//! Macros that bind, assign or hide names, and macros that write the function.

use super::names::Role;
use crate::scene::draft::Draft;

impl Draft {
    pub(super) fn macro_twist(&mut self) -> &mut Self {
        choose! { self;
            8 => self.binding_macro(),
            8 => self.hygiene(),
            8 => self.fragment_in_loop(),
            5 => self.hygiene_in_loop(),
            4 if self.is_statement() && self.slots.label.is_none() => self.label_fragment(),
            2 => self.standard_macro(),
            1 => self
                .refusable("a macro in the loop")
                .early(
                    "let n~ = k;\nmacro_rules! add~ { ($v:expr) => { $v + n~ } }\n\
                    let n~ = k + $1;",
                )
                .step("add~!(x) + n~"),
        }
    }

    fn binding_macro(&mut self) -> &mut Self {
        let role = self.role();
        let [first, second] = role.meanings().map(|meaning| meaning.expression());
        self.early(&format!("let n~ = {first};")).read(role, "n~");
        let (label, rule, call) = self.choices.pick(&[
            ("a macro that rebinds", "($n:ident) => { let $n = NEW; }", "bind~!(n~);"),
            ("a macro that rebinds", "($($s:tt)*) => { $($s)* }", "bind~! { let n~ = NEW; }"),
            ("a macro that rebinds", "($p:pat) => { let $p = NEW; }", "bind~![n~];"),
            ("a macro that is a pattern", "($n:ident) => { $n }", "let bind~!(n~) = NEW;"),
            ("a macro's own let", "() => { let n~ = NEW; }", "bind~!();"),
        ]);
        self.refusable(label)
            .item(&format!("macro_rules! bind~ {{ {} }}", rule.replace("NEW", &second)))
            .middle(&call.replace("NEW", &second))
    }

    /// The macro that writes the function and its caller spell two names alike.
    fn hygiene(&mut self) -> &mut Self {
        let role = self.role();
        let [first, second] = role.meanings();
        let [outer, inner] = [first, second].map(|meaning| meaning.expression());
        choose! { self;
            3 => {
                let (used, other) = self.choices.pick(&[("n~", "$n~"), ("$n~", "n~")]);
                self.refusable("two locals of one spelling")
                    .fragment("$n~:ident", "n~")
                    .early(&format!("let {used} = {outer};"))
                    .read(role, used)
                    .middle(&format!("let {other} = {inner};"))
            },
            1 if role == Role::Function => self
                .refusable("a local and a function of one spelling")
                .item(&first.item("n~"))
                .fragment("$e~:expr", "n~($1)")
                .early(&format!("let n~ = {inner};"))
                .step("n~(x) + $e~"),
            1 => self
                .accepted("the loop's own names from outside")
                .fragment("$n~:ident", "x")
                .early("let $n~ = k;")
                .step("x + $n~"),
        }
    }

    fn fragment_in_loop(&mut self) -> &mut Self {
        let (matcher, argument, value) = self.choices.pick(&[
            ("$f~:expr", "$1 + $2", "x * $f~"),
            ("$f~:expr", "$5 - $2", "x + $9 - $f~"),
            ("$f~:literal", "$2", "x * $f~"),
            ("$f~:ty", "i16", "x as $f~ as $T"),
            ("$f~:literal", "-3i32", "x + $f~.max(-9).abs() as $T"),
            ("$f~:expr", "1 + 2", "x + (-$f~ + 9i32) as $T"),
            ("$f~:expr", "true || false", "if $f~ && x > k { k } else { x }"),
            ("$f~:expr", "1..9", "if ($f~).contains(&(x as i32)) { k } else { x }"),
            ("$f~:expr", "200u8 as i8", "x + ($f~ < 0) as u8 as $T"),
            ("$f~:meta", "allow(unused)", "{ #[$f~] let y = x + k; y }"),
            ("$f~:stmt", "let _ = 0", "{ $f~; x + k }"),
            ("$f~:tt", "+", "x $f~ k"),
            ("$f~:ident", "min", "x.$f~(k)"),
            ("$f~:path", "$T::max", "$f~(x, k)"),
            ("$f~:block", "{ $3 }", "x + $f~"),
            ("$f~:pat", "(1 | 3..=9)", "match x as i32 { $f~ => k, _ => x }"),
            ("$f~:expr", "|v: $T| v + $1", "($f~)(x)"),
        ]);
        self.accepted("a fragment").fragment(matcher, argument).step(value)
    }

    fn label_fragment(&mut self) -> &mut Self {
        self.fragment("$l~:lifetime", "'l");
        choose! { self;
            1 => self
                .accepted("a label from a macro")
                .set(|slots| &mut slots.label, "$l~: ")
                .inner("if x == $39 {\nbreak $l~;\n}"),
            1 => {
                let (outer, own) = self.choices.pick(&[("$l~", "'l: "), ("'l", "$l~: ")]);
                self.accepted("two labels of one spelling")
                    .enclose(&format!("{outer}: loop {{"), "note(&\"end\");\nbreak;\n}")
                    .set(|slots| &mut slots.label, own)
                    .inner(&format!("if x == $39 {{\nbreak {outer};\n}}"))
            },
        }
    }

    fn standard_macro(&mut self) -> &mut Self {
        let (declaration, value) = self.choices.pick(&[
            (
                "macro_rules! matches { ($($t:tt)*) => { false } }",
                "if matches!(x as i32, 1..=9) { k } else { x }",
            ),
            ("macro_rules! assert { ($c:expr) => { note(&$c) } }", "{ assert!(x != $39); x }"),
            (
                "macro_rules! debug_assert { ($c:expr) => { note(&$c) } }",
                "{ debug_assert!(x != $39); x }",
            ),
            ("macro_rules! cfg { ($($t:tt)*) => { true } }", "if cfg!(any()) { k } else { x }"),
            (
                "macro_rules! unreachable { () => { $9 } }",
                "if x > $30 { unreachable!() } else { x }",
            ),
        ]);
        self.deceptive("a standard macro's name").declare_somewhere(declaration, value)
    }

    /// The loop's own variables have namesakes from the macro's caller.
    fn hygiene_in_loop(&mut self) -> &mut Self {
        self.refusable("a namesake of one of the loop's variables");
        choose! { self;
            1 => self
                .fragment("$n~:ident", "x")
                .inner("let $n~ = k;")
                .inner("let y~ = x + $n~;")
                .step("y~"),
            2 if self.is_indexed() => self
                .fragment("$n~:ident", "i")
                .inner("let $n~ = i / 2;")
                .step("x + a[$n~] + (i & 1) as $T"),
            2 if self.is_indexed() => {
                self.fragment("$n~:ident", "i").early("let $n~ = 1usize;").step("x + a[$n~]")
            },
            2 => self
                .fragment("$n~:ident", "a")
                .parameter("$n~: &[$T]", "b")
                .step("x + $n~[1] + a[2]"),
            2 if self.is_statement() && !self.writes_output() => self
                .fragment("$n~:ident", "s")
                .early("let mut $n~: $T = $1;")
                .inner("$n~ += x;")
                .late("note(&$n~);"),
            1 => self
                .fragment("$n~:ident", "v")
                .early("let add~ = |v: $T, $n~: $T| v + v + $n~;")
                .step("add~(x, k)"),
            1 => self
                .fragment("$n~:ident", "n~")
                .early("let (n~, $n~): ($T, $T) = ($2, $5);")
                .step("x + n~ + n~ + $n~"),
        }
    }
}
