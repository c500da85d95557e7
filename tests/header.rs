//! `include/hairpin.h` is what cbindgen makes of `src/ffi`. This builds without the suite, so that
//! `HAIRPIN_WRITE_HEADER=1 cargo test --test header` can write it while other tests are broken.

use std::path::Path;

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("src/ffi/cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config);
    let mut made = Vec::new();
    builder.with_src(root.join("src/ffi/mod.rs")).generate().unwrap().write(&mut made);
    // cbindgen puts a space after the name that `Text` is given, and knows of no lock in an engine.
    let made = String::from_utf8(made).unwrap().replace("const char * ", "const char *");
    let made = made.replace("const hairpin_engine *", "hairpin_engine *");

    let path = root.join("include/hairpin.h");
    if std::env::var_os("HAIRPIN_WRITE_HEADER").is_some() {
        std::fs::write(&path, &made).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap().lines().eq(made.lines());
    assert!(is_current, "run `HAIRPIN_WRITE_HEADER=1 cargo test --test header`");
}
