//! The scene and the flags that every command that draws has in common.

use std::path::PathBuf;
use std::sync::Arc;

use hairpin::{
    Camera, Engine, Error, Fetch, LonLat, Network, Override, PartialCamera, Route, SceneError,
    SceneFile, Settings, Viewport,
};

use crate::Result;
use crate::network_flags::NetworkFlags;
use crate::values::{Parsed, number, numbers};

#[derive(clap::Args)]
#[command(next_help_heading = "View")]
pub struct ViewFlags {
    /// A .toml scene, a MapLibre style, or a .pmtiles or .mbtiles archive; a file or an address [default: the built-in demo]
    #[arg(help_heading = "Arguments")]
    scene: Option<PathBuf>,
    /// The position in the middle of the picture [default: the scene's]
    #[arg(long, value_name = "LON,LAT", allow_hyphen_values = true, value_parser = center)]
    center: Option<LonLat>,
    /// From 0 to 22 [default: the scene's]
    #[arg(long, value_name = "Z", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| of_camera(text, |camera, zoom| camera.zoom = zoom))]
    zoom: Option<f64>,
    /// Degrees away from straight down, from 0 to 85 [default: the scene's]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| of_camera(text, |camera, pitch| camera.pitch = pitch))]
    pitch: Option<f64>,
    /// Degrees clockwise from north [default: the scene's]
    #[arg(long, value_name = "B", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| of_camera(text, |camera, bearing| camera.bearing = bearing))]
    bearing: Option<f64>,
    /// In logical pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: Viewport,
    /// Device pixels to a logical pixel
    #[arg(long, value_name = "R", default_value = "1", allow_negative_numbers = true, value_parser = pixel_ratio)]
    pixel_ratio: f64,
    /// Workers, memory caps and quality, as in profiles/cluster.toml
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// A folder of fonts for labels, tried after the scene's own; may be repeated
    #[arg(long = "font-dir", value_name = "DIR")]
    font_dirs: Vec<PathBuf>,
    /// A route to draw: GeoJSON, GPX or an encoded polyline
    #[arg(long, value_name = "FILE")]
    route: Option<PathBuf>,
    /// How many ground metres of the route have been travelled
    #[arg(long, value_name = "METRES", default_value = "0", allow_negative_numbers = true, value_parser = progress)]
    progress: f64,
    /// Change a dotted key of the scene, such as terrain.altitude_scale=2
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<Override>,
    #[command(flatten)]
    network: NetworkFlags,
}

impl ViewFlags {
    pub fn viewport(&self) -> Viewport {
        Viewport { pixel_ratio: self.pixel_ratio, ..self.size }
    }

    /// As much of a camera as the flags give.
    pub fn camera(&self) -> PartialCamera {
        let Self { center, zoom, pitch, bearing, .. } = *self;
        PartialCamera { center, zoom, pitch, bearing }
    }

    /// For a window. An address may hold a key, which `Address` does not show.
    #[cfg(feature = "window")]
    pub fn title(&self) -> String {
        let scene = self.scene.as_ref().map(hairpin::Address::from);
        scene.map_or("Hairpin".into(), |scene| format!("{scene} - Hairpin"))
    }

    pub fn settings(&self) -> Result<Settings> {
        let mut settings =
            self.profile.as_ref().map(Settings::load).transpose()?.unwrap_or_default();
        settings.network = Network::new(self.network.settings()?);
        Ok(settings)
    }

    /// Starts an engine on the scene, and works out the camera.
    pub fn open(&self) -> Result<(Engine, Camera)> {
        let settings = self.settings()?;
        self.open_with(settings.clone(), Arc::new(settings.network))
    }

    /// The same, with the scene's documents read through `fetch`.
    pub fn open_with(&self, settings: Settings, fetch: Arc<dyn Fetch>) -> Result<(Engine, Camera)> {
        let read = |scene| SceneFile::read_with(scene, fetch);
        let file = self
            .scene
            .as_ref()
            .map_or_else(|| Ok(SceneFile::demo()), read)?
            .with(self.overrides.clone());
        let mut scene = file.scene()?;
        for path in &self.font_dirs {
            path.read_dir().map_err(|cause| SceneError::Read { path: path.clone(), cause })?;
            scene = scene.font(path);
        }
        let mut engine = Engine::new(scene, settings).map_err(|error| match error {
            Error::Scene(error) => file.locate(error).into(),
            other => other,
        })?;
        engine.set_route(self.route.as_ref().map(Route::load).transpose()?)?;
        engine.set_progress(self.progress)?;
        let opening = engine.opening_camera(self.viewport())?;
        Ok((engine, self.camera().or(opening)))
    }
}

fn of_camera(text: &str, set: fn(&mut Camera, f64)) -> Parsed<f64> {
    let (mut camera, value) = (Camera::default(), number(text)?);
    set(&mut camera, value);
    Ok(camera.validate().map(|()| value)?)
}

fn center(text: &str) -> Parsed<LonLat> {
    let [lon, lat] = numbers(text, &[','], "LON,LAT, such as 6.87,45.92")?;
    let center = LonLat::new(lon, lat);
    Ok(Camera { center, ..Camera::default() }.validate().map(|()| center)?)
}

fn progress(text: &str) -> Parsed<f64> {
    let metres = text.parse().ok().filter(|metres: &f64| metres.is_finite());
    Ok(metres.ok_or("expected a number of metres, such as 1250.5")?)
}

fn size(text: &str) -> Parsed<Viewport> {
    let [width, height] = numbers(text, &['x', 'X', '×'], "WxH, such as 1920x720")?;
    let viewport = Viewport::new(width, height);
    if viewport.is_empty() {
        return Err("the width and the height must be from 1 to 16384".into());
    }
    Ok(viewport.validate().map(|()| viewport)?)
}

fn pixel_ratio(text: &str) -> Parsed<f64> {
    let pixel_ratio = number(text)?;
    Ok(Viewport { pixel_ratio, ..Viewport::new(1, 1) }.validate().map(|()| pixel_ratio)?)
}
