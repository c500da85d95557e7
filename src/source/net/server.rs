//! What is known of each server: how many requests are open, whether it is worth waiting for, and
//! whether to leave it alone.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use url::Origin;

use super::Ask;
use crate::source::{Pass, SourceError, Turnstile, locked};

pub(super) struct Server {
    open_requests: Turnstile,
    /// Until when nothing is sent, and why.
    pause: Mutex<Option<(Instant, String)>>,
    is_slow: AtomicBool,
}

#[derive(Default)]
pub(super) struct Servers(Mutex<HashMap<Origin, Arc<Server>>>);

impl Servers {
    pub(super) fn of(&self, ask: &Ask, connections: usize) -> Arc<Server> {
        let new = || Server {
            open_requests: Turnstile::new(connections),
            pause: Mutex::default(),
            is_slow: false.into(),
        };
        locked(&self.0).entry(ask.url.origin()).or_insert_with(|| new().into()).clone()
    }
}

impl Server {
    /// Whether it has kept a stale copy waiting in vain, and has not answered in time since.
    pub(super) fn is_slow(&self) -> bool {
        self.is_slow.load(Ordering::Relaxed)
    }

    pub(super) fn set_slow(&self, is_slow: bool) {
        self.is_slow.store(is_slow, Ordering::Relaxed);
    }

    /// Waits for a request's turn. In a pause it fails at once, so that a stale copy or a parent
    /// can be shown.
    pub(super) async fn admit(&self, ask: &Ask) -> Result<Pass, SourceError> {
        let pass = self.open_requests.enter(&ask.priority).await;
        let pause = locked(&self.pause).clone();
        let left = |(until, cause): (Instant, String)| {
            Some(ask.error(cause).passing(until.checked_duration_since(Instant::now())?))
        };
        pause.and_then(left).map_or(Ok(pass), Err)
    }

    /// Sends nothing more for `wait`, because of a failure that is not about one file.
    pub(super) fn pause(&self, error: SourceError, wait: Duration) -> SourceError {
        let mut pause = locked(&self.pause);
        *pause = pause.take().max(Some((Instant::now() + wait, error.cause.clone())));
        error.passing(wait)
    }
}
