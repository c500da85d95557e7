//! The sky, and the ground beyond the map.

use super::{Color, Length, Property, Theme};

/// Two gradients that meet at the horizon. Their colours are taken as opaque.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// Overhead.
    pub sky: Property<Color>,
    /// At the horizon.
    pub sky_horizon: Property<Color>,
    /// What things fade into below the horizon; the horizon's colour unless set.
    pub haze: Option<Property<Color>>,
    /// How far the gradients reach from the horizon, where 1 is about half the view's height.
    pub spread: Property<f32>,
    /// Where the fog starts, as a share of a draw distance that the scene does not state.
    pub fog_start: Property<f32>,
    /// The ground near the camera, under the scene's background.
    pub ground: Property<Color>,
    /// The ground far away.
    pub ground_horizon: Property<Color>,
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
        .map(|rgb| Color::hex(rgb).into());
        Self {
            sky,
            sky_horizon,
            ground,
            ground_horizon,
            haze: None,
            spread: 0.9.into(),
            fog_start: 0.2.into(),
            horizon_distance: None,
        }
    }
}

impl Default for Sky {
    fn default() -> Self {
        Self::new(Theme::Day)
    }
}
