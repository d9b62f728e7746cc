//! A vectorised loop as Rust: its leaves, its kernel, and then the user's own code for the rest.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::render::Edits;
use super::spell;
use crate::front::chain::{Adapter, Pieces, Ranking, Search, Source, Terminal};
use crate::front::legality::Plan;
use crate::front::site::Site;
use crate::front::tree::{Expr, Syntax};

/// A chain, taken apart.
struct Chain<'e> {
    edits: &'e Edits,
    /// What the user's chain evaluates, in order. They are bound to `__operand0` and so on.
    operands: Vec<TokenStream>,
    /// Makes the leaves, and applies the positional adapters to them.
    setup: TokenStream,
    leaves: usize,
    /// Never runs, but shows rustc what the user's calls return.
    checks: TokenStream,
}

/// Rebuilds a chain, given the code for each leaf.
type Rebuild = Box<dyn Fn(&dyn Fn(usize) -> TokenStream) -> TokenStream>;

/// The code for a site. `vector` gives the expression that runs kernels over a count and an output.
pub fn site(
    site: &Site,
    plans: &[Plan],
    edits: &Edits,
    vector: &dyn Fn(&TokenStream, &TokenStream) -> TokenStream,
) -> TokenStream {
    let Syntax::Expr(syntax) = site.expr.syntax else { unreachable!("sites are expressions") };
    let peels = plans.iter().any(|plan| plan.findings.peels);
    let Some(source) = &site.source else {
        return while_loop(
            syntax,
            edits,
            peels,
            vector(&quote!(::core::primitive::usize::MAX), &quote!()),
        );
    };
    let mut chain = Chain {
        edits,
        operands: Vec::new(),
        setup: TokenStream::new(),
        leaves: 0,
        checks: TokenStream::new(),
    };

    let rebuild = chain.source(source);
    let leaves: Vec<_> = (0..chain.leaves).map(spell::leaf).collect();
    let count = least(leaves.iter().map(|leaf| quote!(__simd::Leaf::uniform(&#leaf))));
    let run = |output: TokenStream| {
        let vector = vector(&count, &output);
        quote!(let __done = #vector;)
    };
    let advance = quote!(#(__simd::Leaf::advance(&mut #leaves, __done);)*);
    let (rest, borrowed) = (
        rebuild(&|index| leaves[index].to_token_stream()),
        rebuild(&|index| {
            let leaf = &leaves[index];
            quote!(&mut #leaf)
        }),
    );
    let body = match (syntax, site.terminal) {
        (syn::Expr::ForLoop(each), _) => {
            let (label, pat, body, run) =
                (&each.label, &each.pat, edits.block(&each.body), run(quote!()));
            match peels {
                false => quote!(#run #advance #label for #pat in #rest #body),
                true => quote! {
                    let mut __retry = <__simd::Retry as ::core::default::Default>::default();
                    #label while let ::core::option::Option::Some(#pat) = {
                        if __retry.is_due() { #run __retry.note(__done); #advance }
                        ::core::iter::Iterator::next(&mut #borrowed)
                    } #body
                },
            }
        }
        (syn::Expr::MethodCall(call), Some(terminal)) => {
            let with_winner = rebuild(&|index| {
                let leaf = &leaves[index];
                quote!(__simd::with_winner(#leaf, __winner, __done))
            });
            let ends =
                Ends { run: &run, advance, rest, borrowed, with_winner, count: count.clone() };
            chain.terminal(terminal, call, plans, ends)
        }
        _ => unreachable!("a source belongs to a loop or a terminal"),
    };
    let Chain { operands, setup, checks, .. } = chain;
    let (names, original) = (
        (0..operands.len()).map(|index| format_ident!("__operand{index}")),
        Edits::default().expr(syntax),
    );
    let checks = (!checks.is_empty())
        .then(|| quote!(#[allow(unreachable_code)] if false { __simd::never(); #checks }));
    quote! {
        if __simd::is_scalar(__target) { #original } else {
            use __simd::{AsSlice as _, AsVector as _};
            #checks
            match (#(#operands,)*) { (#(mut #names,)*) => { #setup #body } }
        }
    }
}

/// The variables of a `while` loop say how far it is, so the loop itself resumes.
fn while_loop(syntax: &syn::Expr, edits: &Edits, peels: bool, vector: TokenStream) -> TokenStream {
    let (label, condition, body) = match syntax {
        syn::Expr::While(repeat) => {
            (&repeat.label, Some(edits.expr(&repeat.cond)), edits.block(&repeat.body))
        }
        syn::Expr::Loop(repeat) => (&repeat.label, None, edits.block(&repeat.body)),
        _ => unreachable!("only `while` and `loop` have no source"),
    };
    let run = quote!(if __simd::is_scalar(__target) { 0 } else { #vector });
    let start = quote!(let mut __retry = <__simd::Retry as ::core::default::Default>::default(););
    let retry = quote!(if __retry.is_due() { __retry.note(#run); });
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

fn least(all: impl Iterator<Item = TokenStream>) -> TokenStream {
    all.reduce(|a, b| quote!(__simd::least(#a, #b))).unwrap_or_default()
}

fn shortest(leaves: &[syn::Ident]) -> TokenStream {
    least(leaves.iter().map(|leaf| quote!(__simd::Leaf::remaining(&#leaf))))
}

/// The pieces from which a terminal's code is made.
struct Ends<'e> {
    run: &'e dyn Fn(TokenStream) -> TokenStream,
    advance: TokenStream,
    rest: TokenStream,
    /// The chain over references to its leaves.
    borrowed: TokenStream,
    with_winner: TokenStream,
    count: TokenStream,
}

impl Chain<'_> {
    fn render(&self, expr: &Expr) -> TokenStream {
        match expr.syntax {
            Syntax::Expr(syntax) => self.edits.operand(syntax),
            Syntax::Other(tokens) => tokens.to_token_stream(),
        }
    }

    fn operand(&mut self, code: TokenStream) -> TokenStream {
        self.operands.push(code);
        format_ident!("__operand{}", self.operands.len() - 1).into_token_stream()
    }

    fn leaf(&mut self, code: TokenStream) -> Rebuild {
        let (index, name) = (self.leaves, spell::leaf(self.leaves));
        self.setup.extend(quote!(let mut #name = #code;));
        self.leaves += 1;
        Box::new(move |leaf| leaf(index))
    }

    fn check(&mut self, call: &Expr, ty: TokenStream) {
        let Syntax::Expr(call) = call.syntax else { return };
        let call = Edits::default().expr(call);
        self.checks.extend(quote_spanned!(spell::at(call.span())=> let _: #ty = #call;));
    }

    fn source(&mut self, source: &Source) -> Rebuild {
        match *source {
            Source::Counter(range) => {
                let code = self.render(range);
                let counter =
                    self.operand(quote_spanned!(spell::at(range.span())=> __simd::counter(#code)));
                self.leaf(counter)
            }
            Source::Elements { iterable, .. } => {
                let (code, span) = (self.render(iterable), spell::at(iterable.span()));
                let iterator = self
                    .operand(quote_spanned!(span=> ::core::iter::IntoIterator::into_iter(#code)));
                let iterator = iterator.into_iter().map(|mut token| {
                    token.set_span(span);
                    token
                });
                self.leaf(quote_spanned!(span=> __simd::elements(&mut #(#iterator)*)))
            }
            Source::Bytes { call, text } => {
                self.check(call, quote!(::core::str::Bytes<'_>));
                let code = self.render(text);
                let bytes =
                    self.operand(quote_spanned!(spell::at(text.span())=> __simd::bytes_of(&#code)));
                self.leaf(bytes)
            }
            Source::Pieces { kind, call, sequence, size } => {
                self.pieces(kind, call, sequence, size)
            }
            Source::Zip(ref left, ref right, _) => {
                let first = self.leaves;
                let pairs = zip(self.source(left), self.source(right));
                // Or else a closure would see an item that has no partner.
                if left.maps() {
                    self.level(first);
                }
                pairs
            }
            Source::Adapted { ref inner, adapter, call } => {
                let first = self.leaves;
                let inner = self.source(inner);
                self.adapt(inner, first, adapter, call)
            }
        }
    }

    fn pieces(&mut self, kind: Pieces, call: &Expr, sequence: &Expr, size: &Expr) -> Rebuild {
        let (span, slice, size) =
            (spell::at(call.span()), self.render(sequence), self.render(size));
        let (name, code) = match kind {
            Pieces::Windows => (
                "Windows".to_owned(),
                quote_spanned!(span=> __simd::windows(__simd::slice(&#slice), #size)),
            ),
            Pieces::Chunks { is_exact, is_mutable } => (
                format!(
                    "Chunks{}{}",
                    if is_exact { "Exact" } else { "" },
                    if is_mutable { "Mut" } else { "" }
                ),
                match is_mutable {
                    true => {
                        quote_spanned!(span=> __simd::chunks_mut(#slice.__simd_slice(), #size, #is_exact))
                    }
                    false => {
                        quote_spanned!(span=> __simd::chunks(__simd::slice(&#slice), #size, #is_exact))
                    }
                },
            ),
        };
        let name = format_ident!("{name}");
        self.check(call, quote!(::core::slice::#name<'_, _>));
        let cursor = self.operand(code);
        self.leaf(cursor)
    }

    /// Cuts the leaves from `first` on to the length of the shortest.
    fn level(&mut self, first: usize) {
        let leaves: Vec<_> = (first..self.leaves).map(spell::leaf).collect();
        if leaves.len() > 1 {
            let shortest = shortest(&leaves);
            self.setup.extend(quote!(let __shortest = #shortest; #(__simd::Leaf::truncate(&mut #leaves, __shortest);)*));
        }
    }

    /// `first` is the first leaf beneath the adapter.
    fn adapt(&mut self, inner: Rebuild, first: usize, adapter: Adapter, call: &Expr) -> Rebuild {
        let leaves: Vec<_> = (first..self.leaves).map(spell::leaf).collect();
        let (method, argument) = match adapter {
            Adapter::Skip(count) => (quote!(advance), self.render(count)),
            Adapter::Take(count) => (quote!(truncate), self.render(count)),
            Adapter::StepBy(step) => {
                let step = self.render(step);
                (quote!(thin), quote!(__simd::nonzero_step(#step)))
            }
            Adapter::Enumerate => {
                let shortest = shortest(&leaves);
                return zip(self.leaf(quote!(__simd::counter(0..#shortest))), inner);
            }
            Adapter::Rev => {
                self.level(first);
                self.setup.extend(quote!(#(__simd::Leaf::reverse(&mut #leaves);)*));
                return inner;
            }
            Adapter::Map(_) | Adapter::Filter(_) | Adapter::TakeWhile(_) | Adapter::Copied => {
                let Some(call) = call.method() else { return inner };
                let (name, arguments) = (
                    call.syntax.method.clone(),
                    Vec::from_iter(call.arguments.iter().map(|it| self.render(it))),
                );
                return Box::new(move |leaf| {
                    let inner = inner(leaf);
                    quote!(::core::iter::Iterator::#name(#inner, #(#arguments),*))
                });
            }
        };
        let argument = self.operand(argument);
        self.setup.extend(quote!(#(__simd::Leaf::#method(&mut #leaves, #argument);)*));
        inner
    }

    fn terminal(
        &mut self,
        terminal: Terminal,
        call: &syn::ExprMethodCall,
        plans: &[Plan],
        ends: Ends,
    ) -> TokenStream {
        let Ends { run, advance, rest, borrowed, with_winner, count } = ends;
        let (name, iterator) = (&call.method, quote!(::core::iter::Iterator));
        let function = call.args.last().map(|function| self.edits.operand(function));
        let plain = run(quote!());
        let fold =
            |step: &TokenStream| quote!(#plain #advance #iterator::fold(#rest, __total, #step));
        let reduce = |step: TokenStream| {
            let fold = fold(&step);
            quote! {
                let __first = #iterator::next(&mut #borrowed);
                match __first {
                    ::core::option::Option::Some(mut __total) => ::core::option::Option::Some({ #fold }),
                    ::core::option::Option::None => ::core::option::Option::None,
                }
            }
        };
        match terminal {
            Terminal::Sum | Terminal::Product => {
                // The standard library's own start, which is -0.0 for a sum of floats.
                let context = &plans[0].context;
                let ty = plans[0]
                    .outcome
                    .total
                    .map(|ty| spell::ty(&context.function.types, context.candidates, ty));
                let start =
                    quote!(let mut __total: #ty = #iterator::#name(::core::iter::empty::<#ty>()););
                let rest =
                    quote!(#iterator::map(#rest, |__item| *__simd::read::<#ty, _, _>(&__item)));
                quote!(#start #plain #advance #iterator::#name::<#ty>(#iterator::chain(::core::iter::once(__total), #rest)))
            }
            Terminal::Count => {
                quote!(let mut __total = 0usize; #plain #advance __total + #iterator::count(#rest))
            }
            Terminal::Fold { start, .. } => {
                let start = self.render(start);
                let (start, fold) = (self.operand(start), fold(&function.unwrap_or_default()));
                quote!(let mut __total = #start; #fold)
            }
            Terminal::Reduce(_) => reduce(function.unwrap_or_default()),
            Terminal::Extreme { by: Ranking::Itself, .. }
                if plans.iter().all(|plan| plan.outcome.winner.is_none()) =>
            {
                reduce(quote!(::core::cmp::Ord::#name))
            }
            Terminal::Extreme { .. } => {
                quote!(let mut __winner = 0; #plain #iterator::#name(#with_winner, #function))
            }
            Terminal::ForEach(_) => quote!(#plain #advance #iterator::for_each(#rest, #function)),
            Terminal::Search { kind, .. } => {
                let receiver = Edits::default().operand(&call.receiver);
                self.checks.extend(quote_spanned! {spell::at(name.span())=> {
                    trait __Decoy: ::core::marker::Sized { fn #name(self) -> __simd::Decoy { __simd::Decoy } }
                    impl<T> __Decoy for T {}
                    let _: __simd::Decoy = (#receiver).#name();
                }});
                let found = quote!(#iterator::#name(&mut #rest, #function));
                let passed =
                    if plans[0].outcome.counts_items { quote!(__total) } else { quote!(__done) };
                let (start, found) = match kind {
                    Search::Position => (
                        quote!(let mut __total = 0usize;),
                        quote!(#found.map(|__position| __position + #passed)),
                    ),
                    _ => (quote!(), found),
                };
                quote!(#start #plain #advance let __found = #found; __found)
            }
            Terminal::Collect | Terminal::Extend { .. } => {
                let (start, vector, result) = match terminal {
                    Terminal::Extend { vector } => {
                        // It is borrowed last, since the chain's operands may read it.
                        let (span, vector) = (spell::at(vector.span()), self.render(vector));
                        let vector = self.operand(quote_spanned!(span=> #vector.__simd_vector()));
                        (quote!(), quote!(&mut *#vector), quote!())
                    }
                    _ => (
                        quote!(let mut __new = __simd::Vec::with_capacity(#count);),
                        quote!(&mut __new),
                        quote_spanned!(spell::at(name.span())=> __simd::Collected::from_vec(__new)),
                    ),
                };
                let run = run(quote!(__simd::Memory::spare(#vector, __count)));
                // The kernel has stored that many elements in the room that was reserved.
                quote! {
                    #start #run #advance
                    unsafe { __simd::grow(#vector, __done) };
                    ::core::iter::Extend::extend(#vector, #rest);
                    #result
                }
            }
        }
    }
}

fn zip(left: Rebuild, right: Rebuild) -> Rebuild {
    Box::new(move |leaf| {
        let (left, right) = (left(leaf), right(leaf));
        quote!(::core::iter::zip(#left, #right))
    })
}
