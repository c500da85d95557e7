//! GeoJSON, read into features in world coordinates.

use std::sync::Arc;

use foldhash::HashMap;
use geojson::feature::Id;
use geojson::{GeometryValue as Geometry, Position};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::mvt::GeometryKind;
use super::{Content, SourceError, SourceInfo};
use crate::geo::{Bounds, LonLat, TileId};
use crate::scene::{Altitude, Member, Source, Value, lossy_text};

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

impl FeatureSet {
    /// Reads a source's own `data`, or else its file.
    pub(super) fn open(file: &[u8], source: &Source) -> Result<(Self, SourceInfo), SourceError> {
        let (text, has_errors) = lossy_text(source.data.as_ref().map_or(file, |it| it.as_bytes()));
        let fail = |cause| SourceError::new(source.place(), cause);
        let (set, damage) =
            Self::parse(&text, source.altitude != Altitude::Ignore).map_err(fail)?;
        let encoding = "some letters are lost, because it is not UTF-8; save it in that encoding";
        for cause in damage.into_iter().chain(has_errors.then(|| encoding.into())) {
            tracing::warn!("{}", fail(cause));
        }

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

    /// Also says what was left out. With not one sound feature, it is the document that is at fault.
    fn parse(text: &str, reads_heights: bool) -> Result<(Self, Option<String>), String> {
        let (mut set, mut keys) = (Self::default(), HashMap::default());
        let (mut broken, mut first_mistake) = (0, None);
        for member in Member::all_of(text)? {
            let added = member.parse().and_then(|features| {
                features
                    .into_iter()
                    .try_for_each(|it| set.add_feature(it, reads_heights, &mut keys))
            });
            if let Err(cause) = added {
                broken += 1;
                first_mistake.get_or_insert_with(|| member.mistake(cause));
            }
        }
        set.group();
        match first_mistake {
            Some(first) if set.features.is_empty() => Err(first),
            Some(first) => {
                Ok((set, Some(format!("broken features are skipped ({broken}); {first}"))))
            }
            None => Ok((set, None)),
        }
    }

    /// Adds all of a feature, or nothing. Equal keys share their text through `keys`.
    fn add_feature(
        &mut self,
        feature: geojson::Feature,
        reads_heights: bool,
        keys: &mut HashMap<String, Arc<str>>,
    ) -> Result<(), String> {
        let count = self.features.len();
        if let Some(geometry) = &feature.geometry {
            self.add(&geometry.value, reads_heights)
                .inspect_err(|_| self.features.truncate(count))?;
        }
        let id = match feature.id {
            Some(Id::String(text)) => Value::String(text.into()),
            Some(Id::Number(number)) => number.as_f64().map_or(Value::Null, Value::Number),
            None => Value::Null,
        };
        let properties = feature.properties.unwrap_or_default().into_iter().map(|(key, json)| {
            let key = keys.entry(key).or_insert_with_key(|key| key.as_str().into());
            (key.clone(), Value::from(&json))
        });
        self.records.push(Record { id, properties: properties.collect() });
        Ok(())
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

fn to_world(positions: &[Position]) -> Result<Vec<DVec3>, String> {
    let convert = |position: &Position| match *position.as_slice() {
        [lon, lat, ref rest @ ..] if lon.abs() <= 540.0 && lat.abs() <= 90.0 => {
            let height_m = rest.first().map_or(0.0, |height| height.clamp(-1e5, 1e5));
            Ok(LonLat::new(lon, lat).to_world().extend(height_m))
        }
        ref other => {
            let shown = &other[..other.len().min(3)];
            Err(format!("{shown:?} is not a longitude and a latitude in degrees"))
        }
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
