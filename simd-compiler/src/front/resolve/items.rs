//! The items of a block, and the imports by which a helper is named.

use std::collections::BTreeSet;
use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::quote;
use simd_source::{Namespace, Target};

use super::seen::segments;
use super::{Meaning, Resolver};
use crate::front::Scalar;
use crate::front::attributes::{has_attribute, may_change_code};
use crate::front::items::Opened;
use crate::front::limits::MAX_UNROLLED;
use crate::front::tree::{CallableKind, Kind, Route, Syntax};

/// One leaf of a `use` item.
#[derive(Clone)]
pub struct Import {
    /// A glob has none.
    pub name: Option<syn::Ident>,
    pub path: syn::Path,
    /// Whether it stands directly in the function's body, and so reaches all of it.
    is_outermost: bool,
}

impl<'a> Resolver<'a> {
    /// Items are visible in their whole block, so they are all declared before any is read.
    pub(super) fn items(&mut self, block: &'a syn::Block) {
        let (mut functions, mut constants) = (Vec::new(), Vec::new());
        let items = block.stmts.iter().filter_map(|statement| match statement {
            syn::Stmt::Item(item) => Some((statement, item)),
            _ => None,
        });
        let outer_imports = self.imports.len();
        for (_, item) in items.clone() {
            if let syn::Item::Use(import) = item {
                let root =
                    syn::Path { leading_colon: import.leading_colon, segments: Default::default() };
                self.import(root, &import.tree);
            }
        }
        self.declare_imports(outer_imports);
        for (statement, item) in items {
            let name = match item {
                syn::Item::Fn(function) if is_generic(function) => Some(&function.sig.ident),
                syn::Item::Enum(syn::ItemEnum { ident, .. })
                | syn::Item::Struct(syn::ItemStruct { ident, .. }) => Some(ident),
                _ => None,
            };
            self.outermost.extend(name.filter(|_| self.blocks == 1 && self.is_own()).cloned());
            if let syn::Item::Macro(declared) = item {
                self.function.declared_macros.extend(&declared.ident);
            }
            if let syn::Item::Trait(declared) = item {
                self.function.declared_methods.extend(declared.items.iter().filter_map(|it| {
                    if let syn::TraitItem::Fn(method) = it { Some(&method.sig) } else { None }
                }));
            }
            match item {
                syn::Item::Fn(function) if is_as_written(function) => {
                    let id = self.reserve_callable();
                    self.declare(&function.sig.ident, Meaning::Function(id));
                    functions.push((id, statement, function));
                }
                syn::Item::Const(syn::ItemConst { attrs, ident, ty, expr, .. })
                | syn::Item::Static(syn::ItemStatic { attrs, ident, ty, expr, .. })
                    if !may_change_code(attrs)
                        && (matches!(item, syn::Item::Const(_))
                            || self.copy_of(item).is_some()) =>
                {
                    let index = self.function.constants.len();
                    self.declare(ident, Meaning::Constant(index));
                    let table = self.copy_of(item).map(|place| (index, place));
                    self.function.tables.extend(table);
                    constants.push((index, ty, expr));
                    let unread = self.node(Syntax::Other(item), |_| Kind::Panic(Vec::new()));
                    self.function.constants.push(Rc::new(unread));
                }
                syn::Item::Type(alias) => self.declare(&alias.ident, Meaning::Alias(&alias.ty)),
                syn::Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, .. })
                | syn::Item::Const(syn::ItemConst { ident, .. })
                | syn::Item::Static(syn::ItemStatic { ident, .. })
                | syn::Item::Struct(syn::ItemStruct { ident, .. }) => {
                    self.declare(ident, Meaning::Elsewhere);
                }
                syn::Item::Enum(syn::ItemEnum { ident, .. })
                | syn::Item::Union(syn::ItemUnion { ident, .. })
                | syn::Item::Trait(syn::ItemTrait { ident, .. })
                | syn::Item::Mod(syn::ItemMod { ident, .. }) => {
                    self.declare(ident, Meaning::Namespace)
                }
                _ => {}
            }
        }
        for (index, ty, value) in constants {
            let value = self.left_alone_if(true, |this| this.expr(value));
            let ty = self.written(ty).0;
            self.types.unify(value.ty, ty);
            self.function.constants[index] = Rc::new(value);
        }
        for (id, statement, function) in functions {
            let kind =
                if is_generic(function) { CallableKind::Generic } else { CallableKind::Function };
            let has_own_say = function.sig.constness.is_some()
                || ["scalar", "vectorize"].iter().any(|name| has_attribute(&function.attrs, name));
            self.left_alone_if(has_own_say, |this| {
                this.inlinable(|this| this.function(id, function, kind));
            });
            self.declared_by(id, statement);
        }
    }

    /// A place at the loop that holds a helper's own table, if that is made of literals and is no short constant.
    pub(super) fn copy_of(&self, item: &syn::Item) -> Option<TokenStream> {
        let (ty, value) = match item {
            syn::Item::Const(it) if !is_short(&it.ty) => (&it.ty, &it.expr),
            syn::Item::Static(it) if matches!(it.mutability, syn::StaticMutability::None) => {
                (&it.ty, &it.expr)
            }
            _ => return None,
        };
        let is_lane = |name: &syn::Ident| {
            Scalar::named(&name.to_string()).is_some_and(|it| it.small().is_none())
        };
        let is_table = self.is_in_crate()
            && matches!(**ty, syn::Type::Array(_))
            && super::identifiers(quote!(#ty #value)).iter().all(is_lane);
        is_table
            .then(|| quote!((*{ mod __copy { pub static TABLE: #ty = #value; } &__copy::TABLE })))
    }

    fn import(&mut self, mut path: syn::Path, tree: &syn::UseTree) {
        let mut push = |ident: &syn::Ident| {
            if ident != "self" || path.segments.is_empty() {
                path.segments.push(ident.clone().into());
            }
            path.segments.last().map(|last| last.ident.clone())
        };
        let name = match tree {
            syn::UseTree::Path(step) => {
                push(&step.ident);
                return self.import(path, &step.tree);
            }
            syn::UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(path.clone(), tree));
            }
            syn::UseTree::Name(leaf) => push(&leaf.ident),
            syn::UseTree::Rename(leaf) => push(&leaf.ident).and(Some(leaf.rename.clone())),
            syn::UseTree::Glob(_) => None,
        };
        self.function
            .imported
            .push(name.as_ref().and(path.segments.last()).map(|it| it.ident.to_string()));
        self.imports.push(Import { name, path, is_outermost: self.blocks == 1 });
    }

    /// Declares the imports from `first` on.
    fn declare_imports(&mut self, first: usize) {
        let imports = self.imports[first..].to_vec();
        // A glob may hide a name from an outer block.
        if imports.iter().any(|import| import.name.is_none()) {
            self.obscure();
        }
        for name in imports.iter().filter_map(|import| import.name.as_ref()) {
            self.declare(name, Meaning::Elsewhere);
        }
    }

    /// How code outside the function's body can name what `path` names here, if it can.
    pub(super) fn route(&self, path: &syn::Path) -> Option<Route> {
        let globs = |is_outermost| {
            let is_module = |path: &syn::Path| {
                path.segments
                    .last()
                    .is_some_and(|last| !last.ident.to_string().starts_with(char::is_uppercase))
            };
            let globs = self
                .imports
                .iter()
                .filter(|it| it.name.is_none() && it.is_outermost == is_outermost);
            globs.filter_map(|glob| self.unimported(&glob.path)).filter(is_module).collect()
        };
        Some(Route {
            path: self.unimported(path)?,
            outer_globs: globs(true),
            inner_globs: globs(false),
        })
    }

    /// Whether both an inner block's glob and the module have a helper of this name. rustc would find
    /// the question about it ambiguous.
    pub(super) fn is_doubly_imported(&self, path: &syn::Path, route: &Route) -> bool {
        let Some(reader) = self.function.reader.filter(|_| !route.inner_globs.is_empty()) else {
            return false;
        };
        let (Opened { source, lookup, location }, name) = (reader.open(), segments(path));
        let globs = route.inner_globs.iter().chain(&route.outer_globs).map(segments);
        let helper = |prefix: Vec<String>| match lookup
            .resolve(location.scope, &[prefix, name.clone()].concat(), Namespace::Values)?
            .target
        {
            Target::Item(id, _) => source[id].has_attribute("lanewise").then_some(id),
            _ => None,
        };
        BTreeSet::from_iter(globs.chain([Vec::new()]).filter_map(helper)).len() > 1
    }

    /// The path with the function's own named imports written out, unless it leads to a local item.
    pub(super) fn unimported(&self, path: &syn::Path) -> Option<syn::Path> {
        let (mut path, mut imports) = (path.clone(), Vec::from_iter(&self.imports));
        loop {
            let first = &path.segments.first()?.ident;
            let found = imports.iter().rposition(|import| import.name.as_ref() == Some(first));
            let Some(index) = found.filter(|_| path.leading_colon.is_none()) else {
                let is_local = |name: &super::Name| {
                    name.ident == *first && matches!(name.meaning, Meaning::Namespace)
                };
                return Some(path.clone()).filter(|_| !self.names.iter().any(is_local));
            };
            let mut longer = imports.remove(index).path.clone();
            longer.segments.extend(path.segments.into_iter().skip(1));
            path = longer;
        }
    }
}

/// Whether it is an array that fits in registers.
fn is_short(ty: &syn::Type) -> bool {
    let syn::Type::Array(array) = ty else { return true };
    super::spelling(&array.len).parse().is_ok_and(|length: u64| length <= MAX_UNROLLED)
        && is_short(&array.elem)
}

fn is_generic(function: &syn::ItemFn) -> bool {
    let generics = &function.sig.generics;
    generics.params.len() > generics.lifetimes().count()
}

/// Whether no attribute may remove or rewrite the function or one of its parameters.
pub(super) fn is_as_written(function: &syn::ItemFn) -> bool {
    let is_changed =
        |input: &syn::FnArg| matches!(input, syn::FnArg::Typed(it) if may_change_code(&it.attrs));
    !may_change_code(&function.attrs) && !function.sig.inputs.iter().any(is_changed)
}
