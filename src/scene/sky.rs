//! The sky, and the ground beyond the map.

use super::{Color, Length, Theme};

/// Two gradients that meet at the horizon. Their colours are taken as opaque.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// Overhead.
    pub sky: Color,
    /// At the horizon, which is also the colour of fog.
    pub sky_horizon: Color,
    /// The ground near the camera, under the scene's background.
    pub ground: Color,
    /// The ground far away.
    pub ground_horizon: Color,
    /// Where the ground has faded into the sky; the scene's draw distance unless set.
    pub horizon_distance: Option<Length>,
}

impl Sky {
    /// The palette's sky and ground.
    pub fn new(theme: Theme) -> Self {
        let [sky, sky_horizon, ground, ground_horizon] = match theme {
            Theme::Day => [0x6aa5e0, 0xdce9f5, 0xf1eee6, 0xe9eae4],
            Theme::Night => [0x070b18, 0x222c44, 0x161b26, 0x1a202e],
        }
        .map(Color::hex);
        Self { sky, sky_horizon, ground, ground_horizon, horizon_distance: None }
    }
}

impl Default for Sky {
    fn default() -> Self {
        Self::new(Theme::Day)
    }
}
