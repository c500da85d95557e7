//! A source as a TOML scene and as a MapLibre style spell it.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::file::take_given;
use super::spelling::{nearly, reworded};
use super::{Address, Altitude, Encoding, Headers, ParseError, Scheme, Source, SourceKind};
use crate::geo::TileId;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SourceKeys {
    kind: Option<SourceKind>,
    url: Option<Address>,
    tiles: Option<Vec<Address>>,
    data: Option<Arc<String>>,
    altitude: Option<Altitude>,
    min_zoom: Option<u8>,
    max_zoom: Option<u8>,
    bounds: Option<[f64; 4]>,
    scheme: Option<Scheme>,
    tile_size: Option<u32>,
    encoding: Option<Encoding>,
    attribution: Option<String>,
    headers: Option<Headers>,
    fills_from_parent: Option<bool>,
    underzoom: Option<u8>,
}

impl SourceKeys {
    fn implied_kind(&self) -> SourceKind {
        let address = self.url.iter().chain(self.tiles.iter().flatten()).next();
        match &*address.map(Address::extension).unwrap_or_default() {
            _ if self.data.is_some() => SourceKind::GeoJson,
            "geojson" => SourceKind::GeoJson,
            _ if self.encoding.is_some() => SourceKind::Elevation,
            "json" if address.and_then(Address::path).is_some() => SourceKind::GeoJson,
            "png" | "jpg" | "jpeg" | "webp" => SourceKind::Raster,
            _ => SourceKind::Vector,
        }
    }

    /// Lays the keys over a base style's source of the same name, unless that is of another kind.
    /// Their relative paths start from `folder`.
    pub(super) fn into_source(mut self, base: Option<Source>, folder: &Path) -> Source {
        let addresses = self.url.iter_mut().chain(self.tiles.iter_mut().flatten());
        addresses.for_each(|address| address.resolve_against(folder));
        // Of the kinds that keys imply, only this one is no guess.
        let is_geojson = self.data.is_some()
            || self.url.as_ref().is_some_and(|url| url.extension() == "geojson");
        let kind = self.kind.or(is_geojson.then_some(SourceKind::GeoJson));
        let mut source = (base.filter(|base| kind.is_none_or(|kind| kind == base.kind)))
            .unwrap_or_else(|| Source::of_kind(kind.unwrap_or_else(|| self.implied_kind())));
        if self.url.is_some() || self.tiles.is_some() || self.data.is_some() {
            (source.url, source.tiles, source.data) = (None, Vec::new(), None);
            // The levels that the old templates had by default would overrule a TileJSON's.
            source.min_zoom.take_if(|zoom| *zoom == 0);
            source.max_zoom.take_if(|zoom| *zoom == Source::DEFAULT_MAX_ZOOM);
        }
        source.assumes_encoding &= self.encoding.is_none();
        for (name, value) in self.headers.iter().flat_map(Headers::exposed) {
            source.headers.insert(name, value);
        }
        take_given!(self => source; url, tiles, data, altitude, min_zoom, max_zoom, bounds, scheme);
        take_given!(self => source; tile_size, encoding, attribution, fills_from_parent, underzoom);
        source
    }
}

/// The keys that a style's source may have, with some that are foreign but close to one of those.
#[rustfmt::skip]
pub(super) const STYLE_KEYS: [&str; 30] = [
    "type", "url", "tiles", "data", "bounds", "scheme", "minzoom", "maxzoom", "tileSize",
    "attribution", "encoding", "redFactor", "greenFactor", "blueFactor", "baseShift", "volatile",
    "promoteId", "generateId", "buffer", "tolerance", "filter", "cluster", "lineMetrics",
    "coordinates", "headers", "underzoom", "urls", "schema", "date", "clusterRadius",
];

const STYLE_TYPES: [&str; 4] = ["vector", "raster", "raster-dem", "geojson"];

/// Text with the keys of a TOML source in it spelt as in a style.
pub(super) fn as_in_style(text: &str) -> String {
    let names = [("min_zoom", "minzoom"), ("max_zoom", "maxzoom"), ("tile_size", "tileSize")];
    names.iter().fold(text.into(), |text: String, (toml, style)| text.replace(toml, style))
}

impl Source {
    /// The deepest level of a template that does not state one, as in MapLibre.
    const DEFAULT_MAX_ZOOM: u8 = 22;

    /// One of the `sources` of the MapLibre style at `document`, with MapLibre's defaults. `None`
    /// if its type is not supported.
    pub fn from_style(json: &Json, document: &Address) -> Result<Option<Self>, ParseError> {
        let kind = match key::<String>(json, "type")?.as_deref() {
            Some("vector") if json["encoding"] != "mlt" => SourceKind::Vector,
            Some("raster") => SourceKind::Raster,
            Some("raster-dem") => SourceKind::Elevation,
            Some("geojson") => SourceKind::GeoJson,
            Some(other) => match nearly(other, STYLE_TYPES.into_iter()).filter(|&it| it != other) {
                Some(meant) => {
                    let message = format!("there is no type `{other}`; did you mean `{meant}`?");
                    return Err(ParseError::new(message));
                }
                None => return Ok(None),
            },
            None => return Err(ParseError::new("a source needs a `type`")),
        };
        let mut source = Self {
            tile_size: key::<f64>(json, "tileSize")?.map_or(512, |size| size as u32),
            headers: key(json, "headers")?.unwrap_or_default(),
            fills_from_parent: kind != SourceKind::Vector,
            underzoom: key(json, "underzoom")?.unwrap_or(0),
            altitude: Altitude::Ignore,
            ..Self::from_tilejson(kind, json, document)?
        };
        let url = if source.is_geojson() { "data" } else { "url" };
        match &json[url] {
            // Placeholders, for an application to fill.
            data if source.is_geojson() && (data == "" || *data == json!({})) => {
                let empty = json!({ "type": "FeatureCollection", "features": [] });
                source.data = Some(empty.to_string().into());
            }
            Json::String(url) => (source.url, source.tiles) = (Some(document.join(url)?), vec![]),
            data @ Json::Object(_) if source.is_geojson() => {
                source.data = Some(data.to_string().into());
            }
            _ if source.tiles.is_empty() => {
                let keys = if source.is_geojson() { "`data`" } else { "a `url` or `tiles`" };
                return Err(ParseError::new(format!("the source needs {keys}")));
            }
            _ => source = source.with_default_levels(),
        }
        if kind == SourceKind::Elevation && source.encoding.is_none() {
            (source.encoding, source.assumes_encoding) = (Some(Encoding::Mapbox), true);
        }
        Ok(Some(source))
    }

    /// The keys that a TileJSON document and a style's source have in common.
    pub(crate) fn from_tilejson(
        kind: SourceKind,
        json: &Json,
        document: &Address,
    ) -> Result<Self, ParseError> {
        let templates = key::<Vec<String>>(json, "tiles")?.unwrap_or_default();
        let level = |name| Ok(key::<f64>(json, name)?.map(|z| (z as u8).min(TileId::MAX_ZOOM)));
        Ok(Self {
            tiles: templates.iter().map(|url| document.join(url)).collect::<Result<_, _>>()?,
            min_zoom: level("minzoom")?,
            max_zoom: level("maxzoom")?,
            bounds: key(json, "bounds")?,
            scheme: key(json, "scheme")?,
            attribution: key(json, "attribution")?,
            encoding: if kind == SourceKind::Elevation { encoding(json)? } else { None },
            ..Self::of_kind(kind)
        })
    }

    pub(crate) fn levels_or_default(&self) -> (u8, u8) {
        let min = self.min_zoom.unwrap_or(0);
        (min, self.max_zoom.unwrap_or(Self::DEFAULT_MAX_ZOOM.max(min)))
    }

    /// States the levels that MapLibre asks a template for, so that they are not looked for.
    pub(crate) fn with_default_levels(self) -> Self {
        let (min, max) = self.levels_or_default();
        self.min_zoom(min).max_zoom(max)
    }
}

fn encoding(json: &Json) -> Result<Option<Encoding>, ParseError> {
    if json["encoding"] != "custom" {
        return key(json, "encoding");
    }
    let factor = |name| Ok(key(json, name)?.unwrap_or(1.0));
    Ok(Some(Encoding::Custom {
        factors: [factor("redFactor")?, factor("greenFactor")?, factor("blueFactor")?],
        base_shift: key(json, "baseShift")?.unwrap_or(0.0),
    }))
}

fn key<T: DeserializeOwned>(json: &Json, name: &str) -> Result<Option<T>, ParseError> {
    Option::deserialize(&json[name])
        .map_err(|error| ParseError::new(format!("`{name}`: {}", reworded(&error.to_string()))))
}
