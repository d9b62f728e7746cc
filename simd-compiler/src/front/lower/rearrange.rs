//! The methods that move a slice's elements about.

use super::{Flow, Lowering, Place, Val};
use crate::front::tree::{Expr, MethodCall};
use crate::ir::{Binary, Compare};

impl<'t, 'a> Lowering<'t, 'a> {
    /// But for `swap_with_slice`, the slice must be short and the amounts constant.
    pub(super) fn rearrange(
        &mut self,
        sequence: &Place,
        call: &'t MethodCall<'a>,
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        let mut amount = |argument| {
            Flow::Ok(
                self.size_of(argument)
                    .map(|it| self.draft.graph.constant(it))?
                    .map(|it| it as usize),
            )
        };
        let items = match (call.name.as_str(), call.arguments.as_slice()) {
            ("swap_with_slice", [other]) => return self.swap_slices(sequence, other, at).map(Some),
            ("copy_within", [range, to]) => {
                let from = self.index(sequence.clone(), range, at)?;
                let (to, count, length) =
                    (self.size_of(to)?, self.length(&from, at)?, self.length(sequence, at)?);
                let Some(items) = self.items(&from, at)? else { return Ok(None) };
                let room = self.difference(length, count);
                self.exit_unless(to, Compare::Le, room);
                for (offset, item) in (0..).zip(items) {
                    let offset = self.draft.size(offset);
                    let index = self.draft.graph.binary(Binary::Add, to, offset);
                    let element = self.element(sequence, index, at)?;
                    self.assign(&element, item, at)?;
                }
                return Ok(Some(Val::Nothing));
            }
            (name @ ("rotate_left" | "rotate_right"), [count]) => {
                let found = amount(count)?.zip(self.items(sequence, at)?);
                found.filter(|(count, items)| *count <= items.len()).map(|(count, mut items)| {
                    if name == "rotate_left" {
                        items.rotate_left(count)
                    } else {
                        items.rotate_right(count)
                    }
                    items
                })
            }
            ("sort" | "sort_unstable", []) => {
                self.items(sequence, at)?.and_then(|items| self.sorted(items))
            }
            _ => None,
        };
        let Some(items) = items else { return Ok(None) };
        self.assign(sequence, Val::group(items), at).map(|()| Some(Val::Nothing))
    }

    fn swap_slices(&mut self, ours: &Place, other: &'t Expr<'a>, at: &'t Expr<'a>) -> Flow<Val> {
        let theirs = self.target(other)?;
        let lengths = (self.length(ours, at)?, self.length(&theirs, other)?);
        self.exit_unless(lengths.0, Compare::Eq, lengths.1);
        self.for_each_element(ours, at, |this, a, index| {
            let b = this.element(&theirs, index, other)?;
            let (first, second) = (this.read(&a, at)?, this.read(&b, other)?);
            this.assign(&a, second, at)?;
            this.assign(&b, first, other)
        })
    }

    /// Integers in order, by Batcher's merge exchange.
    fn sorted(&mut self, items: Vec<Val>) -> Option<Vec<Val>> {
        let lane = |item| match item {
            Val::Lane(value, scalar) if scalar.is_integer() => Some((value, scalar)),
            _ => None,
        };
        let mut lanes: Vec<_> = items.into_iter().map(lane).collect::<Option<_>>()?;
        let powers =
            |below: usize| (0..below.next_power_of_two().ilog2()).map(|level| 1usize << level);
        for run in powers(lanes.len()) {
            for distance in powers(2 * run).rev() {
                for low in distance % run..lanes.len().saturating_sub(distance) {
                    let high = low + distance;
                    if (low - distance % run) / distance % 2 == 0
                        && low / (2 * run) == high / (2 * run)
                    {
                        let (a, b) = (lanes[low].0, lanes[high].0);
                        lanes[low].0 = self.draft.graph.binary(Binary::Min, a, b);
                        lanes[high].0 = self.draft.graph.binary(Binary::Max, a, b);
                    }
                }
            }
        }
        Some(lanes.into_iter().map(|(value, scalar)| Val::Lane(value, scalar)).collect())
    }
}
