//! The values between two others. Colours mix with straight alpha, as the specification has it.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec2, DVec3, FloatExt, Vec3Swizzles, Vec4};

use super::Value;
use super::error::Failure;
use crate::scene::Color;

/// The coordinates in which colours are mixed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::scene) enum ColorSpace {
    Rgb,
    Lab,
    Hcl,
}

pub(super) fn mix(a: &Value, b: &Value, share: f64, space: ColorSpace) -> Result<Value, Failure> {
    Ok(match (a, b) {
        (Value::Number(a), Value::Number(b)) => Value::Number(a.lerp(*b, share)),
        (Value::Color(a), Value::Color(b)) => Value::Color(mix_colors(*a, *b, share, space)),
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            let items = a.iter().zip(b.iter()).map(|(a, b)| mix(a, b, share, space));
            Value::Array(items.collect::<Result<_, _>>()?)
        }
        _ => return Err(Failure("the outputs differ in type or length")),
    })
}

fn mix_colors(a: Color, b: Color, share: f64, space: ColorSpace) -> Color {
    let plain = Vec4::from(a.0).lerp(b.0.into(), share as f32);
    let lab = match space {
        ColorSpace::Rgb => return Color(plain.into()),
        ColorSpace::Lab => to_lab(a).lerp(to_lab(b), share),
        ColorSpace::Hcl => mix_by_hue(to_lab(a), to_lab(b), share),
    };
    Color(from_lab(lab).as_vec3().extend(plain.w).into())
}

/// Goes the short way round. A grey has no hue, and takes the other's; black takes its chroma too.
fn mix_by_hue(a: DVec3, b: DVec3, share: f64) -> DVec3 {
    let [(hue_a, chroma_a), (hue_b, chroma_b)] = [a, b].map(|lab| {
        let chroma = lab.yz().length();
        ((chroma >= 5e-5).then(|| lab.yz().to_angle()), chroma)
    });
    let chroma = chroma_a.lerp(chroma_b, share);
    let (hue, chroma) = match (hue_a, hue_b) {
        (Some(from), Some(to)) => (from + share * ((to - from + PI).rem_euclid(TAU) - PI), chroma),
        (Some(hue), None) => (hue, if b.x == 0.0 { chroma_a } else { chroma }),
        (None, Some(hue)) => (hue, if a.x == 0.0 { chroma_b } else { chroma }),
        (None, None) => (0.0, 0.0),
    };
    (DVec2::from_angle(hue) * chroma).extend(a.x.lerp(b.x, share)).zxy()
}

/// The D50 white point.
const WHITE: DVec3 = DVec3::new(0.96422, 1.0, 0.82521);
/// From linear sRGB to XYZ, adapted to that white.
const TO_XYZ: DMat3 = DMat3::from_cols(
    DVec3::new(0.4360747, 0.2225045, 0.0139322),
    DVec3::new(0.3850649, 0.7168786, 0.0971045),
    DVec3::new(0.1430804, 0.0606169, 0.7141733),
);
/// Where CIELAB's cube root gives way to a straight line.
const KNEE: f64 = 6.0 / 29.0;

fn to_lab(Color([r, g, b, _]): Color) -> DVec3 {
    let linear = DVec3::new(r.into(), g.into(), b.into())
        .map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) });
    let f = (TO_XYZ * linear / WHITE)
        .map(|t| if t > KNEE.powi(3) { t.cbrt() } else { t / (3.0 * KNEE * KNEE) + 4.0 / 29.0 });
    let lightness = 116.0 * (f.y - 4.0 / 29.0);
    if r == g && g == b {
        return DVec3::X * lightness;
    }
    DVec3::new(lightness, 500.0 * (f.x - f.y), 200.0 * (f.y - f.z))
}

fn from_lab(lab: DVec3) -> DVec3 {
    let f = DVec3::new(lab.y / 500.0, 0.0, -lab.z / 200.0) + (lab.x + 16.0) / 116.0;
    let xyz = f.map(|t| if t > KNEE { t.powi(3) } else { 3.0 * KNEE * KNEE * (t - 4.0 / 29.0) });
    (TO_XYZ.inverse() * (xyz * WHITE))
        .map(|c| if c <= 0.0031308 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 })
        .clamp(DVec3::ZERO, DVec3::ONE)
}
