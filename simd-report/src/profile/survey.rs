//! Finds the functions that take no time, so that a large crate need not try the attribute on them.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use syn::Expr;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use crate::source::{Edits, File, Function, Mirror};

/// With no more functions than this, trying them all takes less than another build.
const FEW_FUNCTIONS: usize = 32;

/// A function's file, and the line of its signature.
pub type Place = (String, usize);

pub fn place(file: &File, function: &Function) -> Place {
    (file.path.clone(), file.extent(&(function.signature..function.signature)).line)
}

/// Those of a large crate that have loops. Chains are small, and are always tried.
pub fn places(files: &[File]) -> BTreeSet<Place> {
    let all = files.iter().flat_map(|file| surveyed(file).map(move |it| place(file, it)));
    Some(BTreeSet::from_iter(all)).filter(|it| it.len() > FEW_FUNCTIONS).unwrap_or_default()
}

/// A copy of the crate that times those functions.
pub fn mirror(files: &[File], paths: &[String], scratch: &Path) -> Result<Mirror> {
    let mut mirror = Mirror::new(scratch.join("survey"), paths)?;
    for file in files {
        let probe = |function: &Function| {
            let (path, line) = place(file, function);
            let probe = format!(
                "static __FUNCTION: simd_probe::Function = simd_probe::Function::new(\"\", {path:?}, {line}); \
                 let __call = __FUNCTION.enter(); "
            );
            (function.item.block.stmts[0].span().byte_range().start, probe)
        };
        let insertions = surveyed(file).map(probe).collect();
        mirror.edit(file, Edits { insertions, ..Edits::default() })?;
    }
    Ok(mirror)
}

fn surveyed(file: &File) -> impl Iterator<Item = &Function> {
    file.functions.iter().filter(|function| {
        let (sig, mut search) = (&function.item.sig, HasLoop(false));
        search.visit_block(&function.item.block);
        let is_ours = function.arguments.is_some() || function.is_lanewise;
        let is_plain = sig.constness.is_none() && sig.asyncness.is_none();
        search.0 && is_plain && !is_ours && !function.is_in_tests
    })
}

struct HasLoop(bool);

impl Visit<'_> for HasLoop {
    fn visit_expr(&mut self, expr: &Expr) {
        self.0 |= matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_));
        visit::visit_expr(self, expr);
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
