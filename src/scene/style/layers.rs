//! Reads what all layers have in common, and checks that each fits its source.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json};

use super::node::{Node, Read};
use super::paint::{self, TYPES};
use super::section::{Section, in_expression, refuse_slips};
use crate::scene::spelling::{hint, nearly};
use crate::scene::{
    BuildingLight, Color, Conventions, Filter, Material, Renderer, Rules, Shape, Source, SourceKind,
};

/// Types of layer that MapLibre or its kin have, and that are not drawn.
const OTHER_TYPES: [&str; 4] = ["heatmap", "color-relief", "custom", "sky"];

const KEYS: [&str; 9] =
    ["id", "type", "source", "source-layer", "minzoom", "maxzoom", "filter", "layout", "paint"];

/// What the layers of one style share.
pub(super) struct Layers<'a> {
    /// `None` for a source of a type that is not supported.
    pub(super) sources: &'a BTreeMap<String, Option<Source>>,
    pub(super) state: &'a Map<String, Json>,
    pub(super) light: BuildingLight,
}

impl Layers<'_> {
    /// One renderer for each range of zooms over which the layer's keywords hold, and the
    /// properties that were not understood. All but the paint and the name come from `parent`.
    pub(super) fn read(
        &self,
        layer: &Node<'_>,
        parent: &Node<'_>,
    ) -> Read<(Vec<Renderer>, Vec<String>)> {
        refuse_slips(layer, &KEYS)?;
        let kind: String = parent.need("type")?;
        let Some((_, read_shape)) = TYPES.iter().find(|(name, _)| *name == kind) else {
            let meant = nearly(&kind, TYPES.iter().map(|(name, _)| *name).chain(OTHER_TYPES));
            return Err(match meant.filter(|&meant| meant != kind) {
                Some(meant) => parent
                    .key("type")
                    .mistake(format!("there is no type `{kind}`; did you mean `{meant}`?")),
                None => {
                    parent.key("type").unsupported(format!("{kind:.40} layers are not supported"))
                }
            });
        };
        let common = self.common(layer, parent, &kind)?;
        let (mut renderers, mut unknown, mut from_zoom) = (Vec::new(), Vec::new(), common.min_zoom);
        // A layer that is never shown is read all the same, for its mistakes.
        while renderers.is_empty() || from_zoom < common.max_zoom {
            let mut read = paint::Layer {
                paint: Section::new(layer.key("paint"), self.state, from_zoom),
                layout: Section::new(parent.key("layout"), self.state, from_zoom),
                light: &self.light,
                renderer: common.clone(),
            };
            let shape = read_shape(&mut read)?;
            let visibility: Visibility = read.layout.keyword("visibility", "visible")?;
            read.paint.refuse_those_of(&read.layout, "layout")?;
            read.layout.refuse_those_of(&read.paint, "paint")?;
            unknown = [read.paint.unknown()?, read.layout.unknown()?].concat();
            let max_zoom = common.max_zoom.min(read.paint.until_zoom).min(read.layout.until_zoom);
            let visible = matches!(visibility, Visibility::Visible);
            renderers.push(Renderer {
                shape,
                visible,
                min_zoom: from_zoom,
                max_zoom,
                ..read.renderer
            });
            from_zoom = max_zoom;
        }
        if common.min_zoom >= common.max_zoom {
            let id = common.name.unwrap_or_default();
            tracing::warn!("layer `{id}` is never shown: its minzoom is not below its maxzoom");
            renderers.clear();
        }
        Ok((renderers, unknown))
    }

    fn common(&self, layer: &Node<'_>, parent: &Node<'_>, kind: &str) -> Read<Renderer> {
        let mut renderer = Renderer {
            name: Some(layer.need("id")?),
            min_zoom: parent.key("minzoom").get::<f64>()?.unwrap_or(0.0).max(0.0),
            max_zoom: parent.key("maxzoom").get()?.unwrap_or(f64::INFINITY),
            conventions: Conventions::MapLibre,
            material: Material::new(Color::hex(0xffffff)),
            ..Renderer::new(String::new(), Vec::new(), Shape::Background)
        };
        if kind == "background" {
            return Ok(renderer);
        }
        renderer.source = parent.need("source")?;
        let (name, at) = (&renderer.source, parent.key("source"));
        let source = match self.sources.get(name) {
            Some(Some(source)) => source,
            Some(None) => {
                return Err(at.unsupported(format!(
                    "its source `{name}` is of a type that is not supported"
                )));
            }
            None => {
                let hint = hint(name, self.sources.keys().map(String::as_str));
                return Err(at.mistake(format!("there is no source `{name}`{hint}")));
            }
        };
        let (fits, needed) = match kind {
            "raster" => (source.kind == SourceKind::Raster, "raster"),
            "hillshade" => (source.kind == SourceKind::Elevation, "raster-dem"),
            _ => (source.kind == SourceKind::Vector || source.is_geojson(), "vector or geojson"),
        };
        if !fits {
            return Err(at.mistake(format!("a {kind} layer needs a {needed} source")));
        }
        if source.kind == SourceKind::Vector {
            renderer.layers.push(parent.need("source-layer")?);
        }
        let (filter, rules) =
            (parent.key("filter"), Rules { state: Some(self.state), ..Rules::default() });
        if filter.is_given() {
            renderer.filter = Some(
                Filter::from_json(filter.json, &rules)
                    .map_err(|error| in_expression(&filter, &error))?,
            );
        }
        Ok(renderer)
    }
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum Visibility {
    Visible,
    None,
}
