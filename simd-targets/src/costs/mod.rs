//! What each kind of instruction costs on some cores.

mod arm;
mod x86;

pub use arm::CoreKind;
pub(crate) use arm::NEOVERSE;
pub(crate) use x86::{WIDE_X86, X86};

/// A kind of instruction. It works on vectors unless its name says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Integer addition, comparison, minimum or logic.
    Simple,
    /// A choice of lanes by a mask.
    Blend,
    /// A shift, or a widening, narrowing or pairwise addition that the shifter does.
    Shift,
    /// A product of integer lanes whose factors have up to 16 bits, or a widening one.
    Multiply,
    /// The low half of a product of 32-bit lanes.
    Multiply32,
    /// SVE's integer product and sum.
    MultiplyAdd,
    /// A dot product of bytes.
    Dot,
    /// Float addition, comparison or minimum, of vectors or scalars.
    FloatAdd,
    /// A float product, fused or not, of vectors or scalars.
    FloatMultiply,
    /// A rounding or a conversion of 64-bit lanes or of a scalar.
    Convert64,
    /// The same, of narrower lanes.
    Convert32,
    /// A division or a square root of `f32` lanes.
    DivideF32,
    /// A division or a square root of `f64` lanes.
    DivideF64,
    /// A division of 32-bit integer lanes.
    Divide32,
    /// A division of 64-bit integer lanes.
    Divide64,
    /// A fixed permutation within 128 bits, or the insertion of a lane.
    Shuffle,
    /// A permutation by indices, or across blocks of 128 bits.
    Permute,
    /// SVE's permutation by a predicate.
    Compact,
    /// A move to a scalar register.
    Extract,
    /// A load.
    Load,
    /// A store.
    Store,
    /// SVE's load of records.
    LoadFields {
        /// From 2 to 4.
        fields: u8,
        /// Whether they have fewer than 32 bits.
        is_narrow: bool,
    },
    /// SVE's store of records.
    StoreFields {
        /// From 2 to 4.
        fields: u8,
        /// Whether they have fewer than 32 bits.
        is_narrow: bool,
    },
    /// SVE's gather of bytes, into 32-bit lanes.
    ByteGather,
    /// Its gather of wider elements, into 32-bit lanes.
    Gather32,
    /// Its gather into 64-bit lanes.
    Gather64,
    /// Its scatter of 32-bit lanes.
    Scatter32,
    /// Its scatter of 64-bit lanes.
    Scatter64,
    /// An integer comparison that sets a predicate.
    CompareToPredicate,
    /// A float comparison that sets a predicate.
    FloatCompareToPredicate,
    /// Logic on predicates.
    PredicateLogic,
    /// A permutation of predicates.
    PredicatePermute,
    /// Scalar addition, logic, shift or choice.
    ScalarSimple,
    /// A scalar integer product.
    ScalarMultiply,
    /// A scalar integer division.
    ScalarDivide,
    /// A scalar division or square root of a float.
    ScalarFloatDivide,
    /// A scalar store.
    ScalarStore,
    /// A comparison and a branch that is predicted.
    Branch,
}

/// A group of pipelines. A core says which groups overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Any vector pipeline.
    Vector,
    /// Those that multiply and convert.
    Multiplier,
    /// Those that shift.
    Shifter,
    /// Those that permute lanes and move them to memory or to scalars.
    Permuter,
    /// The one that sets predicates from vectors.
    Comparator,
    /// Those that combine predicates.
    Predicate,
    /// Those that load.
    Loader,
    /// Those that store.
    Storer,
    /// Any integer pipeline.
    Scalar,
    /// Those that multiply scalars.
    ScalarMultiplier,
    /// Those that branch.
    Brancher,
    /// The cycles for which a divider is blocked. They issue nothing.
    Divider,
}

impl Unit {
    /// How many there are.
    pub const COUNT: usize = Self::Divider as usize + 1;
}

/// The pipelines of a typical core.
#[derive(Debug)]
pub struct Core {
    /// How many micro-operations it issues in a cycle.
    pub width: u64,
    /// Groups of units, and how many micro-operations each runs in a cycle.
    pub throughputs: &'static [(&'static [Unit], u64)],
    /// The micro-operations of an instruction.
    pub uses: fn(Operation) -> &'static [(Unit, u64)],
    /// The cycles until an instruction's result is ready.
    pub latency: fn(Operation) -> u64,
    /// How many micro-operations can wait for their operands while later ones run.
    pub window: u64,
}

impl Core {
    /// The thousandths of a cycle for which an instruction keeps its busiest pipelines.
    pub fn occupancy(&self, operation: Operation) -> u64 {
        let time = |&(units, rate): &(&[Unit], u64)| {
            let own = (self.uses)(operation).iter().filter(|(unit, _)| units.contains(unit));
            own.map(|(_, count)| 1000 * count).sum::<u64>() / rate
        };
        self.throughputs.iter().map(time).max().unwrap_or(0)
    }
}
