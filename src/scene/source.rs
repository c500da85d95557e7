//! Where tiles come from, as the scene names it.

use std::path::Path;
use std::sync::Arc;

/// How an elevation image holds heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    /// `red * 256 + green + blue / 256 - 32768` metres.
    Terrarium,
    /// Mapbox terrain-RGB: `(red * 65536 + green * 256 + blue) / 10 - 10000` metres.
    Mapbox,
}

/// What the third coordinate of a GeoJSON line means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Altitude {
    /// Metres above the sea, as in the GeoJSON specification. A line never sinks below the terrain.
    #[default]
    Sea,
    /// Metres above the terrain.
    Ground,
    /// Nothing: the line is draped like any other.
    Ignore,
}

/// A pyramid of vector or elevation tiles, or GeoJSON that is cut into one.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Source {
    /// A `.pmtiles`, `.mbtiles` or `.geojson` file, or a template such as `tiles/{z}/{x}/{y}.mvt`.
    #[serde(default)]
    pub url: String,
    /// GeoJSON text, instead of a `url`.
    pub data: Option<Arc<String>>,
    /// For GeoJSON, what a line's third coordinate means.
    #[serde(default)]
    pub altitude: Altitude,
    /// The shallowest level to read, if not the one that the source states.
    pub min_zoom: Option<u8>,
    /// The deepest level to read, if not the one that the source states.
    pub max_zoom: Option<u8>,
    /// Set for elevation tiles, and for no others.
    pub encoding: Option<Encoding>,
}

impl Source {
    /// Vector tiles, or a GeoJSON file.
    pub fn vector(url: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            data: None,
            altitude: Altitude::default(),
            min_zoom: None,
            max_zoom: None,
            encoding: None,
        }
    }

    /// GeoJSON text.
    pub fn geojson(text: impl Into<String>) -> Self {
        Self { data: Some(Arc::new(text.into())), ..Self::vector("") }
    }

    /// Sets what a GeoJSON line's third coordinate means.
    pub fn altitude(self, altitude: Altitude) -> Self {
        Self { altitude, ..self }
    }

    /// Elevation tiles.
    pub fn elevation(url: impl Into<String>, encoding: Encoding) -> Self {
        Self { encoding: Some(encoding), ..Self::vector(url) }
    }

    /// Reads no level shallower than this.
    pub fn min_zoom(self, zoom: u8) -> Self {
        Self { min_zoom: Some(zoom), ..self }
    }

    /// Reads no level deeper than this; deeper views enlarge it.
    pub fn max_zoom(self, zoom: u8) -> Self {
        Self { max_zoom: Some(zoom), ..self }
    }

    pub(crate) fn is_geojson(&self) -> bool {
        let extension = Path::new(&self.url).extension().unwrap_or_default().to_ascii_lowercase();
        self.data.is_some() || extension == "geojson" || extension == "json"
    }

    /// Makes a relative path relative to `folder`.
    pub(super) fn resolve_against(&mut self, folder: &Path) {
        let (scheme, path) = match self.url.split_once("://") {
            Some((scheme @ ("pmtiles" | "mbtiles"), path)) => (format!("{scheme}://"), path),
            Some(_) => return,
            None if self.url.is_empty() => return,
            None => (String::new(), self.url.as_str()),
        };
        self.url = format!("{scheme}{}", folder.join(path).display());
    }
}
