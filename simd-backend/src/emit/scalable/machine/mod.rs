//! Machine instructions: over variables after selection, and over places after allocation.

mod opcode;

pub use opcode::Op;

/// A register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Class {
    /// General-purpose registers.
    X,
    /// Vectors.
    Z,
    /// Predicates.
    P,
}

/// A virtual register. It may be written more than once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub usize);

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    /// The register with this number.
    Register(Class, usize),
    /// The frame's slot with this number. Each class has slots of its own.
    Slot(Class, usize),
}

/// The register that points to the frame. It is never allocated.
pub const FRAME: usize = 16;

/// The register that addresses far slots. It is never allocated.
pub const SCRATCH: usize = 17;

/// The [`Inst::heat`] of the first stage's loop. Later stages run a few steps at most, and have 1.
pub const MAIN_HEAT: u32 = 4;

/// The width of a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Size {
    B,
    H,
    S,
    D,
}

impl Size {
    /// From narrowest to widest.
    pub const ALL: [Self; 4] = [Self::B, Self::H, Self::S, Self::D];

    pub fn of(bits: u32) -> Self {
        Self::ALL[(bits / 8).ilog2() as usize]
    }

    pub fn bits(self) -> u32 {
        8 << self as u32
    }

    /// How many lanes 128 bits hold.
    pub fn lanes(self) -> i64 {
        16 >> self as u32
    }

    pub fn wider(self) -> Self {
        Self::of(self.bits() * 2)
    }

    pub fn narrower(self) -> Self {
        Self::of(self.bits() / 2)
    }
}

/// How an operand names a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum View {
    /// `x0`, `p0`.
    Whole,
    /// `w0`.
    Word,
    /// `z0.s`, `p0.s`.
    Lanes(Size),
    /// `z0.s[0]`.
    FirstLane(Size),
    /// `s0`.
    Scalar(Size),
    /// `p0/z`.
    Zeroing,
    /// `p0/m`.
    Merging,
    /// `p0/m` where every lane is active, so that it does not matter which operand is overwritten.
    AllTrue,
}

/// What an address adds to its base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Offset<R> {
    /// This many times the memory that one register covers.
    Registers(i64),
    /// A scalar, times the size of an element.
    Index(R, Size),
    /// Signed 32-bit lanes, times the size of an element.
    Words(R, Size),
    /// 64-bit lanes, times the size of an element.
    Doublewords(R, Size),
}

/// A condition of the flags. Comparisons are unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Lo,
    Ls,
    Hs,
    /// Some lane of the tested predicate is set.
    Any,
    /// No lane of the tested predicate is set.
    None,
}

/// A position in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub usize);

/// An operand, whose registers are `R`s.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand<R = Var> {
    /// Any register of its class.
    Reg(R, View),
    /// A governing predicate, in p0 to p7.
    Guard(R, View),
    /// A predicate-as-counter, in pn8 to pn15.
    Counter(R, View),
    /// Consecutive vectors. A variable is in one list at most.
    List(Vec<R>, Size),
    /// As `List`, and the first one's number is a multiple of the length.
    AlignedList(Vec<R>, Size),
    /// The result again, as destructive instructions spell their first source.
    Again,
    Address(R, Offset<R>),
    Integer(i64),
    /// An immediate that reads best in hexadecimal.
    Bits(u64),
    /// The bits of an `f64`.
    Float(u64),
    /// `lsl #n`.
    ShiftLeft(u32),
    /// `all, mul #n`.
    Times(i64),
    /// The pattern `vl1`.
    OneLane,
    /// The FP8 mode register.
    Fpmr,
    If(Condition),
    Label(Label),
}

impl<R: Copy> Operand<R> {
    /// Calls `visit` with each register.
    pub fn each(&self, visit: &mut impl FnMut(R)) {
        match self {
            Self::Reg(reg, _) | Self::Guard(reg, _) | Self::Counter(reg, _) => visit(*reg),
            Self::List(regs, _) | Self::AlignedList(regs, _) => {
                regs.iter().for_each(|&reg| visit(reg));
            }
            Self::Address(base, Offset::Registers(_)) => visit(*base),
            Self::Address(
                base,
                Offset::Index(index, _) | Offset::Words(index, _) | Offset::Doublewords(index, _),
            ) => {
                visit(*base);
                visit(*index);
            }
            _ => {}
        }
    }

    fn map<S>(&self, map: &mut impl FnMut(R) -> S) -> Operand<S> {
        match *self {
            Self::Reg(reg, view) => Operand::Reg(map(reg), view),
            Self::Guard(reg, view) => Operand::Guard(map(reg), view),
            Self::Counter(reg, view) => Operand::Counter(map(reg), view),
            Self::List(ref regs, size) => {
                Operand::List(regs.iter().copied().map(map).collect(), size)
            }
            Self::AlignedList(ref regs, size) => {
                Operand::AlignedList(regs.iter().copied().map(map).collect(), size)
            }
            Self::Address(base, offset) => {
                let base = map(base);
                let offset = match offset {
                    Offset::Registers(count) => Offset::Registers(count),
                    Offset::Index(index, size) => Offset::Index(map(index), size),
                    Offset::Words(index, size) => Offset::Words(map(index), size),
                    Offset::Doublewords(index, size) => Offset::Doublewords(map(index), size),
                };
                Operand::Address(base, offset)
            }
            Self::Again => Operand::Again,
            Self::Integer(value) => Operand::Integer(value),
            Self::Bits(bits) => Operand::Bits(bits),
            Self::Float(bits) => Operand::Float(bits),
            Self::ShiftLeft(amount) => Operand::ShiftLeft(amount),
            Self::Times(factor) => Operand::Times(factor),
            Self::OneLane => Operand::OneLane,
            Self::Fpmr => Operand::Fpmr,
            Self::If(condition) => Operand::If(condition),
            Self::Label(label) => Operand::Label(label),
        }
    }
}

/// One instruction, with its operands in the assembler's order. The pseudo-instructions are:
///
/// - `Enter`, whose operands receive the arguments, and `Exit`, whose operands are the results;
/// - `Label`, and `Branch` with a label and then perhaps a condition;
/// - `Copy` of a whole register.
///
/// Only `Enter`, `Exit` and one side of a `Copy` may name a slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inst<R = Var> {
    pub op: Op,
    pub operands: Vec<Operand<R>>,
    /// What the result's register must hold beforehand.
    pub tied: Option<R>,
    /// How hot it is: 0 outside loops, and one more for each guessed factor of 8.
    pub heat: u32,
}

impl<R: Copy> Inst<R> {
    pub fn copy(to: R, from: R, heat: u32) -> Self {
        let operands = vec![Operand::Reg(to, View::Whole), Operand::Reg(from, View::Whole)];
        Self { op: Op::Copy, operands, tied: None, heat }
    }

    /// The destination and the source of a `Copy`.
    pub fn as_copy(&self) -> Option<(R, R)> {
        match (self.op, &self.operands[..]) {
            (Op::Copy, [Operand::Reg(to, _), Operand::Reg(from, _)]) => Some((*to, *from)),
            _ => None,
        }
    }

    /// The label that a `Label` places or a `Branch` goes to.
    pub fn label(&self) -> Option<Label> {
        match self.operands.first() {
            Some(Operand::Label(label)) => Some(*label),
            _ => None,
        }
    }

    /// Whether the next instruction may follow it.
    pub fn falls_through(&self) -> bool {
        self.op != Op::Branch || self.operands.len() > 1
    }

    fn result_count(&self) -> usize {
        if self.op == Op::Enter { self.operands.len() } else { self.op.has_result().into() }
    }

    /// Calls `visit` with each register that it writes.
    pub fn each_result(&self, mut visit: impl FnMut(R)) {
        self.operands[..self.result_count()].iter().for_each(|operand| operand.each(&mut visit));
    }

    /// Calls `visit` with each register that it reads, the tied one first.
    pub fn each_source(&self, mut visit: impl FnMut(R)) {
        if let Some(tied) = self.tied {
            visit(tied);
        }
        self.operands[self.result_count()..].iter().for_each(|operand| operand.each(&mut visit));
    }

    /// The first register that it writes.
    pub fn result(&self) -> Option<R> {
        let mut first = None;
        self.each_result(|reg| first = first.or(Some(reg)));
        first
    }

    /// The same instruction on other registers.
    pub fn map<S>(&self, mut map: impl FnMut(R) -> S) -> Inst<S> {
        let operands = self.operands.iter().map(|operand| operand.map(&mut map)).collect();
        Inst { op: self.op, operands, tied: self.tied.map(map), heat: self.heat }
    }
}

/// A whole function over variables, from `Enter` to `Exit`.
#[derive(Clone, Debug, Default)]
pub struct Code {
    pub insts: Vec<Inst>,
    /// The class of each variable.
    pub classes: Vec<Class>,
}

impl Code {
    /// A new variable.
    pub fn var(&mut self, class: Class) -> Var {
        self.classes.push(class);
        Var(self.classes.len() - 1)
    }

    /// Drops the instructions on which no effect depends.
    pub fn remove_dead(&mut self) {
        let mut writers = vec![Vec::new(); self.classes.len()];
        let mut pending = Vec::new();
        for (index, inst) in self.insts.iter().enumerate() {
            inst.each_result(|var| writers[var.0].push(index));
            if inst.op.has_effect() {
                pending.push(index);
            }
        }
        let mut needed = vec![false; self.insts.len()];
        while let Some(index) = pending.pop() {
            needed[index] = true;
            self.insts[index].each_source(|var| pending.append(&mut writers[var.0]));
        }
        let mut needed = needed.into_iter();
        self.insts.retain(|_| needed.next() == Some(true));
    }
}

/// An instruction after allocation.
#[derive(Clone, Debug)]
pub struct Placed {
    pub inst: Inst<Place>,
    /// Its index before allocation, unless the allocator added it.
    pub origin: Option<usize>,
}
