//! Which markers the terrain hides from one view.
//!
//! Following a ray over the ground costs far more than all else that a marker needs. So a crowd of
//! markers takes turns, and each keeps its verdict in between. One that comes into view is tested
//! at once.

use glam::DVec3;

use super::MarkerId;
use crate::frame::labels::sight::{Seen, Sight};

/// A marker is behind a ridge when its point would have to rise further than this to show.
const PEEK_PX: f32 = 8.0;
/// About how many markers are tested again in one frame.
const TURNS_PER_FRAME: usize = 500;

#[derive(Clone, Copy, Debug)]
struct Verdict {
    is_hidden: bool,
    id: MarkerId,
    foot: DVec3,
    /// The frames in which it was reached, and last asked for.
    reached: usize,
    asked: usize,
}

#[derive(Debug, Default)]
pub(super) struct Ridges {
    /// By the marker's place among the pins.
    verdicts: Vec<Option<Verdict>>,
    frame: usize,
    /// The first frame of the camera and the ground as they are now.
    steady_since: usize,
    /// How many markers this frame has asked about, and every how many frames each has its turn.
    count: usize,
    period: usize,
    has_old_verdicts: bool,
}

impl Ridges {
    /// Starts a frame of so many pins. It is steady if its camera and its ground hold still.
    pub(super) fn start(&mut self, pins: usize, is_steady: bool) {
        self.verdicts.resize(pins, None);
        self.frame += 1;
        if !is_steady {
            self.steady_since = self.frame + 1;
        }
        self.period = std::mem::take(&mut self.count).div_ceil(TURNS_PER_FRAME).max(1);
        self.has_old_verdicts = false;
    }

    pub(super) fn hide(
        &mut self,
        (pin, id): (usize, MarkerId),
        seen: &Seen,
        sight: &Sight<'_>,
    ) -> bool {
        let (frame, foot) = (self.frame, seen.world);
        let is_current = |it: &Verdict| it.foot == foot && it.reached >= self.steady_since;
        let is_its_turn = (pin + frame).is_multiple_of(self.period);
        let kept = self.verdicts[pin]
            .filter(|it| it.id == id && it.asked + 1 == frame && (is_current(it) || !is_its_turn));
        self.has_old_verdicts |= kept.is_some_and(|it| !is_current(&it));
        self.count += 1;
        let (is_hidden, foot, reached) = kept.map_or_else(
            || (sight.is_hidden(seen, PEEK_PX), foot, frame),
            |it| (it.is_hidden, it.foot, it.reached),
        );
        self.verdicts[pin] = Some(Verdict { is_hidden, id, foot, reached, asked: frame });
        is_hidden
    }

    /// Whether every verdict of the last frame held for that frame.
    pub(super) fn are_settled(&self) -> bool {
        !self.has_old_verdicts
    }
}
