//! Runs the stages on threads: one tokio thread that schedules and fetches, and a pool of workers.
//!
//! ```text
//! request -> backlog -> fetch -> [decode] -> [filter] -> [clip] -> [tessellate] -> finished
//!            (scheduler)                 \-> [terrain grid] -----------------------/
//! ```
//!
//! Each stage has a bounded lock-free queue. A queue cannot reorder, so the backlog and its
//! priorities stay with the scheduler, which admits only as many tiles as one queue holds. A push
//! therefore never finds a queue full, and no thread ever blocks on one.
//!
//! A request whose source fails for a passing reason stays with the scheduler, which tries again
//! until the request is cancelled. A panic costs the one tile, route or phrase that was being made.

mod arrivals;
mod job;
mod outbox;
mod panics;
mod phrases;
mod queues;
mod reading;
mod routes;
mod scheduler;
mod supply;
mod worker;

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam::channel::{self, Receiver};
use tokio::sync::mpsc;

use self::arrivals::Arrivals;
use self::job::Request;
pub use self::job::{Event, Outcome, SourceId, Ticket, TileKey};
use self::outbox::Outbox;
pub use self::outbox::{Claim, Waker};
pub use self::phrases::Phrase;
use self::queues::Queues;
pub use self::routes::{RouteSource, RouteTiles};
use self::scheduler::Order;
pub use self::supply::{Supply, Work};
use crate::geo::TileId;
use crate::scene::Source;
use crate::source::{Network, Turnstile};
use crate::text::Fonts;

/// Enough that a worker always finds its next tile already fetched.
const TILES_PER_WORKER: usize = 2;
/// How long the end waits for a read that has begun. A failing disk may never answer.
const LAST_READ: Duration = Duration::from_millis(250);

/// The running threads. Dropping it cancels all work, and waits for the stages in progress.
pub struct Pipeline {
    requests: Option<mpsc::UnboundedSender<Order>>,
    /// Requests that [`Pipeline::flush`] has yet to hand over.
    unsent: Vec<Request>,
    events: Receiver<Event>,
    /// Is woken after each event.
    pub waker: Waker,
    threads: Vec<JoinHandle<()>>,
}

impl Pipeline {
    /// Starts the threads. They begin no tile while the [`Claim`]s of finished ones add up to
    /// `finished_bytes`.
    pub fn start(workers: usize, finished_bytes: usize) -> std::io::Result<Self> {
        let (requests, backlog) = mpsc::unbounded_channel();
        let (report, events) = channel::unbounded();
        let waker = Waker::default();
        let report = Outbox::new(report, waker.clone(), finished_bytes);
        let capacity = workers * TILES_PER_WORKER;
        let queues = Arc::new(Queues::new(capacity));
        // Workers park on the bell, and end when the scheduler drops it.
        let (bell, rings) = channel::bounded(workers);
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .thread_name("hairpin-read")
            .max_blocking_threads(workers)
            .thread_keep_alive(Duration::from_secs(24 * 3600))
            .build()?;

        let mut threads = Vec::new();
        for _ in 0..workers {
            let (queues, rings) = (queues.clone(), rings.clone());
            threads.push(spawn("hairpin-work", move || worker::run(&queues, &rings))?);
        }
        let (room, arrivals) =
            (Turnstile::new(capacity), Arrivals::new(Self::arrivals_bytes(finished_bytes)));
        let scheduler = scheduler::Scheduler { queues, bell, report, room, arrivals };
        threads.push(spawn("hairpin-io", move || {
            runtime.block_on(scheduler.run(backlog));
            runtime.shutdown_timeout(LAST_READ);
        })?);
        Ok(Self { requests: Some(requests), unsent: Vec::new(), events, waker, threads })
    }

    /// The most that tiles from remote sources then take while they wait for a worker.
    pub fn arrivals_bytes(finished_bytes: usize) -> usize {
        finished_bytes / 4
    }

    /// Has a source opened. An [`Event::Opened`] with this number follows, unless the ticket is
    /// dropped. While it is kept, more follow: when a local source that failed has been tried again
    /// with another outcome, and when an archive has been replaced.
    pub fn open(&self, number: u64, source: Source, network: Network) -> Ticket {
        let ticket = Ticket::new(0.0);
        self.send(Order::Open(number, source.into(), network, ticket.0.clone()));
        ticket
    }

    /// Has phrases shaped. An [`Event::Shaped`] with this number follows, unless the ticket is
    /// dropped.
    pub fn shape(&self, number: u64, phrases: Vec<Arc<Phrase>>, fonts: Arc<Fonts>) -> Ticket {
        let ticket = Ticket::new(0.0);
        self.send(Order::Shape(number, phrases, fonts, ticket.0.clone()));
        ticket
    }

    /// Has some tiles of a route made. An [`Event::Routed`] with this number follows.
    pub fn make_route(&self, number: u64, source: RouteSource, tiles: Vec<TileId>) -> Ticket {
        let ticket = Ticket::new(0.0);
        self.send(Order::Route(number, source, tiles, ticket.0.clone()));
        ticket
    }

    /// Asks for a tile; the lowest priority goes first. Dropping the ticket cancels the request.
    pub fn request(&mut self, key: TileKey, supply: &Supply, priority: f32) -> Ticket {
        let ticket = Ticket::new(priority);
        self.unsent.push(Request { key, supply: supply.clone(), stub: ticket.0.clone() });
        ticket
    }

    /// Hands over the requests made since the last call, all at once so that their order counts.
    pub fn flush(&mut self) {
        if !self.unsent.is_empty() {
            let requests = std::mem::take(&mut self.unsent);
            self.send(Order::Load(requests));
        }
    }

    fn send(&self, order: Order) {
        // If the scheduler is gone, `wait` says so.
        if let Some(requests) = &self.requests {
            _ = requests.send(order);
        }
    }

    /// The next event, if there is one.
    pub fn poll(&self) -> Option<Event> {
        self.events.try_recv().ok()
    }

    /// Whether an event waits to be taken.
    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    /// Blocks until the next event. `None` if the threads have ended.
    pub fn wait(&self) -> Option<Event> {
        self.events.recv().ok()
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        // A read that outlasts the pipeline must not call the host.
        self.waker.set(|| {});
        self.requests = None;
        for thread in self.threads.drain(..) {
            _ = thread.join();
        }
    }
}

fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> std::io::Result<JoinHandle<()>> {
    std::thread::Builder::new().name(name.into()).spawn(body)
}
