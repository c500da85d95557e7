//! Extrudes one tessellated polygon into a roof and walls.

use glam::Vec2;

use super::writer::Shape;
use super::{snap, to_i16};
use crate::geo::{Rect, TileId};
use crate::scene::{Building, Height, Input, Value};
use crate::stage::mesh::Vertex;
use crate::stage::{AreaVertex, BuildingVertex, Layer};

/// Reads the heights of one layer's features.
pub struct HeightReader<'a> {
    layer: &'a Layer,
    id: TileId,
    /// For the base and the roof: the height, and the indices of its keys.
    sources: [(&'a Height, Vec<u32>); 2],
}

impl<'a> HeightReader<'a> {
    /// For the heights of a base and a roof.
    pub fn new(heights: &'a [Height; 2], layer: &'a Layer, id: TileId) -> Self {
        let bind = |height: &'a Height| {
            let keys = if let Height::Keys(keys, _) = height { &keys[..] } else { &[] };
            (height, keys.iter().filter_map(|key| layer.key_index(key)).collect())
        };
        Self { layer, id, sources: heights.each_ref().map(bind) }
    }

    /// A feature's base and roof, in metres. The shader applies expressions, so for them these
    /// are only the ground and the highest that the roof gets.
    pub(super) fn of(&self, feature: u32) -> [f32; 2] {
        if let (Height::Expression(roof), _) = self.sources[1] {
            let input =
                Input { feature: Some(&self.layer.feature(feature, self.id)), ..Input::default() };
            return [
                0.0,
                (0..roof.stop_count()).map(|stop| roof.at_stop(stop, &input)).fold(0.0, f32::max),
            ];
        }
        self.at(feature, 0.0)
    }

    /// A feature's base and roof as they are drawn at a zoom, in metres.
    pub fn at(&self, feature: u32, zoom: f64) -> [f32; 2] {
        let read = |&key: &u32| {
            let value = self.layer.value_index(feature, key)?;
            let metres = match &self.layer.values[value as usize] {
                Value::Number(number) => Some(*number as f32),
                Value::String(text) => text.trim_end_matches('m').trim().parse().ok(),
                _ => None,
            };
            metres.filter(|metres| metres.is_finite())
        };
        self.sources.each_ref().map(|(height, keys)| {
            let metres = match height {
                Height::Keys(_, fallback_m) => keys.iter().find_map(read).unwrap_or(*fallback_m),
                Height::Expression(metres) => {
                    let feature = self.layer.feature(feature, self.id);
                    metres.evaluate(&Input { zoom, feature: Some(&feature), ..Input::default() })
                }
            };
            metres.clamp(0.0, Building::TALLEST_M)
        })
    }
}

#[derive(Default)]
pub(super) struct Extruder {
    shape: Shape<BuildingVertex>,
}

impl Extruder {
    /// The polygon has been cut exactly to its tile, and lists no edge along a cut. So the
    /// halves of a building that straddles two tiles have no wall between them.
    pub(super) fn extrude(
        &mut self,
        polygon: &Shape<AreaVertex>,
        bounds: Rect,
        inside: Rect,
        [base_m, roof_m]: [f32; 2],
    ) -> &Shape<BuildingVertex> {
        let solid = &mut self.shape;
        solid.clear();
        solid.top_m = roof_m;
        let position = |index: u32| polygon.vertices[index as usize].position();
        let anchor =
            to_i16(snap(anchor((0..polygon.vertices.len() as u32).map(position), bounds, inside)));
        let [base, roof] = [base_m.min(roof_m), roof_m]
            .map(|metres| (metres * BuildingVertex::STEPS_PER_METRE).round() as i16);
        let corner = |vertex: &AreaVertex, height, normal| BuildingVertex {
            position: vertex.position,
            anchor,
            height,
            normal,
        };

        // Vertex `i` is the top of corner `i`, and vertex `count + i` its foot, which carries the
        // normal of the wall that starts there.
        let count = polygon.vertices.len() as u32;
        solid
            .vertices
            .extend(polygon.vertices.iter().map(|vertex| corner(vertex, roof.max(1), [0; 2])));
        solid.vertices.extend(polygon.vertices.iter().map(|vertex| {
            let [east, south] = vertex.directions[1];
            corner(vertex, base, [south, -east])
        }));
        for &[a, b, c] in polygon.triangles.as_chunks().0 {
            let is_clockwise =
                (position(b) - position(a)).perp_dot(position(c) - position(a)) > 0.0;
            solid.triangles.extend(if is_clockwise { [a, b, c] } else { [a, c, b] });
        }
        for &[from, to] in polygon.edges.as_chunks().0 {
            solid.triangles.extend([count + from, count + to, to, count + from, to, from]);
        }
        solid
    }
}

/// The point of the ground that a building's height is measured from: its middle, or else a point
/// on the tile's border that its other parts arrive at too, so that their roofs are level.
fn anchor(corners: impl Iterator<Item = Vec2>, bounds: Rect, inside: Rect) -> Vec2 {
    if inside.grown(-0.5).contains(bounds) {
        return bounds.min.midpoint(bounds.max);
    }
    let is_cut = |at: f32, axis: usize| at <= inside.min[axis] || at >= inside.max[axis];
    let on_cuts = corners.filter(|corner| is_cut(corner.x, 0) || is_cut(corner.y, 1));
    let Rect { min, max } =
        on_cuts.map(|at| Rect { min: at, max: at }).reduce(Rect::union).unwrap_or(bounds);
    let pick = |axis: usize| [min[axis], max[axis]].into_iter().find(|&at| is_cut(at, axis));
    Vec2::from([0, 1].map(|axis| pick(axis).unwrap_or(min.midpoint(max)[axis])))
}

/// The tile's square, grown on each side where a building merely ends on the border and so has a
/// real wall there: the layer goes on beyond that side, and the building does not.
pub(super) fn uncut_region(layer: &Layer, feature: u32, piece: Rect) -> Rect {
    let tile = Rect::TILE;
    if tile.grown(-0.5).contains(piece) {
        return tile;
    }
    let whole = layer.geometry.bounds(feature);
    let (near, grown) = (tile.grown(0.5), tile.grown(1.0));
    Rect {
        min: Vec2::select(
            whole.min.cmpge(near.min) & layer.bounds.min.cmplt(near.min),
            grown.min,
            tile.min,
        ),
        max: Vec2::select(
            whole.max.cmple(near.max) & layer.bounds.max.cmpgt(near.max),
            grown.max,
            tile.max,
        ),
    }
}
