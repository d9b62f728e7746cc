//! The user's chain, taken apart at its operands and put together again.
//!
//! The operands are evaluated once, where and when the user's code would. A kernel reads leaves that
//! are made from them. Then the operands move past the items that it ran, and the user's own calls
//! make the chain from them.

use proc_macro2::{Delimiter, Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::render::Edits;
use super::{checks, spell};
use crate::front::chain::{Adapter, Pieces, Source, is_borrowed, is_from_back};
use crate::front::guess::Method;
use crate::front::tree::{Expr, Function, Kind, Syntax};

pub struct Chain<'e> {
    pub edits: &'e Edits,
    function: &'e Function<'e>,
    /// What the user's chain evaluates, in order. They are bound to `__operand0` and so on.
    pub operands: Vec<TokenStream>,
    /// Declarations, and checks for rustc alone.
    pub prologue: TokenStream,
    /// Makes the leaves, and applies the positional adapters to them.
    pub setup: TokenStream,
    /// Moves the operands past `__done` items.
    pub resume: TokenStream,
    /// Conditions under which a `zip` makes an item with effects, and drops it.
    pub overruns: Vec<TokenStream>,
    /// The leaves that are cycles.
    pub cycles: Vec<Ident>,
    /// How many items of the whole chain an iteration takes.
    pub period: u64,
    /// Likewise, of each leaf.
    shares: Vec<u64>,
    /// Likewise, of the part that is being read.
    share: u64,
    leaves: usize,
    names: usize,
}

/// Makes a chain from the code for each leaf.
pub type OverLeaves = Box<dyn Fn(&dyn Fn(usize) -> TokenStream, Closures) -> TokenStream>;

/// What a chain over the leaves does with the user's closures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Closures {
    Takes,
    /// A later chain takes them.
    Borrows,
}

pub struct Rebuilt {
    /// The user's calls, on the operands.
    pub own: TokenStream,
    /// The same items, for a loop that goes back and forth between its kernel and the user's code.
    pub over_leaves: OverLeaves,
}

/// How a part of a chain is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// As the receiver of a method, which must be an iterator itself.
    Receiver,
    /// As anything that `IntoIterator` takes.
    Iterable,
    /// As the receiver of a search, which leaves the iterator where it is for later use.
    Borrowed,
}

/// The items of a part of a chain that a kernel has run.
#[derive(Clone)]
struct Passed {
    count: TokenStream,
    is_from_back: bool,
}

impl<'e> Chain<'e> {
    pub fn new(edits: &'e Edits, function: &'e Function<'e>) -> Self {
        Self {
            edits,
            function,
            operands: Vec::new(),
            prologue: TokenStream::new(),
            setup: TokenStream::new(),
            resume: TokenStream::new(),
            overruns: Vec::new(),
            cycles: Vec::new(),
            period: 1,
            shares: Vec::new(),
            share: 1,
            leaves: 0,
            names: 0,
        }
    }

    pub fn read(&mut self, source: &Source, role: Role) -> Rebuilt {
        self.period = source.period(self.function);
        self.share = self.period;
        self.source(
            source,
            role,
            &Passed { count: self.items(quote!(__done)), is_from_back: false },
        )
    }

    /// How many items this many iterations take.
    pub fn items(&self, iterations: TokenStream) -> TokenStream {
        times(iterations, self.period)
    }

    /// How many iterations the leaves allow, by this method of each.
    pub fn iterations(&self, method: TokenStream) -> TokenStream {
        let of_leaf =
            |(leaf, &share): (Ident, _)| whole(quote!(__simd::Leaf::#method(&#leaf)), share);
        let most =
            (self.period > 1).then(|| whole(quote!(::core::primitive::usize::MAX), self.period));
        least(self.leaves().into_iter().zip(&self.shares).map(of_leaf).chain(most))
    }

    /// Moves the leaves past `__done` iterations.
    pub fn advance(&self) -> TokenStream {
        let (leaves, counts) =
            (self.leaves(), self.shares.iter().map(|&share| times(quote!(__done), share)));
        quote!(#(__simd::Leaf::advance(&mut #leaves, #counts);)*)
    }

    /// How many items of the part that is being read come from each item of a leaf.
    fn yields(&self, leaf: usize) -> u64 {
        self.share / self.shares[leaf]
    }

    /// How many items the leaves from `first` on have together.
    fn shortest(&self, first: usize) -> TokenStream {
        least((first..self.leaves).map(|index| {
            let leaf = spell::leaf(index);
            times(quote!(__simd::Leaf::remaining(&#leaf)), self.yields(index))
        }))
    }

    pub fn leaves(&self) -> Vec<Ident> {
        self.leaves_from(0)
    }

    fn leaves_from(&self, first: usize) -> Vec<Ident> {
        (first..self.leaves).map(spell::leaf).collect()
    }

    pub fn render(&self, expr: &Expr) -> TokenStream {
        match expr.syntax {
            Syntax::Expr(syntax) => self.edits.operand(syntax),
            Syntax::Other(tokens) => tokens.to_token_stream(),
        }
    }

    pub fn operand(&mut self, code: TokenStream) -> Ident {
        self.operands.push(code);
        format_ident!("__operand{}", self.operands.len() - 1)
    }

    fn name(&mut self, stem: &str) -> Ident {
        self.names += 1;
        format_ident!("__{stem}{}", self.names)
    }

    fn leaf(&mut self, code: TokenStream) -> OverLeaves {
        let (index, name) = (self.leaves, spell::leaf(self.leaves));
        self.setup.extend(quote!(let mut #name = #code;));
        self.leaves += 1;
        self.shares.push(self.share);
        Box::new(move |leaf, _| leaf(index))
    }

    /// Notes how many items the leaves from `first` on have together, as things stand.
    fn measure(&mut self, name: &Ident, first: usize) {
        let shortest = self.shortest(first);
        self.setup.extend(quote!(let #name = #shortest;));
    }

    fn pass(&mut self, iterator: &impl ToTokens, Passed { count, is_from_back }: &Passed) {
        let pass = if *is_from_back { quote!(pass_back) } else { quote!(pass_front) };
        self.resume.extend(quote!(__simd::#pass(&mut #iterator, #count);));
    }

    /// Makes an operand of the user's iterator. Gives its place, and that again with the user's span.
    fn iterator(&mut self, expr: &Expr, role: Role) -> [TokenStream; 2] {
        let (code, span) = (self.render(expr), spell::at(expr.span()));
        let name = self.operand(match role {
            Role::Receiver => code,
            Role::Iterable => quote_spanned!(span=> ::core::iter::IntoIterator::into_iter(#code)),
            Role::Borrowed => quote_spanned!(span=> #code.__simd_receiver()),
        });
        let located = Ident::new(&name.to_string(), span);
        [name, located].map(|it| if role == Role::Borrowed { quote!((*#it)) } else { quote!(#it) })
    }

    fn source(&mut self, source: &Source, role: Role, passed: &Passed) -> Rebuilt {
        match *source {
            Source::Counter(range) => {
                let span = spell::at(range.span());
                let [range, located] = self.iterator(range, role);
                let over_leaves = self.leaf(quote_spanned!(span=> __simd::counter(&#located)));
                match passed {
                    Passed { count, is_from_back: false } => {
                        self.resume.extend(quote!(__simd::pass_range(&mut #range, #count);));
                    }
                    _ => self.pass(&range, passed),
                }
                Rebuilt { own: range, over_leaves }
            }
            Source::Elements { iterable, .. } => {
                let span = spell::at(iterable.span());
                let [iterator, mut located] = self.iterator(iterable, role);
                if is_borrowed(iterable, &self.function.types) {
                    located = quote_spanned!(span=> *#located);
                }
                // Either the leaf or the iterator yields the items, and the kernel comes first.
                let over_leaves =
                    self.leaf(quote_spanned!(span=> unsafe { __simd::elements(&mut #located) }));
                self.pass(&iterator, passed);
                Rebuilt { own: iterator, over_leaves }
            }
            Source::Repeat(_) => unreachable!("only an inner chain may repeat"),
            Source::Flat { call, rows } => {
                let (span, iterator) = (spell::at(rows.span()), self.operand(self.render(rows)));
                let (located, length) =
                    (Ident::new(&iterator.to_string(), span), self.name("length"));
                // Either the leaf or the iterator yields the items, and the kernel comes first.
                self.setup.extend(quote_spanned!(span=> let (__rows, #length) = unsafe { __simd::elements(&mut #located) }.flattened();));
                let (over_leaves, count) = (self.leaf(quote!(__rows)), &passed.count);
                self.pass(&iterator, &Passed { count: quote!(#count / #length), ..*passed });
                let rest = Passed { count: quote!(#count % #length), ..*passed };
                let own = self.called(call, &quote!(#iterator), &quote!());
                Rebuilt { own: self.moved_on(own, &rest), over_leaves }
            }
            Source::Bytes { call, text } => {
                let (span, code) = (spell::at(call.span()), self.render(text));
                let operand = self.operand(quote_spanned!(span=> #code.__simd_text()));
                let over_leaves = self.leaf(quote!(__simd::bytes_of(#operand)));
                self.of_slice(call, quote!(#operand), quote!(), over_leaves, passed)
            }
            Source::Pieces { kind, call, sequence, size } => {
                self.pieces(kind, call, [sequence, size], passed)
            }
            Source::Zip(ref left, ref right, call) => self.zip([left, right], call, passed),
            Source::Adapted { ref inner, adapter, call } => {
                self.adapt(inner, adapter, call, passed)
            }
        }
    }

    fn pieces(
        &mut self,
        kind: Pieces,
        call: &Expr,
        operands: [&Expr; 2],
        passed: &Passed,
    ) -> Rebuilt {
        let (span, [slice, size]) = (spell::at(call.span()), operands.map(|it| self.render(it)));
        let take = match kind {
            Pieces::Chunks { is_mutable: true, .. } => quote_spanned!(span=> __simd_pieces_mut),
            _ => quote_spanned!(span=> __simd_pieces),
        };
        // A size of zero panics before any later operand is evaluated.
        let check = self.called(call, &quote!(__pieces.0), &quote!(__pieces.1));
        let operand = self.operand(quote! {
            match #slice.#take(#size) { __pieces => { let _ = #check; __pieces } }
        });
        let over_leaves = self.leaf(match kind {
            Pieces::Windows => quote!(__simd::windows(#operand.0, #operand.1)),
            Pieces::Chunks { is_exact, is_mutable: false } => {
                quote!(__simd::chunks(#operand.0, #operand.1, #is_exact))
            }
            // Either the leaf or the slice yields the items, and the kernel comes first.
            Pieces::Chunks { is_exact, is_mutable: true } => {
                quote!(unsafe { __simd::chunks_mut(&mut #operand.0, #operand.1, #is_exact) })
            }
        });
        self.of_slice(call, quote!(#operand.0), quote!(#operand.1), over_leaves, passed)
    }

    /// The user's `call`, on the slice or the string that its receiver is or holds.
    fn of_slice(
        &mut self,
        call: &Expr,
        slice: TokenStream,
        arguments: TokenStream,
        over_leaves: OverLeaves,
        passed: &Passed,
    ) -> Rebuilt {
        let Some(method) = call.method() else { unreachable!("pieces come from methods") };
        let (receiver, name) =
            (Edits::default().operand(&method.syntax.receiver), &method.syntax.method);
        let probe = checks::slice_method(
            &Method::of_slice(&method.name, method.arguments.len()),
            &receiver,
        );
        self.prologue.extend(checks::require_standard(probe, name.span()));
        let made = self.called(call, &slice, &arguments);
        Rebuilt { own: self.moved_on(made, passed), over_leaves }
    }

    /// The iterator that `made` makes once the kernel has run, moved past some items.
    fn moved_on(&mut self, made: TokenStream, passed: &Passed) -> TokenStream {
        let (count, pass) = (self.name("passed"), self.name("iterator"));
        self.prologue.extend(quote!(let mut #count = 0usize;));
        let amount = &passed.count;
        self.resume.extend(quote!(#count = #amount;));
        let outer = std::mem::take(&mut self.resume);
        self.pass(&pass, &Passed { count: quote!(#count), ..*passed });
        let moves = std::mem::replace(&mut self.resume, outer);
        quote!(({ let mut #pass = #made; #moves #pass }))
    }

    /// The user's method call, with another receiver and other arguments.
    fn called(&self, call: &Expr, receiver: &TokenStream, arguments: &TokenStream) -> TokenStream {
        let Some(call) = call.method() else { unreachable!("adapters are methods") };
        with_operands(call.syntax, receiver, arguments)
    }

    fn zip(&mut self, sides: [&Source; 2], call: &Expr, passed: &Passed) -> Rebuilt {
        let lengths = [self.name("length"), self.name("length")];
        let is_method = call.method().is_some();
        let may_overrun = sides[0].may_have_effects(self.function);
        let [left, right] = [0, 1].map(|side| {
            let (first, count, [own, other]) =
                (self.leaves, &passed.count, [&lengths[side], &lengths[1 - side]]);
            // From the back, the longer side first loses the items that have no partner.
            let count = match passed.is_from_back {
                true => quote!(#own.saturating_sub(#other).saturating_add(#count)),
                false => count.clone(),
            };
            let role = if is_method && side == 0 { Role::Receiver } else { Role::Iterable };
            let rebuilt = self.source(sides[side], role, &Passed { count, ..*passed });
            if passed.is_from_back || may_overrun {
                self.measure(own, first);
            }
            rebuilt
        });
        let [ours, theirs] = &lengths;
        self.overruns.extend(may_overrun.then(|| quote!(#ours > #theirs)));
        let own = match &call.kind {
            Kind::Call(function, _) => {
                let (left, right) = (&left.own, &right.own);
                quote!(#function(#left, #right))
            }
            _ => self.called(call, &left.own, &right.own),
        };
        Rebuilt { own, over_leaves: zipped(left.over_leaves, right.over_leaves) }
    }

    fn adapt(&mut self, inner: &Source, adapter: Adapter, call: &Expr, passed: &Passed) -> Rebuilt {
        let (first, count) = (self.leaves, &passed.count);
        // A step or a count is evaluated after the operands beneath it, which `resume` may not wait for.
        let early = self.name("argument");
        let each = match adapter {
            Adapter::FlatMap(_) => self.function.flattened_length(call).unwrap_or(1),
            _ => 1,
        };
        let beneath = match adapter {
            Adapter::Rev => Passed { is_from_back: !passed.is_from_back, ..passed.clone() },
            Adapter::StepBy(_) => {
                Passed { count: quote!(#early.saturating_mul(#count)), ..*passed }
            }
            Adapter::Take(_) if passed.is_from_back => {
                Passed { count: quote!(0usize), is_from_back: false }
            }
            Adapter::Cycle => Passed { count: quote!(0usize), is_from_back: false },
            Adapter::FlatMap(_) => Passed { count: whole(count.clone(), each), ..*passed },
            _ => passed.clone(),
        };
        self.share /= each;
        let Rebuilt { own, mut over_leaves } = self.source(inner, Role::Receiver, &beneath);
        self.share *= each;
        let leaves = self.leaves_from(first);
        let (method, argument) = match adapter {
            Adapter::Skip(count) => (quote!(advance), self.render(count)),
            Adapter::Take(count) => (quote!(truncate), self.render(count)),
            Adapter::StepBy(step) => {
                let step = self.render(step);
                (quote!(thin), quote!(__simd::nonzero_step(#step)))
            }
            Adapter::Enumerate => {
                let (shortest, mut own) =
                    (self.shortest(first), self.called(call, &own, &quote!()));
                over_leaves =
                    zipped(self.leaf(quote!(__simd::counter(&(0..#shortest)))), over_leaves);
                if !passed.is_from_back {
                    self.prologue.extend(quote!(let mut #early = 0usize;));
                    self.resume.extend(quote!(#early = #count;));
                    own = quote!(__simd::renumber(#own, #early));
                }
                return Rebuilt { own, over_leaves };
            }
            Adapter::Rev => {
                let shortest = self.shortest(first);
                if leaves.len() > 1 {
                    self.setup.extend(quote!(let __shortest = #shortest; #(__simd::Leaf::truncate(&mut #leaves, __shortest);)*));
                }
                self.setup.extend(quote!(#(__simd::Leaf::reverse(&mut #leaves);)*));
                let is_terminal = call.method().is_some_and(|call| is_from_back(&call.name));
                let own = if is_terminal { own } else { self.called(call, &own, &quote!()) };
                return Rebuilt { own, over_leaves };
            }
            Adapter::Scan { start, step } => {
                let (first, state) = (
                    self.operand(self.render(start)),
                    crate::front::guess::state_name(start.extent.start),
                );
                self.prologue.extend(quote!(let mut #state = #first;));
                let step = self.render(step);
                // Such a chain never goes back and forth, so nothing asks for it over the leaves.
                return Rebuilt {
                    own: self.called(call, &own, &quote!(#state, #step)),
                    over_leaves,
                };
            }
            Adapter::Cycle => {
                let leaf = spell::leaf(first);
                self.setup.extend(quote!(let #early = __simd::Leaf::remaining(&#leaf); let mut #leaf = __simd::Cycle::new(#leaf);));
                self.cycles.push(leaf);
                let (own, rest) = (self.called(call, &own, &quote!()), quote!(#count % #early));
                return Rebuilt {
                    own: self.moved_on(own, &Passed { count: rest, ..*passed }),
                    over_leaves,
                };
            }
            Adapter::Map(_)
            | Adapter::Filter(_)
            | Adapter::TakeWhile(_)
            | Adapter::Copied
            | Adapter::FilterMap(_)
            | Adapter::MapWhile(_)
            | Adapter::FlatMap(_) => {
                let Some(method) = call.method() else { unreachable!("adapters are methods") };
                let function =
                    method.syntax.args.first().map(|it| self.edits.expr(it)).unwrap_or_default();
                let owner = adapter.function().filter(|it| self.function.owns_captures(it));
                let borrowed =
                    owner.map(|_| match syn::parse2::<syn::ExprClosure>(function.clone()) {
                        Ok(closure) => {
                            syn::ExprClosure { capture: None, ..closure }.into_token_stream()
                        }
                        Err(_) => quote!(&#function),
                    });
                let (own, name) =
                    (self.called(call, &own, &function), method.syntax.method.clone());
                let over_leaves = Box::new(move |leaf: &dyn Fn(usize) -> TokenStream, closures| {
                    let inner = over_leaves(leaf, closures);
                    let function = borrowed
                        .as_ref()
                        .filter(|_| closures == Closures::Borrows)
                        .unwrap_or(&function);
                    quote!(::core::iter::Iterator::#name(#inner, #function))
                });
                return Rebuilt { own, over_leaves };
            }
        };
        let argument = self.operand(argument);
        let amounts = Vec::from_iter(
            (first..self.leaves).map(|leaf| whole(quote!(#early), self.yields(leaf))),
        );
        self.setup.extend(quote! {
            let #early: ::core::primitive::usize = #argument;
            #(__simd::Leaf::#method(&mut #leaves, #amounts);)*
        });
        if let Adapter::Take(_) = adapter {
            if passed.is_from_back {
                self.measure(&early, first);
            }
            self.resume.extend(quote!(#argument = #early.saturating_sub(#count);));
        }
        Rebuilt { own: self.called(call, &own, &quote!(#argument)), over_leaves }
    }
}

/// The user's own method call, with another receiver and other arguments.
pub fn with_operands(
    call: &syn::ExprMethodCall,
    receiver: &TokenStream,
    arguments: &TokenStream,
) -> TokenStream {
    let syn::ExprMethodCall { dot_token, method, turbofish, paren_token, .. } = call;
    let arguments =
        spell::bracketed(Delimiter::Parenthesis, paren_token.span.join(), arguments.clone());
    quote!(#receiver #dot_token #method #turbofish #arguments)
}

pub fn least(all: impl Iterator<Item = TokenStream>) -> TokenStream {
    all.reduce(|a, b| quote!(__simd::least(#a, #b))).unwrap_or_default()
}

fn times(count: TokenStream, factor: u64) -> TokenStream {
    let factor = factor as usize;
    if factor == 1 {
        count
    } else {
        quote!(::core::primitive::usize::saturating_mul(#count, #factor))
    }
}

/// How many whole groups of this size there are.
fn whole(count: TokenStream, size: u64) -> TokenStream {
    let size = size as usize;
    if size == 1 { count } else { quote!((#count / #size)) }
}

fn zipped(left: OverLeaves, right: OverLeaves) -> OverLeaves {
    Box::new(move |leaf, closures| {
        let (left, right) = (left(leaf, closures), right(leaf, closures));
        quote!(::core::iter::zip(#left, #right))
    })
}
