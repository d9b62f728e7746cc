//! The bounds and the distances that make a kernel's accesses sound.

use core::marker::PhantomData;

use super::Extent;

/// A borrowed slice as a raw pointer, from which any number of streams can start.
pub struct Memory<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a [T]>,
}

impl<'a, T> Memory<'a, T> {
    /// Memory that is only read.
    #[inline(always)]
    pub fn shared(slice: &'a [T]) -> Self {
        Self::from_parts(slice.as_ptr().cast_mut(), slice.len())
    }

    /// Memory that may be written.
    #[inline(always)]
    pub fn exclusive(slice: &'a mut [T]) -> Self {
        Self::from_parts(slice.as_mut_ptr(), slice.len())
    }

    /// Room for `additional` more elements after the end of a `Vec`, which may only be written.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub fn spare(vector: &'a mut alloc::vec::Vec<T>, additional: usize) -> Self {
        vector.reserve(additional);
        Self::from_parts(vector.spare_capacity_mut().as_mut_ptr().cast(), additional)
    }

    #[inline(always)]
    pub(super) fn from_parts(start: *mut T, len: usize) -> Self {
        Self { start, len, borrow: PhantomData }
    }

    /// The number of elements.
    #[inline(always)]
    pub fn size(&self) -> u64 {
        self.len as u64
    }

    /// The address of an element, as that of a kernel's lane type.
    #[inline(always)]
    pub fn at<Raw>(&self, position: u64) -> *mut Raw {
        self.start.wrapping_add(position as usize).cast()
    }

    /// The bytes that an access spans in `count` iterations, all of which are in bounds.
    #[inline(always)]
    pub fn reached(&self, reach: Reach, count: usize) -> Extent {
        let [low, high] = reach.hull(count);
        Extent::run(self.start.wrapping_add(low as usize), (high - low) as usize + 1)
    }

    /// All of its bytes.
    #[inline(always)]
    pub fn extent(&self) -> Extent {
        Extent::run(self.start, self.len)
    }

    /// The same memory, under the type that `T` has been found to be.
    #[inline(always)]
    pub fn retype<U: super::Lane>(self) -> Memory<'a, U> {
        assert!(super::is_same_type::<T, U>());
        Memory::from_parts(self.start.cast(), self.len)
    }
}

impl<'a, T, const N: usize> Memory<'a, [T; N]> {
    /// The elements of the elements.
    #[inline(always)]
    pub fn flatten(self) -> Memory<'a, T> {
        Memory::from_parts(self.start.cast(), self.len.wrapping_mul(N))
    }
}

/// The positions that an access visits: in iteration `i`, those from `first + step * i - below` to
/// `first + step * i + above`. The step is signed.
#[derive(Clone, Copy)]
pub struct Reach {
    first: u64,
    step: i64,
    below: u64,
    above: u64,
}

impl Reach {
    /// An access of `1 + extra` elements in each iteration.
    #[inline(always)]
    pub fn new(first: u64, step: u64, extra: u64) -> Self {
        Self { first, step: step as i64, below: 0, above: extra }
    }

    /// The access, repeated in this many rounds at this signed stride.
    #[inline(always)]
    pub fn across(mut self, stride: u64, rounds: u64) -> Self {
        let distance = (stride as i64).unsigned_abs().saturating_mul(rounds.saturating_sub(1));
        let side = if (stride as i64) < 0 { &mut self.below } else { &mut self.above };
        *side = side.saturating_add(distance);
        self
    }

    /// How many of the first `count` iterations stay within `0..length`.
    #[inline(always)]
    pub fn clip(self, count: usize, length: u64) -> usize {
        let Self { first, step, below, above } = self;
        if first < below || first >= length || length - first <= above {
            return 0;
        }
        // For the usual step of 1, this is a plain minimum of lengths, which LLVM often knows.
        let room = length - first - above;
        let inside = match step {
            0 => return count,
            1 => room,
            2.. => (room - 1) / step as u64 + 1,
            _ => (first - below) / step.unsigned_abs() + 1,
        };
        if inside < count as u64 { inside as usize } else { count }
    }

    /// Whether all of `count` iterations are seen to stay within `0..length`, without a division.
    #[inline(always)]
    pub fn fits(self, count: usize, length: u64) -> bool {
        let Self { first, step, below, above } = self;
        // A short span cannot wrap from the lower half of all positions back into it.
        let is_short = step.unsigned_abs() < 1 << 31 && (count as u64) < 1 << 31;
        let last = first.wrapping_add_signed(step.wrapping_mul((count as i64).wrapping_sub(1)));
        let is_inside = |at: u64| below <= at && at < length.min(1 << 63).saturating_sub(above);
        if is_short && is_inside(first) && is_inside(last) {
            return true;
        }
        // Otherwise LLVM takes a kernel behind several of these to be cold, and does not inline it.
        super::rarely();
        false
    }

    /// [`Reach::clip`], which divides only where it must.
    #[inline(always)]
    pub fn clip_seldom(self, count: usize, length: u64) -> usize {
        if self.fits(count, length) { count } else { self.clip(count, length) }
    }

    /// Whether two accesses have no element in common in `count` iterations.
    #[inline(always)]
    pub fn is_apart_from(self, other: Self, count: usize) -> bool {
        let [ours, theirs] = [self.hull(count), other.hull(count)];
        ours[1] < theirs[0] || theirs[1] < ours[0]
    }

    /// How many of the first `count` iterations they have none in common for.
    #[inline(always)]
    pub fn clip_before(self, other: Self, count: usize) -> usize {
        if self.is_apart_from(other, count) {
            return count;
        }
        let (mut apart, mut meeting) = (0, count);
        while meeting - apart > 1 {
            let middle = apart.midpoint(meeting);
            *(if self.is_apart_from(other, middle) { &mut apart } else { &mut meeting }) = middle;
        }
        apart
    }

    /// Whether they still have none if either moves by any multiple of a signed period. Both are
    /// in bounds.
    #[inline(always)]
    pub fn is_apart_modulo(self, other: Self, count: usize, period: u64) -> bool {
        let [ours, theirs] = [self.hull(count), other.hull(count)];
        let [low, high] = if ours[0] <= theirs[0] { [ours, theirs] } else { [theirs, ours] };
        let period = (period as i64).unsigned_abs();
        (high[0] - low[0])
            .checked_rem(period)
            .is_some_and(|gap| low[1] - low[0] < gap && high[1] - high[0] < period - gap)
    }

    #[inline(always)]
    pub(super) fn hull(self, count: usize) -> [u64; 2] {
        let Self { first, below, above, .. } = self.across(self.step as u64, count as u64);
        [first.saturating_sub(below), first.saturating_add(above)]
    }
}

/// Whether accesses that are up to `width` apart lie between two signed steps.
#[inline(always)]
pub fn is_within_step(width: u64, step: u64) -> bool {
    width < (step as i64).unsigned_abs()
}

/// Whether `count` signed steps do not cover a signed distance.
#[inline(always)]
pub fn is_out_of_reach(distance: u64, step: u64, count: usize) -> bool {
    (distance as i64).unsigned_abs() >= (step as i64).unsigned_abs().saturating_mul(count as u64)
}

/// The most iterations that may run side by side, given a store and another access with the same
/// signed step, this signed distance from it.
///
/// Loads go before stores. So a load may read what later iterations will store, and what its own
/// will if it comes first.
#[inline(always)]
pub fn window(distance: u64, step: u64, is_load: bool, comes_first: bool) -> u64 {
    let (distance, step) = (distance as i64, step as i64);
    // The elements of a row need no division.
    if distance != 0 && is_within_step(distance.unsigned_abs(), step as u64) {
        return u64::MAX;
    }
    let Some(ahead) = distance.checked_div(step) else { return 0 };
    let is_harmless =
        distance % step != 0 || (is_load && (ahead > 0 || (ahead == 0 && comes_first)));
    if is_harmless { u64::MAX } else { ahead.unsigned_abs() }
}

/// The part of a window that is worth using. A load that straddles two recent stores waits for both
/// to retire, so a step must divide a short distance.
#[inline(always)]
pub fn forwardable(window: u64) -> u64 {
    if window < 16 { window & window.wrapping_neg() } else { window }
}

/// Whether a grid of these sizes and signed strides has each point at its own position: each
/// stride steps over all that the shorter ones span, and no position wraps.
#[inline(always)]
pub fn are_distinct<const AXES: usize>(sizes: [u64; AXES], strides: [u64; AXES]) -> bool {
    let stride = |axis: usize| (strides[axis] as i64).unsigned_abs();
    let span = |axis: usize| stride(axis).saturating_mul(sizes[axis].saturating_sub(1));
    // LLVM may leave `all` and `fold` out of line, and a small nest would notice.
    let mut holds = true;
    for (axis, size) in sizes.into_iter().enumerate() {
        let mut within = 0u64;
        for other in 0..AXES {
            let is_shorter = (stride(other), other) < (stride(axis), axis);
            within = within.saturating_add(if is_shorter { span(other) } else { 0 });
        }
        holds &=
            size <= 1 || (stride(axis) > within && span(axis).saturating_add(within) < u64::MAX);
    }
    holds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clip_keeps_exactly_the_iterations_in_bounds() {
        for (first, step, stride) in
            (0..8).flat_map(|f| (-3..4).flat_map(move |s| [-2, 0, 2].map(|t| (f, s, t))))
        {
            let is_inside =
                |i: &i64| (0..3).all(|round| (0..6).contains(&(first + step * i + stride * round)));
            let reach = Reach::new(first as u64, step as u64, 0).across(stride as u64, 3);
            for count in 0..9 {
                assert_eq!(
                    [reach.clip(count, 6), reach.clip_seldom(count, 6)],
                    [(0..count as i64).take_while(is_inside).count(); 2],
                    "{first} {step} {stride} {count}"
                );
            }
        }
    }

    #[test]
    fn huge_offsets_do_not_wrap_into_bounds() {
        assert_eq!(Reach::new(u64::MAX, 1, 1).clip(9, 100), 0);
        assert_eq!(Reach::new(0, 1 << 63, 0).clip(9, 100), 1);
        assert_eq!(Reach::new(0, 1, 0).across(1 << 62, 5).clip(9, 100), 0);
    }

    #[test]
    fn accesses_that_are_apart_modulo_a_period_never_meet() {
        for case in 0..9 * 9 * 4 * 4 * 7 {
            let [a, b, a_extra, b_extra, period] =
                [case % 9, case / 9 % 9, case / 81 % 4, case / 324 % 4, case / 1296];
            let meet = |x: u64| (b..=b + b_extra).any(|y| period == 0 || x % period == y % period);
            let is_apart =
                Reach::new(a, 0, a_extra).is_apart_modulo(Reach::new(b, 0, b_extra), 1, period);
            assert_eq!(is_apart, !(a..=a + a_extra).any(meet), "{case}");
        }
    }

    #[test]
    fn a_grid_must_step_over_all_of_its_shorter_axes() {
        assert!(are_distinct([3, 4, 5], [1, 15, 3u64.wrapping_neg()]));
        assert!(!are_distinct([3, 4, 5], [1, 14, 3]));
        assert!(!are_distinct([2, 5], [1, 1 << 62]));
    }

    #[test]
    fn overlapping_rows_are_not_distinct() {
        assert!(
            are_distinct([3, 4], [4, 1])
                && are_distinct([3, 4], [1, 3])
                && are_distinct([1, 4], [0, 1])
        );
        assert!(
            !are_distinct([3, 4], [3, 1])
                && !are_distinct([3, 4], [0, 1])
                && !are_distinct([1, 4], [0, 0])
        );
    }
}
