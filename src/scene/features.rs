//! GeoJSON text, for sources and for routes. A collection is parsed a feature at a time, since the
//! parser's model is six times the text.

use std::fmt::Display;

use geojson::{Feature, GeoJson};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::spelling::{reworded, unplaced};

/// The most lists in one feature, nearly all of which are its points.
const MAX_POINTS: usize = 4_000_000;

/// A member of a collection, or else the whole document.
pub(crate) struct Member<'a> {
    document: &'a str,
    text: &'a str,
    number: usize,
}

#[derive(serde::Deserialize)]
struct Collection<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    features: Vec<&'a RawValue>,
}

impl<'a> Member<'a> {
    /// Fails if the document is not JSON.
    pub(crate) fn all_of(document: &'a str) -> Result<impl Iterator<Item = Self>, String> {
        let texts = match serde_json::from_str(document) {
            Ok(Collection { r#type: "FeatureCollection", features }) => {
                features.into_iter().map(RawValue::get).collect()
            }
            Err(error) if !error.is_data() => return Err(format!("not valid GeoJSON: {error}")),
            _ => vec![document.trim_start()],
        };
        Ok((1..).zip(texts).map(move |(number, text)| Self { document, text, number }))
    }

    /// Its feature, or those of a collection within a collection.
    pub(crate) fn parse(&self) -> Result<Vec<Feature>, String> {
        if self.text.len() > MAX_POINTS && self.text.matches('[').nth(MAX_POINTS).is_some() {
            return Err(format!("it has more than {MAX_POINTS} points"));
        }
        let parsed = self.text.parse().or_else(|error: geojson::Error| {
            let json = self.text.contains("\"Point\"").then(|| self.text.parse().ok());
            let mut json = json.flatten().unwrap_or_default();
            if mend_empty_points(&mut json) { json.to_string().parse() } else { Err(error) }
        });
        match parsed {
            Ok(GeoJson::FeatureCollection(collection)) => Ok(collection.features),
            Ok(GeoJson::Feature(feature)) => Ok(vec![feature]),
            Ok(GeoJson::Geometry(geometry)) => Ok(vec![geometry.into()]),
            Err(error) => {
                // The parser's lines count from the member's first.
                let error = error.to_string();
                let cause =
                    unplaced(&error).trim_start_matches("Error while deserializing GeoJSON: ");
                Err(format!("not valid GeoJSON: {:.200}", reworded(cause)))
            }
        }
    }

    /// A message that says where it is. This reads all the text before it.
    pub(crate) fn mistake(&self, cause: impl Display) -> String {
        let before = &self.document[..self.text.as_ptr().addr() - self.document.as_ptr().addr()];
        format!("line {}, feature {}: {cause}", before.matches('\n').count() + 1, self.number)
    }
}

/// RFC 7946 lets any geometry have empty coordinates, but the parser refuses a point that has. This
/// makes such points lists of points, and returns whether there were any.
fn mend_empty_points(json: &mut Json) -> bool {
    let is_empty_point =
        json["type"] == "Point" && json["coordinates"].as_array().is_some_and(Vec::is_empty);
    let inner: Vec<_> = match json {
        Json::Object(members) if is_empty_point => {
            members.insert("type".into(), "MultiPoint".into());
            return true;
        }
        Json::Object(members) => {
            members.iter_mut().filter(|(key, _)| *key != "properties").map(|(_, it)| it).collect()
        }
        Json::Array(items) => items.iter_mut().collect(),
        _ => return false,
    };
    inner.into_iter().map(mend_empty_points).filter(|&is_mended| is_mended).count() > 0
}
