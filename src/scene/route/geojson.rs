//! A route in GeoJSON.

use std::ops::Range;

use geojson::{Feature, GeometryValue as Geometry, Position};
use serde::Deserialize;

use super::{Congestion, Route, RouteError, TrafficSpan};
use crate::geo::{LonLat, Track};
use crate::scene::Member;

/// The lines and points of some features.
#[derive(Default)]
struct Shapes {
    lines: Vec<Vec<LonLat>>,
    /// How many points the lines have.
    count: usize,
    points: Vec<LonLat>,
}

impl Shapes {
    /// Returns the indices of the points that the feature adds to the lines.
    fn add_feature(&mut self, feature: &Feature) -> Range<usize> {
        let start = self.count;
        feature.geometry.iter().for_each(|geometry| self.add(&geometry.value));
        start..self.count
    }

    fn add(&mut self, geometry: &Geometry) {
        match geometry {
            Geometry::Point { coordinates } => self.points.push(lon_lat(coordinates)),
            Geometry::MultiPoint { coordinates } => {
                self.points.extend(coordinates.iter().map(lon_lat))
            }
            Geometry::LineString { coordinates } => self.add_line(coordinates),
            Geometry::MultiLineString { coordinates } => {
                coordinates.iter().for_each(|line| self.add_line(line))
            }
            Geometry::GeometryCollection { geometries } => {
                geometries.iter().for_each(|geometry| self.add(&geometry.value))
            }
            Geometry::Polygon { .. } | Geometry::MultiPolygon { .. } => {}
        }
    }

    fn add_line(&mut self, line: &[Position]) {
        self.lines.push(line.iter().map(lon_lat).collect());
        self.count += line.len();
    }
}

fn lon_lat(position: &Position) -> LonLat {
    let [lon, lat] = [0, 1].map(|axis| position.as_slice().get(axis).copied().unwrap_or(f64::NAN));
    LonLat::new(lon, lat)
}

pub(super) fn read(text: &str) -> Result<Route, RouteError> {
    let (mut shapes, mut legs, mut alternatives) = (Shapes::default(), Vec::new(), Vec::new());
    for member in Member::all_of(text).map_err(RouteError::Content)? {
        let at = |cause: String| RouteError::Content(member.mistake(cause));
        for feature in member.parse().map_err(at)? {
            let is = |key| feature.property(key).is_some_and(|value| value == true);
            if is("alternative") {
                let mut other = Shapes::default();
                other.add_feature(&feature);
                let track = Track::from_parts(other.lines);
                alternatives.push(track.map_err(|error| at(error.to_string()))?);
            } else {
                let congestion = feature.property("traffic").map(Congestion::deserialize);
                let congestion = congestion.and_then(Result::ok);
                legs.push((shapes.add_feature(&feature), congestion, is("manoeuvre")));
            }
        }
    }
    if shapes.count == 0 {
        return Err(RouteError::Content("the GeoJSON has no LineString to follow".into()));
    }
    let track = Track::from_parts(shapes.lines)?;
    legs.retain(|(points, ..)| !points.is_empty());
    let distances_m = track.distances_m();
    let traffic = legs.iter().filter_map(|(points, congestion, _)| {
        let metres = distances_m[points.start]..distances_m[points.end - 1];
        Some(TrafficSpan { metres, congestion: (*congestion)? })
    });
    let manoeuvres = legs.iter().filter(|(.., is_manoeuvre)| *is_manoeuvre);
    Route::from(track.clone())
        .with_traffic(traffic)?
        .with_manoeuvres(manoeuvres.map(|(points, ..)| distances_m[points.start]))?
        .with_alternatives(alternatives)?
        .with_waypoints(shapes.points)
}
