//! Moves one view's camera.

use std::time::Duration;

use super::flight::Path;
use super::framing::{Framing, size_px};
use super::glide::Glide;
use super::overview::Fit;
use super::{Follow, Ground, Lookahead, Motion, Overview, Padding, unwound};
use crate::geo::{Aim, Camera, Track, Viewport};

/// How long an overview takes to adjust to a new route, padding or size, or to heights that came.
const REFIT: Duration = Duration::from_millis(600);

/// What the camera does once it has arrived.
#[derive(Clone, Debug)]
enum Mode {
    Still(Camera),
    /// With the pitch, as of this frame and of the one before. A frame can be worked out again as
    /// heights come in, and then leaves no trace of the earlier attempts.
    Follow(Follow, [Option<Glide>; 2]),
    /// With the camera that was last found.
    Overview(Fit, Option<Camera>),
}

/// The way into a mode.
#[derive(Clone, Debug)]
struct Transition {
    from: Camera,
    /// How it was following, so that it does not fall behind the car while it changes.
    followed: Option<Follow>,
    path: Path,
    length: Duration,
    /// From 0 to 1. It starts with a frame, since the host's clock may have stood still till then.
    share: Option<Glide>,
    /// How far it turns in all. While the ends turn too, it keeps to the way round that it began.
    turn: f64,
}

/// The camera of one view, and what it is doing.
#[derive(Clone, Debug)]
pub struct Rig {
    camera: Camera,
    mode: Mode,
    transition: Option<Transition>,
    framing: Framing,
    /// The time of the last frame on the host's clock, and on one of its own that never goes back.
    now: Duration,
    clock: Duration,
}

impl Rig {
    /// A camera that stands still.
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            mode: Mode::Still(camera),
            transition: None,
            framing: Framing::centred(),
            now: Duration::MAX,
            clock: Duration::ZERO,
        }
    }

    /// Where the view looks.
    pub fn aim(&self, viewport: &Viewport) -> Aim {
        let focus = self.framing.area(viewport, self.clock).focus / size_px(viewport);
        Aim { camera: self.camera, focus }
    }

    /// Eases to a camera, and stays there.
    pub fn ease_to(&mut self, camera: Camera, length: Duration) {
        self.enter(Mode::Still(camera), Path::Ease, length);
    }

    /// Flies to a camera, and stays there.
    pub fn fly_to(&mut self, camera: Camera, length: Duration) {
        self.enter(Mode::Still(camera), Path::Fly, length);
    }

    /// Flies to the car, once there is one, and goes with it.
    pub fn follow(&mut self, follow: Follow, length: Duration) {
        if self.following() != Some(follow) {
            self.enter(Mode::Follow(follow, [None; 2]), Path::Fly, length);
        }
    }

    /// Flies to where all of a track shows, and keeps it so.
    pub fn overview(&mut self, overview: Overview, track: &Track, length: Duration) {
        self.enter(Mode::Overview(Fit::new(overview, track), None), Path::Fly, length);
    }

    /// Changes the padding.
    pub fn set_padding(&mut self, padding: Padding, length: Duration) {
        self.framing.set_padding(padding, length);
    }

    /// Moves the focal point, in shares of the padded area.
    pub fn set_focus(&mut self, focus: [f64; 2], length: Duration) {
        self.framing.set_focus(focus, length);
    }

    /// How it follows the car, if it does.
    pub fn following(&self) -> Option<Follow> {
        if let Mode::Follow(follow, _) = self.mode { Some(follow) } else { None }
    }

    fn enter(&mut self, mode: Mode, path: Path, length: Duration) {
        let followed = match (&self.mode, &self.transition, &mode) {
            (Mode::Follow(old, [Some(_), _]), None, Mode::Follow(..)) => {
                Some(Follow { pitch: self.camera.pitch, ..*old })
            }
            _ => None,
        };
        let from = self.camera;
        self.transition = (!length.is_zero()).then_some(Transition {
            from,
            followed,
            path,
            length,
            share: None,
            turn: 0.0,
        });
        if let (Mode::Still(camera), None) = (&mode, &self.transition) {
            self.camera = *camera;
        }
        self.mode = mode;
    }

    /// Whether the next frame's aim may differ from the last, with no more said by the host.
    pub fn is_moving(&self, car: Option<&Motion>) -> bool {
        let is_camera_moving = match (&self.mode, car) {
            (Mode::Follow(..), None) => false,
            (Mode::Follow(_, [pitch, _]), Some(car)) => {
                self.transition.is_some()
                    || car.is_moving(self.now)
                    || pitch.is_none_or(|pitch| !pitch.is_over(self.clock))
            }
            (Mode::Overview(_, None), _) => true,
            _ => self.transition.is_some(),
        };
        is_camera_moving || self.framing.is_moving(self.clock)
    }

    /// Moves on to the time of a frame. One that `is_still` stands alone, so an overview is right
    /// at once.
    pub fn advance(
        &mut self,
        (now, is_still): (Duration, bool),
        (car, track): (Option<&Motion>, Option<&Track>),
        viewport: &Viewport,
        ground: &mut Ground<'_>,
    ) {
        let passed = now.saturating_sub(std::mem::replace(&mut self.now, now));
        self.clock = self.clock.saturating_add(passed);
        self.framing.start(self.clock);
        let goal = match &mut self.mode {
            Mode::Still(camera) => *camera,
            Mode::Follow(follow, [pitch, before]) => {
                let Some(car) = car else { return };
                if !passed.is_zero() {
                    *before = *pitch;
                }
                let glide =
                    follow.pitch_over_ridges((car, now), (*before, self.clock), viewport, ground);
                Camera { pitch: pitch.insert(glide).at(self.clock), ..follow.camera(car, now) }
            }
            Mode::Overview(fit, found) => {
                match track {
                    Some(track) if *track != fit.track => *fit = fit.of_track(track),
                    // An equal one that shares its points is quick to compare in the next frame.
                    Some(track) => fit.track.clone_from(track),
                    None => {}
                }
                let camera = fit.camera(viewport, self.framing.last_area(viewport), ground);
                let is_on_its_way = (self.transition.as_ref().and_then(|it| it.share))
                    .is_some_and(|share| share.start < self.clock);
                // A goal that changed on the way would jerk the camera, so the change waits.
                let old = *found.get_or_insert(camera);
                if old != camera && !is_on_its_way {
                    *found = Some(camera);
                    if self.transition.is_none() && !is_still {
                        let mode = self.mode.clone();
                        self.enter(mode, Path::Fly, REFIT);
                    }
                    camera
                } else {
                    old
                }
            }
        };
        self.camera = self.on_the_way_to(goal, car, size_px(viewport).max_element());
    }

    fn on_the_way_to(&mut self, goal: Camera, car: Option<&Motion>, span_px: f64) -> Camera {
        let Some(way) = &mut self.transition else { return goal };
        let share =
            *way.share.get_or_insert(Glide::still(0.0).towards(1.0, self.clock, way.length));
        if share.is_over(self.clock) {
            self.transition = None;
            return goal;
        }
        let from = way.followed.zip(car).map_or(way.from, |(old, car)| old.camera(car, self.now));
        way.turn = unwound(goal.bearing - from.bearing, way.turn);
        let to = Camera { bearing: from.bearing + way.turn, ..goal };
        way.path.between(&from, &to, share.at(self.clock), span_px)
    }

    /// The way ahead of a car that it follows, which is so many metres along a track.
    pub fn lookahead<'a>(
        &self,
        car: &Motion,
        track: &'a Track,
        progress_m: f64,
    ) -> Option<Lookahead<'a>> {
        let (follow, speed_m_s) = (self.following()?, car.pace_m_s(self.now));
        Some(Lookahead { follow, track, progress_m, speed_m_s })
    }
}
