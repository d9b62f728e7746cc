//! Prints the user's code with its loops replaced.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};

use crate::front::{has_attribute, is_attribute};

/// Replacements, by the address of the expression in the user's function.
#[derive(Default)]
pub struct Edits(HashMap<*const syn::Expr, TokenStream>);

impl Edits {
    pub fn replace(&mut self, expr: &syn::Expr, code: TokenStream) {
        // A loop's attributes, such as `#[cfg]`, apply to all that replaces it.
        let mut attributes = crate::front::attributes_of(expr).to_vec();
        attributes.retain(|attribute| matches!(attribute.style, syn::AttrStyle::Outer));
        let is_operand = matches!(expr, syn::Expr::MethodCall(_));
        self.0.insert(
            expr,
            if is_operand {
                quote!(#(#attributes)* (#code))
            } else {
                quote!(#(#attributes)* { #code })
            },
        );
    }

    pub fn expr(&self, expr: &syn::Expr) -> TokenStream {
        let (mut addresses, mut copy) = (Addresses(Vec::new()), expr.clone());
        addresses.visit_expr(expr);
        Editor { edits: self, addresses: addresses.0.into_iter() }.visit_expr_mut(&mut copy);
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
        let (mut addresses, mut copy) = (Addresses(Vec::new()), block.clone());
        addresses.visit_block(block);
        Editor { edits: self, addresses: addresses.0.into_iter() }.visit_block_mut(&mut copy);
        copy.into_token_stream()
    }
}

/// A nested function with an attribute of its own needs its `#[scalar]`s.
fn is_independent(function: &syn::ItemFn) -> bool {
    has_attribute(&function.attrs, "vectorize")
}

/// The expressions of the original, in the order in which [`Editor`] meets their copies.
struct Addresses(Vec<*const syn::Expr>);

impl Visit<'_> for Addresses {
    fn visit_expr(&mut self, expr: &syn::Expr) {
        visit::visit_expr(self, expr);
        self.0.push(expr);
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
    addresses: std::vec::IntoIter<*const syn::Expr>,
}

impl VisitMut for Editor<'_> {
    fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Some(code) = self.addresses.next().and_then(|address| self.edits.0.get(&address)) {
            *expr = syn::Expr::Verbatim(code.clone());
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
