//! `within`. Like MapLibre, it rounds both sides to the coordinates of the feature's tile, so a
//! point that was written on the boundary is still on it.

use glam::DVec2;
use serde_json::Value as Json;

use super::{Path, Shapes, cross, edges, encloses, segments};
use crate::geo::{Bounds, LonLat, TILE_EXTENT};
use crate::scene::expression::{ExpressionError, Feature, GeometryType};

/// Polygons in world coordinates, each as its rings and the box around them.
#[derive(Debug, PartialEq)]
pub(in crate::scene) struct Region(Vec<(Vec<Path>, Bounds)>);

impl Region {
    pub(in crate::scene::expression) fn parse(json: &Json) -> Result<Self, ExpressionError> {
        let to_world = |mut rings: Vec<Path>| {
            let points = rings.iter_mut().flatten().map(|point| {
                *point = LonLat::new(point.x, point.y).to_world();
                Bounds { min: *point, max: *point }
            });
            let bounds = points.reduce(Bounds::union)?;
            Some((rings, bounds))
        };
        let region = Self(Shapes::parse(json)?.polygons.into_iter().filter_map(to_world).collect());
        if region.0.is_empty() {
            return Err(ExpressionError::new("`within` needs GeoJSON that holds a polygon"));
        }
        Ok(region)
    }

    /// Whether each point or line of the feature lies inside a polygon. A polygon never does.
    pub(in crate::scene::expression) fn contains(&self, feature: &dyn Feature) -> bool {
        let tile = feature.tile();
        let world = f64::from(TILE_EXTENT) / tile.size();
        let origin = tile.bounds().min * world;
        let mut parts = feature.parts();
        parts.iter_mut().flatten().for_each(|point| *point = (origin + *point).round());
        let holds = |line: &[DVec2]| self.holds(line, world);
        match feature.geometry_type() {
            _ if parts.is_empty() => false,
            GeometryType::Point => parts.iter().flat_map(|part| part.chunks(1)).all(holds),
            GeometryType::LineString => parts.iter().all(|line| holds(line)),
            GeometryType::Polygon => false,
        }
    }

    /// The line is in units of which `world` go round the Earth. A polygon may lie beyond the
    /// antimeridian, so the line's copies to the east and west are tried too.
    fn holds(&self, line: &[DVec2], world: f64) -> bool {
        let holds_copy = |(rings, bounds): &(Vec<Path>, Bounds), shift: DVec2| {
            let place = |point: DVec2| (point * world).round() + shift;
            let (min, max) = (place(bounds.min), place(bounds.max));
            let edges = edges(rings).map(|edge| edge.map(place));
            line.iter().all(|point| point.cmpgt(min).all() && point.cmplt(max).all())
                && line.iter().all(|&point| encloses(edges.clone(), point))
                && !segments(line).any(|segment| edges.clone().any(|edge| cross(segment, edge)))
        };
        (self.0.iter())
            .any(|polygon| [0.0, -world, world].iter().any(|&x| holds_copy(polygon, DVec2::X * x)))
    }
}
