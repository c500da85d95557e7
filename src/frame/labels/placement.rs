//! Decides which labels show, so that none overlap and none blinks.
//!
//! - A label that is on stays where it is, and comes before the new ones of its renderer.
//! - It outlives its tile while another tile has the same label, and for a moment beyond that. So
//!   a zoom that wobbles between two levels changes nothing.
//! - Once it has gone off, neither it nor its twin comes on for more than a second.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use glam::Vec2;

use super::collision::Taken;
use super::ink::Half;
use super::layout::{Layout, Pose};
use super::markers::Shown;
use super::path::Path;
use super::quads::QuadWriter;
use super::room::Room;
use super::round::Round;
use super::sight::{Seen, Sight};
use super::source::LabelSource;
use super::spots::{Offer, Spot};
use crate::frame::Program;
use crate::geo::{LonLat, Rect};
use crate::stage::Site;

const FADE: Duration = Duration::from_millis(300);
/// How long a label outlives the last tile that had it.
const GRACE: Duration = Duration::from_millis(1100);
/// How long a label stays off, from when it starts to fade.
const REST: Duration = Duration::from_millis(1400);
/// How far the same point may lie in the tiles of two levels.
const SAME_POINT_PX: f32 = 4.0;
/// Within this, another point with the same words would look like the label coming back.
const NAMESAKE_PX: f32 = 64.0;

/// A label that is on, is fading out, or is resting.
#[derive(Debug)]
struct Entry {
    offer: Offer,
    spot: Spot,
    /// The pass's place in the program.
    pass: usize,
    /// The same for the same content of the same layer.
    key: u64,
    /// The entry before it that has that key.
    twin: Option<usize>,
    seen: Option<Seen>,
    pose: Pose,
    /// For the words and the sprite: whether each is on, how far it has faded in, and when it last
    /// went off.
    is_on: [bool; 2],
    fade: [f32; 2],
    off_at: [Option<Duration>; 2],
    offered_at: Duration,
    /// Its boxes in this frame.
    boxes: Range<usize>,
}

impl Entry {
    fn is_resting(&self, half: usize, now: Duration) -> bool {
        self.off_at[half].is_some_and(|off_at| now < off_at + REST)
    }
}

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

/// A spot that no entry stands for yet.
struct Fresh {
    offer: usize,
    spot: Spot,
    seen: Seen,
}

/// The labels of one view.
#[derive(Default)]
pub(in crate::frame) struct Board {
    entries: Vec<Entry>,
    /// The last entry that has each key.
    by_key: HashMap<u64, usize>,
    /// Boxes that the host keeps for itself.
    pub(in crate::frame) kept_clear: Vec<Rect>,
    /// The markers of this frame, which labels give way to.
    pub(in crate::frame) markers: Shown,
    /// When the last frame was, and where its eye was. `None` if the next has no past.
    last: Option<(Duration, f64)>,
    generation: u64,
    now: Duration,
    taken: Taken,
    boxes: Vec<Rect>,
    path: Path,
}

impl std::fmt::Debug for Board {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Board({} labels)", self.entries.len())
    }
}

impl Board {
    /// Has the next frame show at once the labels that its camera alone gives.
    pub(in crate::frame) fn settle(&mut self) {
        self.entries.clear();
        self.last = None;
    }

    /// Whether time alone would change nothing.
    pub(in crate::frame) fn is_settled(&self) -> bool {
        self.entries.iter().all(|entry| {
            let is_steady = |half: usize| {
                entry.fade[half] == f32::from(entry.is_on[half])
                    && !entry.is_resting(half, self.now)
            };
            entry.offered_at == self.now && is_steady(0) && is_steady(1)
        })
    }

    /// Places a frame's labels. `rounds` are in the program's order.
    pub(in crate::frame) fn place(
        &mut self,
        program: &Program,
        rounds: &[Round<'_>],
        sight: &Sight<'_>,
        now: Duration,
    ) {
        let _span = tracing::debug_span!("place labels").entered();
        let last = self.last.replace((now, sight.eye_x())).filter(|(then, _)| *then <= now);
        self.now = now;
        self.carry_over(program, rounds, sight, last);
        let fresh: Vec<_> = rounds.iter().map(|round| self.sweep(round, sight)).collect();

        self.taken.start(sight.area);
        self.taken.take(&self.kept_clear);
        self.markers.boxes().for_each(|rect| self.taken.take(&[rect]));
        self.boxes.clear();
        let mut known: Vec<_> = (0..self.entries.len()).collect();
        known.sort_by_key(|&index| self.entries[index].pass);
        for (round, fresh) in rounds.iter().zip(fresh).rev() {
            let first = known.partition_point(|&index| self.entries[index].pass < round.inks.index);
            known.drain(first..).for_each(|index| self.try_again(index, round, sight));
            fresh.into_iter().for_each(|fresh| self.try_new(fresh, round, sight));
        }
        let step = last.map_or(1.0, |(then, _)| (now - then).div_duration_f32(FADE));
        for Entry { fade, is_on, .. } in &mut self.entries {
            *fade = [0, 1]
                .map(|half| (fade[half] + if is_on[half] { step } else { -step }).clamp(0.0, 1.0));
        }
    }

    /// Drops the entries that are over, and finds the others in the new frame.
    fn carry_over(
        &mut self,
        program: &Program,
        rounds: &[Round<'_>],
        sight: &Sight<'_>,
        last: Option<(Duration, f64)>,
    ) {
        let (now, is_new) = (
            self.now,
            std::mem::replace(&mut self.generation, program.generation) != program.generation,
        );
        let wraps = last.map_or(0, |(_, eye_x)| (sight.eye_x() - eye_x).round() as i32);
        self.entries.retain_mut(|entry| {
            let can_read = |round: &&Round<'_>| {
                let (recipe, mesh) = &entry.offer.made_by;
                round.inks.pass.mesh.as_ref().is_some_and(|wanted| {
                    recipe.stand_in_for(&wanted.all, wanted.index) == Some(*mesh)
                }) && entry.key == round.key(entry.offer.candidate(entry.spot).1)
            };
            let pass = if is_new {
                rounds.iter().find(can_read).map(|round| round.inks.index)
            } else {
                Some(entry.pass)
            };
            let Some(pass) = pass
                .filter(|pass| rounds.binary_search_by_key(pass, |round| round.inks.index).is_ok())
            else {
                return false;
            };
            entry.offer.cell.wrap += wraps;
            (entry.pass, entry.seen) = (pass, sight.see(entry.offer.cell, entry.spot.at));
            last.is_some() && (0..2).any(|half| entry.is_on[half] || entry.is_resting(half, now))
        });
        self.by_key.clear();
        for (index, entry) in self.entries.iter_mut().enumerate() {
            entry.twin = self.by_key.insert(entry.key, index);
        }
    }

    fn twins(&self, key: u64) -> impl Iterator<Item = usize> {
        std::iter::successors(self.by_key.get(&key).copied(), |&index| self.entries[index].twin)
    }

    fn is_near(&self, index: usize, px: Vec2, distance: f32) -> bool {
        self.entries[index].seen.is_some_and(|seen| seen.px().distance(px) < distance)
    }

    /// Notes the entries that a round's tiles still have, and returns its other spots in order.
    fn sweep(&mut self, round: &Round<'_>, sight: &Sight<'_>) -> Vec<Fresh> {
        let (mut fresh, mut lines) = (Vec::new(), Vec::new());
        for (index, offer) in round.offers.iter().enumerate() {
            let found = |spot, seen| fresh.push(Fresh { offer: index, spot, seen });
            offer.sweep(&round.inks, sight, found, |content| {
                lines.push((round.key(content), offer.cell.tile.z))
            });
        }
        for (key, z) in lines {
            let mut twin = self.by_key.get(&key).copied();
            while let Some(entry) = twin.map(|index| &mut self.entries[index]) {
                // A line of a level further off lies too far from the road that is drawn.
                if entry.offer.cell.tile.z.abs_diff(z) <= 1 {
                    entry.offered_at = self.now;
                }
                twin = entry.twin;
            }
        }
        let mut is_claimed = vec![false; self.entries.len()];
        fresh.retain(|&Fresh { offer, spot, seen }| {
            let (offer, is_free) = (&round.offers[offer], |index: &usize| !is_claimed[*index]);
            let (candidate, content, _) = offer.candidate(spot);
            let reach = round.twin_px(offer, spot).max(SAME_POINT_PX);
            let twin = self
                .twins(round.key(content))
                .filter(is_free)
                .find(|&index| self.is_near(index, seen.px(), reach));
            let Some(index) = twin else { return true };
            let entry = &mut self.entries[index];
            entry.offered_at = self.now;
            if let Site::Point(_) = candidate.site {
                if !Arc::ptr_eq(&entry.offer.labels, &offer.labels) {
                    entry.offer = offer.clone();
                }
                (entry.spot, entry.seen, entry.pass, is_claimed[index]) =
                    (spot, Some(seen), round.inks.index, true);
            }
            false
        });
        if round.inks.pass.renderer.sort_key.is_some() {
            let key = |it: &Fresh| round.offers[it.offer].candidate(it.spot).0.sort_key;
            fresh.sort_by(|a, b| key(a).total_cmp(&key(b)));
        }
        fresh
    }

    fn try_again(&mut self, index: usize, round: &Round<'_>, sight: &Sight<'_>) {
        let (entry, now, start) = (&self.entries[index], self.now, self.boxes.len());
        let is_crowded = |seen: &Seen| {
            let room = round.twin_px(&entry.offer, entry.spot) / 2.0;
            let mut earlier = std::iter::successors(entry.twin, |&index| self.entries[index].twin)
                .take_while(|_| room > 0.0);
            earlier.any(|twin| {
                self.entries[twin].is_on.contains(&true) && self.is_near(twin, seen.px(), room)
            })
        };
        let seen = entry.seen.filter(|seen| {
            now < entry.offered_at + GRACE && sight.holds(seen.px()) && !is_crowded(seen)
        });
        let (mut pose, allowed) = (entry.pose, [0, 1].map(|half| !entry.is_resting(half, now)));
        let mut room = Room {
            taken: &mut self.taken,
            boxes: &mut self.boxes,
            path: &mut self.path,
            was_on: true,
        };
        let is_on = seen.filter(|_| entry.is_on.contains(&true)).map_or([false; 2], |seen| {
            room.claim(
                &Layout::new(&round.inks, sight, &entry.offer, entry.spot, seen),
                &seen,
                round.fog,
                allowed,
                &mut pose,
            )
        });
        let entry = &mut self.entries[index];
        for half in (0..2).filter(|&half| entry.is_on[half] && !is_on[half]) {
            entry.off_at[half] = Some(now);
        }
        (entry.is_on, entry.pose, entry.boxes) = (is_on, pose, start..self.boxes.len());
    }

    fn try_new(
        &mut self,
        Fresh { offer, spot, seen }: Fresh,
        round: &Round<'_>,
        sight: &Sight<'_>,
    ) {
        let offer = &round.offers[offer];
        let (key, reach) = (round.key(offer.candidate(spot).1), round.twin_px(offer, spot));
        let has_words = !offer.candidate(spot).1.texts.is_empty();
        let bars = |twin: usize| match self.entries[twin].is_on.contains(&true) {
            true => self.is_near(twin, seen.px(), reach),
            false => reach > 0.0 || has_words && self.is_near(twin, seen.px(), NAMESAKE_PX),
        };
        if self.twins(key).any(bars) {
            return;
        }
        let (mut pose, start) = (Pose::default(), self.boxes.len());
        let mut room = Room {
            taken: &mut self.taken,
            boxes: &mut self.boxes,
            path: &mut self.path,
            was_on: false,
        };
        let is_on = room.claim(
            &Layout::new(&round.inks, sight, offer, spot, seen),
            &seen,
            round.fog,
            [true; 2],
            &mut pose,
        );
        if is_on.contains(&true) {
            self.entries.push(Entry {
                offer: offer.clone(),
                spot,
                pass: round.inks.index,
                key,
                twin: self.by_key.insert(key, self.entries.len()),
                seen: Some(seen),
                pose,
                is_on,
                fade: [0.0; 2],
                off_at: [None; 2],
                offered_at: self.now,
                boxes: start..self.boxes.len(),
            });
        }
    }

    /// Appends the quads of one half of a round's labels.
    pub(super) fn write(
        &self,
        round: &Round<'_>,
        half: Half,
        sight: &Sight<'_>,
        writer: &mut QuadWriter<'_>,
    ) {
        let is_drawn =
            |entry: &&Entry| entry.pass == round.inks.index && entry.fade[half as usize] > 0.0;
        let mut drawn: Vec<_> = self
            .entries
            .iter()
            .filter(is_drawn)
            .filter_map(|entry| Some((entry, entry.seen?)))
            .collect();
        let order = |(entry, seen): &(&Entry, Seen)| match round.inks.label.stacks_downwards {
            true => seen.px().y.round(),
            false => entry.offer.candidate(entry.spot).0.sort_key,
        };
        drawn.sort_by(|a, b| order(a).total_cmp(&order(b)));
        let mut path = Path::default();
        for (entry, seen) in drawn {
            let layout = Layout::new(&round.inks, sight, &entry.offer, entry.spot, seen);
            let (paint, fade) = (
                round.inks.paint(half, layout.row),
                entry.fade[half as usize] * sight.visibility(&seen, round.fog),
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
