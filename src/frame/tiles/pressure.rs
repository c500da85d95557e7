//! How much coarser than they should be tiles are, so that those in view fit the memory caps.
//!
//! An odd step takes the ground beyond a view's centre one level up, and an even step the ground
//! before it too. A coarser tile is no smaller, so this saves only where it takes the place of
//! several. Far away it does not, and there the third step and those after it draw less far instead.

/// Six levels, which is a four-thousandth of the ground to a tile.
const LAST_STEP: usize = 12;
/// The share of the tiles' memory that those in view may take. The rest is for those that take
/// over from them.
pub(super) const FULL: f64 = 0.85;
/// A step is undone when its tiles have shrunk to this share of what they were at first,
const SHRUNK: f64 = 0.6;
/// or after so many more tiles, by when the views are somewhere else.
const RETRY_AFTER_TILES: u64 = 200;

#[derive(Debug, Default)]
pub(super) struct Pressure {
    /// For each step taken: the load, and the number of tiles so far, when it first had them all.
    steps: Vec<Option<(f64, u64)>>,
    /// Whether the load that the steps were taken for has gone. They are then undone for as long as
    /// there is much room.
    pub(super) is_easing: bool,
}

impl Pressure {
    pub(super) fn steps(&self) -> usize {
        self.steps.len()
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.steps() == LAST_STEP
    }

    /// How many levels up to go for ground at a depth, where the view's centre is at 1. `None` if
    /// it is too far away to be drawn.
    pub(super) fn levels_at(&self, depth: f32) -> Option<u8> {
        let (steps, spared) = (self.steps(), depth.max(1.0).log2() as usize);
        let levels = ((steps + usize::from(depth > 1.0)) / 2).saturating_sub(spared);
        (steps < 3 || depth * (steps as f32) < 24.0).then_some(levels as u8)
    }

    /// Whether tiles that take this share of their memory could change anything.
    pub(super) fn heeds(&self, load: f64) -> bool {
        load > FULL || self.steps() > 0
    }

    pub(super) fn raise(&mut self) {
        self.steps.extend((!self.is_at_end()).then_some(None));
        self.is_easing = false;
    }

    /// Takes the share of their memory that the wanted tiles take and, if all of those are there,
    /// how many tiles have been loaded so far.
    pub(super) fn follow(&mut self, load: f64, tiles: Option<u64>) {
        if load > FULL {
            return self.raise();
        }
        let Some((first, tiles)) = self.steps.last_mut().zip(tiles) else { return };
        let &mut (first_load, first_tiles) = first.get_or_insert((load, tiles));
        let has_moved_on = self.is_easing || tiles > first_tiles + RETRY_AFTER_TILES;
        if load < SHRUNK * first_load || has_moved_on && load < FULL / 2.0 {
            self.steps.pop();
            self.is_easing = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_that_brought_relief_stays_until_the_view_gets_lighter() {
        let mut pressure = Pressure::default();
        pressure.follow(0.9, None);
        assert_eq!([0.5, 1.5, 9.0].map(|depth| pressure.levels_at(depth)), [0, 1, 0].map(Some));
        for _ in 0..100 {
            pressure.follow(0.2, Some(10));
            assert_eq!(pressure.steps(), 1);
        }
        pressure.follow(0.1, Some(20));
        assert_eq!(pressure.steps(), 0);
    }
}
