//! The disk cache. Each fetch here is a new start, with nothing in memory.

use std::fs;
use std::path::Path;
use std::time::Duration;

use hairpin::source::{Stored, TileSource};
use hairpin::{Document, Fetch, Source, TileId};

use crate::support::online::*;
use crate::support::server::{Fault, Request, Response, Server};
use crate::support::world::HOME;

fn fetch(server: &Server, cache: &Path, tile: TileId) -> Stored {
    open(server, &impatient(Some(cache))).fetch_blocking(tile)
}

/// It starts as a vector tile does.
fn tile_with(text: &str) -> Vec<u8> {
    [b"\x1a", text.as_bytes()].concat()
}

fn text(stored: Stored) -> String {
    String::from_utf8(stored.unwrap().unwrap().split_off(1)).unwrap()
}

fn lasting(body: impl Into<Vec<u8>>) -> Response {
    Response::ok(body).header("Cache-Control", "max-age=3600")
}

#[test]
fn a_fresh_reply_is_used_without_asking_even_if_it_says_no_tile() {
    let cache = tempfile::tempdir().unwrap();
    let server = Server::new(|request| match tile_of(request) {
        HOME => lasting(tile_with("home")),
        _ => Response::status(404).header("Cache-Control", "max-age=3600"),
    });
    for requests in [2, 0] {
        assert_eq!(text(fetch(&server, cache.path(), HOME)), "home");
        assert_eq!(fetch(&server, cache.path(), HOME.ancestor(3)).unwrap(), None);
        assert_eq!(server.take_requests().len(), requests);
    }
}

#[test]
fn a_stale_reply_is_revalidated() {
    let date = "Sun, 06 Nov 1994 08:49:37 GMT";
    for (name, condition, value) in
        [("ETag", "if-none-match", "W/\"1\""), ("Last-Modified", "if-modified-since", date)]
    {
        let cache = tempfile::tempdir().unwrap();
        let server = Server::new(move |_| Response::ok(tile_with("old")).header(name, value));
        assert_eq!(text(fetch(&server, cache.path(), HOME)), "old");
        server.answer_with(move |_| Response::ok(tile_with("new")).header(name, value));
        assert_eq!(text(fetch(&server, cache.path(), HOME)), "new");
        server.answer_with(move |request| match request.header(condition) == Some(value) {
            true => Response::status(304).header("Cache-Control", "max-age=3600"),
            false => Response::ok(tile_with("sent again")),
        });
        server.take_requests();
        for requests in [1, 0] {
            assert_eq!(text(fetch(&server, cache.path(), HOME)), "new");
            assert_eq!(server.take_requests().len(), requests);
        }
    }
}

#[test]
fn a_stale_reply_serves_when_the_server_does_not_unless_that_is_forbidden() {
    for (control, serves) in
        [("max-age=0", true), ("no-cache", true), ("must-revalidate", false), ("no-store", false)]
    {
        let cache = tempfile::tempdir().unwrap();
        let server =
            Server::new(move |_| Response::ok(tile_with("old")).header("Cache-Control", control));
        fetch(&server, cache.path(), HOME).unwrap();
        assert_eq!(files_in(cache.path()).is_empty(), control == "no-store");
        for fault in [Fault::None, Fault::Drop, Fault::Silence] {
            server.answer_with(move |_| Response::status(503).fault(fault));
            let network = network(|it| {
                *it = impatient(Some(cache.path())).settings().clone();
                it.timeout = Duration::from_millis(300);
            });
            let found = open(&server, &network).fetch_blocking(HOME).ok().flatten();
            assert_eq!(found, serves.then(|| tile_with("old")), "{control} {fault:?}");
        }
    }
}

#[test]
fn an_archive_opens_offline_with_the_tiles_that_were_seen() {
    let cache = tempfile::tempdir().unwrap();
    let file = archive(HOME.ancestry().map(|tile| (tile, vec![tile.z; 20_000])));
    let server =
        Server::new(move |request| Response::ranged(request, &file).header("ETag", "\"1\""));
    let source = Source::vector(server.url("map.pmtiles"));
    let open = || TileSource::open_blocking(&source, &impatient(Some(cache.path()))).unwrap();
    open().fetch_blocking(HOME).unwrap();
    server.go_offline();
    assert_eq!(open().fetch_blocking(HOME).unwrap(), Some(vec![14; 20_000]));
    assert!(open().fetch_blocking(HOME.ancestor(13)).is_err());
}

#[test]
fn the_tiles_used_longest_ago_make_room_but_not_documents_or_other_files() {
    let (cache, server) = (tempfile::tempdir().unwrap(), Server::new(|_| lasting([0x1a; 10_000])));
    let limited =
        || network(|it| (it.cache_dir, it.cache_bytes) = (Some(cache.path().into()), 100_000));
    let (style, tile) = (server.url("style.json").into(), |x| TileId::new(8, x, 0));
    limited().read(&style, Document::Other).unwrap();
    let foreign = cache.path().join("v1/notes.txt");
    fs::write(&foreign, "mine").unwrap();
    for start in [1, 16] {
        let source = open(&server, &limited());
        for x in start..start + 15 {
            source.fetch_blocking(tile(0)).unwrap();
            source.fetch_blocking(tile(x)).unwrap();
            let sizes =
                files_in(cache.path()).into_iter().map(|path| path.metadata().unwrap().len());
            assert!(sizes.sum::<u64>() <= 100_000);
        }
    }
    assert_eq!(server.take_requests().len(), 32);
    server.go_offline();
    let is_kept = |x| fetch(&server, cache.path(), tile(x)).is_ok();
    assert_eq!([0, 1, 20, 29, 30].map(is_kept), [true, false, false, true, true]);
    assert!(
        impatient(Some(cache.path())).read(&style, Document::Other).is_ok() && foreign.exists()
    );
}

#[test]
fn whatever_a_power_cut_leaves_of_a_file_is_fetched_again() {
    let (cache, server) =
        (tempfile::tempdir().unwrap(), Server::new(|_| lasting(tile_with("the tile"))));
    fetch(&server, cache.path(), HOME).unwrap();
    let [path] = &files_in(cache.path())[..] else { panic!("there is not one entry") };
    let whole = fs::read(path).unwrap();
    for kept in (0..whole.len()).step_by(7) {
        let zeroed = [&whole[..kept], &vec![0; whole.len() - kept]].concat();
        for torn in [&whole[..kept], &zeroed].into_iter().filter(|torn| **torn != whole) {
            fs::write(path, torn).unwrap();
            server.take_requests();
            for _ in 0..2 {
                assert_eq!(text(fetch(&server, cache.path(), HOME)), "the tile");
            }
            assert_eq!(server.take_requests().len(), 1);
        }
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_only_off() {
    let (cache, server) =
        (tempfile::tempdir().unwrap(), Server::new(|_| lasting(tile_with("the tile"))));
    // Root can write to a read-only folder, but not below a file.
    let (file, folder) = (cache.path().join("file"), cache.path().join("v1"));
    fs::write(&file, "").unwrap();
    fetch(&server, cache.path(), HOME).unwrap();
    let writable = folder.metadata().unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(&folder, read_only).unwrap();
    for cache in [cache.path(), &file] {
        let source = open(&server, &impatient(Some(cache)));
        HOME.ancestry().for_each(|tile| assert_eq!(text(source.fetch_blocking(tile)), "the tile"));
    }
    assert_eq!(server.take_requests().len(), 1 + 14 + 15);
    fs::set_permissions(&folder, writable).unwrap();
}

#[test]
fn a_reply_that_is_not_what_was_asked_for_neither_enters_the_cache_nor_changes_it() {
    let file = archive([(HOME, tile_with("archived"))]);
    for excuse in [&br#"{"error":"quota exceeded"}"#[..], b"Quota exceeded", b"\xff\xff\0\x01"] {
        let (cache, server) = (tempfile::tempdir().unwrap(), Server::new(move |_| lasting(excuse)));
        let found = || {
            let network = impatient(Some(cache.path()));
            let tiles = ["{z}/{x}/{y}", "tiles.json", "map.pmtiles"].map(|path| {
                let source = TileSource::open_blocking(&Source::vector(server.url(path)), &network);
                source.and_then(|source| source.fetch_blocking(HOME)).ok().flatten()
            });
            let documents =
                DOCUMENTS.map(|(path, kind, _)| network.read(&server.url(path).into(), kind).ok());
            [&tiles[..], &documents].concat()
        };
        found();
        assert!(files_in(cache.path()).is_empty());

        let file = file.clone();
        server.answer_with(move |request| {
            match (&*request.path, DOCUMENTS.iter().find(|(path, ..)| *path == request.path)) {
                (_, Some((.., body))) => Response::ok(*body),
                ("tiles.json", _) => Response::ok(r#"{"tiles": ["{z}/{x}/{y}"]}"#),
                ("map.pmtiles", _) => Response::ranged(request, &file),
                _ => Response::ok(tile_with("served")),
            }
        });
        let good = found();
        assert!(good.iter().all(|it| it.as_ref().is_some_and(|bytes| bytes != excuse)));
        server.answer_with(move |_| lasting(excuse));
        assert_eq!(found(), good);
        server.go_offline();
        assert_eq!(found(), good);
    }
}

const DOCUMENTS: [(&str, Document, &[u8]); 5] = [
    ("style", Document::Style, br#"{"version": 8, "layers": []}"#),
    ("track", Document::GeoJson, br#"{"type": "Point", "coordinates": [0, 0]}"#),
    ("sprite.json", Document::SpriteIndex, br#"{"a": {"x": 0, "y": 0, "width": 1, "height": 1}}"#),
    ("sprite.png", Document::Picture, b"\x89PNG\r\n\x1a\n"),
    ("font", Document::Font, b"OTTO"),
];

#[test]
fn a_server_that_has_kept_one_stale_reply_waiting_is_not_waited_for_until_it_recovers() {
    let cache = tempfile::tempdir().unwrap();
    let server = Server::new(|_| Response::ok(tile_with("old")));
    let tiles = [1, 2, 3].map(|z| HOME.ancestor(z));
    tiles.iter().for_each(|&tile| _ = fetch(&server, cache.path(), tile));
    server.answer_with(|request| match tile_of(request).z {
        1 => Response::default().fault(Fault::Silence),
        _ => Response::ok(tile_with("new")),
    });
    let hurried = network(|it| {
        (it.cache_dir, it.timeout) = (Some(cache.path().into()), Duration::from_secs(5))
    });
    let source = open(&server, &hurried);
    // The server would answer for the second at once, so only not waiting gives its old copy.
    assert_eq!([0, 1].map(|index| text(source.fetch_blocking(tiles[index]))), ["old"; 2]);
    eventually(|| text(source.fetch_blocking(tiles[1])) == "new");
    assert_eq!(text(source.fetch_blocking(tiles[2])), "new");
}

#[test]
fn no_store_holds_in_capitals_and_beside_a_broken_directive() {
    for control in ["No-Store", "max-age=-1, no-store"] {
        let cache = tempfile::tempdir().unwrap();
        let server =
            Server::new(move |_| Response::ok(tile_with("a")).header("Cache-Control", control));
        fetch(&server, cache.path(), HOME).unwrap();
        assert!(files_in(cache.path()).is_empty(), "{control}");
    }
}

#[test]
fn a_redirect_holds_no_longer_than_it_says_and_its_validators_stay_with_their_file() {
    let redirecting = |status, control: &'static str, to: &'static str| {
        move |request: &Request| match request.path.strip_prefix("files/") {
            None => {
                Response::status(status).header("Location", to).header("Cache-Control", control)
            }
            // Each file is in its first version.
            Some(_) if request.header("if-none-match").is_some() => Response::status(304),
            Some(name) => lasting(tile_with(name)).header("ETag", "\"1\""),
        }
    };
    for (status, control, then) in [
        (302, "public", "new"),
        (301, "no-cache", "new"),
        (307, "max-age=600", "old"),
        (308, "public", "old"),
    ] {
        let cache = tempfile::tempdir().unwrap();
        let server = Server::new(redirecting(status, control, "/files/old"));
        for _ in 0..2 {
            assert_eq!(text(fetch(&server, cache.path(), HOME)), "old");
        }
        let last = server.take_requests().pop().unwrap();
        assert_eq!(last.header("if-none-match").is_some(), then == "new", "{status}");
        server.answer_with(redirecting(status, control, "/files/new"));
        assert_eq!(text(fetch(&server, cache.path(), HOME)), then, "{status}");
    }
}
