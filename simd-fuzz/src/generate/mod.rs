//! Writes well-typed functions whose results the contract pins down exactly.
//!
//! Three rules keep the comparison exact. A float sum or product has terms that are exact in any
//! order, unless the function is `strict`. The result of a float `min` or `max` has `0.0` added,
//! which hides a tie of zeros. The bits and the sign of a float are only taken from an input.

mod blocks;
mod chain;
mod expression;
mod grid;
mod idiom;
mod inner;
mod literal;
mod loops;
mod memory;
mod near_miss;
mod nest;
mod operations;
mod passing;
mod pressure;
mod records;
mod spelling;
mod state;
mod statement;
mod subject;
pub mod text;
mod ty;
mod within;

use std::ops::RangeInclusive;

use loops::Body;
pub use pressure::long_body;
use ty::Ty;

use crate::choices::{Choices, Tree};

/// Past two unrolled steps of bytes at 2048 bits.
const MOST_ITERATIONS: usize = 2200;

/// A generated function.
#[derive(Clone, Debug)]
pub struct Function {
    /// The item, without the attribute. Its name is `f`.
    pub source: String,
    /// Its parameters, each with the expression that draws it from `x: &Arguments`.
    pub arguments: Vec<(String, String)>,
    pub strict: bool,
    /// Whether the macro may refuse it.
    pub near_miss: bool,
    /// The decisions that made it.
    pub tree: Tree,
}

/// The function that these choices lead to.
pub fn function(choices: Choices) -> Function {
    let mut generator = Generator {
        choices,
        palette: Vec::new(),
        strict: false,
        near_miss: false,
        most_iterations: MOST_ITERATIONS,
        parameters: Vec::new(),
        invariants: Vec::new(),
        preamble: Vec::new(),
        results: Vec::new(),
        returns_early: false,
        names: 0,
        body: Body::default(),
    };
    generator.strict = generator.chance(20);
    generator.palette = generator.several(1..=3, 45, Generator::palette_type);
    let loops = generator.several(1..=2, 10, |generator| {
        generator.body = Body::default();
        let text = generator.any_loop();
        generator.preamble.drain(..).chain([text]).collect::<Vec<_>>().join("\n")
    });
    generator.finish(&loops.join("\n"))
}

struct Generator {
    choices: Choices,
    /// The types that this function mostly uses.
    palette: Vec<Ty>,
    strict: bool,
    near_miss: bool,
    /// The limit of the parameter `n`.
    most_iterations: usize,
    /// Those after `n`.
    parameters: Vec<Parameter>,
    /// The parameters that are one element.
    invariants: Vec<(String, Ty)>,
    /// The statements before the current loop.
    preamble: Vec<String>,
    /// What the function returns: expressions and their types.
    results: Vec<(String, String)>,
    /// Whether a loop has `return Err(u64)`.
    returns_early: bool,
    names: usize,
    body: Body,
}

struct Parameter {
    name: String,
    ty: String,
    argument: String,
}

impl Generator {
    fn any_loop(&mut self) -> String {
        choose! { self;
            46 => self.statement_loop(Self::block),
            16 => self.chain(),
            14 => self.statement_loop(Self::idiom_statement),
            7 => self.statement_loop(Self::inner_loop_statement),
            7 => self.nest(),
            4 => self.record_loop(),
            2 => self.high_pressure_loop(),
            7 => self.near_miss(),
            7 => self.tangle(),
            12 => self.passing(),
            10 => self.spelling(),
            8 => self.grid(),
            4 => self.block_loop(),
            2 => self.unrolled_by_hand(),
            9 => self.within(),
        }
    }

    fn finish(mut self, body: &str) -> Function {
        let argument = format!("x.size({})", self.most_iterations);
        self.parameters.insert(0, Parameter { name: "n".into(), ty: "usize".into(), argument });
        let declarations = self.parameters.iter().map(|p| format!("{}: {}", p.name, p.ty));
        let declarations = declarations.collect::<Vec<_>>().join(", ");
        let (values, types): (Vec<_>, Vec<_>) = self.results.into_iter().unzip();
        let (value, ty) = (text::tuple(&values), text::tuple(&types));
        let source = if self.returns_early {
            format!("fn f({declarations}) -> Result<{ty}, u64> {{\n{body}\nOk({value})\n}}")
        } else if values.is_empty() {
            format!("fn f({declarations}) {{\n{body}\n}}")
        } else {
            format!("fn f({declarations}) -> {ty} {{\n{body}\n{value}\n}}")
        };
        Function {
            source: text::indent(&source),
            arguments: self.parameters.into_iter().map(|p| (p.name, p.argument)).collect(),
            strict: self.strict,
            near_miss: self.near_miss,
            tree: self.choices.finish(),
        }
    }

    fn palette_type(&mut self) -> Ty {
        choose! { self;
            12 => self.pick(&Ty::INTEGERS),
            2 => Ty::U8,
            6 => Ty::F32,
            2 => Ty::F64,
            2 => self.pick(&Ty::SMALL_FLOATS),
            1 => Ty::Bool,
        }
    }

    /// A type of the palette that passes the test, or else one of `others`.
    fn ty_where(&mut self, test: impl Fn(Ty) -> bool, others: &[Ty]) -> Ty {
        let passing: Vec<Ty> = self.palette.iter().copied().filter(|&ty| test(ty)).collect();
        self.pick(if passing.is_empty() { others } else { &passing })
    }

    fn any_type(&mut self) -> Ty {
        self.ty_where(|_| true, &[])
    }

    fn number_type(&mut self) -> Ty {
        self.ty_where(Ty::is_number, &[Ty::F32])
    }

    fn integer_type(&mut self) -> Ty {
        self.ty_where(Ty::is_integer, &Ty::INTEGERS)
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn parameter(&mut self, prefix: &str, ty: impl ToString, argument: String) -> String {
        let name = self.name(prefix);
        self.parameters.push(Parameter { name: name.clone(), ty: ty.to_string(), argument });
        name
    }

    /// A `usize` parameter that this method of `Arguments` draws.
    fn size(&mut self, prefix: &str, method: &str, limit: usize) -> String {
        self.parameter(prefix, "usize", format!("x.{method}({limit})"))
    }

    fn result(&mut self, value: impl ToString, ty: impl ToString) {
        self.results.push((value.to_string(), ty.to_string()));
    }

    /// Makes a part that the shrinker can simplify alone.
    fn part<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        self.choices.open(std::any::type_name_of_val(&make));
        let made = make(self);
        self.choices.close();
        made
    }

    /// Makes a list, in which each optional item has this chance in percent.
    fn several<T>(
        &mut self,
        count: RangeInclusive<usize>,
        percent: u32,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        let mut items = Vec::new();
        for slots_left in (0..*count.end()).rev() {
            let needed = items.len() + slots_left < *count.start();
            items.extend(self.part(|this| (this.chance(percent) || needed).then(|| make(this))));
        }
        items
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.choices.chance(percent)
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        self.choices.pick(options)
    }

    fn between(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.choices.below(range.end() - range.start() + 1)
    }
}
