//! Where tiles come from, as the scene names it.

use std::sync::Arc;

use serde::Deserialize;

use super::{Address, Headers, Provider, TileProvider};

/// What a source holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SourceKind {
    /// Mapbox vector tiles.
    Vector,
    /// Pictures.
    Raster,
    /// Heights, as images in an [`Encoding`].
    Elevation,
    /// One GeoJSON document, which is cut into tiles.
    GeoJson,
}

/// How an elevation image holds heights.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Encoding {
    /// `red * 256 + green + blue / 256 - 32768` metres.
    Terrarium,
    /// Mapbox terrain-RGB: `(red * 65536 + green * 256 + blue) / 10 - 10000` metres.
    Mapbox,
    /// The sum of each channel times its factor, less `base_shift`.
    Custom {
        /// The metres for one step of red, green and blue.
        factors: [f64; 3],
        /// The depth in metres that black stands for.
        base_shift: f64,
    },
}

/// Where the rows of a template's `{y}` count from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scheme {
    /// The north.
    #[default]
    Xyz,
    /// The south.
    Tms,
}

/// What the third coordinate of a GeoJSON line means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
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

/// A pyramid of tiles, or GeoJSON that is cut into one. It has one of `url`, `tiles`, `data` and
/// `provider`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Source {
    /// What it holds.
    pub kind: SourceKind,
    /// An archive, a template such as `tiles/{z}/{x}/{y}.mvt`, a TileJSON document, or GeoJSON.
    pub url: Option<Address>,
    /// Templates that all have the same tiles, and share the requests.
    pub tiles: Vec<Address>,
    /// GeoJSON text.
    pub data: Option<Arc<String>>,
    /// The host, which gives the tiles.
    pub provider: Option<Provider>,
    /// For GeoJSON, what a line's third coordinate means.
    pub altitude: Altitude,
    /// The shallowest level to read, if not the one that the source states.
    pub min_zoom: Option<u8>,
    /// The deepest level to read, if not the one that the source states.
    pub max_zoom: Option<u8>,
    /// West, south, east and north. No tile outside them is asked for.
    pub bounds: Option<[f64; 4]>,
    /// Where a template's rows count from, if not as the source states.
    pub scheme: Option<Scheme>,
    /// How wide a raster tile is meant to be shown, in logical pixels.
    pub tile_size: u32,
    /// Set for elevation tiles, and for no others.
    pub encoding: Option<Encoding>,
    /// Whether `encoding` is only MapLibre's default, which a TileJSON document may correct.
    pub(crate) assumes_encoding: bool,
    /// The credit that the host should show with the map.
    pub attribution: Option<String>,
    /// Sent to the servers that `url` and `tiles` name, and to no others.
    pub headers: Headers,
    /// Whether an absent tile shows its parent. If not, it is empty.
    pub fills_from_parent: bool,
    /// How many zooms above its shallowest level it is still drawn, up to
    /// [`Source::MAX_UNDERZOOM`]. Each costs four times the tiles.
    pub underzoom: u8,
}

impl Source {
    /// The default and the limit of [`Source::underzoom`].
    pub const MAX_UNDERZOOM: u8 = 2;

    /// A source that does not yet say where its data is.
    pub(super) fn of_kind(kind: SourceKind) -> Self {
        Self {
            kind,
            url: None,
            tiles: Vec::new(),
            data: None,
            provider: None,
            altitude: Altitude::default(),
            min_zoom: None,
            max_zoom: None,
            bounds: None,
            scheme: None,
            tile_size: 512,
            encoding: None,
            assumes_encoding: false,
            attribution: None,
            headers: Headers::default(),
            fills_from_parent: true,
            underzoom: Self::MAX_UNDERZOOM,
        }
    }

    /// A source of any kind at an address.
    pub fn new(kind: SourceKind, url: impl Into<Address>) -> Self {
        Self { url: Some(url.into()), ..Self::of_kind(kind) }
    }

    /// Vector tiles.
    pub fn vector(url: impl Into<Address>) -> Self {
        Self::new(SourceKind::Vector, url)
    }

    /// Pictures.
    pub fn raster(url: impl Into<Address>) -> Self {
        Self::new(SourceKind::Raster, url)
    }

    /// Elevation tiles.
    pub fn elevation(url: impl Into<Address>, encoding: Encoding) -> Self {
        Self::new(SourceKind::Elevation, url).encoding(encoding)
    }

    /// GeoJSON text.
    pub fn geojson(text: impl Into<String>) -> Self {
        Self { data: Some(Arc::new(text.into())), ..Self::of_kind(SourceKind::GeoJson) }
    }

    /// Tiles from several templates, which share the requests.
    pub fn tiles(kind: SourceKind, templates: impl IntoIterator<Item: Into<Address>>) -> Self {
        Self { tiles: templates.into_iter().map(Into::into).collect(), ..Self::of_kind(kind) }
    }

    /// Tiles from the host, of levels 0 to 22 unless set.
    pub fn provided(kind: SourceKind, provider: Arc<dyn TileProvider>) -> Self {
        Self { provider: Some(Provider(provider)), ..Self::of_kind(kind) }
    }

    /// Sets what a GeoJSON line's third coordinate means.
    pub fn altitude(self, altitude: Altitude) -> Self {
        Self { altitude, ..self }
    }

    /// Reads no level shallower than this.
    pub fn min_zoom(self, zoom: u8) -> Self {
        Self { min_zoom: Some(zoom), ..self }
    }

    /// Reads no level deeper than this; deeper views enlarge it.
    pub fn max_zoom(self, zoom: u8) -> Self {
        Self { max_zoom: Some(zoom), ..self }
    }

    /// Reads no tile outside west, south, east and north.
    pub fn bounds(self, bounds: [f64; 4]) -> Self {
        Self { bounds: Some(bounds), ..self }
    }

    /// Sets where a template's rows count from.
    pub fn scheme(self, scheme: Scheme) -> Self {
        Self { scheme: Some(scheme), ..self }
    }

    /// Sets how wide a raster tile is meant to be shown, in logical pixels.
    pub fn tile_size(self, tile_size: u32) -> Self {
        Self { tile_size, ..self }
    }

    /// Sets how elevation images hold heights.
    pub fn encoding(self, encoding: Encoding) -> Self {
        Self { encoding: Some(encoding), assumes_encoding: false, ..self }
    }

    /// Sets the credit.
    pub fn attribution(self, attribution: impl Into<String>) -> Self {
        Self { attribution: Some(attribution.into()), ..self }
    }

    /// Adds an HTTP header, such as one with an API key.
    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.insert(name, value);
        self
    }

    /// Sets whether an absent tile shows its parent.
    pub fn fills_from_parent(self, fills_from_parent: bool) -> Self {
        Self { fills_from_parent, ..self }
    }

    /// Whether it holds pictures.
    pub fn is_raster(&self) -> bool {
        self.kind == SourceKind::Raster
    }

    pub(crate) fn is_geojson(&self) -> bool {
        self.kind == SourceKind::GeoJson
    }

    pub(crate) fn is_remote(&self) -> bool {
        self.addresses().any(Address::is_remote)
    }

    /// What messages call it.
    pub(crate) fn place(&self) -> String {
        let other = if self.provider.is_some() { Provider::PLACE } else { "GeoJSON data" };
        self.addresses().next().map_or(other.into(), Address::to_string)
    }

    /// All the addresses that it names.
    pub(crate) fn addresses(&self) -> impl Iterator<Item = &Address> {
        self.url.iter().chain(&self.tiles)
    }
}
