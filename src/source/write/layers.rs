//! Makes a source's `vector_layers` true of an archive that holds only some of its levels.

use serde_json::{Map, Value as Json};

use crate::scene::Archive;

/// The types of MBTiles. TileJSON, which PMTiles follows, takes any description.
const TYPES: [&str; 3] = ["Number", "Boolean", "String"];

/// Each layer gets an `id` and `fields`, and has no zoom outside `levels`.
pub(super) fn conform(layers: &mut Vec<Json>, archive: Archive, levels: [u8; 2]) {
    layers.retain(|layer| layer["id"].is_string());
    for layer in layers.iter_mut().filter_map(Json::as_object_mut) {
        conform_zooms(layer, levels.map(u64::from));
        let mut fields = layer.get("fields").and_then(Json::as_object).cloned().unwrap_or_default();
        let is_allowed = |text: &str| archive == Archive::PmTiles || TYPES.contains(&text);
        for field in fields.values_mut().filter(|field| !field.as_str().is_some_and(is_allowed)) {
            *field = "String".into();
        }
        layer.insert("fields".into(), fields.into());
    }
}

/// A layer that is on none of the levels stays, since the scene may name it, but states no zooms.
fn conform_zooms(layer: &mut Map<String, Json>, [first, last]: [u64; 2]) {
    let [min, max] = ["minzoom", "maxzoom"].map(|key| layer.remove(key)?.as_u64());
    let [min, max] = [min.map(|zoom| zoom.max(first)), max.map(|zoom| zoom.min(last))];
    if min.unwrap_or(first) <= max.unwrap_or(last) {
        layer.extend(min.map(|zoom| ("minzoom".into(), zoom.into())));
        layer.extend(max.map(|zoom| ("maxzoom".into(), zoom.into())));
    }
}
