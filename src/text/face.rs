//! A font at one weight: what text is shaped with and glyphs are drawn from.

use std::ops::RangeInclusive;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;
use skrifa::{DrawMemory, Font, GlyphId, ScalerFont};

use super::GlyphImage;
use super::outline::Outline;

pub(super) struct Face {
    /// Unique in the process.
    pub(super) id: u32,
    pub(super) font: Font,
    /// Where it came from, for messages.
    origin: String,
    /// The code points that it is used for: all, if there are none.
    ranges: Vec<RangeInclusive<u32>>,
    /// A bit for each of these characters that it has.
    ascii: OnceLock<u128>,
    scaler: OnceLock<ScalerFont>,
    has_warned: AtomicBool,
}

impl Face {
    pub(super) fn new(font: Font, origin: String, ranges: Vec<RangeInclusive<u32>>) -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Self {
            id,
            font,
            origin,
            ranges,
            ascii: OnceLock::new(),
            scaler: OnceLock::new(),
            has_warned: false.into(),
        }
    }

    pub(super) fn has(&self, character: char) -> bool {
        if !character.is_ascii() {
            return self.looks_up(character);
        }
        let bit = |code: u8| u128::from(self.looks_up(code.into())) << code;
        self.ascii.get_or_init(|| (0..128).map(bit).sum()) >> u32::from(character) & 1 == 1
    }

    fn looks_up(&self, character: char) -> bool {
        (self.ranges.is_empty() || self.ranges.iter().any(|it| it.contains(&character.into())))
            && self.font.charmap().map_unicode(character).is_some_and(|id| id != GlyphId::NOTDEF)
    }

    /// Whether it has all of a grapheme that is drawn.
    pub(super) fn covers(&self, grapheme: &str) -> bool {
        grapheme.chars().all(|character| self.has(character) || is_invisible(character))
    }

    /// Whether a style has chosen it for certain characters.
    pub(super) fn has_ranges(&self) -> bool {
        !self.ranges.is_empty()
    }

    pub(super) fn image_id(&self, glyph: u32) -> u64 {
        u64::from(self.id) << 32 | u64::from(glyph)
    }

    /// A glyph's distance field, unless it is blank or damaged.
    pub(super) fn draw(&self, glyph: u32) -> Option<GlyphImage> {
        let size = Some(GlyphImage::PX_PER_EM);
        let scaler =
            self.scaler.get_or_init(|| ScalerFont::force_unhinted(self.font.clone(), size));
        let mut outline = Outline::default();
        let is_drawn = (scaler.outline(GlyphId::new(glyph)))
            .is_some_and(|it| it.draw(DrawMemory::Scratch, &mut outline).is_ok());
        let Some(edges) = outline.into_edges().filter(|_| is_drawn) else {
            if !self.has_warned.swap(true, Ordering::Relaxed) {
                let origin = &self.origin;
                tracing::warn!("the font {origin} has damaged or huge glyphs, which are left out");
            }
            return None;
        };
        GlyphImage::new(self.image_id(glyph), &edges)
    }
}

/// Joiners, direction marks and the like, which need no glyph.
pub(super) fn is_invisible(character: char) -> bool {
    !character.is_ascii()
        && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character)
}
