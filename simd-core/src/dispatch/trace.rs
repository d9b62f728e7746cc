//! A log of the kernels that ran, with which a test proves that vector code did the work.

use core::cell::RefCell;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::vec::Vec;

use crate::Target;

/// One run of a vectorised loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelRun {
    /// The variant that it belongs to.
    pub variant: Target,
    /// How many of the loop's iterations vector code did.
    pub iterations: usize,
}

/// Cargo turns a feature on for the whole workspace, benchmarks included. They pay one load for it.
static EVER_TRACED: AtomicBool = AtomicBool::new(false);

std::thread_local! {
    static LOG: RefCell<Option<Vec<KernelRun>>> = const { RefCell::new(None) };
}

/// Runs `f`, and also returns the kernels that ran on this thread, but for those in a nested trace.
pub fn trace<R>(f: impl FnOnce() -> R) -> (R, Vec<KernelRun>) {
    struct Restore(Option<Vec<KernelRun>>);

    impl Drop for Restore {
        fn drop(&mut self) {
            LOG.set(self.0.take());
        }
    }

    EVER_TRACED.store(true, Relaxed);
    let _restore = Restore(LOG.replace(Some(Vec::new())));
    (f(), LOG.take().unwrap_or_default())
}

#[inline(always)]
pub(super) fn push(run: KernelRun) {
    #[cold]
    fn push_to_log(run: KernelRun) {
        // A thread that has dropped its log is exiting, and is not being traced.
        let _ = LOG.try_with(|log| log.borrow_mut().as_mut().map(|log| log.push(run)));
    }

    if EVER_TRACED.load(Relaxed) {
        push_to_log(run);
    }
}
