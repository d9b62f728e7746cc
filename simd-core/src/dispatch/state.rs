//! The policy of the process, and the word through which dispatchers read it.

use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::format;
use std::io::Write;
use std::string::{String, ToString};
use std::sync::LazyLock;

use super::overrides;
use super::policy::Policy;
use crate::{Target, detect};

/// Relaxed accesses suffice: the word guards no other memory, and an override matters only to the
/// thread that made it, which sees its own writes.
static SHARED: AtomicUsize = AtomicUsize::new(Policy::UNDETECTED.0);

static PROCESS: LazyLock<Policy> = LazyLock::new(|| {
    let policy = match requested_target() {
        Some(target) => Policy::pinned_to(target),
        None => Policy::best_of(detect::available()),
    };
    // No count is lost: a thread waits for this initialiser before it counts itself in.
    SHARED.store(policy.0, Relaxed);
    policy
});

/// The policy of every thread, if it is decisive.
#[inline(always)]
pub(super) fn shared() -> Policy {
    Policy(SHARED.load(Relaxed))
}

/// The policy of this thread, which is always decisive.
#[cold]
pub(super) fn current() -> Policy {
    overrides::pinned().map_or_else(|| *PROCESS, Policy::pinned_to)
}

/// Keeps the shared policy indecisive while it lives.
pub(super) struct SlowPath(());

impl SlowPath {
    pub(super) fn enter() -> Self {
        LazyLock::force(&PROCESS);
        SHARED.fetch_add(Policy::ONE_THREAD, Relaxed);
        Self(())
    }
}

impl Drop for SlowPath {
    fn drop(&mut self) {
        SHARED.fetch_sub(Policy::ONE_THREAD, Relaxed);
    }
}

fn requested_target() -> Option<Target> {
    let name = std::env::var_os("SIMD_TARGET").filter(|name| !name.is_empty())?;
    let reason = match name.to_string_lossy().parse::<Target>() {
        Ok(target) if target.is_available() => return Some(target),
        Ok(_) => String::from("this CPU does not support it"),
        Err(unknown) => unknown.to_string(),
    };
    let line = format!("simd-core: ignoring SIMD_TARGET={name:?}: {reason}\n");
    // A closed stderr is no reason to fail the caller, as `eprintln!` would.
    let _ = std::io::stderr().write_all(line.as_bytes());
    None
}
