//! How each renderer looks in one frame: its paints, which live in buffers and not in vertices.

use std::hash::BuildHasher;
use std::ops::Range;

use glam::{Vec3, Vec4};

use super::atmosphere::{Atmosphere, Fog};
use super::plan::{Blocks, Style};
use super::program::{Pass, Program, Role};
use crate::geo::Camera;
use crate::pipeline::SourceId;
use crate::scene::{Blend, Length, Shape};
use crate::shaders::{Paint, View};
use crate::stage::MeshShape;

/// The range of depths of one translucent flat renderer: two steps for each of 256 alphas.
const ONCE_DEPTHS: f32 = 1.0 / 8192.0;
/// Coverage from here up is a 3D line's core, and below it the soft edge.
const CORE: f32 = 0.98;

/// A pass that draws in this frame.
pub(super) struct Painted<'a> {
    pub(super) pass: &'a Pass,
    pub(super) fog: Option<Fog>,
    /// How far its shapes reach beyond their vertices.
    pub(super) reach_px: f32,
    /// Repeats of its texture to a Web Mercator metre.
    pub(super) pattern_scale: [f64; 2],
    /// Each step's role, and its style for tiles that are clear of the fog and for the others.
    pub(super) steps: Vec<(Role, [Style; 2])>,
}

/// Some of a frame's passes: those of the flat sheet, or the solid ones.
pub(super) struct Look<'a> {
    pub(super) passes: Vec<Painted<'a>>,
    /// The zoom that sets the widths of strokes.
    pub(super) zoom: f64,
    /// Its blocks of uniforms, of which the view's is the first.
    blocks: Range<u32>,
    /// The fog of the ground, which tints even what is clear of its own.
    pub(super) ground_fog: Option<Fog>,
}

impl<'a> Look<'a> {
    /// Without an atmosphere, the look is for drapes: no fog, no highlights, and a stepped zoom.
    pub(super) fn new(
        program: &'a Program,
        is_solid: bool,
        camera: &Camera,
        atmosphere: Option<&Atmosphere<'_>>,
        view: &View,
        blocks: &mut Blocks,
    ) -> Self {
        /// So that zooming seldom redraws drapes.
        const DRAPE_STEPS_PER_ZOOM: f64 = 4.0;
        let stepped = (camera.zoom * DRAPE_STEPS_PER_ZOOM).round() / DRAPE_STEPS_PER_ZOOM;
        let zoom = if atmosphere.is_some() { camera.zoom } else { stepped };
        let view_block = blocks.push(bytemuck::bytes_of(view));
        let shown = program.passes.iter().filter(|pass| {
            pass.shape().is_solid() == is_solid && pass.renderer.draws_at(camera.zoom)
        });
        let painted = |(order, pass): (usize, &'a Pass)| {
            let (fog, pattern_scale) =
                (atmosphere.and_then(|air| air.of(&pass.renderer)), pattern_scale(pass, zoom));
            let mut paint = Paint {
                fog: Fog::uniform(fog),
                pattern_scale: pattern_scale.map(|scale| scale as f32),
                ..paint(pass, zoom)
            };
            if atmosphere.is_none() {
                paint.phong[2] = 0.0;
            }
            let users_block =
                if pass.uniforms.is_empty() { view_block } else { blocks.push(&pass.uniforms) };
            let steps = pass.steps.iter().map(|step| {
                let mut paint = for_role(paint, step.role, order, is_solid);
                if !step.is_lit_in_shader {
                    paint.color = lit_from_above(&paint, view);
                }
                let blocks = [view_block, blocks.push(bytemuck::bytes_of(&paint)), users_block];
                (
                    step.role,
                    step.techniques.map(|technique| Style {
                        technique,
                        texture: pass.texture,
                        blocks,
                    }),
                )
            });
            let reach =
                if let MeshShape::Stroke(stroke) = pass.shape() { stroke.reach() } else { 0.0 };
            Painted {
                pass,
                fog,
                reach_px: reach * paint.half_width_px,
                pattern_scale,
                steps: steps.collect(),
            }
        };
        let passes = shown.enumerate().map(painted).collect();
        Self {
            passes,
            zoom,
            blocks: view_block..blocks.0.len() as u32,
            ground_fog: atmosphere.and_then(|air| air.ground),
        }
    }

    /// Stands for everything that the look puts into a drape.
    pub(super) fn fingerprint(&self, program: &Program, blocks: &Blocks) -> u64 {
        let passes = self
            .passes
            .iter()
            .map(|painted| (painted.pass.source, painted.pass.mesh, painted.steps[0].1));
        let uniforms = &blocks.0[self.blocks.start as usize..self.blocks.end as usize];
        let all = (program.generation, self.zoom.to_bits(), Vec::from_iter(passes), uniforms);
        foldhash::quality::FixedState::default().hash_one(all)
    }

    /// The style of a technique that belongs to no renderer.
    pub(super) fn fixture(&self, technique: usize) -> Style {
        Style { technique, texture: None, blocks: [self.blocks.start; 3] }
    }

    /// The sources that are drawn, each once, with how far their furthest renderer reaches.
    pub(super) fn sources(&self) -> Vec<(SourceId, Option<f64>)> {
        let mut sources: Vec<(SourceId, Option<f64>)> = Vec::new();
        for Painted { pass, fog, .. } in &self.passes {
            let reach = fog.map(Fog::reach);
            match sources.iter_mut().find(|(source, _)| *source == pass.source) {
                Some((_, furthest)) => *furthest = furthest.zip(reach).map(|(a, b)| a.max(b)),
                None => sources.push((pass.source, reach)),
            }
        }
        sources
    }
}

fn paint(pass: &Pass, zoom: f64) -> Paint {
    let material = &pass.renderer.material;
    let [width, height] = material.texture.as_ref().map_or([2, 1], |texture| texture.size_px());
    let mut paint = Paint {
        color: material.tint(),
        phong: if material.lit {
            [material.ambient, material.diffuse, material.specular, material.shininess]
        } else {
            [1.0, 0.0, 0.0, 1.0]
        },
        dash_period: 1.0,
        aspect: width as f32 / height as f32,
        needs_backing: f32::from(pass.shape().is_solid() && pass.steps.len() == 1),
        from_sea: f32::from(pass.from_sea),
        is_opaque: f32::from(material.blend == Blend::Opaque),
        ..Paint::default()
    };
    if let Shape::Stroke(stroke) = &pass.renderer.shape {
        paint.half_width_px = stroke.width.px_at(zoom) as f32 / 2.0;
        let mut along = 0.0;
        for (index, &[dash, gap]) in stroke.dash.as_chunks().0.iter().enumerate() {
            (paint.dash_starts[index], paint.dash_lengths[index]) = (along, dash);
            along += dash + gap;
            paint.dash_period = along;
        }
    }
    paint
}

/// A size in pixels holds at whole zooms and grows with the map in between, so that the texture
/// does not slide over the ground.
fn pattern_scale(pass: &Pass, zoom: f64) -> [f64; 2] {
    let material = &pass.renderer.material;
    let [width, height] =
        material.texture.as_ref().map_or([256; 2], |texture| texture.size_px()).map(f64::from);
    let width_m = material.texture_size.unwrap_or(Length::Pixels(width)).metres_at(zoom.floor());
    [1.0 / width_m, width / height / width_m]
}

fn for_role(paint: Paint, role: Role, order: usize, is_solid: bool) -> Paint {
    let is_depth = role == Role::Depth;
    Paint {
        depth: ONCE_DEPTHS * ((order + 1) as f32 - f32::from(is_depth) / 512.0),
        writes_color: f32::from(!is_depth),
        window: if role == Role::Edge { [0.0, CORE] } else { [CORE, 2.0] },
        depth_scale: match (is_solid, is_depth) {
            (false, _) => 1.0,
            (true, true) => 1.002,
            (true, false) => 1.004,
        },
        ..paint
    }
}

/// The twin of `diffusely_lit` in `tile.wgsl`, for level ground.
fn lit_from_above(paint: &Paint, view: &View) -> [f32; 4] {
    let light = paint.phong[0]
        + paint.phong[1] * view.light[2].max(0.0) * Vec3::from_slice(&view.light_color);
    (Vec4::from(paint.color) * light.extend(1.0)).min(Vec4::splat(paint.color[3])).into()
}
