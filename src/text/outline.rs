//! A glyph's outline as straight segments, in the pixels of its distance field, with y down.

use glam::Vec2;
use lyon::geom::{CubicBezierSegment, Point, QuadraticBezierSegment, point};
use skrifa::PathSink;

use super::GlyphImage;
use crate::geo::Rect;

/// How far a segment may lie from its curve: a tenth of a pixel in text of 100 px.
const TOLERANCE_PX: f32 = 0.03;
/// How far beside a segment to look for ink.
const PROBE_PX: f32 = 1.0 / 256.0;
/// Limits that only a damaged font reaches.
const MAX_SEGMENTS: usize = 4096;
const MAX_REACH_PX: f32 = 8.0 * GlyphImage::PX_PER_EM;

#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub(super) from: Vec2,
    pub(super) to: Vec2,
}

impl Segment {
    /// The x at which it crosses a horizontal line, and 1 if it goes down or -1 if up.
    pub(super) fn crossing(&self, y: f32) -> Option<(f32, i32)> {
        let Self { from, to } = *self;
        ((from.y <= y) != (to.y <= y)).then(|| {
            let x = from.x + (y - from.y) / (to.y - from.y) * (to.x - from.x);
            (x, if to.y > from.y { 1 } else { -1 })
        })
    }

    /// The fraction of its length at which another segment meets it, other than at its ends.
    fn meeting(&self, other: &Self) -> Option<f32> {
        let (along, across) = (self.to - self.from, other.to - other.from);
        let (gap, area) = (other.from - self.from, along.perp_dot(across));
        let (own, others) = (gap.perp_dot(across) / area, gap.perp_dot(along) / area);
        ((1e-3..0.999).contains(&own) && (-1e-3..1.001).contains(&others)).then_some(own)
    }
}

/// What a distance field is made from.
pub(super) struct Edges {
    /// Closed contours. There is ink where they wind around a point.
    pub(super) contours: Vec<Segment>,
    /// The parts of them that have paper on one side. Contours overlap in variable fonts and in
    /// letters such as `ç`, and a part that is buried in ink would show as a seam.
    pub(super) visible: Vec<Segment>,
}

#[derive(Default)]
pub(super) struct Outline {
    segments: Vec<Segment>,
    start: Point<f32>,
    pen: Point<f32>,
    is_excessive: bool,
}

impl Outline {
    /// `None` if the outline is too large or too intricate to be a glyph.
    pub(super) fn into_edges(mut self) -> Option<Edges> {
        self.close();
        let contours = (!self.is_excessive).then_some(self.segments)?;
        let (mut visible, mut near, mut cuts) = (Vec::new(), Vec::new(), Vec::new());
        let boxes: Vec<_> = contours.iter().map(|it| Rect::around(&[it.from, it.to])).collect();
        let mut pieces = 0;
        for (segment, reach) in contours.iter().zip(boxes.iter().map(|it| it.grown(PROBE_PX))) {
            near.clear();
            cuts.clear();
            cuts.extend([0.0, 1.0]);
            for (other, Rect { min, max }) in contours.iter().zip(&boxes) {
                // Only what lies beside it or to its left can meet it or wind around it.
                if (min.y <= reach.max.y) & (max.y >= reach.min.y) & (min.x <= reach.max.x) {
                    near.push(*other);
                    if max.x >= reach.min.x {
                        cuts.extend(segment.meeting(other));
                    }
                }
            }
            cuts.sort_unstable_by(f32::total_cmp);
            pieces += cuts.len() - 1;
            if pieces > 2 * MAX_SEGMENTS {
                return None;
            }
            let aside = (segment.to - segment.from).perp().normalize_or_zero() * PROBE_PX;
            for ends in cuts.windows(2) {
                let [from, to] = [ends[0], ends[1]].map(|cut| segment.from.lerp(segment.to, cut));
                let middle = from.midpoint(to);
                if from != to && is_inked(&near, middle + aside) != is_inked(&near, middle - aside)
                {
                    visible.push(Segment { from, to });
                }
            }
        }
        Some(Edges { contours, visible })
    }

    /// Turns a point of the font over, and keeps it within reach.
    fn point(&mut self, x: f32, y: f32) -> Point<f32> {
        self.is_excessive |= !(x.abs() <= MAX_REACH_PX && y.abs() <= MAX_REACH_PX);
        if self.is_excessive { self.pen } else { point(x, -y) }
    }

    fn add(&mut self, to: Point<f32>) {
        self.is_excessive |= self.segments.len() >= MAX_SEGMENTS;
        if to != self.pen && !self.is_excessive {
            let [from, to] = [self.pen, to].map(|point| point.to_array().into());
            self.segments.push(Segment { from, to });
        }
        self.pen = to;
    }
}

impl PathSink for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.close();
        self.start = self.point(x, y);
        self.pen = self.start;
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let to = self.point(x, y);
        self.add(to);
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        let (from, ctrl, to) = (self.pen, self.point(cx, cy), self.point(x, y));
        let curve = QuadraticBezierSegment { from, ctrl, to };
        curve.for_each_flattened(TOLERANCE_PX, &mut |line| self.add(line.to));
    }

    fn curve_to(&mut self, cx1: f32, cy1: f32, cx2: f32, cy2: f32, x: f32, y: f32) {
        let (ctrl1, ctrl2) = (self.point(cx1, cy1), self.point(cx2, cy2));
        let curve = CubicBezierSegment { from: self.pen, ctrl1, ctrl2, to: self.point(x, y) };
        curve.for_each_flattened(TOLERANCE_PX, &mut |line| self.add(line.to));
    }

    fn close(&mut self) {
        self.add(self.start);
    }
}

/// The segments include all that cross the point's row.
fn is_inked(segments: &[Segment], point: Vec2) -> bool {
    let crossings = segments.iter().filter_map(|segment| segment.crossing(point.y));
    crossings.map(|(x, turn)| if x < point.x { turn } else { 0 }).sum::<i32>() != 0
}
