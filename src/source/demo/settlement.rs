//! What people put in the valley: roads, fields, a town and its villages.

use glam::{Vec2, vec2};

use super::features::{Features, smoothed};
use super::noise::{chance, noise};
use super::relief::Relief;
use super::valley::{self, HEAD_NORTH_M, LAKE_NORTH_M, PASS_NORTH_M, place};
use crate::source::mvt::GeometryKind::{Lines, Points, Rings};

const BENDS: u8 = 9;
const BLOCK_M: Vec2 = vec2(105.0, 135.0);

/// Each place's name and class, how far north it lies, and how many blocks it reaches each way.
const PLACES: [(&str, &str, f32, [i32; 2]); 3] = [
    ("Sankt Serpentin", "town", -60.0, [4, 5]),
    ("Plaun", "village", 2300.0, [1, 2]),
    ("Riva", "village", -3500.0, [2, 2]),
];

pub(super) fn add(relief: &Relief, features: &mut Features) {
    add_fields(features);
    for (name, class, north_m, blocks) in PLACES {
        features.add_one(
            "place",
            Points,
            vec![place(main_road_across_m(north_m), north_m)],
            class,
            name,
        );
        add_streets(north_m, blocks, features);
    }
    let course = (0..260u16).map(|step| HEAD_NORTH_M - 500.0 - 60.0 * f32::from(step));
    let main_road = course.map(|north_m| place(main_road_across_m(north_m), north_m)).collect();
    add_road(features, main_road, "secondary", "Via Maistra");
    add_road(features, pass_road(), "primary", "Pass dallas Curvas");

    let summit = place(3000.0, PASS_NORTH_M);
    let height_m = f64::from(relief.at(summit).round());
    let properties = [
        ("class", "saddle".into()),
        ("name", "Pass dallas Curvas".into()),
        ("ele", height_m.into()),
    ];
    features.add("mountain_peak", Points, vec![vec![summit]], &properties);
    add_building(features, summit + vec2(0.0, 70.0), Vec2::X, vec2(24.0, 13.0), 14.0);
}

fn add_road(features: &mut Features, line: Vec<Vec2>, class: &str, name: &str) {
    features.add_one("transportation", Lines, line.clone(), class, "");
    features.add_one("transportation_name", Lines, line, class, name);
}

/// The main road keeps east of the river, and swings out around the lake.
fn main_road_across_m(north_m: f32) -> f32 {
    0.16 * valley::half_width_m(north_m)
        + 370.0 * (-((north_m - LAKE_NORTH_M) / 950.0).powi(4)).exp()
}

pub(super) fn pass_road() -> Vec<Vec2> {
    let start_m = PASS_NORTH_M - 620.0;
    let mut corners =
        vec![place(main_road_across_m(start_m), start_m), place(430.0, start_m + 120.0)];
    for bend in 0..BENDS {
        let (climbed, luck) = (f32::from(bend) / f32::from(BENDS - 1), chance(bend.into(), 3));
        let across_m = 720.0 + 1500.0 * climbed;
        let side = if bend % 2 == 0 { 1.0 } else { -1.0 };
        let reach_m = side * (470.0 - 230.0 * climbed + 130.0 * luck);
        // In along the slope, round the bend, and out again a little higher.
        for (up_m, along) in [(-62.0, 0.55), (-52.0, 1.0), (52.0, 1.0), (62.0, 0.55)] {
            corners.push(place(across_m + up_m, PASS_NORTH_M) + vec2(0.0, -reach_m * along));
        }
    }
    let beyond = (0..24u8).map(|step| 2480.0 + 260.0 * f32::from(step));
    corners.extend(beyond.map(|across_m| {
        place(across_m, PASS_NORTH_M) + vec2(0.0, 150.0 * ((across_m - 3000.0) / 330.0).sin())
    }));
    smoothed(corners, 3)
}

/// Whether a place on the floor is clear of the river and the lake.
fn is_dry(Vec2 { x: across_m, y: north_m }: Vec2, margin_m: f32) -> bool {
    (across_m - valley::river_across_m(north_m)).abs() > margin_m
        && (north_m - LAKE_NORTH_M).abs() > 1080.0
}

/// A bent grid of streets around the main road, with houses along them.
fn add_streets(center_north_m: f32, [columns, rows]: [i32; 2], features: &mut Features) {
    let to_valley = |grid: Vec2| {
        let north_m = center_north_m + grid.y * BLOCK_M.y + 30.0 * noise(grid * 0.37 + 9.0);
        let bend_m = 26.0 * noise(grid * 0.41) * grid.x.abs().min(1.0);
        vec2(main_road_across_m(north_m) + grid.x * BLOCK_M.x + bend_m, north_m)
    };
    let to_position = |grid: Vec2| place(to_valley(grid).x, to_valley(grid).y);
    let reach = vec2(columns as f32, rows as f32) + 0.6;
    let outskirts = |grid: Vec2| (grid / reach).length();

    let outline =
        (0..48u8).map(|step| Vec2::from_angle(-f32::from(step) / 48.0 * std::f32::consts::TAU));
    features.add_one(
        "landuse",
        Rings,
        outline
            .map(|around| to_position(around * reach * (0.95 + 0.12 * noise(around * 2.2))))
            .collect(),
        "residential",
        "",
    );
    for (column, row) in
        (-columns..=columns).flat_map(|column| (-rows..=rows).map(move |row| (column, row)))
    {
        let corner = vec2(column as f32, row as f32);
        for (street, heading) in (0..).zip([Vec2::X, Vec2::Y]) {
            let along = |t: f32| corner + heading * t;
            let is_main_road = column == 0 && heading == Vec2::Y;
            let steps = [0.0, 0.25, 0.5, 0.75, 1.0].map(along);
            let is_bridge = heading == Vec2::X && row % 3 == 0;
            let is_clear = steps
                .iter()
                .all(|&grid| is_dry(to_valley(grid), if is_bridge { 0.0 } else { 24.0 }));
            if outskirts(along(0.0)).max(outskirts(along(1.0))) > 1.0 || !is_clear {
                continue;
            }
            if !is_main_road {
                features.add_one(
                    "transportation",
                    Lines,
                    steps.map(to_position).into(),
                    "minor",
                    "",
                );
            }
            let direction = (to_position(along(1.0)) - to_position(corner)).normalize();
            let plots: &[f32] = if heading == Vec2::X { &[0.5] } else { &[0.18, 0.39, 0.61, 0.82] };
            for (plot, (&t, side)) in (0..).zip(plots.iter().flat_map(|t| [(t, -1.0), (t, 1.0)])) {
                let luck = |what: i32| {
                    chance(column * 64 + street * 16 + plot, row * 8 + what + center_north_m as i32)
                };
                let at = to_position(along(t)) + direction.perp() * side * (21.0 + 4.0 * luck(0));
                let central = 1.0 - outskirts(along(t));
                if luck(1) < 0.5 + central && is_dry(valley::locate(at), 34.0) {
                    let half_size = vec2(8.0 + 4.0 * luck(2), 7.0 + 3.0 * luck(3));
                    add_building(
                        features,
                        at,
                        direction,
                        half_size,
                        8.0 + (4.0 + 18.0 * central) * luck(4),
                    );
                }
            }
        }
    }
    // The church and its tower, in the middle of a block.
    let church = to_position(vec2(0.5, 0.5));
    add_building(features, church, Vec2::Y, vec2(22.0, 9.0), 20.0);
    add_building(
        features,
        church - vec2(0.0, 27.0),
        Vec2::Y,
        Vec2::splat(5.0),
        30.0 + 6.0 * rows as f32,
    );
}

fn add_building(
    features: &mut Features,
    at: Vec2,
    direction: Vec2,
    half_size: Vec2,
    height_m: f32,
) {
    let corners = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
    let ring = corners.map(|corner| at + direction.rotate(corner * half_size));
    features.add(
        "building",
        Rings,
        vec![ring.into()],
        &[("render_height", f64::from(height_m.round()).into())],
    );
}

/// Strips across the floor, on either side of the river.
fn add_fields(features: &mut Features) {
    for (strip, column) in (-70..36).flat_map(|strip| (-2..2).map(move |column| (strip, column))) {
        let corner = |(east, north): (f32, f32)| {
            let north_m = (strip as f32 + north) * 105.0 + 22.0 * (column as f32 + east);
            vec2((column as f32 + east) * 0.52 * valley::half_width_m(north_m), north_m)
        };
        let ring = [(0.03, 0.94), (0.97, 0.94), (0.97, 0.06), (0.03, 0.06)].map(corner);
        if chance(strip, column) < 0.55 && ring.iter().all(|&corner| is_dry(corner, 0.0)) {
            features.add_one(
                "landcover",
                Rings,
                ring.map(|at| place(at.x, at.y)).into(),
                "farmland",
                "",
            );
        }
    }
}
