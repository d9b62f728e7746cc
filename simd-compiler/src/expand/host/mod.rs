//! The Rust code around a kernel that names the user's places.
//!
//! It has two parts. The first reads invariants, under short shared borrows. The second borrows all
//! of the kernel's memory at once, so that rustc proves the arrays disjoint. Both stand in a block
//! labelled `'__vector`, which they leave with 0 if the kernel must not run.

mod borrows;
mod places;
mod reads;

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::{invariant, spell};
use crate::front::draft::{Array, Draft, HostId, HostType, Input, Step};
use crate::front::legality::{Context, Reach};
use crate::front::lower::{Growth, Leaf};
use crate::front::{Scalar, Type};
use crate::ir::{Op, Value};

pub struct HostCode<'c, 't, 'a> {
    context: &'c Context<'t, 'a>,
    pub code: TokenStream,
    /// What an iteration may push onto each `Vec`.
    pub pushes: BTreeMap<HostId, Growth>,
    /// The arrays whose rows are slices of their own.
    pub ragged: BTreeSet<Array>,
    defined: BTreeSet<Value>,
    /// The variables that refer to rows.
    rows: BTreeMap<HostId, Ident>,
    /// The places that are known to be no raw pointers.
    references: BTreeSet<HostId>,
    /// The arrays of records that are borrowed.
    records: BTreeSet<Array>,
    /// Whether the place being named is about to be written.
    is_writing: bool,
}

pub fn memory_name(array: Array) -> Ident {
    match array {
        Array::Host(id) => format_ident!("__memory{}", id.0),
        Array::Leaf(index) => format_ident!("__leaf_memory{index}"),
        Array::Buffer(number, _) => format_ident!("__buffer{number}"),
        Array::Spare(id) => format_ident!("__spare{}", id.0),
        Array::Output => format_ident!("__output"),
    }
}

impl<'c, 't, 'a> HostCode<'c, 't, 'a> {
    /// Begins with the test that the candidates are the chosen types.
    pub fn new(context: &'c Context<'t, 'a>) -> Self {
        let mut host = Self {
            context,
            code: TokenStream::new(),
            pushes: BTreeMap::new(),
            ragged: BTreeSet::new(),
            defined: BTreeSet::new(),
            rows: BTreeMap::new(),
            references: BTreeSet::new(),
            records: BTreeSet::new(),
            is_writing: false,
        };
        for &index in &context.consulted {
            let name = &context.candidates.all[index].name;
            let chosen = Scalar::path(context.candidates.chosen[index]);
            host.require(quote!(__simd::is_same_type::<#name, #chosen>()));
        }
        host
    }

    pub fn draft(&self) -> &'c Draft {
        &self.context.draft
    }

    pub fn push(&mut self, code: TokenStream) {
        self.code.extend(code);
    }

    pub fn require(&mut self, holds: TokenStream) {
        self.push(quote!(if !(#holds) { break '__vector 0; }));
    }

    /// Code for an invariant, after the statements that compute it.
    pub fn value(&mut self, value: Value) -> TokenStream {
        let draft = &self.context.draft;
        for part in draft.beneath([value], |part| self.defined.contains(&part)) {
            let code = match draft.graph[part].op {
                _ if self.defined.contains(&part) => continue,
                Op::Const(_) => continue,
                Op::Param(id) => self.input(draft.inputs[id.0]),
                _ => invariant::operation(&draft.graph, part),
            };
            let (name, ty) = (invariant::name(part), spell::lane(draft.graph.ty(part)));
            self.push(quote!(let #name: #ty = #code;));
            self.defined.insert(part);
        }
        invariant::operand(&draft.graph, value)
    }

    /// Reads the inputs of these values now, while the user's places are not borrowed.
    pub fn prepare(&mut self, values: impl IntoIterator<Item = Value>) {
        let draft = &self.context.draft;
        for part in draft.beneath(values, |_| false) {
            if draft.input_of(part).is_some_and(|input| !matches!(input, Input::Round(_))) {
                self.value(part);
            }
        }
    }

    /// Has rustc confirm the variables that were taken for numbers, and on which nothing depends. An
    /// operator on another type might have an effect.
    pub fn confirm_unused(&mut self, is_written: impl Fn(HostId) -> bool) {
        let draft = self.draft();
        let used = Vec::from_iter(self.defined.iter().filter_map(|&it| draft.input_of(it)));
        for input in draft.inputs.iter().filter(|input| !used.contains(input)) {
            if let Input::Read(id) = *input
                && matches!(draft.hosts[id.0].step, Step::Variable(_))
                && !is_written(id)
            {
                let read = self.read(id);
                self.push(quote!(__simd::unexecuted! { let _ = #read; }));
            }
        }
    }

    pub fn reach(&mut self, reach: &Reach) -> TokenStream {
        let (first, step, extra) = (self.value(reach.first), self.value(reach.step), reach.extra);
        reach.inner.iter().fold(
            quote!(__simd::Reach::new(#first, #step, #extra)),
            |reach, &[stride, rounds]| {
                let (stride, rounds) = (self.value(stride), self.value(rounds));
                quote!(#reach.across(#stride, #rounds))
            },
        )
    }

    fn spell(&self, ty: crate::front::TypeId) -> TokenStream {
        spell::ty(&self.context.function.types, self.context.candidates, ty)
    }

    /// The type as the user's code has it, the lane type that it is, and whether they are named differently.
    fn scalar(&self, ty: HostType) -> (TokenStream, Scalar, bool) {
        match ty {
            HostType::Known(scalar) => (scalar.path(), scalar, false),
            HostType::Inferred(ty) => match self.context.function.types[ty] {
                Type::Candidate(index) => {
                    (self.spell(ty), self.context.candidates.chosen[index], true)
                }
                Type::Scalar(scalar) => (self.spell(ty), scalar, false),
                _ => unreachable!("only lanes are read and written"),
            },
        }
    }

    fn input(&mut self, input: Input) -> TokenStream {
        match input {
            Input::Read(id) => self.read(id),
            Input::Length(lanes @ Array::Host(id)) if self.context.draft.whole(lanes) != lanes => {
                let memory = self.lanes(id, false);
                quote!(#memory.size())
            }
            Input::Length(Array::Host(id)) => {
                let slice = self.slice(id);
                quote!(<[_]>::len(#slice) as _)
            }
            Input::Length(Array::Leaf(index)) => {
                let leaf = spell::leaf(index);
                quote!(#leaf.shared().size())
            }
            Input::First(index) => {
                let leaf = spell::leaf(index);
                let Leaf::Counter { ty, .. } = self.context.leaves[index] else {
                    return quote!(#leaf.first());
                };
                let ty = ty.map_or(HostType::Known(Scalar::Usize), HostType::Inferred);
                let written = self.scalar(ty).0;
                self.to_raw(ty, quote!(__simd::Counter::<#written>::first(&#leaf)))
            }
            Input::Step(index) | Input::Width(index) => {
                let leaf = spell::leaf(index);
                if matches!(input, Input::Step(_)) {
                    quote!(#leaf.step())
                } else {
                    quote!(#leaf.width())
                }
            }
            Input::Computed(value) => self.value(value),
            Input::Power(base, exponent) => {
                let ty = self.context.draft.graph.ty(base);
                invariant::power(ty, &self.value(base), &self.value(exponent))
            }
            Input::Subtotal(index) => format_ident!("__result{index}").into_token_stream(),
            Input::Count => quote!(__count as _),
            Input::Round(id) => {
                let round = format_ident!("__round{}", id.0);
                quote!(#round as _)
            }
            Input::Carried(_)
            | Input::Length(Array::Output | Array::Spare(_) | Array::Buffer(..)) => {
                unreachable!("{input:?} is no invariant")
            }
        }
    }

    fn written(&self, id: HostId) -> TokenStream {
        match self.context.draft.hosts[id.0].ty {
            HostType::Inferred(ty) => self.spell(ty),
            HostType::Known(scalar) => scalar.path(),
        }
    }
}
