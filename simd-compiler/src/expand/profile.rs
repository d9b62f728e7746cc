//! What `cargo vectorize profile` adds to an expansion. No other build has any of it.
//!
//! That command supplies the crate `simd_probe`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

/// How far a loop came on the way to its kernel, and so why the user's loop ran the rest.
#[derive(Clone, Copy, Debug)]
pub enum Reached {
    Threshold,
    Conditions,
    Bounds,
    Dependence,
    Remainder,
    Exit,
    /// The end of a kernel that is called again for the rest.
    Repeat,
}

/// Writes the probes, or nothing.
#[derive(Clone, Copy)]
pub struct Probes {
    pub are_on: bool,
}

impl Probes {
    /// Imports the glue as `__simd`. In a profile, its dispatch lets the probe choose the original.
    pub fn glue(self, core: &syn::Path) -> TokenStream {
        if !self.are_on {
            return quote!(use #core::__private::glue as __simd;);
        }
        quote! {
            mod __simd {
                use #core::__private::glue;
                pub use glue::*;
                #[inline(always)]
                pub fn is_unconstrained() -> bool { !::simd_probe::is_counting() && glue::is_unconstrained() }
                #[inline(always)]
                pub fn choose_fast(ranked: &'static [Rank]) -> Option<Target> {
                    if ::simd_probe::is_original() { Some(Target::Scalar) } else { glue::choose_fast(ranked) }
                }
                #[inline(always)]
                pub fn choose_and_force(ranked: &'static [Rank]) -> (Target, Forcing) {
                    if ::simd_probe::is_original() { (Target::Scalar, Forcing::OFF) } else { glue::choose_and_force(ranked) }
                }
            }
        }
    }

    /// Counts and times the call, once the CPU is detected.
    pub fn call(self, name: &syn::Ident) -> Option<TokenStream> {
        let name = name.to_string();
        self.are_on.then(|| {
            quote! {
                static __FUNCTION: ::simd_probe::Function = ::simd_probe::Function::new(#name, ::core::file!(), ::core::line!());
                let _ = __simd::choose_and_force(__RANKED);
                let __call = __FUNCTION.enter();
            }
        })
    }

    /// With a test of size, the original is inlined as it would be with no attribute.
    pub fn is_small(self, condition: Option<TokenStream>) -> Option<TokenStream> {
        condition.or_else(|| self.are_on.then(|| quote!(false)))
    }

    /// A statement for within [`Self::around`], where `__count` iterations are left.
    pub fn reach(self, stage: Reached) -> TokenStream {
        if !self.are_on {
            return TokenStream::new();
        }
        let stage = quote::format_ident!("{stage:?}");
        quote!(__progress.reach(::simd_probe::Reached::#stage, __count);)
    }

    /// Counts what `kernels` ran of the `count` iterations of the loop at `head`.
    pub fn around(self, head: Span, count: &TokenStream, kernels: TokenStream) -> TokenStream {
        if !self.are_on {
            return kernels;
        }
        let line = quote_spanned!(head=> line!());
        quote!({
            static __LOOP: ::simd_probe::Loop = ::simd_probe::Loop::new(&__FUNCTION, #line);
            let mut __progress = ::simd_probe::Progress::new(#count);
            let __done: ::core::primitive::usize = #kernels;
            if !__simd::is_scalar(__target) && ::simd_probe::is_counting() { __LOOP.count(__progress, __done); }
            __done
        })
    }

    /// The same for a matrix product, which counts as one iteration.
    pub fn around_product(self, head: Span, product: TokenStream) -> TokenStream {
        if !self.are_on {
            return product;
        }
        let (reach, tiny) = (self.reach(Reached::Threshold), super::product::TINY);
        let done = quote!({
            __outcome = #product;
            if __outcome == #tiny { let __count = 1; #reach }
            (__outcome == 1) as ::core::primitive::usize
        });
        let counted = self.around(head, &quote!(1), done);
        quote!({ let __outcome; let _ = #counted; __outcome })
    }
}
