//! Where the views look, and how they get there.

use std::time::Duration;

use super::view::View;
use super::views::NO_SUCH_VIEW;
use super::{Engine, Error, ViewId};
use crate::geo::{Camera, check_range};
use crate::navigation::{Follow, Overview, Padding, Rig};

impl Engine {
    /// Where a view looks. While it moves by itself, that is as of its last frame.
    pub fn camera(&self, view: ViewId) -> Result<Camera, Error> {
        Ok(self.shown(view)?.planner.aim.camera)
    }

    /// Moves a view's camera at once. Like each of the calls that move it, this ends whatever the
    /// camera was doing, such as following the car.
    pub fn set_camera(&mut self, view: ViewId, camera: Camera) -> Result<(), Error> {
        self.ease_to(view, camera, Duration::ZERO)
    }

    /// Pans, zooms and turns to a camera, over a time that starts with the view's next frame.
    pub fn ease_to(&mut self, view: ViewId, camera: Camera, time: Duration) -> Result<(), Error> {
        camera.validate()?;
        self.direct(view, |rig| rig.ease_to(camera, time))
    }

    /// The same, but zooming out on the way, as far as the distance calls for.
    pub fn fly_to(&mut self, view: ViewId, camera: Camera, time: Duration) -> Result<(), Error> {
        camera.validate()?;
        self.direct(view, |rig| rig.fly_to(camera, time))
    }

    /// Flies to the car, once there is a [position](Engine::set_position), and keeps it at the
    /// view's focal point. The view looks over ridges that would hide the car, and loads the tiles
    /// of the route ahead.
    pub fn follow(&mut self, view: ViewId, follow: Follow, time: Duration) -> Result<(), Error> {
        follow.validate()?;
        self.direct(view, |rig| rig.follow(follow, time))
    }

    /// How a view follows the car, if it does.
    pub fn following(&self, view: ViewId) -> Result<Option<Follow>, Error> {
        Ok(self.view(view)?.rig.following())
    }

    /// Flies to where the whole route shows inside the view's padding, and keeps it so when the
    /// route, the padding or the size changes. It fails if there is no route.
    pub fn overview(
        &mut self,
        view: ViewId,
        overview: Overview,
        time: Duration,
    ) -> Result<(), Error> {
        overview.validate()?;
        let route = self.route().ok_or(Error::Usage("an overview needs a route"))?.clone();
        self.direct(view, |rig| rig.overview(overview, route.track(), time))
    }

    /// Says how much of a view's edges the host's widgets cover. The focal point, where the
    /// camera's centre appears, moves with the area that is left.
    pub fn set_padding(
        &mut self,
        view: ViewId,
        padding: Padding,
        time: Duration,
    ) -> Result<(), Error> {
        padding.validate()?;
        self.direct(view, |rig| rig.set_padding(padding, time))
    }

    /// Moves the focal point within that area, from `[0, 0]` at its top left to `[1, 1]` at its
    /// bottom right. At first it is in the middle.
    pub fn set_focus(
        &mut self,
        view: ViewId,
        focus: [f64; 2],
        time: Duration,
    ) -> Result<(), Error> {
        focus.into_iter().try_for_each(|share| check_range("focus", share, 0.0..=1.0))?;
        self.direct(view, |rig| rig.set_focus(focus, time))
    }

    fn direct(&mut self, view: ViewId, order: impl FnOnce(&mut Rig)) -> Result<(), Error> {
        let view = self.view_mut(view)?;
        order(&mut view.rig);
        view.take_aim();
        Ok(())
    }

    /// Moves the route's cut and a view's camera on to the time of a frame, and takes a step in
    /// loading what lies ahead.
    pub(super) fn steer(&mut self, id: ViewId, now: Duration) -> Result<(), Error> {
        let route = self.route().cloned();
        let (car, track) = (self.car.as_ref(), route.as_ref().map(|route| route.track()));
        if let Some(metres) = car.zip(track).and_then(|(car, track)| car.progress_m(track, now)) {
            self.cache.routes.set_progress(metres);
        }
        let progress_m = self.progress();
        let view = self.views.get_mut(&id).ok_or(NO_SUCH_VIEW)?;
        let (cache, pipeline) = (&mut self.cache, &mut self.pipeline);
        let View { rig, scout, shown, .. } = view;
        let (viewport, is_still) = (shown.planner.viewport, shown.planner.is_still());
        scout.steer((&shown.program, cache, pipeline), |ground| {
            rig.advance((now, is_still), (car, track), &viewport, ground);
        });
        view.take_aim();
        let View { rig, scout, shown, viewport, .. } = view;
        let ahead = (car.zip(track).filter(|_| !viewport.is_empty()))
            .and_then(|(car, track)| rig.lookahead(car, track, progress_m));
        scout.look_ahead(ahead, &shown.planner, (&shown.program, cache, pipeline));
        Ok(())
    }
}
