//! TileJSON: a document that names a source's templates, levels and bounds.

use serde_json::{Map, Value as Json};

use super::SourceError;
use crate::geo::LonLat;
use crate::scene::{Address, Source, text_of};

/// The source that the document at `address` describes, and the document. What `source` states
/// itself comes first, as in MapLibre.
pub(super) fn read(
    bytes: &[u8],
    address: &Address,
    source: &Source,
) -> Result<(Source, Json), SourceError> {
    let fail = |cause| SourceError::new(address, format!("not valid TileJSON: {cause}"));
    let text = text_of("its text", bytes).map_err(|error| fail(error.to_string()))?;
    let mut json: Json = serde_json::from_str(&text).map_err(|error| fail(error.to_string()))?;
    if let Some(keys) = json.as_object_mut() {
        drop_invalid(keys, address);
    }
    let stated = Source::from_tilejson(source.kind, &json, address);
    let stated = stated.map_err(|error| fail(error.to_string()))?;
    let merged = Source {
        url: None,
        tiles: stated.tiles,
        min_zoom: source.min_zoom.or(stated.min_zoom),
        max_zoom: source.max_zoom.or(stated.max_zoom),
        bounds: source.bounds.or(stated.bounds),
        scheme: source.scheme.or(stated.scheme),
        encoding: stated.encoding.filter(|_| source.assumes_encoding).or(source.encoding),
        ..source.clone()
    };
    Ok((merged.with_default_levels(), json))
}

/// The specification has invalid values of optional keys count as absent.
fn drop_invalid(keys: &mut Map<String, Json>, address: &Address) {
    let level =
        |json: &Json| json.as_f64().filter(|z| z.fract() == 0.0 && (0.0..=30.0).contains(z));
    let [min, max] = ["minzoom", "maxzoom"].map(|key| keys.get(key).and_then(level));
    let are_in_order = min.zip(max).is_none_or(|(min, max)| min <= max);
    keys.retain(|key, value| {
        let numbers = || value.as_array()?.iter().map(Json::as_f64).collect::<Option<Vec<_>>>();
        let is_valid = match &**key {
            _ if value.is_null() => true,
            "minzoom" | "maxzoom" => level(value).is_some() && are_in_order,
            "bounds" => numbers().is_some_and(|sides| sides.len() == 4),
            "center" => matches!(numbers().as_deref(), Some([-180.0..=180.0, -90.0..=90.0, ..])),
            "scheme" => value == "xyz" || value == "tms",
            "attribution" => value.is_string(),
            _ => true,
        };
        if !is_valid {
            tracing::warn!(
                "{}",
                SourceError::new(address, format!("its invalid `{key}` is ignored"))
            );
        }
        is_valid
    });
}

/// Where the document suggests to start looking, and at which zoom.
pub(super) fn center(json: &Json) -> Option<(LonLat, f64)> {
    let [lon, lat, zoom] = [0, 1, 2].map(|index| json["center"][index].as_f64());
    Some((LonLat::new(lon?, lat?), zoom.unwrap_or(0.0)))
}
