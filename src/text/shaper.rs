//! Takes a label's text through every step, and remembers the result.

use std::sync::Arc;

use super::breaks::Breaks;
use super::cache::Cache;
use super::clusters::Clusters;
use super::items::{Items, MAX_BYTES, MAX_RUNS, clipped};
use super::lines::{Lines, trimmed};
use super::{Fonts, Glyph, Paragraph, Run, Text};

/// Room for about 800 street names, in each of the cache's two generations.
const TEXT_BYTES: usize = 512 << 10;
/// Ends a string in a key. It is no part of any UTF-8.
const END: u8 = 0xff;

/// Shapes text for one worker.
#[derive(Default)]
pub struct Shaper {
    /// The id of the fonts that all the rest holds for.
    fonts: u64,
    texts: Cache<Box<[u8]>, Option<Arc<Text>>, TEXT_BYTES>,
    key: Vec<u8>,
    items: Items,
    clusters: Clusters,
    breaks: Breaks,
    lines: Lines,
}

impl Shaper {
    /// Sets a text, unless none of it is visible. Only its first 1,024 bytes and 256 runs count,
    /// and characters that no font has are left out. This may read font files.
    pub fn shape(
        &mut self,
        fonts: &Fonts,
        runs: &[Run<'_>],
        paragraph: Paragraph,
    ) -> Option<Arc<Text>> {
        if self.fonts != fonts.id {
            *self = Self { fonts: fonts.id, ..Self::default() };
        }
        let runs = &runs[..runs.len().min(MAX_RUNS)];
        self.write_key(runs, paragraph);
        if let Some(known) = self.texts.get(&self.key[..]) {
            return known;
        }
        let text = self.set(fonts, runs, paragraph).map(Arc::new);
        let glyph_bytes = text.as_ref().map_or(0, |text| size_of_val(&text.glyphs[..]));
        self.texts.insert(self.key[..].into(), text.clone(), self.key.len() + glyph_bytes);
        text
    }

    fn set(&mut self, fonts: &Fonts, runs: &[Run<'_>], paragraph: Paragraph) -> Option<Text> {
        self.items.fill(fonts, runs, paragraph.max_width_em.is_none());
        self.clusters.fill(fonts, &self.items, runs, paragraph.letter_spacing_em);
        let clusters = Some(trimmed(&self.clusters.clusters)).filter(|it| !it.is_empty())?;
        self.breaks.fill(&self.items, clusters, paragraph.max_width_em);
        let text = self.lines.set(clusters, &self.clusters.glyphs, &self.breaks.starts, paragraph);
        // A style's expressions can come to any number.
        let is_finite = |glyph: &Glyph| glyph.origin_em.is_finite() && glyph.pivot_em.is_finite();
        (text.size_em.is_finite() && text.glyphs.iter().all(is_finite)).then_some(text)
    }

    fn write_key(&mut self, runs: &[Run<'_>], paragraph: Paragraph) {
        let Paragraph { max_width_em, line_height_em, letter_spacing_em, justify } = paragraph;
        let numbers = [max_width_em.unwrap_or(0.0), line_height_em, letter_spacing_em, justify];
        self.key.clear();
        self.key.push(max_width_em.is_some().into());
        self.key.extend_from_slice(bytemuck::bytes_of(&numbers));
        for run in runs {
            self.key.extend(run.scale.to_ne_bytes());
            self.key.extend((run.fonts.len() as u32).to_ne_bytes());
            for text in run.fonts.iter().map(String::as_str).chain([clipped(run.text, MAX_BYTES)]) {
                self.key.extend_from_slice(text.as_bytes());
                self.key.push(END);
            }
        }
    }
}
