//! What the crate's macros may write. They are not expanded, so this goes by their words.

use crate::{Crate, ItemId, Kind, ScopeId, words};

/// The standard macros that declare no name, but for those in their input.
const TRANSPARENT_MACROS: &[&str] = &[
    "assert",
    "assert_eq",
    "assert_ne",
    "compile_error",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "eprint",
    "eprintln",
    "panic",
    "print",
    "println",
    "todo",
    "unimplemented",
    "unreachable",
    "write",
    "writeln",
];

pub fn is_transparent(name: &str) -> bool {
    TRANSPARENT_MACROS.contains(&name)
}

fn has_word(text: &str, word: &str) -> bool {
    text.contains(word) && words(text).any(|it| it == word)
}

impl Crate {
    /// Whether a macro's definition or input has this word.
    pub fn macros_mention(&self, word: &str) -> bool {
        self.macros
            .iter()
            .any(|&id| has_word(self.text(id), word) || has_word(&self[id].modules, word))
    }

    /// The crate's one `macro_rules!` of this name, if its text reaches the scope and no macro may
    /// write another.
    pub fn macro_in_scope(&self, name: &str, scope: ScopeId) -> Option<ItemId> {
        let mut all = self.named(name).iter().filter(|&&id| self[id].kind == Kind::MacroDefinition);
        let id = *all.next().filter(|&&id| all.next().is_none() && self[id].is_as_written())?;
        let mut reach = self[id].scope;
        while let Some(module) =
            self.scopes[reach.0].declaration.filter(|&it| self[it].has_attribute("macro_use"))
        {
            reach = self[module].scope;
        }
        let writes_macros =
            |&it: &ItemId| self.body(it).is_some_and(|body| has_word(body, "macro_rules"));
        (self.outwards(scope).any(|it| it == reach) && !self.macros.iter().any(writes_macros))
            .then_some(id)
    }

    /// Whether a macro's call may give a type a member or a trait of this name.
    pub fn macros_may_add(&self, name: &str, ty: &str) -> bool {
        let mut calls = self.macros.iter().filter(|&&id| self[id].kind == Kind::MacroCall);
        let is_about_it = |id: ItemId| match self[id].owner {
            Some(owner) => has_word(self.header(owner), ty) && !has_word(self.header(owner), "for"),
            None => self.may_write(id, ty) && self.may_write(id, "impl"),
        };
        self.macros_mention(name) && calls.any(|&id| self.may_write(id, name) && is_about_it(id))
    }

    /// Whether a macro's call may give a type a method of this name by way of a trait.
    pub fn macros_may_implement(&self, name: &str, ty: &str) -> bool {
        self.calls_that_write(&[name, ty, "impl", "for"])
            .any(|id| self.may_declare(id, name) || has_word(&self[id].modules, name))
    }

    /// Whether one call of a macro may write all of these words.
    pub fn macros_may_write(&self, all: &[&str]) -> bool {
        self.calls_that_write(all).next().is_some()
    }

    /// Whether a macro's call may implement a trait for a reference or a `Box`.
    pub fn macros_may_implement_for_pointers(&self, name: &str) -> bool {
        let has_pointer = |text: &str| {
            text.contains('&') || ["Arc", "Box", "Rc"].iter().any(|it| has_word(text, it))
        };
        let is_for_pointers = |text: &str| {
            text.split("for").skip(1).filter_map(|rest| rest.split('{').next()).any(has_pointer)
        };
        self.calls_that_write(&["impl", name]).any(|call| {
            self.body(call).is_some_and(has_pointer)
                || self.macro_sources(call).into_iter().any(is_for_pointers)
        })
    }

    fn calls_that_write<'s>(&'s self, all: &'s [&str]) -> impl Iterator<Item = ItemId> + 's {
        let is_possible = all.iter().all(|word| self.macros_mention(word));
        self.macros.iter().copied().filter(move |&id| {
            is_possible
                && self[id].kind == Kind::MacroCall
                && all.iter().all(|word| self.may_write(id, word))
        })
    }

    /// The input of a macro's call, and the text of each of the crate's macros that it may lead to.
    pub(crate) fn macro_sources(&self, call: ItemId) -> Vec<&str> {
        let (mut all, mut next) = (vec![call], 0);
        while let Some(&id) = all.get(next) {
            next += 1;
            for name in self.text(id).split('!').filter_map(last_word) {
                let is_new =
                    |it: &&ItemId| self[**it].kind == Kind::MacroDefinition && !all.contains(it);
                all.extend(Vec::from_iter(self.named(name).iter().filter(is_new)));
            }
        }
        all.into_iter().filter_map(|id| self.body(id)).collect()
    }

    /// Whether a macro's call may write this word.
    pub fn may_write(&self, call: ItemId, word: &str) -> bool {
        self.macro_sources(call).into_iter().any(|text| has_word(text, word))
            || has_word(&self[call].modules, word)
    }

    /// Whether a macro's call may declare or import a name: it writes the name after a keyword that
    /// declares, or is given the name and declares or imports what it is given.
    pub(crate) fn may_declare(&self, call: ItemId, name: &str) -> bool {
        if self[call].kind != Kind::MacroCall || is_transparent(&self[call].name) {
            return false;
        }
        if self[call].name == "include" {
            return true;
        }
        let sources = self.macro_sources(call);
        let is_given =
            sources.iter().any(|text| text.contains(name) && words(text).any(|it| it == name));
        let declares = |text: &&str| {
            let mut pairs = text.split_whitespace().zip(text.split_whitespace().skip(1));
            pairs.any(|(before, next)| {
                let is_name = next.starts_with('$') || words(next).next() == Some(name);
                match last_word(before) {
                    Some("use") => is_given || text.contains("::*"),
                    Some(
                        "fn" | "const" | "static" | "mut" | "ref" | "struct" | "enum" | "union"
                        | "type" | "trait" | "mod",
                    ) => is_given && is_name,
                    _ => false,
                }
            })
        };
        sources.iter().any(declares)
    }

    /// Whether the source shows all that a macro's call, or an item's attribute, may write.
    pub(crate) fn is_readable(&self, writer: ItemId) -> bool {
        let is_known = |name: &str| {
            matches!(name, "" | "thread_local" | "vec" | "matches" | "stringify" | "concat")
                || is_transparent(name)
                || self.named(name).iter().any(|&id| self[id].kind == Kind::MacroDefinition)
        };
        let calls_known =
            |text: &str| text.split('!').rev().skip(1).filter_map(last_word).all(is_known);
        self[writer].kind == Kind::MacroCall
            && is_known(&self[writer].name)
            && self.macro_sources(writer).into_iter().all(calls_known)
    }
}

/// The word that a text ends in.
fn last_word(text: &str) -> Option<&str> {
    text.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().filter(|it| !it.is_empty())
}
