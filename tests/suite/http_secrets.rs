//! API keys reach their server, and nothing else.

use std::sync::Arc;

use hairpin::source::TileSource;
use hairpin::{Document, Fetch, SceneFile, Source};
use serde_json::json;

use crate::command::hairpin;
use crate::support::online::*;
use crate::support::server::{Fault, Response, Server};
use crate::support::world::HOME;

const KEY: &str = "s3cr3t";

#[test]
fn a_key_follows_neither_a_redirect_nor_tilejson_to_another_server() {
    let other = Server::new(red_under_blue);
    let (elsewhere, template) = (other.url(&HOME.to_string()), other.url("{z}/{x}/{y}"));
    let server = Server::new(move |request| match &*request.path {
        _ if request.header("x-key") != Some(KEY) => Response::status(401),
        "tiles.json" => Response::ok(json!({ "tiles": [template] }).to_string()),
        "moved" => Response::status(302).header("Location", &elsewhere),
        _ => Response::status(307).header("Location", "/moved"),
    });
    let of_server = network(|it| it.add_header(server.url(""), "X-Key", KEY));
    for path in ["{z}/{x}/{y}", "tiles.json"] {
        let source = Source::vector(server.url(&format!("{path}?key={KEY}")));
        for (source, network) in
            [(source.clone().header("X-Key", KEY), &impatient(None)), (source, &of_server)]
        {
            assert!(
                TileSource::open_blocking(&source, network)
                    .unwrap()
                    .fetch_blocking(HOME)
                    .unwrap()
                    .is_some()
            );
        }
    }
    let seen = other.take_requests();
    assert!(seen.len() == 4 && !format!("{seen:?}").contains(KEY), "{seen:?}");
}

#[test]
fn a_redirect_may_not_go_round_or_lead_to_a_file_or_out_of_https() {
    let plain = Server::new(red_under_blue);
    for (location, cause) in
        [("/again", "without end"), ("file:///none", "not safe"), (&plain.url("0/0/0"), "not safe")]
    {
        let redirect = Response::status(301).header("Location", location);
        let (server, certificate) = Server::secure(move |_| redirect.clone());
        let network = network(|it| {
            (it.root_certificates, it.patience) = (vec![certificate], Default::default())
        });
        let error = network.read(&server.url("style.json").into(), Document::Style).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn the_cache_does_not_show_a_key_even_where_the_server_repeats_it() {
    let cache = tempfile::tempdir().unwrap();
    let server = Server::new(|request| match &*request.path {
        "tiles.json" => Response::ok(
            json!({ "tiles": [format!("{{z}}/{{x}}/{{y}}?{}", request.query)] }).to_string(),
        ),
        _ => red_under_blue(request),
    });
    let source = Source::vector(server.url(&format!("tiles.json?key={KEY}"))).header("X-Key", KEY);
    let source = TileSource::open_blocking(&source, &impatient(Some(cache.path()))).unwrap();
    source.fetch_blocking(HOME).unwrap();
    let files = files_in(cache.path());
    assert_eq!(files.len(), 2);
    for path in files {
        assert!(
            !mentions(&std::fs::read(&path).unwrap(), KEY) && !format!("{path:?}").contains(KEY)
        );
    }
}

#[test]
fn no_message_and_no_debug_output_shows_a_key() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::new(|request| match &*request.path {
        "cut.json" => Response::ok("{ }").fault(Fault::CutOff),
        "dropped.json" => Response::default().fault(Fault::Drop),
        "broken.json" => Response::ok(json!({ "tiles": format!("a?key={KEY}") }).to_string()),
        _ => Response::status(403),
    });
    let url =
        |path| server.url(&format!("{path}?key={KEY}")).replace("://", &format!("://me:{KEY}@"));
    let scene =
        |keys: String| format!("[[renderer]]\npreset = 'water'\nsource = 'a'\n[source.a]\n{keys}");
    let headers = format!("headers.X-Key = '{KEY}'");
    let sound = ["cut.json", "dropped.json", "broken.json", "{z}/{x}/{y}", "a.pmtiles"]
        .map(|path| scene(format!("url = '{}'\n{headers}", url(path))));
    let mistaken = [
        format!("url = '{}", url("unclosed")),
        format!("url = 'http:/one-slash/a?key={KEY}'"),
        format!("tiles = '{}'", url("not-a-list")),
        format!("tiles = 'http://a/{{z}}?b=c d&key={KEY}'"),
        format!("url = 'a.pmtiles'\nheaders = '{KEY}'"),
        format!("headers = {{ X-Key = 'a}}{KEY}', b = 1 }}"),
        format!("url = 'a.pmtiles'\n[source.a.headers]\nX-Key = \"{KEY}\\n\""),
        format!("url = 'a.pmtiles'\n[source.a.headers]\nX-Key = {KEY}"),
    ];
    for text in sound.iter().cloned().chain(mistaken.map(scene)) {
        std::fs::write(folder.path().join("scene.toml"), &text).unwrap();
        for command in ["check", "render -o map.png"] {
            let ran = hairpin(folder.path(), &format!("{command} scene.toml --patience 0"));
            assert!(ran.code == 1 && !ran.stderr.contains(KEY), "{}", ran.stderr);
        }
    }
    for arguments in [
        url("style.json"),
        format!("--set source.a.headers.X={KEY} --set a={}", url("")),
        format!("--header {KEY}"),
    ] {
        let ran = hairpin(folder.path(), &format!("render -o map.png {arguments}"));
        assert!(ran.code == 1 && !ran.stderr.contains(KEY), "{}", ran.stderr);
    }

    let network = network(|it| it.add_header(url(""), "X-Key", KEY));
    let file = SceneFile::new_with(&sound[0], "scene.toml", Arc::new(network.clone()));
    let shown = format!("{file:?} {:?} {:?}", file.scene().unwrap(), settings(network));
    assert!(shown.contains("x-key") && !shown.contains(KEY), "{shown}");
}
