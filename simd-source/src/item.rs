//! A crate's scopes and items.

use std::collections::{BTreeSet, HashMap};
use std::ops::{Index, Range};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use crate::attributes::Attributes;
use crate::cfg::split;
use crate::imports::Import;
use crate::lexer::{Class, tokens};
use crate::{Build, words};

/// An item of a [`Crate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemId(pub(crate) usize);

/// A module or a block of a [`Crate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub(crate) usize);

pub const ROOT: ScopeId = ScopeId(0);

/// The keyword of an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are Rust's own")]
pub enum Kind {
    Alias,
    /// Brackets within a function that are part of no item.
    Block,
    Constant,
    Enum,
    ExternCrate,
    Function,
    Impl,
    /// Or an `extern` block, whose items are as little known.
    MacroCall,
    MacroDefinition,
    Module,
    Static,
    Struct,
    Trait,
    Union,
    Use,
}

/// Something that the configuration keeps.
#[derive(Clone, Debug)]
pub struct Item {
    /// What it is.
    pub kind: Kind,
    /// Without `r#`.
    pub name: String,
    /// Where its own names are looked up.
    pub scope: ScopeId,
    /// The `impl` or the trait that it is in.
    pub owner: Option<ItemId>,
    /// Those of an `impl` or a trait.
    pub members: Vec<ItemId>,
    /// Whether it is a macro's call whose items stand beside it.
    pub is_expanded: bool,
    pub(crate) attributes: Attributes,
    /// The module that can see it, with all those within.
    pub(crate) visible_in: ScopeId,
    /// The scope that its brackets make, if they were read.
    pub(crate) inner: Option<ScopeId>,
    pub(crate) file: usize,
    pub(crate) whole: Range<usize>,
    pub(crate) bytes: Range<usize>,
    pub(crate) body: Option<Range<usize>>,
    /// The text of the files of the modules that a macro's call is given.
    pub(crate) modules: String,
}

#[derive(Debug, Default)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    /// A block has none, and the root an empty one.
    pub name: Option<String>,
    /// The `mod` that declares it.
    pub declaration: Option<ItemId>,
    pub items: Vec<ItemId>,
    pub imports: Vec<Import>,
    /// The calls of macros, and the items with attributes that may be macros.
    pub writers: Vec<ItemId>,
    /// Whether it is under an attribute that may be a macro.
    pub may_be_rewritten: bool,
    /// Whether its file could not be read.
    pub is_unknown: bool,
    /// The guessed predicates without which it would not be compiled.
    pub premises: Vec<String>,
}

#[derive(Debug, Default)]
pub struct File {
    /// Canonical. It is empty for a text that is in no file.
    pub path: PathBuf,
    pub modified: Option<SystemTime>,
    pub text: String,
    /// One, unless `#[path]` makes several modules of it.
    pub scopes: Vec<ScopeId>,
    /// See [`Crate::shared_names`].
    pub shared_names: BTreeSet<String>,
}

/// The items of all the files that a build compiles.
#[derive(Debug, Default)]
pub struct Crate {
    pub(crate) build: Build,
    pub(crate) files: Vec<File>,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) items: Vec<Item>,
    /// Members too.
    pub(crate) by_name: HashMap<String, Vec<ItemId>>,
    /// Each `impl` under every word of its header.
    pub(crate) impls: HashMap<String, Vec<ItemId>>,
    pub(crate) unnamed_impls: OnceLock<Vec<ItemId>>,
    /// The names that imports give to whatever has a name.
    pub(crate) renamed: HashMap<String, Vec<String>>,
    /// The reverse of that.
    pub(crate) originals: HashMap<String, Vec<String>>,
    /// The calls of macros that are not expanded, and the definitions that they may lead to.
    pub(crate) macros: Vec<ItemId>,
    /// What has been worked out about those.
    pub(crate) known: crate::macros::Known,
    /// For a name, the guessed predicates that decide which items and imports have it.
    pub(crate) premises: HashMap<String, Vec<String>>,
    /// Those on which every answer rests.
    pub(crate) common_premises: Vec<String>,
}

impl Item {
    /// Whether no attribute may have rewritten it.
    pub fn is_as_written(&self) -> bool {
        !self.attributes.may_rewrite
    }

    /// Whether it has an attribute of this name.
    pub fn has_attribute(&self, name: &str) -> bool {
        self.attributes.names.iter().any(|own| own == name)
    }

    /// Whether it derives a trait of this name.
    pub fn derives(&self, name: &str) -> bool {
        self.attributes.derives.iter().any(|own| own == name)
    }

    /// The operands of its `repr`s, without spaces.
    pub fn representations(&self) -> &[String] {
        &self.attributes.representations
    }
}

impl Index<ItemId> for Crate {
    type Output = Item;

    fn index(&self, id: ItemId) -> &Item {
        &self.items[id.0]
    }
}

impl Crate {
    /// How it is compiled.
    pub fn build(&self) -> &Build {
        &self.build
    }

    /// Its files, the root first.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path()).filter(|path| *path != Path::new(""))
    }

    /// The module of the items that stand in for other crates'.
    pub fn library(&self) -> ScopeId {
        ScopeId(1)
    }

    /// Whether an import gives another name to something of this name.
    pub fn is_renamed(&self, name: &str) -> bool {
        self.renamed.contains_key(name)
    }

    /// Whether an import gives this name to something that has another.
    pub fn is_new_name(&self, name: &str) -> bool {
        self.originals.contains_key(name)
    }

    /// A name, and each that imports give to whatever has it.
    pub(crate) fn imported_as<'s>(&'s self, name: &'s str) -> Vec<&'s str> {
        reachable(name, |name| {
            self.renamed.get(name).into_iter().flatten().map(String::as_str).collect()
        })
    }

    /// The names that a macro which writes this item has from both its rule and its input. A variable
    /// or a label of such a name may be two to rustc.
    pub fn shared_names(&self, id: ItemId) -> &BTreeSet<String> {
        &self.files[self[id].file].shared_names
    }

    /// An item's source, from after its visibility on.
    pub fn text(&self, id: ItemId) -> &str {
        &self.files[self[id].file].text[self[id].bytes.clone()]
    }

    /// The inside of an item's last brackets, or the value of a constant or a static.
    pub fn body(&self, id: ItemId) -> Option<&str> {
        Some(&self.files[self[id].file].text[self[id].body.clone()?])
    }

    /// An item's source up to the bracket or the `=` before its body, or else up to its `;`.
    pub fn header(&self, id: ItemId) -> &str {
        let Item { file, bytes, body, .. } = &self[id];
        &self.files[*file].text[bytes.start..body.as_ref().map_or(bytes.end, |it| it.start) - 1]
    }

    /// The items and members of this name, wherever they are.
    pub fn named(&self, name: &str) -> &[ItemId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The `impl`s whose header has this word.
    pub fn impls_with(&self, word: &str) -> &[ItemId] {
        self.impls.get(word).map_or(&[], Vec::as_slice)
    }

    /// The `impl`s that may be for a struct or an enum of this name: those that name it or an alias,
    /// and those for a generic parameter.
    pub fn impls_for(&self, name: &str) -> BTreeSet<ItemId> {
        let unnamed = self.unnamed_impls.get_or_init(|| {
            let of_kind =
                |kind| (0..self.items.len()).map(ItemId).filter(move |&id| self[id].kind == kind);
            let aliased = of_kind(Kind::Alias)
                .filter(|&id| self[id].owner.is_none())
                .flat_map(|id| self.impls_with(&self[id].name));
            of_kind(Kind::Impl)
                .filter(|&id| is_blanket(self.header(id)))
                .chain(aliased.copied())
                .collect()
        });
        self.impls_with(name).iter().chain(unnamed).copied().collect()
    }

    /// The member of an `impl` or a trait that has this name.
    pub fn member(&self, owner: ItemId, name: &str) -> Option<ItemId> {
        self[owner].members.iter().copied().find(|&member| self[member].name == name)
    }

    /// Whether one of the crate's traits declares a member of this name.
    pub fn has_trait_member(&self, name: &str) -> bool {
        self.traits_declaring(name).next().is_some()
    }

    fn traits_declaring(&self, name: &str) -> impl Iterator<Item = ItemId> {
        let owners = self.named(name).iter().filter_map(|&id| self[id].owner);
        owners.filter(|&owner| self[owner].kind == Kind::Trait)
    }

    /// Whether a trait that declares a member of this name may have a generic `impl`.
    pub fn has_generic_impl_with(&self, name: &str) -> bool {
        let mut impls = self.traits_declaring(name).flat_map(|it| self.impls_with(&self[it].name));
        impls.any(|&it| self.is_generic_impl(it))
    }

    /// Whether an `impl` has parameters.
    pub fn is_generic_impl(&self, id: ItemId) -> bool {
        has_parameters(self.header(id))
    }

    /// Whether an enum has a variant of this name.
    pub fn has_variant(&self, id: ItemId, name: &str) -> bool {
        let body = self.body(id).unwrap_or_default();
        let all = tokens(body, 0..body.len());
        split(&all).any(|variant| {
            variant.iter().find(|it| it.class == Class::Word).is_some_and(|it| it.name() == name)
        })
    }

    /// The scope itself, and each around it.
    pub(crate) fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |scope| self.scopes[scope.0].parent)
    }

    /// The module that a scope is, or that it is a block of.
    pub(crate) fn module_of(&self, scope: ScopeId) -> ScopeId {
        self.outwards(scope).find(|it| self.scopes[it.0].name.is_some()).unwrap_or(ROOT)
    }

    pub(crate) fn parent_module(&self, scope: ScopeId) -> Option<ScopeId> {
        Some(self.module_of(self.scopes[self.module_of(scope).0].parent?))
    }

    pub(crate) fn is_within(&self, scope: ScopeId, outer: ScopeId) -> bool {
        self.outwards(scope).any(|it| it == outer)
    }

    /// Whether code in a scope may name an item.
    pub fn is_visible(&self, id: ItemId, from: ScopeId) -> bool {
        self.is_within(from, self[id].visible_in)
    }

    /// Whether code in a scope may name a field of an item. `visibility` is what stands in the
    /// brackets after `pub`, which is nothing if there are none.
    pub fn is_field_visible(&self, id: ItemId, visibility: Option<&str>, from: ScopeId) -> bool {
        self.is_within(from, self.visible_in(self[id].scope, visibility))
    }

    /// `pub(in path)` is taken for private.
    pub(crate) fn visible_in(&self, scope: ScopeId, visibility: Option<&str>) -> ScopeId {
        match visibility {
            Some("" | "crate") => ROOT,
            Some("super") => self.parent_module(scope).unwrap_or(ROOT),
            _ => self.module_of(scope),
        }
    }
}

fn has_parameters(header: &str) -> bool {
    header.split_once("impl").is_some_and(|it| it.1.trim_start().starts_with('<'))
}

/// Whether the header of an `impl` may be for one of its own parameters.
pub fn is_blanket(header: &str) -> bool {
    let is_keyword = |&(at, _): &(usize, _)| {
        !header[..at].ends_with(char::is_alphanumeric) && words(&header[at..]).next() == Some("for")
    };
    has_parameters(header)
        && header.match_indices("for").filter(is_keyword).any(|(at, keyword)| {
            let (generics, ty) = (&header[..at], &header[at + keyword.len()..]);
            words(ty.split('<').next().unwrap_or(ty))
                .take(3)
                .any(|word| words(generics).any(|it| it == word))
        })
}

/// Whether the header of an `impl` gives its trait generic arguments.
pub fn has_trait_arguments(header: &str) -> bool {
    header.split('>').skip(1).any(|rest| rest.trim_start().starts_with("for"))
}

/// A name, and all that `next` leads to from there.
pub fn reachable<'n>(name: &'n str, next: impl Fn(&'n str) -> Vec<&'n str>) -> Vec<&'n str> {
    let (mut all, mut seen, mut done) = (vec![name], BTreeSet::from([name]), 0);
    while let Some(&name) = all.get(done) {
        all.extend(next(name).into_iter().filter(|it| seen.insert(it)));
        done += 1;
    }
    all
}
