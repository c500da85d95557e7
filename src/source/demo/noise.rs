//! Smooth pseudo-random fields, the same on every machine.

use glam::{Mat2, Vec2};

/// Turns each octave against the one before, so that the lattice does not show.
const NEXT_OCTAVE: Mat2 = Mat2::from_cols_array(&[1.6, 1.2, -1.2, 1.6]);

fn hash(x: i32, y: i32) -> u32 {
    let mixed = (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca77);
    (mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d)
}

/// A number from 0 to 1 for a pair of integers.
pub(super) fn chance(x: i32, y: i32) -> f32 {
    (hash(hash(x, y) as i32, 7) >> 8) as f32 / (1 << 24) as f32
}

/// Gradient noise from about -1 to 1, with features one unit apart.
pub(super) fn noise(at: Vec2) -> f32 {
    // The offset keeps coordinates positive, where truncation is the floor.
    let at = at + 2048.0;
    let cell = at.as_ivec2();
    let within = at - cell.as_vec2();
    let corner = |dx: i32, dy: i32| {
        let bits = hash(cell.x + dx, cell.y + dy);
        let gradient = Vec2::new(f32::from((bits >> 24) as i8), f32::from((bits >> 16) as i8));
        gradient.dot(within - Vec2::new(dx as f32, dy as f32))
    };
    let eased = within * within * (3.0 - 2.0 * within);
    let row = |dy| corner(0, dy) + (corner(1, dy) - corner(0, dy)) * eased.x;
    (row(0) + (row(1) - row(0)) * eased.y) / 64.0
}

/// Three octaves of noise, for the ragged edges of woods and snow.
pub(super) fn ragged(at: Vec2) -> f32 {
    let finer = NEXT_OCTAVE * at * 1.2;
    noise(at) + 0.5 * noise(finer) + 0.3 * noise(NEXT_OCTAVE * finer * 1.2)
}

/// Sharp crests with smooth hollows between them, from 0 to about 1.
pub(super) fn ridges(mut at: Vec2) -> f32 {
    let (mut sum, mut amplitude, mut weight) = (0.0, 0.55, 1.0);
    for _ in 0..6 {
        let crest = (1.0 - noise(at).abs()).powi(2);
        sum += crest * amplitude * weight;
        weight = (0.35 + crest * weight).min(1.0);
        (at, amplitude) = (NEXT_OCTAVE * at + 17.3, amplitude * 0.46);
    }
    sum
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
pub(super) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
