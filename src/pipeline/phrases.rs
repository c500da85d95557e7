//! Shapes words that belong to no tile.

use std::sync::Arc;

use super::job::Stub;
use super::outbox::Outbox;
use crate::text::{Fonts, Paragraph, Run, Shaper, Text};

/// Words in one font, to be set in lines of a label's usual width.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Phrase {
    /// The characters.
    pub words: String,
    /// As [`Run::fonts`].
    pub fonts: Vec<String>,
    /// How many halves of a shorter line's spare room lie to its left.
    pub halves: u8,
}

impl Phrase {
    fn shape(&self, fonts: &Fonts, shaper: &mut Shaper) -> Option<Arc<Text>> {
        let paragraph = Paragraph {
            max_width_em: Some(10.0),
            line_height_em: 1.2,
            letter_spacing_em: 0.0,
            justify: f32::from(self.halves) / 2.0,
        };
        shaper.shape(fonts, &[Run { text: &self.words, fonts: &self.fonts, scale: 1.0 }], paragraph)
    }
}

/// A text for each phrase, unless the request is cancelled. This may read font files.
pub(super) fn shape(
    phrases: &[Arc<Phrase>],
    fonts: &Fonts,
    stub: &Stub,
    report: &Outbox,
) -> Vec<Option<Arc<Text>>> {
    let mut shaper = Shaper::default();
    let shape = |phrase: &Arc<Phrase>| {
        let text = report.contain("a marker's words", || phrase.shape(fonts, &mut shaper));
        text.unwrap_or_else(|| {
            shaper = Shaper::default();
            None
        })
    };
    phrases.iter().take_while(|_| !stub.is_cancelled()).map(shape).collect()
}
