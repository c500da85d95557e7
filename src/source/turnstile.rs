//! A semaphore that lets the most urgent waiter in first, however late it came.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::oneshot;

use super::locked;

/// A priority that can change while its request waits. The lowest goes first; the default is 0.
#[derive(Clone, Debug, Default)]
pub struct Priority(Arc<AtomicU32>);

impl Priority {
    /// A priority that starts at `value`.
    pub fn new(value: f32) -> Self {
        Self(Arc::new(value.to_bits().into()))
    }

    /// Moves the request within every queue that it waits in.
    pub fn set(&self, value: f32) {
        self.0.store(value.to_bits(), Ordering::Relaxed);
    }

    /// The present value.
    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Ordering::Relaxed))
    }
}

struct State {
    free: usize,
    waiting: Vec<(Priority, oneshot::Sender<Pass>)>,
}

/// Hands out a fixed number of passes.
#[derive(Clone)]
pub struct Turnstile(Arc<Mutex<State>>);

/// Dropping it, on any thread, lets the next waiter in.
pub struct Pass(Turnstile);

impl Turnstile {
    /// A turnstile with this many passes.
    pub fn new(passes: usize) -> Self {
        Self(Arc::new(Mutex::new(State { free: passes, waiting: Vec::new() })))
    }

    /// Waits for a pass. Dropping the future gives up its place.
    pub async fn enter(&self, priority: &Priority) -> Pass {
        let (sender, turn) = oneshot::channel();
        {
            let mut state = locked(&self.0);
            if let Some(free) = state.free.checked_sub(1) {
                state.free = free;
                return Pass(self.clone());
            }
            state.waiting.push((priority.clone(), sender));
        }
        turn.await.expect("a waiter is only forgotten once it has gone")
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        let mut state = locked(&self.0.0);
        state.waiting.retain(|(_, sender)| !sender.is_closed());
        let ranked = state.waiting.iter().map(|(priority, _)| priority.get()).enumerate();
        let Some((index, _)) = ranked.min_by(|a, b| a.1.total_cmp(&b.1)) else {
            state.free += 1;
            return;
        };
        let (_, sender) = state.waiting.remove(index);
        drop(state);
        // If the waiter has just gone, the new pass is dropped in its turn.
        _ = sender.send(Pass(self.0.clone()));
    }
}
