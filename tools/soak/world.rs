//! The soak's data: the demo's valley in archives that get replaced, and as tiles for a provider.

use std::io::{Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;
use hairpin::{Archive, Download, DownloadSettings, Encoding, LonLat, Region, Route, Scene};
use hairpin::{Raster, Renderer, SceneFile, Source, SourceKind, TileId};

use crate::Result;
use crate::provider::{Faults, Provider, Tiles};

const NAMES: [&str; 2] = ["streets", "height"];
const FORMATS: [Archive; 2] = [Archive::PmTiles, Archive::MbTiles];
/// How far from the middle of the pass road each edition reaches in degrees, and its deepest zoom.
/// They differ in their pictures, and in where each tile lies in the file.
const EDITIONS: [(f64, u8); 2] = [(0.04, 14), (0.08, 11)];

/// An archive that scenes name, and the editions that may be put there.
struct Shelf {
    path: PathBuf,
    editions: Vec<Vec<u8>>,
}

pub struct World {
    pub road: Route,
    middle: LonLat,
    /// By name, and then by format.
    shelves: [[Shelf; 2]; 2],
    /// By name.
    tiles: [Arc<Tiles>; 2],
    _folder: tempfile::TempDir,
}

impl World {
    pub fn make() -> Result<Self> {
        let (folder, road) = (tempfile::tempdir()?, Route::demo()?);
        let middle @ LonLat { lon, lat } = road.track().at(road.track().length_m() / 2.0).0;
        let file = |name, format: Archive| format!("{name}.{}", format.extension());
        let shelf = |name, format| Shelf {
            path: folder.path().join(file(name, format)),
            editions: Vec::new(),
        };
        let mut shelves = NAMES.map(|name| FORMATS.map(|format| shelf(name, format)));
        for (reach, zoom) in EDITIONS {
            let region =
                Region::new([lon - reach, lat - reach, lon + reach, lat + reach], 5..=zoom)?;
            let mut scene = SceneFile::demo();
            for (index, format) in FORMATS.into_iter().enumerate() {
                let mut settings = DownloadSettings::default();
                settings.archive = format;
                let made = folder.path().join(format!("{zoom}-{index}"));
                let download = Download::plan(&scene, region, settings)?;
                scene = SceneFile::read(download.run(&made, |_| ControlFlow::Continue(()))?)?;
                for (name, shelves) in NAMES.into_iter().zip(&mut shelves) {
                    shelves[index].editions.push(std::fs::read(made.join(file(name, format)))?);
                }
            }
        }
        for shelf in shelves.as_flattened() {
            std::fs::write(&shelf.path, &shelf.editions[0])?;
        }
        let tiles = [read_all(&shelves[0][1].path)?.into(), read_all(&shelves[1][1].path)?.into()];
        Ok(Self { road, middle, shelves, tiles, _folder: folder })
    }

    /// Somewhere in the valley, or now and then beyond the data.
    pub fn place(&self, rng: &mut Rng) -> LonLat {
        let reach = if rng.u8(..10) == 0 { 0.3 } else { 0.04 };
        let mut near = |degrees: f64| degrees + reach * (2.0 * rng.f64() - 1.0);
        LonLat::new(near(self.middle.lon), near(self.middle.lat))
    }

    /// The demo, flat or on terrain and perhaps under pictures, with each source in an archive or
    /// with a new provider.
    pub fn scene(&self, faults: &Arc<Faults>, rng: &mut Rng) -> Result<Scene> {
        let provided = |kind, index: usize, is_endless| {
            let (tiles, faults) = (self.tiles[index].clone(), faults.clone());
            let deepest = tiles.keys().map(|tile| tile.z).max().unwrap_or(0);
            let source = Source::provided(kind, Arc::new(Provider { tiles, is_endless, faults }));
            source.min_zoom(5).max_zoom(if is_endless { 18 } else { deepest })
        };
        let mut source = |kind, index: usize| match self.shelves[index].get(rng.usize(..4)) {
            Some(shelf) => Source::new(kind, &shelf.path),
            None => provided(kind, index, rng.bool()),
        };
        let mut scene = SceneFile::demo()
            .source(NAMES[0], source(SourceKind::Vector, 0))
            .source(NAMES[1], source(SourceKind::Elevation, 1).encoding(Encoding::Terrarium))
            .scene()?;
        let pictures = provided(SourceKind::Raster, 1, true).tile_size(128);
        let (is_flat, has_pictures) = (rng.bool(), rng.u8(..3) == 0);
        let change = |look: &mut Scene| {
            look.terrain.take_if(|_| is_flat);
            if has_pictures {
                look.sources.insert("pictures".into(), pictures.clone());
                look.renderers.insert(0, Renderer::raster("pictures", Raster::default()));
            }
        };
        scene.themes.values_mut().for_each(change);
        change(&mut scene);
        Ok(scene)
    }

    /// Replaces an archive, removes it, or leaves it half written.
    pub fn disturb(&self, rng: &mut Rng) -> Result {
        let shelf = &self.shelves.as_flattened()[rng.usize(..NAMES.len() * FORMATS.len())];
        let edition = &shelf.editions[rng.usize(..EDITIONS.len())];
        match rng.u8(..8) {
            0 => _ = std::fs::remove_file(&shelf.path),
            // SQLite cannot tell a file that lacks only a part of its last page.
            1 => std::fs::write(&shelf.path, &edition[..rng.usize(..edition.len() / 2)])?,
            _ => shelf.put(edition, rng)?,
        }
        Ok(())
    }

    /// Puts a whole edition in the place of each archive.
    pub fn mend(&self, rng: &mut Rng) -> Result {
        let mut shelves = self.shelves.as_flattened().iter();
        shelves.try_for_each(|shelf| shelf.put(&shelf.editions[rng.usize(..EDITIONS.len())], rng))
    }
}

impl Shelf {
    fn put(&self, edition: &[u8], rng: &mut Rng) -> Result {
        if rng.bool() {
            let beside = self.path.with_extension("new");
            std::fs::write(&beside, edition)?;
            return Ok(std::fs::rename(beside, &self.path)?);
        }
        let mut options = std::fs::File::options();
        let mut file = options.write(true).create(true).truncate(rng.bool()).open(&self.path)?;
        file.write_all(edition)?;
        Ok(file.set_len(edition.len() as u64)?)
    }
}

/// The tiles of an MBTiles archive, inflated so that damage to them reaches the decoder.
fn read_all(path: &Path) -> Result<Tiles> {
    let (archive, mut tiles) = (rusqlite::Connection::open(path)?, Tiles::new());
    let mut query =
        archive.prepare("SELECT zoom_level, tile_column, tile_row, tile_data FROM tiles")?;
    for row in query.query_map([], |row| <(u8, u32, u32, Vec<u8>)>::try_from(row))? {
        let ((z, x, y, stored), mut plain) = (row?, Vec::new());
        let is_gzipped = flate2::read::GzDecoder::new(&stored[..]).read_to_end(&mut plain).is_ok();
        tiles.insert(TileId::new(z, x, y).flipped(), if is_gzipped { plain } else { stored });
    }
    Ok(tiles)
}
