//! `--trace`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use crate::command::hairpin;
use crate::support::profiled::{SCENE, SPANS};

#[test]
fn a_trace_has_every_stage_and_pass_nested_on_named_threads() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("scene.toml"), SCENE).unwrap();
    let ran = hairpin(folder.path(), "render scene.toml --size 320x200 -o map.png --trace t.json");
    assert_eq!((ran.code, &*ran.stderr), (0, ""));
    let events: Vec<Json> =
        serde_json::from_slice(&std::fs::read(folder.path().join("t.json")).unwrap()).unwrap();

    let (mut open, mut closed) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for event in &events {
        let (stack, name) =
            (open.entry(event["tid"].as_u64()).or_default(), event["name"].as_str());
        match event["ph"].as_str().unwrap() {
            "B" => stack.push((name, event["ts"].as_f64())),
            "E" => {
                let (begun, time) = stack.pop().unwrap();
                assert!(begun == name && time <= event["ts"].as_f64());
                closed.extend(name);
            }
            _ => {}
        }
    }
    assert_eq!(Vec::from_iter(SPANS.into_iter().filter(|name| !closed.contains(name))), [""; 0]);
    assert!(events.iter().any(|event| event["args"]["name"] == "hairpin-work"));
}

#[test]
fn a_trace_that_cannot_be_written_fails_the_command() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("empty.toml"), "").unwrap();
    for path in ["no/such/t.json", "/dev/full"] {
        let ran = hairpin(
            folder.path(),
            &format!("render empty.toml --size 8x8 -o map.png --trace {path}"),
        );
        assert_eq!((ran.code, ran.stderr.lines().count()), (1, 1), "{}", ran.stderr);
        assert!(ran.stderr.contains(&format!("cannot write {path}")));
    }
}
