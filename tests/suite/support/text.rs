//! Shaping with a fixed set of fonts, whatever the system has.

use std::sync::Arc;

use hairpin::FontSource;
use hairpin::scene::FontSources;
use hairpin::text::{Fonts, Paragraph, Run, Shaper, Text};

pub const ONE_LINE: Paragraph =
    Paragraph { max_width_em: None, line_height_em: 1.2, letter_spacing_em: 0.0, justify: 0.0 };

pub fn wrapped(max_width_em: f32) -> Paragraph {
    Paragraph { max_width_em: Some(max_width_em), ..ONE_LINE }
}

pub struct Setter {
    pub fonts: Arc<Fonts>,
    pub shaper: Shaper,
}

impl Setter {
    /// These fonts and the built-in ones.
    pub fn new(given: impl IntoIterator<Item = FontSource>) -> Self {
        let mut sources = FontSources::default();
        (sources.given, sources.system) = (given.into_iter().collect(), false);
        Self::of(&sources)
    }

    pub fn of(sources: &FontSources) -> Self {
        Self { fonts: Fonts::new(sources), shaper: Shaper::default() }
    }

    /// Noto Sans in five scripts.
    pub fn noto() -> Self {
        Self::new([super::data::path("fonts").into()])
    }

    pub fn shape(&mut self, text: &str, names: &[&str], paragraph: Paragraph) -> Option<Arc<Text>> {
        let fonts = &Vec::from_iter(names.iter().map(|name| name.to_string()));
        self.shaper.shape(&self.fonts, &[Run { text, fonts, scale: 1.0 }], paragraph)
    }

    pub fn set(&mut self, text: &str, paragraph: Paragraph) -> Arc<Text> {
        self.shape(text, &["Noto Sans Regular"], paragraph).unwrap()
    }

    /// The face of each glyph of a text.
    pub fn faces(&mut self, text: &str, names: &[&str]) -> Vec<u64> {
        let text = self.shape(text, names, ONE_LINE).unwrap();
        text.glyphs.iter().map(|glyph| glyph.image.id >> 32).collect()
    }
}
