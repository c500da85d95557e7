//! Lengths with a unit, and widths that follow the zoom.

use std::fmt;
use std::str::FromStr;

use serde::de::{self, Deserialize, Deserializer};

use super::{ParseError, Property};
use crate::geo::{EQUATOR_M, world_size_px};

/// A length on the map. It parses from `"3px"` or `"12m"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// Logical pixels, as measured at the centre of a pitched view.
    Pixels(f64),
    /// Web Mercator metres, which are true metres at the equator only.
    Metres(f64),
}

impl Length {
    /// The length in logical pixels at a zoom.
    pub fn px_at(self, zoom: f64) -> f64 {
        match self {
            Self::Pixels(px) => px,
            Self::Metres(metres) => metres / EQUATOR_M * world_size_px(zoom),
        }
    }

    /// The length in Web Mercator metres at a zoom.
    pub fn metres_at(self, zoom: f64) -> f64 {
        self.px_at(zoom) / Self::Metres(1.0).px_at(zoom)
    }

    pub(super) fn number(self) -> f64 {
        let (Self::Pixels(number) | Self::Metres(number)) = self;
        number
    }
}

impl FromStr for Length {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let number = |unit| text.trim().strip_suffix(unit)?.trim_end().parse().ok();
        number("px").map(Self::Pixels).or_else(|| number("m").map(Self::Metres)).ok_or_else(|| {
            ParseError::new(format!(
                "`{text}` is not a length; write one such as \"3px\" or \"12m\""
            ))
        })
    }
}

/// The width of a stroke.
#[derive(Clone, Debug, PartialEq)]
pub enum Width {
    /// The same length at every zoom.
    Constant(Length),
    /// Lengths at rising zooms, joined by straight lines and held beyond the first and last.
    ByZoom(Vec<(f64, Length)>),
    /// Logical pixels, by zoom and by feature.
    Expression(Property<f32>),
}

impl Width {
    /// The width in logical pixels at a zoom.
    pub fn px_at(&self, zoom: f64) -> f64 {
        let stops = match self {
            Self::Constant(length) => return length.px_at(zoom),
            Self::Expression(px) => return px.at(zoom).max(0.0).into(),
            Self::ByZoom(stops) => stops,
        };
        let (below, above) = stops.split_at(stops.partition_point(|&(at, _)| at <= zoom));
        match (below.last(), above.first()) {
            (Some(&(from_zoom, from)), Some(&(to_zoom, to))) => {
                // Two lengths in metres blend as metres. Otherwise each stop is pinned to its size
                // in pixels at its own zoom, so that the width never dips between the two.
                let (from, to) = match (from, to) {
                    (Length::Metres(_), Length::Metres(_)) => (from.px_at(zoom), to.px_at(zoom)),
                    _ => (from.px_at(from_zoom), to.px_at(to_zoom)),
                };
                from + (to - from) * (zoom - from_zoom) / (to_zoom - from_zoom)
            }
            (Some((_, length)), None) | (None, Some((_, length))) => length.px_at(zoom),
            (None, None) => 0.0,
        }
    }
}

impl From<Length> for Width {
    fn from(length: Length) -> Self {
        Self::Constant(length)
    }
}

impl<const N: usize> From<[(f64, Length); N]> for Width {
    fn from(stops: [(f64, Length); N]) -> Self {
        Self::ByZoom(stops.into())
    }
}

impl<'de> Deserialize<'de> for Length {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Width::deserialize(deserializer)? {
            Width::Constant(length) => Ok(length),
            _ => Err(de::Error::custom("expected one length, not a list")),
        }
    }
}

impl<'de> Deserialize<'de> for Width {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Width;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a length with its unit, such as \"3px\" or \"12m\"")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Width, E> {
                text.parse().map(Width::Constant).map_err(E::custom)
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, stops: A) -> Result<Width, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(stops)).map(Width::ByZoom)
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}

#[cfg(test)]
mod tests {
    use super::Length::{Metres, Pixels};
    use super::*;

    #[test]
    fn stops_blend_linearly_and_hold_at_the_ends() {
        let width = Width::from([(10.0, Pixels(2.0)), (16.0, Pixels(8.0))]);
        assert_eq!([3.0, 13.0, 20.0].map(|zoom| width.px_at(zoom)), [2.0, 5.0, 8.0]);
    }

    #[test]
    fn metres_stay_metres_between_and_after_their_stops() {
        let width = Width::from([(10.0, Metres(12.0)), (16.0, Metres(12.0))]);
        for zoom in [13.0, 18.0] {
            assert_eq!(width.px_at(zoom), Metres(12.0).px_at(zoom));
        }
    }

    #[test]
    fn a_width_from_pixels_to_metres_only_grows() {
        let width = Width::from([(10.0, Pixels(2.0)), (16.0, Metres(12.0))]);
        assert!((80..200).map(|step| width.px_at(f64::from(step) / 10.0)).is_sorted());
    }
}
