//! Runs one iteration of a loop symbolically, into a draft of its graph.

mod advancing;
mod axis;
mod call;
mod channels;
mod confirm;
mod control;
mod edges;
mod exit;
mod expr;
mod flatten;
mod inner;
mod invariant_match;
mod iterate;
mod memory;
mod method;
mod named;
mod numeric;
mod optional;
mod ordering;
mod pattern;
mod place;
mod placing;
mod pointers;
mod ragged;
mod rearrange;
mod records;
mod searches;
mod seen;
mod slices;
mod state;
mod terminal;
mod unrolling;
mod version;
mod words;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub use axis::Subtotal;
pub use expr::too_large;
pub use iterate::Leaf;
use memory::Follower;
pub use placing::{Growth, Placed};
use quote::ToTokens;
pub use ragged::RaggedRows;
pub use state::Slot;
use state::{Label, Place, State, Target, Val};
pub use terminal::{Outcome, Winner};
pub use unrolling::Unrolling;
pub use version::{Axes, Guessing, Version};

use super::draft::{AddressId, Array, Draft, HostId, HostType, Limit};
use super::guess::{Guess, Guessed};
use super::items::Home;
use super::library::Lanes;
use super::refusal::{Reason, Refusal, refusal};
use super::tree::{CallableId, Expr, Function, Order};
use super::{Candidates, Scalar, Type, TypeId};
use crate::ir::{LoopId, Value};

/// Why an expression gives no value.
pub enum Stop {
    Refused(Refusal),
    /// Control does not come back from it.
    Left,
}

pub type Flow<T> = Result<T, Stop>;

impl From<Refusal> for Stop {
    fn from(error: Refusal) -> Self {
        Self::Refused(error)
    }
}

fn refuse<T>(at: &(impl ToTokens + ?Sized), reason: Reason) -> Flow<T> {
    Err(refusal(at, reason).into())
}

/// One read or write of a lane in memory.
#[derive(Clone, Copy)]
pub struct Access<'t, 'a> {
    pub address: AddressId,
    pub is_store: bool,
    /// Whether an invariant condition decides if it happens.
    pub is_switched: bool,
    /// Whether it is within an inner loop, whose next round runs it again.
    pub is_repeated: bool,
    /// Whether every iteration makes it, unless it exits.
    pub is_certain: bool,
    pub expr: &'t Expr<'a>,
}

/// What a run has found, beside the values that it leaves.
#[derive(Clone, Default)]
pub struct Findings<'t, 'a> {
    /// Invariants that must hold for the kernel to run.
    pub guards: Vec<Value>,
    pub limits: Vec<Limit>,
    /// Conditions under which the user's loop must take over.
    pub exits: Vec<Value>,
    /// For the exits that are checks: the failure itself, without the branches around it.
    pub failures: BTreeMap<Value, Value>,
    /// In program order.
    pub accesses: Vec<Access<'t, 'a>>,
    /// The lanes at invariant positions.
    pub cells: BTreeSet<HostId>,
    /// By the cell that each is before the loop.
    pub followers: BTreeMap<HostId, Follower<'t, 'a>>,
    pub gathers: Vec<(Array, &'t Expr<'a>)>,
    pub ragged: Vec<RaggedRows>,
    /// In program order.
    pub placed: Vec<Placed<'t, 'a>>,
    pub pushes: BTreeMap<HostId, Growth>,
    /// A call of the kernel may stop short of the end for want of room, and the next go on.
    pub repeats: bool,
    /// Two accesses may meet part of the way, where the user's loop runs a few iterations.
    pub crosses: bool,
    /// The user's loop must run at least one iteration after the kernel.
    pub spares_last: bool,
    /// The first assignment to each place outside the loop.
    pub writes: BTreeMap<HostId, &'t Expr<'a>>,
    /// Sequences used as values, which may be copies or references. They must not change.
    pub aliases: Vec<(Array, &'t Expr<'a>)>,
    /// Leaves whose elements, of this type, no lane can hold. They explain a later refusal.
    pub unreadable: Vec<(&'t Expr<'a>, Option<TypeId>)>,
    /// The places whose results are sums in 64 bits, each with the modulus to reduce it by.
    pub moduli: BTreeMap<HostId, Value>,
    pub guesses: Vec<Guessed<'a>>,
    pub inlined: Vec<CallableId>,
    /// Invariant conditions on which it depends whether an array is used.
    pub switches: Vec<(Value, Array)>,
    /// A bound may fail in the first iterations only, as that of `a[i - 1]` under `if i > 0`.
    pub peels: bool,
    /// Whether the leaves may have moved on when the kernel starts.
    pub starts_late: bool,
    pub has_inner_loop: bool,
    /// Whether there is a `while` loop within, which nothing bounds.
    pub has_unbounded_loop: bool,
    pub math: Option<&'t Expr<'a>>,
    /// The loops of a nest whose rounds write different elements, outermost first.
    pub axes: Vec<LoopId>,
    /// Whether one of those stands for several loops, or has changed places with a loop around it.
    pub is_fused: bool,
    /// The places that those change, once for each loop that does.
    pub subtotals: Vec<Subtotal>,
}

#[derive(Clone)]
pub struct Lowering<'t, 'a> {
    pub function: &'t Function<'a>,
    pub candidates: Candidates<'t>,
    pub draft: Draft,
    pub findings: Findings<'t, 'a>,
    /// The value, at the top of an iteration, of each place that the loop writes.
    pub tops: BTreeMap<HostId, Value>,
    /// Those of them that only ever move on from where they are.
    pub cursors: BTreeSet<HostId>,
    /// Whether a struct of another crate has been met.
    pub has_guessed_layout: bool,
    pub unrolling: Unrolling,
    pub leaves: Vec<Leaf>,
    pub state: State,
    /// The candidates whose choice has mattered.
    pub consulted: RefCell<BTreeSet<usize>>,
    version: Version,
    /// Where generated code will name the variables outside the loop.
    position: Order,
    /// The condition under which the current code runs, in an iteration that does not exit.
    path: Value,
    /// The invariant conditions of the branches around the current code.
    branches: Vec<Value>,
    targets: Vec<Target>,
    /// The callables being inlined, and whether each is called by name.
    calls: Vec<(CallableId, bool)>,
    /// Whose names the current code uses.
    home: Home,
    /// The closures and functions that were passed to helpers.
    functions: Vec<(&'t Expr<'a>, Home)>,
    /// The integers that the crate's source gives to constants and tables outside the loop.
    promised: HashMap<HostId, std::rc::Rc<[i128]>>,
    /// What helpers gave, for their arguments and path, within the current call of one.
    helper_results: HashMap<(CallableId, Vec<Value>), Val>,
    /// Whether this is a `#[lanewise]` function's own body, whose parameters may be anything.
    is_own_body: bool,
    /// Whether the guard of the pattern being bound writes.
    has_writing_guard: bool,
    /// The position, among all of the chain's items, of the one that is being consumed.
    consumed: Value,
    /// The calls of `try_into` that are seen to give a reference.
    borrowed_arrays: BTreeSet<Order>,
    inner_depth: usize,
    axis_depth: usize,
    /// How many `continue`s and the like have been met.
    jumps: usize,
    visits: usize,
}

impl<'t, 'a> Lowering<'t, 'a> {
    pub fn new(
        function: &'t Function<'a>,
        candidates: Candidates<'t>,
        position: Order,
        version: Version,
    ) -> Self {
        let mut draft = Draft::default();
        Self {
            function,
            candidates,
            path: draft.graph.boolean(true),
            consumed: draft.iteration(),
            draft,
            findings: Findings::default(),
            tops: BTreeMap::new(),
            cursors: BTreeSet::new(),
            has_guessed_layout: false,
            unrolling: Unrolling::default(),
            leaves: Vec::new(),
            state: State::new(),
            consulted: RefCell::default(),
            version,
            position,
            branches: Vec::new(),
            targets: Vec::new(),
            calls: Vec::new(),
            home: Home::Own,
            functions: Vec::new(),
            promised: HashMap::new(),
            helper_results: HashMap::new(),
            is_own_body: false,
            has_writing_guard: false,
            borrowed_arrays: BTreeSet::new(),
            inner_depth: 0,
            axis_depth: 0,
            jumps: 0,
            visits: 0,
        }
    }

    pub fn version(&self) -> &Version {
        &self.version
    }

    /// The same loop under other assumptions, which may name this one's values.
    pub fn again(&self, version: Version) -> Self {
        Self { version, ..self.clone() }
    }

    pub fn with_unrolling(self, unrolling: Unrolling) -> Self {
        Self { unrolling, ..self }
    }

    /// Forgets the last run. The draft stays, so its values keep their meaning.
    fn restart(&mut self) {
        self.findings = Findings::default();
        self.state.clear();
        self.leaves.clear();
        self.path = self.draft.graph.boolean(true);
        self.visits = 0;
        self.draft.loops = 0;
        for (condition, truth) in self.version.truths.clone() {
            let holds = self.draft.conjunction([(condition, truth)]);
            self.guard(holds);
        }
    }

    fn scalar(&self, ty: TypeId) -> Option<Scalar> {
        match self.function.types[ty] {
            Type::Scalar(scalar) => Some(scalar),
            Type::Candidate(index) => {
                self.consulted.borrow_mut().insert(index);
                Some(self.candidates.chosen[index])
            }
            _ => None,
        }
    }

    pub fn host_scalar(&self, id: HostId) -> Option<Scalar> {
        match self.draft.hosts[id.0].ty {
            HostType::Inferred(ty) => self.scalar(ty),
            HostType::Known(scalar) => Some(scalar),
        }
    }

    fn scalar_of(&self, expr: &Expr) -> Flow<Scalar> {
        self.scalar(expr.ty)
            .ok_or_else(|| super::unknown::explain(self.function, expr, expr.ty).into())
    }

    /// Builds an operation on lanes of one type, and exits where it would panic.
    fn lanes<R>(&mut self, scalar: Scalar, build: impl FnOnce(&mut Lanes) -> R) -> R {
        let Draft { graph, loops, .. } = &mut self.draft;
        let mut lanes = Lanes { graph, scalar, panics: Vec::new(), loops, powers: Vec::new() };
        let result = build(&mut lanes);
        for panics in lanes.panics {
            self.exit_if(panics);
        }
        result
    }
}
