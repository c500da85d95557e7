//! Where tiles come from, as the scene names it.

/// How an elevation image holds heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    /// `red * 256 + green + blue / 256 - 32768` metres.
    Terrarium,
    /// Mapbox terrain-RGB: `(red * 65536 + green * 256 + blue) / 10 - 10000` metres.
    Mapbox,
}

/// A pyramid of vector or elevation tiles.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Source {
    /// A `.pmtiles` or `.mbtiles` file, or a template such as `tiles/{z}/{x}/{y}.mvt`.
    pub url: String,
    /// The shallowest level to read, if not the one that the source states.
    pub min_zoom: Option<u8>,
    /// The deepest level to read, if not the one that the source states.
    pub max_zoom: Option<u8>,
    /// Set for elevation tiles, and for no others.
    pub encoding: Option<Encoding>,
}

impl Source {
    /// Vector tiles.
    pub fn vector(url: impl Into<String>) -> Self {
        Self { url: url.into(), min_zoom: None, max_zoom: None, encoding: None }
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

    /// Makes a relative path relative to `folder`.
    pub(super) fn resolve_against(&mut self, folder: &std::path::Path) {
        let (scheme, path) = match self.url.split_once("://") {
            Some((scheme @ ("pmtiles" | "mbtiles"), path)) => (format!("{scheme}://"), path),
            Some(_) => return,
            None => (String::new(), self.url.as_str()),
        };
        self.url = format!("{scheme}{}", folder.join(path).display());
    }
}
