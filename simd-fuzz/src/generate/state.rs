//! Variables that outlive an iteration: reductions, last values, carried values and inductions.

use super::memory::Role;
use super::text::bare;
use super::{Generator, Ty};

/// The variable of a reduction.
#[derive(Clone)]
pub struct Accumulator {
    name: String,
    ty: Ty,
    op: Reduce,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reduce {
    Add,
    Mul,
    /// `&`, `|` or `^`.
    Bitwise(&'static str),
    /// `min` or `max`.
    Method(&'static str),
    /// `if x < m { m = x }` or its mirror image.
    Branch(&'static str),
}

impl Reduce {
    /// Whether either zero may be the result.
    pub fn may_tie(self, ty: Ty) -> bool {
        ty.is_float() && matches!(self, Self::Method(_) | Self::Branch(_))
    }
}

impl Generator {
    /// Declares a variable before the loop.
    pub(super) fn variable(&mut self, prefix: &str, ty: Ty, start: &str) -> String {
        let name = self.name(prefix);
        self.preamble.push(format!("let mut {name}: {ty} = {};", bare(start)));
        name
    }

    /// Declares a variable before the loop, and returns it from the function.
    pub(super) fn returned_variable(&mut self, prefix: &str, ty: Ty) -> String {
        let start = self.start(ty);
        let name = self.variable(prefix, ty, &start);
        self.result(&name, ty);
        name
    }

    fn start(&mut self, ty: Ty) -> String {
        choose! { self;
            3 => self.literal(ty),
            1 => self.invariant(ty),
        }
    }

    pub(super) fn reduce_op(&mut self, ty: Ty) -> Reduce {
        choose! { self;
            10 if ty.is_number() => Reduce::Add,
            2 if ty.is_number() => Reduce::Mul,
            4 if !ty.is_float() => Reduce::Bitwise(self.pick(&["^", "&", "|"])),
            4 if ty.is_number() => Reduce::Method(self.pick(&["min", "max"])),
            2 if ty.is_number() => Reduce::Branch(self.pick(&["<", ">"])),
        }
    }

    /// Whether the order of the terms is the compiler's choice, and could change the result.
    pub(super) fn may_round(&self, ty: Ty, op: Reduce) -> bool {
        ty.is_float() && !self.strict && matches!(op, Reduce::Add | Reduce::Mul)
    }

    pub(super) fn reduction_start(&mut self, ty: Ty, op: Reduce) -> String {
        if self.may_round(ty, op) {
            format!("{}{ty}", self.pick(&["0.0", "1.0", "-0.0", "-3.0"]))
        } else {
            self.start(ty)
        }
    }

    pub(super) fn new_accumulator(&mut self, ty: Ty, op: Reduce) -> String {
        let start = self.reduction_start(ty, op);
        let name = self.variable("total", ty, &start);
        self.result(if op.may_tie(ty) { format!("{name} + 0.0") } else { name.clone() }, ty);
        name
    }

    /// One update of a new or an old reduction.
    pub(super) fn reduction(&mut self) -> String {
        if !self.chance(25) || self.body.accumulators.is_empty() {
            let ty = self.ty_where(|ty| !ty.is_small_float(), &[Ty::F32]);
            let op = self.reduce_op(ty);
            let name = self.new_accumulator(ty, op);
            self.body.accumulators.insert(0, Accumulator { name, ty, op });
        }
        let Accumulator { name, ty, op } = self.body.accumulators[0].clone();
        let term = self.term(ty, op);
        let operator = match op {
            Reduce::Add => "+",
            Reduce::Mul => "*",
            Reduce::Bitwise(operator) => operator,
            Reduce::Method(_) => "",
            Reduce::Branch(compare) => {
                let v = self.name("v");
                let term = bare(&term);
                return format!("let {v} = {term};\nif {v} {compare} {name} {{\n{name} = {v};\n}}");
            }
        };
        choose! { self;
            8 if !operator.is_empty() => format!("{name} {operator}= {};", bare(&term)),
            3 => format!("{name} = {};", self.combine(&name, &term, ty, op)),
            1 if op == Reduce::Add => format!("{name} -= {};", bare(&term)),
            1 => {
                let combined = self.combine(&name, &term, ty, op);
                format!("{name} = if {} {{ {combined} }} else {{ {name} }};", self.condition())
            },
        }
    }

    /// One of the ways to spell `total ∘ term`.
    pub(super) fn combine(&mut self, total: &str, term: &str, ty: Ty, op: Reduce) -> String {
        let (a, b) = if self.chance(25) { (term, total) } else { (total, term) };
        let wrapping = ty.is_integer() && self.chance(30);
        match op {
            Reduce::Add if wrapping => format!("{a}.wrapping_add({})", bare(b)),
            Reduce::Mul if wrapping => format!("{a}.wrapping_mul({})", bare(b)),
            Reduce::Add => format!("{a} + {b}"),
            Reduce::Mul => format!("{a} * {b}"),
            Reduce::Bitwise(operator) => format!("{a} {operator} {b}"),
            Reduce::Method(method) if self.chance(20) => format!("{ty}::{method}({a}, {b})"),
            Reduce::Method(method) => format!("{a}.{method}({})", bare(b)),
            Reduce::Branch(compare) => {
                let v = self.name("v");
                let select = format!("if {v} {compare} {total} {{ {v} }} else {{ {total} }}");
                format!("{{ let {v} = {}; {select} }}", bare(term))
            }
        }
    }

    /// What an iteration adds to a reduction.
    pub(super) fn term(&mut self, ty: Ty, op: Reduce) -> String {
        let depth = self.pick(&[0, 1, 1, 2]);
        match op {
            Reduce::Add if self.may_round(ty, op) => self.part(|this| this.exact_term(ty)),
            Reduce::Mul if self.may_round(ty, op) => {
                self.fill(&format!("(if $test {{ -1.0{ty} }} else {{ 1.0 }})"), ty, depth)
            }
            // An even factor would soon leave nothing but 0 to compare.
            Reduce::Mul if ty.is_integer() => self.fill("($T | 1)", ty, depth),
            _ => self.expression(ty, depth),
        }
    }

    /// A multiple of ¼ of at most 256, so that thousands of them sum exactly.
    pub(super) fn exact_term(&mut self, ty: Ty) -> String {
        let x = self.exact_factor(ty);
        choose! { self;
            3 => x,
            6 => format!("({x} * {})", self.exact_factor(ty)),
            1 => format!("({x} * {} * 0.25)", self.exact_factor(ty)),
            1 => format!("({x} - {}).abs()", self.exact_factor(ty)),
            1 => format!("({x} - {}).powi(2)", self.exact_factor(ty)),
            1 => format!("(if {} {{ {} }} else {{ 0.0 }})", self.condition(), bare(&x)),
        }
    }

    /// A whole number of at most 8.
    fn exact_factor(&mut self, ty: Ty) -> String {
        choose! { self;
            6 if self.body.can_load() => {
                let source = self.ty_where(|source| source.is_small_float() || source == ty, &[ty]);
                let place = self.place(source, Role::Exact);
                self.convert(&place, source, ty)
            },
            1 => self.fill("(($integer & 7) as $ty)", ty, 1),
            1 => self.fill("$T.clamp(-8.0, 8.0).trunc()", ty, 1),
        }
    }

    /// Argmin or argmax.
    pub(super) fn best_index(&mut self) -> String {
        let ty = self.number_type();
        let best = self.returned_variable("best", ty);
        let at = self.returned_variable("at", Ty::Usize);
        let (v, key) = (self.name("v"), self.value(ty));
        let compare = self.pick(&[">", "<", ">=", "<="]);
        let (a, b) = if self.chance(20) { (&best, &v) } else { (&v, &best) };
        let payloads = self.several(0..=1, 25, |this| this.last_value() + "\n").concat();
        format!("let {v} = {key};\nif {a} {compare} {b} {{\n{best} = {v};\n{at} = i;\n{payloads}}}")
    }

    pub(super) fn last_value(&mut self) -> String {
        let ty = self.ty_where(|ty| !ty.is_small_float(), &[Ty::F32]);
        format!("{} = {};", self.returned_variable("last", ty), self.value(ty))
    }

    /// Declares a value that the iteration before computed.
    pub(super) fn carried(&mut self) -> String {
        let ty = self.number_type();
        let previous = self.returned_variable("previous", ty);
        let (v, value) = (self.name("v"), self.value(ty));
        let difference = self.pick(&[previous.clone(), format!("{v} - {previous}")]);
        format!("let {v} = {value};\n{}\n{previous} = {v};", self.declare(ty, &difference))
    }

    /// Declares a value that grows by the same step in each iteration.
    pub(super) fn induction(&mut self) -> String {
        let ty = self.integer_type();
        if self.body.rows.is_none() && self.chance(30) {
            let (cursor, step) = (self.variable("cursor", Ty::Usize, "0"), self.between(1..=3));
            self.result(&cursor, Ty::Usize);
            let slice = self.slice(ty, Role::Input, &format!("n * {step}"));
            let load = self.declare(ty, &format!("{slice}[{cursor}]"));
            return format!("{load}\n{cursor} += {step};");
        }
        let counter = self.returned_variable("counter", ty);
        let template = self.pick(&["+= $digits", "-= $digits", "+= $invariant"]);
        let step = format!("{counter} {};", self.fill(template, ty, 0));
        let read = self.declare(ty, &counter);
        if self.chance(50) { format!("{step}\n{read}") } else { format!("{read}\n{step}") }
    }
}
