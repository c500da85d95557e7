//! A route in GeoJSON.

use std::ops::Range;

use geojson::{Feature, GeoJson, GeometryValue as Geometry, Position};
use serde::Deserialize;

use super::{Congestion, Route, RouteError, TrafficSpan};
use crate::geo::{LonLat, Track};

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
    let parsed = text.parse();
    let features =
        match parsed.map_err(|error| RouteError::Content(format!("not valid GeoJSON: {error}")))? {
            GeoJson::FeatureCollection(collection) => collection.features,
            GeoJson::Feature(feature) => vec![feature],
            GeoJson::Geometry(geometry) => vec![geometry.into()],
        };
    let is = |feature: &Feature, key| feature.property(key).is_some_and(|value| value == true);
    let (mut shapes, mut legs, mut alternatives) = (Shapes::default(), Vec::new(), Vec::new());
    for (number, feature) in (1..).zip(&features) {
        if is(feature, "alternative") {
            let mut other = Shapes::default();
            other.add_feature(feature);
            let track = Track::from_parts(other.lines)
                .map_err(|error| RouteError::Content(format!("feature {number}: {error}")))?;
            alternatives.push(track);
        } else {
            legs.push((feature, shapes.add_feature(feature)));
        }
    }
    if shapes.count == 0 {
        return Err(RouteError::Content("the GeoJSON has no LineString to follow".into()));
    }
    let track = Track::from_parts(shapes.lines)?;
    let legs = legs.iter().filter(|(_, points)| !points.is_empty()).map(|(feature, points)| {
        (feature, track.distances_m()[points.start]..track.distances_m()[points.end - 1])
    });
    let traffic = legs.clone().filter_map(|(feature, metres)| {
        let congestion = Congestion::deserialize(feature.property("traffic")?).ok()?;
        Some(TrafficSpan { metres, congestion })
    });
    let manoeuvres = legs.filter(|(feature, _)| is(feature, "manoeuvre"));
    Route::from(track.clone())
        .with_traffic(traffic)?
        .with_manoeuvres(manoeuvres.map(|(_, metres)| metres.start))?
        .with_alternatives(alternatives)?
        .with_waypoints(shapes.points)
}
