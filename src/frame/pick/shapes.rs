//! Whether a finger touches a feature, as one renderer draws it. This is the twin of the vertex
//! shaders, except that all caps and joins are round and dashes have no gaps.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use super::finger::Finger;
use crate::frame::atmosphere::Fog;
use crate::frame::cover::region_in;
use crate::frame::look::Painted;
use crate::geo::{
    Cell, Rect, TILE_EXTENT, TileId, edges, nearest_point, passes_east_of, world_size_px,
};
use crate::scene::{Anchor, Circle, Filter, Input, Shape, Stroke, Width};
use crate::source::mvt::GeometryKind;
use crate::stage::{Geometry, HeightReader, Layer, MeshShape};

/// The part of a tile in which one pass draws.
pub(super) struct Plot<'a> {
    pub(super) painted: &'a Painted<'a>,
    /// The zoom that sets its widths.
    pub(super) zoom: f64,
    pub(super) fog: Option<Fog>,
    pub(super) cell: Cell,
    pub(super) region: TileId,
}

/// A plot under a finger. Flat points are in the tile's coordinates, and others in the world's.
pub(super) struct Trial<'a> {
    plot: &'a Plot<'a>,
    finger: &'a Finger<'a>,
    region: Rect,
    /// The tile's corner, and the sizes of one of its coordinates and of a pixel, in world units.
    origin: DVec2,
    unit: f64,
    px: f64,
}

impl<'a> Trial<'a> {
    pub(super) fn new(plot: &'a Plot<'a>, finger: &'a Finger<'a>) -> Self {
        let region = region_in(plot.region, plot.cell.tile);
        let px = world_size_px(plot.zoom).recip();
        let origin = plot.cell.origin() + plot.painted.shift_px.as_dvec2() * px;
        let unit = plot.cell.tile.size() / f64::from(TILE_EXTENT);
        Self { plot, finger, region, origin, unit, px }
    }

    /// Whether the finger may cover any of the region's ground.
    pub(super) fn is_under_finger(&self) -> bool {
        let moved_by = self.plot.painted.shift_px.length() * (self.px / self.unit) as f32;
        self.finger.print.as_ref().is_some_and(|print| {
            self.region.distance(self.to_tile(print.center))
                <= (print.radius / self.unit) as f32 + moved_by
        })
    }

    /// The depth at which the finger touches a feature, if it does and that can be seen.
    pub(super) fn depth_of(&self, layer: &Layer, index: u32) -> Option<f64> {
        let (pass, geometry, tile) = (self.plot.painted.pass, &layer.geometry, self.plot.cell.tile);
        let feature = layer.feature(index, tile);
        let input = Input { zoom: self.plot.zoom, feature: Some(&feature), ..Input::default() };
        let point = match (&pass.renderer.shape, pass.shape()?) {
            (Shape::Area(_), _) => self.area(geometry, index),
            (Shape::Stroke(stroke), _) if pass.is_solid() => {
                self.raised_line(geometry, index, stroke)
            }
            (Shape::Stroke(stroke), _) => self.stroke(geometry, index, stroke, &input),
            (Shape::Circle(circle), _) => self.circles(geometry, index, circle, &input),
            (_, MeshShape::Building(heights)) => self.building(
                geometry,
                index,
                HeightReader::new(heights, layer, tile).at(index, input.zoom),
            ),
            _ => None,
        }?;
        let passes = |filter: &Filter| {
            filter.passes(&Input { zoom: self.finger.landscape.stance.zoom.floor(), ..input })
        };
        let shows = pass.renderer.filter.as_ref().is_none_or(passes)
            && self.finger.is_out_of_fog(point, self.plot.fog);
        shows.then(|| self.finger.depth(point))
    }

    fn to_tile(&self, point: DVec3) -> Vec2 {
        ((point.xy() - self.origin) / self.unit).as_vec2()
    }

    fn to_world(&self, at: Vec2) -> DVec2 {
        self.origin + at.as_dvec2() * self.unit
    }

    fn on_ground(&self, at: Vec2) -> DVec3 {
        self.finger.landscape.on_ground(self.to_world(at))
    }

    /// The ground under the finger, if it touches a band along an edge that lies on the ground.
    fn band(&self, edge: [Vec2; 2], half_width_px: f32) -> Option<DVec3> {
        let print = self.finger.print.as_ref()?;
        let (center, half_width) =
            (self.to_tile(print.center), half_width_px * (self.px / self.unit) as f32);
        let nearest = nearest_point(edge, center);
        let (direction, distance) = (nearest - center).normalize_and_length();
        let is_touched =
            f64::from(distance - half_width) * self.unit <= print.reach(direction.as_dvec2());
        // Further out, an edge may be where the tile's buffer cuts a polygon.
        (is_touched && self.region.distance(nearest) <= half_width).then_some(print.center)
    }

    fn area(&self, geometry: &Geometry, index: u32) -> Option<DVec3> {
        let center = self.finger.print.as_ref()?.center;
        let at = self.to_tile(center);
        if self.region.distance(at) == 0.0 && encloses(geometry, index, at) {
            return Some(center);
        }
        outline(geometry, index).find_map(|edge| self.band(edge, 0.0))
    }

    fn stroke(
        &self,
        geometry: &Geometry,
        index: u32,
        stroke: &Stroke,
        input: &Input<'_>,
    ) -> Option<DVec3> {
        let width_px = match &stroke.width {
            Width::Expression(px) => px.evaluate(input),
            width => width.px_at(input.zoom) as f32,
        };
        let (gap_px, is_closed) =
            (stroke.gap.evaluate(input), geometry.kind(index) == GeometryKind::Rings);
        let half_width_px = if gap_px > 0.0 { gap_px / 2.0 + width_px } else { width_px / 2.0 };
        let offset = stroke.offset.evaluate(input) * (self.px / self.unit) as f32;
        let moved = |[from, to]: [Vec2; 2]| {
            [from, to].map(|end| end + (to - from).normalize_or_zero().perp() * offset)
        };
        let mut all = geometry.parts(index).flat_map(|part| edges(part, is_closed));
        all.find_map(|edge| self.band(moved(edge), half_width_px)).filter(|_| width_px > 0.0)
    }

    fn raised_line(&self, geometry: &Geometry, index: u32, stroke: &Stroke) -> Option<DVec3> {
        let (stance, half_width_px) =
            (&self.finger.landscape.stance, stroke.width.px_at(self.plot.zoom) / 2.0);
        let raised = |(&at, measure): (&Vec2, &Vec2)| {
            let (ground, height) =
                (self.on_ground(at), f64::from(measure.x) * stance.world_per_metre);
            let from_sea = self.plot.painted.pass.from_sea;
            ground.with_z(if from_sea {
                ground.z.max(height * stance.relief)
            } else {
                ground.z + height
            })
        };
        geometry.part_numbers(index).find_map(|part| {
            let points: Vec<_> =
                geometry.part(part).iter().zip(geometry.measures(part)).map(raised).collect();
            (points.windows(2))
                .filter_map(|ends| {
                    self.finger.touch([ends[0], ends[1]], |depth| half_width_px / depth)
                })
                .find(|&point| self.finger.is_in_sight(point))
        })
    }

    fn circles(
        &self,
        geometry: &Geometry,
        index: u32,
        circle: &Circle,
        input: &Input<'_>,
    ) -> Option<DVec3> {
        let radius_px =
            circle.radius.evaluate(input).max(0.0) + circle.rim_width.evaluate(input).max(0.0);
        let touch = |&at: &Vec2| {
            let center = self.on_ground(at);
            let depth = self.finger.depth(center);
            let on_map_px =
                f64::from(radius_px) * if circle.scale == Anchor::Map { 1.0 } else { depth };
            let touched = match circle.alignment {
                Anchor::Map => self.band([at; 2], on_map_px as f32),
                Anchor::Viewport => self.finger.touch([center; 2], |depth| on_map_px / depth),
            };
            touched.filter(|&point| radius_px > 0.0 && self.finger.is_in_sight(point))
        };
        geometry
            .parts(index)
            .flatten()
            .filter(|&&at| self.region.distance(at) == 0.0)
            .find_map(touch)
    }

    /// The nearest point of its roof and walls under the finger's centre, or of their edges under
    /// any of the finger.
    fn building(&self, geometry: &Geometry, index: u32, heights_m: [f32; 2]) -> Option<DVec3> {
        let (finger, Rect { min, max }) = (self.finger, geometry.bounds(index));
        let (ground_z, per_metre) =
            (self.on_ground(min.midpoint(max)).z, finger.landscape.stance.world_per_metre);
        let [base_z, roof_z] = heights_m.map(|metres| ground_z + f64::from(metres) * per_metre);
        let foot = |at| {
            if heights_m[0] > 0.0 { self.to_world(at).extend(base_z) } else { self.on_ground(at) }
        };
        let post = |at| [foot(at), self.to_world(at).extend(roof_z)];
        if !finger
            .may_touch([min, min.with_x(max.x), max, max.with_x(min.x)].into_iter().flat_map(post))
        {
            return None;
        }
        let along_ray = |depth: f64| (depth > 0.0).then(|| finger.eye + finger.ray * depth);
        let roof = along_ray((roof_z - finger.eye.z) / finger.ray.z)
            .filter(|&point| encloses(geometry, index, self.to_tile(point)));
        let walls = outline(geometry, index).flat_map(|edge| {
            let [[from, from_top], [to, to_top]] = edge.map(post);
            let (side, start, way) = ((to - from).xy(), (from - finger.eye).xy(), finger.ray.xy());
            let [depth, share] =
                [side, way].map(|other| start.perp_dot(other) / way.perp_dot(side));
            let is_on_wall = |point: &DVec3| {
                (0.0..=1.0).contains(&share) && (from.lerp(to, share).z..=roof_z).contains(&point.z)
            };
            let rims = [[from, to], [from, from_top], [from_top, to_top]];
            let rims = rims.map(|rod| finger.touch(rod, |_| 0.0));
            rims.into_iter().flatten().chain(along_ray(depth).filter(is_on_wall))
        });
        let nearest =
            walls.chain(roof).min_by(|&a, &b| finger.depth(a).total_cmp(&finger.depth(b)));
        nearest.filter(|&point| finger.is_in_sight(point))
    }
}

fn outline(geometry: &Geometry, index: u32) -> impl Iterator<Item = [Vec2; 2]> {
    geometry.parts(index).flat_map(|ring| edges(ring, true))
}

fn encloses(geometry: &Geometry, index: u32, at: Vec2) -> bool {
    outline(geometry, index).filter(|&edge| passes_east_of(edge, at)).count() % 2 == 1
}
