//! The rest of the user's crate, parsed an item at a time and only when something asks for it.

mod bounds;
mod copy;
mod hygiene;
mod implied;
mod library;
mod meaning;
mod record;
mod twin;

use std::cell::{Cell, OnceCell};
use std::collections::HashSet;
use std::sync::Arc;

pub use bounds::Bound;
pub use library::is_library;
pub use meaning::{Callee, Constant, Derived, Home, Meaning, Mention, Obstacle, Origin, Trait};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
pub use record::{Definition, Field, Member, Record, Shape};
use simd_source::{Build, Crate, ItemId, Kind, Location, Lookup, Namespace, Position, ScopeId};
use syn::parse::Parse;
use syn::visit::Visit;
use typed_arena::Arena;

use super::resolve::Macros;
use super::tree::Function;
use super::{configured, limits};

/// Where a function's crate is.
#[derive(Clone, Default)]
pub struct Sources {
    /// Without one, only the types of other crates that the macro knows are seen.
    pub build: Option<Build>,
    /// Where some of the function's tokens are.
    pub positions: Vec<Position>,
    /// Whether `simd-core` has the feature `num-complex`.
    pub has_complex: bool,
}

/// The crate, and where in it the function is.
pub struct Opened {
    pub source: Arc<Crate>,
    pub lookup: Lookup,
    pub location: Location,
}

/// Our types leave pointers out, so they cannot tell a struct from the slice that its `Deref` gives. Such
/// structs are read in a second attempt, which counts only if the two are never mixed.
#[derive(Clone, Copy, PartialEq)]
enum Derefs {
    NotMet,
    PassedOver,
    Followed,
    /// A struct was indexed or iterated as its slice.
    Needed,
    Mixed,
}

/// Owns the syntax that is parsed, so that the tree can borrow it as it borrows the function.
pub struct Reader {
    sources: Sources,
    name: String,
    opened: OnceCell<Opened>,
    /// The bytes of the bodies that were parsed.
    spent: Cell<usize>,
    is_insistent: Cell<bool>,
    derefs: Cell<Derefs>,
    items: Arena<syn::Item>,
    functions: Arena<syn::ItemFn>,
    expressions: Arena<syn::Expr>,
    paths: Arena<syn::ExprPath>,
    types: Arena<syn::Type>,
    macros: Arena<Macros>,
}

impl Reader {
    pub fn new(sources: Sources, function: &syn::Ident) -> Self {
        Self {
            sources,
            name: syn::ext::IdentExt::unraw(function).to_string(),
            opened: OnceCell::new(),
            spent: Cell::new(0),
            is_insistent: Cell::new(false),
            derefs: Cell::new(Derefs::NotMet),
            items: Arena::new(),
            functions: Arena::new(),
            expressions: Arena::new(),
            paths: Arena::new(),
            types: Arena::new(),
            macros: Arena::new(),
        }
    }

    /// Reads the crate's files, the first time.
    pub fn open(&self) -> &Opened {
        self.opened.get_or_init(|| {
            let library = library::source();
            let located = self.sources.build.as_ref().and_then(|build| {
                let source = Crate::shared(build, library);
                Some((source.locate(&self.name, &self.sources.positions)?, source))
            });
            let (location, source) =
                located.unwrap_or_else(|| (Location::ROOT, Arc::new(Crate::empty(library))));
            Opened { lookup: Lookup::new(source.clone()), source, location }
        })
    }

    pub fn is_open(&self) -> bool {
        self.opened.get().is_some()
    }

    /// Notes that a loop was refused because its expansion would not build.
    pub fn insist(&self) {
        self.is_insistent.set(true);
    }

    pub fn insists(&self) -> bool {
        self.is_insistent.get()
    }

    /// Says whether to read a struct that has `Deref`.
    pub fn meet_deref(&self) -> bool {
        if self.derefs.get() == Derefs::NotMet {
            self.derefs.set(Derefs::PassedOver);
        }
        self.derefs.get() != Derefs::PassedOver
    }

    /// Notes what a reading made of such structs.
    pub fn note_derefs(&self, function: &Function) {
        if function.types.has_coercion {
            self.derefs.set(Derefs::Mixed);
        } else if !function.coercions.is_empty() {
            self.derefs.set(Derefs::Needed);
        }
    }

    /// Runs an attempt that reads such structs, if any was passed over. Gives its result, unless that
    /// does not count, and whether it needed a `Deref`.
    pub fn following_derefs<R>(&self, attempt: impl FnOnce() -> R) -> Option<(R, bool)> {
        (self.derefs.get() == Derefs::PassedOver).then(|| self.derefs.set(Derefs::Followed))?;
        let result = attempt();
        (self.derefs.get() != Derefs::Mixed).then(|| (result, self.derefs.get() == Derefs::Needed))
    }

    pub fn source(&self) -> &Crate {
        &self.open().source
    }

    /// Resolves the `#[cfg]`s within a helper.
    fn configure(&self, body: &mut syn::Block) {
        // syn leaves some code unparsed, and that keeps its attributes.
        let mut decided = HashSet::new();
        while let Some(predicate) = configured::first_predicate(body)
            && decided.insert(predicate.to_string())
        {
            configured::decide(body, &predicate, self.open().lookup.holds(&predicate.to_string()));
        }
    }

    /// The condition that each `#[cfg]` is as it was guessed, if any was.
    pub fn premises(&self) -> Option<TokenStream> {
        let all = self.opened.get()?.lookup.premises();
        let all = Vec::from_iter(all.iter().filter_map(|it| it.parse::<TokenStream>().ok()));
        (!all.is_empty()).then(|| quote!(::core::cfg!(all(#(#all),*))))
    }

    /// Takes the bytes of a body from a budget, unless they do not fit.
    pub fn afford(&self, id: ItemId, budget: usize) -> bool {
        let bytes = self.source().body(id).map_or(usize::MAX, str::len);
        let fits = bytes <= limits::MAX_HELPER_BYTES && self.spent.get() + bytes <= budget;
        self.spent.set(self.spent.get() + if fits { bytes } else { 0 });
        fits
    }

    /// An item, without the members of an `impl` or a trait.
    pub fn item(&self, id: ItemId) -> Option<&syn::Item> {
        let source = self.source();
        Some(self.items.alloc(match source[id].kind {
            Kind::Impl | Kind::Trait => parse(&format!("{} {{}}", source.header(id)))?,
            _ => parse(source.text(id))?,
        }))
    }

    /// The `impl` that a macro writes around the function.
    pub fn written_impl(&self) -> Option<&syn::Item> {
        let header = self.source().written_impl(self.open().location.writer?)?;
        Some(self.items.alloc(parse(&format!("{header} {{}}"))?))
    }

    /// A function, or a constant or a static as a function that gives its value.
    pub fn function(&self, id: ItemId, with_body: bool) -> Option<(&syn::ItemFn, &Macros)> {
        let source = self.source();
        let body = if with_body { source.body(id)? } else { "" };
        let mut function: syn::ItemFn = parse(&match source[id].kind {
            Kind::Function => format!("{} {{{body}\n}}", source.header(id)),
            _ => format!("fn value() -> {} {{{body}\n}}", source.header(id).split_once(':')?.1),
        })?;
        if with_body
            && !hygiene::binds_none(source.shared_names(id), |it| it.visit_item_fn(&function))
        {
            return None;
        }
        self.configure(&mut function.block);
        let function = &*self.functions.alloc(super::rewrite::inline_kept_chains(&function, self));
        let macros = self.macros.alloc(Macros::default());
        macros.read(function, true, &|name| self.macro_rules(name, Some(source[id].scope)));
        Some((function, macros))
    }

    /// The rules of the macro that a name means in a scope, or else in the function.
    pub fn macro_rules(&self, name: &syn::Ident, scope: Option<ScopeId>) -> Option<TokenStream> {
        let (Opened { source, lookup, location }, name) = (self.open(), name.to_string());
        let id = source.macro_in_scope(&name, scope.unwrap_or(location.scope))?;
        lookup.rely_on(&name);
        source.body(id).filter(|rules| rules.len() <= limits::MAX_HELPER_BYTES).and_then(parse)
    }

    /// The value of a constant or a static, if it is short.
    pub fn value(&self, id: ItemId) -> Option<&syn::Expr> {
        let text = self.source().body(id).filter(|it| it.len() <= limits::MAX_VALUE_BYTES)?;
        let value = parse(text)?;
        let is_clear =
            hygiene::binds_none(self.source().shared_names(id), |it| it.visit_expr(&value));
        is_clear.then(|| &*self.expressions.alloc(value))
    }

    pub fn keep_path(&self, path: impl ToTokens) -> Option<&syn::ExprPath> {
        Some(self.paths.alloc(syn::parse2(path.to_token_stream()).ok()?))
    }

    pub fn keep_type(&self, ty: impl ToTokens) -> Option<&syn::Type> {
        Some(self.types.alloc(syn::parse2(ty.to_token_stream()).ok()?))
    }

    /// How generated code names an item, if it can.
    pub fn path_to(&self, id: ItemId, space: Namespace) -> Option<TokenStream> {
        let Opened { source, lookup, location } = self.open();
        if is_library(source, id) {
            return library::path_to(&source[id].name);
        }
        let from = location.body.filter(|&body| source[id].scope == body).unwrap_or(location.scope);
        let path = lookup.path_to(id, from, space)?;
        let segments = path.iter().map(|name| identifier(name));
        Some(quote!(#(#segments)::*))
    }

    /// The stand-in for a type of another crate.
    pub fn library_item(&self, path: &[String]) -> Option<ItemId> {
        let (name, source) = (library::name_of(path, self.sources.has_complex)?, self.source());
        source.named(name).iter().copied().find(|&id| is_library(source, id))
    }
}

fn parse<T: Parse>(text: &str) -> Option<T> {
    let tokens: TokenStream = text.parse().ok()?;
    limits::check_size(&tokens).ok()?;
    syn::parse2(tokens).ok()
}

/// A segment of a path, which is raw if the name is a keyword in some edition.
pub fn identifier(name: &str) -> syn::Ident {
    let span = proc_macro2::Span::call_site();
    let is_plain = name == "crate" || (name != "gen" && syn::parse_str::<syn::Ident>(name).is_ok());
    if is_plain { syn::Ident::new(name, span) } else { syn::Ident::new_raw(name, span) }
}

/// The start of a `Sum` whose body is `items.fold(start, |a, b| a + b)`.
pub fn start_of_sum(body: &str) -> Option<syn::Expr> {
    let call: syn::ExprMethodCall = parse(body)?;
    let (start, step) = (call.args.first()?, super::spelling(call.args.get(1)?));
    let adds = match step.split(['|', ',']).collect::<Vec<_>>()[..] {
        ["", total, item, sum] => {
            let item = item.trim_start_matches('&');
            total != item && (sum == format!("{total}+{item}") || sum == format!("{total}+*{item}"))
        }
        [path] => path.ends_with("Add::add"),
        _ => false,
    };
    let is_bare = matches!(*call.receiver, syn::Expr::Path(_));
    (adds && is_bare && call.method == "fold").then(|| start.clone())
}
