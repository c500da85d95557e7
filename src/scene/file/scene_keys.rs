//! The top-level keys of a scene file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::renderer_keys::RendererKeys;
use super::{Mistake, load, take_given};
use crate::geo::LonLat;
use crate::scene::source_keys::SourceKeys;
use crate::scene::{
    Color, Length, Light, Palette, PuckStyle, RouteStyle, Scene, SceneError, Sky, Style, Terrain,
    Texture, Theme, Uniforms,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SceneKeys {
    pub(super) base: Option<String>,
    background: Option<Color>,
    center: Option<Vec<f64>>,
    zoom: Option<f64>,
    pitch: Option<f64>,
    bearing: Option<f64>,
    language: Option<String>,
    theme: Theme,
    style: Style,
    draw_distance: Option<Length>,
    fog_depth: Option<Length>,
    sky: Option<SkyKeys>,
    light: Option<Light>,
    uniforms: Option<Uniforms>,
    fonts: Vec<PathBuf>,
    system_fonts: Option<bool>,
    source: BTreeMap<String, SourceKeys>,
    terrain: Option<TerrainKeys>,
    tile_borders: Option<bool>,
    route: Option<RouteStyle>,
    puck: Option<PuckStyle>,
    renderer: Vec<RendererKeys>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SkyKeys {
    sky: Option<Color>,
    sky_horizon: Option<Color>,
    ground: Option<Color>,
    ground_horizon: Option<Color>,
    haze: Option<Color>,
    spread: Option<f32>,
    fog_start: Option<f32>,
    horizon_distance: Option<Length>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TerrainKeys {
    source: Option<String>,
    altitude_scale: Option<f64>,
    hillshade: Option<bool>,
    rotate_light: Option<bool>,
    light_texture: Option<PathBuf>,
    slopes: Option<bool>,
    slope_bands: Option<Vec<(f32, Color)>>,
    elevation_lines: Option<bool>,
}

impl SceneKeys {
    /// Lays the keys over a scene: a base style's, or an empty one.
    pub(super) fn into_scene(mut self, mut scene: Scene, folder: &Path) -> Result<Scene, Mistake> {
        if self.background.is_some() {
            scene.renderers.drain(..scene.plain_backgrounds().len());
        }
        take_given!(self => scene; background, language, draw_distance, fog_depth, light, uniforms);
        take_given!(self => scene; tile_borders, route, puck);
        take_given!(self => scene.camera; zoom, pitch, bearing);
        scene.camera.center = match self.center.as_deref() {
            None => scene.camera.center,
            Some(&[lon, lat]) => Some(LonLat::new(lon, lat)),
            Some(_) => Err(SceneError::value("center", "expected [longitude, latitude]"))?,
        };
        if let Some(mut keys) = self.sky {
            let sky = scene.sky.get_or_insert(Sky::new(self.theme));
            take_given!(keys => sky; sky, sky_horizon, ground, ground_horizon, spread, fog_start, horizon_distance);
            sky.haze = keys.haze.map(Into::into).or(sky.haze.take());
        }
        if let Some(mut keys) = self.terrain {
            let source =
                keys.source.take().or(scene.terrain.as_ref().map(|base| base.source.clone()));
            let source = source
                .ok_or_else(|| SceneError::value("terrain", "the terrain needs a `source`"))?;
            let terrain = scene.terrain.get_or_insert(Terrain::new(&source));
            terrain.source = source;
            take_given!(keys => terrain; altitude_scale, hillshade, rotate_light, slopes, slope_bands, elevation_lines);
            terrain.light_texture =
                load("terrain.light_texture".into(), keys.light_texture, folder, Texture::load)?;
        }
        for (index, path) in self.fonts.into_iter().enumerate() {
            let exists = |path: PathBuf| {
                path.metadata().map_err(SceneError::reading(&path)).map(|_| path.into())
            };
            let font = load(format!("fonts.{index}"), Some(path), folder, exists)?;
            scene.fonts.given.splice(index..index, font);
        }
        scene.fonts.system = self.system_fonts.unwrap_or(scene.fonts.system);
        for (name, keys) in self.source {
            let source = keys.into_source(scene.sources.remove(&name), folder);
            scene.sources.insert(name, source);
        }
        scene.time_of_day = self.theme;
        let palette = Palette { theme: self.theme, style: self.style };
        for (index, keys) in self.renderer.into_iter().enumerate() {
            scene.renderers.push(keys.into_renderer(
                &format!("renderer.{index}"),
                palette,
                folder,
            )?);
        }
        Ok(scene)
    }
}
