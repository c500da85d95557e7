//! Copies what a scene needs for one region into a folder, where it works with no network.
//!
//! All tiles first go into a journal. Only when they are there are the archives written, and last
//! of all the scene.

mod copy;
mod job;
mod journal;
mod output;
mod region;
mod rewrite;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use self::job::Job;
use self::journal::Journal;
use self::output::{Output, publish};
pub use self::region::Region;
use super::Error;
use crate::scene::{Archive, SceneFile};
use crate::source::{Network, NetworkSettings};

/// What to download, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DownloadSettings {
    /// The format of the archives.
    pub archive: Archive,
    /// Whether to take elevation. Without it the scene loses its terrain, hillshade and contours.
    pub elevation: bool,
    /// How to reach servers. Tiles do not pass through the disk cache, which they would flush.
    pub network: NetworkSettings,
}

impl Default for DownloadSettings {
    fn default() -> Self {
        Self { archive: Archive::default(), elevation: true, network: NetworkSettings::default() }
    }
}

/// How far a download has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How many tiles are done, those of earlier runs and absent ones included.
    pub tiles: u64,
    /// The size of the tiles that this run has kept.
    pub bytes: u64,
}

/// A region that is ready to be downloaded.
///
/// ```no_run
/// use std::ops::ControlFlow;
///
/// use hairpin::{Download, Region, SceneFile};
///
/// let region = Region::new([6.8, 45.85, 7.0, 46.0], 8..=14)?;
/// let download = Download::plan(&SceneFile::read("alps.toml")?, region, Default::default())?;
/// println!("{} tiles", download.tile_count());
/// let scene = download.run("chamonix", |_progress| ControlFlow::Continue(()))?;
/// let scene = hairpin::Scene::load(scene)?;
/// # Ok::<(), hairpin::Error>(())
/// ```
pub struct Download {
    archive: Archive,
    network: Network,
    jobs: Vec<Job>,
    output: Output,
}

impl Download {
    /// Opens the scene's sources, counts their tiles, and reads its sprites and other files. This
    /// blocks, and writes nothing.
    pub fn plan(
        file: &SceneFile,
        region: Region,
        settings: DownloadSettings,
    ) -> Result<Self, Error> {
        let DownloadSettings { archive, elevation, mut network } = settings;
        network.cache_dir = None;
        let (network, output) = (Network::new(network), Output::default());
        let mut download = Self { archive, network, jobs: Vec::new(), output };
        rewrite::rewrite(file, &region, elevation, &mut download).map(|()| download)
    }

    /// How many tiles will be asked for. A source may not have all of them.
    pub fn tile_count(&self) -> u64 {
        self.jobs.iter().map(|job| u64::from(job.tile_count)).sum()
    }

    /// Fills a folder, and returns the path of its scene. This blocks.
    ///
    /// `on_progress` is called at the start and after each tile, and may stop the download. After
    /// that, a failure or a kill, another run into the same folder carries on from where it ended.
    pub fn run(
        &self,
        folder: impl AsRef<Path>,
        mut on_progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<PathBuf, Error> {
        let folder = folder.as_ref();
        self.output.prepare(folder, self.jobs.iter().map(|job| &job.file))?;
        let (journal, mut progress) = (Journal::open(folder)?, Progress::default());
        let mut report = |tiles, bytes| {
            (progress.tiles, progress.bytes) = (progress.tiles + tiles, progress.bytes + bytes);
            on_progress(progress).continue_value().ok_or(Error::Stopped)
        };
        let done = self.jobs.iter().map(|job| journal.done(job.id).map(u64::from));
        report(done.sum::<Result<_, _>>()?, 0)?;
        let mut empty = Vec::new();
        for job in &self.jobs {
            job.fetch(&journal, &self.network, |bytes| report(1, bytes as u64))?;
            empty.extend(journal.is_empty(job.id)?.then_some(job.file.as_str()));
        }
        if !empty.is_empty() && empty.len() == self.jobs.len() {
            journal.remove()?;
            return Err(Error::Usage("the scene's sources have no tiles in that region"));
        }
        empty
            .iter()
            .for_each(|name| tracing::warn!("{name} is empty: its source has no tiles there"));

        for job in &self.jobs {
            job.write(self.archive, folder, &journal)?;
        }
        let mut last = PathBuf::new();
        for (name, bytes) in &self.output.files {
            last = publish(folder, name, |path| std::fs::write(path, bytes))?;
        }
        journal.remove().map(|()| last)
    }
}
