//! Ranges as leaves.

use core::marker::PhantomData;
use core::ops::{Range, RangeFrom, RangeInclusive};

use super::resume::{Leaf, stay_scalar};

/// An integer of at most 64 bits.
#[diagnostic::on_unimplemented(message = "`#[vectorize]` cannot count in `{Self}`")]
pub trait Integer: Copy + PartialOrd {
    /// The greatest one.
    const MAX: Self;

    /// Its bits, extended by its own signedness.
    fn extend(self) -> u64;

    /// The low bits.
    fn truncate(bits: u64) -> Self;
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Integer for $integer {
            const MAX: Self = Self::MAX;

            #[inline(always)]
            fn extend(self) -> u64 {
                self as u64
            }

            #[inline(always)]
            fn truncate(bits: u64) -> Self {
                bits as Self
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

/// Integers in steps.
pub struct Counter<T> {
    first: u64,
    step: u64,
    count: u64,
    /// There is one more item than `count`, which only a range of all 2⁶⁴ integers needs.
    has_extra: bool,
    /// It may overflow, which is left to the user's loop.
    is_open: bool,
    integer: PhantomData<T>,
}

/// A range of integers.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this for a range, but it is a `{Self}`"
)]
pub trait Counts<T> {
    /// Whether it has no end.
    const IS_OPEN: bool = false;

    /// Its first item, how many there are, and whether there is one more.
    fn parts(&self) -> (T, u64, bool);

    /// Passes over this many items, or over all that there are.
    fn pass(&mut self, count: usize);
}

impl<T: Integer> Counts<T> for Range<T> {
    #[inline(always)]
    fn parts(&self) -> (T, u64, bool) {
        let span = self.end.extend().wrapping_sub(self.start.extend());
        (self.start, if self.start < self.end { span } else { 0 }, false)
    }

    #[inline(always)]
    fn pass(&mut self, count: usize) {
        let left = self.parts().1;
        let passed = if left < count as u64 { left } else { count as u64 };
        self.start = T::truncate(self.start.extend().wrapping_add(passed));
    }
}

impl<T: Integer> Counts<T> for RangeInclusive<T>
where
    Self: Iterator,
{
    #[inline(always)]
    fn parts(&self) -> (T, u64, bool) {
        let span = self.end().extend().wrapping_sub(self.start().extend());
        let count = if self.is_empty() { 0 } else { span.saturating_add(1) };
        (*self.start(), count, count != 0 && span == u64::MAX)
    }

    #[inline(always)]
    fn pass(&mut self, count: usize) {
        super::pass_front(self, count);
    }
}

/// It wraps, as in a release build.
impl<T: Integer> Counts<T> for RangeFrom<T> {
    const IS_OPEN: bool = true;

    #[inline(always)]
    fn parts(&self) -> (T, u64, bool) {
        (self.start, u64::MAX, false)
    }

    #[inline(always)]
    fn pass(&mut self, count: usize) {
        self.start = T::truncate(self.start.extend().wrapping_add(count as u64));
    }
}

/// The leaf of a range.
#[inline(always)]
pub fn counter<T: Integer, R: Counts<T>>(range: &R) -> Counter<T> {
    let (first, count, has_extra) = range.parts();
    Counter {
        first: first.extend(),
        step: 1,
        count,
        has_extra,
        is_open: R::IS_OPEN,
        integer: PhantomData,
    }
}

/// Moves the user's range past its first items.
#[inline(always)]
pub fn pass_range<T: Integer>(range: &mut impl Counts<T>, count: usize) {
    range.pass(count);
}

impl<T: Integer> Counter<T> {
    /// The next item.
    #[inline(always)]
    pub fn first(&self) -> T {
        T::truncate(self.first)
    }

    /// What each item adds, wrapping.
    #[inline(always)]
    pub fn step(&self) -> u64 {
        self.step
    }

    /// How many items follow the next one, if there is a next one.
    #[inline(always)]
    fn after_first(&self) -> u64 {
        self.count.wrapping_sub(!self.has_extra as u64)
    }
}

impl<T: Integer> Iterator for Counter<T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        if self.count == 0 {
            return None;
        }
        stay_scalar();
        let item = self.first();
        self.count = self.after_first();
        self.has_extra = false;
        self.first = self.first.wrapping_add(self.step);
        Some(item)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining(), None)
    }
}

impl<T: Integer> Leaf for Counter<T> {
    #[inline(always)]
    fn remaining(&self) -> usize {
        if self.count > usize::MAX as u64 { usize::MAX } else { self.count as usize }
    }

    #[inline(always)]
    fn uniform(&self) -> usize {
        if !self.is_open {
            return self.remaining();
        }
        let room = T::MAX.extend().wrapping_sub(self.first().extend());
        let steps = room.checked_div(self.step).unwrap_or(0);
        if steps < self.remaining() as u64 { steps as usize } else { self.remaining() }
    }

    #[inline(always)]
    fn advance(&mut self, count: usize) {
        let extra = self.has_extra && count > 0;
        self.first = self.first.wrapping_add(self.step.wrapping_mul(count as u64));
        self.count = self.count.saturating_sub(count as u64 - extra as u64);
        self.has_extra &= !extra;
    }

    #[inline(always)]
    fn truncate(&mut self, count: usize) {
        if count as u64 <= self.count {
            (self.count, self.has_extra) = (count as u64, false);
        }
    }

    #[inline(always)]
    fn thin(&mut self, step: usize) {
        if self.count > 0 && step > 1 {
            (self.count, self.has_extra) = (self.after_first() / step as u64 + 1, false);
        }
        self.step = self.step.wrapping_mul(step as u64);
    }

    #[inline(always)]
    fn reverse(&mut self) {
        self.first = self.first.wrapping_add(self.step.wrapping_mul(self.after_first()));
        self.step = self.step.wrapping_neg();
    }
}
