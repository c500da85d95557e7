//! A limit on the tiles that have come from afar and wait for a worker.

use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) struct Arrivals {
    waiting_bytes: AtomicUsize,
    limit_bytes: usize,
}

/// A tile's share of the limit, which it gives back when it is dropped.
pub(super) struct Arrival<'a>(&'a Arrivals, usize);

impl Arrivals {
    pub(super) fn new(limit_bytes: usize) -> Self {
        Self { waiting_bytes: AtomicUsize::new(0), limit_bytes }
    }

    /// `None` if a tile of this size must not wait too. One alone always may.
    pub(super) fn admit(&self, bytes: usize) -> Option<Arrival<'_>> {
        let before = self.waiting_bytes.fetch_add(bytes, Ordering::Relaxed);
        let arrival = Arrival(self, bytes);
        (before == 0 || bytes == 0 || before + bytes <= self.limit_bytes).then_some(arrival)
    }
}

impl Drop for Arrival<'_> {
    fn drop(&mut self) {
        self.0.waiting_bytes.fetch_sub(self.1, Ordering::Relaxed);
    }
}
