//! Opens sources and fetches tiles, each as a task that lasts until its ticket is dropped.
//!
//! The backlog is the line at a turnstile, which lets the most urgent tile on to the workers
//! whenever there is room.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crossbeam::channel::Sender;
use tokio::sync::mpsc;
use tracing::Instrument;

use super::arrivals::Arrivals;
use super::job::{Event, Job, Outcome, Request, Stub};
use super::outbox::Outbox;
use super::panics::contain_reading;
use super::phrases::{self, Phrase};
use super::queues::{Queues, Step};
use super::routes::{self, RouteSource};
use super::supply::Fetched;
use crate::geo::TileId;
use crate::scene::Source;
use crate::source::{Network, Pass, SourceError, TileSource, Turnstile, persevere};
use crate::text::Fonts;

/// The least and the most time between attempts to open a local source.
const REOPEN_AFTER: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(8)];

pub(super) enum Order {
    Open(u64, Box<Source>, Network, Arc<Stub>),
    Load(Vec<Request>),
    /// One attempt, which takes no room and goes to no worker.
    Fetch(Box<Request>, Sender<Result<Option<Fetched>, SourceError>>),
    Shape(u64, Vec<Arc<Phrase>>, Arc<Fonts>, Arc<Stub>),
    Route(u64, RouteSource, Vec<TileId>, Arc<Stub>),
}

pub(super) struct Scheduler {
    pub(super) queues: Arc<Queues>,
    /// Wakes a parked worker.
    pub(super) bell: Sender<()>,
    pub(super) report: Outbox,
    /// Limits the tiles between the backlog and the finish.
    pub(super) room: Turnstile,
    pub(super) arrivals: Arrivals,
}

impl Scheduler {
    /// Runs until the sender of `orders` is dropped.
    pub(super) async fn run(self, mut orders: mpsc::UnboundedReceiver<Order>) {
        let scheduler = Arc::new(self);
        while let Some(order) = orders.recv().await {
            match order {
                Order::Open(number, source, network, stub) => {
                    stub.spawn(scheduler.clone().open(number, source, network, stub.clone()));
                }
                Order::Fetch(request, reply) => {
                    let Request { key, supply, stub } = *request;
                    stub.clone().spawn(async move {
                        _ = reply.send(supply.fetch(key.tile, &stub.priority).await);
                    });
                }
                Order::Shape(number, phrases, fonts, stub) => {
                    let report = scheduler.report.clone();
                    tokio::task::spawn_blocking(move || {
                        let texts = phrases::shape(&phrases, &fonts, &stub, &report);
                        report.send(Event::Shaped(number, texts));
                    });
                }
                Order::Route(number, source, tiles, stub) => {
                    let report = scheduler.report.clone();
                    tokio::task::spawn_blocking(move || {
                        let tiles = routes::make(source, tiles, &stub, &report);
                        report.send(Event::Routed(number, tiles));
                    });
                }
                Order::Load(requests) => {
                    // The first ones find room without standing in line.
                    let ranked = |request: Request| (request.stub.priority.get(), request);
                    let mut requests: Vec<_> = requests.into_iter().map(ranked).collect();
                    requests.sort_by(|a, b| a.0.total_cmp(&b.0));
                    for (_, request) in requests {
                        let span = tracing::debug_span!("fetch", tile = %request.key.tile);
                        request
                            .stub
                            .clone()
                            .spawn(scheduler.clone().load(request).instrument(span));
                    }
                }
            }
        }
    }

    /// Opens a source, and again whenever that may give something new.
    async fn open(
        self: Arc<Self>,
        number: u64,
        source: Box<Source>,
        network: Network,
        stub: Arc<Stub>,
    ) {
        let attempt = || contain_reading(|| source.place(), TileSource::open(&source, &network));
        let mut last_failure = None;
        loop {
            let start = Instant::now();
            let outcome = self.persevere(&stub, attempt).await;
            let file = outcome.as_ref().ok().and_then(|opened| opened.file.clone());
            let failure = outcome.as_ref().err().map(SourceError::to_string);
            if failure.is_none() || failure != last_failure {
                stub.openings.fetch_add(1, Ordering::Release);
                self.report.send(Event::Opened(number, outcome));
            }
            last_failure = failure;
            if let Some(file) = file {
                file.replaced().await;
            } else if last_failure.is_some() && source.addresses().next().is_some() {
                // A large file with a mistake at its end must not keep a core busy.
                let [least, most] = REOPEN_AFTER;
                tokio::time::sleep((10 * start.elapsed()).clamp(least, most)).await;
            } else {
                return;
            }
        }
    }

    async fn load(self: Arc<Self>, request: Request) {
        let attempt = || contain_reading(|| request.key.tile.to_string(), self.fetch(&request));
        let (fetched, _room) = match self.persevere(&request.stub, attempt).await {
            Ok((fetched, room)) => (Ok(fetched), room),
            Err(error) => (Err(error), self.room.enter(&request.stub.priority).await),
        };
        self.report.has_room().await;
        let job = Job { request, report: self.report.clone(), _room };
        match fetched {
            Ok(Some(fetched)) => {
                self.queues.push(job, Step::Decode(fetched));
                // A full bell already has a ring for every worker.
                _ = self.bell.try_send(());
            }
            Ok(None) => job.finish(Outcome::Absent),
            Err(error) => job.finish(Outcome::Damaged(error.cause)),
        }
    }

    /// One attempt at a tile, and its room. A local tile is read when there is room for it. Any
    /// other takes its room once it has come, so that a slow source holds up no other.
    async fn fetch(&self, request: &Request) -> Result<(Option<Fetched>, Pass), SourceError> {
        let (Request { key, supply, .. }, priority) = (request, &request.stub.priority);
        if !supply.source.is_remote() {
            let room = self.room.enter(priority).await;
            return Ok((supply.fetch(key.tile, priority).await?, room));
        }
        // If all took turns, tiles in the disk cache would wait behind those on a link that hangs.
        // So those of a cached source do only when it is far ahead of the workers, and are then
        // read twice.
        if supply.source.is_cached() {
            let stored = supply.stored(key.tile, priority).await?;
            let bytes = stored.as_ref().map_or(0, |(_, bytes)| supply.complete_bytes(bytes.len()));
            if let Some(_waiting) = self.arrivals.admit(bytes) {
                return Ok((
                    supply.complete(stored, priority).await?,
                    self.room.enter(priority).await,
                ));
            }
        }
        let _turn = supply.turns.enter(priority).await;
        Ok((supply.fetch(key.tile, priority).await?, self.room.enter(priority).await))
    }

    /// Never gives up on a failure that may pass, but lets the ticket's holder know of it.
    async fn persevere<T, F: Future<Output = Result<T, SourceError>>>(
        &self,
        stub: &Stub,
        attempt: impl FnMut() -> F,
    ) -> Result<T, SourceError> {
        let on_delay = |delay| {
            stub.set_delay(delay);
            // Any event wakes the engine, and these must not pile up while it is not drawing.
            if self.report.is_empty() {
                self.report.send(Event::Delayed);
            }
            Ok(())
        };
        persevere(attempt, on_delay).await
    }
}
