//! A scatter's position is a `usize`, but its table has at most 2³¹ elements. So the bin of a
//! histogram can be found in lanes of 32 bits.

use std::collections::HashMap;

use crate::front::draft::{Array, Draft, Input};
use crate::front::lower::Lowering;
use crate::ir::{Binary, Compare, Kernel, Op, Ty, Value};

/// The greatest `f32` below 2³¹.
const GREATEST_BIN: f64 = 2_147_483_520.0;

pub fn narrow(lowering: &mut Lowering, kernel: &mut Kernel) {
    let mut replacements = HashMap::new();
    for write in lowering.findings.placed.clone() {
        let draft = &mut lowering.draft;
        if !matches!(write.array, Array::Host(_)) || draft.elements[&write.array].depth > 0 {
            continue;
        }
        let (number, last) = match draft.graph[write.position].op {
            Op::Binary(Binary::Min, a, b) => {
                if draft.is_invariant(a) {
                    (b, Some(a))
                } else {
                    (a, Some(b))
                }
            }
            _ => (write.position, None),
        };
        let Op::Cast(float) = draft.graph[number].op else { continue };
        if !draft.graph.ty(float).is_float() || last.is_some_and(|last| !draft.is_invariant(last)) {
            continue;
        }
        let (length, most) =
            (draft.input(Input::Length(write.array), Ty::U64), draft.size(GREATEST_BIN as u64));
        let is_within = draft.graph.compare(Compare::Lt, write.position, length);
        let mut guards = vec![draft.graph.compare(Compare::Le, length, most)];
        let mut bin = saturated(draft, float);
        let in_bounds = match last {
            Some(last) => {
                guards.push(draft.graph.compare(Compare::Lt, last, length));
                let last = draft.graph.cast(last, Ty::U32);
                bin = draft.graph.binary(Binary::Min, bin, last);
                replacements.insert(write.position, draft.graph.cast(bin, Ty::U64));
                draft.graph.boolean(true)
            }
            None => {
                let length = draft.graph.cast(length, Ty::U32);
                draft.graph.compare(Compare::Lt, bin, length)
            }
        };
        replacements.insert(is_within, in_bounds);
        // Elsewhere the two differ only in lanes that write nothing.
        let index = HashMap::from([(draft.graph.cast(write.position, Ty::U32), bin)]);
        for scatter in kernel.scatters.iter_mut().filter(|it| it.index == write.scatter.index) {
            scatter.index = draft.substitute(&[scatter.index], &index)[0];
        }
        guards.into_iter().for_each(|holds| lowering.guard(holds));
    }
    lowering.draft.replace(kernel, &replacements);
    kernel.exit.take_if(|exit| lowering.draft.graph.constant(*exit) == Some(0));
}

/// `float as u32`, held to [`GREATEST_BIN`].
fn saturated(draft: &mut Draft, float: Value) -> Value {
    let (graph, ty) = (&mut draft.graph, Ty::U32);
    let [zero, most] = [0.0, GREATEST_BIN].map(|bound| graph.float(graph.ty(float), bound));
    let positive = graph.binary(Binary::Max, float, zero);
    let held = graph.binary(Binary::Min, positive, most);
    let signed = graph.cast(held, Ty::I32);
    graph.cast(signed, ty)
}
