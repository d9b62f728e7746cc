//! The text form of a nest, for debugging.

use std::fmt::{self, Display, Formatter};

use super::{Nest, Origin};
use crate::front::legality::accessed;
use crate::ir::{Op, Value};

impl Display for Nest<'_, '_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut draft = self.context.draft.clone();
        let mut roots = self.body.roots();
        let mut lines = Vec::new();
        for (number, axis) in self.axes.iter().enumerate() {
            let what = if axis.origin == Origin::Statements { "statements" } else { "rounds" };
            lines.push(format!("axis {number}: {} {what}", axis.count));
            roots.push(axis.count);
        }
        for id in accessed(&draft, &self.body) {
            let address = draft.addresses[id.0].clone();
            let first = draft.evaluate(&address.position.first);
            let strides: Vec<Value> = self
                .axes
                .iter()
                .map(|axis| draft.evaluate(&axis.stride(&address.position)))
                .collect();
            let by = Vec::from_iter(strides.iter().map(Value::to_string)).join(", ");
            lines.push(format!("s{}: {:?} from {first} by [{by}]", id.0, address.array));
            roots.extend(strides.into_iter().chain([first]));
        }
        lines.extend(self.dependences.distances().map(|along| format!("dependence at {along:?}")));
        lines.extend(self.body.exit.map(|exit| format!("exit if {exit}")));
        lines.extend(
            self.body.stores.iter().map(|store| format!("s{} = {}", store.stream.0, store.value)),
        );
        for reduction in &self.body.reductions {
            lines.extend(
                reduction.inputs.iter().map(|input| format!("reduce {:?} {input}", reduction.op)),
            );
        }
        for value in draft.beneath(roots, |_| false) {
            match draft.graph[value].op {
                Op::Param(id) => writeln!(f, "{value} = {:?}", draft.inputs[id.0])?,
                _ => writeln!(f, "{value} = {}", draft.graph.describe(value, |it| it.to_string()))?,
            }
        }
        lines.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}
