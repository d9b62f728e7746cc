//! Loads and stores. Each buffer is an allocation of exactly the elements that may be touched, so
//! that a memory checker sees any stray access.

use simd_core::__private::vector::Memory;
use simd_core::vector::{Lane, Portable, Simd, Vector};

use crate::inputs::{Raw, raw, typed};
use crate::masks::{mask, patterns};

/// Distinct and nonzero elements, whose bytes differ too.
fn elements<T: Lane>(count: usize) -> Vec<T> {
    (1..=count as u64).map(|n| T::from_word(n.wrapping_mul(0x0071_3b25_0079_2d0b))).collect()
}

fn leading<S: Simd, T: Lane>(simd: S, register: Raw<S>, count: usize) -> Vec<T> {
    typed(simd, register).as_slice()[..count].to_vec()
}

fn leading_counts(lanes: usize) -> impl Iterator<Item = usize> {
    (0..6).map(|power| 1 << power).filter(move |count| 2 * count <= lanes)
}

/// Checks that `store` writes `expected` and nothing around it.
fn check_store<T: Lane>(expected: &[T], store: &dyn Fn(&mut [T])) {
    for margin in [0, 65] {
        let blank = vec![T::default(); margin];
        let mut buffer = vec![T::default(); expected.len() + 2 * margin];
        store(&mut buffer[margin..][..expected.len()]);
        assert_eq!(buffer, [&blank, expected, &blank].concat());
    }
}

fn check_contiguous<S: Simd, T: Lane>(simd: S) {
    let lanes = Vector::<T, S>::LANES;
    let all = elements::<T>(lanes);
    let vector = simd.load(&all);
    assert_eq!(vector.as_slice(), all);
    check_store(&all, &|to| vector.store(to));
    for count in 0..=lanes {
        let padded = [&all[..count], &vec![all[0]; lanes - count]].concat();
        assert_eq!(simd.load_partial(&all[..count], all[0]).as_slice(), padded);
        check_store(&all[..count], &|to| vector.store_partial(to));
    }
    for count in leading_counts(lanes) {
        let some = elements::<T>(count);
        // SAFETY: the token proves the features, and the buffers have `count` elements.
        unsafe {
            let register = S::Isa::load_leading(some.as_ptr().wrapping_add(3), -3, count);
            assert_eq!(leading::<S, T>(simd, register, count), some);
            check_store(&some, &|to| S::Isa::store_leading(to.as_mut_ptr(), 0, count, raw(vector)));
        }
    }
}

fn check_records<S: Simd, T: Lane, const K: usize>(simd: S) {
    let lanes = Vector::<T, S>::LANES;
    let field =
        |all: &[T], field: usize| all[field..].iter().step_by(K).copied().collect::<Vec<_>>();
    let all = elements::<T>(K * lanes);
    let fields = simd.load_records::<T, K>(all.as_chunks().0);
    (0..K).for_each(|index| assert_eq!(fields[index].as_slice(), field(&all, index)));
    check_store(&all, &|to| Vector::store_records(fields, to.as_chunks_mut().0));
    for count in leading_counts(lanes) {
        let some = elements::<T>(K * count);
        // SAFETY: the token proves the features, and the buffers have `count` records.
        unsafe {
            let found = S::Isa::load_leading_records::<T, K>(some.as_ptr(), 0, count);
            for (index, register) in found.into_iter().enumerate() {
                assert_eq!(leading::<S, T>(simd, register, count), field(&some, index));
            }
            check_store(&some, &|to| {
                S::Isa::store_leading_records(to.as_mut_ptr(), 0, count, fields.map(raw));
            });
        }
    }
}

fn check_strides_and_masks<S: Simd, T: Lane>(simd: S) {
    let lanes = Vector::<T, S>::LANES;
    for stride in [1, 3] {
        let all = elements::<T>(stride * (lanes - 1) + 1);
        let vector = simd.load_strided(&all, stride);
        assert!(vector.as_slice().iter().eq(all.iter().step_by(stride)));
        let only = |pattern: &[bool]| -> Vec<T> {
            let is_written = |at: usize| at.is_multiple_of(stride) && pattern[at / stride];
            (0..all.len()).map(|at| if is_written(at) { all[at] } else { T::default() }).collect()
        };
        check_store(&only(&vec![true; lanes]), &|to| vector.store_strided(to, stride));
        for mut pattern in patterns(lanes) {
            let expected = only(&pattern);
            if stride == 1 {
                check_store(&expected, &|to| vector.store_masked(mask(simd, &pattern), to));
            }
            pattern.reverse();
            let bits =
                simd.vector_from_fn(|lane| T::from_word(u64::from(pattern[lane]) * u64::MAX));
            let (last, back) = (all.len() as isize - 1, -(stride as isize));
            // SAFETY: the token proves the features, and the buffer has every lane's element.
            check_store(&expected, &|to| unsafe {
                let reversed = raw(vector.reverse());
                S::Isa::store_strided_masked(to.as_mut_ptr(), last, back, raw(bits), reversed);
            });
        }
    }
}

macro_rules! accesses {
    ($ty:ident) => {
        each_back_end!(simd => {
            check_contiguous::<_, $ty>(simd);
            check_records::<_, $ty, 2>(simd);
            check_records::<_, $ty, 3>(simd);
            check_records::<_, $ty, 4>(simd);
            check_strides_and_masks::<_, $ty>(simd);
        });
    };
}

macro_rules! gathers {
    ($ty:ident, $index:ty) => {
        let table = elements::<$ty>(251);
        each_back_end!(simd => {
            let indices = simd.vector_from_fn(|lane| (250 - lane * 97 % 251) as $index);
            let expected = indices.as_slice().iter().map(|&index| &table[index as usize]);
            assert!(simd.gather(&table, indices).as_slice().iter().eq(expected));
            let past_the_end = std::panic::catch_unwind(|| simd.gather(&table[..250], indices));
            assert!(past_the_end.is_err());
        });
    };
}

tests!(accesses: u8 i16 f32 u64);
tests!(gathers: i8(u8) u16(u16) f32(u32) f64(u64));

fn check_extending<S: Simd>(simd: S) {
    let (bytes, floats) = ([-3i8, 100], [1.5f32, -2.0]);
    let alternate = |lane: usize| lane % 2;
    let narrow = raw(simd.vector_from_fn(|lane| alternate(lane) as u32));
    let wide = raw(simd.vector_from_fn(|lane| alternate(lane) as u64));
    // SAFETY: the token proves the features, and no index or count passes the second element.
    unsafe {
        let found = S::Isa::gather::<i8, i32>(bytes.as_ptr(), narrow);
        assert_eq!(leading::<S, i32>(simd, found, 3), [-3, 100, -3]);
        let found = S::Isa::gather::<f32, u64>(floats.as_ptr(), wide);
        assert_eq!(leading::<S, u64>(simd, found, 2), floats.map(|x| u64::from(x.to_bits())));
        let found = S::Isa::load_strided::<i8, u16>(bytes.as_ptr(), 1, -1, 2);
        assert_eq!(leading::<S, u16>(simd, found, 2), [100, 0xfffd]);
        let found = S::Isa::load_splat::<i8, i64>(bytes.as_ptr(), 0);
        assert_eq!(leading::<S, i64>(simd, found, 2), [-3, -3]);
    }
}

#[test]
fn narrow_elements_extend() {
    each_back_end!(simd => check_extending(simd));
}

#[test]
fn short_slices_panic() {
    use std::panic::catch_unwind;

    let simd = Portable::<8>;
    let vector = simd.splat(1u16);
    assert!(catch_unwind(|| simd.load(&[0u16; 3])).is_err());
    assert!(catch_unwind(|| simd.load_records(&[[0u16; 2]; 3])).is_err());
    assert!(catch_unwind(|| simd.load_strided(&[0u16; 6], 2)).is_err());
    assert!(catch_unwind(|| simd.load_strided(&[0u16; 6], usize::MAX / 3 + 1)).is_err());
    assert!(catch_unwind(|| vector.store(&mut [0; 3])).is_err());
    assert!(catch_unwind(|| vector.store_masked(vector.eq(vector), &mut [0; 3])).is_err());
    assert!(catch_unwind(|| vector.store_strided(&mut [0; 6], 2)).is_err());
    assert!(catch_unwind(|| Vector::store_records([vector; 2], &mut [[0; 2]; 3])).is_err());
}

/// Tables in registers, of any length.
mod tables {
    use simd_core::__private::vector::Tables;

    use super::*;

    fn check<S: Simd, T: Lane, const N: usize>(simd: S) {
        let capacity = 16 * N / T::BYTES;
        for length in [1, capacity - 1, capacity, capacity + 1] {
            let table = elements::<T>(length);
            for first in 0..capacity {
                let index = |lane: usize| (first + 7 * lane) % length.min(capacity);
                let indices = simd.vector_from_fn(|lane| T::from_word(index(lane) as u64));
                // SAFETY: the token proves the features, and the table has that length.
                let found = unsafe {
                    let registers = S::Isa::load_table::<T, N>(table.as_ptr(), length as u64);
                    typed::<S, T>(simd, S::Isa::look_up::<T, N>(&registers, raw(indices)))
                };
                assert_eq!(
                    found.as_slice(),
                    simd.vector_from_fn(|lane| table[index(lane)]).as_slice()
                );
            }
        }
    }

    macro_rules! lookups {
        ($ty:ident) => {
            each_back_end!(simd => {
                check::<_, $ty, 1>(simd);
                check::<_, $ty, 2>(simd);
                check::<_, $ty, 4>(simd);
                if size_of::<$ty>() == 1 {
                    check::<_, u8, 8>(simd);
                    check::<_, u8, 16>(simd);
                }
            });
        };
    }

    tests!(lookups: u8 i16 f32 u64);
}
