//! The handful of loops that scenes are about.

use super::draft::Draft;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Spelling {
    #[default]
    Index,
    While,
    ForEachItem,
    Chain,
    /// A chain that is made in a `let` and consumed later.
    Kept,
}

/// What becomes of each iteration's value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Sink {
    #[default]
    Store,
    Add,
    Sum,
    Greatest,
    Last,
    Search,
    Collect,
    Extend,
}

impl Draft {
    pub fn choose_loop(&mut self) {
        self.spelling = choose! { self;
            5 => Spelling::Index,
            1 => Spelling::While,
            4 => Spelling::ForEachItem,
            6 => Spelling::Chain,
            3 => Spelling::Kept,
        };
        self.sink = choose! { self;
            5 => Sink::Store,
            2 => Sink::Add,
            5 => Sink::Sum,
            1 => Sink::Greatest,
            1 if self.is_statement() => Sink::Last,
            1 => Sink::Search,
            3 if !self.is_statement() => Sink::Collect,
            2 if !self.is_statement() => Sink::Extend,
        };
    }

    pub fn is_indexed(&self) -> bool {
        matches!(self.spelling, Spelling::Index | Spelling::While)
    }

    /// Whether the body is that of a `for` or a `while`, and no closure.
    pub fn is_statement(&self) -> bool {
        self.is_indexed() || self.spelling == Spelling::ForEachItem
    }

    pub fn is_kept(&self) -> bool {
        self.spelling == Spelling::Kept
    }

    pub fn writes_output(&self) -> bool {
        matches!(self.sink, Sink::Store | Sink::Add)
    }

    /// The function's statements and its last expression.
    pub fn function_body(&mut self) -> String {
        let mut kept = String::new();
        let mut tail = self.slots.tail.clone().unwrap_or("k".into());
        let the_loop = if self.is_statement() {
            self.loop_statement()
        } else {
            let mut values = self.values();
            if self.is_kept() {
                kept = format!("let values = {values};");
                values = "values".into();
            }
            let is_last = self.ends_in_chain && self.lists.closing.is_empty();
            if is_last && self.sink == Sink::Sum {
                tail = format!("{} + {tail}", self.around(&format!("{values}.sum::<$T>()")));
                String::new()
            } else {
                self.consume(&values)
            }
        };
        let lists = &self.lists;
        let before = lists.early.iter().chain([&kept]).chain(&lists.middle);
        let all = before.chain([&the_loop]).chain(lists.closing.iter().rev()).chain([&tail]);
        self.fill(&all.map(String::as_str).collect::<Vec<_>>().join("\n"))
    }

    fn input(&self) -> &str {
        self.slots.input.as_deref().unwrap_or("a")
    }

    fn output(&self) -> &str {
        self.slots.output.as_deref().unwrap_or("out")
    }

    /// The iteration's statements, and the expression of its value.
    fn iteration(&self) -> (String, String) {
        let mut statements = &self.lists.body[..];
        let mut value = "x";
        if let [others @ .., last] = statements
            && let Some(step) = last.strip_prefix("let x = ").and_then(|s| s.strip_suffix(';'))
        {
            (statements, value) = (others, step);
        }
        (statements.iter().map(|statement| format!("{statement}\n")).collect(), value.into())
    }

    /// An iterator over the input, and the pattern that binds an element to `x`.
    fn source(&mut self) -> (String, &'static str) {
        let adapters = self.lists.adapters.concat();
        match &self.slots.source {
            Some(source) => (format!("{source}{adapters}"), "x"),
            None if adapters.is_empty() && !self.choices.chance(30) => {
                (format!("{}.iter()", self.input()), "&x")
            }
            None => (format!("{}.iter().copied(){adapters}", self.input()), "x"),
        }
    }

    /// A chain of the iterations' values.
    fn values(&mut self) -> String {
        let (source, pattern) = self.source();
        let (statements, mut value) = self.iteration();
        if let Some(record) = &self.slots.record {
            value = format!("{record}({value})");
        }
        if !statements.is_empty() {
            value = format!("{{\n{statements}{value}\n}}");
        }
        format!("{source}.map({}|{pattern}| {value})", if self.moves { "move " } else { "" })
    }

    fn around(&self, chain: &str) -> String {
        self.slots.around_chain.as_deref().unwrap_or("CHAIN").replace("CHAIN", chain)
    }

    fn consume(&mut self, values: &str) -> String {
        let output = self.output().to_owned();
        let collection = self.slots.collection.clone();
        let end = match self.sink {
            Sink::Store | Sink::Add => {
                let write = if self.sink == Sink::Store { "*o = v" } else { "*o += v" };
                let output = format!("{output}.iter_mut()");
                return choose! { self;
                    2 => format!("for (o, v) in {output}.zip({values}) {{\n{write};\n}}"),
                    2 => format!("for (v, o) in {values}.zip({output}) {{\n{write};\n}}"),
                    1 => format!("{values}.zip({output}).for_each(|(v, o)| {write});"),
                };
            }
            Sink::Extend => {
                return match collection {
                    Some(collection) => format!("{collection}.extend({values});"),
                    None => format!("let mut all = vec![k];\nall.extend({values});\nnote(&all);"),
                };
            }
            Sink::Collect => format!("collect::<{}>()", collection.as_deref().unwrap_or("Vec<_>")),
            Sink::Sum if self.slots.sum.is_some() => self.slots.sum.take().unwrap_or_default(),
            Sink::Sum => self.pick(&["sum::<$T>()", "fold(k, |s, v| s + v)"]).into(),
            Sink::Greatest if self.is_integer() => "max()".into(),
            Sink::Greatest | Sink::Last => "fold(k, |s, v| s.max(v))".into(),
            Sink::Search if self.is_kept() => "filter(|&v| v > $30).count()".into(),
            Sink::Search => self.pick(&["position(|v| v > $38)", "any(|v| v > $38)"]).into(),
        };
        format!("let result = {};\nnote(&result);", self.around(&format!("{values}.{end}")))
    }

    fn loop_statement(&mut self) -> String {
        let (input, output) = (self.input().to_owned(), self.output().to_owned());
        let (mut before, mut after, mut advance) = (String::new(), String::new(), "");
        let (header, read, element) = if self.is_indexed() {
            let length = format!("{}.len()", if self.writes_output() { &output } else { &input });
            let bound = self.slots.bound.as_deref().unwrap_or(&length);
            let header = if self.spelling == Spelling::While {
                (before, advance) = ("let mut i = 0;\n".into(), "i += 1;\n");
                after += "\nnote(&i);";
                format!("while i < {bound}")
            } else {
                format!("for i in 0..{bound}")
            };
            let read =
                format!("let x = {input}[{}];\n", self.slots.index.as_deref().unwrap_or("i"));
            (header, read, format!("{output}[i]"))
        } else {
            let (source, x) = self.source();
            let header = choose! { self;
                1 if !self.writes_output() => format!("for {x} in {source}"),
                1 if self.writes_output() => {
                    format!("for (o, {x}) in {output}.iter_mut().zip({source})")
                },
                1 if self.writes_output() => {
                    format!("for ({x}, o) in {source}.zip({output}.iter_mut())")
                },
            };
            (header, String::new(), "*o".into())
        };

        let s = self.slots.accumulator.clone().unwrap_or("s".into());
        if !self.writes_output() {
            if self.slots.accumulator.is_none() {
                before += "let mut s = k;\n";
            }
            after += &format!("\nnote(&{{ {s} }});");
        }
        let (mut statements, mut value) = self.iteration();
        let is_assignment = matches!(self.sink, Sink::Store | Sink::Add | Sink::Sum);
        if is_assignment && !statements.is_empty() && self.choices.chance(30) {
            value = format!("{{\n{}{value}\n}}", std::mem::take(&mut statements));
        }
        let sink = match self.sink {
            Sink::Store => format!("{element} = {value};"),
            Sink::Add => format!("{element} += {value};"),
            Sink::Sum => format!("{s} += {value};"),
            Sink::Greatest => format!("{s} = {s}.max({value});"),
            Sink::Last => format!("let v = {value};\nif v > $5 {{\n{s} = v;\n}}"),
            _ => format!("let v = {value};\nif v > $38 {{\n{s} = v;\nbreak;\n}}"),
        };
        let label = self.slots.label.as_deref().unwrap_or_default();
        format!("{before}{label}{header} {{\n{read}{statements}{sink}\n{advance}}}{after}")
    }
}
