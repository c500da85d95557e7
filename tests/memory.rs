//! What decoding reserves. It counts every allocation of the process, so it has one to itself.

use hairpin::stage::{DecodeStage, LayerChoice};

#[global_allocator]
static ALLOCATOR: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn a_tile_of_many_parts_decodes_within_32_mb() {
    let root = std::env::var("HAIRPIN_TEST_DATA").unwrap();
    let bytes = std::fs::read(format!("{root}/samples/many-parts-11-328-791.mvt")).unwrap();
    let tile = DecodeStage::default().vector(&bytes, None, LayerChoice::All).unwrap();
    let most_parts = tile.layers.iter().flat_map(|layer| {
        (0..layer.ids.len() as u32).map(|feature| layer.geometry.part_numbers(feature).len())
    });
    assert!(most_parts.max().unwrap() > 1000 && tile.dropped_features == 0);
    println!("peak: {} bytes", ALLOCATOR.peak_usage());
    assert!(ALLOCATOR.peak_usage() < 32_000_000);
}
