//! Shuffles, lookups, compression and prefix sums.

use simd_core::vector::{Integer, Lane, Portable, Simd, Vector};

use crate::inputs::{Random, same};
use crate::masks::{mask, patterns};

fn check_shuffles<S: Simd, T: Lane, I: Integer<Unsigned = I>>(simd: S) {
    let (lanes, mut random) = (Vector::<T, S>::LANES, Random::new(1));
    let values: Vec<T> = (1..=2 * lanes as u64).map(T::from_word).collect();
    let (a, b) = (simd.load(&values), simd.load(&values[lanes..]));
    for _ in 0..32 {
        let indices = Vec::from_iter((0..lanes).map(|_| random.word() % lanes as u64));
        let found = a.shuffle(simd.vector_from_fn(|lane| I::from_word(indices[lane])));
        assert!(found.as_slice().iter().eq(indices.iter().map(|&at| &values[at as usize])));
    }
    let [low, high] = a.interleave(b);
    let alternating = (0..2 * lanes).map(|at| &values[at % 2 * lanes + at / 2]);
    assert!(low.as_slice().iter().chain(high.as_slice()).eq(alternating));
    let [even, odd] = low.deinterleave(high);
    assert_eq!([even.as_slice(), odd.as_slice()].concat(), values);
}

fn check_compression<S: Simd, T: Lane>(simd: S) {
    let lanes = Vector::<T, S>::LANES;
    let values: Vec<T> = (1..=lanes as u64).map(T::from_word).collect();
    for pattern in patterns(lanes) {
        let (mask, mut to) = (mask::<S, T>(simd, &pattern), vec![T::from_word(99); 2 * lanes]);
        let count = simd.load(&values).store_compressed(mask, &mut to);
        assert!(to[..count].iter().eq((0..lanes).filter(|&at| pattern[at]).map(|at| &values[at])));
        assert_eq!(to[lanes..], vec![T::from_word(99); lanes]);
        assert_eq!(mask.to_bits(), pattern.iter().rfold(0, |bits, &set| bits << 1 | set as u64));
    }
}

fn check_lookup<S: Simd, T: Lane, I: Integer<Unsigned = I>, const N: usize>(simd: S) {
    let mut random = Random::new(2);
    let table: [T; N] = std::array::from_fn(|at| T::from_word(3 * at as u64 + 1));
    for _ in 0..64 {
        let indices = simd.vector_from_fn(|_| I::from_word(random.word()));
        let expected = indices.as_slice().iter().map(|at| &table[at.to_word() as usize % N]);
        assert!(simd.look_up(&table, indices).as_slice().iter().eq(expected));
    }
}

macro_rules! any_lane {
    ($ty:ident, $index:ty) => {
        each_back_end!(simd => {
            check_shuffles::<_, $ty, $index>(simd);
            check_compression::<_, $ty>(simd);
            check_lookup::<_, $ty, $index, 2>(simd);
            check_lookup::<_, $ty, $index, { 64 / size_of::<$ty>() }>(simd);

            // Small whole floats add up exactly in any order.
            let mut random = Random::new(3);
            let terms = simd.vector_from_fn(|_| (random.word() % 4096) as $ty);
            let mut total = simd.splat(0 as $ty);
            for (&term, sum) in terms.as_slice().iter().zip(terms.prefix_sum().as_slice()) {
                total += simd.splat(term);
                assert_eq!(total.as_slice()[0], *sum);
            }
        });
    };
}

tests!(any_lane: i8(u8) u16(u16) i32(u32) f32(u32) u64(u64) f64(u64));

#[test]
fn a_table_has_up_to_256_bytes() {
    each_back_end!(simd => {
        check_lookup::<_, u8, u8, 32>(simd);
        check_lookup::<_, u8, u8, 128>(simd);
        check_lookup::<_, u8, u8, 256>(simd);
    });
}

#[test]
fn a_prefix_sum_keeps_negative_zeros() {
    each_back_end!(simd => {
        assert!(simd.splat(-0f32).prefix_sum().as_slice().iter().all(|&sum| same(sum, -0.0)));
    });
}

#[test]
#[should_panic(expected = "out of range")]
fn compression_needs_room_for_every_lane() {
    let vector = Portable::<8>.splat(1u16);
    vector.store_compressed(vector.ne(vector), &mut [0; 3]);
}
