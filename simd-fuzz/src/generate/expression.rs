//! Expressions of any type. Each can stand before a `.` or beside any operator.

use super::loops::{Body, Local};
use super::memory::Role;
use super::operations::{self, Operation};
use super::text::bare;
use super::{Generator, Ty};

impl Generator {
    /// An expression of a usual size, without enclosing parentheses.
    pub(super) fn value(&mut self, ty: Ty) -> String {
        let depth = self.pick(&[0, 1, 1, 2, 2, 3]);
        bare(&self.expression(ty, depth)).to_owned()
    }

    /// What follows `if`.
    pub(super) fn condition(&mut self) -> String {
        let depth = self.pick(&[0, 0, 1, 2]);
        bare(&self.expression(Ty::Bool, depth)).to_owned()
    }

    pub(super) fn expression(&mut self, ty: Ty, depth: u32) -> String {
        self.part(|this| {
            let deeper = depth > 0;
            let depth = depth.saturating_sub(1);
            let Body { may_panic, captures, .. } = this.body;
            choose! { this;
                12 if ty != Ty::Bool => this.leaf(ty),
                40 if ty == Ty::Bool => this.test(depth),
                4 if ty == Ty::Bool => this.leaf(ty),
                2 if ty == Ty::Bool && this.body.index.is_some() => this.position_test(),
                50 if deeper => this.operation(&operations::giving(ty, may_panic, this.strict), ty, depth),
                14 if deeper && ty != Ty::Bool => this.conversion(ty, depth),
                4 if deeper && ty.is_integer() && this.palette.len() > 1 => this.idiom(ty),
                2 if deeper => this.match_expression(ty, depth),
                2 if deeper && may_panic && captures && ty.is_number() => this.gather(ty, depth),
                2 if deeper && may_panic && this.body.index.is_some() && ty.is_number() =>
                    this.edge_load(ty),
                1 if deeper && ty.is_number() => this.helper_call(ty, depth),
            }
        })
    }

    /// A load, a variable or a constant.
    pub(super) fn leaf(&mut self, ty: Ty) -> String {
        let locals = self.body.locals.iter().filter(|local| local.ty == ty);
        let locals: Vec<String> = locals.map(|local| local.name.clone()).collect();
        let others = self.body.locals.iter().filter(|local| local.ty.is_number());
        let others: Vec<String> = others.map(|local| local.name.clone()).collect();
        let index = self.body.index.filter(|_| ty.is_number());
        let can_load = self.body.can_load();
        choose! { self;
            20 if !locals.is_empty() => self.pick(&locals),
            20 if can_load => self.place(ty, Role::Input),
            5 if self.body.has_place(ty, Role::Output) => self.old_place(ty, Role::Output),
            10 if !can_load && ty.is_number() && locals.is_empty() && !others.is_empty() =>
                format!("({} as {ty})", self.pick(&others)),
            3 => self.literal(ty),
            4 if self.body.captures => self.invariant(ty),
            1 if index.is_some() => format!("({} as {ty})", index.unwrap_or_default()),
            1 if self.body.captures && self.body.may_panic =>
                format!("{}[{}]", self.slice(ty, Role::Input, "3"), self.between(0..=2)),
        }
    }

    /// A parameter that is one element.
    pub(super) fn invariant(&mut self, ty: Ty) -> String {
        let known = self.invariants.iter().find(|(_, known)| *known == ty).cloned();
        match known {
            Some((name, _)) if !self.chance(30) => name,
            _ => {
                let name = self.parameter("p", ty, "x.scalar(Any)".into());
                self.invariants.push((name.clone(), ty));
                name
            }
        }
    }

    /// A value that no operation has touched, so that even a NaN's bits are known.
    fn input(&mut self, ty: Ty) -> String {
        if self.body.can_load() { self.place(ty, Role::Input) } else { format!("(-1.5{ty})") }
    }

    fn test(&mut self, depth: u32) -> String {
        let ty = self.ty_where(|ty| !operations::testing(ty).is_empty(), &[Ty::F32]);
        self.operation(&operations::testing(ty), ty, depth)
    }

    fn position_test(&mut self) -> String {
        let stop = self.size("stop", "size", 300);
        let tests = ["i > 0", "i + 1 < n", "i % 2 == 0", "i < STOP", "i >= STOP", "i != STOP"];
        format!("({})", self.pick(&tests).replace("STOP", &stop))
    }

    fn operation(&mut self, operations: &[Operation], ty: Ty, depth: u32) -> String {
        let weights: Vec<u32> = operations.iter().map(|&(weight, _)| weight).collect();
        let (_, template) = operations[self.choices.weighted(&weights)];
        self.fill(template, ty, depth)
    }

    /// Replaces each `$hole` of the template. Those that give a value give a `ty` unless they
    /// name another type. `$x` and `$y` are the same wherever they stand.
    pub(super) fn fill(&mut self, template: &str, ty: Ty, depth: u32) -> String {
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        let (mut x, mut y) = (None, None);
        for piece in pieces {
            let end = piece.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(piece.len());
            let (hole, rest) = piece.split_at(end);
            text += &match hole {
                "T" => self.expression(ty, depth),
                "bare" => bare(&self.expression(ty, depth)).to_owned(),
                "x" => x.get_or_insert_with(|| self.expression(ty, 0)).clone(),
                "y" => y.get_or_insert_with(|| self.expression(ty, 0)).clone(),
                "test" => bare(&self.expression(Ty::Bool, depth)).to_owned(),
                "u32" => self.expression(Ty::U32, depth),
                "u64" => self.expression(Ty::U64, depth),
                "integer" => {
                    let ty = self.integer_type();
                    self.expression(ty, depth)
                }
                "input" => self.part(|this| this.input(ty)),
                "invariant" if self.body.captures => self.part(|this| this.invariant(ty)),
                "invariant" | "digits" => self.part(|this| this.digits(ty)),
                "divisor" => self.part(|this| this.divisor(ty)).to_string(),
                "bounds" => self.part(|this| this.bounds(ty)).join(", "),
                "pattern" => self.part(|this| this.pattern(ty)),
                "shift" => self.choices.below(ty.bits() as usize).to_string(),
                "compare" => self.pick(&["<", ">", "<=", ">=", "==", "!="]).to_owned(),
                "ty" => ty.to_string(),
                _ => unreachable!("`${hole}` is no hole"),
            };
            text += rest;
        }
        text
    }

    fn conversion(&mut self, ty: Ty, depth: u32) -> String {
        if ty.is_small_float() {
            return format!("{ty}::from_f32({})", bare(&self.expression(Ty::F32, depth)));
        }
        let source = choose! { self;
            8 => self.ty_where(|source| source != ty, &[ty]),
            1 => self.palette_type(),
            1 => Ty::Bool,
        };
        if source.is_float() && ty.is_integer() && self.chance(10) {
            return format!("({}.to_bits() as {ty})", self.input(source));
        }
        let value = self.expression(source, depth);
        self.convert(&value, source, ty)
    }

    /// One of the ways to spell `value as ty`, for a number `ty`.
    pub(super) fn convert(&mut self, value: &str, source: Ty, ty: Ty) -> String {
        if source == ty {
            value.to_owned()
        } else if source.is_small_float() {
            let is_half = source.bits() == 16;
            let widened = choose! { self;
                3 => format!("{value}.to_f32()"),
                1 if is_half => format!("f32::from({})", bare(value)),
            };
            self.convert(&widened, Ty::F32, ty)
        } else if source == Ty::Bool && ty.is_float() {
            format!("({value} as u8 as {ty})")
        } else if (source == Ty::Bool || ty.is_from(source)) && self.chance(30) {
            format!("{ty}::from({})", bare(value))
        } else {
            format!("({value} as {ty})")
        }
    }

    fn match_expression(&mut self, ty: Ty, depth: u32) -> String {
        let subject_ty = self.integer_type();
        let subject = self.expression(subject_ty, depth);
        let arms = self.several(1..=3, 50, |this| {
            let pattern = this.pattern(subject_ty);
            let guard = if this.chance(15) { this.fill(" if $test", ty, 0) } else { String::new() };
            format!("{pattern}{guard} => {}, ", bare(&this.expression(ty, depth)))
        });
        let otherwise = self.expression(ty, depth);
        format!("(match {} {{ {}_ => {} }})", bare(&subject), arms.concat(), bare(&otherwise))
    }

    /// Declares a closure or a function before the loop, and calls it.
    fn helper_call(&mut self, ty: Ty, depth: u32) -> String {
        let is_closure = !self.chance(50) && self.body.captures;
        let locals = self.several(1..=3, 50, |this| Local::new(this.name("v"), this.number_type()));
        let inputs: Vec<String> = locals.iter().map(|v| format!("{}: {}", v.name, v.ty)).collect();
        let arguments: Vec<String> =
            locals.iter().map(|v| self.fill("$bare", v.ty, depth)).collect();
        let inside = Body { locals, captures: is_closure, ..Body::default() };
        let outside = std::mem::replace(&mut self.body, inside);
        let value = self.fill("$bare", ty, 2);
        self.body = outside;
        let (name, inputs) = (self.name("h"), inputs.join(", "));
        self.preamble.push(if is_closure {
            format!("let {name} = |{inputs}| {value};")
        } else {
            format!("fn {name}({inputs}) -> {ty} {{\n{value}\n}}")
        });
        format!("{name}({})", arguments.join(", "))
    }
}
