//! What the hardware back ends share of their lookups.

use super::blocks::Blocks;
use super::element::{Element, repeated_word};
use super::keep_rolled;

inlined! {
    /// Each block of a table in a register of its own.
    pub fn load_blocks<I: Blocks, T: Element, const N: usize>(
        from: *const T,
        length: u64,
    ) -> [I::Register; N] {
        let mut from = from as *const u8;
        let mut padded;
        if length < const { (16 * N / T::BYTES) as u64 } {
            padded = [I::words(0); N];
            let to = &raw mut padded as *mut T;
            // A call to `memcpy` would make every kernel save its registers.
            for_lanes!(index in length as usize => {
                *to.wrapping_add(index) = *(from as *const T).wrapping_add(index);
                keep_rolled();
            });
            from = to as *const u8;
        }
        let mut blocks = [I::words(0); N];
        for_lanes!(block in N => {
            blocks[block] = I::load_block(from.wrapping_add(16 * block));
        });
        blocks
    }

    /// The index of each byte of the elements at the indices.
    pub fn byte_indices<I: Blocks, T: Element>(indices: I::Register) -> I::Register {
        if const { T::BITS == 8 } {
            return indices;
        }
        // No byte of the products carries into the next.
        let sizes = I::words(const { repeated_word::<u8>(T::BYTES as u64) });
        let starts = I::mul::<T::AsUnsigned>(indices, sizes);
        I::add::<u8>(starts, I::words(const { repeated_word::<T>(0x0706_0504_0302_0100) }))
    }
}
