//! The edges of filled polygons.

use super::{Color, Property};

/// How an area renderer finishes its polygons.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Area {
    /// Whether the edges are antialiased. Without that there is no outline either.
    pub is_smooth: bool,
    /// The colour of a one-pixel line along the edges.
    pub outline: Option<Property<Color>>,
}

impl Default for Area {
    fn default() -> Self {
        Self { is_smooth: true, outline: None }
    }
}
