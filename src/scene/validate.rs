//! The rules that a scene must keep, however it was made.

use super::{Length, Renderer, Scene, SceneError, Shape, Source, Width};
use crate::geo::{Camera, TileId};

fn require(holds: bool, key: String, message: &str) -> Result<(), SceneError> {
    if holds { Ok(()) } else { Err(SceneError::value(key, message)) }
}

impl Scene {
    /// Checks ranges, and that every name refers to a source of the right kind.
    pub fn validate(&self) -> Result<(), SceneError> {
        self.camera.or(Camera::default()).validate().map_err(|error| {
            let is_center = matches!(error.key, "longitude" | "latitude");
            SceneError::value(if is_center { "center" } else { error.key }, error)
        })?;
        for (name, source) in &self.sources {
            validate_source(source, |key| format!("source.{name}.{key}"))?;
        }
        if let Some(terrain) = &self.terrain {
            require(
                self.named_source(&terrain.source, "terrain.source")?.encoding.is_some(),
                "terrain.source".into(),
                "the terrain's source needs `encoding = \"terrarium\"` or `encoding = \"mapbox\"`",
            )?;
            let in_range = (0.0..=3.0).contains(&terrain.altitude_scale);
            require(in_range, "terrain.altitude_scale".into(), "the scale must be from 0 to 3")?;
        }
        for (index, renderer) in self.renderers.iter().enumerate() {
            let key = |key: &str| format!("renderer.{index}.{key}");
            require(
                self.named_source(&renderer.source, &key("source"))?.encoding.is_none(),
                key("source"),
                "this source has an `encoding`, so it holds elevation and not vector tiles",
            )?;
            validate_renderer(renderer, key)?;
        }
        Ok(())
    }

    fn named_source(&self, name: &str, key: &str) -> Result<&Source, SceneError> {
        self.sources.get(name).ok_or_else(|| {
            let names: Vec<_> = self.sources.keys().map(|name| format!("`{name}`")).collect();
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            SceneError::value(key, format!("there is no source `{name}`; the scene has {names}"))
        })
    }
}

fn validate_source(source: &Source, key: impl Fn(&str) -> String) -> Result<(), SceneError> {
    let (min, max) = (source.min_zoom.unwrap_or(0), source.max_zoom.unwrap_or(TileId::MAX_ZOOM));
    require(max <= TileId::MAX_ZOOM, key("max_zoom"), "the deepest level is 24")?;
    require(min <= max, key("min_zoom"), "min_zoom must not be above max_zoom")
}

fn validate_renderer(renderer: &Renderer, key: impl Fn(&str) -> String) -> Result<(), SceneError> {
    let has_zooms = renderer.min_zoom < renderer.max_zoom;
    require(has_zooms, key("min_zoom"), "min_zoom must be below max_zoom")?;
    let Shape::Stroke(stroke) = &renderer.shape else { return Ok(()) };
    let stops = match &stroke.width {
        Width::Constant(length) => &[(0.0, *length)][..],
        Width::ByZoom(stops) => stops,
    };
    let rising =
        stops.iter().all(|stop| stop.0.is_finite()) && stops.is_sorted_by(|a, b| a.0 < b.0);
    require(!stops.is_empty(), key("width"), "a list of widths needs at least one [zoom, length]")?;
    require(rising, key("width"), "the zooms must rise from each stop to the next")?;
    let sized = |(_, Length::Pixels(size) | Length::Metres(size)): &(f64, Length)| {
        size.is_finite() && *size >= 0.0
    };
    require(stops.iter().all(sized), key("width"), "a width must be zero or more")
}
