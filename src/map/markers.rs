//! The engine's markers.

use super::{Engine, Error};
use crate::frame::MarkerId;
use crate::geo::LonLat;
use crate::scene::{Marker, MarkerImage, SceneError};

const NO_SUCH_MARKER: Error = Error::Usage("the marker has been removed, or is another engine's");

impl Engine {
    /// Adds a marker to all views. It stays through changes of scene, until it is removed.
    ///
    /// This takes the same time however many there are, and rebuilds no tile. Its words show once
    /// they have been shaped on another thread, and until then no frame is complete.
    ///
    /// ```
    /// use hairpin::{LonLat, Marker};
    ///
    /// # let mut engine = hairpin::Engine::new(hairpin::Scene::demo()?, Default::default())?;
    /// let car = engine.add_marker(Marker::new(LonLat::new(6.87, 45.92)).text("My car"))?;
    /// engine.move_marker(car, LonLat::new(6.88, 45.92))?;
    /// engine.remove_marker(car)?;
    /// # Ok::<(), hairpin::Error>(())
    /// ```
    pub fn add_marker(&mut self, marker: Marker) -> Result<MarkerId, Error> {
        self.check_marker(&marker)?;
        let id = self.markers.add(marker)?;
        self.touch();
        if !self.newest().main().draws_markers() {
            self.edit_scene(|_| {})?;
        }
        Ok(id)
    }

    /// Replaces a marker with another under the same id. If that fails, the old one stays.
    pub fn set_marker(&mut self, id: MarkerId, marker: Marker) -> Result<(), Error> {
        self.check_marker(&marker)?;
        let found = self.markers.find(id).ok_or(NO_SUCH_MARKER)?;
        self.touch();
        Ok(self.markers.set(found, marker)?)
    }

    /// Moves a marker.
    pub fn move_marker(&mut self, id: MarkerId, position: LonLat) -> Result<(), Error> {
        Marker::validate_position(position)?;
        let found = self.markers.find(id).ok_or(NO_SUCH_MARKER)?;
        self.markers.set_position(found, position);
        self.touch();
        Ok(())
    }

    /// Removes a marker.
    pub fn remove_marker(&mut self, id: MarkerId) -> Result<(), Error> {
        let found = self.markers.find(id).ok_or(NO_SUCH_MARKER)?;
        self.markers.remove(found);
        self.touch();
        Ok(())
    }

    fn check_marker(&self, marker: &Marker) -> Result<(), SceneError> {
        match &marker.image {
            Some(MarkerImage::Sprite(name)) if !self.scene().sprites.has(name) => {
                Err(SceneError::value("marker.image", format!("the scene has no sprite `{name}`")))
            }
            _ => marker.validate(),
        }
    }
}
