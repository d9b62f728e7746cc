//! Getting lanes out of a vector.

use core::{ptr, slice};

use super::isa::Memory;
use super::{Lane, Mask, Simd, Vector};

impl<T: Lane, S: Simd> Vector<T, S> {
    /// The lanes.
    #[inline(always)]
    pub fn as_slice(&self) -> &[T] {
        // SAFETY: a register is `LANES` aligned and initialised lanes, and any bits are a `T`.
        unsafe { slice::from_raw_parts(ptr::from_ref(self).cast(), Self::LANES) }
    }

    /// The lanes, to change.
    #[inline(always)]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        // SAFETY: as in `as_slice`, and any bits are a register.
        unsafe { slice::from_raw_parts_mut(ptr::from_mut(self).cast(), Self::LANES) }
    }

    /// Writes the lanes to the start of a slice.
    ///
    /// # Panics
    ///
    /// If it has fewer than [`Vector::LANES`] elements.
    #[inline(always)]
    #[track_caller]
    pub fn store(self, to: &mut [T]) {
        let to = &mut to[..Self::LANES];
        // SAFETY: a vector proves the features, and `to` has an element for each lane.
        unsafe { S::Isa::store(to.as_mut_ptr(), 0, self.register()) }
    }

    /// Writes as many lanes as fit to the start of a slice.
    #[inline(always)]
    pub fn store_partial(self, to: &mut [T]) {
        let count = to.len().min(Self::LANES);
        to[..count].copy_from_slice(&self.as_slice()[..count]);
    }

    /// Writes the lanes that a mask selects, and no other element.
    ///
    /// # Panics
    ///
    /// If the slice has fewer than [`Vector::LANES`] elements.
    #[inline(always)]
    #[track_caller]
    pub fn store_masked(self, mask: Mask<T, S>, to: &mut [T]) {
        let to = &mut to[..Self::LANES];
        // SAFETY: a vector proves the features, and `to` has an element for each lane.
        unsafe { S::Isa::store_masked(to.as_mut_ptr(), 0, mask.register(), self.register()) }
    }

    /// Writes the lanes to the elements at `0, stride, 2 * stride, …`, in order.
    ///
    /// # Panics
    ///
    /// If the last of them is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn store_strided(self, to: &mut [T], stride: usize) {
        let to = to[..=stride.saturating_mul(Self::LANES - 1)].as_mut_ptr();
        // SAFETY: a vector proves the features, and `to` reaches the last lane's element.
        unsafe { S::Isa::store_strided(to, 0, stride as isize, Self::LANES, self.register()) }
    }

    /// The inverse of [`Simd::load_records`].
    ///
    /// # Panics
    ///
    /// If the slice has fewer than [`Vector::LANES`] records.
    #[inline(always)]
    #[track_caller]
    pub fn store_records<const K: usize>(fields: [Self; K], to: &mut [[T; K]]) {
        const { assert!(2 <= K && K <= 4, "a record has 2 to 4 fields") };
        let to = to[..Self::LANES].as_flattened_mut().as_mut_ptr();
        // SAFETY: a vector proves the features and is a transparent wrapper of its register, and
        // `to` has a record for each lane.
        unsafe { S::Isa::store_records::<T, K>(to, 0, core::mem::transmute_copy(&fields)) }
    }
}
