//! The keys of a scene file, where they differ in shape from the model.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::geo::LonLat;
use crate::scene::{
    Cap, Color, Filter, Join, Material, PartialCamera, Renderer, Scene, SceneError, Source, Stroke,
    Terrain, Width,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SceneKeys {
    background: Option<Color>,
    center: Option<Vec<f64>>,
    zoom: Option<f64>,
    pitch: Option<f64>,
    bearing: Option<f64>,
    #[serde(default)]
    source: BTreeMap<String, Source>,
    terrain: Option<Terrain>,
    #[serde(default)]
    renderer: Vec<RendererKeys>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Area,
    Stroke,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RendererKeys {
    kind: Kind,
    source: String,
    layer: String,
    filter: Option<Filter>,
    min_zoom: Option<f64>,
    max_zoom: Option<f64>,
    clip: Option<bool>,
    width: Option<Width>,
    cap: Option<Cap>,
    join: Option<Join>,
    #[serde(default)]
    material: Material,
}

impl SceneKeys {
    pub(super) fn into_scene(self) -> Result<Scene, SceneError> {
        let center = match self.center.as_deref() {
            None => None,
            Some(&[lon, lat]) => Some(LonLat::new(lon, lat)),
            Some(_) => return Err(SceneError::value("center", "expected [longitude, latitude]")),
        };
        let renderers = self.renderer.into_iter().enumerate();
        Ok(Scene {
            background: self.background.unwrap_or(Color::CLEAR),
            camera: PartialCamera {
                center,
                zoom: self.zoom,
                pitch: self.pitch,
                bearing: self.bearing,
            },
            sources: self.source,
            terrain: self.terrain,
            renderers: renderers
                .map(|(i, keys)| keys.into_renderer(i))
                .collect::<Result<_, _>>()?,
        })
    }
}

impl RendererKeys {
    fn into_renderer(self, index: usize) -> Result<Renderer, SceneError> {
        let base = match self.kind {
            Kind::Area => {
                let given = [
                    ("width", self.width.is_some()),
                    ("cap", self.cap.is_some()),
                    ("join", self.join.is_some()),
                ];
                if let Some((key, _)) = given.iter().find(|(_, given)| *given) {
                    let message = format!("`{key}` is for strokes, and this renderer draws areas");
                    return Err(SceneError::value(format!("renderer.{index}.{key}"), message));
                }
                Renderer::area(self.source, self.layer)
            }
            Kind::Stroke => {
                let stroke = self.width.map_or_else(Stroke::default, Stroke::new);
                let stroke =
                    stroke.cap(self.cap.unwrap_or_default()).join(self.join.unwrap_or_default());
                Renderer::stroke(self.source, self.layer, stroke)
            }
        };
        Ok(Renderer {
            filter: self.filter,
            min_zoom: self.min_zoom.unwrap_or(base.min_zoom),
            max_zoom: self.max_zoom.unwrap_or(base.max_zoom),
            clip: self.clip.unwrap_or(base.clip),
            material: self.material,
            ..base
        })
    }
}
