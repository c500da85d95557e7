//! Goes through the spots that tiles offer, and tells those that a board has from new ones.

use std::sync::Arc;

use foldhash::HashSet;
use glam::Vec2;

use super::{Board, Entry, Fresh, SAME_POINT_PX};
use crate::frame::labels::round::Round;
use crate::frame::labels::sight::{Seen, Sight};
use crate::frame::labels::spots::{Offer, Spot};
use crate::frame::labels::stops::Stops;
use crate::stage::Site;

impl Board {
    /// Notes the entries that a round's tiles still have, and appends its other spots in order.
    pub(super) fn sweep(
        &mut self,
        round: &Round<'_>,
        sight: &Sight<'_>,
        stops: &mut Stops,
        fresh: &mut Vec<Fresh>,
    ) {
        let (start, mut lines) = (fresh.len(), HashSet::default());
        let (mut is_claimed, has_past) =
            (vec![false; self.entries.len()], !self.entries.is_empty());
        for (index, offer) in round.offers.iter().enumerate() {
            let found = |spot, seen| {
                if !(has_past && self.renew(round, offer, (spot, seen), &mut is_claimed)) {
                    fresh.push(Fresh { offer: index, spot, seen });
                }
            };
            offer.sweep(&round.inks, sight, stops.of(round.inks.index, offer), found, |content| {
                if has_past {
                    lines.insert((round.key(content), offer.cell.tile.z));
                }
            });
        }
        for (key, z) in lines {
            // A line of a level further off lies too far from the road that is drawn.
            let twins = self.twins.near(key, Vec2::ZERO, f32::INFINITY);
            for (index, _) in twins.filter(|(_, twin)| twin.level.abs_diff(z) <= 1) {
                self.entries[index].offered_at = self.now;
            }
        }
        if round.inks.pass.renderer.sort_key.is_some() {
            let key = |it: &Fresh| round.offers[it.offer].candidate(it.spot).0.sort_key;
            fresh[start..].sort_by(|a, b| key(a).total_cmp(&key(b)));
        }
    }

    /// Notes that the entry for a spot is still offered. Returns false if there is none.
    fn renew(
        &mut self,
        round: &Round<'_>,
        offer: &Offer,
        (spot, seen): (Spot, Seen),
        is_claimed: &mut [bool],
    ) -> bool {
        let ((candidate, content, _), mark) =
            (offer.candidate(spot), round.mark(offer, spot, Some(&seen)));
        // Two points of one tile are two labels, however near they are.
        let is_neighbour = |entry: &Entry| {
            matches!(candidate.site, Site::Point(_))
                && Arc::ptr_eq(&entry.offer.labels, &offer.labels)
                && entry.spot.at != spot.at
        };
        let reach = mark.furthest_reach_px().max(SAME_POINT_PX);
        let twin = self.twins.near(round.key(content), mark.px, reach).find(|&(index, twin)| {
            mark.is_within(twin, mark.reach_px(twin).max(SAME_POINT_PX))
                && !is_claimed[index]
                && !is_neighbour(&self.entries[index])
        });
        let Some((index, _)) = twin else { return false };
        let entry = &mut self.entries[index];
        entry.offered_at = self.now;
        if let Site::Point(_) = candidate.site {
            if !Arc::ptr_eq(&entry.offer.labels, &offer.labels) {
                entry.offer = offer.clone();
            }
            (entry.spot, entry.seen, entry.pass, is_claimed[index]) =
                (spot, Some(seen), round.inks.index, true);
            self.twins.set_mark(index, mark);
        }
        true
    }
}
