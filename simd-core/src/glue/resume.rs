//! Taking up a loop where its kernel stopped.

/// A range or a slice at the start of a chain. Adapters that go by position are applied to the
/// leaves themselves, so a kernel sees plain strides. It yields the items too, for a loop that goes
/// back and forth between its kernel and the user's code.
pub trait Leaf: Iterator {
    /// How many items are left, up to `usize::MAX`.
    fn remaining(&self) -> usize;

    /// How many of them, from the first, a kernel may run.
    #[inline(always)]
    fn uniform(&self) -> usize {
        self.remaining()
    }

    /// As `skip`.
    fn advance(&mut self, count: usize);

    /// As `take`.
    fn truncate(&mut self, count: usize);

    /// As `step_by`, with a step that is not zero.
    fn thin(&mut self, step: usize);

    /// As `rev`.
    fn reverse(&mut self);
}

/// Keeps LLVM from vectorising a remainder loop, which is too short to repay that.
#[inline(always)]
pub(super) fn stay_scalar() {
    #[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
    // SAFETY: it has no instruction.
    unsafe {
        core::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}

/// Moves the user's iterator past its first items, in constant time.
#[inline(always)]
pub fn pass_front<I: Iterator>(iterator: &mut I, count: usize) {
    if count > 0 {
        iterator.nth(count - 1);
    }
}

/// Moves the user's iterator past its last items, in constant time.
#[inline(always)]
pub fn pass_back<I: DoubleEndedIterator>(iterator: &mut I, count: usize) {
    if count > 0 {
        iterator.nth_back(count - 1);
    }
}

/// The items of an `enumerate` that has been moved past this many.
#[inline(always)]
pub fn renumber<T, I: Iterator<Item = (usize, T)>>(
    items: I,
    passed: usize,
) -> core::iter::Map<I, impl FnMut((usize, T)) -> (usize, T)> {
    items.map(
        #[inline(always)]
        move |(index, item)| (index.wrapping_add(passed), item),
    )
}

/// Its argument. A chain becomes a call of this, whose first and last tokens have the user's spans:
/// rustc takes an expression's edition and the place of its panics from those.
#[inline(always)]
pub fn chain<T>(result: T) -> T {
    result
}

/// The argument of `step_by`, after its check.
#[inline(always)]
pub fn nonzero_step(step: usize) -> usize {
    drop((0..0).step_by(step));
    step
}

/// The item at `winner`, if it is below `done`, and then those from `done` on.
#[inline(always)]
pub fn with_winner<L: Leaf>(
    mut leaf: L,
    winner: usize,
    done: usize,
) -> impl Iterator<Item = L::Item> {
    let mut best = None;
    if winner < done {
        leaf.advance(winner);
        best = leaf.next();
        leaf.advance(done - winner - 1);
    }
    best.into_iter().chain(leaf)
}

/// When to try a kernel again whose bounds failed: at once, and then ever more rarely.
#[derive(Default)]
pub struct Retry {
    iterations: usize,
}

impl Retry {
    /// Whether to try before this iteration of the user's loop.
    #[inline(always)]
    pub fn is_due(&mut self) -> bool {
        let before = self.iterations;
        self.iterations = before.saturating_add(1);
        before & before.wrapping_sub(1) == 0
    }

    /// Notes how far the kernel got. Once it has run, it has run as far as it can, unless it may
    /// run `AGAIN` past what stopped it.
    #[inline(always)]
    pub fn note<const AGAIN: bool>(&mut self, done: usize) {
        if done > 0 {
            self.iterations = if AGAIN { 1 } else { usize::MAX };
        }
    }
}

/// Whether the user's own loop runs, untouched.
#[inline(always)]
pub fn is_scalar(target: crate::Target) -> bool {
    matches!(target, crate::Target::Scalar)
}

/// Whether a kernel has run all the items that [`Leaf::remaining`] counted.
#[inline(always)]
pub fn is_all(done: usize, remaining: usize) -> bool {
    done == remaining && remaining != usize::MAX
}

/// Calls a closure, which as an argument may be `#[inline(always)]`.
#[inline(always)]
pub fn call(kernels: impl FnOnce() -> usize) -> usize {
    kernels()
}

/// What stands for the kernel of a target that the function lacks, which dispatch never chooses.
#[cold]
pub fn no_kernel<T>() -> T {
    unreachable!("dispatch chose a variant that does not exist")
}

/// The lesser count. Unlike `min`, it is no call in a debug build.
#[inline(always)]
pub fn least(a: usize, b: usize) -> usize {
    if a < b { a } else { b }
}

/// Takes the elements that a kernel stored after its end into a `Vec`.
///
/// # Safety
///
/// That many are initialised there.
#[cfg(feature = "alloc")]
#[inline(always)]
pub unsafe fn grow<T>(vector: &mut alloc::vec::Vec<T>, stored: usize) {
    // SAFETY: the caller's promise.
    unsafe { vector.set_len(vector.len() + stored) }
}

/// As `extend`, which would also take references and so leave the items' type open.
#[cfg(feature = "alloc")]
#[inline(always)]
pub fn appended<T>(
    mut vector: alloc::vec::Vec<T>,
    items: impl Iterator<Item = T>,
) -> alloc::vec::Vec<T> {
    // As in `collect`, this spares a call that grows the `Vec`.
    if vector.capacity() == 0 {
        vector = alloc::vec::Vec::with_capacity(items.size_hint().0);
    }
    vector.extend(items);
    vector
}
