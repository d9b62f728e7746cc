//! How long a constant loop may be to unroll, and an array to live in registers.
//!
//! A first reading keeps both short. If that meets what may be a block of a quantised format, a
//! second unrolls it whole, and is kept if the back end finds block sums in it.

use std::collections::BTreeSet;

use crate::front::limits::{MAX_BLOCK, MAX_UNROLLED};
use crate::front::tree::Order;

#[derive(Clone, Default)]
pub struct Unrolling {
    /// In the second reading, the product of the counts of the loops that are being unrolled.
    rounds: Option<u64>,
    has_met_block: bool,
    /// The loops that carry no integer, such as one over a constant number of blocks.
    rolled: BTreeSet<Order>,
}

impl Unrolling {
    /// That of the second reading, if the first calls for one.
    pub fn of_blocks(&self) -> Option<Self> {
        self.has_met_block.then(|| Self { rounds: Some(1), ..self.clone() })
    }

    pub(super) fn takes_array(&mut self, length: u64) -> bool {
        self.has_met_block |= (MAX_UNROLLED + 1..=MAX_BLOCK).contains(&length);
        length <= if self.rounds.is_some() { MAX_BLOCK } else { MAX_UNROLLED }
    }

    /// Whether a loop unrolls. If so, gives what [`Unrolling::leave`] takes after it.
    pub(super) fn enter(&mut self, count: u64, at: Order) -> Option<Option<u64>> {
        let (outer, within) = (self.rounds, self.rounds.map(|it| it.saturating_mul(count)));
        let is_block = within.is_some_and(|it| it <= MAX_BLOCK) && !self.rolled.contains(&at);
        (count <= MAX_UNROLLED || is_block).then(|| {
            self.rounds = within;
            outer
        })
    }

    pub(super) fn leave(&mut self, outer: Option<u64>) {
        self.rounds = outer;
    }

    /// Notes a constant loop that did not unroll.
    pub(super) fn passed_over(&mut self, count: u64, at: Order, carries_integer: bool) {
        if carries_integer {
            self.has_met_block |= (MAX_UNROLLED + 1..=MAX_BLOCK).contains(&count);
        } else {
            self.rolled.insert(at);
        }
    }
}
