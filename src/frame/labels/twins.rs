//! Finds the labels that say the same thing, and tells whether two of them are one label.

use foldhash::HashMap;
use glam::Vec2;

/// How far a polygon's label may move from the tiles of one level to those of the next.
const SAME_AREA_PX: f32 = 256.0;
/// Hundreds of labels may have one key, as the arrows of one-way streets do. So they are kept in
/// upright strips of the picture, which repeat.
const STRIP_PX: f32 = 128.0;
const STRIPS: usize = 16;
/// Ends a strip's chain. No link has this index.
const END: u32 = u32::MAX;

/// What a label stands on.
#[derive(Clone, Copy, Debug)]
pub(super) enum Footing {
    Point,
    /// A line, on which labels keep this distance.
    Line(f32),
    /// A polygon that lies in one tile.
    Whole,
    /// One tile's piece of a polygon or a line, which has one label however long it is.
    Piece,
}

/// Where a label is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    /// Not a number for a label that is out of sight, so that it is near to nothing.
    pub(super) px: Vec2,
    pub(super) level: u8,
    pub(super) footing: Footing,
}

impl Mark {
    /// Within what distance another label with the same key is the same label.
    #[inline]
    pub(super) fn reach_px(&self, other: &Self) -> f32 {
        match (self.footing, other.footing) {
            (Footing::Point, _) | (_, Footing::Point) => 0.0,
            (Footing::Line(reach), _) | (_, Footing::Line(reach)) => reach,
            (Footing::Piece, Footing::Piece) => f32::INFINITY,
            _ if self.level != other.level => SAME_AREA_PX,
            _ => 0.0,
        }
    }

    /// The most that [`Mark::reach_px`] gives.
    #[inline]
    pub(super) fn furthest_reach_px(&self) -> f32 {
        match self.footing {
            Footing::Point => 0.0,
            Footing::Line(reach) => reach,
            Footing::Whole | Footing::Piece => f32::INFINITY,
        }
    }

    #[inline]
    pub(super) fn is_within(&self, other: &Self, distance_px: f32) -> bool {
        self.px.distance_squared(other.px) < distance_px * distance_px
    }
}

/// Marks in the order in which they were pushed, each linked to the one before it with its key
/// in its strip.
#[derive(Default)]
pub(super) struct Twins {
    last: HashMap<u64, [u32; STRIPS]>,
    links: Vec<(Mark, u32)>,
}

impl Twins {
    pub(super) fn clear(&mut self) {
        self.last.clear();
        self.links.clear();
    }

    pub(super) fn push(&mut self, key: u64, mark: Mark) {
        let strips = self.last.entry(key).or_insert([END; STRIPS]);
        let last = &mut strips[strip_at(mark.px.x) as usize % STRIPS];
        let earlier = std::mem::replace(last, self.links.len() as u32);
        self.links.push((mark, earlier));
    }

    #[inline]
    pub(super) fn mark(&self, index: usize) -> &Mark {
        &self.links[index].0
    }

    /// It stays in its strip, so it must be nearly where it was.
    pub(super) fn set_mark(&mut self, index: usize, mark: Mark) {
        self.links[index].0 = mark;
    }

    /// Those with a key that are within a distance of a point, and some more, with their indices.
    #[inline]
    pub(super) fn near(
        &self,
        key: u64,
        px: Vec2,
        distance_px: f32,
    ) -> impl Iterator<Item = (usize, &Mark)> {
        let (heads, first) = (self.last.get(&key), strip_at(px.x - distance_px));
        let mut strips = (first..=strip_at(px.x + distance_px)).take(STRIPS);
        let mut link = END;
        std::iter::from_fn(move || {
            while link == END {
                link = heads?[strips.next()? as usize % STRIPS];
            }
            let (index, (mark, earlier)) = (link as usize, &self.links[link as usize]);
            link = *earlier;
            Some((index, mark))
        })
    }
}

#[inline]
fn strip_at(x: f32) -> i32 {
    (x / STRIP_PX) as i32
}
