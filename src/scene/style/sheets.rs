//! Reads a style's sprite sheets: for each an index and a picture, at one and two times the size.

use std::collections::BTreeMap;

use super::node::{Node, Read};
use crate::scene::{
    Address, Fetch, SceneError, SpriteImage, Sprites, Stretch, Texture, without_bom,
};

/// As many pixels as the largest atlas has.
const MAX_PIXELS: u64 = (Texture::MAX_SIZE_PX as u64).pow(2);

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    x: u32,
    y: u32,
    width: u32,
    height: u32,
    pixel_ratio: Option<f32>,
    sdf: Option<bool>,
    stretch_x: Option<Vec<[f32; 2]>>,
    stretch_y: Option<Vec<[f32; 2]>>,
    content: Option<[f32; 4]>,
}

pub(super) fn read(sprite: &Node<'_>, style: &Address, fetch: &dyn Fetch) -> Read<Sprites> {
    let mut images = Vec::new();
    let mut add = |at: &Node<'_>, id: &str, url: &str| {
        let address = style.join(url).map_err(|error| at.mistake(error))?;
        let prefix = if id == "default" { String::new() } else { format!("{id}:") };
        // Both sizes are fetched at once. Either stands in for the other.
        let [plain, dense] = std::thread::scope(|scope| {
            let dense = scope.spawn(|| sheet(&address, true, &prefix, fetch));
            let plain = sheet(&address, false, &prefix, fetch);
            [plain, dense.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))]
        });
        match (plain, dense) {
            (Err(error), Err(_)) => return Err(at.mistake(error)),
            (plain, dense) => images.extend(plain.into_iter().chain(dense).flatten()),
        }
        if images.iter().map(|image: &SpriteImage| image.texture.pixels().len() as u64).sum::<u64>()
            > MAX_PIXELS
        {
            return Err(at.mistake("the sprites do not fit in an atlas of 4096 px a side"));
        }
        Ok(())
    };
    match sprite.json.as_str() {
        Some(url) => add(sprite, "default", url)?,
        None => {
            for sheet in sprite.items()? {
                add(&sheet, &sheet.need::<String>("id")?, &sheet.need::<String>("url")?)?;
            }
        }
    }
    Sprites::new(images).map_err(|error| sprite.mistake(error))
}

fn sheet(
    stem: &Address,
    is_dense: bool,
    prefix: &str,
    fetch: &dyn Fetch,
) -> Result<Vec<SpriteImage>, SceneError> {
    let size = if is_dense { "@2x" } else { "" };
    let [index_at, picture_at] =
        ["json", "png"].map(|kind| stem.with_suffix(&format!("{size}.{kind}")));
    let fail =
        |at: &Address, cause: &dyn std::fmt::Display| SceneError::value(at.to_string(), cause);
    let index = fetch.read(&index_at)?;
    let index: BTreeMap<String, Entry> =
        serde_json::from_slice(without_bom(&index)).map_err(|error| fail(&index_at, &error))?;
    let picture = Texture::decode(&fetch.read(&picture_at)?, Texture::MAX_SIZE_PX)
        .map_err(|error| fail(&picture_at, &error))?;

    // MapLibre leaves out an entry that is empty or reaches outside its picture.
    let is_within =
        |from: u32, length: u32, side: u32| length > 0 && from.saturating_add(length) <= side;
    let sound = || {
        index.iter().filter(|(_, entry)| {
            is_within(entry.x, entry.width, picture.width())
                && is_within(entry.y, entry.height, picture.height())
                && entry.pixel_ratio.is_none_or(|ratio| ratio > 0.0)
        })
    };
    if sound().map(|(_, entry)| u64::from(entry.width * entry.height)).sum::<u64>() > MAX_PIXELS {
        return Err(fail(&index_at, &"its images do not fit in an atlas of 4096 px a side"));
    }
    let image = |(name, entry): (&String, &Entry)| SpriteImage {
        name: format!("{prefix}{name}"),
        texture: Texture::from_fn([entry.width, entry.height], |x, y| {
            picture[(entry.x + x, entry.y + y)].0
        }),
        pixel_ratio: entry.pixel_ratio.unwrap_or(1.0),
        is_dense,
        is_distance_field: entry.sdf == Some(true),
        stretch: Stretch {
            zones: [&entry.stretch_x, &entry.stretch_y]
                .map(|zones| zones.clone().unwrap_or_default()),
            content: entry.content,
        },
    };
    Ok(sound().map(image).collect())
}
