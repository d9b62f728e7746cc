//! The attributes that `simd-core` re-exports: a thin shell over `simd-compiler`.

use proc_macro::{Span, TokenStream};
use proc_macro_crate::{FoundCrate, crate_name};
use simd_compiler::Host;

/// Compiles the function's loops to vector code, and picks the best variant for the CPU at run time.
///
/// ```text
/// #[vectorize(neon, sve, avx2)]
/// fn dot(a: &[f32], b: &[f32]) -> f32 {
///     a.iter().zip(b).map(|(x, y)| x * y).sum()
/// }
/// ```
///
/// | Argument | Meaning |
/// |---|---|
/// | `neon`, `dotprod`, `i8mm`, `bf16`, `sve`, `sve2`, `fp8`, `sme`, `sme2`, `avx2` | Build this target. With none, build all that add something. |
/// | `strict` | Keep every result bit-identical, float sums included. |
/// | `types(T = [f32, f64])` | The types to build for, for a generic parameter or an alias. |
/// | `best_effort` | A loop that cannot be vectorised stays as written. It is still an error if none can. |
/// | `casts(widen, cast_from)` | These methods or functions are `as` conversions. A build with debug assertions checks that. |
/// | `crate = path` | The path to `simd_core`, for a crate that re-exports the attribute. |
///
/// Every innermost loop is vectorised, or is a compile error. `#[scalar]` on a statement leaves its
/// loops alone.
#[proc_macro_attribute]
pub fn vectorize(arguments: TokenStream, item: TokenStream) -> TokenStream {
    simd_compiler::vectorize(arguments.into(), item.into(), &host()).into_tokens().into()
}

/// Lets vectorised loops in any module call this free function, which stays an ordinary one too.
///
/// Its body must be one that a vectorised loop could hold, and the functions that it calls must be
/// `#[lanewise]` as well. Its one option is `crate = path`, as for [`macro@vectorize`].
#[proc_macro_attribute]
pub fn lanewise(arguments: TokenStream, item: TokenStream) -> TokenStream {
    simd_compiler::lanewise(arguments.into(), item.into(), &host()).into_tokens().into()
}

#[doc(hidden)]
#[proc_macro]
pub fn resume_expansion(input: TokenStream) -> TokenStream {
    simd_compiler::resume(input.into(), &host()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn not_lanewise(question: TokenStream) -> TokenStream {
    simd_compiler::not_lanewise(question.into()).into()
}

fn host() -> Host {
    let mut host = Host { helpers: None, ..Host::default() };
    if let Ok(FoundCrate::Name(name)) = crate_name("simd-core") {
        host.core.segments[0].ident =
            proc_macro2::Ident::new(&name, proc_macro2::Span::call_site());
    }
    let site = Span::call_site();
    // Only a span's `Debug` form tells two expansions of one macro apart.
    host.location = format!("{:?} {} {site:?}", std::env::var("CARGO_CRATE_NAME"), site.file());
    host.file = site.local_file();
    host
}
