//! Reads a scene again when one of its files is saved.
//!
//! It looks at the files by name a few times a second. That sees editors that rename, links, and
//! folders that are shared over a network, all of which the systems' notifications miss.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use hairpin::{Address, Document, Fetch, Network, Scene, SceneError};

use crate::Result;

const INTERVAL: Duration = Duration::from_millis(250);

/// The new scene, or what is wrong with it.
pub type Reloaded = std::result::Result<Scene, String>;
type Read = std::result::Result<Vec<u8>, SceneError>;

/// When a file was written, and its length. `None` if it is not there.
type Stamp = Option<(SystemTime, u64)>;
type Stamps = BTreeMap<PathBuf, Stamp>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Reads documents, and notes how each local one was just before that.
#[derive(Debug)]
pub struct Watch {
    network: Network,
    read: Mutex<Stamps>,
}

impl Fetch for Watch {
    fn read(&self, address: &Address, expected: Document) -> Read {
        self.note(address);
        self.network.read(address, expected)
    }

    fn read_once(&self, address: &Address, expected: Document) -> Read {
        self.note(address);
        self.network.read_once(address, expected)
    }
}

impl Watch {
    pub fn new(network: Network) -> Self {
        Self { network, read: Mutex::default() }
    }

    fn stamps(&self) -> MutexGuard<'_, Stamps> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, address: &Address) {
        if let Some(path) = address.path() {
            self.stamps().entry(path.into()).or_insert_with(|| stamp(path));
        }
    }

    /// Starts a thread that calls `reload` after each change, and then `wake`.
    pub fn start(
        self: Arc<Self>,
        reload: impl Fn(Arc<Self>) -> Result<Scene> + Send + 'static,
        wake: impl Fn() + Send + 'static,
    ) -> std::io::Result<Receiver<Reloaded>> {
        let (sender, receiver) = mpsc::channel();
        let run = move || {
            while self.wait_for_change() {
                if sender.send(reload(self.clone()).map_err(|error| error.to_string())).is_err() {
                    return;
                }
                wake();
            }
        };
        std::thread::Builder::new().name("hairpin-watch".into()).spawn(run).map(|_| receiver)
    }

    /// Blocks until the files have changed and then held still, so that none is half written.
    /// Returns at once if there are none.
    fn wait_for_change(&self) -> bool {
        let read = std::mem::take(&mut *self.stamps());
        let mut before = read.clone();
        while !read.is_empty() {
            std::thread::sleep(INTERVAL);
            let now: Stamps = read.keys().map(|path| (path.clone(), stamp(path))).collect();
            if now != read && now == before {
                return true;
            }
            before = now;
        }
        false
    }
}
