//! A loop's graph while it is being built.
//!
//! It uses the IR's nodes with two liberties. A parameter stands for an [`Input`], and a load's
//! stream for an [`Address`]. Legality turns both into a kernel's real arguments.

mod host;
mod polynomial;

use std::collections::{BTreeSet, HashMap};

pub use host::{End, Host, HostId, HostType, Probe, Pushing, Step};
pub use polynomial::{Affine, Limit, Polynomial};

use super::{Scalar, TypeId};
use crate::ir::{Binary, Compare, Graph, Kernel, LoopId, Op, ParamId, StreamId, Ty, Unary, Value};

/// A run of elements in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Array {
    Host(HostId),
    /// The slice behind this leaf of the loop's iterator.
    Leaf(usize),
    /// The spare room of the `Vec` that the loop fills.
    Output,
    /// The spare room of a `Vec` that the loop pushes onto.
    Spare(HostId),
    /// A buffer on the stack, with a lane for each iteration of a tile of the outer loop.
    Buffer(usize, Ty),
}

/// The elements of an [`Array`]: lanes, or arrays of them.
#[derive(Clone, Copy, Debug)]
pub struct Elements {
    pub ty: TypeId,
    pub scalar: Scalar,
    /// How many levels of arrays there are in an element.
    pub depth: usize,
}

/// A scalar that Rust code computes before the kernel runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Read(HostId),
    /// In elements, of any sequence.
    Length(Array),
    /// A leaf's first value, or the position of its first element.
    First(usize),
    /// What a leaf adds in each iteration.
    Step(usize),
    /// The length of a leaf's pieces.
    Width(usize),
    Computed(Value),
    /// A number to the power of a `u32`, which takes a loop.
    Power(Value, Value),
    /// How many iterations of the loop are about to run, once all bounds have cut them short.
    Count,
    /// The result of this reduction after the calls of the kernel so far.
    Subtotal(usize),
    /// The round of a loop around the kernel's call. For a product, the first in the part that is
    /// being finished.
    Round(LoopId),
    /// No input after all: a place's value at the top of an iteration, until legality finds it.
    Carried(HostId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AddressId(pub usize);

/// The position of a lane in an array, in lanes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub array: Array,
    pub position: Affine,
}

/// What a value changes with.
#[derive(Clone, Debug, Default)]
pub struct Variation {
    pub iteration: bool,
    /// Memory, carried values, or an operation that only a kernel can do.
    pub data: bool,
    pub loops: Vec<LoopId>,
}

#[derive(Clone, Default)]
pub struct Draft {
    pub graph: Graph,
    pub inputs: Vec<Input>,
    pub hosts: Vec<Host>,
    pub addresses: Vec<Address>,
    pub tables: Vec<Array>,
    /// The arrays that raw pointers lead into. Nothing bounds them, and they may overlap any other.
    pub pointers: BTreeSet<Array>,
    pub elements: HashMap<Array, Elements>,
    /// The lanes of records that also hold other things than numbers, which must not be rewritten.
    pub opaque_gaps: BTreeSet<Array>,
    /// How many inner loops have a name.
    pub loops: usize,
    /// The bound of each inner loop that has one.
    pub trips: HashMap<LoopId, Value>,
    parameters: HashMap<Input, ParamId>,
    variations: Vec<Variation>,
    polynomials: HashMap<Value, polynomial::Expansion>,
}

/// The position of `item` in `all`, to which it is added if it is new.
pub fn intern<T: PartialEq>(all: &mut Vec<T>, item: T) -> usize {
    all.iter().position(|known| *known == item).unwrap_or_else(|| {
        all.push(item);
        all.len() - 1
    })
}

impl Draft {
    pub fn parameter(&mut self, input: Input) -> ParamId {
        *self.parameters.entry(input).or_insert_with(|| {
            self.inputs.push(input);
            ParamId(self.inputs.len() - 1)
        })
    }

    pub fn input(&mut self, input: Input, ty: Ty) -> Value {
        let id = self.parameter(input);
        self.graph.add(Op::Param(id), ty)
    }

    pub fn input_of(&self, value: Value) -> Option<Input> {
        match self.graph[value].op {
            Op::Param(id) => Some(self.inputs[id.0]),
            _ => None,
        }
    }

    /// The element in memory, before any store. A `bool` is a byte there.
    pub fn load(&mut self, address: AddressId) -> Value {
        let scalar = self.elements[&self.addresses[address.0].array].scalar;
        let stored = self.graph.add(Op::Load(StreamId(address.0), 0), stored_as(scalar));
        self.loaded(stored, scalar)
    }

    /// The lane that an element's bits in memory stand for.
    pub fn loaded(&mut self, stored: Value, scalar: Scalar) -> Value {
        if scalar != Scalar::BOOL {
            return stored;
        }
        let zero = self.graph.integer(Ty::U8, 0);
        self.graph.compare(Compare::Ne, stored, zero)
    }

    /// The iteration's number as a `u64`.
    pub fn iteration(&mut self) -> Value {
        let iteration = self.graph.add(Op::Iteration, Ty::U32);
        self.graph.cast(iteration, Ty::U64)
    }

    pub fn size(&mut self, size: u64) -> Value {
        self.graph.integer(Ty::U64, size.into())
    }

    /// `first + step * index`, in `first`'s type.
    pub fn stepped(&mut self, first: Value, step: Value, index: Value) -> Value {
        let ty = self.graph.ty(first);
        let (step, index) = (self.graph.cast(step, ty), self.graph.cast(index, ty));
        if self.graph.constant(step) == Some(ty.mask()) {
            return self.graph.binary(Binary::Sub, first, index);
        }
        let distance = self.graph.binary(Binary::Mul, index, step);
        self.graph.binary(Binary::Add, first, distance)
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        self.graph.binary(Binary::And, a, b)
    }

    pub fn or(&mut self, a: Value, b: Value) -> Value {
        self.graph.binary(Binary::Or, a, b)
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.graph.unary(Unary::Not, a)
    }

    /// `if condition { then } else { otherwise }`, as plain logic where an arm is a constant truth.
    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let truth = |value| self.graph.constant(value).filter(|_| self.graph.ty(value) == Ty::Bool);
        match (truth(then), truth(otherwise)) {
            (Some(1), _) => self.or(condition, otherwise),
            (_, Some(0)) => self.and(condition, then),
            (Some(_), _) => {
                let fails = self.not(condition);
                self.and(fails, otherwise)
            }
            (_, Some(_)) => {
                let fails = self.not(condition);
                self.or(fails, then)
            }
            (None, None) => self.graph.select(condition, then, otherwise),
        }
    }

    /// The parts of a condition that all hold when it is `truth`, each with its own truth.
    pub fn conjuncts(&self, condition: Value, truth: bool) -> Vec<(Value, bool)> {
        let (mut parts, mut pending) = (Vec::new(), vec![(condition, truth)]);
        let mut seen = std::collections::HashSet::new();
        while let Some((value, truth)) = pending.pop() {
            match (&self.graph[value].op, truth) {
                _ if !seen.insert((value, truth)) => {}
                (&Op::Unary(Unary::Not, inner), _) => pending.push((inner, !truth)),
                (&Op::Binary(Binary::And, a, b), true) | (&Op::Binary(Binary::Or, a, b), false) => {
                    pending.extend([(b, truth), (a, truth)]);
                }
                (&Op::Const(bits), _) if (bits != 0) == truth => {}
                _ => parts.push((value, truth)),
            }
        }
        parts
    }

    /// The condition that all of these parts hold.
    pub fn conjunction(&mut self, parts: impl IntoIterator<Item = (Value, bool)>) -> Value {
        let always = self.graph.boolean(true);
        parts.into_iter().fold(always, |all, (value, truth)| {
            let part = if truth { value } else { self.not(value) };
            self.and(all, part)
        })
    }

    /// The roots and all that they read, operands first, but for what is beneath a `leaf`.
    pub fn beneath(
        &self,
        roots: impl IntoIterator<Item = Value>,
        leaf: impl Fn(Value) -> bool,
    ) -> BTreeSet<Value> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(value) = pending.pop() {
            if found.insert(value) && !leaf(value) {
                pending.extend(self.graph[value].op.operands());
            }
        }
        found
    }

    /// The roots, with each value that `replacements` has replaced throughout.
    pub fn substitute(
        &mut self,
        roots: &[Value],
        replacements: &HashMap<Value, Value>,
    ) -> Vec<Value> {
        let mut new = replacements.clone();
        for value in self.beneath(roots.iter().copied(), |value| replacements.contains_key(&value))
        {
            if !new.contains_key(&value) {
                let op = self.graph[value].op.map_operands(|operand| new[&operand]);
                let is_same = op == self.graph[value].op;
                new.insert(
                    value,
                    if is_same { value } else { self.graph.add(op, self.graph.ty(value)) },
                );
            }
        }
        roots.iter().map(|root| new[root]).collect()
    }

    /// Replaces values throughout a kernel whose values are the draft's.
    pub fn replace(&mut self, kernel: &mut Kernel, replacements: &HashMap<Value, Value>) {
        let new = self.substitute(&kernel.roots(), replacements);
        kernel.roots_mut().into_iter().zip(new).for_each(|(root, new)| *root = new);
    }

    /// As [`Draft::replace`], and changes the address of every load and store.
    pub fn readdress(
        &mut self,
        kernel: &mut Kernel,
        mut replacements: HashMap<Value, Value>,
        change: impl Fn(&mut Address),
    ) {
        let changed = |addresses: &mut Vec<Address>, id: StreamId| {
            let mut address = addresses[id.0].clone();
            change(&mut address);
            StreamId(intern(addresses, address))
        };
        for value in self.beneath(kernel.roots(), |_| false) {
            if let Op::Load(id, offset) = self.graph[value].op {
                let load = Op::Load(changed(&mut self.addresses, id), offset);
                replacements.insert(value, self.graph.add(load, self.graph.ty(value)));
            }
        }
        kernel
            .stores
            .iter_mut()
            .for_each(|store| store.stream = changed(&mut self.addresses, store.stream));
        self.replace(kernel, &replacements);
    }

    pub fn variation(&mut self, value: Value) -> &Variation {
        for next in self.graph.values_from(self.variations.len()).take_while(|&next| next <= value)
        {
            let variation = self.derive_variation(next);
            self.variations.push(variation);
        }
        &self.variations[value.index()]
    }

    /// Whether Rust code can compute it before the loop.
    pub fn is_invariant(&mut self, value: Value) -> bool {
        let variation = self.variation(value);
        !variation.iteration && !variation.data && variation.loops.is_empty()
    }

    fn derive_variation(&self, value: Value) -> Variation {
        let op = &self.graph[value].op;
        let mut own = Variation::default();
        match *op {
            Op::Iteration => own.iteration = true,
            Op::Earlier(_) => own.data = true,
            Op::Param(id) => own.data = matches!(self.inputs[id.0], Input::Carried(_)),
            Op::LoopCounter(id) => own.loops.push(id),
            Op::LoopCarried(id, _) => (own.data, own.loops) = (true, vec![id]),
            Op::Load(address, _) => {
                own.data = true;
                own.loops.extend(self.addresses[address.0].position.inner.keys());
            }
            _ => own.data = !runs_on_host(op),
        }
        for operand in op.operands() {
            let theirs = &self.variations[operand.index()];
            own.iteration |= theirs.iteration;
            own.data |= theirs.data;
            theirs.loops.iter().for_each(|&id| _ = intern(&mut own.loops, id));
        }
        if let Op::Loop(inner) = op {
            own.loops.retain(|&id| id != inner.id);
        }
        own
    }
}

/// The lane type of an element in memory.
pub fn stored_as(scalar: Scalar) -> Ty {
    if scalar == Scalar::BOOL { Ty::U8 } else { scalar.lane() }
}

/// Whether `core` has the operation, so that generated code can do it outside a kernel.
fn runs_on_host(op: &Op) -> bool {
    use Binary::*;
    match op {
        Op::Const(_) | Op::Compare(..) | Op::Select(..) | Op::Cast(_) | Op::Bitcast(_) => true,
        Op::Unary(op, _) => matches!(op, Unary::Neg | Unary::Not | Unary::Abs),
        Op::Binary(op, ..) => !matches!(op, MulHigh | RoundingAverage | RoundingShr),
        _ => false,
    }
}
