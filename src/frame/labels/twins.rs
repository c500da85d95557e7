//! Finds the labels that say the same thing, and tells whether two of them are one label.

use foldhash::HashMap;
use glam::Vec2;

/// How far a polygon's label may move from the tiles of one level to those of the next.
const SAME_AREA_PX: f32 = 256.0;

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
    pub(super) fn reach_px(&self, other: &Self) -> f32 {
        match (self.footing, other.footing) {
            (Footing::Point, _) | (_, Footing::Point) => 0.0,
            (Footing::Line(reach), _) | (_, Footing::Line(reach)) => reach,
            (Footing::Piece, Footing::Piece) => f32::INFINITY,
            _ if self.level != other.level => SAME_AREA_PX,
            _ => 0.0,
        }
    }

    pub(super) fn is_within(&self, other: &Self, distance_px: f32) -> bool {
        self.px.distance_squared(other.px) < distance_px * distance_px
    }
}

/// Marks in the order in which they were pushed, each linked to the one before it with its key.
#[derive(Default)]
pub(super) struct Twins {
    last: HashMap<u64, u32>,
    links: Vec<(Mark, Option<u32>)>,
}

impl Twins {
    pub(super) fn clear(&mut self) {
        self.last.clear();
        self.links.clear();
    }

    pub(super) fn push(&mut self, key: u64, mark: Mark) {
        let earlier = self.last.insert(key, self.links.len() as u32);
        self.links.push((mark, earlier));
    }

    pub(super) fn mark(&self, index: usize) -> &Mark {
        &self.links[index].0
    }

    pub(super) fn set_mark(&mut self, index: usize, mark: Mark) {
        self.links[index].0 = mark;
    }

    /// All that have a key, with their indices.
    pub(super) fn of(&self, key: u64) -> impl Iterator<Item = (usize, &Mark)> {
        self.from(self.last.get(&key).copied())
    }

    /// Those that have the key of one, and were pushed before it.
    pub(super) fn before(&self, index: usize) -> impl Iterator<Item = (usize, &Mark)> {
        self.from(self.links[index].1)
    }

    fn from(&self, first: Option<u32>) -> impl Iterator<Item = (usize, &Mark)> {
        std::iter::successors(first, |&index| self.links[index as usize].1)
            .map(|index| (index as usize, self.mark(index as usize)))
    }
}
