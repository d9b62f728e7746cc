//! Steering and watching the dispatchers of one thread.

use core::cell::Cell;

use super::state::SlowPath;
use crate::Target;

std::thread_local! {
    static PINNED: Cell<Option<Target>> = const { Cell::new(None) };
    static LAST_CHOICE: Cell<Option<Target>> = const { Cell::new(None) };
}

/// Runs `f` with this thread's dispatchers set to `target`.
///
/// Each `#[vectorize]` function called within `f` runs `target`'s variant, else the best variant
/// that `target` implies, else the scalar original, whatever the size of its input. Calls nest,
/// and the previous setting returns when `f` does or unwinds. Other threads choose as before,
/// though a few nanoseconds slower per call until `f` ends.
///
/// The environment variable `SIMD_TARGET` does the same for the whole process, at no cost per call.
/// `with_target` takes precedence over it.
///
/// ```
/// use simd_core::{Target, vectorize, with_target};
///
/// #[vectorize]
/// fn total(values: &[u32]) -> u32 {
///     values.iter().sum()
/// }
///
/// for target in Target::available() {
///     assert_eq!(with_target(target, || total(&[3; 100])), 300);
/// }
/// ```
///
/// # Panics
///
/// If the CPU lacks `target`.
#[track_caller]
pub fn with_target<R>(target: Target, f: impl FnOnce() -> R) -> R {
    struct Restore(Option<Target>);

    impl Drop for Restore {
        fn drop(&mut self) {
            PINNED.set(self.0);
        }
    }

    assert!(target.is_available(), "this CPU does not support the target `{target}`");
    let _slow_path = SlowPath::enter();
    let _restore = Restore(PINNED.replace(Some(target)));
    f()
}

/// Runs `f`, and also returns the variant that the last dispatcher within it chose.
pub fn observe<R>(f: impl FnOnce() -> R) -> (R, Option<Target>) {
    /// Gives an enclosing observer its own last choice back if `f` makes none.
    struct Restore(Option<Target>);

    impl Drop for Restore {
        fn drop(&mut self) {
            LAST_CHOICE.set(LAST_CHOICE.get().or(self.0));
        }
    }

    let _slow_path = SlowPath::enter();
    let _restore = Restore(LAST_CHOICE.take());
    (f(), LAST_CHOICE.get())
}

pub(super) fn pinned() -> Option<Target> {
    PINNED.get()
}

pub(super) fn note_choice(variant: Target) {
    LAST_CHOICE.set(Some(variant));
}
