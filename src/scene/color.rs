//! Colours.

use std::str::FromStr;

use super::ParseError;

/// An sRGB-encoded colour with straight alpha, each channel from 0 to 1.
///
/// It parses from any CSS colour: `"#fc6"`, `"rgba(0, 80, 200, 0.5)"`, `"white"`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Color(pub [f32; 4]);

impl Color {
    /// No colour at all.
    pub const CLEAR: Self = Self([0.0; 4]);

    /// An opaque colour from `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self([r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0, 1.0])
    }

    /// The same colour with another alpha.
    pub const fn with_alpha(mut self, alpha: f32) -> Self {
        self.0[3] = alpha;
        self
    }

    pub(crate) fn premultiplied(self) -> [f32; 4] {
        let [r, g, b, a] = self.0.map(|channel| channel.clamp(0.0, 1.0));
        [r * a, g * a, b * a, a]
    }
}

impl FromStr for Color {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        csscolorparser::parse(text).map(|color| Self(color.to_array())).map_err(|_| {
            ParseError::new(format!(
                "`{text}` is not a colour; write a CSS colour such as \"#ffcc66\""
            ))
        })
    }
}

impl TryFrom<String> for Color {
    type Error = ParseError;

    fn try_from(text: String) -> Result<Self, ParseError> {
        text.parse()
    }
}
