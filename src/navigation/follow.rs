//! The camera that goes with the car, and looks over what stands between them.

use std::time::Duration;

use super::glide::Glide;
use super::{Ground, Motion, direction};
use crate::geo::{Camera, CameraError, LonLat, Projection, Viewport};

/// The speed from which [`Follow::fast_zoom`] holds.
const FAST_M_S: f64 = 120.0 / 3.6;

/// Below this pitch heights fade out, so looking down further would uncover nothing.
const LEAST_PITCH: f64 = 20.0;
/// The line of sight keeps so many degrees above the ground, and never less than the second.
const CLEARANCE: f64 = 10.0;
const LEAST_CLEARANCE: f64 = 4.0;
/// The ground is tested at so many points between the car and the eye.
const SAMPLES: u8 = 24;
/// The camera makes way for the ground of now, and of so many steps to come.
const FORESIGHT_STEPS: u32 = 8;
const FORESIGHT_STEP: Duration = Duration::from_millis(300);
/// How long it takes to rise, and to sink again.
const RISE: Duration = Duration::from_secs(2);
const SINK: Duration = Duration::from_secs(4);

/// How a view follows the car, which stays at its focal point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Follow {
    /// The compass direction that is up in the picture, or `None` for the way that the car is going.
    pub bearing: Option<f64>,
    /// Degrees away from looking straight down. It gets less where a ridge would hide the car.
    pub pitch: f64,
    /// The zoom while the car stands.
    pub slow_zoom: f64,
    /// The zoom from 120 km/h on.
    pub fast_zoom: f64,
}

impl Default for Follow {
    fn default() -> Self {
        Self::HEADING_UP
    }
}

impl Follow {
    /// From behind and above the car.
    pub const HEADING_UP: Self =
        Self { bearing: None, pitch: 60.0, slow_zoom: 17.0, fast_zoom: 15.0 };
    /// From straight above, with north at the top.
    pub const NORTH_UP: Self =
        Self { bearing: Some(0.0), pitch: 0.0, slow_zoom: 16.0, fast_zoom: 14.0 };

    /// Checks that every value is in its range.
    pub fn validate(&self) -> Result<(), CameraError> {
        let camera = self.behind(LonLat::default(), 0.0, 0.0);
        [self.slow_zoom, self.fast_zoom]
            .into_iter()
            .try_for_each(|zoom| Camera { zoom, ..camera }.validate())
    }

    pub(super) fn behind(&self, center: LonLat, heading: f64, speed_m_s: f64) -> Camera {
        Camera {
            center: center.wrapped(),
            zoom: self.slow_zoom
                + (self.fast_zoom - self.slow_zoom) * (speed_m_s / FAST_M_S).min(1.0),
            pitch: self.pitch,
            bearing: self.bearing.unwrap_or(heading.rem_euclid(360.0)),
        }
    }

    /// The camera over open ground.
    pub(super) fn camera(&self, car: &Motion, now: Duration) -> Camera {
        self.behind(LonLat::from_world(car.position(now)), car.bearing(now), car.pace_m_s(now))
    }

    /// The pitch from `now` on, which takes over from that of the frame `before`.
    pub(super) fn pitch_over_ridges(
        &self,
        (car, now): (&Motion, Duration),
        (before, clock): (Option<Glide>, Duration),
        viewport: &Viewport,
        ground: &mut Ground<'_>,
    ) -> Glide {
        if self.pitch <= LEAST_PITCH {
            return Glide::still(self.pitch);
        }
        let mut grazing = |step| {
            let then = now.saturating_add(FORESIGHT_STEP * step);
            grazing_pitch(&self.camera(car, then), viewport, ground)
        };
        let present = grazing(0);
        let coming = (1..=FORESIGHT_STEPS).map(grazing).fold(present, f64::min);
        let [wanted, most] = [coming - CLEARANCE, present - LEAST_CLEARANCE]
            .map(|pitch| pitch.clamp(LEAST_PITCH, self.pitch));
        let glide = before.unwrap_or(Glide::still(wanted));
        let pitch = glide.at(clock);
        if pitch > most {
            Glide::still(most).towards(wanted, clock, RISE)
        } else if pitch < LEAST_PITCH {
            Glide::still(LEAST_PITCH).towards(wanted, clock, SINK)
        } else if wanted == glide.to {
            glide
        } else {
            glide.towards(wanted, clock, if wanted < pitch { RISE } else { SINK })
        }
    }
}

/// The pitch at which the line from a camera's eye to its centre would touch the ground.
fn grazing_pitch(camera: &Camera, viewport: &Viewport, ground: &mut Ground<'_>) -> f64 {
    let (center, back) = (camera.center.to_world(), -direction(camera.bearing));
    let reach = Projection::new(camera, viewport, 0.0).distance() * camera.pitch.to_radians().sin();
    let center_z = ground(camera, center);
    let slope = |sample| {
        let run = reach * f64::from(sample) / f64::from(SAMPLES);
        Some((ground(camera, center + back * run)? - center_z?) / run)
    };
    90.0 - (1..=SAMPLES).filter_map(slope).fold(-1.0, f64::max).atan().to_degrees()
}
