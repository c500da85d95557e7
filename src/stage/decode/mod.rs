//! The decode stage: from a tile's stored bytes to flat arrays.
//!
//! Vector tiles are decoded by mvt-reader, behind a screen over the wire bytes. Left alone it
//! fails a layer for one bad feature, copies every property of every feature into a map, and
//! reserves room for a feature's whole command stream once per part. So the screen
//!
//! - passes one layer at a time, and only those that the scene reads (`screen`);
//! - keeps properties back, as indices (`properties`);
//! - drops broken features, passes the shapes of the rest in batches, and flattens what comes back
//!   at once (`shapes`).

mod cut;
mod elevation;
mod properties;
mod screen;
mod shapes;

pub use self::elevation::Elevation;
use super::{Layer, MipChain, Purpose, Recipe};
use crate::geo::TileId;
use crate::scene::{Encoding, Reads, Texture, premultiplied};
use crate::source::protobuf::{Field, Wire, WireError};
use crate::source::{Compression, FeatureSet, InflateError, mvt};

/// Far above any real tile, and a bound on the work and memory of the later stages.
const MAX_FEATURES: usize = 1_000_000;
const MAX_POINTS: usize = 4_000_000;
const MAX_LAYERS: usize = 1000;
const MAX_TEXT_MIB: usize = 64;

/// Why a tile is damaged.
#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    /// It does not inflate.
    #[error(transparent)]
    Inflate(#[from] InflateError),
    /// It is not a protocol buffer, or its fields have the wrong types.
    #[error(transparent)]
    Wire(#[from] WireError),
    /// A layer breaks the format's rules.
    #[error("layer `{0:.40}` {1}")]
    Layer(String, &'static str),
    /// It is past a limit.
    #[error("it has more than {0} {1}")]
    TooMany(usize, &'static str),
    /// mvt-reader refused what the screen let through.
    #[error(transparent)]
    Reader(#[from] mvt_reader::error::ParserError),
    /// A raster or elevation tile is not a picture that can be read.
    #[error("it is not a readable PNG, JPEG or WebP image ({0})")]
    Image(#[from] image::ImageError),
    /// An elevation tile is not in the encoding that the scene says.
    #[error(
        "none of its pixels is a height on Earth, so the source's `encoding` is probably wrong"
    )]
    Encoding,
    /// An elevation tile has a size that cannot be used.
    #[error("it is {0}x{1} px, and elevation tiles must be square, with a power of two a side")]
    ImageSize(u32, u32),
}

/// Which layers and keys to decode.
#[derive(Clone, Copy, Debug)]
pub enum LayerChoice<'a> {
    /// Every key of every layer.
    All,
    /// What a recipe reads for a tile.
    For(&'a Recipe, TileId, Purpose),
}

/// A decoded vector tile.
#[derive(Debug, Default)]
pub struct Decoded {
    /// The chosen layers that the tile has.
    pub layers: Vec<Layer>,
    /// How many of their features were broken, and left out.
    pub dropped_features: u32,
    /// The zooms that it is for.
    pub purpose: Purpose,
}

impl Decoded {
    /// The last whole zoom that the tile is for.
    pub(super) fn last_zoom(&self, id: TileId) -> u8 {
        self.purpose.last_zoom(id)
    }
}

/// Decodes vector, raster and elevation tiles.
#[derive(Default)]
pub struct DecodeStage {
    inflated: Vec<u8>,
    screen: screen::Screen,
    cutter: cut::Cutter,
}

impl DecodeStage {
    /// Decodes a vector tile. A tile of no bytes is valid, and has no layers.
    pub fn vector(
        &mut self,
        stored: &[u8],
        stated: Option<Compression>,
        choice: LayerChoice<'_>,
    ) -> Result<Decoded, DecodeError> {
        let _span = tracing::debug_span!("decode").entered();
        let mut tile = Wire::new(inflate(stored, stated, &mut self.inflated)?);
        let mut decoded = Decoded::default();
        let mut room = screen::Room { features: MAX_FEATURES, points: MAX_POINTS };
        let chosen = match choice {
            LayerChoice::All => None,
            LayerChoice::For(recipe, id, purpose) => Some(recipe.layers_for(id, purpose)),
        };
        while let Some((number, field)) = tile.field()? {
            let bytes = match (number, field) {
                (mvt::TILE_LAYER, Field::Bytes(bytes)) => bytes,
                // The format leaves the numbers from 16 on to extensions.
                (16.., _) => continue,
                _ => return Err(WireError.into()),
            };
            let name = screen::layer_name(bytes)?;
            let keys = match &chosen {
                Some(layers) if !layers.contains_key(name) => continue,
                Some(layers) => layers.get(name).copied(),
                None => None,
            };
            if decoded.layers.len() == MAX_LAYERS {
                return Err(DecodeError::TooMany(MAX_LAYERS, "layers"));
            }
            let (layer, dropped) = match self.screen.layer(bytes, name, keys, &mut room) {
                Ok(screened) => screened,
                // A layer of a later version is no damage, and the format asks to read on.
                Err(error) => {
                    decoded.dropped_features += screen::features_if_unknown(bytes)?.ok_or(error)?;
                    continue;
                }
            };
            decoded.dropped_features += dropped;
            if decoded.layers.iter().any(|earlier| earlier.name == name) {
                // Names must be unique, so the first one counts.
                decoded.dropped_features += layer.ids.len() as u32;
            } else {
                decoded.layers.push(layer);
            }
        }
        if decoded.layers.iter().map(Layer::text_bytes).sum::<u64>() >> 20 >= MAX_TEXT_MIB as u64 {
            return Err(DecodeError::TooMany(MAX_TEXT_MIB, "MiB of text in its features"));
        }
        Ok(decoded)
    }

    /// Cuts a tile out of GeoJSON. Its one layer has no name.
    pub fn geojson(&mut self, set: &FeatureSet, tile: TileId, reads: &Reads) -> Decoded {
        let _span = tracing::debug_span!("decode").entered();
        Decoded { layers: vec![self.cutter.cut(set, tile, reads)], ..Decoded::default() }
    }

    /// Decodes a picture, and premultiplies it. `None` if it is empty.
    pub fn raster(
        &mut self,
        stored: &[u8],
        stated: Option<Compression>,
    ) -> Result<Option<MipChain>, DecodeError> {
        let _span = tracing::debug_span!("decode").entered();
        let bytes @ [_, ..] = inflate(stored, stated, &mut self.inflated)? else { return Ok(None) };
        let image = Texture::decode(bytes, Texture::MAX_SIZE_PX)?.into_rgba8();
        let texels = image.pixels().map(|pixel| premultiplied(pixel.0)).collect();
        Ok(Some(MipChain::new(image.dimensions().into(), texels, MipChain::TILE_LEVELS)))
    }

    /// Decodes an elevation tile. `None` if it is empty, or none of its pixels has data.
    pub fn elevation(
        &mut self,
        stored: &[u8],
        stated: Option<Compression>,
        encoding: Encoding,
    ) -> Result<Option<Elevation>, DecodeError> {
        let _span = tracing::debug_span!("decode").entered();
        elevation::decode(inflate(stored, stated, &mut self.inflated)?, encoding)
    }
}

fn inflate<'a>(
    stored: &'a [u8],
    stated: Option<Compression>,
    scratch: &'a mut Vec<u8>,
) -> Result<&'a [u8], DecodeError> {
    match Compression::of_tile(stored, stated).inflate(stored, scratch) {
        // Brotli is only the last guess for bytes of no known kind, so it is not the one to blame.
        Err(InflateError::Damaged(Compression::Brotli, _)) if stated.is_none() => Ok(stored),
        result => Ok(result?),
    }
}
