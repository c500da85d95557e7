//! One label renderer's part in a frame: its paint, and the labels that its tiles offer.

use glam::Vec2;

use super::ink::Inks;
use super::sight::Seen;
use super::spots::{Offer, Spot};
use super::twins::{Footing, Mark};
use crate::frame::atmosphere::{Atmosphere, Fog};
use crate::frame::look::Drawn;
use crate::frame::program::Pass;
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

impl<'a> Round<'a> {
    /// The rounds of a frame in the program's order, with their tiles.
    pub(in crate::frame) fn gather(
        program: &'a Program,
        now: Moment,
        air: &Atmosphere<'_>,
        stance: &Stance,
        demand: &mut Demand<'_>,
    ) -> Vec<Self> {
        let round = |(index, pass): (usize, &'a Pass)| {
            let (label, renderer) = (pass.label()?, &pass.renderer);
            let zooms = renderer.min_zoom - LINGERING_ZOOMS..renderer.max_zoom + LINGERING_ZOOMS;
            (renderer.visible && zooms.contains(&now.zoom)).then(|| Self {
                inks: Inks::new(pass, index, label, now),
                fog: air.of(renderer),
                offers: Vec::new(),
            })
        };
        let mut rounds: Vec<_> = program.passes.iter().enumerate().filter_map(round).collect();
        let is_wanted = |round: &Self| round.inks.pass.renderer.draws_at(now.zoom);
        let sources =
            Drawn::of(rounds.iter().filter(|it| is_wanted(it)).map(|it| (it.inks.pass, it.fog)));
        for (source, pieces) in
            flat::gather((sources, now.zoom), &stance.projection, demand, |_, tile, demand| {
                stance.z_range(tile, demand)
            })
        {
            let pieces = pictures::without_overlaps(&pieces);
            for round in
                rounds.iter_mut().filter(|it| it.inks.pass.source == Some(source) && is_wanted(it))
            {
                round.offers.extend(pieces.iter().filter_map(|&(wrap, piece)| {
                    let ((meshes, recipe), index) =
                        (piece.meshes?, piece.mesh_index(round.inks.pass)?);
                    let (labels, cell) =
                        (meshes.get(index)?.labels.clone()?, Cell { tile: piece.tile, wrap });
                    Some(Offer {
                        labels,
                        made_by: (recipe.clone(), index),
                        cell,
                        region: piece.region,
                    })
                }));
            }
        }
        rounds
    }

    pub(super) fn key(&self, content: &Content) -> u64 {
        content.key ^ self.inks.pass.family
    }

    pub(super) fn mark(&self, offer: &Offer, spot: Spot, seen: Option<Seen>) -> Mark {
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
        Mark { px: seen.map_or(Vec2::NAN, |seen| seen.px()), level: offer.cell.tile.z, footing }
    }
}
