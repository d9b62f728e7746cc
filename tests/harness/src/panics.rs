//! Catching a panic quietly, with its message and place.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Panic {
    message: String,
    place: Option<String>,
}

impl Panic {
    /// Whether only a debug build has this panic. Vector code wraps instead.
    pub(crate) fn is_overflow(&self) -> bool {
        let operation = self.message.strip_prefix("attempt to ");
        let operation = operation.and_then(|rest| rest.strip_suffix(" with overflow"));
        operation.is_some_and(|name| !matches!(name, "divide" | "calculate the remainder"))
    }
}

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: RefCell<Option<Panic>> = const { RefCell::new(None) };
}

pub(crate) fn catch(f: impl FnOnce()) -> Option<Panic> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if CATCHING.get() {
                let message = info.payload_as_str().unwrap_or_default().to_owned();
                CAUGHT
                    .set(Some(Panic { message, place: info.location().map(|at| at.to_string()) }));
            } else {
                report(info);
            }
        }));
    });

    CATCHING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(f));
    CATCHING.set(false);
    result.err().map(|_| CAUGHT.take().expect("the hook saw the panic"))
}
