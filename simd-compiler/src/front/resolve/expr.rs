//! Expressions.

use proc_macro2::TokenStream;
use syn::{BinOp, UnOp};

use super::macros::{Condition, Known, Message};
use super::{Breakable, Meaning, Resolver};
use crate::front::items::Mention;
use crate::front::tree::*;
use crate::front::{Length, Scalar, Type, attributes_of, has_attribute, library};

type Child<'a> = Box<Expr<'a>>;

impl<'a> Resolver<'a> {
    pub(super) fn expr(&mut self, mut expr: &'a syn::Expr) -> Expr<'a> {
        let attributes = attributes_of(expr);
        while let syn::Expr::Paren(syn::ExprParen { expr: inner, .. })
        | syn::Expr::Group(syn::ExprGroup { expr: inner, .. }) = expr
        {
            expr = inner;
        }
        if let syn::Expr::Macro(call) = expr
            && let Some(expanded) = self.expanded(&call.mac)
        {
            return self.conditional_on(attributes, expanded);
        }
        let outer = self.is_left_alone;
        self.is_left_alone |= has_attribute(attributes, "scalar");
        let node =
            match self.is_own() && self.function.coerced.contains_key(&std::ptr::from_ref(expr)) {
                true => self.coercion(expr),
                false => self.ascribed(expr),
            };
        self.is_left_alone = outer;
        self.conditional_on(attributes, node)
    }

    fn ascribed(&mut self, expr: &'a syn::Expr) -> Expr<'a> {
        let node = self.node(Syntax::Expr(expr), |this| this.kind(expr));
        self.ascribe(&node, expr);
        node
    }

    /// The expression under the `*` that rustc adds to it.
    fn coercion(&mut self, expr: &'a syn::Expr) -> Expr<'a> {
        self.function
            .coercions
            .insert(self.position, self.function.coerced[&std::ptr::from_ref(expr)].clone());
        self.node(Syntax::Expr(expr), |this| Kind::Deref(Box::new(this.ascribed(expr))))
    }

    /// Applies what the syntax alone says about a node's type.
    fn ascribe(&mut self, node: &Expr<'a>, expr: &'a syn::Expr) {
        match (expr, &node.kind) {
            (syn::Expr::Cast(cast), _) => {
                let ty = self.written(&cast.ty).0;
                self.types.unify(node.ty, ty);
            }
            (syn::Expr::Call(call), _) => {
                if let Some((_, candidate)) = self.conversion(call) {
                    self.types.require(node.ty, Type::Candidate(candidate));
                } else if let Some((_, ty)) = self.default(call) {
                    self.types.require(node.ty, ty);
                }
            }
            (syn::Expr::RawAddr(_), Kind::Unsupported(_, place)) => {
                self.types.require(node.ty, Type::Pointer(place[0].ty));
            }
            (_, Kind::Struct(..)) => {
                if let Some(&Mention::Constructor(ty)) =
                    self.function.mentions.get(&node.extent.start)
                {
                    self.types.unify(node.ty, ty);
                }
            }
            (syn::Expr::Repeat(repeat), Kind::Repeat(element, _)) => {
                let array = self.array(element.ty, &repeat.len);
                self.types.unify(node.ty, array);
            }
            (syn::Expr::MethodCall(call), _)
                if call.method.to_string().starts_with("as_chunks") =>
            {
                let length = self.length_argument(call).unwrap_or(Length::Assumed);
                let (element, rest) = (self.types.fresh(), self.types.fresh());
                let chunk = self.types.add(Type::Sequence(element, length));
                let chunks = self.types.add(Type::Sequence(chunk, Length::Dynamic));
                self.types.require(node.ty, Type::Tuple(vec![chunks, rest]));
            }
            _ => {}
        }
    }

    /// Whether the function's name says that it does not return. This needs no check, since only
    /// the user's loop makes the call.
    fn never_returns(&self, call: &syn::ExprCall) -> bool {
        let syn::Expr::Path(path) = &*call.func else { return false };
        let names = Vec::from_iter(path.path.segments.iter().map(|it| it.ident.to_string()));
        let is_own = |name| !matches!(self.lookup(name, false), None | Some(Meaning::Elsewhere));
        !path.path.get_ident().is_some_and(is_own)
            && match Vec::from_iter(names.iter().map(String::as_str))[..] {
                [
                    ..,
                    "unreachable_unchecked" | "panic_any" | "resume_unwind" | "handle_alloc_error",
                ]
                | [.., "process", "exit" | "abort"] => true,
                ["exit" | "abort"] => call.args.iter().all(|it| matches!(it, syn::Expr::Lit(_))),
                _ => false,
            }
    }

    /// The path and the candidate of a call such as `T::from(x)`.
    fn conversion(&self, call: &'a syn::ExprCall) -> Option<(&'a syn::ExprPath, usize)> {
        let (syn::Expr::Path(path), 1) = (&*call.func, call.args.len()) else { return None };
        let spelling = Some(path).filter(|_| !self.candidates.is_empty()).map(super::spelling)?;
        let owner = spelling.strip_suffix("::from")?;
        Some((path, self.candidates.iter().position(|name| name == owner)?))
    }

    /// The path and the type of a call such as `T::default()`.
    fn default(&self, call: &'a syn::ExprCall) -> Option<(&'a syn::ExprPath, Type)> {
        let (syn::Expr::Path(path), 0) = (&*call.func, call.args.len()) else { return None };
        let spelling = super::spelling(path);
        let owner = spelling.strip_suffix("::default")?;
        let candidate = self.candidates.iter().position(|name| name == owner).map(Type::Candidate);
        let lane = Scalar::named(owner).filter(|_| !self.is_in_crate());
        Some((path, candidate.or(lane.map(Type::Scalar))?))
    }

    pub(super) fn child(&mut self, expr: &'a syn::Expr) -> Child<'a> {
        Box::new(self.expr(expr))
    }

    pub(super) fn optional_child(&mut self, expr: &'a Option<Box<syn::Expr>>) -> Option<Child<'a>> {
        expr.as_deref().map(|expr| self.child(expr))
    }

    fn children(&mut self, all: impl IntoIterator<Item = &'a syn::Expr>) -> Vec<Expr<'a>> {
        all.into_iter().map(|expr| self.expr(expr)).collect()
    }

    /// Long chains of operators and methods recurse through here, so its frame is kept small.
    fn kind(&mut self, expr: &'a syn::Expr) -> Kind<'a> {
        match expr {
            syn::Expr::Binary(binary) => self.binary(binary),
            syn::Expr::MethodCall(call) => self.method(call),
            _ => self.other_kind(expr),
        }
    }

    fn other_kind(&mut self, expr: &'a syn::Expr) -> Kind<'a> {
        use syn::Expr as E;
        match expr {
            E::Lit(literal) => Kind::Literal(&literal.lit),
            E::Path(path) => self.path(path),
            E::Unary(unary) => match unary.op {
                UnOp::Deref(_) => Kind::Deref(self.child(&unary.expr)),
                UnOp::Not(_) => Kind::Not(self.child(&unary.expr)),
                _ => Kind::Negate(self.child(&unary.expr)),
            },
            E::Reference(borrow) => Kind::Borrow(self.child(&borrow.expr)),
            E::Assign(assign) => {
                Kind::Assign(None, self.child(&assign.left), self.child(&assign.right))
            }
            E::Cast(cast) => Kind::Cast(self.child(&cast.expr), self.written(&cast.ty).1),
            E::Call(call) if self.never_returns(call) => {
                let arguments = self.children(&call.args);
                arguments.iter().for_each(|argument| self.types.escape(argument.ty));
                Kind::Panic(arguments)
            }
            E::Call(call) => match (self.conversion(call), self.default(call)) {
                (_, Some((path, _))) => Kind::Default(path),
                (Some((path, _)), _) => Kind::Convert(self.child(&call.args[0]), path),
                _ => Kind::Call(self.callee(&call.func), self.children(&call.args)),
            },
            E::Field(field) => Kind::Field(self.child(&field.base), &field.member),
            E::Index(index) => Kind::Index(self.child(&index.expr), self.child(&index.index)),
            E::Range(range) => Kind::Range {
                start: self.optional_child(&range.start),
                end: self.optional_child(&range.end),
                is_inclusive: matches!(range.limits, syn::RangeLimits::Closed(_)),
            },
            E::Tuple(tuple) => Kind::Tuple(self.children(&tuple.elems)),
            E::Array(array) => Kind::Array(self.children(&array.elems)),
            E::Repeat(repeat) => Kind::Repeat(self.child(&repeat.expr), self.child(&repeat.len)),
            E::Unsafe(block) => Kind::Block(self.block(&block.block)),
            E::Const(block) => {
                self.left_alone_if(true, |this| Kind::Block(this.block(&block.block)))
            }
            E::Closure(closure) => self.closure(closure),
            E::Try(attempt) => Kind::Try(self.child(&attempt.expr)),
            E::Macro(call) => self.macro_call(&call.mac),
            E::Struct(literal) => self.struct_literal(literal),
            E::Await(wait) => Kind::Unsupported("`.await`", self.children([&*wait.base])),
            E::RawAddr(raw) => Kind::Unsupported("a raw pointer", self.children([&*raw.expr])),
            _ => self.control(expr),
        }
    }

    fn struct_literal(&mut self, literal: &'a syn::ExprStruct) -> Kind<'a> {
        let position = Order(self.position.0 - 1);
        let ty = self.struct_type(&literal.path, position).filter(|_| {
            literal.qself.is_none() && literal.fields.iter().all(|it| it.attrs.is_empty())
        });
        let values = self.children(literal.fields.iter().map(|field| &field.expr));
        let rest = self.optional_child(&literal.rest);
        let Some(ty) = ty else {
            return Kind::Unsupported(
                "a struct that the crate does not declare",
                values.into_iter().chain(rest.map(|it| *it)).collect(),
            );
        };
        self.function.mentions.insert(position, Mention::Constructor(ty));
        Kind::Struct(literal.fields.iter().map(|field| &field.member).collect(), values, rest)
    }

    fn control(&mut self, expr: &'a syn::Expr) -> Kind<'a> {
        use syn::Expr as E;
        let position = Order(self.position.0 - 1);
        let breakable = |label: &'a Option<syn::Label>, is_loop| Breakable {
            label: label.as_ref().map(|label| &label.name),
            is_loop,
            position,
        };
        match expr {
            E::Block(block) => self.within(breakable(&block.label, false), |this| {
                Kind::Block(this.block(&block.block))
            }),
            E::If(branch) => {
                let (condition, then) =
                    self.scoped(|this| (this.child(&branch.cond), this.block(&branch.then_branch)));
                Kind::If(condition, then, branch.else_branch.as_ref().map(|(_, e)| self.child(e)))
            }
            E::Let(test) => {
                Kind::Matches(self.child(&test.expr), self.refutable_pattern(&test.pat), None)
            }
            E::Match(choice) => {
                let scrutinee = self.child(&choice.expr);
                // Each arm is lowered within the one before.
                self.depth += choice.arms.len();
                for (index, arm) in choice.arms.iter().enumerate() {
                    self.note_binding(arm, index + 1 == choice.arms.len());
                }
                let arms = choice.arms.iter().map(|arm| self.arm(arm)).collect();
                self.depth -= choice.arms.len();
                Kind::Match(scrutinee, arms)
            }
            E::ForLoop(each) => {
                let source = self.child(&each.expr);
                self.within(breakable(&each.label, true), |this| {
                    Kind::For(this.pattern(&each.pat), source, this.block(&each.body))
                })
            }
            E::While(repeat) => self.within(breakable(&repeat.label, true), |this| {
                Kind::While(Some(this.child(&repeat.cond)), this.block(&repeat.body))
            }),
            E::Loop(repeat) => self.within(breakable(&repeat.label, true), |this| {
                Kind::While(None, this.block(&repeat.body))
            }),
            E::Break(jump) => {
                Kind::Break(self.destination(&jump.label), self.optional_child(&jump.expr))
            }
            E::Continue(jump) => Kind::Continue(self.destination(&jump.label)),
            E::Return(jump) => Kind::Return(self.optional_child(&jump.expr)),
            _ => Kind::Unsupported(
                "this kind of expression",
                self.mentions(quote::quote!(#expr), expr),
            ),
        }
    }

    fn within(
        &mut self,
        breakable: Breakable<'a>,
        body: impl FnOnce(&mut Self) -> Kind<'a>,
    ) -> Kind<'a> {
        let outer = self.may_be_inlined;
        self.may_be_inlined |= breakable.is_loop;
        self.breakables.push(breakable);
        let kind = self.scoped(body);
        self.breakables.pop();
        self.may_be_inlined = outer;
        kind
    }

    fn destination(&self, label: &Option<syn::Lifetime>) -> Option<Order> {
        let is_named = |breakable: &&Breakable| match label {
            Some(label) => {
                breakable.label.is_some_and(|own| super::is_same_name(&own.ident, &label.ident))
            }
            None => breakable.is_loop,
        };
        self.breakables.iter().rev().find(is_named).map(|breakable| breakable.position)
    }

    fn arm(&mut self, arm: &'a syn::Arm) -> Arm<'a> {
        self.scoped(|this| {
            let pat = this.refutable_pattern(&arm.pat);
            let guard = arm.guard.as_ref().map(|(_, guard)| this.expr(guard));
            let body = this
                .left_alone_if(has_attribute(&arm.attrs, "scalar"), |this| this.expr(&arm.body));
            Arm { pat, guard, body: this.conditional_on(&arm.attrs, body) }
        })
    }

    fn binary(&mut self, binary: &'a syn::ExprBinary) -> Kind<'a> {
        let (left, right) = (self.child(&binary.left), self.child(&binary.right));
        match operator(binary.op) {
            Some((operator, false)) => Kind::Binary(operator, left, right),
            Some((operator, true)) => Kind::Assign(Some(operator), left, right),
            None => Kind::Unsupported("this operator", vec![*left, *right]),
        }
    }

    fn method(&mut self, call: &'a syn::ExprMethodCall) -> Kind<'a> {
        let (receiver, cast) = self.unwrapped(call);
        let name = call.method.to_string();
        let takes_function = crate::front::chain::takes_function(&name);
        let last = call.args.len().wrapping_sub(1);
        let arguments = call.args.iter().enumerate().map(|(index, argument)| {
            if takes_function && index == last {
                *self.inlinable(|this| this.callee(argument))
            } else {
                self.expr(argument)
            }
        });
        let arguments = arguments.collect();
        let type_argument = match call.turbofish.as_ref().and_then(|list| list.args.first()) {
            Some(syn::GenericArgument::Type(ty)) => Some(self.written(ty).0),
            _ => None,
        };
        Kind::Method(Box::new(MethodCall {
            receiver,
            name,
            arguments,
            cast,
            type_argument,
            generic_arguments: call
                .turbofish
                .iter()
                .filter_map(|it| self.angle_bracketed(it))
                .flatten()
                .collect(),
            length_argument: self.length_argument(call),
            syntax: call,
        }))
    }

    fn length_argument(&mut self, call: &syn::ExprMethodCall) -> Option<Length> {
        Some(match call.turbofish.as_ref()?.args.first()? {
            syn::GenericArgument::Const(length) => self.length(length),
            syn::GenericArgument::Type(syn::Type::Path(name)) => {
                match self.named_length(&name.path) {
                    None if self.is_in_crate() => return None,
                    length => length.unwrap_or_else(|| Length::Named(quote::quote!(#name))),
                }
            }
            name => Length::Named(quote::quote!(#name)),
        })
    }

    fn closure(&mut self, closure: &'a syn::ExprClosure) -> Kind<'a> {
        let id = self.reserve_callable();
        let kind = CallableKind::Closure { moves: closure.capture.is_some() };
        self.callable(id, kind, &closure.output, |this| {
            let parameters = closure.inputs.iter().map(|pat| this.pattern(pat)).collect();
            let mut body = this.inlinable(|this| this.expr(&closure.body));
            for input in &closure.inputs {
                if let syn::Pat::Type(syn::PatType { attrs, .. })
                | syn::Pat::Ident(syn::PatIdent { attrs, .. }) = input
                {
                    body = this.conditional_on(attrs, body);
                }
            }
            let tail = Some(Box::new(body));
            (parameters, Block { statements: Vec::new(), tail })
        });
        Kind::Callable(id)
    }

    pub(super) fn path(&mut self, path: &'a syn::ExprPath) -> Kind<'a> {
        let local = path.path.get_ident().filter(|_| path.qself.is_none());
        if let Some(mention) = local {
            self.note_namesakes(mention, Order(self.position.0 - 1));
        }
        match local.and_then(|ident| self.lookup(ident, false)) {
            Some(&Meaning::Variable(id)) => Kind::Variable(id),
            Some(&Meaning::Constant(index)) => Kind::Constant(index),
            Some(&Meaning::Function(id)) => {
                // The crate's source has a generic one too, and reads it anew for each call.
                let is_generic =
                    self.may_be_inlined && local.is_some_and(|it| self.outermost.contains(it));
                is_generic.then(|| self.seen_path(path)).flatten().unwrap_or(Kind::Callable(id))
            }
            _ => match self.helpers.get(&super::spelling(path)) {
                Some(Some(helper)) => Kind::Callable(self.lanewise(helper)),
                _ => self.seen_path(path).unwrap_or(Kind::Path(path)),
            },
        }
    }

    /// An expression that is called, and so may name a `#[lanewise]` function.
    fn callee(&mut self, expr: &'a syn::Expr) -> Child<'a> {
        let callee = self.child(expr);
        let is_lanewise =
            match (self.function.mentions.get(&callee.extent.start), self.function.reader) {
                (Some(&Mention::Item(id, _)), Some(reader)) => {
                    reader.source()[id].has_attribute("lanewise")
                }
                _ => matches!(callee.kind, Kind::Path(_)),
            };
        if let Syntax::Expr(syn::Expr::Path(path)) = callee.syntax
            && is_lanewise
            && !self.is_in_crate()
            && self.may_be_inlined
            && !self.is_left_alone
            && may_be_lanewise(path)
            && self.helpers.get(&super::spelling(path)).is_none()
            && let Some(route) = self.route(&path.path)
            && !self.is_doubly_imported(&path.path, &route)
        {
            self.function.wanted.push((&path.path, route));
        }
        callee
    }

    /// What a macro of the user's gives, if its names mean here what they do at its definition.
    pub(super) fn expanded(&mut self, call: &'a syn::Macro) -> Option<Expr<'a>> {
        let Some(Known::Defined(expansion)) = self.macros.get(call) else { return None };
        let key = format!("{}!", super::spelling(&call.path));
        let definition = match expansion.is_local {
            true => self.names.iter().rposition(|name| name.text == key)?,
            false => self.first_local,
        };
        let is_rebound = self.names[definition..].iter().any(|name| {
            matches!(name.meaning, Meaning::Variable(_))
                && expansion.own_names.iter().any(|own| *own == name.text)
        });
        let is_obscured = self.function.obscurers.iter().any(|it| it.block.end == super::OPEN);
        (!is_rebound && !is_obscured)
            .then(|| self.left_alone_if(true, |this| this.expr(&expansion.code)))
    }

    pub(super) fn macro_call(&mut self, call: &'a syn::Macro) -> Kind<'a> {
        let syntax = Syntax::Other(call);
        let known = self.macros.get(call).filter(|_| !self.is_own_macro(call));
        self.left_alone_if(true, |this| match known {
            Some(Known::Matches(value, pat, guard)) => this.scoped(|this| {
                let (value, pat) = (this.child(value), this.refutable_pattern(pat));
                Kind::Matches(value, pat, guard.as_ref().map(|guard| this.child(guard)))
            }),
            Some(Known::Assert { condition, message, is_debug }) => {
                let holds = Box::new(match condition {
                    Condition::Holds(holds) => this.expr(holds),
                    Condition::Compares(operator, a, b) => this
                        .node(syntax, |this| Kind::Binary(*operator, this.child(a), this.child(b))),
                });
                let assertion = Kind::Assert(holds, this.message(message, call));
                if !is_debug {
                    return assertion;
                }
                let tail = Some(Box::new(this.node(syntax, |_| assertion)));
                let is_enabled = Box::new(this.node(syntax, |_| Kind::DebugAssertions));
                Kind::If(is_enabled, Block { statements: Vec::new(), tail }, None)
            }
            Some(Known::Vec { elements, length }) => Kind::VecMacro {
                elements: this.children(elements),
                length: length.as_ref().map(|length| this.child(length)),
            },
            Some(Known::Configuration) => Kind::Configuration(call),
            Some(Known::Panic(message)) => Kind::Panic(this.message(message, call)),
            Some(Known::Format(message)) => Kind::Format(this.message(message, call)),
            None | Some(Known::Defined(_)) => Kind::Unsupported(
                "a macro whose expansion is not visible here",
                this.mentions(call.tokens.clone(), call),
            ),
        })
    }

    /// The values of a message. Their code may settle the types of literals elsewhere.
    fn message(&mut self, message: &'a Message, call: &'a syn::Macro) -> Vec<Expr<'a>> {
        let values = self.children(&message.values);
        for &index in &message.counted_values {
            if let Some(value) = values.get(index) {
                self.types.require(value.ty, Type::Scalar(Scalar::Usize));
            }
        }
        for count in self.mentions(message.counted_names.clone(), call) {
            if let Kind::Variable(id) = count.kind {
                self.types.require(self.function.variables[id.0].ty, Type::Scalar(Scalar::Usize));
            }
        }
        values
    }

    /// The variables that tokens which we cannot parse may use.
    pub(super) fn mentions(
        &mut self,
        tokens: TokenStream,
        syntax: &'a dyn quote::ToTokens,
    ) -> Vec<Expr<'a>> {
        let mut found = Vec::new();
        for name in super::macros::identifiers(tokens) {
            if let Some(&Meaning::Variable(id)) = self.lookup(&name, false) {
                found.push(self.node(Syntax::Other(syntax), |_| Kind::Variable(id)));
            }
        }
        found
    }
}

/// Whether the path names a free function, which `use` can import, other than one that we know.
fn may_be_lanewise(path: &syn::ExprPath) -> bool {
    let is_module_or_function = |segment: &syn::PathSegment| {
        let name = segment.ident.to_string();
        segment.arguments.is_none()
            && !name.starts_with(char::is_uppercase)
            && Scalar::named(&name).is_none()
            && !matches!(name.as_str(), "str" | "char" | "i128" | "u128")
    };
    path.qself.is_none()
        && path.path.segments.iter().all(is_module_or_function)
        && (path.path.get_ident().is_some() || library::Item::at(path).is_none())
}

/// The operator, and whether it assigns.
fn operator(op: BinOp) -> Option<(Operator, bool)> {
    macro_rules! table {
        ($($name:ident $(/ $assigning:ident)?),*) => {
            match op {
                $(
                    BinOp::$name(_) => (Operator::$name, false),
                    $(BinOp::$assigning(_) => (Operator::$name, true),)?
                )*
                _ => return None,
            }
        };
    }
    Some(table!(
        Add / AddAssign,
        Sub / SubAssign,
        Mul / MulAssign,
        Div / DivAssign,
        Rem / RemAssign,
        BitAnd / BitAndAssign,
        BitOr / BitOrAssign,
        BitXor / BitXorAssign,
        Shl / ShlAssign,
        Shr / ShrAssign,
        Eq,
        Ne,
        Lt,
        Le,
        Gt,
        Ge,
        And,
        Or
    ))
}
