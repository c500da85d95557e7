//! What a board shows: as quads, under a finger, and as a list.

use glam::Vec2;

use super::{Board, Entry};
use crate::frame::Program;
use crate::frame::labels::ink::Half;
use crate::frame::labels::layout::Layout;
use crate::frame::labels::path::Path;
use crate::frame::labels::quads::QuadWriter;
use crate::frame::labels::round::Round;
use crate::frame::labels::sight::Sight;
use crate::frame::labels::source::LabelSource;
use crate::geo::{LonLat, Rect};

/// A label that a view shows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedLabel {
    /// The name of its renderer.
    pub renderer: Option<String>,
    /// Its words, as they are shown. Empty if only its sprite is.
    pub text: String,
    /// Where it stands.
    pub position: LonLat,
    /// The room that it takes: the left, top, right and bottom of each box, in logical pixels.
    pub boxes: Vec<[f32; 4]>,
}

/// Ink and halos reach less far out of a box than it is high, or than this.
const OVERHANG_PX: f32 = 16.0;

impl Board {
    /// Whether any of a label may be in the picture itself, and not just in its margin.
    fn may_show(&self, entry: &Entry, picture: Rect) -> bool {
        let is_near = |it: &Rect| it.grown(OVERHANG_PX.max(it.max.y - it.min.y)).touches(picture);
        // What is fading out has no boxes.
        (0..2).any(|half| !entry.is_on[half] && entry.fade[half] > 0.0)
            || self.boxes[entry.boxes.clone()].iter().any(is_near)
    }

    /// Appends the quads of one half of a round's labels.
    pub(in crate::frame::labels) fn write(
        &self,
        round: &Round<'_>,
        half: Half,
        sight: &Sight<'_>,
        writer: &mut QuadWriter<'_>,
    ) {
        let is_drawn =
            |it: &&Entry| it.fade[half as usize] > 0.0 && self.may_show(it, sight.picture());
        let order = |entry: &Entry| match round.inks.label.stacks_downwards {
            true => entry.seen.map_or(0.0, |seen| seen.px.y.round()),
            false => entry.offer.candidate(entry.spot).0.sort_key,
        };
        let mut drawn: Vec<_> =
            self.of_pass(round.inks.index).filter(is_drawn).map(|it| (order(it), it)).collect();
        drawn.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut path = Path::default();
        for (_, entry) in drawn {
            let Some(seen) = &entry.seen else { continue };
            let layout = Layout::new(&round.inks, sight, &entry.offer, entry.spot, seen);
            let (paint, fade) = (
                round.inks.paint(half, layout.row),
                entry.fade[half as usize] * sight.visibility(seen, round.fog),
            );
            if half == Half::Icon {
                layout
                    .icon(entry.pose)
                    .inspect(|(axes, icon)| writer.icon(icon, *axes, &paint, fade));
                continue;
            }
            let mut finish = None;
            layout.glyphs(entry.pose, &mut path, |glyph, em| {
                let finish = *finish.get_or_insert_with(|| writer.text_finish(&paint, fade, em));
                writer.glyph(
                    glyph,
                    em,
                    finish,
                    layout.content.colors.get(usize::from(glyph.run)).copied().flatten(),
                );
            });
        }
    }

    /// Where those labels come from that came within a radius of a point in the last frame, if
    /// that was of this program.
    pub(in crate::frame) fn at(
        &self,
        program: &Program,
        px: Vec2,
        radius_px: f32,
    ) -> Vec<LabelSource<'_>> {
        let is_hit = |entry: &&Entry| {
            self.generation == program.generation
                && self.boxes[entry.boxes.clone()].iter().any(|it| it.distance(px) <= radius_px)
        };
        let hit = self.entries.iter().filter(is_hit);
        hit.map(|entry| LabelSource::new(entry.pass, &entry.offer, entry.spot)).collect()
    }

    /// The labels that were on in the last frame of this program.
    pub(in crate::frame) fn placed(&self, program: &Program) -> Vec<PlacedLabel> {
        let describe = |entry: &Entry| {
            let (seen, words) =
                (entry.seen?.world.truncate(), &entry.offer.candidate(entry.spot).1.words);
            Some(PlacedLabel {
                renderer: program.passes.get(entry.pass)?.renderer.name.clone(),
                text: if entry.is_on[Half::Text as usize] {
                    words.to_string()
                } else {
                    String::new()
                },
                position: LonLat::from_world(seen.with_x(seen.x.rem_euclid(1.0))),
                boxes: self.boxes[entry.boxes.clone()]
                    .iter()
                    .map(|it| [it.min.x, it.min.y, it.max.x, it.max.y])
                    .collect(),
            })
        };
        self.entries
            .iter()
            .filter(|entry| entry.is_on.contains(&true))
            .filter_map(describe)
            .collect()
    }
}
