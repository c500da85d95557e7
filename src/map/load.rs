//! The constructors that need the default network or the demo, which `scene` may not depend on.

use std::sync::Arc;

use crate::scene::{Address, Route, RouteError, Scene, SceneError, SceneFile};
use crate::source::{Network, demo};

impl Scene {
    /// Reads a TOML scene or a MapLibre style with all that it names but its sources, or makes the
    /// palette's map of a `.pmtiles` or `.mbtiles` archive. This blocks.
    pub fn load(address: impl Into<Address>) -> Result<Self, SceneError> {
        SceneFile::read(address)?.scene()
    }

    /// The built-in demo: an alpine valley that needs no file and no network.
    pub fn demo() -> Result<Self, SceneError> {
        SceneFile::demo().scene()
    }
}

impl Route {
    /// The pass road of [`Scene::demo`].
    pub fn demo() -> Result<Self, RouteError> {
        Self::new(demo::pass_road())
    }
}

impl SceneFile {
    /// Text, as if it were the file at `address`. Relative paths in it start from there.
    pub fn new(text: impl Into<String>, address: impl Into<Address>) -> Self {
        Self::new_with(text, address, Arc::new(Network::default()))
    }

    /// Reads a scene's text. For a tile archive, that is a scene of all the presets. This blocks.
    pub fn read(address: impl Into<Address>) -> Result<Self, SceneError> {
        Self::read_with(address, Arc::new(Network::default()))
    }

    /// The built-in demo's text.
    pub fn demo() -> Self {
        Self::new(include_str!("../scene/demo.toml"), "demo.toml")
    }
}
