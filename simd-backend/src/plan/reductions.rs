//! Reductions: their updates in a step, and their results.

use super::accumulators::{Share, Weight};
use super::builder::tree;
use super::machine::Machine;
use super::shape::StageShape;
use super::{Idiom, Planner};
use crate::ir::{Binary, Compare, Kernel, Op, Reduce, Reduction, Ty, Unary, Value};
use crate::passes::SmallFloatProduct;
use crate::target::Capability;
use crate::vector::{Inst, Reg, RegTy, StageKind, Stmt, Terms};

/// Whether taking an input twice is the same as taking it once.
fn is_idempotent(op: Reduce) -> bool {
    !matches!(op, Reduce::Add | Reduce::Mul | Reduce::Xor | Reduce::SaturatingAdd)
}

/// Some targets need three instructions for a minimum that a NaN loses. But a total that is a number
/// stays one, and then the single instruction for [`Reduce::Least`] does the same.
fn is_slow_extremum(kernel: &Kernel, reduction: &Reduction, machine: Machine) -> bool {
    !machine.has(Capability::MinMaxNumber)
        && kernel.graph.ty(reduction.start).is_float()
        && matches!(reduction.op, Reduce::Min | Reduce::Max)
}

/// Whether such a total may start as NaN, so that a stage must first look for a number.
pub(super) fn needs_priming(kernel: &Kernel, reduction: &Reduction, machine: Machine) -> bool {
    is_slow_extremum(kernel, reduction, machine)
        && kernel.graph.float_constant(reduction.start).is_none_or(f64::is_nan)
}

impl Planner<'_> {
    /// Updates the accumulators, and returns the statements of reductions that keep their order.
    pub(super) fn reductions(&mut self) -> Vec<Stmt> {
        let mut folds = Vec::new();
        for (index, reduction) in self.kernel.reductions.iter().enumerate() {
            if self.keeps_order(reduction) {
                folds.extend(self.fold_in_order(index));
                continue;
            }
            let mut inputs = reduction.inputs.clone();
            inputs.retain(|&input| {
                let Op::PlacedBit(truth, first) = self.graph[input].op else { return true };
                self.pack_bits(index, truth, first);
                false
            });
            if reduction.op == Reduce::Add {
                inputs.retain(|&input| {
                    !(self.add_integers(index, input) || self.add_small_floats(index, input))
                });
            }
            let share = self.plain_share(index);
            for part in self.parts(share.ty.bits()) {
                inputs.iter().for_each(|&input| self.take_input(share, input, part));
            }
        }
        folds
    }

    fn keeps_order(&self, reduction: &Reduction) -> bool {
        reduction.ordered
            && self.graph.ty(reduction.start).is_float()
            && matches!(reduction.op, Reduce::Add | Reduce::Mul)
    }

    /// The share of the inputs that are taken as they are.
    pub(super) fn plain_share(&self, index: usize) -> Share {
        let reduction = &self.kernel.reductions[index];
        let ty = match self.graph.ty(reduction.start) {
            Ty::Bool => {
                let widths = reduction.inputs.iter().filter_map(|&mask| self.facts.mask_bits(mask));
                RegTy::Mask(widths.min().unwrap_or(self.narrowest_bits()))
            }
            ty => RegTy::Vector(ty),
        };
        Share { reduction: index, ty, weight: Weight::ONE }
    }

    /// Whether the start goes into the accumulators, rather than joining them at the end.
    fn begins_with_start(&self, reduction: &Reduction) -> bool {
        self.keeps_order(reduction)
            || matches!(reduction.op, Reduce::Least | Reduce::Greatest)
            || self.is_slow_extremum(reduction)
    }

    /// What an accumulator holds before its first input.
    pub(super) fn empty_accumulator(&mut self, share: Share) -> Reg {
        let reduction = &self.kernel.reductions[share.reduction];
        if self.begins_with_start(reduction) {
            return self.number(reduction.start, 0);
        }
        self.identity(reduction.op, share.ty)
    }

    pub(super) fn identity(&mut self, op: Reduce, ty: RegTy) -> Reg {
        let lane = if let RegTy::Vector(ty) = ty { ty } else { Ty::Bool };
        self.code.emit(Inst::Const(op.identity(lane)), ty)
    }

    fn is_slow_extremum(&self, reduction: &Reduction) -> bool {
        is_slow_extremum(self.kernel, reduction, self.machine)
    }

    fn needs_priming(&self, index: usize) -> bool {
        needs_priming(self.kernel, &self.kernel.reductions[index], self.machine)
    }

    /// The accumulator that passes from stage to stage, of a reduction that has only one.
    fn total(&mut self, index: usize) -> Reg {
        let set = self.accumulators_of(self.plain_share(index));
        self.totals[set].total
    }

    /// A priming stage ends once some lane of its total is a number.
    pub(super) fn leave_if_primed(&mut self) {
        let Some(index) = self.step.shape.primes else { return };
        let total = self.total(index);
        let masks = vec![self.code.compare(Compare::Eq, total, total)];
        self.code.push(Stmt::Leave { masks, exact: false });
    }

    /// Gives every lane of each primed total that number.
    pub(super) fn broadcast_primed_totals(&mut self) {
        for (index, reduction) in self.kernel.reductions.iter().enumerate() {
            if self.is_primed(index) {
                let total = self.total(index);
                let extreme = self.across_lanes(reduction.op, total);
                self.code.assign(vec![(total, extreme)]);
            }
        }
    }

    /// Whether a whole step of this stage remains only if the priming stage has found a number.
    pub(super) fn is_primed(&self, index: usize) -> bool {
        let StageShape { lanes, kind, .. } = self.step.shape;
        lanes > self.lanes && kind == StageKind::Whole && self.needs_priming(index)
    }

    /// The operator with which this stage computes a reduction.
    pub(super) fn operator(&self, index: usize) -> Reduce {
        let reduction = &self.kernel.reductions[index];
        let is_number = self.is_primed(index) || !self.needs_priming(index);
        match reduction.op {
            Reduce::Min if is_number && self.is_slow_extremum(reduction) => Reduce::Least,
            Reduce::Max if is_number && self.is_slow_extremum(reduction) => Reduce::Greatest,
            op => op,
        }
    }

    /// `total ∘ input` in each lane.
    pub(super) fn combine(&mut self, op: Reduce, total: Reg, input: Reg) -> Reg {
        if let Some(binary) = op.binary() {
            return self.code.binary(binary, total, input);
        }
        if self.machine.has(Capability::MinMaxSelect) {
            let inst = if op == Reduce::Least { Inst::Lesser } else { Inst::Greater };
            return self.code.vector(inst(input, total), self.code.ty(total));
        }
        let (low, high) = if op == Reduce::Least { (input, total) } else { (total, input) };
        let wins = self.code.compare(Compare::Lt, low, high);
        self.code.select(wins, input, total)
    }

    /// All lanes combined, in every lane.
    pub(super) fn across_lanes(&mut self, op: Reduce, vector: Reg) -> Reg {
        let op = match op {
            Reduce::SaturatingAdd => return self.scan_to_total(op, vector),
            _ if self.machine.has(Capability::MinMaxSelect) => op,
            Reduce::Least => Reduce::Min,
            Reduce::Greatest => Reduce::Max,
            op => op,
        };
        self.code.vector(Inst::Reduce(op, vector), self.code.ty(vector))
    }

    fn take_input(&mut self, share: Share, input: Value, part: u32) {
        let (op, bits) = (self.operator(share.reduction), share.ty.bits());
        self.narrowest = self.narrowest.min(bits);
        let mut mask =
            if is_idempotent(op) { self.effective(bits, part) } else { self.fresh(bits, part) };
        // Without predicated instructions, masking the input keeps the accumulator's chain short.
        let input_mask = if self.machine.has(Capability::Predicates) { None } else { mask.take() };

        let factors =
            self.fusable_factors(input).filter(|_| op == Reduce::Add && input_mask.is_none());
        let update = if let Some((is_negated, a, b)) = factors {
            self.idioms.insert(Idiom::FusedMultiplyAdd);
            let (mut a, b) = (self.number(a, part), self.number(b, part));
            if is_negated {
                a = self.code.emit(Inst::Unary(Unary::Neg, a), share.ty);
            }
            (a, Some(b))
        } else {
            let input = self.any_value(input, bits, part);
            (self.or_identity(op, input_mask, input), None)
        };
        self.accumulate(share, |planner, total| {
            let next = match update {
                (a, Some(b)) => planner.code.emit(Inst::MulAdd(a, b, total), share.ty),
                (input, None) => planner.combine(op, total, input),
            };
            mask.map_or(next, |mask| planner.code.select(mask, next, total))
        });
    }

    /// Whether a float product is negated, and its factors.
    fn fusable_factors(&self, input: Value) -> Option<(bool, Value, Value)> {
        let (is_negated, product) = match self.graph[input].op {
            Op::Unary(Unary::Neg, product) => (true, product),
            _ => (false, input),
        };
        let Op::Binary(Binary::Mul, a, b) = self.graph[product].op else { return None };
        self.graph.ty(input).is_float().then_some((is_negated, a, b))
    }

    /// `input` in the lanes of a mask, and the identity elsewhere.
    pub(super) fn or_identity(&mut self, op: Reduce, mask: Option<Reg>, input: Reg) -> Reg {
        let Some(mask) = mask else { return input };
        let identity = self.identity(op, self.code.reg_ty(input));
        self.code.select(mask, input, identity)
    }

    /// Adds `input` straight from the raw bits of its factors, if the target can.
    fn add_small_floats(&mut self, index: usize, input: Value) -> bool {
        let found = SmallFloatProduct::of(self.graph, input, self.machine.target);
        let Some(SmallFloatProduct { factors: [(left, a), (right, b)], downscale }) = found else {
            return false;
        };
        self.idioms.insert(Idiom::SmallFloatDotProduct);
        let (share, storage) = (self.plain_share(index), left.storage());
        for part in self.parts(storage.bits()) {
            let (mut a, mut b) = (self.number(a, part), self.number(b, part));
            if let Some(mask) = self.fresh(storage.bits(), part) {
                // Their product is −0, which changes no sum.
                let zeros = [storage.sign_bit(), 0].map(|bits| self.code.constant(storage, bits));
                (a, b) = (self.code.select(mask, a, zeros[0]), self.code.select(mask, b, zeros[1]));
            }
            for part in 0..(32 / storage.bits()) as u8 {
                let factors = [(left, a), (right, b)];
                self.accumulate_terms(
                    share,
                    Terms::SmallFloatProducts { factors, downscale, part },
                );
            }
        }
        true
    }

    pub(super) fn accumulate_terms(&mut self, share: Share, terms: Terms) {
        self.accumulate(share, |planner, total| {
            planner.code.emit(Inst::Accumulate(total, terms), share.ty)
        });
    }

    fn fold_in_order(&mut self, index: usize) -> Vec<Stmt> {
        let Reduction { op, ref inputs, .. } = self.kernel.reductions[index];
        let share = self.plain_share(index);
        let (set, bits) = (self.accumulators_of(share), share.ty.bits());
        self.narrowest = self.narrowest.min(bits);
        let folds = self.parts(bits).filter(|_| !inputs.is_empty()).map(|part| {
            let mask = self.fresh(bits, part);
            let inputs = inputs.iter().map(|&input| {
                let input = self.number(input, part);
                self.or_identity(op, mask, input)
            });
            Stmt::FoldInOrder { op, inputs: inputs.collect(), total: self.totals[set].total }
        });
        folds.collect()
    }

    pub(super) fn finish_reductions(&mut self) -> Vec<Reg> {
        (0..self.kernel.reductions.len()).map(|index| self.finish_reduction(index)).collect()
    }

    fn finish_reduction(&mut self, index: usize) -> Reg {
        let reduction = &self.kernel.reductions[index];
        let (op, ty) = (self.operator(index), self.graph.ty(reduction.start));
        let mut totals: Vec<Reg> = Vec::new();
        for set in self.totals.clone().into_iter().filter(|set| set.share.reduction == index) {
            if self.keeps_order(reduction) {
                return set.total;
            }
            let total = self.weighted(set.total, set.share.weight);
            let bits = set.share.ty.bits();
            match totals.iter_mut().find(|other| self.code.ty(**other).bits() == bits) {
                Some(other) => {
                    let total = self.code.bitcast(total, self.code.ty(*other));
                    *other = self.combine(op, *other, total);
                }
                None => totals.push(total),
            }
        }
        // Only lane 0 matters from here on, and its low bits come first.
        let result_ty = if ty == Ty::Bool { Ty::U8 } else { ty };
        for total in &mut totals {
            let reduced = self.across_lanes(op, *total);
            *total = self.code.bitcast(reduced, result_ty);
        }
        if totals.is_empty() || !self.begins_with_start(reduction) {
            totals.push(self.as_vector(reduction.start, result_ty.bits(), 0));
        }
        tree(totals, |a, b| self.combine(op, a, b))
    }

    /// An accumulator as a vector, times its weight.
    fn weighted(&mut self, total: Reg, weight: Weight) -> Reg {
        let ty = match self.code.reg_ty(total) {
            RegTy::Mask(bits) => return self.zero_or_one(total, Ty::integer(false, bits)),
            RegTy::Vector(ty) => ty,
        };
        let constant =
            (weight.constant != 1).then(|| self.code.constant(ty, weight.constant as u64));
        let factor = weight.factor.map(|factor| self.integer_as(factor, ty, 0));
        constant.into_iter().chain(factor).fold(total, |a, b| self.code.binary(Binary::Mul, a, b))
    }
}
