//! The uniforms of styled renderers in one frame: what `styling.wgsl`, `raster.wgsl` and
//! `hillshade.wgsl` read.

use std::f32::consts::FRAC_PI_2;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use super::plan::Blocks;
use super::program::{Slot, Step};
use crate::scene::{
    Anchor, Building, BuildingLight, Hillshade, HillshadeMethod, Input, Raster, Renderer, Shape,
};
use crate::shaders::{Relief, Retouch, SLOT_HELD_SIZE, SLOT_SIZE, Styling, View};
use crate::stage::{Column, Dashes};

/// What paint may depend on, other than the feature.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) zoom: f64,
    /// In degrees. It is 0 for drapes, which hold nothing that follows the camera.
    pub(super) bearing: f32,
    pub(super) is_dense: bool,
}

impl Moment {
    pub(super) fn new(zoom: f64, bearing: f64, view: &View) -> Self {
        Self { zoom, bearing: (bearing % 360.0) as f32, is_dense: view.pixel_ratio > 1.0 }
    }

    /// How far clockwise what is measured against an anchor is turned on the map, in radians.
    pub(super) fn turn(self, anchor: Anchor) -> f32 {
        if anchor == Anchor::Viewport { self.bearing.to_radians() } else { 0.0 }
    }

    /// The way along the ground, east and south, to what lies at an angle in degrees.
    fn towards(self, degrees: f32, anchor: Anchor) -> Vec2 {
        Vec2::from_angle(degrees.to_radians() + self.turn(anchor)).rotate(Vec2::NEG_Y)
    }

    /// The two cells of a row that a slot mixes, and the share of the second.
    pub(super) fn cells(self, slot: &Slot) -> Option<([usize; 2], f32)> {
        let start = slot.cell?;
        let (cells, share) = slot.column.cells_at(self.zoom_of(slot), self.is_dense);
        Some((cells.map(|cell| start + cell), share))
    }

    fn zoom_of(self, slot: &Slot) -> f64 {
        if slot.index == SLOT_HELD_SIZE { self.zoom.floor() } else { self.zoom }
    }
}

/// Adds the block that a step's shaders read, and returns where it starts.
pub(super) fn push(renderer: &Renderer, step: &Step, now: Moment, blocks: &mut Blocks) -> u32 {
    match &renderer.shape {
        Shape::Raster(raster) => {
            let opacity = renderer.material.intensity.at(now.zoom).clamp(0.0, 1.0);
            blocks.push(bytemuck::bytes_of(&retouch(raster, opacity, now.zoom)))
        }
        Shape::Hillshade(hillshade) => blocks.push(bytemuck::bytes_of(&relief(hillshade, now))),
        _ => blocks.push(bytemuck::bytes_of(&styling(renderer, step, now))),
    }
}

fn styling(renderer: &Renderer, step: &Step, now: Moment) -> Styling {
    let layer_opacity = renderer.material.layer_opacity.as_ref();
    let mut styling = Styling {
        growth: now.zoom.fract().exp2() as f32,
        whole_zoom: now.zoom as u32,
        layer_opacity: layer_opacity.map_or(1.0, |opacity| opacity.at(now.zoom).clamp(0.0, 1.0)),
        ..Styling::default()
    };
    match &renderer.shape {
        // A width in pixels or metres is no expression, and has no slot of its own.
        Shape::Stroke(stroke) if step.slots.iter().all(|slot| slot.index != SLOT_SIZE) => {
            for (slot, zoom) in [(SLOT_SIZE, now.zoom), (SLOT_HELD_SIZE, now.zoom.floor())] {
                styling.values[slot as usize][0] = stroke.width.px_at(zoom) as f32;
            }
        }
        Shape::Building(Building { light: Some(light), .. }) => shine(light, now, &mut styling),
        _ => {}
    }
    for slot in &step.slots {
        let (index, zoom) = (slot.index as usize, now.zoom_of(slot));
        if let Some(([first, second], share)) = now.cells(slot) {
            styling.lookups[index] = [first as f32, second as f32, share, 0.0];
            continue;
        }
        match &slot.column {
            Column::Number(number) => styling.values[index][0] = number.at(zoom),
            Column::Color(color) => styling.values[index] = color.at(zoom).premultiplied(),
            Column::Dashes(dash) => {
                let Dashes { starts, lengths, period } = Dashes::new(&dash.at(zoom));
                (styling.values[index], styling.dash_lengths, styling.dash_period) =
                    (starts, lengths, period);
            }
            Column::Sprite(name, sprites) => {
                let input =
                    Input { zoom, has_image: Some(&|name| sprites.has(name)), ..Input::default() };
                let sprite = sprites.find(&name.evaluate(&input).0)[usize::from(now.is_dense)];
                (styling.values[index], styling.texels_per_px) =
                    (sprite.rect_px, sprite.pixel_ratio);
            }
            Column::Shown(_) => {}
        }
    }
    styling
}

fn shine(light: &BuildingLight, now: Moment, styling: &mut Styling) {
    let [distance, azimuth, polar] = light.position.at(now.zoom);
    let lean = Vec2::from_angle(polar.to_radians());
    let position = (now.towards(azimuth, light.anchor) * lean.y).extend(lean.x) * distance;
    styling.light = position.extend(light.intensity.at(now.zoom).clamp(0.0, 1.0)).into();
    let [r, g, b, _] = light.color.at(now.zoom).premultiplied();
    styling.light_color = [r, g, b, f32::from(light.has_gradient)];
}

fn retouch(raster: &Raster, opacity: f32, zoom: f64) -> Retouch {
    // Hues turn around the axis of the greys.
    let hue =
        Mat3::from_axis_angle(Vec3::ONE.normalize(), raster.hue_rotation.at(zoom).to_radians());
    let [saturation, contrast] = [&raster.saturation, &raster.contrast].map(|amount| {
        let amount = amount.at(zoom).clamp(-1.0, 1.0);
        if amount > 0.0 { (1.001 - amount).recip() } else { 1.0 + amount }
    });
    let [black, white] = raster.brightness.each_ref().map(|level| level.at(zoom).clamp(0.0, 1.0));
    let grey = Mat3::from_cols_array(&[1.0 / 3.0; 9]);
    let colors = (grey + (hue - grey) * saturation) * (contrast * (white - black));
    let offset = Vec3::splat(black + 0.5 * (1.0 - contrast) * (white - black));
    let matrix = Mat4 { w_axis: offset.extend(1.0), ..Mat4::from_mat3(colors) } * opacity;
    Retouch { matrix: matrix.to_cols_array_2d() }
}

fn relief(hillshade: &Hillshade, now: Moment) -> Relief {
    let exaggeration = hillshade.exaggeration.at(now.zoom).clamp(0.0, 1.0);
    // At an exaggeration of a half the curve is straight, which its formula cannot be.
    let bend =
        Some((1.875 - 1.75 * exaggeration).log2()).filter(|bend| bend.abs() > 1e-2).unwrap_or(1e-2);
    let count = if hillshade.method == HillshadeMethod::Multidirectional {
        hillshade.lights.len()
    } else {
        1
    };
    let mut relief = Relief {
        accent: hillshade.accent.at(now.zoom).premultiplied(),
        bend: [bend, FRAC_PI_2 / ((FRAC_PI_2 * bend).exp2() - 1.0)],
        exaggeration,
        light_count: count as u32,
        ..Relief::default()
    };
    for (index, light) in hillshade.lights.iter().take(count).enumerate() {
        let (sine, cosine) = light.altitude.at(now.zoom).to_radians().sin_cos();
        let way = now.towards(light.direction.at(now.zoom), hillshade.anchor);
        relief.lights[index] = [way.x, way.y, sine, cosine];
        [relief.highlights[index], relief.shadows[index]] = [&light.highlight, &light.shadow]
            .map(|color| (Vec4::from(color.at(now.zoom).premultiplied()) / count as f32).into());
    }
    relief
}
