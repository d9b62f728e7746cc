//! The block that checks a plan's guards, calls its kernel and hands out the results.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::host::{HostCode, memory_name};
use super::profile::{Probes, Reached};
use super::report::{self, Guard};
use super::variants::{Compiled, Variants};
use super::{nest, pointers, spell};
use crate::front::draft::{Array, HostId};
use crate::front::legality::{Arguments, Distance, Other, Plan, Reach};
use crate::ir::{Kernel, MAX_COUNTED_TRIPS, Op};

/// With more distances than these, it pays to test first whether any of them matters.
const FEW_DISTANCES: usize = 3;

/// The side of a codec's macroblock.
const ROWS_OF_A_BLOCK: u64 = 16;

/// An expression for how many of `count` iterations ran. `output` is the memory of [`Array::Output`].
pub fn vector_block(
    plan: &Plan,
    kernel: Option<&Compiled>,
    (variants, probes): (&Variants, Probes),
    count: &TokenStream,
    output: &TokenStream,
) -> TokenStream {
    let mut host = HostCode::new(&plan.context);
    host.pushes = plan.findings.pushes.clone();
    host.push(quote!(let mut __count: ::core::primitive::usize = #count;));
    host.push(probes.reach(Reached::Threshold));
    match kernel.filter(|_| plan.calls.is_none()) {
        Some(kernel) => {
            let gains = gains(&mut host, &plan.kernel, &plan.arguments, (kernel, variants));
            host.require(gains);
        }
        None => host.require(quote!(__count != 0)),
    }
    host.push(probes.reach(Reached::Conditions));
    for &guard in &plan.findings.guards {
        let holds = host.value(guard);
        host.require(holds);
    }
    if plan.is_counted() {
        let most = Literal::u64_unsuffixed(MAX_COUNTED_TRIPS);
        host.push(quote!(if __count > #most { __count = #most; }));
    }
    for (reach, length) in &plan.limits {
        let (code, length) = (host.reach(reach), host.value(*length));
        clip(&mut host, plan, (reach, &code), length);
    }
    host.push(probes.reach(Reached::Bounds));
    let reaches: Vec<TokenStream> =
        plan.arguments.streams.iter().map(|(_, reach)| host.reach(reach)).collect();
    let rows =
        plan.rows.iter().map(|(array, at, width)| (*array, host.reach(at), host.value(*width)));
    let rows = Vec::from_iter(rows);
    host.ragged = rows.iter().map(|it| it.0).collect();
    let apart: Vec<_> = plan
        .hazards
        .apart
        .iter()
        .map(|pair| pair.each_ref().map(|reach| host.reach(reach)))
        .collect();
    if report::guards(plan).iter().any(|it| matches!(it, Guard::Distance | Guard::Overlap)) {
        host.push(probes.reach(Reached::Dependence));
    }
    let mut arguments = match &plan.calls {
        Some(calls) => {
            nest::prepare(&mut host, plan, calls);
            Vec::new()
        }
        None => arguments(&mut host, &plan.kernel, &plan.arguments),
    };
    arguments.extend(window(&mut host, plan));
    host.prepare(plan.inductions.iter().flat_map(|it| [it.start, it.step]));
    host.confirm_unused(|id| plan.findings.writes.contains_key(&id));
    let places: Vec<HostId> = plan.findings.writes.keys().copied().collect();
    let arrays = plan
        .arguments
        .streams
        .iter()
        .map(|stream| stream.0)
        .chain(plan.arguments.tables.iter().copied())
        .chain(rows.iter().map(|it| it.0))
        .chain(plan.findings.pushes.keys().map(|&vector| Array::Spare(vector)));
    let has_pointers = !plan.context.draft.pointers.is_empty();
    let pointable = if has_pointers { host.pointable_places(&places) } else { Vec::new() };
    borrow_all(&mut host, arrays.collect(), &plan.hazards.written, &places, output);
    for (array, indices, width) in rows {
        let memory = memory_name(array);
        host.require(quote!(#memory.have_width(#indices, #width)));
    }
    for ((array, reach), code) in plan.arguments.streams.iter().zip(&reaches) {
        let memory = memory_name(*array);
        clip(&mut host, plan, (reach, code), quote!(#memory.size()));
    }
    if has_pointers {
        host.require(pointers::are_apart(plan, &reaches, &pointable));
    }
    for (&vector, growth) in &plan.findings.pushes {
        let (memory, lanes) = (memory_name(Array::Spare(vector)), growth.lanes.max(1));
        let room = quote!(::core::cmp::Ord::min(#memory.size(), 1 << 31) / #lanes);
        host.push(quote!(__count = __simd::least(__count, (#room) as ::core::primitive::usize);));
    }
    if plan.findings.spares_last {
        host.push(quote!(__count = __count.saturating_sub(1);));
    }
    for [first, second] in apart {
        if plan.findings.crosses {
            host.push(quote!(__count = #first.clip_before(#second, __count);));
        } else {
            host.require(quote!(#first.is_apart_from(#second, __count)));
        }
    }
    host.require(quote!(__count != 0));
    host.push(probes.reach(match plan.kernel.exit {
        _ if plan.findings.repeats || plan.findings.crosses => Reached::Repeat,
        Some(_) => Reached::Exit,
        None => Reached::Remainder,
    }));
    let results: Vec<_> = (0..plan.kernel.result_types().len())
        .map(|index| format_ident!("__result{index}"))
        .collect();
    if let Some((calls, kernel)) = plan.calls.as_ref().zip(kernel) {
        nest::run(&mut host, plan, calls, (kernel, variants), &results);
    } else {
        let call = kernel.map_or(quote!((__count,)), |kernel| variants.call(kernel, &arguments));
        host.push(quote!(let (__done, #(#results),*) = #call; __simd::record(__target, __done);));
    }
    host.require(quote!(__done != 0));
    write_back(&mut host, plan, results);
    let code = host.code;
    quote!('__vector: { #code __done })
}

/// Cuts the count to a reach's bounds. `code` is that reach. A step that is a variable would need
/// a division, which is too much for the few rows of a block: those run all together or not at all.
fn clip(
    host: &mut HostCode,
    plan: &Plan,
    (reach, code): (&Reach, &TokenStream),
    length: TokenStream,
) {
    let is_block = plan.counts[0].is_some_and(|count| count <= ROWS_OF_A_BLOCK);
    if plan.context.draft.graph.constant(reach.step).is_some() {
        host.push(quote!(__count = #code.clip(__count, #length);));
    } else if is_block && !plan.kernel.runs_to_end {
        host.require(quote!(#code.fits(__count, #length)));
    } else {
        host.push(quote!(__count = #code.clip_seldom(__count, #length);));
    }
}

/// Whether a call of the kernel over `__count` iterations is better than the user's loop.
pub fn gains(
    host: &mut HostCode,
    kernel: &Kernel,
    arguments: &Arguments,
    (compiled, variants): (&Compiled, &Variants),
) -> TokenStream {
    let graph = &kernel.graph;
    let trips = |value| if let Op::Loop(inner) = &graph[value].op { inner.trips } else { None };
    variants.is_worth_running(compiled, || {
        let rounds = graph.values().filter_map(trips).map(|id| host.value(arguments.scalars[id.0]));
        rounds.reduce(|a, b| quote!(::core::cmp::Ord::max(#a, #b))).unwrap_or(quote!(0u64))
    })
}

/// A kernel's arguments after the count, but for the window. They name memory that is borrowed later.
pub fn arguments(host: &mut HostCode, kernel: &Kernel, arguments: &Arguments) -> Vec<TokenStream> {
    let mut all = Vec::new();
    for ((array, reach), stream) in arguments.streams.iter().zip(&kernel.signature.streams) {
        let (memory, first, lane) =
            (memory_name(*array), host.value(reach.first), spell::lane(stream.element));
        all.push(quote!(#memory.at::<#lane>(#first)));
    }
    for (&array, &element) in arguments.tables.iter().zip(&kernel.signature.tables) {
        let (memory, lane) = (memory_name(array), spell::lane(element));
        all.push(quote!(#memory.at::<#lane>(0)));
    }
    all.extend(arguments.scalars.iter().map(|&scalar| host.value(scalar)));
    all
}

fn window(host: &mut HostCode, plan: &Plan) -> Option<TokenStream> {
    let windows = plan.hazards.distances.iter().map(|distance| {
        let (elements, step) = (host.value(distance.elements), host.value(distance.step));
        let (is_load, comes_first) =
            (distance.other != Other::Store, distance.other == Other::LoadBefore);
        quote!(__simd::window(#elements, #step, #is_load, #comes_first))
    });
    let mut least = windows.reduce(|a, b| quote!(::core::cmp::Ord::min(#a, #b)))?;
    if plan.hazards.distances.len() > FEW_DISTANCES {
        let are_clear = are_clear(host, plan);
        least =
            quote!(if #are_clear { ::core::primitive::u64::MAX } else { __simd::rarely(); #least });
    }
    // A loop that is no longer than its window has no dependence, however long the vectors are.
    host.push(quote! {
        let __window = #least;
        let __window = match __window >= __count as ::core::primitive::u64 {
            true => ::core::primitive::u64::MAX,
            false if __forcing.is_on() => __window,
            false => __simd::forwardable(__window),
        };
    });
    host.require(quote!(__window > 1));
    Some(quote!(__window))
}

/// A quick test that no distance bounds the window, as none does within a row or between rows.
fn are_clear(host: &mut HostCode, plan: &Plan) -> TokenStream {
    let graph = &plan.context.draft.graph;
    let (mut widths, mut others) = (BTreeMap::new(), BTreeSet::new());
    for &Distance { either_way, step, .. } in &plan.hazards.distances {
        match graph.constant(either_way).filter(|&it| it != 0 && graph.constant(step).is_none()) {
            Some(elements) => {
                let width = widths.entry(step).or_insert(0);
                *width = (elements as i64).unsigned_abs().max(*width);
            }
            None => _ = others.insert((either_way, step)),
        }
    }
    let mut tests = Vec::new();
    for (step, width) in widths {
        let step = host.value(step);
        tests.push(quote!(__simd::is_within_step(#width, #step)));
    }
    for (elements, step) in others {
        let (elements, step) = (host.value(elements), host.value(step));
        tests.push(quote!(__simd::is_out_of_reach(#elements, #step, __count)));
    }
    quote!(#(#tests)&&*)
}

/// Borrows the arrays, and the rows that lead to them or to the `places` that take results.
pub fn borrow_all(
    host: &mut HostCode,
    arrays: BTreeSet<Array>,
    written: &BTreeSet<Array>,
    places: &[HostId],
    output: &TokenStream,
) {
    let draft = host.draft();
    let id =
        |array: &Array| if let Array::Host(id) = draft.whole(*array) { Some(id) } else { None };
    let changed: Vec<HostId> =
        written.iter().filter_map(id).chain(places.iter().copied()).collect();
    host.require_unaliased(&Vec::from_iter(arrays.iter().filter_map(id)), &changed);
    host.borrow_rows(arrays.iter().filter_map(id), &changed);
    for array in arrays {
        let is_written = written.iter().any(|&other| draft.whole(other) == draft.whole(array));
        host.borrow(array, is_written, output);
    }
}

fn write_back(host: &mut HostCode, plan: &Plan, results: Vec<proc_macro2::Ident>) {
    let mut results = results.into_iter().map(|name| quote!(#name));
    let mut all = TokenStream::new();
    for (&place, total) in plan.totals.iter().zip(&mut results) {
        let total = plan.findings.moduli.get(&place).map_or(total.clone(), |&modulus| {
            let ty = spell::lane(plan.context.draft.graph.ty(modulus));
            let modulus = host.value(modulus);
            quote!(((#total % #modulus as ::core::primitive::u64) as #ty))
        });
        all.extend(host.assignment(place, total));
    }
    for places in &plan.picked {
        let winner = results.next();
        let assignments: Vec<_> = places
            .iter()
            .zip(&mut results)
            .map(|(&place, it)| host.assignment(place, it))
            .collect();
        all.extend(quote!(if #winner != ::core::primitive::u32::MAX { #(#assignments)* }));
    }
    if let Some(winner) = results.next() {
        host.require(quote!(#winner != ::core::primitive::u32::MAX));
        host.push(quote!(__winner = #winner as ::core::primitive::usize;));
    }
    for induction in &plan.inductions {
        let (start, step) = (host.value(induction.start), host.value(induction.step));
        let ty = spell::lane(plan.context.draft.graph.ty(induction.start));
        let assignment = host.assignment(
            induction.host,
            quote!(#ty::wrapping_add(#start, #ty::wrapping_mul(#step, __done as #ty))),
        );
        all.extend(assignment);
    }
    host.push(all);
}
