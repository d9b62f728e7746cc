//! NEON's moves of lanes. A register is one block.

use super::{Neon, R};
use crate::vector::isa::blocks::{self, Blocks};
use crate::vector::isa::element::Element;
use crate::vector::isa::{Moves, Tables};

impl Moves for Neon {
    neon! {
        fn shuffle_lanes<T: Element>(a: R, indices: R) -> R { Self::look_up::<T, 1>(&[a], indices) }
        fn interleave<T: Element>(a: R, b: R) -> [R; 2] { Self::zip::<T>(a, b) }
        fn deinterleave<T: Element>(a: R, b: R) -> [R; 2] { Self::unzip::<T>(a, b) }
        fn prefix_sum<T: Element>(a: R) -> R { blocks::prefix_sum::<Self, T>(a) }
    }
}
