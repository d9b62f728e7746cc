//! Prints the user's code with its loops replaced.

use std::collections::HashMap;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};

use super::spell;
use crate::front::{has_attribute, is_attribute};

/// Changes, by the address of the syntax in the user's function.
#[derive(Default)]
pub struct Edits {
    replacements: HashMap<*const syn::Expr, TokenStream>,
    /// The statements before and after one of the user's.
    insertions: HashMap<*const syn::Stmt, [Vec<TokenStream>; 2]>,
}

impl Edits {
    /// Replaces a loop with statements, or a chain with an expression.
    ///
    /// What replaces a chain begins and ends with the user's spans. rustc takes the edition of a
    /// closure or an `if let` around it from those, and the place of a panic too.
    pub fn replace(&mut self, expr: &syn::Expr, code: TokenStream) {
        // A loop's attributes, such as `#[cfg]`, apply to all that replaces it.
        let mut attributes = crate::front::attributes_of(expr).to_vec();
        attributes
            .retain(|it| matches!(it.style, syn::AttrStyle::Outer) && !is_attribute(it, "scalar"));
        let tokens = Vec::from_iter(expr.to_token_stream());
        let span = |token: Option<&TokenTree>| {
            token.map_or(proc_macro2::Span::call_site(), TokenTree::span)
        };
        let (first, last) = (span(tokens.get(2 * attributes.len())), span(tokens.last()));
        let code = match expr {
            syn::Expr::MethodCall(_) => {
                let argument = spell::bracketed(Delimiter::Parenthesis, last, code);
                quote_spanned!(first=> __simd::chain #argument)
            }
            _ => spell::bracketed(Delimiter::Brace, last, quote!(#code;)),
        };
        self.replacements.insert(expr, quote!(#(#attributes)* #code));
    }

    pub fn insert_before(&mut self, statement: &syn::Stmt, code: TokenStream) {
        self.insert(statement, 0, code);
    }

    pub fn insert_after(&mut self, statement: &syn::Stmt, code: TokenStream) {
        self.insert(statement, 1, code);
    }

    /// Several loops may ask for the same code.
    fn insert(&mut self, statement: &syn::Stmt, side: usize, code: TokenStream) {
        let all = &mut self.insertions.entry(statement).or_default()[side];
        if !all.iter().any(|known| known.to_string() == code.to_string()) {
            all.push(code);
        }
    }

    fn editor(&self, addresses: Addresses) -> Editor<'_> {
        Editor {
            edits: self,
            exprs: addresses.exprs.into_iter(),
            statements: addresses.statements.into_iter(),
        }
    }

    pub fn expr(&self, expr: &syn::Expr) -> TokenStream {
        let (mut addresses, mut copy) = (Addresses::default(), expr.clone());
        addresses.visit_expr(expr);
        self.editor(addresses).visit_expr_mut(&mut copy);
        copy.into_token_stream()
    }

    /// An expression in parentheses, which no lint objects to since they are ours.
    pub fn operand(&self, expr: &syn::Expr) -> TokenStream {
        let code = self.expr(expr);
        if matches!(expr, syn::Expr::Closure(_) | syn::Expr::Path(_)) {
            code
        } else {
            quote!((#code))
        }
    }

    pub fn block(&self, block: &syn::Block) -> TokenStream {
        let (mut addresses, mut copy) = (Addresses::default(), block.clone());
        addresses.visit_block(block);
        self.editor(addresses).visit_block_mut(&mut copy);
        copy.into_token_stream()
    }
}

/// A nested function with an attribute of its own needs its `#[scalar]`s.
fn is_independent(function: &syn::ItemFn) -> bool {
    has_attribute(&function.attrs, "vectorize")
}

/// The parts of the original, in the order in which [`Editor`] finishes their copies.
#[derive(Default)]
struct Addresses {
    exprs: Vec<*const syn::Expr>,
    statements: Vec<*const syn::Stmt>,
}

impl Visit<'_> for Addresses {
    fn visit_expr(&mut self, expr: &syn::Expr) {
        visit::visit_expr(self, expr);
        self.exprs.push(expr);
    }

    fn visit_block(&mut self, block: &syn::Block) {
        visit::visit_block(self, block);
        self.statements.extend(block.stmts.iter().map(std::ptr::from_ref));
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        if !is_independent(function) {
            visit::visit_item_fn(self, function);
        }
    }
}

struct Editor<'e> {
    edits: &'e Edits,
    exprs: std::vec::IntoIter<*const syn::Expr>,
    statements: std::vec::IntoIter<*const syn::Stmt>,
}

impl VisitMut for Editor<'_> {
    fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Some(code) =
            self.exprs.next().and_then(|address| self.edits.replacements.get(&address))
        {
            *expr = syn::Expr::Verbatim(code.clone());
        }
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        visit_mut::visit_block_mut(self, block);
        let verbatim = |code: &TokenStream| syn::Stmt::Item(syn::Item::Verbatim(code.clone()));
        for statement in std::mem::take(&mut block.stmts) {
            let around = self.statements.next().and_then(|it| self.edits.insertions.get(&it));
            block.stmts.extend(around.iter().flat_map(|[before, _]| before).map(verbatim));
            block.stmts.push(statement);
            block.stmts.extend(around.iter().flat_map(|[_, after]| after).map(verbatim));
        }
    }

    fn visit_attributes_mut(&mut self, attributes: &mut Vec<syn::Attribute>) {
        attributes.retain(|attribute| !is_attribute(attribute, "scalar"));
    }

    fn visit_item_fn_mut(&mut self, function: &mut syn::ItemFn) {
        if !is_independent(function) {
            visit_mut::visit_item_fn_mut(self, function);
        }
    }
}
