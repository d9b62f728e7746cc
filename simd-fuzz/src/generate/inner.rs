//! Loops within the vectorised loop.

use super::loops::Local;
use super::memory::Role;
use super::text::bare;
use super::{Generator, Ty};

/// The most rounds of an inner loop whose count is a parameter.
const MOST_TAPS: usize = 9;

impl Generator {
    /// A body whose lanes must lie across the outer loop.
    pub(super) fn inner_loop_statement(&mut self) -> String {
        self.most_iterations = self.most_iterations.min(600);
        let inner = choose! { self;
            4 if self.body.index.is_some() => self.filter_loop(),
            6 if self.body.index.is_some() => self.ragged_loop(),
            3 => self.horner_loop(),
            3 => self.while_loop(),
            2 => self.unrolled_loop(),
            3 if self.body.index.is_some() => self.window_chain(),
            3 if self.body.index.is_some() => self.branching_loop(),
            2 if self.body.index.is_some() => self.escaping_loop(),
        };
        let Local { name, ty, .. } = self.body.locals.last().expect("the loop's result").clone();
        let out = self.place(ty, Role::Output);
        format!("{inner}\n{} = {name};", bare(&out))
    }

    /// Declares the variable that an inner loop carries.
    fn carried_local(&mut self, ty: Ty) -> (String, String) {
        let (name, start) = (self.name("v"), self.value(ty));
        self.body.locals.push(Local::new(name.clone(), ty));
        let declaration = format!("let mut {name} = {start};");
        (name, declaration)
    }

    /// A step that rounds the same whether or not the compiler takes it for a reduction.
    fn step(&mut self, name: &str, ty: Ty, operand: &str) -> String {
        let could_panic = std::mem::replace(&mut self.body.may_panic, false);
        let template = choose! { self;
            2 => format!("{name} * $T + {operand}"),
            1 if ty.is_float() => format!("{name}.mul_add($x, {operand})"),
            1 => format!("if $test {{ {name} * {operand} - $x }} else {{ $bare }}"),
            1 if ty.is_integer() => format!("({name} ^ {operand}) + $T"),
        };
        let next = self.fill(&template, ty, 1);
        self.body.may_panic = could_panic;
        format!("{name} = {next};")
    }

    /// A short loop of constant length.
    pub(super) fn unrolled_loop(&mut self) -> String {
        let (ty, rounds) = (self.number_type(), self.between(1..=4));
        let (name, declaration) = self.carried_local(ty);
        let operand = choose! { self;
            1 => format!("(j as {ty})"),
            4 if self.body.index.is_some() => {
                let stride = self.pick(&[1, rounds]);
                let slice = self.slice(ty, Role::Input, &format!("n * {stride} + {rounds} - 1"));
                format!("{slice}[i * {stride} + j]")
            },
        };
        format!("{declaration}\nfor j in 0..{rounds} {{\n{}\n}}", self.step(&name, ty, &operand))
    }

    /// A filter whose taps are counted at run time, or the sums of a matrix's columns.
    fn filter_loop(&mut self) -> String {
        let ty = self.number_type();
        let narrow =
            if ty.bits() >= 32 && ty.is_integer() { self.pick(&[ty, Ty::U8, Ty::I16]) } else { ty };
        let role = if self.strict { Role::Input } else { Role::Exact };
        let taps = self.size("taps", "size", MOST_TAPS);
        let (length, index) = choose! { self;
            3 => (format!("(n + {taps}).saturating_sub(1)"), "i + j".to_owned()),
            1 => (format!("n + {taps}"), format!("i + {taps} - 1 - j")),
            1 => (format!("2 * n + {taps}"), "2 * i + j".to_owned()),
            2 => (format!("n * {taps}"), "j * n + i".to_owned()),
            1 => {
                let stride = self.size("stride", "size", 2);
                (format!("2 * n + {taps}"), format!("{stride} * i + j"))
            },
        };
        let sample = format!("{}[{index}]", self.slice(narrow, role, &length));
        let sample = self.convert(&sample, narrow, ty);
        let weights = self.slice(ty, role, &taps);
        let name = self.name("v");
        let (header, weight) = choose! { self;
            2 => (format!("j in 0..{taps}"), format!("{weights}[j]")),
            1 => (format!("(j, &w) in {weights}.iter().enumerate()"), "w".to_owned()),
        };
        self.body.locals.push(Local::new(name.clone(), ty));
        format!("let mut {name} = 0 as {ty};\nfor {header} {{\n{name} += {sample} * {weight};\n}}")
    }

    /// A sum over rows that are slices of their own.
    fn ragged_loop(&mut self) -> String {
        let ty = self.number_type();
        let role = if self.strict { Role::Input } else { Role::Exact };
        let taps = self.size("taps", "size", MOST_TAPS);
        let (length, column) = self.pick(&[
            ("n", "i"),
            ("n + 2", "i + 2"),
            ("2 * n", "2 * i + 1"),
            ("n + usize::from(_j == n % 16)", "i"),
        ]);
        let rows = self.ragged_rows(ty, role, &format!("{taps} + 1"), length);
        let (header, row) = choose! { self;
            2 => (format!("j in 0..{taps}"), format!("{rows}[j]")),
            1 => (format!("j in 0..{taps}"), format!("{rows}[{taps} - j]")),
            1 => (format!("line in {rows}.iter()"), "line".to_owned()),
        };
        let name = self.name("v");
        self.body.locals.push(Local::new(name.clone(), ty));
        format!("let mut {name} = 0 as {ty};\nfor {header} {{\n{name} += {row}[{column}];\n}}")
    }

    fn horner_loop(&mut self) -> String {
        let ty = self.number_type();
        let (name, declaration) = self.carried_local(ty);
        let degree = self.size("degree", "size", MOST_TAPS);
        let coefficients = self.slice(ty, Role::Input, &degree);
        let order = self.pick(&["", ".rev()"]);
        let step = self.step(&name, ty, "c");
        format!("{declaration}\nfor &c in {coefficients}.iter(){order} {{\n{step}\n}}")
    }

    /// A chain over a few elements that belong to this iteration.
    fn window_chain(&mut self) -> String {
        let ty = self.integer_type();
        let width = choose! { self;
            2 => self.between(1..=5).to_string(),
            1 => self.size("width", "size", MOST_TAPS),
        };
        let (length, range) = choose! { self;
            1 => (format!("n + {width}"), format!("[i..i + {width}]")),
            1 => (format!("n * {width}"), format!("[i * {width}..][..{width}]")),
        };
        let window = self.slice(ty, Role::Input, &length) + &range;
        let ending = self.pick(&[
            ".iter().sum::<$ty>()",
            ".iter().rev().fold($x, |h, &w| h * 3 + w)",
            ".iter().copied().max().unwrap_or($digits)",
            ".iter().filter(|&&w| w > $x).count() as $ty",
            ".iter().enumerate().map(|(j, &w)| w ^ j as $ty).sum::<$ty>()",
            ".iter().take_while(|&&w| w != $invariant).count() as $ty",
            ".iter().skip(1).step_by(2).fold($x, |h, &w| h - w)",
        ]);
        let ending = self.fill(ending, ty, 0);
        self.declare(ty, &format!("{window}{ending}"))
    }

    /// A loop with jumps, and perhaps another within it.
    fn branching_loop(&mut self) -> String {
        let ty = self.integer_type();
        let (name, declaration) = self.carried_local(ty);
        let taps = self.size("taps", "size", MOST_TAPS);
        let count = self.pick(&[taps.as_str(), "3", "i % 4"]).to_owned();
        let sample = format!("{}[i + j]", self.slice(ty, Role::Input, "n + 9"));
        let statements = self.several(1..=3, 60, |this| {
            let step = this.step(&name, ty, &sample);
            let test = this.fill(&format!("{sample} $compare $x"), ty, 0);
            choose! { this;
                2 => step,
                2 => format!("if {test} {{\n{step}\n}}"),
                2 => format!("if {test} {{\n{};\n}}\n{step}", this.pick(&["continue", "break"])),
                1 => format!("for _ in 0..{taps} {{\n{step}\n}}"),
            }
        });
        format!("{declaration}\nfor j in 0..{count} {{\n{}\n}}", statements.join("\n"))
    }

    /// Loops that a jump leaves with a value.
    fn escaping_loop(&mut self) -> String {
        let ty = self.integer_type();
        let (name, declaration) = self.carried_local(ty);
        let taps = self.size("taps", "size", MOST_TAPS);
        let sample = format!("{}[i + j]", self.slice(ty, Role::Input, "n + 9"));
        let (step, label) = (self.step(&name, ty, &sample), self.name("'found"));
        let test = self.fill(&format!("{sample} $compare $x"), ty, 0);
        let round = format!("if {test} {{\nbreak {label} {name} ^ j as {ty};\n}}\n{step}");
        let mut loops = format!("for j in 0..{taps} {{\n{round}\n}}");
        if self.chance(30) {
            loops = format!("for _ in 0..{taps} % 3 {{\n{loops}\n}}");
        }
        let value = self.declare(ty, &format!("{label}: {{\n{loops}\n!{name}\n}}"));
        format!("{declaration}\n{value}")
    }

    /// A loop whose trip count differs from lane to lane.
    fn while_loop(&mut self) -> String {
        let ty = self.number_type();
        let (name, declaration) = self.carried_local(ty);
        let rounds = self.name("v");
        let proceed = self.fill(&format!("{name} $compare $invariant"), ty, 0);
        let limit = self.between(1..=12);
        let step = self.step(&name, ty, &format!("({rounds} as {ty})"));
        if self.chance(50) {
            self.body.locals.push(Local::new(rounds.clone(), Ty::U32));
        }
        let header = choose! { self;
            2 => format!("while {rounds} < {limit} && {proceed} {{"),
            1 => format!("for _ in 0..{limit} + n % 2 {{\nif !({proceed}) {{\nbreak;\n}}"),
        };
        format!("{declaration}\nlet mut {rounds} = 0u32;\n{header}\n{step}\n{rounds} += 1;\n}}")
    }
}
