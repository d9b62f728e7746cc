//! What the choice of instructions needs to know about each register.

use crate::vector::{Inst, Program, Reg, RegTy, Role, Stmt, unordered_from, walk};

/// How one register is defined and used.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts<'a> {
    pub role: Role,
    /// What defines it, unless it changes afterwards.
    pub inst: Option<&'a Inst>,
    /// It is the total of a [`Stmt::FoldInOrder`].
    pub is_folded: bool,
    /// Its lanes differ, and it was widened and is widened again; or likewise truncated.
    pub is_resized_again: bool,
    pub order: Order,
}

/// How an instruction that changes the width of lanes treats AVX2's 16-byte blocks. Keeping the
/// lanes in order costs a shuffle across them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Order {
    /// As the program says.
    #[default]
    Natural,
    /// It works on each block by itself.
    Blocks,
    /// It is the second of two such narrowings, and one shuffle sorts out both.
    BlocksThenSort,
}

impl Order {
    /// What ends the name of an operation in this order.
    pub fn suffix(self) -> &'static str {
        if self == Self::Natural { "" } else { "_blocks" }
    }
}

/// The facts of each register.
pub(super) fn gather(program: &Program) -> Vec<Facts<'_>> {
    let (roles, statements) = (program.roles(), program.statements());
    let mut facts: Vec<_> = roles.iter().map(|&role| Facts { role, ..Facts::default() }).collect();
    for &stmt in &statements {
        match stmt {
            Stmt::Let(reg, inst) => {
                facts[reg.0].inst = Some(inst).filter(|_| !roles[reg.0].is_assigned);
                inst.visit_operands(&mut |operand| {
                    facts[operand.0].is_resized_again |= !roles[operand.0].is_uniform
                        && matches!(
                            (facts[operand.0].inst, inst),
                            (Some(Inst::Widen(..)), Inst::Widen(..) | Inst::WideningMul(..))
                                | (Some(Inst::Narrow(..)), Inst::Narrow(..))
                        );
                });
            }
            Stmt::FoldInOrder { total, .. } => facts[total.0].is_folded = true,
            _ => {}
        }
    }
    if program.target.has_blocks() {
        stay_in_blocks(program, &roles, &mut facts);
        share_sorting(program, &statements, &mut facts);
    }
    facts
}

/// Leaves out the shuffles at the widths where nothing depends on the order of lanes.
fn stay_in_blocks(program: &Program, roles: &[Role], facts: &mut [Facts]) {
    for stage in &program.stages {
        let unordered = unordered_from(program, roles, stage).filter(|_| program.fields.is_none());
        let loads_rows = stage.body.iter().any(|it| matches!(it, Stmt::Let(_, Inst::LoadRows(_))));
        let fields = program.fields.or((loads_rows && program.results.is_empty()).then_some(1));
        let lanes = fields.map(|fields| fields * stage.step.0);
        walk(&stage.body, &mut |stmt| {
            let Stmt::Let(reg, inst) = stmt else { return };
            let wide = match inst {
                Inst::Widen(..) | Inst::WideningMul(..) => reg,
                Inst::Narrow(wide, _) | Inst::SaturatingNarrow(wide, _) => wide,
                _ => return,
            };
            let bits = program.registers[wide.0].bits();
            let is_float = matches!(program.registers[wide.0], RegTy::Vector(ty) if ty.is_float());
            let fits_block = !is_float && lanes.is_some_and(|lanes| lanes * bits <= 128);
            if fits_block || unordered.is_some_and(|least| bits >= least) {
                facts[reg.0].order = Order::Blocks;
            }
        });
    }
}

/// Where four registers become one, sorts the lanes once instead of three times.
fn share_sorting(program: &Program, statements: &[&Stmt], facts: &mut [Facts]) {
    for stmt in statements {
        let Stmt::Let(reg, Inst::Narrow(a, b) | Inst::SaturatingNarrow(a, b)) = stmt else {
            continue;
        };
        let can_wait = |inner: &Reg| {
            let Facts { inst, role, order, .. } = facts[inner.0];
            let is_float = matches!(program.registers[inner.0], RegTy::Vector(ty) if ty.is_float());
            matches!(inst, Some(Inst::Narrow(..) | Inst::SaturatingNarrow(..)))
                && (role.uses, order, is_float) == (1, Order::Natural, false)
        };
        if facts[reg.0].order == Order::Natural && can_wait(a) && can_wait(b) {
            (facts[a.0].order, facts[b.0].order) = (Order::Blocks, Order::Blocks);
            facts[reg.0].order = Order::BlocksThenSort;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Order::{Blocks, BlocksThenSort, Natural};
    use super::*;
    use crate::ir::{Signature, Ty};
    use crate::target::Target;
    use crate::vector::Lanes;

    /// The orders in a program that narrows twice, where the outer narrowing reads these registers.
    fn orders(low: usize, high: usize) -> Vec<Order> {
        let inner = Inst::Narrow(Reg(0), Reg(0));
        let outer = Inst::Narrow(Reg(low), Reg(high));
        let insts = [Inst::LaneNumbers(Lanes(0)), inner.clone(), inner, outer];
        let program = Program {
            target: Target::Avx2,
            signature: Signature::default(),
            registers: [Ty::U32, Ty::U16, Ty::U16, Ty::U8].map(RegTy::Vector).into(),
            window: None,
            fields: None,
            setup: (0..).zip(insts).map(|(reg, inst)| Stmt::Let(Reg(reg), inst)).collect(),
            stages: Vec::new(),
            finish: Vec::new(),
            results: vec![(Reg(3), Ty::U8)],
        };
        gather(&program).iter().map(|facts| facts.order).collect()
    }

    #[test]
    fn two_narrowings_share_a_shuffle_unless_the_first_is_read_again() {
        assert_eq!(orders(1, 2), [Natural, Blocks, Blocks, BlocksThenSort]);
        assert_eq!(orders(1, 1), [Natural; 4]);
    }
}
