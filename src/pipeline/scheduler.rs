//! Opens sources and fetches tiles, each as a task that lasts until its ticket is dropped.
//!
//! The backlog is the line at a turnstile, which lets the most urgent tile on to the workers
//! whenever there is room.

use std::sync::Arc;

use crossbeam::channel::Sender;
use tokio::sync::mpsc;
use tracing::Instrument;

use super::job::{Event, Job, Outcome, Request, Stub};
use super::outbox::Outbox;
use super::phrases::{self, Phrase};
use super::queues::{Queues, Step};
use super::routes::{self, RouteSource};
use super::supply::Fetched;
use crate::geo::TileId;
use crate::scene::Source;
use crate::source::{Network, SourceError, TileSource, Turnstile, persevere};
use crate::text::Fonts;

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
                        report.send(Event::Shaped(number, phrases::shape(&phrases, &fonts, &stub)));
                    });
                }
                Order::Route(number, source, tiles, stub) => {
                    let report = scheduler.report.clone();
                    tokio::task::spawn_blocking(move || {
                        report.send(Event::Routed(number, routes::make(source, tiles, &stub)))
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

    async fn open(
        self: Arc<Self>,
        number: u64,
        source: Box<Source>,
        network: Network,
        stub: Arc<Stub>,
    ) {
        let outcome = self.persevere(&stub, || TileSource::open(&source, &network)).await;
        self.report.send(Event::Opened(number, outcome));
    }

    /// A local tile is read when there is room for it. Any other takes its room once it has come,
    /// so that a slow server holds up nothing else.
    async fn load(self: Arc<Self>, request: Request) {
        let Request { key, supply, stub } = &request;
        let enter = || self.room.enter(&stub.priority);
        let early = if supply.source.is_remote() { None } else { Some(enter().await) };
        let fetched = self.persevere(stub, || supply.fetch(key.tile, &stub.priority)).await;
        let _room = if let Some(room) = early { room } else { enter().await };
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
