//! Where a scene's tiles come from.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use self::{hairpin_altitude::*, hairpin_source_kind::*};
use super::arguments::{Text, array, choice, initialize, versioned};
use super::network::hairpin_header;
use super::provider::{hairpin_release_callback, hairpin_tile_callback, provider};
use super::status::{Result, call, hairpin_status, misuse};
use crate::{Altitude, Encoding, Source, SourceKind, TileId};

/// What a source holds.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::CheckedBitPattern)]
pub enum hairpin_source_kind {
    /// Mapbox vector tiles.
    HAIRPIN_SOURCE_VECTOR = 0,
    /// Pictures.
    HAIRPIN_SOURCE_RASTER = 1,
    /// Heights in the Terrarium encoding.
    HAIRPIN_SOURCE_TERRARIUM = 2,
    /// Heights in Mapbox's terrain-RGB.
    HAIRPIN_SOURCE_TERRAIN_RGB = 3,
    /// One GeoJSON document.
    HAIRPIN_SOURCE_GEOJSON = 4,
}

/// What the third coordinate of a GeoJSON line means.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::CheckedBitPattern)]
pub enum hairpin_altitude {
    /// Metres above the sea.
    HAIRPIN_ALTITUDE_SEA = 0,
    /// Metres above the terrain.
    HAIRPIN_ALTITUDE_GROUND = 1,
    /// Nothing: the line is draped.
    HAIRPIN_ALTITUDE_IGNORE = 2,
}

/// A source. Start from `hairpin_source_init`, and set one of `url`, `geojson` and `request_tile`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hairpin_source<'a> {
    /// The size of this struct.
    pub struct_size: usize,
    /// What it holds. With `geojson`, this is not read.
    pub kind: MaybeUninit<hairpin_source_kind>,
    /// An archive, a template, a TileJSON document or a GeoJSON file, on disk or on a server.
    pub url: Text<'a>,
    /// HTTP headers for the server of `url`.
    pub headers: *const hairpin_header<'a>,
    /// How many there are.
    pub header_count: usize,
    /// GeoJSON text.
    pub geojson: Text<'a>,
    /// For GeoJSON, what a line's third coordinate means.
    pub altitude: MaybeUninit<hairpin_altitude>,
    /// Asks the host for a tile.
    pub request_tile: hairpin_tile_callback,
    /// Called once when nothing uses `request_tile` any more, unless the source was refused. That
    /// can be just after the last scene and engine with the source were destroyed. May be null.
    pub release: hairpin_release_callback,
    /// Passed to those two.
    pub user: *mut c_void,
    /// The shallowest level to read, or -1 for the source's own.
    pub min_zoom: i32,
    /// The deepest level to read, or -1 for the source's own.
    pub max_zoom: i32,
    /// How wide a raster tile is meant to be shown, in logical pixels, or 0 for 512.
    pub tile_size: u32,
    /// The credit that goes with the data. May be null.
    pub attribution: Text<'a>,
}

fn level(zoom: i32, name: &str) -> Result<Option<u8>> {
    let deepest = TileId::MAX_ZOOM;
    let wrong = || misuse(format!("`{name}` is {zoom}, but must be from -1 to {deepest}"));
    (-1..=deepest.into()).contains(&zoom).then(|| zoom.try_into().ok()).ok_or_else(wrong)
}

pub(super) unsafe fn read_source(source: *const hairpin_source<'_>) -> Result<Source> {
    // SAFETY: the caller's promise.
    let (given, kind, altitude, headers) = unsafe {
        let it = versioned(source, "source")?;
        let headers = array(it.headers, it.header_count, "headers")?;
        (it, choice(it.kind, "kind")?, choice(it.altitude, "altitude")?, headers)
    };
    let (kind, encoding) = match kind {
        HAIRPIN_SOURCE_VECTOR => (SourceKind::Vector, None),
        HAIRPIN_SOURCE_RASTER => (SourceKind::Raster, None),
        HAIRPIN_SOURCE_TERRARIUM => (SourceKind::Elevation, Some(Encoding::Terrarium)),
        HAIRPIN_SOURCE_TERRAIN_RGB => (SourceKind::Elevation, Some(Encoding::Mapbox)),
        HAIRPIN_SOURCE_GEOJSON => (SourceKind::GeoJson, None),
    };
    let altitude = match altitude {
        HAIRPIN_ALTITUDE_SEA => Altitude::Sea,
        HAIRPIN_ALTITUDE_GROUND => Altitude::Ground,
        HAIRPIN_ALTITUDE_IGNORE => Altitude::Ignore,
    };
    let headers = headers
        .iter()
        .map(|header| Ok((header.name.required("name")?, header.value.required("value")?)))
        .collect::<Result<Vec<_>>>()?;
    let levels = (level(given.min_zoom, "min_zoom")?, level(given.max_zoom, "max_zoom")?);
    let attribution = given.attribution.optional("attribution")?;

    // Nothing fails after this, so a source that is refused is never released.
    let places = (given.url.optional("url")?, given.geojson.optional("geojson")?);
    let mut source = match (places, given.request_tile) {
        ((Some(url), None), None) => Source { encoding, ..Source::new(kind, url) },
        ((None, Some(text)), None) => Source::geojson(text),
        ((None, None), request @ Some(_)) => {
            let provider = provider(request, given.release, given.user);
            Source { encoding, ..Source::provided(kind, provider) }
        }
        _ => return Err(misuse("a source needs one of `url`, `geojson` and `request_tile`")),
    };
    (source.min_zoom, source.max_zoom) = levels;
    source.attribution = attribution.map(Into::into);
    if given.tile_size > 0 {
        source.tile_size = given.tile_size;
    }
    let with_header = |source: Source, (name, value)| source.header(name, value);
    Ok(headers.into_iter().fold(source.altitude(altitude), with_header))
}

/// Gives the defaults: vector tiles, at the levels that the source states.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_source_init(
    out: *mut hairpin_source<'_>,
    struct_size: usize,
) -> hairpin_status {
    let source = hairpin_source {
        struct_size,
        kind: MaybeUninit::new(HAIRPIN_SOURCE_VECTOR),
        url: Text::default(),
        headers: std::ptr::null(),
        header_count: 0,
        geojson: Text::default(),
        altitude: MaybeUninit::new(HAIRPIN_ALTITUDE_SEA),
        request_tile: None,
        release: None,
        user: std::ptr::null_mut(),
        min_zoom: -1,
        max_zoom: -1,
        tile_size: 0,
        attribution: Text::default(),
    };
    // SAFETY: the caller's promise.
    call(|| unsafe { initialize(out, struct_size, source) })
}
