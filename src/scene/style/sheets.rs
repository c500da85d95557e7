//! Reads a style's sprite sheets: for each an index and a picture, at one and two times the size.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

use super::node::{Node, Read};
use crate::scene::{
    Address, Document, Fetch, SceneError, SpriteImage, Sprites, Stretch, Texture, text_of,
};

/// As many pixels as the largest atlas has.
const MAX_PIXELS: u64 = (Texture::MAX_SIZE_PX as u64).pow(2);
const MAX_SHEETS: usize = 64;

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    #[serde(deserialize_with = "pixels")]
    x: u32,
    #[serde(deserialize_with = "pixels")]
    y: u32,
    #[serde(deserialize_with = "pixels")]
    width: u32,
    #[serde(deserialize_with = "pixels")]
    height: u32,
    pixel_ratio: Option<f32>,
    sdf: Option<bool>,
    stretch_x: Option<Vec<[f32; 2]>>,
    stretch_y: Option<Vec<[f32; 2]>>,
    content: Option<[f32; 4]>,
}

/// Some tools write `294.0`.
fn pixels<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let number = Some(f64::deserialize(deserializer)?).filter(|number| *number >= 0.0);
    number.map(|it| it.round() as u32).ok_or_else(|| serde::de::Error::custom("it is negative"))
}

type Sheet = Result<Vec<SpriteImage>, SceneError>;

/// The sprites, and whether every sheet was there. One that is missing or damaged gives a warning.
pub(super) fn read(sprite: &Node<'_>, style: &Address, fetch: &dyn Fetch) -> Read<(Sprites, bool)> {
    let (mut images, mut has_all) = (Vec::new(), true);
    let mut add = |at: &Node<'_>, id: &str, url: &str| {
        let address = style.join(url).map_err(|error| at.mistake(error))?;
        let prefix = if id == "default" { String::new() } else { format!("{id}:") };
        let sheet = match url {
            "" => Err(SceneError::value("sprite", "its address is empty")),
            _ => both_sizes(&address, &prefix, fetch),
        };
        match sheet {
            Ok(sheet) => images.extend(sheet),
            Err(error) if error.is_outage() => return Err(at.mistake(error)),
            Err(error) => {
                tracing::warn!("the map is drawn without a sprite sheet: {error}");
                has_all = false;
            }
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
        None if sprite.items()?.nth(MAX_SHEETS).is_some() => {
            return Err(sprite.mistake(format!("there are more than {MAX_SHEETS} sprite sheets")));
        }
        None => {
            for sheet in sprite.items()? {
                add(&sheet, &sheet.need::<String>("id")?, &sheet.need::<String>("url")?)?;
            }
        }
    }
    Ok((Sprites::new(images).map_err(|error| sprite.mistake(error))?, has_all))
}

/// Both sizes are fetched at once. Either stands in for the other, so a server is only waited for
/// while there is neither.
fn both_sizes(stem: &Address, prefix: &str, fetch: &dyn Fetch) -> Sheet {
    let once = |is_dense| sheet(stem, is_dense, prefix, |at, kind| fetch.read_once(at, kind));
    let mut sizes = std::thread::scope(|scope| {
        let dense = scope.spawn(|| once(true));
        [once(false), dense.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))]
    });
    let is_out = |size: &Sheet| size.as_ref().is_err_and(SceneError::is_outage);
    if let Some(index) = sizes.iter().position(is_out).filter(|_| sizes.iter().all(Sheet::is_err)) {
        sizes[index] = sheet(stem, index == 1, prefix, |at, kind| fetch.read(at, kind));
        if index == 0 && is_out(&sizes[1]) {
            sizes[1] = once(true);
        }
    }
    match sizes {
        [Ok(plain), Ok(dense)] => Ok(plain.into_iter().chain(dense).collect()),
        [Ok(images), Err(error)] | [Err(error), Ok(images)] => {
            if !error.is_absence() {
                tracing::warn!("a sprite sheet's other size stands in for this one: {error}");
            }
            Ok(images)
        }
        [Err(plain), Err(dense)] => {
            Err(if plain.is_absence() && !dense.is_absence() { dense } else { plain })
        }
    }
}

fn sheet(
    stem: &Address,
    is_dense: bool,
    prefix: &str,
    fetch: impl Fn(&Address, Document) -> Result<Vec<u8>, SceneError>,
) -> Sheet {
    let size = if is_dense { "@2x" } else { "" };
    let [index_at, picture_at] =
        ["json", "png"].map(|kind| stem.with_suffix(&format!("{size}.{kind}")));
    let fail =
        |at: &Address, cause: &dyn std::fmt::Display| SceneError::value(at.to_string(), cause);
    let index = fetch(&index_at, Document::SpriteIndex)?;
    let entries: BTreeMap<String, Json> =
        serde_json::from_str(&text_of(&index_at.to_string(), &index)?)
            .map_err(|error| fail(&index_at, &format!("not a sprite index: {error}")))?;
    Document::SpriteIndex.checked(&index_at, index)?;
    let (mut index, mut broken) = (BTreeMap::new(), Vec::new());
    for (name, json) in entries {
        match Entry::deserialize(json) {
            Ok(entry) => _ = index.insert(name, entry),
            Err(_) => broken.push(name),
        }
    }
    if !broken.is_empty() {
        tracing::warn!("{index_at}: broken entries are skipped: `{:.200}`", broken.join("`, `"));
    }
    let picture = Texture::decode(&fetch(&picture_at, Document::Picture)?, Texture::MAX_SIZE_PX)
        .map_err(|error| fail(&picture_at, &error))?
        .into_rgba8();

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
