//! What a source says about itself.

use std::sync::Arc;

use glam::DVec2;

use super::Compression;
use crate::geo::{Bounds, Camera, LonLat, TileId, Viewport, world_size_px};
use crate::scene::{Encoding, Source, SourceKind};

/// The kind of tiles in a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Mapbox vector tiles.
    Vector,
    /// Pictures, which may hold elevation.
    Images,
}

impl Content {
    /// The kind that a file extension or an MBTiles `format`, which may be a media type, stands for.
    pub(super) fn from_format(format: &str) -> Option<Self> {
        match format.to_lowercase().trim_start_matches("image/") {
            "pbf" | "mvt" | "application/vnd.mapbox-vector-tile" => Some(Self::Vector),
            "png" | "webp" | "jpg" | "jpeg" => Some(Self::Images),
            _ => None,
        }
    }
}

/// What a source says about itself.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceInfo {
    /// The kind of tiles, if stated.
    pub content: Option<Content>,
    /// How tiles are compressed, if stated.
    pub compression: Option<Compression>,
    /// The shallowest level.
    pub min_zoom: u8,
    /// The deepest level.
    pub max_zoom: u8,
    /// Where the tiles are, if stated.
    pub bounds: Option<Bounds>,
    /// Where the data is, for a source whose tiles reach beyond it.
    pub extent: Option<Bounds>,
    /// The height of the highest 3D line.
    pub top_m: f64,
    /// A good place to start looking, and its zoom.
    pub center: Option<(LonLat, f64)>,
    /// How elevation tiles hold heights, where that is not as the scene assumed.
    pub encoding: Option<Encoding>,
    /// See [`Source::tile_size`].
    pub tile_size: u32,
    /// See [`Source::fills_from_parent`].
    pub fills_from_parent: bool,
    /// See [`Source::underzoom`].
    pub underzoom: u8,
    /// What is added to the zoom before it is rounded down to a level.
    pub level_bias: f64,
    /// Its credit, as plain text.
    pub attribution: Option<Arc<str>>,
}

impl SourceInfo {
    /// A source that states its levels and nothing else.
    pub fn with_zooms(min_zoom: u8, max_zoom: u8) -> Self {
        let max_zoom = max_zoom.min(TileId::MAX_ZOOM);
        let min_zoom = min_zoom.min(max_zoom);
        Self {
            content: None,
            compression: None,
            min_zoom,
            max_zoom,
            bounds: None,
            extent: None,
            top_m: 0.0,
            center: None,
            encoding: None,
            tile_size: 512,
            fills_from_parent: true,
            underzoom: Source::MAX_UNDERZOOM,
            level_bias: 0.0,
            attribution: None,
        }
    }

    /// Narrows this to what the scene says of the source. Fails if the two do not fit.
    pub(super) fn narrow(&mut self, source: &Source) -> Result<(), &'static str> {
        self.max_zoom = source.max_zoom.map_or(self.max_zoom, |max| max.min(self.max_zoom));
        self.min_zoom = source.min_zoom.map_or(self.min_zoom, |min| min.max(self.min_zoom));
        self.bounds = source.bounds.and_then(Bounds::from_degrees).or(self.bounds);
        Source {
            tile_size: self.tile_size,
            fills_from_parent: self.fills_from_parent,
            underzoom: self.underzoom,
            ..
        } = *source;
        match (self.content, source.kind) {
            (Some(Content::Images), SourceKind::Vector) => Err("it holds images, not vector tiles"),
            (Some(Content::Vector), SourceKind::Raster | SourceKind::Elevation) => {
                Err("it holds vector tiles, not images")
            }
            _ if self.min_zoom > self.max_zoom => {
                Err("it has no level between min_zoom and max_zoom")
            }
            _ => Ok(()),
        }
    }

    /// Starts the view on one tile, for a source that does not say where its data is.
    pub(super) fn center_on(&mut self, tile: TileId) {
        let middle = tile.bounds().min + tile.size() / 2.0;
        self.center = Some((LonLat::from_world(middle), tile.z.into()));
    }

    /// Whether the source could have this tile.
    pub fn may_have(&self, tile: TileId) -> bool {
        (self.min_zoom..=self.max_zoom).contains(&tile.z) && self.touches(tile)
    }

    /// Whether the source could have anything in a tile's square.
    pub fn touches(&self, tile: TileId) -> bool {
        self.bounds.is_none_or(|bounds| bounds.touches(tile.bounds()))
    }

    /// A camera that looks straight down on the data.
    pub fn opening_camera(&self, viewport: &Viewport) -> Camera {
        let (mut center, stated_zoom) = self.center.unwrap_or_default();
        let mut zoom = stated_zoom.max(self.min_zoom.into()).min(Camera::MAX_ZOOM);
        // Many archives leave their centre or its zoom at 0, so the bounds have the last word.
        if let Some(bounds @ Bounds { min, max }) = self.bounds.or(self.extent) {
            let view_px = DVec2::new(viewport.width.into(), viewport.height.into());
            let fit = (view_px / ((max - min) * world_size_px(0.0))).min_element().log2();
            zoom = zoom.max(fit.min(f64::from(self.max_zoom) + 2.0).min(18.0));
            let (stated, middle) = (center.to_world(), min.midpoint(max));
            let is_inside =
                self.center.is_some() && bounds.touches(Bounds { min: stated, max: stated });
            let leeway = ((max - min - view_px / world_size_px(zoom)) / 2.0).max(DVec2::ZERO);
            center = LonLat::from_world(if is_inside {
                stated.clamp(middle - leeway, middle + leeway)
            } else {
                middle
            });
        }
        let camera = Camera { center, zoom, ..Camera::default() };
        if camera.validate().is_ok() { camera } else { Camera::default() }
    }
}
