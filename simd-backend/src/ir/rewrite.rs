//! Rebuilding a kernel node by node.

use super::{Graph, Kernel, Node, Value};

impl Kernel {
    /// The values that the roots depend on, in the graph's order.
    pub fn live_values(&self) -> Vec<Value> {
        let mut live = vec![false; self.graph.values().len()];
        self.roots().into_iter().for_each(|root| live[root.index()] = true);
        let mut values = Vec::new();
        for value in self.graph.values().rev() {
            if live[value.index()] {
                values.push(value);
                for operand in self.graph[value].op.operands() {
                    live[operand.index()] = true;
                }
            }
        }
        values.reverse();
        values
    }

    /// Replaces each live value, operands first, by what `rule` makes of it, and drops dead nodes.
    /// The value that `rule` is given already has its operands replaced.
    pub fn rewrite(&mut self, rule: impl FnMut(&mut Graph, Value) -> Value) {
        self.replace_values(rule);
        self.prune();
    }

    /// As [`Kernel::rewrite`], but the graph only grows, so that side tables stay valid.
    /// Returns whether any root changed.
    pub fn replace_values(&mut self, mut rule: impl FnMut(&mut Graph, Value) -> Value) -> bool {
        let mut replacements: Vec<Value> = self.graph.values().collect();
        for old in self.live_values() {
            let Node { op, ty } = &self.graph[old];
            let updated = op.map_operands(|operand| replacements[operand.index()]);
            let value = if updated == *op { old } else { self.graph.add(updated, *ty) };
            replacements[old.index()] = rule(&mut self.graph, value);
        }
        self.replace_roots(&replacements)
    }

    /// Drops dead nodes, and puts each of the others just before its first user, which keeps few
    /// values live at once.
    pub fn prune(&mut self) {
        let mut graph = Graph::default();
        let mut replacements: Vec<Value> = self.graph.values().collect();
        let mut seen = vec![false; replacements.len()];
        let mut stack: Vec<_> = self.roots().into_iter().rev().map(|root| (root, false)).collect();
        while let Some((value, operands_done)) = stack.pop() {
            let Node { op, ty } = &self.graph[value];
            if operands_done {
                let op = op.map_operands(|operand| replacements[operand.index()]);
                replacements[value.index()] = graph.push(Node { op, ty: *ty });
            } else if !std::mem::replace(&mut seen[value.index()], true) {
                stack.push((value, true));
                let mut operands = op.operands();
                // Leaves cost nothing to delay, so the deeper operands go first.
                operands.reverse();
                operands.sort_by_key(|&operand| !self.graph[operand].op.is_leaf());
                stack.extend(operands.into_iter().map(|operand| (operand, false)));
            }
        }
        self.graph = graph;
        self.replace_roots(&replacements);
    }

    fn replace_roots(&mut self, replacements: &[Value]) -> bool {
        let mut changed = false;
        for root in self.roots_mut() {
            changed |= *root != replacements[root.index()];
            *root = replacements[root.index()];
        }
        changed
    }
}
