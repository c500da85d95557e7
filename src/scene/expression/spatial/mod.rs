//! The operators that hold a feature against GeoJSON written in the style.

mod distance;
mod within;

use geojson::{GeoJson, GeometryValue as Geometry, Position};
use glam::DVec2;
use serde::Deserialize;
use serde_json::Value as Json;

pub(in crate::scene) use self::distance::Targets;
pub(in crate::scene) use self::within::Region;
use super::ExpressionError;

type Path = Vec<DVec2>;
type Segment = [DVec2; 2];

/// All geometry of a GeoJSON document, in degrees.
#[derive(Default)]
struct Shapes {
    /// Its lines, and each of its points as a line of no length.
    lines: Vec<Path>,
    /// The rings of each polygon.
    polygons: Vec<Vec<Path>>,
}

impl Shapes {
    fn parse(json: &Json) -> Result<Self, ExpressionError> {
        let document = GeoJson::deserialize(json)
            .map_err(|error| ExpressionError::new(format!("not valid GeoJSON: {error}")))?;
        let geometries = match document {
            GeoJson::Geometry(geometry) => vec![geometry],
            GeoJson::Feature(feature) => feature.geometry.into_iter().collect(),
            GeoJson::FeatureCollection(all) => {
                all.features.into_iter().filter_map(|feature| feature.geometry).collect()
            }
        };
        let mut shapes = Self::default();
        geometries.iter().try_for_each(|geometry| shapes.add(&geometry.value))?;
        Ok(shapes)
    }

    fn add(&mut self, geometry: &Geometry) -> Result<(), ExpressionError> {
        use std::slice::from_ref;
        match geometry {
            Geometry::Point { coordinates } => self.lines.push(path(from_ref(coordinates))?),
            Geometry::MultiPoint { coordinates } => {
                self.lines.extend(path(coordinates)?.into_iter().map(|point| vec![point]));
            }
            Geometry::LineString { coordinates } => self.lines.push(path(coordinates)?),
            Geometry::MultiLineString { coordinates } => self.lines.extend(paths(coordinates)?),
            Geometry::Polygon { coordinates } => self.polygons.push(paths(coordinates)?),
            Geometry::MultiPolygon { coordinates } => {
                for polygon in coordinates {
                    self.polygons.push(paths(polygon)?);
                }
            }
            Geometry::GeometryCollection { geometries } => {
                geometries.iter().try_for_each(|geometry| self.add(&geometry.value))?;
            }
        }
        Ok(())
    }
}

fn path(positions: &[Position]) -> Result<Path, ExpressionError> {
    let point = |position: &Position| match *position.as_slice() {
        [lon, lat, ..] => Ok(DVec2::new(lon, lat)),
        _ => Err(ExpressionError::new("a position needs a longitude and a latitude")),
    };
    positions.iter().map(point).collect()
}

fn paths(lines: &[Vec<Position>]) -> Result<Vec<Path>, ExpressionError> {
    lines.iter().map(|line| path(line)).collect()
}

/// The edges of rings, whether or not their last points repeat their first.
fn edges(rings: &[Path]) -> impl Iterator<Item = Segment> + Clone {
    rings
        .iter()
        .flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)).map(|(a, b)| [*a, *b]))
}

/// The segments of a line. A lone point has one of no length.
fn segments(line: &[DVec2]) -> impl Iterator<Item = Segment> + Clone {
    line.windows(line.len().clamp(1, 2)).map(|ends| [ends[0], ends[ends.len() - 1]])
}

/// Whether each has its ends on opposite sides of the other. Touching is not crossing.
fn cross(a: Segment, b: Segment) -> bool {
    let parts = |[from, to]: Segment, [p, q]: Segment| {
        (to - from).perp_dot(p - from) * (to - from).perp_dot(q - from) < 0.0
    };
    parts(a, b) && parts(b, a)
}

/// Whether a point lies inside the edges, by the even-odd rule, and on none of them.
fn encloses(edges: impl Iterator<Item = Segment>, point: DVec2) -> bool {
    let mut is_inside = false;
    for [a, b] in edges.map(|edge| edge.map(|end| end - point)) {
        let side = a.perp_dot(b);
        if side == 0.0 && a.dot(b) <= 0.0 {
            return false;
        }
        is_inside ^= (a.y > 0.0) != (b.y > 0.0) && (side > 0.0) == (b.y > 0.0);
    }
    is_inside
}
