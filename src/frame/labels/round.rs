//! One label renderer's part in a frame: its paint, and the labels that its tiles offer.

use glam::Vec2;

use super::ink::Inks;
use super::placement::Board;
use super::sight::Seen;
use super::spots::{Offer, Spot};
use super::twins::{Footing, Mark};
use crate::frame::atmosphere::{Atmosphere, Fog};
use crate::frame::look::Drawn;
use crate::frame::program::Pass;
use crate::frame::sheet::Pieces;
use crate::frame::styling::Moment;
use crate::frame::terrain::Stance;
use crate::frame::tiles::Demand;
use crate::frame::{Program, flat, pictures};
use crate::geo::Cell;
use crate::scene::Placement;
use crate::stage::{Content, Site};

/// How far outside its zooms a renderer's labels may linger and fade.
const LINGERING_ZOOMS: f64 = 1.0;

pub(in crate::frame) struct Round<'a> {
    pub(in crate::frame) inks: Inks<'a>,
    pub(in crate::frame) fog: Option<Fog>,
    /// Empty outside the renderer's zooms, where its labels only linger.
    pub(in crate::frame) offers: Vec<Offer>,
}

/// The tiles that a frame's labels come from.
pub(in crate::frame) struct Supply<'a> {
    now: Moment,
    tiles: Vec<Pieces<'a>>,
}

impl<'a> Supply<'a> {
    pub(in crate::frame) fn gather(
        program: &Program,
        now: Moment,
        air: &Atmosphere<'_>,
        stance: &Stance,
        demand: &mut Demand<'a>,
    ) -> Self {
        let is_wanted = |pass: &&Pass| pass.label().is_some() && pass.renderer.draws_at(now.zoom);
        let passes = program.passes.iter().filter(is_wanted);
        let sources = Drawn::of(passes.map(|pass| (pass, air.of(&pass.renderer))));
        let tiles =
            flat::gather((sources, now.zoom), &stance.projection, demand, |_, tile, demand| {
                stance.z_range(tile, demand)
            });
        Self { now, tiles }
    }

    /// In the program's order, those that have labels in their tiles or may have on the board.
    pub(in crate::frame) fn into_rounds(
        mut self,
        program: &'a Program,
        air: &Atmosphere<'_>,
        board: &Board,
    ) -> Vec<Round<'a>> {
        for (_, pieces) in &mut self.tiles {
            *pieces = pictures::without_overlaps(pieces);
        }
        let round = |(index, pass): (usize, &'a Pass)| {
            let (label, renderer) = (pass.label()?, &pass.renderer);
            let zooms = renderer.min_zoom - LINGERING_ZOOMS..renderer.max_zoom + LINGERING_ZOOMS;
            (renderer.visible && zooms.contains(&self.now.zoom)).then_some(())?;
            let offers = self.offers(pass);
            (!offers.is_empty() || board.may_hold(program, index)).then(|| Round {
                inks: Inks::new(pass, index, label, self.now),
                fog: air.of(renderer),
                offers,
            })
        };
        program.passes.iter().enumerate().filter_map(round).collect()
    }

    fn offers(&self, pass: &Pass) -> Vec<Offer> {
        let is_wanted = |(source, _): &&Pieces<'_>| {
            pass.source == Some(*source) && pass.renderer.draws_at(self.now.zoom)
        };
        let pieces = self.tiles.iter().filter(is_wanted).flat_map(|(_, pieces)| pieces);
        let offers = pieces.filter_map(|&(wrap, piece)| {
            let ((meshes, recipe), index) = (piece.meshes?, piece.mesh_index(pass)?);
            let labels = meshes.get(index)?.labels.as_ref()?;
            (!labels.candidates.is_empty()).then(|| Offer {
                labels: labels.clone(),
                made_by: (recipe.clone(), index),
                cell: Cell { tile: piece.tile, wrap },
                region: piece.region,
            })
        });
        offers.collect()
    }
}

impl Round<'_> {
    #[inline]
    pub(super) fn key(&self, content: &Content) -> u64 {
        content.key ^ self.inks.pass.family
    }

    #[inline]
    pub(super) fn mark(&self, offer: &Offer, spot: Spot, seen: Option<&Seen>) -> Mark {
        let ((candidate, content, _), label) = (offer.candidate(spot), self.inks.label);
        let has_words = !content.texts.is_empty();
        let footing = match &candidate.site {
            Site::Line(_) if !has_words && label.icon_ink.may_overlap => Footing::Point,
            Site::Line(line) if label.placement == Placement::LineCenter && line.is_cut() => {
                Footing::Piece
            }
            Site::Line(_) => Footing::Line(self.inks.spacing_px / 2.0),
            Site::Interior { is_cut: true, .. } if has_words => Footing::Piece,
            Site::Interior { .. } if has_words => Footing::Whole,
            Site::Point(_) | Site::Interior { .. } => Footing::Point,
        };
        Mark { px: seen.map_or(Vec2::NAN, |seen| seen.px), level: offer.cell.tile.z, footing }
    }
}
