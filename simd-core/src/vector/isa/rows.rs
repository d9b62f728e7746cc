//! Runs of neighbouring bytes, of any length, between memory and the blocks of a register.

use super::blocks::{Blocks, Table, Unaligned};

const BLOCK: usize = size_of::<Table>();

inlined! {
    /// Begins each of the first `N` blocks with the `BYTES` bytes at its pointer, which fit.
    pub fn load_rows<I: Blocks, const BYTES: usize, const N: usize>(
        from: [*const u8; N],
    ) -> I::Register {
        let mut all = load_row::<I, BYTES>(from[0]);
        for_lanes!(block in N => {
            if block > 0 {
                let row = load_row::<I, BYTES>(from[block]);
                *(&raw mut all as *mut Table).wrapping_add(block) = *(&raw const row as *const Table);
            }
        });
        all
    }

    fn load_row<I: Blocks, const BYTES: usize>(from: *const u8) -> I::Register {
        if BYTES == BLOCK {
            return I::load_block(from);
        }
        let mut row = I::words(0);
        macro_rules! pieces {
            ($($piece:ty),*) => {$(
                if const { BYTES & size_of::<$piece>() != 0 } {
                    let lane = const { BYTES / size_of::<$piece>() - (BYTES >= size_of::<$piece>()) as usize };
                    I::set_lane(&mut row, lane, (*(from as *const Unaligned<$piece>).wrapping_add(lane)).0);
                }
            )*};
        }
        pieces!(u64, u32, u16, u8);
        row
    }

    /// Stores `BYTES` bytes of `a` from `START` on, a multiple of the greatest power of two in them.
    pub fn store_row<I: Blocks, const START: usize, const BYTES: usize>(to: *mut u8, a: I::Register) {
        if BYTES == I::BYTES {
            return I::store(to, 0, a);
        }
        for_lanes!(block in BYTES / BLOCK => {
            *(to as *mut Table).wrapping_add(block) =
                *(&raw const a as *const Table).wrapping_add(START / BLOCK + block);
        });
        macro_rules! pieces {
            ($($piece:ty),*) => {$(
                if const { BYTES & size_of::<$piece>() != 0 } {
                    let lane = const { BYTES / size_of::<$piece>() - (BYTES >= size_of::<$piece>()) as usize };
                    *(to as *mut Unaligned<$piece>).wrapping_add(lane) =
                        Unaligned(I::lane(&a, START / size_of::<$piece>() + lane));
                }
            )*};
        }
        pieces!(u64, u32, u16, u8);
    }
}
