//! The car's position.

use super::{Engine, Error};
use crate::geo::Pose;
use crate::navigation::{Fix, Motion};

impl Engine {
    /// Says where the car is. The puck shows in all views from the first fix on.
    ///
    /// One fix a second is enough for smooth motion. The puck carries on from each fix for at most
    /// three seconds, and goes over to the next without a jump, unless that is far away. A fix
    /// that is no newer than the last is ignored, and so is the noise of a car that stands.
    ///
    /// A fix with progress also moves the route's cut in each frame, until the next fix or another
    /// route, and in place of [`Engine::set_progress`].
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// use hairpin::{Fix, LonLat};
    ///
    /// # let mut engine = hairpin::Engine::new(hairpin::Scene::new(), Default::default())?;
    /// let fix = Fix::new(Duration::from_secs(10), LonLat::new(6.87, 45.92), 14.0);
    /// engine.set_time(fix.time);
    /// engine.set_position(Fix { heading: Some(90.0), ..fix })?;
    /// engine.set_time(Duration::from_millis(10_500));
    /// assert!(engine.position().is_some_and(|puck| puck.position.lon > 6.87));
    /// # Ok::<(), hairpin::Error>(())
    /// ```
    pub fn set_position(&mut self, fix: Fix) -> Result<(), Error> {
        fix.validate()?;
        self.prepare_to_guide()?;
        let (now, track) = (self.time(), self.route().map(|route| route.track().clone()));
        if let Some(car) = &mut self.car {
            if !car.take(&fix, track.as_ref(), now) {
                return Ok(());
            }
        } else {
            self.car = Some(Motion::new(&fix, track.as_ref(), now));
        }
        self.touch();
        Ok(())
    }

    /// Hides the puck until the next fix. Views that follow the car wait where they are.
    pub fn clear_position(&mut self) {
        if self.car.take().is_some() {
            self.touch();
        }
    }

    /// Where the puck is at the engine's time.
    pub fn position(&self) -> Option<Pose> {
        self.car.as_ref().map(|car| car.pose(self.time()))
    }
}
