//! The expression for each instruction.

use std::fmt::{Display, Write};

use super::facts::Order;
use super::{Name, Printer};
use crate::ir::{Binary, Compare, Reduce, SmallFloat, Ty, Unary};
use crate::target::Capability;
use crate::vector::{BLOCK_BYTES, Half, Inst, Permutation, Reg, RegTy, StageKind, Terms};

/// `_V::name::<generics>(registers)`.
macro_rules! call {
    ($name:expr, [$($generic:expr),*], $($reg:expr),+) => {
        call($name, &[$(&$generic),*], &[$($reg),+])
    };
}

impl Printer<'_> {
    /// The value that `inst` gives to `reg`.
    pub(super) fn value(&self, reg: Reg, inst: &Inst) -> String {
        let ty = self.ty(reg);
        let is_mask = matches!(self.program.registers[reg.0], RegTy::Mask(_));
        match *inst {
            Inst::Const(bits) if is_mask => constant(ty, bits.wrapping_neg()),
            Inst::Const(bits) => constant(ty, bits),
            Inst::Param(id) if is_mask => format!("_V::splat(-({} as {ty}))", Name(id)),
            Inst::Param(id) => format!("_V::splat({})", Name(id)),
            Inst::Copy(a) | Inst::MaskBits(a) | Inst::Bitcast(a) => Name(a).to_string(),
            Inst::LaneNumbers(first) => format!("_V::lane_numbers::<{ty}>({})", first.0),
            Inst::LaneCount(count) => constant(ty, count.0.into()),
            Inst::Active(first) => {
                let leading = |count| {
                    format!("_V::leading_mask::<{ty}>({count}.saturating_sub({}))", first.0)
                };
                match self.stage {
                    StageKind::Whole | StageKind::Predicated => leading("(count - _at)"),
                    StageKind::Overlapping => format!("_V::not({})", leading("(_done - _at)")),
                    StageKind::Aligning(_) => leading("_lead"),
                }
            }
            Inst::Load(ref access) => self.load(reg, access),
            Inst::Gather(table, indices) => {
                let element = self.program.signature.tables[table.0];
                format!("_V::gather::<{element}, {ty}>(_t{}, {})", table.0, Name(indices))
            }
            Inst::GatherWords(table, indices) => {
                format!("_V::gather_as::<_, {ty}, {ty}>(_t{}, {})", table.0, Name(indices))
            }
            Inst::LoadInterleaved(ref access, block) => {
                format!("_V::load_spaced({})", self.interleaved_place(access, block))
            }
            Inst::LoadRows(ref rows) => self.load_rows(rows),
            Inst::Pattern(ref bytes) => format!("_V::load::<u8>((&{bytes:?}).as_ptr(), 0)"),
            Inst::ShuffleBytes(a, indices) => call!("shuffle", [], a, indices),
            Inst::Piece(inst) => self.piece(inst),
            Inst::Permute(permutation, a, b) => permute(ty, permutation, a, b),
            Inst::Lookup(table, blocks, indices) => {
                let table = format!("&_t{}_{blocks}", table.0);
                format!("_V::look_up::<{ty}, {blocks}>({table}, {})", Name(indices))
            }
            Inst::ShiftIn(a, b, 1) => call!("shift_in", [ty], a, b),
            Inst::ShiftIn(a, b, count) => self.shift_in(a, b, (count * ty.bytes()) as usize),
            Inst::LoadBits(bitmap, range) => self.load_bits(bitmap, range),
            Inst::PackBits(range, mask) => self.pack_bits(ty, range, mask),
            Inst::Hold { keeps, carry, values, to_end } => {
                call!("hold", [to_end], keeps, carry, values)
            }
            Inst::Repeat(a, count) => call!("repeat_last", [ty, count], a),
            Inst::LastWhere(mask, otherwise, a) => {
                let [mask, otherwise, a] = [mask, otherwise, a].map(Name);
                format!("last_where::<_V, {ty}>({mask}, {otherwise}, {a})")
            }
            Inst::Unary(Unary::Not, a) => call!("not", [], a),
            Inst::Unary(Unary::SwapBytes, a) => format!("swap_bytes::<_V, {ty}>({})", Name(a)),
            Inst::Unary(op, a) => call!(unary(op), [ty], a),
            Inst::Binary(op @ (Binary::And | Binary::Or | Binary::Xor), a, b) => {
                call!(binary(op), [], a, b)
            }
            Inst::Binary(Binary::RoundingShr, a, b) => {
                let amount = call!("first", [ty], b);
                format!("_V::rounding_shr_by::<{ty}>({}, {amount} as u32)", Name(a))
            }
            Inst::Binary(Binary::MulHigh, a, b)
                if matches!(self.facts[b.0].inst, Some(Inst::Pattern(_)))
                    && ty == Ty::U16
                    && self.program.target.has(Capability::PairwiseDot) =>
            {
                call!("mul_high_exactly", [], a, b)
            }
            Inst::Binary(op, a, b) => call!(binary(op), [ty], a, b),
            Inst::ShiftBy(op, a, amount) => {
                format!("_V::{}_by::<{ty}>({}, {amount})", binary(op), Name(a))
            }
            Inst::Compare(op, a, b) => call!(compare(op), [self.ty(a)], a, b),
            Inst::MulAdd(a, b, c) => call!("mul_add", [ty], a, b, c),
            Inst::Select(mask, a, b) => match self.float_limit(mask, a, b) {
                Some(name) => call!(name, [ty], a, b),
                None => call!("select", [ty], mask, a, b),
            },
            Inst::Lesser(a, b) => call!("lesser", [ty], a, b),
            Inst::Greater(a, b) => call!("greater", [ty], a, b),
            Inst::Before(_) | Inst::Shuffle(..) => {
                unreachable!("only scalable targets have {inst:?}")
            }
            Inst::Convert(a) if ty.is_float() => call!("to_float", [self.ty(a)], a),
            Inst::Convert(a) => call!("to_integer", [ty], a),
            Inst::RoundedConvert(op, a) => call!(&format!("{}_to_integer", unary(op)), [ty], a),
            Inst::HalvingAdd(a, b) => call!("halving_add", [ty], a, b),
            Inst::FixedPointMul { a, b, rounds } => call!("fixed_point_mul", [ty, rounds], a, b),
            Inst::ConvertInRange(a) => call!("to_i32_or_min", [], a),
            Inst::Widen(half, a) => self.resize(reg, "widen", &[&self.ty(a), &is_high(half)], &[a]),
            Inst::WideningMul(half, a, b) => {
                self.resize(reg, "widening_mul", &[&self.ty(a), &is_high(half)], &[a, b])
            }
            Inst::Narrow(a, b) if is_mask => {
                self.resize(reg, "narrow_mask", &[&self.ty(a)], &[a, b])
            }
            Inst::Narrow(a, b) => self
                .shift_and_narrow(a, b)
                .unwrap_or_else(|| self.resize(reg, "narrow", &[&self.ty(a)], &[a, b])),
            Inst::SaturatingNarrow(a, b) => {
                self.resize(reg, "saturating_narrow", &[&self.ty(a), &ty], &[a, b])
            }
            Inst::DecodeF16(half, a) => call!("decode_f16", [is_high(half)], a),
            Inst::EncodeF16(a, b) => call!("encode_f16", [], a, b),
            Inst::Accumulate(total, terms) => self.accumulate(total, terms),
            Inst::Reduce(op, a) => call!("reduce", [ty, operator(op)], a),
        }
    }

    fn shift_in(&self, a: Reg, b: Reg, bytes: usize) -> String {
        let by_blocks = |count: usize| match count {
            0 => Name(b).to_string(),
            _ => call!("straddle", [count], a, b),
        };
        match (bytes / BLOCK_BYTES, bytes % BLOCK_BYTES) {
            (blocks, 0) => by_blocks(blocks),
            (blocks, rest) => slide(by_blocks(blocks + 1), by_blocks(blocks), rest),
        }
    }

    /// An instruction that changes the width of lanes.
    fn resize(&self, reg: Reg, name: &str, generics: &[&dyn Display], regs: &[Reg]) -> String {
        let in_blocks = || call(&format!("{name}_blocks"), generics, regs);
        let facts = self.facts[reg.0];
        match facts.order {
            Order::Blocks => in_blocks(),
            Order::BlocksThenSort => format!("_V::sort_eighths({})", in_blocks()),
            Order::Natural if facts.is_resized_again && !self.program.target.has_blocks() => {
                format!("_V::opaque({})", call(name, generics, regs))
            }
            Order::Natural => call(name, generics, regs),
        }
    }

    /// NEON's narrowing of two registers that are shifted alike. A plain shift by half of the
    /// width is cheaper still as a shuffle, which LLVM finds.
    fn shift_and_narrow(&self, a: Reg, b: Reg) -> Option<String> {
        let shift = |reg: Reg| match self.facts[reg.0].inst {
            Some(&Inst::ShiftBy(op, source, amount)) if !self.facts[source.0].role.is_assigned => {
                Some(((op, amount), source))
            }
            _ => None,
        };
        let (ty, (first, a), (second, b)) = (self.ty(a), shift(a)?, shift(b)?);
        let (op, amount) = first;
        let rounds = op == Binary::RoundingShr;
        let fits = op != Binary::Shl && amount < ty.bits() / 2 + u32::from(rounds);
        (fits && first == second && self.program.target.has(Capability::NarrowingShift))
            .then(|| call!("shift_and_narrow", [ty, rounds, amount], a, b))
    }

    /// NEON's one instruction for `if x < limit { limit } else { x }` or its mirror image. With a
    /// limit of zero, that instruction would change the sign of an `x` that equals it.
    fn float_limit(&self, mask: Reg, limit: Reg, x: Reg) -> Option<&'static str> {
        let ty = self.ty(x);
        let &Inst::Const(bits) = self.facts[limit.0].inst? else { return None };
        let &Inst::Compare(Compare::Lt, a, b) = self.facts[mask.0].inst? else { return None };
        let applies = self.program.target.has(Capability::MinMaxNumber)
            && ty.is_float()
            && !self.facts[x.0].role.is_assigned
            && ty.float_value(bits).abs() > 0.0;
        match (a, b) {
            pair if applies && pair == (limit, x) => Some("min_or_nan"),
            pair if applies && pair == (x, limit) => Some("max_or_nan"),
            _ => None,
        }
    }

    fn accumulate(&self, total: Reg, terms: Terms) -> String {
        let (ty, total) = (self.ty(total), Name(total));
        match terms {
            Terms::Sum(a) => format!("_T::add_lanes::<{}, {ty}>({total}, {})", self.ty(a), Name(a)),
            // The planner asks for this only where no pair of products saturates.
            Terms::Products(a, b)
                if self.program.target.has(Capability::PairwiseDot)
                    && (self.ty(a), self.ty(b), ty.bits()) == (Ty::U8, Ty::I8, 16) =>
            {
                format!("_V::add_small_products({total}, {}, {})", Name(a), Name(b))
            }
            Terms::Products(a, b) => {
                let types = format!("{}, {}, {ty}", self.ty(a), self.ty(b));
                format!("_T::add_products::<{types}>({total}, {}, {})", Name(a), Name(b))
            }
            Terms::AbsDiffs(a, b) => {
                format!("_T::add_abs_diffs::<{ty}>({total}, {}, {})", Name(a), Name(b))
            }
            Terms::SmallFloatProducts { factors: [(left, a), (right, b)], part, .. } => {
                let format = match (left, right) {
                    (SmallFloat::F16, SmallFloat::F16) => "f16",
                    (SmallFloat::Bf16, SmallFloat::Bf16) => "bf16",
                    _ => unreachable!("no fixed-width target multiplies {left:?} by {right:?}"),
                };
                let (a, b, second) = (Name(a), Name(b), part == 1);
                format!("_T::add_{format}_products::<{second}>({total}, {a}, {b})")
            }
        }
    }
}

fn call(name: &str, generics: &[&dyn Display], regs: &[Reg]) -> String {
    let mut text = format!("_V::{name}");
    for (index, generic) in generics.iter().enumerate() {
        let open = if index == 0 { "::<" } else { ", " };
        let close = if index + 1 == generics.len() { ">" } else { "" };
        write!(text, "{open}{generic}{close}").expect("a string takes any text");
    }
    for (index, &reg) in regs.iter().enumerate() {
        let open = if index == 0 { "(" } else { ", " };
        write!(text, "{open}{}", Name(reg)).expect("a string takes any text");
    }
    text + ")"
}

fn slide(a: impl Display, b: impl Display, bytes: usize) -> String {
    format!("_V::extract::<{}>({a}, {b})", BLOCK_BYTES - bytes)
}

fn constant(ty: Ty, bits: u64) -> String {
    format!("_V::words({:#x})", (bits & ty.mask()) * (u64::MAX / ty.mask()))
}

fn is_high(half: Half) -> bool {
    half == Half::High
}

fn unary(op: Unary) -> &'static str {
    match op {
        Unary::Neg => "neg",
        Unary::Not => "not",
        Unary::Abs => "abs",
        Unary::Sqrt => "sqrt",
        Unary::Floor => "floor",
        Unary::Ceil => "ceil",
        Unary::Trunc => "trunc",
        Unary::Round => "round",
        Unary::RoundEven => "round_ties_even",
        Unary::CountOnes => "count_ones",
        Unary::LeadingZeros => "leading_zeros",
        Unary::SwapBytes => "swap_bytes",
    }
}

fn binary(op: Binary) -> &'static str {
    match op {
        Binary::Add => "add",
        Binary::Sub => "sub",
        Binary::Mul => "mul",
        Binary::Div => "div",
        Binary::And => "and",
        Binary::Or => "or",
        Binary::Xor => "xor",
        Binary::Shl => "shl",
        Binary::Shr => "shr",
        Binary::Min => "min",
        Binary::Max => "max",
        Binary::CopySign => "copysign",
        Binary::SaturatingAdd => "saturating_add",
        Binary::SaturatingSub => "saturating_sub",
        Binary::AbsDiff => "abs_diff",
        Binary::MulHigh => "mul_high",
        Binary::RoundingAverage => "rounding_average",
        Binary::RoundingShr => "rounding_shr",
    }
}

fn compare(op: Compare) -> &'static str {
    match op {
        Compare::Eq => "equal",
        Compare::Ne => "not_equal",
        Compare::Lt => "less",
        Compare::Le => "less_or_equal",
    }
}

/// The constant that names a reduction's operator.
pub(super) fn operator(op: Reduce) -> &'static str {
    match op {
        Reduce::Add => "ADD",
        Reduce::Mul => "MUL",
        Reduce::And => "AND",
        Reduce::Or => "OR",
        Reduce::Xor => "XOR",
        Reduce::Min => "MIN",
        Reduce::Max => "MAX",
        Reduce::Least => "LESSER",
        Reduce::Greatest => "GREATER",
        Reduce::SaturatingAdd => unreachable!("the planner scans for {op:?}"),
    }
}

fn permute(ty: Ty, permutation: Permutation, a: Reg, b: Reg) -> String {
    let sources = match permutation {
        Permutation::Zip(half) => return format!("{}[{}]", call!("zip", [ty], a, b), half as u8),
        Permutation::Even => return format!("{}[0]", call!("unzip", [ty], a, b)),
        Permutation::Odd => return format!("{}[1]", call!("unzip", [ty], a, b)),
        Permutation::Slide(count) => return slide(Name(a), Name(b), (count * ty.bytes()) as usize),
        Permutation::Bytes(sources) => sources.map(usize::from),
    };
    if let Some([first, second]) = permutation.halves() {
        return call!("join_halves", [is_high(first), is_high(second)], a, b);
    }
    let places = sources.map(|source| source % BLOCK_BYTES);
    let shuffled = |reg| match places.into_iter().eq(0..BLOCK_BYTES) {
        true => Name(reg).to_string(),
        false => format!("_V::shuffle({}, _V::repeat(&{places:?}))", Name(reg)),
    };
    if a == b {
        return shuffled(a);
    }
    let mask = sources.map(|source| if source < BLOCK_BYTES { 0 } else { u8::MAX });
    format!("_V::blend(&{mask:?}, {}, {})", shuffled(b), shuffled(a))
}
