//! Masks, and operations that move lanes.

use simd_core::__private::vector::{Arithmetic, Registers};
use simd_core::vector::{Lane, Mask, Portable, Simd, Vector, Widen};

use crate::inputs::{Random, raw, typed};

/// No lane, all lanes, each lane alone, and seeded choices.
pub fn patterns(lanes: usize) -> impl Iterator<Item = Vec<bool>> {
    let mut random = Random::new(7);
    let single = (0..lanes).map(|lane| 1 << lane);
    let words = [0, u64::MAX].into_iter().chain(single).chain((0..8).map(move |_| random.word()));
    words.map(move |word| (0..lanes).map(|lane| word >> lane & 1 != 0).collect())
}

pub fn mask<S: Simd, T: Lane>(simd: S, pattern: &[bool]) -> Mask<T, S> {
    simd.vector_from_fn(|lane| T::from_word(pattern[lane].into())).ne(simd.splat(T::default()))
}

fn truths<S: Simd, T: Lane>(simd: S, mask: Mask<T, S>) -> Vec<bool> {
    let ones = mask.select(simd.splat(T::from_word(u64::MAX)), simd.splat(T::default()));
    let truth = |lane: &T| match lane.to_word() & T::ONES {
        0 => false,
        bits if bits == T::ONES => true,
        bits => panic!("a mask's lane is {bits:#x}"),
    };
    ones.as_slice().iter().map(truth).collect()
}

fn check_queries<S: Simd, T: Lane>(simd: S) {
    for pattern in patterns(Vector::<T, S>::LANES) {
        let mask = mask::<S, T>(simd, &pattern);
        let first = pattern.iter().position(|&set| set);
        assert_eq!(truths(simd, mask), pattern);
        assert_eq!(format!("{mask:?}"), format!("{pattern:?}"));
        assert_eq!((mask.any(), mask.first()), (first.is_some(), first));
        assert_eq!(mask.all(), !pattern.contains(&false));
        assert_eq!(mask.count(), pattern.iter().filter(|&&set| set).count());
        assert!((mask ^ !mask).all() && (mask | !mask).all() && !(mask & !mask).any());

        let zero = simd.splat(T::default());
        let bits = raw(mask.select(simd.splat(T::from_word(u64::MAX)), zero));
        // SAFETY: the token proves the features.
        let found = unsafe { S::Isa::first_set::<T, 3>([raw(zero), bits, bits]) };
        assert_eq!(found, pattern.len() + first.unwrap_or(2 * pattern.len()));
    }
}

fn check_moves<S: Simd, T: Lane>(simd: S) {
    let lanes = Vector::<T, S>::LANES;
    let values: Vec<T> = (1..=2 * lanes as u64).map(T::from_word).collect();
    let (a, b) = (simd.load(&values), simd.load(&values[lanes..]));
    assert_eq!(a.shift_in(b).as_slice(), &values[lanes - 1..][..lanes]);
    assert!(a.reverse().as_slice().iter().rev().eq(&values[..lanes]));
    // SAFETY: the token proves the features.
    unsafe {
        for count in (0..6).map(|power| 1 << power).filter(|count| 2 * count <= lanes) {
            let reversed = typed::<S, T>(simd, S::Isa::reverse::<T>(raw(a), count));
            assert!(reversed.as_slice()[..count].iter().rev().eq(&values[..count]));
        }
        assert_eq!(typed::<S, T>(simd, S::Isa::lane_numbers::<T>(1)).as_slice(), a.as_slice());
        for count in (0..=lanes).chain([128, 256, usize::MAX]) {
            let mask = S::Isa::leading_mask::<T>(count);
            assert_eq!(S::Isa::count_set::<T>(mask), count.min(lanes));
            assert_eq!(S::Isa::first_set::<T, 1>([S::Isa::not(mask)]), count.min(lanes));
        }
    }
}

fn check_widths<S: Simd, T: Widen>(simd: S) {
    for pattern in patterns(Vector::<T, S>::LANES) {
        let wide = mask::<S, T>(simd, &pattern).widen();
        assert_eq!(wide.map(|half| truths(simd, half)).concat(), pattern);
        assert_eq!(truths(simd, Mask::<T, S>::narrow(wide)), pattern);
    }
}

macro_rules! queries_and_moves {
    ($ty:ident) => {
        each_back_end!(simd => check_queries::<_, $ty>(simd));
        each_back_end!(simd => check_moves::<_, $ty>(simd));
    };
}

macro_rules! widths {
    ($ty:ident) => {
        each_back_end!(simd => check_widths::<_, $ty>(simd));
    };
}

tests!(queries_and_moves: i8 i16 i32 i64 u8 u16 u32 u64 f32 f64);
tests!(widths: i8 i16 i32 u8 u16 u32 f32);
