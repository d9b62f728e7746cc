//! Moves a chain that a `let` keeps to the place that consumes it, so that the loop shows its shape.
//!
//! Adapters are lazy, so only their operands must stay where they were written. Each gets a `let`
//! there. A chain stays as it is wherever a move might change what its closures mean.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use simd_source::words;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Stmt, parse_quote};

use super::bindings::Bindings;
use crate::front::chain::{self, Pieces};
use crate::front::guess::{Method, Owner};
use crate::front::items::Reader;
use crate::front::resolve::{is_same_name, is_standard_macro, names_in};
use crate::front::rivals::{Receiver, receiver};
use crate::front::{attributes_of, has_attribute, library};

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

fn mentions(name: &Ident, tokens: TokenStream) -> usize {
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

fn bare(mut expr: &Expr) -> &Expr {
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
struct Uses<'u> {
    name: &'u Ident,
    chain: &'u Expr,
    free: HashSet<Ident>,
    /// The captures that may be changed.
    captures: &'u [FieldPath],
    reader: &'u Reader,
    consumers: usize,
    /// The mentions of a variable of the same name, which the consuming loop's pattern binds.
    namesakes: usize,
    /// Whether later code could tell if the chain were dropped where it is used.
    outlives_use: bool,
    is_safe: bool,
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
const READING: [&str; 22] = [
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
type FieldPath = Vec<String>;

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
struct Captures(Vec<FieldPath>);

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
