//! Finds the functions of a file.

use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, FnArg, Meta, Signature, Type};

use super::{Configuration, File, Function, Owner};

pub fn file(path: &str, text: String, configuration: &Configuration) -> Option<File> {
    let syntax = syn::parse_file(&text).ok()?;
    let file = File {
        path: path.to_owned(),
        text,
        functions: Vec::new(),
        our_attributes: Vec::new(),
        hides_attribute: false,
        renames: Vec::new(),
    };
    let mut scanner = Scanner { configuration, file, owner: None, is_in_tests: false };
    if configuration.keeps(&syntax.attrs) {
        scanner.visit_file(&syntax);
    }
    Some(scanner.file)
}

struct Scanner<'a> {
    configuration: &'a Configuration,
    file: File,
    owner: Option<Owner>,
    is_in_tests: bool,
}

impl Scanner<'_> {
    /// The arguments of `#[name]`, if the attribute stands for one.
    fn arguments(&self, attribute: &Attribute, name: &str) -> Option<TokenStream> {
        let mut metas = self.configuration.expand(&attribute.meta).into_iter();
        match metas
            .find(|meta| meta.path().segments.last().is_some_and(|last| last.ident == name))?
        {
            Meta::List(list) => Some(list.tokens),
            _ => Some(TokenStream::new()),
        }
    }

    fn function(
        &mut self,
        whole: &dyn ToTokens,
        attributes: &[Attribute],
        sig: &Signature,
        block: &Block,
    ) {
        if !self.configuration.keeps(attributes) {
            return;
        }
        let others = attributes.iter().filter(|a| self.arguments(a, "vectorize").is_none());
        let item = syn::ItemFn {
            attrs: others.cloned().collect(),
            vis: syn::Visibility::Inherited,
            sig: sig.clone(),
            block: Box::new(block.clone()),
        };
        let owner = self.owner.take();
        // Each outer attribute is a `#` and a group.
        let outer = attributes.iter().filter(|it| matches!(it.style, syn::AttrStyle::Outer));
        let first = whole.to_token_stream().into_iter().nth(2 * outer.count());
        self.file.functions.push(Function {
            name: owner.as_ref().map_or(String::new(), |owner| format!("{}::", owner.name))
                + &sig.ident.to_string(),
            item,
            arguments: attributes
                .iter()
                .find_map(|attribute| self.arguments(attribute, "vectorize")),
            bytes: whole.to_token_stream().span().byte_range(),
            signature: first.map_or(sig.span(), |it| it.span()).byte_range().start,
            is_in_tests: self.is_in_tests || is_for_tests(attributes),
            is_lanewise: attributes.iter().any(|a| self.arguments(a, "lanewise").is_some()),
            owner: owner.clone(),
        });
        attributes.iter().for_each(|attribute| self.visit_attribute(attribute));
        self.visit_block(block);
        self.owner = owner;
    }

    fn within(
        &mut self,
        attributes: &[Attribute],
        owner: Option<Owner>,
        visit: impl FnOnce(&mut Self),
    ) {
        if self.configuration.keeps(attributes) {
            let outer = std::mem::replace(&mut self.owner, owner);
            let was_in_tests = self.is_in_tests;
            self.is_in_tests |= is_for_tests(attributes);
            visit(self);
            (self.owner, self.is_in_tests) = (outer, was_in_tests);
        }
    }
}

impl Visit<'_> for Scanner<'_> {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(item, &item.attrs, &item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(item, &item.attrs, &item.sig, &item.block);
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        if let Some(block) = &item.default {
            self.function(item, &item.attrs, &item.sig, block);
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.within(&item.attrs, None, |this| visit::visit_item_mod(this, item));
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        let name = match &*item.self_ty {
            Type::Path(ty) => ty.path.segments.last().map(|last| last.ident.to_string()),
            ty => ty.span().source_text(),
        };
        let (ty, name) = (&item.self_ty, name.unwrap_or_default());
        let implemented = item.trait_.iter().map(|(_, path, _)| path);
        let path = Some(quote!(<#ty #(as #implemented)*>));
        let start = item.span().byte_range().start;
        let owner = Owner { name, start, generics: item.generics.clone(), path };
        self.within(&item.attrs, Some(owner), |this| visit::visit_item_impl(this, item));
    }

    fn visit_item_trait(&mut self, item: &syn::ItemTrait) {
        let (name, start) = (item.ident.to_string(), item.span().byte_range().start);
        let owner = Owner { name, start, generics: item.generics.clone(), path: None };
        self.within(&item.attrs, Some(owner), |this| visit::visit_item_trait(this, item));
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        if ["vectorize", "scalar"].iter().any(|name| self.arguments(attribute, name).is_some()) {
            self.file.our_attributes.push(attribute.span().byte_range());
        }
    }

    fn visit_use_rename(&mut self, import: &syn::UseRename) {
        self.file.renames.push((import.ident.clone(), import.rename.clone()));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.file.hides_attribute |= mentions(call.tokens.clone(), "vectorize");
    }
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    conditions.filter_map(|it| it.parse_args::<syn::Ident>().ok()).any(|name| name == "test")
}

pub fn calls(block: &Block) -> Vec<Range<usize>> {
    struct Calls(Vec<Range<usize>>);

    impl Visit<'_> for Calls {
        fn visit_expr(&mut self, expr: &Expr) {
            if matches!(expr, Expr::Call(_) | Expr::MethodCall(_)) {
                self.0.push(expr.span().byte_range());
            }
            visit::visit_expr(self, expr);
        }

        fn visit_macro(&mut self, call: &syn::Macro) {
            self.0.push(call.span().byte_range());
        }
    }

    let mut calls = Calls(Vec::new());
    calls.visit_block(block);
    calls.0
}

pub fn takes_impl_trait(input: &FnArg) -> bool {
    mentions(input.to_token_stream(), "impl")
}

fn mentions(tokens: TokenStream, word: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), word),
        TokenTree::Ident(ident) => ident == word,
        _ => false,
    })
}
