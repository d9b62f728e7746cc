//! Loop headers. The body is written first, because it decides what the header must zip.

use super::memory::{Place, Role, Source};
use super::state::Accumulator;
use super::{Generator, Ty};

/// Loops that count for themselves.
const COUNTED_LOOPS: &[&str] = &[
    "let mut i = 0;\nwhile i < n {\nBODY\ni += 1;\n}",
    "let mut i = 0;\nwhile i + 1 < n {\nBODY\ni += 2;\n}",
    "let mut i = 0;\nwhile i != n {\nBODY\ni += 1;\n}",
    "let mut i = n;\nwhile i > 0 {\ni -= 1;\nBODY\n}",
    "let mut i = 0;\nloop {\nif i >= n {\nbreak;\n}\nBODY\ni += 1;\n}",
];

/// What the code that is being written may use.
#[derive(Default)]
pub struct Body {
    /// A `usize` that moves through `0..n`.
    pub index: Option<&'static str>,
    /// Whether the index is never 0.
    pub starts_late: bool,
    /// The trip count of an outer loop over `row`.
    pub rows: Option<String>,
    /// A slice whose length can stand for `n`.
    pub measure: Option<String>,
    /// The iterators that are zipped, while more can be added.
    pub sources: Option<Vec<Source>>,
    pub places: Vec<Place>,
    pub locals: Vec<Local>,
    pub accumulators: Vec<Accumulator>,
    /// Whether the function's parameters are in scope.
    pub captures: bool,
    pub may_panic: bool,
    /// Whether `break` and `return` are allowed.
    pub may_leave: bool,
    pub may_continue: bool,
    /// Whether some iterations do not get here.
    pub conditional: bool,
    /// How many blocks are open.
    pub nesting: u32,
}

/// A variable of the iteration.
#[derive(Clone)]
pub struct Local {
    pub name: String,
    pub ty: Ty,
    pub mutable: bool,
}

impl Local {
    pub fn new(name: String, ty: Ty) -> Self {
        Self { name, ty, mutable: false }
    }
}

impl Body {
    /// The body of a loop over `i`.
    pub fn indexed() -> Self {
        Self { index: Some("i"), captures: true, may_panic: true, ..Self::default() }
    }

    pub fn can_load(&self) -> bool {
        self.index.is_some() || self.sources.is_some()
    }

    pub fn has_place(&self, ty: Ty, role: Role) -> bool {
        self.places.iter().any(|place| place.ty == ty && place.role == role)
    }
}

impl Generator {
    /// A loop around the statements that `body` writes.
    pub(super) fn statement_loop(&mut self, body: fn(&mut Self) -> String) -> String {
        choose! { self;
            10 => self.range_loop(body),
            8 => {
                self.begin_iterator();
                (self.body.may_leave, self.body.may_continue) = (true, true);
                let body = self.part(body);
                let Source { iterator, pattern } = self.finish_iterator();
                format!("for {pattern} in {iterator} {{\n{body}\n}}")
            },
            2 => {
                self.begin_iterator();
                let body = self.part(body);
                let Source { iterator, pattern } = self.finish_iterator();
                format!("{iterator}.for_each(|{pattern}| {{\n{body}\n}});")
            },
            2 => {
                self.body = Body { may_leave: true, ..Body::indexed() };
                let body = self.part(body);
                let end = self.name("end");
                self.result(&end, "usize");
                let text = self.pick(COUNTED_LOOPS).replace("BODY", &body);
                format!("{text}\nlet {end} = i;")
            },
            2 => {
                let rows = self.size("rows", "size", 4);
                self.most_iterations = self.most_iterations.min(300);
                self.body = Body { rows: Some(rows.clone()), ..Body::indexed() };
                (self.body.may_leave, self.body.may_continue) = (true, true);
                let body = self.part(body);
                format!("for row in 0..{rows} {{\nfor i in 0..n {{\n{body}\n}}\n}}")
            },
        }
    }

    fn range_loop(&mut self, body: fn(&mut Self) -> String) -> String {
        self.body = Body { may_leave: true, may_continue: true, ..Body::indexed() };
        let start = choose! { self;
            10 => "0".to_owned(),
            3 => {
                self.body.starts_late = true;
                self.between(1..=3).to_string()
            },
            1 => self.size("start", "offset", 9),
        };
        let body = self.part(body);
        let range = choose! { self;
            12 => format!("{start}..n"),
            6 if self.body.measure.is_some() =>
                format!("{start}..{}.len()", self.body.measure.clone().unwrap_or_default()),
            2 => format!("{start}..=n.saturating_sub(1)"),
            2 => format!("({start}..n).rev()"),
            1 => format!("({start}..n).step_by({})", self.between(2..=4)),
        };
        if self.chance(6) {
            let ty = self.pick(&[Ty::U32, Ty::I32, Ty::U16, Ty::I64]);
            return format!(
                "for k in {start} as {ty} & 15..n as {ty} {{\nlet i = k as usize;\n{body}\n}}"
            );
        }
        format!("for i in {range} {{\n{body}\n}}")
    }

    /// Starts the body of a loop over zipped iterators, or over a range.
    pub(super) fn begin_iterator(&mut self) {
        self.body = Body::indexed();
        choose! { self;
            6 => (self.body.index, self.body.sources) = (None, Some(Vec::new())),
            2 => self.body.sources = Some(Vec::new()),
            1 => (),
        }
    }

    /// Zips what the body has asked for. No more can be loaded afterwards.
    pub(super) fn finish_iterator(&mut self) -> Source {
        if self.body.sources.as_ref().is_some_and(Vec::is_empty) && self.body.index.is_none() {
            let ty = self.any_type();
            self.new_places(ty, Role::Input);
        }
        let sources = self.body.sources.take().unwrap_or_default();
        let zipped = sources.into_iter().reduce(|left, right| Source {
            iterator: format!("{}.zip({})", left.iterator, right.iterator),
            pattern: format!("({}, {})", left.pattern, right.pattern),
        });
        let mut source = match (zipped, self.body.index.take()) {
            (Some(Source { iterator, pattern }), Some(i)) => {
                Source { iterator: iterator + ".enumerate()", pattern: format!("({i}, {pattern})") }
            }
            (Some(source), None) => source,
            (None, _) => Source { iterator: "(0..n)".into(), pattern: "i".into() },
        };
        let adaptors = self.several(0..=2, 10, |this| {
            choose! { this;
                2 => ".rev()".to_owned(),
                2 => format!(".skip({})", this.size("skip", "offset", 9)),
                2 => format!(".take({})", this.size("take", "size", 300)),
                1 => ".step_by(2)".to_owned(),
            }
        });
        source.iterator += &adaptors.concat();
        self.body.places.clear();
        source
    }
}
