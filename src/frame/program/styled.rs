//! Chooses the draws of a pass whose paint may differ from feature to feature, or that has no mesh.

use super::steps::{self, Role, Step};
use super::{Input, Mode, Pass, Technique, index_of, slots};
use crate::scene::{Anchor, Conventions, HillshadeMethod, Resampling, Scene, Shape};
use crate::shaders::*;
use crate::stage::VertexLayout;

/// A step before its switches are known.
type Draw = (Role, Mode, Input, Entry, Option<Entry>);

pub(super) fn steps(pass: &Pass, scene: &Scene, techniques: &mut Vec<Technique>) -> Vec<Step> {
    let has_fog = steps::has_fog(&pass.renderer, scene);
    let step = |(role, mode, input, vertex, fragment): Draw| {
        let (mut slots, mut switches) =
            (slots::of(&pass.renderer, role, &scene.sprites), switches(pass, scene));
        for slot in &mut slots {
            slot.cell = pass.mesh.as_ref().and_then(|mesh| mesh.recipe().cell_of(&slot.column));
            switches |= slot.cell.map_or(0, |_| SWITCH_TABLE << slot.index)
                | on(slot.index == SLOT_PATTERN, SWITCH_PATTERN)
                | on(slot.index == SLOT_DASH, SWITCH_DASHES);
        }
        let clear = Technique { input, mode, vertex, fragment, switches };
        let foggy = Technique { switches: switches | on(has_fog, SWITCH_FOG), ..clear.clone() };
        let techniques = [clear, foggy].map(|technique| index_of(techniques, technique));
        Step {
            role,
            techniques,
            is_lit_in_shader: true,
            writes_depth: mode == Mode::MaskedOnce,
            slots,
        }
    };
    draws(pass, scene).into_iter().map(step).collect()
}

fn on(is_on: bool, switch: u32) -> u32 {
    if is_on { switch } else { 0 }
}

fn switches(pass: &Pass, scene: &Scene) -> u32 {
    let terrain = on(scene.terrain.is_some(), SWITCH_ON_TERRAIN);
    let nearest = |resampling| on(resampling == Resampling::Nearest, SWITCH_NEAREST);
    match &pass.renderer.shape {
        Shape::Area(_) | Shape::Label(_) | Shape::Background => 0,
        Shape::Stroke(stroke) => {
            on(stroke.gradient.is_some(), SWITCH_GRADIENT)
                | on(stroke.gap.constant() != Some(&0.0), SWITCH_GAP)
        }
        Shape::Building(building) => terrain | on(building.light.is_none(), SWITCH_PHONG),
        Shape::Circle(circle) => {
            terrain
                | on(circle.alignment == Anchor::Map, SWITCH_LIES_FLAT)
                | on(circle.scale == Anchor::Map, SWITCH_SHRINKS)
        }
        Shape::Raster(raster) => nearest(raster.resampling),
        Shape::Hillshade(hillshade) => {
            nearest(hillshade.resampling)
                | match hillshade.method {
                    HillshadeMethod::Standard => 0,
                    HillshadeMethod::Basic | HillshadeMethod::Multidirectional => SWITCH_LAMBERT,
                    HillshadeMethod::Combined => SWITCH_COMBINED,
                    HillshadeMethod::Igor => SWITCH_IGOR,
                }
        }
    }
}

fn draws(pass: &Pass, scene: &Scene) -> Vec<Draw> {
    let (renderer, layout) = (&pass.renderer, pass.shape().map(|shape| shape.layout()));
    let input = layout.map_or(Input::Quad, Input::Triangles);
    let is_translucent = steps::is_translucent(renderer, scene);
    let is_single = renderer.material.layer_opacity.is_some()
        || (is_translucent && renderer.conventions == Conventions::Hairpin);
    let flat = |role, input, vertex, [stacked, single]: [Entry; 2]| match is_single {
        true => (role, Mode::MaskedOnce, input, vertex, Some(single)),
        false => (role, Mode::Masked, input, vertex, Some(stacked)),
    };
    let whole = |mode, vertex, fragment| vec![(Role::Color, mode, input, vertex, Some(fragment))];
    match &renderer.shape {
        Shape::Area(_) => {
            let fill = flat(
                Role::Color,
                input,
                STYLED_AREA_VERTEX,
                [STYLED_AREA_STACKED, STYLED_AREA_SINGLE],
            );
            let edge = |&role: &Role| {
                let fragments = [STYLED_AREA_EDGE_STACKED, STYLED_AREA_EDGE_SINGLE];
                flat(role, role.lines(VertexLayout::StyledArea), STYLED_AREA_EDGE_VERTEX, fragments)
            };
            [fill]
                .into_iter()
                .chain(steps::edge_roles(renderer, is_single).iter().map(edge))
                .collect()
        }
        Shape::Stroke(_) => {
            let has_rows = layout.is_some_and(VertexLayout::has_rows);
            let vertex =
                if has_rows { STYLED_STROKE_MEASURED_VERTEX } else { STYLED_STROKE_VERTEX };
            let roles = is_single.then_some(Role::Depth).into_iter().chain([Role::Color]);
            roles
                .map(|role| {
                    flat(role, input, vertex.clone(), [STYLED_STROKE_STACKED, STYLED_STROKE_SINGLE])
                })
                .collect()
        }
        Shape::Building(_) if is_translucent => {
            let depth = (Role::Depth, Mode::SolidDepth, input, STYLED_BUILDING_VERTEX, None);
            let colored = |(role, mode)| {
                (role, mode, input, STYLED_BUILDING_VERTEX, Some(STYLED_BUILDING_FRAGMENT))
            };
            let colors = [(Role::Color, Mode::SolidOnce), (Role::Apart, Mode::Solid)].map(colored);
            [depth].into_iter().chain(colors).collect()
        }
        Shape::Building(_) => whole(Mode::Solid, STYLED_BUILDING_VERTEX, STYLED_BUILDING_FRAGMENT),
        Shape::Circle(_) if scene.terrain.is_some() => {
            whole(Mode::Seen, CIRCLE_VERTEX, CIRCLE_FRAGMENT)
        }
        Shape::Circle(_) => whole(Mode::Overlay, CIRCLE_VERTEX, CIRCLE_FRAGMENT),
        // All labels share the program's fixtures.
        Shape::Label(_) => Vec::new(),
        Shape::Raster(_) => whole(Mode::Overlay, RASTER_VERTEX, RASTER_FRAGMENT),
        Shape::Hillshade(_) => whole(Mode::Overlay, HILLSHADE_VERTEX, HILLSHADE_FRAGMENT),
        Shape::Background => whole(Mode::Overlay, GROUND_VERTEX, GROUND_FRAGMENT),
    }
}
