//! Has each label try for room: those that a board has, and new ones.

use std::time::Duration;

use super::{Board, Entry, Fresh, SAME_POINT_PX};
use crate::frame::labels::layout::{Layout, Pose};
use crate::frame::labels::room::Room;
use crate::frame::labels::round::Round;
use crate::frame::labels::sight::Sight;
use crate::geo::Rect;

/// How long a label outlives the last tile that had it.
const GRACE: Duration = Duration::from_millis(1100);
/// Within this, another point with the same words would look like the label coming back.
const NAMESAKE_PX: f32 = 64.0;

impl Board {
    pub(super) fn try_again(&mut self, index: usize, round: &Round<'_>, sight: &Sight<'_>) {
        let (entry, now, start) = (&self.entries[index], self.now, self.boxes.len());
        let is_crowded = || {
            let mark = self.twins.mark(index);
            let mut twins = self.twins.near(entry.key, mark.px, mark.furthest_reach_px() / 2.0);
            twins.any(|(other, twin)| {
                other < index
                    && mark.is_within(twin, mark.reach_px(twin) / 2.0)
                    && self.entries[other].is_on.contains(&true)
            })
        };
        let seen = entry
            .seen
            .filter(|seen| now < entry.offered_at + GRACE && sight.holds(seen.px) && !is_crowded());
        let (mut pose, allowed) =
            (entry.pose, [!entry.is_resting(0, now), !entry.is_resting(1, now)]);
        let mut room = Room {
            taken: &mut self.taken,
            boxes: &mut self.boxes,
            path: &mut self.path,
            was_on: true,
        };
        let is_on = seen.filter(|_| entry.is_on.contains(&true)).map_or([false; 2], |seen| {
            room.claim(
                &Layout::new(&round.inks, sight, &entry.offer, entry.spot, &seen),
                round.fog,
                allowed,
                &mut pose,
            )
        });
        let entry = &mut self.entries[index];
        for half in (0..2).filter(|&half| entry.is_on[half] && !is_on[half]) {
            entry.off_at[half] = Some(now);
        }
        self.off_keys.extend((!is_on.contains(&true)).then_some(entry.key));
        (entry.is_on, entry.pose, entry.boxes) = (is_on, pose, start..self.boxes.len());
    }

    pub(super) fn try_new(
        &mut self,
        &Fresh { offer, spot, ref seen }: &Fresh,
        round: &Round<'_>,
        sight: &Sight<'_>,
    ) {
        if spot.needs_point && !self.taken.is_free(&[Rect { min: seen.px, max: seen.px }]) {
            return;
        }
        let offer = &round.offers[offer];
        let (content, mark) = (offer.candidate(spot).1, round.mark(offer, spot, Some(seen)));
        let (key, has_words) = (round.key(content), !content.texts.is_empty());
        let reach =
            if self.off_keys.contains(&key) { f32::INFINITY } else { mark.furthest_reach_px() };
        let is_barred = reach > 0.0
            && self.twins.near(key, mark.px, reach).any(|(index, twin)| {
                let reach = mark.reach_px(twin);
                match self.entries[index].is_on.contains(&true) {
                    true => mark.is_within(twin, reach),
                    false => {
                        reach > 0.0
                            || mark.is_within(
                                twin,
                                if has_words { NAMESAKE_PX } else { SAME_POINT_PX },
                            )
                    }
                }
            });
        if is_barred {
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
            round.fog,
            [true; 2],
            &mut pose,
        );
        if is_on.contains(&true) {
            self.twins.push(key, mark);
            self.entries.push(Entry {
                offer: offer.clone(),
                spot,
                pass: round.inks.index,
                key,
                seen: Some(*seen),
                pose,
                is_on,
                fade: [0.0; 2],
                off_at: [None; 2],
                offered_at: self.now,
                boxes: start..self.boxes.len(),
            });
        }
    }
}
