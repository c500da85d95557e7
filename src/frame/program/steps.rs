//! Chooses the cheapest shaders that can draw a pass, and the draws that it takes.

use super::user_shader::UserShader;
use super::{Input, Mode, Pass, Technique, index_of};
use crate::scene::Scene;
use crate::shaders::{self, Entry};
use crate::stage::VertexLayout;

/// What one draw of a mesh is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::frame) enum Role {
    /// Its colour.
    Color,
    /// The soft edge of an area or of a 3D line.
    Edge,
    /// Its depth, so that the next draw shows only the fragments that count.
    Depth,
}

/// One draw of each of a pass's meshes.
#[derive(Clone, Copy, Debug)]
pub(in crate::frame) struct Step {
    pub(in crate::frame) role: Role,
    /// For tiles that are clear of the fog, and for the others.
    pub(in crate::frame) techniques: [usize; 2],
    /// Whether the shader lights the colour. If not, the paint's colour has the light in it.
    pub(in crate::frame) is_lit_in_shader: bool,
}

/// The entry points of one file in `shaders/`. Where it has no cheaper or special one, the more
/// general one stands in.
#[derive(Clone, Debug)]
pub(super) struct Family {
    pub(super) vertex: Entry,
    pub(super) raised_vertex: Entry,
    /// A colour, a colour in fog, and a whole material.
    pub(super) fragments: [Entry; 3],
    /// For translucent strokes; `None` if a user's fragment shader cannot do that.
    pub(super) once: Option<Entry>,
    pub(super) raised: Entry,
}

impl Family {
    fn flat(vertex: Entry, fragments: [Entry; 3], once: Option<Entry>) -> Self {
        Self {
            raised_vertex: vertex.clone(),
            vertex,
            raised: fragments[2].clone(),
            fragments,
            once,
        }
    }

    fn built_in(input: Input) -> Self {
        use shaders::*;
        match input {
            Input::Edges => Self::flat(
                AREA_EDGE_VERTEX,
                [AREA_EDGE_PLAIN, AREA_EDGE_FOGGED, AREA_EDGE_MATERIAL],
                None,
            ),
            Input::Triangles(VertexLayout::Stroke) => Self::flat(
                STROKE_VERTEX,
                [STROKE_PLAIN, STROKE_FOGGED, STROKE_FOGGED],
                Some(STROKE_ONCE),
            ),
            Input::Triangles(VertexLayout::Ribbon) => Self {
                raised_vertex: RIBBON_RAISED_VERTEX,
                raised: RIBBON_RAISED,
                ..Self::flat(
                    RIBBON_VERTEX,
                    [RIBBON_FOGGED, RIBBON_FOGGED, RIBBON_MATERIAL],
                    Some(RIBBON_ONCE),
                )
            },
            Input::Triangles(VertexLayout::Building) => Self {
                raised_vertex: BUILDING_RAISED_VERTEX,
                ..Self::flat(
                    BUILDING_VERTEX,
                    [BUILDING_PLAIN, BUILDING_FOGGED, BUILDING_MATERIAL],
                    None,
                )
            },
            _ => Self::flat(AREA_VERTEX, [AREA_PLAIN, AREA_FOGGED, AREA_MATERIAL], None),
        }
    }
}

pub(super) fn of(
    pass: &Pass,
    scene: &Scene,
    user: Option<&UserShader>,
    techniques: &mut Vec<Technique>,
) -> Vec<Step> {
    let (renderer, material, layout) =
        (&pass.renderer, &pass.renderer.material, pass.shape().layout());
    let has_own_fog = renderer.draw_distance.or(renderer.fog_depth).is_some();
    let has_fog = has_own_fog || scene.has_fog();
    // In the ground's own fog, things take the sky's colour and keep their alpha.
    let turns_clear =
        has_own_fog || scene.sky.map_or(has_fog, |sky| sky.horizon_distance.is_some());
    let is_translucent = material.is_translucent() || turns_clear;
    let needs_material =
        material.texture.is_some() || user.is_some() || (material.lit && material.specular > 0.0);

    let mut step =
        |role, mode, input, vertex: &Entry, fragments: [Option<&Entry>; 2], is_lit_in_shader| {
            let technique = |fragment: Option<&Entry>| Technique {
                input,
                mode,
                vertex: vertex.clone(),
                fragment: fragment.cloned(),
            };
            Step {
                role,
                techniques: fragments.map(|fragment| index_of(techniques, technique(fragment))),
                is_lit_in_shader,
            }
        };
    fn cheapest(family: &Family, needs_material: bool, has_fog: bool) -> [Option<&Entry>; 2] {
        let tiers = if needs_material { [2, 2] } else { [0, usize::from(has_fog)] };
        tiers.map(|tier| Some(&family.fragments[tier]))
    }

    let input = Input::Triangles(layout);
    let family = user.map_or_else(|| Family::built_in(input), |user| user.triangles.clone());
    let colors = cheapest(&family, needs_material, has_fog);
    match (layout, &family.once) {
        (VertexLayout::Area, _) => {
            let fill =
                step(Role::Color, Mode::Masked, input, &family.vertex, colors, needs_material);
            let edges = user
                .map_or_else(|| Some(Family::built_in(Input::Edges)), |user| user.edges.clone());
            let edges = edges.map(|edges| {
                let colors = cheapest(&edges, needs_material, has_fog);
                step(Role::Edge, Mode::Masked, Input::Edges, &edges.vertex, colors, needs_material)
            });
            [fill].into_iter().chain(edges).collect()
        }
        (VertexLayout::Building, _) => {
            let vertex =
                if scene.terrain.is_some() { &family.raised_vertex } else { &family.vertex };
            if !is_translucent {
                return vec![step(Role::Color, Mode::Solid, input, vertex, colors, true)];
            }
            let depth = step(Role::Depth, Mode::SolidDepth, input, vertex, [None; 2], true);
            vec![depth, step(Role::Color, Mode::SolidOnce, input, vertex, colors, true)]
        }
        _ if pass.shape().is_solid() => {
            let draws = [
                (Role::Depth, Mode::SolidDepth),
                (Role::Color, Mode::SolidOnce),
                (Role::Edge, Mode::SolidOnce),
            ];
            draws
                .map(|(role, mode)| {
                    step(role, mode, input, &family.raised_vertex, [Some(&family.raised); 2], true)
                })
                .into()
        }
        (_, Some(once)) if is_translucent => {
            let is_lit = layout == VertexLayout::Ribbon;
            [Role::Depth, Role::Color]
                .map(|role| {
                    step(role, Mode::MaskedOnce, input, &family.vertex, [Some(once); 2], is_lit)
                })
                .into()
        }
        _ => vec![step(Role::Color, Mode::Masked, input, &family.vertex, colors, needs_material)],
    }
}
