//! What the command says about the mistakes that people make.

use std::fs;
use std::process::Command;

use crate::command::{hairpin, run};
use crate::support::online::archive;
use crate::support::world::{HOME, filled_tile};

#[test]
fn a_misspelt_word_gets_the_right_one_and_a_long_line_is_shortened() {
    let folder = tempfile::tempdir().unwrap();
    let check = |text: &[u8]| {
        fs::write(folder.path().join("a.toml"), text).unwrap();
        hairpin(folder.path(), "check a.toml").stderr
    };
    assert_eq!(
        check("\u{feff}backgroud = 'red'\r\n".as_bytes()),
        "error: a.toml:1:1: unknown field `backgroud`; did you mean `background`?\n  \
         1 | backgroud = 'red'\n"
    );
    for (text, meant) in [
        ("[[renderers]]", "renderer"),
        ("[sources.a]", "source"),
        ("[source.a]\nmaxZoom = 3", "max_zoom"),
        ("[[renderer]]\nmaterial.colour = 'red'", "color"),
        ("[[renderer]]\npreset = 'minor_roads'", "minor-roads"),
        ("[[renderer]]\nkind = 'Stroke'", "stroke"),
        ("[themes.night.route]\nwidht = '3px'", "width"),
    ] {
        let message = check(text.as_bytes());
        assert!(message.contains(&format!("; did you mean `{meant}`?\n")), "{message}");
    }
    for (text, cause) in [
        ("[sky]\nclouds = 1", "`clouds`, expected one of `sky`, "),
        ("[[renderer]]\nclouds = 1", "unknown field `clouds`\n"),
        ("[[renderer]]\nsource = 'a'\ncolor = 'red'", ":3:9: did you mean `material.color`?"),
        ("[[renderer]]\nkind = 'label'\nsource = 'a'\nicon = 'x'\nfont = 'y'", "need a `text`"),
        ("[renderer]", "[[two brackets]]"),
        ("zoom = '12'", "expected a number"),
        (r#"base = "C:\Users\style.json""#, "'single quotes'"),
        (r#"{"version": 8, "sources": {"a": {"type": "vectr"}}}"#, "did you mean `vector`?"),
        (r#"{"version": 8,}"#, "not valid JSON: trailing comma"),
    ] {
        let message = check(text.as_bytes());
        assert!(message.contains(cause), "{message}");
    }
    assert!(check(b"\n# Go\xfbter").starts_with("error: a.toml:2:5: this is not UTF-8"));
    assert!(!check(b"background = \"\\u001b[2J\"").contains('\u{1b}'));
    let numbers = "1, ".repeat(500);
    let message = check(format!("center = [{numbers}'east', {numbers}]").as_bytes());
    assert!(message.contains("1 | …") && message.ends_with("…\n"), "{message}");
    assert!(message.contains("1, 'east', 1") && message.len() < 250, "{message}");

    fs::write(folder.path().join("car.toml"), "wokers = 2").unwrap();
    for (flag, meant) in [
        ("--profile car.toml", "workers"),
        ("--set terrain.hilshade=true", "hillshade"),
        ("--set renderer.watr.visible=false", "water"),
    ] {
        let message = hairpin(folder.path(), &format!("drive -o out {flag}")).stderr;
        assert!(message.contains(&format!("; did you mean `{meant}`?\n")), "{message}");
    }
}

#[test]
fn a_flag_s_wrong_number_gets_an_example() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, example) in [
        ("render --zoom 12,5", "a number, such as 1.5"),
        ("render --center 6,87,45,92", "such as 6.87,45.92"),
        ("render --size 19.2x720", "such as 1920x720"),
        ("drive --speed 60km/h", "a number"),
        ("download a.toml --bbox 6,45,7,46 --zoom 8..14", "such as 8-14"),
    ] {
        let ran = hairpin(folder.path(), &format!("{arguments} -o out"));
        assert!(ran.code == 2 && ran.stderr.contains(example), "{}", ran.stderr);
    }
}

#[test]
fn a_missing_or_cut_off_archive_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let whole = archive([(HOME, filled_tile("water"))]);
    fs::write(folder.path().join("cut.pmtiles"), &whole[..whole.len() - 9]).unwrap();
    fs::write(folder.path().join("stub.pmtiles"), &whole[..50]).unwrap();
    fs::write(folder.path().join("page.mbtiles"), "<html>Not found</html>").unwrap();
    fs::write(folder.path().join("way"), "??").unwrap();
    for (file, cause) in [
        ("gone.pmtiles", "No such file"),
        ("gone.mbtiles", "No such file"),
        ("cut.pmtiles", "cut off"),
        ("stub.pmtiles", "PMTiles"),
        ("page.mbtiles", "not a readable MBTiles"),
    ] {
        for command in ["check", "inspect", "drive --route way -o out"] {
            let ran = hairpin(folder.path(), &format!("{command} {file}"));
            let says_why = ran.stderr.contains(file) && ran.stderr.contains(cause);
            assert!(ran.code == 1 && says_why && ran.stderr.lines().count() == 1, "{}", ran.stderr);
        }
    }
}

#[test]
fn without_a_vulkan_driver_the_message_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.toml"), "").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_hairpin"));
    command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, "none.json")));
    let ran = run(command.args(["render", "a.toml", "-o", "map.png"]), folder.path());
    assert_eq!((ran.code, ran.stderr.lines().count()), (1, 1), "{}", ran.stderr);
    assert!(ran.stderr.contains("install libvulkan1 and mesa-vulkan-drivers"), "{}", ran.stderr);
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.toml"), "").unwrap();
    fs::write(folder.path().join("a.pmtiles"), archive([(HOME, filled_tile("water"))])).unwrap();
    for arguments in [
        "render a.toml --size 8x8 -o map.png --stats",
        "render a.toml --size 8x8 -o map.png --trace",
        "drive --size 8x8 -o",
        "download a.pmtiles --bbox 6.85,45.9,6.87,45.95 --zoom 14 -o",
    ] {
        let ran = hairpin(folder.path(), &format!("{arguments} a.toml/out"));
        let is_named = ran.stderr.starts_with("error: cannot write a.toml/out: ");
        assert!(ran.code == 1 && is_named, "{arguments}: {}", ran.stderr);
    }
}
