//! Writes instructions in their common shapes. What no loop changes goes to the prologue, and
//! what is already computed is reused.

use crate::emit::scalable::machine::{
    Class, Code, Condition, Inst, Label, Op, Operand, Size, Var, View,
};
use crate::ir::FastMap;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Written once, in the prologue.
    Invariant,
    /// Written by one instruction.
    Value,
    /// Written by several.
    Variable,
}

#[derive(Default)]
pub struct Builder {
    /// Its instructions are those after the prologue.
    pub code: Code,
    pub prologue: Vec<Inst>,
    /// The heat of the instructions that come next.
    pub heat: u32,
    /// Whether they seldom run, so that nothing should be hoisted for their sake.
    pub is_cold: bool,
    kinds: Vec<Kind>,
    /// The results of instructions, keyed with a placeholder for the result.
    hoisted: FastMap<Inst, Var>,
    recent: FastMap<Inst, Var>,
    labels: usize,
}

pub fn whole(var: Var) -> Operand {
    Operand::Reg(var, View::Whole)
}

pub fn lanes(var: Var, size: Size) -> Operand {
    Operand::Reg(var, View::Lanes(size))
}

fn all_lanes(vars: &[Var], size: Size) -> Vec<Operand> {
    vars.iter().map(|&var| lanes(var, size)).collect()
}

impl Builder {
    fn var(&mut self, class: Class, kind: Kind) -> Var {
        self.kinds.push(kind);
        self.code.var(class)
    }

    /// A variable for the caller to write, once.
    pub fn fresh(&mut self, class: Class) -> Var {
        self.var(class, Kind::Value)
    }

    /// Receives this many arguments.
    pub fn enter(&mut self, count: usize) -> Vec<Var> {
        let vars: Vec<Var> = (0..count).map(|_| self.var(Class::X, Kind::Invariant)).collect();
        let operands = vars.iter().copied().map(whole).collect();
        self.prologue.push(Inst { op: Op::Enter, operands, tied: None, heat: 0 });
        vars
    }

    pub fn class(&self, var: Var) -> Class {
        self.code.classes[var.0]
    }

    pub fn is_variable(&self, var: Var) -> bool {
        self.kinds[var.0] == Kind::Variable
    }

    /// Writes an instruction as it stands.
    pub fn push(&mut self, op: Op, operands: Vec<Operand>) {
        self.code.insts.push(Inst { op, operands, tied: None, heat: self.heat });
    }

    /// Writes an instruction that changes a variable, its first operand.
    pub fn update(&mut self, op: Op, operands: Vec<Operand>, tied: Option<Var>) {
        self.code.insts.push(Inst { op, operands, tied, heat: self.heat });
        self.forget();
    }

    fn forget(&mut self) {
        self.recent = FastMap::default();
    }

    /// A copy that may be assigned to.
    pub fn variable(&mut self, start: Var) -> Var {
        let var = self.var(self.class(start), Kind::Variable);
        self.code.insts.push(Inst::copy(var, start, self.heat));
        var
    }

    /// A copy that keeps today's value.
    pub fn snapshot(&mut self, of: Var) -> Var {
        let var = self.fresh(self.class(of));
        self.code.insts.push(Inst::copy(var, of, self.heat));
        var
    }

    pub fn assign(&mut self, variable: Var, value: Var) {
        self.code.insts.push(Inst::copy(variable, value, self.heat));
        self.forget();
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        // The assembler could take `0b` and `1b` for binary numbers.
        Label(self.labels + 1)
    }

    pub fn place(&mut self, label: Label) {
        self.push(Op::Label, vec![Operand::Label(label)]);
        self.forget();
    }

    pub fn jump(&mut self, to: Label) {
        self.push(Op::Branch, vec![Operand::Label(to)]);
    }

    pub fn branch(&mut self, condition: Condition, to: Label) {
        self.push(Op::Branch, vec![Operand::Label(to), Operand::If(condition)]);
    }

    /// The result of `op`, whose register starts out as `tied`.
    pub fn define(
        &mut self,
        op: Op,
        (class, view): (Class, View),
        tied: Option<Var>,
        mut operands: Vec<Operand>,
    ) -> Var {
        operands.insert(0, Operand::Reg(Var(usize::MAX), view));
        let key = Inst { op, operands, tied, heat: 0 };
        let is_pure = op.is_pure();
        let mut is_invariant = is_pure;
        key.each_source(|var| is_invariant &= self.kinds[var.0] == Kind::Invariant);
        is_invariant &= !self.is_cold || self.hoisted.contains_key(&key);
        if let Some(&known) = if is_invariant { &self.hoisted } else { &self.recent }.get(&key) {
            return known;
        }
        let result = self.var(class, if is_invariant { Kind::Invariant } else { Kind::Value });
        let mut inst = key.clone();
        inst.operands[0] = Operand::Reg(result, view);
        if is_invariant {
            self.prologue.push(inst);
            self.hoisted.insert(key, result);
        } else {
            self.code.insts.push(Inst { heat: self.heat, ..inst });
            if is_pure {
                self.recent.insert(key, result);
            }
        }
        result
    }

    /// `op xd, …`
    pub fn scalar(&mut self, op: Op, operands: Vec<Operand>) -> Var {
        self.define(op, (Class::X, View::Whole), None, operands)
    }

    /// `op zd.size, …`
    pub fn vector(&mut self, op: Op, size: Size, operands: Vec<Operand>) -> Var {
        self.define(op, (Class::Z, View::Lanes(size)), None, operands)
    }

    /// `op pd.size, …`
    pub fn predicate(&mut self, op: Op, size: Size, operands: Vec<Operand>) -> Var {
        self.define(op, (Class::P, View::Lanes(size)), None, operands)
    }

    /// `op zd.size, …`, where `zd` starts out as `tied`.
    pub fn onto(&mut self, op: Op, size: Size, tied: Var, operands: Vec<Operand>) -> Var {
        self.define(op, (Class::Z, View::Lanes(size)), Some(tied), operands)
    }

    /// `op d.size, n.size, …` on vectors or on predicates.
    pub fn plain(&mut self, op: Op, size: Size, sources: &[Var]) -> Var {
        self.resizing(op, size, size, sources)
    }

    /// `op d.to, n.from, …` on vectors or on predicates.
    pub fn resizing(&mut self, op: Op, to: Size, from: Size, sources: &[Var]) -> Var {
        self.define(op, (self.class(sources[0]), View::Lanes(to)), None, all_lanes(sources, from))
    }

    /// `op zda.to, zn.from, …`
    pub fn accumulating(&mut self, op: Op, to: Size, total: Var, from: Size, terms: &[Var]) -> Var {
        self.onto(op, to, total, all_lanes(terms, from))
    }

    /// `op zd.size, zn.size, #amount`
    pub fn shift(&mut self, op: Op, size: Size, a: Var, amount: u32) -> Var {
        self.vector(op, size, vec![lanes(a, size), Operand::Integer(amount.into())])
    }

    /// The governing predicate that keeps the lanes outside `mask`; with no mask there are none.
    pub fn merging(&mut self, mask: Option<Var>) -> Operand {
        match mask {
            Some(mask) => Operand::Guard(mask, View::Merging),
            None => Operand::Guard(self.all(Size::B), View::AllTrue),
        }
    }

    /// The governing predicate for `mask`, or for every lane.
    pub fn guard(&mut self, mask: Option<Var>, view: View) -> Operand {
        Operand::Guard(mask.unwrap_or_else(|| self.all(Size::B)), view)
    }

    /// `op zdn.size, mask/m, zdn.size, zm.size`
    pub fn predicated(&mut self, op: Op, size: Size, mask: Option<Var>, a: Var, b: Var) -> Var {
        let guard = self.merging(mask);
        self.onto(op, size, a, vec![guard, Operand::Again, lanes(b, size)])
    }

    /// `op zda.size, mask/m, zn.size, zm.size`
    pub fn multiply_add(
        &mut self,
        op: Op,
        size: Size,
        mask: Option<Var>,
        [a, b, c]: [Var; 3],
    ) -> Var {
        let guard = self.merging(mask);
        self.onto(op, size, c, vec![guard, lanes(a, size), lanes(b, size)])
    }

    /// `op zd.to, all/m, zn.from`. It works in place, so as not to wait for what `zd` held.
    pub fn unary(&mut self, op: Op, to: Size, from: Size, a: Var) -> Var {
        let guard = self.merging(None);
        self.onto(op, to, a, vec![guard, lanes(a, from)])
    }

    /// `op pd.b, all/z, pn.b, …`. Predicates have no bits set between their lanes, and keep so.
    pub fn logic(&mut self, op: Op, size: Size, sources: &[Var]) -> Var {
        let mut operands = all_lanes(sources, Size::B);
        operands.insert(0, Operand::Reg(self.all(size), View::Zeroing));
        self.predicate(op, Size::B, operands)
    }

    /// Copies of `vars` that can be given consecutive registers.
    pub fn list(&mut self, vars: &[Var]) -> Vec<Var> {
        vars.iter().map(|&var| self.snapshot(var)).collect()
    }

    /// The whole function.
    pub fn finish(mut self) -> Code {
        self.prologue.append(&mut self.code.insts);
        Code { insts: self.prologue, classes: self.code.classes }
    }
}
