//! Finds the scope of the function that has the attribute.

use std::path::PathBuf;

use crate::{Crate, ItemId, Kind, ScopeId, words};

/// Where a token was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// Its file.
    pub file: PathBuf,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
}

/// What is around a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// Where its names are looked up.
    pub scope: ScopeId,
    /// Its `impl` or trait.
    pub owner: Option<ItemId>,
    /// Where the items of its own body are.
    pub body: Option<ScopeId>,
    /// The call of the macro that writes it, and which may put it elsewhere.
    pub writer: Option<ItemId>,
}

impl Location {
    /// The root of the crate.
    pub const ROOT: Self = Self { scope: crate::item::ROOT, owner: None, body: None, writer: None };
}

impl Crate {
    /// Finds a function by the positions of some of its tokens, its first ones first. With
    /// no positions, it must be the only one of its name.
    pub fn locate(&self, name: &str, positions: &[Position]) -> Option<Location> {
        let location = |id: ItemId, writer| Location {
            scope: self[id].scope,
            owner: self[id].owner,
            body: self[id].inner,
            writer,
        };
        if positions.is_empty() {
            let mut all =
                self.named(name).iter().filter(|&&id| self[id].has_attribute("vectorize"));
            return all.next().filter(|_| all.next().is_none()).map(|&id| location(id, None));
        }
        let around = Vec::from_iter(positions.iter().filter_map(|it| self.innermost(it)));
        let find = |kind| around.iter().copied().find(|&id| self[id].kind == kind);
        if let Some(&id) =
            around.iter().find(|&&id| self[id].kind == Kind::Function && self[id].name == name)
        {
            return Some(location(id, None));
        }
        if let Some(call) = find(Kind::MacroCall) {
            return (!self.may_write_module(call)).then(|| location(call, Some(call)));
        }
        let Some(definition) = find(Kind::MacroDefinition) else {
            // An attribute of the user's may have written ours, and named the function anew.
            let is_it = |&id: &ItemId| !self[id].is_as_written();
            return find(Kind::Function)
                .filter(is_it)
                .map(|id| Location { body: None, ..location(id, None) });
        };
        let calls = self.named(&self[definition].name).iter().copied();
        let is_its = |&id: &ItemId| {
            self[id].kind == Kind::MacroCall && self.may_be_called_from(definition, self[id].scope)
        };
        let calls = Vec::from_iter(calls.filter(is_its));
        let &first = calls.first()?;
        let is_alike = calls.iter().all(|&id| location(id, None) == location(first, None));
        (is_alike && !self.may_write_module(first)).then(|| location(first, Some(first)))
    }

    /// The innermost item around a position.
    fn innermost(&self, position: &Position) -> Option<ItemId> {
        let path = position.file.canonicalize().unwrap_or_else(|_| position.file.clone());
        let index = self.files.iter().position(|file| file.path == path)?;
        let (file, mut found) = (&self.files[index], None);
        let [scope] = file.scopes[..] else { return None };
        let lines = file.text.split_inclusive('\n').take(position.line.checked_sub(1)?);
        let start: usize = lines.map(str::len).sum();
        let offset =
            start + file.text[start..].char_indices().nth(position.column.checked_sub(1)?)?.0;
        let mut items = &self.scopes[scope.0].items;
        while let Some(&id) =
            items.iter().find(|&&id| self[id].file == index && self[id].whole.contains(&offset))
        {
            found = Some(id);
            items = self[id].inner.map_or(&self[id].members, |it| &self.scopes[it.0].items);
        }
        found
    }

    /// The header of the one `impl` that a macro's call writes, if no fragment is part of it.
    pub fn written_impl(&self, call: ItemId) -> Option<&str> {
        let sources = self.macro_sources(call);
        let mut starts = sources.into_iter().flat_map(|text| {
            let is_keyword = |rest: &&str| words(rest).next() == Some("impl");
            text.match_indices("impl").map(|(at, _)| &text[at..]).filter(is_keyword)
        });
        let (header, _) = starts.next().filter(|_| starts.next().is_none())?.split_once('{')?;
        (!header.contains('$')).then_some(header)
    }
}
