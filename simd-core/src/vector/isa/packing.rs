//! Writing the lanes that a mask selects, one after another.

use core::arch::asm;

use super::Packing;
use super::blocks::{Blocks, Table, Unaligned};
use super::element::Element;

/// For each byte, how many of its bits are set.
pub static COUNTS: [u8; 256] = {
    let mut counts = [0; 256];
    for_lanes!(bits in 256 => { counts[bits] = bits.count_ones() as u8; });
    counts
};

/// For each set of lanes of this size, the indices of their bytes, in `BYTES` places.
const fn selections<const SETS: usize, const BYTES: usize>(size: usize) -> [[u8; BYTES]; SETS] {
    let mut table = [[0; BYTES]; SETS];
    for_lanes!(set in SETS => {
        let mut taken = 0;
        for_lanes!(byte in BYTES => {
            if set >> (byte / size) & 1 != 0 {
                table[set][taken] = byte as u8;
                taken += 1;
            }
        });
    });
    table
}

/// For each byte, the positions of its set bits.
pub static POSITIONS: [[u8; 8]; 256] = selections(1);
static HALFWORDS: [Table; 256] = selections(2);
static WORDS: [Table; 16] = selections(4);
static DOUBLEWORDS: [Table; 4] = selections(8);

inlined! {
    /// [`Packing::pack`] for the first block of a register, whose lanes have the low `bits`.
    pub fn pack_block<I: Blocks, T: Element>(to: *mut T, bits: u64, a: I::Register) -> usize {
        let low = (bits & const { (1 << (16 / T::BYTES)) - 1 }) as u8 as usize;
        let count = COUNTS[low] as usize;
        let table = match T::BITS {
            8 => {
                let high = (bits >> 8) as u8 as usize;
                let mut indices = I::words(0);
                I::set_lane(&mut indices, 0, u64::from_ne_bytes(POSITIONS[low]));
                I::set_lane(&mut indices, 1, u64::from_ne_bytes(POSITIONS[high]));
                let second_half = const { &[0, 0, 0, 0, 0, 0, 0, 0, 8, 8, 8, 8, 8, 8, 8, 8] };
                let packed = I::shuffle(a, I::or(indices, I::repeat(second_half)));
                *to.cast() = Unaligned::<u64>(I::lane(&packed, 0));
                *to.wrapping_add(count).cast() = Unaligned::<u64>(I::lane(&packed, 1));
                return count + COUNTS[high] as usize;
            }
            16 => &HALFWORDS[low],
            32 => &WORDS[low % 16],
            _ => &DOUBLEWORDS[low % 4],
        };
        I::store_block(to.cast(), I::shuffle(a, I::repeat(table)));
        count
    }
}

/// Has a register's lanes read from the stack, which is quicker than taking each out of it.
#[inline(always)]
pub fn in_memory<R>(register: &mut R) {
    // SAFETY: there is no instruction.
    unsafe { asm!("/* {} */", in(reg) register, options(nostack, preserves_flags)) }
}

/// Packs lanes into a buffer, and moves exactly those from there to a slice.
pub struct Appender<T> {
    buffer: *mut T,
    filled: usize,
    to: *mut T,
}

impl<T: Element> Appender<T> {
    /// An empty one.
    #[inline(always)]
    pub fn new(buffer: *mut T, to: *mut T) -> Self {
        Self { buffer, filled: 0, to }
    }

    /// Takes the lanes that a mask selects. The buffer must have room for a whole register.
    #[inline(always)]
    pub unsafe fn append<I: Packing>(&mut self, mask: I::Register, a: I::Register) {
        // SAFETY: the caller vouches for the features and for the room.
        self.filled += unsafe { I::pack(self.buffer.wrapping_add(self.filled), mask, a) };
    }

    /// Where the next element goes, for code that passes the buffer by.
    #[inline(always)]
    pub fn end(&self) -> *mut T {
        self.to
    }

    /// Takes note of elements that were written at [`Self::end`].
    #[inline(always)]
    pub fn advance(&mut self, count: usize) {
        self.to = self.to.wrapping_add(count);
    }

    /// Empties the buffer if it has more than this many lanes.
    #[inline(always)]
    pub unsafe fn keep_within(&mut self, most: usize) {
        if self.filled > most {
            super::rarely();
            // SAFETY: the caller vouches for the slice.
            unsafe { self.flush() }
        }
    }

    /// Empties the buffer. The slice must have room for all lanes that were taken.
    #[inline(always)]
    pub unsafe fn flush(&mut self) {
        // SAFETY: those lanes are initialised, and the caller vouches for the slice.
        unsafe { core::ptr::copy_nonoverlapping(self.buffer, self.to, self.filled) };
        (self.to, self.filled) = (self.to.wrapping_add(self.filled), 0);
    }
}
