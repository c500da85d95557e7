//! Where along its lines a tile's labels could stand.
//!
//! That holds from one whole zoom to the next, and takes a walk through much memory. So it is
//! worked out when a line first comes into view, and kept while its tile is in view.

use std::ops::Range;
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use glam::Vec2;

use super::ink::{Half, Inks};
use super::spots::{Offer, Spot};
use crate::geo::TILE_EXTENT;
use crate::scene::Placement;
use crate::stage::{Content, Course, Labels, Pacing, SetText};

/// The stops of all the offers that a view has.
#[derive(Default)]
pub(super) struct Stops {
    /// The program and the whole zoom that they are for.
    made_for: (u64, f64),
    /// By the pass and the address of the labels.
    offers: HashMap<(usize, usize), OfferStops>,
}

pub(super) struct OfferStops {
    /// So that no other labels get their address.
    _labels: Weak<Labels>,
    is_used: bool,
    /// For each candidate, its part of `spots` if that is known.
    lines: Vec<Option<Range<u32>>>,
    spots: Vec<Spot>,
}

impl Stops {
    /// Forgets those that are out of date, and those that the last search did not use.
    pub(super) fn start_search(&mut self, program_id: u64, zoom: f64) {
        let wanted = (program_id, zoom.floor());
        let are_current = std::mem::replace(&mut self.made_for, wanted) == wanted;
        self.offers.retain(|_, stops| are_current && std::mem::take(&mut stops.is_used));
    }

    pub(super) fn of(&mut self, pass: usize, offer: &Offer) -> &mut OfferStops {
        let key = (pass, Arc::as_ptr(&offer.labels).addr());
        let stops = self.offers.entry(key).or_insert_with(|| OfferStops {
            _labels: Arc::downgrade(&offer.labels),
            is_used: true,
            lines: Vec::new(),
            spots: Vec::new(),
        });
        stops.is_used = true;
        stops
    }
}

impl OfferStops {
    /// The spots of the candidate with this index and this line.
    #[inline]
    pub(super) fn on(
        &mut self,
        (index, course): (u32, &Course),
        offer: &Offer,
        inks: &Inks<'_>,
    ) -> &[Spot] {
        if self.lines.is_empty() {
            self.lines.resize(offer.labels.candidates.len(), None);
        }
        let range = self.lines[index as usize].get_or_insert_with(|| {
            let start = self.spots.len() as u32;
            add_spots((index, course), offer, inks, &mut self.spots);
            start..self.spots.len() as u32
        });
        &self.spots[range.start as usize..range.end as usize]
    }
}

/// Appends the places on a line at which its label fits. One that has none gets one in its middle.
fn add_spots(
    (candidate, course): (u32, &Course),
    offer: &Offer,
    inks: &Inks<'_>,
    spots: &mut Vec<Spot>,
) {
    let (_, content, row) = offer.nth(candidate);
    let needs_point = needs_point(inks, content);
    let spot = |along| Spot { candidate, at: course.at(along).0, along, needs_point };
    let (middle, start) = (course.length() / 2.0, spots.len());
    let enlargement = (inks.now.zoom.floor() - f64::from(offer.cell.tile.z)).max(0.0).exp2() as f32;
    let pacing = pacing(inks, content, row, TILE_EXTENT / 512.0 / enlargement);
    if inks.label.placement == Placement::Line && pacing.length <= course.length() {
        let stops = course.stops(pacing, enlargement);
        spots.extend(stops.filter(|&along| course.carries(along, pacing)).map(spot));
    }
    if spots.len() == start && course.carries(middle, pacing) {
        spots.push(spot(middle));
    }
}

/// Whether a label cannot do without its words, and they lie over its point.
fn needs_point(inks: &Inks<'_>, content: &Content) -> bool {
    let ink = &inks.label.text_ink;
    let lies_over = |set: &SetText| {
        set.corner_em.max_element() <= 0.0 && (set.corner_em + set.size_em).min_element() >= 0.0
    };
    let is_moved = ink.translate.reads().zoom || inks.shift_px[Half::Text as usize] != Vec2::ZERO;
    !(ink.may_overlap || ink.is_optional || is_moved || content.texts.is_empty())
        && content.texts.iter().all(lies_over)
}

/// `px` is the size of a pixel in tile coordinates.
fn pacing(inks: &Inks<'_>, content: &Content, row: &[u32], px: f32) -> Pacing {
    let (em, (spacing_px, max_turn)) = (inks.paced_size(row) * px, inks.pace);
    // MapLibre measures a sprite as if it were set in text of 24 px.
    let icon_em = content.icon.as_ref().map_or(0.0, |icon| icon.images[0].size_px().x / 24.0);
    let length = em * content.texts.first().map_or(0.0, |set| set.size_em.x).max(icon_em);
    let bends = !content.texts.is_empty() && inks.label.follows_line();
    let max_turn = if bends { max_turn } else { f32::MAX };
    Pacing { spacing: spacing_px * px, length, em, max_turn }
}
