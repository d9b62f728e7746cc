//! The operation set. Integer arithmetic wraps, and float arithmetic is IEEE 754's, unfused.

use super::{
    Bitmap, Elements, LoopId, PIECE_BYTES, ParamId, Piece, Scan, SmallFloat, StreamId, TableId,
    Value,
};

/// An operation on one lane, whose result has the operand's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// Negation of an integer or a float.
    Neg,
    /// Complement of an integer or a `bool`.
    Not,
    /// Magnitude of a signed integer or a float.
    Abs,
    /// Square root.
    Sqrt,
    /// Rounds down.
    Floor,
    /// Rounds up.
    Ceil,
    /// Rounds towards zero.
    Trunc,
    /// Rounds to nearest, ties away from zero.
    Round,
    /// Rounds to nearest, ties to even.
    RoundEven,
    /// The number of set bits.
    CountOnes,
    /// The number of leading zero bits.
    LeadingZeros,
    /// The bytes of an integer of 16 bits or more, in reverse.
    SwapBytes,
}

/// An operation on two lanes of one type, whose result has that type too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// Sum.
    Add,
    /// Difference.
    Sub,
    /// Product.
    Mul,
    /// Quotient. For integers, a zero divisor or an overflow gives any value and does not trap.
    Div,
    /// Conjunction of integers or `bool`s.
    And,
    /// Disjunction of integers or `bool`s.
    Or,
    /// Exclusive disjunction of integers or `bool`s.
    Xor,
    /// Left shift. An amount outside `0..bits` gives any value.
    Shl,
    /// Right shift, arithmetic for signed types. An amount outside `0..bits` gives any value.
    Shr,
    /// The lesser. For floats a NaN loses to a number, and either zero may win a tie.
    Min,
    /// The greater. For floats a NaN loses to a number, and either zero may win a tie.
    Max,
    /// The first float's magnitude with the second's sign.
    CopySign,
    /// Integer sum, clamped to the type.
    SaturatingAdd,
    /// Integer difference, clamped to the type.
    SaturatingSub,
    /// `|a - b|` of integers, whose bits are to be read as unsigned.
    AbsDiff,
    /// The upper half of the double-width integer product.
    MulHigh,
    /// `(a + b + 1) >> 1` of integers, without overflow.
    RoundingAverage,
    /// `(a + (1 << (b - 1))) >> b` without overflow, where `b` is a constant in `1..bits`.
    RoundingShr,
}

impl Binary {
    /// Whether its operands may change places.
    pub fn commutes(self) -> bool {
        use Binary::*;
        !matches!(self, Sub | Div | Shl | Shr | CopySign | SaturatingSub | RoundingShr)
    }
}

/// A comparison of two numbers of one type. Only `Ne` holds for NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// `<`
    Lt,
    /// `<=`
    Le,
}

/// An elementary function of floats, kept within a stated error bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "they are named after the methods of `f32`")]
pub enum Math {
    Exp,
    Exp2,
    ExpM1,
    Ln,
    Log2,
    Log10,
    Ln1p,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Erf,
    Cbrt,
    Powf,
    Atan2,
    Hypot,
}

impl Math {
    /// How many arguments it takes.
    pub fn arity(self) -> usize {
        if matches!(self, Self::Powf | Self::Atan2 | Self::Hypot) { 2 } else { 1 }
    }
}

/// What a node computes. The node's own type is the result's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A constant, as zero-extended bits.
    Const(u64),
    /// A scalar that the caller passes, the same in every iteration.
    Param(ParamId),
    /// The number of this iteration, from 0, as a `u32`. See [`MAX_COUNTED_TRIPS`](super::MAX_COUNTED_TRIPS).
    Iteration,
    /// The element at this offset from the stream's position, before any store of this iteration.
    Load(StreamId, i64),
    /// The table's element at an index that is in bounds on every lane, whatever the inputs.
    /// The index is a `u64`, or a `u32` below 2³¹.
    ///
    /// As a `u32` or `u64` that is wider than the elements, it has the bytes of several, from a
    /// `u32` index on. All of those are in bounds, and within the table's first 2³¹ bytes.
    Gather(TableId, Value),
    /// The iteration's bit in a bitmap, where the parameter is the position of iteration 0's.
    Bit(Bitmap, ParamId),
    /// A word of 32 or 64 bits that has a `bool` as the iteration's bit, likewise, and no other.
    /// Positions wrap. It is only ever an input of a sum or a disjunction.
    PlacedBit(Value, ParamId),
    /// `value` as the iteration before computed it; in iteration 0, the invariant `first`.
    Previous {
        /// The value that is carried over.
        value: Value,
        /// What stands in for it at the start.
        first: Value,
    },
    /// What the kernel's [`Recurrence`](super::Recurrence) of this number hands to this iteration.
    Earlier(usize),
    /// A number that passes from iteration to iteration, as this one leaves it.
    Scan(Box<Scan>),
    /// See [`Unary`].
    Unary(Unary, Value),
    /// See [`Binary`].
    Binary(Binary, Value, Value),
    /// See [`Compare`].
    Compare(Compare, Value, Value),
    /// `a * b + c` of floats, rounded once.
    MulAdd(Value, Value, Value),
    /// `if a { b } else { c }`, of any type.
    Select(Value, Value, Value),
    /// Rust's `as`, between numbers or from `bool` to an integer.
    Cast(Value),
    /// An `f32` truncated to an `i32`, or `i32::MIN` if it is NaN or does not fit. That is x86's
    /// own conversion, and only legalising for AVX2 makes it.
    CastOrMin(Value),
    /// An integer clamped to the range of a narrower integer type.
    SaturatingCast(Value),
    /// The same bits as another type of the same width.
    Bitcast(Value),
    /// The `f32` that the raw bits of a small float stand for. As in `float8`, every NaN of 8 bits
    /// gives one positive NaN.
    Decode(SmallFloat, Value),
    /// The raw bits of the small float that its crate's `from_f32` gives.
    Encode(SmallFloat, Value),
    /// See [`Math`].
    Math(Math, Vec<Value>),
    /// See [`Piece`].
    Piece(Box<Piece>),
    /// A constant `u8` for each element of a [`Piece`].
    Pattern([u8; PIECE_BYTES]),
    /// A *block sum*: the `i32` sum of all elements of these values.
    Across(Vec<Elements>),
    /// A loop within the iteration. It has no value of its own, and its type is `bool`.
    Loop(Box<InnerLoop>),
    /// How many rounds of an inner loop are complete, as a `u32`. Only that loop may use it.
    LoopCounter(LoopId),
    /// An inner loop's carried value at the top of a round. Only that loop may use it.
    LoopCarried(LoopId, usize),
    /// A carried value of an [`Op::Loop`], after the loop.
    LoopResult(Value, usize),
}

/// A loop that every lane runs for itself:
/// `for _ in 0..trips { if !proceed { break } carried = next }`.
///
/// Its body is the nodes that depend on its counter or carried values, or that load from a stream
/// that it moves. Loops nest when one's body holds the other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InnerLoop {
    /// Its name.
    pub id: LoopId,
    /// A `u64` bound on the rounds, below 2³¹, which all lanes share.
    pub trips: Option<ParamId>,
    /// Whether this lane runs the round. It ends on every lane below the trip count.
    pub proceed: Option<Value>,
    /// The values that pass from round to round.
    pub carried: Vec<Carried>,
}

/// One value that an [`InnerLoop`] passes from round to round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Carried {
    /// Its value before the first round.
    pub start: Value,
    /// Its value after a round.
    pub next: Value,
}

impl Op {
    /// The same operation on other operands.
    pub fn map_operands(&self, mut map: impl FnMut(Value) -> Value) -> Self {
        let mut op = self.clone();
        let mut replace = |value: &mut Value| *value = map(*value);
        match &mut op {
            Self::Const(_)
            | Self::Param(_)
            | Self::Iteration
            | Self::Earlier(_)
            | Self::Load(..)
            | Self::Bit(..)
            | Self::Piece(_)
            | Self::Pattern(_)
            | Self::LoopCounter(_)
            | Self::LoopCarried(..) => {}
            Self::Gather(_, a)
            | Self::PlacedBit(a, _)
            | Self::Unary(_, a)
            | Self::Cast(a)
            | Self::CastOrMin(a)
            | Self::SaturatingCast(a)
            | Self::Bitcast(a)
            | Self::Decode(_, a)
            | Self::Encode(_, a)
            | Self::LoopResult(a, _) => replace(a),
            Self::Previous { value: a, first: b }
            | Self::Binary(_, a, b)
            | Self::Compare(_, a, b) => [a, b].into_iter().for_each(replace),
            Self::MulAdd(a, b, c) | Self::Select(a, b, c) => {
                [a, b, c].into_iter().for_each(replace)
            }
            Self::Scan(scan) => scan.operands_mut().into_iter().for_each(replace),
            Self::Math(_, arguments) => arguments.iter_mut().for_each(replace),
            Self::Across(inputs) => inputs.iter_mut().map(|it| &mut it.value).for_each(replace),
            Self::Loop(inner) => {
                let carried = inner.carried.iter_mut().flat_map(|c| [&mut c.start, &mut c.next]);
                carried.chain(&mut inner.proceed).for_each(replace);
            }
        }
        op
    }

    /// Whether it reads no value.
    pub fn is_leaf(&self) -> bool {
        use Op::*;
        matches!(
            self,
            Const(_)
                | Param(_)
                | Iteration
                | Earlier(_)
                | Load(..)
                | Bit(..)
                | Piece(_)
                | Pattern(_)
                | LoopCounter(_)
                | LoopCarried(..)
        )
    }

    /// The values that it reads.
    pub fn operands(&self) -> Vec<Value> {
        let mut operands = Vec::new();
        self.map_operands(|value| {
            operands.push(value);
            value
        });
        operands
    }
}
