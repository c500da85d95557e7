//! Lets callers that want the same thing share one request.
//!
//! An elevation tile is wanted for itself and by its eight neighbours, and for terrain, contours
//! and hillshade, all at about the same time. So answers can also be kept for a moment.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use futures_util::future::{BoxFuture, FutureExt, Shared, WeakShared};

use super::{SourceError, locked};

const KEPT_FOR: Duration = Duration::from_secs(60);
/// What an answer costs apart from its data, so that empty ones cannot pile up for free.
const ANSWER_BYTES: usize = 8 << 10;

type Flight<T> = BoxFuture<'static, Result<T, SourceError>>;

pub(super) struct Flights<K, T> {
    /// A flight lasts while anybody waits for it, and dropping the last waiter cancels it.
    under_way: Mutex<HashMap<K, WeakShared<Flight<T>>>>,
    /// Answers with their time and size, the newest first.
    kept: Mutex<VecDeque<(K, T, Instant, usize)>>,
}

impl<K, T> Default for Flights<K, T> {
    fn default() -> Self {
        Self { under_way: Mutex::default(), kept: Mutex::default() }
    }
}

impl<K: Copy + Eq + Hash, T: Clone> Flights<K, T> {
    /// The answer for a key. `flight` is only run if no other is under way. `keep` gives the size
    /// of an answer that should be kept, among others of up to `most_bytes` in all.
    pub(super) async fn join(
        &self,
        key: K,
        flight: impl Future<Output = Result<T, SourceError>> + Send + 'static,
        keep: impl FnOnce(&T) -> Option<usize>,
        most_bytes: usize,
    ) -> Result<T, SourceError> {
        if let Some(answer) = self.recall(key, most_bytes) {
            return Ok(answer);
        }
        let answer = self.share(key, flight).await?;
        if let Some(bytes) = keep(&answer) {
            let mut kept = locked(&self.kept);
            kept.retain(|(other, ..)| *other != key);
            kept.push_front((key, answer.clone(), Instant::now(), bytes + ANSWER_BYTES));
            Self::prune(&mut kept, most_bytes);
        }
        Ok(answer)
    }

    /// Drops the answers that are kept for some keys.
    pub(super) fn forget(&self, is_gone: impl Fn(&K) -> bool) {
        locked(&self.kept).retain(|(key, ..)| !is_gone(key));
    }

    fn recall(&self, key: K, most_bytes: usize) -> Option<T> {
        let mut kept = locked(&self.kept);
        Self::prune(&mut kept, most_bytes);
        kept.iter().find(|(other, ..)| *other == key).map(|(_, answer, ..)| answer.clone())
    }

    fn prune(kept: &mut VecDeque<(K, T, Instant, usize)>, most_bytes: usize) {
        let mut total = 0;
        let is_worth_keeping = |(.., time, bytes): &&(K, T, Instant, usize)| {
            total += bytes;
            total <= most_bytes && time.elapsed() < KEPT_FOR
        };
        let count = kept.iter().take_while(is_worth_keeping).count();
        kept.truncate(count);
    }

    fn share(
        &self,
        key: K,
        flight: impl Future<Output = Result<T, SourceError>> + Send + 'static,
    ) -> Shared<Flight<T>> {
        let mut under_way = locked(&self.under_way);
        under_way.get(&key).and_then(WeakShared::upgrade).unwrap_or_else(|| {
            if under_way.len() == under_way.capacity() {
                under_way.retain(|_, flight| flight.upgrade().is_some());
            }
            let flight = flight.boxed().shared();
            under_way.extend(flight.downgrade().map(|weak| (key, weak)));
            flight
        })
    }
}
