//! Puts a kept chain where its variable is consumed, and judges whether the code between allows that.

use std::collections::HashSet;

use quote::{ToTokens, quote};
use simd_source::words;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Stmt, parse_quote};

use super::bindings::Bindings;
use super::kept::{bare, mentions};
use crate::front::items::Reader;
use crate::front::resolve::{is_same_name, is_standard_macro, names_in};
use crate::front::rivals::{Receiver, receiver};
use crate::front::{attributes_of, chain, has_attribute, library};

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Whole,
    /// By a method that only borrows the chain.
    Search,
    /// Perhaps by a `zip`, which treats a borrowed chain differently.
    Adapted,
}

impl Use {
    fn by(method: &str) -> Self {
        let searches = "all any find find_map position rfind rposition try_fold try_for_each";
        match searches.split(' ').any(|it| it == method) {
            true => Self::Search,
            false if chain::is_adapter(method) => Self::Adapted,
            false => Self::Whole,
        }
    }
}

/// Puts the chain where its variable is consumed.
pub struct Uses<'u> {
    pub name: &'u Ident,
    pub chain: &'u Expr,
    pub free: HashSet<Ident>,
    /// The captures that may be changed.
    pub captures: &'u [FieldPath],
    pub reader: &'u Reader,
    pub consumers: usize,
    /// The mentions of a variable of the same name, which the consuming loop's pattern binds.
    pub namesakes: usize,
    /// Whether later code could tell if the chain were dropped where it is used.
    pub outlives_use: bool,
    pub is_safe: bool,
}

impl Uses<'_> {
    fn is_variable(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Path(path) => path.path.get_ident().is_some_and(|it| is_same_name(it, self.name)),
            Expr::Reference(borrow) => {
                borrow.mutability.is_some() && self.is_variable(&borrow.expr)
            }
            Expr::MethodCall(call) => call.method == "by_ref" && self.is_variable(&call.receiver),
            _ => false,
        }
    }

    /// A closure captures what a reference leads to, and not the reference. So that may be changed
    /// between the `let` and the loop, and a closure that moved to the loop would see the change.
    fn note_change(&mut self, expr: &Expr) {
        let place = match expr {
            Expr::Assign(assign) => &assign.left,
            Expr::Reference(borrow) if borrow.mutability.is_some() => &borrow.expr,
            Expr::MethodCall(call) if !self.only_reads(call) => &call.receiver,
            _ => return,
        };
        let mut changed = Captures::default();
        changed.visit_expr(place);
        let is_call = matches!(expr, Expr::MethodCall(_));
        let is_affected = |path: &FieldPath| self.captures.iter().any(|it| it.starts_with(path));
        let is_a_place = !is_call || field_path(place).is_some();
        let is_indexed = matches!(bare(place), Expr::Index(_));
        self.is_safe &=
            self.consumers > 0 || !is_a_place || is_indexed || !changed.0.iter().any(is_affected);
    }

    fn only_reads(&self, call: &syn::ExprMethodCall) -> bool {
        let name = call.method.to_string();
        let takes_shared_self = || {
            let source = self.reader.source();
            let mut methods = source.named(&name).iter().filter_map(|&id| receiver(source, id));
            methods.next().is_some_and(|it| it == Receiver::Shared)
                && methods.all(|it| it == Receiver::Shared)
        };
        READING.contains(&name.as_str())
            || library::Method::named(&name).is_some()
            || (!self.captures.is_empty()
                && field_path(&call.receiver).is_some_and(|path| path == ["self"])
                && takes_shared_self())
    }

    /// Whether a macro's call may write an item under one of the chain's names.
    fn may_declare_free_name(&self, call: &syn::Macro) -> bool {
        let Some(name) = call.path.segments.last().filter(|_| !is_standard_macro(call)) else {
            return false;
        };
        let (source, input) = (self.reader.source(), call.tokens.to_string());
        let own = source.named(&name.ident.to_string()).iter().filter_map(|&id| source.body(id));
        let texts = Vec::from_iter(own.chain([input.as_str()]));
        let has = |word: &str| texts.iter().any(|text| words(text).any(|it| it == word));
        let is_foreign = texts.len() == 1;
        let has_items = ["const", "fn", "static", "struct", "use"].into_iter().any(has);
        self.free.iter().map(Ident::to_string).any(|name| {
            has(&name) && (has_items || (is_foreign && name.starts_with(char::is_uppercase)))
        })
    }

    fn consume(&mut self, expr: &mut Expr, how: Use) {
        if self.is_variable(expr) {
            let (is_borrowed, chain) = (!matches!(bare(expr), Expr::Path(_)), self.chain);
            self.is_safe &= !(self.outlives_use && (is_borrowed || how == Use::Search));
            *expr = match how {
                Use::Adapted if is_borrowed => parse_quote!((&mut #chain)),
                _ => chain.clone(),
            };
            self.consumers += 1;
        } else {
            self.visit_expr_mut(expr);
        }
    }

    /// Code that may run more than once cannot be given a new chain each time.
    fn repeated(&mut self, visit: impl FnOnce(&mut Self)) {
        let before = self.consumers;
        visit(self);
        self.is_safe &= self.consumers == before;
    }
}

impl VisitMut for Uses<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.note_change(expr);
        match expr {
            _ if has_attribute(attributes_of(expr), "scalar") => {
                self.repeated(|this| visit_mut::visit_expr_mut(this, expr));
            }
            Expr::ForLoop(each) => {
                let before = self.consumers;
                self.consume(&mut each.expr, Use::Whole);
                let rebinds = Bindings::of(&each.pat).iter().any(|it| is_same_name(it, self.name));
                if self.consumers > before && rebinds {
                    let syn::ExprForLoop { pat, body, .. } = each;
                    self.namesakes += mentions(self.name, quote!(#pat #body));
                    return;
                }
                self.visit_pat_mut(&mut each.pat);
                self.repeated(|this| this.visit_block_mut(&mut each.body));
            }
            Expr::While(_) | Expr::Loop(_) | Expr::Closure(_) => {
                self.repeated(|this| visit_mut::visit_expr_mut(this, expr));
            }
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                // What is left over does not depend on how far the chunks have been taken.
                if name.ends_with("remainder") && self.is_variable(&call.receiver) {
                    *call.receiver = self.chain.clone();
                } else if chain::is_adapter(&name) || chain::is_terminal(&name) {
                    self.consume(&mut call.receiver, Use::by(&name));
                } else {
                    self.visit_expr_mut(&mut call.receiver);
                }
                for argument in &mut call.args {
                    match name.as_str() {
                        "zip" | "extend" => self.consume(argument, Use::by(&name)),
                        _ => self.visit_expr_mut(argument),
                    }
                }
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        let before = self.consumers;
        local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
        self.is_safe &= self.consumers == before || !has_attribute(&local.attrs, "scalar");
        self.visit_pat_mut(&mut local.pat);
    }

    /// An item of an inner block may hide a name of the chain's.
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let before = self.consumers;
        visit_mut::visit_block_mut(self, block);
        let may_hide = |statement: &Stmt| match statement {
            Stmt::Item(item) => !matches!(item, syn::Item::Verbatim(_)),
            Stmt::Macro(call) => self.may_declare_free_name(&call.mac),
            _ => false,
        };
        self.is_safe &=
            self.consumers == before || self.free.is_empty() || !block.stmts.iter().any(may_hide);
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
        self.is_safe &= self.consumers > 0 || !self.free.contains(&binding.ident.unraw());
        let borrows_mutably = binding.by_ref.is_some() && binding.mutability.is_some();
        self.is_safe &= self.consumers > 0 || !borrows_mutably || self.captures.is_empty();
        visit_mut::visit_pat_ident_mut(self, binding);
    }

    /// Its arguments may change a capture, as any expression may.
    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let mentions = |name: &Ident| self.captures.iter().any(|path| *name == path[0]);
        if self.consumers > 0 || !names_in(call.tokens.clone()).iter().any(mentions) {
            return;
        }
        let name = call.path.to_token_stream().to_string();
        let is_standard =
            ["assert", "print", "format", "write", "vec"].iter().any(|it| name.contains(it));
        match call.parse_body_with(Punctuated::<Expr, syn::Token![,]>::parse_terminated) {
            Ok(mut arguments) if is_standard => {
                self.repeated(|this| arguments.iter_mut().for_each(|it| this.visit_expr_mut(it)));
            }
            _ => self.is_safe &= name == "vec",
        }
    }

    fn visit_pat_mut(&mut self, pat: &mut syn::Pat) {
        if let syn::Pat::Macro(call) = pat {
            let names = names_in(call.mac.tokens.clone());
            self.is_safe &= self.consumers > 0 || !names.iter().any(|it| self.free.contains(it));
        }
        visit_mut::visit_pat_mut(self, pat);
    }

    fn visit_stmt_macro_mut(&mut self, call: &mut syn::StmtMacro) {
        self.visit_macro_mut(&mut call.mac);
        let name = call.mac.path.to_token_stream().to_string();
        let may_bind = !name.contains("assert")
            && !name.contains("print")
            && names_in(call.mac.tokens.clone()).iter().any(|name| self.free.contains(name));
        self.is_safe &= self.consumers > 0 || !may_bind;
    }
}

/// Methods of slices that leave a reference to one as it is.
pub const READING: [&str; 22] = [
    "as_ptr",
    "as_slice",
    "capacity",
    "chunks",
    "chunks_exact",
    "clone",
    "contains",
    "ends_with",
    "first",
    "get",
    "is_empty",
    "iter",
    "iter_mut",
    "last",
    "len",
    "max",
    "min",
    "split_at",
    "starts_with",
    "to_owned",
    "to_vec",
    "windows",
];

/// A variable, and the fields after it.
pub type FieldPath = Vec<String>;

fn field_path(expr: &Expr) -> Option<FieldPath> {
    match bare(expr) {
        Expr::Path(path) => Some(vec![path.path.get_ident()?.unraw().to_string()]),
        Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Deref(_)) => field_path(&unary.expr),
        Expr::Field(field) => {
            let member = field.member.to_token_stream().to_string();
            Some([field_path(&field.base)?, vec![member]].concat())
        }
        _ => None,
    }
}

/// The longest paths that some code names.
#[derive(Default)]
pub struct Captures(pub Vec<FieldPath>);

impl Visit<'_> for Captures {
    fn visit_expr(&mut self, expr: &Expr) {
        match field_path(expr) {
            Some(path) => self.0.push(path),
            None => visit::visit_expr(self, expr),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.0.extend(names_in(call.tokens.clone()).iter().map(|name| vec![name.to_string()]));
    }
}
