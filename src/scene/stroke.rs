//! The shape of the lines that a stroke renderer draws.

use super::{Length, Property, Texture, Width};

/// How a stroke ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cap {
    /// With a half disc.
    #[default]
    Round,
    /// Half a width past the end point.
    Square,
    /// At the end point.
    Butt,
}

/// How a stroke turns a corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Join {
    /// With the corner cut off.
    #[default]
    Bevel,
    /// With an arc.
    Round,
    /// With a point, or a bevel where the point would pass the stroke's miter limit.
    Miter,
}

/// The shape of the lines that a stroke renderer draws.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stroke {
    /// The width.
    pub width: Width,
    /// Whether the shader applies the width, so that changing it builds and uploads nothing. If
    /// not, the width is baked into the vertices.
    pub dynamic_width: bool,
    /// The ends.
    pub cap: Property<Cap>,
    /// The corners.
    pub join: Property<Join>,
    /// How far a mitred corner may reach from its point, in half widths, from 1 to 7.
    pub miter_limit: Property<f32>,
    /// Under MapLibre's conventions, a round corner is mitred while that reaches no further.
    pub round_limit: Property<f32>,
    /// The lengths of dashes and gaps in turn, in widths; at most eight. Empty for a solid line.
    pub dash: Property<Vec<f32>>,
    /// If above zero, a stroke is drawn on each side of a gap this wide, in logical pixels.
    pub gap: Property<f32>,
    /// How far to the right of its line the stroke lies, in logical pixels.
    pub offset: Property<f32>,
    /// How far in from its edges the stroke fades, in logical pixels.
    pub blur: Property<f32>,
    /// Colours that tint a GeoJSON line, from its start on the left to its end on the right.
    pub gradient: Option<Texture>,
    /// Whether the outlines of polygons are traced, as well as lines.
    pub outlines: bool,
}

impl Stroke {
    /// The most lengths that its dashes may have.
    pub const MAX_DASH_LENGTHS: usize = 8;

    /// A solid stroke of dynamic width, with round caps and bevelled joins.
    pub fn new(width: impl Into<Width>) -> Self {
        Self {
            width: width.into(),
            dynamic_width: true,
            cap: Cap::default().into(),
            join: Join::default().into(),
            miter_limit: 2.0.into(),
            round_limit: 1.05.into(),
            dash: Vec::new().into(),
            gap: 0.0.into(),
            offset: 0.0.into(),
            blur: 0.0.into(),
            gradient: None,
            outlines: true,
        }
    }

    /// Chooses the vertex layout.
    pub fn dynamic_width(self, dynamic_width: bool) -> Self {
        Self { dynamic_width, ..self }
    }

    /// Sets the ends.
    pub fn cap(self, cap: Cap) -> Self {
        Self { cap: cap.into(), ..self }
    }

    /// Sets the corners.
    pub fn join(self, join: Join) -> Self {
        Self { join: join.into(), ..self }
    }

    /// Sets how far mitred corners may reach.
    pub fn miter_limit(self, miter_limit: f32) -> Self {
        Self { miter_limit: miter_limit.into(), ..self }
    }

    /// Sets the dashes.
    pub fn dash(self, dash: impl Into<Vec<f32>>) -> Self {
        Self { dash: dash.into().into(), ..self }
    }

    /// Traces the outlines of polygons, or leaves them out.
    pub fn outlines(self, outlines: bool) -> Self {
        Self { outlines, ..self }
    }

    pub(crate) fn is_dashed(&self) -> bool {
        self.dash.constant().is_none_or(|dash| !dash.is_empty())
    }

    /// Whether it has no gap, offset or blur.
    pub(crate) fn is_plain(&self) -> bool {
        [&self.gap, &self.offset, &self.blur].iter().all(|size| size.constant() == Some(&0.0))
    }
}

impl Default for Stroke {
    fn default() -> Self {
        Self::new(Length::Pixels(1.0))
    }
}
