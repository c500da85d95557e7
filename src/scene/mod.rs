//! The scene: which data to read and how to draw it.
//!
//! There is one model. [`Scene::load`] fills it from a TOML file or a MapLibre style, and the
//! builder methods fill it from Rust. Both are checked by [`Scene::validate`].

mod address;
mod area;
mod building;
mod circle;
mod color;
mod document;
mod error;
pub mod expression;
mod features;
mod file;
mod filter;
mod fonts;
mod hillshade;
mod keyword;
mod label;
mod marker;
mod material;
mod model;
mod palette;
mod provider;
mod raster;
mod renderer;
mod route;
mod secrets;
mod shader;
mod sky;
mod source;
mod source_keys;
mod spelling;
mod sprites;
mod stroke;
mod style;
mod terrain;
mod text;
mod texture;
mod themes;
mod tile_borders;
mod validate;
mod width;

pub use address::{Address, Archive};
pub use area::Area;
pub use building::{Building, BuildingLight, Height};
pub use circle::Circle;
pub use color::Color;
pub(crate) use document::read_file;
pub use document::{Document, Fetch};
pub use error::{ParseError, SceneError};
pub use expression::{
    ExpressionError, Feature, Formatted, GeometryType, ImageName, Input, Numbers, Padding,
    Property, PropertyValue, Reads, Rules, Section, Value, VerticalAlign,
};
pub(crate) use features::Member;
pub use file::{Override, SceneFile};
pub use filter::Filter;
pub(crate) use fonts::{FONT_SUFFIXES, font_files};
pub use fonts::{FontFace, FontSource, FontSources};
pub use hillshade::{Hillshade, HillshadeLight, HillshadeMethod};
pub use label::{Case, Ink, Justify, Label, LabelIcon, LabelText, Placement, Side};
pub use marker::{Marker, MarkerImage, MarkerText};
pub use material::{Blend, Light, Material};
pub use model::{PartialCamera, Scene};
pub use palette::{Palette, Preset, Style, Theme};
pub use provider::{Provider, TileProvider, TileRequest};
pub use raster::{Raster, Resampling};
pub use renderer::{Anchor, Conventions, Renderer, Shape};
pub use route::{Congestion, PuckStyle, Route, RouteError, RouteStyle, TrafficSpan};
pub use secrets::Headers;
pub(crate) use secrets::{without_keys, without_query};
pub use shader::{Shader, ShaderCode, Uniform, Uniforms};
pub use sky::Sky;
pub use source::{Altitude, Encoding, Scheme, Source, SourceKind};
pub use sprites::{Icon, Sprite, SpriteImage, Sprites, Stretch};
pub use stroke::{Cap, Join, Stroke};
pub use terrain::{CONTOUR_LAYER, Terrain};
pub(crate) use text::{MAX_TEXT_BYTES, lossy_text, read_text, text_of};
pub use texture::Texture;
pub(crate) use texture::premultiplied;
pub use tile_borders::BORDER_LAYER;
pub use width::{Length, Width};
