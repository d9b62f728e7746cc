//! The call that ends a chain, once a kernel has run its first items.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::chain::{Chain, Role, with_operands};
use super::render::Edits;
use super::resume::Run;
use super::{checks, spell};
use crate::front::Type;
use crate::front::chain::{self, Ranking, Search, Source, Terminal};
use crate::front::items::Meaning;
use crate::front::legality::Plan;
use crate::front::tree::{Expr, Kind};

/// How a `for` loop, or else this terminal, uses its source.
pub fn role(terminal: Option<Terminal>, source: &Source) -> Role {
    match (terminal, source) {
        (None | Some(Terminal::Extend { .. }), _) => Role::Iterable,
        (
            Some(Terminal::Search { .. }),
            Source::Counter(iterator) | Source::Elements { iterable: iterator, .. },
        ) if matches!(iterator.kind, Kind::Variable(_) | Kind::Field(..) | Kind::Deref(_)) => {
            Role::Borrowed
        }
        _ => Role::Receiver,
    }
}

/// Borrows the receiver of `extend` before the chain's operands, unless the order cannot matter.
/// Then it is borrowed last, since they may read it.
pub fn early_receiver(terminal: Terminal, call: &Expr, chain: &mut Chain) -> Option<Ident> {
    let Terminal::Extend { vector } = terminal else { return None };
    let can_wait = is_path(vector)
        || call.children().into_iter().all(|it| is_quiet(it, std::ptr::eq(it, vector)));
    (!can_wait).then(|| receiver(vector, chain))
}

fn receiver(vector: &Expr, chain: &mut Chain) -> Ident {
    let (span, vector) = (spell::at(vector.span()), chain.render(vector));
    chain.operand(quote_spanned!(span=> #vector.__simd_receiver()))
}

/// `retain`, whose `kernels` move the elements that they keep to the front of `__vector`.
pub fn retain(
    site: &Expr,
    call: &syn::ExprMethodCall,
    plan: &Plan,
    edits: &Edits,
    prologue: TokenStream,
    kernels: TokenStream,
) -> TokenStream {
    let (types, vector) = (&plan.context.function.types, site.method().map(|it| &it.receiver));
    let Some(&Type::Sequence(element, _)) = vector.map(|vector| &types[vector.ty]) else {
        unreachable!("only a sequence retains")
    };
    let element = spell::ty(types, plan.context.candidates, element);
    let (receiver, test) = (edits.operand(&call.receiver), edits.expr(&call.args[0]));
    let receiver = quote_spanned!(spell::at(call.receiver.span())=> #receiver.__simd_receiver());
    let original = with_operands(call, &quote!(__operand), &test);
    quote!(match #receiver { __operand => {
        #prologue
        let __runs = !__simd::is_scalar(__target) && __simd::is_standard(__simd::owner_method!(
            Extend, *__operand, retain[&self](impl ::core::marker::Sized = |_: &#element| true)));
        match __simd::Growing(&mut *__operand).vector() {
            ::core::option::Option::Some(mut __room) if __runs => {
                let (__vector, mut __total): (&mut [#element], _) = (__room.elements(), 0usize);
                let __done = #kernels;
                __room.retain_after(__total, __done, #test)
            }
            _ => #original,
        }
    } })
}

fn is_path(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Field(base, _) | Kind::Deref(base) => is_path(base),
        _ => expr.is_inert(),
    }
}

/// Whether evaluating it changes nothing, and panics only by an index if that is allowed.
fn is_quiet(expr: &Expr, may_index: bool) -> bool {
    let is_own_part_quiet = match &expr.kind {
        Kind::Index(..) => may_index,
        Kind::Method(call) => {
            chain::is_adapter(&call.name)
                || matches!(call.name.as_str(), "iter" | "iter_mut" | "len")
        }
        Kind::Binary(..)
        | Kind::Borrow(_)
        | Kind::Callable(_)
        | Kind::Cast(..)
        | Kind::Constant(_)
        | Kind::Deref(_)
        | Kind::Field(..)
        | Kind::Range { .. } => true,
        _ => expr.is_inert(),
    };
    is_own_part_quiet && expr.children().into_iter().all(|part| is_quiet(part, may_index))
}

impl Run<'_> {
    /// `receiver` is the operand that [`early_receiver`] made.
    pub fn terminal(
        &mut self,
        terminal: Terminal,
        call: &syn::ExprMethodCall,
        plans: &[Plan],
        early: Option<Ident>,
    ) -> TokenStream {
        let own = self.rebuilt.own.clone();
        let function = call.args.last().map(|it| self.chain.edits.expr(it)).unwrap_or_default();
        let finish = |arguments: &TokenStream| with_operands(call, &own, arguments);
        let resumed = self.resumed(quote!(), self.kernels());
        match terminal {
            Terminal::Sum | Terminal::Product => self.total(call, plans),
            Terminal::Count => {
                let rest = finish(&quote!());
                let total = self.finished_or(quote!(__total), &quote!(__total + #rest));
                quote!(let mut __total = 0usize; #total)
            }
            Terminal::TryFold { start, .. } => {
                let start = self.chain.operand(self.chain.render(start));
                let rest = finish(&quote!(__total, #function));
                quote!(let mut __total = #start; #resumed #rest)
            }
            Terminal::Fold { start, .. } => {
                let start = self.chain.operand(self.chain.render(start));
                let rest = finish(&quote!(__total, #function));
                let total = self.finished_or(quote!(__total), &rest);
                quote!(let mut __total = #start; #total)
            }
            Terminal::ForEach(_) => self.finished_or(quote!(), &finish(&function)),
            Terminal::Reduce(_) => self.on_leaves(finish(&function), self.reduce(&function)),
            Terminal::Extreme { by, .. } => {
                let name = &call.method;
                let is_reduction = matches!(by, Ranking::Itself)
                    && plans.iter().all(|plan| plan.outcome.winner.is_none());
                let vector = if is_reduction {
                    self.reduce(&quote!(::core::cmp::Ord::#name))
                } else {
                    let kernels = self.kernels();
                    let items =
                        self.over(|leaf| quote!(__simd::with_winner(#leaf, __winner, __done)));
                    quote!(let mut __winner = 0; let __done = #kernels; ::core::iter::Iterator::#name(#items, #function))
                };
                self.on_leaves(finish(&function), vector)
            }
            Terminal::Search { kind, .. } => {
                let (rest, binding) = match self.role {
                    Role::Borrowed => (own, quote!()),
                    _ => (quote!(__rest), quote!(let mut __rest = #own;)),
                };
                let (name, found) = (&call.method, with_operands(call, &rest, &function));
                let decoy = Ident::new(&name.to_string(), spell::at(name.span()));
                let check = checks::require_standard(
                    quote!(__simd::search_method!(#rest, #decoy)),
                    name.span(),
                );
                let passed = if plans[0].outcome.counts_items {
                    quote!(__total)
                } else {
                    self.chain.items(quote!(__done))
                };
                let offset = (kind == Search::Position && name != "rposition")
                    .then(|| quote!(.map(|__position| __position + #passed)));
                quote!(let mut __total = 0usize; #resumed #binding #check let __found = #found; __found #offset)
            }
            Terminal::Retain(_) => unreachable!("`retain` has no chain"),
            Terminal::Collect => {
                let (count, filled) =
                    (self.chain.items(self.count()), self.filled(&quote!(&mut __new)));
                let kernels = match plans[0].outcome.pushes_items {
                    true => self.pushed(&quote!(&mut __new)),
                    false => quote!({ __new = __simd::Vec::with_capacity(#count); #filled }),
                };
                let written = call.turbofish.as_ref().map_or(quote!(_), |list| {
                    let types = &list.args;
                    quote!(#types)
                });
                // A `Vec` that may grow lives in memory, and its copy would wait for the stores to it.
                let all = self.finished_by(
                    kernels,
                    quote!(__new),
                    &quote!(__simd::appended(__new, #own)),
                );
                let result = quote_spanned!(spell::at(call.method.span())=> <#written as __simd::Collected<_>>::from_vec(__new));
                quote!(let mut __new = __simd::Vec::new(); let __new = { #all }; #result)
            }
            Terminal::Extend { vector } => {
                let operand = early.unwrap_or_else(|| receiver(vector, &mut self.chain));
                let context = &plans[0].context;
                let Type::Sequence(element, _) = context.function.types[vector.ty] else {
                    unreachable!("only a sequence is extended")
                };
                let element = spell::ty(&context.function.types, context.candidates, element);
                let is_standard = quote! {
                    && __simd::is_standard(__simd::owner_method!(Extend, *#operand, extend[&self](impl ::core::marker::Sized = ::core::iter::empty::<#element>())))
                };
                let (span, filled) =
                    (spell::at(vector.span()), self.filled(&quote!(&mut *__vector)));
                let vector = quote_spanned!(span=> #operand.__simd_vector());
                let kernels = match plans[0].outcome.pushes_items {
                    true => self.pushed(&vector),
                    false => quote!({ let __vector = #vector; #filled }),
                };
                let resumed = self.resumed(is_standard, kernels);
                let rest = with_operands(call, &quote!(#operand), &own);
                quote!(#resumed #rest)
            }
        }
    }

    /// Runs kernels that push onto a `Vec` themselves.
    fn pushed(&self, vector: &TokenStream) -> TokenStream {
        let kernels = self.kernels();
        quote!({ let __vector = #vector; #kernels })
    }

    /// Runs the kernels into the spare room of a `Vec`, and gives how many items they ran.
    fn filled(&self, vector: &TokenStream) -> TokenStream {
        let [room, stored] = [quote!(__count), quote!(__done)].map(|count| self.chain.items(count));
        let kernels = self.tile(&quote!(__simd::Memory::spare(#vector, #room)));
        // The kernel has stored that many whole elements in the room that was reserved.
        self.in_tiles(
            quote!({ let __done = #kernels; unsafe { __simd::grow(#vector, #stored) }; __done }),
        )
    }

    /// `sum` or `product`, from the standard library's own start, which is -0.0 for a sum of floats.
    fn total(&self, call: &syn::ExprMethodCall, plans: &[Plan]) -> TokenStream {
        let (context, own, name) = (&plans[0].context, &self.rebuilt.own, &call.method);
        let (types, iterator, kernels) =
            (&context.function.types, quote!(::core::iter::Iterator), self.kernels());
        let Some(total) = plans[0].outcome.total else { unreachable!("a sum has a total") };
        let ty = spell::ty(types, context.candidates, total);
        let meanings = context.function.meanings.values();
        let sum = meanings
            .filter_map(|it| {
                if let Meaning::Sum(_, sum, by_value) = *it { Some((sum, by_value)) } else { None }
            })
            .find(|it| it.0 == total);
        if let Some((_, takes_values)) = sum {
            // The type's `Sum` has been read, and is this fold.
            let item = if takes_values { quote!(#ty) } else { quote!(&#ty) };
            let resumed = self.resumed(quote!(), quote!({ let mut __total: #ty = #iterator::sum(::core::iter::empty::<#item>()); let __done = #kernels; __partial = ::core::option::Option::Some(__total); __done }));
            let plain = with_operands(call, &quote!(__rest), &quote!());
            return quote! {
                let mut __partial = ::core::option::Option::None;
                #resumed
                let __rest = #own;
                match __partial {
                    ::core::option::Option::Some(__total) if __done != 0 => #iterator::fold(__rest, __total, |__total, __item| __total + *__simd::read::<#ty, _, _>(&__item)),
                    _ => #plain,
                }
            };
        }
        let Type::Candidate(index) = types[total] else {
            let rest = quote!(#iterator::map(#own, |__item| *__simd::read::<#ty, _, _>(&__item)));
            let joined = quote!(#iterator::#name::<#ty>(#iterator::chain(::core::iter::once(__total), #rest)));
            let total = self.finished_or(quote!(__total), &joined);
            let written = call.turbofish.iter().flat_map(|list| &list.args);
            let checks = written
                .filter(|it| !matches!(it, syn::GenericArgument::Type(syn::Type::Infer(_))))
                .map(|it| quote_spanned!(spell::at(it.span())=> __simd::same_type::<#it, #ty>();));
            return quote!(#(#checks)* let mut __total: #ty = #iterator::#name(::core::iter::empty::<#ty>()); #total);
        };
        // A type that is not listed may have a `Sum` of the user's, which must be called just once. The
        // bounds need not allow a copy, nor a sum of values, so ours is that of the listed type.
        let listed = Vec::from_iter(context.candidates.all[index].types.iter().map(|it| it.path()));
        let of = |terms: TokenStream| {
            let each = listed.iter().map(|own| quote! {
                if __simd::is_same_type::<#ty, #own>() {
                    let __terms: [&#ty; _] = [#terms];
                    let __terms = #iterator::map(::core::iter::IntoIterator::into_iter(__terms), |__term| __simd::retype::<#ty, #own, #own>(__term));
                    __simd::retype::<#own, #ty, #own>(&#iterator::#name::<#own>(__terms))
                }
            });
            quote!(#(#each else)* { __simd::no_kernel() })
        };
        let (start, step) =
            (of(quote!()), of(quote!(&__total, __simd::read::<#ty, _, _>(&__item))));
        let resumed = self.resumed(
            quote!(&& (#(__simd::is_same_type::<#ty, #listed>())||*)),
            quote!({ let mut __total: #ty = #start; let __done = #kernels; __partial = ::core::option::Option::Some(__total); __done }),
        );
        let plain = with_operands(call, &quote!(__rest), &quote!());
        quote! {
            let mut __partial = ::core::option::Option::None;
            #resumed
            let __rest = #own;
            match __partial {
                ::core::option::Option::Some(__total) => #iterator::fold(__rest, __total, |__total: #ty, __item| #step),
                ::core::option::Option::None => #plain,
            }
        }
    }

    /// A fold that starts from the first item.
    fn reduce(&self, step: &TokenStream) -> TokenStream {
        let (borrowed, rest) = (self.borrowed(), self.over(|leaf| quote!(#leaf)));
        let advanced = self.advanced();
        quote! {
            let __first = ::core::iter::Iterator::next(&mut #borrowed);
            match __first {
                ::core::option::Option::Some(mut __total) => {
                    #advanced
                    ::core::option::Option::Some(::core::iter::Iterator::fold(#rest, __total, #step))
                }
                ::core::option::Option::None => ::core::option::Option::None,
            }
        }
    }

    /// Either the user's whole chain, or `vector`, in which the leaves yield the items. Whether a
    /// `zip` makes an item that has no partner depends on the types of its sides.
    fn on_leaves(&self, original: TokenStream, vector: TokenStream) -> TokenStream {
        let Chain { setup, overruns, .. } = &self.chain;
        quote!(#setup if __simd::is_scalar(__target) #(|| #overruns)* { #original } else { #vector })
    }
}
