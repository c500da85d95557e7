//! The presets, in the order in which a whole map draws them.
//!
//! OpenMapTiles and Mapbox Streets say what a feature is in `class`; Protomaps and Shortbread in
//! `kind`. Layers are listed in the order OpenMapTiles, Protomaps, Shortbread, Mapbox Streets.

use super::labels;
use super::textures::{self, Make};
use crate::scene::Length::{Metres, Pixels};
use crate::scene::{Area, Building, Cap, Join, Label, Shape, Stroke};

macro_rules! presets {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A ready-made renderer.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
        #[non_exhaustive]
        pub enum Preset {$(
            $(#[$doc])*
            #[serde(rename = $name)]
            $variant,
        )*}

        impl Preset {
            /// All of them, from the bottom of a map up.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that scene files know it by.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

presets! {
    /// Residential, commercial and industrial land.
    BuiltUp = "built-up",
    /// Grass, fields, scrub and woods, in one pale green.
    LandCover = "land-cover",
    /// Parks, gardens, playing fields and nature reserves.
    Parks = "parks",
    /// Woods and forests.
    Woods = "woods",
    /// Bare rock, scree and sand.
    Rock = "rock",
    /// Glaciers and snow.
    Ice = "ice",
    /// Rivers, canals and streams, as lines.
    Rivers = "rivers",
    /// Seas, lakes and wide rivers.
    Water = "water",
    /// The borders of countries and states.
    Boundaries = "boundaries",
    /// Footpaths and tracks.
    Paths = "paths",
    /// The outline under the minor roads.
    MinorRoadCasings = "minor-road-casings",
    /// The outline under the major roads.
    MajorRoadCasings = "major-road-casings",
    /// Streets, and tertiary and service roads.
    MinorRoads = "minor-roads",
    /// Motorways, and trunk, primary and secondary roads.
    MajorRoads = "major-roads",
    /// Railways.
    Railways = "railways",
    /// Buildings, extruded.
    Buildings = "buildings",
    /// The names of shops, stations and other points of interest.
    PoiLabels = "poi-labels",
    /// The names of rivers and canals, along them.
    RiverLabels = "river-labels",
    /// The names of roads, along them.
    RoadLabels = "road-labels",
    /// The names of lakes, bays and seas.
    WaterLabels = "water-labels",
    /// The names and heights of peaks and passes.
    PeakLabels = "peak-labels",
    /// The names of countries, cities, towns, villages and districts.
    PlaceLabels = "place-labels",
}

pub(super) struct Entry {
    pub(super) layers: &'static [&'static str],
    pub(super) filter: String,
    pub(super) min_zoom: f64,
    pub(super) shape: Shape,
    /// By day and by night.
    pub(super) colors: [u32; 2],
    pub(super) texture: Option<Make>,
}

const LAND: &[&str] = &["landcover", "landuse", "land"];
const ROADS: &[&str] = &["transportation", "roads", "streets", "road"];
const MINOR: &str = "tertiary, tertiary_link, minor, minor_road, service, street, street_limited, \
                     residential, unclassified, living_street";
const MAJOR: &str = "motorway, trunk, primary, secondary, highway, major_road, motorway_link, \
                     trunk_link, primary_link, secondary_link";

fn any_of(classes: &str) -> String {
    format!("(class == {{{classes}}} || kind == {{{classes}}})")
}

fn above_ground(classes: &str) -> String {
    any_of(classes)
        + " && brunnel != tunnel && is_tunnel != true && tunnel != true && structure != tunnel"
}

/// Widths in pixels at four zooms, and in metres from zoom 18 on, plus a casing's extra pixels.
fn road(widths_px: [f64; 4], width_m: f64, casing_px: f64) -> Stroke {
    let [a, b, c, d] = [(7.0, 0.3), (12.0, 0.6), (14.0, 0.85), (16.0, 1.0)];
    let stop =
        |(zoom, share): (f64, f64), width_px: f64| (zoom, Pixels(width_px + share * casing_px));
    let last = (18.0, Metres(width_m + 0.45 * casing_px));
    let stops = [
        stop(a, widths_px[0]),
        stop(b, widths_px[1]),
        stop(c, widths_px[2]),
        stop(d, widths_px[3]),
        last,
    ];
    Stroke::new(stops).join(Join::Round)
}

impl Preset {
    pub(super) fn entry(self) -> Entry {
        let area = |layers, filter, colors, texture| Entry {
            layers,
            filter,
            min_zoom: 0.0,
            shape: Shape::Area(Area::default()),
            colors,
            texture,
        };
        let line = |layers, filter, min_zoom, stroke: Stroke, colors, texture| Entry {
            min_zoom,
            shape: Shape::Stroke(stroke.outlines(false)),
            ..area(layers, filter, colors, texture)
        };
        let thin = |from_px, to_px| Stroke::new([(10.0, Pixels(from_px)), (17.0, Pixels(to_px))]);
        let minor = |casing_px| road([0.2, 0.5, 2.2, 6.5], 9.0, casing_px);
        let major = |casing_px| road([0.7, 2.2, 4.5, 10.0], 13.0, casing_px);
        let stipple = Some(textures::stipple as Make);
        let label = |layers, filter, min_zoom, label: Label, colors| Entry {
            min_zoom,
            shape: Shape::Label(label.into()),
            ..area(layers, filter, colors, None)
        };
        let named = |filter: &str| format!("(has(name) || has(name:latin)) && {filter}");
        let (heights, blue) = ("peak, saddle, volcano, landform", [0x2f6490, 0x7fb0d8]);
        match self {
            Self::PoiLabels => {
                let filter = named(&format!("!{} && !(rank > 14)", any_of(heights)));
                label(
                    &["poi", "pois", "poi_label"],
                    filter,
                    15.5,
                    labels::points_of_interest(),
                    [0x6b6258, 0x9aa3b5],
                )
            }
            Self::RiverLabels => {
                let layers = &["waterway", "water", "water_lines_labels", "natural_label"];
                label(layers, named(&any_of("river, canal")), 11.0, labels::rivers(), blue)
            }
            Self::RoadLabels => {
                let layers = &["transportation_name", "roads", "street_labels", "road"];
                label(
                    layers,
                    named(&any_of(&format!("{MAJOR}, {MINOR}"))),
                    12.0,
                    labels::roads(),
                    [0x3d3a36, 0xc9d0de],
                )
            }
            Self::WaterLabels => {
                let layers = &["water_name", "water", "water_polygons_labels", "natural_label"];
                label(
                    layers,
                    named(&any_of("lake, water, reservoir, bay, sea, ocean")),
                    0.0,
                    labels::water(),
                    blue,
                )
            }
            Self::PeakLabels => {
                let layers = &["mountain_peak", "pois", "natural_label"];
                label(layers, named(&any_of(heights)), 9.0, labels::peaks(), [0x4d3b28, 0xcdbb9f])
            }
            Self::PlaceLabels => {
                let classes = "country, capital, state_capital, city, town, village, hamlet, suburb, \
                               locality, macrohood, settlement, settlement_subdivision";
                label(
                    &["place", "places", "place_labels", "place_label"],
                    named(&any_of(classes)),
                    0.0,
                    labels::places(),
                    [0x2b2926, 0xe8ecf4],
                )
            }
            Self::BuiltUp => {
                let classes = "residential, commercial, industrial, retail, urban_area";
                area(LAND, any_of(classes), [0xe9e4da, 0x1b212e], None)
            }
            Self::LandCover => {
                let classes = "grass, grassland, meadow, farmland, agriculture, crop, orchard, \
                               vineyard, scrub, heath, wetland, wood, forest";
                area(LAND, any_of(classes), [0xdae6c2, 0x18251f], stipple)
            }
            Self::Parks => {
                let classes = "park, garden, pitch, playground, recreation_ground, golf_course, \
                               cemetery, national_park, nature_reserve, protected_area";
                let layers = &["park", "landcover", "landuse", "land", "landuse_overlay"];
                area(
                    layers,
                    any_of(classes) + " || subclass == {park, garden}",
                    [0xc9e0b0, 0x1a2e24],
                    stipple,
                )
            }
            Self::Woods => area(LAND, any_of("wood, forest"), [0xa9cc98, 0x173024], stipple),
            Self::Rock => area(
                LAND,
                any_of("rock, bare_rock, scree, shingle, barren, sand, beach"),
                [0xe0dacd, 0x22262f],
                stipple,
            ),
            Self::Ice => {
                let layers = &["landcover", "landuse", "water_polygons"];
                area(layers, any_of("ice, glacier, snow"), [0xf4f9fd, 0x323d52], None)
            }
            Self::Rivers => {
                let (layers, filter) =
                    (&["waterway", "water", "water_lines"], above_ground("river, canal, stream"));
                line(
                    layers,
                    filter,
                    8.0,
                    thin(0.6, 3.0),
                    [0x93c1e6, 0x1d3a5c],
                    Some(textures::current),
                )
            }
            Self::Water => {
                let filter = "kind != glacier && brunnel != tunnel".into();
                area(
                    &["water", "water_polygons", "ocean"],
                    filter,
                    [0x9fc8ea, 0x14294a],
                    Some(textures::ripples),
                )
            }
            Self::Boundaries => {
                // Mapbox Streets, which alone has `worldview`, counts its levels from 0.
                let filter = "(admin_level <= 1 || admin_level <= 4 && !has(worldview) || \
                              kind == {country, region}) && maritime != {1, true, 'true'}";
                let layers = &["boundary", "boundaries", "admin"];
                line(
                    layers,
                    filter.into(),
                    0.0,
                    thin(1.0, 2.0).dash([4.0, 2.0]),
                    [0x9a8fae, 0x6a6488],
                    Some(textures::current),
                )
            }
            Self::Paths => {
                let filter =
                    above_ground("path, track, footway, cycleway, bridleway, steps, pedestrian");
                let filter = filter
                    + " && kind_detail != {sidewalk, crossing} && type != {sidewalk, crossing}";
                line(ROADS, filter, 13.5, thin(0.2, 1.1), [0xbfae96, 0x3a4152], None)
            }
            Self::MinorRoadCasings => {
                line(ROADS, above_ground(MINOR), 12.0, minor(1.8), [0xcfc8bb, 0x11151e], None)
            }
            Self::MajorRoadCasings => {
                line(ROADS, above_ground(MAJOR), 7.0, major(2.0), [0xd99f4e, 0x11151e], None)
            }
            Self::MinorRoads => line(
                ROADS,
                above_ground(MINOR),
                12.0,
                minor(0.0),
                [0xffffff, 0x39425a],
                Some(textures::street),
            ),
            Self::MajorRoads => line(
                ROADS,
                above_ground(MAJOR),
                4.0,
                major(0.0),
                [0xffd484, 0x8a7444],
                Some(textures::highway),
            ),
            Self::Railways => {
                let filter = above_ground("rail, major_rail, narrow_gauge");
                line(ROADS, filter, 10.0, thin(0.5, 1.6).cap(Cap::Butt), [0xa5a3a8, 0x495066], None)
            }
            Self::Buildings => {
                let filter =
                    "hide_3d != true && extrude != 'false' && underground != 'true'".into();
                let entry = area(
                    &["building", "buildings"],
                    filter,
                    [0xe3ddd3, 0x323b50],
                    Some(textures::windows),
                );
                Entry { min_zoom: 14.0, shape: Shape::Building(Building::default()), ..entry }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Filter;

    #[test]
    fn every_filter_parses() {
        for preset in Preset::ALL {
            assert_eq!(preset.entry().filter.parse::<Filter>().err(), None, "{preset:?}");
        }
    }
}
