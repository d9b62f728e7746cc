//! The identities that [`Graph::add`] applies. Each gives a constant or an existing value.

use super::{Binary, Compare, Graph, Node, Op, Ty, Unary, Value, eval};

impl Graph {
    pub(super) fn fold(&mut self, node: &Node) -> Option<Value> {
        let Node { ref op, ty } = *node;
        if matches!(op, Op::Const(_)) {
            return None;
        }
        if let Some(bits) = eval(self, op, ty, |operand| self.constant(operand)) {
            return Some(self.add(Op::Const(bits), ty));
        }
        if ty == Ty::Bool
            && let Some(value) = self.fold_logic(op)
        {
            return Some(value);
        }
        match *op {
            Op::Unary(op @ (Unary::Neg | Unary::Not), a) => match self[a].op {
                Op::Unary(inner, original) if inner == op => Some(original),
                _ => None,
            },
            // Floats are left alone: to the front end, `-0.0 + x` may be the start of a sum.
            Op::Binary(op, a, b) if !ty.is_float() => self
                .fold_integers(op, a, b)
                .or_else(|| op.commutes().then(|| self.fold_integers(op, b, a))?),
            Op::Compare(op, a, b) if a == b && !self.ty(a).is_float() => {
                Some(self.boolean(matches!(op, Compare::Eq | Compare::Le)))
            }
            Op::Select(condition, a, b) => match self.constant(condition) {
                Some(0) => Some(b),
                Some(_) => Some(a),
                None => (a == b).then_some(a),
            },
            Op::Cast(a) | Op::Bitcast(a) | Op::SaturatingCast(a) if self.ty(a) == ty => Some(a),
            Op::Bitcast(a) => match self[a].op {
                Op::Bitcast(original) if self.ty(original) == ty => Some(original),
                _ => None,
            },
            _ => None,
        }
    }

    fn fold_integers(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        use Binary::*;
        let ty = self.ty(a);
        if a == b {
            return match op {
                And | Or | Min | Max | RoundingAverage => Some(a),
                Sub | Xor | SaturatingSub | AbsDiff => Some(self.integer(ty, 0)),
                _ => None,
            };
        }
        let bits = self.constant(b)?;
        let (least, greatest) = (ty.integer_bits(ty.min_value()), ty.integer_bits(ty.max_value()));
        let (identity, absorbing) = match op {
            Add | Sub | Xor | Shl | Shr | SaturatingAdd | SaturatingSub => (0, None),
            Mul => (1, Some(0)),
            Div => (1, None),
            And => (ty.mask(), Some(0)),
            Or => (0, Some(ty.mask())),
            Min => (greatest, Some(least)),
            Max => (least, Some(greatest)),
            _ => return None,
        };
        if bits == identity { Some(a) } else { (absorbing == Some(bits)).then_some(b) }
    }
}
