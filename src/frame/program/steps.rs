//! Chooses the cheapest shaders that can draw a pass, and the draws that it takes.

use super::user_shader::UserShader;
use super::{Input, Mode, Pass, Slot, Technique, index_of, styled};
use crate::scene::{Conventions, Renderer, Scene, Shape};
use crate::shaders::{self, Entry};
use crate::stage::VertexLayout;

/// What one draw of a mesh is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::frame) enum Role {
    /// Its colour.
    Color,
    /// The soft edge of an area or of a 3D line.
    Edge,
    /// An area's outline, which fades to both sides, in place of its soft edge.
    Outline,
    /// The colour of translucent solids in an image of their own, in place of their other steps.
    Apart,
    /// Its depth, so that the next draw shows only the fragments that count.
    Depth,
}

impl Role {
    pub(in crate::frame) fn is_edge(self) -> bool {
        matches!(self, Self::Edge | Self::Outline)
    }

    /// The input of an area's edge or outline.
    pub(super) fn lines(self, layout: VertexLayout) -> Input {
        if self == Self::Outline { Input::Outlines(layout) } else { Input::Edges(layout) }
    }
}

/// One draw of each of a pass's meshes.
#[derive(Clone, Debug)]
pub(in crate::frame) struct Step {
    pub(in crate::frame) role: Role,
    /// For tiles that are clear of the fog, and for the others.
    pub(in crate::frame) techniques: [usize; 2],
    /// Whether the shader lights the colour. If not, the paint's colour has the light in it.
    pub(in crate::frame) is_lit_in_shader: bool,
    /// Whether it is flat, and uses the depth buffer all the same.
    pub(in crate::frame) writes_depth: bool,
    /// The paint of a styled renderer.
    pub(in crate::frame) slots: Vec<Slot>,
}

/// The entry points of one file in `shaders/`. Where it has no cheaper or special one, the more
/// general one stands in.
#[derive(Clone, Debug)]
pub(super) struct Family {
    pub(super) vertex: Entry,
    pub(super) raised_vertex: Entry,
    /// A colour, a colour in fog, and a whole material.
    pub(super) fragments: [Entry; 3],
    /// For translucent flat shapes: a colour in fog, and a whole material. `None` if a user's
    /// fragment shader cannot do that.
    pub(super) once: Option<[Entry; 2]>,
    pub(super) raised: Entry,
}

impl Family {
    fn flat(vertex: Entry, fragments: [Entry; 3], once: Option<[Entry; 2]>) -> Self {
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
            Input::Edges(_) => Self::flat(
                AREA_EDGE_VERTEX,
                [AREA_EDGE_PLAIN, AREA_EDGE_FOGGED, AREA_EDGE_MATERIAL],
                Some([AREA_EDGE_FOGGED_ONCE, AREA_EDGE_ONCE]),
            ),
            Input::Triangles(VertexLayout::Stroke) => Self::flat(
                STROKE_VERTEX,
                [STROKE_PLAIN, STROKE_FOGGED, STROKE_FOGGED],
                Some([STROKE_ONCE, STROKE_ONCE]),
            ),
            Input::Triangles(VertexLayout::Ribbon) => Self {
                raised_vertex: RIBBON_RAISED_VERTEX,
                raised: RIBBON_RAISED,
                ..Self::flat(
                    RIBBON_VERTEX,
                    [RIBBON_FOGGED, RIBBON_FOGGED, RIBBON_MATERIAL],
                    Some([RIBBON_FOGGED_ONCE, RIBBON_ONCE]),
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
            _ => Self::flat(
                AREA_VERTEX,
                [AREA_PLAIN, AREA_FOGGED, AREA_MATERIAL],
                Some([AREA_FOGGED_ONCE, AREA_ONCE]),
            ),
        }
    }
}

/// Chooses the steps of one pass.
struct Chooser<'a> {
    techniques: &'a mut Vec<Technique>,
    has_fog: bool,
    is_translucent: bool,
    needs_material: bool,
    steps: Vec<Step>,
}

pub(super) fn has_fog(renderer: &Renderer, scene: &Scene) -> bool {
    renderer.draw_distance.or(renderer.fog_depth).is_some() || scene.has_fog()
}

pub(super) fn is_translucent(renderer: &Renderer, scene: &Scene) -> bool {
    // In the ground's own fog, things take the sky's colour and keep their alpha.
    let turns_clear = renderer.draw_distance.or(renderer.fog_depth).is_some()
        || scene.sky.as_ref().map_or(scene.has_fog(), |sky| sky.horizon_distance.is_some());
    renderer.material.is_translucent() || turns_clear
}

/// The draws of an area's edges. An outline shows only where it differs from the fill, or blends
/// over it. Where that depends on the zoom, each frame takes one of the two.
pub(super) fn edge_roles(renderer: &Renderer, is_single: bool) -> &'static [Role] {
    match &renderer.shape {
        Shape::Area(area) if area.is_smooth => {
            let shows = area.outline.is_some() || renderer.material.is_translucent();
            match shows && !is_single {
                false => &[Role::Edge],
                true if area.outline.is_some() || renderer.is_styled() => &[Role::Outline],
                true => &[Role::Edge, Role::Outline],
            }
        }
        _ => &[],
    }
}

pub(super) fn of(
    pass: &Pass,
    scene: &Scene,
    user: Option<&UserShader>,
    techniques: &mut Vec<Technique>,
) -> Vec<Step> {
    let (renderer, material) = (&pass.renderer, &pass.renderer.material);
    let Some(shape) = pass.shape().filter(|_| !renderer.is_styled()) else {
        return styled::steps(pass, scene, techniques);
    };
    let stacks = renderer.conventions == Conventions::MapLibre && !shape.is_solid();
    let mut chooser = Chooser {
        techniques,
        has_fog: has_fog(renderer, scene),
        is_translucent: is_translucent(renderer, scene) && !stacks,
        needs_material: material.texture.is_some() || user.is_some() || material.glints(),
        steps: Vec::new(),
    };
    let input = Input::Triangles(shape.layout());
    let family = user.map_or_else(|| Family::built_in(input), |user| user.triangles.clone());
    match shape.layout() {
        VertexLayout::Building => chooser.building(&family, scene.terrain.is_some()),
        _ if shape.is_solid() => chooser.raised_line(&family),
        VertexLayout::Area => {
            if is_translucent(renderer, scene) {
                chooser.flat(&[Role::Color], input, &family);
            } else {
                let fragments = chooser.cheapest(&family);
                chooser.add(Role::Color, Mode::MaskedOpaque, input, &family.vertex, fragments);
            }
            let input = Input::Edges(VertexLayout::Area);
            let edges =
                user.map_or_else(|| Some(Family::built_in(input)), |user| user.edges.clone());
            for &role in edge_roles(renderer, chooser.is_translucent) {
                edges
                    .iter()
                    .for_each(|edges| chooser.flat(&[role], role.lines(VertexLayout::Area), edges));
            }
        }
        _ => chooser.flat(&[Role::Depth, Role::Color], input, &family),
    }
    chooser.steps
}

impl Chooser<'_> {
    fn add(
        &mut self,
        role: Role,
        mode: Mode,
        input: Input,
        vertex: &Entry,
        fragments: [Option<&Entry>; 2],
    ) {
        // Where the fog ends, even what is opaque turns clear.
        let in_fog = if self.has_fog && mode == Mode::MaskedOpaque { Mode::Masked } else { mode };
        let technique = |(mode, fragment): (Mode, Option<&Entry>)| Technique {
            input,
            mode,
            vertex: vertex.clone(),
            fragment: fragment.cloned(),
            switches: 0,
        };
        let techniques = [(mode, fragments[0]), (in_fog, fragments[1])]
            .map(|it| index_of(self.techniques, technique(it)));
        let is_flat = matches!(mode, Mode::Masked | Mode::MaskedOpaque | Mode::MaskedOnce);
        self.steps.push(Step {
            role,
            techniques,
            is_lit_in_shader: self.needs_material || !is_flat,
            writes_depth: mode == Mode::MaskedOnce,
            slots: Vec::new(),
        });
    }

    fn cheapest<'a>(&self, family: &'a Family) -> [Option<&'a Entry>; 2] {
        let tiers = if self.needs_material { [2, 2] } else { [0, usize::from(self.has_fog)] };
        tiers.map(|tier| Some(&family.fragments[tier]))
    }

    /// A translucent shape takes all the roles, and an opaque one only the last.
    fn flat(&mut self, roles: &[Role], input: Input, family: &Family) {
        match family.once.as_ref().filter(|_| self.is_translucent) {
            Some(once) => {
                let fragments = [Some(&once[usize::from(self.needs_material)]); 2];
                roles.iter().for_each(|&role| {
                    self.add(role, Mode::MaskedOnce, input, &family.vertex, fragments)
                });
            }
            None => self.add(
                roles[roles.len() - 1],
                Mode::Masked,
                input,
                &family.vertex,
                self.cheapest(family),
            ),
        }
    }

    fn building(&mut self, family: &Family, has_terrain: bool) {
        let input = Input::Triangles(VertexLayout::Building);
        let vertex = if has_terrain { &family.raised_vertex } else { &family.vertex };
        if self.is_translucent {
            self.add(Role::Depth, Mode::SolidDepth, input, vertex, [None; 2]);
            self.add(Role::Apart, Mode::Solid, input, vertex, self.cheapest(family));
        }
        let mode = if self.is_translucent { Mode::SolidOnce } else { Mode::Solid };
        self.add(Role::Color, mode, input, vertex, self.cheapest(family));
    }

    fn raised_line(&mut self, family: &Family) {
        let input = Input::Triangles(VertexLayout::Ribbon);
        for (role, mode) in [
            (Role::Depth, Mode::SolidDepth),
            (Role::Color, Mode::SolidOnce),
            (Role::Edge, Mode::SolidOnce),
        ] {
            self.add(role, mode, input, &family.raised_vertex, [Some(&family.raised); 2]);
        }
    }
}
