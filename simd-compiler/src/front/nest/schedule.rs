//! The orders in which a nest may run, and the kernel of each.

use std::collections::HashMap;

use super::{Axis, AxisId, Interleaving, Nest, OUTERMOST, Origin};
use crate::front::draft::{Address, Array, Draft, Input, Polynomial};
use crate::front::legality::{self, Arguments, Layout, Plan, Reach, accessed};
use crate::ir::{
    Binary, Carried, Compare, InnerLoop, LoopId, MAX_COUNTED_TRIPS, Op, ParamId, Reduction, Ty,
    Value,
};

/// What becomes of each axis. Every list is outermost first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// Loops around the kernel's call.
    pub around: Vec<AxisId>,
    /// The axis that the kernel runs along, or two that lie end to end in memory and run as one.
    pub lanes: Vec<AxisId>,
    /// Loops within the kernel, which every lane runs for itself.
    pub within: Vec<AxisId>,
    /// How many rounds of the last loop around it each call covers.
    pub jammed: u64,
    /// Whether the last call fills up by repeating the last round. Otherwise the jammed loop is the
    /// outermost, and the user's loop runs what is left.
    pub is_padded: bool,
}

impl Schedule {
    /// Whether it makes the calls that a kernel for the innermost loop would.
    pub fn is_users_order(&self) -> bool {
        self.within.is_empty() && self.lanes == [AxisId(self.around.len())]
    }
}

/// How calls of a kernel cover a nest of several axes. Its values may read [`Input::Count`], and
/// the arguments [`Input::Round`].
#[derive(Clone)]
pub struct Calls {
    /// The loops around the call, with their counts.
    pub around: Vec<(LoopId, Value)>,
    /// With these, the points along the lanes run [`TILE`] at a time, in a loop around all others.
    pub tiles: Option<Tiles>,
    /// The start of each reduction, where one call hands its results to the next.
    pub starts: Vec<Value>,
    /// The points along the lanes.
    pub count: Value,
    pub arguments: Arguments,
    /// How often the user's innermost loop would have gone round.
    pub rounds: Value,
    /// See [`super::Dependences`].
    pub grids: Vec<Vec<[Value; 2]>>,
    pub interleavings: Vec<Interleaving>,
}

/// The points of a tile, for which a buffer has room.
pub const TILE: u64 = 512;

#[derive(Clone)]
pub struct Tiles {
    /// Its round is the tile's first point.
    pub id: LoopId,
    pub buffers: Vec<Array>,
}

impl<'t, 'a> Nest<'t, 'a> {
    /// The schedule that gives all axes to the lanes, for a nest that holds no other loop as an axis.
    pub fn own_schedule(&self) -> Schedule {
        self.with_lanes((0..self.axes.len()).map(AxisId).collect())
    }

    /// Every schedule that gives the results of the user's loops.
    pub fn schedules(&mut self) -> Vec<Schedule> {
        let axes = || (0..self.axes.len()).map(AxisId);
        let pairs = axes().flat_map(|a| axes().filter(move |&b| a != b).map(move |b| vec![a, b]));
        let mut all: Vec<_> = pairs
            .chain(axes().map(|axis| vec![axis]))
            .map(|lanes| self.with_lanes(lanes))
            .collect();
        // A buffer has an element for each iteration of the outermost loop.
        let is_tiled = self.tiles().is_some();
        all.retain(|schedule| !is_tiled || schedule.lanes == [OUTERMOST]);
        all.retain(|schedule| self.dependences.permit(schedule) && self.seams(schedule).is_some());
        all.extend(self.jammed_schedule().filter(|_| !is_tiled));
        all
    }

    /// A kernel cannot store within its own loops, which are otherwise the quicker.
    fn with_lanes(&self, lanes: Vec<AxisId>) -> Schedule {
        let others =
            (0..self.axes.len()).map(AxisId).filter(|axis| !lanes.contains(axis)).collect();
        match self.body.stores.is_empty() {
            true => {
                Schedule { around: Vec::new(), lanes, within: others, jammed: 1, is_padded: false }
            }
            false => {
                Schedule { around: others, lanes, within: Vec::new(), jammed: 1, is_padded: false }
            }
        }
    }

    /// The gaps from the end of one row to the start of the next, which must be 0 if two axes share
    /// the lanes. Gives `None` if they cannot.
    fn seams(&mut self, schedule: &Schedule) -> Option<Vec<Value>> {
        let [rows, columns] = schedule.lanes[..] else { return Some(Vec::new()) };
        let (draft, rows, columns) =
            (&mut self.context.draft, self.axes[rows.0], self.axes[columns.0]);
        let counters = [rows, columns].map(|axis| axis.counter(draft));
        let live = draft.beneath(self.body.roots(), |_| false);
        // A body with a loop of its own hardly notices where a row ends.
        let has_loop = live.iter().any(|&value| matches!(draft.graph[value].op, Op::Loop(_)));
        if (has_loop && columns.origin == Origin::InnerLoop)
            || columns.origin == Origin::Outermost
            || counters.iter().any(|counter| live.contains(counter))
        {
            return None;
        }
        let (mut seams, mut moves) = (Vec::new(), false);
        for id in accessed(draft, &self.body) {
            let position = draft.addresses[id.0].position.clone();
            let (down, across) = (rows.stride(&position), columns.stride(&position).as_constant()?);
            let seam = down.plus(&draft.polynomial(columns.count)?, across.wrapping_neg());
            moves |= across != 0;
            match seam.as_constant() {
                Some(0) => {}
                None if across != 0 && down.as_constant().is_none() => {
                    seams.push(draft.evaluate(&seam))
                }
                _ => return None,
            }
        }
        // An access that moves also bounds the product of the counts.
        moves.then_some(seams)
    }

    /// The kernel of a schedule, and all that must happen around it.
    pub fn scheduled(mut self, schedule: Schedule) -> Plan<'t, 'a> {
        let (counts, rounds) =
            (self.axes.iter().map(|axis| self.constant_count(axis)).collect(), self.rounds());
        let (is_nested, tiles) = (self.axes.len() > 1, self.tiles());
        self.hazards.written.extend(tiles.iter().flat_map(|tiles| &tiles.buffers));
        let starts = self.chain_totals(&schedule);
        let mut bounds = None;
        let may_decline = is_nested && tiles.is_none() && !self.body.runs_to_end;
        if is_nested {
            self.require(&schedule);
            if schedule.jammed > 1 {
                // All calls together reach what single rows would.
                let jammed = self.jammed(&schedule);
                self.reorder(&schedule);
                let mut single = std::mem::replace(&mut self.body, jammed);
                let layout = Layout { written: &self.hazards.written, dense: &[] };
                bounds = Some(legality::finish(&mut self.context.draft, &mut single, &layout));
            }
            self.reorder(&schedule);
        }
        let (draft, mut kernel) = (&mut self.context.draft, std::mem::take(&mut self.body));
        let dense = if schedule.lanes[0] == OUTERMOST && schedule.jammed == 1 {
            &self.dense[..]
        } else {
            &[]
        };
        let mut arguments =
            legality::finish(draft, &mut kernel, &Layout { written: &self.hazards.written, dense });
        if !self.hazards.distances.is_empty() {
            kernel.window = Some(ParamId(kernel.signature.params.len()));
            kernel.signature.params.push(Ty::U64);
        }
        crate::passes::combine_bytes(&mut kernel);
        let has_block_sums = crate::passes::roll_up(&kernel).is_some();
        kernel.may_decline = may_decline && has_block_sums;
        let calls = is_nested.then(|| {
            let own = arguments.clone();
            arguments = bounds.unwrap_or_else(|| own.clone());
            Calls { starts, arguments: own, ..self.calls(&schedule, tiles, &mut arguments) }
        });
        let Self {
            context,
            findings,
            outcome,
            hazards,
            limits,
            inductions,
            totals,
            picked,
            is_speculative,
            assumed,
            ..
        } = self;
        Plan {
            context,
            findings,
            outcome,
            has_block_sums,
            untiled: None,
            kernel,
            schedule,
            counts,
            rounds,
            most_rounds: None,
            calls,
            arguments,
            limits,
            rows: Vec::new(),
            hazards,
            inductions,
            totals,
            picked,
            is_speculative,
            assumed,
        }
    }

    /// Makes each call start its reductions from the results of the last. Gives the first starts.
    fn chain_totals(&mut self, schedule: &Schedule) -> Vec<Value> {
        let reductions = self.body.reductions.iter_mut().filter(|_| !schedule.around.is_empty());
        let draft = &mut self.context.draft;
        let chain = |(index, reduction): (usize, &mut Reduction)| {
            let subtotal = draft.input(Input::Subtotal(index), draft.graph.ty(reduction.start));
            std::mem::replace(&mut reduction.start, subtotal)
        };
        reductions.enumerate().map(chain).collect()
    }

    pub(super) fn tiles(&self) -> Option<Tiles> {
        let arrays =
            self.body.stores.iter().map(|store| self.context.draft.addresses[store.stream.0].array);
        let buffers = Vec::from_iter(arrays.filter(|array| matches!(array, Array::Buffer(..))));
        (!buffers.is_empty()).then_some(Tiles { id: self.axes[OUTERMOST.0].id, buffers })
    }

    fn constant_count(&self, axis: &Axis) -> Option<u64> {
        match axis.origin {
            Origin::Outermost => self.body.expected_trips,
            _ => self.context.draft.graph.constant(axis.count),
        }
    }

    /// See [`Plan::rounds`].
    fn rounds(&self) -> Vec<Value> {
        let draft = &self.context.draft;
        let trips = |value: Value| match &draft.graph[value].op {
            Op::Loop(inner) if inner.trips.is_some() => draft.trips.get(&inner.id).copied(),
            _ => None,
        };
        let innermost = self.axes.iter().rfind(|axis| axis.origin == Origin::InnerLoop);
        let in_body = draft.beneath(self.body.roots(), |_| false).into_iter().filter_map(trips);
        in_body.chain(innermost.map(|axis| axis.count)).collect()
    }

    fn guard(&mut self, holds: Value) {
        if self.context.draft.graph.constant(holds) != Some(1)
            && !self.findings.guards.contains(&holds)
        {
            self.findings.guards.push(holds);
        }
    }

    fn require(&mut self, schedule: &Schedule) {
        for seam in self.seams(schedule).expect("the schedule is one of the nest's") {
            let zero = self.context.draft.size(0);
            let is_closed = self.context.draft.graph.compare(Compare::Eq, seam, zero);
            self.guard(is_closed);
            self.is_speculative = true;
        }
        let most = self.context.draft.size(MAX_COUNTED_TRIPS);
        for axis in self.axes.clone().into_iter().skip(1) {
            let fits = self.context.draft.graph.compare(Compare::Le, axis.count, most);
            self.guard(fits);
        }
    }

    fn pick(&self, axes: &[AxisId]) -> Vec<Axis> {
        axes.iter().map(|axis| self.axes[axis.0]).collect()
    }

    /// Makes the body that of a kernel whose iterations are the points along `schedule.lanes`.
    fn reorder(&mut self, schedule: &Schedule) {
        let [around, lanes, within] =
            [&schedule.around, &schedule.lanes, &schedule.within].map(|axes| self.pick(axes));
        let trips = lanes
            .iter()
            .try_fold(1u64, |all, axis| Some(all.saturating_mul(self.constant_count(axis)?)));
        let tile =
            self.tiles().map(|tiles| self.context.draft.input(Input::Round(tiles.id), Ty::U64));
        let (draft, body, along) =
            (&mut self.context.draft, &mut self.body, lanes[lanes.len() - 1]);
        let mut point = draft.graph.add(Op::Iteration, Ty::U32);
        if let Some(first) = tile {
            let first = draft.graph.cast(first, Ty::U32);
            point = draft.graph.binary(Binary::Add, point, first);
        }
        let mut counters = HashMap::from([(along.counter(draft), point)]);
        let mut rounds = Vec::new();
        for axis in &around {
            let round = draft.input(Input::Round(axis.id), Ty::U64);
            counters.insert(axis.counter(draft), draft.graph.cast(round, Ty::U32));
            rounds.push(Polynomial::atom(round));
        }
        for axis in &within {
            counters
                .insert(axis.counter(draft), draft.graph.add(Op::LoopCounter(axis.id), Ty::U32));
        }
        draft.readdress(body, counters, |Address { array, position }| {
            let old = position.clone();
            *position = self.axes.iter().fold(old.clone(), |rest, axis| axis.removed_from(&rest));
            position.step = along.stride(&old);
            if let Some(first) = tile.filter(|_| !matches!(array, Array::Buffer(..))) {
                position.first =
                    position.first.plus(&position.step.times(&Polynomial::atom(first)), 1);
            }
            for (axis, round) in around.iter().zip(&rounds) {
                position.first = position.first.plus(&axis.stride(&old).times(round), 1);
            }
            let strides = within.iter().map(|axis| (axis.id, axis.stride(&old)));
            position.inner.extend(strides.filter(|(_, stride)| !stride.is_zero()));
        });
        within.iter().rev().for_each(|&axis| reduce_along(draft, &mut body.reductions, axis));
        body.expected_trips = trips;
        body.has_constant_trips &= lanes[0].origin == Origin::Outermost;
        // The user's loop can resume only between iterations of the outermost axis.
        body.runs_to_end |= schedule.lanes != [OUTERMOST] || !around.is_empty();
    }

    /// Takes the arguments of one call, and leaves those that reach as far as all calls do.
    fn calls(
        &mut self,
        schedule: &Schedule,
        tiles: Option<Tiles>,
        arguments: &mut Arguments,
    ) -> Calls {
        let (around, lanes) = (self.pick(&schedule.around), self.pick(&schedule.lanes));
        let draft = &mut self.context.draft;
        arguments.streams.retain(|(array, _)| !matches!(array, Array::Buffer(..)));
        let first_tile = tiles
            .iter()
            .map(|tiles| (draft.input(Input::Round(tiles.id), Ty::U64), draft.size(0)))
            .collect();
        for (_, reach) in &mut arguments.streams {
            reach.first = draft.substitute(&[reach.first], &first_tile)[0];
            *reach = whole_reach(draft, reach, &around, &lanes, self.axes[0].count);
        }
        arguments.scalars.clear();
        let loops = self.axes.iter().filter(|axis| axis.origin != Origin::Statements);
        Calls {
            around: around.iter().map(|axis| (axis.id, axis.count)).collect(),
            tiles,
            starts: Vec::new(),
            count: points(draft, &lanes),
            arguments: Arguments::default(),
            rounds: points(draft, loops),
            grids: std::mem::take(&mut self.dependences.grids),
            interleavings: std::mem::take(&mut self.dependences.interleavings),
        }
    }
}

fn points<'x>(draft: &mut Draft, axes: impl IntoIterator<Item = &'x Axis>) -> Value {
    let one = draft.size(1);
    axes.into_iter().fold(one, |all, axis| draft.graph.binary(Binary::Mul, all, axis.count))
}

/// What a stream reaches in all calls, in steps of the outermost axis, whose count is `outermost`.
fn whole_reach(
    draft: &mut Draft,
    reach: &Reach,
    around: &[Axis],
    lanes: &[Axis],
    outermost: Value,
) -> Reach {
    let rounds: Vec<Value> =
        around.iter().map(|axis| draft.input(Input::Round(axis.id), Ty::U64)).collect();
    let mut first_in = |second: Option<Value>| {
        let at = rounds
            .iter()
            .map(|&round| (round, draft.size((Some(round) == second).into())))
            .collect();
        draft.substitute(&[reach.first], &at)[0]
    };
    let (first, seconds) =
        (first_in(None), Vec::from_iter(rounds.iter().map(|&round| first_in(Some(round)))));
    let mut inner = reach.inner.clone();
    for (axis, second) in around.iter().zip(seconds) {
        let stride = draft.graph.binary(Binary::Sub, second, first);
        inner.push([
            draft.polynomial(stride).map_or(stride, |terms| draft.evaluate(&terms)),
            axis.count,
        ]);
    }
    let mut stride = reach.step;
    for axis in lanes.iter().rev() {
        inner.push([stride, axis.count]);
        stride = draft.graph.binary(Binary::Mul, stride, axis.count);
    }
    let step = inner.extract_if(.., |[_, count]| *count == outermost).next();
    Reach {
        first,
        step: step.map_or_else(|| draft.size(0), |[stride, _]| stride),
        extra: reach.extra,
        inner,
    }
}

/// Makes each reduction's input the total of its inputs along an axis.
fn reduce_along(draft: &mut Draft, reductions: &mut [Reduction], axis: Axis) {
    let trips = Some(draft.parameter(Input::Computed(axis.count)));
    let graph = &mut draft.graph;
    let mut carried = Vec::new();
    for (slot, &Reduction { op, start, ref inputs, .. }) in reductions.iter().enumerate() {
        let ty = graph.ty(start);
        let top = graph.add(Op::LoopCarried(axis.id, slot), ty);
        let next = inputs.iter().fold(top, |total, &input| graph.combine(op, total, input));
        carried.push(Carried { start: graph.add(Op::Const(op.identity(ty)), ty), next });
    }
    let node = graph.add(
        Op::Loop(Box::new(InnerLoop { id: axis.id, trips, proceed: None, carried })),
        Ty::Bool,
    );
    for (slot, reduction) in reductions.iter_mut().enumerate() {
        reduction.inputs = vec![graph.add(Op::LoopResult(node, slot), graph.ty(reduction.start))];
    }
}
