//! Expressions that give values.

use quote::quote;

use super::{Flow, Guess, Lowering, Place, Val, refuse};
use crate::front::draft::{HostType, Step};
use crate::front::guess::Conversion;
use crate::front::items::Obstacle;
use crate::front::library::Item;
use crate::front::limits::{MAX_OPERATIONS, MAX_VISITS};
use crate::front::refusal::{Limit, Reason, Refusal, refusal};
use crate::front::tree::{Expr, Kind, Operator, Syntax};
use crate::front::{Scalar, Type, spelling, unknown};
use crate::ir::{Op, Ty, Unary, Value};

impl<'t, 'a> Lowering<'t, 'a> {
    /// Long chains of operators and methods recurse through here, so its frame is kept small.
    pub(super) fn value(&mut self, expr: &'t Expr<'a>) -> Flow<Val> {
        self.visits += 1;
        if self.visits > MAX_VISITS || self.draft.graph.values().len() > 3 * MAX_OPERATIONS {
            return Err(too_large(expr).into());
        }
        if !self.function.meanings.is_empty()
            && let Some(value) = self.seen_value(expr)?
        {
            return Ok(value);
        }
        match &expr.kind {
            Kind::Binary(operator, left, right) => self.binary(*operator, left, right, expr),
            Kind::Method(call) => self.method(call, expr),
            Kind::Cast(inner, names) => {
                self.guess_names(names);
                self.cast(inner, expr)
            }
            _ => self.other_value(expr),
        }
    }

    fn cast(&mut self, inner: &'t Expr<'a>, expr: &'t Expr<'a>) -> Flow<Val> {
        // A `char` is followed as long as it is a byte.
        if matches!(expr.syntax, Syntax::Expr(syn::Expr::Cast(cast)) if spelling(&cast.ty) == "char")
        {
            return self.operand(inner).map(|(value, scalar)| Val::Lane(value, scalar));
        }
        if let Type::Pointer(_) = self.function.types[expr.ty] {
            return self.cast_pointer(inner, expr);
        }
        let to = self.scalar_of(expr)?;
        let (value, from) = self.number(inner, to)?;
        let cast = self.lanes(from, |lanes| lanes.cast(value, to));
        cast.map_or_else(|| no_operator(expr, from), |value| Ok(Val::Lane(value, to)))
    }

    /// The lane that `expr` is or refers to.
    pub(super) fn operand(&mut self, expr: &'t Expr<'a>) -> Flow<(Value, Scalar)> {
        let value = self.value(expr)?;
        self.lane(value, expr)
    }

    pub(super) fn condition(&mut self, expr: &'t Expr<'a>) -> Flow<Value> {
        let value = self.value(expr)?;
        self.truth(value, expr)
    }

    pub(super) fn truth(&mut self, value: Val, at: &'t Expr<'a>) -> Flow<Value> {
        match self.lane(value, at)? {
            (truth, Scalar::BOOL) => Ok(truth),
            _ => refuse(at, Reason::NotBool),
        }
    }

    pub(super) fn values(&mut self, all: &'t [Expr<'a>]) -> Flow<Vec<Val>> {
        all.iter().map(|expr| self.value(expr)).collect()
    }

    fn other_value(&mut self, expr: &'t Expr<'a>) -> Flow<Val> {
        match &expr.kind {
            Kind::Literal(literal) if !matches!(literal, syn::Lit::ByteStr(_)) => {
                self.literal(literal, expr)
            }
            Kind::Path(_)
                if self.function.types.fields(expr.ty).is_some_and(|it| it.is_empty())
                    && !self.is_own() =>
            {
                Ok(Val::group(Vec::new()))
            }
            Kind::Path(path) if Item::at(path) == Some(Item::Absent) => {
                self.guess(Guess::Function(path, Item::Absent, Vec::new()));
                Ok(self.absent())
            }
            Kind::Path(_) | Kind::ConstantPattern(_)
                if matches!(self.function.types[expr.ty], Type::Ordering) =>
            {
                self.ordering_constant(expr)
            }
            Kind::Configuration(call) => {
                self.guess_macro(expr);
                Ok(Val::truth(self.outside_truth(quote!((const { #call })), expr)))
            }
            Kind::Constant(index)
                if (self.scalar(expr.ty).is_some() || !self.can_name(expr))
                    && !self.function.tables.contains_key(index) =>
            {
                self.constant(*index, expr)
            }
            Kind::Variable(_)
            | Kind::Path(_)
            | Kind::ConstantPattern(_)
            | Kind::Constant(_)
            | Kind::Literal(_)
            | Kind::Deref(_)
            | Kind::Field(..)
            | Kind::Index(..) => {
                let place = self.place(expr)?;
                if self.scalar(expr.ty).is_none() {
                    self.discard(expr);
                }
                self.read(&place, expr)
            }
            Kind::Borrow(place) => Ok(Val::Ref(self.place(place)?)),
            Kind::Callable(_) => Ok(Val::Unusable),
            Kind::Item => super::seen::refuse_call(expr, Obstacle::Unwritten),
            Kind::Struct(names, values, rest) => {
                self.confirm_name(expr.extent.start);
                let positions = names
                    .iter()
                    .map(|name| self.function.types.position(expr.ty, name).unwrap_or(usize::MAX));
                let values =
                    Vec::from_iter(positions).into_iter().zip(self.values(values)?).collect();
                let rest = rest.as_deref().map(|rest| self.target(rest)).transpose()?;
                self.construct(expr.ty, values, rest, expr)
            }
            Kind::DebugAssertions => {
                Ok(Val::truth(self.outside_truth(quote!(::core::cfg!(debug_assertions)), expr)))
            }
            Kind::Negate(inner) => {
                let (value, scalar) = self.operand(inner)?;
                let negated = self.lanes(scalar, |lanes| lanes.negate(value));
                negated
                    .map_or_else(|| no_operator(expr, scalar), |value| Ok(Val::Lane(value, scalar)))
            }
            Kind::Not(inner) => match self.operand(inner)? {
                (value, scalar) if scalar.is_integer() || scalar == Scalar::BOOL => {
                    Ok(Val::Lane(self.draft.graph.unary(Unary::Not, value), scalar))
                }
                (_, scalar) => no_operator(expr, scalar),
            },
            Kind::Default(path) => {
                let scalar = self.scalar_of(expr)?;
                self.guess(Guess::Default(
                    path,
                    matches!(self.function.types[expr.ty], Type::Scalar(_)).then_some(scalar),
                ));
                Ok(self.zero(scalar))
            }
            Kind::Convert(inner, path) => {
                let (to, (value, from)) = (self.scalar_of(expr)?, self.operand(inner)?);
                let types = (self.spelled(inner.ty, from), self.spelled(expr.ty, to));
                self.guess(Guess::Conversion {
                    path,
                    from: types.0,
                    to: types.1,
                    how: Conversion::From,
                });
                let converted = self.lanes(from, |lanes| lanes.convert(value, to));
                converted.map_or_else(|| no_operator(expr, from), |value| Ok(Val::Lane(value, to)))
            }
            Kind::Assign(operator, place, value) => {
                self.assignment(*operator, place, value, expr)?;
                Ok(Val::Nothing)
            }
            Kind::Call(callee, arguments) if matches!(callee.kind, Kind::Path(path) if Item::at(path) == Some(Item::Error)) =>
            {
                if let Kind::Path(path) = callee.kind {
                    self.guess(Guess::Function(path, Item::Error, Vec::new()));
                }
                // Nothing reads the error, and only the user's loop can work one out.
                if arguments.iter().all(Expr::is_inert) {
                    arguments.iter().for_each(|error| self.discard(error));
                    Ok(self.absent())
                } else {
                    self.leave_loop()
                }
            }
            Kind::Call(callee, arguments) => {
                if let (Kind::Path(path), [place]) = (&callee.kind, arguments.as_slice())
                    && Item::at(path) == Some(Item::Take)
                {
                    return self.take(path, place);
                }
                self.check_callee(callee)?;
                let takes = self
                    .body_of(callee)
                    .map_or(&[][..], |id| &self.function.callables[id.0].references);
                let value = |(index, argument)| match takes.get(index) {
                    Some(true) => self.reference(argument),
                    _ => self.value(argument),
                };
                let values = arguments.iter().enumerate().map(value).collect::<Flow<Vec<_>>>()?;
                let places = arguments.iter().zip(values).map(|(at, value)| (value, at)).collect();
                self.call(callee, places)
            }
            Kind::Tuple(items) if items.is_empty() => Ok(Val::Nothing),
            Kind::Tuple(items) | Kind::Array(items) => Ok(Val::group(self.values(items)?)),
            Kind::Repeat(item, length) => {
                let (item, count) = (self.value(item)?, self.size_of(length)?);
                match self.draft.graph.constant(count).filter(|&it| self.unrolling.takes_array(it))
                {
                    Some(count) => Ok(Val::group(vec![item; count as usize])),
                    None => refuse(length, Reason::LongLocalArray),
                }
            }
            Kind::Range { .. } => refuse(expr, Reason::RangeAsValue),
            Kind::VecMacro { .. } => refuse(expr, Reason::Allocation),
            Kind::Format(_) => refuse(
                expr,
                Reason::UnsupportedExpression("printing or formatting, which is a side effect,"),
            ),
            Kind::Unsupported(what, _) => refuse(expr, Reason::UnsupportedExpression(what)),
            _ => self.control(expr),
        }
    }

    pub(super) fn absent(&mut self) -> Val {
        Val::Optional {
            is_present: self.draft.graph.boolean(false),
            payload: Box::new(Val::Nothing),
        }
    }

    /// A `const` of the function: its value where that is plain, and else its name.
    fn constant(&mut self, index: usize, at: &'t Expr<'a>) -> Flow<Val> {
        let value = &self.function.constants[index];
        let is_plain = |expr: &Expr| matches!(expr.kind, Kind::Literal(_));
        let is_literal =
            is_plain(value) || matches!(&value.kind, Kind::Negate(inner) if is_plain(inner));
        if !self.can_name(at) && !value.mentions_constant_from(index) {
            return self.value(value);
        }
        let place = self.outside(at, at)?;
        let named = self.read(&place, at)?;
        let (true, Val::Lane(actual, scalar)) = (is_literal, &named) else { return Ok(named) };
        let (literal, _) = self.operand(value)?;
        let agrees = self.lanes(*scalar, |lanes| lanes.operator(Operator::Eq, *actual, literal));
        agrees.into_iter().for_each(|agrees| self.guard(agrees));
        Ok(Val::Lane(literal, *scalar))
    }

    fn literal(&mut self, literal: &syn::Lit, at: &'t Expr<'a>) -> Flow<Val> {
        if let syn::Lit::Str(_) = literal {
            return Ok(Val::Unusable);
        }
        if let syn::Lit::Char(letter) = literal
            && let Ok(byte) = u8::try_from(letter.value())
        {
            return Ok(Val::Lane(self.draft.graph.integer(Ty::U8, byte.into()), Scalar::U8));
        }
        let scalar = self.scalar_of(at)?;
        let digits = match literal {
            syn::Lit::Int(int) => int.base10_digits(),
            syn::Lit::Float(float) => float.base10_digits(),
            _ => "",
        };
        let bits = match (literal, scalar) {
            (syn::Lit::Bool(truth), Scalar::BOOL) => Some(truth.value.into()),
            (syn::Lit::Byte(byte), Scalar::U8) => Some(byte.value().into()),
            (_, Scalar::F32) => digits.parse::<f32>().ok().map(|value| value.to_bits().into()),
            (_, Scalar::F64) => digits.parse::<f64>().ok().map(f64::to_bits),
            _ if scalar.is_integer() => {
                digits.parse().ok().map(|value| scalar.lane().integer_bits(value))
            }
            _ => None,
        };
        match bits {
            Some(bits) => {
                Ok(Val::Lane(self.draft.graph.add(Op::Const(bits), scalar.lane()), scalar))
            }
            None => refuse(at, Reason::MistypedLiteral(scalar)),
        }
    }

    /// An operand that is about to be converted to `to`. If it is a place outside the loop whose
    /// type nothing shows, Rust code does the conversion.
    fn number(&mut self, expr: &'t Expr<'a>, to: Scalar) -> Flow<(Value, Scalar)> {
        if let Kind::Binary(Operator::Sub, whole, part) = &expr.kind
            && let (Type::Unknown(_), Some(part)) =
                (&self.function.types[expr.ty], part.integer_literal())
        {
            return self.lessened(whole, part);
        }
        let is_place = matches!(expr.kind, Kind::Variable(_) | Kind::Path(_) | Kind::Field(..));
        if is_place
            && let Type::Unknown(_) | Type::Foreign = self.function.types[expr.ty]
            && let Place::Host { id, .. } = self.place(expr)?
        {
            let step = match &self.draft.hosts[id.0].step {
                Step::Exported(key, name) => Step::Exported(*key, format!("{name} as {to}")),
                _ => Step::Cast(id, to),
            };
            let converted = self.host(step, HostType::Known(to), quote!(), expr);
            let value = self.read(&converted, expr)?;
            return self.lane(value, expr);
        }
        self.operand(expr)
    }

    /// `whole - part` is the same in every integer type, for as long as it is not negative.
    fn lessened(&mut self, whole: &'t Expr<'a>, part: u64) -> Flow<(Value, Scalar)> {
        let wide = Scalar::Primitive(Ty::U64);
        let (exact, rough) = (self.number(whole, wide)?.0, self.number(whole, Scalar::F64)?.0);
        let [zero, most] = [0.0, 1e18].map(|bound| self.draft.graph.float(Ty::F64, bound));
        let part = self.draft.size(part);
        for (low, high) in [(zero, rough), (rough, most), (part, exact)] {
            self.exit_unless(low, crate::ir::Compare::Le, high);
        }
        Ok((self.draft.graph.binary(crate::ir::Binary::Sub, exact, part), wide))
    }

    fn right_operand(&mut self, operator: Operator, expr: &'t Expr<'a>) -> Flow<(Value, Scalar)> {
        if operator.is_shift() { self.number(expr, Scalar::U32) } else { self.operand(expr) }
    }

    fn binary(
        &mut self,
        operator: Operator,
        left: &'t Expr<'a>,
        right: &'t Expr<'a>,
        at: &'t Expr<'a>,
    ) -> Flow<Val> {
        if matches!(operator, Operator::And | Operator::Or) {
            return self.short_circuit(operator == Operator::And, left, right);
        }
        if matches!(self.function.types[left.ty], Type::Sequence(..) | Type::Tuple(_)) {
            return self.compare_groups(operator, left, right, at);
        }
        let (left, right) = (self.operand(left)?, self.right_operand(operator, right)?);
        self.operate(operator, left, right, at)
    }

    fn short_circuit(
        &mut self,
        is_and: bool,
        left: &'t Expr<'a>,
        right: &'t Expr<'a>,
    ) -> Flow<Val> {
        let first = self.condition(left)?;
        let decided = Val::truth(self.draft.graph.boolean(!is_and));
        let goes_on = if is_and { first } else { self.draft.not(first) };
        let before = self.state.clone();
        let mut bound = None;
        let second = |this: &mut Self| {
            let truth = this.condition(right)?;
            bound = Some(this.state.clone());
            Ok(Val::truth(truth))
        };
        let result = self.branch(goes_on, second, |_| Ok(decided));
        // What `let` binds on the right is in scope wherever the whole condition holds.
        for (slot, value) in
            bound.into_iter().flatten().filter(|(slot, _)| !before.contains_key(slot))
        {
            self.state.entry(slot).or_insert(value);
        }
        result
    }

    fn compare_groups(
        &mut self,
        operator: Operator,
        left: &'t Expr<'a>,
        right: &'t Expr<'a>,
        at: &'t Expr<'a>,
    ) -> Flow<Val> {
        if !matches!(operator, Operator::Eq | Operator::Ne) {
            return refuse(at, Reason::ComparedSequences);
        }
        if let Type::Sequence(element, _) = self.function.types[left.ty]
            && self.scalar(element).is_some()
        {
            let sides = [self.target(left)?, self.target(right)?];
            let equal = self.are_equal(&sides, at)?;
            return Ok(Val::truth(if operator == Operator::Eq {
                equal
            } else {
                self.draft.not(equal)
            }));
        }
        let mut items = |side| {
            let place = self.target(side)?;
            match self.read(&place, side)? {
                Val::Group { items, .. } => Ok(items),
                _ => refuse(at, Reason::ComparedSequences),
            }
        };
        let (ours, theirs) = (items(left)?, items(right)?);
        let mut equal = self.draft.graph.boolean(ours.len() == theirs.len());
        for (a, b) in ours.into_iter().zip(theirs) {
            let (a, b) = (self.lane(a, left)?, self.lane(b, right)?);
            let same = self.operate(Operator::Eq, a, b, at)?;
            let same = self.truth(same, at)?;
            equal = self.draft.and(equal, same);
        }
        Ok(Val::truth(if operator == Operator::Eq { equal } else { self.draft.not(equal) }))
    }

    pub(super) fn operate(
        &mut self,
        operator: Operator,
        (a, scalar): (Value, Scalar),
        (b, other): (Value, Scalar),
        at: &'t Expr<'a>,
    ) -> Flow<Val> {
        if if operator.is_shift() { !other.is_integer() } else { scalar != other } {
            return refuse(at, Reason::MixedTypes(scalar, other));
        }
        match self.lanes(scalar, |lanes| lanes.operator(operator, a, b)) {
            Some(value) if self.draft.graph.ty(value) == Ty::Bool => Ok(Val::truth(value)),
            Some(value) => Ok(Val::Lane(value, scalar)),
            None => no_operator(at, scalar),
        }
    }

    fn assignment(
        &mut self,
        operator: Option<Operator>,
        name: &'t Expr<'a>,
        value: &'t Expr<'a>,
        at: &'t Expr<'a>,
    ) -> Flow<()> {
        let Some(operator) = operator else {
            let value = self.value(value)?;
            return self.destructure(name, value);
        };
        let (place, right) = if self.function.may_write(name) || self.function.may_write(value) {
            self.ordered_operands(name, value)?
        } else {
            let right = self.right_operand(operator, value)?;
            (self.place(name)?, right)
        };
        let old = self.read(&place, name)?;
        let left = self.lane(old, name)?;
        let new = self.operate(operator, left, right, at)?;
        self.assign(&place, new, name)
    }

    /// The two sides of `place += value`. Between primitives the value comes first. Anything else is
    /// a call of `add_assign`, whose receiver comes first.
    fn ordered_operands(
        &mut self,
        name: &'t Expr<'a>,
        value: &'t Expr<'a>,
    ) -> Flow<(Place, (Value, Scalar))> {
        let is_parameter = |ty| matches!(self.function.types[ty], Type::Candidate(index) if self.candidates.all[index].is_parameter);
        let is_call = is_parameter(name.ty)
            || is_parameter(value.ty)
            || self.scalar(name.ty).is_some_and(|scalar| scalar.small().is_some());
        if is_call {
            return Ok((self.place(name)?, self.operand(value)?));
        }
        let right = self.value(value)?;
        let is_a_name = matches!(name.kind, Kind::Variable(_));
        let is_element =
            matches!(&name.kind, Kind::Deref(pointer) if matches!(pointer.kind, Kind::Variable(_)));
        if !is_a_name
            && !is_element
            && self.function.may_interfere(name, value)
            && self.is_reference(&right, value)
        {
            return refuse(value, Reason::OrderOfOperands);
        }
        let right = self.lane(right, value)?;
        Ok((self.place(name)?, right))
    }

    fn destructure(&mut self, name: &'t Expr<'a>, value: Val) -> Flow<()> {
        match (&name.kind, value) {
            (Kind::Tuple(names) | Kind::Array(names), Val::Group { items, .. })
                if names.len() == items.len() =>
            {
                names.iter().zip(items).try_for_each(|(name, item)| self.destructure(name, item))
            }
            (_, value) => {
                let place = self.assignable(name)?;
                self.assign(&place, value, name)
            }
        }
    }
}

fn no_operator<T>(at: &Expr, scalar: Scalar) -> Flow<T> {
    refuse(at, Reason::NoVectorOperator(unknown::quoted(at), scalar))
}

pub fn too_large(at: &impl quote::ToTokens) -> Refusal {
    refusal(at, Reason::PastLimit(Limit::Operations))
}
