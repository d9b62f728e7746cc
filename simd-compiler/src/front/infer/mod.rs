//! Type inference for a whole function, from what its syntax shows.

mod bounds;
mod calls;
mod coercions;
mod foreign;
mod members;
mod named;
mod numeric;
mod parallel;
mod pointers;
mod records;
mod seen;

use std::collections::{HashMap, HashSet};

use super::library::numeric::unwrapped_cast;
use simd_source::ItemId;

use super::items::Home;
use super::tree::*;
use super::{Hints, Length, Scalar, Type, TypeId, Types};

/// Gives the function's nodes their types.
pub fn infer(function: &mut Function) {
    let mut types = std::mem::take(&mut function.types);
    let own_constants = function.constants.clone();
    let mut inference = Inference {
        result: function.callables[0].result,
        function,
        types: &mut types,
        field_uses: Vec::new(),
        paths: HashMap::new(),
        breakables: HashMap::new(),
        is_last_round: false,
        arrays: Vec::new(),
        home: Home::Own,
        demand: Demand::Signature,
        instances: HashMap::new(),
        completed: HashSet::new(),
        used: Vec::new(),
        method_calls: Vec::new(),
        depth: 0,
    };
    // What a method means can depend on a type that only later code shows.
    let mut may_learn = true;
    for round in 0.. {
        let known = inference.function.meanings.len();
        inference.is_last_round = !may_learn || round == MAX_ROUNDS;
        own_constants.iter().for_each(|constant| inference.visit(constant));
        for index in 0..inference.function.callables.len() {
            if !matches!(inference.function.callables[index].kind, CallableKind::Closure { .. }) {
                inference.demand = if index == 0 { Demand::Signature } else { Demand::Needed };
                inference.callable(CallableId(index));
            }
        }
        if inference.is_last_round {
            break;
        }
        may_learn = inference.apply_bounds()
            || inference.function.meanings.len() > known
            || inference.guess_structs();
    }
    inference.completed.clear();
    std::mem::take(&mut inference.used).into_iter().for_each(|ty| inference.complete(ty, 0));
    types.apply_fallbacks();
    function.types = types;
}

/// The most rounds in which the meanings of calls are learnt.
const MAX_ROUNDS: usize = 4;

/// How much of a called function is read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Demand {
    /// No loop calls it.
    Signature,
    /// A loop does, which holds other loops and so may do without a kernel.
    Optional,
    Needed,
}

struct Inference<'t, 'a> {
    function: &'t mut Function<'a>,
    types: &'t mut Types,
    field_uses: Vec<foreign::FieldUse>,
    paths: HashMap<String, TypeId>,
    breakables: HashMap<Order, TypeId>,
    /// The type that `return` takes.
    result: TypeId,
    /// What is still unknown now is taken to escape.
    is_last_round: bool,
    /// Sequences that are known to be arrays, so that a pattern gives their length.
    arrays: Vec<TypeId>,
    home: Home,
    demand: Demand,
    /// The crate's functions that have been read, by the types of their generic parameters.
    instances: HashMap<(ItemId, Vec<String>), CallableId>,
    /// The types in loops, and those of them whose fields have all been read.
    used: Vec<TypeId>,
    completed: HashSet<TypeId>,
    /// Those of this round.
    method_calls: Vec<bounds::Call<'a>>,
    /// How many of the crate's functions are being read, one within another.
    depth: usize,
}

impl<'a> Inference<'_, 'a> {
    fn is(&mut self, ty: TypeId, scalar: Scalar) {
        self.types.require(ty, Type::Scalar(scalar));
    }

    fn visit_as(&mut self, expr: &Expr<'a>, ty: TypeId) {
        self.types.unify(expr.ty, ty);
        self.visit(expr);
    }

    /// Notes that code which we cannot see takes or gives these.
    fn escape(&mut self, all: impl IntoIterator<Item = TypeId>) {
        if self.is_last_round {
            all.into_iter().for_each(|ty| self.types.escape(ty));
        }
    }

    fn signature(&mut self, id: CallableId) -> Type {
        let callable = &self.function.callables[id.0];
        match callable.kind {
            CallableKind::Generic => Type::Foreign,
            _ => {
                Type::Function(callable.parameters.iter().map(|p| p.ty).collect(), callable.result)
            }
        }
    }

    fn callable(&mut self, id: CallableId) {
        let callable = self.function.callables[id.0].clone();
        let outer = (self.result, std::mem::replace(&mut self.home, callable.home.clone()));
        self.result = callable.result;
        callable.parameters.iter().for_each(|parameter| self.pattern(parameter, parameter.ty));
        self.block(&callable.body, callable.result);
        (self.result, self.home) = outer;
    }

    /// Visits code that a loop may hold. `parts` are what that loop runs.
    fn repeated<'e>(&mut self, mut parts: Vec<&'e Expr<'a>>, visit: impl FnOnce(&mut Self)) {
        let (outer, mut holds_loop) = (self.demand, false);
        while let Some(part) = parts.pop().filter(|_| !holds_loop) {
            holds_loop = matches!(part.kind, Kind::For(..) | Kind::While(..));
            parts.extend(part.children());
        }
        let is_optional = holds_loop && outer != Demand::Needed;
        if matches!(self.home, Home::Own) {
            self.demand = if is_optional { Demand::Optional } else { Demand::Needed };
        }
        visit(self);
        self.demand = outer;
    }

    fn block(&mut self, block: &Block<'a>, ty: TypeId) {
        for statement in &block.statements {
            match statement {
                Statement::Let { pat, value, otherwise } => {
                    if let Some(value) =
                        value.as_ref().filter(|_| calls::is_other_collection(&self.types[pat.ty]))
                    {
                        self.types.unify(value.ty, pat.ty);
                    }
                    value.iter().chain(otherwise).for_each(|expr| self.visit(expr));
                    self.pattern(pat, value.as_ref().map_or(pat.ty, |value| value.ty));
                }
                Statement::Expr(expr) => self.visit(expr),
                Statement::Unreadable(..) => {}
            }
        }
        if let Some(tail) = &block.tail {
            self.visit(tail);
            self.types.unify(tail.ty, ty);
        }
    }

    fn pattern(&mut self, pat: &Pat<'a>, ty: TypeId) {
        self.types.unify(pat.ty, ty);
        match &pat.kind {
            PatKind::Wild | PatKind::Absent => {}
            PatKind::Bind(variable, within) => {
                self.types.unify(self.function.variables[variable.0].ty, pat.ty);
                within.iter().for_each(|inner| self.pattern(inner, pat.ty));
            }
            PatKind::Reference(inner) | PatKind::Typed(inner, _) => self.pattern(inner, pat.ty),
            PatKind::Or(cases) => cases.iter().for_each(|case| self.pattern(case, pat.ty)),
            PatKind::Tuple(fields) => {
                self.types
                    .require(pat.ty, Type::Tuple(fields.iter().map(|field| field.ty).collect()));
                fields.iter().for_each(|field| self.pattern(field, field.ty));
            }
            PatKind::Variant(_, _, parts) => {
                parts.iter().for_each(|part| self.pattern(part, part.ty))
            }
            PatKind::Struct(_, names, parts) => {
                for (name, part) in names.iter().zip(parts) {
                    let field = self.field_type(pat.ty, name);
                    self.pattern(part, field.unwrap_or(part.ty));
                    if field.is_none() {
                        self.unknown_field(pat.ty, name, part.ty, false);
                    }
                }
            }
            PatKind::Array { elements, rest } => {
                let element = self.types.item(pat.ty);
                let is_it = |&array: &TypeId| self.types.root(array) == self.types.root(pat.ty);
                if rest.is_none() && self.arrays.iter().any(is_it) {
                    let length = Length::Fixed(elements.len() as u64);
                    self.types.require(pat.ty, Type::Sequence(element, length));
                }
                let others = self.types.add(Type::Sequence(element, Length::Dynamic));
                for (index, inner) in elements.iter().enumerate() {
                    self.pattern(inner, if *rest == Some(index) { others } else { element });
                }
            }
            PatKind::Present(payload) => {
                self.types.require(pat.ty, Type::Optional(payload.ty));
                self.pattern(payload, payload.ty);
            }
            PatKind::Value(value) => self.visit_as(value, pat.ty),
            PatKind::Range { start, end, .. } => {
                start.iter().chain(end).for_each(|bound| self.visit_as(bound, pat.ty));
            }
            PatKind::Unsupported(parts) => {
                parts.iter().for_each(|part| self.pattern(part, part.ty));
                self.escape(parts.iter().map(|part| part.ty).chain([pat.ty]));
            }
        }
    }

    /// Long chains of operators and methods recurse through here, so its frame is kept small.
    fn visit(&mut self, expr: &Expr<'a>) {
        if self.is_last_round && self.demand != Demand::Signature {
            self.used.push(expr.ty);
        }
        match &expr.kind {
            Kind::Binary(operator, left, right) => {
                self.visit(left);
                self.visit(right);
                if !self.binary_operator(expr, *operator, [left.ty, right.ty]) {
                    self.operands(*operator, left, right);
                    match operator.is_comparison() {
                        true => self.is(expr.ty, Scalar::BOOL),
                        false => self.types.unify(expr.ty, left.ty),
                    }
                }
            }
            Kind::Method(call) if unwrapped_cast(call).is_some() => {
                self.numeric_cast(call, expr.ty)
            }
            Kind::Method(call) => {
                self.visit(&call.receiver);
                if !self.seen_method(expr, call) {
                    self.method(expr, call);
                }
                let (name, receiver) = (&call.syntax.method, call.receiver.ty);
                self.method_calls.push(bounds::Call { name, receiver, result: expr.ty });
            }
            _ => self.value(expr),
        }
    }

    fn operands(&mut self, operator: Operator, left: &Expr<'a>, right: &Expr<'a>) {
        if matches!(operator, Operator::And | Operator::Or) {
            self.is(left.ty, Scalar::BOOL);
        }
        if !operator.is_shift() {
            self.types.unify(left.ty, right.ty);
        }
    }

    fn value(&mut self, expr: &Expr<'a>) {
        let ty = expr.ty;
        match &expr.kind {
            Kind::Literal(literal) => self.literal(literal, ty),
            Kind::Variable(id) => self.types.unify(ty, self.function.variables[id.0].ty),
            Kind::Constant(index) => {
                let value = self.function.constants[*index].clone();
                if matches!(self.home, Home::Crate(_)) && !value.mentions_constant_from(*index) {
                    self.visit(&value);
                }
                self.types.unify(ty, value.ty);
            }
            Kind::Item | Kind::Path(_) if self.seen_value(expr) => {}
            Kind::Item => self.escape([ty]),
            Kind::Struct(names, values, rest) => {
                for (name, value) in names.iter().zip(values) {
                    let field = self.field_type(ty, name);
                    self.visit_as(value, field.unwrap_or(value.ty));
                    if field.is_none() {
                        self.unknown_field(ty, name, value.ty, rest.is_none());
                    }
                }
                rest.iter().for_each(|rest| self.visit_as(rest, ty));
            }
            Kind::ConstantPattern(name) => self.shared_path(name.to_string(), ty),
            Kind::Path(path) => self.path(path, ty),
            Kind::Callable(id) => {
                let signature = self.signature(*id);
                self.types.require(ty, signature);
                if matches!(self.function.callables[id.0].kind, CallableKind::Closure { .. }) {
                    let closure = self.function.callables[id.0].clone();
                    self.repeated(closure.body.children(), |this| this.callable(*id));
                }
            }
            Kind::DebugAssertions | Kind::Configuration(_) => self.is(ty, Scalar::BOOL),
            Kind::Deref(inner) if self.function.coercions.contains_key(&expr.extent.start) => {
                self.visit(inner);
                self.coercion(expr, inner.ty);
            }
            Kind::Deref(inner) => {
                self.visit(inner);
                // It may remove a reference, or call `deref`.
                self.types.has_coercion |= self.types.has_deref(inner.ty);
                let target = if let Type::Pointer(target) = self.types[inner.ty] {
                    target
                } else {
                    inner.ty
                };
                self.types.unify(ty, target);
            }
            Kind::Negate(inner) | Kind::Not(inner) => {
                self.visit(inner);
                let operator =
                    if matches!(expr.kind, Kind::Not(_)) { ("Not", "not") } else { ("Neg", "neg") };
                if !self.overloaded(expr, operator, &[inner.ty], ty) {
                    self.types.unify(inner.ty, ty);
                }
            }
            Kind::Borrow(inner) => self.visit_as(inner, ty),
            Kind::Assign(operator, place, value) => {
                self.visit(place);
                self.visit(value);
                if !operator
                    .is_some_and(|it| self.assigning_operator(expr, it, [place.ty, value.ty]))
                {
                    self.operands(operator.unwrap_or(Operator::Eq), place, value);
                }
            }
            Kind::Cast(value, _) => self.cast(value, ty),
            Kind::Convert(value, _) => {
                self.visit(value);
                self.escape([value.ty]);
            }
            Kind::Call(callee, arguments) => {
                arguments.iter().for_each(|argument| self.visit(argument));
                self.apply(callee, arguments.iter().map(|argument| argument.ty).collect(), ty);
            }
            Kind::Field(base, member) => self.field(base, member, ty),
            Kind::Index(base, index) => {
                self.visit(base);
                self.visit(index);
                if self.is_record(base.ty) {
                    return self.indexing(expr, base, index.ty);
                }
                if let (
                    Kind::Range { start: None, end: Some(size), is_inclusive: false },
                    Type::Sequence(..),
                ) = (&index.kind, &self.types[base.ty])
                {
                    let piece = self.piece(base.ty, size);
                    self.types.unify(ty, piece);
                }
                self.index(base.ty, index.ty, ty);
            }
            Kind::Range { start, end, .. } => {
                let item = self.types.fresh();
                self.types.require(ty, Type::Range(item));
                start.iter().chain(end).for_each(|bound| self.visit_as(bound, item));
            }
            Kind::Tuple(fields) => {
                fields.iter().for_each(|field| self.visit(field));
                self.types.require(ty, Type::Tuple(fields.iter().map(|field| field.ty).collect()));
            }
            Kind::Array(elements) => {
                self.sequence(elements, Length::Fixed(elements.len() as u64), ty)
            }
            Kind::Repeat(element, length) => {
                self.visit(element);
                self.size(length);
            }
            Kind::VecMacro { elements, length } => {
                self.sequence(elements, Length::Dynamic, ty);
                length.iter().for_each(|length| self.size(length));
            }
            Kind::Try(optional) => {
                self.visit(optional);
                self.types.require(optional.ty, Type::Optional(ty));
            }
            Kind::Unsupported(_, parts) => {
                parts.iter().for_each(|part| self.visit(part));
                self.escape(parts.iter().map(|part| part.ty).chain([ty]));
            }
            _ => self.control(expr),
        }
    }

    fn control(&mut self, expr: &Expr<'a>) {
        let ty = expr.ty;
        self.breakables.insert(expr.extent.start, ty);
        match &expr.kind {
            Kind::Block(block) => self.block(block, ty),
            Kind::If(condition, then, otherwise) => {
                self.condition(condition);
                self.block(then, ty);
                otherwise.iter().for_each(|otherwise| self.visit_as(otherwise, ty));
            }
            Kind::Match(scrutinee, arms) => {
                self.visit(scrutinee);
                for arm in arms {
                    self.pattern(&arm.pat, scrutinee.ty);
                    arm.guard.iter().for_each(|guard| self.condition(guard));
                    self.visit_as(&arm.body, ty);
                }
            }
            Kind::Matches(value, pat, guard) => {
                self.visit(value);
                self.pattern(pat, value.ty);
                guard.iter().for_each(|guard| self.condition(guard));
                self.is(ty, Scalar::BOOL);
            }
            Kind::For(pat, source, body) => {
                self.visit(source);
                let item = self.types.item(source.ty);
                self.pattern(pat, item);
                self.used.extend(self.is_last_round.then_some(item));
                self.repeated(body.children(), |this| this.loop_body(body));
            }
            Kind::While(condition, body) => self.repeated(body.children(), |this| {
                condition.iter().for_each(|condition| this.condition(condition));
                this.loop_body(body);
            }),
            Kind::Break(destination, Some(value)) => {
                let taker = destination.and_then(|position| self.breakables.get(&position));
                self.visit_as(value, *taker.unwrap_or(&value.ty));
            }
            Kind::Return(Some(value)) => self.visit_as(value, self.result),
            Kind::Assert(condition, message) => {
                self.condition(condition);
                message.iter().for_each(|value| self.visit(value));
            }
            Kind::Panic(message) => message.iter().for_each(|value| self.visit(value)),
            Kind::Format(message) => {
                message.iter().for_each(|value| self.visit(value));
                self.escape([ty]);
            }
            _ => {}
        }
    }

    fn loop_body(&mut self, body: &Block<'a>) {
        let unit = self.types.fresh();
        self.block(body, unit);
    }

    fn condition(&mut self, condition: &Expr<'a>) {
        self.visit(condition);
        self.is(condition.ty, Scalar::BOOL);
    }

    fn size(&mut self, size: &Expr<'a>) {
        self.visit(size);
        self.is(size.ty, Scalar::Usize);
    }

    fn sequence(&mut self, elements: &[Expr<'a>], length: Length, ty: TypeId) {
        let element = self.types.fresh();
        self.types.require(ty, Type::Sequence(element, length));
        elements.iter().for_each(|each| self.visit_as(each, element));
    }

    fn literal(&mut self, literal: &syn::Lit, ty: TypeId) {
        let number = |suffix: &str, fallback| match Scalar::named(suffix) {
            Some(scalar) => Type::Scalar(scalar),
            None if !suffix.is_empty() => Type::Foreign,
            None => Type::Unknown(Hints { fallback: Some(fallback), ..Hints::default() }),
        };
        let known = match literal {
            syn::Lit::Int(int) => number(int.suffix(), Scalar::I32),
            syn::Lit::Float(float) => number(float.suffix(), Scalar::F64),
            syn::Lit::Bool(_) => Type::Scalar(Scalar::BOOL),
            syn::Lit::Byte(_) => Type::Scalar(Scalar::U8),
            syn::Lit::ByteStr(bytes) => Type::Sequence(
                self.types.scalar(Scalar::U8),
                Length::Fixed(bytes.value().len() as u64),
            ),
            syn::Lit::Str(_) => Type::Text,
            _ => Type::Foreign,
        };
        self.types.require(ty, known);
    }

    /// A literal under a cast takes the target's type where it can, also from the end of a block.
    fn cast(&mut self, value: &Expr<'a>, to: TypeId) {
        self.visit(value);
        let mut operand = value;
        while let Kind::Negate(inner)
        | Kind::Not(inner)
        | Kind::Block(Block { tail: Some(inner), .. }) = &operand.kind
        {
            operand = inner;
        }
        if let (Kind::Literal(literal), Type::Scalar(to)) = (&operand.kind, self.types[to].clone())
            && to.is_float() == matches!(literal, syn::Lit::Float(_))
        {
            self.is(value.ty, to);
        }
    }

    fn field(&mut self, base: &Expr<'a>, member: &'a syn::Member, ty: TypeId) {
        self.visit(base);
        let known = match (&self.types[base.ty], member) {
            (Type::Tuple(fields), syn::Member::Unnamed(index)) => {
                fields.get(index.index as usize).copied()
            }
            (Type::Range(bound), _) => Some(*bound),
            (Type::Record(_), _) => self.field_type(base.ty, member),
            _ => None,
        };
        match known {
            Some(field) => self.types.unify(ty, field),
            None => self.unknown_field(base.ty, member, ty, false),
        }
    }

    fn index(&mut self, base: TypeId, index: TypeId, ty: TypeId) {
        let (position, is_range) = match self.types[index] {
            Type::Range(bound) => (bound, true),
            Type::Tuple(_) | Type::Sequence(..) | Type::Text => return self.escape([base, ty]),
            _ => (index, false),
        };
        self.is(position, Scalar::Usize);
        if matches!(self.types[base], Type::Text) {
            return self.types.unify(ty, base);
        }
        let element = self.types.item(base);
        match is_range {
            true => self.types.require(ty, Type::Sequence(element, Length::Dynamic)),
            false => self.types.unify(ty, element),
        }
    }

    /// All uses of one name from elsewhere have one type.
    fn shared_path(&mut self, spelling: String, ty: TypeId) {
        let first = *self.paths.entry(spelling).or_insert(ty);
        self.types.unify(first, ty);
        self.types.escape(ty);
    }
}
