//! The engine's route, and the progress along it.

use super::{Engine, Error};
use crate::scene::{Route, TrafficSpan};

impl Engine {
    /// Shows a route in all views, or with `None` takes it away. It stays through changes of scene
    /// and of theme, which say how it looks.
    ///
    /// This takes the same time however long the route is. The one before shows until the new one
    /// can be drawn whole, and until then no frame is complete. The progress stays as it is, so set
    /// that too if the new route starts somewhere else.
    ///
    /// ```
    /// use hairpin::{Congestion, LonLat, Route, TrafficSpan};
    ///
    /// # let mut engine = hairpin::Engine::new(hairpin::Scene::demo()?, Default::default())?;
    /// engine.set_route(Route::new([LonLat::new(6.87, 45.92), LonLat::new(6.93, 45.98)])?)?;
    /// engine.set_progress(1250.0)?;
    /// engine.set_traffic([TrafficSpan { metres: 2000.0..2600.0, congestion: Congestion::Slow }])?;
    /// engine.set_route(None)?;
    /// # Ok::<(), hairpin::Error>(())
    /// ```
    pub fn set_route(&mut self, route: impl Into<Option<Route>>) -> Result<(), Error> {
        let route = route.into();
        if route.is_some() {
            self.prepare_to_guide()?;
        }
        self.cache.routes.set(route);
        self.touch();
        Ok(())
    }

    /// The route that was last set.
    pub fn route(&self) -> Option<&Route> {
        self.cache.routes.route()
    }

    /// Replaces the route's traffic, as [`Route::with_traffic`] and [`Engine::set_route`] would.
    pub fn set_traffic(
        &mut self,
        spans: impl IntoIterator<Item = TrafficSpan>,
    ) -> Result<(), Error> {
        let route = self.route().ok_or(Error::Usage("there is no route to put traffic on"))?;
        self.set_route(route.clone().with_traffic(spans)?)
    }

    /// Says how many ground metres of the route have been travelled. The next frame shows that,
    /// and builds and uploads nothing for it. Beyond the route's ends, it counts as being at them.
    pub fn set_progress(&mut self, metres: f64) -> Result<(), Error> {
        if !metres.is_finite() {
            return Err(Error::Usage("the progress must be a finite number of metres"));
        }
        if metres != self.progress() {
            self.cache.routes.set_progress(metres);
            self.touch();
        }
        Ok(())
    }

    /// The progress that was last set, or that the car had in the last frame. At first it is 0.
    pub fn progress(&self) -> f64 {
        self.cache.routes.progress_m()
    }

    /// Has the pipelines of the route and the puck made, the first time that either is to show.
    pub(super) fn prepare_to_guide(&mut self) -> Result<(), Error> {
        if !std::mem::replace(&mut self.guides, true) {
            self.edit_scene(|_| {}).inspect_err(|_| self.guides = false)?;
        }
        Ok(())
    }
}
