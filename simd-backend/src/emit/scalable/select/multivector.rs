//! Joins whole-register loads and stores of adjacent memory into SME2's multi-vector ones.
//!
//! Loads move up and stores move down, which a step allows: it may do the loads of all of its
//! iterations before the stores of any.

use crate::emit::scalable::machine::{Class, Code, Inst, Offset, Op, Operand, Size, Var, View};
use crate::ir::FastMap;

/// What the accesses of a group share: the instruction, the base and the stretch of code.
type Family = (Op, Var, usize);

#[derive(Clone, Copy)]
struct Member {
    index: usize,
    var: Var,
    size: Size,
}

fn is_whole_register(op: Op, size: Size) -> bool {
    use Op::*;
    [[Ld1b, St1b], [Ld1h, St1h], [Ld1w, St1w], [Ld1d, St1d]][size as usize].contains(&op)
}

/// Each access that could join others, by its family and its offset, in the code's order.
fn candidates(code: &Code) -> Vec<((Family, i64), Member)> {
    let is_all = |inst: &&Inst| inst.op == Op::Ptrue && inst.operands.len() == 1;
    let every_lane = |inst: &Inst| match inst.operands[0] {
        Operand::Reg(var, View::Lanes(Size::B)) => Some(var),
        _ => None,
    };
    let all = code.insts.iter().filter(is_all).find_map(every_lane);
    let mut found = Vec::new();
    let mut block_start = 0;
    let mut written = vec![0; code.classes.len()];
    for (index, inst) in code.insts.iter().enumerate() {
        if matches!(inst.op, Op::Label | Op::Branch) {
            block_start = index;
        }
        if let [
            Operand::List(ref list, size),
            Operand::Guard(guard, _),
            Operand::Address(base, Offset::Registers(offset)),
        ] = inst.operands[..]
            && Some(guard) == all
            && is_whole_register(inst.op, size)
        {
            let family = (inst.op, base, block_start.max(written[base.0]));
            found.push(((family, offset), Member { index, var: list[0], size }));
        }
        inst.each_result(|var| written[var.0] = index);
    }
    found
}

pub fn combine(code: &mut Code) {
    let candidates = candidates(code);
    let mut free: FastMap<(Family, i64), Member> = candidates.iter().copied().collect();
    let counter = code.var(Class::P);
    let mut replacements: FastMap<usize, Vec<Inst>> = FastMap::default();
    for count in [4, 2] {
        for &((family @ (op, base, _), first), _) in
            candidates.iter().filter(|c| c.0.1 % count == 0)
        {
            let keys = (first..first + count).map(|offset| (family, offset));
            if !keys.clone().all(|key| free.contains_key(&key)) {
                continue;
            }
            let members: Vec<Member> = keys.filter_map(|key| free.remove(&key)).collect();
            let (size, heat) = (members[0].size, code.insts[members[0].index].heat);
            let mut list = Vec::new();
            for &Member { index, var, .. } in &members {
                let listed = if op.is_store() { code.var(Class::Z) } else { var };
                let copy = op.is_store().then(|| Inst::copy(listed, var, heat));
                replacements.insert(index, copy.into_iter().collect());
                list.push(listed);
            }
            let indices = members.iter().map(|member| member.index);
            let (at, view) = if op.is_store() {
                (indices.max(), View::Whole)
            } else {
                (indices.min(), View::Zeroing)
            };
            let operands = vec![
                Operand::AlignedList(list, size),
                Operand::Counter(counter, view),
                Operand::Address(base, Offset::Registers(first)),
            ];
            let joined = Inst { op, operands, tied: None, heat };
            replacements.entry(at.expect("a group has members")).or_default().push(joined);
        }
    }

    let operands = vec![Operand::Counter(counter, View::Lanes(Size::B))];
    let all = Inst { op: Op::Ptrue, operands, tied: None, heat: 0 };
    replacements.insert(0, vec![code.insts[0].clone(), all]);
    for (index, inst) in std::mem::take(&mut code.insts).into_iter().enumerate() {
        code.insts.extend(replacements.remove(&index).unwrap_or_else(|| vec![inst]));
    }
    code.remove_dead();
}
