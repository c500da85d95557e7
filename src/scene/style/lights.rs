//! Splits a hillshade's property that holds lists into one property for each light.

use serde_json::{Value as Json, json};

use crate::scene::{Hillshade, Property, PropertyValue, Rules};

/// `None` unless it is a list, or an expression or legacy function of zoom with lists in it.
pub(super) fn split<T: PropertyValue>(
    json: &Json,
    default: &T,
    rules: &Rules<'_>,
) -> Option<Vec<Property<T>>> {
    let by_light = |json: &Json| {
        let mut each = Vec::new();
        // One light too many is enough to refuse the layer.
        for light in 0..=Hillshade::MAX_LIGHTS {
            let mut own = json.clone();
            if keep_item(&mut own, light) <= light {
                break;
            }
            let property = Property::parse(&own, default.clone(), rules).ok();
            each.push(property.filter(|it| !it.reads().feature())?);
        }
        Some(each).filter(|each| !each.is_empty())
    };
    by_light(json).or_else(|| by_light(&json!(["literal", json])))
}

/// Replaces each list with one of its items, or with its last. Returns the length of the longest.
fn keep_item(json: &mut Json, index: usize) -> usize {
    let pick = |list: &mut Json| {
        let length = list.as_array().map_or(0, Vec::len);
        if length > 0 {
            *list = list[index.min(length - 1)].take();
        }
        length
    };
    let longest = match json {
        Json::Array(call) if call.len() == 2 && call[0] == "literal" => {
            let length = pick(&mut call[1]);
            if length > 0 {
                *json = call[1].take();
            }
            Some(length)
        }
        Json::Array(call) => call.iter_mut().map(|argument| keep_item(argument, index)).max(),
        Json::Object(function) => {
            let stops = function.get_mut("stops").and_then(Json::as_array_mut);
            stops.into_iter().flatten().filter_map(|stop| stop.get_mut(1)).map(pick).max()
        }
        _ => None,
    };
    longest.unwrap_or(0)
}
