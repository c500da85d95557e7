//! The text in a window's corners.

use glam::UVec2;

use super::panel::{Letterer, Panel};
use crate::scene::Color;

/// A place for a note. The fourth corner has the attribution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Corner {
    /// The top left.
    TopLeft,
    /// The top right.
    TopRight,
    /// The bottom left.
    BottomLeft,
}

/// Where each note lies, as a share of the room that it leaves. The last is the attribution.
const PLACES: [UVec2; 4] = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE];
const ATTRIBUTION: usize = 3;
const SLATE: Color = Color::hex(0x2b3036);

struct Note {
    text: String,
    color: Color,
    panel: Option<Panel>,
}

#[derive(Default)]
pub(super) struct Notes {
    notes: [Option<Note>; 4],
    letterer: Letterer,
    /// The size and the pixel ratio that the panels are for.
    made_for: (UVec2, f32),
    has_changed: bool,
}

impl Notes {
    pub(super) fn set(&mut self, corner: Corner, text: &str, color: Option<Color>) {
        self.replace(corner as usize, text, color.unwrap_or(SLATE));
    }

    pub(super) fn set_attribution(&mut self, credits: &[String]) {
        self.replace(ATTRIBUTION, &credits.join(" | "), SLATE);
    }

    fn replace(&mut self, index: usize, text: &str, color: Color) {
        let (note, wanted) = (&mut self.notes[index], (!text.is_empty()).then_some((text, color)));
        if note.as_ref().map(|note| (&*note.text, note.color)) != wanted {
            *note = wanted.map(|(text, color)| Note { text: text.into(), color, panel: None });
            self.has_changed = true;
        }
    }

    /// Whether they differ from the last panels.
    pub(super) fn has_changed(&self) -> bool {
        self.has_changed
    }

    /// The panels for a window of this size, each with its top left.
    pub(super) fn panels(&mut self, size_px: UVec2, pixel_ratio: f32) -> Vec<(UVec2, &Panel)> {
        let Self { notes, letterer, made_for, has_changed } = self;
        *has_changed = false;
        let is_stale = std::mem::replace(made_for, (size_px, pixel_ratio)) != *made_for;
        let mut panels = Vec::<(UVec2, &Panel)>::new();
        for (note, place) in notes.iter_mut().zip(PLACES).rev() {
            let Some(Note { text, color, panel }) = note else { continue };
            panel.take_if(|_| is_stale);
            let panel =
                &*panel.get_or_insert_with(|| letterer.panel(text, *color, size_px, pixel_ratio));
            let mut at = place * (size_px - panel.size_px);
            // A note that would run into the attribution stands on it.
            if let Some((right, _)) =
                panels.first().filter(|(right, _)| place.y == 1 && right.x < panel.size_px.x)
            {
                at.y = right.y.saturating_sub(panel.size_px.y);
            }
            panels.push((at, panel));
        }
        panels.reverse();
        panels
    }
}
