//! The statements of a loop's body.

use super::loops::{Body, Local};
use super::memory::Role;
use super::{Generator, Ty};

impl Generator {
    /// A few statements, of which the last has an effect.
    pub(super) fn block(&mut self) -> String {
        let outer_locals = self.body.locals.len();
        let most = if self.body.nesting == 0 { 5 } else { 2 };
        let mut statements = self.several(0..=most, 35, Self::statement);
        statements.push(self.part(Self::effect));
        self.body.locals.truncate(outer_locals);
        statements.join("\n")
    }

    fn statement(&mut self) -> String {
        let Body { conditional, may_leave, may_continue, .. } = self.body;
        let mutable: Vec<Local> = self.body.locals.iter().filter(|v| v.mutable).cloned().collect();
        choose! { self;
            20 => self.part(Self::effect),
            24 => {
                let ty = self.any_type();
                let value = self.value(ty);
                self.declare(ty, &value)
            },
            16 if !mutable.is_empty() => {
                let local = self.pick(&mutable);
                self.assignment(&local.name, local.ty)
            },
            2 if may_continue => {
                let condition = self.condition();
                self.body.conditional = true;
                format!("if {condition} {{\ncontinue;\n}}")
            },
            3 if may_leave => self.exit(),
            1 => format!("assert!(!({}), \"it is rare\");", self.rare_condition()),
            3 if !conditional => self.carried(),
            2 if !conditional => self.induction(),
            2 => self.unrolled_loop(),
        }
    }

    fn effect(&mut self) -> String {
        let may_nest = self.body.nesting < 3;
        choose! { self;
            30 => self.store(),
            18 => self.reduction(),
            10 if may_nest => self.branches(),
            2 if may_nest => self.match_statement(),
            4 => {
                let ty = self.any_type();
                let places = self.new_places(ty, Role::Output);
                let stores = places.iter().take(4).map(|place| self.set(place, ty));
                stores.collect::<Vec<_>>().join("\n")
            },
            4 if self.body.index.is_some() => self.best_index(),
            2 => self.last_value(),
        }
    }

    /// A `let` that later code may use.
    pub(super) fn declare(&mut self, ty: Ty, value: &str) -> String {
        let local = Local { name: self.name("v"), ty, mutable: self.chance(35) };
        let mutable = if local.mutable { "mut " } else { "" };
        let annotation = if self.chance(20) { format!(": {ty}") } else { String::new() };
        let statement = format!("let {mutable}{}{annotation} = {value};", local.name);
        self.body.locals.push(local);
        statement
    }

    fn store(&mut self) -> String {
        let ty = self.any_type();
        let place = self.place(ty, Role::Output);
        self.assignment(super::text::bare(&place), ty)
    }

    fn set(&mut self, place: &str, ty: Ty) -> String {
        format!("{} = {};", super::text::bare(place), self.value(ty))
    }

    fn assignment(&mut self, target: &str, ty: Ty) -> String {
        let operator = choose! { self;
            12 => "",
            4 if ty.is_number() => self.pick(&["+", "-", "*"]),
            2 if ty.is_integer() || ty == Ty::Bool => self.pick(&["&", "|", "^"]),
            1 if ty.is_float() => "/",
            1 if ty.is_integer() => return format!("{target} >>= {};", self.fill("$shift", ty, 0)),
        };
        format!("{target} {operator}= {};", self.value(ty))
    }

    /// A block that only some iterations run.
    fn arm(&mut self) -> String {
        let was_conditional = std::mem::replace(&mut self.body.conditional, true);
        self.body.nesting += 1;
        let block = self.part(Self::block);
        self.body.nesting -= 1;
        self.body.conditional = was_conditional || block.contains("continue;");
        format!("{{\n{block}\n}}")
    }

    fn branches(&mut self) -> String {
        let mut arms = self.several(1..=3, 15, |g| format!("if {} {}", g.condition(), g.arm()));
        arms.extend(self.several(0..=1, 40, Self::arm));
        arms.join(" else ")
    }

    fn match_statement(&mut self) -> String {
        let ty = self.integer_type();
        let subject = self.value(ty);
        let arms = self.several(1..=3, 30, |g| format!("{} => {}\n", g.pattern(ty), g.arm()));
        let otherwise = self.several(0..=1, 50, Self::arm).pop().unwrap_or("{}".into());
        format!("match {subject} {{\n{}_ => {otherwise}\n}}", arms.concat())
    }

    fn exit(&mut self) -> String {
        let condition = self.rare_condition();
        let ty = self.number_type();
        let value = self.value(ty);
        let leave = choose! { self;
            2 => "break;".to_owned(),
            2 => {
                let found = self.name("found");
                self.preamble.push(format!("let mut {found} = None;"));
                self.result(&found, format!("Option<{ty}>"));
                format!("{found} = Some({value});\nbreak;")
            },
            2 => {
                self.returns_early = true;
                format!("return Err(({}) as u64);", self.body.index.unwrap_or(&value))
            },
        };
        format!("if {condition} {{\n{leave}\n}}")
    }

    /// A condition that often fails for many iterations in a row.
    pub(super) fn rare_condition(&mut self) -> String {
        let ty = self.number_type();
        // Each has a part that may fail, since a loop that always leaves at once is refused.
        let x = if self.body.can_load() { "$input" } else { "$x" };
        choose! { self;
            4 => self.fill(&format!("{x} == $invariant"), ty, 0),
            2 => self.fill(&format!("{x} == $invariant && ($test)"), ty, 1),
            1 => self.fill(&format!("($test) && {x} != $invariant"), ty, 2),
            1 => self.fill(&format!("{x} $compare $invariant"), ty, 0),
            1 if self.body.index.is_some() => format!("i == {}", self.size("stop", "size", 300)),
        }
    }
}
