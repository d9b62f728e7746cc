//! The signatures of the functions and methods that the macro knows.

use super::Inference;
use crate::front::chain::{self, Adapter, Pieces, Ranking, Search, Terminal};
use crate::front::library::{Amount, Item, Method, Role, SlicePart, checked_operation, numeric};
use crate::front::resolve::spelling;
use crate::front::tree::{Expr, Kind, MethodCall};
use crate::front::{Hints, Length, Scalar, Type, TypeId};

/// Methods of floats that no kernel runs, but whose types tell us about the code around them.
const OTHER_FLOAT_METHODS: &str = "acosh asinh atanh log";

impl<'a> Inference<'_, 'a> {
    pub(super) fn path(&mut self, path: &syn::ExprPath, ty: TypeId) {
        match Item::at(path) {
            Some(Item::Constant(scalar, _)) => self.is(ty, scalar),
            Some(Item::Absent) => self.optional(ty),
            _ => self.shared_path(spelling(path), ty),
        }
    }

    fn optional(&mut self, ty: TypeId) {
        let payload = self.types.fresh();
        self.types.require(ty, Type::Optional(payload));
    }

    /// Calls `callee`, which is not yet visited, with arguments of these types.
    pub(super) fn apply(&mut self, callee: &Expr<'a>, arguments: Vec<TypeId>, result: TypeId) {
        let is_known = match callee.kind {
            Kind::Path(_) | Kind::Item if self.seen_call(callee, &arguments, result) => {
                self.types.require(callee.ty, Type::Function(arguments.clone(), result));
                true
            }
            Kind::Item => false,
            Kind::Path(path) => {
                self.types.require(callee.ty, Type::Function(arguments.clone(), result));
                self.named_function(path, &arguments, result)
                    || self.call_path(path, &arguments, result)
            }
            _ => {
                self.types.require(callee.ty, Type::Function(arguments.clone(), result));
                self.visit(callee);
                match callee.kind {
                    Kind::Callable(id) => !matches!(self.signature(id), Type::Foreign),
                    Kind::Variable(id) => self.function.variables[id.0].closure.is_some(),
                    _ => false,
                }
            }
        };
        if !is_known {
            self.escape(arguments.into_iter().chain([result]));
        }
    }

    fn call_path(&mut self, path: &syn::ExprPath, arguments: &[TypeId], result: TypeId) -> bool {
        let Some(item) = Item::at(path) else { return self.call_wrapper(path, arguments, result) };
        match (item, arguments) {
            (Item::Method(scalar, name), [receiver, rest @ ..]) => {
                self.is(*receiver, scalar);
                return self.scalar_method(&name, *receiver, rest, result);
            }
            (Item::Swap, &[a, b]) => self.types.unify(a, b),
            (Item::SizeOf(_), []) => self.is(result, Scalar::Usize),
            (Item::Ordering { .. } | Item::Erf | Item::Replace | Item::Take, _) => {
                arguments.iter().for_each(|&argument| self.types.unify(argument, result));
            }
            (Item::From(scalar), _) => self.is(result, scalar),
            (Item::TryFrom(scalar), _) => {
                let payload = self.types.scalar(scalar);
                self.types.require(result, Type::Optional(payload));
            }
            (Item::FromBits(scalar), &[bits]) => {
                self.signature_is([(bits, scalar.unsigned()), (result, scalar)])
            }
            (Item::FromF32(scalar), &[wide]) => {
                self.signature_is([(wide, Scalar::F32), (result, scalar)])
            }
            (Item::FromBytes { integer, .. }, &[bytes]) => {
                self.bytes_of(bytes, integer);
                self.is(result, integer);
            }
            (Item::Helper(name), _) => {
                let Some(helper) = crate::passes::Helper::lookup(&name) else { return false };
                let parameters = arguments.iter().copied().zip(helper.parameters.iter().copied());
                let all = parameters.chain([(result, helper.result)]);
                self.signature_is(all.map(|(id, ty)| (id, Scalar::Primitive(ty))));
            }
            (Item::FromFn(length), &[function]) => {
                self.arrays.push(result);
                let (index, element) = (self.types.scalar(Scalar::Usize), self.types.fresh());
                self.types.require(function, Type::Function(vec![index], element));
                self.types.require(
                    result,
                    Type::Sequence(element, length.map_or(Length::Assumed, Length::Fixed)),
                );
            }
            (Item::FromTuple, &[tuple]) => {
                let Type::Tuple(fields) = self.types[tuple].clone() else { return false };
                let element = self.types.fresh();
                fields.iter().for_each(|&field| self.types.unify(field, element));
                self.types
                    .require(result, Type::Sequence(element, Length::Fixed(fields.len() as u64)));
            }
            (Item::ToArray { length, .. }, &[slice]) => {
                let array = Type::Sequence(self.types.item(slice), Length::Fixed(length));
                let array = self.types.add(array);
                self.types.require(result, Type::Optional(array));
            }
            (Item::Pointer(name), [pointer, rest @ ..]) => {
                return self.pointer_operation(&name, *pointer, rest, result);
            }
            (Item::Repeat { .. }, [item, count @ ..]) => {
                self.signature_is(count.iter().map(|&count| (count, Scalar::Usize)));
                self.types.require(result, Type::Iterator(*item));
            }
            (Item::Zip, &[left, right]) => self.zip(left, right, result),
            (Item::Present, &[payload]) => {
                self.types.require(result, Type::Optional(payload));
                self.escape(path.path.get_ident().is_none().then_some(payload));
            }
            (Item::Error, _) => {
                self.optional(result);
                self.escape(arguments.iter().copied());
            }
            (Item::NewVec, _) => {
                let element = self.types.fresh();
                self.types.require(result, Type::Sequence(element, Length::Dynamic));
                self.signature_is(arguments.iter().map(|&capacity| (capacity, Scalar::Usize)));
            }
            _ => return false,
        }
        true
    }

    fn call_wrapper(&mut self, path: &syn::ExprPath, arguments: &[TypeId], result: TypeId) -> bool {
        match (spelling(path).as_str(), arguments) {
            ("Box::new" | "Rc::new" | "Arc::new" | "black_box", &[inner]) => {
                self.types.unify(inner, result)
            }
            (name, &[pointer, length]) if name.contains("slice::from_raw_parts") => {
                let Type::Pointer(element) = self.types[pointer] else { return false };
                self.is(length, Scalar::Usize);
                self.types.require(result, Type::Sequence(element, Length::Dynamic));
            }
            ("Vec::from" | "Vec::from_iter", &[source])
                if !matches!(self.types[source], Type::Text | Type::Unknown(_)) =>
            {
                let element = self.types.item(source);
                self.types.require(result, Type::Sequence(element, Length::Dynamic));
            }
            _ => return false,
        }
        true
    }

    fn signature_is(&mut self, all: impl IntoIterator<Item = (TypeId, Scalar)>) {
        all.into_iter().for_each(|(ty, scalar)| self.is(ty, scalar));
    }

    fn bytes_of(&mut self, bytes: TypeId, number: Scalar) {
        let byte = self.types.scalar(Scalar::U8);
        self.types
            .require(bytes, Type::Sequence(byte, Length::Fixed(number.lane().bytes().into())));
    }

    fn zip(&mut self, left: TypeId, right: TypeId, result: TypeId) {
        let pair = Type::Tuple(vec![self.types.item(left), self.types.item(right)]);
        let pair = self.types.add(pair);
        self.types.require(result, Type::Iterator(pair));
    }

    /// The receiver is visited, and the arguments are not.
    pub(super) fn method(&mut self, expr: &Expr<'a>, call: &MethodCall<'a>) {
        if self.parallel(call, expr.ty) {
            return;
        }
        let is_iterator = chain::is_iterator(&call.receiver, self.types);
        let mut is_chained = false;
        if is_iterator {
            self.repeated(Vec::new(), |this| {
                is_chained = this.adapter(expr, call) || this.terminal(expr, call)
            });
        }
        if is_chained {
            return;
        }
        if let Some((Terminal::Retain(test), vector)) = Terminal::of(expr, self.types) {
            let element = self.types.item(vector.ty);
            return self.test(test, element);
        }
        call.arguments.iter().for_each(|argument| self.visit(argument));
        if let (Some(_), [size]) = (Pieces::named(&call.name), call.arguments.as_slice()) {
            let piece = self.piece(call.receiver.ty, size);
            self.is(size.ty, Scalar::Usize);
            return self.types.require(expr.ty, Type::Iterator(piece));
        }
        let arguments: Vec<TypeId> = call.arguments.iter().map(|argument| argument.ty).collect();
        let (name, receiver) = (call.name.as_str(), call.receiver.ty);
        if let ("to_int_unchecked", Some(written)) = (name, call.type_argument) {
            self.types.unify(expr.ty, written);
        }
        if matches!(self.types[receiver], Type::Unknown(_)) && self.has_in_bound(call) {
            return self.escape(arguments.into_iter().chain([expr.ty]));
        }
        let is_known = self.named_method(call, expr.ty)
            || self.pointer_method(call, expr.ty)
            || self.optional_method(name, receiver, &arguments, expr.ty)
            || self.aligned_parts(call, expr.ty)
            || self.slice_part(call, expr.ty)
            || self.sequence_method(name, receiver, &arguments, expr.ty)
            || (!is_iterator && self.scalar_method(name, receiver, &arguments, expr.ty));
        if is_known {
            return;
        }
        let is_text = matches!(self.types[receiver], Type::Text);
        if chain::is_other_iterator(name) && (is_iterator || is_text) {
            let item = self.types.fresh();
            self.types.require(expr.ty, Type::Iterator(item));
        }
        self.escape(arguments.into_iter().chain([receiver, expr.ty]));
    }

    /// The type of a part of a sequence that is `size` long.
    pub(super) fn piece(&mut self, sequence: TypeId, size: &Expr) -> TypeId {
        let (element, function) = (self.types.item(sequence), &*self.function);
        let length = match function.looks_constant(size) {
            true => Length::Piece(function.constant(size)),
            false => Length::Dynamic,
        };
        self.types.add(Type::Sequence(element, length))
    }

    fn adapter(&mut self, expr: &Expr<'a>, call: &MethodCall<'a>) -> bool {
        let item = self.types.item(call.receiver.ty);
        let mut adapted = item;
        match (Adapter::named(&call.name, &call.arguments), call.arguments.as_slice()) {
            (Some(Adapter::Map(function)), _) => {
                adapted = self.types.fresh();
                self.apply(function, vec![item], adapted);
            }
            (Some(Adapter::Filter(test) | Adapter::TakeWhile(test)), _) => self.test(test, item),
            (Some(Adapter::Skip(count) | Adapter::Take(count) | Adapter::StepBy(count)), _) => {
                self.size(count)
            }
            (Some(Adapter::Enumerate), _) => {
                let position = self.types.scalar(Scalar::Usize);
                adapted = self.types.add(Type::Tuple(vec![position, item]));
            }
            (Some(Adapter::FilterMap(Some(function)) | Adapter::MapWhile(function)), _) => {
                adapted = self.types.fresh();
                let optional = self.types.add(Type::Optional(adapted));
                self.apply(function, vec![item], optional);
            }
            (Some(Adapter::Scan { start, step }), _) => {
                self.visit(start);
                adapted = self.types.fresh();
                let optional = self.types.add(Type::Optional(adapted));
                self.apply(step, vec![start.ty, item], optional);
            }
            (Some(Adapter::FlatMap(function)), _) => {
                let made = function.map_or(item, |_| self.types.fresh());
                function.into_iter().for_each(|function| self.apply(function, vec![item], made));
                let is_unknown = matches!(self.types[made], Type::Unknown(_));
                adapted = if is_unknown { self.types.fresh() } else { self.types.item(made) };
                self.escape(is_unknown.then_some(adapted));
            }
            (
                Some(Adapter::Copied | Adapter::Rev | Adapter::Cycle | Adapter::FilterMap(None)),
                _,
            ) => {}
            (None, [other]) if call.name == "zip" => {
                self.visit(other);
                self.zip(call.receiver.ty, other.ty, expr.ty);
                return true;
            }
            (None, _) => return false,
        }
        self.types.require(expr.ty, Type::Iterator(adapted));
        true
    }

    pub(super) fn test(&mut self, test: &Expr<'a>, item: TypeId) {
        let verdict = self.types.scalar(Scalar::BOOL);
        self.apply(test, vec![item], verdict);
    }

    fn terminal(&mut self, expr: &Expr<'a>, call: &MethodCall<'a>) -> bool {
        let Some((terminal, _)) = Terminal::named(expr) else { return false };
        let (item, ty, ignored) = (self.types.item(call.receiver.ty), expr.ty, self.types.fresh());
        if let Some(written) = call.type_argument {
            self.types.unify(ty, written);
        }
        let mut found = None;
        match terminal {
            Terminal::Sum if self.is_record(item) => {
                self.types.unify(ty, item);
                self.sum(expr);
            }
            Terminal::Sum | Terminal::Product => self.types.unify(ty, item),
            Terminal::Count => self.is(ty, Scalar::Usize),
            Terminal::Collect if is_other_collection(&self.types[ty]) => {}
            Terminal::Collect => self.types.require(ty, Type::Sequence(item, Length::Assumed)),
            Terminal::Fold { start, step } => {
                self.visit_as(start, ty);
                self.apply(step, vec![ty, item], ty);
            }
            Terminal::TryFold { start, step } => {
                self.visit(start);
                self.types.require(ty, Type::Optional(start.ty));
                self.apply(step, vec![start.ty, item], ty);
            }
            Terminal::Search { kind: Search::FindMap | Search::Failure, test } => {
                self.optional(ty);
                self.apply(test, vec![item], ty);
            }
            Terminal::ForEach(body) => self.apply(body, vec![item], ignored),
            Terminal::Reduce(step) => {
                self.apply(step, vec![item, item], item);
                found = Some(item);
            }
            Terminal::Extreme { by, .. } => {
                match by {
                    Ranking::Itself => {}
                    Ranking::Key(key) => self.apply(key, vec![item], ignored),
                    Ranking::Comparison(order) => self.apply(order, vec![item, item], ignored),
                }
                found = Some(item);
            }
            Terminal::Search { kind, test } => {
                self.test(test, item);
                match kind {
                    Search::Any | Search::All => self.is(ty, Scalar::BOOL),
                    Search::Position => found = Some(self.types.scalar(Scalar::Usize)),
                    _ => found = Some(item),
                }
            }
            Terminal::Extend { .. } | Terminal::Retain(_) => return false,
        }
        if let Some(found) = found {
            self.types.require(ty, Type::Optional(found));
        }
        true
    }

    fn optional_method(
        &mut self,
        name: &str,
        receiver: TypeId,
        arguments: &[TypeId],
        ty: TypeId,
    ) -> bool {
        let Type::Optional(payload) = self.types[receiver] else { return false };
        match (name, arguments) {
            ("unwrap" | "expect" | "unwrap_or_default" | "unwrap_unchecked", _) => {
                self.types.unify(ty, payload)
            }
            ("unwrap_or", &[other]) => {
                [other, ty].into_iter().for_each(|t| self.types.unify(t, payload))
            }
            (
                "copied" | "cloned" | "ok" | "ok_or" | "ok_or_else" | "map_err" | "as_ref"
                | "as_mut" | "as_deref",
                _,
            ) => {
                self.types.unify(ty, receiver);
            }
            ("is_some" | "is_none" | "is_ok" | "is_err", []) => self.is(ty, Scalar::BOOL),
            ("map", &[function]) => {
                let mapped = self.types.fresh();
                self.types.require(function, Type::Function(vec![payload], mapped));
                self.types.require(ty, Type::Optional(mapped));
            }
            ("is_some_and" | "is_ok_and" | "is_none_or", &[test]) => {
                self.is(ty, Scalar::BOOL);
                self.types.require(test, Type::Function(vec![payload], ty));
            }
            ("and_then", &[function]) => {
                self.optional(ty);
                self.types.require(function, Type::Function(vec![payload], ty));
            }
            ("filter", &[test]) => {
                let verdict = self.types.scalar(Scalar::BOOL);
                self.types.require(test, Type::Function(vec![payload], verdict));
                self.types.unify(ty, receiver);
            }
            ("or", &[other]) => [other, ty].into_iter().for_each(|t| self.types.unify(t, receiver)),
            ("or_else" | "unwrap_or_else", &[otherwise]) => {
                self.types.unify(ty, if name == "or_else" { receiver } else { payload });
                self.gives(otherwise, ty);
            }
            ("map_or_else", &[otherwise, function]) => {
                self.types.require(function, Type::Function(vec![payload], ty));
                self.gives(otherwise, ty);
            }
            ("map_or", &[other, function]) => {
                self.types.require(function, Type::Function(vec![payload], ty));
                self.types.unify(other, ty);
            }
            _ => return false,
        }
        true
    }

    /// Notes the result of a function that may take an error, or nothing.
    fn gives(&mut self, function: TypeId, ty: TypeId) {
        match self.types[function].clone() {
            Type::Function(parameters, result) => {
                self.types.unify(result, ty);
                self.escape(parameters);
            }
            _ => self.escape([ty]),
        }
    }

    fn slice_part(&mut self, call: &MethodCall, ty: TypeId) -> bool {
        let part = SlicePart::named(&call.name).filter(|part| part.arity() == call.arguments.len());
        let is_slice =
            matches!(self.types[call.receiver.ty], Type::Sequence(..) | Type::Unknown(_));
        let Some(part) = part.filter(|_| is_slice) else { return false };
        let element = self.types.item(call.receiver.ty);
        let rest = self.types.add(Type::Sequence(element, Length::Dynamic));
        let taken = match part.amount {
            Amount::One => element,
            Amount::Chunk | Amount::All => self.types.add(Type::Sequence(
                element,
                call.length_argument.clone().unwrap_or(Length::Assumed),
            )),
            Amount::Argument => {
                self.is(call.arguments[0].ty, Scalar::Usize);
                rest
            }
        };
        self.arrays.extend(matches!(part.amount, Amount::Chunk | Amount::All).then_some(taken));
        let payload = if part.gives_rest {
            self.types.add(Type::Tuple(part.in_order(taken, rest)))
        } else {
            taken
        };
        self.types.require(ty, Type::Optional(payload));
        true
    }

    fn sequence_method(
        &mut self,
        name: &str,
        receiver: TypeId,
        arguments: &[TypeId],
        ty: TypeId,
    ) -> bool {
        let is_iterator =
            matches!(self.types[receiver], Type::Range(_) | Type::Iterator(_) | Type::Elements(_));
        let is_sequence = matches!(self.types[receiver], Type::Sequence(..));
        let is_elements = matches!(self.types[receiver], Type::Elements(_));
        let mut slice = || {
            let element = self.types.item(receiver);
            (element, self.types.add(Type::Sequence(element, Length::Dynamic)))
        };
        let known = match (name, arguments) {
            ("len", []) => Type::Scalar(Scalar::Usize),
            ("is_empty", []) => Type::Scalar(Scalar::BOOL),
            ("clone" | "to_owned" | "as_ref" | "as_mut", []) => return self.same(ty, receiver),
            ("spare_capacity_mut", []) if is_sequence => {
                let element = slice().0;
                let Some(slot) = self.resolver(|it| it.maybe_uninit(element)) else { return false };
                Type::Sequence(slot, Length::Dynamic)
            }
            ("by_ref", []) if is_elements => return self.same(ty, receiver),
            ("into_iter", []) if is_iterator => return self.same(ty, receiver),
            ("iter" | "iter_mut" | "into_iter", []) => Type::Elements(slice().0),
            ("as_slice" | "as_mut_slice" | "to_vec" | "into_boxed_slice", []) => {
                Type::Sequence(slice().0, Length::Dynamic)
            }
            ("concat", []) if is_sequence => {
                let row = slice().0;
                let Type::Sequence(element, _) = self.types[row] else { return false };
                Type::Sequence(element, Length::Dynamic)
            }
            ("into_vec", []) if is_sequence => Type::Sequence(slice().0, Length::Dynamic),
            ("repeat" | "split_off", &[count]) if is_sequence => {
                let element = slice().0;
                self.is(count, Scalar::Usize);
                Type::Sequence(element, Length::Dynamic)
            }
            ("remainder" | "into_remainder", []) if is_iterator => {
                let chunk = self.types.item(receiver);
                return self.same(ty, chunk);
            }
            ("last" | "next", []) => Type::Optional(slice().0),
            ("as_bytes" | "as_bytes_mut", []) => {
                Type::Sequence(self.types.scalar(Scalar::U8), Length::Dynamic)
            }
            ("bytes", []) => Type::Iterator(self.types.scalar(Scalar::U8)),
            ("as_flattened" | "as_flattened_mut" | "into_flattened", []) => {
                let row = slice().0;
                Type::Sequence(self.types.item(row), Length::Dynamic)
            }
            ("as_chunks" | "as_chunks_mut", []) => {
                let (element, rest) = slice();
                let chunk = self.types.add(Type::Sequence(element, Length::Assumed));
                Type::Tuple(vec![self.types.add(Type::Sequence(chunk, Length::Dynamic)), rest])
            }
            ("split_at" | "split_at_mut", &[middle]) => {
                let half = slice().1;
                self.is(middle, Scalar::Usize);
                Type::Tuple(vec![half, half])
            }

            ("try_into", []) if is_sequence => {
                let element = self.types.item(receiver);
                Type::Optional(self.types.add(Type::Sequence(element, Length::Assumed)))
            }
            ("map", &[function]) => {
                let Type::Sequence(element, ref length) = self.types[receiver] else {
                    return false;
                };
                let (length, mapped) = (length.clone(), self.types.fresh());
                self.types.require(function, Type::Function(vec![element], mapped));
                Type::Sequence(mapped, length)
            }
            ("resize", &[_, value]) if is_sequence => {
                let element = slice().0;
                return self.same(value, element);
            }
            ("fill" | "push", &[value]) => {
                let element = slice().0;
                return self.same(value, element);
            }
            ("copy_from_slice" | "extend_from_slice" | "extend", &[other]) => {
                let (element, given) = (slice().0, self.types.item(other));
                return self.same(element, given);
            }
            ("contains", &[value])
                if is_sequence || matches!(self.types[receiver], Type::Range(_)) =>
            {
                let item = self.types.item(receiver);
                self.types.unify(value, item);
                Type::Scalar(Scalar::BOOL)
            }
            ("starts_with" | "ends_with" | "swap_with_slice", &[other]) if is_sequence => {
                let (element, given) = (self.types.item(receiver), self.types.item(other));
                self.types.unify(element, given);
                if name.starts_with("swap") {
                    return true;
                }
                Type::Scalar(Scalar::BOOL)
            }
            ("rotate_left" | "rotate_right", &[count]) if is_sequence => {
                self.is(count, Scalar::Usize);
                return true;
            }
            ("copy_within", &[range, to]) => {
                self.is(to, Scalar::Usize);
                self.types.require(range, Type::Range(to));
                return true;
            }
            ("sort" | "sort_unstable", []) => return is_sequence,
            ("swap", &[a, b]) => {
                self.signature_is([(a, Scalar::Usize), (b, Scalar::Usize)]);
                return true;
            }
            ("get_unchecked" | "get_unchecked_mut", &[index]) => {
                self.index(receiver, index, ty);
                return true;
            }
            ("get" | "get_mut", &[index]) if is_sequence => {
                let found = self.types.fresh();
                self.index(receiver, index, found);
                Type::Optional(found)
            }
            _ => return false,
        };
        self.types.require(ty, known);
        true
    }

    pub(super) fn same(&mut self, a: TypeId, b: TypeId) -> bool {
        self.types.unify(a, b);
        true
    }

    pub(super) fn scalar_method(
        &mut self,
        name: &str,
        receiver: TypeId,
        arguments: &[TypeId],
        ty: TypeId,
    ) -> bool {
        let scalar = match self.types[receiver] {
            Type::Ordering if name.starts_with("is_") => {
                self.is(ty, Scalar::BOOL);
                return true;
            }
            Type::Ordering if matches!(name, "then" | "reverse") => {
                arguments.iter().for_each(|&other| self.types.unify(other, receiver));
                return self.same(ty, receiver);
            }
            Type::Scalar(scalar) => Some(scalar),
            Type::Unknown(_) | Type::Candidate(_) => None,
            _ => return false,
        };
        match (name, arguments) {
            ("into" | "try_into", []) => {
                if name == "try_into" {
                    self.optional(ty);
                }
                self.escape([ty]);
                return true;
            }
            ("is_zero" | "is_one", []) if numeric::IS_ON => self.is(ty, Scalar::BOOL),
            ("then_some", &[payload]) => self.types.require(ty, Type::Optional(payload)),
            ("then", &[function]) if scalar == Some(Scalar::BOOL) => {
                let payload = self.types.fresh();
                self.types.require(function, Type::Function(Vec::new(), payload));
                self.types.require(ty, Type::Optional(payload));
            }
            ("sin_cos", []) => self.types.require(ty, Type::Tuple(vec![receiver, receiver])),
            ("to_le_bytes" | "to_ne_bytes" | "to_be_bytes", []) => {
                scalar.into_iter().for_each(|number| self.bytes_of(ty, number));
            }
            ("cmp" | "partial_cmp" | "total_cmp", &[other]) => self.types.unify(receiver, other),
            ("to_int_unchecked", []) => self.escape([ty]),
            (_, []) if name.starts_with("make_ascii_") => self.is(receiver, Scalar::U8),
            _ if checked_operation(name).is_some()
                || matches!(name, "checked_div_euclid" | "checked_rem_euclid") =>
            {
                for &other in arguments {
                    if name.contains("sh") {
                        self.is(other, Scalar::U32)
                    } else {
                        self.types.unify(receiver, other)
                    }
                }
                let flag = self.types.scalar(Scalar::BOOL);
                let is_optional = name.starts_with("checked_");
                self.types.require(
                    ty,
                    if is_optional {
                        Type::Optional(receiver)
                    } else {
                        Type::Tuple(vec![receiver, flag])
                    },
                );
            }
            _ if OTHER_FLOAT_METHODS.split(' ').any(|other| other == name) => {
                arguments.iter().chain([&ty]).for_each(|&other| self.types.unify(other, receiver));
            }
            _ => return self.table_method(name, (receiver, scalar), arguments, ty),
        }
        true
    }

    fn table_method(
        &mut self,
        name: &str,
        (receiver, scalar): (TypeId, Option<Scalar>),
        arguments: &[TypeId],
        ty: TypeId,
    ) -> bool {
        let Some(method) = Method::named(name).filter(|m| m.parameters.len() == arguments.len())
        else {
            return false;
        };
        if let ("unsigned_abs", &Type::Scalar(magnitude)) = (name, &self.types[ty]) {
            self.is(receiver, magnitude.signed());
        }
        if name.contains("ascii") {
            self.is(receiver, Scalar::U8);
        }
        let roles = method.parameters.iter().chain([&method.result]);
        for (&role, &other) in roles.zip(arguments.iter().chain([&ty])) {
            match (role, scalar) {
                (Role::Same, _) => self.types.unify(other, receiver),
                (Role::Is(fixed), _) => self.is(other, fixed),
                (_, Some(scalar)) => self.is(other, role.of(scalar)),
                (_, None) => self.escape([other]),
            }
        }
        true
    }
}

/// Whether its name shows that it does not keep its items in a row.
pub fn is_other_collection(ty: &Type) -> bool {
    let Type::Unknown(Hints { name: Some(name), .. }) = ty else { return false };
    let name = name.split('<').next().unwrap_or(name);
    ["Heap", "LinkedList", "Map", "Set"].iter().any(|kind| name.ends_with(kind))
}
