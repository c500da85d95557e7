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
        if self.labels.candidates.is_empty() {
            return;
        }
        let (corner, size) = self.region.within(self.cell.tile);
        let [min, max] = [corner, corner + size].map(|share| share.as_vec2() * TILE_EXTENT);
        let (visible, zoom) = (self.visible_part(sight), inks.now.zoom.floor());
        // Labels keep their places from one whole zoom to the next.
        let enlargement = (zoom - f64::from(self.cell.tile.z)).max(0.0).exp2() as f32;
        let px = TILE_EXTENT / 512.0 / enlargement;
        let (spacing, max_turn) =
            (inks.label.spacing.at(zoom).max(1.0) * px, inks.label.max_angle.at(zoom).to_radians());
        for (index, candidate) in (0..).zip(&self.labels.candidates) {
            let mut offer = |at: Vec2, along| {
                let is_in_region = at.cmpge(min).all()
                    && at.cmplt(max).all()
                    && visible.touches(Rect { min: at, max: at });
                if let Some(seen) = is_in_region
                    .then(|| sight.see(self.cell, at))
                    .flatten()
                    .filter(|seen| sight.holds(seen.px()))
                {
                    found(Spot { candidate: index, at, along }, seen);
                }
            };
            let row = &self.labels.cells[candidate.row as usize..];
            match &candidate.site {
                _ if !inks.shows(row) => {}
                Site::Point(at) | Site::Interior { at, .. } => offer(*at, 0.0),
                Site::Line(course) if visible.touches(course.bounds) => {
                    let content = &self.labels.contents[candidate.content as usize];
                    let em = inks.size(Half::Text, row) * px;
                    // MapLibre measures a sprite as if it were set in text of 24 px.
                    let icon_em =
                        content.icon.as_ref().map_or(0.0, |icon| icon.images[0].size_px().x / 24.0);
                    let length = em
                        * content.texts.first().map_or(0.0, |set| set.text.size_em.x).max(icon_em);
                    let max_turn = if content.texts.is_empty() || !inks.label.follows_line() {
                        f32::MAX
                    } else {
                        max_turn
                    };
                    let pacing = Pacing { spacing, length, em, max_turn };
                    passed(content);
                    along(course, inks.label.placement, pacing, enlargement, |distance| {
                        offer(course.at(distance).0, distance)
                    });
                }
                Site::Line(_) => {}
            }
        }
    }

    /// A box in tile coordinates around all of a flat map's tile that is in view.
    fn visible_part(&self, sight: &Sight<'_>) -> Rect {
        let (to_tile, Rect { min, max }) = (sight.plane(self.cell).inverse(), sight.area);
        let corners =
            [min, min.with_x(max.x), max, max.with_x(min.x)].map(|px| to_tile * px.extend(1.0));
        if sight.is_flat() && corners.iter().all(|corner| corner.z > 0.0) {
            corners.into_iter().map(|corner| corner.truncate() / corner.z).collect()
        } else {
            Rect::TILE
        }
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
    let mut has_any = false;
    if placement == Placement::Line && pacing.length <= course.length() {
        for distance in course.stops(pacing, enlargement).filter(|&at| course.carries(at, pacing)) {
            has_any = true;
            found(distance);
        }
    }
    if !has_any && course.carries(course.length() / 2.0, pacing) {
        found(course.length() / 2.0);
    }
}
