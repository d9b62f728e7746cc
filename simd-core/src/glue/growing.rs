//! A `Vec` whose length a kernel changes.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::ops::Deref;

use super::Memory;

/// The receiver of a `push`. It may be no `Vec` at all, and then the user's loop runs.
pub struct Growing<'a, V: ?Sized>(pub &'a mut V);

/// What a [`Growing`] falls back on.
pub struct NoVector;

impl<V: ?Sized> Deref for Growing<'_, V> {
    type Target = NoVector;

    #[inline(always)]
    fn deref(&self) -> &NoVector {
        &NoVector
    }
}

impl NoVector {
    /// Nothing.
    #[inline(always)]
    pub fn vector<'a, T>(&self) -> Option<Room<'a, T>> {
        None
    }
}

#[cfg(feature = "alloc")]
impl<'a, T> Growing<'a, Vec<T>> {
    /// The `Vec`.
    #[inline(always)]
    pub fn vector(self) -> Option<Room<'a, T>> {
        Some(Room(self.0))
    }
}

/// The spare room of a `Vec`.
#[cfg(feature = "alloc")]
pub struct Room<'a, T>(&'a mut Vec<T>);

/// Without an allocator there is no `Vec`.
#[cfg(not(feature = "alloc"))]
pub struct Room<'a, T>(&'a mut T, core::convert::Infallible);

#[cfg(feature = "alloc")]
impl<T> Room<'_, T> {
    /// With less room than for this many iterations, the `Vec` grows.
    const LEAST: usize = 256;

    /// Room for some of `count` iterations that each push up to `most` items. How many they do push
    /// is not known, so it grows as it would by pushes, and not to fit them all.
    #[inline(always)]
    pub fn spare(&mut self, count: usize, most: usize) -> Memory<'_, T> {
        self.0.reserve(super::least(count, Self::LEAST) * most);
        let spare = self.0.spare_capacity_mut();
        Memory::from_parts(spare.as_mut_ptr().cast(), spare.len())
    }

    /// The `Vec`'s elements.
    #[inline(always)]
    pub fn elements(&mut self) -> &mut [T] {
        self.0
    }

    /// The rest of `retain`, once the first `done` elements are tested, and those that passed are
    /// the first `kept`.
    #[inline(always)]
    pub fn retain_after(self, kept: usize, done: usize, mut test: impl FnMut(&T) -> bool) {
        if done == 0 {
            return self.0.retain(test);
        }
        self.0.drain(kept..done);
        self.0.extract_if(kept.., |element| !test(element)).for_each(drop);
    }

    /// Takes the items that a kernel stored there into the `Vec`.
    ///
    /// # Safety
    ///
    /// That many are initialised.
    #[inline(always)]
    pub unsafe fn grow(self, stored: usize) {
        // SAFETY: the caller's promise.
        unsafe { super::grow(self.0, stored) }
    }
}

#[cfg(not(feature = "alloc"))]
#[expect(missing_docs, clippy::missing_safety_doc, reason = "nothing can call them")]
impl<T> Room<'_, T> {
    pub fn spare(&mut self, _: usize, _: usize) -> Memory<'_, T> {
        match self.1 {}
    }

    pub fn elements(&mut self) -> &mut [T] {
        core::slice::from_mut(self.0)
    }

    pub fn retain_after(self, _: usize, _: usize, _: impl FnMut(&T) -> bool) {}

    pub unsafe fn grow(self, _: usize) {}
}
