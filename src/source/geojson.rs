//! GeoJSON, read into features in world coordinates.

use std::sync::Arc;

use foldhash::HashMap;
use geojson::feature::Id;
use geojson::{GeoJson, GeometryValue as Geometry, Position};
use glam::{DVec2, DVec3, Vec3Swizzles};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::mvt::GeometryKind;
use super::{Content, SourceError, SourceInfo};
use crate::geo::{Bounds, LonLat, TileId};
use crate::scene::{Altitude, Source, Value};

/// A tile of this level resolves 2 cm.
const DEEPEST_LEVEL: u8 = 18;
const GROUP_FEATURES: usize = 256;

/// One kind of geometry of a GeoJSON feature.
#[derive(Debug)]
pub struct Feature {
    /// What its parts are. Outer rings run clockwise with y down, and holes the other way.
    pub kind: GeometryKind,
    /// World positions, with heights in metres. They may lie beyond the antimeridian.
    pub parts: Box<[Box<[DVec3]>]>,
    /// Whether it is a 3D line.
    pub is_raised: bool,
    /// The box around its parts.
    pub bounds: Bounds,
    /// Its index in [`FeatureSet::records`].
    pub record: usize,
}

/// What a GeoJSON feature has beside its geometry.
#[derive(Debug)]
pub struct Record {
    /// A string, a number or null.
    pub id: Value,
    /// Its keys with their values.
    pub properties: Box<[(Arc<str>, Value)]>,
}

/// The content of a GeoJSON document.
#[derive(Debug, Default)]
pub struct FeatureSet {
    /// The features, in the document's order.
    features: Vec<Feature>,
    /// The id and properties of each of the document's features.
    pub records: Vec<Record>,
    /// The indices of features that lie near each other, with the box around them.
    groups: Vec<(Bounds, Box<[usize]>)>,
}

#[derive(serde::Deserialize)]
struct Collection<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    features: Vec<&'a RawValue>,
}

impl FeatureSet {
    pub(super) fn open(text: &str, source: &Source) -> Result<(Self, SourceInfo), SourceError> {
        let name = source.place();
        let set =
            Self::parse(text.trim_start_matches('\u{feff}'), source.altitude != Altitude::Ignore)
                .map_err(|error| SourceError::new(name, error))?;

        let mut info = SourceInfo {
            content: Some(Content::Vector),
            ..SourceInfo::with_zooms(0, DEEPEST_LEVEL)
        };
        info.extent = set.features.iter().map(|feature| feature.bounds).reduce(Bounds::union);
        let raised = set.features.iter().filter(|feature| feature.is_raised);
        info.top_m = raised
            .flat_map(|feature| feature.parts.iter().flatten())
            .map(|point| point.z)
            .fold(0.0, f64::max);
        Ok((set, info))
    }

    /// The features that touch a box, in the document's order.
    pub fn touching(&self, bounds: Bounds) -> impl Iterator<Item = &Feature> {
        let groups = self.groups.iter().filter(|(around, _)| around.touches(bounds));
        let near = groups.flat_map(|(_, members)| members.iter().copied());
        let mut found: Vec<_> =
            near.filter(|&it| self.features[it].bounds.touches(bounds)).collect();
        found.sort_unstable();
        found.into_iter().map(|index| &self.features[index])
    }

    /// A collection is parsed a feature at a time, since the parser's model is six times the text.
    fn parse(text: &str, reads_heights: bool) -> Result<Self, String> {
        let members = match serde_json::from_str(text) {
            Ok(Collection { r#type: "FeatureCollection", features }) => {
                features.into_iter().map(RawValue::get).collect()
            }
            _ => vec![text],
        };
        let (mut set, mut keys) = (Self::default(), HashMap::<String, Arc<str>>::default());
        for member in members {
            // Only the whole text's error has the right line and column.
            let features =
                features_of(member).map_err(|own| features_of(text).err().unwrap_or(own));
            for feature in features.map_err(|error| format!("not valid GeoJSON: {error}"))? {
                if let Some(geometry) = &feature.geometry {
                    set.add(&geometry.value, reads_heights)
                        .map_err(|error| format!("feature {}: {error}", set.records.len() + 1))?;
                }
                let id = match feature.id {
                    Some(Id::String(text)) => Value::String(text.into()),
                    Some(Id::Number(number)) => number.as_f64().map_or(Value::Null, Value::Number),
                    None => Value::Null,
                };
                let properties =
                    feature.properties.unwrap_or_default().into_iter().map(|(key, json)| {
                        let key = keys.entry(key).or_insert_with_key(|key| key.as_str().into());
                        (key.clone(), Value::from(&json))
                    });
                set.records.push(Record { id, properties: properties.collect() });
            }
        }
        set.group();
        Ok(set)
    }

    /// Groups the features along a Hilbert curve.
    fn group(&mut self) {
        let bounds = |index: &usize| self.features[*index].bounds;
        let mut order = Vec::from_iter(0..self.features.len());
        order.sort_by_cached_key(|it| {
            TileId::containing(bounds(it).min, DEEPEST_LEVEL).hilbert_index()
        });
        let group = |members: &[usize]| {
            Some((members.iter().map(bounds).reduce(Bounds::union)?, members.into()))
        };
        self.groups = order.chunks(GROUP_FEATURES).filter_map(group).collect();
    }

    fn add(&mut self, geometry: &Geometry, reads_heights: bool) -> Result<(), String> {
        use std::slice::from_ref;
        let lines = |lines: &[Vec<Position>]| {
            lines.iter().map(|line| to_world(line)).collect::<Result<Vec<_>, _>>()
        };
        let rings = |polygons: &[Vec<Vec<Position>>]| {
            let numbered = polygons.iter().flat_map(|polygon| polygon.iter().enumerate());
            numbered
                .map(|(index, ring)| Ok(wound(to_world(ring)?, index == 0)))
                .collect::<Result<Vec<_>, String>>()
        };
        let (kind, parts) = match geometry {
            Geometry::Point { coordinates } => {
                (GeometryKind::Points, vec![to_world(from_ref(coordinates))?])
            }
            Geometry::MultiPoint { coordinates } => {
                (GeometryKind::Points, lines(from_ref(coordinates))?)
            }
            Geometry::LineString { coordinates } => {
                (GeometryKind::Lines, lines(from_ref(coordinates))?)
            }
            Geometry::MultiLineString { coordinates } => (GeometryKind::Lines, lines(coordinates)?),
            Geometry::Polygon { coordinates } => {
                (GeometryKind::Rings, rings(from_ref(coordinates))?)
            }
            Geometry::MultiPolygon { coordinates } => (GeometryKind::Rings, rings(coordinates)?),
            Geometry::GeometryCollection { geometries } => {
                return geometries
                    .iter()
                    .try_for_each(|geometry| self.add(&geometry.value, reads_heights));
            }
        };
        let points = || parts.iter().flatten();
        let is_raised =
            reads_heights && kind == GeometryKind::Lines && points().any(|point| point.z != 0.0);
        if let Some(bounds) =
            points().map(|point| Bounds { min: point.xy(), max: point.xy() }).reduce(Bounds::union)
        {
            self.features.push(Feature {
                kind,
                parts: parts.into_iter().map(Vec::into_boxed_slice).collect(),
                is_raised,
                bounds,
                record: self.records.len(),
            });
        }
        Ok(())
    }
}

fn features_of(text: &str) -> Result<Vec<geojson::Feature>, geojson::Error> {
    let parsed = text.parse().or_else(|error| {
        let mut json = text.parse().unwrap_or_default();
        if mend_empty_points(&mut json) { json.to_string().parse() } else { Err(error) }
    });
    Ok(match parsed? {
        GeoJson::FeatureCollection(collection) => collection.features,
        GeoJson::Feature(feature) => vec![feature],
        GeoJson::Geometry(geometry) => vec![geometry.into()],
    })
}

/// RFC 7946 lets any geometry have empty coordinates, but the parser refuses a point that has. This
/// makes such points lists of points, and returns whether there were any.
fn mend_empty_points(json: &mut Json) -> bool {
    let is_empty_point =
        json["type"] == "Point" && json["coordinates"].as_array().is_some_and(Vec::is_empty);
    let inner: Vec<_> = match json {
        Json::Object(members) if is_empty_point => {
            members.insert("type".into(), "MultiPoint".into());
            return true;
        }
        Json::Object(members) => {
            members.iter_mut().filter(|(key, _)| *key != "properties").map(|(_, it)| it).collect()
        }
        Json::Array(items) => items.iter_mut().collect(),
        _ => return false,
    };
    inner.into_iter().map(mend_empty_points).filter(|&is_mended| is_mended).count() > 0
}

fn to_world(positions: &[Position]) -> Result<Vec<DVec3>, String> {
    let convert = |position: &Position| match *position.as_slice() {
        [lon, lat, ref rest @ ..] if lon.abs() <= 540.0 && lat.abs() <= 90.0 => {
            let height_m = rest.first().map_or(0.0, |height| height.clamp(-1e5, 1e5));
            Ok(LonLat::new(lon, lat).to_world().extend(height_m))
        }
        ref other => Err(format!("{other:?} is not a longitude and a latitude in degrees")),
    };
    let mut points = Vec::with_capacity(positions.len());
    for position in positions {
        points.push(convert(position)?);
    }
    Ok(points)
}

/// Files wind their rings either way, whatever the specification says.
fn wound(mut ring: Vec<DVec3>, is_outer: bool) -> Vec<DVec3> {
    let first = ring.first().map_or(DVec2::ZERO, |point| point.xy());
    let area: f64 =
        ring.windows(2).map(|ends| (ends[0].xy() - first).perp_dot(ends[1].xy() - first)).sum();
    if (area > 0.0) != is_outer {
        ring.reverse();
    }
    ring
}
