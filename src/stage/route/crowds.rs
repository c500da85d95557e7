//! Bounds what a tile and a pixel cost where a route passes one place over and over.
//!
//! A later pass is drawn over an earlier one whatever the progress, so it is the later that stay.

use glam::Vec2;

use super::{AREA, Segment};
use crate::geo::nearest_point;

/// A tile with no more segments than this keeps them all.
const TILE_SEGMENTS: usize = 8192;
/// And so does a cell.
const CELL_SEGMENTS: usize = 64;
/// How many points along a crowded cell's side keep their distance from the route.
const SAMPLES: u8 = 5;
/// A pass that is this near to a point covers it at any usual width.
const COVERING_PX: f32 = 3.0;

/// In a crowded tile, drops the segments that lie wholly on the pixels of later ones.
pub(super) fn drop_covered(segments: &mut Vec<Segment>) {
    if segments.len() <= TILE_SEGMENTS {
        return;
    }
    let side = (AREA.max.x - AREA.min.x) as usize + 1;
    let mut covered_by = vec![None; side * side];
    segments.reverse();
    segments.retain(|segment| {
        let [from, to] = segment.edge().map(|px| px - AREA.min);
        let (steps, mut shows) = (from.distance(to).ceil().max(1.0), false);
        for step in 0..=steps as u16 {
            let px = from.lerp(to, f32::from(step) / steps);
            let pixel = &mut covered_by[px.y as usize * side + px.x as usize];
            shows |= pixel.replace(segment.layer) != Some(segment.layer);
        }
        shows
    });
    segments.reverse();
}

/// In a crowded cell, keeps of each layer the segments that are nearest to some points of the cell,
/// and those that are on top there.
pub(super) fn keep_nearest(list: &mut Vec<u32>, segments: &[Segment], corner: Vec2, size: f32) {
    if list.len() <= CELL_SEGMENTS {
        return;
    }
    let mut kept = Vec::new();
    for layer in list.chunk_by(|&a, &b| segments[a as usize].layer == segments[b as usize].layer) {
        for sample in 0..SAMPLES * SAMPLES {
            let place = Vec2::new((sample % SAMPLES).into(), (sample / SAMPLES).into());
            let at = corner + place * size / f32::from(SAMPLES - 1);
            let (mut nearest, mut top) = ((f32::MAX, layer[0]), None);
            for &index in layer {
                let squared =
                    nearest_point(segments[index as usize].edge(), at).distance_squared(at);
                if squared <= nearest.0 {
                    nearest = (squared, index);
                }
                if squared <= COVERING_PX * COVERING_PX {
                    top = Some(index);
                }
            }
            kept.extend(top.into_iter().chain([nearest.1]));
        }
    }
    kept.sort_unstable();
    kept.dedup();
    *list = kept;
}
