//! The `hairpin` command, as a user runs it.

use std::path::Path;
use std::process::Command;

use serde_json::Value as Json;

use crate::support::world::{Folder, HOME, filled_tile};

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Runs the command in a folder, under the validation layer, which writes to standard output.
pub fn hairpin(folder: &Path, arguments: &str) -> Ran {
    run(Command::new(env!("CARGO_BIN_EXE_hairpin")).args(arguments.split(' ')), folder)
}

/// The same for a command line of the caller's own.
pub fn run(command: &mut Command, folder: &Path) -> Ran {
    let output = command
        .current_dir(folder)
        .env("HAIRPIN_CACHE_DIR", folder.join("cache"))
        .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
        .env("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT")
        .output()
        .unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!stdout.contains("Validation"), "{stdout}");
    let code = output.status.code().unwrap_or_else(|| panic!("{}: {stderr}", output.status));
    Ran { code, stdout, stderr }
}

fn write_scene(folder: &Path, tiles: &Folder, color: &str) {
    let renderer =
        format!("kind = 'area'\nsource = 'tiles'\nlayer = 'lake'\nmaterial.color = '{color}'");
    let scene = format!("source.tiles.url = '{}'\n[[renderer]]\n{renderer}", tiles.url());
    std::fs::write(folder.join("scene.toml"), scene).unwrap();
}

#[test]
fn render_draws_the_demo_from_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let ran = hairpin(
        folder.path(),
        "render -o map.png --size 320x180 --pixel-ratio 2 --bearing -12 --stats stats.json",
    );
    assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (0, "", ""));
    let picture = image::open(folder.path().join("map.png")).unwrap();
    assert_eq!(
        (picture.width(), picture.height(), picture.color()),
        (640, 360, image::ColorType::Rgba8)
    );
    let colors: std::collections::HashSet<_> = picture.into_rgba8().pixels().copied().collect();
    assert!(colors.len() > 500);
    let stats: Json =
        serde_json::from_slice(&std::fs::read(folder.path().join("stats.json")).unwrap()).unwrap();
    assert!(stats["tiles"]["loaded"].as_u64() > Some(4) && stats["tiles"]["damaged"] == 0);
}

#[test]
fn a_scene_without_a_camera_opens_on_its_data_and_alpha_is_straight() {
    let (folder, tiles) = (tempfile::tempdir().unwrap(), Folder::of([(HOME, filled_tile("lake"))]));
    write_scene(folder.path(), &tiles, "#ff000080");
    assert_eq!(hairpin(folder.path(), "render scene.toml -o map.png --size 600x100").code, 0);
    let picture = image::open(folder.path().join("map.png")).unwrap().into_rgba8();
    assert_eq!([picture[(300, 50)].0, picture[(10, 50)].0], [[255, 0, 0, 128], [0; 4]]);
}

#[test]
fn a_damaged_tile_is_one_warning_and_no_failure() {
    let (folder, tiles) =
        (tempfile::tempdir().unwrap(), Folder::of([(HOME, b"<html>404</html>".into())]));
    write_scene(folder.path(), &tiles, "red");
    let ran = hairpin(folder.path(), "render scene.toml -o map.png --size 64x64");
    assert_eq!((ran.code, ran.stderr.lines().count()), (0, 1));
    assert!(
        ran.stderr.contains("tile 14/8504/5832 of source `tiles` is damaged"),
        "{}",
        ran.stderr
    );
}

#[test]
fn failures_exit_with_1_and_bad_usage_with_2() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("empty.toml"), "").unwrap();
    std::fs::write(folder.path().join("none.json"), "[]").unwrap();
    for (arguments, code, cause) in [
        ("render missing.toml -o map.png", 1, "missing.toml"),
        ("render empty.toml -o no/such/map.png", 1, "cannot write no/such/map.png"),
        ("render empty.toml -o map.png --size 16000x8 --pixel-ratio 8", 1, "too large"),
        ("render -o map.png --set terrain.scale=2", 1, "unknown field `scale`"),
        ("bench empty.toml --path none.json", 1, "none.json: the path has no cameras"),
        ("inspect none.json", 1, "not a vector tile"),
        ("render", 2, "--output"),
        ("render -o map.png --pitch 90", 2, "from 0 to 85"),
        ("render -o map.png --zoom NaN", 2, "from 0 to 22"),
        ("render -o map.png --size 0x10", 2, "from 1 to 16384"),
        ("render -o map.png --center -122.4", 2, "LON,LAT"),
    ] {
        let ran = hairpin(folder.path(), arguments);
        assert!(
            ran.code == code && ran.stderr.contains(cause),
            "{arguments}: {} {}",
            ran.code,
            ran.stderr
        );
        assert!(!folder.path().join("map.png").exists());
    }
}

#[test]
fn bench_prints_every_measure() {
    let folder = tempfile::tempdir().unwrap();
    let path =
        r#"[{"center": [-30.05, 45.95], "zoom": 12, "pitch": 50, "bearing": 0}, {"zoom": 13}]"#;
    std::fs::write(folder.path().join("path.json"), path).unwrap();
    let ran = hairpin(folder.path(), "bench --path path.json --size 200x100");
    let report: Json = serde_json::from_str(&ran.stdout).unwrap();
    for measure in [
        "/first_frame_ms",
        "/tile_cpu_ms",
        "/peak_rss_mb",
        "/first_pass/frame_ms/p50",
        "/first_pass/frame_ms/p99",
        "/warm_pass/frame_ms/p50",
        "/warm_pass/frame_ms/p99",
        "/warm_pass/main_cpu_ms/p50",
        "/warm_pass/main_cpu_ms/p99",
    ] {
        assert!(report.pointer(measure).and_then(Json::as_f64) > Some(0.0), "{measure}");
    }
}

#[test]
fn inspect_lists_layers_keys_and_values() {
    let demo = hairpin::source::TileSource::open_url("demo://streets").unwrap();
    let tile = hairpin::geo::TileId::new(10, 426, 364);
    let (folder, bytes) =
        (tempfile::tempdir().unwrap(), demo.fetch_blocking(tile).unwrap().unwrap());
    std::fs::create_dir_all(folder.path().join("10/426")).unwrap();
    std::fs::write(folder.path().join("10/426/364.mvt"), bytes).unwrap();
    for file in ["10/426/364.mvt", "{z}/{x}/{y}.mvt"] {
        let ran = hairpin(folder.path(), &format!("inspect {file}"));
        assert!(
            ran.stdout.contains("\nplace (points: 3)\n  class: village (2), town (1)\n"),
            "{}",
            ran.stdout
        );
    }
}
