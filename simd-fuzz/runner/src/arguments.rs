//! The arguments of one trial, handed out again for each variant.

use std::cell::RefCell;
use std::fmt::Debug;
use std::ops::Range;

use fastrand::Rng;

use crate::data::{Data, Element, Format, Style};
use crate::region::Region;

/// How much is watched on each side of a slice: one vector of the greatest length.
const MARGIN_BYTES: usize = 256;

/// A batch asks it for each argument in turn, and gets the same answers throughout a trial.
#[derive(Default)]
pub struct Arguments(RefCell<State>);

#[derive(Default)]
struct State {
    trial: Trial,
    rng: Rng,
    is_plain: bool,
    regions: Vec<Region>,
    buffers: Vec<Buffer>,
    buffers_lent: usize,
    /// Sizes and scalars, as the plain call got them.
    shown: Vec<String>,
    result: String,
}

#[derive(Clone, Copy, Default)]
struct Trial {
    seed: u64,
    length: Length,
    /// Slices may be shorter or longer than the function needs, and offsets may be huge.
    ragged: bool,
    calm: bool,
}

#[derive(Clone, Copy, Default)]
enum Length {
    #[default]
    Empty,
    /// Up to this many.
    Short(usize),
    /// At a power of two, or next to it.
    Boundary,
    /// Past the widest unrolled step.
    Long,
}

impl Trial {
    fn new(case_seed: u64, number: u32) -> Self {
        let length = match number {
            0 | 1 => Length::Long,
            2 => Length::Empty,
            3 => Length::Short(3),
            4 | 5 => Length::Short(20),
            6..=8 => Length::Boundary,
            9..=12 => Length::Short(80),
            _ => Length::Short(330),
        };
        let seed = Rng::with_seed(case_seed.rotate_left(8) ^ u64::from(number)).u64(..);
        let ragged = matches!(number, 2 | 5 | 8 | 11 | 14);
        Self { seed, length, ragged, calm: matches!(number, 0 | 7 | 10 | 11 | 13) }
    }
}

struct Buffer {
    format: Format,
    /// Where the slice is in its region.
    slice: Range<usize>,
    /// The slice and its margins.
    watched: Range<usize>,
    before: Vec<u8>,
    expected: Vec<u8>,
}

impl Arguments {
    /// Whether to call the function that has no attribute.
    pub fn is_plain(&self) -> bool {
        self.0.borrow().is_plain
    }

    /// A trip count or a dimension, no greater than `limit`.
    pub fn size(&self, limit: usize) -> usize {
        let state = &mut *self.0.borrow_mut();
        let size = match state.trial.length {
            Length::Empty => state.rng.usize(..4) / 3,
            Length::Short(most) => state.rng.usize(1..=most.min(limit)),
            Length::Boundary => (4 << state.rng.u32(..7)) + state.rng.usize(..3) - 1,
            Length::Long => state.rng.usize(limit / 2..=limit),
        };
        state.show(size % (limit + 1))
    }

    /// An offset or a stride, no greater than `limit`.
    pub fn small(&self, limit: usize) -> usize {
        let state = &mut *self.0.borrow_mut();
        let small = state.rng.usize(..=limit);
        state.show(small)
    }

    /// Like [`Self::small`], but now and then so large that index arithmetic overflows.
    pub fn offset(&self, limit: usize) -> usize {
        let state = &mut *self.0.borrow_mut();
        let small = state.rng.usize(..=limit);
        let huge = [usize::MAX - small, (1 << 63) + small, (1 << 32) + small];
        let pick = state.rng.usize(..6);
        state.show(huge.get(pick).copied().filter(|_| state.trial.ragged).unwrap_or(small))
    }

    /// One value.
    pub fn scalar<T: Element>(&self, data: Data) -> T {
        let bytes = self.0.borrow_mut().scalar(T::FORMAT, data).to_le_bytes();
        // SAFETY: `Element` promises that the low bytes are a `T`.
        unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }
    }

    /// A slice of `length` elements, or in some trials of another length.
    #[expect(clippy::mut_from_ref, reason = "each call lends another region")]
    pub fn slice<T: Element>(&self, length: usize, data: Data) -> &mut [T] {
        let (start, length) = self.0.borrow_mut().lend(T::FORMAT, length, data, true);
        // SAFETY: `lend` gives aligned elements that nothing else reaches before `self` is
        // borrowed mutably.
        unsafe { std::slice::from_raw_parts_mut(start.cast(), length) }
    }

    /// An array.
    pub fn array<T: Element, const N: usize>(&self, data: Data) -> &[T; N] {
        let (start, _) = self.0.borrow_mut().lend(T::FORMAT, N, data, false);
        // SAFETY: As in `slice`, and there are exactly `N` elements.
        unsafe { &*start.cast() }
    }

    /// Keeps the function's result as text, in which all NaNs are alike and the zeros are not.
    pub fn record(&self, result: &dyn Debug) {
        self.0.borrow_mut().result = format!("{result:?}");
    }

    pub(crate) fn take_result(&self) -> String {
        std::mem::take(&mut self.0.borrow_mut().result)
    }

    /// Prepares the call of the plain function.
    pub(crate) fn begin_trial(&mut self, case_seed: u64, number: u32) {
        let state = self.0.get_mut();
        state.trial = Trial::new(case_seed, number);
        state.buffers.clear();
        state.shown.clear();
        self.rewind();
        self.0.get_mut().is_plain = true;
    }

    /// Prepares a call of the vectorised function.
    pub(crate) fn rewind(&mut self) {
        let state = self.0.get_mut();
        state.rng = Rng::with_seed(state.trial.seed);
        state.buffers_lent = 0;
        state.is_plain = false;
    }

    pub(crate) fn keep_buffers_as_expected(&mut self) {
        let state = self.0.get_mut();
        for (buffer, region) in state.buffers.iter_mut().zip(&mut state.regions) {
            buffer.expected = region.bytes()[buffer.watched.clone()].to_vec();
        }
    }

    pub(crate) fn buffer_difference(&mut self) -> Option<String> {
        let state = self.0.get_mut();
        let mut buffers = state.buffers.iter().zip(&mut state.regions).enumerate();
        buffers.find_map(|(number, (buffer, region))| {
            let difference = buffer.difference(&region.bytes()[buffer.watched.clone()])?;
            Some(format!("in slice {number}, {difference}"))
        })
    }

    pub(crate) fn describe(&mut self) -> String {
        let state = self.0.get_mut();
        let lengths: Vec<_> =
            state.buffers.iter().map(|b| b.slice.len() / b.format.bytes).collect();
        format!("scalars [{}] and slices of {lengths:?}", state.shown.join(", "))
    }
}

impl State {
    fn show(&mut self, size: usize) -> usize {
        if self.is_plain {
            self.shown.push(size.to_string());
        }
        size
    }

    fn scalar(&mut self, format: Format, data: Data) -> u64 {
        let bits = format.outlier(data, self.trial.seed, &mut self.rng);
        if self.is_plain {
            self.shown.push(format.show(&bits.to_le_bytes()[..format.bytes]));
        }
        bits
    }

    fn lend(&mut self, format: Format, length: usize, data: Data, vary: bool) -> (*mut u8, usize) {
        let number = self.buffers_lent;
        self.buffers_lent += 1;
        let rng = &mut self.rng.fork();
        if number == self.regions.len() {
            self.regions.push(Region::new());
        }
        if number == self.buffers.len() {
            let length = match rng.u8(..8) {
                _ if !(vary && self.trial.ragged) => length,
                0 => length.saturating_sub(1),
                1 => rng.usize(..=length),
                2 | 3 => length + rng.usize(1..40),
                _ => length,
            };
            self.buffers.push(Buffer::new(format, length, data, self.trial, rng));
        }
        let (buffer, region) = (&self.buffers[number], self.regions[number].bytes());
        assert_eq!(buffer.format.bytes, format.bytes, "every call asks for the same arguments");
        region[buffer.watched.clone()].copy_from_slice(&buffer.before);
        (region[buffer.slice.clone()].as_mut_ptr(), buffer.slice.len() / format.bytes)
    }
}

impl Buffer {
    fn new(format: Format, length: usize, data: Data, trial: Trial, rng: &mut Rng) -> Self {
        let bytes = length * format.bytes;
        let start = match rng.u8(..4) {
            0 => 0,
            1 => MARGIN_BYTES + rng.usize(..64) * format.bytes,
            _ => Region::BYTES - bytes,
        };
        let slice = start..start + bytes;
        let watched =
            start.saturating_sub(MARGIN_BYTES)..Region::BYTES.min(slice.end + MARGIN_BYTES);
        let styles = [Style::Mixed, Style::Mixed, Style::Random, Style::Random, Style::Small];
        let style = if trial.calm { Style::Calm } else { styles[rng.usize(..styles.len())] };
        let mut before = vec![0x3A; watched.len()];
        let elements = &mut before[start - watched.start..][..bytes];
        format.fill(elements, data, style, trial.seed, rng.u64(..));
        Self { format, slice, watched, before, expected: Vec::new() }
    }

    fn difference(&self, actual: &[u8]) -> Option<String> {
        if actual == self.expected {
            return None;
        }
        let bytes = self.format.bytes;
        let mut elements = self.expected.chunks(bytes).zip(actual.chunks(bytes)).enumerate();
        let (position, (expected, actual)) =
            elements.find(|(_, (a, b))| !self.format.same(a, b))?;
        let index = position as isize - ((self.slice.start - self.watched.start) / bytes) as isize;
        let [expected, actual] = [expected, actual].map(|element| self.format.show(element));
        Some(format!("element {index} should be {expected} and is {actual}"))
    }
}
