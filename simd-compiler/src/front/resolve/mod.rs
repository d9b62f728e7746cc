//! From syntax to the tree: scopes, items and functions.

mod expr;
mod macros;
mod pattern;
mod written;

use std::collections::HashMap;

pub use macros::Macros;
use quote::ToTokens;

use super::limits::MAX_EXPRESSION_DEPTH;
use super::refusal::{Limit, Reason, Refusable, Refusal, refusal};
use super::tree::*;
use super::{Helper, Helpers, TypeId, Types, has_attribute};

enum Meaning<'a> {
    Variable(VariableId),
    Constant(usize),
    Function(CallableId),
    Alias(&'a syn::Type),
    /// A `static`, or a name that `use` brings in.
    Elsewhere,
}

struct Name<'a> {
    ident: syn::Ident,
    meaning: Meaning<'a>,
}

/// A loop or a block that `break` can leave.
struct Breakable<'a> {
    label: Option<&'a syn::Lifetime>,
    is_loop: bool,
    position: Order,
}

struct Resolver<'a> {
    macros: &'a Macros,
    helpers: &'a Helpers,
    candidates: &'a [String],
    types: Types,
    variables: Vec<Variable>,
    /// A slot is empty while its function is declared but not yet read.
    callables: Vec<Option<Callable<'a>>>,
    constants: Vec<Option<Expr<'a>>>,
    items: Vec<(syn::Ident, std::ops::Range<Order>)>,
    wanted: Vec<&'a syn::Path>,
    imports: Vec<&'a syn::ItemUse>,
    names: Vec<Name<'a>>,
    /// Variables among the names before this index belong to an enclosing function.
    first_local: usize,
    /// The types that the user names and we cannot see.
    unseen: HashMap<String, TypeId>,
    lanewise: HashMap<HelperKey, CallableId>,
    breakables: Vec<Breakable<'a>>,
    position: Order,
    depth: usize,
    too_deep: Option<Refusal>,
    is_left_alone: bool,
    is_refutable: bool,
    /// Within a loop, a closure, a nested function or a method's arguments.
    may_be_inlined: bool,
}

/// Reads a function. `candidates` are the names in `types(…)`.
pub fn resolve<'a>(
    item: &'a syn::ItemFn,
    macros: &'a Macros,
    helpers: &'a Helpers,
    candidates: &'a [String],
    is_helper: bool,
) -> Refusable<Function<'a>> {
    let mut resolver = Resolver {
        macros,
        helpers,
        candidates,
        types: Types::default(),
        variables: Vec::new(),
        callables: vec![None],
        constants: Vec::new(),
        items: Vec::new(),
        wanted: Vec::new(),
        imports: Vec::new(),
        names: Vec::new(),
        first_local: 0,
        unseen: HashMap::new(),
        lanewise: HashMap::new(),
        breakables: Vec::new(),
        position: Order(0),
        depth: 0,
        too_deep: None,
        is_left_alone: false,
        is_refutable: false,
        may_be_inlined: is_helper,
    };
    resolver.function(CallableId(0), item, CallableKind::Function);
    let Resolver {
        types, variables, callables, constants, items, wanted, imports, too_deep, ..
    } = resolver;
    let callables = callables.into_iter().flatten().collect();
    let constants = constants.into_iter().flatten().collect();
    too_deep.map_or(
        Ok(Function { callables, variables, constants, items, types, wanted, imports }),
        Err,
    )
}

/// A path's text, without spaces.
pub fn spelling(path: &impl ToTokens) -> String {
    path.to_token_stream().to_string().replace(' ', "")
}

/// Whether two names are one under macro hygiene. Stable Rust shows a name's hygiene only in the
/// `Debug` form of its span, which begins with the number of its syntax context.
pub fn is_same_name(a: &syn::Ident, b: &syn::Ident) -> bool {
    let context = |name: &syn::Ident| {
        let span = format!("{:?}", name.span());
        span.strip_prefix('#').and_then(|rest| rest.split(' ').next()?.parse::<u64>().ok())
    };
    a == b && context(a) == context(b)
}

impl<'a> Resolver<'a> {
    fn declare(&mut self, ident: &syn::Ident, meaning: Meaning<'a>) {
        self.names.push(Name { ident: ident.clone(), meaning });
    }

    fn lookup(&self, ident: &syn::Ident, is_type: bool) -> Option<&Meaning<'a>> {
        let visible = self.names.iter().enumerate().rev().filter(|(index, name)| {
            name.ident == *ident
                && match name.meaning {
                    Meaning::Alias(_) => is_type,
                    Meaning::Variable(_) => !is_type && *index >= self.first_local,
                    _ => !is_type,
                }
        });
        let mut visible = visible.map(|(_, name)| name);
        let hygienic = visible.clone().find(|name| {
            !matches!(name.meaning, Meaning::Variable(_)) || is_same_name(&name.ident, ident)
        });
        hygienic.or_else(|| visible.next()).map(|name| &name.meaning)
    }

    fn scoped<R>(&mut self, within: impl FnOnce(&mut Self) -> R) -> R {
        let (outer, start) = (self.names.len(), self.position);
        let result = within(self);
        for name in self.names.drain(outer..) {
            match name.meaning {
                Meaning::Variable(variable) => self.variables[variable.0].scope.end = self.position,
                Meaning::Alias(_) => {}
                _ => self.items.push((name.ident, start..self.position)),
            }
        }
        result
    }

    /// Makes a node at the next position.
    fn node(&mut self, syntax: Syntax<'a>, kind: impl FnOnce(&mut Self) -> Kind<'a>) -> Expr<'a> {
        let (start, ty) = (self.position, self.types.fresh());
        self.position.0 += 1;
        self.depth += 1;
        let is_too_deep = self.depth > MAX_EXPRESSION_DEPTH;
        let kind = if is_too_deep { Kind::Panic } else { kind(self) };
        self.depth -= 1;
        let is_left_alone = self.is_left_alone;
        let expr = Expr { kind, ty, syntax, extent: start..self.position, is_left_alone };
        if is_too_deep {
            self.too_deep
                .get_or_insert_with(|| refusal(&expr, Reason::PastLimit(Limit::ExpressionDepth)));
        }
        expr
    }

    fn left_alone_if<R>(&mut self, condition: bool, within: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.is_left_alone;
        self.is_left_alone |= condition;
        let result = within(self);
        self.is_left_alone = outer;
        result
    }

    fn inlinable<R>(&mut self, within: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.may_be_inlined, true);
        let result = within(self);
        self.may_be_inlined = outer;
        result
    }

    fn reserve_callable(&mut self) -> CallableId {
        self.callables.push(None);
        CallableId(self.callables.len() - 1)
    }

    fn callable(
        &mut self,
        id: CallableId,
        kind: CallableKind,
        output: &'a syn::ReturnType,
        parts: impl FnOnce(&mut Self) -> (Vec<Pat<'a>>, Block<'a>),
    ) {
        let (result, result_names) = match output {
            syn::ReturnType::Type(_, ty) => self.written(ty),
            syn::ReturnType::Default => (self.types.fresh(), Vec::new()),
        };
        let start = self.position;
        let breakables = std::mem::take(&mut self.breakables);
        let (parameters, body) = self.scoped(parts);
        self.breakables = breakables;
        let extent = start..self.position;
        self.callables[id.0] =
            Some(Callable { kind, parameters, result, result_names, body, extent });
    }

    fn function(&mut self, id: CallableId, item: &'a syn::ItemFn, kind: CallableKind) {
        let outer = std::mem::replace(&mut self.first_local, self.names.len());
        self.callable(id, kind, &item.sig.output, |this| {
            this.generics(&item.sig.generics);
            let parameters = item.sig.inputs.iter().map(|input| this.parameter(input)).collect();
            (parameters, this.block(&item.block))
        });
        self.first_local = outer;
    }

    fn parameter(&mut self, input: &'a syn::FnArg) -> Pat<'a> {
        match input {
            syn::FnArg::Typed(typed) => self.typed_pattern(typed),
            syn::FnArg::Receiver(receiver) => {
                let name = syn::Ident::new("self", receiver.self_token.span);
                let variable = self.declare_variable(&name, receiver.mutability.is_some());
                let ty = self.written(&receiver.ty).0;
                Pat { kind: PatKind::Bind(variable, None), ty, syntax: receiver }
            }
        }
    }

    /// Reads a `#[lanewise]` function, once, in a scope of its own.
    fn lanewise(&mut self, helper: &'a Helper) -> CallableId {
        if let Some(&id) = self.lanewise.get(&helper.key) {
            return id;
        }
        let id = self.reserve_callable();
        self.lanewise.insert(helper.key, id);
        let names = std::mem::take(&mut self.names);
        let unseen = std::mem::take(&mut self.unseen);
        let candidates = std::mem::take(&mut self.candidates);
        let helpers = std::mem::replace(&mut self.helpers, &helper.helpers);
        let (wanted, imports) = (self.wanted.len(), self.imports.len());
        self.function(id, &helper.item, CallableKind::Lanewise(helper.key));
        self.wanted.truncate(wanted);
        self.imports.truncate(imports);
        (self.names, self.unseen, self.candidates, self.helpers) =
            (names, unseen, candidates, helpers);
        id
    }

    fn block(&mut self, block: &'a syn::Block) -> Block<'a> {
        self.scoped(|this| {
            this.items(block);
            let mut statements: Vec<_> =
                block.stmts.iter().filter_map(|statement| this.statement(statement)).collect();
            let ends_in_value = match block.stmts.last() {
                Some(syn::Stmt::Expr(_, semicolon)) => semicolon.is_none(),
                Some(syn::Stmt::Macro(call)) => call.semi_token.is_none(),
                _ => false,
            };
            let tail = match statements
                .pop_if(|last| ends_in_value && matches!(last, Statement::Expr(_)))
            {
                Some(Statement::Expr(tail)) => Some(Box::new(tail)),
                _ => None,
            };
            Block { statements, tail }
        })
    }

    /// Items are visible in their whole block, so they are all declared before any is read.
    fn items(&mut self, block: &'a syn::Block) {
        self.hide_behind_globs(block);
        let (mut functions, mut constants) = (Vec::new(), Vec::new());
        for statement in &block.stmts {
            let syn::Stmt::Item(item) = statement else { continue };
            match item {
                syn::Item::Fn(function) if !has_attribute(&function.attrs, "cfg") => {
                    let id = self.reserve_callable();
                    self.declare(&function.sig.ident, Meaning::Function(id));
                    functions.push((id, function));
                }
                syn::Item::Const(constant) if !has_attribute(&constant.attrs, "cfg") => {
                    self.declare(&constant.ident, Meaning::Constant(self.constants.len()));
                    constants.push((self.constants.len(), constant));
                    self.constants.push(None);
                }
                syn::Item::Type(alias) => self.declare(&alias.ident, Meaning::Alias(&alias.ty)),
                syn::Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, .. })
                | syn::Item::Const(syn::ItemConst { ident, .. })
                | syn::Item::Static(syn::ItemStatic { ident, .. }) => {
                    self.declare(ident, Meaning::Elsewhere);
                }
                syn::Item::Use(import) => {
                    self.imports.push(import);
                    self.declare_imports(&import.tree);
                }
                _ => {}
            }
        }
        for (index, constant) in constants {
            let value = self.left_alone_if(true, |this| this.expr(&constant.expr));
            let ty = self.written(&constant.ty).0;
            self.types.unify(value.ty, ty);
            self.constants[index] = Some(value);
        }
        for (id, function) in functions {
            let generics = &function.sig.generics;
            let is_generic = generics.params.len() > generics.lifetimes().count();
            let kind = if is_generic { CallableKind::Generic } else { CallableKind::Function };
            let has_own_say = function.sig.constness.is_some()
                || ["scalar", "vectorize"].iter().any(|name| has_attribute(&function.attrs, name));
            self.left_alone_if(has_own_say, |this| {
                this.inlinable(|this| this.function(id, function, kind));
            });
        }
    }

    /// A glob may bring in the name of a function from an outer block.
    fn hide_behind_globs(&mut self, block: &syn::Block) {
        let is_glob = |statement: &syn::Stmt| matches!(statement, syn::Stmt::Item(syn::Item::Use(import)) if spelling(&import.tree).contains('*'));
        if block.stmts.iter().any(is_glob) {
            let functions =
                self.names.iter().filter(|name| matches!(name.meaning, Meaning::Function(_)));
            for name in Vec::from_iter(functions.map(|name| name.ident.clone())) {
                self.declare(&name, Meaning::Elsewhere);
            }
        }
    }

    fn declare_imports(&mut self, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(path) => self.declare_imports(&path.tree),
            syn::UseTree::Name(syn::UseName { ident })
            | syn::UseTree::Rename(syn::UseRename { rename: ident, .. }) => {
                self.declare(ident, Meaning::Elsewhere);
            }
            syn::UseTree::Group(group) => group.items.iter().for_each(|t| self.declare_imports(t)),
            syn::UseTree::Glob(_) => {}
        }
    }

    fn statement(&mut self, statement: &'a syn::Stmt) -> Option<Statement<'a>> {
        Some(match statement {
            syn::Stmt::Local(local) => {
                self.left_alone_if(has_attribute(&local.attrs, "scalar"), |this| this.local(local))
            }
            syn::Stmt::Expr(syn::Expr::Verbatim(tokens), _) if tokens.is_empty() => return None,
            syn::Stmt::Expr(expr, _) => Statement::Expr(self.expr(expr)),
            syn::Stmt::Macro(call) => {
                let syntax = Syntax::Other(call);
                let expr = self.node(syntax, |this| this.macro_call(&call.mac));
                Statement::Expr(self.conditional_on(&call.attrs, expr))
            }
            syn::Stmt::Item(syn::Item::Fn(_) | syn::Item::Const(_) | syn::Item::Verbatim(_)) => {
                return None;
            }
            syn::Stmt::Item(item) => {
                Statement::Unreadable(item, "an item other than `fn` or `const`")
            }
        })
    }

    fn local(&mut self, local: &'a syn::Local) -> Statement<'a> {
        let init = local.init.as_ref();
        let value = init.map(|init| self.expr(&init.expr));
        let otherwise = init.and_then(|init| init.diverge.as_ref()).map(|(_, e)| self.expr(e));
        let pat = match otherwise {
            Some(_) => self.refutable_pattern(&local.pat),
            None => self.pattern(&local.pat),
        };
        let binding = if let PatKind::Typed(inner, _) = &pat.kind { inner } else { &pat };
        if let (PatKind::Bind(id, None), Some(value)) = (&binding.kind, &value)
            && !has_attribute(&local.attrs, "cfg")
        {
            let literal = match value.kind {
                Kind::Variable(other) => self.variables[other.0].literal,
                Kind::Constant(index) => {
                    self.constants[index].as_ref().and_then(Expr::integer_literal)
                }
                _ => value.integer_literal(),
            };
            let variable = &mut self.variables[id.0];
            variable.literal = literal.filter(|_| !variable.is_mutable);
            match value.kind {
                Kind::Callable(callable) if !variable.is_mutable => {
                    variable.closure = Some(callable)
                }
                Kind::Literal(_) | Kind::Binary(..) | Kind::Negate(_) | Kind::Cast(..) => {
                    variable.is_plain = true;
                }
                _ => {}
            }
        }
        let value = value.map(|value| self.conditional_on(&local.attrs, value));
        Statement::Let { pat, value, otherwise }
    }

    /// An attribute macro sees code before `#[cfg]` has removed any, so it cannot tell what runs.
    fn conditional_on(&mut self, attributes: &[syn::Attribute], expr: Expr<'a>) -> Expr<'a> {
        if !has_attribute(attributes, "cfg") {
            return expr;
        }
        let (ty, syntax, extent, is_left_alone) =
            (expr.ty, expr.syntax, expr.extent.clone(), expr.is_left_alone);
        let kind = Kind::Unsupported("code under `#[cfg]`", vec![expr]);
        Expr { kind, ty, syntax, extent, is_left_alone }
    }
}
