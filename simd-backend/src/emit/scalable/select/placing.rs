//! Appends and scatters.

use super::builder::{lanes, whole};
use super::{Selector, by_sign, by_type};
use crate::emit::scalable::machine::{Class, Condition, Offset, Op, Operand, Size, Var, View};
use crate::ir::{Reduce, Scatter, Ty};
use crate::vector::{Access, Reg, Stmt};

use Op::*;

impl Selector<'_> {
    /// Counts the elements that each stream has taken.
    pub(super) fn start_appends(&mut self) {
        for stmt in self.program.statements() {
            if let Stmt::Append(access, _) = stmt
                && !self.appended.contains_key(&access.stream)
            {
                let zero = self.asm.integer(0);
                self.appended.insert(access.stream, self.asm.variable(zero));
            }
        }
    }

    pub(super) fn append(&mut self, access: &Access, value: Reg) {
        let (size, element) = (self.size(value), self.element_size(access.stream));
        let (mask, taken) =
            (self.mask(access).expect("an append has a mask"), self.appended[&access.stream]);
        let operands = vec![Operand::Guard(mask, View::Whole), lanes(self.var(value), size)];
        let packed = self.asm.vector(Compact, size, operands);
        let (all, zero) = (self.asm.all(Size::B), self.asm.integer(0));
        let count = self.asm.scalar(Cntp, vec![whole(all), lanes(mask, size)]);
        let leading = self.asm.predicate(Whilelo, size, vec![whole(zero), whole(count)]);
        let base = self.asm.plus(self.origin(access.stream), access.offset << element as u32);
        let to = Operand::Address(base, Offset::Index(taken, element));
        self.emit_store(element, size, &[packed], Some(leading), to);
        self.advance(taken, count);
    }

    pub(super) fn scatter_in_order(&mut self, writes: &[Scatter<Reg>]) {
        let (size, table) = (self.size(writes[0].index), writes[0].table);
        let (ty, base) = (self.program.signature.tables[table.0], self.table(table));
        let element = Size::of(ty.bits());
        // Where lanes of one scatter meet, the architecture has the last one win.
        if let [Scatter { index, value, mask, op: None, .. }] = *writes {
            let to = super::memory::indexed(base, self.var(index), size, element);
            return self.emit_store(
                element,
                size,
                &[self.var(value)],
                mask.map(|it| self.var(it)),
                to,
            );
        }
        // Otherwise each lane comes to the front in turn.
        let mut rotating = Vec::new();
        let operands = Vec::from_iter(writes.iter().map(|write| {
            let mask = write.mask.map(|mask| self.mask_bits(mask));
            let mut rotate = |var: Var, is_uniform: bool| {
                rotating.extend((!is_uniform).then(|| self.asm.variable(var)));
                if is_uniform { var } else { rotating[rotating.len() - 1] }
            };
            let [index, value] = [write.index, write.value]
                .map(|reg| self.bindings[reg.0].var.expect("it is defined"));
            let is_uniform = self.roles[write.value.0].is_uniform;
            (rotate(index, false), rotate(value, is_uniform), mask.map(|mask| rotate(mask, false)))
        }));
        let count = self.asm.scaled(size.lanes());
        let (remaining, top) = (self.asm.variable(count), self.asm.label());
        let first = self.asm.predicate(Ptrue, Size::B, vec![Operand::OneLane]);
        self.asm.heat += 1;
        self.asm.place(top);
        for (write, (index, mut value, mask)) in writes.iter().zip(operands) {
            let guard = mask.map_or(first, |mask| {
                let operands = vec![
                    Operand::Guard(first, View::Zeroing),
                    lanes(mask, size),
                    Operand::Integer(0),
                ];
                self.asm.predicate(Cmpne, size, operands)
            });
            let view = if size == Size::D { View::Whole } else { View::Word };
            let lane = vec![Operand::Reg(index, View::Scalar(size))];
            let position = self.asm.define(Fmov, (Class::X, view), None, lane);
            let place = Operand::Address(base, Offset::Index(position, element));
            if let Some(op) = write.op {
                let old = self.load_lanes(element, guard, place.clone());
                value = self.combined(op, ty, old, value);
            }
            self.emit_store(element, element, &[value], Some(guard), place);
        }
        for var in rotating {
            let bytes = Operand::Integer((size.bits() / 8).into());
            let operands = vec![lanes(var, Size::B), Operand::Again, lanes(var, Size::B), bytes];
            self.asm.update(Ext, operands, Some(var));
        }
        self.count_down(remaining, Operand::Integer(1), Condition::Ne, top);
        self.asm.heat -= 1;
    }

    fn combined(&mut self, op: Reduce, ty: Ty, old: Var, new: Var) -> Var {
        let size = Size::of(ty.bits());
        let op = match op {
            Reduce::Add => by_type(ty, Fadd, Add, Add),
            Reduce::Mul => by_type(ty, Fmul, Mul, Mul),
            Reduce::And => And,
            Reduce::Or => Orr,
            Reduce::Xor => Eor,
            Reduce::Min => by_type(ty, Fminnm, Smin, Umin),
            Reduce::Max => by_type(ty, Fmaxnm, Smax, Umax),
            Reduce::SaturatingAdd => by_sign(ty, Sqadd, Uqadd),
            Reduce::Least | Reduce::Greatest => {
                let (high, low) = if op == Reduce::Least { (old, new) } else { (new, old) };
                let guard = self.asm.guard(None, View::Zeroing);
                let wins = self.asm.predicate(
                    Fcmgt,
                    size,
                    vec![guard, lanes(high, size), lanes(low, size)],
                );
                return self.asm.vector(
                    Sel,
                    size,
                    vec![whole(wins), lanes(new, size), lanes(old, size)],
                );
            }
        };
        self.apply(op, size, old, new)
    }
}
