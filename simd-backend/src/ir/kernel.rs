//! A whole loop: its memory, its graph, and what it leaves behind.

use super::{Binary, BitStore, Compare, Graph, Op, Scatter, Ty, Value};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub usize);
    )*};
}

ids! {
    /// An index into [`Signature::params`].
    ParamId,
    /// An index into [`Signature::streams`].
    StreamId,
    /// An index into [`Signature::tables`].
    TableId,
    /// The name of an [`InnerLoop`](super::InnerLoop), unique in its kernel.
    LoopId,
}

/// The most iterations that a caller asks of a kernel that uses
/// [`Op::Iteration`] or has a [`Pick`]. Others take any count.
pub const MAX_COUNTED_TRIPS: u64 = (1 << 31) - (1 << 16);

/// The widest constant stride whose records can always be read whole. See [`Stream`].
pub const MAX_RECORD: i64 = 4;

/// The widest constant stride whose records can be read whole if its [`Gaps`] allow.
pub const MAX_WIDE_RECORD: i64 = 16;

/// The vector part of one loop. It becomes this function:
///
/// ```text
/// unsafe fn(count: usize, streams…, tables…, params…) -> (usize, reductions…, finals…, picks…)
/// ```
///
/// It runs the first iterations of `0..count`, as many as it likes, and returns how many. Those
/// have had all of their effects, and the others none. When it ran none, the other results mean
/// nothing.
///
/// Iterations are independent: a step may do the loads of many before the stores of any. The
/// reverse is not so, because a store may overwrite what an earlier iteration loads.
///
/// The starts of reductions, contests and [`Op::Previous`] read no memory.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// What the caller passes. Passes never change it.
    pub signature: Signature,
    /// What an iteration computes.
    pub graph: Graph,
    /// The kernel stops before the first iteration in which this holds, or sooner.
    pub exit: Option<Value>,
    /// No two of them write one element in one step, unless both have a stride of 1 or both of −1.
    /// Then the later iteration's is listed later.
    pub stores: Vec<Store>,
    /// Stores with masks, whose streams have a stride of 1 but move only where the mask holds.
    /// Nothing else writes there, and no load reads what they have written.
    pub appends: Vec<Store>,
    /// Writes to tables.
    pub scatters: Vec<Scatter>,
    /// Writes to bitmaps.
    pub bit_stores: Vec<BitStore>,
    /// Each gives one result.
    pub reductions: Vec<Reduction>,
    /// Each gives its value in the last iteration that ran.
    pub finals: Vec<Value>,
    /// With any, the lanes are within an iteration or a lag: see [`pack`](crate::pack::pack).
    pub recurrences: Vec<Recurrence>,
    /// Each gives a `u32` and then its payloads.
    pub picks: Vec<Pick>,
    /// A `u64`: iterations are independent only when they are fewer than this apart, so no step
    /// may have more lanes.
    pub window: Option<ParamId>,
    /// The usual `count`, where the source shows it. It guides the plan and promises nothing.
    pub expected_trips: Option<u64>,
    /// Whether LLVM is likely to know the count, as that of a block.
    pub has_constant_trips: bool,
    /// Whether it is likely to load an element that scalar code has just stored.
    pub follows_store: bool,
    /// How many positions the user's loop computes in 32 bits. They may wrap, so it checks each.
    pub narrow_positions: u64,
    /// The user's loop must get no remainder, for one because it would round differently. So it stops
    /// only at `count` or exactly at the exit.
    pub runs_to_end: bool,
    /// Whether it may still run no iteration at all, of a count that is too small.
    pub may_decline: bool,
    /// Whether a product that an inner loop adds to a float sum may be fused.
    pub may_fuse: bool,
}

/// A kernel's arguments after the count, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// Passed as `*const T`, or `*mut T` if writable.
    pub streams: Vec<Stream>,
    /// The element types of the tables, passed as `*const T`. Only a [`Scatter`] changes one.
    pub tables: Vec<Ty>,
    /// For some tables, the `u64` number of elements, all of which may be read.
    pub table_lengths: Vec<(TableId, ParamId)>,
    /// Scalars, passed by value.
    pub params: Vec<Ty>,
}

impl Signature {
    /// The parameter that holds a table's length, if there is one.
    pub fn table_length(&self, table: TableId) -> Option<ParamId> {
        self.table_lengths.iter().find(|(id, _)| *id == table).map(|&(_, length)| length)
    }
}

/// A position in memory that moves by the same number of elements in each iteration.
///
/// The caller proves every access of iterations `0..count` in bounds, whatever its mask. Offsets
/// are not negative. Where the stride is a constant `s` with `2 <= |s| <= MAX_RECORD`, the whole
/// record of `|s|` elements from `offset - offset % |s|` around each access may be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stream {
    /// Never `bool`.
    pub element: Ty,
    /// How far it moves in an iteration. Only loads use a stride of 0.
    pub stride: Stride,
    /// For each inner loop that moves it, an `i64` count of elements per round.
    pub inner_strides: Vec<(LoopId, ParamId)>,
    /// Whether a store uses it or the slice that it lies in. Memory that a store writes is read
    /// through no other streams.
    pub writable: bool,
    /// What may be done with the rest of a record.
    pub gaps: Gaps,
}

impl Stream {
    /// How many fields its records have, if they can be read whole.
    pub fn record_size(&self) -> Option<i64> {
        let Stride::Constant(stride) = self.stride else { return None };
        let most = if self.gaps == Gaps::Unknown { MAX_RECORD } else { MAX_WIDE_RECORD };
        stride.checked_abs().filter(|size| (2..=most).contains(size))
    }
}

/// The elements of a stream's records that the kernel does not access itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gaps {
    /// They may be out of bounds, if a record has more than [`MAX_RECORD`] fields.
    Unknown,
    /// They may be read.
    Readable,
    /// They may also be written with the values that they hold: they are initialised, the caller
    /// has the only access to them, and no other stream stores there.
    Rewritable,
}

/// A signed distance in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stride {
    /// Known now.
    Constant(i64),
    /// An `i64` that the caller passes.
    Dynamic(ParamId),
}

/// A write of one element in each iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Store {
    /// Where.
    pub stream: StreamId,
    /// Elements from the stream's position.
    pub offset: i64,
    /// What.
    pub value: Value,
    /// Where this is false, the element is not written, not even with its own value.
    pub mask: Option<Value>,
}

/// A value that an iteration leaves to a later one, which reads it as an [`Op::Earlier`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recurrence {
    /// The invariants that the first iterations read. Their number is the lag.
    pub firsts: Vec<Value>,
    /// Any formula, also of other recurrences.
    pub next: Value,
}

/// `total = start`, and then in each iteration `total = total ∘ input` for each input in turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reduction {
    /// The `∘`.
    pub op: Reduce,
    /// An invariant of the inputs' type.
    pub start: Value,
    /// A conditional input selects between its value and the identity.
    pub inputs: Vec<Value>,
    /// A float sum or product that must keep its order and stay unfused. In any other float sum,
    /// an input that is a product may be fused.
    pub ordered: bool,
}

/// The operator of a [`Reduction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduce {
    /// Sum. The float identity is −0.
    Add,
    /// Product.
    Mul,
    /// Conjunction of integers or `bool`s.
    And,
    /// Disjunction of integers or `bool`s.
    Or,
    /// Exclusive disjunction of integers or `bool`s.
    Xor,
    /// [`Binary::Min`](super::Binary::Min). The float identity is NaN.
    Min,
    /// [`Binary::Max`](super::Binary::Max). The float identity is NaN.
    Max,
    /// `if input < total { input } else { total }` of floats. Either zero may win a tie.
    Least,
    /// `if input > total { input } else { total }` of floats. Either zero may win a tie.
    Greatest,
    /// Sum of unsigned integers, clamped to the type.
    SaturatingAdd,
}

impl Reduce {
    /// The lane operation that it is, unless it is a comparison and a choice.
    pub fn binary(self) -> Option<Binary> {
        Some(match self {
            Self::Add => Binary::Add,
            Self::Mul => Binary::Mul,
            Self::And => Binary::And,
            Self::Or => Binary::Or,
            Self::Xor => Binary::Xor,
            Self::Min => Binary::Min,
            Self::Max => Binary::Max,
            Self::SaturatingAdd => Binary::SaturatingAdd,
            Self::Least | Self::Greatest => return None,
        })
    }

    /// Whether it is defined on this type.
    pub fn accepts(self, ty: Ty) -> bool {
        match self {
            Self::Add | Self::Mul | Self::Min | Self::Max => ty != Ty::Bool,
            Self::And | Self::Or | Self::Xor => !ty.is_float(),
            Self::Least | Self::Greatest => ty.is_float(),
            Self::SaturatingAdd => ty.is_integer() && !ty.is_signed(),
        }
    }

    /// `total ∘ input`, on the bits of lanes.
    pub fn eval(self, ty: Ty, total: u64, input: u64) -> u64 {
        let (low, high) = if self == Self::Least { (input, total) } else { (total, input) };
        match self.binary() {
            Some(op) => op.eval(ty, total, input),
            None if Compare::Lt.eval(ty, low, high) => input,
            None => total,
        }
    }

    /// The bits of the input that changes no total.
    pub fn identity(self, ty: Ty) -> u64 {
        match (self, ty.is_float()) {
            (Self::Add, true) => ty.float_bits(-0.0),
            (Self::Mul, true) => ty.float_bits(1.0),
            (Self::Min | Self::Max, true) => ty.float_bits(f64::NAN),
            (Self::Least, _) => ty.float_bits(f64::INFINITY),
            (Self::Greatest, _) => ty.float_bits(f64::NEG_INFINITY),
            (Self::Add | Self::Or | Self::Xor | Self::SaturatingAdd, _) => 0,
            (Self::Mul, _) => 1,
            (Self::And, _) => ty.mask(),
            (Self::Min, _) => ty.integer_bits(ty.max_value()),
            (Self::Max, _) => ty.integer_bits(ty.min_value()),
        }
    }
}

/// The last iteration that won a contest: argmin, argmax, or a variable's last assignment.
///
/// Its results are that iteration's number, or `u32::MAX` if none won, and then its payloads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pick {
    /// Iterations in which this is false take no part.
    pub mask: Option<Value>,
    /// With no contest, every iteration that takes part wins.
    pub contest: Option<Contest>,
    /// Values to report from the winner.
    pub payloads: Vec<Value>,
}

/// `if key beats best { best = key; this iteration wins }`. A NaN neither beats nor is beaten.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contest {
    /// A number.
    pub key: Value,
    /// The invariant first value of `best`.
    pub start: Value,
    /// Whether the greater key wins, or the lesser.
    pub greater_wins: bool,
    /// Whether an equal key wins too.
    pub tie_wins: bool,
}

impl Kernel {
    /// The values that have an effect or give a result.
    pub fn roots(&self) -> Vec<Value> {
        let mut effects = Self {
            exit: self.exit,
            stores: self.stores.clone(),
            appends: self.appends.clone(),
            scatters: self.scatters.clone(),
            bit_stores: self.bit_stores.clone(),
            reductions: self.reductions.clone(),
            finals: self.finals.clone(),
            recurrences: self.recurrences.clone(),
            picks: self.picks.clone(),
            ..Self::default()
        };
        effects.roots_mut().into_iter().map(|root| *root).collect()
    }

    /// The places that hold [`Kernel::roots`].
    pub fn roots_mut(&mut self) -> Vec<&mut Value> {
        let mut roots: Vec<&mut Value> = self.exit.iter_mut().collect();
        for store in self.stores.iter_mut().chain(&mut self.appends) {
            roots.push(&mut store.value);
            roots.extend(&mut store.mask);
        }
        roots.extend(self.scatters.iter_mut().flat_map(Scatter::operands_mut));
        roots.extend(self.bit_stores.iter_mut().map(|store| &mut store.changes));
        for reduction in &mut self.reductions {
            roots.push(&mut reduction.start);
            roots.extend(&mut reduction.inputs);
        }
        roots.extend(&mut self.finals);
        for recurrence in &mut self.recurrences {
            roots.extend(recurrence.firsts.iter_mut().chain([&mut recurrence.next]));
        }
        for pick in &mut self.picks {
            roots.extend(&mut pick.mask);
            roots.extend(pick.contest.iter_mut().flat_map(|c| [&mut c.key, &mut c.start]));
            roots.extend(&mut pick.payloads);
        }
        roots
    }

    /// Whether it writes at positions that depend on the data.
    pub fn places_by_data(&self) -> bool {
        !(self.appends.is_empty() && self.scatters.is_empty())
    }

    /// Whether it reads or writes words that have one bit for each iteration.
    pub fn has_bitmaps(&self) -> bool {
        let is_bit = |value| matches!(self.graph[value].op, Op::Bit(..) | Op::PlacedBit(..));
        !self.bit_stores.is_empty() || self.graph.values().any(is_bit)
    }

    /// Whether an iteration does anything but test the exit.
    pub fn has_effects(&self) -> bool {
        self.roots().len() > usize::from(self.exit.is_some())
    }

    /// The types of the results after the count of iterations.
    pub fn result_types(&self) -> Vec<Ty> {
        let mut types: Vec<Ty> = self.reductions.iter().map(|r| self.graph.ty(r.start)).collect();
        types.extend(self.finals.iter().map(|&value| self.graph.ty(value)));
        for pick in &self.picks {
            types.push(Ty::U32);
            types.extend(pick.payloads.iter().map(|&payload| self.graph.ty(payload)));
        }
        types
    }
}
