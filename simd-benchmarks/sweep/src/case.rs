//! One loop of one build.

use crate::buffers::Buffers;

#[derive(Clone, Copy)]
pub struct Size {
    pub count: usize,
    /// The inner loop's count, or 0.
    pub inner: usize,
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.inner {
            0 => write!(f, "{}", self.count),
            inner => write!(f, "{}×{inner}", self.count),
        }
    }
}

pub struct Case {
    pub name: &'static str,
    /// Whether it takes an inner count.
    pub is_nest: bool,
    /// Makes one call.
    pub run: fn(&mut Buffers, Size),
}
