//! What the calls of macros that are not expanded may write, to go by their words.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use crate::imports::Import;
use crate::index::WordIndex;
use crate::item::{is_blanket, reachable};
use crate::memo::Memo;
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

pub fn has_word(text: &str, word: &str) -> bool {
    let is_whole = |(at, _)| {
        !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    };
    text.contains(word) && text.match_indices(word).any(is_whole)
}

/// Answers about the macros that are left once the crate is read.
#[derive(Debug, Default)]
pub struct Known {
    /// By call, itself and the definitions that it may lead to.
    sources: Memo<ItemId, Arc<[ItemId]>>,
    /// By word, the calls that may write it.
    writers: Memo<String, Arc<BTreeSet<ItemId>>>,
    /// By item, the calls that may lead to it.
    callers: OnceLock<BTreeMap<ItemId, Vec<ItemId>>>,
    macro_words: OnceLock<WordIndex>,
    alias_words: OnceLock<WordIndex>,
    /// By a type's name, its other names.
    names: Memo<String, Arc<[String]>>,
    aliases: Memo<ItemId, Arc<[String]>>,
    declarations: Memo<ItemId, Arc<[Declaration]>>,
}

/// What follows a `type` or an `as`, up to a space.
#[derive(Debug)]
struct Declaration {
    text: String,
    is_import: bool,
}

fn declarations(text: &str) -> Arc<[Declaration]> {
    let after = |keyword: &'static str| {
        text.match_indices(keyword).filter_map(move |(at, _)| {
            let rest = text[at + keyword.len()..].strip_prefix(char::is_whitespace)?;
            let next =
                rest.split_whitespace().next().filter(|_| !text[..at].ends_with(is_letter))?;
            Some(Declaration { text: next.to_owned(), is_import: keyword == "as" })
        })
    };
    after("type").chain(after("as")).collect()
}

impl Crate {
    /// Whether a macro's definition or input has this word.
    pub fn macros_mention(&self, word: &str) -> bool {
        let has_it =
            |&id: &ItemId| has_word(self.text(id), word) || has_word(&self[id].modules, word);
        self.macros_near(word).iter().any(has_it)
    }

    /// The macros' calls and definitions that have a word, and a few others.
    fn macros_near(&self, word: &str) -> &[ItemId] {
        let texts = |&id: &ItemId| [(id, self.text(id)), (id, self[id].modules.as_str())];
        let index = || WordIndex::new(self.macros.iter().flat_map(texts));
        self.known.macro_words.get_or_init(index).candidates(word)
    }

    /// The aliases whose text has a word, but for associated types.
    fn aliases_with(&self, word: &str) -> impl Iterator<Item = ItemId> {
        let is_alias = |&id: &ItemId| self[id].kind == Kind::Alias && self[id].owner.is_none();
        let all = (0..self.items.len()).map(ItemId).filter(is_alias);
        let index = || WordIndex::new(all.map(|id| (id, self.text(id))));
        let near = self.known.alias_words.get_or_init(index).candidates(word);
        near.iter().copied().filter(move |&id| has_word(self.text(id), word))
    }

    /// The one `macro_rules!` of this name whose text reaches the scope, if no macro may write another.
    pub fn macro_in_scope(&self, name: &str, scope: ScopeId) -> Option<ItemId> {
        let writes_macros =
            |&it: &ItemId| self.body(it).is_some_and(|body| has_word(body, "macro_rules"));
        let is_near = |&&id: &&ItemId| {
            self[id].kind == Kind::MacroDefinition && self.may_be_called_from(id, scope)
        };
        let mut all = self.named(name).iter().filter(is_near);
        let id = *all.next().filter(|&&id| all.next().is_none() && self[id].is_as_written())?;
        (self.reaches(id, scope) && !self.macros_near("macro_rules").iter().any(writes_macros))
            .then_some(id)
    }

    pub(crate) fn may_be_called_from(&self, definition: ItemId, scope: ScopeId) -> bool {
        self.reaches(definition, scope)
            || self[definition].has_attribute("macro_export")
            || self.is_imported(&self[definition].name)
    }

    fn is_imported(&self, name: &str) -> bool {
        let names_it = |it: &Import| it.name.iter().chain(it.path.last()).any(|it| it == name);
        self.scopes.iter().flat_map(|it| &it.imports).any(names_it)
    }

    /// Whether a scope's code can call a macro that stands before it.
    pub(crate) fn reaches(&self, definition: ItemId, scope: ScopeId) -> bool {
        let mut reach = self[definition].scope;
        while let Some(module) =
            self.scopes[reach.0].declaration.filter(|&it| self[it].has_attribute("macro_use"))
        {
            reach = self[module].scope;
        }
        self.is_within(scope, reach)
    }

    /// Whether a macro's call may give a type a member or a trait of this name.
    pub fn macros_may_add(&self, name: &str, ty: &str) -> bool {
        let is_about = |id: ItemId, ty: &str| match self[id].owner {
            Some(owner) => has_word(self.header(owner), ty) && !has_word(self.header(owner), "for"),
            None => ["impl", ty].iter().all(|word| self.writers_of(word).contains(&id)),
        };
        let names = LazyCell::new(|| self.names_of(ty));
        self.calls_that_write(&[name]).any(|id| names.iter().any(|ty| is_about(id, ty)))
    }

    /// Whether a macro's call may give a type a method of this name by way of a trait.
    pub fn macros_may_implement(&self, name: &str, ty: &str) -> bool {
        let has_blanket = |text: &str| {
            let headers =
                text.match_indices("impl").filter_map(|it| text[it.0..].split('{').next());
            headers.into_iter().any(is_blanket)
        };
        let names = LazyCell::new(|| self.names_of(ty));
        self.calls_that_write(&[name, "impl", "for"]).any(|id| {
            (self.may_declare(id, name) || has_word(&self[id].modules, name))
                && (names.iter().any(|ty| self.writers_of(ty).contains(&id))
                    || self.macro_sources(id).into_iter().any(has_blanket))
        })
    }

    /// A type's own name, and each that an import, an alias or a macro may give to it.
    fn names_of(&self, ty: &str) -> Arc<[String]> {
        self.known.names.get(ty, || {
            let declaring = &*self.writers_of("type") | &*self.writers_of("use");
            let (mut all, mut done) = (vec![ty.to_owned()], 0);
            let mut seen = BTreeSet::from_iter(all.clone());
            while let Some(name) = all.get(done).cloned() {
                let mut next =
                    Vec::from_iter(self.aliases_with(&name).map(|id| self[id].name.clone()));
                for &call in self.writers_of(&name).intersection(&declaring) {
                    let written = || self.aliases_written_by(call).into_iter().collect();
                    next.extend_from_slice(&self.known.aliases.get(&call, written));
                }
                next.extend(self.imported_as(&name).into_iter().map(Into::into));
                all.extend(next.into_iter().filter(|it| seen.insert(it.clone())));
                done += 1;
            }
            all.into()
        })
    }

    /// The names that a call may declare after `type` or `as`.
    fn aliases_written_by(&self, call: ItemId) -> BTreeSet<String> {
        let (has_imports, mut all) = (self.may_write(call, "use"), BTreeSet::new());
        let of_source = |&id: &ItemId| {
            self.known.declarations.get(&id, || declarations(self.body(id).unwrap_or_default()))
        };
        let sources = self.sources(call);
        for found in sources.iter().map(of_source).chain([declarations(&self[call].modules)]) {
            let declared = found.iter().filter(|it| has_imports || !it.is_import);
            all.extend(declared.map(|it| it.text.clone()));
        }
        let given = self.body(call).filter(|_| all.iter().any(|it| it.starts_with('$')));
        let own = all.iter().filter_map(|it| words(it).next());
        own.chain(given.into_iter().flat_map(words)).map(str::to_owned).collect()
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

    fn calls_that_write(&self, all: &[&str]) -> impl Iterator<Item = ItemId> {
        let is_possible = all.iter().all(|word| self.macros_mention(word));
        let each = all.iter().filter(|_| is_possible).map(|word| (*self.writers_of(word)).clone());
        each.reduce(|a, b| &a & &b).into_iter().flatten()
    }

    /// The calls that may write a word.
    fn writers_of(&self, word: &str) -> Arc<BTreeSet<ItemId>> {
        self.known.writers.get(word, || {
            let mut all = BTreeSet::new();
            for &id in self.macros_near(word) {
                all.extend(has_word(&self[id].modules, word).then_some(id));
                if self.body(id).is_some_and(|text| has_word(text, word)) {
                    all.extend(self.callers().get(&id).into_iter().flatten());
                }
            }
            Arc::new(all)
        })
    }

    fn callers(&self) -> &BTreeMap<ItemId, Vec<ItemId>> {
        self.known.callers.get_or_init(|| {
            let mut callers = BTreeMap::<_, Vec<_>>::new();
            for &call in self.macros.iter().filter(|&&id| self[id].kind == Kind::MacroCall) {
                self.sources(call).iter().for_each(|&id| callers.entry(id).or_default().push(call));
            }
            callers
        })
    }

    fn sources(&self, call: ItemId) -> Arc<[ItemId]> {
        self.known.sources.get(&call, || self.macros_from(vec![call]).into())
    }

    /// The input of a macro's call, and the text of each of the crate's macros that it may lead to.
    pub(crate) fn macro_sources(&self, call: ItemId) -> Vec<&str> {
        self.sources(call).iter().filter_map(|&id| self.body(id)).collect()
    }

    /// These calls, and the definitions that they may lead to.
    pub(crate) fn macros_from(&self, mut all: Vec<ItemId>) -> Vec<ItemId> {
        let (mut next, mut has_callback) = (0, false);
        while let Some(&id) = all.get(next) {
            next += 1;
            let texts = [self.text(id), &self[id].modules];
            // In `$name!`, any word may be the macro.
            let calls_fragment = |text: &str| {
                let callees = text.split('!').rev().skip(1);
                callees
                    .into_iter()
                    .any(|it| it.trim_end().trim_end_matches(is_letter).ends_with('$'))
            };
            if !has_callback && texts.into_iter().any(calls_fragment) {
                (next, has_callback) = (0, true);
            }
            let callbacks = texts.into_iter().filter(|_| has_callback).flat_map(words);
            let original = |name: &str| {
                self.originals.get(name).into_iter().flatten().map(String::as_str).collect()
            };
            let called = texts.into_iter().flat_map(called_macros).chain(callbacks);
            for name in called.flat_map(|name| reachable(name, original)) {
                let is_new =
                    |it: &&ItemId| self[**it].kind == Kind::MacroDefinition && !all.contains(it);
                all.extend(Vec::from_iter(self.named(name).iter().filter(is_new)));
            }
        }
        all
    }

    /// Whether a macro's call may write this word.
    pub fn may_write(&self, call: ItemId, word: &str) -> bool {
        self.macro_sources(call).into_iter().any(|text| has_word(text, word))
            || has_word(&self[call].modules, word)
    }

    /// Whether a call may write a module. Macros of its name that it cannot reach do not count.
    pub(crate) fn may_write_module(&self, call: ItemId) -> bool {
        let may_take_part = |&id: &ItemId| {
            self[id].kind != Kind::MacroDefinition
                || self[id].name != self[call].name
                || self.may_be_called_from(id, self[call].scope)
        };
        let sources = self.macros_from(vec![call]).into_iter().filter(may_take_part);
        let mut texts = sources.filter_map(|id| self.body(id)).chain([&*self[call].modules]);
        texts.any(|text| has_word(text, "mod"))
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
        let calls_known = |text: &str| called_macros(text).all(is_known);
        self[writer].kind == Kind::MacroCall
            && is_known(&self[writer].name)
            && self.macro_sources(writer).into_iter().all(calls_known)
    }
}

pub fn called_macros(text: &str) -> impl Iterator<Item = &str> {
    let has_input =
        |&(at, _): &(usize, _)| text[at + 1..].trim_start().starts_with(['(', '[', '{', '$', '/']);
    let names = text
        .match_indices('!')
        .filter(has_input)
        .filter_map(|(at, _)| last_word(text[..at].trim_end()));
    names.filter(|name| !matches!(*name, "break" | "if" | "in" | "match" | "return" | "while"))
}

/// The word that a text ends in.
fn last_word(text: &str) -> Option<&str> {
    text.rsplit(|c| !is_letter(c)).next().filter(|it| !it.is_empty())
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
