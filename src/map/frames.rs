//! The host's device, and the frames that are recorded for it.

use super::budget::Budget;
use super::view::{Act, View};
use super::views::NO_SUCH_VIEW;
use super::{Engine, Error, FrameReport, ViewId};
use crate::frame::{DrapeLimits, GlyphAtlas};
use crate::gpu::{Backend, Completed, DrawCounts, Frame, HostDevice, Sitting};
use crate::profiler;

pub(super) const NOT_ATTACHED: Error = Error::Usage("the engine has not been attached to a device");

impl Engine {
    /// Takes the host's device, and blocks while the scene's pipelines are made. Call it before
    /// the first frame.
    pub fn attach(&mut self, device: HostDevice) -> Result<(), Error> {
        if self.backend.is_some() {
            return Err(Error::Usage("the engine is already attached to a device"));
        }
        self.put_in_force(true)?;
        let limits = Budget::gpu_limits(&self.settings);
        let mut backend = Backend::new(device, limits, self.pipeline.waker.clone())?;
        backend.prepare(&self.programs(), true)?;
        self.backend = Some(backend);
        self.share_memory();
        self.touch();
        Ok(())
    }

    /// Destroys all that the engine has made on its device, which must be lost or have finished
    /// its frames. Scenes, views, markers and the route stay. After [`Engine::attach`], tiles load
    /// again, and frames may count from 1.
    pub fn detach(&mut self) {
        self.views.values_mut().for_each(View::drop_images);
        self.cache.forget_uploads();
        self.forget_atlases();
        self.backend = None;
    }

    /// What to give to [`HostDevice::pipeline_cache`] in a later run, so that it starts sooner.
    pub fn pipeline_cache(&self) -> Result<Vec<u8>, Error> {
        Ok(self.backend.as_ref().ok_or(NOT_ATTACHED)?.pipeline_cache()?)
    }

    /// Records a view into the host's command buffer and image, with the tiles that are there.
    /// If this fails, or a side of the view is zero, nothing has been recorded.
    pub fn record(&mut self, view: ViewId, frame: &Frame) -> Result<FrameReport, Error> {
        let _span = tracing::debug_span!("frame").entered();
        let viewport = self.viewport(view)?;
        self.backend.as_mut().ok_or(NOT_ATTACHED)?.begin(frame, viewport.size_in_device_px())?;
        let uploaded_bytes = self.receive()?;
        // Calls that block fail instead, and one message is enough.
        self.cache.feeds.report();
        let drawn =
            if viewport.is_empty() { Ok(DrawCounts::default()) } else { self.draw(view, frame) };
        if drawn.is_err() {
            self.view_mut(view)?.tell(|planner| planner.forget_drapes());
            self.forget_atlases();
        }
        self.tidy();
        profiler::plot! {
            "tile cache bytes": self.stats().cache_bytes,
            "GPU bytes": self.stats().gpu_bytes,
            "uploaded bytes": uploaded_bytes,
        }
        profiler::mark_map_frame();
        let is_complete = viewport.is_empty()
            || self.has_everything(view)? && !self.view(view)?.is_moving() && self.next.is_none();
        Ok(FrameReport { is_complete, uploaded_bytes, drawn: drawn? })
    }

    /// Frees what frames up to this one were using. [`Engine::record`] does so too, so this is
    /// for when no frame follows soon.
    pub fn collect(&mut self, completed: Completed) {
        self.backend.iter_mut().for_each(|gpu| gpu.collect(Some(completed)));
    }

    fn draw(&mut self, id: ViewId, frame: &Frame) -> Result<DrawCounts, Error> {
        let now = self.time();
        self.steer(id, now)?;
        let view = self.views.get_mut(&id).ok_or(NO_SUCH_VIEW)?;
        let backend = self.backend.as_mut().ok_or(NOT_ATTACHED)?;
        view.advance(now, &mut self.cache, &mut self.pipeline);
        (view.is_stale, view.has_news, view.drawn_at) = (false, false, Some(now));
        let limits = self.budget.drape_limits(view, backend.memory_bytes());
        let coming = view.change.as_mut().filter(|change| change.has_tiles(&view.shown));
        let (share, is_hidden) =
            coming.as_ref().map_or((0.0, false), |it| (it.share(), it.is_hidden()));
        let limits = [limits[0], DrapeLimits { is_hidden, ..limits[1] }];
        let acts = [&mut view.shown].into_iter().chain(coming.map(|change| &mut change.act));
        let mut sittings = Vec::new();
        for (Act { program, planner, drapes }, limits) in acts.zip(limits) {
            planner.set_limits(limits);
            planner.puck = self.car.as_ref().map(|car| car.pose(now));
            let shared = (&mut self.glyphs, &mut self.markers);
            let plan = planner.plan(program, &mut self.cache, &mut self.pipeline, shared, now);
            sittings.push(Sitting { plan, program: program.id, drapes });
        }
        Ok(backend.record(&mut sittings, share, &mut view.images, frame)?)
    }

    /// Has every glyph and image uploaded anew.
    fn forget_atlases(&mut self) {
        self.glyphs = GlyphAtlas::default();
        self.markers.forget_uploads();
    }
}
