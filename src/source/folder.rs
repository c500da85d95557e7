//! Tiles as files, named by a template such as `tiles/{z}/{x}/{y}.mvt`.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use super::{Container, Content, MAX_TILE_BYTES, SourceError, SourceInfo};
use crate::geo::TileId;

pub(super) struct Folder {
    template: String,
}

impl Folder {
    pub(super) fn open(template: &str) -> Result<(Self, SourceInfo), SourceError> {
        let is_pyramid = template.split_once("{z}").and_then(|(root, rest)| {
            (rest.contains("{x}") && rest.contains("{y}")).then_some(root)
        });
        let Some(root) = is_pyramid else {
            return Err(SourceError::new(template, "a template needs {z}, and then {x} and {y}"));
        };
        let levels = numbers_after(root)?;
        let levels: Vec<u8> = levels.iter().filter_map(|&z| z.try_into().ok()).collect();
        let levels = &levels[..levels.partition_point(|&z| z <= TileId::MAX_ZOOM)];
        let (Some(&min_zoom), Some(&max_zoom)) = (levels.first(), levels.last()) else {
            return Err(SourceError::new(template, "there are no tiles here"));
        };
        let mut info = SourceInfo::with_zooms(min_zoom, max_zoom);
        let extension = Path::new(template).extension().unwrap_or_default();
        info.content = Content::from_format(&extension.to_string_lossy());
        if let Some(tile) = middle_tile(template, max_zoom) {
            info.center_on(tile);
        }
        Ok((Self { template: template.into() }, info))
    }
}

impl Container for Folder {
    fn read(&self, TileId { z, x, y }: TileId) -> Result<Option<Vec<u8>>, SourceError> {
        let path = fill(&fill(&fill(&self.template, "{z}", z.into()), "{x}", x), "{y}", y);
        let mut bytes = Vec::new();
        let read = File::open(&path)
            .and_then(|file| file.take(MAX_TILE_BYTES as u64 + 1).read_to_end(&mut bytes));
        match read {
            Ok(..=MAX_TILE_BYTES) => Ok(Some(bytes)),
            Ok(_) => Err(SourceError::new(path, "the file is too large for a tile")),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(SourceError::new(path, error)),
        }
    }
}

fn fill(template: &str, placeholder: &str, number: u32) -> String {
    template.replace(placeholder, &number.to_string())
}

/// The numbers, in order, with which existing names continue the start of a path.
fn numbers_after(start: &str) -> Result<Vec<u32>, SourceError> {
    let (folder, prefix) =
        start.split_at(start.rfind(std::path::is_separator).map_or(0, |i| i + 1));
    let folder = if folder.is_empty() { "." } else { folder };
    let entries = std::fs::read_dir(folder).map_err(|error| SourceError::new(folder, error))?;
    let mut numbers: Vec<u32> = entries
        .filter_map(|entry| {
            let name = entry.ok()?.file_name();
            name.to_str()?
                .strip_prefix(prefix)?
                .split(|c: char| !c.is_ascii_digit())
                .next()?
                .parse()
                .ok()
        })
        .collect();
    numbers.sort_unstable();
    Ok(numbers)
}

/// The middle tile of a level's middle column.
fn middle_tile(template: &str, z: u8) -> Option<TileId> {
    let middle = |path: &str, placeholder| {
        let numbers = numbers_after(path.split_once(placeholder)?.0).ok()?;
        numbers.get(numbers.len() / 2).copied()
    };
    let level = fill(template, "{z}", z.into());
    let x = middle(&level, "{x}")?;
    Some(TileId::new(z, x, middle(&fill(&level, "{x}", x), "{y}")?))
}
