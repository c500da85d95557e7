//! The rules that a scene must keep, however it was made.

use super::{
    Blend, Building, Conventions, Encoding, Height, Hillshade, Length, Material, Property,
    Renderer, RouteStyle, Scene, SceneError, Shape, Source, SourceKind, Stroke, Terrain, Uniforms,
    Width,
};
use crate::geo::{Camera, TileId};

/// Each takes a range of the depth buffer, of which there are this many.
pub(super) const MAX_RENDERERS: usize = 4000;

/// Checks the values under one dotted key.
struct Rules(String);

type Checked = Result<(), SceneError>;

impl Rules {
    fn require(&self, holds: bool, key: &str, message: &str) -> Checked {
        if holds { Ok(()) } else { Err(SceneError::value(format!("{}{key}", self.0), message)) }
    }

    fn within(&self, key: &str, value: impl Into<f64>, [min, max]: [f64; 2]) -> Checked {
        let name = key.rsplit('.').next().unwrap_or(key);
        self.require(
            (min..=max).contains(&value.into()),
            key,
            &format!("{name} must be from {min} to {max}"),
        )
    }

    fn positive(&self, key: &str, length: Option<Length>) -> Checked {
        let holds = length.is_none_or(|length| (1e-6..1e12).contains(&length.number()));
        self.require(holds, key, "the length must be above zero")
    }

    fn fog(&self, draw_distance: Option<Length>, fog_depth: Option<Length>) -> Checked {
        self.positive("draw_distance", draw_distance)?;
        self.positive("fog_depth", fog_depth.filter(|depth| depth.number() != 0.0))
    }

    fn uniforms(&self, key: &str, uniforms: &Uniforms) -> Checked {
        uniforms.iter().try_for_each(|(name, value)| {
            let holds =
                (1..=4).contains(&value.0.len()) && value.0.iter().all(|number| number.is_finite());
            self.require(holds, &format!("{key}.{name}"), "a uniform is one to four finite numbers")
        })
    }

    fn source(&self, source: &Source) -> Checked {
        let has_tiles = [!source.tiles.is_empty(), source.provider.is_some()];
        let places = [[source.url.is_some(), source.data.is_some()], has_tiles];
        let has_one = places.into_iter().flatten().filter(|&is_set| is_set).count() == 1;
        self.require(has_one, "url", "a source needs one of `url`, `tiles` and GeoJSON `data`")?;
        let fits =
            if source.is_geojson() { has_tiles == [false; 2] } else { source.data.is_none() };
        self.require(fits, "kind", "GeoJSON has no `tiles`, and only GeoJSON has `data`")?;
        self.require(
            (source.kind == SourceKind::Elevation) == source.encoding.is_some(),
            "encoding",
            "elevation needs an `encoding`, and no other kind of source has one",
        )?;
        if let Some(Encoding::Custom { factors, base_shift }) = source.encoding {
            let is_finite = factors.into_iter().chain([base_shift]).all(f64::is_finite);
            self.require(is_finite, "encoding", "an encoding's numbers must be finite")?;
        }
        let is_box =
            |[west, south, east, north]: [f64; 4]| south <= north && (west + east).is_finite();
        self.require(
            source.bounds.is_none_or(is_box),
            "bounds",
            "expected [west, south, east, north]",
        )?;
        self.within("tile_size", source.tile_size, [16.0, 4096.0])?;
        self.within("underzoom", source.underzoom, [0.0, Source::MAX_UNDERZOOM.into()])?;
        for (name, value) in source.headers.exposed() {
            let is_plain = name.bytes().all(|byte| byte.is_ascii_graphic() && byte != b':')
                && !value.contains(char::is_control);
            self.require(is_plain, "headers", "a header has a character that HTTP forbids")?;
        }
        let (min, max) =
            (source.min_zoom.unwrap_or(0), source.max_zoom.unwrap_or(TileId::MAX_ZOOM));
        self.within("max_zoom", max, [0.0, TileId::MAX_ZOOM.into()])?;
        self.require(min <= max, "min_zoom", "min_zoom must not be above max_zoom")
    }

    fn terrain(&self, terrain: &Terrain, source: &Source) -> Checked {
        let needs =
            "the terrain's source needs `encoding = \"terrarium\"` or `encoding = \"mapbox\"`";
        self.require(source.encoding.is_some(), "source", needs)?;
        self.within("altitude_scale", terrain.altitude_scale, [0.0, Terrain::MAX_ALTITUDE_SCALE])?;
        let angles = || terrain.slope_bands.iter().map(|band| band.0);
        let holds = angles().is_sorted_by(|a, b| a < b)
            && angles().all(|angle| (0.0..90.0).contains(&angle));
        self.require(holds, "slope_bands", "the angles must rise, from 0 to below 90 degrees")
    }

    /// Expressions are held to their range as they are evaluated.
    fn constant_within(&self, key: &str, property: &Property<f32>, range: [f64; 2]) -> Checked {
        property.constant().map_or(Ok(()), |&value| self.within(key, value, range))
    }

    fn fit(&self, renderer: &Renderer, source: &Source) -> Checked {
        let (fits, needs) = match renderer.shape {
            Shape::Raster(_) => {
                (source.is_raster(), "a raster renderer needs a source of `kind = \"raster\"`")
            }
            Shape::Hillshade(_) => {
                (source.encoding.is_some(), "a hillshade needs a source with an `encoding`")
            }
            _ if source.is_raster() => {
                (false, "this source holds pictures: only a raster renderer can draw it")
            }
            _ => {
                let has_layer = source.is_geojson() || !renderer.layers.is_empty();
                self.require(has_layer, "layer", "the renderer needs a `layer`")?;
                let reads_contours = renderer.layers == [super::CONTOUR_LAYER]
                    && matches!(renderer.shape, Shape::Stroke(_) | Shape::Label(_));
                (
                    source.encoding.is_none() || reads_contours,
                    "this source has an `encoding`, so it is elevation: only strokes and labels can draw its layer `contours`",
                )
            }
        };
        self.require(fits, "source", needs)
    }

    /// Styled renderers have shaders of their own, which lack some things.
    fn styled(&self, renderer: &Renderer) -> Checked {
        let material = &renderer.material;
        let (is_static, has_keys, may_be_lit) = match &renderer.shape {
            Shape::Stroke(stroke) => (!stroke.dynamic_width, false, false),
            Shape::Building(Building { height, base, .. }) => (
                false,
                [height, base].iter().any(|height| matches!(height, Height::Keys(..))),
                true,
            ),
            _ => (false, false, false),
        };
        let conflicts = [
            ("material.texture", material.texture.is_some()),
            ("material.shader", material.shader.is_some()),
            ("material.blend", material.blend != Blend::Automatic),
            ("material.lit", material.glints() || (material.lit && !may_be_lit)),
            ("dynamic_width", is_static),
            ("height", has_keys),
        ];
        let message = "this cannot be combined with labels, circles, pictures, sprites, paint by feature or a style's strokes";
        conflicts.into_iter().try_for_each(|(key, is_set)| self.require(!is_set, key, message))
    }

    fn renderer(&self, renderer: &Renderer) -> Checked {
        self.require(
            renderer.min_zoom < renderer.max_zoom,
            "min_zoom",
            "min_zoom must be below max_zoom",
        )?;
        self.fog(renderer.draw_distance, renderer.fog_depth)?;
        if renderer.is_styled() {
            self.styled(renderer)?;
        }
        let material = &renderer.material;
        // A style's numbers are held to their ranges as they are drawn, as MapLibre holds them.
        let is_strict = renderer.conventions == Conventions::Hairpin;
        match &renderer.shape {
            Shape::Stroke(stroke) if is_strict => self.stroke(stroke, material)?,
            Shape::Building(building) => {
                for (key, height) in [("height", &building.height), ("base", &building.base)] {
                    if let Height::Keys(_, fallback_m) = height {
                        self.within(key, *fallback_m, [0.0, Building::TALLEST_M.into()])?;
                    }
                }
            }
            Shape::Circle(circle) if is_strict => {
                self.constant_within("radius", &circle.radius, [0.0, 1e4])?
            }
            Shape::Label(label) if is_strict => {
                self.require(
                    label.text.is_some() || label.icon.is_some(),
                    "text",
                    "a label needs a `text` or an `icon`",
                )?;
                let offset = label.text.as_ref().map_or([0.0; 2], |text| text.offset.at(0.0));
                let is_near = offset.iter().all(|ems| ems.abs() <= 1e3);
                self.require(is_near, "offset", "an offset is two numbers from -1000 to 1000")?;
                self.constant_within("size", &label.text_ink.size, [1.0, 255.0])?;
                self.constant_within("halo_width", &label.text_ink.halo_width, [0.0, 64.0])?;
                self.constant_within("spacing", &label.spacing, [1.0, 1e5])?;
            }
            Shape::Hillshade(hillshade) => {
                let fits = (1..=Hillshade::MAX_LIGHTS).contains(&hillshade.lights.len());
                self.require(fits, "lights", "a hillshade has from one to four lights")?;
            }
            _ => {}
        }
        if is_strict {
            self.constant_within("material.intensity", &material.intensity, [0.0, 1.0])?;
        }
        self.positive("material.texture_size", material.texture_size)?;
        self.within("material.ambient", material.ambient, [0.0, 10.0])?;
        self.within("material.diffuse", material.diffuse, [0.0, 10.0])?;
        self.within("material.specular", material.specular, [0.0, 10.0])?;
        self.within("material.shininess", material.shininess, [1.0, 1000.0])?;
        self.uniforms("material.uniforms", &material.uniforms)
    }

    fn width(&self, key: &str, width: &Width) -> Checked {
        let stops = match width {
            Width::Constant(length) => &[(0.0, *length)][..],
            Width::ByZoom(stops) => stops,
            Width::Expression(_) => &[(0.0, Length::Pixels(0.0))],
        };
        let rising =
            stops.iter().all(|stop| stop.0.is_finite()) && stops.is_sorted_by(|a, b| a.0 < b.0);
        self.require(!stops.is_empty(), key, "a list of widths needs at least one [zoom, length]")?;
        self.require(rising, key, "the zooms must rise from each stop to the next")?;
        let is_sized = stops.iter().all(|stop| (0.0..1e12).contains(&stop.1.number()));
        self.require(is_sized, key, "a width must be zero or more")
    }

    fn dash(&self, dash: &[f32]) -> Checked {
        let is_paired = dash.len() <= Stroke::MAX_DASH_LENGTHS && dash.len().is_multiple_of(2);
        let is_sized = dash.iter().all(|length| (0.01..1e6).contains(length));
        self.require(
            is_paired && is_sized,
            "dash",
            "give 2, 4, 6 or 8 lengths above zero: dash, gap, and so on",
        )
    }

    fn route(&self, route: &RouteStyle) -> Checked {
        self.width("width", &route.width)?;
        self.width("casing_width", &route.casing_width)?;
        self.dash(&route.dash)?;
        self.within("arrow_min_zoom", route.arrow_min_zoom, [0.0, TileId::MAX_ZOOM.into()])?;
        self.within("hidden_opacity", route.hidden_opacity, [0.0, 1.0])
    }

    fn stroke(&self, stroke: &Stroke, material: &Material) -> Checked {
        self.width("width", &stroke.width)?;
        self.constant_within("miter_limit", &stroke.miter_limit, [1.0, 7.0])?;
        self.dash(stroke.dash.constant().map_or(&[], Vec::as_slice))?;
        let has_body = material
            .texture
            .as_ref()
            .is_none_or(|texture| texture.size_px()[0] > texture.size_px()[1]);
        let caps = "a stroke's texture must be wider than it is high: each end is a cap, half its height long";
        self.require(has_body, "material.texture", caps)
    }
}

impl Scene {
    /// Checks ranges, and that every name refers to a source of the right kind.
    pub fn validate(&self) -> Result<(), SceneError> {
        self.camera.or(Camera::default()).validate().map_err(|error| {
            let is_center = matches!(error.key, "longitude" | "latitude");
            SceneError::value(if is_center { "center" } else { error.key }, error)
        })?;
        let top = Rules(String::new());
        top.fog(self.draw_distance, self.fog_depth)?;
        top.positive(
            "sky.horizon_distance",
            self.sky.as_ref().and_then(|sky| sky.horizon_distance),
        )?;
        top.within("light.azimuth", self.light.azimuth, [-360.0, 360.0])?;
        top.within("light.elevation", self.light.elevation, [-90.0, 90.0])?;
        top.uniforms("uniforms", &self.uniforms)?;
        Rules("route.".into()).route(&self.route)?;
        top.width("puck.size", &self.puck.size)?;
        top.require(
            self.renderers.len() <= MAX_RENDERERS,
            "renderer",
            "a scene may have 4000 renderers",
        )?;
        for (name, source) in &self.sources {
            Rules(format!("source.{name}.")).source(source)?;
        }
        if let Some(terrain) = &self.terrain {
            let rules = Rules("terrain.".into());
            rules.terrain(terrain, self.named_source(&terrain.source, &rules)?)?;
        }
        for (key, renderer) in self.keyed_renderers() {
            let rules = Rules(key + ".");
            if renderer.shape != Shape::Background {
                rules.fit(renderer, self.named_source(&renderer.source, &rules)?)?;
            }
            rules.renderer(renderer)?;
        }
        Ok(())
    }

    /// Each renderer with its dotted key. A style's layers go by name, so that a scene file's own
    /// renderers count from 0 whatever its base holds.
    pub(crate) fn keyed_renderers(&self) -> impl Iterator<Item = (String, &Renderer)> {
        let mut numbers = 0..;
        self.renderers.iter().map(move |renderer| match (renderer.conventions, &renderer.name) {
            (Conventions::MapLibre, Some(name)) => (format!("layer.{name}"), renderer),
            _ => (format!("renderer.{}", numbers.next().unwrap_or_default()), renderer),
        })
    }

    fn named_source(&self, name: &str, rules: &Rules) -> Result<&Source, SceneError> {
        self.sources.get(name).ok_or_else(|| {
            let names: Vec<_> = self.sources.keys().map(|name| format!("`{name}`")).collect();
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            let message = format!("there is no source `{name}`; the scene has {names}");
            SceneError::value(format!("{}source", rules.0), message)
        })
    }
}
