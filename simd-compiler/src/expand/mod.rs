//! The attributes' expansions: the Rust code around the kernels.

mod body;
mod call;
mod chain;
mod checks;
mod configuration;
mod dispatch;
mod error;
mod groups;
mod halves;
mod host;
mod invariant;
mod lanewise;
mod named;
mod nest;
mod numeric;
mod options;
mod pointers;
mod probe;
mod product;
mod profile;
mod ranking;
mod records;
mod render;
mod report;
mod resume;
mod shortcut;
pub(crate) mod spell;
mod terminal;
mod track_caller;
mod variants;

use std::collections::HashMap;
use std::rc::Rc;

pub use error::Error;
use options::Options;
pub use probe::not_lanewise;
use probe::{Question, Suspended};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use render::Edits;
pub use report::{Guard, KernelReport, LoopOutcome, LoopReport, VariantReport};
use syn::parse::Parser;

use crate::front::items::{Reader, Sources};
use crate::front::refusal::{Limit, Reason, refusal};
use crate::front::tree::{Expr, Function, Kind};
use crate::front::{self, Helper, Helpers, Surroundings, limits};
use crate::schedule::{self, Verdict};
use crate::target::Arch;

/// What a `#[lanewise]` function is read with.
const HELPER: Surroundings =
    Surroundings { candidates: &[], casts: &[], reader: None, is_helper: true };

/// Where an expansion happens.
#[derive(Clone)]
pub struct Environment {
    /// The user's path to `simd_core`.
    pub core: syn::Path,
    /// The only architecture to build for, if there is one.
    pub arch: Option<Arch>,
    /// The attribute's position and expansion, which tell two helpers with one text apart.
    pub location: String,
    /// Where the rest of the crate is.
    pub sources: Sources,
    /// `#[lanewise]` functions by name, for a tool that cannot ask rustc what a path means. With
    /// `None`, an expansion that needs one becomes a macro call that resumes it.
    pub helpers: Option<Vec<syn::ItemFn>>,
    /// Whether the build is that of `cargo vectorize profile`.
    pub is_profiled: bool,
    /// Whether an editor's server asks, which makes no machine code.
    pub is_in_editor: bool,
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            core: syn::parse_quote!(::simd_core),
            arch: None,
            location: String::new(),
            sources: Sources::default(),
            helpers: Some(Vec::new()),
            is_profiled: false,
            is_in_editor: false,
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
    /// An editor's server does not say which crate this is, so refusals are left to `cargo check`.
    fn shown_in(mut self, host: &Environment) -> Self {
        self.errors.retain(|error| !host.is_in_editor || error.reason().is_none());
        self
    }

    /// The function and its errors.
    pub fn into_tokens(self) -> TokenStream {
        // Under the spans of a crate of the 2015 edition, `::core::` would name a module of its own.
        let bare = |error: syn::Error| error.into_compile_error().into_iter().skip(5);
        self.errors.iter().flat_map(Error::worded).flat_map(bare).chain(self.tokens).collect()
    }

    fn refused(&self) -> usize {
        self.loops.iter().filter(|it| matches!(it.outcome, LoopOutcome::Refused(_))).count()
    }

    /// The names of the types that stand in the way of its loops.
    fn opaque_types(&self) -> Vec<String> {
        let blockers = self.loops.iter().flat_map(|it| &it.blockers);
        blockers.filter_map(|it| it.reason.opaque_type()).map(str::to_owned).collect()
    }

    fn failed(tokens: TokenStream, error: impl Into<Error>) -> Self {
        Self { tokens, errors: vec![error.into()], loops: Vec::new() }
    }
}

fn parse(item: &TokenStream, attribute: &str) -> Result<syn::ItemFn, Error> {
    limits::check_size(item)?;
    let mut function = syn::parse2(groups::bare_labels(item.clone())).map_err(|error| {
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
pub fn vectorize(mut arguments: TokenStream, item: TokenStream, host: &Environment) -> Expansion {
    let mut function = match parse(&item, "vectorize") {
        Ok(function) => function,
        Err(error) => return Expansion::failed(item, error),
    };
    if let Some(tokens) = configuration::ask(&mut function, &mut arguments, host) {
        return Expansion { tokens, ..Expansion::default() };
    }
    if track_caller::may_inherit(&function, &host.sources) {
        // It changes nothing, and tells the rest of the expansion that the attribute may be there.
        function.attrs.push(syn::parse_quote!(#[cfg_attr(any(), track_caller)]));
    }
    let item = function.to_token_stream();
    let state = Suspended { is_helper: false, arguments, item, helpers: Helpers::default() };
    let expansion = function_body(state, &function, host);
    let tokens = match expansion.errors.is_empty() {
        true => dispatch::function(&function, expansion.tokens),
        false => unchanged(&function),
    };
    Expansion { tokens, ..expansion }.shown_in(host)
}

/// Goes on with an expansion, now that it is known whether a path is a helper.
pub fn resume(input: TokenStream, host: &Environment) -> TokenStream {
    let parsed = syn::parse2::<Suspended>(input)
        .and_then(|state| Ok((syn::parse2::<syn::ItemFn>(state.item.clone())?, state)));
    let (function, state) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error(),
    };
    if state.is_helper {
        return helper_items(state, &function).into_tokens();
    }
    let expansion = function_body(state, &function, host);
    let tokens = match expansion.errors.is_empty() {
        true => expansion.tokens,
        false => {
            dispatch::enter(&function, None, None, None, Edits::default().block(&function.block))
        }
    };
    let tokens = Expansion { tokens, ..expansion }.shown_in(host).into_tokens();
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
fn function_body(mut state: Suspended, item: &syn::ItemFn, host: &Environment) -> Expansion {
    let mut options = match check_signature(item)
        .and_then(|()| Options::parse(state.arguments.clone(), &item.sig.generics))
    {
        Ok(options) => options,
        Err(error) => return Expansion::failed(TokenStream::new(), error),
    };
    let reader = Reader::new(host.sources.clone(), &item.sig.ident);
    // As an alias, a name may have any of a number's methods, which are confirmed at run time.
    let as_parameters = options.within(&reader).map(|it| body_with(&mut state, item, &it, host));
    if let Some(expansion) = as_parameters.filter(|it| it.errors.is_empty() && it.refused() == 0) {
        return expansion;
    }
    let listed = body_with(&mut state, item, &options, host);
    if listed.errors.is_empty() || listed.refused() == 0 || !options.candidates.is_empty() {
        return listed;
    }
    // A refusal may name a generic type, and with candidates for that, the next may name another.
    let (mut wanted, mut best) = (listed.opaque_types(), listed);
    loop {
        let implied = reader.implied(&item.sig.generics, &wanted);
        if implied.candidates.len() == options.candidates.len() || implied.combinations.is_empty() {
            return best;
        }
        (options.candidates, options.combinations) = (implied.candidates, implied.combinations);
        let expansion = body_with(&mut state, item, &options, host);
        if expansion.errors.is_empty() {
            return expansion;
        }
        wanted.extend(expansion.opaque_types());
        if !implied.is_doubtful {
            best = expansion;
        }
    }
}

fn body_with(
    state: &mut Suspended,
    item: &syn::ItemFn,
    options: &Options,
    host: &Environment,
) -> Expansion {
    let reader = Reader::new(host.sources.clone(), &item.sig.ident);
    let opaque = body_as_read(state, item, options, host, &reader);
    match reader.following_derefs(|| body_as_read(state, item, options, host, &reader)) {
        // Taken for a slice, the struct would not get past rustc.
        Some((followed, true)) if followed.refused() <= opaque.refused() => followed,
        Some((followed, _)) if !opaque.errors.is_empty() => followed,
        _ => opaque,
    }
}

fn body_as_read(
    state: &mut Suspended,
    item: &syn::ItemFn,
    options: &Options,
    host: &Environment,
    reader: &Reader,
) -> Expansion {
    let mut rewritten = front::rewrite::at_first(item, reader);
    loop {
        let item = &rewritten;
        let attempt = |reader, may_ask| {
            let Options { candidates, casts, .. } = options;
            let surroundings = Surroundings { candidates, casts, reader, is_helper: false };
            let expand =
                |function: &Function| attempt(state, (item, function), options, host, may_ask);
            front::read(item, &state.helpers, surroundings, expand)
                .unwrap_or_else(|error| Attempt::Done(Expansion::failed(TokenStream::new(), error)))
        };
        let paths = match attempt(Some(reader), true) {
            Attempt::Asks(paths) => paths,
            Attempt::Rewrites(changed) => {
                rewritten = front::rewrite::inline_kept_chains(&changed, reader);
                continue;
            }
            Attempt::Done(seeing) => {
                // What the crate's source adds must not cost a loop that needs none of it.
                if seeing.refused() > 0
                    && reader.is_open()
                    && !reader.insists()
                    && let Attempt::Done(blind) = attempt(None, false)
                    && blind.errors.is_empty()
                    && blind.refused() < seeing.refused()
                {
                    return blind;
                }
                return seeing;
            }
        };
        state.helpers.0.extend(known_helpers(paths, host, &mut HashMap::new()).0);
    }
}

enum Attempt {
    Done(Expansion),
    /// These paths must be looked up among [`Environment::helpers`] first.
    Asks(Vec<syn::Path>),
    /// The function must be read again, as it is spelt here.
    Rewrites(Box<syn::ItemFn>),
}

fn attempt(
    state: &Suspended,
    (item, function): (&syn::ItemFn, &Function),
    options: &Options,
    host: &Environment,
    may_ask: bool,
) -> Attempt {
    let mut decisions = schedule::decide(
        function,
        &options.candidates,
        &options.combinations,
        options.is_strict,
        host.arch,
    );
    let mut refused = Vec::new();
    for decision in &mut decisions {
        let (expr, is_refused) = (decision.expr, matches!(decision.verdict, Verdict::Refused(_)));
        if options.is_best_effort
            && !is_refused
            && let Some(doubt) = front::unknowns::doubt(function, expr)
        {
            *decision = Rc::new(schedule::Decision { expr, verdict: Verdict::Refused(doubt) });
        }
        if let Verdict::Refused(_) = &decision.verdict {
            refused.push(decision.expr);
        }
    }
    if let Some(rewritten) = front::rewrite::for_refused(item, function, &refused) {
        return Attempt::Rewrites(Box::new(rewritten));
    }
    let questions = if may_ask { questions(function, &refused) } else { Vec::new() };
    if let Some(&(last, _)) = questions.last() {
        let core = options.core.as_ref().unwrap_or(&host.core);
        return match host.helpers {
            _ if state.helpers.0.len() + questions.len() > limits::MAX_HELPERS => {
                Attempt::Done(Expansion::failed(
                    TokenStream::new(),
                    refusal(last, Reason::PastLimit(Limit::Helpers)),
                ))
            }
            Some(_) => Attempt::Asks(questions.iter().map(|it| it.0.clone()).collect()),
            None => Attempt::Done(Expansion {
                tokens: state.ask(&questions, core),
                ..Expansion::default()
            }),
        };
    }
    let (tokens, loops) = body::body(item, function, &decisions, options, host);
    let mut errors = Vec::new();
    if !options.is_best_effort || refused.len() == decisions.len() {
        errors.extend(loops.iter().flat_map(|it| it.blockers.clone()).map(Error::from));
    }
    if decisions.is_empty() && options.decided_predicates == 0 {
        errors.push(refusal(&item.sig.ident, Reason::NoLoop).into());
    }
    Attempt::Done(Expansion { tokens, errors, loops })
}

/// The paths to look up next. Asking may fail for a path that is no function's, so those of the
/// refused loops come first, and the others only if a loop is still refused.
fn questions<'f, 'a>(function: &'f Function<'a>, refused: &[&'f Expr<'a>]) -> Vec<Question<'f>> {
    let blockers: Vec<*const syn::Path> = refused
        .iter()
        .flat_map(|expr| function.reached(expr))
        .filter_map(|part| {
            if let Kind::Path(path) = part.kind { Some(&raw const path.path) } else { None }
        })
        .collect();
    let first = distinct(function, |path| {
        blockers.contains(&std::ptr::from_ref(path)) || is_library_name(path)
    });
    if first.is_empty() && !refused.is_empty() { distinct(function, |_| true) } else { first }
}

/// The wanted paths that pass a test, one of each spelling.
fn distinct<'f>(function: &'f Function, test: impl Fn(&syn::Path) -> bool) -> Vec<Question<'f>> {
    let mut seen = std::collections::HashSet::new();
    let wanted = function.wanted.iter().map(|(path, route)| (*path, route));
    wanted.filter(|(path, _)| test(path) && seen.insert(front::spelling(path))).collect()
}

/// For each path, the helper among [`Environment::helpers`] that has its last name.
fn known_helpers(
    paths: Vec<syn::Path>,
    host: &Environment,
    known: &mut HashMap<syn::Ident, Option<Rc<Helper>>>,
) -> Helpers {
    let mut helper = |path: &syn::Path| {
        let name = &path.segments.last()?.ident;
        if let Some(helper) = known.get(name) {
            return helper.clone();
        }
        // A recursive call finds this.
        known.insert(name.clone(), None);
        let item = host.helpers.as_ref()?.iter().find(|item| item.sig.ident == *name)?.clone();
        let wanted = front::read(&item, &Helpers::default(), HELPER, |function| {
            Vec::from_iter(distinct(function, |_| true).iter().map(|it| it.0.clone()))
        });
        let helpers = known_helpers(wanted.ok()?, host, known);
        let helper = Rc::new(Helper { key: lanewise::key(&item, host), item, helpers });
        known.insert(name.clone(), Some(helper.clone()));
        Some(helper)
    };
    Helpers(paths.into_iter().map(|path| (path.clone(), helper(&path))).collect())
}

/// Expands `#[lanewise] item`.
pub fn lanewise(arguments: TokenStream, item: TokenStream, host: &Environment) -> Expansion {
    let checked = parse(&item, "lanewise").and_then(|function| {
        lanewise::check_signature(&function)?;
        let core = match arguments.is_empty() {
            true => host.core.clone(),
            false => options::core_path.parse2(arguments.clone()).map_err(|_| {
                syn::Error::new_spanned(
                    &arguments,
                    "`#[lanewise]` takes no argument but `crate = path`",
                )
            })?,
        };
        Ok((function, core))
    });
    let (function, core) = match checked {
        Ok(checked) => checked,
        Err(error) => return Expansion::failed(item, error),
    };
    let (key, item) = (lanewise::key(&function, host).0, function.to_token_stream());
    let state = Suspended {
        is_helper: true,
        arguments: quote!(#key #core),
        item,
        helpers: Helpers::default(),
    };
    let Expansion { tokens, errors, loops } = helper_items(state, &function);
    Expansion { tokens: quote!(#function #tokens), errors, loops }
}

/// The items beside a helper, or the question that must be answered first.
fn helper_items(state: Suspended, item: &syn::ItemFn) -> Expansion {
    let arguments = |input: syn::parse::ParseStream| {
        let key = front::tree::HelperKey(input.parse::<syn::LitInt>()?.base10_parse()?);
        Ok((key, input.parse::<syn::Path>()?))
    };
    let (key, core) = match arguments.parse2(state.arguments.clone()) {
        Ok(parsed) => parsed,
        Err(error) => return Expansion::failed(TokenStream::new(), error),
    };
    let exports = front::read(item, &state.helpers, HELPER, |function| {
        match distinct(function, |path| !path.is_ident(&item.sig.ident) && !is_library_name(path)) {
            questions if questions.is_empty() => Ok(lanewise::exports(item, function, key, &core)),
            questions => Err(state.ask_beside(&questions, &core)),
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
    let carrier = probe::carrier(&Helper { key, item: source, helpers: state.helpers });
    Expansion { tokens: quote!(const _: () = { #exports }; #carrier), errors, loops: Vec::new() }
}

/// Whether the path is a name such as `max`, which may be the library's or a helper of the user's.
fn is_library_name(path: &syn::Path) -> bool {
    front::library::Item::at(&syn::ExprPath { attrs: Vec::new(), qself: None, path: path.clone() })
        .is_some()
}
