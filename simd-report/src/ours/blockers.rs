//! Finds every blocker of a loop. The macro stops at the first, so the statement at fault is taken
//! out and the macro is asked again.

use std::collections::BTreeSet;
use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use simd_compiler::Reason;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Stmt};

use super::{Asker, Loop};
use crate::source::{File, Function};

/// A loop with so many statements at fault is no work for vectors.
const MAX_ROUNDS: usize = 4;

pub fn complete(asker: &Asker, file: &File, function: &Function, loops: &mut [Loop]) {
    let mut item = function.item.clone();
    let refused = loops.iter().enumerate().filter(|(_, it)| !it.blockers.is_empty());
    let mut open = Vec::from_iter(refused.map(|(number, it)| (number, it.fault.clone())));
    for _ in 0..MAX_ROUNDS {
        open.retain(|(number, fault)| {
            let Some(fault) = fault.clone() else { return false };
            let mut cut = Cut { within: loops[*number].bytes.clone(), fault, is_done: false };
            cut.visit_block_mut(&mut item.block);
            cut.is_done
        });
        if open.is_empty() {
            return;
        }
        let again = asker.loops(file, &item, function.arguments.clone().unwrap_or_default(), true);
        for (number, fault) in &mut open {
            let found = &mut loops[*number];
            let same = again.iter().find(|it| it.bytes == found.bytes && !it.is_uncounted);
            *fault = same.and_then(|it| it.fault.clone());
            for blocker in same.iter().flat_map(|it| &it.blockers) {
                if found.blockers.iter().all(|known| known.reason != blocker.reason) {
                    found.blockers.push(blocker.clone());
                }
            }
        }
    }
}

/// Takes out the innermost statement of a loop that holds the fault, and those that use its names.
struct Cut {
    within: Range<usize>,
    fault: Range<usize>,
    is_done: bool,
}

impl Cut {
    fn block(&mut self, block: &mut Block, has_value: bool) {
        visit_mut::visit_block_mut(self, block);
        if self.is_done || !self.within.contains(&block.brace_token.span.open().byte_range().start)
        {
            return;
        }
        let holds = |it: &Stmt| it.span().byte_range().contains(&self.fault.start);
        let Some(at) = block.stmts.iter().position(holds) else { return };
        let mut gone = Names(BTreeSet::new());
        let (mut kept, mut last_is_kept) = (block.stmts[..at].to_vec(), false);
        for (number, statement) in block.stmts[at..].iter().enumerate() {
            last_is_kept = number > 0 && !gone.are_in(statement.to_token_stream());
            match statement {
                _ if last_is_kept => kept.push(statement.clone()),
                Stmt::Local(local) => gone.visit_pat(&local.pat),
                _ => {}
            }
        }
        if last_is_kept || !has_value || !matches!(block.stmts.last(), Some(Stmt::Expr(_, None))) {
            (block.stmts, self.is_done) = (kept, true);
        }
    }
}

impl VisitMut for Cut {
    fn visit_block_mut(&mut self, block: &mut Block) {
        self.block(block, true);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::ForLoop(syn::ExprForLoop { body, .. })
            | Expr::While(syn::ExprWhile { body, .. }) => self.block(body, false),
            other => visit_mut::visit_expr_mut(self, other),
        }
    }
}

struct Names(BTreeSet<String>);

impl Names {
    fn are_in(&self, tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(group) => self.are_in(group.stream()),
            token => self.0.contains(&token.to_string()),
        })
    }
}

impl Visit<'_> for Names {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.0.insert(binding.ident.to_string());
        visit::visit_pat_ident(self, binding);
    }
}

/// Whether a loop that is refused for this could not be vector work in any spelling.
pub fn is_hopeless(reason: &Reason) -> bool {
    use Reason::*;
    matches!(
        reason,
        ConstFunction
            | AsyncFunction
            | Uncounted
            | Allocation
            | RecursiveCall
            | CollectsOtherThanVec
            | NoSecondIteration
    )
}

/// Whether the code in these bytes computes something, and passes on no error as I/O would.
pub fn is_arithmetic(block: &Block, bytes: &Range<usize>) -> bool {
    struct Search<'a> {
        bytes: &'a Range<usize>,
        computes: bool,
        may_fail: bool,
    }

    impl Visit<'_> for Search<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            let holds = |span: proc_macro2::Span| self.bytes.contains(&span.byte_range().start);
            match expr {
                Expr::Try(it) => self.may_fail |= holds(it.question_token.span),
                Expr::Binary(it) => self.computes |= holds(it.op.span()),
                Expr::Assign(it) => self.computes |= holds(it.eq_token.span),
                _ => {}
            }
            visit::visit_expr(self, expr);
        }
    }

    let mut search = Search { bytes, computes: false, may_fail: false };
    search.visit_block(block);
    search.computes && !search.may_fail
}
