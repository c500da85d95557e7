//! Opens sources, holds the backlog, and fetches its most urgent tile whenever there is room.

use std::sync::Arc;

use crossbeam::channel::Sender;
use tokio::sync::{Semaphore, mpsc};
use tracing::Instrument;

use super::job::{Event, Job, Outcome, Request};
use super::queues::{Queues, Step};
use crate::scene::Source;
use crate::source::TileSource;

pub(super) enum Order {
    Open(u64, Source),
    Load(Vec<Request>),
}

pub(super) struct Scheduler {
    pub(super) queues: Arc<Queues>,
    /// Wakes a parked worker.
    pub(super) bell: Sender<()>,
    pub(super) report: Sender<Event>,
    /// How many tiles may be between the backlog and the finish.
    pub(super) capacity: usize,
}

impl Scheduler {
    /// Runs until the sender of `orders` is dropped.
    pub(super) async fn run(self, mut orders: mpsc::UnboundedReceiver<Order>) {
        let scheduler = Arc::new(self);
        let room = Arc::new(Semaphore::new(scheduler.capacity));
        let mut backlog = Vec::new();
        while let Ok(permit) = room.clone().acquire_owned().await {
            let Some(request) = scheduler.most_urgent(&mut backlog, &mut orders).await else {
                return;
            };
            let span = tracing::debug_span!("fetch", tile = %request.key.tile);
            let job = Job { request, report: scheduler.report.clone(), _room: permit };
            tokio::spawn(scheduler.clone().fetch(job).instrument(span));
        }
    }

    /// Waits for a request that has not been cancelled. `None` once the pipeline is dropped.
    async fn most_urgent(
        &self,
        backlog: &mut Vec<Request>,
        orders: &mut mpsc::UnboundedReceiver<Order>,
    ) -> Option<Request> {
        while !orders.is_closed() {
            while let Ok(order) = orders.try_recv() {
                self.take(order, backlog);
            }
            backlog.retain(|request| request.priority().is_some());
            let ranked = backlog.iter().enumerate().filter_map(|(i, r)| Some((i, r.priority()?)));
            match ranked.min_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((index, _)) => return Some(backlog.swap_remove(index)),
                None => self.take(orders.recv().await?, backlog),
            }
        }
        None
    }

    fn take(&self, order: Order, backlog: &mut Vec<Request>) {
        match order {
            Order::Load(requests) => backlog.extend(requests),
            Order::Open(number, source) => {
                let report = self.report.clone();
                tokio::spawn(async move {
                    _ = report.send(Event::Opened(number, TileSource::open(source).await))
                });
            }
        }
    }

    async fn fetch(self: Arc<Self>, job: Job) {
        match job.request.supply.fetch(job.request.key.tile).await {
            Ok(Some(fetched)) => {
                self.queues.push(job, Step::Decode(fetched));
                // A full bell already has a ring for every worker.
                _ = self.bell.try_send(());
            }
            Ok(None) => job.finish(Outcome::Absent),
            Err(error) => job.finish(Outcome::Damaged(error.cause)),
        }
    }
}
