//! What all workers share: the lists of fonts, and the glyphs that have been drawn.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use icu_properties::props::Script;
use icu_properties::{CodePointMapData, PropertyNamesShort};

use super::GlyphImage;
use super::cache::Cache;
use super::catalog::{self, Member};
use super::face::Face;
use crate::scene::FontSources;
use crate::source::locked;

/// Room for 1,400 Latin glyphs or 800 Chinese ones, in each of the cache's two generations.
const IMAGE_BYTES: usize = 2 << 20;

/// The fonts of a scene. Each file is read when a [`Shaper`](super::Shaper) first needs it.
pub struct Fonts {
    /// Unique in the process, and never 0.
    pub(super) id: u64,
    sources: FontSources,
    own: OnceLock<Vec<Member>>,
    system: OnceLock<Vec<Member>>,
    images: Mutex<Cache<u64, Option<Arc<GlyphImage>>, IMAGE_BYTES>>,
    /// The scripts that a warning has been given for.
    lacking: Mutex<BTreeSet<Script>>,
}

impl Fonts {
    /// This reads no file.
    pub fn new(sources: &FontSources) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            sources: sources.clone(),
            own: OnceLock::new(),
            system: OnceLock::new(),
            images: Mutex::default(),
            lacking: Mutex::default(),
        })
    }

    /// What it was made from.
    pub fn sources(&self) -> &FontSources {
        &self.sources
    }

    /// Whether a name or a character has had to be looked for among the system's fonts.
    pub fn has_searched_system(&self) -> bool {
        self.system.get().is_some()
    }

    pub(super) fn own(&self) -> &[Member] {
        self.own.get_or_init(|| catalog::own_fonts(&self.sources.given))
    }

    pub(super) fn system(&self) -> &[Member] {
        if self.sources.system { self.system.get_or_init(catalog::system_fonts) } else { &[] }
    }

    /// A glyph's distance field, unless it is blank.
    pub(super) fn image(&self, face: &Face, glyph: u32) -> Option<Arc<GlyphImage>> {
        let id = face.image_id(glyph);
        if let Some(known) = locked(&self.images).get(&id) {
            return known;
        }
        // Two workers may draw the same glyph at once, which is better than all waiting for each.
        let image = face.draw(glyph).map(Arc::new);
        let bytes = image.as_ref().map_or(0, |it| it.distances.len());
        locked(&self.images).insert(id, image.clone(), bytes);
        image
    }

    /// Warns that no font has a character, once for each script.
    pub(super) fn report_lack(&self, character: char) {
        let script = CodePointMapData::<Script>::new().get(character);
        if locked(&self.lacking).insert(script) {
            let (code, script) = (u32::from(character), PropertyNamesShort::new().get(script));
            tracing::warn!(
                "no font has `{character}` (U+{code:04X}, script {}), so labels leave it out",
                script.unwrap_or("unknown")
            );
        }
    }
}

impl PartialEq for Fonts {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id || self.sources == other.sources
    }
}

impl fmt::Debug for Fonts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Fonts").field(&self.sources).finish()
    }
}
