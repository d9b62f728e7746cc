//! Bodies that keep more values live than any target has registers.

use super::loops::{Body, Local};
use super::memory::Role;
use super::text::{bare, indent};
use super::{Generator, Ty};

impl Generator {
    pub(super) fn high_pressure_loop(&mut self) -> String {
        self.most_iterations = self.most_iterations.min(300);
        self.body = Body::indexed();
        let ty = self.number_type();
        let body = choose! { self;
            3 => self.live_values(ty, 44, |this| (ty, this.fill("$T * $digits + $T", ty, 0))),
            3 => self.live_values(ty, 22, |this| (Ty::Bool, this.fill("$T $compare $T", ty, 0))),
            2 => self.live_values(ty, 38, |this| {
                (ty, format!("{}[i]", this.slice(ty, Role::Input, "n")))
            }),
            1 => self.live_values(ty, 38, |this| {
                let factor = this.parameter("p", ty, "x.scalar(Any)".into());
                (ty, this.fill(&format!("$T * {factor}"), ty, 0))
            }),
            1 => self.several(1..=22, 90, Self::reduction).join("\n"),
            1 => self.several(1..=6, 90, Self::block).join("\n"),
        };
        format!("for i in 0..n {{\n{body}\n}}")
    }

    /// Computes many values, and folds them first forwards and then backwards, so that all are
    /// live in between however the operations are ordered.
    fn live_values(
        &mut self,
        ty: Ty,
        most: usize,
        make: impl Fn(&mut Self) -> (Ty, String),
    ) -> String {
        let mut lines = Vec::new();
        let values = self.several(1..=most, 92, |this| {
            let (ty, value) = make(this);
            let local = Local::new(this.name("v"), ty);
            lines.push(format!("let {} = {value};", local.name));
            local
        });
        let total = self.name("v");
        lines.push(self.fill(&format!("let mut {total} = $bare;"), ty, 0));
        for (step, Local { name, ty: value_ty, .. }) in
            values.iter().chain(values.iter().rev()).enumerate()
        {
            lines.push(match value_ty {
                Ty::Bool => format!("if {name} {{ {total} = {step} as {ty} - {total}; }}"),
                _ if step % 3 == 0 => format!("{total} = {name} - {total} - {total};"),
                _ => format!("{total} = {name} - {total};"),
            });
        }
        lines.push(format!("{} = {total};", bare(&self.place(ty, Role::Output))));
        lines.join("\n")
    }
}

/// A function whose loop has that many operations, for timing the expansion.
pub fn long_body(operations: usize) -> String {
    let steps = (0..operations).map(|step| match step % 5 {
        0 => format!("x = x * {step}.5;"),
        1 => "y = y + x;".to_owned(),
        2 => format!("x = x - a[i + {}];", step % 7),
        3 => "y = y.abs();".to_owned(),
        _ => "x = x.max(y);".to_owned(),
    });
    let steps = steps.collect::<Vec<_>>().join("\n");
    let body = format!("let mut x = a[i];\nlet mut y = out[i];\n{steps}\nout[i] = x + y;");
    indent(&format!(
        "fn f(a: &[f32], out: &mut [f32]) {{\nfor i in 0..out.len() {{\n{body}\n}}\n}}"
    ))
}
