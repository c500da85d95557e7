//! Writes Mapbox vector tiles.

use foldhash::HashMap;
use glam::IVec2;

use super::mvt::{self, GeometryKind};
use super::protobuf::{put_bytes, put_integer, put_varint};
use crate::scene::Value;

/// Builds one layer of a tile.
#[derive(Debug, Default)]
pub struct LayerWriter {
    /// Features, keys and values, as fields of the layer.
    fields: Vec<u8>,
    keys: HashMap<Vec<u8>, u64>,
    values: HashMap<Vec<u8>, u64>,
    /// The commands of the feature that is being built.
    commands: Vec<u8>,
    cursor: IVec2,
}

impl LayerWriter {
    /// Adds a part to the feature that is being built. Outer rings run clockwise, and holes follow
    /// their ring and run the other way. The format forbids steps of no length, so those are
    /// left out, and so is a part that is then too short for its kind.
    pub fn push_part(&mut self, kind: GeometryKind, points: &[IVec2]) {
        let mut points = points.to_vec();
        if kind != GeometryKind::Points {
            points.dedup();
        }
        if kind == GeometryKind::Rings && points.first() == points.last() {
            points.pop();
        }
        if points.len() < kind as usize {
            return;
        }
        let moves = if kind == GeometryKind::Points { points.len() } else { 1 };
        for (command, points) in
            [(mvt::MOVE_TO, &points[..moves]), (mvt::LINE_TO, &points[moves..])]
        {
            if !points.is_empty() {
                put_varint(&mut self.commands, (points.len() as u64) << 3 | command);
            }
            for &point in points {
                for step in (point - std::mem::replace(&mut self.cursor, point)).to_array() {
                    put_varint(&mut self.commands, u64::from(((step << 1) ^ (step >> 31)) as u32));
                }
            }
        }
        if kind == GeometryKind::Rings {
            put_varint(&mut self.commands, 1 << 3 | mvt::CLOSE_PATH);
        }
    }

    /// Makes a feature of the parts pushed since the last one, if there are any.
    pub fn end_feature(&mut self, kind: GeometryKind, properties: &[(&str, Value)]) {
        if self.commands.is_empty() {
            return;
        }
        let mut tags = Vec::new();
        for (key, value) in properties {
            let Some(value) = encode(value) else { continue };
            let key = intern(&mut self.keys, key.as_bytes(), mvt::LAYER_KEY, &mut self.fields);
            let value = intern(&mut self.values, &value, mvt::LAYER_VALUE, &mut self.fields);
            put_varint(&mut tags, key);
            put_varint(&mut tags, value);
        }
        let mut feature = Vec::new();
        put_bytes(&mut feature, mvt::FEATURE_TAGS, &tags);
        put_integer(&mut feature, mvt::FEATURE_KIND, kind as u64);
        put_bytes(&mut feature, mvt::FEATURE_GEOMETRY, &self.commands);
        put_bytes(&mut self.fields, mvt::LAYER_FEATURE, &feature);
        self.commands.clear();
        self.cursor = IVec2::ZERO;
    }

    /// Appends the layer to a tile, unless it has no features.
    pub fn finish(self, name: &str, extent: u32, tile: &mut Vec<u8>) {
        if self.fields.is_empty() {
            return;
        }
        let mut layer = Vec::new();
        put_integer(&mut layer, mvt::LAYER_VERSION, 2);
        put_bytes(&mut layer, mvt::LAYER_NAME, name.as_bytes());
        put_integer(&mut layer, mvt::LAYER_EXTENT, extent.into());
        layer.extend(self.fields);
        put_bytes(tile, mvt::TILE_LAYER, &layer);
    }
}

/// The index of a key or a value, which is written to the layer when it first occurs.
fn intern(known: &mut HashMap<Vec<u8>, u64>, bytes: &[u8], field: u64, layer: &mut Vec<u8>) -> u64 {
    known.get(bytes).copied().unwrap_or_else(|| {
        put_bytes(layer, field, bytes);
        let index = known.len() as u64;
        known.insert(bytes.into(), index);
        index
    })
}

/// `None` if the format has no such type.
fn encode(value: &Value) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    match value {
        Value::String(text) => put_bytes(&mut bytes, 1, text.as_bytes()),
        Value::Number(number) => bytes.extend([3 << 3 | 1].into_iter().chain(number.to_le_bytes())),
        Value::Bool(truth) => put_integer(&mut bytes, 7, (*truth).into()),
        _ => return None,
    }
    Some(bytes)
}
