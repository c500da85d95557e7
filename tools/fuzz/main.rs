//! Gives libFuzzer's inputs to the target that `HAIRPIN_FUZZ` names. One binary saves three links.

#![no_main]

#[path = "../../tests/suite/fuzz/targets.rs"]
mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let wanted = std::env::var("HAIRPIN_FUZZ").unwrap_or_default();
    let found = targets::ALL.into_iter().find(|(name, _)| *name == wanted);
    found.expect("HAIRPIN_FUZZ must be tile, filter, polyline or style").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
