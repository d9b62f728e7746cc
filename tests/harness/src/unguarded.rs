//! Lets the tests be type-checked for a system that has no guard pages. They cannot run there.

/// Memory that cannot be had.
pub struct Guarded(std::convert::Infallible);

#[expect(missing_docs, reason = "`guarded.rs` has them")]
impl Guarded {
    pub fn new(_: usize) -> Self {
        panic!("this system has no guard pages")
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        match self.0 {}
    }

    pub fn write_protected<R>(&mut self, _: impl FnOnce(&mut [u8]) -> R) -> R {
        match self.0 {}
    }

    pub(crate) fn raw(&mut self) -> *mut [u8] {
        match self.0 {}
    }
}
