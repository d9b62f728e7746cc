//! Iterators: the item that a chain yields at a given position.

use super::flatten::Flattened;
use super::state::View;
use super::{Flow, Guess, Label, Lowering, Place, Val, refuse};
use crate::front::chain::{Adapter, Pieces, Source};
use crate::front::draft::{Array, Input};
use crate::front::guess::Method;
use crate::front::library::Item;
use crate::front::refusal::Reason;
use crate::front::tree::{Expr, Kind};
use crate::front::{Scalar, Type, TypeId, unknown};
use crate::ir::{Binary, Compare, Ty, Value};

/// A range or a slice at the start of the vectorised loop's chain. Leaves are numbered from left to
/// right, and the counter of `enumerate` comes after the leaves that it counts.
#[derive(Clone, Copy, Debug)]
pub enum Leaf {
    Counter {
        ty: Option<TypeId>,
        /// The lane that it yields.
        value: Option<Value>,
        /// Its first value, where the source shows it.
        start: Option<u64>,
    },
    Cursor {
        /// Whether each item is a whole record of as many elements as the leaf steps over.
        is_dense: bool,
    },
}

/// A chain with its operands evaluated.
pub(super) enum Walk<'t, 'a> {
    /// A leaf of the vectorised loop, whose items in this iteration are known.
    Items(Vec<Val>),
    Repeated(Val),
    Flattened(Box<Flattened<'t, 'a>>),
    /// The items of a walk of this length, over and over.
    Cycled(Box<Self>, Value),
    Counter(Value, Scalar),
    Elements(Place, &'t Expr<'a>),
    /// The items of an array in registers, by value.
    Values(Place, &'t Expr<'a>),
    Pieces {
        sequence: Place,
        kind: Pieces,
        size: Value,
        at: &'t Expr<'a>,
    },
    /// Its item `k` is the inner one's item `first + step * k`.
    Stepped {
        inner: Box<Self>,
        first: Value,
        step: Value,
    },
    Zip(Box<Self>, Box<Self>),
    Adapted(Box<Self>, Adapter<'t, 'a>, &'t Expr<'a>),
}

/// What the adapters around a leaf do to it.
#[derive(Clone, Copy)]
struct Pace {
    step: Option<i64>,
    keeps_start: bool,
    /// Whether an adapter passes over items without yielding them.
    skips: bool,
    /// How many of its items an iteration takes.
    share: u64,
}

impl<'t, 'a> Lowering<'t, 'a> {
    /// The chain of the vectorised loop. Generated code applies its positional adapters to the leaves.
    pub(super) fn outer_walk(&mut self, source: &Source<'t, 'a>) -> Flow<Walk<'t, 'a>> {
        let share = source.period(self.function);
        self.paced(source, Pace { step: Some(1), keeps_start: true, skips: false, share })
    }

    fn paced(&mut self, source: &Source<'t, 'a>, pace: Pace) -> Flow<Walk<'t, 'a>> {
        let times = |factor: Option<i64>| pace.step.zip(factor).and_then(|(a, b)| a.checked_mul(b));
        let constant =
            |expr| self.function.constant(expr).and_then(|value| i64::try_from(value).ok());
        Ok(match *source {
            Source::Counter(range) => {
                let start = match &range.kind {
                    Kind::Range { start: Some(start), .. } => self.function.constant(start),
                    _ => None,
                };
                let ty = self.item_type(range);
                self.counter_leaf(ty, ty.and_then(|ty| self.scalar(ty)), start, pace)
            }
            Source::Elements { iterable: at, sequence }
            | Source::Flat { call: at, rows: sequence } => {
                Walk::Items(self.cursor_leaf(self.item_type(at), None, pace, sequence))
            }
            Source::Repeat(call) => return refuse(call, Reason::UnknownIterator),
            Source::Bytes { call, text } => {
                let bytes = self.cursor_leaf(self.item_type(call), None, pace, text).into_iter();
                Walk::Items(bytes.map(|byte| self.copied(byte, call)).collect::<Flow<_>>()?)
            }
            Source::Pieces { kind, sequence, size, .. } => {
                let width = self.likely_size(size).and_then(|size| i64::try_from(size).ok());
                let step = if kind == Pieces::Windows { pace.step } else { times(width) };
                let pace = Pace { step, ..pace };
                Walk::Items(self.cursor_leaf(self.item_type(sequence), Some(width), pace, sequence))
            }
            Source::Zip(ref left, ref right, call) => {
                self.guess_zip(call);
                Walk::Zip(Box::new(self.paced(left, pace)?), Box::new(self.paced(right, pace)?))
            }
            Source::Adapted { ref inner, adapter, call } => {
                let inner_pace = match adapter {
                    Adapter::Rev => Pace {
                        step: times(Some(-1)),
                        keeps_start: false,
                        skips: pace.skips || !inner.is_single() || inner.cuts_a_map_short(),
                        ..pace
                    },
                    Adapter::FlatMap(_) => Pace {
                        share: pace.share / self.function.flattened_length(call).unwrap_or(1),
                        ..pace
                    },
                    Adapter::Skip(_) => Pace { keeps_start: false, skips: true, ..pace },
                    Adapter::StepBy(step) => {
                        Pace { step: times(constant(step)), skips: true, ..pace }
                    }
                    _ => pace,
                };
                let inner = Box::new(self.paced(inner, inner_pace)?);
                match adapter {
                    Adapter::Enumerate => Walk::Zip(
                        Box::new(self.counter_leaf(None, Some(Scalar::Usize), Some(0), pace)),
                        inner,
                    ),
                    Adapter::FlatMap(function) => self.flattened(*inner, function, call)?,
                    Adapter::Cycle => *inner,
                    Adapter::Map(_) if pace.skips => {
                        let mapped = Walk::Adapted(inner, adapter, call);
                        let items = (0..pace.share)
                            .map(|number| self.without_effects(&mapped, number, call));
                        Walk::Items(items.collect::<Flow<_>>()?)
                    }
                    _ if adapter.is_positional() => *inner,
                    _ => Walk::Adapted(inner, adapter, call),
                }
            }
        })
    }

    /// The standard adapters call a `map`'s closure on the items that they skip, and ours do not.
    fn without_effects(
        &mut self,
        walk: &Walk<'t, 'a>,
        number: u64,
        call: &'t Expr<'a>,
    ) -> Flow<Val> {
        let effects = |this: &Self| {
            let findings = &this.findings;
            let host_accesses = findings.accesses.iter().filter(|access| {
                access.is_store
                    || matches!(
                        this.draft.whole(this.draft.addresses[access.address.0].array),
                        Array::Host(_)
                    )
            });
            findings.exits.len()
                + findings.cells.len()
                + findings.limits.len()
                + findings.writes.len()
                + host_accesses.count()
        };
        let (before, index) = (effects(self), self.draft.size(number));
        let item = self.item(walk, index, call)?;
        if effects(self) == before {
            return Ok(item);
        }
        let name = call.method().map(|call| &call.syntax.method);
        refuse(&name, Reason::SkippedMapHasEffects)
    }

    fn guess_zip(&mut self, call: &Expr<'a>) {
        if let Kind::Call(callee, _) = &call.kind
            && let Kind::Path(path) = callee.kind
        {
            self.guess(Guess::Function(path, Item::Zip, Vec::new()));
        }
    }

    /// Refuses an adapter of a sequence, which can only be the user's own.
    fn require_iterator(&self, call: &Expr) -> Flow<()> {
        match call.method() {
            Some(call) if matches!(self.function.types[call.receiver.ty], Type::Sequence(..)) => {
                refuse(&call.syntax.method, Reason::UnknownMethod(call.name.clone()))
            }
            _ => Ok(()),
        }
    }

    fn item_type(&self, iterable: &Expr) -> Option<TypeId> {
        match self.function.types[iterable.ty] {
            Type::Sequence(item, _)
            | Type::Range(item)
            | Type::Elements(item)
            | Type::Iterator(item) => Some(item),
            _ => None,
        }
    }

    fn leaf_step(&mut self, step: Option<i64>) -> Value {
        let input = Input::Step(self.leaves.len());
        match step.or(self.version.units.contains(&input).then_some(1)) {
            Some(step) => self.known(input, Ty::U64, step.into()),
            None => self.draft.input(input, Ty::U64),
        }
    }

    fn counter_leaf(
        &mut self,
        ty: Option<TypeId>,
        scalar: Option<Scalar>,
        start: Option<u64>,
        pace: Pace,
    ) -> Walk<'t, 'a> {
        let lane = scalar.filter(|scalar| scalar.is_integer()).map(|scalar| {
            let first = self.draft.input(Input::First(self.leaves.len()), scalar.lane());
            let step = self.leaf_step(pace.step);
            let leading = self.item_number(pace.share, 0);
            (self.draft.stepped(first, step, leading), step, scalar)
        });
        let start = start.filter(|_| pace.keeps_start);
        self.leaves.push(Leaf::Counter { ty, value: lane.map(|lane| lane.0), start });
        let item = |number| match lane {
            Some((value, _, scalar)) if number == 0 => Val::Lane(value, scalar),
            Some((value, step, scalar)) => {
                let number = self.draft.size(number);
                Val::Lane(self.draft.stepped(value, step, number), scalar)
            }
            None => Val::Unusable,
        };
        Walk::Items((0..pace.share).map(item).collect())
    }

    /// The position of one of the `share` items that each iteration takes, among those of all.
    pub(super) fn item_number(&mut self, share: u64, number: u64) -> Value {
        let iteration = self.draft.iteration();
        if share == 1 {
            return iteration;
        }
        let (first, step) = (self.draft.size(number), self.draft.size(share));
        self.draft.stepped(first, step, iteration)
    }

    /// The items of a leaf that yields elements, or pieces of this width.
    fn cursor_leaf(
        &mut self,
        element: Option<TypeId>,
        width: Option<Option<i64>>,
        Pace { step, share, .. }: Pace,
        at: &'t Expr<'a>,
    ) -> Vec<Val> {
        let (leaf, array) = (self.leaves.len(), Array::Leaf(self.leaves.len()));
        let is_dense = step.is_some_and(|step| {
            Some(step.abs()) == width.unwrap_or(Some(1)) && (step > 0 || share == 1)
        });
        let inner = element.and_then(|element| self.describe(array, element, at));
        let records = element.filter(|&element| self.holds_records(element));
        let mut items = vec![Val::Unusable; share as usize];
        if inner.is_some() || records.is_some() {
            let (first, step) =
                (self.draft.input(Input::First(leaf), Ty::U64), self.leaf_step(step));
            let width = width.map(|width| match width {
                Some(width) => self.known(Input::Width(leaf), Ty::U64, width.into()),
                None => self.draft.input(Input::Width(leaf), Ty::U64),
            });
            for (number, item) in (0..share).zip(&mut items) {
                let number = self.item_number(share, number);
                let position = self.draft.stepped(first, step, number);
                let place = match (&inner, records) {
                    (Some(inner), _) => {
                        let offset = inner.iter().fold(position, |size, &extent| {
                            self.draft.graph.binary(Binary::Mul, size, extent)
                        });
                        let extents = width.into_iter().chain(inner.clone()).collect();
                        Some(Place::Memory(View { array, offset, extents }))
                    }
                    _ => records.and_then(|ty| self.records(array, ty, position, width, at).ok()),
                };
                *item = place.map_or(Val::Unusable, Val::Ref);
            }
        }
        if items.contains(&Val::Unusable) {
            self.findings.unreadable.push((at, element));
        }
        self.leaves.push(Leaf::Cursor { is_dense });
        items
    }

    /// A chain within the iteration, and its length if it has one.
    pub(super) fn inner_walk(
        &mut self,
        source: &Source<'t, 'a>,
    ) -> Flow<(Walk<'t, 'a>, Option<Value>)> {
        Ok(match *source {
            Source::Counter(range) => self.inner_counter(range)?,
            Source::Elements { iterable, sequence } => {
                let name = iterable
                    .method()
                    .filter(|_| !std::ptr::eq(iterable, sequence))
                    .map(|call| call.name.as_str());
                let place = match name {
                    Some("iter" | "iter_mut") => self.place(sequence)?,
                    _ => Place::Temporary(Box::new(self.value(sequence)?)),
                };
                let is_by_value = matches!(name, None | Some("into_iter"))
                    && matches!(self.held(&place), Some(Val::Group { is_frozen: false, .. }));
                let place = self.peel(place);
                if let Some(name @ ("iter" | "iter_mut")) = name {
                    self.confirm_slice_method(&place, Method::of_slice(name, 0), sequence);
                }
                let length = self.length(&place, sequence)?;
                let walk = if is_by_value { Walk::Values } else { Walk::Elements };
                (walk(place, sequence), Some(length))
            }
            Source::Repeat(call) => {
                let Kind::Call(callee, arguments) = &call.kind else {
                    unreachable!("it is a call")
                };
                let (Kind::Path(path), [item, count @ ..]) = (&callee.kind, &arguments[..]) else {
                    return refuse(call, Reason::ArgumentCount);
                };
                self.guess(Guess::Function(
                    path,
                    Item::Repeat { is_counted: !count.is_empty() },
                    Vec::new(),
                ));
                let (item, scalar) = self.operand(item)?;
                (
                    Walk::Repeated(Val::Lane(item, scalar)),
                    count.first().map(|it| self.size_of(it)).transpose()?,
                )
            }
            Source::Flat { call, rows } => {
                let inner = self.inner_walk(&Source::read(rows, &self.function.types)?)?;
                self.adapt(Box::new(inner.0), inner.1, Adapter::FlatMap(None), call)?
            }
            Source::Bytes { call, .. } => {
                return refuse(call, Reason::NestedBytes);
            }
            Source::Pieces { kind, call, sequence, size } => {
                let (place, size, zero) =
                    (self.target(sequence)?, self.size_of(size)?, self.draft.size(0));
                let length = self.length(&place, sequence)?;
                if let Some(call) = call.method() {
                    self.confirm_slice_method(&place, Method::of_slice(&call.name, 1), sequence);
                }
                self.exit_unless(zero, Compare::Lt, size);
                let count = self.lanes(Scalar::Usize, |lanes| match kind {
                    Pieces::Windows => {
                        let overlap = lanes.with(Binary::Sub, size, 1);
                        lanes.graph.binary(Binary::SaturatingSub, length, overlap)
                    }
                    Pieces::Chunks { .. } => lanes.div(length, size),
                });
                if let Pieces::Chunks { is_exact: false, .. } = kind {
                    let covered = self.draft.graph.binary(Binary::Mul, count, size);
                    self.exit_unless(covered, Compare::Eq, length);
                }
                (Walk::Pieces { sequence: place, kind, size, at: call }, Some(count))
            }
            Source::Zip(ref left, ref right, call) => {
                self.guess_zip(call);
                self.require_iterator(call)?;
                let may_overrun = left.may_have_effects(self.function);
                let ((left, first), (right, second)) =
                    (self.inner_walk(left)?, self.inner_walk(right)?);
                // Only the user's loop makes the item that has no partner.
                if let Some(second) = second.filter(|_| may_overrun) {
                    let first = first.unwrap_or_else(|| self.draft.size(u64::MAX));
                    self.exit_unless(first, Compare::Le, second);
                }
                let length = first.into_iter().chain(second).reduce(|a, b| self.shorter(a, b));
                (Walk::Zip(Box::new(left), Box::new(right)), length)
            }
            Source::Adapted { ref inner, adapter, call } => {
                self.require_iterator(call)?;
                let skips = match adapter {
                    Adapter::Skip(_) | Adapter::StepBy(_) => inner.maps(),
                    Adapter::Rev => inner.cuts_a_map_short(),
                    _ => false,
                };
                if skips {
                    return refuse(call, Reason::SkipAfterMap);
                }
                let (inner, length) = self.inner_walk(inner)?;
                self.adapt(Box::new(inner), length, adapter, call)?
            }
        })
    }

    /// The lesser of two lengths. The rest of a slice, `&x[i..]`, is taken to be the longer.
    fn shorter(&mut self, a: Value, b: Value) -> Value {
        let is_fixed = [a, b].map(|length| self.draft.is_invariant(length));
        let (fixed, moving) = match is_fixed {
            [true, false] => (a, b),
            [false, true] => (b, a),
            _ => return self.draft.graph.binary(Binary::Min, a, b),
        };
        self.exit_unless(fixed, Compare::Le, moving);
        fixed
    }

    fn inner_counter(&mut self, range: &'t Expr<'a>) -> Flow<(Walk<'t, 'a>, Option<Value>)> {
        let Kind::Range { start: Some(start), end, is_inclusive } = &range.kind else {
            return refuse(range, Reason::HiddenBounds);
        };
        let (first, scalar) = self.operand(start)?;
        let Some(end) = end else { return Ok((Walk::Counter(first, scalar), None)) };
        let (last, other) = self.operand(end)?;
        if scalar != other || !scalar.is_integer() {
            return Err(unknown::explain(self.function, range, range.ty).into());
        }
        let span = self.difference(last, first);
        let is_running = self.draft.graph.compare(
            if *is_inclusive { Compare::Le } else { Compare::Lt },
            first,
            last,
        );
        let span = self.draft.graph.cast(span, scalar.lane().unsigned());
        let (span, extra) =
            (self.draft.graph.cast(span, Ty::U64), self.draft.size((*is_inclusive).into()));
        let count = self.draft.graph.binary(Binary::SaturatingAdd, span, extra);
        let is_whole = self.draft.graph.constant(first) == Some(0) && !scalar.lane().is_signed();
        let count = if is_whole {
            count
        } else if self.draft.is_invariant(count) && !self.draft.is_invariant(first) {
            // A window that slides, as in `i..i + k`, has a fixed length unless its end wraps.
            let room = self.difference(last, first);
            let greatest = self.draft.graph.integer(scalar.lane(), scalar.lane().max_value());
            let (highest, zero) = (
                self.draft.graph.binary(Binary::Sub, greatest, room),
                self.draft.graph.integer(scalar.lane(), 0),
            );
            self.exit_unless(zero, Compare::Le, room);
            self.exit_unless(first, Compare::Le, highest);
            count
        } else {
            let zero = self.draft.size(0);
            self.draft.select(is_running, count, zero)
        };
        Ok((Walk::Counter(first, scalar), Some(count)))
    }

    fn adapt(
        &mut self,
        inner: Box<Walk<'t, 'a>>,
        length: Option<Value>,
        adapter: Adapter<'t, 'a>,
        call: &'t Expr<'a>,
    ) -> Flow<(Walk<'t, 'a>, Option<Value>)> {
        let (zero, one) = (self.draft.size(0), self.draft.size(1));
        Ok(match adapter {
            Adapter::Enumerate => {
                (Walk::Zip(Box::new(Walk::Counter(zero, Scalar::Usize)), inner), length)
            }
            Adapter::Take(count) => {
                let count = self.size_of(count)?;
                (*inner, Some(length.map_or(count, |length| self.shorter(length, count))))
            }
            Adapter::Skip(count) => {
                let first = self.size_of(count)?;
                let rest = length
                    .map(|length| self.draft.graph.binary(Binary::SaturatingSub, length, first));
                (Walk::Stepped { inner, first, step: one }, rest)
            }
            Adapter::StepBy(step) => {
                let step = self.size_of(step)?;
                self.exit_unless(zero, Compare::Lt, step);
                let count = length.map(|length| {
                    self.lane_method(
                        "div_ceil",
                        &[(length, Scalar::Usize), (step, Scalar::Usize)],
                        call,
                    )
                });
                let count = count.flatten().map(|count| self.lane(count, call)).transpose()?;
                (Walk::Stepped { inner, first: zero, step }, count.map(|count| count.0))
            }
            Adapter::Rev => {
                let first = self.difference(length.unwrap_or(zero), one);
                (Walk::Stepped { inner, first, step: self.draft.size(u64::MAX) }, length)
            }
            Adapter::FlatMap(function) => {
                let each = self.draft.size(self.function.flattened_length(call).unwrap_or(0));
                let length =
                    length.map(|length| self.draft.graph.binary(Binary::Mul, length, each));
                (self.flattened(*inner, function, call)?, length)
            }
            Adapter::Cycle => {
                let Some(length) = length else { return refuse(call, Reason::UnknownCycle) };
                self.exit_unless(zero, Compare::Lt, length);
                (Walk::Cycled(inner, length), None)
            }
            _ => (Walk::Adapted(inner, adapter, call), length),
        })
    }

    /// The item at `index`, which for the vectorised loop counts within the iteration. `owner` is the loop or the terminal that a dropped item continues.
    pub(super) fn item(
        &mut self,
        walk: &Walk<'t, 'a>,
        index: Value,
        owner: &'t Expr<'a>,
    ) -> Flow<Val> {
        Ok(match walk {
            Walk::Items(items) => {
                items[self.draft.graph.constant(index).unwrap_or(0) as usize].clone()
            }
            Walk::Repeated(item) => item.clone(),
            Walk::Flattened(flattened) => self.flattened_item(flattened, index, owner)?,
            Walk::Cycled(inner, length) => {
                let index = self.lanes(Scalar::Usize, |lanes| lanes.remainder(index, *length));
                self.item(inner, index, owner)?
            }
            &Walk::Counter(first, scalar) => {
                let one = self.draft.size(1);
                Val::Lane(self.draft.stepped(first, one, index), scalar)
            }
            Walk::Elements(sequence, at) => Val::Ref(self.element(sequence, index, at)?),
            Walk::Values(array, at) => {
                let element = self.element(array, index, at)?;
                self.read(&element, at)?
            }
            &Walk::Pieces { ref sequence, kind, size, at } => {
                let start = if kind == Pieces::Windows {
                    index
                } else {
                    self.draft.graph.binary(Binary::Mul, index, size)
                };
                Val::Ref(self.slice(sequence, start, size, at)?)
            }
            Walk::Stepped { inner, first, step } => {
                let index = self.draft.stepped(*first, *step, index);
                self.item(inner, index, owner)?
            }
            Walk::Zip(left, right) => {
                Val::group(vec![self.item(left, index, owner)?, self.item(right, index, owner)?])
            }
            &Walk::Adapted(ref inner, adapter, call) => {
                let (item, position) = (self.item(inner, index, owner)?, owner.extent.start);
                match adapter {
                    Adapter::Map(function) => self.call(function, vec![(item, call)])?,
                    Adapter::FilterMap(_) | Adapter::MapWhile(_) | Adapter::Scan { .. } => {
                        let mut arguments = vec![(item.clone(), call)];
                        if let Adapter::Scan { start, .. } = adapter {
                            arguments.insert(0, (self.scan_state(start, owner, call)?, call));
                        }
                        let optional = match adapter.function() {
                            Some(function) => self.call(function, arguments)?,
                            None => item,
                        };
                        let (is_present, payload) = self.unpack(optional, call)?;
                        self.branch(
                            is_present,
                            |_| Ok(payload),
                            |this| match adapter {
                                Adapter::MapWhile(_) | Adapter::Scan { .. } => {
                                    this.leave(position, Val::Nothing)
                                }
                                _ => this.jump(Label::Continue(position), Val::Nothing),
                            },
                        )?
                    }
                    Adapter::Filter(test) | Adapter::TakeWhile(test) => {
                        let verdict = self.call(test, vec![(item.clone().borrowed(), call)])?;
                        let passes = self.truth(verdict, test)?;
                        self.branch(
                            passes,
                            |_| Ok(item),
                            |this| match adapter {
                                Adapter::Filter(_) => {
                                    this.jump(Label::Continue(position), Val::Nothing)
                                }
                                _ => this.leave(position, Val::Nothing),
                            },
                        )?
                    }
                    _ => {
                        // An item that is no lane may have a `Clone` of the user's.
                        let clones = call.method().is_some_and(|call| call.name == "cloned");
                        let is_record =
                            |ty| self.function.types.fields(ty).is_some() || self.holds_records(ty);
                        let is_own = self.item_type(call).is_some_and(|ty| {
                            is_record(ty) && !self.function.types.derives(ty, "Clone")
                        });
                        if clones && (item == Val::Unusable || is_own) {
                            self.give_up();
                        }
                        self.copied(item, call)?
                    }
                }
            }
        })
    }
}
