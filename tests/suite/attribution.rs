//! The credits of a scene's data.

use hairpin::geo::Bounds;
use hairpin::source::write::{Description, as_archived, write_archive};
use hairpin::{Archive, Engine, Renderer, Scene, Source, Viewport};
use serde_json::json;

use crate::support::world::{Folder, HOME, above, filled_tile};

fn credits(scene: Scene) -> Vec<String> {
    let mut engine = Engine::new(scene, Default::default()).unwrap();
    engine.opening_camera(Viewport::new(64, 64)).unwrap();
    engine.attribution()
}

fn drawing(sources: impl IntoIterator<Item = Source>) -> Scene {
    sources.into_iter().enumerate().fold(Scene::new(), |scene, (index, source)| {
        scene.source(index.to_string(), source).renderer(Renderer::area(index.to_string(), "lake"))
    })
}

#[test]
fn archives_tilejson_and_styles_give_their_credit_as_plain_text_unless_the_scene_has_its_own() {
    const HTML: &str = "<a href=\"https://a.example\">&copy; Ann</a>";
    let (folder, tiles) = (tempfile::tempdir().unwrap(), Folder::of([(HOME, filled_tile("lake"))]));
    let path = |name| folder.path().join(name).display().to_string();
    let description = Description {
        is_vector: true,
        levels: [HOME.z; 2],
        bounds: Bounds::from_degrees([6.0, 45.0, 7.0, 46.0]).unwrap(),
        center: (above(HOME).center, HOME.z),
        metadata: [("attribution".into(), HTML.into())].into_iter().collect(),
    };
    for (archive, name) in [(Archive::PmTiles, "a.pmtiles"), (Archive::MbTiles, "a.mbtiles")] {
        let tile = (HOME, as_archived(filled_tile("lake"), None, true).unwrap());
        write_archive(archive, path(name).as_ref(), &description, [Ok(tile)].into_iter()).unwrap();
    }
    let tilejson = json!({"type": "vector", "tiles": [tiles.url()], "attribution": HTML});
    std::fs::write(path("a.json"), tilejson.to_string()).unwrap();
    for name in ["a.pmtiles", "a.mbtiles", "a.json"] {
        assert_eq!(credits(drawing([Source::vector(path(name))])), ["© Ann"], "{name}");
        assert_eq!(credits(drawing([Source::vector(path(name)).attribution("Bo")])), ["Bo"]);
    }
    let layer = json!({"id": "lake", "type": "fill", "source": "a", "source-layer": "lake"});
    let style = json!({"version": 8, "sources": {"a": tilejson}, "layers": [layer]});
    std::fs::write(path("style.json"), style.to_string()).unwrap();
    assert_eq!(credits(Scene::load(path("style.json")).unwrap()), ["© Ann"]);
}

#[test]
fn each_credit_comes_once_and_only_for_sources_in_use() {
    let tiles = Folder::of([(HOME, filled_tile("lake"))]);
    let by = |credit| Source::vector(tiles.url()).attribution(credit);
    let scene = drawing(["© Ann", "© Cy", "© Bo © Ann", "© Bo", ""].map(by));
    assert_eq!(credits(scene.source("unused", by("© Di"))), ["© Cy", "© Bo © Ann"]);
}
