//! What `tools/fuzz` does with an input. Each target uses what its reader accepts, since a reader
//! that lets too much through fails only later.

use std::sync::{Arc, LazyLock};

use hairpin::scene::Input;
use hairpin::scene::expression::{Expression, Type};
use hairpin::stage::{
    AreaVertex, ClipStage, DecodeStage, Decoded, FilterStage, LayerChoice, Lettering, Recipe,
    TessellateStage,
};
use hairpin::text::Fonts;
use hairpin::{
    Address, Building, Document, Fetch, Filter, FontSources, Length, Renderer, Route, Rules, Scene,
    SceneError, SceneFile, Stroke, TileId,
};

type Target = (&'static str, fn(&[u8]));

pub const ALL: [Target; 4] =
    [("tile", tile), ("filter", filter), ("polyline", polyline), ("style", style)];

/// Its layer `a` has features of every kind, with values of every type.
const TILE: &[u8] = include_bytes!("../../fuzz/tile/seed.mvt");
/// It has a layer of every type that reads them.
const STYLE: &str = include_str!("../../fuzz/style/seed.json");
const ID: TileId = TileId::new(14, 8192, 8191);

#[derive(Debug)]
struct NoDocuments;

impl Fetch for NoDocuments {
    fn read(&self, _: &Address, _: Document) -> Result<Vec<u8>, SceneError> {
        Ok(b"{}".into())
    }
}

fn read_style(text: &str) -> Result<Scene, SceneError> {
    SceneFile::new_with(text, "style.json", Arc::new(NoDocuments)).scene()
}

fn recipe(scene: &Scene) -> Recipe {
    static FONTS: LazyLock<Arc<Fonts>> = LazyLock::new(|| {
        let mut sources = FontSources::default();
        sources.system = false;
        Fonts::new(&sources)
    });
    let lettering = Some(Lettering::new(FONTS.clone(), scene.sprites.clone(), None));
    let mut recipe = Recipe { lettering, ..Recipe::default() };
    scene.renderers.iter().for_each(|renderer| _ = recipe.add(renderer, false, &[]));
    recipe
}

/// Runs all four stages, and checks that no index points past the vertices.
fn tessellate(bytes: &[u8], recipe: &Recipe) {
    let choice = LayerChoice::For(recipe, ID, Default::default());
    let Ok(tile) = DecodeStage::default().vector(bytes, None, choice) else { return };
    let mut batches = FilterStage::default().run(&tile, recipe, ID);
    ClipStage::default().run(&tile, &mut batches, recipe, ID.z);
    let made = TessellateStage::default().run(&tile, &batches, recipe, ID);
    let indices = made.buffer.as_chunks().0;
    for chunk in made.meshes.iter().flat_map(|mesh| &mesh.chunks) {
        for at in chunk.triangles.clone().chain(chunk.edges.clone()) {
            let count = usize::from(u16::from_ne_bytes(indices[at as usize])) + 1;
            // No kind of vertex is smaller than an area's.
            let end = chunk.vertices_at as usize + count * size_of::<AreaVertex>();
            assert!(end <= 2 * chunk.triangles.start as usize);
        }
    }
}

fn tile(bytes: &[u8]) {
    static RECIPE: LazyLock<Recipe> = LazyLock::new(|| {
        let (mut scene, stroke) = (read_style(STYLE).unwrap(), Stroke::new(Length::Metres(12.0)));
        scene.renderers.extend([
            Renderer::area("s", "a").clip(true),
            Renderer::stroke("s", "a", stroke.clone()).clip(false),
            Renderer::stroke("s", "a", stroke.dynamic_width(false)),
            Renderer::building("s", "a", Building::default()),
        ]);
        recipe(&scene)
    });
    _ = DecodeStage::default().vector(bytes, None, LayerChoice::All);
    tessellate(bytes, &RECIPE);
}

/// Hairpin's filters, MapLibre's, and expressions of any type.
fn filter(bytes: &[u8]) {
    static DECODED: LazyLock<Decoded> =
        LazyLock::new(|| DecodeStage::default().vector(TILE, None, LayerChoice::All).unwrap());
    let (text, layer) = (String::from_utf8_lossy(bytes), &DECODED.layers[0]);
    let (json, rules) = (serde_json::from_str(&text).unwrap_or_default(), Rules::default());
    let filters = [text.parse().ok(), Filter::from_json(&json, &rules).ok()];
    let expression = Expression::parse(&json, Type::Value, &rules);
    for index in 0..layer.ids.len() as u32 {
        let feature = layer.feature(index, ID);
        let input = Input { zoom: 14.5, feature: Some(&feature), ..Input::default() };
        filters.iter().flatten().for_each(|filter| _ = filter.passes(&input));
        expression.iter().for_each(|expression| _ = expression.evaluate(&input));
    }
}

fn polyline(bytes: &[u8]) {
    for precision in [5, 6] {
        let Ok(route) = Route::from_polyline(&String::from_utf8_lossy(bytes), precision) else {
            continue;
        };
        let track = route.track();
        assert!(track.length_m().is_finite() && track.distances_m().is_sorted());
        for share in [0.0, 0.3, 1.0] {
            let (place, heading) = track.at(share * track.length_m());
            assert!(place.lon.is_finite() && place.lat.abs() <= 90.0 && heading.is_finite());
        }
    }
}

fn style(bytes: &[u8]) {
    match read_style(&String::from_utf8_lossy(bytes)) {
        Ok(scene) => tessellate(TILE, &recipe(&scene)),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}
