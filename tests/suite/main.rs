//! Tests through the library's and the command's outer faces. They share one binary, which saves
//! a link for each. Those marked `ignore` need the data that `HAIRPIN_TEST_DATA` points at.

mod command;
mod containers;
mod decode;
mod filters;
mod flat;
mod guest;
mod scene_file;
mod streaming;
mod support;
mod terrain;
