//! A glyph's signed distance field, measured exactly from its outline.

use std::fmt;

use glam::Vec2;

use super::outline::{Edges, Segment};

/// Pixels are measured in groups of so many along a row, which the compiler makes vectors of.
const LANES: usize = 8;

/// A glyph as distances to its outline, from which it can be drawn at any size and with a halo.
///
/// The centre of a pixel with the byte `b` is `(b / 255 - EDGE) * PX_PER_UNIT` pixels inside.
pub struct GlyphImage {
    /// Unique in the process for a face and a glyph. The low half is the glyph's index in its font.
    pub id: u64,
    /// The width and the height.
    pub size_px: [u32; 2],
    /// Its top left from the pen's position, padding included.
    pub corner_px: Vec2,
    /// Row by row from the top.
    pub distances: Vec<u8>,
}

impl GlyphImage {
    /// The size of the text that the field is a picture of.
    pub const PX_PER_EM: f32 = 32.0;
    /// Room around the ink, for a halo of a quarter of an em and for its soft edge.
    pub const PADDING_PX: f32 = 10.0;
    /// The byte over 255 on the outline. It is greater inside.
    pub const EDGE: f32 = 0.75;
    /// The distance between a byte of 0 and one of 255.
    pub const PX_PER_UNIT: f32 = Self::PADDING_PX / Self::EDGE;

    /// `None` if there is no ink.
    pub(super) fn new(id: u64, edges: &Edges) -> Option<Self> {
        let ends = || edges.visible.iter().flat_map(|segment| [segment.from, segment.to]);
        let corner_px = ends().reduce(Vec2::min)?.floor() - Self::PADDING_PX;
        let size = ends().reduce(Vec2::max)?.ceil() + Self::PADDING_PX - corner_px;
        let [width, height] = size.to_array().map(|side| side as usize);

        // From here on, the centre of the first pixel is the origin.
        let origin = corner_px + 0.5;
        let moved = |it: &Segment| Segment { from: it.from - origin, to: it.to - origin };
        let mut grid = Grid::new(width, height);
        edges.visible.iter().for_each(|segment| grid.measure(moved(segment)));
        edges.contours.iter().for_each(|segment| grid.wind(moved(segment)));
        let size_px = [width as u32, height as u32];
        Some(Self { id, size_px, corner_px, distances: grid.bytes() })
    }
}

impl fmt::Debug for GlyphImage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GlyphImage").field(&self.id).field(&self.size_px).finish()
    }
}

struct Grid {
    width: usize,
    height: usize,
    /// The groups in a row.
    stride: usize,
    /// The square of each pixel's distance to the nearest segment.
    squares: Vec<[f32; LANES]>,
    /// By how much the winding number changes from the pixel on the left.
    turns: Vec<i32>,
}

impl Grid {
    fn new(width: usize, height: usize) -> Self {
        let stride = width.div_ceil(LANES);
        let squares = vec![[GlyphImage::PADDING_PX.powi(2); LANES]; stride * height];
        Self { width, height, stride, squares, turns: vec![0; width * height] }
    }

    /// Brings the pixels within the padding's reach of a segment up to date.
    fn measure(&mut self, Segment { from, to }: Segment) {
        let [min, max] =
            [from.min(to) - GlyphImage::PADDING_PX, from.max(to) + GlyphImage::PADDING_PX];
        let rows = (min.y + 1.0) as usize..(max.y as usize + 1).min(self.height);
        let groups = (min.x + 1.0) as usize / LANES..(max.x as usize / LANES + 1).min(self.stride);
        let along = to - from;
        let per_length = along / along.length_squared();
        // Unlike `f32::min`, this is one instruction on every machine.
        let least = |a: f32, b: f32| if a < b { a } else { b };
        for group in groups {
            let xs: [f32; LANES] = std::array::from_fn(|i| (group * LANES + i) as f32 - from.x);
            for row in rows.clone() {
                let y = row as f32 - from.y;
                let squares = &mut self.squares[row * self.stride + group];
                for lane in 0..LANES {
                    let fraction = (xs[lane] * per_length.x + y * per_length.y).clamp(0.0, 1.0);
                    let (dx, dy) = (xs[lane] - along.x * fraction, y - along.y * fraction);
                    squares[lane] = least(dx * dx + dy * dy, squares[lane]);
                }
            }
        }
    }

    /// Notes where a segment crosses each row.
    fn wind(&mut self, segment: Segment) {
        let (top, bottom) = (segment.from.y.min(segment.to.y), segment.from.y.max(segment.to.y));
        for row in top as usize..(bottom as usize + 1).min(self.height) {
            if let Some((x, turn)) = segment.crossing(row as f32) {
                self.turns[row * self.width + ((x + 1.0) as usize).min(self.width - 1)] += turn;
            }
        }
    }

    fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.turns.len());
        for (squares, turns) in self.squares.chunks(self.stride).zip(self.turns.chunks(self.width))
        {
            let mut winding = 0;
            bytes.extend(squares.as_flattened().iter().zip(turns).map(|(square, turn)| {
                winding += turn;
                let inside_px = if winding == 0 { -square.sqrt() } else { square.sqrt() };
                (inside_px * (255.0 / GlyphImage::PX_PER_UNIT) + (255.0 * GlyphImage::EDGE + 0.5))
                    as u8
            }));
        }
        bytes
    }
}

#[cfg(test)]
mod tests {
    use skrifa::PathSink;

    use super::super::outline::Outline;
    use super::*;

    /// Compares each pixel with how far inside it is, given with y up as in a font.
    fn assert_field(outline: Outline, inside_px: impl Fn(Vec2) -> f32) {
        let image = GlyphImage::new(0, &outline.into_edges().unwrap()).unwrap();
        let [width, _] = image.size_px;
        let deepest = (1.0 - GlyphImage::EDGE) * GlyphImage::PX_PER_UNIT;
        for (index, &byte) in (0..).zip(&image.distances) {
            let at =
                image.corner_px + 0.5 + Vec2::new((index % width) as f32, (index / width) as f32);
            let expected =
                inside_px(Vec2::new(at.x, -at.y)).clamp(-GlyphImage::PADDING_PX, deepest);
            let found = (f32::from(byte) / 255.0 - GlyphImage::EDGE) * GlyphImage::PX_PER_UNIT;
            assert!((found - expected).abs() < 0.07, "{found} is not {expected} at {at}");
        }
        assert!(image.distances[..width as usize].iter().all(|&byte| byte < 12));
    }

    fn circle(outline: &mut Outline, center: Vec2, radius: f32, way: f32) {
        let (mut arm, handle) = (Vec2::X * radius, 0.5523);
        outline.move_to(center.x + radius, center.y);
        for _ in 0..4 {
            let next = arm.perp() * way;
            let [a, b, c] = [arm + next * handle, next + arm * handle, next].map(|it| center + it);
            outline.curve_to(a.x, a.y, b.x, b.y, c.x, c.y);
            arm = next;
        }
    }

    #[test]
    fn a_ring_is_as_far_away_as_its_radii_say() {
        let (mut outline, center) = (Outline::default(), Vec2::new(11.3, 7.6));
        circle(&mut outline, center, 12.0, 1.0);
        circle(&mut outline, center, 7.0, -1.0);
        assert_field(outline, |at| 2.5 - (at.distance(center) - 9.5).abs());
    }

    #[test]
    fn contours_that_overlap_or_abut_leave_no_seam() {
        let mut outline = Outline::default();
        for [left, right] in [[0.25, 9.0], [6.5, 14.5], [14.5, 20.25]] {
            outline.move_to(left, 1.5);
            for (x, y) in [(right, 1.5), (right, 9.5), (left, 9.5)] {
                outline.line_to(x, y);
            }
        }
        assert_field(outline, |at| {
            let beyond = (at - Vec2::new(10.25, 5.5)).abs() - Vec2::new(10.0, 4.0);
            -beyond.max(Vec2::ZERO).length() - beyond.max_element().min(0.0)
        });
    }

    #[test]
    fn an_outline_of_a_thousand_ems_is_refused() {
        let mut outline = Outline::default();
        circle(&mut outline, Vec2::ZERO, 32_000.0, 1.0);
        assert!(outline.into_edges().is_none());
    }
}
