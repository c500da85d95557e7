//! HTTP for a connection that comes and goes.
//!
//! ```text
//! link -> shared flight -> disk cache -> the server's turnstile -> transfer -> vetting
//! ```
//!
//! All of it runs on a thread of its own, which starts with the first request. So a map of local
//! files pays nothing for it, and a name lookup that hangs holds up no file. Without the `http`
//! feature the thread still serves the host's sources, and each request ends at its link.

#![cfg_attr(not(feature = "http"), allow(dead_code, reason = "requests are made, but not sent"))]

mod ask;
#[cfg(feature = "http")]
mod disk;
#[cfg(feature = "http")]
mod freshness;
mod link;
#[cfg(feature = "http")]
mod load;
mod reply;
#[cfg(feature = "http")]
mod server;
mod settings;
#[cfg(feature = "http")]
mod transfer;
#[cfg(feature = "http")]
mod vet;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, mpsc};

use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;

pub(super) use self::ask::{Ask, Role};
pub(super) use self::link::Link;
pub(super) use self::reply::Reply;
pub use self::settings::NetworkSettings;
use super::{SourceError, provided};

/// Connections and a disk cache. Clones share them.
///
/// It reads the documents that a [`SceneFile`](crate::SceneFile) names, and an engine's tiles.
///
/// ```no_run
/// use hairpin::{Engine, Network, NetworkSettings, SceneFile, Settings};
///
/// let mut wanted = NetworkSettings::default();
/// wanted.cache_dir = Some("/var/cache/map".into());
/// wanted.add_header("https://maps.example.com", "Authorization", "Bearer 1234");
/// let mut settings = Settings::default();
/// settings.network = Network::new(wanted);
///
/// let fetch = std::sync::Arc::new(settings.network.clone());
/// let scene = SceneFile::read_with("https://maps.example.com/day.json", fetch)?.scene()?;
/// let engine = Engine::new(scene, settings)?;
/// # Ok::<(), hairpin::Error>(())
/// ```
#[derive(Clone)]
pub struct Network(Arc<Shared>);

struct Shared {
    settings: NetworkSettings,
    #[cfg(feature = "http")]
    loader: Arc<load::Loader>,
    provided: provided::Requests,
    kept_bytes: AtomicUsize,
    /// The thread ends, and drops its tasks, when the sender is dropped.
    thread: OnceLock<std::io::Result<(Handle, oneshot::Sender<()>)>>,
}

impl Network {
    /// Touches neither the network nor the disk until something is asked of it.
    pub fn new(settings: NetworkSettings) -> Self {
        let settings = settings.within_limits();
        Self(Arc::new(Shared {
            #[cfg(feature = "http")]
            loader: load::Loader::new(settings.clone()).into(),
            settings,
            provided: Default::default(),
            kept_bytes: AtomicUsize::new(24 << 20),
            thread: OnceLock::new(),
        }))
    }

    /// What it was made with.
    pub fn settings(&self) -> &NetworkSettings {
        &self.0.settings
    }

    pub(super) fn provided(&self) -> &provided::Requests {
        &self.0.provided
    }

    /// The most that elevation tiles take which are kept in memory for their neighbours.
    pub(crate) fn kept_bytes(&self) -> usize {
        self.0.kept_bytes.load(Ordering::Relaxed)
    }

    /// Lowers that, for an engine with little memory.
    pub(crate) fn keep_at_most(&self, bytes: usize) {
        self.0.kept_bytes.fetch_min(bytes, Ordering::Relaxed);
    }

    fn runtime(&self) -> Result<&Handle, SourceError> {
        let thread = self.0.thread.get_or_init(start_thread).as_ref();
        thread.map(|(handle, _)| handle).map_err(thread_error)
    }

    /// Runs work on the network's thread, from any executor. Dropping the future cancels it.
    pub(super) async fn run<T: Send + 'static>(
        self,
        work: impl Future<Output = Result<T, SourceError>> + Send + 'static,
    ) -> Result<T, SourceError> {
        AbortOnDropHandle::new(self.runtime()?.spawn(work)).await.map_err(thread_error)?
    }

    /// Starts work on the network's thread, for a caller that has no executor.
    pub(crate) fn start<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T, SourceError>> + Send + 'static,
    ) -> Result<Pending<T>, SourceError> {
        let (sender, outcome) = mpsc::channel();
        let task = self.runtime()?.spawn(async move { _ = sender.send(work.await) });
        Ok(Pending { task: AbortOnDropHandle::new(task), outcome })
    }

    /// Runs work on the network's thread, and blocks.
    pub(super) fn wait_for<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T, SourceError>> + Send + 'static,
    ) -> Result<T, SourceError> {
        self.start(work)?.wait()
    }
}

/// Work on the network's thread. Dropping it cancels the work.
pub(crate) struct Pending<T> {
    task: AbortOnDropHandle<()>,
    outcome: mpsc::Receiver<Result<T, SourceError>>,
}

impl<T> Pending<T> {
    pub(crate) fn is_ready(&self) -> bool {
        self.task.is_finished()
    }

    /// Unlike tokio's own ways to block, this may be called from within a host's runtime.
    pub(crate) fn wait(self) -> Result<T, SourceError> {
        self.outcome.recv().map_err(thread_error)?
    }
}

fn start_thread() -> std::io::Result<(Handle, oneshot::Sender<()>)> {
    let name = "hairpin-net";
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_name(name)
        .max_blocking_threads(64)
        .build()?;
    let (handle, (stop, stopped)) = (runtime.handle().clone(), oneshot::channel());
    std::thread::Builder::new().name(name.into()).spawn(move || _ = runtime.block_on(stopped))?;
    Ok((handle, stop))
}

fn thread_error(error: impl ToString) -> SourceError {
    SourceError::new("the network's thread", error)
}

impl Default for Network {
    fn default() -> Self {
        Self::new(NetworkSettings::default())
    }
}

impl std::fmt::Debug for Network {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Network").field(self.settings()).finish()
    }
}
