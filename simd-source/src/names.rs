//! What a path names.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use crate::imports::{GLOBAL, Import};
use crate::item::ROOT;
use crate::load::{ANY_MEMBER, ANY_NAME};
use crate::{Crate, ItemId, Kind, ScopeId};

/// The most steps of one lookup, since globs may lead in circles.
const MAX_STEPS: usize = 10_000;

/// A type and a value may have one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Namespace {
    /// Types, traits and modules.
    Types,
    /// Functions, constants, statics and constructors.
    Values,
}

/// What the start of a path names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// The crate's root, or one of its modules.
    Module(ScopeId),
    /// An item, and the rest of the path, which names a variant or an associated item.
    Item(ItemId, Vec<String>),
    /// A whole path that starts at another crate, at a primitive type or in the prelude.
    Foreign(Vec<String>),
}

/// The answer to a lookup.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resolution {
    /// What the path names, as far as the source shows.
    pub target: Target,
    /// False if another crate's macro or glob stands where it could hide the target.
    pub is_certain: bool,
}

/// Looks paths up, and gathers the guesses about `#[cfg]` that the answers rest on.
pub struct Lookup {
    source: Arc<Crate>,
    premises: RefCell<BTreeSet<String>>,
}

/// One lookup.
struct Search<'l> {
    lookup: &'l Lookup,
    active: Vec<(ScopeId, String, Namespace)>,
    steps: usize,
    is_certain: bool,
}

/// The source does not show what a name means.
struct Unknown;

/// `None` if nothing has the name.
type Found = Result<Option<Target>, Unknown>;

impl Lookup {
    /// With only the premises of all answers.
    pub fn new(source: Arc<Crate>) -> Self {
        Self { premises: RefCell::new(source.common_premises.iter().cloned().collect()), source }
    }

    /// The predicates of `#[cfg]` that must hold for the answers so far to be right.
    pub fn premises(&self) -> Vec<String> {
        self.premises.borrow().iter().cloned().collect()
    }

    /// Whether the predicate of a `#[cfg]` holds. If that is a guess, it becomes a premise.
    pub fn holds(&self, predicate: &str) -> bool {
        let (holds, premise) = self.source.build.configuration.test(predicate);
        self.premises.borrow_mut().extend(premise);
        holds
    }

    /// Notes that it matters which items have this name.
    pub fn rely_on(&self, name: &str) {
        let premises = self.source.premises.get(name).into_iter().flatten();
        self.premises.borrow_mut().extend(premises.cloned());
    }

    /// Notes that it matters that no code which was left unread gives a type a member.
    pub fn rely_on_members(&self) {
        self.rely_on(ANY_MEMBER);
    }

    /// What a path names in a scope. A path that begins with `::` has an empty first segment.
    pub fn resolve(&self, scope: ScopeId, path: &[String], space: Namespace) -> Option<Resolution> {
        let mut search = Search { lookup: self, active: Vec::new(), steps: 0, is_certain: true };
        let target = search.path(scope, path, space).ok()??;
        Some(Resolution { target, is_certain: search.is_certain })
    }

    /// As [`Lookup::resolve`], for the path of a `use`.
    pub fn resolve_import(
        &self,
        scope: ScopeId,
        path: &[String],
        space: Namespace,
    ) -> Option<Resolution> {
        self.resolve(self.source.import_scope(scope, path), path, space)
    }

    /// Whether the methods of a trait can be called in a scope.
    pub fn is_in_scope(&self, id: ItemId, scope: ScopeId) -> bool {
        let source = &*self.source;
        let is_it = |found: Option<Resolution>| {
            found.is_some_and(|found| found.target == Target::Item(id, Vec::new()))
        };
        let imports = |own: ScopeId| {
            let names_it = |it: &&Import| it.path.last() == Some(&source[id].name);
            let mut all = source.scopes[own.0].imports.iter().filter(names_it);
            all.any(|import| is_it(self.resolve_import(own, &import.path, Namespace::Types)))
        };
        is_it(self.resolve(scope, &[source[id].name.clone()], Namespace::Types))
            || source.lexical(scope).into_iter().any(imports)
    }

    /// A path by which code in a scope can name an item, and which no local name can hide unless the
    /// item is in a block itself.
    pub fn path_to(&self, id: ItemId, from: ScopeId, space: Namespace) -> Option<Vec<String>> {
        let (source, item) = (&*self.source, &self.source[id]);
        let is_it = |scope, path: &[String]| {
            let found = self.resolve(scope, path, space);
            found.is_some_and(|it| it.target == Target::Item(id, Vec::new()))
        };
        let exports = |scope: &ScopeId| {
            let is_open = |it: &Import| {
                it.name.as_ref().is_none_or(|name| *name == item.name)
                    && source.is_within(from, it.visible_in)
            };
            source.scopes[scope.0].imports.iter().any(is_open)
        };
        let through = |scope| {
            let mut path = source.module_path(scope, from)?;
            path.push(item.name.clone());
            is_it(from, &path).then_some(path)
        };
        let own = Some(item.scope).filter(|_| source.is_visible(id, from));
        let others = (0..source.scopes.len()).map(ScopeId).filter(exports);
        let bare = || Some(vec![item.name.clone()]).filter(|path| is_it(from, path));
        own.into_iter().chain(others).find_map(through).or_else(bare)
    }
}

impl Search<'_> {
    fn path(&mut self, scope: ScopeId, path: &[String], space: Namespace) -> Found {
        let source = &*self.lookup.source;
        let space_at =
            |index: usize| if index + 1 == path.len() { space } else { Namespace::Types };
        let mut target = match path.first().ok_or(Unknown)?.as_str() {
            "crate" => Target::Module(ROOT),
            "self" => Target::Module(source.module_of(scope)),
            "super" => Target::Module(source.parent_module(scope).ok_or(Unknown)?),
            GLOBAL
                if source.build.has_absolute_imports
                    && path.get(1).is_some_and(|it| it != GLOBAL) =>
            {
                return self.path(ROOT, &path[1..], space);
            }
            GLOBAL => Target::Foreign(Vec::new()),
            name => self.lexical(scope, name, space_at(0))?,
        };
        for (index, name) in path.iter().enumerate().skip(1).filter(|(_, it)| *it != GLOBAL) {
            match &mut target {
                Target::Item(_, rest) | Target::Foreign(rest) => rest.push(name.clone()),
                &mut Target::Module(module) if name == "super" => {
                    target = Target::Module(source.parent_module(module).ok_or(Unknown)?);
                }
                &mut Target::Module(module) => {
                    let Some(found) = self.within(module, name, space_at(index), scope)? else {
                        return Ok(None);
                    };
                    target = found;
                }
            }
        }
        Ok(Some(target))
    }

    fn lexical(&mut self, from: ScopeId, name: &str, space: Namespace) -> Result<Target, Unknown> {
        for scope in self.lookup.source.lexical(from) {
            if let Some(found) = self.within(scope, name, space, from)? {
                return Ok(found);
            }
        }
        Ok(Target::Foreign(vec![name.to_owned()]))
    }

    /// What a scope has under a name, that code in `from` can see.
    fn within(&mut self, scope: ScopeId, name: &str, space: Namespace, from: ScopeId) -> Found {
        let key = (scope, name.to_owned(), space);
        self.steps += 1;
        if self.lookup.source.scopes[scope.0].is_unknown || self.steps > MAX_STEPS {
            return Err(Unknown);
        }
        if self.active.contains(&key) {
            return Ok(None);
        }
        self.is_certain &= !self.lookup.source.scopes[scope.0].may_be_rewritten;
        self.lookup.rely_on(name);
        self.active.push(key);
        let found = self.declared(scope, name, space).and_then(|declared| match declared {
            Some((target, visible_in)) => {
                Ok(self.lookup.source.is_within(from, visible_in).then_some(target))
            }
            None => self.globbed(scope, name, space, from),
        });
        self.active.pop();
        found
    }

    /// The item or the import of this name, and the module that can see it.
    fn declared(
        &mut self,
        scope: ScopeId,
        name: &str,
        space: Namespace,
    ) -> Result<Option<(Target, ScopeId)>, Unknown> {
        let source = &*self.lookup.source;
        let is_here = |&&id: &&ItemId| {
            source[id].scope == scope && source[id].owner.is_none() && source.is_in(id, space)
        };
        let mut items = source.named(name).iter().filter(is_here);
        if let Some(&id) = items.next() {
            let target = match (source[id].kind, source[id].inner) {
                _ if items.next().is_some() || !source[id].is_as_written() => return Err(Unknown),
                (Kind::Module, Some(inner)) => Target::Module(inner),
                _ => Target::Item(id, Vec::new()),
            };
            return Ok(Some((target, source[id].visible_in)));
        }
        let own = &source.scopes[scope.0];
        for import in own.imports.iter().filter(|it| it.name.as_deref() == Some(name)) {
            if let Some(target) = self.import(scope, import, space)? {
                return Ok(Some((target, import.visible_in)));
            }
        }
        for &writer in &own.writers {
            if source.may_declare(writer, name) {
                return Err(Unknown);
            }
            self.is_certain &= source.is_readable(writer);
        }
        Ok(None)
    }

    fn import(&mut self, scope: ScopeId, import: &Import, space: Namespace) -> Found {
        // What a macro could declare beside an import does not change which crate the import names.
        let was_certain = self.is_certain;
        let found =
            self.path(self.lookup.source.import_scope(scope, &import.path), &import.path, space);
        self.is_certain |= was_certain && matches!(found, Ok(Some(Target::Foreign(_))));
        found
    }

    /// Two globs that have one name are an error, so the first that certainly has it decides.
    fn globbed(&mut self, scope: ScopeId, name: &str, space: Namespace, from: ScopeId) -> Found {
        let source = &*self.lookup.source;
        let (was_certain, mut is_unknown, mut is_certain) = (self.is_certain, false, true);
        self.lookup.rely_on(ANY_NAME);
        let is_open = |it: &&Import| it.name.is_none() && source.is_within(from, it.visible_in);
        for glob in source.scopes[scope.0].imports.iter().filter(is_open) {
            self.is_certain = was_certain;
            let found = match self.import(scope, glob, Namespace::Types) {
                Ok(Some(Target::Module(module))) => self.within(module, name, space, scope),
                Ok(Some(Target::Item(id, _))) => {
                    let has_it = source.has_variant(id, name);
                    Ok(has_it.then(|| Target::Item(id, vec![name.to_owned()])))
                }
                Ok(Some(Target::Foreign(mut path))) => {
                    let is_constant = path.ends_with(&["consts".to_owned()])
                        && !name.contains(char::is_lowercase);
                    self.is_certain &= is_constant;
                    path.push(name.to_owned());
                    Ok(is_constant.then_some(Target::Foreign(path)))
                }
                _ => Err(Unknown),
            };
            if let Ok(Some(_)) = found {
                return found;
            }
            (is_unknown, is_certain) =
                (is_unknown || found.is_err(), is_certain && self.is_certain);
        }
        self.is_certain = was_certain && is_certain;
        if is_unknown { Err(Unknown) } else { Ok(None) }
    }
}

impl Crate {
    /// The scope, and the blocks around it up to its module.
    fn lexical(&self, scope: ScopeId) -> Vec<ScopeId> {
        let module = self.module_of(scope);
        self.outwards(scope).take_while(|&it| it != module).chain([module]).collect()
    }

    fn import_scope(&self, scope: ScopeId, path: &[String]) -> ScopeId {
        let is_relative = path.first().is_some_and(|it| it == "self" || it == "super");
        if self.build.has_absolute_imports && !is_relative { ROOT } else { scope }
    }

    /// `None` if it is a block, or lies in a block or a private module that `from` is not in.
    fn module_path(&self, module: ScopeId, from: ScopeId) -> Option<Vec<String>> {
        let scope = &self.scopes[module.0];
        let Some(parent) = scope.parent else { return Some(vec!["crate".to_owned()]) };
        scope.declaration.filter(|&id| self.is_visible(id, from))?;
        let is_local = self.module_of(parent) != parent && self.lexical(from).contains(&parent);
        let mut path = if is_local { Vec::new() } else { self.module_path(parent, from)? };
        path.push(scope.name.clone()?);
        Some(path)
    }

    fn is_in(&self, id: ItemId, space: Namespace) -> bool {
        match self[id].kind {
            Kind::Struct => space == Namespace::Types || self.text(id).ends_with(';'),
            Kind::Alias | Kind::Enum | Kind::Module | Kind::Trait | Kind::Union => {
                space == Namespace::Types
            }
            Kind::Constant | Kind::Function | Kind::Static => space == Namespace::Values,
            _ => false,
        }
    }
}
