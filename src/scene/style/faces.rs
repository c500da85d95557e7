//! Reads a style's `font-faces`: for each `text-font` name, files and the characters they serve.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use bytes::Bytes;
use serde_json::Value as Json;

use super::node::{Node, Read};
use crate::scene::{Address, Document, Fetch, FontFace, FontSource};

const MAX_FACES: usize = 1024;
const MAX_BYTES: usize = 256 << 20;
/// How many files are fetched at once.
const BATCH: usize = 4;

struct Entry<'a> {
    name: &'a str,
    address: Address,
    ranges: Vec<RangeInclusive<u32>>,
}

/// A file that cannot be fetched gives a warning, since other fonts can stand in for it.
pub(super) fn read(all: &Node<'_>, style: &Address, fetch: &dyn Fetch) -> Read<Vec<FontSource>> {
    let mut entries = Vec::new();
    for name in all.keys()? {
        let faces = all.key(name);
        match faces.json {
            Json::Array(_) => {
                for face in faces.items()? {
                    entries.push(entry(name, &face, style)?);
                }
            }
            _ => entries.push(entry(name, &faces, style)?),
        }
    }
    if entries.len() > MAX_FACES {
        return Err(all.mistake(format!("there are more than {MAX_FACES} font faces")));
    }

    let mut addresses = Vec::new();
    for Entry { address, .. } in &entries {
        if !addresses.contains(&address) {
            addresses.push(address);
        }
    }
    let mut files = HashMap::new();
    for batch in addresses.chunks(BATCH) {
        std::thread::scope(|scope| {
            let reads = Vec::from_iter(
                batch.iter().map(|at| scope.spawn(|| fetch.read(at, Document::Font))),
            );
            for (&address, read) in batch.iter().zip(reads) {
                match read.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
                    Ok(bytes) => _ = files.insert(address, Bytes::from(bytes)),
                    Err(error) => tracing::warn!("a font of `font-faces` is skipped: {error}"),
                }
            }
        });
        if files.values().map(Bytes::len).sum::<usize>() > MAX_BYTES {
            return Err(all.mistake(format!("the fonts are larger than {} MiB", MAX_BYTES >> 20)));
        }
    }
    let face = |Entry { name, address, ranges }: &Entry<'_>| {
        Some(FontFace::new(*name, files.get(address)?.clone()).ranges(ranges.clone()).into())
    };
    Ok(entries.iter().filter_map(face).collect())
}

fn entry<'a>(name: &'a str, face: &Node<'_>, style: &Address) -> Read<Entry<'a>> {
    let url = match face.json {
        Json::String(url) => url.clone(),
        Json::Object(_) => face.need("url")?,
        _ => return Err(face.mistake("expected an address, or an object with a `url`")),
    };
    let range = |item: Node<'_>| {
        let range = item.json.as_str().and_then(unicode_range);
        range.ok_or_else(|| item.mistake("expected a range such as U+0900-097F, U+26 or U+4??"))
    };
    let ranges = face.key("unicode-range").items()?.map(range).collect::<Read<_>>()?;
    Ok(Entry { name, address: style.join(&url).map_err(|error| face.mistake(error))?, ranges })
}

/// One range as CSS writes it.
fn unicode_range(text: &str) -> Option<RangeInclusive<u32>> {
    let digits = text.trim().strip_prefix(['U', 'u'])?.strip_prefix('+')?;
    let (first, last) = digits.split_once('-').unwrap_or((digits, digits));
    let number = |text: &str, wild| u32::from_str_radix(&text.replace('?', wild), 16).ok();
    Some(number(first, "0")?..=number(last, "F")?).filter(|range| !range.is_empty())
}
