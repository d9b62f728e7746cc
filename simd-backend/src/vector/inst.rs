//! Operations on whole registers.

use super::{Access, Lanes, PieceInst, Reg, Rows};
use crate::ir::{Binary, Bitmap, Compare, ParamId, Reduce, SmallFloat, TableId, Unary};

/// The lower-numbered or the higher-numbered lanes of a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    /// The first half.
    Low,
    /// The second half.
    High,
}

/// How [`Inst::Permute`] moves lanes within each *block*: 16 bytes on a fixed-width target, and the
/// whole register on a scalable one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Permutation {
    /// This half of the lanes of both blocks, in alternation.
    Zip(Half),
    /// The even lanes of the first block and then of the second.
    Even,
    /// Likewise, the odd lanes.
    Odd,
    /// This many last lanes of the first block, and then the first lanes of the second, on
    /// fixed-width targets.
    Slide(u32),
    /// Any bytes of the two blocks, numbered from 0 to 31, on fixed-width targets.
    Bytes([u8; BLOCK_BYTES]),
}

impl Permutation {
    /// Which halves it takes, if it is one of the first block and then one of the second.
    pub fn halves(self) -> Option<[Half; 2]> {
        let Self::Bytes(sources) = self else { return None };
        let half = |block: usize| {
            let taken =
                sources[block * BLOCK_BYTES / 2..][..BLOCK_BYTES / 2].iter().map(|&at| at as usize);
            [Half::Low, Half::High].into_iter().find(|&half| {
                let first = block * BLOCK_BYTES + half as usize * BLOCK_BYTES / 2;
                taken.clone().eq(first..first + BLOCK_BYTES / 2)
            })
        };
        Some([half(0)?, half(1)?])
    }
}

/// The size of a block on a fixed-width target.
pub const BLOCK_BYTES: usize = 16;

/// The bits of some of a step's iterations, on fixed-width targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BitRange {
    /// The position of iteration 0's bit.
    pub first: ParamId,
    /// How far into the step they begin.
    pub from: Lanes,
    /// A power of two, up to 32.
    pub count: u32,
}

/// What defines a register. The register's own type is the result's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Inst {
    /// These bits in every lane; for a mask, 0 or 1.
    Const(u64),
    /// A parameter in every lane; a `bool` gives a mask.
    Param(ParamId),
    /// A copy, to start a register that is assigned later.
    Copy(Reg),
    /// `first, first + 1, …` in an integer type, wrapping.
    LaneNumbers(Lanes),
    /// This number of iterations in every integer lane, wrapping.
    LaneCount(Lanes),
    /// The mask of lanes whose iteration this step adds to those that are complete, where lane 0
    /// is this far into the step.
    Active(Lanes),
    /// A load with any stride, 0 and negative ones included. Integer lanes may be wider than the
    /// stream's elements, which extend by their own signedness.
    Load(Access),
    /// Records as they lie in memory. The stream's stride is their number of fields, so those of a
    /// block's iterations fill as many blocks, and this is the one of that number. A mask selects
    /// elements of it. Only scalable targets leave any out.
    LoadInterleaved(Access, u32),
    /// Neighbouring bytes at the start of each block, on fixed-width targets. The other bytes have
    /// any values.
    LoadRows(Rows),
    /// These bytes, which fill the register, on fixed-width targets.
    Pattern(Vec<u8>),
    /// Within each block, the bytes of the first register at the indices in the second, on
    /// fixed-width targets. An index is below 16, or else 128 and gives zero.
    ShuffleBytes(Reg, Reg),
    /// The lanes of two vectors, or on a scalable target of two masks, in another order.
    Permute(Permutation, Reg, Reg),
    /// [`Inst::Gather`] of several consecutive elements, which fill each `u32` or `u64` lane.
    GatherWords(TableId, Reg),
    /// A table's elements at the indices, whose lanes are as wide as the result's: 32 or 64 bits.
    /// Narrower integer elements extend by their own signedness, and `f32` elements at 64-bit
    /// indices give their bits in `u64` lanes. Every lane is in bounds.
    Gather(TableId, Reg),
    /// [`Inst::Gather`] from a table of known length that is held in registers, on fixed-width
    /// targets. The indices are as wide as the elements, and within this many blocks of 16 bytes:
    /// a power of two, up to 16 for bytes and up to 4 for wider elements.
    Lookup(TableId, u32, Reg),
    /// In the low bits of every `u32` lane, these bits of a bitmap. The others have any values.
    LoadBits(Bitmap, BitRange),
    /// In lane 0, a word with these bits from a mask of bytes, which has no other lanes set.
    /// Positions wrap within the word. The other lanes are zero.
    PackBits(BitRange, Reg),
    /// This many last lanes of the first register, and then the first lanes of the second. They
    /// are fewer than a register has, or on a scalable target at most those of 128 bits.
    ShiftIn(Reg, Reg, u32),
    /// This many last lanes, of at most 16 bytes in all, over and over, on fixed-width targets.
    Repeat(Reg, u32),
    /// The first register's lanes at the unsigned indices in the second, on scalable targets. An
    /// index past the last lane gives any value.
    Shuffle(Reg, Reg),
    /// In every lane, the last lane of the third register that the mask selects. If it selects
    /// none, the second register, whose lanes are all alike.
    LastWhere(Reg, Reg, Reg),
    /// In each lane, the nearest lane of `values` up to its own that `keeps` does not select, or
    /// else its lane of `carry`. It is for eight lanes of 32 bits, on AVX2.
    Hold {
        /// A mask.
        keeps: Reg,
        /// A vector.
        carry: Reg,
        /// A vector.
        values: Reg,
        /// Whether every lane looks as far as the last one.
        to_end: bool,
    },
    /// A lane operation on a vector, or `Not` on a mask.
    Unary(Unary, Reg),
    /// A lane operation on vectors, or `And`, `Or` or `Xor` on masks. Integer `Div` has lanes of
    /// 32 or 64 bits.
    Binary(Binary, Reg, Reg),
    /// `Shl`, `Shr` or `RoundingShr` by a constant in `1..bits`.
    ShiftBy(Binary, Reg, u32),
    /// The mask of a comparison.
    Compare(Compare, Reg, Reg),
    /// `a * b + c`: rounded once for floats, wrapping for integers.
    MulAdd(Reg, Reg, Reg),
    /// `if mask { a } else { b }`, of vectors.
    Select(Reg, Reg, Reg),
    /// `if a < b { a } else { b }` of floats, on AVX2.
    Lesser(Reg, Reg),
    /// `if a > b { a } else { b }` of floats, on AVX2.
    Greater(Reg, Reg),
    /// Integer lanes of all ones where a mask of the same width is set, and of zero elsewhere.
    MaskBits(Reg),
    /// The mask of the lanes before a mask's first set lane, or of all, on scalable targets.
    Before(Reg),
    /// The same bits as another vector type, of any lane width.
    Bitcast(Reg),
    /// Rust's `as` between a float and an integer of the same width.
    Convert(Reg),
    /// [`Inst::Convert`] to an integer after `Floor`, `Ceil`, `Round` or `RoundEven`, on NEON.
    RoundedConvert(Unary, Reg),
    /// Half of the exact sum of integers of up to 32 bits, rounded down, on NEON and SVE2.
    HalvingAdd(Reg, Reg),
    /// The exact product of `i16` or `i32` lanes, shifted right by 15 or 31 bits and saturated, on
    /// NEON and SVE2.
    FixedPointMul {
        /// A factor.
        a: Reg,
        /// The other factor.
        b: Reg,
        /// Whether the shift rounds.
        rounds: bool,
    },
    /// [`Inst::Convert`] from `f32` to `i32` of lanes that are known to fit, on AVX2.
    ConvertInRange(Reg),
    /// Half of the lanes at twice the width: an integer by its own signedness, `f32`, or a mask.
    Widen(Half, Reg),
    /// The lanes of both registers at half the width: integers truncate, `f64` rounds, or masks.
    Narrow(Reg, Reg),
    /// As [`Inst::Narrow`], but integers are clamped to the result's range.
    SaturatingNarrow(Reg, Reg),
    /// The exact products of half of the integer lanes of two registers of one type.
    WideningMul(Half, Reg, Reg),
    /// Half of the `f16` bit patterns of a `u16` register, as `f32`.
    DecodeF16(Half, Reg),
    /// Two `f32` registers rounded to `f16`, as `u16` bit patterns.
    EncodeF16(Reg, Reg),
    /// An accumulator with narrow lanes added in. Each of its lanes takes equally many terms, and
    /// the same ones for the same types, but which is unspecified. Integers stay within their block.
    Accumulate(Reg, Terms),
    /// See [`PieceInst`].
    Piece(PieceInst),
    /// All lanes combined in any order, in every lane. `Least` and `Greatest` are only for AVX2,
    /// and for lanes of which all or none are NaN.
    Reduce(Reduce, Reg),
}

/// What [`Inst::Accumulate`] adds. The planner asks a target only for those that it does well.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Terms {
    /// The integer lanes of a narrower register.
    Sum(Reg),
    /// The exact products of the integer lanes of two narrower registers. On AVX2, `u8` by `i8`
    /// into `i16` is asked for only where any two products sum to an `i16`.
    Products(Reg, Reg),
    /// The absolute differences of the lanes of two `u8` registers.
    AbsDiffs(Reg, Reg),
    /// The products of the raw small floats of two registers, times `2^-downscale`, into `f32`.
    SmallFloatProducts {
        /// The two factors.
        factors: [(SmallFloat, Reg); 2],
        /// Only FP8 has a scale.
        downscale: u8,
        /// A register of `lanes` small floats takes several instructions; this is one of them, so
        /// that each can have an accumulator of its own. It is below 2 for 16 bits and 4 for FP8.
        part: u8,
    },
}
