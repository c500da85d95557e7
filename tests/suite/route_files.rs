//! Routes from files and text.

use hairpin::{Congestion, LonLat, Route, RouteError, Track, TrafficSpan};
use serde_json::json;

use crate::command::hairpin;
use crate::support::data;
use crate::support::gpu::{BLUE, CLEAR, RED};

/// The example in Google's description of the format.
const POLYLINE: &str = "_p~iF~ps|U_ulLnnqC_mqNvxq`@";
const POINTS: [[f64; 2]; 3] = [[-120.2, 38.5], [-120.95, 40.7], [-126.453, 43.252]];
const DEGREE_M: f64 = 111_319.490_793;

fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Route, RouteError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Route::load(folder.path().join(name))
}

fn degrees(track: &Track) -> Vec<[f64; 2]> {
    track.points().map(|it| [it.lon, it.lat].map(|value| (value * 1e7).round() / 1e7)).collect()
}

fn gpx_points(tag: &str, points: &[[f64; 2]]) -> String {
    let point = |[lon, lat]: &[f64; 2]| format!("<{tag} lon='{lon}' lat=' {lat} '/>\r\n");
    points.iter().map(point).collect()
}

#[test]
fn every_format_gives_the_same_points_however_it_was_saved() {
    let line = json!({ "type": "LineString", "coordinates": POINTS });
    let (track, route) = (gpx_points("g:trkpt", &POINTS), gpx_points("rtept", &POINTS));
    let texts = [
        POLYLINE.into(),
        format!("{}\r\n{}", &POLYLINE[..9], &POLYLINE[9..]),
        format!("{line:#}"),
        json!({ "type": "Feature", "properties": null, "geometry": line }).to_string(),
        format!("<g:gpx xmlns:g='urn:any'><g:trk><g:trkseg>{track}</g:trkseg></g:trk></g:gpx>"),
        format!("<?xml version='1.0'?><gpx><trk><trkseg/></trk><rte>{route}</rte></gpx>"),
    ];
    for text in texts {
        for saved in [text.clone(), format!("\u{feff}\r\n{text}\r\n")] {
            assert_eq!(degrees(load("way.txt", &saved).unwrap().track()), POINTS, "{saved}");
        }
    }
    let tenths = [[-12.02, 3.85], [-12.095, 4.07], [-12.6453, 4.3252]];
    assert_eq!(degrees(load("way.polyline6", POLYLINE).unwrap().track()), tenths);
}

#[test]
fn a_gpx_file_s_segments_follow_each_other_without_the_gaps() {
    let segment = |points: &[_]| format!("<trkseg>{}</trkseg>", gpx_points("trkpt", points));
    let text = [
        "<gpx xmlns='http://www.topografix.com/GPX/1/0'>",
        &gpx_points("wpt", &[[1.0, 2.0]]),
        &format!("<rte>{}</rte>", gpx_points("rtept", &POINTS)),
        &format!("<trk>{}{}</trk>", segment(&[[0.0, 0.0], [1.0, 0.0]]), segment(&[[2.0, 0.0]])),
        &format!("<trk>{}</trk></gpx>", segment(&[[5.0, 0.0], [5.0, 0.0], [7.0, 0.0]])),
    ];
    // With a name in Latin-1.
    let bytes =
        [text[0].as_bytes(), b"<name>Go\xfbter</name>", text[1..].concat().as_bytes()].concat();
    let route = load("days.gpx", bytes).unwrap();
    assert!((route.track().length_m() - 3.0 * DEGREE_M).abs() < 1e-3);
    assert_eq!(
        (route.track().points().len(), route.waypoints()),
        (6, &[LonLat::new(1.0, 2.0)][..])
    );
}

#[test]
fn geojson_features_carry_traffic_manoeuvres_alternatives_and_waypoints() {
    let feature = |kind, coordinates, properties| json!({ "type": "Feature", "properties": properties, "geometry": { "type": kind, "coordinates": coordinates } });
    let features = [
        feature("LineString", json!([[0, 0], [1, 0]]), json!({ "traffic": 1200 })),
        feature("LineString", json!([[0, 0], [2, 1]]), json!({ "alternative": true })),
        feature(
            "LineString",
            json!([[1, 0], [3, 0]]),
            json!({ "traffic": "heavy", "manoeuvre": true }),
        ),
        feature("Point", json!([3, 0, 250]), json!({})),
    ];
    let text = json!({ "type": "FeatureCollection", "features": features }).to_string();
    let route = Route::from_geojson(&text).unwrap();
    let [.., turn_m, end_m] = *route.track().distances_m() else { panic!() };
    assert_eq!([turn_m, end_m].map(|metres| (metres / DEGREE_M).round()), [1.0, 3.0]);
    assert_eq!(
        route.traffic(),
        [TrafficSpan { metres: turn_m..end_m, congestion: Congestion::Heavy }]
    );
    assert_eq!(route.manoeuvres_m(), [turn_m]);
    assert_eq!(degrees(&route.alternatives()[0]), [[0.0, 0.0], [2.0, 1.0]]);
    assert_eq!(route.waypoints(), [LonLat::new(3.0, 0.0)]);
}

#[test]
fn mistakes_name_the_file_and_the_cause() {
    for (text, cause) in [
        ("", "no points"),
        ("lon,lat\n1,2", "character 4 is ','"),
        (&POLYLINE[..12], "ends within a point"),
        ("~~~~~~~~~~~~~~~~", "not an encoded polyline"),
        ("_izlhA~rlgdF", "precision 6"),
        ("{\"type\": \"LineString\"", "not valid GeoJSON"),
        ("{\"type\": \"Point\", \"coordinates\": [1, 2]}", "no LineString"),
        ("{\"type\": \"LineString\", \"coordinates\": [[0, 0], [37, -122]]}", "point 2"),
        ("<gpx><trk>", "not valid GPX"),
        ("<kml/>", "<kml>"),
        ("<gpx><wpt lat='1' lon='2'/></gpx>", "no <trkpt>"),
        ("<gpx><rte>\n<rtept lat='45,9' lon='6'/></rte></gpx>", "line 2: <rtept>"),
    ] {
        let message = load("way.txt", text).unwrap_err().to_string();
        assert!(message.contains("way.txt") && message.contains(cause), "{message}");
    }
    assert!(Route::load("nowhere.gpx").unwrap_err().to_string().contains("nowhere.gpx"));
}

#[test]
fn details_that_make_no_sense_are_refused() {
    let route = || Route::from_polyline(POLYLINE, 5).unwrap();
    let span = |start, end| TrafficSpan { metres: start..end, congestion: Congestion::Slow };
    for (outcome, cause) in [
        (route().with_traffic([span(0.0, 1.0), span(9.0, 3.0)]), "traffic span 2 runs from 9 m"),
        (route().with_traffic([span(0.0, f64::NAN)]), "traffic span 1"),
        (route().with_manoeuvres([f64::NAN]), "manoeuvre 1"),
        (route().with_manoeuvres(std::iter::repeat(1.0)), "more than 100000 manoeuvres"),
        (route().with_waypoints([LonLat::new(0.0, 91.0)]), "waypoint 1"),
        (route().with_alternatives(vec![route().track().clone(); 9]), "more than 8 alternatives"),
        (Route::from_polyline(POLYLINE, 7), "precision is 7"),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn a_real_track_is_the_same_as_gpx_and_as_geojson() {
    let [gpx, geojson] =
        ["gpx", "geojson"].map(|it| Route::load(data::path(&format!("areas/utmb.{it}"))).unwrap());
    assert_eq!(gpx.track(), geojson.track());
    assert!((165e3..180e3).contains(&gpx.track().length_m()), "{:?}", gpx.track());
}

#[test]
fn render_opens_on_a_route_and_cuts_it_at_the_progress() {
    let folder = tempfile::tempdir().unwrap();
    let line = json!({ "type": "LineString", "coordinates": [[179.9, 0], [-179.9, 0]] });
    std::fs::write(folder.path().join("way.json"), line.to_string()).unwrap();
    let scene = "[route]\ncolor = 'red'\ntravelled_color = 'blue'";
    std::fs::write(folder.path().join("scene.toml"), scene).unwrap();
    let render = |flags| {
        hairpin(folder.path(), &format!("render scene.toml -o map.png --size 200x160 {flags}"))
    };

    let ran = render("--route way.json --progress 11132");
    assert_eq!((ran.code, &*ran.stderr), (0, ""));
    let picture = image::open(folder.path().join("map.png")).unwrap().into_rgba8();
    let row = [5, 40, 99, 100, 160, 195].map(|x| picture.get_pixel(x, 80).0);
    assert_eq!(row, [CLEAR, BLUE, BLUE, RED, RED, CLEAR]);

    let ran = render("--route gone.gpx");
    assert!(ran.code == 1 && ran.stderr.contains("gone.gpx"), "{}", ran.stderr);
    assert_eq!(render("--route way.json --progress NaN").code, 2);
}

#[test]
fn the_driver_s_memory_does_not_grow_with_the_frames_of_a_route() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("way.txt"), POLYLINE).unwrap();
    std::fs::write(folder.path().join("scene.toml"), "route.dash = [2, 1]").unwrap();
    let [few, many] = [1, 60].map(|frames| {
        let cameras =
            vec![json!({ "center": POINTS[1], "zoom": 6, "pitch": 0, "bearing": 0 }); frames];
        std::fs::write(folder.path().join("path.json"), json!(cameras).to_string()).unwrap();
        let ran = hairpin(
            folder.path(),
            "bench scene.toml --route way.txt --size 64x64 --path path.json",
        );
        serde_json::from_str::<serde_json::Value>(&ran.stdout).unwrap()["peak_rss_mb"]
            .as_f64()
            .unwrap()
    });
    assert!(many < few + 30.0, "{few} MB, and then {many} MB");
}
