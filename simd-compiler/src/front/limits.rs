//! How large an input may be. `docs/contract.md` states these limits to users.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use super::refusal::{Limit, Reason, Refusable, refusal};

/// Brackets within brackets, or prefix operators in a row.
pub const MAX_NESTING: usize = 64;
/// Tokens of one expression, by their [`weight`], where of its bracketed parts only the longest
/// counts.
pub const MAX_RUN: usize = 2048;
pub const MAX_TOKENS: usize = 100_000;
/// Operators, calls and `match` arms on one path from a statement down to a leaf.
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
/// The same, where that gives block sums.
pub const MAX_BLOCK: u64 = 256;
/// Each takes one level of rustc's macro recursion, which ends at 128.
pub const MAX_HELPERS: usize = 100;
/// The source of one helper's body.
pub const MAX_HELPER_BYTES: usize = 16 << 10;
/// That of all the helpers of a function, once for each type that they are used with.
pub const MAX_NEEDED_BYTES: usize = 192 << 10;
/// The part of that which loops may use that hold other loops, and so need no kernel.
pub const MAX_OPTIONAL_BYTES: usize = 24 << 10;
/// The source of a constant whose value is worked out, and the integers of one that is a table.
pub const MAX_VALUE_BYTES: usize = 2 << 10;
pub const MAX_KNOWN_ELEMENTS: usize = 256;
/// The source of a private table and of what computes it, which is declared again.
pub const MAX_TABLE_BYTES: usize = 64 << 10;
/// Structs within structs, and aliases or constants that name others.
pub const MAX_RECORD_DEPTH: usize = 16;
pub const MAX_TYPE_COMBINATIONS: usize = 32;
/// Those that are tried where no option lists them.
pub const MAX_IMPLIED_COMBINATIONS: usize = 16;

/// Refuses input that would take the parser too long or too deep.
pub fn check_size(tokens: &TokenStream) -> Refusable<()> {
    longest_run(tokens.clone(), 0, &mut 0).map(drop)
}

/// The tokens of the longest expression, and of the longest within it, and so on. That bounds the
/// depth of the syntax tree.
fn longest_run(stream: TokenStream, nesting: usize, total: &mut usize) -> Refusable<usize> {
    let (mut longest, mut run, mut within, mut signs, mut is_after_block) = (0, 0, 0, 0, false);
    let mut previous = None;
    for token in stream {
        let refuse = |limit| Err(refusal(&token, Reason::PastLimit(limit)));
        let starts_anew = match &token {
            TokenTree::Punct(punct) => matches!(punct.as_char(), ';' | ','),
            TokenTree::Ident(word) => is_after_block && word != "else" && word != "as",
            TokenTree::Literal(_) => is_after_block,
            TokenTree::Group(group) => is_after_block && group.delimiter() == Delimiter::Brace,
        };
        if starts_anew {
            (run, within) = (0, 0);
        }
        run += weight(previous.as_ref(), &token);
        (*total, is_after_block) = (*total + 1, false);
        signs = if matches!(token, TokenTree::Punct(_)) && !starts_anew { signs + 1 } else { 0 };
        if let TokenTree::Group(group) = &token {
            if nesting == MAX_NESTING {
                return refuse(Limit::Brackets);
            }
            within = longest_run(group.stream(), nesting + 1, total)?.max(within);
            is_after_block = group.delimiter() == Delimiter::Brace;
        }
        longest = longest.max(run + within);
        if *total > MAX_TOKENS {
            return refuse(Limit::FunctionTokens);
        } else if longest > MAX_RUN {
            return refuse(Limit::ExpressionTokens);
        } else if signs > MAX_NESTING {
            return refuse(Limit::Operators);
        }
        previous = Some(token);
    }
    Ok(longest)
}

/// The parser recurses for whatever nests to the right without brackets, so that counts for more:
/// closures may nest as deep as brackets, words twice as deep, and assignments like other operators.
fn weight(previous: Option<&TokenTree>, token: &TokenTree) -> usize {
    const PREFIXES: [&str; 12] = [
        "return", "break", "yield", "become", "if", "match", "while", "for", "mut", "const", "fn",
        "impl",
    ];
    let follows = |word| matches!(previous, Some(TokenTree::Ident(before)) if before == word);
    let spacing = match previous {
        Some(TokenTree::Punct(before)) => Some(before.spacing()),
        _ => None,
    };
    let awaits_operand = previous.is_none() || spacing == Some(Spacing::Alone) || follows("move");
    match token {
        TokenTree::Punct(bar) if bar.as_char() == '|' && awaits_operand => MAX_RUN / MAX_NESTING,
        TokenTree::Ident(word) if PREFIXES.iter().any(|it| word == it) && !follows("else") => {
            MAX_RUN / MAX_NESTING / 2
        }
        TokenTree::Punct(sign) if sign.spacing() == Spacing::Alone => {
            let is_whole = spacing != Some(Spacing::Joint);
            if is_whole && matches!(sign.as_char(), '=' | '@') { 2 } else { 1 }
        }
        _ => 1,
    }
}
