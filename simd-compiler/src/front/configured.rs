//! Resolves the `#[cfg]`s within a function, which a macro sees before rustc has acted on them.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block};

/// The predicate of the first `#[cfg]` on a statement, an arm or a field of a literal.
pub fn first_predicate(body: &Block) -> Option<TokenStream> {
    let mut any = AnyPredicate(false);
    any.visit_block(body);
    let mut first = FirstPredicate(None);
    if any.0 {
        first.visit_block(body);
    }
    first.0
}

/// Makes the body what it is where the predicate has this truth.
pub fn decide(body: &mut Block, predicate: &TokenStream, holds: bool) {
    Decision { predicate: predicate.to_string(), holds }.visit_block_mut(body);
}

fn predicate_of(attribute: &Attribute) -> Option<&TokenStream> {
    let list = attribute.meta.require_list().ok().filter(|it| it.path.is_ident("cfg"))?;
    Some(&list.tokens).filter(|it| !it.is_empty())
}

/// Those of the attributes that some code begins with.
fn predicates(code: &impl ToTokens) -> Vec<TokenStream> {
    let leading = |input: ParseStream| {
        let attributes = Attribute::parse_outer(input)?;
        input.parse::<TokenStream>().map(|_| attributes)
    };
    let attributes = leading.parse2(code.to_token_stream()).unwrap_or_default();
    attributes.iter().filter_map(predicate_of).cloned().collect()
}

struct AnyPredicate(bool);

impl Visit<'_> for AnyPredicate {
    fn visit_attribute(&mut self, attribute: &Attribute) {
        self.0 |= predicate_of(attribute).is_some();
    }
}

struct FirstPredicate(Option<TokenStream>);

impl FirstPredicate {
    /// Says whether to look further.
    fn note(&mut self, code: &impl ToTokens) -> bool {
        self.0 = self.0.take().or_else(|| predicates(code).into_iter().next());
        self.0.is_none()
    }
}

impl Visit<'_> for FirstPredicate {
    fn visit_stmt(&mut self, statement: &syn::Stmt) {
        if self.note(statement) {
            visit::visit_stmt(self, statement);
        }
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        if self.note(arm) {
            visit::visit_arm(self, arm);
        }
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        if self.note(field) {
            visit::visit_field_value(self, field);
        }
    }
}

struct Decision {
    predicate: String,
    holds: bool,
}

impl Decision {
    fn is_it(&self, predicate: &TokenStream) -> bool {
        predicate.to_string() == self.predicate
    }

    fn keeps(&self, code: &impl ToTokens) -> bool {
        self.holds || !predicates(code).iter().any(|it| self.is_it(it))
    }
}

impl VisitMut for Decision {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        attributes.retain(|it| !self.holds || !predicate_of(it).is_some_and(|it| self.is_it(it)));
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        block.stmts.retain(|it| self.keeps(it));
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_match_mut(&mut self, choice: &mut syn::ExprMatch) {
        choice.arms.retain(|it| self.keeps(it));
        visit_mut::visit_expr_match_mut(self, choice);
    }

    fn visit_expr_struct_mut(&mut self, literal: &mut syn::ExprStruct) {
        let pairs = std::mem::take(&mut literal.fields).into_pairs();
        literal.fields = pairs.filter(|it| self.keeps(it.value())).collect();
        visit_mut::visit_expr_struct_mut(self, literal);
    }
}
