//! What a program draws that belongs to no renderer: sky, masks, terrain, labels, markers and routes.

use super::repertoire::Roster;
use super::textures::Original;
use super::{Input, Mode, Program, Role, Technique, index_of, shading, slots};
use crate::pipeline::Work;
use crate::scene::{Blend, Terrain};
use crate::shaders;
use crate::stage::MeshShape;

/// The techniques that belong to no renderer, as indices. Those of grids come in four: without fog
/// and with, each for settled grids and for the others.
#[derive(Debug, Default)]
pub(in crate::frame) struct Fixtures {
    pub(in crate::frame) backdrop: usize,
    pub(in crate::frame) mask: usize,
    /// Lays solids over the map, if any pass can be drawn apart.
    pub(in crate::frame) lay: usize,
    pub(in crate::frame) terrain: [[usize; 2]; 2],
    /// For settled grids and the others, if circles need the depth of the terrain alone.
    pub(in crate::frame) terrain_depth: [usize; 2],
    pub(in crate::frame) overlay: [[usize; 2]; 2],
    /// For words and for sprites.
    pub(in crate::frame) labels: [usize; 2],
    /// `None` if the scene has no labels and there were no markers.
    pub(in crate::frame) markers: Option<usize>,
    /// The texture of sprites.
    pub(in crate::frame) icons: Option<usize>,
    /// `None` if there has been no route and no puck.
    pub(in crate::frame) guidance: Option<Guidance>,
}

/// The techniques of the route and the puck.
#[derive(Debug)]
pub(in crate::frame) struct Guidance {
    pub(in crate::frame) seen: usize,
    /// `None` if the scene has no terrain.
    pub(in crate::frame) ridges: Option<usize>,
    pub(in crate::frame) hidden: usize,
    pub(in crate::frame) puck: usize,
}

impl Program {
    pub(super) fn add_fixtures(&mut self, roster: &mut Roster<'_>, previous: &Self) {
        self.add_labels(previous);
        self.add_terrain(roster, previous);
        self.fixtures.backdrop = self.technique(Technique::quad(
            shaders::SKY_VERTEX,
            Some(shaders::SKY_FRAGMENT),
            Mode::Backdrop,
        ));
        self.fixtures.mask =
            self.technique(Technique::quad(shaders::MASK_VERTEX, None, Mode::Mask));
        if self.may_draw_apart() {
            let lay =
                Technique::quad(shaders::COMPOSE_VERTEX, Some(shaders::LAY_FRAGMENT), Mode::Laid);
            self.fixtures.lay = self.technique(lay);
        }
    }

    /// These come last, so that adding them changes the meaning of no index.
    pub(super) fn add_guidance(&mut self) {
        let has_terrain = self.scene.terrain.is_some();
        let mut route = |mode, fragment| {
            self.technique(Technique {
                input: Input::Grid,
                mode,
                vertex: shaders::ROUTE_VERTEX,
                fragment,
                switches: 0,
            })
        };
        let [seen, hidden] =
            [Mode::Seen, Mode::Hidden].map(|mode| route(mode, Some(shaders::ROUTE_FRAGMENT)));
        let ridges = has_terrain.then(|| route(Mode::MarkHidden, None));
        let puck =
            Technique::quad(shaders::PUCK_VERTEX, Some(shaders::PUCK_FRAGMENT), Mode::Overlay);
        self.fixtures.guidance =
            Some(Guidance { seen, ridges, hidden, puck: self.technique(puck) });
    }

    fn technique(&mut self, technique: Technique) -> usize {
        index_of(&mut self.techniques, technique)
    }

    fn add_labels(&mut self, previous: &Self) {
        for pass in self.passes.iter_mut().filter(|pass| pass.label().is_some()) {
            pass.inks = slots::of(&pass.renderer, Role::Color, &self.scene.sprites);
            for slot in &mut pass.inks {
                slot.cell = pass.mesh.as_ref().and_then(|mesh| mesh.recipe().cell_of(&slot.column));
            }
        }
        if self.passes.iter().any(|pass| pass.label().is_some()) {
            self.fixtures.labels = [shaders::LABEL_GLYPH, shaders::LABEL_ICON]
                .map(|fragment| self.technique(Technique::labels(shaders::LABEL_VERTEX, fragment)));
        }
        // A map with labels is ready for markers, so that the first one shows at once.
        if self.fonts.is_some() {
            self.fixtures.markers =
                Some(self.technique(Technique::labels(
                    shaders::LABEL_MARKER_VERTEX,
                    shaders::LABEL_MARKER,
                )));
            let sprites = self.scene.sprites.atlas().cloned();
            self.fixtures.icons = sprites.map(|texture| {
                self.image(Original { texture, blend: Blend::Automatic, is_atlas: true }, previous)
            });
        }
    }

    fn add_terrain(&mut self, roster: &mut Roster<'_>, previous: &Self) {
        let Some(terrain) = self.scene.terrain.clone() else { return };
        let is_same = |before: &&Terrain| shading::inputs(before) == shading::inputs(&terrain);
        self.shading = match previous.scene.terrain.as_ref().filter(is_same) {
            Some(_) => previous.shading.clone(),
            None => shading::table(&terrain).map(Into::into),
        };
        let encoding = self.scene.sources[&terrain.source].encoding;
        self.elevation = encoding
            .map(|encoding| roster.id(&self.scene, &terrain.source, Work::Terrain(encoding), true));
        let overlay =
            if terrain.slopes { shaders::TERRAIN_SLOPED_OVERLAY } else { shaders::TERRAIN_OVERLAY };
        let fragments = match self.shading {
            Some(_) if terrain.slopes => [shaders::TERRAIN_SLOPED; 2],
            Some(_) => [shaders::TERRAIN_PLAIN_SHADED, shaders::TERRAIN_FOGGY_SHADED],
            None => [shaders::TERRAIN_PLAIN, shaders::TERRAIN_FOGGY],
        };
        let tiers = [0, usize::from(self.scene.has_fog())];
        let mut add = |fragment: &_, mode| {
            Technique::grids(fragment, mode).map(|grids| index_of(&mut self.techniques, grids))
        };
        self.fixtures.terrain = tiers.map(|tier| add(&fragments[tier], Mode::Solid));
        if self.passes.iter().any(|pass| pass.shape() == Some(&MeshShape::Circle)) {
            self.fixtures.terrain_depth = add(&shaders::TERRAIN_PLAIN, Mode::SolidDepth);
        }
        if self.shading.is_some() {
            self.fixtures.overlay = [add(&overlay, Mode::Overlay); 2];
        }
    }
}
