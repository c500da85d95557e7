//! `distance`. Like MapLibre, it measures on the plane that touches the WGS 84 ellipsoid at the
//! feature's first point, which is good for some hundreds of kilometres.

use glam::DVec2;
use serde_json::Value as Json;

use super::{Path, Segment, Shapes, cross, edges, encloses, segments};
use crate::geo::{Bounds, EQUATOR_M, LonLat, TILE_EXTENT};
use crate::scene::expression::{ExpressionError, Feature, GeometryType};

/// How many segments share a box, by which they are passed over together.
const RUN: usize = 32;

/// What distances are measured to, in degrees.
#[derive(Debug, PartialEq)]
pub(in crate::scene) struct Targets {
    /// The segments of all lines and rings, in runs.
    runs: Vec<(Bounds, Vec<Segment>)>,
    polygons: Vec<Vec<Path>>,
}

impl Targets {
    pub(in crate::scene::expression) fn parse(json: &Json) -> Result<Self, ExpressionError> {
        let Shapes { lines, polygons } = Shapes::parse(json)?;
        let rims = polygons.iter().flat_map(|rings| edges(rings));
        let all: Vec<_> = lines.iter().flat_map(|line| segments(line)).chain(rims).collect();
        if all.is_empty() {
            return Err(ExpressionError::new("`distance` needs GeoJSON that holds a geometry"));
        }
        let runs = all.chunks(RUN).filter_map(|run| Some((around(run)?, run.to_vec()))).collect();
        Ok(Self { runs, polygons })
    }

    /// The shortest way from the feature to any target. `None` if it has no points.
    pub(in crate::scene::expression) fn distance_m(&self, feature: &dyn Feature) -> Option<f64> {
        let own = outline(feature);
        let (bounds, start) = (around(&own)?, own[0][0]);
        let starts_inside = |rings: &Vec<Path>| own.iter().any(|[a, _]| encloses(edges(rings), *a));
        let covers_a_target = || {
            let mut points = self.runs.iter().flat_map(|(_, run)| run).map(|[point, _]| *point);
            points.any(|point| {
                bounds.touches(Bounds { min: point, max: point })
                    && encloses(own.iter().copied(), point)
            })
        };
        if self.polygons.iter().any(starts_inside)
            || (feature.geometry_type() == GeometryType::Polygon && covers_a_target())
        {
            return Some(0.0);
        }

        let scale = metres_per_degree(start.y);
        // The way may cross the antimeridian, so each run also has a copy to the east and west.
        let turns = [0.0, -360.0, 360.0].map(|degrees| DVec2::X * degrees);
        let mut runs: Vec<_> = (self.runs.iter())
            .flat_map(|(Bounds { min, max }, run)| {
                turns.map(|turn| {
                    let gap = (min + turn - bounds.max).max(bounds.min - max - turn);
                    ((gap.max(DVec2::ZERO) * scale).length(), turn, run)
                })
            })
            .collect();
        runs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut shortest_m = f64::INFINITY;
        for (at_least_m, turn, run) in runs {
            if at_least_m >= shortest_m {
                break;
            }
            for target in run.iter().map(|ends| ends.map(|end| (end + turn - start) * scale)) {
                let own = own.iter().map(|ends| ends.map(|end| (end - start) * scale));
                shortest_m = own.map(|own| between(own, target)).fold(shortest_m, f64::min);
            }
        }
        Some(shortest_m)
    }
}

/// A feature's segments, in degrees.
fn outline(feature: &dyn Feature) -> Vec<Segment> {
    let (tile, mut parts) = (feature.tile(), feature.parts());
    for point in parts.iter_mut().flatten() {
        let world = tile.bounds().min + *point / f64::from(TILE_EXTENT) * tile.size();
        let LonLat { lon, lat } = LonLat::from_world(world);
        *point = DVec2::new(lon, lat);
    }
    match feature.geometry_type() {
        GeometryType::Point => parts.iter().flatten().map(|&point| [point; 2]).collect(),
        GeometryType::LineString => parts.iter().flat_map(|line| segments(line)).collect(),
        GeometryType::Polygon => edges(&parts).collect(),
    }
}

fn around(segments: &[Segment]) -> Option<Bounds> {
    segments.iter().map(|&[a, b]| Bounds { min: a.min(b), max: a.max(b) }).reduce(Bounds::union)
}

/// The lengths of a degree of longitude and of latitude.
fn metres_per_degree(latitude: f64) -> DVec2 {
    const FLATTENING: f64 = 1.0 / 298.257_223_563;
    const ECCENTRICITY_SQUARED: f64 = FLATTENING * (2.0 - FLATTENING);
    let (sin, cos) = latitude.to_radians().sin_cos();
    let bulge = 1.0 / (1.0 - ECCENTRICITY_SQUARED * sin * sin);
    DVec2::new(cos, bulge * (1.0 - ECCENTRICITY_SQUARED)) * bulge.sqrt() * EQUATOR_M / 360.0
}

fn between(a: Segment, b: Segment) -> f64 {
    if cross(a, b) {
        return 0.0;
    }
    let squared = |point: DVec2, [from, to]: Segment| {
        let along =
            (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
        point.distance_squared(from.lerp(to, along.clamp(0.0, 1.0)))
    };
    squared(a[0], b).min(squared(a[1], b)).min(squared(b[0], a)).min(squared(b[1], a)).sqrt()
}
