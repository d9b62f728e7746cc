//! What the hardware back ends share. Their registers are made of 16-byte blocks, and shuffles
//! are cheap only within a block.

use core::arch::asm;
use core::hint::select_unpredictable;
use core::mem::MaybeUninit;

use super::element::Element;
use super::{Arithmetic, Memory};

const BLOCK: usize = 16;

/// One byte, or one byte's index, for each place in a block.
pub type Table = [u8; BLOCK];

/// Shuffles that work on each block of a register by itself.
pub trait Blocks: Arithmetic + Memory {
    /// How many bits of [`Blocks::bitmask`] stand for a byte.
    const BITS_PER_BYTE: u32;

    /// Loads one block into all of them.
    unsafe fn load_block(from: *const u8) -> Self::Register;
    /// Fills the register with `N` bytes, over and over.
    #[inline(always)]
    unsafe fn load_repeated<const N: usize>(from: *const u8) -> Self::Register {
        // SAFETY: the caller's promises cover the CPU and these bytes.
        unsafe {
            match N {
                1 => Self::splat(*from),
                2 => Self::splat((*from.cast::<Unaligned<u16>>()).0),
                4 => Self::splat((*from.cast::<Unaligned<u32>>()).0),
                8 => Self::splat((*from.cast::<Unaligned<u64>>()).0),
                _ => Self::load_block(from),
            }
        }
    }
    /// Stores the first block.
    unsafe fn store_block(to: *mut u8, a: Self::Register);
    /// Loads the first block from `offset` elements past the pointer, and each other one from
    /// `spacing` elements further on.
    unsafe fn load_spaced<T: Element>(
        from: *const T,
        offset: isize,
        spacing: isize,
    ) -> Self::Register;
    /// The inverse of [`Blocks::load_spaced`].
    unsafe fn store_spaced<T: Element>(
        to: *mut T,
        offset: isize,
        spacing: isize,
        a: Self::Register,
    );
    /// The bytes of `a` at the indices. An index of 128 or more gives zero.
    unsafe fn shuffle(a: Self::Register, indices: Self::Register) -> Self::Register;
    /// The bytes of `a` where a constant mask is set, and else those of `b`.
    unsafe fn blend(mask: &Table, a: Self::Register, b: Self::Register) -> Self::Register;
    /// A half of `a` and then a half of `b`: the high one of each if so marked.
    unsafe fn join_halves<const A: bool, const B: bool>(
        a: Self::Register,
        b: Self::Register,
    ) -> Self::Register;
    /// The bytes of `a` from `START` on, which is below 16, and then the first bytes of `b`.
    unsafe fn extract<const START: i32>(a: Self::Register, b: Self::Register) -> Self::Register;

    /// The last `COUNT` blocks of `a`, at least one, and then the first blocks of `b`.
    unsafe fn straddle<const COUNT: usize>(a: Self::Register, b: Self::Register) -> Self::Register;

    /// The last `COUNT` lanes of the register, which fit a block, over and over.
    unsafe fn repeat_last<T: Element, const COUNT: usize>(a: Self::Register) -> Self::Register;

    /// The lanes of both registers in alternation.
    unsafe fn zip<T: Element>(a: Self::Register, b: Self::Register) -> [Self::Register; 2];
    /// The inverse of [`Blocks::zip`].
    unsafe fn unzip<T: Element>(a: Self::Register, b: Self::Register) -> [Self::Register; 2];
    /// A mask as an integer, with the first lane in the low bits.
    unsafe fn bitmask(mask: Self::Register) -> u64;

    inlined! {
        /// The table in every block.
        fn repeat(table: &Table) -> Self::Register {
            Self::load_block(table as *const u8)
        }
    }
}

/// Reverses the lanes of a block.
pub const fn reversal(size: usize) -> Table {
    flipped(BLOCK - size)
}

/// Flips these bits of each byte's index.
const fn flipped(bits: usize) -> Table {
    let mut table = [0; BLOCK];
    for_lanes!(byte in BLOCK => {
        table[byte] = (byte ^ bits) as u8;
    });
    table
}

/// Indices that repeat the last `period` bytes of a block, throughout `N` bytes.
pub const fn repetition<const N: usize>(period: usize) -> [u8; N] {
    let mut table = [0; N];
    for_lanes!(byte in N => { table[byte] = (BLOCK - period + byte % period) as u8; });
    table
}

/// Sorts the lanes of a block of whole records by field.
pub const fn grouping(size: usize, fields: usize) -> Table {
    let (mut table, group) = ([0; BLOCK], BLOCK / fields);
    for_lanes!(byte in BLOCK => {
        let (field, record) = (byte / group, byte % group / size);
        table[byte] = ((record * fields + field) * size + byte % size) as u8;
    });
    table
}

/// A block's lane count is coprime to 3. So where three blocks hold records of three fields, each
/// lane number holds a different field in each block: two blends collect a field, and one shuffle
/// sorts it.
struct Triples {
    /// `holds[block][field]` is the mask of that block's lanes with that field.
    holds: [[Table; 3]; 3],
    /// Sorts each collected field.
    sort: [Table; 3],
    /// The inverse of `sort`.
    spread: [Table; 3],
}

impl Triples {
    const fn new(size: usize) -> Self {
        let empty = [[0; BLOCK]; 3];
        let mut tables = Self { holds: [empty; 3], sort: empty, spread: empty };
        for_lanes!(byte in 3 * BLOCK => {
            let (block, place) = (byte / BLOCK, byte % BLOCK);
            let (record, field) = (byte / size / 3, byte / size % 3);
            let sorted = record * size + byte % size;
            tables.holds[block][field][place] = u8::MAX;
            tables.sort[field][sorted] = place as u8;
            tables.spread[field][place] = sorted as u8;
        });
        tables
    }
}

inlined! {
    /// Splits `K` consecutive blocks of records into fields.
    pub fn deinterleave<I: Blocks, T: Element, const K: usize>(
        mut r: [I::Register; K],
    ) -> [I::Register; K] {
        match K {
            2 => [r[0], r[1]] = I::unzip::<T>(r[0], r[1]),
            3 => {
                let (Triples { holds, sort, .. }, blocks) = (const { &Triples::new(T::BYTES) }, r);
                for_lanes!(field in 3 => {
                    let two = I::select::<T>(I::repeat(&holds[1][field]), blocks[1], blocks[0]);
                    let all = I::select::<T>(I::repeat(&holds[2][field]), blocks[2], two);
                    r[field] = I::shuffle(all, I::repeat(&sort[field]));
                });
            }
            _ if const { T::BITS >= 32 } => {
                let [even0, odd0] = I::unzip::<T>(r[0], r[1]);
                let [even1, odd1] = I::unzip::<T>(r[2], r[3]);
                [r[0], r[2]] = I::unzip::<T>(even0, even1);
                [r[1], r[3]] = I::unzip::<T>(odd0, odd1);
            }
            _ => {
                let grouping = I::repeat(const { &grouping(T::BYTES, 4) });
                for_lanes!(block in 4 => {
                    r[block] = I::shuffle(r[block], grouping);
                });
                r = deinterleave::<I, u32, K>(r);
            }
        }
        r
    }

    /// The inverse of [`deinterleave`].
    pub fn interleave<I: Blocks, T: Element, const K: usize>(
        mut r: [I::Register; K],
    ) -> [I::Register; K] {
        match K {
            2 => [r[0], r[1]] = I::zip::<T>(r[0], r[1]),
            3 => {
                let Triples { holds, spread, .. } = const { &Triples::new(T::BYTES) };
                let mut fields = r;
                for_lanes!(field in 3 => {
                    fields[field] = I::shuffle(r[field], I::repeat(&spread[field]));
                });
                for_lanes!(block in 3 => {
                    let two = I::select::<T>(I::repeat(&holds[block][1]), fields[1], fields[0]);
                    r[block] = I::select::<T>(I::repeat(&holds[block][2]), fields[2], two);
                });
            }
            _ => {
                let [even0, even1] = I::zip::<T>(r[0], r[2]);
                let [odd0, odd1] = I::zip::<T>(r[1], r[3]);
                [r[0], r[1]] = I::zip::<T>(even0, odd0);
                [r[2], r[3]] = I::zip::<T>(even1, odd1);
            }
        }
        r
    }

    pub fn load_leading_records<I: Blocks, T: Element, const K: usize>(
        from: *const T,
        count: usize,
    ) -> [I::Register; K] {
        let (mut blocks, bytes) = ([I::words(0); K], count * K * T::BYTES);
        for_lanes!(block in K => {
            if bytes > block * BLOCK {
                let from = (from as *const u8).wrapping_add(block * BLOCK);
                blocks[block] = load_bytes::<I>(from, bytes - block * BLOCK);
            }
        });
        deinterleave::<I, T, K>(blocks)
    }

    pub fn store_leading_records<I: Blocks, T: Element, const K: usize>(
        to: *mut T,
        count: usize,
        fields: [I::Register; K],
    ) {
        let (blocks, bytes) = (interleave::<I, T, K>(fields), count * K * T::BYTES);
        for_lanes!(block in K => {
            if bytes > block * BLOCK {
                let to = (to as *mut u8).wrapping_add(block * BLOCK);
                store_bytes::<I>(to, bytes - block * BLOCK, blocks[block]);
            }
        });
    }

    /// Loads up to a block. Below that, `bytes` is a power of two or three times one.
    pub fn load_bytes<I: Blocks>(from: *const u8, bytes: usize) -> I::Register {
        if bytes >= BLOCK {
            return I::load_block(from);
        }
        let mut block = I::words(0);
        match bytes {
            1 => I::set_lane(&mut block, 0, *from),
            2 | 3 => I::set_lane(&mut block, 0, (*from.cast::<Unaligned<u16>>()).0),
            4 | 6 => I::set_lane(&mut block, 0, (*from.cast::<Unaligned<u32>>()).0),
            _ => I::set_lane(&mut block, 0, (*from.cast::<Unaligned<u64>>()).0),
        }
        match bytes {
            3 => I::set_lane(&mut block, 2, *from.wrapping_add(2)),
            6 => I::set_lane(&mut block, 2, (*from.cast::<Unaligned<u16>>().wrapping_add(2)).0),
            12 => I::set_lane(&mut block, 2, (*from.cast::<Unaligned<u32>>().wrapping_add(2)).0),
            _ => {}
        }
        block
    }

    /// The inverse of [`load_bytes`].
    pub fn store_bytes<I: Blocks>(to: *mut u8, bytes: usize, a: I::Register) {
        match bytes {
            1 => *to = I::lane(&a, 0),
            2 | 3 => *to.cast() = Unaligned::<u16>(I::lane(&a, 0)),
            4 | 6 => *to.cast() = Unaligned::<u32>(I::lane(&a, 0)),
            8 | 12 => *to.cast() = Unaligned::<u64>(I::lane(&a, 0)),
            _ => I::store_block(to, a),
        }
        match bytes {
            3 => *to.wrapping_add(2) = I::lane(&a, 2),
            6 => *to.wrapping_add(4).cast() = Unaligned::<u16>(I::lane(&a, 2)),
            12 => *to.wrapping_add(8).cast() = Unaligned::<u32>(I::lane(&a, 2)),
            _ => {}
        }
    }

    pub fn store_strided_masked<I: Blocks, T: Element>(
        to: *mut T,
        stride: isize,
        mask: I::Register,
        a: I::Register,
    ) {
        let place = |lane: usize| to.wrapping_offset(stride.wrapping_mul(lane as isize));
        let (bits, width) = (I::bitmask(mask), I::BITS_PER_BYTE * T::BYTES as u32);
        let all = u64::MAX >> (64 - I::BITS_PER_BYTE * I::BYTES as u32);
        if stride == 1 && bits == all {
            I::store(to, 0, a);
        } else if const { I::BYTES / T::BYTES <= 4 } {
            // Few lanes cost less than a mispredicted branch: the others go to a spare element.
            let mut element = MaybeUninit::<T>::uninit();
            let mut spare = element.as_mut_ptr();
            // If LLVM saw that nothing reads it, the branches would come back.
            asm!("/* {} */", inout(reg) spare, options(pure, readonly, nostack, preserves_flags));
            for_lanes!(lane in I::BYTES / T::BYTES => {
                let is_set = bits >> (lane as u32 * width) & 1 != 0;
                *select_unpredictable(is_set, place(lane), spare) = I::lane(&a, lane);
            });
        } else {
            let mut rest = bits & (u64::MAX / (u64::MAX >> (64 - width)));
            while rest != 0 {
                let lane = (rest.trailing_zeros() / width) as usize;
                *place(lane) = I::lane(&a, lane);
                rest &= rest - 1;
            }
        }
    }

    /// Sums within each block, in steps that double their distance, and then likewise across them.
    pub fn prefix_sum<I: Blocks, T: Element>(mut a: I::Register) -> I::Register {
        // Only −0 leaves every float as it is.
        let zero = I::constant::<T>(if T::FLOAT { T::TOP_BIT } else { 0 });
        if const { T::BYTES <= 1 } {
            a = I::add::<T>(a, I::extract::<15>(zero, a));
        }
        if const { T::BYTES <= 2 } {
            a = I::add::<T>(a, I::extract::<14>(zero, a));
        }
        if const { T::BYTES <= 4 } {
            a = I::add::<T>(a, I::extract::<12>(zero, a));
        }
        a = I::add::<T>(a, I::extract::<8>(zero, a));
        let last = I::repeat(const { &repetition(T::BYTES) });
        if const { I::BYTES > BLOCK } {
            a = I::add::<T>(a, I::straddle::<1>(zero, I::shuffle(a, last)));
        }
        if const { I::BYTES > 2 * BLOCK } {
            a = I::add::<T>(a, I::straddle::<2>(zero, I::shuffle(a, last)));
        }
        a
    }

    /// Reverses the bytes of each lane.
    pub fn swap_bytes<I: Blocks, T: Element>(a: I::Register) -> I::Register {
        I::shuffle(a, I::repeat(const { &flipped(T::BYTES - 1) }))
    }

    /// Reverses `count` leading lanes of each block.
    pub fn reverse<I: Blocks, T: Element>(a: I::Register, count: usize) -> I::Register {
        let unused = I::constant::<u8>((BLOCK - count * T::BYTES) as u64);
        I::shuffle(a, I::sub::<u8>(I::repeat(const { &reversal(T::BYTES) }), unused))
    }

    /// In every lane, the last lane of `a` that a mask selects. If there is none, `otherwise`.
    pub fn last_where<I: Blocks, T: Element>(
        mask: I::Register,
        otherwise: I::Register,
        a: I::Register,
    ) -> I::Register {
        match I::bitmask(mask).checked_ilog2() {
            Some(bit) => I::splat::<T>(I::lane(&a, (bit / I::BITS_PER_BYTE) as usize / T::BYTES)),
            None => otherwise,
        }
    }

    pub fn count_set<I: Blocks, T: Element>(mask: I::Register) -> usize {
        (I::bitmask(mask).count_ones() / I::BITS_PER_BYTE) as usize / T::BYTES
    }

    pub fn first_set<I: Blocks, T: Element, const N: usize>(masks: [I::Register; N]) -> usize {
        for_lanes!(index in N => {
            let bits = I::bitmask(masks[index]);
            if bits != 0 {
                let byte = (bits.trailing_zeros() / I::BITS_PER_BYTE) as usize;
                return (index * I::BYTES + byte) / T::BYTES;
            }
        });
        N * I::BYTES / T::BYTES
    }

    /// The lanes of each block combined, in all of its lanes.
    #[cfg(target_arch = "x86_64")]
    pub fn reduce_blocks<I: Blocks, T: Element, const OP: u8>(mut a: I::Register) -> I::Register {
        a = I::combine::<T, OP>(a, I::extract::<8>(a, a));
        if const { T::BITS < 64 } {
            a = I::combine::<T, OP>(a, I::extract::<4>(a, a));
        }
        if const { T::BITS < 32 } {
            a = I::combine::<T, OP>(a, I::extract::<2>(a, a));
        }
        if const { T::BITS < 16 } {
            a = I::combine::<T, OP>(a, I::extract::<1>(a, a));
        }
        a
    }

    #[cfg(target_arch = "x86_64")]
    fn look_up_nibbles<I: Blocks>(a: I::Register, low: &Table, high: &Table) -> [I::Register; 2] {
        let low = I::shuffle(I::repeat(low), I::and(a, I::words(0x0f0f_0f0f_0f0f_0f0f)));
        [low, I::shuffle(I::repeat(high), I::shr_by::<u8>(a, 4))]
    }

    #[cfg(target_arch = "x86_64")]
    pub fn count_ones_of_bytes<I: Blocks>(a: I::Register) -> I::Register {
        const COUNTS: Table = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
        let [low, high] = look_up_nibbles::<I>(a, &COUNTS, &COUNTS);
        I::add::<u8>(low, high)
    }

    #[cfg(target_arch = "x86_64")]
    pub fn leading_zeros_of_bytes<I: Blocks>(a: I::Register) -> I::Register {
        const LOW: Table = [8, 7, 6, 6, 5, 5, 5, 5, 4, 4, 4, 4, 4, 4, 4, 4];
        const HIGH: Table = [8, 3, 2, 2, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0];
        let [low, high] = look_up_nibbles::<I>(a, &LOW, &HIGH);
        I::min::<u8>(low, high)
    }

    /// The leading zeros of each lane, from those of its halves.
    pub fn leading_zeros_by_halves<I: Blocks, T: Element>(a: I::Register) -> I::Register {
        let half = T::BITS / 2;
        let counts = I::leading_zeros::<T::Half>(a);
        let is_empty = I::equal::<T::Half>(a, I::words(0));
        let low = I::and(counts, I::shr_by::<T::AsUnsigned>(is_empty, half));
        I::add::<T>(I::shr_by::<T::AsUnsigned>(counts, half), low)
    }

    pub fn min<I: Blocks, T: Element>(a: I::Register, b: I::Register) -> I::Register {
        I::select::<T>(I::less::<T>(a, b), a, b)
    }

    pub fn max<I: Blocks, T: Element>(a: I::Register, b: I::Register) -> I::Register {
        I::select::<T>(I::less::<T>(a, b), b, a)
    }

    pub fn abs_diff<I: Blocks, T: Element>(a: I::Register, b: I::Register) -> I::Register {
        if const { T::BITS < 64 } {
            I::sub::<T>(I::max::<T>(a, b), I::min::<T>(a, b))
        } else {
            let is_less = I::less::<T>(a, b);
            I::sub::<T>(I::xor(I::sub::<T>(a, b), is_less), is_less)
        }
    }

    pub fn rounding_average<I: Blocks, T: Element>(a: I::Register, b: I::Register) -> I::Register {
        I::sub::<T>(I::or(a, b), I::shr_by::<T>(I::xor(a, b), 1))
    }

    /// Clamps integer lanes to the range of the narrower type `N`.
    pub fn clamp<I: Blocks, T: Element, N: Element>(a: I::Register) -> I::Register {
        let a = if T::SIGNED { I::max::<T>(a, I::constant::<T>(N::MIN_WORD)) } else { a };
        I::min::<T>(a, I::constant::<T>(N::MAX_WORD))
    }
}

/// A value at any address. An unoptimised build reads it directly, where `read_unaligned` costs
/// several calls.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Unaligned<T>(pub T);
