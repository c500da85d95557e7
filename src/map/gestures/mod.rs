//! Moves a camera by mouse and touch.
//!
//! `hand` turns pointers into motions and `motion` lets them run on, both in pixels. Only
//! `steered` knows of the ground.

mod hand;
mod motion;
mod steered;

use std::time::Duration;

use glam::DVec2;

use self::hand::Hand;
pub use self::hand::Pointer;
use self::motion::{Glide, Motion, Trail};
use self::steered::Steered;
use super::{Engine, Error, ViewId};
use crate::geo::{Camera, LonLat};

/// Drags, zooms, rotates and tilts a view, with inertia. The ground under a pointer stays under it.
///
/// Tell it of input as that comes, and call [`Gestures::apply`] before each frame. Points are in
/// logical pixels from the view's top left, and times are on any one clock.
///
/// ```
/// use std::time::Duration;
/// use hairpin::{Camera, Engine, Gestures, Pointer, Scene, Viewport};
///
/// let mut engine = Engine::new(Scene::new(), Default::default())?;
/// let view = engine.add_view(Viewport::new(512, 512), Camera::default())?;
/// let (mut gestures, now) = (Gestures::default(), Duration::ZERO);
/// gestures.press(Pointer::Finger(0), [256.0, 256.0]);
/// gestures.move_to(Pointer::Finger(0), [128.0, 256.0], now);
/// gestures.apply(&mut engine, view, now)?;
/// assert_eq!(engine.camera(view)?.center.lon.round(), 90.0);
/// # Ok::<(), hairpin::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Gestures {
    hand: Hand,
    trail: Trail,
    glide: Option<Glide>,
    /// Counts the times that a pointer has come down or gone up.
    grip: u64,
    /// What has not been applied yet, summed for each grip.
    motions: Vec<(u64, Motion)>,
    /// The ground that a grip holds.
    held: Option<(u64, LonLat)>,
}

fn finite(px: [f64; 2]) -> Option<DVec2> {
    Some(DVec2::from(px)).filter(|px| px.as_vec2().is_finite())
}

impl Gestures {
    /// A pointer has come down. This stops a glide.
    pub fn press(&mut self, pointer: Pointer, px: [f64; 2]) {
        let Some(px) = finite(px) else { return };
        self.hand.press(pointer, px);
        (self.grip, self.trail, self.glide) = (self.grip + 1, Trail::default(), None);
    }

    /// A pointer has moved. One that is not down does nothing.
    pub fn move_to(&mut self, pointer: Pointer, px: [f64; 2], now: Duration) {
        let Some(motion) = finite(px).and_then(|px| self.hand.move_to(pointer, px)) else { return };
        self.trail.push(motion, now);
        match self.motions.last_mut() {
            Some((grip, sum)) if *grip == self.grip => sum.change = sum.change + motion.change,
            _ => self.motions.push((self.grip, motion)),
        }
    }

    /// A pointer has gone up. If it was the last and was moving, the map glides on.
    pub fn release(&mut self, pointer: Pointer, now: Duration) {
        if self.hand.release(pointer) {
            self.grip += 1;
            if !self.hand.is_down() {
                self.glide = std::mem::take(&mut self.trail).throw(now);
            }
        }
    }

    /// Forgets all pointers and stops, as when the system has taken the input away.
    pub fn cancel(&mut self) {
        *self = Self::default();
    }

    /// Zooms smoothly by some levels about a point, as for a wheel or a key.
    pub fn zoom(&mut self, px: [f64; 2], levels: f64, now: Duration) {
        if let Some(px) = finite(px).filter(|_| levels.is_finite()) {
            let levels = levels.clamp(-Camera::MAX_ZOOM, Camera::MAX_ZOOM);
            self.glide = Some(Glide::zoom(self.glide.take(), px, levels, now));
        }
    }

    /// Whether [`Gestures::apply`] has anything to do. While it has, the host should draw.
    pub fn is_moving(&self) -> bool {
        !self.motions.is_empty() || self.glide.is_some()
    }

    /// Moves a view's camera by all that is due at this time.
    pub fn apply(&mut self, engine: &mut Engine, view: ViewId, now: Duration) -> Result<(), Error> {
        let mut steered = Steered { engine, view };
        for (grip, motion) in std::mem::take(&mut self.motions) {
            let held = self.held.filter(|held| held.0 == grip).map(|held| held.1);
            self.held = steered.follow(motion, held)?.map(|position| (grip, position));
        }
        if let Some((motion, rest)) = self.glide.take().map(|glide| glide.advance(now)) {
            self.glide = rest;
            steered.follow(motion, None)?;
        }
        Ok(())
    }
}
