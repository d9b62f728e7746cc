//! Closures and kept chains over variables that change before the loop runs.

use crate::scene::Edition;
use crate::scene::draft::Draft;

/// A variable's type, two values for it, and an element that is read from `r~`.
type Holder = (&'static str, [&'static str; 2], &'static str);

const REFERENCES: [Holder; 5] = [
    ("&$T", ["&$2", "&$5"], "*r~"),
    ("&[$T]", ["&[$1, $2]", "&[$5, $6]"], "r~[1]"),
    ("&[$T; 4]", ["&[$1, $2, $3, $4]", "&[$5, $6, $7, $8]"], "r~[x as usize & 3]"),
    ("&($T, u8)", ["&($2, 0)", "&($5, 0)"], "r~.0"),
    ("(&$T, u8)", ["(&$2, 0)", "(&$5, 0)"], "*r~.0"),
];

const VALUES: [Holder; 4] = [
    ("$T", ["$2", "$5"], "r~"),
    ("usize", ["2", "5"], "r~ as $T"),
    ("[$T; 2]", ["[$1, $2]", "[$5, $6]"], "r~[1]"),
    ("($T, u8)", ["($2, 0)", "($5, 0)"], "r~.0"),
];

impl Draft {
    pub(super) fn capture_twist(&mut self) -> &mut Self {
        choose! { self;
            8 => self.changed_capture(),
            2 => self.changed_variable(),
            2 if !self.is_kept() => self.changed_length(),
            2 => self.capture_in_body(),
            4 if self.is_kept() => self.changed_source(),
            1 if !self.is_kept() => self.counting_closure(),
        }
    }

    fn changed_capture(&mut self) -> &mut Self {
        // From 2021 on, a closure that reads through a reference does not borrow the reference.
        let moves = self.edition == Edition::E2018 || self.choices.chance(20);
        let holders = if moves && self.choices.chance(60) { &VALUES[..] } else { &REFERENCES };
        let (ty, [first, second], element) = self.choices.pick(holders);
        let keyword = if moves { "move " } else { "" };
        self.early(&format!("let mut r~: {ty} = {first};"));
        choose! { self;
            3 => self
                .refusable("a closure over a changed variable")
                .early(&format!("let get~ = {keyword}|x: $T| x + {element};"))
                .step("get~(x)"),
            1 => self
                .refusable("a closure's closure over a changed variable")
                .early(&format!("let first~ = {keyword}|x: $T| x + {element};"))
                .early("let get~ = |x: $T| first~(x) + $1;")
                .step("get~(x)"),
            6 if self.is_kept() && (!moves || self.number == 1) => {
                self.moves |= moves;
                self.refusable("a kept chain over a changed variable")
                    .step(&format!("x + {element}"))
            },
        };
        if !self.is_kept() && self.choices.chance(40) {
            self.step(&format!("x + {element}"));
        }
        self.change(ty, second)
    }

    /// Gives `r~` another value before the loop runs.
    fn change(&mut self, ty: &str, value: &str) -> &mut Self {
        let statement = self.pick(&[
            "r~ = NEW;",
            "let mut other~: TYPE = NEW;\n::std::mem::swap(&mut r~, &mut other~);",
            "*(&mut r~) = NEW;",
            "(r~, _) = (NEW, 0);",
            "if k > $2 {\nr~ = NEW;\n}",
            "let mut set~ = || r~ = NEW;\nset~();",
            "let ref mut alias~ = r~;\n*alias~ = NEW;",
            "r~.clone_from(&{ let new: TYPE = NEW; new });",
            "assert!({ r~ = NEW; true });",
            "set~!();",
        ]);
        let statement = statement.replace("NEW", value).replace("TYPE", ty);
        if statement == "set~!();" {
            self.early(&format!("macro_rules! set~ {{ () => {{ r~ = {value} }} }}"));
        }
        if self.is_kept() || !self.choices.chance(25) {
            return self.middle(&statement);
        }
        // The change follows the loop in the text, and still comes before its second run.
        self.enclose("for round~ in 0..2 {\nnote(&round~);", &format!("{statement}\n}}"))
    }

    /// The value in the `let` is not the one that the loop sees.
    fn changed_variable(&mut self) -> &mut Self {
        if self.is_kept() {
            return self.changed_source();
        }
        let (ty, [first, second], element) = self.choices.pick(&VALUES);
        self.accepted("a changed variable")
            .early(&format!("let mut r~: {ty} = {first};"))
            .step(&format!("x + {element}"))
            .change(ty, second)
    }

    fn changed_source(&mut self) -> &mut Self {
        let (ty, first, second, source) = self.choices.pick(&[
            ("&[$T]", "a", "b", "r~.iter().copied()"),
            ("usize", "60", "50", "a.iter().copied().take(r~)"),
            ("usize", "2", "3", "a.iter().copied().step_by(r~)"),
            ("usize", "2", "3", "a.chunks_exact(r~).map(|c| c[1])"),
            ("usize", "60", "50", "(0..r~).map(|i| a[i])"),
        ]);
        self.refusable("a kept chain's changed source")
            .early(&format!("let mut r~: {ty} = {first};"))
            .set(|slots| &mut slots.source, source)
            .change(ty, second)
    }

    fn counting_closure(&mut self) -> &mut Self {
        let keyword = self.pick(&["", "move "]);
        self.refusable("a closure with state")
            .early("let mut calls~ = 0u32;")
            .early(&format!("let mut count~ = {keyword}|x: $T| {{ calls~ += 1; x }};"))
            .step("count~(x)")
            .late("note(&calls~);")
    }

    /// What was known of a slice holds no longer.
    fn changed_length(&mut self) -> &mut Self {
        let (ty, first, second) = self.choices.pick(&[
            ("&[$T]", "a", "&a[a.len() / 2..]"),
            ("&[$T]", "&[$1; 300]", "a"),
            ("&[$T]", "&b[..b.len().min(4)]", "a"),
        ]);
        self.accepted("a changed slice")
            .early(&format!("let mut r~: {ty} = {first};\nlet n~ = r~.len();\nnote(&n~);"))
            .set(|slots| &mut slots.input, "r~")
            .set(|slots| &mut slots.bound, "n~")
            .change(ty, second)
    }

    fn capture_in_body(&mut self) -> &mut Self {
        let statements = self.pick(&[
            "let get = move || y~;\ny~ += k;\ny~ += get();",
            "let mut add = move || { y~ += $1; y~ };\nlet z = add() + add();\ny~ += z;",
            "let mut add = || y~ += $1;\nadd();\nadd();",
            "let mut p = &x;\nlet get = move || *p;\np = &k;\ny~ = get() + *p + *p;",
            "let get = |v: $T| { if v > k { return k; } v + $1 };\ny~ = get(y~) + $1;",
            "let get = |mut v: $T| { v += $1; v };\ny~ = get(y~) + y~;",
        ]);
        self.refusable("a closure in the body").with_variable(statements)
    }
}
