//! The drive in a window, on the wall's clock.

use std::time::Duration;

use hairpin::{Corner, Engine, Error, Follow, Overview, ViewId, Window, WindowEvent};

use super::car::Car;
use crate::Result;
use crate::view::next_theme;

const KEYS: &str = "F follows, N north up, O overview, D night";

const MOVE: Duration = Duration::from_millis(1500);

pub fn show(
    title: &str,
    engine: Engine,
    view: ViewId,
    mut car: Car,
    follow: Follow,
) -> Result<String> {
    let mut window = Window::new(title, engine, view)?;
    window.set_note(Corner::TopRight, KEYS, None);
    window.run(|window, event| match event {
        WindowEvent::Frame(time) => car.drive(window.engine(), time),
        WindowEvent::Key(key) => obey(window, key, follow),
        _ => Ok(()),
    })?;
    Ok(String::new())
}

fn obey(window: &mut Window, key: char, follow: Follow) -> std::result::Result<(), Error> {
    // A map that still glides from a drag would take the camera straight back.
    window.gestures().cancel();
    let (view, engine) = (window.view(), window.engine());
    match key {
        'f' => engine.follow(view, follow, MOVE)?,
        'n' => engine.follow(view, Follow::NORTH_UP, MOVE)?,
        'o' => engine.overview(view, Overview::default(), MOVE)?,
        'd' => next_theme(engine, view)?,
        'q' => window.close(),
        _ => {}
    }
    Ok(())
}
