//! Rows that are slices of their own, as one array.

use super::Reach;
use super::operand::Contiguous;

/// How far apart the positions of two neighbouring rows are.
pub const ROW_PITCH: u64 = 1 << 32;

/// Borrowed rows, which are only read.
pub struct Rows<'a, R>(pub &'a [R]);

impl<R: Contiguous> Rows<'_, R> {
    /// The length of the first.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.0.first().map_or(0, |row| row.elements().len())
    }

    /// Whether there is a row at each of these indices, and all of them have this length.
    #[inline(always)]
    pub fn have_width(&self, indices: Reach, width: u64) -> bool {
        let most = ROW_PITCH / 2;
        let count = self.0.len() as u64;
        count < most && width < most && indices.clip(1, count) == 1 && {
            let [low, high] = indices.hull(1);
            self.0[low as usize..=high as usize]
                .iter()
                .all(|it| it.elements().len() as u64 == width)
        }
    }

    /// The end of the positions.
    #[inline(always)]
    pub fn size(&self) -> u64 {
        (self.0.len() as u64).saturating_mul(ROW_PITCH)
    }

    /// The address of an element, as that of a kernel's lane type.
    #[inline(always)]
    pub fn at<Raw>(&self, position: u64) -> *mut Raw {
        let row = self.0[(position / ROW_PITCH) as usize].elements();
        row.as_ptr().wrapping_add((position % ROW_PITCH) as usize).cast_mut().cast()
    }

    /// Compiles only if the elements are of this type.
    #[inline(always)]
    pub fn of<T>(self) -> Self
    where
        R: Contiguous<Element = T>,
    {
        self
    }
}
