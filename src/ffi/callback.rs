//! Calls into the host, from any thread.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::{PoisonError, RwLock};

thread_local! {
    static IS_RUNNING: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is inside one of the host's callbacks.
pub(super) fn is_running() -> bool {
    IS_RUNNING.get()
}

/// A function of the host's, and the pointer that it gets back.
pub(super) struct Callback<F> {
    pub(super) function: F,
    pub(super) user: *mut c_void,
}

// SAFETY: the header says that callbacks come from any thread, and only they read the pointer.
unsafe impl<F: Send> Send for Callback<F> {}
// SAFETY: as above.
unsafe impl<F: Sync> Sync for Callback<F> {}

impl<F: Copy> Callback<F> {
    pub(super) fn run(&self, invoke: impl FnOnce(F, *mut c_void)) {
        let was_running = IS_RUNNING.replace(true);
        invoke(self.function, self.user);
        IS_RUNNING.set(was_running);
    }
}

/// A callback that can be replaced. Once it has been, the old one is not running anywhere, so the
/// host can free what it points to.
pub(super) struct Slot<F>(RwLock<Option<Callback<F>>>);

impl<F: Copy> Slot<F> {
    pub(super) const fn empty() -> Self {
        Self(RwLock::new(None))
    }

    pub(super) fn set(&self, function: Option<F>, user: *mut c_void) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) =
            function.map(|function| Callback { function, user });
    }

    pub(super) fn run(&self, invoke: impl FnOnce(F, *mut c_void)) {
        if let Some(callback) = &*self.0.read().unwrap_or_else(PoisonError::into_inner) {
            callback.run(invoke);
        }
    }
}
