//! TileJSON: a document that names a source's templates, levels and bounds.

use serde_json::Value as Json;

use super::SourceError;
use crate::geo::LonLat;
use crate::scene::{Address, Source, without_bom};

/// The source that the document at `address` describes, and the document. What `source` states
/// itself comes first, as in MapLibre.
pub(super) fn read(
    bytes: &[u8],
    address: &Address,
    source: &Source,
) -> Result<(Source, Json), SourceError> {
    let fail = |cause| SourceError::new(address, format!("not valid TileJSON: {cause}"));
    let json: Json =
        serde_json::from_slice(without_bom(bytes)).map_err(|error| fail(error.to_string()))?;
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

/// Where the document suggests to start looking, and at which zoom.
pub(super) fn center(json: &Json) -> Option<(LonLat, f64)> {
    let [lon, lat, zoom] = [0, 1, 2].map(|index| json["center"][index].as_f64());
    Some((LonLat::new(lon?, lat?), zoom.unwrap_or(0.0)))
}
