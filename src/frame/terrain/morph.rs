//! The shape of the ground, and how it moves from one level of detail to another.
//!
//! Shapes are remembered for each quarter of a patch. So when patches split or merge, every part
//! of the ground starts from the shape that it had in the frame before.

use foldhash::HashMap;
use glam::DVec2;

use crate::frame::tiles::Ground;
use crate::geo::TileId;

/// How many frames a change of shape is spread over.
pub(super) const MORPH_FRAMES: u8 = 12;

/// The height of an elevation tile at a world position on any copy of the world.
pub(super) fn height_m(ground: &Ground, at: DVec2, stride: u32) -> f64 {
    let from_middle = at - ground.tile.bounds().min - ground.tile.size() / 2.0;
    let within =
        from_middle.with_x(from_middle.x - from_middle.x.round()) / ground.tile.size() + 0.5;
    ground.heights.height_m(within, stride)
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    /// The grid of every so many corners of an elevation tile.
    Grid(Ground, u32),
    /// Level with the map's centre, while the first elevation is on its way.
    Awaited,
    /// Sea level, where the source has none.
    Sea,
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Grid(a, a_stride), Self::Grid(b, b_stride)) => {
                (a.handle, a_stride) == (b.handle, b_stride)
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl Shape {
    pub(super) fn ground(&self) -> Option<&Ground> {
        if let Self::Grid(ground, _) = self { Some(ground) } else { None }
    }

    pub(super) fn height_m(&self, at: DVec2, center_m: f64) -> f64 {
        match self {
            Self::Grid(ground, stride) => height_m(ground, at, *stride),
            Self::Awaited => center_m,
            Self::Sea => 0.0,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Morph {
    pub(super) old: Shape,
    pub(super) new: Shape,
    frames_left: u8,
}

impl Morph {
    pub(super) fn settled(shape: Shape) -> Self {
        Self { old: shape.clone(), new: shape, frames_left: 0 }
    }

    /// How much of the old shape is left.
    pub(super) fn old_share(&self) -> f64 {
        f64::from(self.frames_left) / f64::from(MORPH_FRAMES)
    }

    pub(super) fn height_m(&self, at: DVec2, center_m: f64) -> f64 {
        let (old, new) = (self.old.height_m(at, center_m), self.new.height_m(at, center_m));
        new + (old - new) * self.old_share()
    }

    /// Whether both shapes are known over the whole of a tile.
    pub(super) fn covers(&self, tile: TileId) -> bool {
        [&self.old, &self.new]
            .into_iter()
            .filter_map(Shape::ground)
            .all(|ground| tile.ancestor(ground.tile.z) == ground.tile)
    }

    /// One frame on. A morph that is under way finishes before the next starts.
    fn towards(&self, wanted: &Shape) -> Self {
        match self.frames_left {
            2.. => Self { frames_left: self.frames_left - 1, ..self.clone() },
            0 if self.new != *wanted => {
                Self { old: self.new.clone(), new: wanted.clone(), frames_left: MORPH_FRAMES - 1 }
            }
            _ => Self::settled(self.new.clone()),
        }
    }
}

/// The shapes of one frame.
#[derive(Clone, Debug, Default)]
pub(in crate::frame) struct Morphs {
    quarters: HashMap<TileId, Morph>,
    /// The deepest level among them.
    finest: u8,
    is_moving: bool,
}

impl Morphs {
    pub(in crate::frame) fn is_settled(&self) -> bool {
        !self.is_moving
    }

    /// Moves a quarter on from the frame `before`, and notes the result. `keep` says whether an
    /// elevation tile of that frame is still there.
    pub(super) fn advance(
        &mut self,
        before: &Self,
        quarter: TileId,
        wanted: &Shape,
        mut keep: impl FnMut(&Ground) -> bool,
    ) -> Morph {
        // The first copy of the world decides. Two that want different shapes would never settle.
        if let Some(morph) = self.quarters.get(&quarter) {
            return morph.clone();
        }
        let coarser = quarter.ancestry().take(3);
        let previous =
            coarser.chain(quarter.children()).find_map(|tile| before.quarters.get(&tile));
        let morph = (previous.map(|morph| morph.towards(wanted)))
            .filter(|morph| {
                morph.covers(quarter)
                    && [&morph.old, &morph.new].into_iter().filter_map(Shape::ground).all(&mut keep)
            })
            .unwrap_or_else(|| Morph::settled(wanted.clone()));
        self.is_moving |= morph.frames_left > 0 || morph.new != *wanted;
        self.finest = self.finest.max(quarter.z);
        self.quarters.insert(quarter, morph.clone());
        morph
    }

    /// The true height that was drawn at a position, if it was in view and its elevation was there.
    pub(super) fn height_m(&self, at: DVec2, center_m: f64) -> Option<f64> {
        let (_, morph) = self.quarter_at(at, self.finest)?;
        morph.new.ground().map(|_| morph.height_m(at, center_m))
    }

    /// The quarter that was drawn at a position, if it was in view. `likely` is a level to try first.
    pub(super) fn quarter_at(&self, at: DVec2, likely: u8) -> Option<(TileId, &Morph)> {
        let finest = TileId::containing(at, self.finest);
        [finest.ancestor(likely)]
            .into_iter()
            .chain(finest.ancestry())
            .find_map(|tile| Some((tile, self.quarters.get(&tile)?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_of_the_world_that_want_different_shapes_settle() {
        let mut before = Morphs::default();
        for _ in 0..2 * MORPH_FRAMES {
            let mut morphs = Morphs::default();
            for wanted in [Shape::Sea, Shape::Awaited] {
                morphs.advance(&before, TileId::new(2, 1, 1), &wanted, |_| true);
            }
            before = morphs;
        }
        assert!(before.is_settled());
    }
}
