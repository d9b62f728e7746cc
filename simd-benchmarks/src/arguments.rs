//! Holds a kernel's arguments between calls.

use std::ops::Add;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::builds::Blocks;

/// Bytes that one call moves.
#[derive(Clone, Copy, Default)]
pub struct Traffic {
    pub read: usize,
    pub written: usize,
}

impl Add for Traffic {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { read: self.read + other.read, written: self.written + other.written }
    }
}

/// The owner of what a kernel gets as one argument.
pub trait Argument {
    type Passed<'a>
    where
        Self: 'a;

    fn pass(&mut self) -> Self::Passed<'_>;

    fn traffic(&self) -> Traffic {
        Traffic::default()
    }

    /// Appends what a call may have changed.
    fn observe(&self, _: &mut Vec<f64>) {}
}

/// Elements that start on a cache line, at a place in the page that the allocator has no say in.
pub struct Input<T> {
    storage: Vec<T>,
    start: usize,
}

impl<T: Copy> Input<T> {
    /// The pattern, repeated to this length.
    pub fn repeat(pattern: &[T], length: usize) -> Self {
        const PAGE: usize = 4096;
        // A load is delayed by a recent store to the same place in another page.
        static BUFFERS: AtomicUsize = AtomicUsize::new(0);
        let place = BUFFERS.fetch_add(1, Ordering::Relaxed) % 4 * (PAGE / 4);

        let mut storage: Vec<T> = Vec::with_capacity(length + PAGE);
        let start = place.wrapping_sub(storage.as_ptr().addr()) % PAGE / size_of::<T>();
        let end = start + length;
        storage.resize(start, pattern[0]);
        while storage.len() < end {
            storage.extend_from_slice(&pattern[..pattern.len().min(end - storage.len())]);
        }
        Self { storage, start }
    }

    fn elements(&self) -> &[T] {
        &self.storage[self.start..]
    }
}

impl<T: Copy + 'static> Argument for Input<T> {
    type Passed<'a> = &'a [T];

    fn pass(&mut self) -> &[T] {
        self.elements()
    }

    fn traffic(&self) -> Traffic {
        Traffic { read: size_of_val(self.elements()), written: 0 }
    }
}

/// Elements that the kernel writes.
pub struct Output<T> {
    pub buffer: Input<T>,
    pub is_read: bool,
}

impl<T: Copy + Observe + 'static> Argument for Output<T> {
    type Passed<'a> = &'a mut [T];

    fn pass(&mut self) -> &mut [T] {
        &mut self.buffer.storage[self.buffer.start..]
    }

    fn traffic(&self) -> Traffic {
        let written = size_of_val(self.buffer.elements());
        Traffic { read: if self.is_read { written } else { 0 }, written }
    }

    fn observe(&self, values: &mut Vec<f64>) {
        self.buffer.elements().observe(values);
    }
}

impl Argument for String {
    type Passed<'a> = &'a str;

    fn pass(&mut self) -> &str {
        self
    }

    fn traffic(&self) -> Traffic {
        Traffic { read: self.len(), written: 0 }
    }
}

impl Argument for Blocks {
    type Passed<'a> = &'a Self;

    fn pass(&mut self) -> &Self {
        self
    }

    fn traffic(&self) -> Traffic {
        Traffic { read: size_of_val(&self.ours[..]), written: 0 }
    }
}

/// A result, as numbers that can be compared between contenders.
pub trait Observe {
    fn observe(&self, values: &mut Vec<f64>);

    /// The size of the allocation that it owns.
    fn allocated(&self) -> usize {
        0
    }
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl Argument for $ty {
            type Passed<'a> = Self;

            fn pass(&mut self) -> Self {
                *self
            }
        }

        impl Observe for $ty {
            fn observe(&self, values: &mut Vec<f64>) {
                values.push(*self as f64);
            }
        }
    )*};
}

numbers!(u8, i8, u16, i16, u32, i32, i64, usize, f32, f64);

impl Observe for () {
    fn observe(&self, _: &mut Vec<f64>) {}
}

impl Observe for bool {
    fn observe(&self, values: &mut Vec<f64>) {
        values.push(f64::from(*self));
    }
}

impl Observe for half::f16 {
    fn observe(&self, values: &mut Vec<f64>) {
        values.push(self.to_f64());
    }
}

impl Observe for (f64, f64) {
    fn observe(&self, values: &mut Vec<f64>) {
        values.extend([self.0, self.1]);
    }
}

impl<T: Observe> Observe for [T] {
    fn observe(&self, values: &mut Vec<f64>) {
        self.iter().for_each(|element| element.observe(values));
    }
}

impl<T: Observe, const N: usize> Observe for [T; N] {
    fn observe(&self, values: &mut Vec<f64>) {
        self[..].observe(values);
    }
}

impl<T: Observe> Observe for Option<T> {
    fn observe(&self, values: &mut Vec<f64>) {
        self.as_slice().observe(values);
    }
}

impl<T: Observe> Observe for Vec<T> {
    fn observe(&self, values: &mut Vec<f64>) {
        self[..].observe(values);
    }

    fn allocated(&self) -> usize {
        size_of_val(&self[..])
    }
}
