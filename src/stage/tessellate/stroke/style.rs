//! The caps, joins and measures of the line in hand. Miters are in half widths.

use crate::geo::{TILE_EXTENT, TileId};
use crate::scene::{Cap, Input, Join};
use crate::stage::StrokeShape;
use crate::stage::shape::Corners;
use crate::stage::tessellate::path::Line;

/// While a miter reaches less than this many half widths, the three joins look the same.
const GENTLE_MITER: f32 = 1.01;
/// MapLibre mitres a bevelled corner up to this.
const MITRED_BEVEL: f32 = 1.05;
/// The half width that a dynamic stroke's fans must have room for, or else the corner overlaps.
/// Vector tiles are enlarged by the time that a road is wide enough to show a texture, so 2 px at
/// the tile's own zoom will do. GeoJSON has tiles at nearly every zoom, and gets 24 px.
const FAN_ROOMS: [f32; 2] = [2.0 * TILE_EXTENT / 512.0, 24.0 * TILE_EXTENT / 512.0];

pub(in crate::stage::tessellate) struct Style<'a> {
    pub(super) shape: &'a StrokeShape,
    pub(in crate::stage::tessellate) baked_half_width: f32,
    pub(super) fan_room: f32,
    pub(super) units_per_metre: f32,
    /// From here on, for the line in hand. A corner is mitred up to the `gentle_miter`.
    pub(super) cap: Cap,
    pub(super) join: Join,
    pub(super) miter_limit: f32,
    pub(super) gentle_miter: f32,
    pub(super) whole_length: f32,
    /// Where its dashes start.
    pub(super) first_distance: f32,
}

impl<'a> Style<'a> {
    pub(in crate::stage::tessellate) fn new(
        shape: &'a StrokeShape,
        tile: TileId,
        is_geojson: bool,
    ) -> Self {
        Self {
            shape,
            baked_half_width: shape.half_width(tile.z, tile.z.into()),
            fan_room: if shape.baked.is_some() {
                shape.widest_half_width(tile.z)
            } else {
                FAN_ROOMS[usize::from(is_geojson)]
            },
            units_per_metre: tile.fraction_per_metre() as f32 * TILE_EXTENT,
            cap: Cap::default(),
            join: Join::default(),
            miter_limit: 1.0,
            gentle_miter: GENTLE_MITER,
            whole_length: 1.0,
            first_distance: 0.0,
        }
    }

    /// Takes the ends and corners of a feature.
    pub(in crate::stage::tessellate) fn follow(&mut self, input: &Input<'_>) {
        let shape = self.shape;
        (self.cap, self.join) = (shape.cap.evaluate(input), shape.join.evaluate(input));
        self.miter_limit = shape.miter_limit.evaluate(input).min(StrokeShape::LONGEST_MITER);
        let gentle_miter = match self.join {
            _ if !self.is_styled() => GENTLE_MITER,
            Join::Bevel => MITRED_BEVEL,
            Join::Round => shape.round_limit.evaluate(input),
            Join::Miter => self.miter_limit,
        };
        self.gentle_miter = gentle_miter.clamp(GENTLE_MITER, StrokeShape::LONGEST_MITER);
    }

    /// Takes the length of the whole that a line was cut from, if that is known. MapLibre measures
    /// a ring from its last point.
    pub(in crate::stage::tessellate) fn measure(
        &mut self,
        line: Line<'_>,
        whole_length: Option<f32>,
    ) {
        let last = line.nodes[line.nodes.len() - 1];
        self.whole_length = whole_length.unwrap_or(last.distance);
        self.first_distance = if line.is_closed { last.length } else { 0.0 };
    }

    pub(super) fn is_styled(&self) -> bool {
        matches!(self.shape.corners, Corners::Mitred | Corners::Shared)
    }
}
