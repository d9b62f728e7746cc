//! The user's own impls of the standard traits, which syntax calls without naming them.

use crate::scene::draft::Draft;
use crate::scene::loops::Sink;

const NUMBER: &str = "#[derive(Clone, Copy, Debug)]\nstruct Number~($T);";

impl Draft {
    pub(super) fn operator_twist(&mut self) -> &mut Self {
        choose! { self;
            4 => self.own_operand(),
            4 if self.is_statement() && self.sink == Sink::Sum => self.own_accumulator(),
            5 if !self.is_statement() && self.sink == Sink::Sum => self.own_sum(),
            3 if !self.is_indexed() => self.own_into_iterator(),
            3 if self.is_indexed() => self.own_table(),
        }
    }

    fn own_operand(&mut self) -> &mut Self {
        let (implementation, value) = self.choices.pick(&[
            (
                "From<Number~> for $T { fn from(n: Number~) -> $T \
                { traced(\"from\", n.0) } }",
                "x + $T::from(n~)",
            ),
            (
                "From<Number~> for $T { fn from(n: Number~) -> $T \
                { traced(\"from\", n.0) } }",
                "{ let v: $T = n~.into(); x + v }",
            ),
            (
                "PartialEq<$T> for Number~ { fn eq(&self, v: &$T) -> bool \
                { self.0 < *v } }",
                "if n~ == x { k } else { x }",
            ),
            (
                "::std::ops::Neg for Number~ \
                { type Output = $T; fn neg(self) -> $T { traced(\"neg\", self.0) } }",
                "x + -n~",
            ),
            (
                "::std::ops::Not for Number~ \
                { type Output = bool; fn not(self) -> bool \
                { traced(\"not\", true) } }",
                "if !n~ { k } else { x }",
            ),
            (
                "::std::ops::Mul for Number~ \
                { type Output = $T; fn mul(self, _: Self) -> $T \
                { traced(\"mul\", self.0) } }",
                "x + n~ * n~",
            ),
            (
                "::std::ops::Mul<$T> for Number~ \
                { type Output = $T; fn mul(self, v: $T) -> $T { self.0 + v } }",
                "n~ * x",
            ),
            (
                "::std::ops::AddAssign<Number~> for $T \
                { fn add_assign(&mut self, n: Number~) { *self = n.0 } }",
                "{ let mut y = x; y += n~; y }",
            ),
            ("Number~ { fn max(self, v: $T) -> $T { self.0 + v } }", "n~.max(x)"),
            ("Number~ { fn unwrap_or(self, v: $T) -> $T { self.0 + v } }", "n~.unwrap_or(x)"),
            ("Number~ { fn len(self) -> usize { traced(\"len\", 2) } }", "x + n~.len() as $T"),
            ("Number~ { fn from(v: $T) -> $T { v + $1 } }", "Number~::from(x)"),
        ]);
        self.deceptive("an own operator")
            .item(NUMBER)
            .item(&format!("impl {implementation}"))
            .parameter("n~: Number~", "Number~(k)")
            .step(value)
    }

    fn own_accumulator(&mut self) -> &mut Self {
        let value = choose! { self;
            1 => "Number~(k)",
            1 if self.is_integer() => "::std::num::Saturating(k)",
        };
        self.deceptive("an own accumulator")
            .item(NUMBER)
            .item(
                "impl ::std::ops::AddAssign<$T> for Number~ \
                { fn add_assign(&mut self, v: $T) { self.0 = v } }",
            )
            .early(&format!("let mut total~ = {value};"))
            .set(|slots| &mut slots.accumulator, "total~")
    }

    fn own_sum(&mut self) -> &mut Self {
        let (end, around) = self.choices.pick(&[
            ("sum::<Number~>()", "CHAIN"),
            ("sum()", "traced::<Number~>(\"sum\", CHAIN)"),
            ("map(|v| (v != $39).then_some(v)).sum::<Option<$T>>()", "CHAIN"),
            ("fold(Number~(k), |s, v| s + v)", "CHAIN"),
        ]);
        self.deceptive("an own sum")
            .item(NUMBER)
            .item(
                "impl ::std::iter::Sum<$T> for Number~ {\n\
                fn sum<I: Iterator<Item = $T>>(items: I) -> Self \
                { Self(items.step_by(2).sum()) }\n}",
            )
            .item(
                "impl ::std::ops::Add<$T> for Number~ \
                { type Output = Self; fn add(self, v: $T) -> Self { Self(v) } }",
            )
            .set(|slots| &mut slots.sum, end)
            .set(|slots| &mut slots.around_chain, around)
    }

    /// Declares `w~`, which derefs to a slice. A hint may say so.
    fn slice_wrapper(&mut self) -> &mut Self {
        let hint = self.pick(&["", "let _: &[$T] = w~;"]);
        self.item("struct Own~(Vec<$T>);")
            .item(
                "impl ::std::ops::Deref for Own~ \
                { type Target = [$T]; fn deref(&self) -> &[$T] { &self.0 } }",
            )
            .parameter("w~: &Own~", "&Own~(b.to_vec())")
            .early(hint)
    }

    fn own_into_iterator(&mut self) -> &mut Self {
        let source = self.pick(&[
            "a.iter().zip(w~).map(|(x, y)| x + y)",
            "w~.into_iter().copied()",
            "::std::iter::zip(a, w~).map(|(x, y)| x + y)",
        ]);
        let items = "type Item = &'a $T;\ntype IntoIter = ::std::slice::Iter<'a, $T>;";
        let method = "fn into_iter(self) -> Self::IntoIter { self.0[self.0.len() / 2..].iter() }";
        self.deceptive("an own IntoIterator")
            .slice_wrapper()
            .item(&format!("impl<'a> IntoIterator for &'a Own~ {{\n{items}\n{method}\n}}"))
            .set(|slots| &mut slots.source, source)
    }

    /// Only one kind of index is the user's.
    fn own_table(&mut self) -> &mut Self {
        let (ty, index, output, body, value) = self.choices.pick(&[
            ("Own~", "usize", "$T", "&self.0[i / 2]", "x + w~[i]"),
            ("Own~", "usize", "$T", "&self.0[i / 2]", "x + w~[x as usize & 3]"),
            (
                "Own~",
                "::std::ops::RangeFrom<usize>",
                "[$T]",
                "&self.0[i.start / 2..]",
                "x + w~[2..][i]",
            ),
            (
                "Own~",
                "::std::ops::Range<usize>",
                "[$T]",
                "&self.0[i.start / 2..]",
                "x + w~[i..i + 2][1]",
            ),
            ("[$T]", "Number~", "$T", "&self[i.0 as usize / 2]", "x + b[n~]"),
        ]);
        let items = format!(
            "type Output = {output};\nfn index(&self, i: {index}) -> &{output} {{ {body} }}"
        );
        self.deceptive("an own kind of index")
            .slice_wrapper()
            .item(NUMBER)
            .item(&format!("impl ::std::ops::Index<{index}> for {ty} {{\n{items}\n}}"))
            .early("let n~ = Number~(k);")
            .step(value)
    }
}
