//! The attributes that `simd-core` re-exports: a thin shell over `simd-compiler`.

use proc_macro::{Delimiter, Span, TokenStream, TokenTree};
use proc_macro_crate::{FoundCrate, crate_name};
use simd_compiler::source::{Build, Position};
use simd_compiler::{Host, Sources};

/// About how many of a function's names are used to find it, those of its signature first.
const MAX_POSITIONS: usize = 16;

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
    let host = Host { sources: sources(item.clone()), ..host() };
    simd_compiler::vectorize(arguments.into(), item.into(), &host).into_tokens().into()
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
    let is_function = |token: &TokenTree| matches!(token, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace);
    let function = match input.clone().into_iter().find(is_function) {
        Some(TokenTree::Group(function)) => function.stream(),
        _ => TokenStream::new(),
    };
    simd_compiler::resume(input.into(), &Host { sources: sources(function), ..host() }).into()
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
    host
}

/// The crate that rustc is compiling, and where in it a function's tokens were written. Those that a
/// macro was given are elsewhere than the macro's own.
fn sources(function: TokenStream) -> Sources {
    let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let (mut pending, mut positions) = (vec![function], Vec::new());
    while let Some(tokens) = pending.pop().filter(|_| positions.len() < MAX_POSITIONS) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => pending.insert(0, group.stream()),
                TokenTree::Ident(name) => positions.extend(position(name.span())),
                _ => {}
            }
        }
    }
    Sources {
        build: Build::from_arguments(arguments),
        positions,
        has_complex: cfg!(feature = "num-complex"),
    }
}

fn position(span: Span) -> Option<Position> {
    Some(Position { file: span.local_file()?, line: span.line(), column: span.column() })
}
