//! Opens the sources, holds the backlog, and fetches its most urgent tile whenever there is room.

use std::sync::Arc;

use crossbeam::channel::Sender;
use tokio::sync::{Semaphore, mpsc};
use tracing::Instrument;

use super::job::{Event, Job, Outcome, Request, SourceSpec, Work};
use super::queues::{Queues, Step};
use crate::source::{Content, SourceError, TileSource};

pub(super) struct Scheduler {
    pub(super) queues: Arc<Queues>,
    /// Wakes a parked worker.
    pub(super) bell: Sender<()>,
    pub(super) report: Sender<Event>,
    /// How many tiles may be between the backlog and the finish.
    pub(super) capacity: usize,
}

impl Scheduler {
    /// Runs until the sender of `requests` is dropped.
    pub(super) async fn run(
        self,
        specs: Vec<SourceSpec>,
        mut requests: mpsc::UnboundedReceiver<Vec<Request>>,
    ) {
        let mut sources = Vec::new();
        for (index, spec) in specs.into_iter().enumerate() {
            let opened = open(&spec).await;
            _ = self.report.send(Event::Opened(index, opened.clone().map(|source| source.info)));
            sources.push(opened.ok().map(|source| (source, spec.work)));
        }

        let scheduler = Arc::new(self);
        let room = Arc::new(Semaphore::new(scheduler.capacity));
        let mut backlog = Vec::new();
        while let Ok(permit) = room.clone().acquire_owned().await {
            let Some(request) = most_urgent(&mut backlog, &mut requests).await else { return };
            let key = request.key;
            let job = Job { request, report: scheduler.report.clone(), _room: permit };
            match sources.get(key.source).cloned().flatten() {
                Some((source, work)) => {
                    let fetch = scheduler.clone().fetch(job, source, work);
                    tokio::spawn(fetch.instrument(tracing::debug_span!("fetch", tile = %key.tile)));
                }
                None => job.finish(Outcome::Absent),
            }
        }
    }

    async fn fetch(self: Arc<Self>, job: Job, source: TileSource, work: Work) {
        match source.fetch(job.request.key.tile).await {
            Ok(Some(bytes)) => {
                self.queues.push(job, Step::Decode(bytes, source.info.compression, work));
                // A full bell already has a ring for every worker.
                _ = self.bell.try_send(());
            }
            Ok(None) => job.finish(Outcome::Absent),
            Err(error) => job.finish(Outcome::Damaged(error.cause)),
        }
    }
}

/// Waits for a request that has not been cancelled. `None` once the pipeline is dropped.
async fn most_urgent(
    backlog: &mut Vec<Request>,
    requests: &mut mpsc::UnboundedReceiver<Vec<Request>>,
) -> Option<Request> {
    while !requests.is_closed() {
        while let Ok(more) = requests.try_recv() {
            backlog.extend(more);
        }
        backlog.retain(|request| request.priority().is_some());
        let ranked = backlog.iter().enumerate().filter_map(|(i, r)| Some((i, r.priority()?)));
        match ranked.min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, _)) => return Some(backlog.swap_remove(index)),
            None => backlog.extend(requests.recv().await?),
        }
    }
    None
}

async fn open(SourceSpec { source: named, work }: &SourceSpec) -> Result<TileSource, SourceError> {
    let mut source = TileSource::open(&named.url).await?;
    let info = &mut source.info;
    // The scene may narrow the levels that a source states, but cannot add any.
    info.max_zoom = named.max_zoom.map_or(info.max_zoom, |max| max.min(info.max_zoom));
    info.min_zoom = named.min_zoom.map_or(info.min_zoom, |min| min.max(info.min_zoom));
    let problem = match (work, info.content) {
        (Work::Meshes(_), Some(Content::Images)) => "it holds images, not vector tiles",
        (Work::Heights(_), Some(Content::Vector)) => "it holds vector tiles, not elevation",
        _ if info.min_zoom > info.max_zoom => "it has no level between min_zoom and max_zoom",
        _ => return Ok(source),
    };
    Err(SourceError::new(&named.url, problem))
}
