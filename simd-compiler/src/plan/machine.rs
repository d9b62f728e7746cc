//! What the planner needs to know about a target.

use super::targets::has_paired_lanes;
use crate::ir::{Kernel, Stream, Stride, Ty};
use crate::target::Target;

/// A target, as one kernel uses it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Machine {
    pub target: Target,
    /// Whether a load should extend its elements, where they are wanted wider.
    pub extends_loads: bool,
}

impl Machine {
    pub fn new(target: Target, kernel: &Kernel) -> Self {
        let extends_loads = match target {
            Target::Avx2 | Target::Sve => true,
            // SVE2's bottom and top instructions start from full narrow registers.
            _ => target.is_scalable() && !has_paired_lanes(kernel),
        };
        Self { target, extends_loads }
    }

    /// How many lanes of this width a register has, at the least vector length.
    pub fn lanes(self, bits: u32) -> u32 {
        (if self.is_avx2() { 256 } else { 128 }) / bits
    }

    pub fn registers(self) -> u32 {
        if self.is_avx2() { 16 } else { 32 }
    }

    pub fn is_avx2(self) -> bool {
        self.target == Target::Avx2
    }

    pub fn is_scalable(self) -> bool {
        self.target.is_scalable()
    }

    /// Whether a fixed-width target can run this kernel in a predicated stage.
    pub fn can_predicate(self, kernel: &Kernel) -> bool {
        let is_maskable = |stream: &Stream| match stream.stride {
            Stride::Constant(1) => stream.element.bits() >= 32,
            stride => stride == Stride::Constant(0),
        };
        self.is_avx2()
            && kernel.exit.is_none()
            && kernel.window.is_none()
            && kernel.signature.streams.iter().all(is_maskable)
    }

    /// Whether a store should truncate wider lanes.
    pub fn truncates_stores(self) -> bool {
        self.is_scalable() && self.extends_loads
    }

    /// Whether it sums products of bytes of one signedness, four to a lane.
    pub fn has_dot(self) -> bool {
        self.is_scalable() || matches!(self.target, Target::Dotprod | Target::I8mm)
    }

    /// Whether summing neighbouring lanes of this type into wider ones beats widening them first.
    pub fn adds_pairs(self, ty: Ty) -> bool {
        match self.target {
            Target::Sve => ty.bits() < 32,
            Target::Avx2 => ty != Ty::I32,
            _ => true,
        }
    }

    /// Whether multiplying lanes of this width into wider ones beats widening them first.
    pub fn has_widening_multiply(self, bits: u32) -> bool {
        if self.is_avx2() { bits == 32 } else { !self.extends_loads }
    }
}
