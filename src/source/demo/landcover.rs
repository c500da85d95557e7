//! What nature put in the valley: woods, rock and snow by height and slope, and water.

use glam::{Vec2, vec2};

use super::SIZE_M;
use super::features::{Features, smoothed};
use super::noise::{chance, ragged, ramp};
use super::relief::{PEAKS, Relief, STEP_M};
use super::valley::{self, HEAD_NORTH_M, LAKE_NORTH_M, PASS_NORTH_M};
use crate::geo::{Isolines, Rect, passes_east_of, signed_area};
use crate::source::mvt::GeometryKind::{Lines, Points, Rings};

const SAMPLES: usize = 513;
const SMALLEST_PATCH_M2: f64 = 5000.0;

/// The ground at one place.
struct Site {
    valley: Vec2,
    height_m: f32,
    slope: f32,
    /// From about -1 to 1, to break up straight edges.
    whim: f32,
}

/// Each class covers the ground where its measure is above zero. Later ones lie on top.
type Measure = fn(&Site) -> f32;
const CLASSES: [(&str, Measure); 4] = [
    ("grass", |site| 1500.0 + 150.0 * site.whim - site.height_m),
    ("wood", |site| {
        let above_floor_m = site.valley.x.abs() - valley::half_width_m(site.valley.y) - 130.0;
        let pasture = ramp(900.0, 300.0, (site.valley.y - PASS_NORTH_M).abs())
            * ramp(0.0, 300.0, site.valley.x);
        let tree_line_m = 1720.0 - 620.0 * pasture - site.height_m;
        tree_line_m.min(above_floor_m).min(site.height_m - 150.0).min(150.0) + 260.0 * site.whim
    }),
    ("rock", |site| site.height_m + 520.0 * site.slope + 170.0 * site.whim - 2520.0),
    ("ice", |site| site.height_m - 420.0 * site.slope + 130.0 * site.whim - 2020.0),
];

pub(super) fn add(relief: &Relief, features: &mut Features) {
    let to_position = |cells: Vec2| (cells / (SAMPLES - 1) as f32 - 0.5) * SIZE_M;
    let site = |index: usize| {
        let at = to_position(vec2((index % SAMPLES) as f32, (index / SAMPLES) as f32));
        let slope = relief.gradient(at, STEP_M).length();
        Site {
            valley: valley::locate(at),
            height_m: relief.at(at),
            slope,
            whim: ragged(at / 520.0),
        }
    };
    let sites: Vec<_> = (0..SAMPLES * SAMPLES).map(site).collect();
    let mut tracer = Isolines::default();
    for (class, measure) in CLASSES {
        // Squeezed between -1 and 1, so that zero is the only line. Nothing grows at sea level,
        // which closes every ring.
        let value =
            |site: &Site| (measure(site).min(site.height_m - 5.0) / 1000.0).clamp(-0.9, 0.9);
        let mut rings = Vec::new();
        tracer.trace(&sites.iter().map(value).collect::<Vec<_>>(), SAMPLES, |_, line| {
            rings.push(smoothed(line.iter().copied().map(to_position).collect(), 1));
        });
        for polygon in polygons(rings) {
            features.add("landcover", Rings, polygon, &[("class", class.into())]);
        }
    }
    add_water(relief, features);
    add_peaks(relief, features);
}

/// Puts each hole behind the smallest outer ring around it.
fn polygons(rings: Vec<Vec<Vec2>>) -> Vec<Vec<Vec<Vec2>>> {
    let measured = rings.into_iter().map(|ring| (signed_area(&ring), ring));
    let (mut outers, holes): (Vec<_>, Vec<_>) = measured
        .filter(|(area, _)| area.abs() > SMALLEST_PATCH_M2)
        .partition(|(area, _)| *area > 0.0);
    outers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut polygons: Vec<_> =
        outers.into_iter().map(|(_, ring)| (Rect::around(&ring), vec![ring])).collect();
    for (_, hole) in holes {
        let (bounds, point) = (Rect::around(&hole), hole[0]);
        let passes_east = |ends: &&[Vec2]| passes_east_of([ends[0], ends[1]], point);
        let around = |(outer, rings): &&mut (Rect, Vec<Vec<Vec2>>)| {
            outer.contains(bounds) && rings[0].windows(2).filter(passes_east).count() % 2 == 1
        };
        if let Some((_, rings)) = polygons.iter_mut().find(around) {
            rings.push(hole);
        }
    }
    polygons.into_iter().map(|(_, rings)| rings).collect()
}

fn add_water(relief: &Relief, features: &mut Features) {
    features.add_one("water", Rings, valley::shore(), "lake", "");
    features.add_one(
        "water_name",
        Points,
        vec![valley::place(-110.0, LAKE_NORTH_M)],
        "lake",
        "Lai Ner",
    );
    let course = (0..560u16).map(|step| HEAD_NORTH_M - 30.0 * f32::from(step));
    let river = course.map(|north_m| valley::place(valley::river_across_m(north_m), north_m));
    features.add_one("waterway", Lines, river.collect(), "river", "Ova da Furcla");

    // A stream runs downhill from a spring, and counts only if it gets to the river.
    for spring in 0..26 {
        let north_m = -5500.0 + 420.0 * spring as f32;
        let side = if spring % 2 == 0 { 1.0 } else { -1.0 };
        let mut at = valley::place(side * (1700.0 + 500.0 * chance(spring, 1)), north_m);
        let mut stream = Vec::new();
        while stream.len() < 120 && (side < 0.0 || (north_m - PASS_NORTH_M).abs() > 1200.0) {
            stream.push(at);
            let Vec2 { x: across_m, y: north_m } = valley::locate(at);
            let to_river = valley::place(valley::river_across_m(north_m), north_m) - at;
            if to_river.length() < 40.0 && north_m < HEAD_NORTH_M {
                stream.push(at + to_river);
                features.add_one("waterway", Lines, smoothed(stream, 1), "stream", "");
                break;
            }
            let pull = if across_m.abs() < valley::half_width_m(north_m) { 0.2 } else { 0.07 };
            let flow = to_river.normalize() * pull - relief.gradient(at, 50.0);
            at +=
                Vec2::from_angle(0.45 * ragged(at / 260.0)).rotate(flow.normalize_or_zero()) * 35.0;
        }
    }
}

fn add_peaks(relief: &Relief, features: &mut Features) {
    for (name, near, _) in PEAKS {
        let offset = |i: u16| (vec2((i % 41).into(), (i / 41).into()) - 20.0) * STEP_M;
        let nearby = (0..41 * 41).map(|i| valley::place(near.x, near.y) + offset(i));
        if let Some(summit) = nearby.max_by(|a, b| relief.at(*a).total_cmp(&relief.at(*b))) {
            let height_m = f64::from(relief.at(summit).round());
            let properties =
                [("class", "peak".into()), ("name", name.into()), ("ele", height_m.into())];
            features.add("mountain_peak", Points, vec![vec![summit]], &properties);
        }
    }
}
