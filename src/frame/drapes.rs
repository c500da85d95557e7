//! Remembers what each of a view's drapes shows, so that a steady frame redraws none.

use foldhash::HashMap;

use crate::geo::TileId;

#[derive(Debug)]
struct Slot {
    number: usize,
    /// A hash of everything that was drawn into it.
    content: Option<u64>,
    used_in: u64,
}

/// Hands out drape numbers from 0 up. There are never more than the most that one frame has used.
#[derive(Debug, Default)]
pub(super) struct Drapes {
    slots: HashMap<TileId, Slot>,
    frame: u64,
}

impl Drapes {
    /// Gives each patch a drape: its own from before, or else the one that has been idle longest.
    pub(super) fn assign(&mut self, patches: impl Iterator<Item = TileId>) {
        self.frame += 1;
        let mut new = Vec::new();
        for patch in patches {
            match self.slots.get_mut(&patch) {
                Some(slot) => slot.used_in = self.frame,
                None if new.contains(&patch) => {}
                None => new.push(patch),
            }
        }
        for patch in new {
            let idle = self.slots.iter().filter(|(_, slot)| slot.used_in < self.frame);
            let oldest = idle.min_by_key(|(_, slot)| slot.used_in).map(|(&tile, _)| tile);
            let reused = oldest.and_then(|tile| self.slots.remove(&tile));
            let number = reused.map_or(self.slots.len(), |slot| slot.number);
            self.slots.insert(patch, Slot { number, content: None, used_in: self.frame });
        }
    }

    /// Returns an assigned patch's drape, and whether it must be redrawn to show `content`.
    pub(super) fn show(&mut self, patch: TileId, content: u64) -> Option<(usize, bool)> {
        let slot = self.slots.get_mut(&patch)?;
        Some((slot.number, slot.content.replace(content) != Some(content)))
    }
}
