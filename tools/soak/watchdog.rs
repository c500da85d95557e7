//! Knows where the soak is, and ends it when that stops changing or something has gone wrong.

use std::fmt::Display;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use hairpin::ValidationLog;

use crate::Result;

/// Far longer than any step takes, even on a software driver and a busy machine.
const PATIENCE: Duration = Duration::from_secs(300);

/// Returns an error unless a condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        match $holds {
            true => {}
            false => return Err(format!($($message)+).into()),
        }
    };
}
pub(crate) use ensure;

struct Place {
    seed: u64,
    part: String,
    step: u32,
    doing: &'static str,
    since: Instant,
    log: ValidationLog,
}

fn place() -> MutexGuard<'static, Place> {
    static PLACE: LazyLock<Mutex<Place>> = LazyLock::new(|| {
        let (part, since, log) = ("at the start".into(), Instant::now(), ValidationLog::default());
        Mutex::new(Place { seed: 0, part, step: 0, doing: "making the archives", since, log })
    });
    PLACE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn start(seed: u64) {
    place().seed = seed;
    std::thread::spawn(|| {
        while place().since.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_secs(1));
        }
        fail(format!("the step has not ended in {PATIENCE:?}"));
    });
}

/// Has [`check`] read this log.
pub fn listen_to(log: ValidationLog) {
    place().log = log;
}

/// Starts a part, whose steps count from 1.
pub fn begin(part: String) {
    let mut place = place();
    (place.part, place.step, place.doing, place.since) = (part, 0, "starting", Instant::now());
}

/// Ends a step, and starts the next.
pub fn step(doing: &'static str) -> Result {
    check()?;
    let mut place = place();
    (place.step, place.doing, place.since) = (place.step + 1, doing, Instant::now());
    Ok(())
}

/// Fails if the validation layer has said anything.
pub fn check() -> Result {
    let first = place().log.messages().into_iter().next();
    first.map_or(Ok(()), |message| Err(format!("the validation layer says: {message}").into()))
}

/// Ends the process, from any thread.
pub fn fail(cause: impl Display) -> ! {
    let Place { seed, part, step, doing, .. } = &*place();
    eprintln!("FAILED: seed {seed}, {part}, step {step} ({doing}): {cause}");
    std::process::exit(1)
}
