//! The route's colours and sizes in one frame.

use glam::Vec4;

use super::edition::Edition;
use crate::geo::{LonLat, TileId, world_per_metre, world_size_px};
use crate::scene::{Color, RouteStyle};
use crate::shaders::{self, RoutePaint, RouteSizes};
use crate::stage::{
    Dashes, ROUTE_BLOCK_M, ROUTE_CELLS, ROUTE_REACH_PX, ROUTE_TILE_PX, RouteLayer, split_metres,
};

const _: () = assert!(
    shaders::ROUTE_CELLS == ROUTE_CELLS
        && shaders::ROUTE_BLOCK_M == ROUTE_BLOCK_M as u32
        && shaders::ROUTE_TILE_PX == ROUTE_TILE_PX as u32
        && shaders::ROUTE_ALTERNATIVE == RouteLayer::Alternative as u32
        && shaders::ROUTE_MAIN == RouteLayer::Main as u32
        && shaders::ROUTE_WAYPOINT == RouteLayer::Waypoint as u32
);

/// Of a tile's reach, so much is left for soft edges, which get wide on ground seen at a slant.
const FRINGE_PX: f32 = 4.0;
/// Beyond this depth the route gets no thinner in the picture.
const THINNEST_DEPTH: f32 = 2.5;
/// As `RouteSizes::arrow_px`, in widths of the route.
pub(super) const ARROW: Vec4 = Vec4::new(0.27, 0.95, 1.5, 0.13);

/// A route's sizes at a zoom, in logical pixels.
#[derive(Clone, Copy)]
pub(super) struct Gauge {
    zoom: f64,
    pub(super) width_px: f32,
    /// As `RouteSizes::radii_px`.
    radii_px: Vec4,
}

impl Gauge {
    pub(super) fn new(style: &RouteStyle, zoom: f64) -> Self {
        let [width_px, casing_px] =
            [&style.width, &style.casing_width].map(|it| it.px_at(zoom) as f32);
        let (half_px, dot_px) = (width_px / 2.0, 0.5 * width_px + 2.0);
        let radii_px = Vec4::new(half_px, half_px + casing_px, dot_px, 1.2 * dot_px + 1.5);
        Self { zoom, width_px, radii_px }
    }

    /// How far from the centre line anything is drawn. An arrow's head leans out in a bend.
    fn reach_px(&self) -> f32 {
        self.radii_px.max_element().max(1.3 * self.width_px)
    }

    /// The deepest level of tiles whose cells reach far enough.
    pub(super) fn level(&self) -> f64 {
        self.zoom + f64::from((ROUTE_REACH_PX - FRINGE_PX) / self.reach_px()).log2().min(1.0)
    }

    /// A tile's own pixels to a logical pixel.
    fn scale(&self, tile: TileId) -> f32 {
        (f64::from(tile.z) - self.zoom).exp2() as f32
    }

    /// How far the line with its soft edges reaches in a tile's pixels, up to a depth.
    pub(super) fn line_px(&self, tile: TileId, depth: f64, pitch: f64) -> f32 {
        let growth = (depth as f32 / THINNEST_DEPTH).max(1.0);
        let slant = pitch.to_radians().sin().powi(2) as f32;
        self.radii_px.y * self.scale(tile) * growth + 1.0 + (FRINGE_PX - 1.0) * slant
    }

    /// The sizes in a tile's pixels.
    pub(super) fn sizes(&self, tile: TileId) -> RouteSizes {
        let scale = self.scale(tile);
        RouteSizes {
            arrow_px: (ARROW * self.width_px * scale).into(),
            radii_px: (self.radii_px * scale).into(),
            most_growth: ((ROUTE_REACH_PX - FRINGE_PX) / (self.radii_px.max_element() * scale))
                .max(1.0),
            metres_per_px: (1.0 / tile.fraction_per_metre()) as f32 / ROUTE_TILE_PX,
            ..RouteSizes::default()
        }
    }
}

/// A distance along as the shader takes it.
pub(super) fn along(metres: f64) -> [f32; 2] {
    let (blocks, beyond_m) = split_metres(metres);
    [blocks as f32, beyond_m]
}

pub(super) fn paint(style: &RouteStyle, edition: &Edition, zoom: f64) -> RoutePaint {
    /// Further than any pixel is long, so that a cap at an end is all of one colour.
    const BEYOND_M: f64 = 1e9;
    let track = edition.route.track();
    let progress_m = match edition.progress_m {
        ..=0.0 => -BEYOND_M,
        metres if metres >= track.length_m() => BEYOND_M,
        metres => metres,
    };
    // Dashes keep their place on the ground from one whole zoom to the next, and under any pan.
    let latitude = LonLat::from_world(track.bounds().min.midpoint(track.bounds().max)).lat;
    let width = style.width.px_at(zoom.floor()).max(1.0) / world_size_px(zoom.floor());
    let dashes = Dashes::new(&style.dash);
    let period_m = f64::from(dashes.period) * width / world_per_metre(latitude);
    let per_metre = if style.dash.is_empty() { 0.0 } else { 1.0 / period_m };
    RoutePaint {
        colors: [style.color, style.slow_color, style.heavy_color, style.blocked_color]
            .map(Color::premultiplied),
        travelled: style.travelled_color.premultiplied(),
        alternative: style.alternative_color.premultiplied(),
        casing: style.casing_color.unwrap_or(Color::CLEAR).premultiplied(),
        arrow: style.arrow_color.premultiplied(),
        waypoint: style.waypoint_color.premultiplied(),
        dash_starts: dashes.starts.map(|start| start / dashes.period),
        dash_lengths: dashes.lengths.map(|length| length / dashes.period),
        progress: along(progress_m),
        dash_rates: [per_metre, (per_metre * ROUTE_BLOCK_M).fract()].map(|rate| rate as f32),
        has_casing: f32::from(style.casing_color.is_some()),
        opacity: 1.0,
        thinnest_depth: THINNEST_DEPTH,
    }
}
