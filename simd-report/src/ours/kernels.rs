//! Compiles the macro's kernels, to show their instructions.

use std::path::Path;

use anyhow::Result;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use simd_compiler::target::Target;

use super::Planned;
use crate::assembly::{Body, Listing};
use crate::rustc::{self, Invocation};

/// The assembly of some plans' kernels, each compiled by itself.
pub struct Kernels {
    count: usize,
    assembly: String,
}

impl Kernels {
    /// `core` is the crate's name for simd-core.
    pub fn compile(
        plans: &[&Planned],
        target: Target,
        core: &str,
        invocation: &Invocation,
        scratch: &Path,
    ) -> Result<Self> {
        let modules = plans
            .iter()
            .enumerate()
            .filter_map(|(number, plan)| Some(module(number, plan.source()?)));
        let (core, modules) = (format_ident!("{core}"), modules.collect::<Result<TokenStream>>()?);
        let root = scratch.join("kernels.rs");
        std::fs::write(
            &root,
            quote!(#![no_std] extern crate #core as simd_core; #modules).to_string(),
        )?;
        let mut command = invocation.sibling(&root);
        // One pass of the hot loop must be one step of the plan.
        command.arg("-Cllvm-args=-unroll-runtime=false -unroll-allow-partial=false");
        let assembly = rustc::assemble(&mut command, target, scratch)?.assembly;
        Ok(Self { count: plans.len(), assembly })
    }

    pub fn hot_loops(&self) -> Vec<Option<Body>> {
        let listing = Listing::parse(&self.assembly);
        let hot_loop = |number| {
            let module = format!("kernel{number}_");
            listing.hot_loop(|body| body[0].function.contains(&module))
        };
        (0..self.count).map(hot_loop).collect()
    }
}

/// A module whose `run` is compiled, and is not merged with another that is alike.
fn module(number: usize, items: &str) -> Result<TokenStream> {
    let (name, mark) = (format_ident!("kernel{number}_"), format!("/* {number} */"));
    let mut file: syn::File = syn::parse_str(items)?;
    for item in &mut file.items {
        if let syn::Item::Fn(function) = item
            && function.sig.ident == "run"
        {
            function
                .block
                .stmts
                .insert(0, syn::parse_quote!(unsafe { ::core::arch::asm!(#mark) };));
        }
    }
    Ok(quote!(pub mod #name { #file #[inline(never)] pub fn address() -> *const () { run as _ } }))
}
