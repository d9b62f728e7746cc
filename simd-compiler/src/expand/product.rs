//! The block that runs a nest as a matrix product.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::host::{HostCode, memory_name};
use super::variants::{Compiled, Variants};
use super::{call, spell};
use crate::front::Scalar;
use crate::front::draft::Array;
use crate::front::legality::{Contraction, Finish, Operand, Pairing};
use crate::ir::Ty;

/// What a product's block gives if the nest is too small for any vector code.
pub const TINY: usize = 2;

/// An expression that is 1 if it did all of the nest's work, and 0 or [`TINY`] if it did none.
pub fn product_block(
    nest: &Contraction,
    epilogue: Option<&Compiled>,
    variants: &Variants,
) -> TokenStream {
    let mut host = HostCode::new(&nest.context);
    let [m, n, k] = nest.shape.map(|size| host.value(size));
    host.push(quote!(let __shape = __simd::matrix::Shape { m: #m as _, n: #n as _, k: #k as _ };));

    let has_dense_rows = nest.has_dense_rows();
    host.push(
        quote!(if __simd::matrix::is_tiny(__shape, #has_dense_rows) { break '__vector #TINY; }),
    );
    host.require(quote!(__simd::matrix::is_worthwhile(__shape)));
    if matches!(nest.pairing, Pairing::Distance { .. }) {
        host.require(quote!(__simd::matrix::has_many_pairs(__shape)));
    }
    for &guard in &nest.findings.guards {
        let holds = host.value(guard);
        host.require(holds);
    }
    for (reach, length) in &nest.limits {
        let (reach, length) = (host.reach(reach), host.value(*length));
        host.require(quote!(#reach.clip(1, #length) == 1));
    }
    let [down, across] = nest.output.strides.map(|stride| host.value(stride));
    host.require(quote!(__simd::are_distinct([#m, #n], [#down, #across])));
    let reaches: Vec<TokenStream> =
        nest.accesses.iter().map(|(_, reach)| host.reach(reach)).collect();
    let [left, right, output] =
        [&nest.left, &nest.right, &nest.output].map(|operand| matrix(&mut host, operand));
    let sum = element(Scalar::Primitive(nest.sum));
    let mode = match &nest.finish {
        Finish::Accumulate => Some(quote!(Accumulate)),
        Finish::Overwrite(start) => {
            let start = host.value(*start);
            Some(quote!(Overwrite(#start as #sum)))
        }
        Finish::Epilogue { arguments, .. } => {
            host.prepare(
                arguments
                    .streams
                    .iter()
                    .map(|stream| stream.1.first)
                    .chain(arguments.scalars.iter().copied()),
            );
            None
        }
    };
    let arrays = nest.accesses.iter().map(|access| access.0).collect();
    call::borrow_all(&mut host, arrays, &BTreeSet::from([nest.output.array]), &[], &quote!());
    for ((array, _), reach) in nest.accesses.iter().zip(reaches) {
        let memory = memory_name(*array);
        host.require(quote!(#reach.clip(1, #memory.size()) == 1));
    }
    let product = match nest.pairing {
        Pairing::Product => quote!(__simd::matrix::multiply),
        Pairing::NegatedProduct => quote!(__simd::matrix::multiply_negated),
        Pairing::Distance { is_squared } => {
            quote!(__simd::matrix::sum_distances::<#is_squared, _, _, _>)
        }
    };
    // The checks above are what these functions require of their matrices.
    let multiply = match mode {
        Some(mode) => {
            quote!(unsafe { #product(__target, __shape, #left, #right, #output, __simd::matrix::Mode::#mode) })
        }
        None => {
            let finish = finish(&mut host, nest, epilogue, variants);
            quote!(let __finish = &mut |__block: __simd::matrix::Block<'_, #sum>| { #finish };
                unsafe { __simd::matrix::multiply_blocks(#product, __target, __shape, #left, #right, __finish) })
        }
    };
    let code = host.code;
    quote!('__vector: { #code #multiply; 1 })
}

/// The type by which the tiles know an element. Wrapping sums have the same bits in either sign.
fn element(scalar: Scalar) -> TokenStream {
    match scalar {
        Scalar::Small(format) => {
            let name = format_ident!("{format:?}");
            quote!(__simd::matrix::#name)
        }
        Scalar::U32 => spell::lane(Ty::I32),
        _ => scalar.path(),
    }
}

fn matrix(host: &mut HostCode, operand: &Operand) -> TokenStream {
    let (memory, element, first) =
        (memory_name(operand.array), element(operand.element), host.value(operand.first));
    let [down, across] = operand.strides.map(|stride| host.value(stride));
    quote!(__simd::matrix::Matrix::new(#memory.at::<#element>(#first), #down as _, #across as _))
}

/// Runs the epilogue along each row of `__block`.
fn finish(
    host: &mut HostCode,
    nest: &Contraction,
    epilogue: Option<&Compiled>,
    variants: &Variants,
) -> TokenStream {
    let (Finish::Epilogue { kernel, arguments, row, column }, Some(compiled)) =
        (&nest.finish, epilogue)
    else {
        unreachable!("only an epilogue has a kernel")
    };
    let outer = std::mem::take(&mut host.code);
    let arguments = call::arguments(host, kernel, arguments);
    let (values, call) =
        (std::mem::replace(&mut host.code, outer), variants.call(compiled, &arguments));
    let row = row.map_or(format_ident!("__row"), |row| format_ident!("__round{}", row.0));
    let (column, sums) = (format_ident!("__round{}", column.0), memory_name(Array::Output));
    quote! {
        let (#column, __count) = (__block.columns.start, __block.columns.end - __block.columns.start);
        for (#row, __sums) in ::core::iter::zip(__block.rows, <[_]>::chunks_exact(__block.sums, __count)) {
            let #sums = __simd::Memory::shared(__sums);
            #values
            let _ = #call;
        }
    }
}
