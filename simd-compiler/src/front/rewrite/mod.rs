//! Respells a function so that its loops show their shapes. Each change keeps what the code means.

mod bindings;
mod items;
mod kept;
mod rows;
mod stepped;
mod uses;
mod zips;

pub use kept::inline_kept_chains;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};

use super::items::Reader;
use super::tree::{Expr, Function};

/// The function as it is first read.
pub fn at_first(item: &syn::ItemFn, reader: &Reader) -> syn::ItemFn {
    inline_kept_chains(zips::written_out(item, reader).as_ref().unwrap_or(item), reader)
}

/// The function with one change made that may get a refused loop accepted.
pub fn for_refused(
    item: &syn::ItemFn,
    function: &Function,
    refused: &[&Expr],
) -> Option<syn::ItemFn> {
    refused.iter().find_map(|site| {
        rows::nested(item, function, site)
            .or_else(|| stepped::as_for_loop(item, function, site))
            .or_else(|| items::lifted(item, function, site))
    })
}

/// A copy of the function with `new` in place of its expression `old`.
fn replaced(item: &syn::ItemFn, old: &syn::Expr, new: syn::Expr) -> Option<syn::ItemFn> {
    let mut finder = Finder { wanted: old, seen: 0, found: None };
    finder.visit_item_fn(item);
    let mut copy = item.clone();
    Replacer { left: finder.found?, new: Some(new) }.visit_item_fn_mut(&mut copy);
    Some(copy)
}

/// Counts the expressions before one.
struct Finder {
    wanted: *const syn::Expr,
    seen: usize,
    found: Option<usize>,
}

impl Visit<'_> for Finder {
    fn visit_expr(&mut self, expr: &syn::Expr) {
        self.found = self.found.or(std::ptr::eq(expr, self.wanted).then_some(self.seen));
        self.seen += 1;
        visit::visit_expr(self, expr);
    }
}

struct Replacer {
    left: usize,
    new: Option<syn::Expr>,
}

impl VisitMut for Replacer {
    fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
        match self.left.checked_sub(1) {
            Some(left) => {
                self.left = left;
                visit_mut::visit_expr_mut(self, expr);
            }
            None => self.new.take().into_iter().for_each(|new| *expr = new),
        }
    }
}
