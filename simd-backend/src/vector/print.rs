//! A program as text, for snapshots and for debugging.

use std::fmt::{Display, Formatter, Result};

use super::{Access, Extent, Inst, Place, Program, Reg, RegTy, Stmt, Terms};

impl Display for Reg {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "r{}", self.0)
    }
}

impl Display for RegTy {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Vector(ty) => write!(f, "{ty}"),
            Self::Mask(bits) => write!(f, "mask{bits}"),
        }
    }
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "s{}[{}]", self.stream.0, self.first.0)?;
        if self.offset != 0 {
            write!(f, "+{}", self.offset)?;
        }
        match self.extent {
            Extent::All => Ok(()),
            Extent::Leading(lanes) => write!(f, " first {lanes}"),
            Extent::Masked(mask) => write!(f, " if {mask}"),
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "[{}] byte {}", self.iteration, self.byte)
    }
}

impl Display for Inst {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Const(bits) => return write!(f, "{bits:#x}"),
            Self::Param(param) => return write!(f, "p{}", param.0),
            Self::Load(access) => return write!(f, "{access}"),
            Self::LoadInterleaved(access, block) => return write!(f, "block {block} of {access}"),
            Self::LoadRows(rows) => {
                write!(f, "{} bytes of s{}", rows.bytes, rows.stream.0)?;
                rows.places.iter().try_for_each(|place| write!(f, " {place}"))
            }
            Self::Pattern(bytes) => write!(f, "{bytes:?}"),
            Self::Piece(inst) => return write!(f, "{inst:?}"),
            Self::Permute(permutation, ..) => write!(f, "{permutation:?}"),
            Self::Unary(op, _) => write!(f, "{op:?}"),
            Self::Binary(op, ..) => write!(f, "{op:?}"),
            Self::Compare(op, ..) => write!(f, "{op:?}"),
            Self::ShiftBy(op, a, amount) => return write!(f, "{op:?} {a} by {amount}"),
            Self::LaneNumbers(lanes) | Self::LaneCount(lanes) | Self::Active(lanes) => {
                write!(f, "{} {}", variant(self), lanes.0)
            }
            Self::ShiftIn(.., count @ 2..) | Self::Repeat(_, count) => {
                write!(f, "{} {count} of", variant(self))
            }
            Self::Lookup(table, blocks, _) => write!(f, "Lookup t{} in {blocks} blocks", table.0),
            Self::Gather(table, _) | Self::GatherWords(table, _) => {
                write!(f, "{} t{}", variant(self), table.0)
            }
            Self::Widen(half, _) | Self::WideningMul(half, ..) | Self::DecodeF16(half, _) => {
                write!(f, "{}{half:?}", variant(self))
            }
            Self::Accumulate(_, Terms::SmallFloatProducts { factors, downscale, part }) => {
                let (left, right) = (factors[0].0, factors[1].0);
                write!(f, "Accumulate{left:?}x{right:?} part {part} downscale {downscale}")
            }
            Self::Accumulate(_, terms) => write!(f, "Accumulate{}", variant(terms)),
            Self::Reduce(op, _) => write!(f, "Reduce{op:?}"),
            _ => f.write_str(&variant(self)),
        }?;
        let mut operands = Vec::new();
        self.visit_operands(&mut |reg| operands.push(reg));
        operands.iter().try_for_each(|reg| write!(f, " {reg}"))
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.block(f, 0, &self.setup)?;
        for stage in &self.stages {
            writeln!(f, "{} stage of {}", variant(&stage.kind), stage.step.0)?;
            self.block(f, 1, &stage.enter)?;
            writeln!(f, "  each step")?;
            self.block(f, 2, &stage.body)?;
            self.block(f, 1, &stage.leave)?;
        }
        self.block(f, 0, &self.finish)?;
        self.results.iter().try_for_each(|(reg, ty)| writeln!(f, "result {reg}: {ty}"))
    }
}

impl Program {
    fn block(&self, f: &mut Formatter<'_>, depth: usize, block: &[Stmt]) -> Result {
        for stmt in block {
            f.write_str(&"  ".repeat(depth))?;
            match stmt {
                Stmt::Let(reg, inst) => writeln!(f, "{reg}: {} = {inst}", self.registers[reg.0]),
                Stmt::Assign(to, from) => writeln!(f, "{to} <- {from}"),
                Stmt::LoadRecords(fields, access) => {
                    writeln!(f, "{}: {} = {access}", list(fields), self.registers[fields[0].0])
                }
                Stmt::Store(access, value) => writeln!(f, "{access} <- {value}"),
                Stmt::StoreInterleaved(access, block, value) => {
                    writeln!(f, "block {block} of {access} <- {value}")
                }
                Stmt::StoreRow { stream, place, bytes, start, value } => {
                    writeln!(f, "s{}{place} <- {bytes} bytes of {value} from {start}", stream.0)
                }
                Stmt::Append(access, value) => writeln!(f, "append {value} to {access}"),
                Stmt::StoreBits { table, op, range, mask } => {
                    writeln!(f, "bits {} of t{} <- {op:?} {mask}", range.from.0, table.0)
                }
                Stmt::Scatter(writes) => writeln!(f, "scatter {writes:?}"),
                Stmt::StoreRecords(access, fields) => writeln!(f, "{access} <- {}", list(fields)),
                Stmt::Leave { masks, exact: true } => writeln!(f, "stop at {}", list(masks)),
                Stmt::Leave { masks, exact: false } => writeln!(f, "leave if {}", list(masks)),
                Stmt::FoldInOrder { op, total, inputs } => {
                    writeln!(f, "{total} <- {op:?} in order {}", list(inputs))
                }
                Stmt::Loop { id, trips, rare, body } => {
                    let bound = trips.map(|trips| format!(" up to p{}", trips.0));
                    let rare = if *rare { "rare " } else { "" };
                    writeln!(f, "{rare}loop {}{}", id.0, bound.unwrap_or_default())?;
                    self.block(f, depth + 1, body)
                }
                Stmt::BreakIfNone(masks) => writeln!(f, "break unless {}", list(masks)),
            }?;
        }
        Ok(())
    }
}

/// The name of an enum's variant.
fn variant(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphanumeric).collect()
}

fn list(regs: &[Reg]) -> String {
    regs.iter().map(Reg::to_string).collect::<Vec<_>>().join(" ")
}
