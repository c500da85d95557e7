//! Offline regions.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use hairpin::source::TileSource;
use hairpin::{
    Archive, Camera, Download, DownloadSettings, Error, Region, Scene, SceneFile, TileId, Viewport,
};
use pmtiles::{AsyncPmTilesReader, MmapBackend, TileCoord};

use crate::command::hairpin;
use crate::support::gpu::{Map, validated};
use crate::support::online::*;
use crate::support::server::{Fault, Response, Server};
use crate::support::world::{HOME, above};

fn plan(file: &SceneFile, region: Region, change: impl FnOnce(&mut DownloadSettings)) -> Download {
    let mut settings = DownloadSettings::default();
    settings.network = impatient(None).settings().clone();
    change(&mut settings);
    Download::plan(file, region, settings).unwrap()
}

fn run(download: &Download, folder: &Path) -> Result<PathBuf, Error> {
    download.run(folder, |_| ControlFlow::Continue(()))
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let name = |path: PathBuf| path.strip_prefix(folder).unwrap().display().to_string();
    let mut names: Vec<_> = files_in(folder).into_iter().map(name).collect();
    names.sort();
    names
}

fn water_scene(server: &Server) -> String {
    let url = server.url("{z}/{x}/{y}");
    format!("source.a.url = '{url}'\n[[renderer]]\nkind = 'area'\nsource = 'a'\nlayer = 'red'")
}

pub fn bbox_flag(tile: TileId) -> String {
    format!("--bbox {}", tile.bounds().to_degrees().map(|it| it.to_string()).join(","))
}

/// Some tiles are absent, many are the same, and the others are of uneven sizes.
fn content(tile: TileId) -> Option<Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(tile.hilbert_index() << 5 | u64::from(tile.z));
    let length = if tile.x % 16 < 2 { 0 } else { random.usize(1..200) };
    let filler: Vec<_> = std::iter::repeat_with(|| random.u8(..)).take(length).collect();
    (random.u8(..8) > 0).then(|| [&[0x1a][..], &filler].concat())
}

fn gunzip(stored: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    flate2::read::GzDecoder::new(stored).read_to_end(&mut plain).unwrap();
    plain
}

#[test]
fn other_readers_find_every_tile_in_the_archives() {
    let server = Server::new(|request| {
        content(tile_of(request)).map_or(Response::status(404), Response::ok)
    });
    let (folder, top) = (tempfile::tempdir().unwrap(), HOME.ancestor(7));
    let file = SceneFile::new(water_scene(&server), "scene.toml");
    let levels = std::iter::successors(Some(vec![top]), |level| {
        Some(level.iter().flat_map(|it| it.children()).collect())
    });
    let levels: Vec<_> = levels.take(8).collect();
    let region = |last| Region::new(top.bounds().to_degrees(), 7..=last).unwrap();

    let download = plan(&file, region(14), |_| {});
    assert_eq!(download.tile_count(), levels.concat().len() as u64);
    run(&download, folder.path()).unwrap();
    assert_eq!(names_in(folder.path()), ["a.pmtiles", "scene.toml"]);
    let path = folder.path().join("a.pmtiles");
    assert_ne!(fs::read(&path).unwrap()[48..56], [0; 8], "there are no leaves");
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        let backend = MmapBackend::try_from(&path).await.unwrap();
        let cache = pmtiles::HashMapCache::default();
        let reader = AsyncPmTilesReader::try_from_source_and_cache(backend, cache).await.unwrap();
        let header = reader.get_header();
        assert_eq!(
            (header.min_zoom, header.max_zoom, header.tile_type),
            (7, 14, pmtiles::TileType::Mvt)
        );
        assert!((header.max_latitude - top.bounds().to_degrees()[3]).abs() < 1e-5);
        assert!(reader.get_metadata().await.unwrap().contains(r#""id":"red""#));
        for tile in levels.concat() {
            let found =
                reader.get_tile_decompressed(TileCoord::new(tile.z, tile.x, tile.y).unwrap());
            assert_eq!(found.await.unwrap().map(Vec::from), content(tile), "{tile}");
        }
    });

    run(&plan(&file, region(10), |it| it.archive = Archive::MbTiles), folder.path()).unwrap();
    let archive = rusqlite::Connection::open(folder.path().join("a.mbtiles")).unwrap();
    let mut rows = archive.prepare("SELECT zoom_level, tile_column, (1 << zoom_level) - 1 - tile_row, tile_data FROM tiles").unwrap();
    let rows = rows.query_map([], |row| {
        Ok((TileId::new(row.get(0)?, row.get(1)?, row.get(2)?), gunzip(&row.get::<_, Vec<u8>>(3)?)))
    });
    let expected = levels[..4].concat().into_iter().filter_map(|tile| Some((tile, content(tile)?)));
    assert_eq!(rows.unwrap().map(Result::unwrap).collect::<BTreeMap<_, _>>(), expected.collect());
    let query =
        "SELECT group_concat(value, ' ') FROM metadata WHERE name IN ('format', 'maxzoom', 'json')";
    let stated: String = archive.query_row(query, [], |row| row.get(0)).unwrap();
    assert_eq!(stated, r#"pbf 10 {"vector_layers":[{"fields":{},"id":"red"}]}"#);
}

#[test]
fn a_region_looks_the_same_offline_with_terrain_hillshade_and_contours() {
    let [streets, height] =
        ["streets", "height"].map(|name| TileSource::open_url(&format!("demo://{name}")).unwrap());
    let server = Server::new(move |request| {
        let source = if request.path.starts_with("streets") { &streets } else { &height };
        source.fetch_blocking(tile_of(request)).unwrap().map_or(Response::status(204), Response::ok)
    });
    let changes = [("streets", 14), ("height", 12)].map(|(name, max_zoom)| {
        let url = server.url(&format!("{name}/{{z}}/{{x}}/{{y}}"));
        [format!("source.{name}.url={url}"), format!("source.{name}.max_zoom={max_zoom}")]
    });
    let changes = changes
        .concat()
        .into_iter()
        .chain(["terrain.hillshade=true", "terrain.elevation_lines=true"].map(String::from));
    let fetch = std::sync::Arc::new(impatient(None));
    let file = SceneFile::new_with(include_str!("../../src/scene/demo.toml"), "demo.toml", fetch);
    let file = file.with(changes.map(|change| change.parse().unwrap()));
    // The box is one elevation tile, so all of that tile's rim comes from outside it.
    let tile = TileId::new(12, 1706, 1457);
    let region = Region::new(tile.bounds().to_degrees(), 12..=14).unwrap();
    let views = [
        (above(tile), 512),
        (Camera { zoom: 14.3, pitch: 40.0, bearing: 70.0, ..above(tile) }, 300),
    ];

    validated(|device| {
        let shoot = |scene: Scene| {
            views.map(|(camera, side)| {
                let (viewport, settings) = (Viewport::new(side, side), settings(impatient(None)));
                Map::with_settings(device, scene.clone(), viewport, settings).shoot(camera)
            })
        };
        let online = shoot(file.scene().unwrap());
        for (archive, elevation) in
            [(Archive::PmTiles, true), (Archive::MbTiles, true), (Archive::PmTiles, false)]
        {
            let folder = tempfile::tempdir().unwrap();
            let download =
                plan(&file, region, |it| (it.archive, it.elevation) = (archive, elevation));
            let scene = Scene::load(run(&download, folder.path()).unwrap()).unwrap();
            assert_eq!(names_in(folder.path()).len(), 2 + usize::from(elevation));
            server.take_requests();
            for (offline, online) in shoot(scene).iter().zip(&online) {
                let differences = offline.differences(online, 0);
                assert_eq!(differences == 0, elevation, "{differences} differences");
            }
            assert!(server.take_requests().is_empty());
        }
    });
}

#[test]
fn a_killed_download_leaves_no_archive_and_carries_on() {
    let (folder, top) = (tempfile::tempdir().unwrap(), HOME.ancestor(10));
    let server = Server::new(|request| match tile_of(request).z {
        14 => Response::default().fault(Fault::Silence),
        _ => red_under_blue(request),
    });
    fs::write(folder.path().join("in.toml"), water_scene(&server)).unwrap();
    let arguments = format!("download in.toml {} --zoom 10-14 -o out --no-cache", bbox_flag(top));
    let mut command = Command::new(env!("CARGO_BIN_EXE_hairpin"));
    command
        .args(arguments.split(' '))
        .current_dir(folder.path())
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // Once it has reported a fifth, it has got past the first levels.
    let mut lines = std::io::BufRead::lines(std::io::BufReader::new(child.stderr.take().unwrap()));
    assert!(lines.any(|line| line.unwrap().starts_with("69/341 tiles")));
    eventually(|| server.silenced() == 8);
    let second = hairpin(folder.path(), &arguments);
    assert!(second.code == 1 && second.stderr.contains("another download"), "{}", second.stderr);
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(
        names_in(&folder.path().join("out"))
            .iter()
            .all(|name| name.starts_with("download.journal"))
    );

    server.answer_with(red_under_blue);
    server.take_requests();
    let ran = hairpin(folder.path(), &arguments);
    assert_eq!((ran.code, &*ran.stdout), (0, "341 tiles\nout/scene.toml\n"), "{}", ran.stderr);
    assert!(server.take_requests().iter().all(|request| tile_of(request).z >= 13));
    assert_eq!(hairpin(folder.path(), &arguments.replace("out", "whole")).code, 0);
    let [resumed, whole] =
        ["out", "whole"].map(|name| fs::read(folder.path().join(name).join("a.pmtiles")).unwrap());
    assert!(resumed == whole && names_in(&folder.path().join("out")).len() == 2);
}

#[test]
fn a_download_that_fails_or_is_stopped_keeps_what_it_has() {
    let server = Server::new(|request| match tile_of(request).z {
        12 => Response::status(503),
        _ => red_under_blue(request),
    });
    let (folder, file) =
        (tempfile::tempdir().unwrap(), SceneFile::new(water_scene(&server), "in.toml"));
    let download =
        plan(&file, Region::new(HOME.ancestor(10).bounds().to_degrees(), 10..=12).unwrap(), |_| {});
    assert!(run(&download, folder.path()).unwrap_err().to_string().contains("503"));
    server.answer_with(red_under_blue);
    for expected in [5..=9, 9..=21] {
        let mut seen = Vec::new();
        let outcome = download.run(folder.path(), |progress| {
            seen.push(progress.tiles);
            if progress.tiles == 9 && seen.len() > 1 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        assert_eq!(
            matches!(outcome, Err(Error::Stopped)),
            !folder.path().join("a.pmtiles").exists()
        );
        assert_eq!(seen, Vec::from_iter(expected));
    }
}

#[test]
fn textures_shaders_and_geojson_come_along_under_safe_names_and_keys_do_not() {
    let server = Server::new(|request| match &*request.path {
        _ if request.header("x-key").is_none() => Response::status(401),
        "track" => Response::ok(
            r#"{"type": "LineString", "coordinates": [[6, 45], [7, 46]], "next": "a?key=s3cr3t"}"#,
        ),
        "tiles" => Response::ok(
            r#"{"tiles": ["{z}/{x}/{y}?key=s3cr3t"], "attribution": "<a href='/?key=s3cr3t&lang=de'>Us</a>"}"#,
        ),
        _ => red_under_blue(request),
    });
    let folder = tempfile::tempdir().unwrap();
    image::RgbImage::new(4, 4).save(folder.path().join("my ☂.png")).unwrap();
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shader/scene.toml");
    let mut text = fs::read_to_string(example).unwrap() + "\n# s3cr3t\n";
    fs::copy(example.replace("scene.toml", "chevrons.wgsl"), folder.path().join("chevrons.wgsl"))
        .unwrap();
    for (name, kind, path) in
        [("../up", "vector", "tiles"), ("/UP", "vector", "tiles?other"), ("..", "geojson", "track")]
    {
        text += &format!(
            "[source.'{name}']\nkind = '{kind}'\nurl = '{}'\nheaders.X-Key = 's3cr3t'\n\
             [[renderer]]\nkind = 'area'\nsource = '{name}'\nlayer = 'red'\nmaterial.texture = 'my ☂.png'\n",
            server.url(path)
        );
    }
    fs::write(folder.path().join("scene.toml"), text).unwrap();
    let inputs = names_in(folder.path());
    let arguments = format!("download scene.toml {} --zoom 14 --format mbtiles", bbox_flag(HOME));

    let ran = hairpin(folder.path(), &format!("{arguments} -o ."));
    assert!(ran.code == 1 && ran.stderr.contains("is made from it"), "{}", ran.stderr);
    assert_eq!(hairpin(folder.path(), &format!("{arguments} -o out --dry-run")).code, 0);
    assert_eq!(names_in(folder.path()), inputs);

    let ran = hairpin(folder.path(), &format!("{arguments} -o out"));
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    let (out, names) = (folder.path().join("out"), names_in(&folder.path().join("out")));
    assert_eq!(names_in(folder.path()).len(), inputs.len() + names.len());
    for name in ["up.mbtiles", "UP-2.mbtiles", "source.geojson", "my.png", "chevrons.wgsl"] {
        assert!(names.contains(&name.into()), "{names:?}");
    }
    assert!(files_in(&out).iter().all(|path| !mentions(&fs::read(path).unwrap(), "s3cr3t")));
    assert!(fs::read_to_string(out.join("scene.toml")).unwrap().contains("'/?lang=de'>Us</a>"));

    server.go_offline();
    inputs.iter().for_each(|name| fs::remove_file(folder.path().join(name)).unwrap());
    let ran = hairpin(folder.path(), "render out/scene.toml --size 64x64 -o map.png");
    assert_eq!((ran.code, &*ran.stderr), (0, ""));
}

#[test]
fn a_region_that_makes_no_sense_is_refused_with_the_reason() {
    let (folder, server) = (tempfile::tempdir().unwrap(), Server::new(|_| Response::status(404)));
    fs::write(folder.path().join("in.toml"), water_scene(&server)).unwrap();
    for (flags, code, cause) in [
        ("--bbox 6,45,7 --zoom 1-2", 2, "expected W,S,E,N"),
        ("--bbox 6,46,7,45 --zoom 1-2", 2, "not empty"),
        ("--bbox 6,nan,7,45 --zoom 1-2", 2, "in degrees"),
        ("--bbox 6,45,7,46 --zoom 9-2", 2, "must rise"),
        ("--bbox -180,-90,180,90 --zoom 0-22", 1, "over 10 million tiles"),
        ("--bbox -7,-46,-6,-45 --zoom 1-2", 1, "no tiles in that region"),
    ] {
        let ran = hairpin(folder.path(), &format!("download in.toml {flags} -o out"));
        assert!(ran.code == code && ran.stderr.contains(cause), "{flags}: {}", ran.stderr);
        assert_eq!(names_in(folder.path()), ["in.toml"]);
    }
}

#[test]
fn a_download_that_gets_excuses_for_tiles_fails_and_fetches_them_the_next_time() {
    let quota = &br#"{"error":"quota exceeded"}"#[..];
    for (excuse, from_level, cause, refetched) in [
        (quota, 12, "sent a text message", 16),
        (quota, 10, "sent a text message", 21),
        (b"\xff\xff\0\x01", 10, "every tile is damaged", 21),
    ] {
        let server = Server::new(move |request| match tile_of(request).z >= from_level {
            true => Response::ok(excuse),
            false => red_under_blue(request),
        });
        let (folder, file) =
            (tempfile::tempdir().unwrap(), SceneFile::new(water_scene(&server), "in.toml"));
        let region = Region::new(HOME.ancestor(10).bounds().to_degrees(), 10..=12).unwrap();
        let error = run(&plan(&file, region, |_| {}), folder.path()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(names_in(folder.path()), ["download.journal"]);

        server.answer_with(red_under_blue);
        let mut done = Vec::new();
        let download = plan(&file, region, |_| {});
        let on_progress = |progress: hairpin::Progress| {
            done.push(progress.tiles);
            ControlFlow::Continue(())
        };
        download.run(folder.path(), on_progress).unwrap();
        assert_eq!(done[0], 21 - refetched);
        let archive = TileSource::open_url(folder.path().join("a.pmtiles").to_str().unwrap());
        assert!(archive.unwrap().fetch_blocking(HOME.ancestor(12)).unwrap().is_some());
    }
}

#[test]
fn a_region_has_all_that_its_themes_need() {
    let server = Server::new(|_| Response::ok(crate::support::world::filled_tile("red")));
    let [home, region] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let url = server.url("{z}/{x}/{y}?key=secret");
    let style = serde_json::json!({
        "version": 8,
        "sources": {"lamps": {"type": "vector", "tiles": [url]}},
        "layers": [{"id": "lamps", "type": "fill", "source": "lamps", "source-layer": "red"}],
    });
    fs::write(home.path().join("dark.json"), style.to_string()).unwrap();
    let area = "kind = 'area', layer = 'red'";
    let text = format!(
        "source = {{ a.url = '{url}', b.url = '{url}', c.url = '{url}' }}\n\
         renderer = [\n\
           {{ {area}, source = 'c', visible = false }},\n\
           {{ {area}, source = 'b', visible = false, name = 'late' }},\n\
           {{ {area}, source = 'a' }},\n]\n\
         [themes.night]\nbase = 'dark.json'\nrenderer.late.visible = true\n\
         renderer.2.min_zoom = 3\nsource.height.encoding = 'terrarium'\n\
         source.height.url = 'demo://height'\nterrain.source = 'height'\n"
    );
    let file = SceneFile::new(text, home.path().join("a.toml"));
    let place = Region::new(HOME.bounds().to_degrees(), HOME.z..=HOME.z).unwrap();
    let path = run(&plan(&file, place, |it| it.elevation = false), region.path()).unwrap();
    for name in ["scene.toml", "style.json"] {
        assert!(!fs::read_to_string(region.path().join(name)).unwrap().contains("secret"));
    }
    let night = &Scene::load(path).unwrap().themes["night"];
    let drawn = night.renderers.iter().map(|it| (&*it.source, it.visible, it.min_zoom));
    assert_eq!(Vec::from_iter(drawn), [("lamps", true, 0.0), ("b", true, 0.0), ("a", true, 3.0)]);
    assert!(night.terrain.is_none());
}
