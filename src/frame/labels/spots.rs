//! Finds the places in view where a tile's labels could stand.

use std::sync::Arc;

use glam::Vec2;

use super::ink::{Half, Inks};
use super::sight::{Seen, Sight};
use crate::geo::{Cell, Rect, TILE_EXTENT, TileId};
use crate::scene::Placement;
use crate::stage::{Candidate, Content, Course, Labels, Pacing, Recipe, Site};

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
}

impl Offer {
    #[inline]
    pub(super) fn candidate(&self, spot: Spot) -> (&Candidate, &Content, &[u32]) {
        let Labels { candidates, contents, cells } = &*self.labels;
        let candidate = &candidates[spot.candidate as usize];
        (candidate, &contents[candidate.content as usize], &cells[candidate.row as usize..])
    }

    /// Calls `found` for each spot in view, and `passed` for the content of each line that may be.
    pub(super) fn sweep(
        &self,
        inks: &Inks<'_>,
        sight: &Sight<'_>,
        mut found: impl FnMut(Spot, Seen),
        mut passed: impl FnMut(&Content),
    ) {
        let (corner, size) = self.region.within(self.cell.tile);
        let [min, max] = [corner, corner + size].map(|share| share.as_vec2() * TILE_EXTENT);
        let window = sight.window(self.cell);
        let see = |at: Vec2| {
            let is_in_region = at.cmpge(min).all() && at.cmplt(max).all();
            (is_in_region && window.may_show(Rect { min: at, max: at })).then_some(())?;
            sight.see(self.cell, at).filter(|seen| sight.holds(seen.px))
        };
        let levels = inks.now.zoom.floor() - f64::from(self.cell.tile.z);
        let enlargement = levels.max(0.0).exp2() as f32;
        let px = TILE_EXTENT / 512.0 / enlargement;
        for (index, candidate) in (0..).zip(&self.labels.candidates) {
            let mut offer = |at, along| {
                see(at).inspect(|&seen| found(Spot { candidate: index, at, along }, seen));
            };
            let row = &self.labels.cells[candidate.row as usize..];
            match &candidate.site {
                _ if !inks.shows(row) => {}
                Site::Point(at) | Site::Interior { at, .. } => offer(*at, 0.0),
                Site::Line(course) if window.may_show(course.bounds) => {
                    let content = &self.labels.contents[candidate.content as usize];
                    passed(content);
                    let pacing = pacing(inks, content, row, px);
                    along(course, inks.label.placement, pacing, enlargement, |distance| {
                        offer(course.at(distance).0, distance)
                    });
                }
                Site::Line(_) => {}
            }
        }
    }
}

/// `px` is the size of a pixel in tile coordinates.
fn pacing(inks: &Inks<'_>, content: &Content, row: &[u32], px: f32) -> Pacing {
    let ((spacing_px, max_turn), em) = (inks.pace, inks.size(Half::Text, row) * px);
    // MapLibre measures a sprite as if it were set in text of 24 px.
    let icon_em = content.icon.as_ref().map_or(0.0, |icon| icon.images[0].size_px().x / 24.0);
    let length = em * content.texts.first().map_or(0.0, |set| set.text.size_em.x).max(icon_em);
    let bends = !content.texts.is_empty() && inks.label.follows_line();
    Pacing {
        spacing: spacing_px * px,
        length,
        em,
        max_turn: if bends { max_turn } else { f32::MAX },
    }
}

/// The distances along a line at which a label fits. A line that has none gets one in its middle.
fn along(
    course: &Course,
    placement: Placement,
    pacing: Pacing,
    enlargement: f32,
    mut found: impl FnMut(f32),
) {
    if pacing.length > course.length() {
        return;
    }
    let mut has_any = false;
    if placement == Placement::Line {
        for distance in course.stops(pacing, enlargement).filter(|&at| course.carries(at, pacing)) {
            has_any = true;
            found(distance);
        }
    }
    if !has_any && course.carries(course.length() / 2.0, pacing) {
        found(course.length() / 2.0);
    }
}
