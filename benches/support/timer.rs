//! Times one kind of span, on the calling thread.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tracing::subscriber::DefaultGuard;
use tracing::{Id, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, SubscriberExt};
use tracing_subscriber::{Layer, Registry};

#[derive(Clone)]
pub struct Timer {
    span: &'static str,
    /// When the span was entered, and the time in it so far.
    state: Arc<Mutex<(Option<Instant>, Duration)>>,
}

impl Timer {
    /// It runs until the guard is dropped.
    pub fn start(span: &'static str) -> (Self, DefaultGuard) {
        let timer = Self { span, state: Arc::default() };
        (timer.clone(), tracing::subscriber::set_default(Registry::default().with(timer)))
    }

    /// The time since the last call.
    pub fn take(&self) -> Duration {
        std::mem::take(&mut self.state.lock().unwrap().1)
    }
}

impl<S: Subscriber> Layer<S> for Timer {
    fn enabled(&self, metadata: &Metadata<'_>, _: Context<'_, S>) -> bool {
        metadata.name() == self.span
    }

    fn on_enter(&self, _: &Id, _: Context<'_, S>) {
        self.state.lock().unwrap().0 = Some(Instant::now());
    }

    fn on_exit(&self, _: &Id, _: Context<'_, S>) {
        let (entered, total) = &mut *self.state.lock().unwrap();
        *total += entered.take().unwrap().elapsed();
    }
}
