//! Makes the region's own scene and style, which name only files beside them.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value as Json, json};
use toml::{Table, Value as Toml};

use super::Download;
use super::copy::Copied;
use super::region::Region;
use crate::geo::LonLat;
use crate::map::Error;
use crate::scene::{
    Address, Document, Encoding, Fetch, MAX_TEXT_BYTES, Renderer, SceneError, SceneFile, Source,
    SourceKind, font_files,
};

/// The keys of a source, in either spelling, that say where it was and how to reach it.
const PLACE_KEYS: [&str; 9] =
    ["url", "tiles", "headers", "scheme", "bounds", "min_zoom", "max_zoom", "minzoom", "maxzoom"];
/// What is kept of a style and of its sources. The rest is not drawn, and may hold an API key.
const STYLE_KEYS: [&str; 16] = [
    "version",
    "name",
    "center",
    "zoom",
    "bearing",
    "pitch",
    "state",
    "light",
    "sky",
    "terrain",
    "projection",
    "transition",
    "sources",
    "sprite",
    "font-faces",
    "layers",
];
const STYLE_SOURCE_KEYS: [&str; 15] = [
    "type",
    "data",
    "maxzoom",
    "tileSize",
    "encoding",
    "redFactor",
    "greenFactor",
    "blueFactor",
    "baseShift",
    "lineMetrics",
    "promoteId",
    "generateId",
    "buffer",
    "tolerance",
    "filter",
];

struct Rewriter<'a> {
    download: &'a mut Download,
    /// The sources that the region has. Whatever names another is left out.
    sources: BTreeMap<&'a str, (&'a Source, Copied)>,
    opening: (LonLat, f64),
    /// Whether reading the scene has already warned of missing sheets.
    has_read_sprites: bool,
}

/// Adds the scene's jobs and files to a download, `scene.toml` last.
pub(super) fn rewrite(
    file: &SceneFile,
    region: &Region,
    with_elevation: bool,
    download: &mut Download,
) -> Result<(), Error> {
    let (scene, parts) = (file.scene()?, file.parts()?);
    download.output.protect(parts.address.path());
    let looks = scene.looks()?;
    let renderers = || looks.iter().flat_map(|look| &look.renderers);
    // Also the layers that Hairpin does not draw, so that the style is whole for other renderers.
    let layers = parts.bases.values().filter_map(|(style, _)| style["layers"].as_array()).flatten();
    let is_drawn = |id: &Json| renderers().any(|it| it.name.as_deref() == id.as_str());
    let layers = layers.filter(|layer| {
        !is_drawn(&layer["id"])
            && layer["layout"]["visibility"] != "none"
            && layer["maxzoom"].as_f64().is_none_or(|z| region.shows(z))
    });
    let shown = renderers().filter(|it| it.visible && region.shows(it.max_zoom));
    let used: Vec<&str> = (layers.filter_map(|layer| layer["source"].as_str()))
        .chain(shown.map(|renderer| &*renderer.source))
        .chain(looks.iter().flat_map(|look| &look.terrain).map(|terrain| &*terrain.source))
        .collect();
    let mut sources = BTreeMap::new();
    for look in &looks {
        for (name, source) in &look.sources {
            let is_wanted = with_elevation || source.kind != SourceKind::Elevation;
            if is_wanted && used.contains(&&**name) && !sources.contains_key(&**name) {
                sources.insert(&**name, (source, download.copy_source(name, look, region)?));
            }
        }
    }

    let has_read_sprites = scene.renderers.iter().any(Renderer::needs_sprites);
    let mut rewriter =
        Rewriter { download, sources, has_read_sprites, opening: region.opening(scene.camera) };
    let mut styles = BTreeMap::new();
    for (base, (style, address)) in parts.bases {
        rewriter.download.output.protect(address.path());
        let style = rewriter.style(style, &address, parts.fetch)?;
        // Indenting makes GeoJSON within a style many times larger.
        let indented = Some(format!("{style:#}\n")).filter(|text| text.len() <= MAX_TEXT_BYTES);
        let style = indented.unwrap_or_else(|| style.to_string());
        styles.insert(base, rewriter.download.output.add("style", ".json", style.into()));
    }
    let (mut table, mut themes) = (parts.table, parts.themes);
    for keys in [&mut table].into_iter().chain(themes.iter_mut().map(|(_, keys)| keys)) {
        let style = styles.get(&keys.get("base").and_then(Toml::as_str).map(String::from));
        keys.extend(style.map(|name| ("base".into(), name.clone().into())));
        rewriter.scene(keys, parts.folder, parts.fetch)?;
    }
    let themes = Table::from_iter(themes.into_iter().map(|(name, keys)| (name, keys.into())));
    table.extend((!themes.is_empty()).then(|| ("themes".into(), themes.into())));
    download.output.add("scene", ".toml", table.to_string().into());
    Ok(())
}

impl Rewriter<'_> {
    fn lacks(&self, source: Option<&str>) -> bool {
        source.is_some_and(|name| !self.sources.contains_key(name))
    }

    fn scene(&mut self, table: &mut Table, folder: &Path, fetch: &dyn Fetch) -> Result<(), Error> {
        let (center, zoom) = self.opening;
        table.insert("center".into(), vec![center.lon, center.lat].into());
        table.insert("zoom".into(), zoom.into());
        if let Some(Toml::Table(sources)) = table.get_mut("source") {
            sources.retain(|name, _| self.sources.contains_key(name));
            for (name, keys) in
                sources.iter_mut().filter_map(|(name, it)| Some((name, it.as_table_mut()?)))
            {
                let (source, copied) = &self.sources[&**name];
                keys.retain(|key, _| {
                    !PLACE_KEYS.contains(&key) || source.is_geojson() && key.ends_with("zoom")
                });
                let kind = source.is_raster().then(|| "raster".to_owned());
                for (key, value) in
                    [("url", &copied.url), ("attribution", &copied.attribution), ("kind", &kind)]
                {
                    keys.extend(value.clone().map(|value| (key.into(), value.into())));
                }
            }
        }
        let has_elevation =
            self.sources.values().any(|(source, _)| source.kind == SourceKind::Elevation);
        table.retain(|key, _| key != "terrain" || has_elevation);
        let mut paths = Vec::new();
        for (key, value) in table.iter_mut() {
            match (&**key, value) {
                ("terrain", terrain) => paths.extend(terrain.get_mut("light_texture")),
                ("fonts", Toml::Array(fonts)) => {
                    let given = fonts.iter().filter_map(Toml::as_str);
                    let files = given.flat_map(|path| font_files(&folder.join(path)));
                    let copy = |path| {
                        self.download
                            .copy_file(&Address::from(path), Document::Other, fetch)
                            .map(Toml::from)
                    };
                    *fonts = files.map(copy).collect::<Result<_, _>>()?;
                }
                ("renderer", Toml::Array(renderers)) => {
                    renderers.retain(|it| !self.lacks(it.get("source").and_then(Toml::as_str)));
                    let materials = renderers
                        .iter_mut()
                        .filter_map(|it| it.get_mut("material")?.as_table_mut());
                    let files = materials
                        .flatten()
                        .filter(|(key, _)| ["texture", "shader"].contains(&key.as_str()));
                    paths.extend(files.map(|(_, path)| path));
                }
                _ => {}
            }
        }
        for path in paths {
            let file = folder.join(path.as_str().unwrap_or_default());
            *path = self.download.copy_file(&file.into(), Document::Other, fetch)?.into();
        }
        Ok(())
    }

    fn style(
        &mut self,
        mut style: Json,
        address: &Address,
        fetch: &dyn Fetch,
    ) -> Result<Json, Error> {
        keep_only(&mut style, |key| STYLE_KEYS.contains(&key));
        if self.lacks(style["terrain"]["source"].as_str()) {
            keep_only(&mut style, |key| key != "terrain");
        }
        let (center, zoom) = self.opening;
        (style["center"], style["zoom"]) = (json!([center.lon, center.lat]), zoom.into());
        keep_only(&mut style["sources"], |name| self.sources.contains_key(name));
        let sources = style["sources"].as_object_mut().into_iter().flatten();
        for (name, keys) in sources.filter(|(_, keys)| keys.is_object()) {
            let (source, copied) = &self.sources[&**name];
            style_source(keys, source, copied);
        }
        if let Some(layers) = style["layers"].as_array_mut() {
            let lacking = layers.iter().filter(|layer| self.lacks(layer["source"].as_str()));
            let lacking: Vec<_> = lacking.map(|layer| layer["id"].clone()).collect();
            layers.retain(|layer| {
                !lacking.contains(&layer["id"]) && !lacking.contains(&layer["ref"])
            });
            layers.iter_mut().for_each(|layer| keep_only(layer, |key| key != "metadata"));
        }
        let sheets = match style.get_mut("sprite") {
            Some(Json::Array(sheets)) => {
                sheets.iter_mut().filter_map(|it| it.get_mut("url")).collect()
            }
            other => Vec::from_iter(other),
        };
        for url in sheets {
            let Some(sheet) = url.as_str().filter(|url| !url.is_empty()) else { continue };
            let sheet = address.join(sheet).map_err(|error| SceneError::value("sprite", error))?;
            *url = self.download.copy_sprites(&sheet, self.has_read_sprites, fetch)?.into();
        }
        self.font_faces(&mut style, address, fetch).map(|()| style)
    }

    fn font_faces(
        &mut self,
        style: &mut Json,
        address: &Address,
        fetch: &dyn Fetch,
    ) -> Result<(), Error> {
        let mut layers = style["layers"].as_array().into_iter().flatten();
        let has_symbols = layers.any(|layer| layer["type"] == "symbol");
        keep_only(style, |key| has_symbols || key != "font-faces");
        let names = style.get_mut("font-faces").and_then(Json::as_object_mut).into_iter().flatten();
        let faces = names.flat_map(|(_, faces)| match faces {
            Json::Array(faces) => faces.as_mut_slice(),
            face => std::slice::from_mut(face),
        });
        for face in faces {
            keep_only(face, |key| ["url", "unicode-range"].contains(&key));
            let url = if face.is_object() { &mut face["url"] } else { face };
            let font = address.join(url.as_str().unwrap_or_default());
            let font = font.map_err(|error| SceneError::value("font-faces", error))?;
            *url = self.download.copy_file(&font, Document::Font, fetch)?.into();
        }
        Ok(())
    }
}

fn style_source(keys: &mut Json, source: &Source, copied: &Copied) {
    keep_only(keys, |key| {
        STYLE_SOURCE_KEYS.contains(&key) && (source.is_geojson() || key != "maxzoom")
    });
    let mut set = |key: &str, value: Json| keys[key] = value;
    match (&copied.url, &source.data) {
        (Some(url), _) => set(if source.is_geojson() { "data" } else { "url" }, url.clone().into()),
        (None, data) => {
            set("data", data.as_ref().and_then(|text| text.parse().ok()).unwrap_or_default())
        }
    }
    if let Some(attribution) = &copied.attribution {
        set("attribution", attribution.clone().into());
    }
    if source.kind == SourceKind::Vector {
        // A pitched view takes the distance from shallower levels than the region has.
        set("underzoom", Source::MAX_UNDERZOOM.into());
    }
    match copied.encoding {
        None | Some(Encoding::Mapbox) => {}
        Some(Encoding::Terrarium) => set("encoding", "terrarium".into()),
        Some(Encoding::Custom { factors, base_shift }) => {
            set("encoding", "custom".into());
            set("baseShift", base_shift.into());
            for (key, factor) in ["redFactor", "greenFactor", "blueFactor"].into_iter().zip(factors)
            {
                set(key, factor.into());
            }
        }
    }
}

fn keep_only(object: &mut Json, keeps: impl Fn(&str) -> bool) {
    if let Json::Object(members) = object {
        members.retain(|key, _| keeps(key));
    }
}
