//! Sorts a renderer's paint into the slots of `styling.wgsl`.

use super::Role;
use crate::frame::labels;
use crate::scene::{Area, Height, Property, Renderer, Shape, Sprites, Width};
use crate::shaders::*;
use crate::stage::Column;

/// One property of one step.
#[derive(Clone, Debug)]
pub(in crate::frame) struct Slot {
    pub(in crate::frame) index: u32,
    pub(in crate::frame) column: Column,
    /// Where the column starts in a row of the table, if it is by feature.
    pub(in crate::frame) cell: Option<usize>,
}

/// The slots of a styled renderer's step, without their cells.
pub(super) fn of(renderer: &Renderer, role: Role, sprites: &Sprites) -> Vec<Slot> {
    if !renderer.is_styled() {
        return Vec::new();
    }
    if let Shape::Label(label) = &renderer.shape {
        return labels::slots(renderer, label);
    }
    let (material, number) = (&renderer.material, |it: &Property<f32>| Column::Number(it.clone()));
    let mut slots = vec![(SLOT_OPACITY, number(&material.intensity))];
    match &renderer.shape {
        Shape::Area(Area { outline: Some(color), .. }) if role.is_edge() => {
            slots.push((SLOT_COLOR, Column::Color(color.clone())));
        }
        _ => {
            slots.push((SLOT_COLOR, Column::Color(material.color.clone())));
            let pattern = material.pattern.clone();
            slots.extend(pattern.map(|name| (SLOT_PATTERN, Column::Sprite(name, sprites.clone()))));
        }
    }
    let filter = renderer.filter.clone().filter(|filter| filter.reads().zoom);
    slots.extend(filter.map(|filter| (SLOT_SHOWN, Column::Shown(filter))));
    match &renderer.shape {
        Shape::Stroke(stroke) => {
            if let Width::Expression(width) = &stroke.width {
                slots.push((SLOT_SIZE, number(width)));
                let is_measured = stroke.is_dashed() || material.pattern.is_some();
                slots.extend(is_measured.then(|| (SLOT_HELD_SIZE, number(width))));
            }
            let sizes = [
                (SLOT_SECOND_SIZE, &stroke.gap),
                (SLOT_OFFSET, &stroke.offset),
                (SLOT_BLUR, &stroke.blur),
            ];
            slots.extend(sizes.map(|(slot, size)| (slot, number(size))));
            slots.extend(
                stroke.is_dashed().then(|| (SLOT_DASH, Column::Dashes(stroke.dash.clone()))),
            );
        }
        Shape::Building(building) => {
            for (slot, height) in
                [(SLOT_SIZE, &building.height), (SLOT_SECOND_SIZE, &building.base)]
            {
                if let Height::Expression(metres) = height {
                    slots.push((slot, number(metres)));
                }
            }
        }
        Shape::Circle(circle) => slots.extend([
            (SLOT_SIZE, number(&circle.radius)),
            (SLOT_SECOND_SIZE, number(&circle.rim_width)),
            (SLOT_BLUR, number(&circle.blur)),
            (SLOT_RIM_COLOR, Column::Color(circle.rim_color.clone())),
            (SLOT_RIM_OPACITY, number(&circle.rim_opacity)),
        ]),
        Shape::Area(_)
        | Shape::Label(_)
        | Shape::Raster(_)
        | Shape::Hillshade(_)
        | Shape::Background => {}
    }
    slots.into_iter().map(|(index, column)| Slot { index, column, cell: None }).collect()
}
