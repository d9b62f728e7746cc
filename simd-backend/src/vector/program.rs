//! The shape of a planned kernel.

use std::cmp::Reverse;

use super::{BitRange, Inst};
use crate::ir::{LoopId, ParamId, Reduce, Scatter, Signature, StreamId, TableId, Ty};
use crate::target::Target;

/// A register of the program, and an index into [`Program::registers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub usize);

/// What a register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegTy {
    /// A full vector of numbers; never of `bool`.
    Vector(Ty),
    /// One truth value for each lane of a vector whose lanes have this many bits.
    Mask(u32),
}

/// A number of iterations. On a scalable target it is the number at a vector length of 128 bits,
/// and grows in proportion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lanes(pub u32);

/// A [`Kernel`](crate::ir::Kernel) planned for one target.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// The target whose instructions it may use.
    pub target: Target,
    /// The kernel's arguments.
    pub signature: Signature,
    /// The type of each register.
    pub registers: Vec<RegTy>,
    /// A stage whose step has more lanes than this `u64` is skipped. On a scalable target, a
    /// predicated stage runs too if the count is no more than it.
    pub window: Option<ParamId>,
    /// If the lanes are within an iteration, how many each has.
    pub fields: Option<u32>,
    /// Runs first. Its registers are visible everywhere after it.
    pub setup: Vec<Stmt>,
    /// Each takes up where the one before stopped. Their registers are their own.
    pub stages: Vec<Stage>,
    /// Runs last.
    pub finish: Vec<Stmt>,
    /// The kernel's results: lane 0 of each register. A `bool` is a `u8` lane of 0 or 1.
    pub results: Vec<(Reg, Ty)>,
}

/// One loop over the iterations.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    /// How many iterations one pass through the body covers.
    pub step: Lanes,
    /// When the body runs.
    pub kind: StageKind,
    /// Runs before the first step, and not at all if the count or the window allows none. Its
    /// registers are visible in `body` and `leave`.
    pub enter: Vec<Stmt>,
    /// One step.
    pub body: Vec<Stmt>,
    /// Runs after the last step if `enter` ran, also when [`Stmt::Leave`] ended the stage.
    pub leave: Vec<Stmt>,
}

/// When a [`Stage`] runs its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StageKind {
    /// While a whole step remains.
    Whole,
    /// While any iteration remains. The last step may be short: the body masks its memory accesses
    /// and updates with [`Inst::Active`]. A fixed-width target has it only for consecutive
    /// elements of a width that it can mask.
    Predicated,
    /// While any iteration remains, on fixed-width targets, provided that the count is at least
    /// one step. A last step that would be short moves back to end at the count, and so repeats
    /// some iterations. [`Inst::Active`] masks those out of updates that must happen once.
    Overlapping,
    /// At most once, before all other stages, on fixed-width targets. Of its step only the
    /// iterations before the [`Alignment`] count and are [`Inst::Active`]; the others run again.
    Aligning(Alignment),
}

/// The first iteration whose element in a stream starts at a multiple of the register's size.
/// Accesses that straddle cache lines take twice as long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alignment {
    /// It has a stride of 1, and a step covers at least a register of it.
    pub stream: StreamId,
    /// Elements from the stream's position.
    pub offset: i64,
    /// The stage is skipped for any smaller count. It is at least a step.
    pub least_count: u32,
}

impl Program {
    /// The stage that runs most iterations of a long loop.
    pub fn main_stage(&self) -> &Stage {
        let is_main = |stage: &&Stage| !matches!(stage.kind, StageKind::Aligning(_));
        self.stages
            .iter()
            .filter(is_main)
            .min_by_key(|stage| Reverse(stage.step))
            .expect("a program has a loop")
    }
}

/// Where a register's lanes lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The stream, whose stride spaces the lanes.
    pub stream: StreamId,
    /// Elements from the stream's position.
    pub offset: i64,
    /// The iteration of lane 0, counted from the step's first.
    pub first: Lanes,
    /// Which lanes touch memory.
    pub extent: Extent,
}

/// Which lanes of an [`Access`] touch memory. A load gives any value in the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    /// Every lane.
    All,
    /// This many leading lanes, a power of two, on fixed-width targets.
    Leading(u32),
    /// Those that a mask selects. A fixed-width target masks loads only in a predicated stage.
    Masked(Reg),
}

/// A byte of a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// Counted from the step's first.
    pub iteration: u32,
    /// Counted from the stream's position in that iteration.
    pub byte: i64,
}

/// What [`Inst::LoadRows`] reads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rows {
    /// Where.
    pub stream: StreamId,
    /// The start of the row for each of the first blocks.
    pub places: Vec<Place>,
    /// The length of each, which fits a block.
    pub bytes: u32,
}

/// One step of a program.
#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    /// Defines a register.
    Let(Reg, Inst),
    /// Gives a register that is already defined the value of another.
    Assign(Reg, Reg),
    /// Loads whole records of 2 to 4 elements, one field into each register. The stream's stride
    /// is the number of fields, or its negation.
    LoadRecords(Vec<Reg>, Access),
    /// Stores a register, with any stride. On scalable targets its integer lanes may be wider than
    /// the stream's elements, and are truncated.
    Store(Access, Reg),
    /// The inverse of [`Stmt::LoadRecords`].
    StoreRecords(Access, Vec<Reg>),
    /// The inverse of [`Inst::LoadInterleaved`].
    StoreInterleaved(Access, u32, Reg),
    /// Stores neighbouring bytes of a register, on fixed-width targets.
    StoreRow {
        /// Where.
        stream: StreamId,
        /// Where the first goes.
        place: Place,
        /// How many.
        bytes: u32,
        /// The first, a multiple of the greatest power of two in `bytes`.
        start: u32,
        /// The register.
        value: Reg,
    },
    /// Stores the lanes that the access's mask selects, after those that its stream has taken so
    /// far. On scalable targets they have 32 or 64 bits, and may be truncated.
    Append(Access, Reg),
    /// A [`BitStore`](crate::ir::BitStore), on fixed-width targets.
    StoreBits {
        /// Where.
        table: TableId,
        /// How the bits change.
        op: Reduce,
        /// Which may.
        range: BitRange,
        /// Which do, in lanes of bytes. It has no other lanes set.
        mask: Reg,
    },
    /// For each lane in order, each of these writes to one table. All their lanes have 32 bits, or
    /// all 64, and a value's may be truncated.
    Scatter(Vec<Scatter<Reg>>),
    /// Ends the stage, with this step not counted, if any lane of the masks is set.
    Leave {
        /// Masks of one width.
        masks: Vec<Reg>,
        /// The masks cover the step's iterations in order, and those before the first set lane
        /// have had all of their effects. So they count, and no later stage runs.
        exact: bool,
    },
    /// For each lane in order, and each input in turn: lane 0 of `total` becomes `total ∘ input`.
    FoldInOrder {
        /// Float addition or multiplication.
        op: Reduce,
        /// A register that is already defined. Its other lanes mean nothing.
        total: Reg,
        /// Registers of the same type.
        inputs: Vec<Reg>,
    },
    /// An inner loop. Registers that its body defines are not visible after it.
    Loop {
        /// Streams with an inner stride for this name move in each round, and move back after.
        id: LoopId,
        /// A `u64` bound on the rounds, which may be 0.
        trips: Option<ParamId>,
        /// Whether its first [`Stmt::BreakIfNone`] almost always ends it, so that the rest is cold.
        rare: bool,
        /// One round.
        body: Vec<Stmt>,
    },
    /// Ends the innermost [`Stmt::Loop`] if no lane of these masks, all of one width, is set.
    BreakIfNone(Vec<Reg>),
}
