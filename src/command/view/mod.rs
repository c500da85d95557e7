//! `hairpin view`.

mod readout;
mod switches;
mod watch;

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use hairpin::{Camera, Color, Corner, Engine, Error, Scene, ViewId, Window, WindowEvent};

use self::readout::Readout;
use self::switches::Switches;
use self::watch::{Reloaded, Watch};
use crate::Result;
use crate::view_flags::ViewFlags;

const HINT: &str = "? for keys";
const HELP: &str = "\
Drag\tMove
Wheel, + -\tZoom
Right drag\tRotate and tilt
N\tNorth up, from above
T\tTerrain
H\tHillshade
S\tSlopes
C\tContours
B\tTile borders
D\tDay, night and other themes
F\tFrame statistics
?\tThese keys
Q, Esc\tQuit";

const MISTAKE: Color = Color::hex(0xa31621);
const THEME_FADE: Duration = Duration::from_millis(600);

#[derive(clap::Args)]
pub struct View {
    #[command(flatten)]
    view: ViewFlags,
}

impl View {
    pub fn run(self) -> Result<String> {
        let flags = self.view;
        let settings = flags.settings()?;
        let watch = Arc::new(Watch::new(settings.network.clone()));
        let (mut engine, camera) = flags.open_with(settings.clone(), watch.clone())?;
        let view = engine.add_view(flags.viewport(), camera)?;
        let switches = Switches::new(engine.scene());
        let mut window = Window::new(&flags.title(), engine, view)?;
        window.set_note(Corner::TopRight, HINT, None);
        // An engine of its own finds whatever would have failed the command, sources included.
        let reload = move |watch: Arc<Watch>| {
            Ok(flags.open_with(settings.clone(), watch)?.0.scene().clone())
        };
        let reloads = watch.start(reload, window.waker())?;
        let mut viewer =
            Viewer { switches, reloads, readout: None, mistake: None, shows_help: false };
        window.run(|window, event| viewer.follow(window, event))?;
        Ok(String::new())
    }
}

struct Viewer {
    switches: Switches,
    reloads: Receiver<Reloaded>,
    readout: Option<Readout>,
    /// Why the scene as it was last saved is not the one that shows.
    mistake: Option<String>,
    shows_help: bool,
}

impl Viewer {
    fn follow(&mut self, window: &mut Window, event: WindowEvent) -> Result<()> {
        match event {
            WindowEvent::Key(key) => self.key(window, key)?,
            WindowEvent::Woken => self.reload(window),
            _ => {}
        }
        let figures =
            self.readout.as_mut().map(|readout| readout.text(window, event)).transpose()?;
        window.set_note(Corner::TopLeft, &figures.unwrap_or_default(), None);
        let outage = || window.engine().outage().map(|error| error.to_string());
        let problem = self.mistake.clone().or_else(outage);
        // The built-in font sets a backquote as an accent on its neighbour.
        let problem = problem.unwrap_or_default().replace('`', "'");
        window.set_note(Corner::BottomLeft, &problem, Some(MISTAKE));
        Ok(())
    }

    fn key(&mut self, window: &mut Window, key: char) -> std::result::Result<(), Error> {
        let (view, now) = (window.view(), window.time());
        match key {
            'q' => window.close(),
            'f' => self.readout = self.readout.is_none().then(Readout::default),
            '?' | '/' => {
                self.shows_help ^= true;
                window.set_note(Corner::TopRight, if self.shows_help { HELP } else { HINT }, None);
            }
            '+' | '=' | '-' => {
                let viewport = window.engine().viewport(view)?;
                let middle = [viewport.width, viewport.height].map(|px| f64::from(px) / 2.0);
                window.gestures().zoom(middle, if key == '-' { -1.0 } else { 1.0 }, now);
            }
            'n' => {
                window.gestures().cancel();
                let camera = window.engine().camera(view)?;
                window.engine().set_camera(view, Camera { bearing: 0.0, pitch: 0.0, ..camera })?;
            }
            'd' => next_theme(window.engine(), view)?,
            _ => self.switches.flip(window.engine(), key)?,
        }
        Ok(())
    }

    fn reload(&mut self, window: &mut Window) {
        let Some(reloaded) = self.reloads.try_iter().last() else { return };
        let show = |scene: Scene| {
            self.switches.reload(window.engine(), scene).map_err(|error| error.to_string())
        };
        self.mistake = reloaded.and_then(show).err();
        if let Some(mistake) = &self.mistake {
            eprintln!("error: {mistake}");
        }
    }
}

pub fn next_theme(engine: &mut Engine, view: ViewId) -> std::result::Result<(), Error> {
    let (names, shown) = (Vec::from_iter(engine.scene().theme_names()), engine.theme(view)?);
    let next = names.iter().position(|&name| name == shown).map_or(0, |index| index + 1);
    engine.set_theme(view, &String::from(names[next % names.len()]), THEME_FADE)
}
