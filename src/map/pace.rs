//! The engine's clock, and when a view needs a frame.

use std::time::Duration;

use super::{Engine, Error, ViewId};

impl Engine {
    /// Sets the time of the calls and frames that follow, on any clock of the host's. Everything
    /// that moves or fades goes by it. Until the first call, the engine reads the system's.
    pub fn set_time(&mut self, time: Duration) {
        self.time = Some(time);
    }

    /// Has the engine's threads call `wake` when something has come that a view may want to show.
    /// It must only signal the host's thread, which then asks [`Engine::needs_frame`] of each view.
    pub fn set_wake(&mut self, wake: impl Fn() + Send + Sync + 'static) {
        self.pipeline.waker.set(wake);
    }

    /// Sets the least time between a view's frames, for [`Engine::needs_frame`]. At first it is 0.
    pub fn set_frame_interval(&mut self, view: ViewId, interval: Duration) -> Result<(), Error> {
        self.view_mut(view)?.frame_interval = interval;
        Ok(())
    }

    /// Whether a frame of the view would differ from its last, and is due at its rate.
    pub fn needs_frame(&self, view: ViewId) -> Result<bool, Error> {
        Ok(self.next_frame_in(view)? == Some(Duration::ZERO))
    }

    /// How long it is until the view needs a frame. `None` if it needs none until the host changes
    /// something or is woken.
    pub fn next_frame_in(&self, id: ViewId) -> Result<Option<Duration>, Error> {
        let (view, car) = (self.view(id)?, self.car.as_ref());
        let has_news = || view.has_news || self.pipeline.has_events() || self.cache.has_uploads();
        let is_preparing = self.backend.as_ref().is_some_and(|gpu| gpu.is_preparing());
        let differs = view.is_stale
            || view.is_moving()
            || view.rig.is_moving(car)
            || car.zip(view.drawn_at).is_some_and(|(car, then)| car.is_moving(then))
            || self.cache.feeds.have_news()
            || self.next.is_some() && !is_preparing
            || !self.has_everything(id)? && has_news();
        // A display's refreshes jitter, and one that came a moment too early would be missed.
        let interval = view.frame_interval - view.frame_interval / 8;
        let passed = view.drawn_at.and_then(|then| self.time().checked_sub(then));
        let wait = passed.map_or(Duration::ZERO, |passed| interval.saturating_sub(passed));
        Ok((differs && !view.viewport.is_empty()).then_some(wait))
    }

    /// The time that was last set or, until then, the time since the engine was made.
    pub fn time(&self) -> Duration {
        self.time.unwrap_or_else(|| self.started.elapsed())
    }

    /// Notes a change to what all views show.
    pub(super) fn touch(&mut self) {
        self.views.values_mut().for_each(|view| view.is_stale = true);
    }
}
