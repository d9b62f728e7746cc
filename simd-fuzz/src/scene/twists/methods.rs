//! The user's own methods under the names of standard ones.

use crate::scene::draft::Draft;
use crate::scene::loops::Sink;
use crate::scene::{Edition, Element};

const DEREF: &str = "\
impl ::std::ops::Deref for Own~ {
type Target = Vec<$T>;
fn deref(&self) -> &Vec<$T> { &self.0 }
}
impl ::std::ops::DerefMut for Own~ {
fn deref_mut(&mut self) -> &mut Vec<$T> { &mut self.0 }
}";

/// A method's signature, and its body with `DATA` for the receiver's slice.
type Method = (&'static str, &'static str);

impl Draft {
    pub(super) fn method_twist(&mut self) -> &mut Self {
        choose! { self;
            5 => self.own_element_method(),
            2 => self.other_container(),
            3 if self.is_indexed() => self.own_indexing(),
            5 if !self.is_indexed() => self.own_source_method(),
            2 if !self.is_indexed() => self.own_iterator(),
            2 if !self.is_indexed() => self.own_text_method(),
            2 if self.writes_output() && !self.is_indexed() => self.own_output_method(),
            8 if self.sink == Sink::Extend => self.own_extend(),
            3 if self.sink == Sink::Collect && self.slots.record.is_none() => {
                self.other_collection()
            },
            2 => self.array_method(),
        }
    }

    /// A trait of the receiver's own type wins over a method that needs a borrow or a deref.
    fn own_element_method(&mut self) -> &mut Self {
        let (ty, signature, body, value) = choose! { self;
            2 => ("&$T", "abs(self) -> $T", "*self + $1", "(&x).abs()"),
            1 if self.element == Element::U8 => ("$T", "abs(self) -> $T", "self + 1", "x.abs()"),
            1 if self.is_integer() => ("$T", "sqrt(self) -> $T", "self + 1", "x.sqrt()"),
            1 if self.is_integer() => {
                ("$T", "mul_add(self, p: $T, q: $T) -> $T", "self + p + q", "x.mul_add(k, 1)")
            },
            1 if self.is_integer() => {
                ("&$T", "wrapping_add(self, p: $T) -> $T", "*self ^ p", "(&x).wrapping_add(k)")
            },
            1 if !self.is_integer() => {
                ("&$T", "max(self, p: $T) -> $T", "*self + p", "(&x).max(k)")
            },
            1 if !self.is_integer() => {
                ("$T", "pow(self, p: u32) -> $T", "self + p as $T", "x.pow(2)")
            },
            2 => ("$T", "to_owned(self) -> $T", "self + $1", "x.to_owned()"),
            1 => ("$T", "clone(self) -> $T", "self + $1", "x.clone()"),
            1 => ("$T", "lt(self, p: &$T) -> bool", "self > *p", "if x.lt(&k) { k } else { x }"),
            1 => (
                "u8",
                "is_ascii_control(self) -> bool",
                "self > 9",
                "if (x as u8).is_ascii_control() { k } else { x }",
            ),
            2 => (
                "::std::ops::Range<$T>",
                "contains(self, p: &$T) -> bool",
                "*p > self.end",
                "if ($1..$9).contains(&x) { k } else { x }",
            ),
            2 => (
                "[$T; 2]",
                "contains(&self, p: &$T) -> bool",
                "*p > self[0]",
                "if [k, $9].contains(&x) { k } else { x }",
            ),
            1 => ("[$T; 2]", "len(&self) -> usize", "7", "x + [k, x].len() as $T"),
            1 => (
                "[$T; 2]",
                "reverse(&mut self)",
                "self[0] = $1;",
                "{ let mut p = [x, k]; p.reverse(); p[0] + p[1] }",
            ),
            1 => (
                "Option<$T>",
                "is_some(self) -> bool",
                "false",
                "if Some(x).is_some() { x } else { k }",
            ),
        };
        let declaration = format!(
            "trait Own~ {{ fn {signature}; }}\nimpl Own~ for {ty} {{ fn {signature} {{ {body} }} }}"
        );
        self.deceptive("an own method of an element");
        choose! { self;
            3 => self.item(&declaration),
            1 => self.early(&declaration),
            1 => self
                .item(&format!("mod own~ {{\npub {declaration}\n}}"))
                .early("use self::own~::Own~ as _;"),
        };
        self.step(value)
    }

    /// Declares `w~`, which holds a copy of the slice and has this method.
    fn holder(&mut self, slice: &str, (signature, body): Method) -> &mut Self {
        let (ty, value, data) = choose! { self;
            3 => ("Own~", "Own~(SLICE.to_vec())", "self.0"),
            2 if !signature.starts_with("extend") => ("Vec<$T>", "SLICE.to_vec()", "self[..]"),
            1 if !signature.starts_with("extend") => {
                ("Box<[$T]>", "Box::<[$T]>::from(&*SLICE)", "self[..]")
            },
        };
        let method = format!("fn {signature} {{ {} }}", body.replace("DATA", data));
        if ty == "Own~" {
            self.item("struct Own~(Vec<$T>);")
                .item(DEREF)
                .item(&format!("impl Own~ {{ {method} }}"));
        } else {
            // Were it in scope for the whole module, it would capture the other twists' calls.
            self.item(&format!(
                "mod own~ {{\npub trait Own {{ fn {signature}; }}\n\
                impl Own for {ty} {{ {method} }}\n}}"
            ));
            self.early("use self::own~::Own as _;");
        }
        let value = value.replace("SLICE", slice);
        choose! { self;
            2 => self.parameter(&format!("w~: &mut {ty}"), &format!("&mut {value}")),
            1 => self.parameter(&format!("mut w~: {ty}"), &value),
            1 => self.early(&format!("let mut w~: {ty} = {value};")),
        }
    }

    fn other_container(&mut self) -> &mut Self {
        let (parameter, argument, input) = self.choices.pick(&[
            ("w~: &Vec<$T>", "&a.to_vec()", "w~"),
            ("w~: Vec<$T>", "a.to_vec()", "w~"),
            ("w~: &&[$T]", "&a", "w~"),
            ("w~: Box<[$T]>", "a.into()", "w~"),
            ("w~: ::std::rc::Rc<[$T]>", "a.into()", "w~"),
            ("w~: ::std::borrow::Cow<'_,[$T]>", "a.into()", "w~"),
            (
                "w~: &::std::collections::VecDeque<$T>",
                "&a.iter().rev().fold(::std::collections::VecDeque::new(), |mut q, \
                &v| { q.push_front(v); q })",
                "w~",
            ),
            ("w~: (&[$T],)", "(a,)", "w~.0"),
        ]);
        if parameter.contains("VecDeque") {
            self.deceptive("a container that is no slice");
        } else {
            self.refusable("another container");
        }
        self.parameter(parameter, argument).set(|slots| &mut slots.input, input)
    }

    fn own_indexing(&mut self) -> &mut Self {
        choose! { self;
            1 => {
                self.deceptive("an own len").holder("a", ("len(&self) -> usize", "DATA.len() / 2"))
            },
            1 => self
                .deceptive("an own Index")
                .item("struct Own~(Vec<$T>);")
                .item(DEREF)
                .item(
                    "impl ::std::ops::Index<usize> for Own~ {\ntype Output = $T;\n\
                    fn index(&self, i: usize) -> &$T { &self.0[i / 2] }\n}",
                )
                .parameter("w~: &Own~", "&Own~(a.to_vec())"),
        };
        self.set(|slots| &mut slots.input, "w~")
    }

    fn own_source_method(&mut self) -> &mut Self {
        let (signature, body, source) = self.choices.pick(&[
            (
                "iter(&self) -> ::std::slice::Iter<'_, $T>",
                "DATA[DATA.len() / 2..].iter()",
                "w~.iter().copied()",
            ),
            (
                "iter(&self) -> ::std::iter::Rev<::std::slice::Iter<'_, $T>>",
                "DATA.iter().rev()",
                "w~.iter().copied()",
            ),
            (
                "chunks_exact(&self, n: usize) -> ::std::slice::ChunksExact<'_, $T>",
                "DATA.chunks_exact(n + 1)",
                "w~.chunks_exact(2).map(|c| c[0] + c[1])",
            ),
            (
                "chunks_exact(&self, n: usize) -> ::std::slice::ChunksExact<'_, $T>",
                "DATA[DATA.len() / 2..].chunks_exact(n)",
                "w~.chunks_exact(2).map(|c| c[1])",
            ),
            (
                "windows(&self, n: usize) -> ::std::slice::ChunksExact<'_, $T>",
                "DATA.chunks_exact(n)",
                "w~.windows(2).map(|c| c[0] + c[1])",
            ),
            (
                "as_slice(&self) -> &[$T]",
                "&DATA[DATA.len() / 2..]",
                "w~.as_slice().iter().copied()",
            ),
            (
                "skip(&self, n: usize) -> ::std::slice::Iter<'_, $T>",
                "DATA[..DATA.len() / n].iter()",
                "w~.skip(2).copied()",
            ),
            ("rev(&self) -> ::std::slice::Iter<'_, $T>", "DATA.iter()", "w~.rev().copied()"),
            (
                "get(&self, i: usize) -> Option<&$T>",
                "DATA.get(i / 2)",
                "(0..a.len()).map(|i| w~.get(i).copied().unwrap_or(k))",
            ),
        ]);
        self.deceptive("an own method of a source")
            .holder("a", (signature, body))
            .set(|slots| &mut slots.source, source)
    }

    fn own_iterator(&mut self) -> &mut Self {
        let source = self.pick(&["w~.iter().skip(2)", "w~.iter().rev()", "w~.iter()"]);
        self.deceptive("an own iterator")
            .item("struct Items~<'a>(&'a [$T]);")
            .item(
                "impl Iterator for Items~<'_> {\ntype Item = $T;\n\
                fn next(&mut self) -> Option<$T> \
                { let (v, rest) = self.0.split_last()?; self.0 = rest; Some(*v) }\n}",
            )
            .item(
                "impl Items~<'_> {\nfn skip(self, _: usize) -> Self { self }\n\
                fn rev(self) -> Self { self }\n}",
            )
            .holder_with_items()
            .set(|slots| &mut slots.source, source)
    }

    fn holder_with_items(&mut self) -> &mut Self {
        self.item("struct Own~(Vec<$T>);")
            .item(DEREF)
            .item("impl Own~ { fn iter(&self) -> Items~<'_> { Items~(&self.0) } }")
            .parameter("w~: &Own~", "&Own~(a.to_vec())")
    }

    fn own_text_method(&mut self) -> &mut Self {
        let (signature, body, source) = self.choices.pick(&[
            ("bytes(&self) -> ::std::str::Bytes<'_>", "TEXT[9..].bytes()", "w~.bytes()"),
            ("as_bytes(&self) -> &[u8]", "TEXT[9..].as_bytes()", "w~.as_bytes().iter().copied()"),
            ("as_bytes(&self) -> &[u8]", "TEXT[9..].as_bytes()", "w~.bytes()"),
            ("len(&self) -> usize", "TEXT[9..].len()", "w~.bytes()"),
        ]);
        let text = "\"a few words of text \".repeat(9)";
        choose! { self;
            1 => self
                .item(
                    "struct Own~(String);\nimpl ::std::ops::Deref for Own~ {\n\
                    type Target = str;\nfn deref(&self) -> &str { &self.0 }\n}",
                )
                .item(&format!(
                    "impl Own~ {{ fn {signature} {{ {} }} }}",
                    body.replace("TEXT", "self.0")
                ))
                .parameter("w~: &Own~", &format!("&Own~({text})")),
            1 => self
                .item(&format!("trait Own~ {{ fn {signature}; }}"))
                .item(&format!(
                    "impl Own~ for Box<str> {{ fn {signature} {{ {} }} }}",
                    body.replace("TEXT", "self")
                ))
                .parameter("w~: Box<str>", &format!("{text}.into()")),
        };
        self.deceptive("an own method of a text")
            .set(|slots| &mut slots.source, &format!("{source}.map(|c| (c & 31) as $T)"))
    }

    fn own_output_method(&mut self) -> &mut Self {
        let method = self.choices.pick(&[
            (
                "iter_mut(&mut self) -> ::std::slice::IterMut<'_, $T>",
                "let n = DATA.len(); DATA[n / 2..].iter_mut()",
            ),
            (
                "iter_mut(&mut self) -> ::std::iter::Rev<::std::slice::IterMut<'_, $T>>",
                "DATA.iter_mut().rev()",
            ),
        ]);
        self.deceptive("an own iter_mut")
            .holder("b", method)
            .set(|slots| &mut slots.output, "w~")
            .late("note(&&w~[..]);")
    }

    fn own_extend(&mut self) -> &mut Self {
        let body = "self.0.extend(items.into_iter().take(70))";
        choose! { self;
            1 => self.holder(
                "b",
                (
                    "extend(&mut self, items: impl IntoIterator<Item = $T>)",
                    "self.0.extend(items.into_iter().take(70))",
                ),
            ),
            1 => self
                .item("struct Own~(Vec<$T>);")
                .item(DEREF)
                .item(&format!(
                    "impl Extend<$T> for Own~ {{\n\
                    fn extend<I: IntoIterator<Item = $T>>(&mut self, items: I) {{ \
                    {body} }}\n}}"
                ))
                .parameter("w~: &mut Own~", "&mut Own~(Vec::new())"),
            1 => self.parameter("w~: &mut ::std::collections::VecDeque<$T>", "&mut vec![k].into()"),
        };
        self.deceptive("an own extend")
            .set(|slots| &mut slots.collection, "w~")
            .late("note(&w~.iter());")
    }

    fn other_collection(&mut self) -> &mut Self {
        let own = "\
#[derive(Debug)]
pub struct Vec<T>(::std::vec::Vec<T>);
impl<T> ::std::iter::FromIterator<T> for Vec<T> {
fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
Self(items.into_iter().take(70).collect())
}
}";
        let collection = choose! { self;
            1 => self.pick(&["Box<[$T]>", "::std::collections::VecDeque<_>"]),
            1 => self.pick(&["::std::rc::Rc<[$T]>", "::std::collections::LinkedList<_>"]),
            2 => {
                self.item(&format!("mod own~ {{\n{own}\n}}"));
                "own~::Vec<$T>"
            },
        };
        self.deceptive("another collection").set(|slots| &mut slots.collection, collection)
    }

    /// An array's `map` runs at once, and what its `into_iter` gives depends on the edition.
    fn array_method(&mut self) -> &mut Self {
        let statements = choose! { self;
            2 => {
                "let mut p~ = [x, k];\nlet mut j~ = 0;\n\
                for v in p~.map(|c| c + $1) {\np~[1 - j~] = v;\nj~ += 1;\n}"
            },
            1 => "let mut p~ = [x, k];\nlet q~ = p~.map(|c| c + $1);\np~[0] = $1;\np~[1] = q~[0];",
            1 => "let mut p~ = [x, k];\nfor v in p~ {\np~[1] += v;\n}",
            1 => "let mut p~ = [x, k];\nlet _ = [x, $1].map(|c| p~[1] += c);",
            1 if self.edition == Edition::E2018 => {
                "let mut p~ = [x, k];\nfor v in [x, k].into_iter() {\np~[1] += *v;\n}"
            },
            1 if self.edition != Edition::E2018 => {
                "let mut p~ = [x, k];\nfor v in p~.into_iter() {\np~[1] += v;\n}"
            },
        };
        self.refusable("an array's method").inner(statements).step("p~[0] + p~[1]")
    }
}
