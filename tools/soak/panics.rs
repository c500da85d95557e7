//! Makes the engine's stages panic, by way of their spans. Any other panic ends the soak.

use std::sync::atomic::{AtomicU32, Ordering};

use tracing::Metadata;
use tracing_subscriber::Registry;
use tracing_subscriber::filter::dynamic_filter_fn;
use tracing_subscriber::layer::SubscriberExt;

use crate::watchdog;

const STAGES: [&str; 6] = ["decode", "filter", "clip", "tessellate", "terrain grid", "route tiles"];

/// How many stages will run before one panics. At 0, none will.
static FUSE: AtomicU32 = AtomicU32::new(0);
static COUNT: AtomicU32 = AtomicU32::new(0);

fn sabotage(span: &Metadata<'_>) -> bool {
    let burn = || FUSE.try_update(Ordering::Relaxed, Ordering::Relaxed, |it| it.checked_sub(1));
    if STAGES.contains(&span.name()) && burn() == Ok(1) {
        now();
    }
    false
}

pub fn install() {
    std::panic::set_hook(Box::new(|panic| {
        watchdog::fail(format!("{panic}\n{}", std::backtrace::Backtrace::capture()))
    }));
    let saboteur = Registry::default().with(dynamic_filter_fn(|span, _| sabotage(span)));
    tracing::subscriber::set_global_default(saboteur).expect("there is no other subscriber");
}

/// Has the stage panic that is so many from now, or with 0 none.
pub fn in_stage(count: u32) {
    FUSE.store(count, Ordering::Relaxed);
}

/// Panics on purpose, which passes the hook by.
pub fn now() -> ! {
    COUNT.fetch_add(1, Ordering::Relaxed);
    std::panic::resume_unwind(Box::new("on purpose"))
}

/// How many there have been since the last call.
pub fn take_count() -> u32 {
    COUNT.swap(0, Ordering::Relaxed)
}
