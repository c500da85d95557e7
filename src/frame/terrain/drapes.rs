//! Remembers what each of a view's drapes shows, and chooses the few that a frame may redraw.

use foldhash::HashMap;

use crate::geo::TileId;

/// The size and number of a view's drapes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DrapeLimits {
    /// The width and height of each, in device pixels.
    pub size_px: u32,
    /// The most that there may be.
    pub count: usize,
    /// The most that one frame may draw, unless more patches would have nothing to show.
    pub per_frame: usize,
    /// Whether the picture is not shown yet, so that those patches can wait too.
    pub is_hidden: bool,
}

#[derive(Debug)]
struct Slot {
    number: usize,
    /// A hash of everything that was drawn into it.
    content: u64,
    /// Twice the last frame that used it, plus one if that was for its own patch.
    used_in: u64,
    /// The frame since which it has been out of date.
    stale_since: Option<u64>,
}

/// Hands out drape numbers from 0 up. A new one is made only while all the others are in use.
#[derive(Debug, Default)]
pub(in crate::frame) struct Drapes {
    slots: HashMap<TileId, Slot>,
    frame: u64,
    is_behind: bool,
    has_bare_patches: bool,
}

impl Drapes {
    pub(in crate::frame) fn count(&self) -> usize {
        self.slots.len()
    }

    pub(in crate::frame) fn is_settled(&self) -> bool {
        !self.is_behind
    }

    pub(in crate::frame) fn has_bare_patches(&self) -> bool {
        self.has_bare_patches
    }

    /// Takes what each patch should show, nearest first. Returns those to draw now, each with its
    /// number. Patches that would show nothing are always drawn. Then come those that borrow a
    /// drape, and then those that have waited longest, so that constant change starves none.
    pub(super) fn choose(
        &mut self,
        wanted: &[(TileId, u64)],
        limits: DrapeLimits,
    ) -> Vec<(TileId, usize)> {
        const BARE: u64 = 0;
        self.frame += 1;
        let mut due = Vec::new();
        for &(patch, content) in wanted {
            let can_borrow =
                patch.children().into_iter().all(|quarter| self.find(quarter).is_some());
            let rank =
                self.slots.get_mut(&patch).map_or(Some(BARE + u64::from(can_borrow)), |slot| {
                    slot.used_in = 2 * self.frame + 1;
                    slot.stale_since =
                        (slot.content != content).then(|| slot.stale_since.unwrap_or(self.frame));
                    slot.stale_since.map(|frame| BARE + 2 + frame)
                });
            if let Some(rank) = rank.filter(|_| !due.iter().any(|&(_, other, _)| other == patch)) {
                due.push((rank, patch, content));
            }
        }
        due.sort_by_key(|&(rank, ..)| rank);
        let bare = due.partition_point(|&(rank, ..)| rank == BARE);
        let waiting = due.split_off(due.len().min(limits.per_frame).max(if limits.is_hidden {
            0
        } else {
            bare
        }));
        self.has_bare_patches = due.len() < bare;
        self.is_behind = !waiting.is_empty();
        for quarter in waiting.iter().flat_map(|(_, patch, _)| patch.children()) {
            if let Some(slot) = self.find(quarter).and_then(|(tile, _)| self.slots.get_mut(&tile)) {
                slot.used_in = slot.used_in.max(2 * self.frame);
            }
        }
        due.into_iter()
            .map(|(_, patch, content)| (patch, self.claim(patch, content, limits.count)))
            .collect()
    }

    fn claim(&mut self, patch: TileId, content: u64, limit: usize) -> usize {
        // At the limit, a drape that only stands in has to go.
        let in_use = 2 * self.frame + u64::from(self.slots.len() >= limit);
        let idle = self.slots.iter().filter(|(_, slot)| slot.used_in < in_use);
        let oldest = idle.min_by_key(|(tile, slot)| (slot.used_in, **tile)).map(|(&tile, _)| tile);
        let reused = self.slots.remove(&patch).or_else(|| self.slots.remove(&oldest?));
        let number = reused.map_or(self.slots.len(), |slot| slot.number);
        self.slots.insert(
            patch,
            Slot { number, content, used_in: 2 * self.frame + 1, stale_since: None },
        );
        number
    }

    /// The drape for a quarter of a patch, and the cell that it shows: the patch's own, or else the
    /// quarter's from before a merge, or an ancestor's from before a split.
    pub(super) fn find(&self, quarter: TileId) -> Option<(TileId, usize)> {
        let ancestors = quarter.ancestry().skip(1);
        let mut candidates = ancestors.clone().take(1).chain([quarter]).chain(ancestors.skip(1));
        candidates.find_map(|tile| Some((tile, self.slots.get(&tile)?.number)))
    }
}
