//! What the planner needs to know about a target.

use super::targets::has_paired_lanes;
use crate::ir::{Kernel, Op, Stream, Stride, Ty};
use crate::target::Capability::{
    self, EvenOddLanes, ExtendingLoads, MaskedWords, PairwiseAccumulate, PairwiseDot,
};
use crate::target::{Target, Tuning};

/// A target, as one kernel uses it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Machine {
    pub target: Target,
    /// The widest lanes that a load of consecutive elements should extend them to.
    pub widest_load: u32,
}

/// Whether a kernel only stores, and loads nothing whose sign must be extended.
fn is_unsigned_map(kernel: &Kernel) -> bool {
    let graph = &kernel.graph;
    let is_signed_load =
        |value| matches!(graph[value].op, Op::Load(..)) && graph.ty(value).is_signed();
    kernel.reductions.is_empty() && kernel.picks.is_empty() && !graph.values().any(is_signed_load)
}

impl Machine {
    pub fn new(target: Target, kernel: &Kernel) -> Self {
        // Lanes that are wider than any in memory may be in the order that is quickest to reach.
        // See `vector::unordered_from`.
        let streams = &kernel.signature.streams;
        let widest_load = if !target.has(ExtendingLoads) {
            8
        } else if target.has_blocks() && is_unsigned_map(kernel) {
            streams.iter().map(|stream| stream.element.bits()).fold(8, u32::max)
        } else if target.has(EvenOddLanes) && has_paired_lanes(kernel) {
            8
        } else {
            64
        };
        Self { target, widest_load }
    }

    /// How many lanes of this width a register has, at the least vector length.
    pub fn lanes(self, bits: u32) -> u32 {
        self.target.register_bits() / bits
    }

    pub fn registers(self) -> u32 {
        self.target.row().registers
    }

    pub fn has(self, capability: Capability) -> bool {
        self.target.has(capability)
    }

    pub fn tuning(self) -> &'static Tuning {
        &self.target.row().tuning
    }

    pub fn is_scalable(self) -> bool {
        self.target.is_scalable()
    }

    /// Whether a fixed-width target can run this kernel in a predicated stage.
    pub fn can_predicate(self, kernel: &Kernel) -> bool {
        let is_maskable = |stream: &Stream| match stream.stride {
            Stride::Constant(1) => self.target.masks_accesses_of(stream.element.bits()),
            stride => stride == Stride::Constant(0),
        };
        self.has(MaskedWords)
            && kernel.exit.is_none()
            && !kernel.has_bitmaps()
            && kernel.window.is_none()
            && kernel.signature.streams.iter().all(is_maskable)
    }

    /// Whether a store should truncate wider lanes.
    pub fn truncates_stores(self) -> bool {
        self.is_scalable() && self.widest_load == 64
    }

    /// Whether summing neighbouring lanes of this type into wider ones beats widening them first.
    pub fn adds_pairs(self, ty: Ty) -> bool {
        self.has(PairwiseAccumulate) || ty.bits() < 32 || self.has(PairwiseDot) && ty != Ty::I32
    }

    /// Whether multiplying lanes of this width into wider ones beats widening them first.
    pub fn has_widening_multiply(self, bits: u32) -> bool {
        match bits {
            8 if self.has(PairwiseDot) => false,
            32 if self.has(PairwiseDot) => true,
            _ => self.widest_load <= bits,
        }
    }
}
