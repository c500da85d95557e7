//! Bakes hillshade and slopes into one table, by the ground's normal.
//!
//! Both depend on the normal alone, and slopes not on its direction. So one look-up with a normal
//! that is turned by the camera's bearing does both, and turning the light redraws nothing.

use glam::{Vec2, Vec3, Vec4, vec2};

use crate::scene::{Terrain, Texture};
use crate::stage::MipChain;

/// Shadows are cool, as under a blue sky, and sunlight is warm.
const SHADOW: Vec3 = Vec3::new(0.03, 0.06, 0.16);
const SUNLIGHT: Vec3 = Vec3::new(1.0, 0.99, 0.93);

/// Everything that [`table`] reads.
pub(super) fn inputs(terrain: &Terrain) -> impl PartialEq {
    (terrain.hillshade, &terrain.light_texture, terrain.slopes, &terrain.slope_bands)
}

/// What to lay over the map. Texel 128 is level ground, and 127 texels make a lean of 1.
pub(super) fn table(terrain: &Terrain) -> Option<MipChain> {
    let texel = |index: u32| {
        let (x, y) = (index % 256, index / 256);
        let lean = ((vec2(x as f32, y as f32) - 128.0) / 127.0).clamp_length_max(1.0);
        let brightness = match &terrain.light_texture {
            _ if !terrain.hillshade => 0.5,
            Some(texture) => look_up(texture, lean),
            None => default_light(lean),
        };
        let strength = (2.0 * brightness - 1.0).clamp(-1.0, 1.0);
        let light = if strength < 0.0 { SHADOW } else { SUNLIGHT }.extend(1.0) * strength.abs();

        let degrees = lean.length().min(1.0).asin().to_degrees();
        // Bands blend over about a texel, or their edges would show the table's steps.
        let bands = terrain.slope_bands.iter().filter(|_| terrain.slopes);
        let band = bands.fold(Vec4::ZERO, |below, (from, color)| {
            below.lerp(color.premultiplied().into(), ((degrees - from) / 0.8 + 0.5).clamp(0.0, 1.0))
        });
        ((light + band * (1.0 - light.w)) * 255.0 + 0.5).to_array().map(|channel| channel as u8)
    };
    (terrain.hillshade || terrain.slopes)
        .then(|| MipChain::new([256; 2], (0..256 * 256).map(texel).collect(), 1))
}

/// The brightness of a picture of a half sphere, where the sphere leans this way.
fn look_up(texture: &Texture, lean: Vec2) -> f32 {
    let last = Vec2::from(texture.size_px().map(|px| px as f32)) - 1.0;
    let at = (lean * 0.5 + 0.5) * last;
    let luma = |corner: Vec2| {
        let [r, g, b, _] = texture.at(corner.x as u32, corner.y as u32).map(f32::from);
        (0.299 * r + 0.587 * g + 0.114 * b) / 255.0
    };
    let (near, far, within) = (at.floor(), at.ceil().min(last), at.fract());
    let row = |y| luma(vec2(near.x, y)) * (1.0 - within.x) + luma(vec2(far.x, y)) * within.x;
    row(near.y) * (1.0 - within.y) + row(far.y) * within.y
}

/// A light from the left and a little ahead, as on a hand-shaded map: level ground is unchanged,
/// and a slope is the darker the steeper it is and the further it turns from the light. Only slopes
/// that face the light squarely are brightened, so the sunny side keeps its form on a pale map.
fn default_light(lean: Vec2) -> f32 {
    let facing = lean.normalize_or_zero().dot(vec2(-0.87, -0.5));
    let shadow = 0.08 + 0.54 * (0.5 - 0.5 * facing).max(0.0).powf(0.85);
    let sunlight = 0.3 * facing.max(0.0).powi(12);
    0.5 + 0.5 * lean.length() * (sunlight - shadow)
}
