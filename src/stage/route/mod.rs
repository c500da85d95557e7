//! Cuts a route into tiles from which a shader can find the route's distance at any pixel.
//!
//! A tile has no triangles. It is a grid of square *cells*, of which those near the route list the
//! *runs* of points that come within [`ROUTE_REACH_PX`]. Cells lie on the lattice of the terrain's
//! grids, so they can be given exactly the shape of whatever ground is drawn. Nothing in a tile
//! depends on the scene or on the progress.
//!
//! Lengths in `px` are those of a tile that is [`ROUTE_TILE_PX`] wide.

mod cells;
mod crowds;
mod outline;
mod traffic;

use std::sync::Arc;

use glam::{DVec2, DVec3, DVec4, Vec2, Vec3Swizzles};

pub use self::cells::{RouteTile, split_metres};
use self::outline::Outline;
use self::traffic::Traffic;
use crate::geo::{Bounds, Clipper, Rect, TileId};
use crate::scene::Route;

/// The width of a tile.
pub const ROUTE_TILE_PX: f32 = 512.0;
/// How many cells lie along a tile's side.
pub const ROUTE_CELLS: u32 = 64;
/// How far from its centre line a route can be drawn.
pub const ROUTE_REACH_PX: f32 = 20.0;
/// A tile has cells for each of these reaches, so that a thin line takes few pixels.
const ROUTE_REACHES_PX: [f32; 4] = [5.0, 8.0, 12.0, ROUTE_REACH_PX];
/// The length of a block in [`split_metres`].
pub const ROUTE_BLOCK_M: f64 = 1024.0;
/// How far from its manoeuvre an arrow can be drawn.
const ARROW_REACH_PX: f32 = 4.0 * ROUTE_REACH_PX;
/// How far the point at any distance along may stray when the line is simplified.
const TOLERANCE_PX: f64 = 0.2;
/// Over this length, one colour of traffic turns into the next.
const BLEND_PX: f64 = 1.0;

const AREA: Rect =
    Rect { min: Vec2::splat(-ROUTE_REACH_PX), max: Vec2::splat(ROUTE_TILE_PX + ROUTE_REACH_PX) };

/// What a run is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RouteLayer {
    /// An alternative.
    Alternative,
    /// The route itself.
    Main,
    /// A waypoint, as a segment without length.
    Waypoint,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Point {
    px: Vec2,
    metres: f64,
    /// 0 where traffic flows freely, and then each `Congestion` in turn.
    traffic: u8,
}

#[derive(Clone, Copy, Debug)]
struct Segment {
    ends: [Point; 2],
    layer: RouteLayer,
}

impl Segment {
    fn edge(&self) -> [Vec2; 2] {
        self.ends.map(|end| end.px)
    }
}

/// A route, arranged so that a tile of it costs about what that tile shows.
#[derive(Debug, Default)]
pub struct RouteIndex {
    /// The alternatives, and then the route itself.
    outlines: Vec<(RouteLayer, Arc<Outline>)>,
    traffic: Traffic,
    manoeuvres: Vec<DVec2>,
    waypoints: Vec<DVec2>,
}

impl RouteIndex {
    /// Arranges a route. The tracks that `before` has too are taken from there.
    pub fn new(route: &Route, before: Option<&Self>) -> Self {
        let alternatives = route.alternatives().iter().map(|it| (RouteLayer::Alternative, it));
        let outlines =
            alternatives.chain([(RouteLayer::Main, route.track())]).map(|(layer, track)| {
                let mut known =
                    before.iter().flat_map(|it| &it.outlines).map(|(_, outline)| outline);
                let same = known.find(|outline| outline.track() == track).cloned();
                (layer, same.unwrap_or_else(|| Outline::new(track.clone()).into()))
            });
        Self {
            outlines: outlines.collect(),
            traffic: Traffic::new(route.traffic()),
            manoeuvres: route
                .manoeuvres_m()
                .iter()
                .map(|&m| route.track().at(m).0.to_world())
                .collect(),
            waypoints: route.waypoints().iter().map(|position| position.to_world()).collect(),
        }
    }

    /// The memory that it holds, with that of its tracks.
    pub fn bytes(&self) -> usize {
        let outlines: usize = self.outlines.iter().map(|(_, outline)| outline.bytes()).sum();
        outlines
            + self.traffic.bytes()
            + size_of_val(&self.manoeuvres[..])
            + size_of_val(&self.waypoints[..])
    }

    /// Makes one tile.
    pub fn tile(&self, tile: TileId) -> RouteTile {
        let (corner, px) = (tile.bounds().min, tile.size() / f64::from(ROUTE_TILE_PX));
        let blend_m = BLEND_PX / f64::from(ROUTE_TILE_PX) / tile.fraction_per_metre();
        let (mut segments, mut clipper) = (Vec::new(), Clipper::<DVec4>::default());
        for &(layer, ref outline) in &self.outlines {
            let traffic = if layer == RouteLayer::Main { &self.traffic } else { &Traffic::FREE };
            let Bounds { min, max } = outline.track().bounds();
            // A track may run on to other copies of the world, and the tile stands for them all.
            for wrap in min.x.floor() as i32 - 1..=max.x.floor() as i32 + 1 {
                let origin = corner + DVec2::X * f64::from(wrap);
                let [min, max] = [AREA.min, AREA.max].map(|it| origin + it.as_dvec2() * px);
                let local = |at: DVec3| ((at.xy() - origin) / px).extend(at.z).extend(0.0);
                outline.trace(Bounds { min, max }, TOLERANCE_PX * px, |chord| {
                    clipper.line(&chord.map(local), AREA, |ends| {
                        let ends = [ends[0].truncate(), ends[1].truncate()];
                        traffic.split(ends, blend_m, |ends| segments.push(Segment { ends, layer }));
                    });
                });
            }
        }
        for px in self.waypoints.iter().flat_map(|&at| copies_near(at, tile, ROUTE_REACH_PX)) {
            let ends = [Point { px, metres: 0.0, traffic: 0 }; 2];
            segments.push(Segment { ends, layer: RouteLayer::Waypoint });
        }
        crowds::drop_covered(&mut segments);
        let is_near =
            |&index: &usize| copies_near(self.manoeuvres[index], tile, ARROW_REACH_PX).count() > 0;
        RouteTile::new(&segments, (0..self.manoeuvres.len()).filter(is_near).collect())
    }
}

/// Where in a tile a world position lies, on each copy of the world that brings it within a margin.
fn copies_near(at: DVec2, tile: TileId, margin_px: f32) -> impl Iterator<Item = Vec2> {
    let offset = at.with_x(at.x.rem_euclid(1.0)) - tile.bounds().min;
    let area = Rect { min: Vec2::ZERO, max: Vec2::splat(ROUTE_TILE_PX) }.grown(margin_px);
    let copies = [-1.0, 0.0, 1.0].map(|wrap| (offset + DVec2::X * wrap) / tile.size());
    let copies = copies.map(|share| share.as_vec2() * ROUTE_TILE_PX).into_iter();
    copies.filter(move |&px| area.contains(Rect { min: px, max: px }))
}
