//! Making a function's arguments from its signature.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Error, Expr, FnArg, PatType, Result, Signature, Type};

/// A function that calls `entry` on a case. Takes `#[len]` and `#[with]` off the parameters.
pub(crate) fn driver(entry: &mut Signature) -> Result<TokenStream> {
    let name = &entry.ident;
    let arguments = entry.inputs.iter_mut().map(|input| match input {
        FnArg::Typed(parameter) => argument(parameter),
        FnArg::Receiver(receiver) => Err(Error::new_spanned(receiver, "use the module form")),
    });
    let arguments = arguments.collect::<Result<Vec<_>>>()?;
    Ok(quote! {
        #[allow(unused_variables, unused_mut, clippy::all)]
        pub(super) fn drive(case: &::simd_harness::Case) {
            let n = case.n();
            case.returned(&#name(#(#arguments),*));
        }
    })
}

fn argument(parameter: &mut PatType) -> Result<TokenStream> {
    let len = take(parameter, "len")?.unwrap_or(quote!(n));
    let with = take(parameter, "with")?;
    let name = format!("`{}`", parameter.pat.to_token_stream());
    let value = with.clone().unwrap_or(quote!(rng.any()));
    let Type::Reference(reference) = &*parameter.ty else {
        return Ok(quote!({ let rng = &mut case.rng(); #value }));
    };
    Ok(match &*reference.elem {
        Type::Slice(_) => quote!(case.slice(#name, #len, &mut |rng, i| #value)),
        Type::Path(ty) if ty.path.is_ident("str") => {
            let byte = with.unwrap_or(quote!(rng.range(0..128)));
            quote!(::std::str::from_utf8(case.slice(#name, #len, &mut |rng, i| #byte)).unwrap())
        }
        ty => quote!(&mut case.slice::<#ty>(#name, 1, &mut |rng, _| #value)[0]),
    })
}

fn take(parameter: &mut PatType, name: &str) -> Result<Option<TokenStream>> {
    let found = parameter.attrs.extract_if(.., |attribute| attribute.path().is_ident(name)).last();
    found.map(|attribute| Ok(attribute.parse_args::<Expr>()?.into_token_stream())).transpose()
}
