//! The portable back end: each operation as its definition on scalars.

mod arithmetic;
mod conversion;
mod float;
mod moves;

use super::Portable;
use super::isa::element::Element;
use super::isa::{Accumulate, Memory, Registers};

/// A register of `N` bytes.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct R<const N: usize>([u8; N]);

impl<const N: usize> R<N> {
    #[inline]
    fn from_fn<T: Element>(mut lane: impl FnMut(usize) -> T) -> Self {
        const { assert!(N > 0 && N.is_multiple_of(8), "BYTES must be a positive multiple of 8") };
        let mut register = Self([0; N]);
        for_lanes!(index in N / T::BYTES => {
            // SAFETY: the lane is in the register.
            unsafe { Portable::set_lane(&mut register, index, lane(index)) };
        });
        register
    }

    #[inline]
    fn lanes<T: Element>(&self) -> &[T] {
        // SAFETY: the bytes are aligned for every lane type, and any bits are a `T`.
        unsafe { core::slice::from_raw_parts(self.0.as_ptr().cast(), N / T::BYTES) }
    }

    #[inline]
    fn map<T: Element, U: Element>(self, op: impl Fn(T) -> U) -> Self {
        let a = self.lanes();
        Self::from_fn(|lane| op(a[lane]))
    }

    #[inline]
    fn zip<T: Element, U: Element>(self, other: Self, op: impl Fn(T, T) -> U) -> Self {
        let (a, b) = (self.lanes(), other.lanes());
        Self::from_fn(|lane| op(a[lane], b[lane]))
    }
}

/// The value of an integer lane.
#[inline]
fn exact<T: Element>(lane: T) -> i128 {
    if T::SIGNED { (lane.to_word() as i64).into() } else { lane.to_word().into() }
}

#[inline]
fn wrapped<T: Element>(value: i128) -> T {
    T::from_word(value as u64)
}

#[inline]
fn clamped<T: Element>(value: i128) -> T {
    wrapped(value.clamp(exact(T::from_word(T::MIN_WORD)), T::MAX_WORD.into()))
}

#[inline]
fn is_set<T: Element>(lane: &T) -> bool {
    lane.to_word() != 0
}

impl<const N: usize> Accumulate for Portable<N> {
    type Isa = Self;
}

impl<const N: usize> Registers for Portable<N> {
    type Register = R<N>;

    plain! {
        fn words(word: u64) -> R<N> { R::from_fn(|_| word) }
        fn splat<T: Element>(value: T) -> R<N> { R::from_fn(|_| value) }
        fn and(a: R<N>, b: R<N>) -> R<N> { a.zip(b, |a: u64, b| a & b) }
        fn or(a: R<N>, b: R<N>) -> R<N> { a.zip(b, |a: u64, b| a | b) }
        fn xor(a: R<N>, b: R<N>) -> R<N> { a.zip(b, |a: u64, b| a ^ b) }
        fn not(a: R<N>) -> R<N> { a.map(|a: u64| !a) }

        fn select<T: Element>(mask: R<N>, a: R<N>, b: R<N>) -> R<N> {
            Self::or(Self::and(mask, a), Self::and(Self::not(mask), b))
        }

        fn shift_in<T: Element>(a: R<N>, b: R<N>) -> R<N> {
            R::from_fn::<T>(|lane| match lane {
                0 => a.lanes()[N / T::BYTES - 1],
                _ => b.lanes()[lane - 1],
            })
        }

        fn reverse<T: Element>(a: R<N>, count: usize) -> R<N> {
            R::from_fn::<T>(|lane| a.lanes()[count.saturating_sub(lane + 1)])
        }

        fn any<T: Element>(mask: R<N>) -> bool { mask.lanes::<u64>().iter().any(is_set) }

        fn count_set<T: Element>(mask: R<N>) -> usize {
            mask.lanes::<T>().iter().filter(|lane| is_set(*lane)).count()
        }

        fn first_set<T: Element, const M: usize>(masks: [R<N>; M]) -> usize {
            masks.iter().flat_map(R::lanes::<T>).take_while(|lane| !is_set(*lane)).count()
        }
    }
}

impl<const N: usize> Memory for Portable<N> {
    plain! {
        fn load<T: Element>(from: *const T, offset: isize) -> R<N> {
            Self::load_leading(from, offset, N / T::BYTES)
        }

        fn store<T: Element>(to: *mut T, offset: isize, a: R<N>) {
            Self::store_leading(to, offset, N / T::BYTES, a)
        }

        fn load_leading<T: Element>(from: *const T, offset: isize, count: usize) -> R<N> {
            Self::load_strided::<T, T>(from, offset, 1, count)
        }

        fn store_leading<T: Element>(to: *mut T, offset: isize, count: usize, a: R<N>) {
            Self::store_strided(to, offset, 1, count, a)
        }

        fn load_records<T: Element, const K: usize>(from: *const T, offset: isize) -> [R<N>; K] {
            Self::load_leading_records(from, offset, N / T::BYTES)
        }

        fn store_records<T: Element, const K: usize>(to: *mut T, offset: isize, fields: [R<N>; K]) {
            Self::store_leading_records(to, offset, N / T::BYTES, fields)
        }

        fn load_leading_records<T: Element, const K: usize>(
            from: *const T,
            offset: isize,
            count: usize,
        ) -> [R<N>; K] {
            core::array::from_fn(|field| {
                Self::load_strided::<T, T>(from, offset + field as isize, K as isize, count)
            })
        }

        fn store_leading_records<T: Element, const K: usize>(
            to: *mut T,
            offset: isize,
            count: usize,
            fields: [R<N>; K],
        ) {
            for (offset, field) in (offset..).zip(fields) {
                Self::store_strided(to, offset, K as isize, count, field);
            }
        }

        fn store_strided_masked<T: Element>(
            to: *mut T,
            offset: isize,
            stride: isize,
            mask: R<N>,
            a: R<N>,
        ) {
            let mut to = to.wrapping_offset(offset);
            for (lane, value) in mask.lanes::<T>().iter().zip(a.lanes()) {
                if is_set(lane) {
                    *to = *value;
                }
                to = to.wrapping_offset(stride);
            }
        }
    }
}
