//! A point of a stroke, and how each kind of vertex holds it.

use glam::Vec2;

use super::Style;
use crate::scene::Cap;
use crate::stage::tessellate::path::Node;
use crate::stage::tessellate::to_i16;
use crate::stage::{MeasuredVertex, RibbonVertex, StrokeVertex};

/// A vertex before it is packed. Its fields are those of [`RibbonVertex`].
#[derive(Clone, Copy)]
pub(in crate::stage::tessellate) struct Point {
    pub(super) node: Node,
    /// The height gained per tile coordinate along `node.direction`, in metres.
    pub(super) grade: f32,
    pub(super) extrusion: Vec2,
    pub(super) slide: Vec2,
    pub(super) max_half_width: f32,
    pub(super) distance_slide: f32,
    pub(super) across: i8,
    pub(super) along: i8,
    pub(super) cap: Cap,
    pub(super) is_pivot: bool,
}

impl Point {
    /// A point beside a node. The segment from `from` to `to` gives the slope.
    pub(super) fn new(node: Node, [from, to]: [&Node; 2], extrusion: Vec2, across: i8) -> Self {
        Self {
            node: Node { direction: to.direction, ..node },
            grade: (to.height_m - from.height_m) / to.length,
            extrusion,
            slide: Vec2::ZERO,
            max_half_width: 0.0,
            distance_slide: 0.0,
            across,
            along: 0,
            cap: Cap::Round,
            is_pivot: false,
        }
    }
}

pub(in crate::stage::tessellate) trait Pack: bytemuck::Pod {
    fn pack(point: Point, style: &Style<'_>) -> Self;
}

impl Pack for StrokeVertex {
    fn pack(Point { node, extrusion, across, along, cap, .. }: Point, style: &Style<'_>) -> Self {
        let extrusion = to_i16(extrusion * Self::UNIT);
        Self {
            center: to_i16(node.at),
            extrusion,
            across,
            along,
            cap: cap as i8,
            dash_cap: style.cap as i8,
        }
    }
}

impl Pack for MeasuredVertex {
    fn pack(point: Point, style: &Style<'_>) -> Self {
        Self {
            side: Pack::pack(point, style),
            distance: style.first_distance + point.node.distance,
            distance_slide: point.distance_slide,
            progress_per_unit: style.whole_length.recip(),
        }
    }
}

impl Pack for RibbonVertex {
    fn pack(point: Point, style: &Style<'_>) -> Self {
        let Point { node, max_half_width, distance_slide, across, along, cap, .. } = point;
        let [extrusion, slide] =
            [point.extrusion, point.slide].map(|vector| to_i16(vector * StrokeVertex::UNIT));
        let unpacked = |vector: [i16; 2]| Vec2::from(vector.map(f32::from)) / StrokeVertex::UNIT;
        let baked = style.baked_half_width;
        let beyond = if cap == Cap::Butt { 0.0 } else { f32::from(along) * baked };
        let position = node.at
            + unpacked(extrusion) * baked
            + unpacked(slide) * baked.min(max_half_width)
            + node.direction * beyond;
        let normal =
            (-node.direction * point.grade * style.units_per_metre).extend(1.0).normalize() * 127.0;
        Self {
            position: position.into(),
            height_m: node.height_m,
            distance: node.distance,
            extrusion,
            slide,
            max_half_width,
            distance_slide,
            across,
            along,
            cap: cap as i8,
            is_pivot: point.is_pivot.into(),
            normal: normal.extend(0.0).to_array().map(|part| part as i8),
        }
    }
}
