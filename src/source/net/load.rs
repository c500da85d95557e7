//! Answers a request from the disk cache, the server, or the cache after all.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use reqwest::Client;
use tokio::sync::{OnceCell, Semaphore};
use tokio_util::task::AbortOnDropHandle;

use super::disk::Disk;
use super::server::{Server, Servers};
use super::transfer::{self, Transfer};
use super::{Ask, NetworkSettings, Reply, Role, vet};
use crate::source::flights::Flights;
use crate::source::{Compression, InflateError, SourceError, blocking};

/// The part of the timeout for which a stale copy is held back while the server is asked.
const GRACE: f64 = 0.2;
/// How many requests may go on after their stale copy has been used, to refresh the cache.
const MAX_LATE_REFRESHES: usize = 64;
/// How many threads read, write and inflate at once.
const THREADS: usize = 3;

pub(super) struct Loader {
    settings: NetworkSettings,
    pub(super) flights: Flights<([u8; 32], bool), Reply>,
    client: OnceCell<Client>,
    servers: Servers,
    disk: Option<Arc<Disk>>,
    threads: Semaphore,
    late_refreshes: Arc<Semaphore>,
}

impl Loader {
    pub(super) fn new(settings: NetworkSettings) -> Self {
        Self {
            disk: settings
                .cache_dir
                .as_ref()
                .map(|dir| Disk::new(dir, settings.cache_bytes).into()),
            settings,
            flights: Flights::default(),
            client: OnceCell::new(),
            servers: Servers::default(),
            threads: Semaphore::new(THREADS),
            late_refreshes: Semaphore::new(MAX_LATE_REFRESHES).into(),
        }
    }

    pub(super) async fn load(self: Arc<Self>, ask: Ask) -> Result<Reply, SourceError> {
        let (key, lasts) = (ask.key(), ask.role == Role::Document);
        let cached = match self.disk.clone().filter(|_| !ask.must_reload) {
            Some(disk) => self.off_thread(move || Ok(disk.read(key, lasts))).await?,
            None => None,
        };
        match cached {
            Some(reply) if reply.is_fresh(SystemTime::now()) => self.inflate(&ask, reply).await,
            Some(stale) if !stale.must_revalidate => match self.try_refresh(&ask, &stale).await {
                Some(reply) => Ok(reply),
                None => self.inflate(&ask, stale).await,
            },
            None if ask.is_optional && self.server(&ask).is_slow() => {
                Err(ask.error("the server is slow").passing(Duration::ZERO))
            }
            stale => self.refresh(ask, stale).await,
        }
    }

    fn server(&self, ask: &Ask) -> Arc<Server> {
        self.servers.of(ask, self.settings.connections)
    }

    fn grace(&self) -> Duration {
        self.settings.timeout.mul_f64(GRACE)
    }

    /// `None` if the server fails, is slow or sends something else.
    async fn try_refresh(self: &Arc<Self>, ask: &Ask, stale: &Reply) -> Option<Reply> {
        let refresh = self.clone().refresh(ask.clone(), Some(stale.clone()));
        let mut refresh = AbortOnDropHandle::new(tokio::spawn(refresh));
        // A start is a chain of requests, which must not each wait for a link that hangs.
        let server = self.server(ask);
        if !server.is_slow() {
            match tokio::time::timeout(self.grace(), &mut refresh).await {
                Ok(outcome) => return outcome.ok()?.ok().filter(|reply| !reply.is_amiss),
                Err(_) => server.set_slow(true),
            }
        }
        let permit = self.late_refreshes.clone().try_acquire_owned().ok()?;
        tokio::spawn(async move { drop((refresh.await, permit)) });
        None
    }

    /// Asks the server, and stores its answer if that is what was asked for.
    async fn refresh(
        self: Arc<Self>,
        ask: Ask,
        stale: Option<Reply>,
    ) -> Result<Reply, SourceError> {
        let new_client = || {
            let settings = self.settings.clone();
            let fail = |error| SourceError::new("the HTTP client", error).refused();
            blocking(move || transfer::client(&settings).map_err(fail))
        };
        let transfer = Transfer {
            client: self.client.get_or_try_init(new_client).await?,
            server: &self.server(&ask),
            ask: &ask,
            stale: stale.as_ref(),
            timeout: self.settings.timeout,
        };
        let start = Instant::now();
        let reply = transfer.run().await?;
        if start.elapsed() < self.grace() {
            transfer.server.set_slow(false);
        }
        let mut plain = self.inflate(&ask, reply.clone()).await?;
        let disk = self.disk.clone().filter(|_| reply.is_of(&ask.version));
        self.off_thread(move || {
            plain.is_amiss = !vet::is_as_asked(&ask, &plain)?;
            if let Some(disk) = disk.filter(|_| !plain.is_amiss) {
                disk.write(ask.key(), ask.role == Role::Document, &reply);
            }
            Ok(plain)
        })
        .await
    }

    /// Undoes the `Content-Encoding`. On a range it is only a label that a server has put on the
    /// whole archive.
    async fn inflate(&self, ask: &Ask, mut reply: Reply) -> Result<Reply, SourceError> {
        let encoding = reply.encoding.take().unwrap_or_default().to_ascii_lowercase();
        let compression = match &*encoding {
            _ if reply.body.is_empty() || reply.range_of_bytes.is_some() => return Ok(reply),
            "" | "identity" => return Ok(reply),
            "gzip" | "x-gzip" => Compression::Gzip,
            "br" => Compression::Brotli,
            "zstd" => Compression::Zstd,
            _ => return Err(ask.error("its Content-Encoding is not gzip, br or zstd")),
        };
        let ask = ask.clone();
        self.off_thread(move || {
            let mut plain = Vec::new();
            match compression.inflate_up_to(ask.max_bytes(), &reply.body, &mut plain) {
                // The decoder takes a gzipped vector tile as it is, and an archive wants it so.
                Ok([0x1a, ..]) if (ask.role, compression) == (Role::Tile, Compression::Gzip) => {
                    Ok(reply)
                }
                Ok(_) => Ok(Reply { body: plain.into(), ..reply }),
                // Where a reply states no length, this is the only sign that it was cut off.
                Err(error @ InflateError::Damaged(..)) if !reply.is_whole => {
                    Err(ask.error(error).passing(Duration::ZERO))
                }
                Err(error) => Err(ask.error(error)),
            }
        })
        .await
    }

    async fn off_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, SourceError> + Send + 'static,
    ) -> Result<T, SourceError> {
        let _permit = self.threads.acquire().await;
        blocking(work).await
    }
}
