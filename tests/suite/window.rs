//! `hairpin view`, on an X server of the test's own.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use hairpin::LonLat;

use crate::support::world::{Folder, HOME, above, filled_tile};

const WIDTH: usize = 700;
const SLATE: u32 = 0x2b3036;
const MISTAKE: u32 = 0xa31621;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

fn view(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hairpin"));
    command.args("view scene.toml --size 700x200 --zoom 14".split(' ')).current_dir(folder);
    let LonLat { lon, lat } = above(HOME).center;
    command.arg(format!("--center={lon},{lat}"));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command
}

/// A pixel of the screen, which Xvfb keeps in a file that ends with its rows.
fn pixel(folder: &Path, x: usize, y: usize) -> u32 {
    let screen = fs::read(folder.join("Xvfb_screen0")).unwrap();
    let at = screen.len() - 4 * ((300 - y) * WIDTH - x);
    u32::from_le_bytes(screen[at..at + 4].try_into().unwrap()) & 0xff_ffff
}

#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let mut polls = (0..300).map(|_| std::thread::sleep(Duration::from_millis(200)));
    assert!(polls.any(|()| holds()));
}

/// As editors do that never leave a file half written.
fn save(path: &Path, text: &str) {
    fs::write(path.with_extension("new"), text).unwrap();
    fs::rename(path.with_extension("new"), path).unwrap();
}

#[test]
fn without_a_display_there_is_one_message() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("scene.toml"), "").unwrap();
    let output = view(folder.path()).output().unwrap();
    let message =
        "error: cannot open a window: no display answers; check WAYLAND_DISPLAY or DISPLAY\n";
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), message.as_bytes()));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_window_follows_the_mouse_the_keys_its_size_and_its_files_and_then_sleeps() {
    let (scratch, tiles) =
        (tempfile::tempdir().unwrap(), Folder::of([(HOME, filled_tile("lake"))]));
    let folder = scratch.path();
    let [scene, style] = ["scene.toml", "style.json"].map(|name| folder.join(name));
    let ground = |color| {
        let layer = format!(
            r#"{{"id": "a", "type": "background", "paint": {{"background-color": "{color}"}}}}"#
        );
        save(&style, &format!(r#"{{"version": 8, "sources": {{}}, "layers": [{layer}]}}"#));
    };
    let lake = |url: &str, color| {
        let source =
            format!("base = 'style.json'\nsource.a = {{ url = '{url}', attribution = 'Ann' }}");
        let renderer =
            format!("kind = 'area'\nsource = 'a'\nlayer = 'lake'\nmaterial.color = '{color}'");
        save(&scene, &format!("{source}\n[[renderer]]\n{renderer}"));
    };
    ground("white");
    lake(&tiles.url(), "red");

    let mut server = Command::new("Xvfb");
    server
        .args("-displayfd 1 -terminate -nolisten tcp -screen 0 700x300x24 -fbdir".split(' '))
        .arg(folder);
    let mut server = Running(server.stdout(Stdio::piped()).spawn().unwrap());
    let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next();
    let display = format!(":{}", number.unwrap().unwrap());
    let xdotool = |arguments: &str| {
        let status =
            Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &display).status();
        assert!(status.unwrap().success());
    };
    let mut window = view(folder);
    (window.env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "1"))
        .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
        .env("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT")
        .stdout(File::create(folder.join("out")).unwrap())
        .stderr(File::create(folder.join("errors")).unwrap());
    let mut window = Running(window.spawn().unwrap());
    let shows = |x, y, color| pixel(folder, x, y) == color;

    // The tile is 512 px wide, in the middle.
    eventually(|| shows(92, 100, 0xffffff) && shows(96, 100, 0xff0000) && shows(698, 198, SLATE));
    xdotool("search --name Hairpin windowfocus --sync");
    xdotool("mousemove 300 100 mousedown 1 mousemove 400 100");
    eventually(|| shows(192, 100, 0xffffff) && shows(196, 100, 0xff0000));
    xdotool("mouseup 1 key f");
    eventually(|| shows(1, 1, SLATE));
    xdotool("key f search --name Hairpin windowsize 500 300");
    eventually(|| shows(498, 298, SLATE) && shows(92, 250, 0xffffff) && shows(96, 250, 0xff0000));

    lake(&tiles.url(), "blue");
    eventually(|| shows(300, 100, 0x0000ff));
    lake("missing.pmtiles", "red");
    eventually(|| shows(1, 298, MISTAKE) || shows(1, 272, MISTAKE));
    assert!(shows(300, 100, 0x0000ff));
    lake(&tiles.url(), "lime");
    eventually(|| shows(300, 100, 0x00ff00) && shows(1, 298, 0xffffff));
    ground("yellow");
    eventually(|| shows(1, 100, 0xffff00));

    // Its status counts how often the window's thread has gone to sleep.
    let (path, mut before, mut unchanged) = (format!("/proc/{}/status", window.0.id()), None, 0);
    eventually(|| {
        let status = fs::read_to_string(&path).unwrap();
        let now = status.split_once("voluntary_ctxt").unwrap().1.to_owned();
        unchanged = if before.replace(now) == before { unchanged + 1 } else { 0 };
        unchanged == 5 && status.contains("(sleeping)")
    });
    xdotool("key q");
    eventually(|| window.0.try_wait().unwrap().is_some());
    let [out, errors] =
        ["out", "errors"].map(|name| fs::read_to_string(folder.join(name)).unwrap());
    assert!(window.0.wait().unwrap().success() && errors.contains("missing.pmtiles"), "{errors}");
    assert_eq!(out, "");
    server.0.wait().unwrap();
}
