//! Finds the places in view where a tile's labels could stand.

use std::sync::Arc;

use glam::Vec2;

use super::ink::Inks;
use super::sight::{Seen, Sight};
use super::stops::OfferStops;
use crate::frame::cover::region_in;
use crate::geo::{Cell, Rect, TileId};
use crate::stage::{Candidate, Content, Labels, Recipe, Site};

/// The labels that one tile has for one pass.
#[derive(Clone, Debug)]
pub(in crate::frame) struct Offer {
    pub(in crate::frame) labels: Arc<Labels>,
    /// The mesh that they were made as, whose table they have.
    pub(in crate::frame) made_by: (Arc<Recipe>, usize),
    pub(in crate::frame) cell: Cell,
    /// The part of the tile that is shown.
    pub(in crate::frame) region: TileId,
}

/// One place for one of an offer's candidates.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub(super) candidate: u32,
    /// In tile coordinates, and for a line also as the distance along it.
    pub(super) at: Vec2,
    pub(super) along: f32,
    /// Whether its label is known to have no room if this point is taken.
    pub(super) needs_point: bool,
}

impl Offer {
    #[inline]
    pub(super) fn candidate(&self, spot: Spot) -> (&Candidate, &Content, &[u32]) {
        self.nth(spot.candidate)
    }

    /// A candidate, its content, and the cells from its row on.
    #[inline]
    pub(super) fn nth(&self, index: u32) -> (&Candidate, &Content, &[u32]) {
        let Labels { candidates, contents, cells } = &*self.labels;
        let candidate = &candidates[index as usize];
        (candidate, &contents[candidate.content as usize], &cells[candidate.row as usize..])
    }

    /// Calls `found` for each spot in view, and `passed` for the content of each line that may be.
    pub(super) fn sweep(
        &self,
        inks: &Inks<'_>,
        sight: &Sight<'_>,
        stops: &mut OfferStops,
        mut found: impl FnMut(Spot, Seen),
        mut passed: impl FnMut(&Content),
    ) {
        let Rect { min, max } = region_in(self.region, self.cell.tile);
        let window = sight.window(self.cell);
        let mut offer = |spot: Spot| {
            let is_in_region = spot.at.cmpge(min).all() && spot.at.cmplt(max).all();
            if is_in_region
                && window.may_show(Rect { min: spot.at, max: spot.at })
                && let Some(seen) = sight.see(self.cell, spot.at).filter(|it| sight.holds(it.px))
            {
                found(spot, seen);
            }
        };
        for (index, candidate) in (0..).zip(&self.labels.candidates) {
            match &candidate.site {
                _ if !inks.shows(&self.labels.cells[candidate.row as usize..]) => {}
                &(Site::Point(at) | Site::Interior { at, .. }) => {
                    offer(Spot { candidate: index, at, along: 0.0, needs_point: false })
                }
                Site::Line(course) if window.may_show(course.bounds) => {
                    passed(&self.labels.contents[candidate.content as usize]);
                    stops.on((index, course), self, inks).iter().copied().for_each(&mut offer);
                }
                Site::Line(_) => {}
            }
        }
    }
}
