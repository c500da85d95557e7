//! Tiles as files, named by a template such as `tiles/{z}/{x}/{y}.mvt`.

use std::io::ErrorKind;

use super::template::Templates;
use super::{Container, MAX_TILE_BYTES, SourceError, SourceInfo};
use crate::geo::TileId;
use crate::scene::{Source, read_file};

pub(super) struct Folder(Templates);

impl Folder {
    /// The levels are those of the files, unless the source states both ends.
    pub(super) fn open(
        templates: Templates,
        source: &Source,
    ) -> Result<(Self, SourceInfo), SourceError> {
        let template = templates.first().exposed();
        let mut info = match (source.min_zoom, source.max_zoom) {
            (Some(min_zoom), Some(max_zoom)) => SourceInfo::with_zooms(min_zoom, max_zoom),
            _ => levels(&template)?,
        };
        if let Some(tile) = middle_tile(&template, info.max_zoom) {
            info.center_on(templates.renumbered(tile));
        }
        Ok((Self(templates), info))
    }
}

impl Container for Folder {
    fn read(&self, tile: TileId) -> Result<Option<Vec<u8>>, SourceError> {
        let address = self.0.address(tile);
        match address.path().map(|path| read_file(path, MAX_TILE_BYTES)).transpose() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map_err(|error| SourceError::new(address, error)),
        }
    }
}

fn levels(template: &str) -> Result<SourceInfo, SourceError> {
    let Some((root, _)) = template.split_once("{z}").filter(|(root, _)| !root.contains("{x}"))
    else {
        let cause = "a template that does not start with {z} needs `min_zoom` and `max_zoom`";
        return Err(SourceError::new(template, cause));
    };
    let levels = numbers_after(root)?;
    match levels[..levels.partition_point(|&z| z <= TileId::MAX_ZOOM.into())] {
        [] => Err(SourceError::new(template, "there are no tiles here")),
        ref levels => Ok(SourceInfo::with_zooms(levels[0] as u8, levels[levels.len() - 1] as u8)),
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
