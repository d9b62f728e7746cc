//! The checks and the loops around a kernel that covers a nest of several axes.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::host::{HostCode, memory_name};
use super::variants::{Compiled, Variants};
use super::{call, spell};
use crate::front::draft::{Array, Input, stored_as};
use crate::front::legality::{Plan, Reach};
use crate::front::nest::{Calls, TILE, Tiles};
use crate::ir::Value;

/// Computes what depends on no count or round, while the user's places are not borrowed.
pub fn prepare(host: &mut HostCode, plan: &Plan, calls: &Calls) {
    let parts = |reach: &Reach| [reach.first, reach.step].into_iter().chain(reach.inner.concat());
    let mut roots: Vec<Value> = vec![calls.count, calls.rounds];
    roots.extend(calls.around.iter().map(|&(_, count)| count).chain(calls.grids.concat().concat()));
    roots.extend(calls.arguments.streams.iter().map(|(_, reach)| reach.first));
    roots.extend(calls.arguments.scalars.iter().chain(&calls.starts));
    for pair in &calls.interleavings {
        roots.extend(pair.whole.iter().flat_map(parts));
        if let Some((period, within)) = &pair.periodic {
            roots.extend(within.iter().flat_map(parts).chain([*period]));
        }
    }
    let (draft, mut late) = (&plan.context.draft, BTreeSet::new());
    for value in draft.beneath(roots, |_| false) {
        if matches!(
            draft.input_of(value),
            Some(Input::Count | Input::Round(_) | Input::Subtotal(_))
        ) || draft.graph[value].op.operands().iter().any(|operand| late.contains(operand))
        {
            late.insert(value);
        } else {
            host.value(value);
        }
    }
}

/// Runs `__count` iterations of the outermost axis, which are in bounds. Defines `__done` and the `results`.
pub fn run(
    host: &mut HostCode,
    plan: &Plan,
    calls: &Calls,
    (kernel, variants): (&Compiled, &Variants),
    results: &[Ident],
) {
    let jammed = Literal::u64_unsuffixed(plan.schedule.jammed);
    if plan.schedule.jammed > 1 && !plan.schedule.is_padded {
        host.push(quote!(__count -= __count % #jammed;));
        host.require(quote!(__count != 0));
    }
    let points = host.value(calls.count);
    let count = quote!(let __count = #points as ::core::primitive::usize;);
    let gains = call::gains(host, &plan.kernel, &calls.arguments, (kernel, variants));
    host.require(quote!({ #count #gains }));
    check_dependences(host, calls);
    let rounds = host.value(calls.rounds);
    let counts: Vec<TokenStream> =
        calls.around.iter().map(|&(_, count)| host.value(count)).collect();
    if let Some(count) = counts.last().filter(|_| plan.schedule.is_padded) {
        // With fewer rounds, too much of the call is repeated work.
        host.require(quote!(#count > #jammed / 2));
    }
    let outside = std::mem::take(&mut host.code);
    let arguments = call::arguments(host, &plan.kernel, &calls.arguments);
    let (values, call) =
        (std::mem::replace(&mut host.code, outside), variants.call(kernel, &arguments));
    if calls.around.is_empty() {
        host.push(quote!(let (__done, #(#results),*) = { #values #count #call };));
    } else {
        let loops = calls.around.iter().zip(counts).rfold(
            quote!(#values (__done, #(#results),*) = #call;),
            |body, ((id, _), count)| {
                let round = format_ident!("__round{}", id.0);
                let (jammed, last) = (plan.schedule.jammed, calls.around[calls.around.len() - 1].0);
                match jammed > 1 && *id == last {
                    true => quote!(for #round in ::core::iter::Iterator::step_by(0..#count, #jammed as _) { #body }),
                    false => quote!(for #round in 0..#count { #body }),
                }
            },
        );
        let loops = calls.tiles.iter().fold(loops, |loops, tiles| tiled(plan, tiles, loops));
        let starts = Vec::from_iter(calls.starts.iter().map(|&start| host.value(start)));
        host.push(
            quote!(let mut __done = 0usize; #(let mut #results = #starts;)* { #count #loops }),
        );
    }
    match plan.kernel.runs_to_end {
        // All calls have one count, so all of them decline or none does.
        true if plan.kernel.may_decline => host.push(quote! {
            let __done = if __done == 0 { 0 } else { __simd::record(__target, #rounds as _); __count };
        }),
        true => host.push(quote!(let __done = __count; __simd::record(__target, #rounds as _);)),
        false => host.push(quote!(__simd::record(__target, (#rounds as ::core::primitive::usize / __count).wrapping_mul(__done));)),
    }
}

/// Runs `loops` on one tile of `__count` points after another.
fn tiled(plan: &Plan, tiles: &Tiles, loops: TokenStream) -> TokenStream {
    let (first, tile) = (format_ident!("__round{}", tiles.id.0), Literal::u64_unsuffixed(TILE));
    let buffer = |&array: &Array| {
        let (name, lane) = (
            memory_name(array),
            spell::lane(stored_as(plan.context.draft.elements[&array].scalar)),
        );
        quote!(let #name = &mut [0 as #lane; #tile]; let #name = __simd::Memory::exclusive(#name);)
    };
    let buffers = tiles.buffers.iter().map(buffer);
    // No call has more points than a buffer has elements.
    quote! {
        #(#buffers)*
        for #first in ::core::iter::Iterator::step_by(0..__count, #tile) {
            let __count = __simd::least(__count - #first, #tile);
            #loops
        }
    }
}

fn check_dependences(host: &mut HostCode, calls: &Calls) {
    for grid in &calls.grids {
        let [counts, strides] =
            [0, 1].map(|part| Vec::from_iter(grid.iter().map(|it| host.value(it[part]))));
        host.require(quote!(__simd::are_distinct([#(#counts),*], [#(#strides),*])));
    }
    for pair in &calls.interleavings {
        let [first, second] = pair.whole.each_ref().map(|reach| host.reach(reach));
        let in_each_period = pair.periodic.as_ref().map(|(period, within)| {
            let ([first, second], period) =
                (within.each_ref().map(|reach| host.reach(reach)), host.value(*period));
            quote!(|| #first.is_apart_modulo(#second, __count, #period))
        });
        host.require(quote!(#first.is_apart_from(#second, __count) #in_each_period));
    }
}
