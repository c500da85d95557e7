//! The way back to the engine: events, the call that wakes the host, and a limit on what has been
//! finished and not yet uploaded.

use std::sync::{Arc, Mutex};

use crossbeam::channel::Sender;
use tokio::sync::watch;

use super::Event;
use super::panics::contain;
use crate::source::locked;

type Callback = Box<dyn Fn() + Send + Sync>;

/// Tells the host, from any thread, that there is something new.
#[derive(Clone, Default)]
pub struct Waker(Arc<Mutex<Option<Callback>>>);

impl Waker {
    /// Replaces the callback. The old one is not running once this returns.
    pub fn set(&self, callback: impl Fn() + Send + Sync + 'static) {
        *locked(&self.0) = Some(Box::new(callback));
    }

    /// Calls it, if there is one. If it panics, the calling thread carries on.
    pub fn wake(&self) {
        locked(&self.0).iter().for_each(|callback| _ = contain(callback));
    }
}

/// A finished tile's share of the limit, which it gives back when it is dropped.
pub struct Claim {
    bytes: usize,
    total: watch::Sender<usize>,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.total.send_modify(|total| *total -= self.bytes);
    }
}

#[derive(Clone)]
pub(super) struct Outbox {
    events: Sender<Event>,
    waker: Waker,
    claimed_bytes: watch::Sender<usize>,
    limit_bytes: usize,
}

impl Outbox {
    pub(super) fn new(events: Sender<Event>, waker: Waker, limit_bytes: usize) -> Self {
        Self { events, waker, claimed_bytes: watch::Sender::new(0), limit_bytes }
    }

    pub(super) fn send(&self, event: Event) {
        // Nobody listens once the pipeline has been dropped.
        if self.events.send(event).is_ok() {
            self.waker.wake();
        }
    }

    /// `None` if the work panics, and then an [`Event::Lost`] says what it was to make.
    pub(super) fn contain<T>(&self, what: &'static str, work: impl FnOnce() -> T) -> Option<T> {
        let made = contain(work);
        if made.is_none() {
            self.send(Event::Lost(what));
        }
        made
    }

    /// The most for the tiles of a route that are sent at once.
    pub(super) fn route_bytes(&self) -> usize {
        self.limit_bytes / 3
    }

    pub(super) fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    pub(super) fn claim(&self, bytes: usize) -> Claim {
        self.claimed_bytes.send_modify(|total| *total += bytes);
        Claim { bytes, total: self.claimed_bytes.clone() }
    }

    /// Waits until the claims are below the limit.
    pub(super) async fn has_room(&self) {
        _ = self.claimed_bytes.subscribe().wait_for(|&total| total < self.limit_bytes).await;
    }
}
