//! What `tile.wgsl` reads of a renderer in one frame. It lives in buffers and not in vertices.

use glam::{Vec3, Vec4};

use super::program::{Pass, Role};
use crate::scene::{Blend, Length, Shape, Stroke, Width};
use crate::shaders::{Paint, View};
use crate::stage::Dashes;

/// The range of depths of one translucent flat renderer: two steps for each of 256 alphas.
const ONCE_DEPTHS: f32 = 1.0 / 8192.0;
/// Coverage from here up is a 3D line's core, and below it the soft edge.
const CORE: f32 = 0.98;

/// What all the steps of a pass have in common, without fog.
pub(super) fn of(pass: &Pass, zoom: f64) -> Paint {
    let material = &pass.renderer.material;
    let mut paint = Paint {
        phong: if material.lit {
            [material.ambient, material.diffuse, material.specular, material.shininess]
        } else {
            [1.0, 0.0, 0.0, 1.0]
        },
        needs_backing: f32::from(pass.is_solid() && pass.steps.len() == 1),
        ..Paint::default()
    };
    match &pass.renderer.shape {
        Shape::Stroke(Stroke { width: Width::Expression(_), .. }) if pass.is_styled => {}
        Shape::Stroke(stroke) => {
            paint.half_width_px = stroke.width.px_at(zoom) as f32 / 2.0;
            Dashes {
                starts: paint.dash_starts,
                lengths: paint.dash_lengths,
                period: paint.dash_period,
            } = Dashes::new(&stroke.dash.at(zoom));
        }
        _ => {}
    }
    if !pass.is_styled {
        let [width, height] = material.texture.as_ref().map_or([2, 1], |texture| texture.size_px());
        paint.color = material.tint(material.color.at(zoom), zoom);
        paint.aspect = width as f32 / height as f32;
        paint.from_sea = f32::from(pass.from_sea);
        paint.is_opaque = f32::from(material.blend == Blend::Opaque);
    }
    paint
}

/// A size in pixels holds at whole zooms and grows with the map in between, so that the texture
/// does not slide over the ground.
pub(super) fn pattern_scale(pass: &Pass, zoom: f64) -> [f64; 2] {
    let material = &pass.renderer.material;
    let [width, height] =
        material.texture.as_ref().map_or([256; 2], |texture| texture.size_px()).map(f64::from);
    let width_m = material.texture_size.unwrap_or(Length::Pixels(width)).metres_at(zoom.floor());
    [1.0 / width_m, width / height / width_m]
}

/// `order` is the pass's place among those that draw.
pub(super) fn for_role(paint: Paint, role: Role, order: usize, is_solid: bool) -> Paint {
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
pub(super) fn lit_from_above(paint: &Paint, view: &View) -> [f32; 4] {
    let light = paint.phong[0]
        + paint.phong[1] * view.light[2].max(0.0) * Vec3::from_slice(&view.light_color);
    (Vec4::from(paint.color) * light.extend(1.0)).min(Vec4::splat(paint.color[3])).into()
}
