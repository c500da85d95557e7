//! Where fonts come from, and which one a name or a character gets.

use std::fs;
use std::path::Path;

use hairpin::{FontFace, FontSource, FontSources, Scene, SceneFile};
use notosans::{BOLD_ITALIC_TTF, BOLD_TTF, REGULAR_TTF};
use serde_json::{Value as Json, json};

use crate::command::hairpin;
use crate::download::{bbox_flag, names_in};
use crate::support::online::{impatient, mentions};
use crate::support::server::{Response, Server};
use crate::support::style;
use crate::support::text::{ONE_LINE, Setter};
use crate::support::world::HOME;

/// The lines that are logged while a function runs.
pub fn warnings(run: impl FnOnce()) -> Vec<String> {
    let log = tempfile::NamedTempFile::new().unwrap();
    let subscriber = tracing_subscriber::fmt().with_writer(log.reopen().unwrap()).finish();
    // With only one subscriber, `tracing` lets a test on another thread turn a message off for all.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    tracing::subscriber::with_default(subscriber, run);
    fs::read_to_string(log.path()).unwrap().lines().map(String::from).collect()
}

fn labelled_style(faces: Json) -> Json {
    let layers = json!([{ "type": "symbol", "layout": { "text-field": "A" } }]);
    let mut style = style::style(&[], layers);
    style["font-faces"] = faces;
    style
}

/// Tells fonts apart across scenes.
fn width_em(sources: &FontSources, text: &str, name: &str) -> f32 {
    Setter::of(sources).shape(text, &[name], ONE_LINE).unwrap().size_em.x
}

#[test]
fn a_name_takes_the_nearest_weight_of_its_family_or_of_the_first() {
    let names = ["Brand Light", "Brand Medium", "Brand Bold", "Brand Italic", "Other Regular"];
    let mut setter = Setter::new(names.map(|name| FontFace::new(name, REGULAR_TTF).into()));
    let faces = names.map(|name| setter.faces("a", &[name]));
    for (wanted, expected) in [
        (&["Brand Thin"][..], "Brand Light"),
        (&["Brand Regular"], "Brand Light"),
        (&["Brand Semibold"], "Brand Bold"),
        (&["brand-black"], "Brand Bold"),
        (&["Brand Bold Italic"], "Brand Italic"),
        (&["Other Bold"], "Other Regular"),
        (&["Metropolis Medium"], "Brand Medium"),
        (&["Metropolis Medium", "Other Regular"], "Other Regular"),
        (&["Italic"], "Brand Italic"),
    ] {
        let face = setter.faces("a", wanted);
        assert_eq!(names[faces.iter().position(|it| *it == face).unwrap()], expected, "{wanted:?}");
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn files_go_by_their_own_names_and_each_script_finds_its_font() {
    let mut setter = Setter::noto();
    let [regular, bold, italic] = ["Noto Sans Regular", "Noto Sans Bold", "Noto Sans Italic"]
        .map(|name| setter.faces("a", &[name])[0]);
    assert!(regular != bold && bold != italic && italic != regular);
    for (name, face) in [
        ("Roboto Medium", regular),
        ("Open Sans Semibold", bold),
        ("Metropolis Light Italic", italic),
    ] {
        assert_eq!(setter.faces("a", &[name]), [face], "{name}");
    }
    let [hebrew, thai] = [("א", "Noto Sans Hebrew"), ("ก", "Noto Sans Thai")]
        .map(|(text, name)| setter.faces(text, &[name])[0]);
    assert_eq!(setter.faces("a א ก b", &["Noto Sans Bold"]), [bold, hebrew, thai, bold]);
}

#[test]
fn the_system_is_searched_only_for_what_no_other_font_has() {
    for (text, name, searches) in [
        ("Île Москва", "Noto Sans Medium", false),
        ("a\u{200b}\u{2068}b\u{fe0f}", "Bold", false),
        ("a", "Open Sans Regular", true),
        ("a東", "Noto Sans Regular", true),
    ] {
        let mut setter = Setter::of(&FontSources::default());
        setter.faces(text, &[name]);
        assert_eq!(setter.fonts.has_searched_system(), searches, "{text} in {name}");
    }
}

#[test]
fn a_bad_file_and_a_lacking_script_are_one_warning_each() {
    let folder = tempfile::tempdir().unwrap();
    let files = [("cut.ttf", &REGULAR_TTF[..50_000]), ("empty.otf", b""), ("web.ttf", b"wOF2....")];
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let lines = warnings(|| {
        let mut setter = Setter::new([folder.path().into(), folder.path().join("gone.ttf").into()]);
        for text in ["a東", "a京"] {
            assert_eq!(setter.set(text, ONE_LINE).glyphs.len(), 1);
        }
    });
    let expected = [
        "cut.ttf is skipped: it is damaged: it is cut short",
        "empty.otf is skipped: it is not a TrueType",
        "web.ttf is skipped: it is a WOFF file",
        "gone.ttf is skipped: No such file",
        "no font has `東` (U+6771, script Hani)",
    ];
    assert_eq!(lines.len(), expected.len(), "{lines:#?}");
    for (line, expected) in lines.iter().zip(expected) {
        assert!(line.contains(expected), "{line}");
    }
}

#[test]
fn damage_anywhere_in_a_font_costs_only_glyphs() {
    let mut random = fastrand::Rng::with_seed(6);
    let mut drawn = 0;
    for round in 0..200 {
        let mut bytes = REGULAR_TTF.to_vec();
        // The table directory and the small tables come first.
        let (reach, count) = if round % 2 == 0 { (500, 4) } else { (bytes.len(), 5000) };
        for _ in 0..count {
            bytes[random.usize(..reach)] = random.u8(..);
        }
        let mut setter = Setter::new([FontFace::new("Worn", bytes).into()]);
        let text = setter.shape("AVTo office Île q\u{303} Москва", &["Worn"], ONE_LINE);
        for glyph in text.iter().flat_map(|text| &text.glyphs) {
            assert!(glyph.image.size_px.iter().all(|&side| side <= 532));
            drawn += 1;
        }
    }
    assert!(drawn > 2000, "{drawn}");
}

#[test]
fn font_faces_serve_their_ranges_and_are_fetched_once_and_only_for_labels() {
    let server = Server::new(|request| match &*request.path {
        "bold.ttf" => Response::ok(BOLD_TTF),
        _ => Response::status(404),
    });
    let read = |style: &Json| {
        let (text, address) = (style.to_string(), server.url("style.json"));
        SceneFile::new_with(text, address, std::sync::Arc::new(impatient(None))).scene().unwrap()
    };
    let mut style = labelled_style(json!({
        "Noto Sans Regular": [{ "url": "bold.ttf", "unicode-range": ["U+3?", "U+41-42"] }, "gone.ttf"],
        "Title": "bold.ttf",
    }));
    let mut scene = Scene::new();
    let lines = warnings(|| scene = read(&style));
    assert_eq!(lines.iter().filter(|line| line.contains("gone.ttf")).count(), 1, "{lines:?}");
    assert_eq!(server.take_requests().len(), 2);

    scene.fonts.system = false;
    let faces = Setter::of(&scene.fonts).faces("ABC7a", &["Noto Sans Regular"]);
    assert_eq!(Vec::from_iter(faces.chunk_by(u64::eq).map(<[_]>::len)), [2, 1, 1, 1]);
    let bold = width_em(&FontSources::default(), "AB", "Bold");
    assert_eq!(
        ["Noto Sans Regular", "Title"].map(|it| width_em(&scene.fonts, "AB", it)),
        [bold; 2]
    );

    style["layers"].as_array_mut().unwrap().pop();
    assert!(read(&style).fonts.given.is_empty() && server.take_requests().is_empty());
}

#[test]
fn mistakes_about_fonts_name_their_cause() {
    let faces = json!({ "A": [{ "url": "a.ttf", "unicode-range": ["U+20-10"] }] });
    let error = style::read(&labelled_style(faces)).unwrap_err().to_string();
    assert!(error.contains("expected a range") && error.ends_with("\"U+20-10\""), "{error}");

    let error = SceneFile::new("fonts = [\n'.',\n'gone.ttf']", "a.toml").scene().unwrap_err();
    assert!(error.to_string().starts_with("a.toml:3:1: cannot read gone.ttf"), "{error}");

    let ran = hairpin(tempfile::tempdir().unwrap().path(), "render -o a.png --font-dir gone");
    assert!(ran.code == 1 && ran.stderr.contains("cannot read gone"), "{}", ran.stderr);
}

#[test]
fn a_downloaded_scene_keeps_its_fonts_in_their_order() {
    let server = Server::new(|_| Response::ok(BOLD_TTF));
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let style = labelled_style(json!({ "Title": { "url": server.url("title.otf?key=secret") } }));
    fs::create_dir_all(at("fonts/deep")).unwrap();
    fs::write(at("fonts/deep/slanted.ttf"), BOLD_ITALIC_TTF).unwrap();
    fs::write(at("fonts/notes.txt"), "not a font").unwrap();
    fs::write(at("base.json"), style.to_string()).unwrap();
    fs::write(at("a.toml"), "base = 'base.json'\nfonts = ['fonts']\nsystem_fonts = false").unwrap();

    let ran =
        hairpin(folder.path(), &format!("download a.toml {} --zoom 1-2 -o out", bbox_flag(HOME)));
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    server.go_offline();
    assert_eq!(names_in(&at("out")), ["scene.toml", "slanted.ttf", "style.json", "title.otf"]);
    assert!(!mentions(&fs::read(at("out/style.json")).unwrap(), "secret"));
    let fonts = Scene::load(at("out/scene.toml")).unwrap().fonts;
    let slanted: &Path = &at("out/slanted.ttf");
    assert_eq!(fonts.given, [FontSource::from(slanted), FontFace::new("Title", BOLD_TTF).into()]);
    assert!(!fonts.system);
}
