//! Reads a MapLibre style into the scene model.
//!
//! A mistake fails the style, at its line. What is valid and not supported costs only its layer,
//! and gives a warning.

mod faces;
mod layers;
mod lights;
mod node;
mod paint;
mod section;
mod sheets;
mod symbol;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value as Json};

use self::layers::Layers;
use self::node::{Node, Read};
use self::section::{Section, refuse_slips};
use super::source_keys::{self, as_in_style};
use super::spelling::unplaced;
use super::validate::MAX_RENDERERS;
use super::{
    Address, BuildingLight, Color, Fetch, PartialCamera, Renderer, Scene, SceneError, Shape, Sky,
    Source, SourceKind, Terrain,
};
use crate::geo::{Camera, LonLat};

type State = Map<String, Json>;

/// The keys at the root, and Mapbox's `lights`, which is no slip of `light`.
#[rustfmt::skip]
const KEYS: [&str; 21] = [
    "version", "name", "metadata", "center", "centerAltitude", "zoom", "bearing", "pitch", "roll",
    "state", "light", "sky", "projection", "terrain", "sources", "sprite", "glyphs", "font-faces",
    "transition", "layers", "lights",
];

/// Reads the text of the style at an address, and the sprites that its layers need.
pub(super) fn read(text: &str, address: &Address, fetch: &dyn Fetch) -> Result<Scene, SceneError> {
    let at = |offset, message: &str| {
        SceneError::in_file(address.to_string().as_ref(), text, offset, message)
    };
    let json: Json = serde_json::from_str(text).map_err(|error| {
        let line: usize =
            text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let message = error.to_string();
        at(
            line + error.column().saturating_sub(1),
            &format!("not valid JSON: {}", unplaced(&message)),
        )
    })?;
    scene(&Node::root(&json), address, fetch)
        .map_err(|mistake| at(mistake.offset_in(text), &mistake.message))
}

/// An error at a key of one of a style's sources, which is given by its name in TOML. `None` if the
/// style has no such source.
pub(super) fn in_source(
    text: &str,
    address: &Address,
    [name, key]: [&str; 2],
    message: &str,
) -> Option<SceneError> {
    let json: Json = serde_json::from_str(text).ok()?;
    let source = json["sources"].get(name)?;
    let key =
        if key == "url" && source["type"] == "geojson" { "data".into() } else { as_in_style(key) };
    let message = format!("source `{name:.60}`: {}", as_in_style(message));
    let offset = Node::root(&json).key("sources").key(name).key(&key).mistake("").offset_in(text);
    Some(SceneError::in_file(address.to_string().as_ref(), text, offset, &message))
}

fn scene(root: &Node<'_>, address: &Address, fetch: &dyn Fetch) -> Read<Scene> {
    if root.json["version"].as_f64() != Some(8.0) {
        return Err(root
            .key("version")
            .mistake("not a MapLibre style, which has `\"version\": 8`"));
    }
    refuse_slips(root, &KEYS)?;
    let defaults = root.key("state");
    let state: State =
        defaults.keys()?.map(|key| (key.into(), defaults.json[key]["default"].clone())).collect();
    let sources = sources(&root.key("sources"), address)?;
    let mut scene = Scene { camera: camera(root)?, ..Scene::new() };
    let layers =
        Layers { sources: &sources, state: &state, light: light(root.key("light"), &state)? };
    add_layers(&root.key("layers"), &layers, &mut scene)?;
    scene.sources =
        sources.into_iter().filter_map(|(name, source)| Some((name, source?))).collect();
    scene.terrain = terrain(&root.key("terrain"), &scene)?;
    scene.sky = sky(root.key("sky"), &state, &scene)?;
    if scene.renderers.iter().any(Renderer::needs_sprites) {
        let (sprites, has_all_sheets) = sheets::read(&root.key("sprite"), address, fetch)?;
        scene.sprites = sprites;
        if has_all_sheets {
            warn_of_missing_sprites(&scene);
        }
    }
    if root.key("layers").items()?.any(|layer| layer.json["type"] == "symbol") {
        scene.fonts.given = faces::read(&root.key("font-faces"), address, fetch)?;
    }
    let projection = &root.json["projection"]["type"];
    if !projection.is_null() && projection != "mercator" {
        tracing::warn!("the style's projection is not supported, so it is drawn in Web Mercator");
    }
    Ok(scene)
}

fn camera(root: &Node<'_>) -> Read<PartialCamera> {
    let number = |key| Ok(root.key(key).get::<f64>()?.unwrap_or(0.0));
    let center = root.key("center").get()?.unwrap_or(vec![0.0; 2]);
    let ([lon, lat] | [lon, lat, _]) = center[..] else {
        return Err(root.key("center").mistake("expected [longitude, latitude]"));
    };
    let camera = Camera {
        center: LonLat::new(lon, lat),
        zoom: number("zoom")?.clamp(0.0, Camera::MAX_ZOOM),
        pitch: number("pitch")?.clamp(0.0, Camera::MAX_PITCH),
        bearing: number("bearing")?,
    };
    camera.validate().map_err(|error| {
        root.key(if error.key == "bearing" { "bearing" } else { "center" }).mistake(error)
    })?;
    Ok(Scene::new().camera(camera).camera)
}

fn sources(all: &Node<'_>, address: &Address) -> Read<BTreeMap<String, Option<Source>>> {
    let source = |name: &str| {
        let node = all.key(name);
        refuse_slips(&node, &source_keys::STYLE_KEYS)?;
        let source = Source::from_style(node.json, address).map_err(|error| node.mistake(error))?;
        let is_set = |key: &&str| !matches!(node.json[*key], Json::Null | Json::Bool(false));
        for key in ["cluster", "filter", "promoteId", "generateId"].into_iter().filter(is_set) {
            tracing::warn!("source `{name:.60}`: `{key}` is not supported, and is ignored");
        }
        Ok((name.into(), source))
    };
    all.keys()?.map(source).collect()
}

fn add_layers(all: &Node<'_>, layers: &Layers<'_>, scene: &mut Scene) -> Read<()> {
    if all.items()?.nth(MAX_RENDERERS).is_some() {
        return Err(all.mistake(format!("there are more than {MAX_RENDERERS} layers")));
    }
    let mut ids = BTreeSet::new();
    for layer in all.items()? {
        let (id, reference): (String, _) = (layer.need("id")?, layer.key("ref"));
        if !ids.insert(id.clone()) {
            return Err(layer.key("id").mistake(format!("there is already a layer `{id:.60}`")));
        }
        let parent = match reference.get::<String>()? {
            Some(name) => (all.items()?.find(|other| other.json["id"] == name))
                .ok_or_else(|| reference.mistake(format!("there is no layer `{name}`")))?,
            None => layer,
        };
        match layers.read(&layer, &parent) {
            Ok((renderers, unknown)) => {
                scene.renderers.extend(renderers);
                if !unknown.is_empty() {
                    tracing::warn!(
                        "layer `{id:.60}`: `{:.200}` is not supported, and is ignored",
                        unknown.join("`, `")
                    );
                }
            }
            Err(mistake) if mistake.is_unsupported => {
                tracing::warn!("layer `{id:.60}` is skipped: {:.200}", mistake.message);
            }
            Err(mut mistake) => {
                mistake.message = format!("layer `{id:.60}`: {}", mistake.message);
                return Err(mistake);
            }
        }
    }
    Ok(())
}

fn light(node: Node<'_>, state: &State) -> Read<BuildingLight> {
    let mut section = Section::new(node, state, 0.0);
    let light = BuildingLight {
        anchor: section.keyword("anchor", "viewport")?,
        position: section.zoomed("position", BuildingLight::POSITION)?,
        color: section.zoomed("color", Color::hex(0xffffff))?,
        intensity: section.zoomed("intensity", 0.5)?,
        has_gradient: true,
    };
    section.unknown().map(|_| light)
}

fn terrain(node: &Node<'_>, scene: &Scene) -> Read<Option<Terrain>> {
    if !node.is_given() {
        return Ok(None);
    }
    refuse_slips(node, &["source", "exaggeration"])?;
    let source: String = node.need("source")?;
    if scene.sources.get(&source).is_none_or(|source| source.kind != SourceKind::Elevation) {
        return Err(node
            .key("source")
            .mistake(format!("there is no raster-dem source `{source}`")));
    }
    let stated = node.key("exaggeration").get::<f64>()?.unwrap_or(1.0);
    let scale = stated.clamp(0.0, Terrain::MAX_ALTITUDE_SCALE);
    if scale != stated {
        tracing::warn!(
            "the terrain's exaggeration of {stated} is out of range, and is taken as {scale}"
        );
    }
    Ok(Some(Terrain::new(source).altitude_scale(scale)))
}

fn sky(node: Node<'_>, state: &State, scene: &Scene) -> Read<Option<Sky>> {
    let (mut section, white) = (Section::new(node, state, 0.0), Color::hex(0xffffff));
    let haze = section.zoomed("fog-color", white)?;
    // A style has no colour for bare ground other than its background's.
    let background = scene.renderers.iter().find(|renderer| renderer.shape == Shape::Background);
    let ground = background.map_or(&haze, |renderer| &renderer.material.color);
    let sky = Sky {
        sky: section.zoomed("sky-color", Color::hex(0x88c6fc))?,
        sky_horizon: section.zoomed("horizon-color", white)?,
        ground: ground.clone(),
        ground_horizon: ground.clone(),
        haze: Some(haze),
        spread: section.zoomed("sky-horizon-blend", 0.8)?,
        fog_start: section.zoomed("fog-ground-blend", 0.5)?,
        horizon_distance: None,
    };
    section.unknown().map(|_| node.is_given().then_some(sky))
}

fn warn_of_missing_sprites(scene: &Scene) {
    for renderer in &scene.renderers {
        let name = renderer.material.pattern.as_ref().and_then(|pattern| pattern.constant());
        if let Some(name) = name.filter(|name| !name.0.is_empty() && !scene.sprites.has(&name.0)) {
            let id = renderer.name.as_deref().unwrap_or_default();
            tracing::warn!(
                "layer `{id:.60}` draws nothing, because there is no sprite `{:.60}`",
                name.0
            );
        }
    }
}
