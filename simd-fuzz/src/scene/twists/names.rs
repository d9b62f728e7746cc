//! One name with two meanings.

use crate::scene::draft::Draft;
use crate::scene::loops::Sink;

/// What a name stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Value,
    /// A count or a stride, which the macro builds into the kernel if it can see it.
    Size,
    /// A number whose type decides what it gives.
    Typed,
    /// An array, whose length decides whether an index must be checked.
    Table,
    Function,
    /// A function whose result is collected, and so decides the size of an item.
    Record,
}

/// One of the two things that a name could mean.
#[derive(Clone, Copy)]
pub(super) struct Meaning {
    role: Role,
    ty: &'static str,
    value: &'static str,
}

impl Role {
    pub(super) fn meanings(self) -> [Meaning; 2] {
        let both = match self {
            Self::Value => [("$T", "$2"), ("$T", "$5")],
            Self::Size => [("usize", "2"), ("usize", "3")],
            Self::Typed => [("u8", "200"), ("u32", "200")],
            Self::Table => [("[$T; 4]", "[$1, $2, $3, $4]"), ("[$T; 2]", "[$5, $6]")],
            Self::Function => [("$T", "v + $1"), ("$T", "v * $2")],
            Self::Record => [("[$T; 2]", "[v, v]"), ("[$T; 4]", "[v, v, v, v]")],
        };
        both.map(|(ty, value)| Meaning { role: self, ty, value })
    }

    fn is_function(self) -> bool {
        matches!(self, Self::Function | Self::Record)
    }
}

impl Meaning {
    pub(super) fn expression(self) -> String {
        let Self { role, ty, value } = self;
        match role {
            Role::Function | Role::Record => format!("|v: $T| {value}"),
            Role::Size => format!("{value}usize"),
            Role::Value | Role::Typed => format!("{value}{ty}"),
            Role::Table => format!("{value} as {ty}"),
        }
    }

    pub(super) fn item(self, name: &str) -> String {
        let Self { role, ty, value } = self;
        if role.is_function() {
            format!("fn {name}(v: $T) -> {ty} {{ {value} }}")
        } else {
            format!("const {name}: {ty} = {value};")
        }
    }

    /// The item as it must be outside the function, for a loop to use it.
    fn visible_item(self, name: &str) -> String {
        let attribute = if self.role.is_function() { "#[simd_core::lanewise]\n" } else { "" };
        format!("{attribute}pub(crate) {}", self.item(name))
    }
}

impl Draft {
    pub(super) fn name_twist(&mut self) -> &mut Self {
        choose! { self;
            6 => self.rebound_local(),
            7 => self.shadowed_item(),
            2 => self.name_in_pattern(),
            3 => self.shadowed_standard_name(),
            1 if !self.is_kept() => self.name_of_generated_code(),
            3 => self.name_within_a_definition(),
        }
    }

    pub(super) fn role(&mut self) -> Role {
        let is_free = self.slots.record.is_none() && self.slots.collection.is_none();
        choose! { self;
            3 => Role::Value,
            2 => Role::Size,
            1 => Role::Typed,
            1 => Role::Table,
            3 => Role::Function,
            6 if self.sink == Sink::Collect && is_free => Role::Record,
        }
    }

    /// Has the loop use the name: itself, through something declared before the rival, or both.
    pub(super) fn read(&mut self, role: Role, name: &str) -> &mut Self {
        let value = match role {
            Role::Record => return self.set(|slots| &mut slots.record, name),
            Role::Value => format!("x + {name}"),
            Role::Size => format!("x + {name} as $T"),
            Role::Typed => format!("x + (!{name} >> 4 & 31) as $T"),
            Role::Table => format!("x + {name}[(x as usize / 13) & 3]"),
            Role::Function => format!("{name}(x)"),
        };
        if self.choices.chance(40) {
            self.early(&format!("let read~ = |x: $T| {value};")).step("read~(x)");
            if !self.choices.chance(50) {
                return self;
            }
        }
        choose! { self;
            2 => self.step(&value),
            3 if role == Role::Size && self.is_indexed() => self
                .set(|slots| &mut slots.index, &format!("i * {name}"))
                .set(|slots| &mut slots.bound, "a.len() / 3"),
            3 if role == Role::Size && !self.is_indexed() => {
                let source = self.pick(&[
                    "a.chunks_exact(SIZE).map(|c| c[0] + c[1])",
                    "a.chunks_exact(SIZE).map(|c| c[c.len() - 1])",
                    "a.windows(SIZE).map(|w| w[SIZE - 1])",
                    "a.iter().copied().step_by(SIZE)",
                ]);
                self.set(|slots| &mut slots.source, &source.replace("SIZE", name))
            },
            2 if role == Role::Size => self
                .inner(&format!("let mut y~ = x;\nfor _ in 0..{name} {{\ny~ += $1;\n}}"))
                .step("y~"),
        }
    }

    fn rebound_local(&mut self) -> &mut Self {
        let role = self.role();
        let [first, second] = role.meanings();
        let name = self.pick(&["n~", "r#n~"]);
        choose! { self;
            4 => self.early(&format!("let {name} = {};", first.expression())),
            1 if role.is_function() => self.early(&first.item(name)),
        };
        self.read(role, "n~");
        let (label, start, end) = self.choices.pick(&[
            ("a second let", "let n~ = NEW;", ""),
            ("a raw identifier", "let r#n~ = NEW;", ""),
            ("a tuple pattern", "let (n~, _) = (NEW, 0);", ""),
            ("a slice pattern", "let [n~] = [NEW];", ""),
            ("an at pattern", "let n~ @ _ = NEW;", ""),
            ("a let without a value", "let n~;\nn~ = NEW;", ""),
            ("a let else", "let Some(n~) = Some(NEW) else { return k };", ""),
            ("an if let", "if let Some(n~) = Some(NEW) {", "}"),
            ("a match arm", "match NEW {\nn~ => {", "}\n}"),
            ("a let in a closed block", "{\nlet n~ = NEW;\n}", ""),
            (
                "a let in an else branch",
                "if let Some(n~) = Some(NEW).filter(|_| false) {} else {",
                "}",
            ),
            ("a let that is configured out", "#[cfg(any())]\nlet n~ = NEW;", ""),
            ("a let that is configured in", "#[cfg(all())]\nlet n~ = NEW;", ""),
            ("a let under cfg_attr", "#[cfg_attr(all(), cfg(any()))]\nlet n~ = NEW;", ""),
            ("an item over a local", "{\nITEM", "}"),
            ("a later item over a local", "{", "ITEM\n}"),
        ]);
        let [start, end] = [start, end].map(|text| {
            text.replace("NEW", &second.expression()).replace("ITEM", &second.item("n~"))
        });
        self.refusable(label).middle(&start);
        if end.is_empty() { self } else { self.late(&end) }
    }

    fn shadowed_item(&mut self) -> &mut Self {
        let role = self.role();
        let [first, second] = role.meanings();
        let name = if role.is_function() { "n~" } else { "N~" };
        let module = format!("mod first~ {{\n{}\n}}", first.visible_item(name));
        choose! { self;
            2 => self.item(&first.visible_item(name)),
            2 => self.early(&first.item(name)),
            1 => self.item(&module).item("use self::first~::*;"),
            1 => self.item(&module).early(&format!("use self::first~::{name};")),
            1 => self.item(&module).early("use self::first~::*;"),
        };
        self.read(role, name);

        let (label, rival) = self.choices.pick(&[
            ("a block's item", "ITEM"),
            ("a block's use", "use self::second~::NAME;"),
            ("a block's nested use", "use self::{second~::{NAME}};"),
            ("a block's glob", "use self::second~::*;"),
            ("a block's use as", "use self::second~::OTHER as NAME;"),
            ("a block's item from a macro", "declare~!(NAME);"),
            ("a block's item that is configured out", "#[cfg(any())]\nITEM"),
            ("a block's use that is configured out", "#[cfg(any())]\nuse self::second~::NAME;"),
        ]);
        if rival.contains("second~") {
            let item = second.visible_item(if rival.contains("OTHER") { "OTHER" } else { name });
            self.item(&format!("mod second~ {{\n{item}\n}}"));
        } else if rival.contains("declare~") {
            self.item(&format!(
                "macro_rules! declare~ {{ ($n:ident) => {{ {} }} }}",
                second.item("$n")
            ));
        }
        let rival = rival.replace("ITEM", &second.item(name)).replace("NAME", name);
        let probe = if role.is_function() { format!("{name}(k)") } else { name.to_owned() };
        self.refusable(label);
        choose! { self;
            4 => self.enclose(&format!("{{\n{rival}"), "}"),
            1 => self.enclose("{", &format!("{rival}\n}}")),
            2 => self.middle(&format!("{{\n{rival}\nnote(&{probe});\n}}\nnote(&{probe});")),
            1 => self.late(&format!("{{\n{rival}\nnote(&{probe});\n}}")),
            2 => self.inner(&rival),
        }
    }

    /// Whether a name in a pattern binds or compares depends on what is in scope, not on its case.
    fn name_in_pattern(&mut self) -> &mut Self {
        let name = self.pick(&["P~", "p~"]);
        let (label, declaration) = self.choices.pick(&[
            ("a pattern that binds", "let NAME = k as i32;"),
            ("a pattern that is a constant", "const NAME: i32 = 7;"),
        ]);
        let declaration = declaration.replace("NAME", name);
        if declaration.starts_with("const") && self.choices.chance(60) {
            self.item(&declaration);
        } else {
            self.early(&declaration);
        }
        let value = self.pick(&[
            "match x as i32 { 0 => k, NAME => NAME as $T + $1, _ => x }",
            "if let NAME = x as i32 { NAME as $T + $1 } else { x }",
            "if matches!(x as i32, NAME) { k } else { x }",
            "match (x as i32, x > k) { (NAME, true) => NAME as $T + $1, _ => x }",
        ]);
        self.deceptive(label).step(&value.replace("NAME", name))
    }

    fn shadowed_standard_name(&mut self) -> &mut Self {
        let (declaration, value) = choose! { self;
            2 => ("fn max(p: $T, q: $T) -> $T { p + q }", "max(x, k)"),
            2 if self.is_integer() => ("use ::std::cmp::min as max;", "max(x, k)"),
            1 if self.is_integer() => ("use ::std::cmp::{max as min, min as max};", "min(x, k)"),
            1 => ("mod cmp { pub fn min(p: $T, q: $T) -> $T { p + q } }", "cmp::min(x, k)"),
            1 => (
                "mod std { pub mod cmp { pub fn min(p: $T, q: $T) -> $T { p + q } } }",
                "std::cmp::min(x, k)",
            ),
            1 => ("mod u16 { pub const MAX: u8 = 9; }", "x + u16::MAX as $T"),
            1 => ("mod consts { pub const PI: f32 = 9.0; }", "x + consts::PI as $T"),
            1 => (
                "mod mem { pub fn replace(p: &mut $T, q: $T) -> $T { *p + q } }",
                "{ let mut y = x; mem::replace(&mut y, k) }",
            ),
            1 => ("fn Ok(v: $T) -> Option<$T> { Some(v + $1) }", "Ok(x).unwrap_or(k)"),
            1 => (
                "const None: Option<$T> = Some($9);",
                "(if x > k { Some(x) } else { None }).unwrap_or(k)",
            ),
        };
        self.deceptive("a standard name").declare_somewhere(declaration, value)
    }

    /// Declares an item in a scope that holds a step, and no other twist's.
    pub(super) fn declare_somewhere(&mut self, declaration: &str, value: &str) -> &mut Self {
        let is_unique =
            !self.twists[..self.twists.len() - 1].iter().any(|t| t.contains("standard"));
        choose! { self;
            1 => self.step(&format!("{{\n{declaration}\n{value}\n}}")),
            2 if is_unique => self.item(declaration).step(value),
            1 if is_unique => self.early(declaration).step(value),
            1 if !self.is_kept() => self.enclose(&format!("{{\n{declaration}"), "}").step(value),
            1 => self
                .early(&format!("fn own~(x: $T, k: $T) -> $T {{\n{declaration}\n{value}\n}}"))
                .step("own~(x, k)"),
        }
    }

    /// Generated code must not mind what the user's scope calls things.
    fn name_of_generated_code(&mut self) -> &mut Self {
        let name = self
            .pick(&["done", "len", "count", "start", "end", "index", "kernel", "token", "lanes"]);
        self.accepted("a name that generated code could use");
        choose! { self;
            2 => self.early(&format!("let {name} = k;")).step(&format!("x + {name}")),
            1 => self.enclose(&format!("{{\nconst {name}: u8 = 0;"), "}"),
            1 => self.enclose("{\nmod core {}\nmod alloc {}\nstruct Target;\nstruct Result;", "}"),
        }
    }

    /// The loop uses one name, whose definition has another in it. That one has a rival.
    fn name_within_a_definition(&mut self) -> &mut Self {
        let role = self.choices.pick(&[Role::Value, Role::Size, Role::Function]);
        let [first, second] = role.meanings();
        let is_function = role.is_function();
        self.refusable("a name within a definition");
        choose! { self;
            1 => self
                .early(&format!("let m~ = {};\nlet n~ = m~;", first.expression()))
                .read(role, "n~")
                .middle(&format!("let m~ = {};", second.expression())),
            1 if !is_function => self
                .early(&format!("let mut m~ = {};\nlet n~ = m~;", first.expression()))
                .read(role, "n~")
                .middle(&format!("m~ = {};", second.expression())),
            2 => {
                let value = if is_function { "M~(v)" } else { "M~" };
                let user = Meaning { value, ..first }.item("N~");
                if self.choices.chance(50) {
                    self.item(&first.visible_item("M~"));
                } else {
                    self.early(&first.item("M~"));
                }
                self.early(&user)
                    .read(role, "N~")
                    .enclose(&format!("{{\n{}", second.item("M~")), "}")
            },
            1 if is_function => self
                .early(&format!("{}\nfn n~(v: $T) -> $T {{ m~(v) }}", first.item("m~")))
                .early(&format!("let m~ = {};", second.expression()))
                .step("m~(n~(x))"),
            1 if is_function && !self.is_kept() => self
                .early(&format!("let mut n~: fn($T) -> $T = {};", first.expression()))
                .step("n~(x)")
                .middle(&format!("n~ = {};", second.expression())),
            1 if role == Role::Size => {
                self.item(&first.item("N~")).generic("const N~: usize", "3").read(role, "N~")
            },
            1 => self
                .item(&first.visible_item("N~"))
                .early(&second.item("N~"))
                .read(role, "self::N~"),
            1 => self
                .early(&format!(
                    "#[cfg(any())]\n{}\n#[cfg(all())]\n{}",
                    first.item("N~"),
                    second.item("N~")
                ))
                .early(&format!("#[cfg(any())]\n{}", first.item("N~")))
                .read(role, "N~"),
        }
    }
}
