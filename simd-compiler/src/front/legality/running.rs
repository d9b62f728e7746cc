//! Values that the loop reads as they pass from iteration to iteration, as in a prefix sum.
//!
//! Until here, a marker stands for such a value at the top of an iteration. Each marker that the
//! kernel reads gives way to a scan, or to something cheaper.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::carried::recurrence;
use super::reduction;
use super::residue::{Residue, Residues};
use super::rule::Update;
use crate::front::draft::{HostId, Input, Step};
use crate::front::lower::Lowering;
use crate::front::refusal::Refusable;
use crate::ir::{
    Binary, Compare, Kernel, MAX_LAG_BYTES, Op, Reduce, Reduction, Rule, Scan, Ty, Value,
};
use crate::passes::Ranges;

/// With this many independent float sums, each keeps its order: they fill a vector as they are.
const ORDERED_LAG: usize = 4;

/// A value that one iteration leaves to a later one.
#[derive(Clone)]
pub struct Running {
    /// Its place, unless it passes through a slice.
    pub host: Option<HostId>,
    /// The marker: an [`Input::Carried`], or a load.
    pub top: Value,
    pub next: Value,
    /// See [`Scan::firsts`].
    pub firsts: Vec<Value>,
}

struct Resolver<'l, 't, 'a> {
    lowering: &'l mut Lowering<'t, 'a>,
    is_strict: bool,
    /// Whether anything is left to do side by side, if a recurrence runs lane by lane.
    has_vector_part: bool,
    /// Those not yet tried, by their markers.
    pending: BTreeMap<Value, Running>,
    replacements: HashMap<Value, Value>,
    residues: Residues,
}

/// Replaces the markers that `kernel` reads, and gives it results for the `recurrences`, which are
/// neither reductions nor picks. `totals` has the places of its reductions, and gains those of its
/// finals. `picked` has those of its picks.
pub fn resolve(
    lowering: &mut Lowering,
    kernel: &mut Kernel,
    (totals, picked): (&mut Vec<HostId>, &mut Vec<Vec<HostId>>),
    (all, recurrences): (Vec<Running>, &[HostId]),
    is_strict: bool,
) -> Refusable<()> {
    let known_exits = lowering.findings.exits.len();
    let mut resolver = Resolver {
        has_vector_part: has_vector_part(lowering, kernel, totals, &all),
        lowering,
        is_strict,
        pending: all.iter().map(|running| (running.top, running.clone())).collect(),
        replacements: HashMap::new(),
        residues: Residues::new(),
    };
    resolver.define_beneath(kernel.roots(), None);
    let variables = || all.iter().filter_map(|running| Some((running.host?, running)));
    for (_, running) in variables().filter(|(host, _)| recurrences.contains(host)) {
        resolver.define_beneath(vec![running.next], Some(running.top));
    }
    let mut finals = Vec::new();
    for (host, running) in variables() {
        if recurrences.contains(&host) {
            let index = kernel.reductions.len();
            if let Some(sum) = resolver.modular_sum(host, running) {
                kernel.reductions.push(sum);
                totals.insert(index, host);
                continue;
            }
            let value = resolver.last_total(host, running);
            finals
                .push((host, value.ok_or_else(|| recurrence(resolver.lowering, host, is_strict))?));
        } else if let Some(&total) = resolver.replacements.get(&running.next)
            && matches!(resolver.lowering.draft.graph[total].op, Op::Scan(_))
            && let Some(index) = totals.iter().position(|&other| other == host)
        {
            // So a float sum ends on exactly the total that the loop saw last.
            kernel.reductions.remove(index);
            finals.push((totals.remove(index), total));
        } else if let Some(&total) = resolver.replacements.get(&running.next)
            && let Some(index) = picked.iter().position(|places| *places == [host])
            && kernel.picks[index].contest.is_none()
            && !matches!(resolver.lowering.draft.hosts[host.0].step, Step::Payload(_))
        {
            kernel.picks.remove(index);
            picked.remove(index);
            finals.push((host, total));
        }
    }
    let Resolver { lowering, replacements, .. } = resolver;
    for &exit in &lowering.findings.exits[known_exits..] {
        kernel.exit = Some(kernel.exit.map_or(exit, |known| lowering.draft.or(known, exit)));
    }
    lowering.draft.replace(kernel, &replacements);
    for (host, value) in finals {
        totals.push(host);
        kernel.finals.push(value);
    }
    Ok(())
}

fn has_vector_part(
    lowering: &Lowering,
    kernel: &Kernel,
    totals: &[HostId],
    all: &[Running],
) -> bool {
    let beneath = |roots: Vec<Value>| lowering.draft.beneath(roots, |_| false);
    let cyclic = all.iter().filter(|running| beneath(vec![running.next]).contains(&running.top));
    let cyclic = BTreeSet::from_iter(cyclic.map(|running| running.top));
    let stores = kernel
        .stores
        .iter()
        .chain(&kernel.appends)
        .map(|it| [it.value].into_iter().chain(it.mask).collect());
    let read = beneath(kernel.roots());
    let is_read = |host| all.iter().any(|it| it.host == Some(host) && read.contains(&it.top));
    let reductions = kernel.reductions.iter().zip(totals).filter(|it| !is_read(*it.1));
    let mut effects = stores.chain(reductions.map(|it| it.0.inputs.clone()));
    !cyclic.is_empty() && effects.any(|roots| beneath(roots).is_disjoint(&cyclic))
}

impl Resolver<'_, '_, '_> {
    fn define_beneath(&mut self, roots: Vec<Value>, except: Option<Value>) {
        for value in self.lowering.draft.beneath(roots, |_| false) {
            if Some(value) != except {
                self.define(value);
            }
        }
    }

    /// The update, in terms of what stands for the other running values.
    fn update(&mut self, running: &Running) -> Update {
        let next = self.lowering.draft.substitute(&[running.next], &self.replacements)[0];
        Update::new(&self.lowering.draft, running.top, next)
    }

    /// Finds what stands for a marker, if anything can. In a cycle of several, nothing does.
    fn define(&mut self, top: Value) {
        let Some(running) = self.pending.remove(&top) else { return };
        self.define_beneath(vec![running.next], None);
        let update = self.update(&running);
        let firsts = &running.firsts[..];
        if !update.dependents.has(update.next) || update.next == top && firsts.len() == 1 {
            let earlier =
                if update.next == top { firsts[0] } else { self.earlier(update.next, firsts) };
            self.replacements.insert(top, earlier);
        } else if let [first] = *firsts
            && let Some(earlier) = update.moved(&mut self.lowering.draft.graph, first)
        {
            self.replacements.insert(top, earlier);
        } else if let Some((total, earlier)) = self.scanned(&update, firsts) {
            let earlier = earlier.unwrap_or_else(|| self.earlier(total, firsts));
            self.replacements.extend([(running.next, total), (top, earlier)]);
        }
    }

    /// `value` as it was as many iterations before as there are `firsts`.
    fn earlier(&mut self, value: Value, firsts: &[Value]) -> Value {
        let graph = &mut self.lowering.draft.graph;
        firsts
            .iter()
            .rfold(value, |value, &first| graph.add(Op::Previous { value, first }, graph.ty(value)))
    }

    /// The total after an iteration, and the one before it if that follows cheaply.
    fn scanned(&mut self, update: &Update, firsts: &[Value]) -> Option<(Value, Option<Value>)> {
        let (draft, lag) = (&mut self.lowering.draft, firsts.len());
        let ty = draft.graph.ty(update.top);
        if lag * ty.bytes() as usize > MAX_LAG_BYTES {
            return None;
        }
        if ty == Ty::Bool {
            let (rule, first) = (update.logical(draft)?, draft.graph.cast(firsts[0], Ty::U8));
            let (byte, zero) =
                (self.scan(rule, &[first]), self.lowering.draft.graph.integer(Ty::U8, 0));
            return Some((self.lowering.draft.graph.compare(Compare::Ne, byte, zero), None));
        }
        let may_round = !self.is_strict && lag < ORDERED_LAG;
        let may_regroup =
            |op| may_round || !(ty.is_float() && matches!(op, Reduce::Add | Reduce::Mul));
        let Update { top, next, ref dependents } = *update;
        let plain =
            reduction::recognise(self.lowering, dependents, top, next, firsts[0], !may_round);
        // Where a NaN would win, only the first of the totals is known to be a number.
        let is_contest = |op| matches!(op, Reduce::Least | Reduce::Greatest);
        if let Some(found) =
            plain.filter(|it| may_regroup(it.op) && (lag == 1 || !is_contest(it.op)))
        {
            return Some(self.reduced(&found, firsts));
        }
        let graph = &mut self.lowering.draft.graph;
        match update.segmented(graph) {
            Some((Some(op), input, keeps)) if may_regroup(op) => {
                return Some((
                    self.scan(Rule::Associative { op, input, factor: Some(keeps) }, firsts),
                    None,
                ));
            }
            Some((None, held, keeps)) => {
                let (zero, held) =
                    (graph.integer(ty.unsigned(), 0), graph.bitcast(held, ty.unsigned()));
                let input = graph.select(keeps, zero, held);
                let firsts =
                    Vec::from_iter(firsts.iter().map(|&it| graph.bitcast(it, ty.unsigned())));
                let bits = self.scan(
                    Rule::Associative { op: Reduce::Or, input, factor: Some(keeps) },
                    &firsts,
                );
                return Some((self.lowering.draft.graph.bitcast(bits, ty), None));
            }
            _ => {}
        }
        if let Some(rule) = update.affine(graph) {
            return Some((self.scan(rule, firsts), None));
        }
        if let [first] = *firsts
            && let Some(residue) = Residue::of(self.lowering, update, first, &self.residues)
        {
            let sum = self.wide_sum(&residue, first);
            let wide = self.reduced(&sum, &[sum.start]).0;
            let total = residue.reduced(&mut self.lowering.draft.graph, wide);
            self.residues.insert(total, (wide, residue));
            return Some((total, None));
        }
        let rule = update
            .serial(&self.lowering.draft.graph)
            .filter(|_| self.has_vector_part || lag > 1)?;
        Some((self.scan(rule, firsts), None))
    }

    fn scan(&mut self, rule: Rule, firsts: &[Value]) -> Value {
        let graph = &mut self.lowering.draft.graph;
        graph.add(Op::Scan(Box::new(Scan { rule, firsts: firsts.to_vec() })), graph.ty(firsts[0]))
    }

    /// The totals of what would otherwise be a reduction.
    fn reduced(&mut self, found: &Reduction, firsts: &[Value]) -> (Value, Option<Value>) {
        let (graph, op) = (&mut self.lowering.draft.graph, found.op);
        let ty = graph.ty(found.start);
        let identity = graph.add(Op::Const(op.identity(ty)), ty);
        let mut inputs = found.inputs.iter().copied();
        let first =
            if op.binary().is_some() { inputs.next().unwrap_or(identity) } else { identity };
        // From the identity, no NaN wins a comparison.
        let input = inputs.fold(first, |all, input| graph.combine(op, all, input));
        let inverse = match op {
            Reduce::Add if ty.is_integer() => Some(Binary::Sub),
            Reduce::Xor => Some(Binary::Xor),
            _ => None,
        };
        if let ([start], Some(Binary::Sub), 64) = (firsts, inverse, ty.bits())
            && Ranges::new(graph).of(input).within(0, 1)
        {
            // A kernel with such a scan runs fewer than 2³¹ iterations.
            let (step, zero) = (graph.cast(input, Ty::U32), graph.integer(Ty::U32, 0));
            let count = self.scan(Rule::Associative { op, input: step, factor: None }, &[zero]);
            let graph = &mut self.lowering.draft.graph;
            let [total, earlier] = [count, graph.binary(Binary::Sub, count, step)].map(|count| {
                let count = graph.cast(count, ty);
                graph.binary(Binary::Add, *start, count)
            });
            return (total, Some(earlier));
        }
        let total = self.scan(Rule::Associative { op, input, factor: None }, firsts);
        (total, inverse.map(|inverse| self.lowering.draft.graph.binary(inverse, total, input)))
    }

    fn wide_sum(&mut self, residue: &Residue, first: Value) -> Reduction {
        let start = self.lowering.draft.graph.cast(first, Ty::U64);
        Reduction { op: Reduce::Add, start, inputs: residue.inputs.clone(), ordered: false }
    }

    /// A reduction for a sum modulo an invariant, if nothing reads it as it runs.
    fn modular_sum(&mut self, host: HostId, running: &Running) -> Option<Reduction> {
        self.pending.get(&running.top)?;
        let update = self.update(running);
        let residue = Residue::of(self.lowering, &update, running.firsts[0], &self.residues)?;
        self.lowering.findings.moduli.insert(host, residue.modulus);
        Some(self.wide_sum(&residue, running.firsts[0]))
    }

    /// The value whose last one is a place's result.
    fn last_total(&mut self, host: HostId, running: &Running) -> Option<Value> {
        self.define(running.top);
        self.replacements.get(&running.top)?;
        let total = self.update(running).next;
        let draft = &self.lowering.draft;
        let is_marker = |value| matches!(draft.input_of(value), Some(Input::Carried(_)));
        if draft.beneath([total], |_| false).into_iter().any(is_marker) {
            return None;
        }
        let Some((wide, residue)) = self.residues.get(&total) else { return Some(total) };
        self.lowering.findings.moduli.insert(host, residue.modulus);
        Some(*wide)
    }
}
