//! From syntax to the tree: scopes, items and functions.

mod conditions;
mod evaluate;
mod expr;
mod instances;
mod items;
mod macros;
mod numeric;
mod pattern;
mod records;
mod rules;
mod seen;
mod variants;
mod written;

use std::collections::HashMap;
use std::rc::Rc;

pub use conditions::Bounds;
pub use instances::{MAX_SUPERTRAITS, Owner, Signature, bounds, traits};
pub use macros::{Macros, identifiers, is_standard_macro, names_in};
use quote::ToTokens;
pub use seen::segments;
use syn::ext::IdentExt;

use super::attributes::may_change_code;
use super::guess::Guess;
use super::items::Home;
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
    /// A module, a trait or a type, through which paths lead.
    Namespace,
}

struct Name<'a> {
    ident: syn::Ident,
    /// Without `r#`.
    text: String,
    meaning: Meaning<'a>,
}

impl Name<'_> {
    /// Whether it is a variable from another macro expansion than `mention`.
    fn is_foreign_to(&self, mention: &syn::Ident) -> bool {
        matches!(self.meaning, Meaning::Variable(_)) && !is_same_name(&self.ident, mention)
    }
}

const UNKNOWN_ATTRIBUTE: &str = "code under `#[cfg]` or an unknown attribute";

/// The end of a scope that is still being read.
const OPEN: Order = Order(usize::MAX);

/// A loop or a block that `break` can leave.
struct Breakable<'a> {
    label: Option<&'a syn::Lifetime>,
    is_loop: bool,
    position: Order,
}

pub struct Resolver<'a> {
    function: Function<'a>,
    types: Types,
    home: Home,
    macros: &'a Macros,
    helpers: &'a Helpers,
    candidates: &'a [String],
    /// Those in scope.
    imports: Vec<items::Import>,
    /// The types and the generic functions that stand directly in the function's body.
    outermost: Vec<syn::Ident>,
    /// How many blocks are open.
    blocks: usize,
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
    /// Capitalised patterns that are taken to bind.
    bindings: Vec<*const syn::PatIdent>,
    /// Within a loop, a closure, a nested function or a method's arguments.
    may_be_inlined: bool,
    /// How many references and smart pointers the types that were read have had.
    pointers: usize,
    /// How many aliases and constants are being read, one within another.
    definitions: usize,
    /// Whether the type being read begins an expression's path, where arguments are inferred.
    is_in_expression: bool,
}

/// Reads a function into `function`, which has only its options yet. `candidates` are the names in `types(…)`.
pub fn resolve<'a>(
    mut function: Function<'a>,
    item: &'a syn::ItemFn,
    (macros, helpers): (&'a Macros, &'a Helpers),
    (listed, candidates): (&'a [super::Candidate], &'a [String]),
    is_helper: bool,
) -> Refusable<Function<'a>> {
    let mut types = Types::default();
    function.generics = Some(&item.sig.generics);
    let too_deep = Resolver::resume(&mut function, &mut types, Home::Own, |this| {
        (this.macros, this.helpers, this.candidates) = (macros, helpers, candidates);
        this.may_be_inlined = is_helper;
        let id = this.reserve_callable();
        this.function(id, item, CallableKind::Function);
        this.too_deep.take().or_else(|| this.check_candidates(listed))
    });
    too_deep.map_or(Ok(Function { types, ..function }), Err)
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
    is_spelled_alike(a, b) && context(a) == context(b)
}

fn is_spelled_alike(a: &syn::Ident, b: &syn::Ident) -> bool {
    a.unraw() == b.unraw()
}

impl<'a> Resolver<'a> {
    /// Adds to a function, with no local name in scope.
    pub fn resume<R>(
        function: &mut Function<'a>,
        types: &mut Types,
        home: Home,
        read: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let mut resolver = Self {
            position: function.end,
            function: std::mem::take(function),
            types: std::mem::take(types),
            home,
            macros: Macros::NONE,
            helpers: const { &Helpers(Vec::new()) },
            candidates: &[],
            imports: Vec::new(),
            outermost: Vec::new(),
            blocks: 0,
            names: Vec::new(),
            first_local: 0,
            unseen: HashMap::new(),
            lanewise: HashMap::new(),
            breakables: Vec::new(),
            depth: 0,
            too_deep: None,
            is_left_alone: false,
            is_refutable: false,
            bindings: Vec::new(),
            may_be_inlined: false,
            pointers: 0,
            definitions: 0,
            is_in_expression: false,
        };
        let result = read(&mut resolver);
        (*function, *types) =
            (Function { end: resolver.position, ..resolver.function }, resolver.types);
        result
    }

    fn declare(&mut self, ident: &syn::Ident, meaning: Meaning<'a>) {
        self.names.push(Name { ident: ident.clone(), text: ident.unraw().to_string(), meaning });
    }

    /// The names in scope that are spelled like `ident`, innermost first.
    fn visible(&self, ident: &syn::Ident, is_type: bool) -> impl Iterator<Item = &Name<'a>> {
        let text = ident.unraw().to_string();
        let names = self.names.iter().enumerate().rev().filter(move |(index, name)| {
            name.text == text
                && match name.meaning {
                    Meaning::Alias(_) | Meaning::Namespace => is_type,
                    Meaning::Variable(_) => !is_type && *index >= self.first_local,
                    _ => !is_type,
                }
        });
        names.map(|(_, name)| name)
    }

    /// A procedural macro's names differ in context from the user's and still see them. So a name
    /// with no match of its own context is taken for the nearest of another.
    fn lookup(&self, ident: &syn::Ident, is_type: bool) -> Option<&Meaning<'a>> {
        let hygienic = self.visible(ident, is_type).find(|name| !name.is_foreign_to(ident));
        hygienic.or_else(|| self.visible(ident, is_type).next()).map(|name| &name.meaning)
    }

    /// Notes what [`Resolver::lookup`] assumes about hygiene for the name at `position`.
    fn note_namesakes(&mut self, mention: &syn::Ident, position: Order) {
        let has_own = self.visible(mention, false).any(|name| !name.is_foreign_to(mention));
        let foreign = self.visible(mention, false).take_while(|name| name.is_foreign_to(mention));
        let guess = |name: &Name| Guess::Hygiene {
            binding: name.ident.clone(),
            mention: mention.clone(),
            is_visible: !has_own,
        };
        let guesses: Vec<_> =
            foreign.take(if has_own { usize::MAX } else { 1 }).map(guess).collect();
        if !guesses.is_empty() {
            self.function.namesakes.insert(position, guesses);
        }
    }

    /// Notes that any name may be declared here. The block fills in its extent when it ends.
    fn obscure(&mut self) {
        self.function.obscurers.push(Obscurer { block: OPEN..OPEN, position: self.position });
    }

    fn declared_by(&mut self, id: CallableId, statement: &'a syn::Stmt) {
        if let Some(callable) = Rc::get_mut(&mut self.function.callables[id.0]) {
            callable.declaration.get_or_insert(statement);
        }
    }

    fn scoped<R>(&mut self, within: impl FnOnce(&mut Self) -> R) -> R {
        let (outer, start) = (self.names.len(), self.position);
        let result = within(self);
        for name in self.names.drain(outer..) {
            match name.meaning {
                Meaning::Variable(variable) => {
                    self.function.variables[variable.0].scope.end = self.position
                }
                _ => self.function.items.push((name.ident, start..self.position)),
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
        let kind = if is_too_deep { Kind::Panic(Vec::new()) } else { kind(self) };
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

    /// An empty function, until its own is read.
    fn reserve_callable(&mut self) -> CallableId {
        let (parameters, references, result_names, body, declaration) = Default::default();
        self.function.callables.push(Rc::new(Callable {
            kind: CallableKind::Function,
            home: self.home.clone(),
            is_vectorised: false,
            parameters,
            references,
            result: self.types.fresh(),
            result_names,
            body,
            extent: OPEN..OPEN,
            declaration,
        }));
        CallableId(self.function.callables.len() - 1)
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
        let is_reference = |pat: &Pat| match &pat.kind {
            PatKind::Typed(inner, _) => {
                matches!(inner.kind, PatKind::Bind(id, _) if self.function.variables[id.0].is_reference)
            }
            _ => false,
        };
        self.function.callables[id.0] = Rc::new(Callable {
            kind,
            home: self.home.clone(),
            is_vectorised: false,
            references: parameters.iter().map(is_reference).collect(),
            parameters,
            result,
            result_names,
            body,
            extent,
            declaration: None,
        });
    }

    fn function(&mut self, id: CallableId, item: &'a syn::ItemFn, kind: CallableKind) {
        let outer = std::mem::replace(&mut self.first_local, self.names.len());
        self.callable(id, kind, &item.sig.output, |this| {
            if !this.is_in_crate() {
                this.generics(&item.sig.generics);
            }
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
                self.function.variables[variable.0].is_reference =
                    instances::is_reference(&receiver.ty);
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
        let (wanted, imports) = (self.function.wanted.len(), std::mem::take(&mut self.imports));
        let home = std::mem::replace(&mut self.home, Home::Lanewise(helper.key));
        self.function(id, &helper.item, CallableKind::Lanewise(helper.key));
        self.home = home;
        self.function.wanted.truncate(wanted);
        self.imports = imports;
        (self.names, self.unseen, self.candidates, self.helpers) =
            (names, unseen, candidates, helpers);
        id
    }

    fn block(&mut self, block: &'a syn::Block) -> Block<'a> {
        let (start, imports, obscurers) =
            (self.position, self.imports.len(), self.function.obscurers.len());
        self.blocks += 1;
        let block = self.scoped(|this| {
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
        });
        self.blocks -= 1;
        self.imports.truncate(imports);
        for own in self.function.obscurers[obscurers..].iter_mut().filter(|it| it.block.end == OPEN)
        {
            own.block = start..self.position;
        }
        block
    }

    fn statement(&mut self, statement: &'a syn::Stmt) -> Option<Statement<'a>> {
        Some(match statement {
            syn::Stmt::Local(local) => self
                .left_alone_if(has_attribute(&local.attrs, "scalar"), |this| {
                    this.local(statement, local)
                }),
            syn::Stmt::Expr(syn::Expr::Verbatim(tokens), _) if tokens.is_empty() => return None,
            syn::Stmt::Expr(expr, _) => {
                // What a macro takes as a whole statement may be a `let`.
                if matches!(expr, syn::Expr::Group(_) | syn::Expr::Verbatim(_)) {
                    self.obscure();
                }
                Statement::Expr(self.expr(expr))
            }
            syn::Stmt::Item(item @ syn::Item::Macro(definition)) => {
                let mentions = self.mentions(definition.mac.tokens.clone(), item);
                mentions.iter().for_each(|mention| self.escape(mention));
                let Some(ident) = definition.ident.clone() else {
                    return Some(Statement::Unreadable(item, "an item other than `fn` or `const`"));
                };
                self.names.push(Name {
                    text: format!("{ident}!"),
                    ident,
                    meaning: Meaning::Elsewhere,
                });
                return None;
            }
            syn::Stmt::Macro(call) => {
                if let Some(expanded) = self.expanded(&call.mac) {
                    return Some(Statement::Expr(self.conditional_on(&call.attrs, expanded)));
                }
                let syntax = Syntax::Other(call);
                if matches!(self.macros.get(&call.mac), None | Some(macros::Known::Defined(_)))
                    || self.is_own_macro(&call.mac)
                {
                    self.obscure();
                }
                let expr = self.node(syntax, |this| this.macro_call(&call.mac));
                Statement::Expr(self.conditional_on(&call.attrs, expr))
            }
            syn::Stmt::Item(syn::Item::Fn(_) | syn::Item::Const(_) | syn::Item::Verbatim(_)) => {
                return None;
            }
            syn::Stmt::Item(syn::Item::Use(import))
                if self.is_in_crate() && !may_change_code(&import.attrs) =>
            {
                return None;
            }
            syn::Stmt::Item(item @ syn::Item::Static(table))
                if self.copy_of(item).is_some() && !may_change_code(&table.attrs) =>
            {
                return None;
            }
            syn::Stmt::Item(item) => {
                Statement::Unreadable(item, "an item other than `fn` or `const`")
            }
        })
    }

    fn local(&mut self, statement: &'a syn::Stmt, local: &'a syn::Local) -> Statement<'a> {
        let init = local.init.as_ref();
        let value = init.map(|init| self.expr(&init.expr));
        let otherwise = init.and_then(|init| init.diverge.as_ref()).map(|(_, e)| self.expr(e));
        let pat = match otherwise {
            Some(_) => self.refutable_pattern(&local.pat),
            None => self.pattern(&local.pat),
        };
        let binding = if let PatKind::Typed(inner, _) = &pat.kind { inner } else { &pat };
        if let (PatKind::Bind(id, None), Some(value)) = (&binding.kind, &value)
            && !may_change_code(&local.attrs)
        {
            let multiple = self.function.multiple(value);
            let literal = match value.kind {
                Kind::Variable(other) => self.function.variables[other.0].literal,
                Kind::Constant(index) => self.function.constants[index].integer_literal(),
                Kind::Path(path) if self.function.mentions.contains_key(&value.extent.start) => {
                    self.value_of(&path.path).and_then(|value| value.try_into().ok())
                }
                _ => value.integer_literal(),
            };
            let variable = &mut self.function.variables[id.0];
            if let (Some(init), PatKind::Bind(..)) = (init, &pat.kind) {
                variable.holder = super::holder::Holder::of_value(&init.expr);
            }
            variable.literal = literal.filter(|_| !variable.is_mutable);
            variable.multiple = multiple.filter(|_| !variable.is_mutable);
            match value.kind {
                Kind::Callable(callable) if !variable.is_mutable => {
                    variable.closure = Some(callable);
                    if matches!(value.syntax, Syntax::Expr(syn::Expr::Closure(_))) {
                        self.declared_by(callable, statement);
                    }
                }
                Kind::Method(ref call) if call.name == "as_ptr" && !variable.is_mutable => {
                    if let Kind::Variable(sequence) = call.receiver.kind {
                        variable.points_into = Some(sequence);
                    }
                }
                Kind::Literal(_) | Kind::Binary(..) | Kind::Negate(_) | Kind::Cast(..) => {
                    variable.is_plain = true;
                }
                _ => {}
            }
        }
        if value.is_none() && may_change_code(&local.attrs) {
            return Statement::Unreadable(local, UNKNOWN_ATTRIBUTE);
        }
        let value = value.map(|value| self.conditional_on(&local.attrs, value));
        Statement::Let { pat, value, otherwise }
    }

    /// Notes that code which we cannot see uses this variable.
    fn escape(&mut self, mention: &Expr) {
        if let Kind::Variable(id) = mention.kind {
            self.types.escape(self.function.variables[id.0].ty);
        }
    }

    fn conditional_on(&mut self, attributes: &[syn::Attribute], expr: Expr<'a>) -> Expr<'a> {
        if !may_change_code(attributes) {
            return expr;
        }
        let (ty, syntax, extent, is_left_alone) =
            (expr.ty, expr.syntax, expr.extent.clone(), expr.is_left_alone);
        let kind = Kind::Unsupported(UNKNOWN_ATTRIBUTE, vec![expr]);
        Expr { kind, ty, syntax, extent, is_left_alone }
    }
}
