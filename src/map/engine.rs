//! The engine, and its views.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::{Error, FrameReport, Settings, Stats};
use crate::frame::{Cache, GlyphAtlas, Markers, PlacedLabel, Planner, Program};
use crate::geo::{Camera, LonLat, Rect, Viewport};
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
/// except those that say that they block.
pub struct Engine {
    // Dropping these two first cancels the requests, so the threads end soon.
    pub(super) cache: Cache,
    pub(super) markers: Markers,
    pub(super) pipeline: Pipeline,
    views: BTreeMap<ViewId, View>,
    backend: Option<Backend>,
    pub(super) program: Program,
    /// A newer program, whose pipelines are still being made.
    next_program: Option<Program>,
    pub(super) settings: Settings,
    uploaded_bytes: u64,
    glyphs: GlyphAtlas,
    /// The time on the host's clock, once it has given one.
    time: Option<Duration>,
    started: Instant,
    /// Since when a call that blocks has seen nothing but failures.
    stalled_since: Option<Instant>,
}

impl Engine {
    /// Checks the scene, and starts opening its sources. No GPU is needed yet.
    pub fn new(scene: Scene, settings: Settings) -> Result<Self, Error> {
        settings.validate()?;
        let mut engine = Self {
            cache: Cache::new(settings.network.clone()),
            pipeline: Pipeline::start(settings.workers).map_err(Error::Threads)?,
            views: BTreeMap::new(),
            backend: None,
            program: Program::default(),
            next_program: None,
            settings,
            uploaded_bytes: 0,
            glyphs: GlyphAtlas::default(),
            markers: Markers::default(),
            time: None,
            started: Instant::now(),
            stalled_since: None,
        };
        engine.set_scene(scene).map(|()| engine)
    }

    /// Takes the host's device, and blocks while the scene's pipelines are made. Call it once,
    /// before the first frame.
    pub fn attach(&mut self, device: HostDevice) -> Result<(), Error> {
        if self.backend.is_some() {
            return Err(Error::Usage("the engine is already attached to a device"));
        }
        let mut backend = Backend::new(device)?;
        backend.take(&self.program, true)?;
        self.backend = Some(backend);
        Ok(())
    }

    /// The scene, as it was last set.
    pub fn scene(&self) -> &Scene {
        &self.newest_program().scene
    }

    /// Replaces the scene. If it has a mistake, the old one stays.
    ///
    /// Only what differs is done anew. Colours, dynamic widths, visibility, fog, light and the
    /// terrain's settings build and upload no geometry. After other changes, the old tiles show
    /// until the new ones are ready. A local source that cannot be opened fails the next frames,
    /// unless only hidden renderers read it.
    pub fn set_scene(&mut self, scene: Scene) -> Result<(), Error> {
        self.next_program =
            Some(Program::new(scene, self.newest_program(), !self.markers.is_empty())?);
        self.switch_program(false)
    }

    /// Changes the scene, as [`Engine::set_scene`] does.
    ///
    /// ```
    /// # let mut engine = hairpin::Engine::new(hairpin::Scene::demo()?, Default::default())?;
    /// engine.edit_scene(|scene| {
    ///     if let Some(buildings) = scene.renderer_mut("buildings") {
    ///         buildings.visible = false;
    ///     }
    /// })?;
    /// # Ok::<(), hairpin::Error>(())
    /// ```
    pub fn edit_scene(&mut self, edit: impl FnOnce(&mut Scene)) -> Result<(), Error> {
        let mut scene = self.scene().clone();
        edit(&mut scene);
        self.set_scene(scene)
    }

    /// The scene's own camera, with what it leaves open taken from its data.
    /// Blocks until the sources are open. A server that is out of reach fails it as it fails
    /// [`Engine::load`], unless the scene has its own centre and zoom.
    pub fn opening_camera(&mut self, viewport: Viewport) -> Result<Camera, Error> {
        self.switch_program(true)?;
        let own = self.program.scene.camera;
        let needs_data = own.center.is_none() || own.zoom.is_none();
        self.stalled_since = None;
        while self.cache.feeds.is_any_due() || needs_data && !self.cache.feeds.are_settled() {
            self.wait()?;
        }
        self.cache.feeds.check()?;
        let data = self.cache.feeds.infos().map(|info| info.opening_camera(&viewport));
        // Of a world map and a town, the town is what the scene is about.
        let closest =
            data.reduce(|best, next| if next.zoom > best.zoom + 2.0 { next } else { best });
        Ok(own.or(closest.unwrap_or_default()))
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
        Ok(self.planner(view)?.camera)
    }

    /// Moves a view's camera.
    pub fn set_camera(&mut self, view: ViewId, camera: Camera) -> Result<(), Error> {
        camera.validate()?;
        self.views.get_mut(&view).ok_or(NO_SUCH_VIEW)?.planner.camera = camera;
        Ok(())
    }

    /// A view's size.
    pub fn viewport(&self, view: ViewId) -> Result<Viewport, Error> {
        Ok(self.planner(view)?.viewport())
    }

    /// Resizes a view.
    pub fn set_viewport(&mut self, view: ViewId, viewport: Viewport) -> Result<(), Error> {
        viewport.validate()?;
        let limits = self.settings.drape_limits(&viewport);
        self.views.get_mut(&view).ok_or(NO_SUCH_VIEW)?.planner.resize(viewport, limits);
        Ok(())
    }

    /// Does a frame's work on tiles without drawing, and returns whether the view has them all,
    /// and the markers their words.
    /// Called before [`Engine::attach`], it lets tiles load while Vulkan starts. The GPU memory
    /// of evicted tiles is only freed by [`Engine::record`], which learns what has completed.
    pub fn update(&mut self, view: ViewId) -> Result<bool, Error> {
        self.receive()?;
        let planner = &mut self.views.get_mut(&view).ok_or(NO_SUCH_VIEW)?.planner;
        planner.request(&self.program, &mut self.cache, &mut self.pipeline);
        let has_all = planner.has_all_tiles() && self.markers.are_ready();
        self.evict();
        Ok(has_all)
    }

    /// Blocks until the view has all its tiles. Its next frame is then the settled picture, with
    /// no morphing or fading, and however many drapes that takes.
    ///
    /// It fails if a server stays out of reach for longer than the network's patience. The engine
    /// goes on trying, and frames can still be drawn.
    pub fn load(&mut self, view: ViewId) -> Result<(), Error> {
        self.backend.as_ref().ok_or(NOT_ATTACHED)?;
        self.switch_program(true)?;
        self.views.get_mut(&view).ok_or(NO_SUCH_VIEW)?.planner.settle();
        self.stalled_since = None;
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
        let size_px = self.viewport(view)?.size_in_device_px();
        self.backend.as_mut().ok_or(NOT_ATTACHED)?.begin(frame, size_px)?;
        let uploaded_bytes = self.receive()?;
        let backend = self.backend.as_mut().ok_or(NOT_ATTACHED)?;
        let View { planner, images } = self.views.get_mut(&view).ok_or(NO_SUCH_VIEW)?;
        let now = self.time.unwrap_or_else(|| self.started.elapsed());
        let plan = planner.plan(
            &self.program,
            &mut self.cache,
            &mut self.pipeline,
            (&mut self.glyphs, &mut self.markers),
            now,
        );
        let drawn = backend.record(&plan, images, frame).inspect_err(|_| {
            planner.forget_drapes();
            self.glyphs = GlyphAtlas::default();
            self.markers.forget_uploads();
        })?;
        let is_complete =
            planner.is_settled() && self.next_program.is_none() && self.markers.are_ready();
        self.evict();
        Ok(FrameReport { is_complete, uploaded_bytes, drawn })
    }

    /// The true height in metres of the surface that a view draws, whatever the altitude scale.
    /// `None` where no elevation is loaded, as when the terrain is off.
    pub fn ground_height(&self, view: ViewId, position: LonLat) -> Result<Option<f64>, Error> {
        Ok(self.planner(view)?.landscape(&self.program, &self.cache).ground_height_m(position))
    }

    /// Where a point of the ground is in a view, in logical pixels from the top left. It may be
    /// outside the view or behind a ridge. `None` if it is behind the camera.
    pub fn ground_to_screen(
        &self,
        view: ViewId,
        position: LonLat,
    ) -> Result<Option<[f64; 2]>, Error> {
        let planner = self.planner(view)?;
        Ok(planner
            .landscape(&self.program, &self.cache)
            .ground_to_screen(position, planner.camera.center)
            .map(Into::into))
    }

    /// The ground that a view shows at a point in logical pixels. `None` for the sky.
    pub fn screen_to_ground(&self, view: ViewId, px: [f64; 2]) -> Result<Option<LonLat>, Error> {
        Ok(self.planner(view)?.landscape(&self.program, &self.cache).screen_to_ground(px.into()))
    }

    /// Sets the time of the frames that follow, on any clock of the host's. Labels fade by it.
    /// Until the first call, the engine reads the system's.
    pub fn set_time(&mut self, time: Duration) {
        self.time = Some(time);
    }

    /// Keeps a view's labels out of the places of the host's own widgets. Each is a left, top,
    /// right and bottom in logical pixels, and together they replace those given before.
    pub fn keep_clear(&mut self, view: ViewId, boxes: &[[f32; 4]]) -> Result<(), Error> {
        let boxes = boxes.iter().map(|&[left, top, right, bottom]| {
            Rect::around(&[[left, top].into(), [right, bottom].into()])
        });
        self.views.get_mut(&view).ok_or(NO_SUCH_VIEW)?.planner.keep_clear(boxes.collect());
        Ok(())
    }

    /// The labels that were on in a view's last frame. Those that are fading out are not.
    pub fn labels(&self, view: ViewId) -> Result<Vec<PlacedLabel>, Error> {
        Ok(self.planner(view)?.labels(&self.program))
    }

    /// Why something that a view needs cannot be had just now, as when the network is gone.
    pub fn outage(&self) -> Option<SourceError> {
        self.cache.longest_delay().map(|delay| delay.error)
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

    pub(super) fn newest_program(&self) -> &Program {
        self.next_program.as_ref().unwrap_or(&self.program)
    }

    pub(super) fn planner(&self, view: ViewId) -> Result<&Planner, Error> {
        Ok(&self.views.get(&view).ok_or(NO_SUCH_VIEW)?.planner)
    }

    /// Puts the newest scene in force, if its pipelines are ready or once they are.
    fn switch_program(&mut self, blocks: bool) -> Result<(), Error> {
        let Some(next) = self.next_program.take() else { return Ok(()) };
        if self.backend.as_mut().map_or(Ok(true), |backend| backend.take(&next, blocks))? {
            self.cache.follow(&next, &self.pipeline);
            self.cache.feeds.mark_needed(&next.scene);
            self.markers.follow(&next);
            self.program = next;
        } else {
            self.next_program = Some(next);
        }
        Ok(())
    }

    /// Takes what the pipeline has finished, and uploads one frame's budget of it.
    fn receive(&mut self) -> Result<usize, Error> {
        self.switch_program(false)?;
        while let Some(event) = self.pipeline.poll() {
            self.take(event);
        }
        self.markers.request(&self.pipeline);
        self.cache.feeds.check()?;
        let Some(backend) = &mut self.backend else { return Ok(0) };
        let budget = self.settings.upload_bytes_per_frame;
        let uploaded = self.cache.upload(budget, |upload| backend.upload(upload))?;
        self.uploaded_bytes += uploaded as u64;
        Ok(uploaded)
    }

    fn wait(&mut self) -> Result<(), Error> {
        if let Some(delay) = self.cache.longest_delay() {
            let since = *self.stalled_since.get_or_insert_with(Instant::now);
            delay.check(since, self.settings.network.settings().patience)?;
        }
        let ended = || Error::Threads(std::io::ErrorKind::BrokenPipe.into());
        self.take(self.pipeline.wait().ok_or_else(ended)?);
        Ok(())
    }

    fn take(&mut self, event: Event) {
        self.stalled_since.take_if(|_| !matches!(event, Event::Delayed));
        match event {
            Event::Delayed => {}
            Event::Shaped(number, texts) => self.markers.shaped(number, texts),
            Event::Opened(number, outcome) => self.cache.opened(number, outcome, &self.pipeline),
            Event::Finished(key @ TileKey { source, tile }, version, outcome) => {
                let problem = match &outcome {
                    Outcome::Damaged(cause) => Some(format!("is damaged and was skipped: {cause}")),
                    Outcome::Meshes { dropped_features: count @ 1.., .. } => {
                        Some(format!("has damaged features, which were skipped ({count})"))
                    }
                    _ => None,
                };
                if let (true, Some(problem)) = (self.cache.finish(key, version, outcome), problem) {
                    let name = self.cache.feeds.name(source);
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
