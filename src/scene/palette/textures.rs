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

// Markings stay out of the caps, which lie on top of other roads wherever two features meet.

pub(super) fn highway() -> (Texture, Option<Length>) {
    let is_marked = |at: Vec2| (at.y - 0.5).abs() < 0.04 && (1.0..2.2).contains(&at.x);
    (grey([192, 64], |at| if is_marked(at) { 1.0 } else { 0.84 }), None)
}

pub(super) fn street() -> (Texture, Option<Length>) {
    let is_marked = |at: Vec2| (at.y - 0.5).abs() < 0.03 && (1.0..1.6).contains(&at.x);
    (grey([160, 64], |at| if is_marked(at) { 0.72 } else { 1.0 }), None)
}

pub(super) fn current() -> (Texture, Option<Length>) {
    (grey([64, 32], |at| 1.0 - 0.5 * (at.y - 0.5).abs()), None)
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
