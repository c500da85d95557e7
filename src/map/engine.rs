//! The engine, and how tiles get from its threads to the GPU.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::budget::Budget;
use super::damage::DamageLog;
use super::frames::NOT_ATTACHED;
use super::view::View;
use super::views::NO_SUCH_VIEW;
use super::{Error, Settings, Stats, ViewId};
use crate::frame::{Cache, GlyphAtlas, Markers, Repertoire, Succession};
use crate::geo::{Camera, Viewport};
use crate::gpu::Backend;
use crate::navigation::{Motion, Overview};
use crate::pipeline::{Event, Pipeline, TileKey};
use crate::scene::Scene;
use crate::source::SourceError;

/// Loads a scene's tiles on its own threads, and records its views into the host's frames.
///
/// Views share the engine's tiles. No call reads a file, tessellates or waits for another thread,
/// except those that say that they block.
pub struct Engine {
    // Dropping these two first cancels the requests, so the threads end soon.
    pub(super) cache: Cache,
    pub(super) markers: Markers,
    pub(super) pipeline: Pipeline,
    pub(super) views: BTreeMap<ViewId, View>,
    pub(super) backend: Option<Backend>,
    pub(super) repertoire: Repertoire,
    /// A newer scene, whose pipelines are still being made.
    pub(super) next: Option<(Repertoire, Succession)>,
    /// Whether a view may still show an earlier scene.
    pub(super) has_old_programs: bool,
    pub(super) settings: Settings,
    pub(super) budget: Budget,
    pub(super) glyphs: GlyphAtlas,
    /// Whether there has been a route or a puck.
    pub(super) guides: bool,
    /// The car, once the host has given a position.
    pub(super) car: Option<Motion>,
    /// The time on the host's clock, once it has given one.
    pub(super) time: Option<Duration>,
    pub(super) started: Instant,
    damage: DamageLog,
    uploaded_bytes: u64,
    /// Whether the last upload found no room until frames in flight have completed.
    awaits_frames: bool,
    /// Since when a call that blocks has seen nothing but failures.
    stalled_since: Option<Instant>,
}

impl Engine {
    /// Checks the scene, and starts opening its sources. No GPU is needed yet.
    pub fn new(scene: Scene, settings: Settings) -> Result<Self, Error> {
        settings.validate()?;
        settings.network.keep_at_most(Budget::kept_elevation_bytes(&settings));
        let pipeline = Pipeline::start(settings.workers, Budget::finished_bytes(&settings));
        let mut engine = Self {
            cache: Cache::new(settings.network.clone(), settings.lod_bias),
            markers: Markers::default(),
            pipeline: pipeline.map_err(Error::Threads)?,
            views: BTreeMap::new(),
            backend: None,
            repertoire: Repertoire::default(),
            next: None,
            has_old_programs: false,
            settings,
            budget: Budget::default(),
            glyphs: GlyphAtlas::default(),
            guides: false,
            car: None,
            time: None,
            started: Instant::now(),
            damage: DamageLog::default(),
            uploaded_bytes: 0,
            awaits_frames: false,
            stalled_since: None,
        };
        engine.set_scene(scene).map(|()| engine)
    }

    /// The scene's own camera, with what it leaves open taken from the route or else from its data.
    /// Blocks until the sources are open. A server that is out of reach fails it as it fails
    /// [`Engine::load`], unless the scene has its own centre and zoom.
    pub fn opening_camera(&mut self, viewport: Viewport) -> Result<Camera, Error> {
        self.put_in_force(true)?;
        let (own, viewport) = (self.scene().camera, viewport.at_least_a_pixel());
        let on_route = self.route().map(|route| Overview::opening(route.track(), &viewport));
        let needs_data = on_route.is_none() && (own.center.is_none() || own.zoom.is_none());
        self.stalled_since = None;
        while self.cache.feeds.is_any_due() || self.cache.feeds.have_news() {
            self.take_next()?;
        }
        while needs_data && !self.cache.feeds.are_settled() {
            self.wait()?;
        }
        self.check_sources()?;
        let data = self.cache.feeds.infos().map(|info| info.opening_camera(&viewport));
        // Of a world map and a town, the town is what the scene is about.
        let closest =
            data.reduce(|best, next| if next.zoom > best.zoom + 2.0 { next } else { best });
        Ok(own.or(on_route.or(closest).unwrap_or_default()))
    }

    /// Does a frame's work on tiles without drawing, and returns whether the view has them all,
    /// and the markers their words. Called before [`Engine::attach`], it lets tiles load while
    /// Vulkan starts.
    pub fn update(&mut self, id: ViewId) -> Result<bool, Error> {
        self.receive()?;
        self.steer(id, self.time())?;
        let view = self.views.get_mut(&id).ok_or(NO_SUCH_VIEW)?;
        view.is_stale |= view.has_news && !view.has_all_tiles();
        view.request(&mut self.cache, &mut self.pipeline);
        self.tidy();
        self.has_everything(id)
    }

    /// Blocks until the view has all its tiles. Its next frame is then the settled picture, with
    /// no morphing or fading, and however many drapes that takes. Under a tight GPU cap, it returns
    /// early if frames in flight hold the memory that it needs.
    ///
    /// It fails if a local source cannot be opened, or a server stays out of reach for longer than
    /// the network's patience. The engine goes on trying, and frames can still be drawn.
    pub fn load(&mut self, id: ViewId) -> Result<(), Error> {
        self.backend.as_ref().ok_or(NOT_ATTACHED)?;
        self.put_in_force(true)?;
        let view = self.views.get_mut(&id).ok_or(NO_SUCH_VIEW)?;
        view.finish_change(&mut self.cache);
        let limits = self.budget.drape_share(&view.viewport);
        view.tell(|planner| {
            planner.set_limits(limits);
            planner.settle();
        });
        self.load_tiles(id)
    }

    /// Blocks as [`Engine::load`] does, but leaves what is fading or morphing to go on, as the
    /// frames of a film need.
    pub fn load_tiles(&mut self, id: ViewId) -> Result<(), Error> {
        self.backend.as_ref().ok_or(NOT_ATTACHED)?;
        self.put_in_force(true)?;
        self.stalled_since = None;
        while !self.update(id)? && !self.awaits_frames {
            self.check_sources()?;
            if !self.cache.has_uploads() {
                self.wait()?;
            }
        }
        Ok(())
    }

    /// Gives back the tiles that no view needs, and the views' images, which their next frames make
    /// anew. GPU memory goes once the frames in flight have completed: see [`Engine::collect`].
    pub fn trim(&mut self) {
        self.views.values_mut().for_each(|view| view.scout.release(&mut self.cache));
        self.cache.trim();
        self.views.values_mut().for_each(View::drop_images);
        self.evict();
    }

    /// Why something that a view needs cannot be had just now, as when the network or an archive
    /// is gone.
    pub fn outage(&self) -> Option<SourceError> {
        let delay = || self.cache.longest_delay().map(|delay| delay.error);
        self.cache.feeds.failure().cloned().or_else(delay)
    }

    /// The totals so far.
    pub fn stats(&self) -> Stats {
        Stats {
            tiles: self.cache.counts,
            cache_bytes: self.cache.bytes(),
            gpu_bytes: self.backend.as_ref().map_or(0, Backend::memory_bytes),
            uploaded_bytes: self.uploaded_bytes,
            coarsening: self.cache.coarsening() as u32,
        }
    }

    /// Whether nothing that the view shows is still on its way.
    pub(super) fn has_everything(&self, view: ViewId) -> Result<bool, Error> {
        Ok(self.view(view)?.has_all_tiles() && self.markers.are_ready())
    }

    /// Takes what the pipeline has finished, and uploads one frame's budget of it.
    pub(super) fn receive(&mut self) -> Result<usize, Error> {
        let _span = tracing::debug_span!("upload").entered();
        self.put_in_force(false)?;
        while let Some(event) = self.pipeline.poll() {
            self.take(event);
        }
        self.markers.request(&self.pipeline);
        self.cache.feeds.doubt();
        let Some(backend) = &mut self.backend else { return Ok(0) };
        let budget = self.settings.upload_bytes_per_frame;
        let has_route_news = self.cache.routes.has_uploads();
        let of_route = self.cache.routes.upload(budget, |upload| backend.upload_route(upload))?;
        // Coarser tiles must get in before the finer ones that stand in for them can go.
        let is_urgent = self.cache.coarsening() > 0;
        let (of_tiles, had_room) =
            self.cache.upload(budget - of_route, |it| backend.upload(it, is_urgent))?;
        let (uploaded, has_news) =
            (of_route + of_tiles, has_route_news || of_tiles > 0 || !had_room);
        self.awaits_frames = !had_room && backend.awaits_frames();
        self.uploaded_bytes += uploaded as u64;
        self.views.values_mut().for_each(|view| view.has_news |= has_news);
        if !had_room && !self.awaits_frames {
            self.regulate(Cache::make_room);
        }
        Ok(uploaded)
    }

    /// Keeps to the memory caps, once a view has said which tiles it wants.
    pub(super) fn tidy(&mut self) {
        self.drop_old_programs();
        self.share_memory();
        self.regulate(Cache::weigh);
    }

    pub(super) fn share_memory(&mut self) {
        let (scene, backend) = (&self.repertoire, self.backend.as_ref());
        self.budget = Budget::new(&self.settings, scene, self.views.values(), backend);
        self.cache.allowance = self.budget.tiles.beside(self.cache.routes.weight());
        for view in self.views.values_mut().filter(|view| !view.shown.planner.has_drawn()) {
            view.shown.planner.set_limits(self.budget.drape_share(&view.viewport));
        }
    }

    /// Does what may make the map coarser or finer. All views follow at once, whatever their rates.
    fn regulate(&mut self, step: fn(&mut Cache)) {
        let before = self.cache.coarsening();
        step(&mut self.cache);
        if self.cache.coarsening() != before {
            let views = self.views.values_mut();
            views.for_each(|view| view.request(&mut self.cache, &mut self.pipeline));
            self.touch();
        }
        self.evict();
    }

    fn evict(&mut self) {
        self.cache.evict(|tile| self.backend.iter_mut().for_each(|gpu| gpu.free(tile)));
        self.backend.iter_mut().for_each(|gpu| gpu.collect(None));
    }

    fn check_sources(&self) -> Result<(), SourceError> {
        self.cache.feeds.failure().cloned().map_or(Ok(()), Err)
    }

    fn wait(&mut self) -> Result<(), Error> {
        if let Some(delay) = self.cache.longest_delay() {
            let since = *self.stalled_since.get_or_insert_with(Instant::now);
            delay.check(since, self.settings.network.settings().patience)?;
        }
        self.take_next()
    }

    /// Blocks until the next event, however long servers have been out of reach.
    fn take_next(&mut self) -> Result<(), Error> {
        let ended = || Error::Threads(std::io::ErrorKind::BrokenPipe.into());
        self.take(self.pipeline.wait().ok_or_else(ended)?);
        Ok(())
    }

    fn take(&mut self, event: Event) {
        self.stalled_since.take_if(|_| !matches!(event, Event::Delayed));
        self.views.values_mut().for_each(|view| view.has_news = true);
        match event {
            Event::Delayed => {}
            Event::Lost(what) => {
                self.cache.counts.damaged += 1;
                tracing::warn!("{what} was skipped: making it panicked");
            }
            Event::Shaped(number, texts) => {
                self.markers.shaped(number, texts);
                self.touch();
            }
            Event::Routed(number, tiles) => self.cache.routes.finish(number, tiles),
            Event::Opened(number, outcome) => {
                if self.cache.feeds.have_news() {
                    self.touch();
                }
                self.cache.opened(number, outcome, &self.pipeline);
            }
            Event::Finished(key @ TileKey { source, tile }, version, outcome, claim) => {
                let problem = DamageLog::problem(&outcome);
                if let (true, Some(problem)) =
                    (self.cache.finish(key, version, outcome, claim), problem)
                {
                    self.damage.warn(self.cache.feeds.name(source), tile, &problem);
                }
            }
        }
    }
}
