//! Declarations that the macro must read to follow a loop: items in its body, helpers with tables
//! and conditional code, structs with `Deref`, and bounds.

use crate::scene::NATIVE_TARGET;
use crate::scene::draft::Draft;

impl Draft {
    pub(super) fn declaration_twist(&mut self) -> &mut Self {
        choose! { self;
            3 => self.item_in_the_body(),
            2 => self.helper_with_a_table(),
            2 => self.conditional_helper(),
            4 => self.struct_with_deref(),
            1 => self.lazy_table(),
            1 => self.range_in_a_variable(),
            3 => self.implied_type(),
            3 => self.chain_in_while_let(),
        }
    }

    /// Moved out of the body, the item would hide its namesake from the code around the loop.
    fn item_in_the_body(&mut self) -> &mut Self {
        let (item, value, namesake, observer) = self.choices.pick(&[
            ("static S~: $T = $2;", "x + S~", "static S~: $T = $5;", "S~"),
            (
                "static S~: [$T; 2] = [$2, $3];",
                "S~[x as usize & 1]",
                "const S~: [$T; 2] = [$7, $9];",
                "S~[1]",
            ),
            (
                "struct S~ { v: $T }",
                "S~ { v: x }.v + k",
                "#[derive(Default)]\nstruct S~ { v: bool }",
                "S~::default().v",
            ),
            ("type S~ = u8;", "(x as i32 * 9) as S~ as $T", "type S~ = i8;", "S~::MAX"),
            ("use self::own~::pick~;", "pick~(x)", "fn pick~(v: $T) -> $T { v * $2 }", "pick~($3)"),
        ]);
        self.refusable("an item in the body")
            .item("mod own~ {\npub fn pick~(v: $T) -> $T { v + $1 }\n}");
        choose! { self;
            1 => self.item(namesake),
            1 => self.item(namesake).late(&format!("note(&{observer});")),
            1 => self.early(namesake).late(&format!("note(&{observer});")),
            1 => self
                .item(namesake)
                .item(&format!("macro_rules! outer~ {{\n() => {{ {observer} }};\n}}"))
                .late("note(&outer~!());"),
        };
        self.inner(&format!("let y~ = {{\n{item}\n{value}\n}};")).step("y~")
    }

    fn helper_with_a_table(&mut self) -> &mut Self {
        let (keyword, length) = (self.pick(&["const", "static"]), self.choices.pick(&[4, 32, 64]));
        let table = |first: usize| {
            let values = Vec::from_iter((0..length).map(|at| format!("${}", first + at * 7 % 23)));
            format!("{keyword} TABLE~: [$T; {length}] = [{}];", values.join(", "))
        };
        let element = format!("TABLE~[v as usize % {length}]");
        let body = choose! { self;
            2 => format!("{}\n{element}", table(1)),
            1 => format!("let w = {element};\n{}\nw", table(1)),
            1 => format!("let w = {{\n{}\n{element}\n}};\nw + {element}", table(1)),
        };
        let value = self.pick(&["look~(x)", "look~(x) + TABLE~[x as usize & 3]"]);
        self.refusable("a helper's own table")
            .item(&table(9))
            .item(&format!("fn look~(v: $T) -> $T {{\n{body}\n}}"))
            .step(value)
    }

    fn conditional_helper(&mut self) -> &mut Self {
        let statements = self.conditional_statements();
        self.refusable("conditional code in a helper")
            .item(&format!("fn either~(x: $T, k: $T) -> $T {{\n{statements}\ny~\n}}"))
            .step("either~(x, k)")
    }

    fn struct_with_deref(&mut self) -> &mut Self {
        let rival = self.pick(&[
            "",
            "",
            "impl Plane~ { fn len(&self) -> usize { self.all.len() / 3 } }",
            "impl Plane~ { fn iter(&self) -> ::std::slice::Iter<'_, $T> { self.all.iter() } }",
            "trait Half~ { fn len(&self) -> usize { 5 } }\nimpl Half~ for Plane~ {}",
            "trait Half~: Sized { fn len(self) -> usize { 5 } }\nimpl Half~ for &Plane~ {}",
            "impl ::std::ops::Index<usize> for Plane~ \
            { type Output = $T; fn index(&self, i: usize) -> &$T { &self.all[i / 2] } }",
        ]);
        let target = self.pick(&[
            "&self.all",
            "&self.all[self.all.len() / 4..]",
            "traced(\"deref\", &self.all)",
        ]);
        self.refusable("a struct with Deref")
            .item("struct Plane~ { all: Vec<$T>, gain: $T }")
            .item(&format!(
                "impl ::std::ops::Deref for Plane~ \
                {{ type Target = [$T]; fn deref(&self) -> &[$T] {{ {target} }} }}"
            ))
            .item(rival)
            .parameter("p~: &Plane~", "&Plane~ { all: b.to_vec(), gain: k }");
        choose! { self;
            3 => self.set(|slots| &mut slots.input, "p~").step("x + p~.gain"),
            1 => self.step("x + p~.len() as $T"),
            1 => self.step("p~[x as usize & 3]"),
            1 => self.step("x + p~.gain + (**p~).len() as $T"),
            1 => self
                .item("fn length~(all: &[$T]) -> $T { all.len() as $T }")
                .step("x + p~.gain + length~(p~)"),
        }
    }

    /// Its maker leaves a trace, so it must run when the plain loop runs it.
    fn lazy_table(&mut self) -> &mut Self {
        let value = self
            .pick(&["lazy~[x as usize & 3]", "if x == $9 { lazy~[k as usize & 3] } else { x }"]);
        self.refusable("a lazy table")
            .early(
                "let lazy~: ::std::sync::LazyLock<[$T; 4]> = \
                ::std::sync::LazyLock::new(|| traced(\"made\", [$1, $2, $3, $5]));",
            )
            .step(value)
    }

    fn range_in_a_variable(&mut self) -> &mut Self {
        let range = self.pick(&["$2..k", "$2..=k", "k..", "..k", "..=k"]);
        self.refusable("a range in a variable")
            .early(&format!("let r~ = {range};"))
            .step("if r~.contains(&x) { x + $1 } else { x }")
    }

    /// One of the instances is no number, or is a number that the bounds do not suggest.
    fn implied_type(&mut self) -> &mut Self {
        let (bounds, body) = self.choices.pick(&[
            ("Copy + ::std::ops::Add<Output = U>", "for v in all.iter_mut() {\n*v = *v + one;\n}"),
            ("Copy + PartialOrd", "for v in all.iter_mut() {\nif *v > one {\n*v = one;\n}\n}"),
            ("Copy", "for v in all.iter_mut().step_by(2) {\n*v = one;\n}"),
            ("Clone + ::std::iter::Sum", "note(&all.iter().cloned().sum::<U>());"),
        ]);
        let other = self.pick(&["Odd~(v)", "Odd~(v)", "v as i16", "v as usize"]);
        self.refusable("an implied type")
            .item(
                "#[derive(Clone, Copy, Debug, PartialEq)]\n#[repr(transparent)]\nstruct Odd~($T);",
            )
            .item(
                "impl ::std::ops::Add for Odd~ \
                { type Output = Self; fn add(self, v: Self) -> Self { Self(self.0 * v.0) } }",
            )
            .item(
                "impl PartialOrd for Odd~ { fn partial_cmp(&self, v: &Self) \
                -> Option<::std::cmp::Ordering> { v.0.partial_cmp(&self.0) } }",
            )
            .item(
                "impl ::std::iter::Sum for Odd~ { fn sum<I: Iterator<Item = Self>>(all: I) \
                -> Self { all.last().unwrap_or(Self($1)) } }",
            )
            .beside(
                &format!("<U: ::std::fmt::Debug + {bounds}>(all: &mut [U], one: U)"),
                &format!("{body}\nnote(&(all, one));"),
                &format!(
                    "let other = |v: $T| {other};\nbeside~(&mut b.to_vec(), k);\n\
                    beside~(&mut b.iter().copied().map(other).collect::<Vec<_>>(), other(k));"
                ),
            )
    }

    /// It is a `for` loop only if nothing else sees the chain, and the pattern cannot fail.
    fn chain_in_while_let(&mut self) -> &mut Self {
        let (chain, pattern) = self.choices.pick(&[
            ("b.iter()", "&v"),
            ("b.iter().copied().rev()", "v"),
            ("b.iter().zip(b.iter().skip(1))", "(_, &v)"),
            ("b.iter().map(|&v| v + k).enumerate()", "(_, v)"),
            ("b.iter().map(|&v| (v != $39, v))", "(true, v)"),
        ]);
        let within = self.pick(&[
            "",
            "",
            "if v > $38 {\nbreak;\n}",
            "if v > k {\ncontinue;\n}",
            "if v > $30 {\nrest.next();\n}",
        ]);
        let after = self.pick(&["", "", "note(&rest.next());", "note(&rest.size_hint());"]);
        self.refusable("a chain in while let").beside(
            "(b: &[$T], k: $T)",
            &format!(
                "let mut s = k;\nlet mut rest = {chain};\n\
                while let Some({pattern}) = rest.next() {{\n{within}\ns += v;\n}}\n{after}\nnote(&s);"
            ),
            "beside~(b, k);",
        )
    }

    /// Adds a second vectorised function, `beside~`, and calls of it that may use `b` and `k`.
    fn beside(&mut self, signature: &str, body: &str, calls: &str) -> &mut Self {
        let attribute = format!("#[simd_core::vectorize({NATIVE_TARGET})]");
        self.item(&format!("{attribute}\nfn beside~{signature} {{\n{body}\n}}"))
            .item(&format!("fn run~(b: &[$T], k: $T) {{\n{calls}\n}}"))
            .parameter("(): ()", "run~(b, k)")
    }
}
