//! Effects whose number and order show in the log: calls, drops, clones and statics.

use crate::scene::draft::Draft;
use crate::scene::loops::{Sink, Spelling};

impl Draft {
    pub(super) fn effect_twist(&mut self) -> &mut Self {
        choose! { self;
            4 => self.traced_operand(),
            4 => self.drop_order(),
            4 => self.temporary(),
            3 => self.static_in_function(),
            3 => self.order_in_expression(),
            2 => self.guard(),
            3 if !self.is_indexed() => self.owning_chain(),
            4 if self.sink == Sink::Extend && self.slots.collection.is_none() => {
                self.interrupted_extend()
            },
            2 => self.effect_in_body(),
            3 => self.counted_calls(),
            2 if !self.is_indexed() => self.adapter_twist(),
            1 if !self.is_indexed() => self.borrowed_iterator(),
        }
    }

    /// What the loop is made of is evaluated once, in order.
    fn traced_operand(&mut self) -> &mut Self {
        self.refusable("a traced operand");
        choose! { self;
            1 => self.middle("note(&\"before\");").late("note(&\"after\");"),
            3 if self.spelling == Spelling::Index => {
                self.set(|slots| &mut slots.bound, "traced(\"bound\", a.len())")
            },
            1 if self.spelling == Spelling::While => {
                self.set(|slots| &mut slots.bound, "traced(\"bound\", a.len().min(70))")
            },
            2 if !self.is_indexed() => {
                self.set(|slots| &mut slots.input, "a[traced(\"from\", 1)..]")
            },
            2 if !self.is_indexed() => self.adapter(".take(traced(\"take\", 90))"),
            2 if !self.is_indexed() => {
                self.adapter(".zip(&b[traced(\"zip\", 0)..]).map(|(x, y)| x + y)")
            },
            3 if !self.is_indexed() && self.writes_output() => {
                self.set(|slots| &mut slots.output, "out[traced(\"out\", 1)..]")
            },
            6 if self.sink == Sink::Extend && self.slots.collection.is_none() => self
                .early("let mut rows~: [Vec<$T>; 2] = [Vec::new(), Vec::new()];")
                .set(|slots| &mut slots.collection, "rows~[traced(\"row\", k as usize & 3)]")
                .adapter(".skip(traced(\"skip\", 1))")
                .late("note(&rows~);"),
        }
    }

    fn drop_order(&mut self) -> &mut Self {
        self.accepted("the order of drops");
        choose! { self;
            1 => self.early("let _local~ = Loud(\"local~\");"),
            2 => {
                let (parameter, argument) = self.choices.pick(&[
                    ("_p~: Loud", "Loud(\"parameter~\")"),
                    ("_: Loud", "Loud(\"unnamed~\")"),
                    ("(_,_p~): (Loud,Loud)", "(Loud(\"left~\"), Loud(\"right~\"))"),
                    ("ref _p~: Loud", "Loud(\"borrowed~\")"),
                ]);
                self.parameter(parameter, argument).parameter("_q~: Loud", "Loud(\"last~\")")
            },
            3 => {
                self.ends_in_chain = true;
                self.early("let _local~ = Loud(\"local~\");")
                    .set(|slots| &mut slots.tail, "Loud(\"tail\").pass(k)")
            },
            1 => self.middle("{\nlet _local = Loud(\"local~\");\nLoud(\"tail~\").pass(())\n}"),
            1 => self.enclose("if let 1 = Loud(\"scrutinee~\").pass(0) {} else {", "}"),
            1 => self
                .early("let pair~ = (Loud(\"field~\"), Loud(\"other~\"));")
                .middle("{\nlet _closure = move || pair~.0.pass(());\n}\nnote(&\"closed\");"),
            1 => self
                .refusable("a closure that owns a guard")
                .early("let owned~ = (k, Loud(\"owned~\"));\nlet get~ = move |x: $T| x + owned~.0;")
                .step("get~(x)"),
        }
    }

    fn temporary(&mut self) -> &mut Self {
        let gives_value =
            !self.is_statement() && !self.writes_output() && self.sink != Sink::Extend;
        let is_direct = matches!(self.spelling, Spelling::ForEachItem | Spelling::Chain);
        choose! { self;
            1 => self
                .accepted("a temporary around the loop")
                .enclose("match Loud(\"scrutinee~\").pass(0) {\n_ => {", "}\n}"),
            2 if self.spelling == Spelling::Index => self
                .accepted("a temporary in the range")
                .set(|slots| &mut slots.bound, "Loud(\"bound~\").pass(a.len())"),
            4 if !self.is_indexed() => {
                self.accepted("a temporary in the chain")
                    .adapter(".take(Loud(\"take~\").pass(99usize))");
                self.set(|slots| &mut slots.around_chain, "traced(\"around\", CHAIN)")
            },
            3 if is_direct => {
                let input = self.pick(&[
                    "a.to_vec()",
                    "[k; 70]",
                    "vec![k; 70]",
                    "Loud(\"input~\").pass(a)",
                ]);
                self.refusable("a temporary input").set(|slots| &mut slots.input, input)
            },
            3 if is_direct && gives_value => self
                .refusable("a temporary guard")
                .parameter("cell~: &::std::cell::RefCell<Vec<$T>>", "&a.to_vec().into()")
                .set(|slots| &mut slots.input, "cell~.borrow()")
                .set(|slots| &mut slots.around_chain, "(CHAIN, cell~.try_borrow_mut().is_ok())"),
            2 if gives_value => self
                .accepted("a temporary before the chain")
                .set(|slots| &mut slots.around_chain, "Loud(\"receiver~\").pass(CHAIN)"),
            2 if self.is_integer() => {
                let value = self.pick(&[
                    "*[k, 2, 9].iter().max().unwrap()",
                    "b.to_vec().iter().min().copied().unwrap_or(0)",
                    "b.iter().map(|v| v / \
                     2).collect::<Vec<$T>>().iter().max().copied().unwrap_or(0)",
                ]);
                self.accepted("a result that borrows a temporary")
                    .early(&format!("let m~: $T = {value};"))
                    .step("x + m~")
            },
        }
    }

    /// Code that is duplicated must not duplicate what it declares.
    fn static_in_function(&mut self) -> &mut Self {
        let counter = "static CALLS~: ::std::sync::atomic::AtomicU32 = \
            ::std::sync::atomic::AtomicU32::new(0);";
        let count = "note(&CALLS~.fetch_add(1, ::std::sync::atomic::Ordering::Relaxed));";
        self.accepted("a static");
        choose! { self;
            2 => self.early(counter).early(count),
            1 => self.middle(&format!("{{\n{counter}\n{count}\n}}")),
            1 => self.early(&format!("fn count~() {{\n{counter}\n{count}\n}}\ncount~();")),
            2 => self
                .item(&format!("macro_rules! count~ {{ () => {{{{ {counter} {count} }}}} }}"))
                .early("count~!();"),
            1 => self.early(
                "thread_local!(static CALLS~: ::std::cell::Cell<u32> = 0.into());\n\
                note(&CALLS~.replace(CALLS~.get() + 1));",
            ),
            2 if self.is_statement() => {
                self.inner(&format!("if x == $39 {{\n{counter}\n{count}\nbreak;\n}}"))
            },
            1 => self
                .item("struct Outer~;")
                .early("impl Outer~ { fn one() -> u8 { 1 } }\nnote(&Outer~::one());"),
            1 => self.early("note(&(line!(), column!()));"),
            1 => self
                .early("static TABLE~: [$T; 4] = [$1, $5, $2, $7];")
                .step("x + TABLE~[x as usize & 3]"),
        }
    }

    fn order_in_expression(&mut self) -> &mut Self {
        let statement = choose! { self;
            1 => "y~ += { y~ = k; $1 };",
            1 => "y~ = y~ + { y~ = k; $1 } + y~;",
            1 => "y~ = y~.max({ y~ += $5; k });",
            1 => "let p = (y~, { y~ += $1; y~ });\ny~ = p.0 + p.1;",
            1 => "let mut p = [x, k];\nlet mut j = 0;\np[j] += { j = 1; $3 };\ny~ = p[0];",
            1 => "let mut p = [x, k];\nlet mut j = 0;\np[j] = { j = 1; $3 };\ny~ = p[0];",
            1 => "let mut z = k;\n(y~, z) = (z, y~);\ny~ += z + z;",
            1 => "if x > k && { y~ += $1; x > $9 } || { y~ += $2; false } {\ny~ += $4;\n}",
            1 => "let _ = (x > k).then_some({ y~ += $1; x });",
            1 => "let _ = Some(x).unwrap_or({ y~ += $1; x });",
            1 => "let p = [{ y~ += $1; y~ }; 3];\ny~ += p[2];",
            1 => "let _ = matches!({ y~ += $1; x as i32 }, 1 | 2 | 3);",
            4 if self.is_indexed() && self.writes_output() && self.slots.output.is_none() => {
                "out[i] += { out[i] = k; x };\ny~ = out[i];"
            },
            4 if self.is_indexed() && self.writes_output() && self.slots.output.is_none() => {
                "out[i] += { b[i] };\ny~ = out[i];"
            },
        };
        self.refusable("the order within an expression").with_variable(statement)
    }

    /// A guard runs once for each alternative that matches.
    fn guard(&mut self) -> &mut Self {
        let value = self.pick(&[
            "match (x, k) { (v, _) | (_, v) if v < $6 => v, _ => $9 }",
            "match [x, k] { [v, _] | [_, v] if v < $6 => v, _ => $9 }",
            "{ let mut y = x; match x as i32 { 0..=9 | 5..=20 if \
             { y += $1; false } => k, _ => y } }",
            "{ let mut y = x; match x as i32 { 0..=9 if { y += $1; false } => k, _ => y } }",
            "if matches!((x, k), (v, _) | (_, v) if v < $6) { k } else { x }",
        ]);
        self.refusable("a guard").step(value)
    }

    /// An expression that looks pure, and whose result is not needed.
    fn effect_in_body(&mut self) -> &mut Self {
        self.deceptive("a hidden effect in the body");
        choose! { self;
            2 => {
                let statement = self.pick(&[
                    "let _tick = Tick~;",
                    "Tick~;",
                    "let _ = TICK~;",
                    "let _ = (Tick~ {}, x);",
                ]);
                self.item(
                    "struct Tick~;\n\
                    impl Drop for Tick~ { fn drop(&mut self) { note(&0) } }\n\
                    const TICK~: Tick~ = Tick~;",
                )
                .inner(statement)
            },
            2 => {
                let statement = self.pick(&[
                    "let _ = loud~.clone();",
                    "let _copy = loud~.to_owned();",
                    "let _ = Clone::clone(&loud~);",
                ]);
                self.parameter("loud~: Loud", "Loud(\"loud~\")").inner(statement)
            },
            1 => self
                .item(
                    "struct Gain~ { by: $T }\n\
                    impl Clone for Gain~ { fn clone(&self) -> Self { Self \
                    { by: self.by + $1 } } }",
                )
                .parameter("gain~: &Gain~", "&Gain~ { by: k }")
                .step("x + gain~.clone().by"),
            2 => self
                .item(
                    "#[derive(Clone, Copy)]\nstruct Gain~;\n\
                    impl ::std::ops::Add<Gain~> for $T {\ntype Output = $T;\n\
                    fn add(self, _: Gain~) -> $T { traced(\"add\", self) }\n}",
                )
                .early("let gain~ = Gain~;")
                .step("x + gain~"),
        }
    }

    /// A closure may run for an item that the loop then does not take.
    fn counted_calls(&mut self) -> &mut Self {
        self.refusable("counted calls").early("let mut calls~ = 0u32;").late("note(&calls~);");
        choose! { self;
            1 => self.inner("calls~ += 1;"),
            2 if !self.is_indexed() => {
                let after = self.pick(&[
                    "",
                    ".zip(b).map(|(x, _)| x)",
                    ".take(50)",
                    ".skip(2)",
                    ".step_by(2)",
                ]);
                self.adapter(".map(|x| { calls~ += 1; x })").adapter(after)
            },
        }
    }

    fn adapter_twist(&mut self) -> &mut Self {
        let adapter = self.pick(&[
            ".skip(1)",
            ".take(66)",
            ".step_by(2)",
            ".take_while(|&x| x != $39)",
            ".filter(|&x| x > k)",
            ".enumerate().map(|(j, x)| x + (j & 3) as $T)",
            ".zip(b.iter().rev()).map(|(x, y)| x + y)",
            ".inspect(|x| note(x))",
        ]);
        self.refusable("an adapter").adapter(adapter)
    }

    /// The iterator outlives the loop, and shows how far that got.
    fn borrowed_iterator(&mut self) -> &mut Self {
        let source = self.pick(&[
            "rest~.by_ref().copied()",
            "(&mut rest~).copied()",
            "rest~.clone().copied()",
        ]);
        let start = self.pick(&["", "\nrest~.next();"]);
        self.refusable("a borrowed iterator")
            .early(&format!("let mut rest~ = a.iter();{start}"))
            .set(|slots| &mut slots.source, source)
            .late("note(&rest~.len());")
    }

    /// The chain owns something, or has an effect when it is made.
    fn owning_chain(&mut self) -> &mut Self {
        self.refusable("a chain that owns something").middle("note(&\"before\");");
        choose! { self;
            1 => self.adapter(".take(traced(\"take\", 90))"),
            1 => self
                .early("let owned~ = (k, Loud(\"owned~\"));")
                .adapter(".map(move |x| x + owned~.0)"),
            1 => self
                .early("let owned~ = Loud(\"owned~\");")
                .adapter(".map(move |x| { let _held = &owned~; x })"),
            1 => self
                .parameter("louds~: Vec<Loud>", "vec![Loud(\"item\"); 70]")
                .adapter(".zip(louds~).map(|(x, _)| x)"),
            1 => self
                .parameter("louds~: &[Loud]", "&vec![Loud(\"item\"); 70]")
                .adapter(".zip(louds~.iter().cloned()).map(|(x, _)| x)"),
            1 => self.adapter(".map(traced(\"closure\", |x: $T| x + $1))"),
            1 => self.adapter(".map({ note(&\"closure\"); |x: $T| x + $1 })"),
            1 => self.set(|slots| &mut slots.source, "traced(\"source\", a).to_vec().into_iter()"),
            2 if self.sink == Sink::Sum => self
                .adapter(".skip(traced(\"skip\", 1))")
                .set(|slots| &mut slots.sum, "fold(traced(\"start\", k), |s, v| s + v)"),
        }
    }

    /// What was added before a panic stays.
    fn interrupted_extend(&mut self) -> &mut Self {
        self.accepted("an interrupted extend")
            .item(
                "struct Shown~(Vec<$T>);\n\
                impl Drop for Shown~ { fn drop(&mut self) { note(&self.0) } }",
            )
            .parameter("all~: &mut Vec<$T>", "&mut Shown~(vec![k]).0")
            .set(|slots| &mut slots.collection, "all~")
            .inner("assert!(x != $39);")
    }
}
