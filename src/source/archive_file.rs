//! Notices when the file of a local archive is replaced, written to or removed.
//!
//! An archive keeps its directories or pages in memory, and they mean nothing in another file. So
//! a read counts only if the file is afterwards still as it was before it was opened.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;

use super::{SourceError, blocking};
use crate::scene::Source;

/// The least time between two looks at a file, but for those that follow a read.
const LOOK_INTERVAL: Duration = Duration::from_millis(250);

/// What tells one version of a file from another. `None` if it is not there.
type Stamp = Option<[i128; 3]>;

/// Copies often keep the time of modification, but never that of the last change to the inode.
#[cfg(unix)]
fn stamp_of(file: Metadata) -> Stamp {
    use std::os::unix::fs::MetadataExt;
    let changed_ns = i128::from(file.ctime()) * 1_000_000_000 + i128::from(file.ctime_nsec());
    Some([file.len().into(), changed_ns, file.ino().into()])
}

#[cfg(not(unix))]
fn stamp_of(file: Metadata) -> Stamp {
    let ns = |time: std::io::Result<std::time::SystemTime>| {
        let since = time.ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        since.unwrap_or_default().as_nanos() as i128
    };
    Some([file.len().into(), ns(file.modified()), ns(file.created())])
}

async fn stamp(path: &Path) -> Stamp {
    let path = path.to_owned();
    blocking(move || Ok(path.metadata().ok().and_then(stamp_of))).await.ok()?
}

/// The file of a local archive, as it was just before it was opened.
#[derive(Debug)]
pub struct ArchiveFile {
    path: PathBuf,
    stamp: Stamp,
    doubts: Notify,
}

impl ArchiveFile {
    /// `None` for any other kind of source.
    pub(super) async fn of(source: &Source) -> Option<Arc<Self>> {
        let url = source.url.as_ref().filter(|url| url.archive().is_some())?;
        let path = std::path::absolute(url.path()?).ok()?;
        Some(Arc::new(Self { stamp: stamp(&path).await, path, doubts: Notify::new() }))
    }

    /// Fails if the file has changed. That passes, for a caller that opens the source again.
    pub(super) async fn check(&self) -> Result<(), SourceError> {
        if stamp(&self.path).await == self.stamp {
            return Ok(());
        }
        self.doubt();
        let error =
            SourceError::new(self.path.display(), "the archive has been changed or removed");
        Err(error.passing(Duration::ZERO))
    }

    /// Has [`ArchiveFile::replaced`] take a look. This does not touch the file.
    pub fn doubt(&self) {
        self.doubts.notify_one();
    }

    /// Waits until the file has changed and then held still, so that it is not half written. It
    /// sleeps while nobody has a [doubt](ArchiveFile::doubt).
    pub async fn replaced(&self) {
        let mut before = self.stamp;
        loop {
            if before == self.stamp {
                self.doubts.notified().await;
            }
            let now = stamp(&self.path).await;
            if now != self.stamp && now == before {
                return;
            }
            before = now;
            tokio::time::sleep(LOOK_INTERVAL).await;
        }
    }
}
