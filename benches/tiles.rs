//! Each stage alone, and the whole pipeline on one and two workers.
//!
//! `HAIRPIN_TEST_DATA=DIR cargo bench`

#[path = "../tests/suite/support/data.rs"]
mod data;

use std::hint::black_box;
use std::sync::Arc;

use criterion::{BatchSize, Criterion, Throughput};
use hairpin::geo::TileId;
use hairpin::pipeline::{Event, Outcome, Pipeline, SourceSpec, TileKey, Work};
use hairpin::source::Compression;
use hairpin::stage::{
    ClipStage, DecodeStage, FilterStage, LayerChoice, Recipe, TerrainGridStage, TessellateStage,
};
use hairpin::{Encoding, Source};

const SAN_FRANCISCO: &str = "areas/san-francisco.omt.pmtiles";

type Tiles = Vec<(TileId, Vec<u8>)>;

fn street_recipe() -> Recipe {
    let mut recipe = Recipe::default();
    data::street_scene("unused").renderers.iter().for_each(|renderer| _ = recipe.add(renderer));
    recipe
}

/// The nine level 14 tiles around Market Street and Van Ness Avenue.
fn downtown() -> Tiles {
    let is_downtown =
        |tile: TileId| tile.z == 14 && tile.x.abs_diff(2620) <= 1 && tile.y.abs_diff(6332) <= 1;
    data::tiles(SAN_FRANCISCO).into_iter().filter(|(tile, _)| is_downtown(*tile)).collect()
}

fn throughput(tiles: &Tiles) -> Throughput {
    let inflated = |(_, stored): &(_, Vec<u8>)| {
        Compression::of_tile(stored, None).inflate(stored, &mut Vec::new()).unwrap().len() as u64
    };
    Throughput::ElementsAndBytes {
        elements: tiles.len() as u64,
        bytes: tiles.iter().map(inflated).sum(),
    }
}

fn vector_stages(criterion: &mut Criterion, name: &str, tiles: &Tiles) {
    let recipe = street_recipe();
    let (mut decode, mut filter) = (DecodeStage::default(), FilterStage::default());
    let (mut clip, mut tessellate) = (ClipStage::default(), TessellateStage::default());
    let mut decode = |bytes| decode.vector(bytes, None, LayerChoice::Only(&recipe.layers)).unwrap();
    let decoded: Vec<_> = tiles.iter().map(|(tile, bytes)| (tile.z, decode(bytes))).collect();
    let mut filtered =
        || decoded.iter().map(|(_, tile)| filter.run(tile, &recipe)).collect::<Vec<_>>();
    let mut clipped = |mut batches: Vec<Vec<_>>| {
        decoded
            .iter()
            .zip(&mut batches)
            .for_each(|((z, tile), batches)| clip.run(tile, batches, &recipe, *z));
        batches
    };

    let mut group = criterion.benchmark_group(name);
    group.throughput(throughput(tiles));
    group.bench_function("decode", |b| {
        b.iter(|| tiles.iter().for_each(|(_, bytes)| _ = black_box(decode(bytes))))
    });
    group.bench_function("filter", |b| b.iter(&mut filtered));
    group.bench_function("clip", |b| {
        b.iter_batched(&mut filtered, &mut clipped, BatchSize::PerIteration)
    });
    let batches = clipped(filtered());
    group.bench_function("tessellate", |b| {
        b.iter(|| {
            for ((z, tile), batches) in decoded.iter().zip(&batches) {
                black_box(tessellate.run(tile, batches, &recipe, *z));
            }
        });
    });
    group.bench_function("all stages", |b| {
        b.iter(|| {
            for (TileId { z, .. }, bytes) in tiles {
                let tile = decode(bytes);
                let mut batches = filter.run(&tile, &recipe);
                clip.run(&tile, &mut batches, &recipe, *z);
                black_box(tessellate.run(&tile, &batches, &recipe, *z));
            }
        });
    });
}

fn elevation_stages(criterion: &mut Criterion) {
    let mut tiles = data::tiles("areas/chamonix.terrarium-png256.pmtiles");
    tiles.retain(|(tile, _)| tile.z == 12 && tile.y == 1458);
    let (mut decode, mut grid) = (DecodeStage::default(), TerrainGridStage::default());
    let mut decoded = || -> Vec<_> {
        tiles
            .iter()
            .map(|(_, bytes)| decode.elevation(bytes, None, Encoding::Terrarium).unwrap())
            .collect()
    };
    let mut group = criterion.benchmark_group("elevation");
    group.throughput(throughput(&tiles));
    group.bench_function("decode", |b| b.iter(&mut decoded));
    let decoded = decoded();
    group.bench_function("terrain grid", |b| {
        b.iter(|| decoded.iter().for_each(|tile| _ = black_box(grid.run(tile))))
    });
}

/// From requests to finished meshes, with the archive read each time.
fn pipeline(criterion: &mut Criterion) {
    let mut tiles = data::tiles(SAN_FRANCISCO);
    tiles.retain(|(tile, _)| tile.z == 14);
    let work = Work::Meshes(Arc::new(street_recipe()));
    let spec = SourceSpec { source: Source::vector(data::path(SAN_FRANCISCO)), work };
    let mut group = criterion.benchmark_group("pipeline");
    group.throughput(throughput(&tiles));
    for workers in [1, 2] {
        let mut pipeline = Pipeline::start(vec![spec.clone()], workers).unwrap();
        assert!(matches!(pipeline.wait(), Some(Event::Opened(_, Ok(_)))));
        group.bench_function(format!("workers: {workers}"), |b| {
            b.iter(|| {
                let request =
                    |&(tile, _): &(TileId, _)| pipeline.request(TileKey { source: 0, tile }, 0.0);
                let tickets: Vec<_> = tiles.iter().map(request).collect();
                pipeline.flush();
                for _ in &tickets {
                    assert!(matches!(
                        pipeline.wait(),
                        Some(Event::Finished(_, Outcome::Meshes { .. }))
                    ));
                }
            });
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    vector_stages(&mut criterion, "san francisco", &downtown());
    vector_stages(&mut criterion, "paris", &data::tiles("areas/paris-z14.omt.pmtiles"));
    elevation_stages(&mut criterion);
    pipeline(&mut criterion);
    criterion.final_summary();
}
