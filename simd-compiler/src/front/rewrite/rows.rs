//! Writes a chain that flattens rows of any length as a loop over the rows, around a chain over each.
//!
//! That keeps the order of all calls. The chain stays as it is wherever a name might change its meaning.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::front::chain::{Adapter, Source, Terminal};
use crate::front::refusal::Reason;
use crate::front::resolve::names_in;
use crate::front::site::Site;
use crate::front::tree::{CallableKind, Expr, Function, Kind, Statement, Syntax};
use crate::front::{Type, attributes_of, identifiers};

/// The function with that done to the chain of this site, if only its rows' length stands in the way.
pub fn nested(item: &syn::ItemFn, function: &Function, site: &Expr) -> Option<syn::ItemFn> {
    let is_the_obstacle =
        Site::read(site, function).is_err_and(|it| it.reason == Reason::UnknownFlattening);
    let old = syntax(site).filter(|&old| is_the_obstacle && attributes_of(old).is_empty())?;
    super::replaced(item, old, syn::parse2(nest(function, site)?).ok()?)
}

fn syntax<'a>(expr: &Expr<'a>) -> Option<&'a syn::Expr> {
    if let Syntax::Expr(syntax) = expr.syntax { Some(syntax) } else { None }
}

/// Whether to make it anew for each row is the same: a path, or a closure that owns nothing.
fn is_repeatable(function: &Function, callee: &Expr) -> bool {
    match (&callee.kind, syntax(callee)) {
        (&Kind::Callable(id), Some(syn::Expr::Closure(_))) => {
            function.callables[id.0].kind == CallableKind::Closure { moves: false }
        }
        (kind, _) => matches!(kind, Kind::Callable(_) | Kind::Path(_)),
    }
}

fn nest(function: &Function, site: &Expr) -> Option<TokenStream> {
    let (terminal, chain) = match &site.kind {
        Kind::For(_, chain, _) => (None, &**chain),
        _ => Terminal::named(site).map(|(terminal, chain)| (Some(terminal), chain))?,
    };
    let (mut source, mut adapters) =
        (Source::read(chain, &function.types).ok()?, TokenStream::new());
    let (maker, rows) = loop {
        let Source::Adapted { inner, adapter, call } = source else { return None };
        let call = call.method()?;
        match adapter {
            Adapter::FlatMap(maker) => break (maker, syntax(&call.receiver)?),
            Adapter::Map(_) | Adapter::Filter(_) | Adapter::FilterMap(_) | Adapter::Copied
                if call.arguments.iter().all(|it| is_repeatable(function, it)) => {}
            _ => return None,
        }
        let syn::ExprMethodCall { dot_token, method, turbofish, args, .. } = call.syntax;
        (source, adapters) = (*inner, quote!(#dot_token #method #turbofish (#args) #adapters));
    };
    let (pattern, statements, row, declared) = match maker {
        None => (quote!(__row), quote!(), quote!(__row), Vec::new()),
        Some(maker) => row_of(function, maker)?,
    };
    let items = quote!((#row).into_iter() #adapters);
    let total = || match function.types[site.ty] {
        Type::Scalar(scalar) if scalar.small().is_none() => Some(scalar.path()),
        _ => None,
    };
    let (before, each, after) = match (terminal, syntax(site)?) {
        (None, syn::Expr::ForLoop(syn::ExprForLoop { label: None, for_token, pat, body, .. })) => {
            let may_break = function.any_reached(site, &|it| {
                matches!(it.kind, Kind::Break(..) | Kind::Unsupported(..))
            });
            (quote!(), (!may_break).then(|| quote!(#for_token #pat in #items #body))?, quote!())
        }
        (Some(terminal), syn::Expr::MethodCall(syn::ExprMethodCall { method, turbofish, .. })) => {
            match terminal {
                Terminal::Sum | Terminal::Product => {
                    let (ty, step) =
                        (total()?, if method == "sum" { quote!(+) } else { quote!(*) });
                    let start = quote!(let mut __rows: #ty = ::core::iter::Iterator::#method(::core::iter::empty::<#ty>()););
                    (
                        start,
                        quote!(__rows = #items.fold(__rows, |__all, __item| __all #step __item);),
                        quote!(__rows),
                    )
                }
                Terminal::Count => (
                    quote!(let mut __rows = 0usize;),
                    quote!(__rows += #items.#method();),
                    quote!(__rows),
                ),
                // The start is evaluated after the rows' operands, so it must not matter when.
                Terminal::Fold { start, step }
                    if method == "fold"
                        && is_repeatable(function, step)
                        && matches!(start.kind, Kind::Literal(_) | Kind::Path(_)) =>
                {
                    (
                        quote!(let mut __rows = #start;),
                        quote!(__rows = #items.#method #turbofish(__rows, #step);),
                        quote!(__rows),
                    )
                }
                Terminal::ForEach(body) if is_repeatable(function, body) => {
                    (quote!(), quote!(#items.#method(#body);), quote!())
                }
                Terminal::Collect => {
                    let written =
                        turbofish.as_ref().map_or(quote!(_), |list| list.args.to_token_stream());
                    let Type::Sequence(element, _) = function.types[site.ty] else { return None };
                    let Type::Scalar(element) = function.types[element] else { return None };
                    let element = element.path();
                    let start = quote!(let mut __rows: __simd::Vec<#element> = __simd::Vec::new(););
                    (
                        start,
                        quote!(__rows.extend(#items);),
                        quote!(<#written as __simd::Collected<_>>::from_vec(__rows)),
                    )
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    // What follows the rows must not see the variables of the function that makes them.
    let count = |name: &syn::Ident, code: &TokenStream| {
        names_in(code.clone()).iter().filter(|&it| it == name).count()
    };
    let is_clear = declared.iter().all(|name| count(name, &each) == count(name, &row));
    let nest = quote!(#before for #pattern in #rows { #statements #each } #after);
    is_clear.then(|| if terminal.is_some() { quote!(({ #nest })) } else { nest })
}

/// The pattern of a closure that makes a row, its statements, its result, and the names that it declares.
fn row_of(
    function: &Function,
    maker: &Expr,
) -> Option<(TokenStream, TokenStream, TokenStream, Vec<syn::Ident>)> {
    let (&Kind::Callable(id), Some(syn::Expr::Closure(closure))) = (&maker.kind, syntax(maker))
    else {
        return None;
    };
    let callable = &function.callables[id.0];
    let (mut statements, mut row) = (quote!(), closure.body.to_token_stream());
    let mut patterns = vec![callable.parameters.first()?];
    if let (syn::Expr::Block(block), Kind::Block(resolved)) =
        (&*closure.body, &callable.body.tail.as_ref()?.kind)
    {
        let (syn::Stmt::Expr(last, None), before) = block.block.stmts.split_last()? else {
            return None;
        };
        (statements, row) = (quote!(#(#before)*), last.to_token_stream());
        for statement in before {
            matches!(statement, syn::Stmt::Local(_)).then_some(())?;
        }
        for statement in &resolved.statements {
            let Statement::Let { pat, .. } = statement else { return None };
            patterns.push(pat);
        }
    }
    // Its variables now outlive the row's items, so nothing may happen when they end.
    let is_own = |index: usize| patterns.iter().any(|pat| pat.declares(&|id| id.0 == index));
    let variables = Vec::from_iter(
        function.variables.iter().enumerate().filter(|it| is_own(it.0)).map(|it| it.1),
    );
    let is_quiet = variables.iter().all(|it| is_plain(function, it.ty));
    let leaves = |word: &syn::Ident| word == "return" || word == "break";
    let stays = !identifiers(closure.to_token_stream()).iter().any(leaves)
        && !function
            .any_reached(maker, &|it| matches!(it.kind, Kind::Try(_) | Kind::Unsupported(..)));
    let (parameter, is_untyped) =
        (closure.inputs.first()?, matches!(closure.output, syn::ReturnType::Default));
    let names = variables.iter().map(|it| syn::ext::IdentExt::unraw(&it.name)).collect();
    (is_quiet && stays && is_untyped && is_repeatable(function, maker))
        .then(|| (quote!(__row), quote!(let #parameter = __row; #statements), row, names))
}

/// Whether it is made of numbers alone.
fn is_plain(function: &Function, ty: crate::front::TypeId) -> bool {
    match &function.types[ty] {
        Type::Scalar(_) => true,
        &(Type::Sequence(part, _) | Type::Elements(part) | Type::Range(part)) => {
            is_plain(function, part)
        }
        Type::Tuple(parts) => parts.iter().all(|&part| is_plain(function, part)),
        _ => false,
    }
}
