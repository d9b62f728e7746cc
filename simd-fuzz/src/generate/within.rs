//! Loops whose lanes can lie within an iteration: channels, fields of bits, rows and transposes.

use super::memory::Role;
use super::{Generator, Ty};

/// How a channel follows from its earlier value `A`, the inputs `X` and `B`, and the earlier `B`,
/// which is `C`. `W` is a wider type, and `K` the channel's number.
const FORMULAS: &[&str] = &[
    "X.wrapping_add(((A as W + B as W) >> 1) as T)",
    "X.wrapping_sub(if (A as W - C as W).abs() <= (B as W - C as W).abs() { B } else { A })",
    "(A as W + B as W - C as W).clamp(0, 100) as T ^ X",
    "if 3 * (C as W) - (A as W + B as W) <= A.min(B) as W { A.max(B) } else { X }",
    "(A ^ X).rotate_left(K + 1).wrapping_mul(77)",
    "(A >> 1).wrapping_sub(C).wrapping_add(K as T) | X & B",
    "A.abs_diff(X) as T / 3 + (B >> 2)",
];

impl Generator {
    pub(super) fn within(&mut self) -> String {
        self.most_iterations = self.most_iterations.min(300);
        choose! { self;
            2 => self.channels(),
            2 => self.short_lag(),
            3 => self.fields_of_bits(),
            2 => self.rows(),
            2 => self.transpose(),
            2 => self.edge(),
        }
    }

    /// A type that has a wider one, and a formula for it.
    fn formula(&mut self) -> (Ty, String) {
        let ty = self.pick(&[Ty::U8, Ty::U8, Ty::I8, Ty::U16, Ty::I16, Ty::U32]);
        let wide = Ty::integer(ty.bits() * self.pick(&[2, 4]).min(64 / ty.bits()), true);
        let formula = self.pick(FORMULAS).replace('W', &wide.to_string());
        (ty, formula.replace('T', &ty.to_string()))
    }

    /// Each channel keeps its state in an array. A near miss mixes channels or treats one apart.
    fn channels(&mut self) -> String {
        let ((ty, formula), count) = (self.formula(), self.between(2..=8));
        let stride = count + self.pick(&[0, 0, 1]);
        let length = format!("n * {stride}");
        let [input, output] = [Role::Input, Role::Output].map(|it| self.slice(ty, it, &length));
        let (left, corner, at) =
            (self.name("left"), self.name("corner"), format!("i * {stride} + k"));
        self.result(&left, format!("[{ty}; {count}]"));
        self.result(&corner, format!("[{ty}; {count}]"));
        let starts = Vec::from_iter(0..count);
        let twist = if self.chance(25) { self.between(1..=3) } else { 0 };
        self.near_miss |= twist != 0;
        let earlier = if twist == 1 { format!("(k + 1) % {count}") } else { "k".into() };
        let value = named(&formula, "k as u32");
        let value = match twist {
            2 => format!("if k == 1 {{ x }} else {{ {value} }}"),
            3 => format!("if x == 3 {{ break }} else {{ {value} }}"),
            _ => value,
        };
        format!(
            "let mut {left}: [{ty}; {count}] = {starts:?};\n\
             let mut {corner}: [{ty}; {count}] = [9; {count}];\n\
             for i in 0..n {{\nfor k in 0..{count} {{\n\
             let (a, b, c, x) = ({left}[{earlier}], {input}[{at}], {corner}[k], {output}[{at}]);\n\
             {output}[{at}] = {value};\n{left}[k] = {output}[{at}];\n{corner}[k] = b;\n}}\n}}"
        )
    }

    /// The same in one slice, at a lag that may be a variable, and perhaps from the first element on.
    fn short_lag(&mut self) -> String {
        let (ty, formula) = self.formula();
        let lag = if self.chance(40) {
            self.size("lag", "small", 5)
        } else {
            self.between(2..=7).to_string()
        };
        let length = self.pick(&["n", "n", "n", "n * 7 / 8"]);
        let (input, output) =
            (self.slice(ty, Role::Input, length), self.slice(ty, Role::Output, "n"));
        let has_edge = self.chance(40);
        let [a, c] = [&output, &input].map(|slice| match has_edge {
            true => format!("if i >= {lag} {{ {slice}[i - {lag}] }} else {{ 1 }}"),
            false => format!("{slice}[i - {lag}]"),
        });
        format!(
            "for i in {}..n {{\nlet (a, b, c, x) = ({a}, {input}[i], {c}, {output}[i]);\n{output}[i] = {};\n}}",
            if has_edge { "0" } else { &lag },
            named(&formula, "2u32"),
        )
    }

    /// Each field of a record is some runs of the bits of another record, or of the next one too.
    fn fields_of_bits(&mut self) -> String {
        let [from, to] =
            [(); 2].map(|()| self.pick(&[Ty::U8, Ty::U8, Ty::U16, Ty::I16, Ty::U32, Ty::I64]));
        let (size, fields, ahead) =
            (self.between(1..=9), self.between(1..=9), self.pick(&[0, 0, 2]));
        let input = self.slice(from, Role::Input, &format!("n * {size} + {ahead}"));
        let output = self.slice(to, Role::Output, &format!("n * {fields}"));
        let table = self.slice(to, Role::Input, "32");
        let (runs, finish) = (self.between(1..=3), self.between(0..=4));
        let mut lines = Vec::new();
        for field in 0..fields {
            let run = |_| {
                let (at, right) = (
                    self.between(0..=size + ahead - 1),
                    self.between(0..=from.bits() as usize - 1),
                );
                let (mask, left) =
                    (self.pick(&[1, 3, 15, 63, 127]), self.between(0..=to.bits() as usize - 1));
                format!("(({input}[i * {size} + {at}] >> {right}) as {to} & {mask}) << {left}")
            };
            let bits = Vec::from_iter((0..runs).map(run)).join(" | ");
            let value = match finish {
                0 => format!("{table}[({bits}) as usize & 31]"),
                1 => format!("({bits}).wrapping_mul({field} + 3)"),
                2 if field == 1 => format!("{table}[{field}]"),
                3 => format!("{bits} | 4"),
                _ => bits,
            };
            lines.push(format!("{output}[i * {fields} + {field}] = {value};"));
        }
        format!("for i in 0..n {{\n{}\n}}", lines.join("\n"))
    }

    /// A transform of each row, at strides that are wide or variable, and may be less than a row.
    fn rows(&mut self) -> String {
        let types = [self.integer_type(), self.integer_type()];
        let [(input, from, width), (output, to, fields)] = [(0, Role::Input), (1, Role::Output)]
            .map(|(side, role)| {
                let stride = if self.chance(60) {
                    self.size("stride", "small", 20)
                } else {
                    self.between(17..=20).to_string()
                };
                let width = self.pick(&[2, 3, 4, 4, 7, 8, 8, 12]);
                (self.slice(types[side], role, &format!("n * 20 + {width}")), stride, width)
            });
        let line = |field: usize| {
            let [a, b] = [field % width, self.between(0..=width - 1)]
                .map(|at| format!("({input}[i * {from} + {at}] as {})", types[1]));
            format!("{output}[i * {to} + {field}] = {a}.wrapping_sub({b} >> 1);")
        };
        format!("for i in 0..n {{\n{}\n}}", Vec::from_iter((0..fields).map(line)).join("\n"))
    }

    /// A filter across an edge: some of the elements that it reads may change. Its rows may overlap.
    fn edge(&mut self) -> String {
        let (ty, stride) = (self.integer_type(), self.size("stride", "small", 20));
        let (taps, count) = (self.between(2..=6), self.pick(&["n", "n", "8", "16"]));
        let length = self.pick(&["n * 20 + 400", "n * 20 + 400", "n * 20"]);
        let pixels = self.slice(ty, Role::Output, length);
        let (along, across) = self.pick(&[("1", &*stride), (&stride, "1"), ("7", "1")]);
        let place = |tap: usize| format!("{pixels}[i * {along} + {tap} * {across}]");
        let mut lines =
            Vec::from_iter((0..taps).map(|tap| format!("let p{tap} = {};", place(tap))));
        for tap in 0..taps {
            let (other, place) = ((tap + 1) % taps, place(tap));
            let test = self.pick(&["p0 < p1", "p0 & 1 == 0", "p1 & 3 != 0"]);
            lines.push(format!("if {test} {{ {place} = p{tap}.wrapping_add(p{other} >> 1); }}"));
        }
        format!("for i in 0..{count} {{\n{}\n}}", lines.join("\n"))
    }

    /// A transpose or a rotation. The rows of the result may overlap, and the last may be cut short.
    fn transpose(&mut self) -> String {
        let (ty, other) = (self.integer_type(), self.size("side", "small", 40));
        let pitch = self.pick(&["n", "n", "(n + 3)", "(n / 2)"]);
        let length = self.pick(&["(n + 3) * 40", "(n + 3) * 40", "n * 20"]);
        let input = self.slice(ty, Role::Input, "n * 40");
        let output = self.slice(ty, Role::Output, length);
        let column = self.pick(&["y", "y", "(n - 1 - y)"]);
        let place = format!("{output}[x * {pitch} + {column}]");
        let change =
            self.pick(&["", "", " ^ y as _", " ^ x as _", " ^ PLACE"]).replace("PLACE", &place);
        let change = change.replace("as _", &format!("as {ty}"));
        let mut loops = ["for y in 0..n".to_string(), format!("for x in 0..{other}")];
        loops.rotate_left(self.between(0..=1));
        format!(
            "{} {{\n{} {{\n{place} = {input}[y * {other} + x]{change};\n}}\n}}",
            loops[0], loops[1]
        )
    }
}

/// A formula in terms of the variables of a body.
fn named(formula: &str, channel: &str) -> String {
    let formula = formula.replace('K', &format!("({channel})"));
    formula.replace('A', "a").replace('B', "b").replace('C', "c").replace('X', "x")
}
