//! The attributes' expansions: the Rust code around the kernels.

mod body;
mod call;
mod checks;
mod dispatch;
mod error;
mod groups;
mod host;
mod invariant;
mod lanewise;
mod nest;
mod options;
mod product;
mod render;
mod report;
mod resume;
pub(crate) mod spell;
mod variants;

pub use error::Error;
use lanewise::Suspended;
pub use lanewise::not_lanewise;
use options::Options;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use render::Edits;
pub use report::{Guard, KernelReport, LoopOutcome, LoopReport, VariantReport};

use crate::front::refusal::{Reason, refusal};
use crate::front::{self, Helper, Helpers, limits};
use crate::schedule::{self, Verdict};
use crate::target::Arch;

/// Where an expansion happens.
#[derive(Clone)]
pub struct Host {
    /// The user's path to `simd_core`.
    pub core: syn::Path,
    /// The only architecture to build for. A macro cannot know it, and builds for all.
    pub arch: Option<Arch>,
    /// The attribute's file and position, which tell two helpers with one text apart.
    pub location: String,
    /// `#[lanewise]` functions by name, for a tool that cannot ask rustc what a path means. With
    /// `None`, an expansion that needs one becomes a macro call that resumes it.
    pub helpers: Option<Vec<syn::ItemFn>>,
}

impl Default for Host {
    fn default() -> Self {
        Self {
            core: syn::parse_quote!(::simd_core),
            arch: None,
            location: String::new(),
            helpers: Some(Vec::new()),
        }
    }
}

/// The result of an attribute.
#[derive(Default)]
pub struct Expansion {
    /// The function. It is there beside any errors, so that no others follow from them.
    pub tokens: TokenStream,
    /// Every refusal.
    pub errors: Vec<Error>,
    /// The loops that were vectorised or refused.
    pub loops: Vec<LoopReport>,
}

impl Expansion {
    /// The function and its errors.
    pub fn into_tokens(self) -> TokenStream {
        self.errors
            .iter()
            .map(|error| error.worded().into_compile_error())
            .chain([self.tokens])
            .collect()
    }

    fn failed(tokens: TokenStream, error: impl Into<Error>) -> Self {
        Self { tokens, errors: vec![error.into()], loops: Vec::new() }
    }
}

fn parse(item: &TokenStream, attribute: &str) -> Result<syn::ItemFn, Error> {
    limits::check_size(item)?;
    let mut function =
        syn::parse2(item.clone()).map_err(|error| {
            match syn::parse2::<syn::Item>(item.clone()).is_ok() {
                true => syn::Error::new(
                    proc_macro2::Span::call_site(),
                    format!("`#[{attribute}]` belongs on a function with a body"),
                ),
                false => error,
            }
        })?;
    groups::make_visible(&mut function);
    Ok(function)
}

/// The user's function, less the `#[scalar]`s that only we understand.
fn unchanged(function: &syn::ItemFn) -> TokenStream {
    let mut copy = function.clone();
    if let Ok(block) = syn::parse2(Edits::default().block(&function.block)) {
        copy.block = block;
    }
    copy.into_token_stream()
}

/// Expands `#[vectorize(arguments)] item`.
pub fn vectorize(arguments: TokenStream, item: TokenStream, host: &Host) -> Expansion {
    let function = match parse(&item, "vectorize") {
        Ok(function) => function,
        Err(error) => return Expansion::failed(item, error),
    };
    let item = function.to_token_stream();
    let state = Suspended { is_helper: false, arguments, item, helpers: Helpers::default() };
    let expansion = function_body(state, &function, host);
    let tokens = match expansion.errors.is_empty() {
        true => dispatch::function(&function, expansion.tokens),
        false => unchanged(&function),
    };
    Expansion { tokens, ..expansion }
}

/// Goes on with an expansion, now that it is known whether a path is a helper.
pub fn resume(input: TokenStream, host: &Host) -> TokenStream {
    let parsed = syn::parse2::<Suspended>(input)
        .and_then(|state| Ok((syn::parse2::<syn::ItemFn>(state.item.clone())?, state)));
    let (function, state) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error(),
    };
    if state.is_helper {
        return helper_items(state, &function, host).into_tokens();
    }
    let expansion = function_body(state, &function, host);
    let tokens = match expansion.errors.is_empty() {
        true => expansion.tokens,
        false => dispatch::enter(&function, None, Edits::default().block(&function.block)),
    };
    let tokens = Expansion { tokens, ..expansion }.into_tokens();
    quote!({ #tokens })
}

fn check_signature(function: &syn::ItemFn) -> Result<(), Error> {
    match (&function.sig.constness, &function.sig.asyncness) {
        (Some(token), _) => Err(refusal(token, Reason::ConstFunction).into()),
        (_, Some(token)) => Err(refusal(token, Reason::AsyncFunction).into()),
        _ => Ok(()),
    }
}

/// The new body, or the question that must be answered first. With errors it has no tokens.
fn function_body(mut state: Suspended, item: &syn::ItemFn, host: &Host) -> Expansion {
    let options = match check_signature(item)
        .and_then(|()| Options::parse(state.arguments.clone(), &item.sig.generics))
    {
        Ok(options) => options,
        Err(error) => return Expansion::failed(TokenStream::new(), error),
    };
    let (combinations, item) = (options.combinations(), &front::inline_kept_chains(item));
    loop {
        let attempt = front::read(item, &state.helpers, &options.candidates, false, |function| {
            let decisions =
                schedule::decide(function, &options.candidates, &combinations, options.is_strict);
            let error = |verdict: &Verdict| {
                if let Verdict::Refused(error) = verdict {
                    Some(error.clone().into())
                } else {
                    None
                }
            };
            let mut errors: Vec<Error> =
                decisions.iter().filter_map(|decision| error(&decision.verdict)).collect();
            if let Some(&path) =
                function.wanted.iter().find(|path| !errors.is_empty() || is_library_name(path))
            {
                return match host.helpers {
                    Some(_) => Err(path.clone()),
                    None => Ok(Expansion {
                        tokens: state.ask(path, &function.imports, host),
                        ..Expansion::default()
                    }),
                };
            }
            if decisions.is_empty() {
                errors.push(refusal(&item.sig.ident, Reason::NoLoop).into());
            }
            let (tokens, loops) = body::body(item, function, &decisions, &options, host);
            Ok(Expansion { tokens, errors, loops })
        });
        match attempt {
            Ok(Ok(expansion)) => return expansion,
            Ok(Err(path)) => state.helpers.0.push((path.clone(), known_helper(&path, host, 0))),
            Err(error) => return Expansion::failed(TokenStream::new(), error),
        }
    }
}

/// The helper among [`Host::helpers`] that has the path's last name.
fn known_helper(path: &syn::Path, host: &Host, depth: usize) -> Option<Helper> {
    let name = &path.segments.last().filter(|_| depth < limits::MAX_INLINE_DEPTH)?.ident;
    let item = host.helpers.as_ref()?.iter().find(|item| item.sig.ident == *name)?.clone();
    let wanted = front::read(&item, &Helpers::default(), &[], true, |function| {
        Vec::from_iter(function.wanted.iter().copied().cloned())
    });
    let helpers = wanted
        .ok()?
        .into_iter()
        .map(|path| (path.clone(), known_helper(&path, host, depth + 1)))
        .collect();
    Some(Helper { key: lanewise::key(&item, host), item, helpers: Helpers(helpers) })
}

/// Expands `#[lanewise] item`.
pub fn lanewise(arguments: TokenStream, item: TokenStream, host: &Host) -> Expansion {
    let checked = parse(&item, "lanewise").and_then(|function| match arguments.is_empty() {
        true => Ok(lanewise::check_signature(&function).map(|()| function)?),
        false => {
            Err(syn::Error::new_spanned(&arguments, "`#[lanewise]` takes no arguments").into())
        }
    });
    let function = match checked {
        Ok(function) => function,
        Err(error) => return Expansion::failed(item, error),
    };
    let (key, item) = (lanewise::key(&function, host).0, function.to_token_stream());
    let state =
        Suspended { is_helper: true, arguments: quote!(#key), item, helpers: Helpers::default() };
    let Expansion { tokens, errors, loops } = helper_items(state, &function, host);
    Expansion { tokens: quote!(#function #tokens), errors, loops }
}

/// The items beside a helper, or the question that must be answered first.
fn helper_items(state: Suspended, item: &syn::ItemFn, host: &Host) -> Expansion {
    let key =
        syn::parse2::<syn::LitInt>(state.arguments.clone()).and_then(|key| key.base10_parse());
    let key = front::tree::HelperKey(key.unwrap_or_default());
    let exports = front::read(item, &state.helpers, &[], true, |function| {
        match function
            .wanted
            .iter()
            .find(|path| !path.is_ident(&item.sig.ident) && !is_library_name(path))
        {
            Some(path) => Err(state.ask_beside(path, host)),
            None => Ok(lanewise::exports(item, function, key, host)),
        }
    });
    let (exports, errors) = match exports {
        Ok(Err(question)) => return Expansion { tokens: question, ..Expansion::default() },
        Ok(Ok(Ok(exports))) => (exports, Vec::new()),
        Ok(Ok(Err(error))) => (TokenStream::new(), vec![error]),
        Err(refusal) => (TokenStream::new(), vec![refusal.into()]),
    };
    let mut source = item.clone();
    source.attrs.clear();
    let carrier = lanewise::carrier(&Helper { key, item: source, helpers: state.helpers });
    Expansion { tokens: quote!(const _: () = { #exports }; #carrier), errors, loops: Vec::new() }
}

/// Whether the path is a name such as `max`, which may be the library's or a helper of the user's.
fn is_library_name(path: &syn::Path) -> bool {
    front::library::Item::at(&syn::ExprPath { attrs: Vec::new(), qself: None, path: path.clone() })
        .is_some()
}
