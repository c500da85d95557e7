//! Decides which labels show, so that none overlap and none blinks.
//!
//! - A label that is on stays where it is, and comes before the new ones of its renderer.
//! - It outlives its tile while another tile has the same label, and for a moment beyond that. So
//!   a zoom that wobbles between two levels changes nothing.
//! - Once it has gone off, neither it nor its twin comes on for more than a second.

mod claims;
mod readout;
mod search;

use std::ops::Range;
use std::time::Duration;

use foldhash::HashSet;

pub use self::readout::PlacedLabel;
use super::collision::Taken;
use super::layout::Pose;
use super::markers::Shown;
use super::path::Path;
use super::round::Round;
use super::sight::{Seen, Sight, Vantage};
use super::spots::{Offer, Spot};
use super::stops::Stops;
use super::twins::Twins;
use crate::frame::Program;
use crate::geo::Rect;

const FADE: Duration = Duration::from_millis(300);
/// How long a label stays off, from when it starts to fade.
const REST: Duration = Duration::from_millis(1400);
/// How often a moving map looks for new labels. Those that are on are checked in every frame.
const SEARCH_EVERY: Duration = Duration::from_millis(100);
/// How far the same point may lie in the tiles of two levels.
const SAME_POINT_PX: f32 = 4.0;

/// A label that is on, is fading out, or is resting.
#[derive(Clone, Debug)]
struct Entry {
    offer: Offer,
    spot: Spot,
    /// The pass's place in the program.
    pass: usize,
    /// The same for the same content of the same layer.
    key: u64,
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
    /// Where the entries are, in their order.
    twins: Twins,
    /// The keys that entries have which are off.
    off_keys: HashSet<u64>,
    /// The pass and the index of each entry, from the last pass to the first.
    by_pass: Vec<(usize, usize)>,
    /// Boxes that the host keeps for itself.
    pub(in crate::frame) kept_clear: Vec<Rect>,
    /// The puck's box in this frame.
    pub(in crate::frame) puck: Option<Rect>,
    /// The markers of this frame, which labels give way to.
    pub(in crate::frame) markers: Shown,
    /// When the last frame was, and where its eye was. `None` if the next has no past.
    last: Option<(Duration, Vantage)>,
    /// When the tiles were last searched for labels.
    searched_at: Duration,
    generation: u64,
    now: Duration,
    stops: Stops,
    taken: Taken,
    boxes: Vec<Rect>,
    path: Path,
    /// The new spots of all rounds, kept for its memory.
    fresh: Vec<Fresh>,
    /// How many vertices the last frame had.
    pub(super) vertex_count: usize,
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
        self.by_pass.clear();
        self.last = None;
    }

    /// A board that carries on from where this one is.
    pub(in crate::frame) fn fork(&self) -> Self {
        let (entries, kept_clear) = (self.entries.clone(), self.kept_clear.clone());
        let Self { last, searched_at, generation, now, .. } = *self;
        let by_pass = self.by_pass.clone();
        Self { entries, by_pass, kept_clear, last, searched_at, generation, now, ..Self::default() }
    }

    /// Whether time alone would change nothing.
    pub(in crate::frame) fn is_settled(&self) -> bool {
        self.searched_at == self.now
            && self.entries.iter().all(|entry| {
                let is_steady = |half: usize| {
                    entry.fade[half] == f32::from(entry.is_on[half])
                        && !entry.is_resting(half, self.now)
                };
                entry.offered_at == self.now && is_steady(0) && is_steady(1)
            })
    }

    /// Whether any of its labels may be those of a pass.
    pub(super) fn may_hold(&self, program: &Program, pass: usize) -> bool {
        self.generation != program.generation || self.of_pass(pass).next().is_some()
    }

    fn of_pass(&self, pass: usize) -> impl Iterator<Item = &Entry> {
        let from = &self.by_pass[self.by_pass.partition_point(|it| it.0 > pass)..];
        from.iter().take_while(move |it| it.0 == pass).map(|it| &self.entries[it.1])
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
        let last = self.last.replace((now, sight.vantage())).filter(|(then, _)| *then <= now);
        let is_moving = last.is_some_and(|(then, from)| then < now && from != sight.vantage());
        if !is_moving || now >= self.searched_at + SEARCH_EVERY {
            self.searched_at = now;
        }
        self.now = now;
        self.carry_over(program, rounds, sight, last);
        let (mut fresh, mut starts) = (std::mem::take(&mut self.fresh), vec![0; rounds.len()]);
        if self.searched_at == now {
            let mut stops = std::mem::take(&mut self.stops);
            stops.start_search(program.id, sight.zoom);
            for (round, start) in rounds.iter().zip(&mut starts) {
                *start = fresh.len();
                self.sweep(round, sight, &mut stops, &mut fresh);
            }
            self.stops = stops;
        }

        self.taken.start(sight.area);
        self.taken.take(&self.kept_clear);
        self.taken.take(self.puck.as_slice());
        self.markers.boxes().for_each(|rect| self.taken.take(&[rect]));
        self.boxes.clear();
        let mut known: Vec<_> = (0..self.entries.len()).collect();
        known.sort_by_key(|&index| self.entries[index].pass);
        self.by_pass.clear();
        for (round, start) in rounds.iter().zip(starts).rev() {
            let (pass, old) = (round.inks.index, self.entries.len());
            let first = known.partition_point(|&index| self.entries[index].pass < pass);
            known[first..].iter().for_each(|&index| self.try_again(index, round, sight));
            fresh[start..].iter().for_each(|fresh| self.try_new(fresh, round, sight));
            fresh.truncate(start);
            let all = known.drain(first..).chain(old..self.entries.len());
            self.by_pass.extend(all.map(|index| (pass, index)));
        }
        self.fresh = fresh;
        let step = last.map_or(1.0, |(then, _)| (now - then).div_duration_f32(FADE));
        for Entry { fade, is_on, .. } in &mut self.entries {
            for (fade, is_on) in fade.iter_mut().zip(*is_on) {
                *fade = (*fade + if is_on { step } else { -step }).clamp(0.0, 1.0);
            }
        }
    }

    /// Drops the entries that are over, and finds the others in the new frame.
    fn carry_over(
        &mut self,
        program: &Program,
        rounds: &[Round<'_>],
        sight: &Sight<'_>,
        last: Option<(Duration, Vantage)>,
    ) {
        let (now, is_new) = (
            self.now,
            std::mem::replace(&mut self.generation, program.generation) != program.generation,
        );
        let wraps = last.map_or(0, |(_, from)| (sight.vantage().eye.x - from.eye.x).round() as i32);
        self.twins.clear();
        self.off_keys.clear();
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
            let round = pass
                .and_then(|pass| rounds.binary_search_by_key(&pass, |round| round.inks.index).ok());
            let is_alive = last.is_some()
                && (0..2).any(|half| entry.is_on[half] || entry.is_resting(half, now));
            let Some(round) = round.filter(|_| is_alive).map(|index| &rounds[index]) else {
                return false;
            };
            entry.offer.cell.wrap += wraps;
            (entry.pass, entry.seen) =
                (round.inks.index, sight.see(entry.offer.cell, entry.spot.at));
            self.twins.push(entry.key, round.mark(&entry.offer, entry.spot, entry.seen.as_ref()));
            self.off_keys.extend((!entry.is_on.contains(&true)).then_some(entry.key));
            true
        });
    }
}
