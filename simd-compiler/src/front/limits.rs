//! How large an input may be. `docs/contract.md` states these limits to users.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;

/// Brackets within brackets.
const MAX_NESTING: usize = 64;
/// Tokens on one level of brackets with no `;`, `,` or block between them.
const MAX_RUN: usize = 2048;
const MAX_TOKENS: usize = 100_000;
/// Operators and calls on one path from a statement down to a leaf.
pub const MAX_EXPRESSION_DEPTH: usize = 600;
/// Nodes of one loop, after inlining and unrolling.
pub const MAX_OPERATIONS: usize = 10_000;
/// Expressions visited for one loop, which bounds inlining that makes no nodes.
pub const MAX_VISITS: usize = 200_000;
pub const MAX_INLINE_DEPTH: usize = 16;
/// Loops within a vectorised loop that do not unroll.
pub const MAX_INNER_DEPTH: usize = 4;
/// Rounds of an inner loop that unrolls, and elements of an array that lives in registers.
pub const MAX_UNROLLED: u64 = 16;
pub const MAX_TYPE_COMBINATIONS: usize = 32;

/// Refuses input that would take the parser too long or too deep.
pub fn check_size(tokens: &TokenStream) -> syn::Result<()> {
    let mut total = 0;
    let mut pending = vec![(tokens.clone(), 0)];
    while let Some((stream, depth)) = pending.pop() {
        let mut run = 0;
        for token in stream {
            (total, run) = (total + 1, run + 1);
            let problem = match &token {
                _ if total > MAX_TOKENS => format!("the function has over {MAX_TOKENS} tokens"),
                _ if run > MAX_RUN => format!("this expression has over {MAX_RUN} tokens"),
                TokenTree::Group(_) if depth == MAX_NESTING => {
                    format!("brackets nest over {MAX_NESTING} deep here")
                }
                TokenTree::Group(group) => {
                    run *= usize::from(group.delimiter() != Delimiter::Brace);
                    pending.push((group.stream(), depth + 1));
                    continue;
                }
                TokenTree::Punct(punct) if matches!(punct.as_char(), ';' | ',') => {
                    run = 0;
                    continue;
                }
                _ => continue,
            };
            return Err(syn::Error::new(token.span(), past_limit(&problem)));
        }
    }
    Ok(())
}

pub fn too_deep(expr: &impl ToTokens) -> syn::Error {
    let problem = format!("this expression is over {MAX_EXPRESSION_DEPTH} operations deep");
    syn::Error::new_spanned(expr, past_limit(&problem))
}

pub fn past_limit(problem: &str) -> String {
    format!("{problem}, which is past the limit of `#[vectorize]`; split it into smaller parts")
}
