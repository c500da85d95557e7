//! The demo's world: a made-up alpine valley, served as real vector and elevation tiles.
//!
//! `demo://streets` is MVT in the OpenMapTiles schema, and `demo://height` is Terrarium PNG. The
//! world fills one tile of level 10, in the open Atlantic so that nobody takes it for a real place.
//! Positions in here are true metres east and south of that tile's centre.

mod features;
mod landcover;
mod noise;
mod relief;
mod settlement;
mod tiles;
mod valley;

use std::sync::{Arc, Mutex, OnceLock, Weak};

use self::features::Features;
use self::relief::Relief;
use super::{Compression, Container, Content, SourceError, SourceInfo, locked};
use crate::geo::{LonLat, TileId};

const HOME: TileId = TileId::new(10, 426, 364);
/// The width of [`HOME`] at its latitude.
const SIZE_M: f32 = 27_200.0;

/// The pass road, from the valley's floor over the saddle.
pub fn pass_road() -> impl Iterator<Item = LonLat> {
    let to_world =
        |at: glam::Vec2| HOME.bounds().min + ((at / SIZE_M).as_dvec2() + 0.5) * HOME.size();
    settlement::pass_road().into_iter().map(to_world).map(LonLat::from_world)
}

#[derive(Default)]
struct World {
    relief: OnceLock<Relief>,
    features: OnceLock<Features>,
}

impl World {
    /// The two sources share one world, which lasts only as long as they do.
    fn shared() -> Arc<Self> {
        static SHARED: Mutex<Weak<World>> = Mutex::new(Weak::new());
        let mut shared = locked(&SHARED);
        let world = shared.upgrade().unwrap_or_default();
        *shared = Arc::downgrade(&world);
        world
    }
}

pub(super) struct Demo {
    content: Content,
    world: Arc<World>,
}

impl Demo {
    pub(super) fn open(name: &str) -> Result<(Self, SourceInfo), SourceError> {
        let (content, max_zoom) = match name {
            "streets" => (Content::Vector, 14),
            "height" => (Content::Images, 12),
            _ => return Err(SourceError::new(name, "the demo has `streets` and `height`")),
        };
        let info = SourceInfo {
            content: Some(content),
            compression: Some(Compression::None),
            bounds: Some(HOME.bounds()),
            ..SourceInfo::with_zooms(5, max_zoom)
        };
        Ok((Self { content, world: World::shared() }, info))
    }
}

impl Container for Demo {
    fn read(&self, tile: TileId) -> Result<Option<Vec<u8>>, SourceError> {
        if tile.ancestor(HOME.z) != HOME.ancestor(tile.z) {
            return Ok(None);
        }
        let relief = self.world.relief.get_or_init(Relief::generate);
        Ok(Some(match self.content {
            Content::Images => tiles::elevation(relief, tile)
                .map_err(|error| SourceError::new("demo://height", error))?,
            Content::Vector => {
                tiles::vector(self.world.features.get_or_init(|| Features::generate(relief)), tile)
            }
        }))
    }
}
