//! Keeps the precedence of a `macro_rules!` argument, as in `x * $e`.
//!
//! rustc hands it to us in invisible brackets, and ignores those when they come back.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Expr;
use syn::visit_mut::{self, VisitMut};

/// Turns the invisible brackets that matter into parentheses.
pub fn make_visible(function: &mut syn::ItemFn) {
    Parenthesiser.visit_item_fn_mut(function);
}

/// Takes the invisible brackets from around labels, where the parser does not expect them.
pub fn bare_labels(tokens: TokenStream) -> TokenStream {
    let bare = |token| {
        let TokenTree::Group(group) = &token else { return TokenStream::from(token) };
        let is_label = group.delimiter() == Delimiter::None
            && matches!(group.stream().into_iter().next(), Some(TokenTree::Punct(mark)) if mark.as_char() == '\'')
            && group.stream().into_iter().count() == 2;
        match is_label {
            true => group.stream(),
            false => super::spell::bracketed(
                group.delimiter(),
                group.span(),
                bare_labels(group.stream()),
            ),
        }
    };
    tokens.into_iter().map(bare).collect()
}

struct Parenthesiser;

impl VisitMut for Parenthesiser {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(group) = expr
            && has_operator(&group.expr)
        {
            let paren_token = syn::token::Paren(super::spell::at(group.group_token.span));
            let attrs = std::mem::take(&mut group.attrs);
            let inner = std::mem::replace(&mut group.expr, Box::new(Expr::PLACEHOLDER));
            *expr = Expr::Paren(syn::ExprParen { attrs, paren_token, expr: inner });
        }
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}

    fn visit_generic_argument_mut(&mut self, argument: &mut syn::GenericArgument) {
        if !matches!(argument, syn::GenericArgument::Const(Expr::Group(_))) {
            visit_mut::visit_generic_argument_mut(self, argument);
        }
    }
}

fn has_operator(expr: &Expr) -> bool {
    use Expr::*;
    match expr {
        Lit(literal) => quote::quote!(#literal).to_string().starts_with('-'),
        Assign(_) | Binary(_) | Break(_) | Cast(_) | Closure(_) | Range(_) | RawAddr(_)
        | Reference(_) | Return(_) | Struct(_) | Unary(_) => true,
        _ => false,
    }
}
