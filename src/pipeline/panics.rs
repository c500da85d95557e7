//! Keeps a panic to the one piece of work in which it happens.

use std::panic::{AssertUnwindSafe, catch_unwind};

use futures_util::FutureExt;

use crate::source::SourceError;

/// `None` if it panics. The caller must then drop whatever it may have left half changed.
pub(super) fn contain<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

/// Turns a panic while a source is opened or read into a failure of that attempt.
pub(super) async fn contain_reading<T>(
    place: impl FnOnce() -> String,
    attempt: impl Future<Output = Result<T, SourceError>>,
) -> Result<T, SourceError> {
    let outcome = AssertUnwindSafe(attempt).catch_unwind().await;
    outcome.unwrap_or_else(|_| Err(SourceError::new(place(), "reading it panicked")))
}
