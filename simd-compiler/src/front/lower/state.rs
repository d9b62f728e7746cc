//! Symbolic values, and the state that branches split and merge.

use std::collections::BTreeMap;

use super::{Flow, Lowering, Stop};
use crate::front::Scalar;
use crate::front::draft::{AddressId, Array, HostId, Input};
use crate::front::tree::{Order, VariableId};
use crate::ir::Value;

/// What an expression gives.
#[derive(Clone, Debug, PartialEq)]
pub enum Val {
    Lane(Value, Scalar),
    /// A tuple or a short array.
    Group {
        items: Vec<Val>,
        /// It is a copy of what may have been a mutable reference, so it must not be written.
        is_frozen: bool,
    },
    Ref(Place),
    /// An `Option`, or a `Result` whose error nothing reads.
    Optional {
        is_present: Value,
        payload: Box<Val>,
    },
    /// A closure or a function that was passed to a helper, by its number.
    Function(usize),
    /// `()`, or a variable before its first assignment.
    Nothing,
    /// Something that lanes cannot hold. It is an error only if it is used.
    Unusable,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// A variable of the iteration, and a path through its groups.
    Local(Slot, Vec<usize>),
    Temporary(Box<Val>),
    Host {
        id: HostId,
        derefs: usize,
    },
    Memory(View),
    Records(super::records::Records),
    WordPart(super::words::WordPart),
    /// One of these, by an index that is not a constant.
    Chosen(Vec<Place>, Value),
}

/// A lane in an array, or a block of lanes with these extents, outermost first.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub array: Array,
    pub offset: Value,
    pub extents: Vec<Value>,
}

/// Something that an assignment changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Local(VariableId),
    /// The running result of the inner chain at this position.
    Accumulator(Order),
    /// Whether the lane has left the inner loop at this position.
    Broken(Order),
    /// Whether the lane has left the inner loop at this position for this label, and its value.
    Escape(Order, Label),
    Host(HostId),
    Memory(AddressId),
    /// Whether the iteration has stored there.
    Stored(AddressId),
}

pub type State = BTreeMap<Slot, Val>;

/// Where a jump goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    Continue(Order),
    Break(Order),
    Return,
}

#[derive(Clone)]
pub struct Target {
    pub label: Label,
    arrivals: Vec<Arrival>,
}

#[derive(Clone)]
struct Arrival {
    path: Value,
    state: State,
    value: Val,
}

impl Val {
    pub fn group(items: Vec<Self>) -> Self {
        Self::Group { items, is_frozen: false }
    }

    pub fn truth(value: Value) -> Self {
        Self::Lane(value, Scalar::BOOL)
    }

    pub fn size(value: Value) -> Self {
        Self::Lane(value, Scalar::Usize)
    }

    /// The lane at a path through groups. An `Option` counts as a pair: whether it is present,
    /// and its payload.
    pub fn lane_mut(&mut self, path: &[usize]) -> Option<&mut Value> {
        match (self, path) {
            (Self::Lane(lane, _), []) | (Self::Optional { is_present: lane, .. }, [0]) => {
                Some(lane)
            }
            (Self::Optional { payload, .. }, [1, rest @ ..]) => payload.lane_mut(rest),
            (Self::Group { items, .. }, [index, rest @ ..]) => {
                items.get_mut(*index)?.lane_mut(rest)
            }
            _ => None,
        }
    }

    /// A copy that refuses writes, since the original would not get them.
    pub fn frozen(self) -> Self {
        match self {
            Self::Group { items, .. } => Self::Group {
                items: items.into_iter().map(Self::frozen).collect(),
                is_frozen: true,
            },
            Self::Optional { is_present, payload } => {
                Self::Optional { is_present, payload: Box::new(payload.frozen()) }
            }
            other => other,
        }
    }

    /// The same, now that it is known to be no reference.
    pub fn thawed(self) -> Self {
        match self {
            Self::Group { items, .. } => Self::group(items.into_iter().map(Self::thawed).collect()),
            other => other,
        }
    }

    /// A reference to a copy of it.
    pub fn borrowed(self) -> Self {
        Self::Ref(Place::Temporary(Box::new(self)))
    }
}

impl Slot {
    /// Whether it ends with the block that declares it.
    fn is_scoped(self) -> bool {
        matches!(self, Self::Local(_) | Self::Accumulator(_) | Self::Broken(_))
    }
}

impl Lowering<'_, '_> {
    /// A slot's value before the iteration assigns to it.
    pub(super) fn initial(&mut self, slot: Slot) -> Option<Val> {
        Some(match slot {
            Slot::Host(id) => {
                let scalar = self.host_scalar(id)?;
                let top = self.tops.get(&id).copied();
                Val::Lane(
                    top.unwrap_or_else(|| self.draft.input(Input::Read(id), scalar.lane())),
                    scalar,
                )
            }
            Slot::Memory(address) => {
                let scalar = self.draft.elements[&self.draft.addresses[address.0].array].scalar;
                Val::Lane(self.draft.load(address), scalar)
            }
            Slot::Stored(_) => Val::truth(self.draft.graph.boolean(false)),
            Slot::Escape(..) => Val::Nothing,
            _ => return None,
        })
    }

    pub(super) fn zero(&mut self, scalar: Scalar) -> Val {
        Val::Lane(self.draft.graph.add(crate::ir::Op::Const(0), scalar.lane()), scalar)
    }

    pub(super) fn current(&mut self, slot: Slot) -> Option<Val> {
        self.state.get(&slot).cloned().or_else(|| self.initial(slot))
    }

    /// The lane that the last run left in a slot.
    pub fn last_value(&mut self, slot: Slot) -> Option<Value> {
        match self.current(slot)? {
            Val::Lane(value, _) => Some(value),
            _ => None,
        }
    }

    /// Drops the variables that `within` declares.
    pub(super) fn scoped<R>(&mut self, within: impl FnOnce(&mut Self) -> R) -> R {
        let outer: Vec<Slot> = self.state.keys().copied().collect();
        let result = within(self);
        self.state.retain(|slot, _| !slot.is_scoped() || outer.binary_search(slot).is_ok());
        result
    }

    pub(super) fn merge(&mut self, condition: Value, then: Val, otherwise: Val) -> Val {
        match (then, otherwise) {
            (a, b) if a == b => a,
            (Val::Nothing, only) | (only, Val::Nothing) => only,
            (Val::Lane(a, scalar), Val::Lane(b, other)) if scalar == other => {
                Val::Lane(self.draft.select(condition, a, b), scalar)
            }
            (Val::Group { items: a, is_frozen }, Val::Group { items: b, is_frozen: other })
                if a.len() == b.len() =>
            {
                let items =
                    a.into_iter().zip(b).map(|(a, b)| self.merge(condition, a, b)).collect();
                Val::Group { items, is_frozen: is_frozen || other }
            }
            (
                Val::Optional { is_present: a, payload: x },
                Val::Optional { is_present: b, payload: y },
            ) => {
                let payload = Box::new(self.merge(condition, *x, *y));
                Val::Optional { is_present: self.draft.select(condition, a, b), payload }
            }
            _ => Val::Unusable,
        }
    }

    /// Makes the current state `if condition { then } else { current }`.
    fn merge_state(&mut self, condition: Value, mut then: State) {
        let mut slots: Vec<Slot> = then.keys().chain(self.state.keys()).copied().collect();
        slots.sort();
        slots.dedup();
        for slot in slots {
            let first = then.remove(&slot).or_else(|| self.initial(slot));
            match (first, self.state.remove(&slot).or_else(|| self.initial(slot))) {
                (Some(first), Some(second)) => {
                    let merged = self.merge(condition, first, second);
                    self.state.insert(slot, merged);
                }
                _ => continue,
            }
        }
    }

    pub(super) fn branch(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Flow<Val>,
        otherwise: impl FnOnce(&mut Self) -> Flow<Val>,
    ) -> Flow<Val> {
        let assumed = self.version.truths.iter().find(|(assumed, _)| *assumed == condition);
        match assumed.map(|(_, truth)| *truth).or(self
            .draft
            .graph
            .constant(condition)
            .map(|bit| bit != 0))
        {
            Some(true) => return then(self),
            Some(false) => return otherwise(self),
            None => {}
        }
        let (entry, jumps, before) = (self.path, self.jumps, self.state.clone());
        let outer_branches = self.branches.len();
        if self.draft.is_invariant(condition) {
            self.branches.push(condition);
        }
        self.path = self.draft.and(entry, condition);
        let first = returns(then(self))?;
        let (first_path, first_state) = (self.path, std::mem::replace(&mut self.state, before));
        let fails = self.draft.not(condition);
        self.path = self.draft.and(entry, fails);
        let second = returns(otherwise(self))?;
        self.branches.truncate(outer_branches);
        let value = match (first, second) {
            (Some(first), Some(second)) => {
                self.merge_state(condition, first_state);
                self.path = self.draft.or(first_path, self.path);
                self.merge(condition, first, second)
            }
            (Some(first), None) => {
                (self.path, self.state) = (first_path, first_state);
                first
            }
            (None, Some(second)) => second,
            (None, None) => return Err(Stop::Left),
        };
        // No kernel runs an iteration that exits, so only a jump narrows the path.
        if self.jumps == jumps {
            self.path = entry;
        }
        Ok(value)
    }

    /// Runs `body`, and joins the jumps to `label` with its end.
    pub(super) fn labelled(
        &mut self,
        label: Label,
        body: impl FnOnce(&mut Self) -> Flow<Val>,
    ) -> Flow<Val> {
        let (entry, jumps) = (self.path, self.jumps);
        self.targets.push(Target { label, arrivals: Vec::new() });
        let result = body(self);
        let arrivals = self.targets.pop().map(|target| target.arrivals).unwrap_or_default();
        let mut value = returns(result)?;
        self.jumps -= arrivals.len();
        let within = self.draft.conjuncts(entry, true);
        // The jumps are in program order, so each needs only what the earlier ones leave open.
        let mut conditions = Vec::new();
        let mut known = within;
        for arrival in &arrivals {
            let mut parts = self.draft.conjuncts(arrival.path, true);
            parts.retain(|part| !known.contains(part));
            let condition = self.draft.conjunction(parts);
            known.extend(self.draft.conjuncts(condition, false));
            conditions.push(condition);
        }
        for (arrival, condition) in arrivals.into_iter().zip(conditions).rev() {
            value = Some(match value {
                Some(later) => {
                    self.merge_state(condition, arrival.state);
                    self.path = self.draft.or(arrival.path, self.path);
                    self.merge(condition, arrival.value, later)
                }
                None => {
                    (self.path, self.state) = (arrival.path, arrival.state);
                    arrival.value
                }
            });
        }
        if self.jumps == jumps {
            self.path = entry;
        }
        value.ok_or(Stop::Left)
    }

    /// Goes to `label` if it is within the iteration, and otherwise exits.
    pub(super) fn jump<T>(&mut self, label: Label, value: Val) -> Flow<T> {
        let (path, state) = (self.path, self.state.clone());
        match self.targets.iter_mut().rfind(|target| target.label == label) {
            Some(target) => {
                target.arrivals.push(Arrival { path, state, value });
                self.jumps += 1;
            }
            None => self.exit(),
        }
        Err(Stop::Left)
    }

    pub(super) fn is_within(&self, label: Label) -> bool {
        self.targets.iter().any(|target| target.label == label)
    }
}

/// The value, unless control left.
pub(super) fn returns<T>(flow: Flow<T>) -> Flow<Option<T>> {
    match flow {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Left) => Ok(None),
        Err(refused) => Err(refused),
    }
}
