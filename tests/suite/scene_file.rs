//! Scene files: what they mean, and how their mistakes are reported.

use hairpin::Length::{Metres, Pixels};
use hairpin::{
    Camera, Cap, Color, Encoding, Join, LonLat, Override, Renderer, Scene, SceneError, SceneFile,
    Source, Stroke, Terrain,
};

const SCENE: &str = r##"background = "#f4f1ea"
center = [6.875, 45.925]
zoom = 13
pitch = 70
bearing = -20.5

[source.streets]
url = "tiles/{z}/{x}/{y}.mvt"
max_zoom = 14

[source.height]
url = "pmtiles://../height.pmtiles"
encoding = "terrarium"

[terrain]
source = "height"
altitude_scale = 1.5

[[renderer]]
kind = "area"
source = "streets"
layer = "water"
material = { color = "rgba(0, 0, 255, 0.5)" }

[[renderer]]
kind = "stroke"
source = "streets"
layer = "transportation"
filter = "class == {motorway, trunk} && brunnel != tunnel"
min_zoom = 12.5
width = [[10, "2px"], [16, "12m"]]
cap = "square"
join = "miter"
clip = false
material = { color = "#ffcc66" }
"##;

fn read(text: &str, overrides: &[&str]) -> Result<Scene, SceneError> {
    let overrides: Vec<Override> = overrides.iter().map(|text| text.parse().unwrap()).collect();
    SceneFile::new(text, "maps/alps.toml").with(overrides).scene()
}

#[test]
fn the_file_and_the_builder_make_the_same_scene() {
    let stroke =
        Stroke::new([(10.0, Pixels(2.0)), (16.0, Metres(12.0))]).cap(Cap::Square).join(Join::Miter);
    let built = Scene::new()
        .background(Color::hex(0xf4f1ea))
        .camera(Camera {
            center: LonLat::new(6.875, 45.925),
            zoom: 13.0,
            pitch: 70.0,
            bearing: -20.5,
        })
        .source("streets", Source::vector("maps/tiles/{z}/{x}/{y}.mvt").max_zoom(14))
        .source(
            "height",
            Source::elevation("pmtiles://maps/../height.pmtiles", Encoding::Terrarium),
        )
        .terrain(Terrain::new("height").altitude_scale(1.5))
        .renderer(Renderer::area("streets", "water").color(Color::hex(0x0000ff).with_alpha(0.5)))
        .renderer(
            Renderer::stroke("streets", "transportation", stroke)
                .filter("class == {motorway, trunk} && brunnel != tunnel".parse().unwrap())
                .min_zoom(12.5)
                .clip(false)
                .color(Color::hex(0xffcc66)),
        );
    assert_eq!(read(SCENE, &[]).unwrap(), built);
    let from_windows = format!("\u{feff}{}", SCENE.replace('\n', "\r\n"));
    assert_eq!(read(&from_windows, &[]).unwrap(), built);
}

#[test]
fn mistakes_are_shown_on_their_line() {
    for (right, wrong, line, cause) in [
        ("layer = \"water\"", "layre = \"water\"", 22, "unknown field `layre`"),
        ("layer = \"water\"", "layer = \"water", 22, "string"),
        ("layer = \"water\"", "layer = \"water\"\ncap = \"butt\"", 23, "`cap` is for strokes"),
        ("\"#ffcc66\"", "\"#ffcc6\"", 35, "`#ffcc6` is not a colour"),
        ("\"12m\"", "\"12 feet\"", 31, "`12 feet` is not a length"),
        ("\"12m\"", "12", 31, "a length with its unit"),
        ("\"12m\"", "\"-1m\"", 31, "zero or more"),
        ("[16,", "[9,", 31, "must rise"),
        ("!= tunnel", "= tunnel", 29, "in the filter"),
        (
            "source = \"height\"",
            "source = \"heigth\"",
            16,
            "no source `heigth`; the scene has `height`, `streets`",
        ),
        ("encoding = \"terrarium\"", "", 16, "needs `encoding"),
        ("\"terrarium\"", "{ custom = { factors = [nan, 1, 1], base_shift = 0 } }", 13, "finite"),
        ("altitude_scale = 1.5", "altitude_scale = nan", 17, "from 0 to 3"),
        ("pitch = 70", "pitch = 90", 4, "from 0 to 85"),
        ("45.925]", "145.925]", 2, "latitude"),
    ] {
        let error = read(&SCENE.replacen(right, wrong, 1), &[]).unwrap_err().to_string();
        assert!(
            error.starts_with(&format!("maps/alps.toml:{line}:")) && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn overrides_change_and_add_keys() {
    let overrides = [
        "terrain.altitude_scale=2",
        "renderer.1.width=3px",
        "renderer.0.material.color=#123456",
        "renderer.0.filter=class == lake",
    ];
    let edited =
        (SCENE.replace("= 1.5", "= 2").replace("[[10, \"2px\"], [16, \"12m\"]]", "\"3px\""))
            .replace("\"rgba(0, 0, 255, 0.5)\" }", "\"#123456\" }\nfilter = \"class == lake\"");
    assert_eq!(read(SCENE, &overrides).unwrap(), read(&edited, &[]).unwrap());
}

#[test]
fn an_override_may_change_what_its_renderer_goes_by() {
    let text = "source.a.url = 'demo://streets'\n[[renderer]]\nname = 'lakes'\npreset = 'water'\nsource = 'a'";
    let scene = read(text, &["renderer.lakes.name=ponds"]).unwrap();
    assert_eq!(scene.renderers[0].name.as_deref(), Some("ponds"));
}

#[test]
fn a_wrong_override_is_blamed_rather_than_the_file() {
    for wrong in [
        "terrain.scale=2",
        "renderer.7.clip=true",
        "zoom=40",
        "zoom.x=1",
        "renderer.1.width=[[1, 2]]",
    ] {
        let error = read(SCENE, &[wrong]).unwrap_err().to_string();
        assert!(error.starts_with(wrong), "{error}");
    }
    assert!(read(SCENE, &[&format!("{}=1", "a".repeat(70_000))]).is_err());
}
