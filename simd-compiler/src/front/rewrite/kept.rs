//! Moves a chain that a `let` keeps to the place that consumes it, so that the loop shows its shape.
//!
//! Adapters are lazy, so only their operands must stay where they were written. Each gets a `let`
//! there. A chain stays as it is wherever a move might change what its closures mean.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Stmt, parse_quote};

use super::bindings::Bindings;
use super::uses::{Captures, FieldPath, READING, Uses};
use crate::front::chain::{self, Pieces};
use crate::front::guess::{Method, Owner};
use crate::front::items::Reader;
use crate::front::resolve::names_in;

/// The function, with each chain that is consumed once written where that happens.
pub fn inline_kept_chains(function: &syn::ItemFn, reader: &Reader) -> syn::ItemFn {
    let mut bindings = Bindings::default();
    bindings.visit_item_fn(function);
    let mut copy = function.clone();
    let Bindings { mutable, pointers, in_macros, owners, .. } = bindings;
    let shared = shared_parameters(function);
    Inliner { mutable, pointers, in_macros, owners, shared, operands: 0, reader }
        .visit_block_mut(&mut copy.block);
    copy
}

struct Inliner<'r> {
    /// The names of the function's mutable variables.
    mutable: HashSet<Ident>,
    /// Those of them that may be references.
    pointers: HashSet<Ident>,
    /// The names in the macros that it declares, whose calls may change them unseen.
    in_macros: HashSet<Ident>,
    /// The variables whose drop may have an effect.
    owners: HashSet<Ident>,
    /// Those of its parameters through which nothing can be changed.
    shared: Vec<String>,
    operands: usize,
    reader: &'r Reader,
}

fn shared_parameters(function: &syn::ItemFn) -> Vec<String> {
    let name = |input: &syn::FnArg| {
        let (name, ty) = match input {
            syn::FnArg::Receiver(receiver) => ("self".to_owned(), &receiver.ty),
            syn::FnArg::Typed(typed) => (typed.pat.to_token_stream().to_string(), &typed.ty),
        };
        matches!(&**ty, syn::Type::Reference(it) if it.mutability.is_none()).then_some(name)
    };
    function.sig.inputs.iter().filter_map(name).collect()
}

impl VisitMut for Inliner<'_> {
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let mut index = 0;
        while let Some((statement, later)) = block.stmts[index..].split_first_mut() {
            match self.inline(statement, later) {
                Some(operands) => drop(block.stmts.splice(index..=index, operands)),
                None => index += 1,
            }
        }
        visit_mut::visit_block_mut(self, block);
    }
}

impl Inliner<'_> {
    /// Rewrites `later`, and gives what takes the statement's place.
    fn inline(&mut self, statement: &Stmt, later: &mut [Stmt]) -> Option<Vec<Stmt>> {
        let (name, chain) = kept_chain(statement)?;
        let may_own = may_own(chain, &self.owners);
        let mut split = Split {
            inliner: self,
            operands: Vec::new(),
            free: HashSet::new(),
            captures: Captures::default(),
            is_stale: false,
        };
        let mut chain = chain.clone();
        split.chain(&mut chain);
        let Split { operands, free, captures: Captures(mut captures), is_stale, .. } = split;
        captures.retain(|path| {
            self.pointers.iter().any(|it| *it == path[0])
                || (path.len() > 1 && !self.shared.contains(&path[0]))
        });

        let is_in_macro = |path: &FieldPath| self.in_macros.iter().any(|it| *it == path[0]);
        let is_stale = is_stale || captures.iter().any(is_in_macro);

        let rebinds = |statement: &Stmt| matches!(statement, Stmt::Local(local) if Bindings::of(&local.pat).contains(&name.unraw()));
        let shadow = later.iter().position(rebinds);
        let scope = shadow.map_or(later.len(), |index| index + 1);
        let mut rewritten = later[..scope].to_vec();
        let mut uses = Uses {
            name,
            chain: &chain,
            free,
            captures: &captures,
            reader: self.reader,
            consumers: 0,
            namesakes: 0,
            outlives_use: may_own,
            is_safe: !is_stale,
        };
        for (index, statement) in rewritten.iter_mut().enumerate() {
            uses.outlives_use &= index + 1 < later.len();
            uses.visit_stmt_mut(statement);
        }

        let count = |tokens| mentions(name, tokens);
        let is_moved = uses.is_safe
            && uses.consumers == 1
            && count(quote!(#(#rewritten)*))
                == usize::from(shadow.is_some()) + uses.namesakes + count(quote!(#chain));
        is_moved.then(|| {
            later[..scope].clone_from_slice(&rewritten);
            in_one_statement(operands)
        })
    }
}

pub fn mentions(name: &Ident, tokens: TokenStream) -> usize {
    names_in(tokens).iter().filter(|&other| *other == name.unraw()).count()
}

/// The operands' temporaries all live until the last operand has been evaluated.
fn in_one_statement(operands: Vec<Stmt>) -> Vec<Stmt> {
    let parts = |statement: &Stmt| match statement {
        Stmt::Local(local) => Some((local.pat.clone(), local.init.clone()?.expr)),
        _ => None,
    };
    let all = Vec::from_iter(operands.iter().filter_map(parts));
    if !all.iter().rev().skip(1).any(|(_, value)| may_hold_temporary(value)) {
        return operands;
    }
    let steps = operands.iter().map(|statement| -> Expr {
        match parts(statement) {
            Some((name, value)) => parse_quote!(#name = #value),
            None => {
                let block =
                    syn::Block { brace_token: Default::default(), stmts: vec![statement.clone()] };
                Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block })
            }
        }
    });
    let elems = steps.collect();
    let steps =
        Expr::Tuple(syn::ExprTuple { attrs: Vec::new(), paren_token: Default::default(), elems });
    let declarations = all.iter().map(|(name, _)| parse_quote!(let #name;));
    declarations.chain([Stmt::Expr(steps, Some(Default::default()))]).collect()
}

/// Whether a part of it makes a value that the rest may only borrow.
pub fn may_hold_temporary(value: &Expr) -> bool {
    struct Search<'e>(&'e Expr, bool);
    impl Visit<'_> for Search<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            let makes_value = match expr {
                Expr::Call(_) | Expr::Macro(_) | Expr::Struct(_) => true,
                Expr::MethodCall(call) => {
                    let name = call.method.to_string();
                    name == "clone" || name.starts_with("to_") || !READING.contains(&name.as_str())
                }
                _ => false,
            };
            self.1 |= makes_value && !std::ptr::eq(expr, self.0);
            visit::visit_expr(self, expr);
        }
    }
    let mut search = Search(value, false);
    search.visit_expr(value);
    search.1
}

fn kept_chain(statement: &Stmt) -> Option<(&Ident, &Expr)> {
    let Stmt::Local(syn::Local { attrs, pat: syn::Pat::Ident(binding), init, .. }) = statement
    else {
        return None;
    };
    let value = &*init.as_ref()?.expr;
    let is_plain = attrs.is_empty() && binding.by_ref.is_none() && binding.subpat.is_none();
    (is_plain && is_adapted(value)).then_some((&binding.ident, value))
}

/// Whether it is a chain that says more than its type does.
fn is_adapted(expr: &Expr) -> bool {
    let Expr::MethodCall(call) = bare(expr) else { return false };
    let name = call.method.to_string();
    let is_root = |root: &Expr| match root {
        Expr::MethodCall(call) => {
            ["iter", "iter_mut", "into_iter", "bytes"].iter().any(|name| call.method == name)
        }
        Expr::Path(path) => path.to_token_stream().to_string().starts_with(LEAF),
        other => matches!(other, Expr::Range(_)),
    };
    Pieces::named(&name).is_some()
        || (chain::is_adapter(&name)
            && (is_root(bare(&call.receiver)) || is_adapted(&call.receiver)))
}

/// Whether dropping a chain may drop one of the `owners`, or something else that it was given.
fn may_own(chain: &Expr, owners: &HashSet<Ident>) -> bool {
    let names_owner = |code: &Expr| names_in(quote!(#code)).iter().any(|it| owners.contains(it));
    match bare(chain) {
        Expr::MethodCall(call) => {
            let name = call.method.to_string();
            let is_owned = |operand: &Expr| match bare(operand) {
                Expr::Closure(closure) => closure.capture.is_some() && names_owner(&closure.body),
                _ => name == "zip" && may_own(operand, owners),
            };
            match name.as_str() {
                "bytes" | "iter" | "iter_mut" => false,
                _ if Pieces::named(&name).is_some() => false,
                _ if name != "into_iter" && !chain::is_adapter(&name) => true,
                _ => may_own(&call.receiver, owners) || call.args.iter().any(is_owned),
            }
        }
        Expr::Range(_) | Expr::Reference(_) => false,
        path @ Expr::Path(_) => names_owner(path),
        _ => true,
    }
}

pub fn bare(mut expr: &Expr) -> &Expr {
    while let Expr::Paren(syn::ExprParen { expr: inner, .. })
    | Expr::Group(syn::ExprGroup { expr: inner, .. }) = expr
    {
        expr = inner;
    }
    expr
}

/// How the names of operands begin.
const LEAF: &str = "__kept";

/// Takes the operands out of a chain.
struct Split<'i, 'r> {
    inliner: &'i mut Inliner<'r>,
    operands: Vec<Stmt>,
    /// The names that are left in the chain.
    free: HashSet<Ident>,
    captures: Captures,
    /// A closure holds a copy of a variable that may change.
    is_stale: bool,
}

impl Split<'_, '_> {
    fn chain(&mut self, expr: &mut Expr) {
        let mut call = match bare(expr) {
            Expr::MethodCall(call) if is_adapted(expr) || call.method == "bytes" => call.clone(),
            _ => return self.hoist(expr),
        };
        let name = call.method.to_string();
        let (receiver, pieces) = (call.receiver.clone(), Pieces::named(&name));
        if pieces.is_some() || name == "bytes" {
            let is_mutable = name.ends_with("_mut").then(|| quote!(mut));
            let check = pieces.map(|_| quote!(let _ = __simd::slice(&#receiver);));
            let family = if Method::of_slice(&name, 0).owner == Owner::Slice {
                quote!(Shared)
            } else {
                quote!(Mutable)
            };
            let (method, size) =
                (format_ident!("{name}"), pieces.map(|_| quote!(() = __simd::conjure())));
            self.opaque(quote! {
                __simd::unexecuted! { #check }
                __simd::require_standard(__simd::owner_method!(#family, #receiver, #method[&mut self](#size)));
            });
            *call.receiver = parse_quote!(&#is_mutable #receiver[..]);
            self.hoist(&mut call.receiver);
        } else {
            self.chain(&mut call.receiver);
        }
        for (position, argument) in call.args.iter_mut().enumerate() {
            match name.as_str() {
                "zip" => self.chain(argument),
                "scan" if position == 0 => self.hoist(argument),
                _ if chain::takes_function(&name) => self.function(argument),
                _ => self.hoist(argument),
            }
        }
        // These panic on a zero, and must do so as early as before.
        let arguments = &call.args;
        if pieces.is_some() {
            self.opaque(quote!(let _ = #call;));
        } else if name == "step_by" {
            self.opaque(quote!(__simd::nonzero_step(#arguments);));
        }
        *expr = Expr::MethodCall(call);
    }

    /// A statement that the front end passes over.
    fn opaque(&mut self, code: TokenStream) {
        self.operands.push(Stmt::Item(syn::Item::Verbatim(code)));
    }

    fn hoist(&mut self, operand: &mut Expr) {
        if !matches!(operand, Expr::Lit(_)) {
            let name = format_ident!("{LEAF}{}", self.inliner.operands, span = Span::call_site());
            self.inliner.operands += 1;
            let value = bare(operand);
            self.operands.push(parse_quote!(let #name = #value;));
            *operand = parse_quote!(#name);
        }
    }

    fn function(&mut self, function: &Expr) {
        let mut names = names_in(function.to_token_stream());
        match bare(function) {
            Expr::Closure(closure) => {
                let parameters: HashSet<_> = closure.inputs.iter().flat_map(Bindings::of).collect();
                names.retain(|name| !parameters.contains(name));
                let mut own = Captures::default();
                own.visit_expr(&closure.body);
                self.captures.0.extend(
                    own.0.into_iter().filter(|path| !parameters.iter().any(|it| *it == path[0])),
                );
                self.is_stale |= closure.capture.is_some()
                    && names.iter().any(|name| self.inliner.mutable.contains(name));
            }
            Expr::Path(_) => {
                self.is_stale |= names.iter().any(|name| self.inliner.mutable.contains(name));
            }
            _ => self.is_stale = true,
        }
        self.free.extend(names);
    }
}
