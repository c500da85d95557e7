//! Replays the fuzzer's seeds, and the shrunk inputs with which it once found a fault.

mod targets;

#[test]
fn no_kept_input_upsets_its_reader() {
    for (name, target) in targets::ALL {
        let folder = format!("{}/tests/fuzz/{name}", env!("CARGO_MANIFEST_DIR"));
        let paths: Vec<_> =
            std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
        assert!(!paths.is_empty(), "{name} has no cases");
        for path in paths {
            let bytes = std::fs::read(&path).unwrap();
            assert!(std::panic::catch_unwind(|| target(&bytes)).is_ok(), "{}", path.display());
        }
    }
}
