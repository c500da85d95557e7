//! The textured presets' images. They are shades of grey that the preset's colour tints, so that
//! one image serves day and night.

use std::f32::consts::TAU;

use glam::{Vec2, vec2};

use crate::scene::{Length, Texture};

/// Makes a texture, and says how large one repeat is on areas and walls.
pub(super) type Make = fn() -> (Texture, Option<Length>);

/// `brightness` takes a pixel's centre in units of the image's height.
fn grey(size_px: [u32; 2], brightness: impl Fn(Vec2) -> f32) -> Texture {
    Texture::from_fn(size_px, |x, y| {
        let level =
            (brightness(vec2(x as f32 + 0.5, y as f32 + 0.5) / size_px[1] as f32) * 255.0) as u8;
        [level, level, level, 255]
    })
}

/// How far a pixel of a stroke's texture is from the centre line, caps included, in widths.
fn from_center(at: Vec2, length: f32) -> f32 {
    at.distance(vec2(at.x.clamp(0.5, length - 0.5), 0.5))
}

pub(super) fn highway() -> (Texture, Option<Length>) {
    let lanes = |at: Vec2| match from_center(at, 3.0) {
        0.0..0.035 if (1.0..2.0).contains(&at.x) => 1.0,
        0.38..0.44 => 1.0,
        _ => 0.8,
    };
    (grey([192, 64], lanes), None)
}

pub(super) fn street() -> (Texture, Option<Length>) {
    (grey([128, 64], |at| if from_center(at, 2.0) > 0.36 { 1.0 } else { 0.84 }), None)
}

pub(super) fn current() -> (Texture, Option<Length>) {
    (grey([64, 32], |at| 1.0 - 0.5 * from_center(at, 2.0).min(0.5)), None)
}

pub(super) fn ripples() -> (Texture, Option<Length>) {
    let wave = |at: Vec2| ((at.y * 4.0 + 0.22 * (at.x * 2.0 * TAU).sin()) * TAU).sin();
    (grey([64, 64], |at| 0.94 + 0.06 * wave(at).max(0.0).powi(3)), None)
}

pub(super) fn stipple() -> (Texture, Option<Length>) {
    let dots = [vec2(0.25, 0.25), vec2(0.75, 0.75)];
    let from_dot = |at: Vec2| at.distance(dots[0]).min(at.distance(dots[1]));
    (grey([32, 32], |at| (0.45 + 5.0 * from_dot(at)).clamp(0.86, 1.0)), Some(Length::Pixels(12.0)))
}

pub(super) fn windows() -> (Texture, Option<Length>) {
    let is_glass = |at: Vec2| (at - 0.5).abs().cmplt(vec2(0.28, 0.22)).all();
    (grey([32, 32], |at| if is_glass(at) { 0.66 } else { 1.0 }), Some(Length::Metres(4.5)))
}
