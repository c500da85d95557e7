//! TileJSON: a document that names a source's templates, levels and bounds.

use serde_json::Value as Json;

use super::SourceError;
use crate::scene::{Address, Source};

/// The source that the document at `address` describes, and the document. What `source` states
/// itself comes first, as in MapLibre.
pub(super) fn read(
    bytes: &[u8],
    address: &Address,
    source: &Source,
) -> Result<(Source, Json), SourceError> {
    let fail = |cause| SourceError::new(address, format!("not valid TileJSON: {cause}"));
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let json: Json = serde_json::from_slice(text).map_err(|error| fail(error.to_string()))?;
    let stated = Source::from_tilejson(source.kind, &json, address);
    let stated = stated.map_err(|error| fail(error.to_string()))?;
    if stated.tiles.is_empty() {
        return Err(fail("it has no `tiles`; for GeoJSON, set `kind = \"geojson\"`".into()));
    }
    let merged = Source {
        url: None,
        tiles: stated.tiles,
        min_zoom: source.min_zoom.or(stated.min_zoom),
        max_zoom: source.max_zoom.or(stated.max_zoom),
        bounds: source.bounds.or(stated.bounds),
        scheme: source.scheme.or(stated.scheme),
        ..source.clone()
    };
    Ok((merged.with_default_levels(), json))
}
