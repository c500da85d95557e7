//! Tests through the library's and the command's outer faces. They share one binary, which saves
//! a link for each. Those marked `ignore` need the data that `HAIRPIN_TEST_DATA` points at.

mod buildings;
mod command;
mod containers;
mod decode;
mod download;
mod expressions;
mod filters;
mod flat;
mod fog;
mod fonts;
mod geojson;
mod guest;
mod http;
mod http_cache;
mod http_faults;
mod http_secrets;
mod http_styles;
mod live;
mod markers;
mod materials;
mod palette;
mod properties;
mod provider;
mod scene_file;
mod streaming;
mod strokes;
mod style_file;
mod style_layers;
mod support;
mod terrain;
mod terrain_faults;
mod terrain_views;
mod text;
mod user_shaders;
