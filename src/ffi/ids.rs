//! Numbers for the ids of the Rust API.

use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;

use super::status::{Result, misuse};

/// One engine's ids of one kind. No number is 0 or is given twice in a process, so one that is
/// stale, of another kind or of another engine is never found.
pub(super) struct Ids<T> {
    kind: &'static str,
    ids: HashMap<u64, T>,
    numbers: HashMap<T, u64>,
}

impl<T: Copy + Eq + Hash> Ids<T> {
    pub(super) fn of(kind: &'static str) -> Self {
        Self { kind, ids: HashMap::default(), numbers: HashMap::default() }
    }

    pub(super) fn add(&mut self, id: T) -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        self.ids.insert(number, id);
        self.numbers.insert(id, number);
        number
    }

    pub(super) fn get(&self, number: u64) -> Result<T> {
        let missing = || misuse(format!("the engine has no {} {number}", self.kind));
        self.ids.get(&number).copied().ok_or_else(missing)
    }

    pub(super) fn remove(&mut self, number: u64) -> Result<T> {
        let id = self.get(number)?;
        self.ids.remove(&number);
        self.numbers.remove(&id);
        Ok(id)
    }

    pub(super) fn number(&self, id: T) -> u64 {
        self.numbers.get(&id).copied().unwrap_or_default()
    }
}
