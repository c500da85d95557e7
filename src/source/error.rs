//! Why a source or a tile cannot be had, and how long to wait before asking again.

use std::time::{Duration, Instant};

use crate::scene::without_query;

/// The first wait after a failure. Each is twice the one before.
const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(8);
/// The wait after an answer that is unlikely to change soon, such as a refused API key.
const WAIT_AFTER_REFUSAL: Duration = Duration::from_secs(60);

/// A source that cannot be opened, or a tile that cannot be read from it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct SourceError {
    /// The file, folder or address, without any query.
    pub place: String,
    /// What is wrong with it.
    pub cause: String,
    /// The least to wait before asking again. `None` if the data itself is at fault.
    pub(crate) retry_after: Option<Duration>,
}

impl SourceError {
    pub(crate) fn new(place: impl ToString, cause: impl ToString) -> Self {
        let place = without_query(&place.to_string()).into();
        Self { place, cause: cause.to_string(), retry_after: None }
    }

    /// Marks a failure that may be over after `wait`.
    pub(super) fn passing(self, wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..self }
    }

    /// Marks a failure that is a server's doing, unless it is marked already.
    pub(super) fn refused(self) -> Self {
        let wait = self.retry_after.unwrap_or(WAIT_AFTER_REFUSAL);
        self.passing(wait)
    }
}

/// A failure after which another attempt is planned.
#[derive(Clone, Debug)]
pub struct Delay {
    /// The failure.
    pub error: SourceError,
    /// When the next attempt starts.
    pub until: Instant,
}

impl Delay {
    /// Fails unless the next attempt starts within `patience` of the start of the trouble.
    pub fn check(&self, since: Instant, patience: Duration) -> Result<(), SourceError> {
        let is_in_time = self.until.saturating_duration_since(since) <= patience;
        if is_in_time { Ok(()) } else { Err(self.error.clone()) }
    }
}

/// Repeats an attempt for as long as its failures may pass and `on_delay` accepts the waits.
pub async fn persevere<T, F: Future<Output = Result<T, SourceError>>>(
    mut attempt: impl FnMut() -> F,
    mut on_delay: impl FnMut(Delay) -> Result<(), SourceError>,
) -> Result<T, SourceError> {
    let mut wait = FIRST_WAIT;
    loop {
        match attempt().await {
            Err(error @ SourceError { retry_after: Some(least), .. }) => {
                // Tiles that failed together should not all come back together.
                let until = Instant::now() + least + wait.mul_f64(0.5 + fastrand::f64() / 2.0);
                tracing::info!("{error}; trying again");
                on_delay(Delay { error, until })?;
                tokio::time::sleep_until(until.into()).await;
                wait = LONGEST_WAIT.min(2 * wait);
            }
            outcome => return outcome,
        }
    }
}

/// [`persevere`], for a caller that waits for the outcome and so must give up at some point.
pub async fn with_patience<T, F: Future<Output = Result<T, SourceError>>>(
    patience: Duration,
    attempt: impl FnMut() -> F,
) -> Result<T, SourceError> {
    let mut since = None;
    persevere(attempt, move |delay| delay.check(*since.get_or_insert_with(Instant::now), patience))
        .await
}
