//! Calls: inlining the user's helpers, and the library's functions.

use super::{Flow, Guess, Label, Lowering, Place, Val, refuse};
use crate::front::draft::{Input, intern};
use crate::front::guess::{Conversion, Spelled};
use crate::front::items::Home;
use crate::front::library::{Body, Item, Method, checked_operation};
use crate::front::limits::MAX_INLINE_DEPTH;
use crate::front::refusal::{Limit, Reason, refusal};
use crate::front::tree::{CallableId, CallableKind, Expr, Kind, Syntax};
use crate::front::{Scalar, Type, unknown};
use crate::ir::{Math, Op, Ty, Value};

/// A value, and the expression to blame for it.
pub(super) type Argument<'t, 'a> = (Val, &'t Expr<'a>);

impl<'t, 'a> Lowering<'t, 'a> {
    pub(super) fn body_of(&self, callee: &Expr) -> Option<CallableId> {
        match callee.kind {
            Kind::Borrow(ref place) => self.body_of(place),
            _ => self.function.callable_named(callee),
        }
    }

    /// Refuses an unknown function before its arguments, whose types it would have decided.
    pub(super) fn check_callee(&self, callee: &'t Expr<'a>) -> Flow<()> {
        let is_known = matches!(callee.kind, Kind::Path(path) if Item::at(path).is_some() || self.function.named_call(path).is_some());
        if is_known || self.body_of(callee).is_some() || self.passed_function(callee).is_some() {
            Ok(())
        } else {
            unknown_function(callee)
        }
    }

    pub(super) fn call(
        &mut self,
        callee: &'t Expr<'a>,
        arguments: Vec<Argument<'t, 'a>>,
    ) -> Flow<Val> {
        if let Some(result) = self.call_parameter(callee, &arguments) {
            return result;
        }
        if let Some(meaning) = self.meaning(callee) {
            let result = match self.function.types[callee.ty] {
                Type::Function(_, result) => result,
                _ => callee.ty,
            };
            return self.apply_meaning(meaning, callee, arguments, result);
        }
        if let Some(id) = self.body_of(callee) {
            return self.call_body(id, callee, arguments);
        }
        self.confirm_hygiene(callee);
        let Kind::Path(path) = callee.kind else { return unknown_function(callee) };
        if let Some(named) = self.function.named_call(path) {
            return self.named_function(named, path, callee, arguments);
        }
        let Some(item) = Item::at(path) else { return unknown_function(callee) };
        match (&item, arguments.as_slice()) {
            (Item::Present, [(payload, _)]) => {
                self.guess(Guess::Function(path, item, Vec::new()));
                let is_present = self.draft.graph.boolean(true);
                return Ok(Val::Optional { is_present, payload: Box::new(payload.clone()) });
            }
            (Item::Swap | Item::Replace, [(Val::Ref(place), at), (other, other_at)]) => {
                let old = self.read(place, at)?;
                let new = self.copied(other.clone(), other_at)?;
                // Without a turbofish, any type shows which function the path names.
                let is_bare = path.path.segments.iter().all(|it| it.arguments.is_none());
                let scalar = match (&old, &new) {
                    (&Val::Lane(_, scalar), _) => scalar,
                    (Val::Group { is_frozen: false, .. }, Val::Group { .. }) if is_bare => {
                        Scalar::U8
                    }
                    _ => return unknown_function(callee),
                };
                self.guess(Guess::Function(path, item.clone(), vec![scalar]));
                self.assign(place, new, at)?;
                return match (item, other) {
                    (Item::Replace, _) => Ok(old),
                    (_, Val::Ref(other)) => {
                        self.assign(other, old, other_at).map(|()| Val::Nothing)
                    }
                    _ => unknown_function(callee),
                };
            }
            (Item::FromFn(_) | Item::FromTuple | Item::ToArray { .. }, [argument]) => {
                let array = self.array_function(item, path, callee, argument.clone())?;
                return array.map_or_else(|| unknown_function(callee), Ok);
            }
            (Item::Pointer(name), [(pointer, at), rest @ ..]) => {
                let Type::Pointer(target) = self.function.types[at.ty] else {
                    return unknown_function(callee);
                };
                let Some(scalar) = self.scalar(target) else { return unknown_function(callee) };
                self.guess(Guess::Function(path, item.clone(), vec![scalar]));
                let done = self.pointer_operation(name, pointer.clone(), rest, at)?;
                return done.map_or_else(|| unknown_function(callee), Ok);
            }
            (&Item::FromBytes { integer, is_big_endian }, [(bytes, at)]) => {
                self.guess(Guess::Function(path, item, Vec::new()));
                return self.join_bytes(integer, is_big_endian, bytes.clone(), at);
            }
            _ => {}
        }
        let lanes = arguments
            .into_iter()
            .map(|(value, at)| self.lane(value, at))
            .collect::<Flow<Vec<_>>>()?;
        self.guess(match (&item, lanes.as_slice()) {
            (&(Item::From(to) | Item::TryFrom(to)), &[(_, from)]) => Guess::Conversion {
                path,
                from: self.parameters(callee, &lanes).pop().unwrap_or(Spelled::Lane(from)),
                to: Spelled::Lane(to),
                how: if item == Item::From(to) { Conversion::From } else { Conversion::TryFrom },
            },
            _ => Guess::Function(path, item.clone(), lanes.iter().map(|lane| lane.1).collect()),
        });
        self.library_function(&item, &lanes, callee)?.map_or_else(|| unknown_function(callee), Ok)
    }

    /// A helper's result depends on its arguments alone, so helpers that share their callees take
    /// linear time. An inner loop is run more than once, and forgets what its first runs found.
    fn call_body(
        &mut self,
        id: CallableId,
        callee: &'t Expr<'a>,
        arguments: Vec<Argument<'t, 'a>>,
    ) -> Flow<Val> {
        let callable = &self.function.callables[id.0];
        if self.is_own() {
            self.helper_results.clear();
        }
        let is_pure = matches!(callable.kind, CallableKind::Lanewise(_)) && self.inner_depth == 0;
        let lane =
            |(value, _): &Argument| if let Val::Lane(lane, _) = *value { Some(lane) } else { None };
        let inputs: Option<Vec<Value>> =
            arguments.iter().map(lane).chain([Some(self.path)]).collect();
        let key = inputs.filter(|_| is_pure).map(|inputs| (id, inputs));
        if let Some(known) = key.as_ref().and_then(|key| self.helper_results.get(key)) {
            return Ok(known.clone());
        }
        let result = self.inline(id, callee, arguments, |this| this.block(&callable.body))?;
        if let (Some(key), Val::Lane(..)) = (key, &result) {
            self.helper_results.insert(key, result.clone());
        }
        Ok(result)
    }

    /// Binds a callable's parameters and runs `body` in its scope.
    pub(super) fn inline(
        &mut self,
        id: CallableId,
        callee: &'t Expr<'a>,
        arguments: Vec<Argument<'t, 'a>>,
        body: impl FnOnce(&mut Self) -> Flow<Val>,
    ) -> Flow<Val> {
        let callable = &self.function.callables[id.0];
        if self.calls.iter().any(|&(active, _)| active == id) {
            return refuse(callee, Reason::RecursiveCall);
        }
        if self.calls.len() == MAX_INLINE_DEPTH {
            return Err(refusal(callee, Reason::PastLimit(Limit::InlineDepth)).into());
        }
        if callable.kind == CallableKind::Generic {
            return refuse(callee, Reason::GenericHelper);
        }
        if callable.parameters.len() != arguments.len() {
            return refuse(callee, Reason::ArgumentCount);
        }
        if !matches!(callable.home, Home::Crate(_)) {
            self.confirm_callee(id, callee);
        }
        if let CallableKind::Lanewise(key) = callable.kind {
            self.confirm_helper(key, callee);
        }
        let outer = std::mem::replace(&mut self.home, callable.home.clone());
        intern(&mut self.findings.inlined, id);
        let is_literal = matches!(callee.syntax, Syntax::Expr(syn::Expr::Closure(_)));
        self.calls.push((id, !is_literal));
        self.guess_names(&callable.result_names);
        let result = self.scoped(|this| {
            this.labelled(Label::Return, |this| {
                for (pat, (value, at)) in callable.parameters.iter().zip(arguments) {
                    this.bind(pat, value, at)?;
                }
                let value = body(this)?;
                Ok(this.detached(value))
            })
        });
        self.calls.pop();
        self.home = outer;
        result
    }

    pub(super) fn join_bytes(
        &mut self,
        number: Scalar,
        is_big_endian: bool,
        bytes: Val,
        at: &'t Expr<'a>,
    ) -> Flow<Val> {
        let place = self.peel(Place::Temporary(Box::new(bytes)));
        let items =
            self.items(&place, at)?.filter(|items| items.len() == number.lane().bytes() as usize);
        let Some(items) = items else {
            return Err(unknown::explain(self.function, at, at.ty).into());
        };
        let mut bytes =
            items.into_iter().map(|byte| Ok(self.lane(byte, at)?.0)).collect::<Flow<Vec<_>>>()?;
        if is_big_endian {
            bytes.reverse();
        }
        Ok(Val::Lane(self.lanes(number, |lanes| lanes.join_bytes(&bytes)), number))
    }

    fn library_function(
        &mut self,
        item: &Item,
        lanes: &[(Value, Scalar)],
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        let lane = |value: Option<Value>, scalar| value.map(|value| Val::Lane(value, scalar));
        Ok(match (item, lanes) {
            (Item::Method(owner, name), [(_, receiver), ..]) if owner == receiver => {
                self.lane_method(name, lanes, at)
            }
            (Item::Ordering { name, .. }, [(_, scalar), _]) if scalar.is_integer() => {
                self.lane_method(name, lanes, at)
            }
            (&Item::From(to), &[(value, from)]) => {
                lane(self.lanes(from, |lanes| lanes.convert(value, to)), to)
            }
            (Item::SizeOf(scalar), []) => {
                Some(Val::size(self.draft.size(scalar.lane().bytes().into())))
            }
            (&Item::TryFrom(to), &[value]) => self.try_convert(value, to),
            (&Item::FromBits(to), &[(bits, from)]) if from == to.unsigned() => {
                lane(Some(self.draft.graph.bitcast(bits, to.lane())), to)
            }
            (&Item::FromF32(to), &[(value, Scalar::F32)]) => {
                lane(self.lanes(Scalar::F32, |l| l.convert(value, to)), to)
            }
            (Item::Erf, &[(value, scalar)]) if scalar.is_float() => {
                Some(self.math(Math::Erf, vec![value], scalar, at))
            }
            (Item::Helper(name), _) => {
                let types: Vec<Ty> = lanes.iter().map(|lane| lane.1.lane()).collect();
                let helper =
                    crate::passes::Helper::lookup(name).filter(|helper| helper.parameters == types);
                helper.map(|helper| {
                    let values: Vec<Value> = lanes.iter().map(|lane| lane.0).collect();
                    Val::Lane(
                        helper.build(&mut self.draft.graph, &values),
                        Scalar::Primitive(helper.result),
                    )
                })
            }
            _ => None,
        })
    }

    pub(super) fn try_convert(
        &mut self,
        (value, from): (Value, Scalar),
        to: Scalar,
    ) -> Option<Val> {
        (from.is_integer() && to.is_integer()).then(|| {
            let is_present = self.lanes(from, |lanes| lanes.fits(value, to.lane()));
            let payload = Box::new(Val::Lane(self.draft.graph.cast(value, to.lane()), to));
            Val::Optional { is_present, payload }
        })
    }

    fn math(
        &mut self,
        function: Math,
        arguments: Vec<Value>,
        scalar: Scalar,
        at: &'t Expr<'a>,
    ) -> Val {
        self.findings.math.get_or_insert(at);
        Val::Lane(self.draft.graph.add(Op::Math(function, arguments), scalar.lane()), scalar)
    }

    /// Leaves the powers of invariants to Rust code, since a kernel hoists no loop.
    fn hoist_powers(&mut self, value: Value, powers: Vec<[Value; 3]>) -> Value {
        let draft = &mut self.draft;
        powers.into_iter().fold(value, |value, [power, base, exponent]| {
            if !draft.is_invariant(base) || !draft.is_invariant(exponent) {
                return value;
            }
            let hoisted = draft.input(Input::Power(base, exponent), draft.graph.ty(power));
            draft.substitute(&[value], &[(power, hoisted)].into())[0]
        })
    }

    /// A method of the first lane's type, if there is one for these arguments.
    pub(super) fn lane_method(
        &mut self,
        name: &str,
        lanes: &[(Value, Scalar)],
        at: &'t Expr<'a>,
    ) -> Option<Val> {
        let (&(receiver, scalar), rest) = lanes.split_first()?;
        match (name, rest) {
            ("sin_cos", []) if scalar.is_float() => {
                let both = [Math::Sin, Math::Cos]
                    .map(|function| self.math(function, vec![receiver], scalar, at));
                return Some(Val::group(both.into()));
            }
            ("log", &[(base, same)]) if same == scalar && scalar.is_float() => {
                let [own, base] = [receiver, base]
                    .map(|it| self.draft.graph.add(Op::Math(Math::Ln, vec![it]), scalar.lane()));
                self.findings.math.get_or_insert(at);
                return Some(Val::Lane(self.lanes(scalar, |lanes| lanes.div(own, base)), scalar));
            }
            ("to_le_bytes" | "to_ne_bytes" | "to_be_bytes", []) if scalar != Scalar::BOOL => {
                let mut bytes = self.lanes(scalar, |lanes| lanes.split_bytes(receiver));
                if name == "to_be_bytes" {
                    bytes.reverse();
                }
                return Some(Val::group(
                    bytes.into_iter().map(|byte| Val::Lane(byte, Scalar::U8)).collect(),
                ));
            }
            (_, [] | [_]) if scalar.is_integer() && checked_operation(name).is_some() => {
                let (operation, is_optional) = checked_operation(name)?;
                let expected = match operation {
                    "neg" | "abs" => None,
                    "shl" | "shr" => Some(Scalar::U32),
                    _ => Some(scalar),
                };
                let is_signed = scalar.lane().is_signed();
                (rest.first().map(|it| it.1) == expected && (is_signed || operation != "abs"))
                    .then_some(())?;
                let other = rest.first().map_or(receiver, |it| it.0);
                let (result, is_present) =
                    self.lanes(scalar, |lanes| lanes.checked(operation, receiver, other))?;
                let result = Val::Lane(result, scalar);
                return Some(match is_optional {
                    true => Val::Optional { is_present, payload: Box::new(result) },
                    false => Val::group(vec![result, Val::truth(self.draft.not(is_present))]),
                });
            }
            _ => {}
        }
        let method = Method::of(scalar, name)?;
        if !method.parameters.iter().map(|role| role.of(scalar)).eq(rest.iter().map(|lane| lane.1))
        {
            return None;
        }
        let values: Vec<Value> = lanes.iter().map(|lane| lane.0).collect();
        Some(match method.body {
            Body::Math(function) => self.math(function, values, scalar, at),
            Body::Exact(build) => {
                let (value, powers) =
                    self.lanes(scalar, |lanes| (build(lanes, &values), lanes.powers.clone()));
                Val::Lane(self.hoist_powers(value, powers), method.result.of(scalar))
            }
        })
    }
}

pub(super) fn unknown_function<T>(callee: &Expr) -> Flow<T> {
    Err(unknown::explain_function(callee).into())
}
