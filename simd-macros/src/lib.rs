//! The attributes that `simd-core` re-exports: a thin shell over `simd-compiler`.

mod sources;

use proc_macro::{Delimiter, Span, TokenStream, TokenTree};
use proc_macro_crate::{FoundCrate, crate_name};
use simd_compiler::Environment;
use simd_compiler::target::Arch;
use sources::sources;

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
/// | `neon`, `dotprod`, `i8mm`, `bf16`, `sve`, `sve2`, `fp8`, `sme`, `sme2`, `avx2`, `avx512`, `avx512vnni` | Build this target. With none, build all that add something. |
/// | `strict` | Keep every result bit-identical, float sums included. |
/// | `types(T = [f32, f64])` | The types to build for, for a generic parameter or an alias. |
/// | `best_effort` | A loop that cannot be vectorised stays as written. It is still an error if none can. |
/// | `casts(widen, cast_from)` | These methods or functions are `as` conversions. A build with debug assertions checks that. |
/// | `crate = path` | The path to `simd_core`, for a crate that re-exports the attribute. |
///
/// An innermost loop that cannot be vectorised is a compile error. `#[scalar]` on a statement leaves its
/// loops alone.
#[proc_macro_attribute]
pub fn vectorize(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let host = Environment { sources: sources(item.clone()), ..host() };
    simd_compiler::vectorize(arguments.into(), item.into(), &host).into_tokens().into()
}

/// Lets vectorised loops in other crates call this free function, which stays an ordinary one too.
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
    let is_function = |token: &TokenTree| matches!(token, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace);
    let function = match input.clone().into_iter().find(is_function) {
        Some(TokenTree::Group(function)) => function.stream(),
        _ => TokenStream::new(),
    };
    simd_compiler::resume(input.into(), &Environment { sources: sources(function), ..host() })
        .into()
}

#[doc(hidden)]
#[proc_macro]
pub fn not_lanewise(question: TokenStream) -> TokenStream {
    simd_compiler::not_lanewise(question.into()).into()
}

fn host() -> Environment {
    // Cargo turns both on where one build uses `simd-core` on two architectures.
    let arch = match (cfg!(feature = "aarch64"), cfg!(feature = "x86_64")) {
        (true, true) => None,
        (true, false) => Some(Arch::Aarch64),
        (false, _) => Some(Arch::X86_64),
    };
    let is_profiled = std::env::var_os("CARGO_VECTORIZE_PROBES").is_some();
    let program = std::env::args_os().next().unwrap_or_default();
    let is_in_editor = program.to_string_lossy().contains("analyzer-proc-macro");
    let mut host =
        Environment { arch, helpers: None, is_profiled, is_in_editor, ..Environment::default() };
    if let Ok(FoundCrate::Name(name)) = crate_name("simd-core") {
        host.core.segments[0].ident =
            proc_macro2::Ident::new(&name, proc_macro2::Span::call_site());
    }
    let site = Span::call_site();
    // Only a span's `Debug` form tells two expansions of one macro apart.
    host.location = format!("{:?} {} {site:?}", std::env::var("CARGO_CRATE_NAME"), site.file());
    host
}
