//! Where a scene's fonts are. `text` reads them.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use bytes::Bytes;

/// The files of a folder that are taken for fonts.
pub(crate) const FONT_SUFFIXES: [&str; 4] = [".ttf", ".otf", ".ttc", ".otc"];
/// How far fonts are looked for in a folder, in case it is the wrong one.
const MAX_DEPTH: usize = 8;
const MAX_ENTRIES: usize = 50_000;

/// The fonts of a scene's labels. After them comes the built-in Noto Sans, and then the system's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FontSources {
    /// In order of preference.
    pub given: Vec<FontSource>,
    /// Whether the system's fonts are searched for a name or a character that no other font has.
    pub system: bool,
}

impl Default for FontSources {
    fn default() -> Self {
        Self { given: Vec::new(), system: true }
    }
}

/// One place that fonts come from.
#[derive(Clone, Debug, PartialEq)]
pub enum FontSource {
    /// A font file, or a folder of them. Its fonts go by their own names.
    Path(PathBuf),
    /// A font in memory, as in a style's `font-faces`.
    Face(FontFace),
}

impl<T: AsRef<Path>> From<T> for FontSource {
    fn from(path: T) -> Self {
        Self::Path(path.as_ref().into())
    }
}

impl From<FontFace> for FontSource {
    fn from(face: FontFace) -> Self {
        Self::Face(face)
    }
}

/// A font in memory, and the name that labels call it by.
#[derive(Clone)]
pub struct FontFace {
    pub(crate) name: String,
    pub(crate) bytes: Bytes,
    /// The code points that it is used for: all, if there are none.
    pub(crate) ranges: Vec<RangeInclusive<u32>>,
}

impl FontFace {
    /// A TrueType or OpenType font under a name such as `Brand Bold`.
    pub fn new(name: impl Into<String>, bytes: impl AsRef<[u8]> + Send + 'static) -> Self {
        Self { name: name.into(), bytes: Bytes::from_owner(bytes), ranges: Vec::new() }
    }

    /// Uses the font only for these code points.
    pub fn ranges(self, ranges: impl IntoIterator<Item = RangeInclusive<u32>>) -> Self {
        Self { ranges: ranges.into_iter().collect(), ..self }
    }
}

impl PartialEq for FontFace {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.ranges) == (&other.name, &other.ranges)
            && (std::ptr::eq(&*self.bytes, &*other.bytes) || self.bytes == other.bytes)
    }
}

impl fmt::Debug for FontFace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FontFace").field(&self.name).field(&self.ranges).finish()
    }
}

/// The font files in and below a folder, by name. Any other path stands for itself.
pub(crate) fn font_files(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.into()];
    }
    let is_font = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default();
        FONT_SUFFIXES.iter().any(|suffix| extension.eq_ignore_ascii_case(&suffix[1..]))
    };
    let walk = walkdir::WalkDir::new(path).follow_links(true).max_depth(MAX_DEPTH);
    let entries = walk.sort_by_file_name().into_iter().take(MAX_ENTRIES).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(walkdir::DirEntry::into_path).filter(is_font).collect()
}
