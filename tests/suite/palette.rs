//! The presets in each schema, archives without a scene, and `hairpin check`.

use glam::IVec2;
use hairpin::geo::TileId;
use hairpin::source::mvt::GeometryKind::{Lines, Rings};
use hairpin::source::mvt_writer::LayerWriter;
use hairpin::stage::{DecodeStage, FilterStage, LayerChoice, Recipe};
use hairpin::{
    Camera, Color, Palette, Preset, Scene, SceneFile, Shape, Source, Style, Theme, Viewport,
};

use crate::command::hairpin;
use crate::support::data;
use crate::support::gpu::{Map, validated};
use crate::support::world::{Folder, HOME, filled_tile};

/// The presets that find anything in these tiles.
fn presets_found(tiles: impl IntoIterator<Item = Vec<u8>>) -> Vec<Preset> {
    let mut recipe = Recipe::default();
    let meshes: Vec<_> = Preset::ALL
        .iter()
        .map(|&preset| recipe.add(&Palette::default().renderer(preset, "s"), false, &[]).unwrap())
        .collect();
    let mut found = Vec::new();
    for bytes in tiles {
        let tile = DecodeStage::default().vector(&bytes, None, LayerChoice::All).unwrap();
        let batches = FilterStage::default().run(&tile, &recipe, TileId::new(0, 0, 0));
        found.extend(batches.iter().map(|batch| batch.mesh));
    }
    Preset::ALL
        .iter()
        .zip(meshes)
        .filter(|(_, mesh)| found.contains(mesh))
        .map(|(&preset, _)| preset)
        .collect()
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn the_presets_find_their_features_in_real_tiles_of_three_schemas() {
    use Preset::{Boundaries, Ice, PeakLabels, PoiLabels, RiverLabels, Rivers};
    let archive = |name| data::tiles(name).into_iter().map(|(_, bytes)| bytes).collect::<Vec<_>>();
    let shortbread = vec![std::fs::read(data::path("samples/shortbread-tile.pbf")).unwrap()];
    for (schema, tiles, absent) in [
        ("OpenMapTiles", archive("areas/chamonix.omt.pmtiles"), &[][..]),
        ("Protomaps", archive("areas/perth.protomaps.pmtiles"), &[]),
        ("Shortbread", shortbread, &[Ice, Boundaries, Rivers, PoiLabels, RiverLabels, PeakLabels]),
    ] {
        let found = presets_found(tiles);
        let missing: Vec<_> = Preset::ALL
            .iter()
            .filter(|preset| !found.contains(preset) && !absent.contains(preset))
            .collect();
        assert!(missing.is_empty(), "{schema} lacks {missing:?}");
    }
}

#[test]
fn the_presets_sort_made_up_features_of_mapbox_streets() {
    let (class, none) = (|class: &str| ("class", class.into()), ("structure", "none".into()));
    for (layer, kind, properties, expected) in [
        (
            "road",
            Lines,
            vec![class("primary"), none.clone()],
            &[Preset::MajorRoadCasings, Preset::MajorRoads][..],
        ),
        (
            "road",
            Lines,
            vec![class("street"), none],
            &[Preset::MinorRoadCasings, Preset::MinorRoads],
        ),
        ("road", Lines, vec![class("primary"), ("structure", "tunnel".into())], &[]),
        ("road", Rings, vec![class("street")], &[]),
        (
            "admin",
            Lines,
            vec![("admin_level", 1.0.into()), ("worldview", "all".into())],
            &[Preset::Boundaries],
        ),
        ("admin", Lines, vec![("admin_level", 2.0.into()), ("worldview", "all".into())], &[]),
        ("admin", Lines, vec![("admin_level", 0.0.into()), ("maritime", "true".into())], &[]),
        ("waterway", Lines, vec![class("river")], &[Preset::Rivers]),
        ("water", Rings, vec![], &[Preset::Water]),
        ("landuse", Rings, vec![class("park")], &[Preset::Parks]),
        ("landuse", Rings, vec![class("wood")], &[Preset::LandCover, Preset::Woods]),
        ("building", Rings, vec![("extrude", "true".into())], &[Preset::Buildings]),
    ] {
        let (mut writer, mut tile) = (LayerWriter::default(), Vec::new());
        writer.push_part(kind, &[IVec2::ZERO, IVec2::X * 9, IVec2::splat(9)]);
        writer.end_feature(kind, &properties);
        writer.finish(layer, 4096, &mut tile);
        assert_eq!(presets_found([tile]), expected, "{layer} {properties:?}");
    }
}

#[test]
fn a_key_overrides_its_preset_and_leaves_the_rest() {
    let text = "theme = 'night'\nsource.s.url = 'a.pmtiles'\n[[renderer]]\npreset = 'major-roads'\nsource = 's'\n\
                style = 'textured'\ncap = 'butt'\nmaterial.intensity = 0.5\n\
                [[renderer]]\npreset = 'buildings'\nsource = 's'\nkind = 'area'\nname = 'flat'\nfilter = ''";
    let scene = SceneFile::new(text, "")
        .with(["renderer.flat.material.color=red".parse().unwrap()])
        .scene()
        .unwrap();
    let mut expected =
        Palette { theme: Theme::Night, style: Style::Textured }.renderer(Preset::MajorRoads, "s");
    (expected.stroke_mut().unwrap().cap, expected.material.intensity) =
        (hairpin::Cap::Butt.into(), 0.5.into());
    assert!(scene.renderers[0] == expected && expected.material.texture.is_some());
    let flat = &scene.renderers[1];
    assert_eq!(
        (&flat.shape, &flat.filter, &flat.material.color),
        (&Shape::Area(Default::default()), &None, &Color::hex(0xff0000).into())
    );
}

#[test]
fn each_theme_and_style_draws_its_own_picture() {
    let camera = Camera {
        zoom: 16.0,
        pitch: 50.0,
        center: hairpin::LonLat::new(-30.057, 45.947),
        bearing: 0.0,
    };
    validated(|device| {
        let mut map = Map::new(device, Scene::new(), Viewport::new(400, 300));
        let palettes = [Theme::Day, Theme::Night]
            .map(|theme| [Style::Plain, Style::Textured].map(|style| Palette { theme, style }));
        let shots: Vec<_> = palettes
            .as_flattened()
            .iter()
            .map(|palette| map.shoot_scene(palette.scene(Source::vector("demo://streets")), camera))
            .collect();
        assert!(shots.windows(2).all(|pair| pair[0].differences(&pair[1], 3) > 2000));
    });
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn an_archive_alone_draws_a_map_of_its_data() {
    let folder = tempfile::tempdir().unwrap();
    for name in [
        "areas/perth.protomaps.pmtiles",
        "areas/paris-z14.omt.pmtiles",
        "samples/omt-world-z0-1.mbtiles",
    ] {
        let ran = hairpin(
            folder.path(),
            &format!("render {} -o map.png --size 640x480", data::path(name)),
        );
        // Which scripts have a font depends on the machine.
        let is_quiet = ran.stderr.lines().all(|line| line.contains("no font has"));
        assert!(ran.code == 0 && is_quiet, "{}", ran.stderr);
        let picture = image::open(folder.path().join("map.png")).unwrap().into_rgba8();
        let drawn = picture.pixels().filter(|pixel| pixel.0 != [0xf1, 0xee, 0xe6, 255]).count();
        assert!(drawn > 640 * 480 / 3, "{name}: {drawn}");
    }
}

#[test]
fn check_gives_line_and_column_and_the_layers_that_there_are() {
    let (folder, tiles) = (
        tempfile::tempdir().unwrap(),
        Folder::of([
            (HOME, [filled_tile("lake"), filled_tile("wood")].concat()),
            (TileId::new(0, 0, 0), Vec::new()),
        ]),
    );
    let check = |keys: &str| {
        let scene = format!(
            "source.s.url = '{}'\n[[renderer]]\nkind = 'area'\nsource = 's'\n{keys}",
            tiles.url()
        );
        std::fs::write(folder.path().join("a.toml"), scene).unwrap();
        let ran = hairpin(folder.path(), "check a.toml");
        (ran.code, ran.stdout + &ran.stderr)
    };
    assert_eq!(check("layer = 'lake'"), (0, "a.toml: no problems\n".into()));
    for (keys, expected) in [
        ("layer = 'lake'\n  fliter = 'a == 1'", "error: a.toml:6:3: unknown field `fliter`"),
        (
            "layer = 'lake'\nfilter = 'a == 1 & b == 2'",
            "error: a.toml:6:18: expected `&&`, `||` or the end in the filter, not `&`\n  6 | filter = 'a == 1 & b == 2'\n",
        ),
        (
            "layer = 'lakes'",
            "error: a.toml:5:9: source `s` has no layer `lakes`; it has lake, wood\n",
        ),
        ("layer = 'lake'\nmaterial.texture = 'no.png'", "error: a.toml:6:20: cannot read no.png"),
        (
            "layer = 'lake'\n[source.other]\nurl = 'no.pmtiles'",
            "error: a.toml:7:7: no.pmtiles: No such file",
        ),
    ] {
        let (code, output) = check(keys);
        assert!(code == 1 && output.starts_with(expected), "{output}");
    }
}
