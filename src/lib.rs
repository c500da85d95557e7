//! Hairpin draws vector maps on 3D terrain with Vulkan.
//!
//! A [`Scene`] says what to draw. An [`Engine`] loads its tiles on threads of its own, and records
//! each view into a command buffer and an image that the host gives ([`Engine::record`]). An
//! application without a Vulkan device can use [`Offscreen`] as its host:
//!
//! ```
//! use hairpin::{Device, Engine, Offscreen, Scene, Settings, Viewport};
//!
//! let mut engine = Engine::new(Scene::demo()?, Settings::default())?;
//! let viewport = Viewport::new(640, 360);
//! let camera = engine.opening_camera(viewport)?;
//! let view = engine.add_view(viewport, camera)?;
//!
//! let mut host = Offscreen::new(engine, Device::open(None)?)?;
//! let picture = host.render(view)?;
//! assert_eq!(picture.pixels.len(), 640 * 360);
//! # Ok::<(), hairpin::Error>(())
//! ```

// Each module depends only on those above it. The hidden ones are public for the tests and the
// benchmarks, and are not part of the API.
mod profiler;

#[doc(hidden)]
pub mod geo;

mod navigation;

#[doc(hidden)]
pub mod scene;

#[doc(hidden)]
pub mod source;

#[doc(hidden)]
pub mod text;

#[doc(hidden)]
pub mod stage;

#[doc(hidden)]
pub mod pipeline;

mod shaders;

mod frame;

mod gpu;

mod map;

mod host;

#[doc(hidden)]
pub mod ffi;

pub use ash;
pub use frame::{MarkerId, Picked, PickedFeature, PlacedLabel, TileCounts};
#[doc(inline)]
pub use geo::{Camera, CameraError, LonLat, Pose, TileId, Track, TrackError, Viewport};
pub use gpu::{Completed, DrawCounts, Frame, GpuError, HostDevice, Target, TargetUse};
#[cfg(feature = "window")]
pub use host::{Corner, LastFrame, Window, WindowEvent};
pub use host::{Device, Offscreen, Picture, ValidationLog};
pub use map::{
    Antialiasing, Engine, Error, FrameReport, Inspection, KeySummary, LayerSummary, Settings,
    SourceSummary, Stats, ViewId, check,
};
pub use map::{Download, DownloadSettings, Progress, Region};
pub use map::{Gestures, Pointer};
pub use navigation::{Fix, Follow, Overview, Padding};
#[cfg(feature = "tracy")]
pub use profiler::tracy_layer;
#[doc(inline)]
pub use scene::{
    Address, Altitude, Anchor, Archive, Area, Blend, Building, BuildingLight, Cap, Case, Circle,
    Color, Conventions, Document, Encoding, Fetch, Filter, Headers, Height, Hillshade,
    HillshadeLight, HillshadeMethod, Ink, Join, Justify, Label, LabelIcon, LabelText, Length,
    Light, Material, Override, Palette, ParseError, PartialCamera, Placement, Preset, Provider,
    Raster, Renderer, Resampling, Scene, SceneError, SceneFile, Scheme, Shader, Shape, Side, Sky,
    Source, SourceKind, SpriteImage, Sprites, Stretch, Stroke, Style, Terrain, Texture, Theme,
    TileProvider, TileRequest, Uniform, Uniforms, Width,
};
#[doc(inline)]
pub use scene::{Congestion, PuckStyle, Route, RouteError, RouteStyle, TrafficSpan};
#[doc(inline)]
pub use scene::{ExpressionError, ImageName, Property, PropertyValue, Rules, Value};
#[doc(inline)]
pub use scene::{FontFace, FontSource, FontSources};
#[doc(inline)]
pub use scene::{Marker, MarkerImage, MarkerText};
#[doc(inline)]
pub use source::{Network, NetworkSettings, SourceError};

/// The manual's examples are compiled with the tests.
#[cfg(all(doctest, feature = "window"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/markers.md")]
#[doc = include_str!("../docs/navigation.md")]
#[doc = include_str!("../docs/routes.md")]
#[doc = include_str!("../docs/themes.md")]
#[doc = include_str!("../docs/window.md")]
mod manual {}
