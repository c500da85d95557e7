//! The engine, and its views.

use std::collections::BTreeMap;

use super::{Error, FrameReport, Settings, Stats};
use crate::frame::{Cache, Planner, Program};
use crate::geo::{Camera, Viewport};
use crate::gpu::{Backend, Frame, HostDevice, ViewImages};
use crate::pipeline::{Event, Outcome, Pipeline, TileKey};
use crate::scene::Scene;
use crate::source::SourceError;

/// Names a view of the engine that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ViewId(u64);

struct View {
    planner: Planner,
    images: ViewImages,
}

const NO_SUCH_VIEW: Error = Error::Usage("the view has been removed, or is another engine's");
const NOT_ATTACHED: Error = Error::Usage("the engine has not been attached to a device");

/// Loads a scene's tiles on its own threads, and records its views into the host's frames.
///
/// Views share the engine's tiles. No call reads a file, tessellates or waits for another thread,
/// except the two that say that they block.
pub struct Engine {
    // Dropping the cache first cancels the requests, so the threads end soon.
    cache: Cache,
    pipeline: Pipeline,
    views: BTreeMap<ViewId, View>,
    backend: Option<Backend>,
    program: Program,
    settings: Settings,
    /// A source that could not be opened fails every call that needs tiles.
    broken_source: Option<SourceError>,
    uploaded_bytes: u64,
}

impl Engine {
    /// Checks the scene, and starts opening its sources. No GPU is needed yet.
    pub fn new(scene: Scene, settings: Settings) -> Result<Self, Error> {
        scene.validate()?;
        if !(1..=256).contains(&settings.workers) || settings.upload_bytes_per_frame == 0 {
            return Err(Error::Usage("the settings need 1 to 256 workers, and an upload budget"));
        }
        let program = Program::new(scene);
        let specs = program.sources.iter().map(|(_, spec)| spec.clone()).collect();
        Ok(Self {
            cache: Cache::new(program.sources.len()),
            pipeline: Pipeline::start(specs, settings.workers).map_err(Error::Threads)?,
            views: BTreeMap::new(),
            backend: None,
            program,
            settings,
            broken_source: None,
            uploaded_bytes: 0,
        })
    }

    /// Makes the engine's pipelines on the host's device. Call it once, before the first frame.
    pub fn attach(&mut self, device: HostDevice) -> Result<(), Error> {
        if self.backend.is_some() {
            return Err(Error::Usage("the engine is already attached to a device"));
        }
        self.backend = Some(Backend::new(device)?);
        Ok(())
    }

    /// The scene's own camera, with what it leaves open taken from its data.
    /// Blocks until the sources are open.
    pub fn opening_camera(&mut self, viewport: Viewport) -> Result<Camera, Error> {
        while self.cache.sources.iter().any(Option::is_none) {
            self.wait()?;
        }
        let data = self.cache.sources.iter().flatten().map(|info| info.opening_camera(&viewport));
        // Of a world map and a town, the town is what the scene is about.
        let closest =
            data.reduce(|best, next| if next.zoom > best.zoom + 2.0 { next } else { best });
        Ok(self.program.scene.camera.or(closest.unwrap_or_default()))
    }

    /// Adds a view. Its tiles start loading with its first [`Engine::update`] or frame.
    pub fn add_view(&mut self, viewport: Viewport, camera: Camera) -> Result<ViewId, Error> {
        static MADE: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
        viewport.validate()?;
        camera.validate()?;
        let id = ViewId(MADE.fetch_add(1, std::sync::atomic::Ordering::Relaxed));
        let planner = Planner::new(camera, viewport, self.settings.drape_limits(&viewport));
        self.views.insert(id, View { planner, images: ViewImages::default() });
        Ok(id)
    }

    /// Removes a view. Frames of it that are in flight are not disturbed.
    pub fn remove_view(&mut self, view: ViewId) -> Result<(), Error> {
        self.views.remove(&view).ok_or(NO_SUCH_VIEW)?.planner.close(&mut self.cache);
        Ok(())
    }

    /// Where a view looks.
    pub fn camera(&self, view: ViewId) -> Result<Camera, Error> {
        Ok(self.views.get(&view).ok_or(NO_SUCH_VIEW)?.planner.camera)
    }

    /// Moves a view's camera.
    pub fn set_camera(&mut self, view: ViewId, camera: Camera) -> Result<(), Error> {
        camera.validate()?;
        self.views.get_mut(&view).ok_or(NO_SUCH_VIEW)?.planner.camera = camera;
        Ok(())
    }

    /// A view's size.
    pub fn viewport(&self, view: ViewId) -> Result<Viewport, Error> {
        Ok(self.views.get(&view).ok_or(NO_SUCH_VIEW)?.planner.viewport())
    }

    /// Resizes a view.
    pub fn set_viewport(&mut self, view: ViewId, viewport: Viewport) -> Result<(), Error> {
        viewport.validate()?;
        let limits = self.settings.drape_limits(&viewport);
        self.views.get_mut(&view).ok_or(NO_SUCH_VIEW)?.planner.resize(viewport, limits);
        Ok(())
    }

    /// Does a frame's work on tiles without drawing, and returns whether the view has them all.
    /// Called before [`Engine::attach`], it lets tiles load while Vulkan starts.
    pub fn update(&mut self, view: ViewId) -> Result<bool, Error> {
        self.receive()?;
        let planner = &mut self.views.get_mut(&view).ok_or(NO_SUCH_VIEW)?.planner;
        planner.request(&self.program, &mut self.cache, &mut self.pipeline);
        let is_complete = planner.is_complete();
        self.evict();
        Ok(is_complete)
    }

    /// Blocks until the view has all its tiles, so that its next frame is complete.
    pub fn load(&mut self, view: ViewId) -> Result<(), Error> {
        self.backend.as_ref().ok_or(NOT_ATTACHED)?;
        while !self.update(view)? {
            if !self.cache.has_uploads() {
                self.wait()?;
            }
        }
        Ok(())
    }

    /// Records a view into the host's command buffer and image, with the tiles that are there.
    /// If this fails, nothing has been recorded.
    pub fn record(&mut self, view: ViewId, frame: &Frame) -> Result<FrameReport, Error> {
        let _span = tracing::debug_span!("frame").entered();
        self.backend.as_mut().ok_or(NOT_ATTACHED)?.begin(frame)?;
        let uploaded_bytes = self.receive()?;
        let backend = self.backend.as_mut().ok_or(NOT_ATTACHED)?;
        let View { planner, images } = self.views.get_mut(&view).ok_or(NO_SUCH_VIEW)?;
        let plan = planner.plan(&self.program, &mut self.cache, &mut self.pipeline);
        let drawn =
            backend.record(&plan, images, frame).inspect_err(|_| planner.forget_drapes())?;
        let is_complete = planner.is_complete();
        self.evict();
        Ok(FrameReport { is_complete, uploaded_bytes, drawn })
    }

    /// The totals so far.
    pub fn stats(&self) -> Stats {
        Stats {
            tiles: self.cache.counts,
            cache_bytes: self.cache.bytes(),
            gpu_bytes: self.backend.as_ref().map_or(0, Backend::allocated_bytes),
            uploaded_bytes: self.uploaded_bytes,
        }
    }

    /// Takes what the pipeline has finished, and uploads one frame's budget of it.
    fn receive(&mut self) -> Result<usize, Error> {
        while let Some(event) = self.pipeline.poll() {
            self.take(event);
        }
        self.check_sources()?;
        let Some(backend) = &mut self.backend else { return Ok(0) };
        let budget = self.settings.upload_bytes_per_frame;
        let uploaded = self.cache.upload(budget, |upload| backend.upload(upload))?;
        self.uploaded_bytes += uploaded as u64;
        Ok(uploaded)
    }

    fn wait(&mut self) -> Result<(), Error> {
        self.check_sources()?;
        let ended = || Error::Threads(std::io::ErrorKind::BrokenPipe.into());
        self.take(self.pipeline.wait().ok_or_else(ended)?);
        Ok(())
    }

    fn check_sources(&self) -> Result<(), SourceError> {
        self.broken_source.clone().map_or(Ok(()), Err)
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Opened(source, Ok(info)) => self.cache.sources[source] = Some(info),
            Event::Opened(_, Err(error)) => _ = self.broken_source.get_or_insert(error),
            Event::Finished(key @ TileKey { source, tile }, outcome) => {
                let problem = match &outcome {
                    Outcome::Damaged(cause) => Some(format!("is damaged and was skipped: {cause}")),
                    Outcome::Meshes { dropped_features: count @ 1.., .. } => {
                        Some(format!("has damaged features, which were skipped ({count})"))
                    }
                    _ => None,
                };
                if let (true, Some(problem)) = (self.cache.finish(key, outcome), problem) {
                    let name = &self.program.sources[source].0;
                    tracing::warn!("tile {tile} of source `{name}` {problem}");
                }
            }
        }
    }

    fn evict(&mut self) {
        let backend = &mut self.backend;
        self.cache.evict(self.settings.cache_bytes, |tile| {
            backend.iter_mut().for_each(|gpu| gpu.free(tile))
        });
    }
}
