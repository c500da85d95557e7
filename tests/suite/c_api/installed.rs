//! The library as `tools/install` leaves it, with `examples/c` built against it. This needs g++,
//! CMake, pkg-config and Vulkan's headers, which `.ci/run` installs, and `cargo build --lib --tests`
//! first, which puts the libraries beside the command.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use hairpin::{Camera, LonLat, Marker, MarkerText, SceneFile, Viewport};

use crate::support::gpu::{Map, Shot, validated};

const CENTER: LonLat = LonLat::new(-30.046, 45.970);

/// Runs a script in a folder whose `usr` is the prefix, and returns all that it printed.
fn run(folder: &Path, script: &str) -> String {
    let built = Path::new(env!("CARGO_BIN_EXE_hairpin")).with_file_name("");
    let output = Command::new("bash")
        .args(["-euo", "pipefail", "-c", &format!("exec 2>&1; {script}")])
        .current_dir(folder)
        .env("SOURCE", env!("CARGO_MANIFEST_DIR"))
        .env("BUILT", built)
        .env("PREFIX", folder.join("usr"))
        .env("PKG_CONFIG_PATH", folder.join("usr/lib/pkgconfig"))
        .env("CFLAGS", "-std=c99 -Wall -Wextra -pedantic -Werror")
        .env_remove("LD_LIBRARY_PATH")
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{script}\n{printed}");
    printed
}

/// What the C host draws, through the Rust API.
fn expected() -> [(&'static str, Shot); 2] {
    let scene = SceneFile::demo().with(["terrain.elevation_lines=true".parse().unwrap()]);
    let views = [
        ("cluster.ppm", "night", Viewport::new(480, 240), [12.5, 60.0, 20.0]),
        ("center.ppm", "day", Viewport::new(400, 300), [12.0, 0.0, 0.0]),
    ];
    validated(|device| {
        views.map(|(file, theme, viewport, [zoom, pitch, bearing])| {
            let mut map = Map::new(device, scene.scene().unwrap(), viewport);
            let marker = Marker::new(CENTER).text(MarkerText::new("Drawn from C").font("Bold"));
            map.host.engine().add_marker(marker).unwrap();
            map.host.engine().set_theme(map.view, theme, Duration::ZERO).unwrap();
            (file, map.shoot(Camera { center: CENTER, zoom, pitch, bearing }))
        })
    })
}

#[test]
#[ignore = "needs a C toolchain"]
fn the_c_host_draws_the_pixels_of_the_rust_api_however_it_is_linked() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    run(
        folder,
        r#"DESTDIR=staged "$SOURCE/tools/install" "$BUILT" && mv "staged$PREFIX" usr
        cc $CFLAGS "$SOURCE"/examples/c/*.c $(pkg-config --cflags --libs hairpin vulkan) -pthread \
            -Wl,-rpath,"$PREFIX/lib" -o two_views
        cmake -S "$SOURCE/examples/c" -B . -DCMAKE_PREFIX_PATH="$PREFIX" && cmake --build ."#,
    );
    let expected = expected();
    for program in ["two_views", "two_views_shared", "two_views_static"] {
        let printed = run(
            folder,
            &format!(
                "rm -f *.ppm; VK_LOADER_DEBUG=layer VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation \
                VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT \
                timeout 300 ./{program} 2>stderr; grep -c 'Insert instance layer.*validation' stderr"
            ),
        );
        // The layer would print before or after the program's one line.
        assert!(printed.starts_with("Hairpin ") && printed.ends_with(" frames.\n1\n"), "{printed}");
        for (file, shot) in &expected {
            let ppm = std::fs::read(folder.join(file)).unwrap();
            let header = format!("P6 {} {} 255\n", shot.size[0], shot.size[1]);
            let pixels = ppm.strip_prefix(header.as_bytes()).unwrap().as_chunks().0;
            let pixels = pixels.iter().map(|&[r, g, b]| [r, g, b, 255]).collect();
            // Tiles come in any order, and a few pixels of letters differ slightly with it.
            assert_eq!(shot.differences(&Shot { pixels, ..*shot }, 8), 0, "{program}, {file}");
        }
    }
    let needs =
        |program| run(folder, &format!("readelf -d {program}")).contains("[libhairpin.so.0.");
    assert_eq!(
        ["two_views", "two_views_shared", "two_views_static"].map(needs),
        [true, true, false]
    );
}

#[test]
#[ignore = "needs a C toolchain"]
fn the_header_is_c99_and_cpp_and_declares_exactly_what_is_exported() {
    let folder = tempfile::tempdir().unwrap();
    let declared = run(
        folder.path(),
        r#"cc $CFLAGS -fsyntax-only "$SOURCE/include/hairpin.h"
        c++ ${CFLAGS/c99/c++11} -fsyntax-only -x c++ "$SOURCE/include/hairpin.h"
        cc -E "$SOURCE/include/hairpin.h" | grep -oP 'hairpin_\w+(?=\()'"#,
    );
    let exported = run(folder.path(), r#"nm -D --defined-only -j "$BUILT/libhairpin.so""#);
    assert_eq!(BTreeSet::from_iter(exported.lines()), declared.lines().collect());
}
