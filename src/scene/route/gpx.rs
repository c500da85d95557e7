//! GPX 1.0 and 1.1, under any namespace or prefix.

use roxmltree::{Document, Node, ParsingOptions};

use super::{Route, RouteError};
use crate::geo::{LonLat, Track, TrackError};

/// Room for a million points with a height, a time and the line breaks between them.
const MAX_NODES: u32 = 12_000_000;

pub(super) fn read(text: &str) -> Result<Route, RouteError> {
    // The tree of so many would take gigabytes.
    if ["<trkpt", "<rtept"].iter().any(|tag| text.matches(tag).nth(Track::MAX_POINTS).is_some()) {
        return Err(TrackError::TooManyPoints.into());
    }
    let options = ParsingOptions { nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).map_err(|error| {
        RouteError::Content(format!("not valid GPX: {:.200}", error.to_string()))
    })?;
    let root = document.root_element();
    if !root.has_tag_name("gpx") {
        let name = root.tag_name().name();
        return Err(RouteError::Content(format!(
            "not GPX: it starts with <{name:.60}>, not <gpx>"
        )));
    }
    let segments = named(root, "trk").flat_map(|track| named(track, "trkseg"));
    let mut parts: Vec<_> = segments.map(|it| positions(it, "trkpt")).collect::<Result<_, _>>()?;
    if parts.iter().all(Vec::is_empty) {
        parts = named(root, "rte").map(|it| positions(it, "rtept")).collect::<Result<_, _>>()?;
    }
    if parts.iter().all(Vec::is_empty) {
        return Err(RouteError::Content("the GPX has no <trkpt> and no <rtept>".into()));
    }
    Route::from(Track::from_parts(parts)?).with_waypoints(positions(root, "wpt")?)
}

fn named<'a>(parent: Node<'a, 'a>, name: &str) -> impl Iterator<Item = Node<'a, 'a>> {
    parent.children().filter(move |child| child.has_tag_name(name))
}

fn positions(parent: Node<'_, '_>, name: &str) -> Result<Vec<LonLat>, RouteError> {
    let position = |node: Node<'_, '_>| {
        let degrees = |key| node.attribute(key)?.trim().parse().ok();
        let position = degrees("lon").zip(degrees("lat")).map(|(lon, lat)| LonLat::new(lon, lat));
        position.filter(|position| position.is_on_earth()).ok_or_else(|| {
            let line = node.document().text_pos_at(node.range().start).row;
            let [lat, lon] = ["lat", "lon"].map(|key| node.attribute(key).unwrap_or_default());
            RouteError::Content(format!(
                "line {line}: <{name}> needs degrees, but has lat={lat:.32?} and lon={lon:.32?}"
            ))
        })
    };
    named(parent, name).map(position).collect()
}
