//! Moves an item out of a loop's body, so that the code beside the loop can name it too.

use quote::ToTokens;
use simd_source::Kind;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};

use crate::front::attributes::{attributes_of, may_change_code};
use crate::front::resolve::{identifiers, is_standard_macro, names_in};
use crate::front::tree::{Expr, Function, Syntax};

/// The function with one such item at the top of its body, where that changes no name's meaning.
pub fn lifted(item: &syn::ItemFn, function: &Function, site: &Expr) -> Option<syn::ItemFn> {
    let Syntax::Expr(old) = site.syntax else { return None };
    // The level of a lint would not move with the item.
    let has_allow = identifiers(item.block.to_token_stream()).iter().any(|it| it == "allow");
    (attributes_of(old).is_empty() && !has_allow).then_some(())?;
    let (mut new, mut taker) = (old.clone(), Taker { function, item, taken: None });
    taker.visit_expr_mut(&mut new);
    let taken = taker.taken?;
    let mut copy = super::replaced(item, old, new)?;
    copy.block.stmts.insert(0, syn::Stmt::Item(taken));
    Some(copy)
}

struct Taker<'t> {
    function: &'t Function<'t>,
    item: &'t syn::ItemFn,
    taken: Option<syn::Item>,
}

impl Taker<'_> {
    fn can_move(&self, item: &syn::Item, block: &syn::Block) -> bool {
        let Some(declared) = declared_names(item) else { return false };
        let declared = Vec::from_iter(declared.iter().map(IdentExt::unraw));
        let [everywhere, within] =
            [self.item.to_token_stream(), block.to_token_stream()].map(names_in);
        let count = |all: &[syn::Ident], name| all.iter().filter(|&it| it == name).count();
        let is_alone = |name| count(&everywhere, name) == count(&within, name);
        let own = names_in(item.to_token_stream());
        let is_local = |name: &syn::Ident| {
            self.function.items.iter().filter(|it| it.0.unraw() == *name).count()
        };
        let mut unseen = UnseenNames(false);
        unseen.visit_item_fn(self.item);
        declared.iter().all(|name| is_alone(name) && is_local(name) <= 1)
            && own.iter().all(|name| declared.contains(name) || is_local(name) == 0)
            && !(matches!(item, syn::Item::Use(_)) && self.may_import_trait(&own, &declared))
            && self.function.obscurers.is_empty()
            && !unseen.0
    }

    /// A trait's methods would be found in the rest of the function too.
    fn may_import_trait(&self, path: &[syn::Ident], names: &[syn::Ident]) -> bool {
        let is_type = |name: &&syn::Ident| {
            let text = name.to_string();
            text.starts_with(char::is_uppercase) && text.contains(char::is_lowercase)
        };
        let Some(source) = self.function.reader.map(|it| it.source()) else { return true };
        let is_other_type = |name: &syn::Ident| {
            let all = source.named(&name.to_string());
            !all.is_empty() && all.iter().all(|&id| source[id].kind != Kind::Trait)
        };
        let is_trait = |name: &syn::Ident| {
            let name = name.to_string();
            source.named(&name).iter().any(|&id| source[id].kind == Kind::Trait)
                || (name.starts_with(char::is_uppercase) && source.is_new_name(&name))
        };
        path.iter().any(is_trait) || !path.iter().chain(names).filter(is_type).all(is_other_type)
    }
}

impl VisitMut for Taker<'_> {
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let can_move = |it: &syn::Stmt| {
            self.taken.is_none() && matches!(it, syn::Stmt::Item(it) if self.can_move(it, block))
        };
        match block.stmts.iter().position(can_move).map(|at| block.stmts.remove(at)) {
            Some(syn::Stmt::Item(item)) => self.taken = Some(item),
            _ => visit_mut::visit_block_mut(self, block),
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

/// `None` for an item that stays, or whose names its text does not show.
fn declared_names(item: &syn::Item) -> Option<Vec<syn::Ident>> {
    use syn::Item::{Enum, Static, Struct, Type, Use};
    match item {
        Enum(syn::ItemEnum { attrs, ident, .. })
        | Struct(syn::ItemStruct { attrs, ident, .. })
        | Static(syn::ItemStatic { attrs, ident, .. })
        | Type(syn::ItemType { attrs, ident, .. }) => {
            let others = attrs.iter().filter(|it| !it.path().is_ident("derive"));
            (!may_change_code(&Vec::from_iter(others.cloned()))).then(|| vec![ident.clone()])
        }
        Use(import) if !may_change_code(&import.attrs) => imported(&import.tree),
        _ => None,
    }
}

fn imported(tree: &syn::UseTree) -> Option<Vec<syn::Ident>> {
    match tree {
        syn::UseTree::Path(step) => imported(&step.tree),
        syn::UseTree::Name(leaf) => (leaf.ident != "self").then(|| vec![leaf.ident.clone()]),
        syn::UseTree::Rename(leaf) => Some(vec![leaf.rename.clone()]),
        syn::UseTree::Group(all) => {
            Some(all.items.iter().map(imported).collect::<Option<Vec<_>>>()?.concat())
        }
        syn::UseTree::Glob(_) => None,
    }
}

/// Whether a macro is called that may name an item unseen, or a crate is given a name.
struct UnseenNames(bool);

impl Visit<'_> for UnseenNames {
    fn visit_item_extern_crate(&mut self, _: &syn::ItemExternCrate) {
        self.0 = true;
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.0 |= !is_standard_macro(call);
        visit::visit_macro(self, call);
    }
}
