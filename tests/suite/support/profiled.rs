//! A scene that takes every stage and every pass, for the tests of the profilers.

pub const SCENE: &str = r#"
center = [-30.046, 45.970]
zoom = 12
pitch = 40
source.streets.url = "demo://streets"
source.height = { url = "demo://height", encoding = "terrarium" }
terrain.source = "height"
renderer = [
    { preset = "minor-roads", source = "streets", min_zoom = 0, clip = true },
    { preset = "buildings", source = "streets", min_zoom = 0 },
    { preset = "place-labels", source = "streets" },
]
"#;

pub const SPANS: [&str; 20] = [
    "fetch",
    "decode",
    "filter",
    "clip",
    "tessellate",
    "terrain grid",
    "frame",
    "upload",
    "cover",
    "plan",
    "plan flat map",
    "plan terrain",
    "plan solids",
    "place labels",
    "write labels",
    "record",
    "copy pass",
    "glyph pass",
    "drape pass",
    "map pass",
];
