//! What the application pins to the map.

use super::{Color, SceneError, Side, Texture};
use crate::geo::LonLat;

/// An image, words or both, which stand upright on a point of the ground and keep their size.
///
/// ```
/// use hairpin::{LonLat, Marker, MarkerText, Side};
///
/// let hut = Marker::new(LonLat::new(6.83, 45.85))
///     .sprite("shelter")
///     .anchor(Side::Bottom)
///     .text(MarkerText::new("Refuge du Goûter").font("Bold"));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Marker {
    /// Where it stands.
    pub position: LonLat,
    /// Its image.
    pub image: Option<MarkerImage>,
    /// The colour of a sprite that is a distance field.
    pub image_color: Color,
    /// Its words.
    pub text: Option<MarkerText>,
    /// The part of the image that lies on the point. Without an image, the part of the words.
    pub anchor: Side,
    /// Greater levels cover lesser ones. On one level, a marker covers those added before it.
    pub level: i32,
    /// Whether it shows even when it is behind a ridge.
    pub shows_through_terrain: bool,
}

/// What a marker shows besides its words.
#[derive(Clone, Debug, PartialEq)]
pub enum MarkerImage {
    /// One of the host's, with straight alpha.
    Texture {
        /// The pixels.
        texture: Texture,
        /// How many of them make a logical pixel.
        pixel_ratio: f32,
    },
    /// One of the scene's sprites, by name.
    Sprite(String),
}

/// A marker's words. Lengths are in logical pixels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MarkerText {
    /// What they say. Lines break at about 10 ems, and at each newline.
    pub words: String,
    /// As [`LabelText::fonts`](super::LabelText::fonts).
    pub fonts: Vec<String>,
    /// The height of an em.
    pub size_px: f32,
    /// Their colour.
    pub color: Color,
    /// The colour of their halo.
    pub halo_color: Color,
    /// How far the halo reaches, up to a quarter of an em.
    pub halo_width_px: f32,
    /// The side of the image that they stand beside. At its centre, they lie on it.
    pub side: Side,
    /// Moves them right and down.
    pub offset_px: [f32; 2],
}

impl Marker {
    /// A centred marker that shows nothing yet.
    pub fn new(position: LonLat) -> Self {
        Self {
            position,
            image: None,
            image_color: Color::hex(0x000000),
            text: None,
            anchor: Side::Center,
            level: 0,
            shows_through_terrain: false,
        }
    }

    /// Shows an image of which `pixel_ratio` pixels make a logical pixel.
    pub fn image(self, texture: Texture, pixel_ratio: f32) -> Self {
        Self { image: Some(MarkerImage::Texture { texture, pixel_ratio }), ..self }
    }

    /// Shows one of the scene's sprites.
    pub fn sprite(self, name: impl Into<String>) -> Self {
        Self { image: Some(MarkerImage::Sprite(name.into())), ..self }
    }

    /// Shows words.
    pub fn text(self, text: impl Into<MarkerText>) -> Self {
        Self { text: Some(text.into()), ..self }
    }

    /// Sets the part that lies on the point.
    pub fn anchor(self, anchor: Side) -> Self {
        Self { anchor, ..self }
    }

    /// Sets which markers it covers.
    pub fn level(self, level: i32) -> Self {
        Self { level, ..self }
    }

    /// Has it show even when it is behind a ridge.
    pub fn through_terrain(self) -> Self {
        Self { shows_through_terrain: true, ..self }
    }

    pub(crate) fn validate_position(LonLat { lon, lat }: LonLat) -> Result<(), SceneError> {
        let message = "must be finite, with a latitude from -90 to 90";
        require(lon.is_finite() && lat.abs() <= 90.0, "position", message)
    }

    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        Self::validate_position(self.position)?;
        require(self.image.is_some() || self.text.is_some(), "image", "is needed without text")?;
        if let Some(MarkerImage::Texture { pixel_ratio, .. }) = &self.image {
            let is_sound = (0.1..=10.0).contains(pixel_ratio);
            require(is_sound, "image.pixel_ratio", "must be from 0.1 to 10")?;
        }
        let Some(text) = &self.text else { return Ok(()) };
        require((1.0..=255.0).contains(&text.size_px), "text.size_px", "must be from 1 to 255")?;
        let is_sound = (0.0..=255.0).contains(&text.halo_width_px);
        require(is_sound, "text.halo_width_px", "must be from 0 to 255")?;
        require(text.offset_px.iter().all(|px| px.is_finite()), "text.offset_px", "must be finite")
    }
}

fn require(holds: bool, key: &str, message: &str) -> Result<(), SceneError> {
    holds.then_some(()).ok_or_else(|| SceneError::value(format!("marker.{key}"), message))
}

impl MarkerText {
    /// Black words of 14 px with a white halo, below the image.
    pub fn new(words: impl Into<String>) -> Self {
        Self {
            words: words.into(),
            fonts: vec!["Regular".into()],
            size_px: 14.0,
            color: Color::hex(0x000000),
            halo_color: Color::hex(0xffffff),
            halo_width_px: 1.5,
            side: Side::Bottom,
            offset_px: [0.0; 2],
        }
    }

    /// Sets the font: `Noto Sans Bold`, or just `Bold` for the scene's first family.
    pub fn font(self, name: impl Into<String>) -> Self {
        Self { fonts: vec![name.into()], ..self }
    }

    /// Sets the height of an em.
    pub fn size(self, size_px: f32) -> Self {
        Self { size_px, ..self }
    }

    /// Sets the colour.
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Sets the halo. A width of 0 leaves it out.
    pub fn halo(self, halo_color: Color, halo_width_px: f32) -> Self {
        Self { halo_color, halo_width_px, ..self }
    }

    /// Sets the side of the image that they stand beside, and how far they are moved from there.
    pub fn beside(self, side: Side, offset_px: [f32; 2]) -> Self {
        Self { side, offset_px, ..self }
    }
}

impl From<&str> for MarkerText {
    fn from(words: &str) -> Self {
        Self::new(words)
    }
}
