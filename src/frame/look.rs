//! The passes that draw in one frame, and then how each looks.

use std::hash::BuildHasher;
use std::ops::Range;

use glam::Vec2;

use super::atmosphere::{Atmosphere, Fog};
use super::paint;
use super::plan::{Blocks, Op, Style};
use super::program::{Pass, Program, Role, Slot};
use super::styling::{self, Moment};
use crate::geo::Camera;
use crate::pipeline::SourceId;
use crate::scene::{Conventions, Property, Shape, Stroke, Width};
use crate::shaders::{Paint, SLOT_OFFSET, SLOT_SECOND_SIZE, SLOT_SIZE, View};
use crate::stage::{Column, Mesh, MeshShape};

/// A pass that draws in this frame. Until it is painted, only what decides its tiles is set.
pub(super) struct Painted<'a> {
    pub(super) pass: &'a Pass,
    /// The pass's place among all of the program's.
    pub(super) index: usize,
    pub(super) fog: Option<Fog>,
    /// How far it is moved east and south, in logical pixels.
    pub(super) shift_px: Vec2,
    reach: Reach,
    /// Repeats of its texture to a Web Mercator metre.
    pub(super) pattern_scale: [f64; 2],
    /// Each step's role, and its style for tiles that are clear of the fog and for the others.
    pub(super) steps: Vec<(Role, [Style; 2])>,
}

/// How far shapes reach beyond their vertices: a factor times the sum of some sizes.
#[derive(Default)]
struct Reach {
    factor: f32,
    common_px: f32,
    /// For each size that is in the table, the two cells that are mixed.
    cells: Vec<[usize; 2]>,
}

impl Reach {
    fn new(pass: &Pass, paint: &Paint, now: Moment) -> Self {
        /// A circle that keeps its size in the picture covers more ground in the distance.
        const DISTANT_CIRCLES: f32 = 8.0;
        let factor = match pass.shape() {
            Some(MeshShape::Stroke(stroke)) => stroke.reach(),
            Some(MeshShape::Circle) => DISTANT_CIRCLES,
            _ => return Self::default(),
        };
        let mut reach = Self { factor, common_px: paint.half_width_px, cells: Vec::new() };
        let is_size =
            |slot: &&Slot| [SLOT_SIZE, SLOT_SECOND_SIZE, SLOT_OFFSET].contains(&slot.index);
        for slot in pass.steps[0].slots.iter().filter(is_size) {
            match (now.cells(slot), &slot.column) {
                (Some((cells, _)), _) => reach.cells.push(cells),
                (None, Column::Number(size)) => reach.common_px += size.at(now.zoom).abs(),
                _ => {}
            }
        }
        reach
    }
}

impl Painted<'_> {
    /// How far the shapes of one mesh reach beyond their vertices.
    pub(super) fn reach_px(&self, mesh: &Mesh) -> f32 {
        let Reach { factor, common_px, cells } = &self.reach;
        let largest = |pair: &[usize; 2]| {
            pair.iter().filter_map(|&cell| mesh.largest.get(cell)).copied().fold(0.0, f32::max)
        };
        factor * (common_px + cells.iter().map(largest).sum::<f32>())
            + self.shift_px.abs().max_element()
    }
}

/// Some of a frame's passes: those of the flat sheet, or the solid ones.
pub(super) struct Look<'a> {
    pub(super) passes: Vec<Painted<'a>>,
    /// The zoom that sets the widths of strokes.
    pub(super) zoom: f64,
    bearing: f64,
    is_draped: bool,
    /// Its blocks of uniforms, of which the view's is the first.
    blocks: Range<u32>,
    /// The fog of the ground, which tints even what is clear of its own.
    pub(super) ground_fog: Option<Fog>,
}

/// A source that a look draws.
pub(super) struct Drawn {
    pub(super) source: SourceId,
    /// How far its furthest renderer reaches, if fog ends it.
    pub(super) reach: Option<f64>,
}

impl<'a> Look<'a> {
    /// Without an atmosphere, the look is for drapes: no fog, no highlights, and a stepped zoom.
    pub(super) fn new(
        program: &'a Program,
        is_solid: bool,
        camera: &Camera,
        atmosphere: Option<&Atmosphere<'_>>,
    ) -> Self {
        /// So that zooming seldom redraws drapes.
        const DRAPE_STEPS_PER_ZOOM: f64 = 4.0;
        let stepped = (camera.zoom * DRAPE_STEPS_PER_ZOOM).round() / DRAPE_STEPS_PER_ZOOM;
        let (zoom, bearing) =
            if atmosphere.is_some() { (camera.zoom, camera.bearing) } else { (stepped, 0.0) };
        let shown = program.passes.iter().enumerate().filter(|(_, pass)| {
            pass.is_solid() == is_solid
                && pass.label().is_none()
                && pass.renderer.draws_at(camera.zoom)
                && !is_faded_out(pass, zoom)
        });
        let unpainted = |(index, pass): (usize, &'a Pass)| {
            let (shift_px, reach, pattern_scale, steps) = Default::default();
            let fog = atmosphere.and_then(|air| air.of(&pass.renderer));
            Painted { pass, index, fog, shift_px, reach, pattern_scale, steps }
        };
        Self {
            passes: shown.map(unpainted).collect(),
            zoom,
            bearing,
            is_draped: atmosphere.is_none(),
            blocks: 0..0,
            ground_fog: atmosphere.and_then(|air| air.ground),
        }
    }

    /// Works out the uniforms of the view and of each pass.
    pub(super) fn paint(&mut self, view: &View, blocks: &mut Blocks) {
        let (zoom, now) = (self.zoom, Moment::new(self.zoom, self.bearing, view));
        let view_block = blocks.push(bytemuck::bytes_of(view));
        for (order, painted) in self.passes.iter_mut().enumerate() {
            let (pass, renderer) = (painted.pass, &painted.pass.renderer);
            painted.pattern_scale = paint::pattern_scale(pass, zoom);
            let mut common = Paint {
                fog: Fog::uniform(painted.fog),
                pattern_scale: painted.pattern_scale.map(|scale| scale as f32),
                ..paint::of(pass, zoom)
            };
            if self.is_draped {
                common.phong[2] = 0.0;
            }
            let outline =
                if let Shape::Area(area) = &renderer.shape { area.outline.as_ref() } else { None };
            let users_block =
                if pass.uniforms.is_empty() { view_block } else { blocks.push(&pass.uniforms) };
            let has_both = pass.steps.iter().filter(|step| step.role.is_edge()).count() == 2;
            let spared = if common.color[3] == 1.0 { Role::Outline } else { Role::Edge };
            for step in pass.steps.iter().filter(|step| !(has_both && step.role == spared)) {
                let mut paint = paint::for_role(common, step.role, order, pass.is_solid());
                if let Some(outline) = outline.filter(|_| step.role.is_edge() && !pass.is_styled) {
                    paint.color = renderer.material.tint(outline.at(zoom), zoom);
                }
                if !step.is_lit_in_shader {
                    paint.color = paint::lit_from_above(&paint, view);
                }
                let own_block = match pass.is_styled {
                    true => styling::push(renderer, step, now, blocks),
                    false => users_block,
                };
                let blocks = [view_block, blocks.push(bytemuck::bytes_of(&paint)), own_block];
                let style = |technique| Style { technique, texture: pass.texture, blocks };
                painted.steps.push((step.role, step.techniques.map(style)));
            }
            let turn = Vec2::from_angle(now.turn(renderer.translate_anchor));
            painted.shift_px = turn.rotate(renderer.translate.at(zoom).into());
            painted.reach = Reach::new(pass, &common, now);
        }
        self.blocks = view_block..blocks.0.len() as u32;
    }

    /// Clears the masks, and the depths too if any of the flat passes uses them.
    pub(super) fn reset(&self) -> Op {
        let mut steps = self.passes.iter().flat_map(|painted| &painted.pass.steps);
        Op::Reset { depth: steps.any(|step| step.writes_depth) }
    }

    /// Stands for everything that the look puts into a drape.
    pub(super) fn fingerprint(&self, program: &Program, blocks: &Blocks) -> u64 {
        let passes = self.passes.iter().map(|painted| {
            let (pass, shift) = (painted.pass, painted.shift_px.to_array().map(f32::to_bits));
            (pass.source, pass.mesh.as_ref().map(|mesh| mesh.index), shift, painted.steps[0].1)
        });
        let uniforms = &blocks.0[self.blocks.start as usize..self.blocks.end as usize];
        let all = (program.generation, self.zoom.to_bits(), Vec::from_iter(passes), uniforms);
        foldhash::quality::FixedState::default().hash_one(all)
    }

    /// The style of a technique that belongs to no renderer.
    pub(super) fn fixture(&self, technique: usize) -> Style {
        Style { technique, texture: None, blocks: [self.blocks.start; 3] }
    }

    /// The sources that are drawn, each once.
    pub(super) fn sources(&self) -> Vec<Drawn> {
        Drawn::of(self.passes.iter().map(|painted| (painted.pass, painted.fog)))
    }
}

impl Drawn {
    /// The sources of some passes, each once.
    pub(super) fn of<'a>(passes: impl Iterator<Item = (&'a Pass, Option<Fog>)>) -> Vec<Self> {
        let mut sources: Vec<Self> = Vec::new();
        for (pass, fog) in passes {
            let (Some(source), reach) = (pass.source, fog.map(Fog::reach)) else { continue };
            match sources.iter_mut().find(|drawn| drawn.source == source) {
                Some(drawn) => drawn.reach = drawn.reach.zip(reach).map(|(a, b)| a.max(b)),
                None => sources.push(Self { source, reach }),
            }
        }
        sources
    }
}

/// Styles fade layers in and out by their opacity or their width.
fn is_faded_out(pass: &Pass, zoom: f64) -> bool {
    let is_zero = |size: &Property<f32>| !size.reads().feature() && size.at(zoom) <= 0.0;
    let renderer = &pass.renderer;
    renderer.conventions == Conventions::MapLibre
        && match &renderer.shape {
            Shape::Circle(_) => false,
            Shape::Stroke(Stroke { width: Width::Expression(width), .. }) if is_zero(width) => true,
            _ => is_zero(&renderer.material.intensity),
        }
}
