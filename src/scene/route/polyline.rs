//! Google's encoded polylines: latitudes and longitudes in turn, each as the zigzag-coded step
//! from the one before, five bits to a character.

use super::RouteError;
use crate::geo::{LonLat, Track, TrackError};

const MORE: u32 = 0x20;

pub(super) fn read(text: &str, precision: u8) -> Result<Track, RouteError> {
    if !(5..=6).contains(&precision) {
        return Err(RouteError::Content(format!("the precision is {precision}, not 5 or 6")));
    }
    let broken = |why: &str| RouteError::Content(format!("not an encoded polyline: {why}"));
    let (mut values, mut zigzag, mut shift) = (Vec::<i64>::new(), 0, 0);
    // A file may have had its one long line wrapped.
    for (number, character) in (1..).zip(text.chars()).filter(|(_, it)| !it.is_whitespace()) {
        if !('?'..='~').contains(&character) || shift > 30 {
            return Err(broken(&format!("character {number} is {character:?}")));
        }
        let bits = u32::from(character) - u32::from('?');
        zigzag |= i64::from(bits % MORE) << shift;
        shift += 5;
        if bits < MORE {
            let before = values.len().checked_sub(2).map_or(0, |index| values[index]);
            values.push(before + ((zigzag >> 1) ^ -(zigzag & 1)));
            (zigzag, shift) = (0, 0);
        }
        if values.len() > 2 * Track::MAX_POINTS {
            return Err(TrackError::TooManyPoints.into());
        }
    }
    let ((pairs, []), 0) = (values.as_chunks(), shift) else {
        return Err(broken("it ends within a point"));
    };
    let degrees = |value: i64| value as f64 / 10f64.powi(precision.into());
    Track::new(pairs.iter().map(|&[lat, lon]| LonLat::new(degrees(lon), degrees(lat)))).map_err(
        |error| match error {
            TrackError::Position { .. } if precision == 5 => RouteError::Content(format!(
                "{error}; the polyline may have precision 6, which a file states by ending in .polyline6"
            )),
            _ => error.into(),
        },
    )
}
