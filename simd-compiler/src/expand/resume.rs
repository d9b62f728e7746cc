//! A vectorised loop as Rust: its operands, its kernel, and then the user's own loop for the rest.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::chain::{Chain, Closures, Rebuilt, Role};
use super::render::Edits;
use super::terminal;
use crate::front::chain::{Adapter, Source};
use crate::front::legality::Plan;
use crate::front::site::Site;
use crate::front::tree::{CallableKind, Expr, Function, Kind, Syntax};

/// Gives the expression that runs a loop's kernels over a count and an output.
pub type Vector<'v> = &'v dyn Fn(&TokenStream, &TokenStream) -> TokenStream;

/// A chain that has been read, and the ways to run its kernels.
pub struct Run<'r> {
    pub chain: Chain<'r>,
    pub rebuilt: Rebuilt,
    pub role: Role,
    vector: Vector<'r>,
    /// See [`repeats_from`].
    repeats_from: Option<usize>,
    /// See [`ends_quietly`].
    ends_quietly: bool,
}

/// The code for a site, which begins with `prologue`.
///
/// It is one `match` on the operands, so their temporaries live as long as they did.
pub fn site(
    site: &Site,
    plans: &[Plan],
    edits: &Edits,
    prologue: TokenStream,
    vector: Vector,
) -> TokenStream {
    let Syntax::Expr(syntax) = site.expr.syntax else { unreachable!("sites are expressions") };
    let (function, peels) =
        (plans[0].context.function, plans.iter().any(|plan| plan.findings.peels));
    let (repeats_from, again) =
        (repeats_from(plans), plans.iter().any(|plan| plan.findings.crosses));
    let Some(source) = &site.source else {
        if let syn::Expr::MethodCall(call) = syntax {
            let kernels = vector(&quote!(::core::primitive::usize::MAX), &quote!());
            return terminal::retain(site.expr, call, &plans[0], edits, prologue, kernels);
        }
        let once = vector(&quote!(::core::primitive::usize::MAX), &quote!());
        let kernels = repeats_from.map_or(once.clone(), |least| repeated(&once, &quote!(), least));
        let repeat = while_loop(syntax, edits, [peels, again], kernels);
        return quote!(#prologue #repeat);
    };
    let mut chain = Chain::new(edits, function);
    let receiver = site
        .terminal
        .and_then(|terminal| terminal::early_receiver(terminal, site.expr, &mut chain));
    let role = terminal::role(site.terminal, source);
    let rebuilt = chain.read(source, role);
    let mut run = Run {
        chain,
        rebuilt,
        role,
        vector,
        repeats_from,
        ends_quietly: ends_quietly(source, function),
    };
    let body = match (syntax, site.terminal) {
        (syn::Expr::ForLoop(each), _) => {
            // A loop that peels takes its items from the leaves, which an iterator's owner would miss.
            let peels = peels && source.borrowed(&function.types).is_none();
            let peels = peels
                && !source.scans()
                && !source.may_overrun(function)
                && !source.owns_captures(function);
            run.for_loop(each, [peels, again], can_repeat(site.expr, function))
        }
        (syn::Expr::MethodCall(call), Some(terminal)) => {
            run.terminal(terminal, call, plans, receiver)
        }
        _ => unreachable!("a source belongs to a loop or a terminal"),
    };
    let Chain { operands, prologue: own, .. } = run.chain;
    let names = (0..operands.len()).map(|index| format_ident!("__operand{index}"));
    quote!(match (#(#operands,)*) { (#(mut #names,)*) => { #prologue #own #body } })
}

/// A kernel that has run out of room is called again, unless it ran fewer iterations than this.
fn repeats_from(plans: &[Plan]) -> Option<usize> {
    let least = if plans.iter().any(|plan| plan.kernel.runs_to_end) { 1 } else { 64 };
    plans.iter().any(|plan| plan.findings.repeats).then_some(least)
}

/// Runs `tile` and then `advance`, until a tile has fewer than `least` iterations. Gives their sum.
fn repeated(tile: &TokenStream, advance: &TokenStream, least: usize) -> TokenStream {
    quote!({
        let mut __all = 0usize;
        loop {
            let __done: ::core::primitive::usize = #tile;
            #advance
            __all += __done;
            if __done < #least { break __all; }
        }
    })
}

/// Whether nothing can tell if the user's chain is made and asked for an item, once it has none left.
fn ends_quietly(source: &Source, function: &Function) -> bool {
    let is_noticed = |part: &Source| match part {
        Source::Counter(_) | Source::Elements { .. } | Source::Pieces { .. } => false,
        Source::Zip(left, ..) => {
            left.may_have_effects(function) || left.borrowed(&function.types).is_some()
        }
        Source::Adapted {
            adapter: Adapter::Map(_) | Adapter::Filter(_) | Adapter::Copied, ..
        } => false,
        Source::Adapted { adapter, inner, .. } if adapter.is_positional() => {
            inner.may_have_effects(function)
        }
        _ => true,
    };
    // The chain would drop what such a closure holds.
    let owning = CallableKind::Closure { moves: true };
    !source.any(&is_noticed) && function.callables.iter().all(|it| it.kind != owning)
}

/// Whether a second copy of the code means the same. One of a `static`, which a macro may hold,
/// would be another variable.
fn can_repeat(expr: &Expr, function: &Function) -> bool {
    let is_item = |name: &Ident| name == "static" || name == "impl";
    !function.any_reached(expr, &|part| matches!(part.kind, Kind::Unsupported(..)))
        && !crate::front::identifiers(expr.to_token_stream()).iter().any(is_item)
}

impl Run<'_> {
    /// How many iterations a kernel may run.
    pub fn count(&self) -> TokenStream {
        self.chain.iterations(quote!(uniform))
    }

    /// An expression that runs the kernels on the leaves, and gives how many iterations they ran.
    pub fn kernels(&self) -> TokenStream {
        self.in_tiles(self.tile(&quote!()))
    }

    /// Likewise, as far as the leaves lie in memory as they are.
    pub fn tile(&self, output: &TokenStream) -> TokenStream {
        (self.vector)(&self.count(), output)
    }

    /// Runs `tile` for as long as it gets anywhere, if a cycle shows only some of its items at a time.
    pub fn in_tiles(&self, tile: TokenStream) -> TokenStream {
        let Chain { cycles, period, .. } = &self.chain;
        if cycles.is_empty() {
            return self
                .repeats_from
                .map_or(tile.clone(), |least| repeated(&tile, &self.chain.advance(), least));
        }
        let (left, advance, period) =
            (self.chain.iterations(quote!(remaining)), self.chain.advance(), *period as usize);
        quote!({
            let mut __all = 0usize;
            loop {
                let __wanted = ::core::primitive::usize::saturating_mul(#left, #period);
                if !(#(#cycles.show(__wanted))&&*) { break __all; }
                let __done: ::core::primitive::usize = #tile;
                if __done == 0 { break __all; }
                #advance
                __all += __done;
            }
        })
    }

    /// Defines `__done` by `kernels` where a variant runs and `condition` holds, and moves the
    /// operands past that many items.
    pub fn resumed(&self, condition: TokenStream, kernels: TokenStream) -> TokenStream {
        let Chain { setup, resume, .. } = &self.chain;
        quote! {
            let __done = if !__simd::is_scalar(__target) #condition {
                #setup
                let __done = #kernels;
                if __done != 0 { #resume }
                __done
            } else {
                0
            };
        }
    }

    /// Runs the kernels, and gives `result` if they ran every item. Otherwise `rest` goes on from there.
    ///
    /// A short row would notice the time that the user's iterator takes to find that it is empty.
    pub fn finished_or(&self, result: TokenStream, rest: &TokenStream) -> TokenStream {
        self.finished_by(self.kernels(), result, rest)
    }

    /// The same, with other code for the kernels.
    pub fn finished_by(
        &self,
        kernels: TokenStream,
        result: TokenStream,
        rest: &TokenStream,
    ) -> TokenStream {
        let all = self.chain.iterations(quote!(remaining));
        if !self.ends_quietly {
            let resumed = self.resumed(quote!(), kernels);
            return quote!(#resumed #rest);
        }
        let Chain { setup, resume, .. } = &self.chain;
        quote! {
            let __is_finished = !__simd::is_scalar(__target) && {
                #setup
                let __all = #all;
                let __done = #kernels;
                __done != 0 && { #resume __simd::is_all(__done, __all) }
            };
            if __is_finished { #result } else { #rest }
        }
    }

    /// Runs the kernels, and moves the leaves past the `__done` items that they ran.
    pub fn advanced(&self) -> TokenStream {
        let (kernels, advance) = (self.kernels(), self.chain.advance());
        let advance = self.repeats_from.is_none().then_some(advance);
        quote!(let __done = #kernels; #advance)
    }

    /// The chain over what `leaf` makes of each leaf's name.
    pub fn over(&self, leaf: impl Fn(&Ident) -> TokenStream) -> TokenStream {
        let leaves = self.chain.leaves();
        (self.rebuilt.over_leaves)(&|index| leaf(&leaves[index]), Closures::Takes)
    }

    /// The chain over references to the leaves, which may be made again.
    pub fn borrowed(&self) -> TokenStream {
        let leaves = self.chain.leaves();
        let leaf = |index: usize| {
            let leaf = &leaves[index];
            quote!(&mut #leaf)
        };
        (self.rebuilt.over_leaves)(&leaf, Closures::Borrows)
    }

    fn for_loop(
        &self,
        each: &syn::ExprForLoop,
        [peels, again]: [bool; 2],
        can_repeat: bool,
    ) -> TokenStream {
        let syn::ExprForLoop { label, for_token, pat, in_token, .. } = each;
        let (own, body) = (&self.rebuilt.own, self.chain.edits.block(&each.body));
        let original = quote!(#label #for_token #pat #in_token #own #body);
        if !peels {
            return self.finished_or(quote!(), &original);
        }
        let (setup, advanced, borrowed) = (&self.chain.setup, self.advanced(), self.borrowed());
        let peeled = quote! {
            #setup
            let mut __retry = <__simd::Retry as ::core::default::Default>::default();
            #label while let ::core::option::Option::Some(#pat) = {
                if !__simd::is_scalar(__target) && __retry.is_due() { #advanced __retry.note::<#again>(__done); }
                ::core::iter::Iterator::next(&mut #borrowed)
            } #body
        };
        if can_repeat {
            quote!(if __simd::is_scalar(__target) { #original } else { #peeled })
        } else {
            peeled
        }
    }
}

/// The variables of a `while` loop say how far it is, so the loop itself resumes.
fn while_loop(
    syntax: &syn::Expr,
    edits: &Edits,
    [peels, again]: [bool; 2],
    vector: TokenStream,
) -> TokenStream {
    let (label, condition, body) = match syntax {
        syn::Expr::While(repeat) => {
            (&repeat.label, Some(edits.expr(&repeat.cond)), edits.block(&repeat.body))
        }
        syn::Expr::Loop(repeat) => (&repeat.label, None, edits.block(&repeat.body)),
        _ => unreachable!("only `while` and `loop` have no source"),
    };
    let run = quote!(if __simd::is_scalar(__target) { 0 } else { #vector });
    let start = quote!(let mut __retry = <__simd::Retry as ::core::default::Default>::default(););
    let retry = quote!(if __retry.is_due() { __retry.note::<#again>(#run); });
    match (peels, condition) {
        (false, Some(condition)) => {
            quote!({ let _: ::core::primitive::usize = #run; #label while #condition #body })
        }
        (false, None) => quote!({ let _: ::core::primitive::usize = #run; #label loop #body }),
        (true, Some(condition)) => {
            quote!({ #start #label while { #retry true } && #condition #body })
        }
        (true, None) => quote!({ #start #label loop { #retry #body } }),
    }
}
