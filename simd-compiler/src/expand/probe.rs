//! How a `#[lanewise]` function's body reaches the loops of other modules and crates.
//!
//! The attribute declares a macro with the function's name, so every path to the function leads to
//! the macro too. A `#[vectorize]` function that calls unknown paths expands to a call of the first
//! one's macro. Each appends its helper's source and calls the next, and the last resumes the
//! expansion. If a path has no macro, a fallback of the same name answers that it is no helper.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};

use super::spell;
use crate::front::tree::{HelperKey, Route};
use crate::front::{Helper, Helpers};

/// The standard macros that a function may share its name with. A bare name would be ambiguous.
const STANDARD_MACROS: [&str; 16] = [
    "bench", "cfg", "column", "concat", "dbg", "derive", "env", "file", "format", "include",
    "line", "matches", "print", "test", "vec", "write",
];

/// A path as the user wrote it, and how to reach it from outside the function's body.
pub type Question<'q> = (&'q syn::Path, &'q Route);

/// An expansion that is waiting for answers about paths.
pub struct Suspended {
    pub is_helper: bool,
    pub arguments: TokenStream,
    pub item: TokenStream,
    pub helpers: Helpers,
}

/// Writes each helper once, and only its key where it comes again.
fn write(helpers: &Helpers, written: &mut HashSet<HelperKey>) -> TokenStream {
    let entry = |(path, helper): &(syn::Path, Option<Rc<Helper>>)| {
        let helper = helper.as_deref().map(|helper| write_helper(helper, written));
        quote!((#path) [#helper])
    };
    helpers.0.iter().map(entry).collect()
}

fn write_helper(
    Helper { key, item, helpers }: &Helper,
    written: &mut HashSet<HelperKey>,
) -> TokenStream {
    let number = key.0;
    if !written.insert(*key) {
        return quote!(#number);
    }
    let helpers = write(helpers, written);
    quote!(#number { #item } { #helpers })
}

type Known = HashMap<HelperKey, Rc<Helper>>;

/// Reads paths and their helpers. Answers come after all the paths that they answer.
fn read(input: ParseStream, known: &mut Known) -> syn::Result<Helpers> {
    let (mut helpers, mut answered) = (Helpers::default(), 0);
    while !input.is_empty() {
        let within;
        if input.peek(syn::token::Paren) {
            syn::parenthesized!(within in input);
            helpers.0.push((within.parse()?, None));
            continue;
        }
        syn::bracketed!(within in input);
        let entry =
            helpers.0.get_mut(answered).ok_or_else(|| within.error("an answer to no question"))?;
        entry.1 = if within.is_empty() { None } else { Some(read_helper(&within, known)?) };
        answered += 1;
    }
    Ok(helpers)
}

fn read_helper(input: ParseStream, known: &mut Known) -> syn::Result<Rc<Helper>> {
    let key = HelperKey(input.parse::<syn::LitInt>()?.base10_parse()?);
    if !input.is_empty() {
        let (item, helpers);
        syn::braced!(item in input);
        syn::braced!(helpers in input);
        let helper = Helper { key, item: item.parse()?, helpers: read(&helpers, known)? };
        known.entry(key).or_insert_with(|| Rc::new(helper));
    }
    known.get(&key).cloned().ok_or_else(|| input.error("a helper that has not been read"))
}

impl Parse for Suspended {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let is_helper = input.parse::<syn::LitBool>()?.value;
        let (arguments, item);
        syn::parenthesized!(arguments in input);
        syn::braced!(item in input);
        let helpers = read(input, &mut Known::new())?;
        Ok(Self { is_helper, arguments: arguments.parse()?, item: item.parse()?, helpers })
    }
}

impl Suspended {
    /// Code that asks whether the paths are helpers. It adds no import that could change the
    /// meaning of the body that is expanded within it.
    pub fn ask(&self, questions: &[Question], core: &syn::Path) -> TokenStream {
        let first = self.helpers.0.len();
        let names = Vec::from_iter(
            (first..first + questions.len()).map(|index| format_ident!("__lanewise{index}")),
        );
        let import = |(&(_, route), name): (&Question, &syn::Ident)| {
            let (path, inner) = (unambiguous(route), &route.inner_globs);
            if inner.is_empty() {
                return quote!(use #path as #name;);
            }
            let (module, path) = (format_ident!("{name}_scope"), from_child(&path));
            let globs = inner.iter().chain(&route.outer_globs).map(from_child);
            quote!(mod #module { pub(super) use super::*; #(pub(super) use #globs::*;)* pub(super) use #path as #name; } use #module::#name;)
        };
        let imports = spell::ours(questions.iter().zip(&names).map(import).collect());
        let globs = questions.first().into_iter().flat_map(|(_, route)| &route.outer_globs);
        let globs = spell::ours(quote!(#(use #globs::*;)*));
        let call = self.call(names.iter().map(ToTokens::to_token_stream), questions, core);
        quote!({ #(use #core::__private::glue::not_lanewise as #names;)* #globs { #imports { #call } } })
    }

    /// Asks among a module's items, where no fallback can stand. The paths must be helpers.
    pub fn ask_beside(&self, questions: &[Question], core: &syn::Path) -> TokenStream {
        self.call(
            questions.iter().map(|(_, route)| unambiguous(route).into_token_stream()),
            questions,
            core,
        )
    }

    fn call(
        &self,
        mut macros: impl Iterator<Item = TokenStream>,
        questions: &[Question],
        core: &syn::Path,
    ) -> TokenStream {
        let Self { is_helper, arguments, item, helpers } = self;
        let (first, helpers) = (macros.next(), write(helpers, &mut HashSet::new()));
        let paths = questions.iter().map(|question| question.0);
        quote! {
            #first! {
                #([#macros])* [#core::__private::glue::resume_expansion]
                #is_helper (#arguments) { #item } #helpers #((#paths))*
            }
        }
    }
}

fn unambiguous(route: &Route) -> syn::Path {
    match route.path.get_ident().filter(|name| STANDARD_MACROS.iter().any(|it| name == it)) {
        Some(name) => syn::parse_quote!(self::#name),
        None => route.path.clone(),
    }
}

/// The path as a child module writes it, which imports all of its parent.
fn from_child(path: &syn::Path) -> TokenStream {
    let rest = path.segments.iter().skip(1);
    match path.segments.first() {
        Some(first) if first.ident == "self" => quote!(super #(::#rest)*),
        Some(first) if first.ident == "super" => quote!(super::#path),
        _ => quote!(#path),
    }
}

/// The answer to `Suspended::ask` for a path that has no macro.
pub fn not_lanewise(question: TokenStream) -> TokenStream {
    let mut tokens = question.into_iter();
    let Some(proc_macro2::TokenTree::Group(next)) = tokens.next() else {
        return TokenStream::new();
    };
    let next = next.stream();
    quote!(#next! { #(#tokens)* [] })
}

/// The macro that carries a helper's source, under the helper's own name.
pub fn carrier(helper: &Helper) -> TokenStream {
    let (name, visibility) = (&helper.item.sig.ident, &helper.item.vis);
    let hidden = format_ident!("__lanewise_{}", helper.key.0, span = Span::call_site());
    let export = matches!(visibility, syn::Visibility::Public(_)).then(|| quote!(#[macro_export]));
    let helper = write_helper(helper, &mut HashSet::new());
    quote! {
        #[doc(hidden)]
        #export
        macro_rules! #hidden {
            ([$($next:tt)*] $($question:tt)*) => { $($next)*! { $($question)* [#helper] } };
        }
        #[doc(hidden)]
        #visibility use #hidden as #name;
    }
}
