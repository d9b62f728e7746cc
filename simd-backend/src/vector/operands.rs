//! The registers that instructions and statements read.

use super::{Access, Extent, Inst, Reg, RegTy, Stmt, Terms};

impl RegTy {
    /// The width of a lane.
    pub fn bits(self) -> u32 {
        match self {
            Self::Vector(ty) => ty.bits(),
            Self::Mask(bits) => bits,
        }
    }
}

impl Access {
    fn visit_mask(&self, visit: &mut dyn FnMut(Reg)) {
        if let Extent::Masked(mask) = self.extent {
            visit(mask);
        }
    }
}

impl Inst {
    /// Calls `visit` on each register that it reads.
    pub fn visit_operands(&self, visit: &mut dyn FnMut(Reg)) {
        use Inst::*;
        match *self {
            Const(_) | Param(_) | LaneNumbers(_) | LaneCount(_) | Active(_) | LoadBits(..) => {}
            LoadRows(_) | Pattern(_) => {}
            Load(ref access) | LoadInterleaved(ref access, _) => access.visit_mask(visit),
            Piece(inst) => inst.visit_operands(visit),
            Copy(a)
            | Gather(_, a)
            | GatherWords(_, a)
            | Lookup(.., a)
            | Unary(_, a)
            | ShiftBy(_, a, _)
            | MaskBits(a)
            | Before(a)
            | PackBits(_, a)
            | Repeat(a, _)
            | Bitcast(a)
            | Convert(a)
            | RoundedConvert(_, a)
            | ConvertInRange(a)
            | Widen(_, a)
            | DecodeF16(_, a)
            | Reduce(_, a) => visit(a),
            ShiftIn(a, b, _)
            | Shuffle(a, b)
            | ShuffleBytes(a, b)
            | Permute(_, a, b)
            | Binary(_, a, b)
            | Compare(_, a, b)
            | HalvingAdd(a, b)
            | FixedPointMul { a, b, .. }
            | Lesser(a, b)
            | Greater(a, b)
            | Narrow(a, b)
            | SaturatingNarrow(a, b)
            | WideningMul(_, a, b)
            | EncodeF16(a, b)
            | Accumulate(a, Terms::Sum(b)) => {
                visit(a);
                visit(b);
            }
            MulAdd(a, b, c)
            | Select(a, b, c)
            | LastWhere(a, b, c)
            | Hold { keeps: a, carry: b, values: c, .. }
            | Accumulate(
                a,
                Terms::Products(b, c)
                | Terms::AbsDiffs(b, c)
                | Terms::SmallFloatProducts { factors: [(_, b), (_, c)], .. },
            ) => {
                visit(a);
                visit(b);
                visit(c);
            }
        }
    }
}

impl Stmt {
    /// Calls `visit` on each register that it reads, leaving out an inner loop's body.
    pub fn visit_operands(&self, visit: &mut dyn FnMut(Reg)) {
        let (access, regs) = match self {
            Self::Let(_, inst) => return inst.visit_operands(visit),
            Self::Assign(_, reg)
            | Self::StoreBits { mask: reg, .. }
            | Self::StoreRow { value: reg, .. } => return visit(*reg),
            Self::Loop { .. } => return,
            Self::Scatter(writes) => {
                let operands =
                    writes.iter().flat_map(|it| [Some(it.index), Some(it.value), it.mask]);
                return operands.flatten().for_each(visit);
            }
            Self::LoadRecords(_, access) => (Some(access), &[][..]),
            Self::Store(access, value)
            | Self::Append(access, value)
            | Self::StoreInterleaved(access, _, value) => {
                (Some(access), std::slice::from_ref(value))
            }
            Self::StoreRecords(access, fields) => (Some(access), &fields[..]),
            Self::Leave { masks, .. } | Self::BreakIfNone(masks) => (None, &masks[..]),
            Self::FoldInOrder { total, inputs, .. } => {
                visit(*total);
                (None, &inputs[..])
            }
        };
        access.inspect(|access| access.visit_mask(visit));
        regs.iter().for_each(|&reg| visit(reg));
    }

    /// The registers that it defines.
    pub fn defined(&self) -> &[Reg] {
        match self {
            Self::Let(reg, _) => std::slice::from_ref(reg),
            Self::LoadRecords(fields, _) => fields,
            _ => &[],
        }
    }
}
