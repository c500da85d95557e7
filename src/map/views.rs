//! The engine's views: their sizes and cameras, and what they show where.

use std::sync::atomic::{AtomicU64, Ordering};

use super::view::{Act, View};
use super::{Engine, Error};
use crate::frame::{Landscape, PlacedLabel};
use crate::geo::{Camera, LonLat, Rect, Viewport};

/// Names a view of the engine that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ViewId(u64);

pub(super) const NO_SUCH_VIEW: Error =
    Error::Usage("the view has been removed, or is another engine's");

impl Engine {
    /// Adds a view. Its tiles start loading with its first [`Engine::update`] or frame.
    pub fn add_view(&mut self, viewport: Viewport, camera: Camera) -> Result<ViewId, Error> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        viewport.validate()?;
        camera.validate()?;
        let id = ViewId(MADE.fetch_add(1, Ordering::Relaxed));
        self.views.insert(id, View::new(self.repertoire.main().clone(), camera, viewport));
        self.share_memory();
        Ok(id)
    }

    /// Removes a view. Frames of it that are in flight are not disturbed.
    pub fn remove_view(&mut self, view: ViewId) -> Result<(), Error> {
        let mut view = self.views.remove(&view).ok_or(NO_SUCH_VIEW)?;
        view.acts_mut().for_each(|act| act.planner.release(&mut self.cache));
        view.scout.release(&mut self.cache);
        self.cache.ease();
        self.tidy();
        Ok(())
    }

    /// A view's size.
    pub fn viewport(&self, view: ViewId) -> Result<Viewport, Error> {
        Ok(self.view(view)?.viewport)
    }

    /// Resizes a view. While a side is zero, it draws nothing and holds no tiles and no images.
    pub fn set_viewport(&mut self, view: ViewId, viewport: Viewport) -> Result<(), Error> {
        viewport.validate()?;
        let view = self.views.get_mut(&view).ok_or(NO_SUCH_VIEW)?;
        if view.viewport != viewport {
            view.resize(viewport, &mut self.cache);
            if viewport.is_empty() { self.tidy() } else { self.share_memory() }
        }
        Ok(())
    }

    /// The true height in metres of the surface that a view draws, whatever the altitude scale.
    /// `None` where no elevation is loaded, as when the terrain is off.
    pub fn ground_height(&self, view: ViewId, position: LonLat) -> Result<Option<f64>, Error> {
        Ok(self.landscape(view)?.ground_height_m(position))
    }

    /// Where a point of the ground is in a view, in logical pixels from the top left. It may be
    /// outside the view or behind a ridge. `None` if it is behind the camera.
    pub fn ground_to_screen(
        &self,
        view: ViewId,
        position: LonLat,
    ) -> Result<Option<[f64; 2]>, Error> {
        let center = self.camera(view)?.center;
        Ok(self.landscape(view)?.ground_to_screen(position, center).map(Into::into))
    }

    /// The ground that a view shows at a point in logical pixels. `None` for the sky.
    pub fn screen_to_ground(&self, view: ViewId, px: [f64; 2]) -> Result<Option<LonLat>, Error> {
        Ok(self.landscape(view)?.screen_to_ground(px.into()))
    }

    /// Keeps a view's labels out of the places of the host's own widgets. Each is a left, top,
    /// right and bottom in logical pixels, and together they replace those given before.
    pub fn keep_clear(&mut self, view: ViewId, boxes: &[[f32; 4]]) -> Result<(), Error> {
        let boxes = boxes.iter().map(|&[left, top, right, bottom]| {
            Rect::around(&[[left, top].into(), [right, bottom].into()])
        });
        self.view_mut(view)?.tell(|planner| planner.keep_clear(boxes.clone().collect()));
        Ok(())
    }

    /// The labels that were on in a view's last frame. Those that are fading out are not.
    pub fn labels(&self, view: ViewId) -> Result<Vec<PlacedLabel>, Error> {
        self.shown(view).map(|act| act.planner.labels(&act.program))
    }

    pub(super) fn view(&self, view: ViewId) -> Result<&View, Error> {
        self.views.get(&view).ok_or(NO_SUCH_VIEW)
    }

    pub(super) fn view_mut(&mut self, view: ViewId) -> Result<&mut View, Error> {
        self.views.get_mut(&view).ok_or(NO_SUCH_VIEW)
    }

    pub(super) fn shown(&self, view: ViewId) -> Result<&Act, Error> {
        Ok(&self.view(view)?.shown)
    }

    pub(super) fn landscape(&self, view: ViewId) -> Result<Landscape<'_>, Error> {
        self.shown(view).map(|act| act.planner.landscape(&act.program, &self.cache))
    }
}
