//! Has mvt-reader decode a batch of runs, and rejoins them as features in flat arrays.

use geo_types::{Coord, Geometry as Shape};
use glam::IVec2;

use super::DecodeError;
use super::runs::Runs;
use crate::geo::TILE_EXTENT;
use crate::source::mvt::{self, GeometryKind};
use crate::source::protobuf::{WireError, put_bytes, put_integer};
use crate::stage::Geometry;

pub(super) struct Flattener {
    /// From the layer's coordinates to tile coordinates.
    scale: f32,
    /// Where the previous run of the feature left off. mvt-reader starts each run at zero.
    cursor: IVec2,
}

impl Flattener {
    pub(super) fn new(extent: u32) -> Self {
        Self { scale: TILE_EXTENT / extent as f32, cursor: IVec2::ZERO }
    }

    /// Appends the batch's features to `out`, and empties the batch.
    pub(super) fn drain(&mut self, runs: &mut Runs, out: &mut Geometry) -> Result<(), DecodeError> {
        put_integer(&mut runs.wire, mvt::LAYER_VERSION, 2);
        let mut tile = Vec::with_capacity(runs.wire.len() + 8);
        put_bytes(&mut tile, mvt::TILE_LAYER, &runs.wire);
        let mut decoded = mvt_reader::Reader::new(tile)?.get_features_as::<i32>(0)?.into_iter();

        for &(kind, run_count) in &runs.features {
            self.cursor = IVec2::ZERO;
            for _ in 0..run_count {
                let origin = self.cursor;
                let mut push = |part: &[Coord<i32>]| self.push(part, origin, kind, out);
                match decoded.next().ok_or(WireError)?.geometry {
                    Shape::LineString(line) => push(&line.0),
                    Shape::MultiLineString(lines) => lines.iter().for_each(|line| push(&line.0)),
                    Shape::MultiPoint(points) => {
                        push(&points.into_iter().map(Coord::from).collect::<Vec<_>>());
                    }
                    _ => return Err(WireError.into()),
                }
            }
            out.end_feature(kind);
        }
        runs.clear();
        Ok(())
    }

    fn push(&mut self, part: &[Coord<i32>], origin: IVec2, kind: GeometryKind, out: &mut Geometry) {
        let place = |coord: &Coord<i32>| origin + IVec2::new(coord.x, coord.y);
        let Some((last, before_last)) = part.split_last() else { return };
        self.cursor = place(last);
        let repeats_first = kind == GeometryKind::Rings && before_last.first() == Some(last);
        let part = if repeats_first { before_last } else { part };
        out.push_part(part.iter().map(|coord| place(coord).as_vec2() * self.scale));
    }
}
