//! Files as people save them give the same picture as clean ones.

use std::fs;
use std::process::Command;

use hairpin::{Color, Renderer, Source};
use serde_json::json;

use crate::command::{hairpin, run};
use crate::support::gpu::{RED, shoot};
use crate::support::style::{draw, square, style};
use crate::support::world::{HOME, ONE_TILE, above, filled_tile, scene_of};

/// A scene that reads a file of each kind of text.
fn files() -> [(&'static str, String); 9] {
    let style = json!({
        "version": 8, "center": [6.86, 45.945], "zoom": 14, "sprite": "mes icônes",
        "sources": { "tiles": { "type": "vector", "url": "tuiles à moi.json" } },
        "layers": [{
            "id": "lac", "type": "fill", "source": "tiles", "source-layer": "lac",
            "paint": { "fill-pattern": "écume" },
        }],
    });
    let line = json!({ "type": "LineString", "coordinates": [[6.85, 45.945], [6.87, 45.945]] });
    let scene = "base = 'le style.json'\nsource.a.url = 'été.geojson'\n\n[[renderer]]\n\
                 kind = 'stroke'\nsource = 'a'\nwidth = '9px'\nfilter = '''\nname == \"Goûter\"\n'''\n\
                 material = { color = 'lime', shader = 'ça.wgsl' }\n";
    let gpx = "<gpx>\n<rte>\n<rtept lon='6.86' lat='45.94'/>\n<rtept lon='6.86' lat='45.95'/>\n</rte></gpx>";
    let feature =
        json!({ "type": "Feature", "properties": { "name": "Goûter" }, "geometry": line });
    let tilejson = json!({ "tiles": ["à {z} {x} {y}.mvt"], "minzoom": 14, "maxzoom": 14 });
    let index = json!({ "écume": { "x": 0, "y": 0, "width": 4, "height": 4 } });
    [
        ("ma scène.toml", scene.into()),
        ("le style.json", format!("{style:#}")),
        ("tuiles à moi.json", format!("{tilejson:#}")),
        ("mes icônes.json", format!("{index:#}")),
        ("été.geojson", format!("{feature:#}")),
        ("ça.wgsl", SHADER.into()),
        ("là-bas.gpx", gpx.into()),
        ("l'écran.toml", "# Écran\nworkers = 1\n".into()),
        ("caméras.json", "[\n{}\n]".into()),
    ]
}

const SHADER: &str = "fn material(surface: Surface) -> vec4f {\nreturn surface.color;\n}\n";

#[test]
fn byte_order_marks_line_ends_spaces_and_accents_change_nothing() {
    let from_windows = |text: &str| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    type Save<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let saves: [Save<'_>; 3] = [&|text| text.into(), &|text| from_windows(text).into(), &|text| {
        from_windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect()
    }];
    let [clean, others @ ..] = saves.map(|save| {
        let folder = tempfile::Builder::new().prefix("Mes cartes é ").tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        files().iter().for_each(|(name, text)| fs::write(at(name), save(text)).unwrap());
        fs::write(at("à 14 8504 5832.mvt"), filled_tile("lac")).unwrap();
        image::RgbaImage::from_pixel(4, 4, RED.into()).save(at("mes icônes.png")).unwrap();
        for command in [["render", "-o", "carte é.png"], ["bench", "--path", "caméras.json"]] {
            let mut hairpin = Command::new(env!("CARGO_BIN_EXE_hairpin"));
            hairpin.args(command).arg(at("ma scène.toml")).args(["--size", "48x48"]);
            hairpin.args(["--route", "là-bas.gpx", "--profile", "l'écran.toml"]);
            let ran = run(&mut hairpin, folder.path());
            assert_eq!((ran.code, &*ran.stderr), (0, ""));
        }
        image::open(at("carte é.png")).unwrap().into_rgba8()
    });
    let seen = [(4, 4), (4, 24), (24, 4)].map(|at| clean[at].0);
    assert_eq!(seen, [RED, [0, 255, 0, 255], [0x1a, 0x73, 0xe8, 255]]);
    assert!(others.iter().all(|other| *other == clean));
}

#[test]
fn mbtiles_open_on_their_data_however_thin_their_metadata() {
    let table = "CREATE TABLE metadata (name, value);";
    for metadata in [
        String::new(),
        table.into(),
        format!(
            "{table} INSERT INTO metadata VALUES ('bounds', ''), ('json', '{{'), ('minzoom', 3)"
        ),
        format!("{table} INSERT INTO metadata VALUES ('center', '6.86,45.945'), ('format', NULL)"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let archive = rusqlite::Connection::open(folder.path().join("lac.mbtiles")).unwrap();
        let tiles = "CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data);";
        archive.execute_batch(&format!("{tiles} {metadata}")).unwrap();
        let row = (HOME.z, HOME.x, HOME.flipped().y, filled_tile("lac"));
        archive.execute("INSERT INTO tiles VALUES (?1, ?2, ?3, ?4)", row).unwrap();
        let scene = "source.a.url = 'lac.mbtiles'\n\
                     renderer = [{ kind = 'area', source = 'a', layer = 'lac', material.color = 'red' }]";
        fs::write(folder.path().join("a.toml"), scene).unwrap();
        let ran = hairpin(folder.path(), "render a.toml --size 16x16 -o map.png");
        assert_eq!((ran.code, &*ran.stderr), (0, ""), "{metadata}");
        let picture = image::open(folder.path().join("map.png")).unwrap().into_rgba8();
        assert_eq!(picture[(8, 8)].0, RED, "{metadata}");
    }
}

#[test]
fn a_broken_geojson_feature_costs_only_itself_and_one_warning() {
    let lake = square([100.0; 2], 200.0, json!({}));
    let far = json!({ "type": "Point", "coordinates": [765_000, 5_768_000] });
    let pond = &square([0.0; 2], 50.0, json!({}))["geometry"];
    let features = [
        json!({ "type": "Polygon", "coordinates": "none" }),
        json!({ "type": "GeometryCollection", "geometries": [pond, far] }),
    ];
    let [first, second] = features.map(|it| json!({ "type": "Feature", "geometry": it }));
    let text = format!(
        "{{\"type\": \"FeatureCollection\", \"features\": [\n{first},\n{second},\n{lake}]}}"
    );
    let red = Renderer::area("tiles", "").color(Color::hex(0xff0000));
    let shot = shoot(scene_of(Source::geojson(&text), red), ONE_TILE, above(HOME));
    assert_eq!(shot.count(RED), 200 * 200);

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.geojson"), text).unwrap();
    fs::write(folder.path().join("a.toml"), "source.a.url = 'a.geojson'").unwrap();
    let ran = hairpin(folder.path(), "check a.toml");
    let warning = "a.geojson: broken features are skipped (2); line 2, feature 1: ";
    assert!(ran.stderr.lines().count() == 1 && ran.stderr.contains(warning), "{}", ran.stderr);
}

#[test]
fn a_style_s_geojson_may_be_left_for_an_application_to_fill() {
    let fill = json!({ "id": "lake", "type": "fill", "paint": { "fill-color": "red" } });
    let mut style = style(&[square([100.0; 2], 200.0, json!({}))], json!([fill]));
    for (id, data) in [("object", json!({})), ("text", json!(""))] {
        style["sources"][id] = json!({ "type": "geojson", "data": data });
        let layers = style["layers"].as_array_mut().unwrap();
        layers.push(json!({ "id": id, "type": "line", "source": id }));
    }
    assert_eq!(draw(&style).count(RED), 200 * 200);
}
