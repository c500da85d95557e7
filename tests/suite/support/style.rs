//! Made-up MapLibre styles over `HOME`.

use hairpin::{Scene, SceneError, SceneFile};
use serde_json::{Value as Json, json};

use super::gpu::{self, Shot};
use super::world::{HOME, ONE_TILE, above, position};

pub fn feature(kind: &str, coordinates: Json, properties: Json) -> Json {
    json!({ "type": "Feature", "properties": properties, "geometry": { "type": kind, "coordinates": coordinates } })
}

/// The positions of these shapes are pixels of `HOME` at its own zoom.
pub fn point(px: [f64; 2], properties: Json) -> Json {
    feature("Point", json!(position(&px)), properties)
}

pub fn line(points: &[[f64; 2]], properties: Json) -> Json {
    feature("LineString", points.iter().map(|px| position(px)).collect(), properties)
}

pub fn square([left, top]: [f64; 2], side: f64, properties: Json) -> Json {
    let (right, bottom) = (left + side, top + side);
    let ring = [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]];
    feature("Polygon", json!([ring.map(|px| position(&px))]), properties)
}

/// A white style whose layers draw the features, unless they name a source.
pub fn style(features: &[Json], layers: Json) -> Json {
    let white = json!({ "type": "background", "paint": { "background-color": "white" } });
    let mut layers = [vec![white], layers.as_array().unwrap().clone()].concat();
    for (index, layer) in layers.iter_mut().enumerate() {
        let keys = layer.as_object_mut().unwrap();
        keys.entry("id").or_insert(format!("layer {index}").into());
        keys.entry("source").or_insert("shapes".into());
    }
    let data = json!({ "type": "FeatureCollection", "features": features });
    json!({ "version": 8, "sources": { "shapes": { "type": "geojson", "data": data } }, "layers": layers })
}

pub fn read(style: &Json) -> Result<Scene, SceneError> {
    let mut scene =
        SceneFile::new(serde_json::to_string_pretty(style).unwrap(), "style.json").scene()?;
    scene.fonts.system = false;
    Ok(scene)
}

/// `HOME` in a style, one pixel to a pixel.
pub fn draw(style: &Json) -> Shot {
    gpu::shoot(read(style).unwrap(), ONE_TILE, above(HOME))
}
