//! Checks one layer on the wire, and feeds its sound features to mvt-reader in small batches.

use std::borrow::Cow;

use super::properties::Properties;
use super::shapes::{MAX_COORDINATE, Shapes};
use super::{DecodeError, MAX_FEATURES, MAX_POINTS};
use crate::geo::Rect;
use crate::scene::{Reads, Value};
use crate::source::mvt::{self, GeometryKind};
use crate::source::protobuf::{Field, Wire, WireError, put_varint};
use crate::stage::Layer;

/// What is left of a tile's limits.
pub(super) struct Room {
    pub(super) features: usize,
    pub(super) points: usize,
}

#[derive(Default)]
pub(super) struct Screen {
    shapes: Shapes,
}

/// Writers put the name first, so a layer that is not wanted costs next to nothing.
pub(super) fn layer_name(layer: &[u8]) -> Result<&str, DecodeError> {
    let mut wire = Wire::new(layer);
    while let Some(field) = wire.field()? {
        if let (mvt::LAYER_NAME, Field::Bytes(name)) = field {
            return Ok(str::from_utf8(name).map_err(|_| WireError)?);
        }
    }
    Err(DecodeError::Layer(String::new(), "has no name"))
}

/// The number of a layer's features, if it is of a version that cannot be read.
pub(super) fn features_if_unknown(layer: &[u8]) -> Result<Option<u32>, WireError> {
    let (mut wire, mut features, mut is_unknown) = (Wire::new(layer), 0, false);
    while let Some(field) = wire.field()? {
        match field {
            (mvt::LAYER_VERSION, Field::Varint(version)) => is_unknown = version > 2,
            (mvt::LAYER_FEATURE, _) => features += 1,
            _ => {}
        }
    }
    Ok(is_unknown.then_some(features))
}

impl Screen {
    /// Returns the layer, and the number of features that were dropped from it.
    pub(super) fn layer(
        &mut self,
        bytes: &[u8],
        name: &str,
        keys: Option<&Reads>,
        room: &mut Room,
    ) -> Result<(Layer, u32), DecodeError> {
        let RawLayer { extent, features, mut properties } =
            RawLayer::read(bytes, name, keys, room)?;
        let mut layer = Layer::new(name, extent);
        // A point takes about four bytes on the wire.
        let points = features.iter().map(|bytes| bytes.len()).sum::<usize>() / 4;
        layer.reserve(features.len(), points.min(room.points));
        let mut dropped = 0;
        self.shapes.clear();
        for bytes in features {
            let tags_before = layer.tags.len();
            let kept = RawFeature::read(bytes).and_then(|feature| {
                properties.append_tags(&feature.tags, &mut layer)?;
                Some((feature.id, self.shapes.push(feature.kind, &feature.geometry)?))
            });
            let Some((id, points)) = kept else {
                layer.tags.truncate(tags_before);
                dropped += 1;
                continue;
            };
            room.points = (room.points.checked_sub(points))
                .ok_or(DecodeError::TooMany(MAX_POINTS, "points"))?;
            layer.ids.push(id.map_or(Value::Null, |id| Value::Number(id as f64)));
            layer.tag_ends.push(layer.tags.len() as u32);
            if self.shapes.is_full() {
                self.shapes.drain(&mut layer)?;
            }
        }
        self.shapes.drain(&mut layer)?;
        layer.keys = properties.into_keys();
        layer.bounds = Rect::around(layer.geometry.points());
        Ok((layer, dropped))
    }
}

struct RawLayer<'a> {
    extent: u32,
    features: Vec<&'a [u8]>,
    properties: Properties<'a>,
}

impl<'a> RawLayer<'a> {
    fn read(
        bytes: &'a [u8],
        name: &str,
        keys: Option<&Reads>,
        room: &mut Room,
    ) -> Result<Self, DecodeError> {
        let (mut version, mut extent) = (None, 4096);
        let (mut features, mut properties) = (Vec::new(), Properties::default());
        let mut wire = Wire::new(bytes);
        while let Some(field) = wire.field()? {
            match field {
                (mvt::LAYER_FEATURE, Field::Bytes(feature)) => {
                    room.features = (room.features.checked_sub(1))
                        .ok_or(DecodeError::TooMany(MAX_FEATURES, "features"))?;
                    features.push(feature);
                }
                (mvt::LAYER_KEY, Field::Bytes(key)) => properties.add_key(key, keys)?,
                (mvt::LAYER_VALUE, Field::Bytes(value)) => properties.add_value(value)?,
                (mvt::LAYER_EXTENT, Field::Varint(value)) => extent = value,
                (mvt::LAYER_VERSION, Field::Varint(value)) => version = Some(value),
                (mvt::LAYER_FEATURE..=mvt::LAYER_EXTENT | mvt::LAYER_VERSION, _) => {
                    return Err(DecodeError::Layer(name.into(), "has a field of the wrong type"));
                }
                _ => {}
            }
        }
        if !matches!(version, Some(1 | 2)) {
            return Err(DecodeError::Layer(name.into(), "has no valid version"));
        }
        if !(1..=MAX_COORDINATE.unsigned_abs()).contains(&extent) {
            return Err(DecodeError::Layer(name.into(), "has an impossible extent"));
        }
        Ok(Self { extent: extent as u32, features, properties })
    }
}

struct RawFeature<'a> {
    id: Option<u64>,
    tags: Cow<'a, [u8]>,
    kind: GeometryKind,
    geometry: Cow<'a, [u8]>,
}

impl<'a> RawFeature<'a> {
    /// `None` if the feature is broken, or of a kind that cannot be drawn.
    fn read(bytes: &'a [u8]) -> Option<Self> {
        let (mut id, mut tags, mut kind, mut geometry) = (None, None, None, None);
        let mut wire = Wire::new(bytes);
        while let Some(field) = wire.field().ok()? {
            match field {
                (mvt::FEATURE_ID, Field::Varint(value)) => id = Some(value),
                (mvt::FEATURE_KIND, Field::Varint(value)) => {
                    kind = GeometryKind::from_number(value)
                }
                (mvt::FEATURE_TAGS, Field::Bytes(list)) if tags.is_none() => {
                    tags = Some(list.into())
                }
                (mvt::FEATURE_GEOMETRY, Field::Bytes(list)) if geometry.is_none() => {
                    geometry = Some(list.into());
                }
                (mvt::FEATURE_TAGS, Field::Varint(item)) => pack(&mut tags, item),
                (mvt::FEATURE_GEOMETRY, Field::Varint(item)) => pack(&mut geometry, item),
                (mvt::FEATURE_ID..=mvt::FEATURE_GEOMETRY, _) => return None,
                _ => {}
            }
        }
        Some(Self { id, tags: tags.unwrap_or_default(), kind: kind?, geometry: geometry? })
    }
}

/// Protocol buffers let a writer store a packed list an item at a time.
#[cold]
fn pack(list: &mut Option<Cow<'_, [u8]>>, item: u64) {
    put_varint(list.get_or_insert_default().to_mut(), item);
}
