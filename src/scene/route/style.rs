//! How a scene draws the engine's route and puck.

use serde::Deserialize;

use crate::scene::{Color, Length, Width};

/// How routes look. The defaults suit a light map and a dark one.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RouteStyle {
    /// The part that lies ahead.
    pub color: Color,
    /// The part that has been travelled. If it is clear, that part vanishes.
    pub travelled_color: Color,
    /// The width without the casing. Arrows, waypoints and dashes keep in proportion to it.
    pub width: Width,
    /// The casing of the part ahead. Without it, and elsewhere, a casing is a darker shade of what
    /// it holds.
    pub casing_color: Option<Color>,
    /// The width of the casing on each side.
    pub casing_width: Width,
    /// Where traffic is [`Congestion::Slow`](super::Congestion::Slow).
    pub slow_color: Color,
    /// Where it is [`Congestion::Heavy`](super::Congestion::Heavy).
    pub heavy_color: Color,
    /// Where it is [`Congestion::Blocked`](super::Congestion::Blocked).
    pub blocked_color: Color,
    /// The alternatives.
    pub alternative_color: Color,
    /// The lengths of up to four dashes and their gaps in turn, in widths. Solid if it is empty.
    pub dash: Vec<f32>,
    /// The arrows of manoeuvres.
    pub arrow_color: Color,
    /// The zoom from which those show.
    pub arrow_min_zoom: f64,
    /// The middle of a waypoint.
    pub waypoint_color: Color,
    /// How much of the route shows through a building, from 0 to 1.
    pub hidden_opacity: f32,
}

impl Default for RouteStyle {
    fn default() -> Self {
        Self {
            color: Color::hex(0x1a73e8),
            travelled_color: Color::hex(0x9aa0a6),
            width: [(8.0, Length::Pixels(5.0)), (17.0, Length::Pixels(12.0))].into(),
            casing_color: None,
            casing_width: Length::Pixels(1.5).into(),
            slow_color: Color::hex(0xfbbc04),
            heavy_color: Color::hex(0xea4335),
            blocked_color: Color::hex(0x9c1c1c),
            alternative_color: Color::hex(0xaecbfa),
            dash: Vec::new(),
            arrow_color: Color::hex(0xffffff),
            arrow_min_zoom: 14.0,
            waypoint_color: Color::hex(0xffffff),
            hidden_opacity: 0.45,
        }
    }
}

/// How the arrow that marks the position looks.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PuckStyle {
    /// The arrow.
    pub color: Color,
    /// The rim around it.
    pub outline_color: Color,
    /// Its length with the rim. It is the same wherever the puck is in the picture.
    pub size: Width,
}

impl Default for PuckStyle {
    fn default() -> Self {
        Self {
            color: Color::hex(0x1a73e8),
            outline_color: Color::hex(0xffffff),
            size: Length::Pixels(44.0).into(),
        }
    }
}
