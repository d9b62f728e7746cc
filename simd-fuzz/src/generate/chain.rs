//! Iterator chains that end in a value.

use super::loops::Local;
use super::memory::Source;
use super::state::Reduce;
use super::text::bare;
use super::{Generator, Ty};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Terminal {
    /// `sum` or `product`.
    Method(&'static str, Reduce),
    Fold(Reduce),
    Reduce(Reduce),
    /// `min` or `max` of integers.
    Extreme(&'static str),
    /// `min_by_key` and its kin.
    Ranked,
    /// A fold into a tuple.
    Pair,
    Count,
    /// `any`, `all`, `position` or `find`.
    Search(&'static str),
    Collect,
    Extend,
}

impl Generator {
    pub(super) fn chain(&mut self) -> String {
        let ty = self.number_type();
        let terminal = choose! { self;
            8 => Terminal::Method("sum", Reduce::Add),
            1 => Terminal::Method("product", Reduce::Mul),
            4 => Terminal::Fold(self.reduce_op(ty)),
            2 => Terminal::Reduce(self.reduce_op(ty)),
            3 if ty.is_integer() => Terminal::Extreme(self.pick(&["min", "max"])),
            3 => Terminal::Ranked,
            1 if ty.is_integer() => Terminal::Pair,
            3 => Terminal::Count,
            8 => Terminal::Search(self.pick(&["any", "all", "position", "find"])),
            2 => Terminal::Collect,
            1 => Terminal::Extend,
        };
        let result = self.name("r");
        let mut chain = self.stages(ty, terminal);
        if self.chance(10) {
            let kept = self.name("chain");
            self.preamble.push(format!("let mut {kept} = {chain};"));
            chain = kept;
        }
        let (call, result_ty) = self.terminal(terminal, ty);
        let value = match terminal {
            Terminal::Fold(op) if op.may_tie(ty) => format!("{result} + 0.0"),
            Terminal::Reduce(op) if op.may_tie(ty) => format!("{result}.map(|v| v + 0.0)"),
            _ => result.clone(),
        };
        self.result(value, &result_ty);
        if terminal == Terminal::Extend {
            let first = self.literal(ty);
            format!("let mut {result}: {result_ty} = vec![{first}];\n{result}.extend({chain});")
        } else {
            format!("let {result}: {result_ty} = {chain}{call};")
        }
    }

    /// An iterator of `ty`s that suit the terminal.
    fn stages(&mut self, ty: Ty, terminal: Terminal) -> String {
        let keeps_count =
            matches!(terminal, Terminal::Collect | Terminal::Extend | Terminal::Search("position"));
        let op = match terminal {
            Terminal::Method(_, op) | Terminal::Fold(op) | Terminal::Reduce(op) => Some(op),
            _ => None,
        };
        self.begin_iterator();
        let early = if keeps_count { Vec::new() } else { self.several(0..=2, 15, Self::filter) };
        let is_exact = op.is_some_and(|op| self.may_round(ty, op));
        let middle_ty = self.number_type();
        let has_middle = !is_exact && self.chance(25);
        let first = match op {
            _ if has_middle => self.value(middle_ty),
            Some(op) => bare(&self.term(ty, op)).to_owned(),
            None => self.value(ty),
        };
        let Source { iterator: mut chain, pattern } = self.finish_iterator();
        for (adaptor, condition) in early {
            chain += &format!(".{adaptor}(|&{pattern}| {condition})");
        }
        chain += &format!(".map(|{pattern}| {first})");
        if has_middle {
            self.body.locals = vec![Local::new("v".into(), middle_ty)];
            chain += &format!(".map(|v| {})", self.value(ty));
        }
        self.body.locals = vec![Local::new("v".into(), ty)];
        if !keeps_count {
            let percent = if terminal == Terminal::Count { 90 } else { 15 };
            for (adaptor, condition) in self.several(0..=1, percent, Self::filter) {
                chain += &format!(".{adaptor}(|&v| {condition})");
            }
        }
        chain
    }

    /// An adaptor that drops items, and its condition.
    fn filter(&mut self) -> (&'static str, String) {
        choose! { self;
            4 => ("filter", self.condition()),
            1 => ("take_while", format!("!({})", self.rare_condition())),
        }
    }

    /// The call that consumes the chain, and the type that it gives.
    fn terminal(&mut self, terminal: Terminal, ty: Ty) -> (String, String) {
        let option = format!("Option<{ty}>");
        match terminal {
            Terminal::Method(name, _) if self.chance(50) => {
                (format!(".{name}::<{ty}>()"), ty.to_string())
            }
            Terminal::Method(name, _) => (format!(".{name}()"), ty.to_string()),
            Terminal::Fold(op) => {
                let start = self.reduction_start(ty, op);
                (format!(".fold({}, {})", bare(&start), self.combiner(ty, op)), ty.to_string())
            }
            Terminal::Reduce(op) => (format!(".reduce({})", self.combiner(ty, op)), option),
            Terminal::Extreme(name) => (format!(".{name}()"), option),
            Terminal::Ranked => {
                let orders: &[&str] = if ty.is_integer() {
                    &[
                        "by_key(|&v| v >> 2)",
                        "by(|a, b| (a & 7).cmp(&(b & 7)))",
                        "by(|a, b| b.cmp(a))",
                    ]
                } else {
                    &["by(|a, b| a.partial_cmp(b).unwrap())", "by_key(|&v| v as i16)"]
                };
                (format!(".{}_{}", self.pick(&["min", "max"]), self.pick(orders)), option)
            }
            Terminal::Pair => {
                let ops = [self.reduce_op(ty), self.reduce_op(ty)];
                let [p, q] = ops.map(|op| self.reduction_start(ty, op));
                let (a, b) =
                    (self.combine("a", "v", ty, ops[0]), self.combine("b", "v", ty, ops[1]));
                (format!(".fold(({p}, {q}), |(a, b), v| ({a}, {b}))"), format!("({ty}, {ty})"))
            }
            Terminal::Count => (".count()".into(), "usize".into()),
            Terminal::Search(name) => {
                let hit = self.rare_condition();
                match name {
                    "any" => (format!(".any(|v| {hit})"), "bool".into()),
                    "all" => (format!(".all(|v| !({hit}))"), "bool".into()),
                    "find" => (format!(".find(|&v| {hit})"), option),
                    _ => (format!(".position(|v| {hit})"), "Option<usize>".into()),
                }
            }
            Terminal::Collect | Terminal::Extend => (".collect()".into(), format!("Vec<{ty}>")),
        }
    }

    fn combiner(&mut self, ty: Ty, op: Reduce) -> String {
        match op {
            Reduce::Method(method) if self.chance(50) => format!("{ty}::{method}"),
            _ => format!("|total, v| {}", self.combine("total", "v", ty, op)),
        }
    }
}
