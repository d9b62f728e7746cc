//! Runs of bits in little-endian memory. A run has a power of two of them, up to 32, and starts at
//! any position. Only the bytes that hold it are touched.

use super::arithmetic::operator::{AND, OR};
use super::blocks::Unaligned;

inlined! {
    /// The run in the low bits, and then any bits.
    pub fn load_bits<const COUNT: usize>(from: *const u8, position: u64) -> u32 {
        let first = from.wrapping_add((position / 8) as usize);
        let low = read::<COUNT>(first);
        if position.is_multiple_of(8) {
            return low;
        }
        let last = *from.wrapping_add(((position + COUNT as u64 - 1) / 8) as usize);
        ((low as u64 | (last as u64) << const { COUNT.next_multiple_of(8) }) >> (position % 8)) as u32
    }

    /// Sets, clears or flips the bits of the run that are set in `bits`, which has no others.
    pub fn change_bits<const COUNT: usize, const OP: u8>(to: *mut u8, position: u64, bits: u64) {
        let (first, bits) = (to.wrapping_add((position / 8) as usize), bits << (position % 8));
        let low = changed::<OP>(read::<COUNT>(first), bits as u32);
        match COUNT {
            32 => *first.cast() = Unaligned(low),
            16 => *first.cast() = Unaligned(low as u16),
            _ => *first = low as u8,
        }
        if !position.is_multiple_of(8) {
            let last = to.wrapping_add(((position + COUNT as u64 - 1) / 8) as usize);
            *last = changed::<OP>(*last as u32, (bits >> const { COUNT.next_multiple_of(8) }) as u32) as u8;
        }
    }

    fn read<const COUNT: usize>(from: *const u8) -> u32 {
        match COUNT {
            32 => (*from.cast::<Unaligned<u32>>()).0,
            16 => (*from.cast::<Unaligned<u16>>()).0 as u32,
            _ => *from as u32,
        }
    }

    fn changed<const OP: u8>(old: u32, bits: u32) -> u32 {
        match OP {
            OR => old | bits,
            AND => old & !bits,
            _ => old ^ bits,
        }
    }
}
