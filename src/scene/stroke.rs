//! The shape of the lines that a stroke renderer draws.

use super::{Length, Width};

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
    pub cap: Cap,
    /// The corners.
    pub join: Join,
    /// How far a mitred corner may reach from its point, in half widths, from 1 to 7.
    pub miter_limit: f32,
    /// The lengths of dashes and gaps in turn, in widths; at most eight. Empty for a solid line.
    pub dash: Vec<f32>,
    /// Whether the outlines of polygons are traced, as well as lines.
    pub outlines: bool,
}

impl Stroke {
    /// A solid stroke of dynamic width, with round caps and bevelled joins.
    pub fn new(width: impl Into<Width>) -> Self {
        Self {
            width: width.into(),
            dynamic_width: true,
            cap: Cap::default(),
            join: Join::default(),
            miter_limit: 2.0,
            dash: Vec::new(),
            outlines: true,
        }
    }

    /// Chooses the vertex layout.
    pub fn dynamic_width(self, dynamic_width: bool) -> Self {
        Self { dynamic_width, ..self }
    }

    /// Sets the ends.
    pub fn cap(self, cap: Cap) -> Self {
        Self { cap, ..self }
    }

    /// Sets the corners.
    pub fn join(self, join: Join) -> Self {
        Self { join, ..self }
    }

    /// Sets how far mitred corners may reach.
    pub fn miter_limit(self, miter_limit: f32) -> Self {
        Self { miter_limit, ..self }
    }

    /// Sets the dashes.
    pub fn dash(self, dash: impl Into<Vec<f32>>) -> Self {
        Self { dash: dash.into(), ..self }
    }

    /// Traces the outlines of polygons, or leaves them out.
    pub fn outlines(self, outlines: bool) -> Self {
        Self { outlines, ..self }
    }
}

impl Default for Stroke {
    fn default() -> Self {
        Self::new(Length::Pixels(1.0))
    }
}
