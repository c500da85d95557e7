//! The random calls and faults. None depends on what the engine has loaded, so a seed repeats them.

use std::time::Duration;

use fastrand::Rng;
use hairpin::{Camera, Color, Congestion, Error, Fix, Follow, Marker, Overview, Route, Terrain};
use hairpin::{Texture, TrafficSpan, ViewId, Viewport};

use crate::drive::Drive;
use crate::provider::Fault;
use crate::world::World;
use crate::{Result, panics, watchdog};

const MOST_VIEWS: usize = 3;
const MOST_MARKERS: usize = 40;

/// A name, how often it is chosen, and what it does.
type Action = (&'static str, u32, fn(&mut Drive<'_>, ViewId, &mut Rng) -> Result);

const ACTIONS: [Action; 15] = [
    ("drawing", 60, |_, _, _| Ok(())),
    ("moving a camera", 14, move_camera),
    ("switching the theme", 4, |drive, view, rng| {
        Ok(drive.engine.set_theme(view, pick(&["day", "night"], rng), time(rng))?)
    }),
    ("switching the scene", 2, |drive, _, rng| {
        Ok(drive.engine.set_scene(drive.world.scene(&drive.faults, rng)?)?)
    }),
    ("editing the scene", 3, edit_scene),
    ("resizing a view", 4, |drive, view, rng| {
        Ok(drive.engine.set_viewport(view, viewport(rng))?)
    }),
    ("opening or closing a view", 3, open_or_close_view),
    ("changing the route", 3, change_route),
    ("moving the car", 4, move_car),
    ("changing the markers", 4, change_markers),
    ("changing the provider's fault", 4, |drive, _, rng| {
        let fault = if rng.bool() { Fault::None } else { pick(&Fault::PASSING, rng) };
        drive.faults.set(fault, rng.u64(..));
        Ok(())
    }),
    ("disturbing an archive", 4, |drive, _, rng| drive.world.disturb(rng)),
    ("picking", 1, |drive, view, rng| {
        may_lack_a_source(drive.engine.pick(view, [rng.f64(), rng.f64()].map(|it| it * 99.0), 9.0))
    }),
    ("loading", 3, |drive, view, _| may_lack_a_source(drive.engine.load(view))),
    ("giving back memory or the device", 1, |drive, _, rng| {
        drive.engine.trim();
        if rng.u8(..8) == 0 { drive.display.attach(&mut drive.engine) } else { Ok(()) }
    }),
];

const DAMAGE: Action = ("doing damage", 5, |drive, _, rng| {
    drive.faults.set(pick(&Fault::DAMAGING, rng), rng.u64(..));
    panics::in_stage(rng.u32(1..20));
    Ok(())
});

/// Does one thing, and draws the views that need it.
pub fn step(drive: &mut Drive<'_>, does_damage: bool, rng: &mut Rng) -> Result {
    let actions = ACTIONS.into_iter().chain(does_damage.then_some(DAMAGE));
    let lots = actions.flat_map(|action| std::iter::repeat_n(action, action.1 as usize));
    let (name, _, act) = pick(&Vec::from_iter(lots), rng);
    watchdog::step(name)?;
    act(drive, pick(&drive.views, rng), rng)?;
    drive.tick()
}

fn pick<T: Copy>(choices: &[T], rng: &mut Rng) -> T {
    choices[rng.usize(..choices.len())]
}

fn time(rng: &mut Rng) -> Duration {
    Duration::from_millis(pick(&[0, 200, 600, 2000], rng))
}

fn may_lack_a_source<T>(outcome: std::result::Result<T, Error>) -> Result {
    match outcome {
        Ok(_) | Err(Error::Source(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

pub fn camera(world: &World, rng: &mut Rng) -> Camera {
    let zoom = if rng.u8(..10) == 0 { 22.0 * rng.f64() } else { 10.5 + 6.0 * rng.f64() };
    let pitch = if rng.u8(..3) == 0 { 0.0 } else { 85.0 * rng.f64() };
    Camera { center: world.place(rng), zoom, pitch, bearing: 360.0 * rng.f64() }
}

/// Mostly small, so that a software driver makes many steps.
fn viewport(rng: &mut Rng) -> Viewport {
    let pixel_ratio = pick(&[1.0, 1.0, 1.0, 1.5, 2.0], rng);
    match rng.u8(..24) {
        0 => Viewport::new(1280, 480),
        1..5 => Viewport::new(pick(&[0, 1, 200], rng), pick(&[0, 1], rng)),
        _ => Viewport { width: rng.u32(16..240), height: rng.u32(16..160), pixel_ratio },
    }
}

fn move_camera(drive: &mut Drive<'_>, view: ViewId, rng: &mut Rng) -> Result {
    let (engine, camera, time) = (&mut drive.engine, camera(drive.world, rng), time(rng));
    match rng.u8(..8) {
        0 => engine.follow(view, Follow::default(), time)?,
        1 if engine.route().is_some() => engine.overview(view, Overview::default(), time)?,
        2 | 3 => engine.ease_to(view, camera, time)?,
        _ => engine.fly_to(view, camera, time)?,
    }
    Ok(())
}

fn edit_scene(drive: &mut Drive<'_>, _: ViewId, rng: &mut Rng) -> Result {
    let mut terrain = Terrain::new("height").altitude_scale(pick(&[0.0, 1.0, 1.0, 3.0], rng));
    [terrain.hillshade, terrain.slopes, terrain.elevation_lines] = [(); 3].map(|()| rng.bool());
    let (terrain, color) = (rng.bool().then_some(terrain), Color::hex(rng.u32(..1 << 24)));
    let (kind, index) = (rng.u8(..4), rng.usize(..drive.engine.scene().renderers.len()));
    Ok(drive.engine.edit_scene(|scene| match kind {
        0 => scene.background = color,
        1 => scene.renderers[index].visible ^= true,
        _ => scene.terrain = terrain.clone(),
    })?)
}

fn open_or_close_view(drive: &mut Drive<'_>, view: ViewId, rng: &mut Rng) -> Result {
    if drive.views.len() == MOST_VIEWS || rng.u8(..3) > 0 {
        drive.engine.remove_view(view)?;
        drive.views.retain(|&other| other != view);
    }
    if drive.views.is_empty() || rng.bool() {
        drive.views.push(drive.engine.add_view(viewport(rng), camera(drive.world, rng))?);
    }
    Ok(())
}

fn change_route(drive: &mut Drive<'_>, _: ViewId, rng: &mut Rng) -> Result {
    let route = match rng.u8(..4) {
        0 => return Ok(drive.engine.set_route(None)?),
        1 => Route::new((0..rng.u32(2..60)).map(|_| drive.world.place(rng)))?,
        _ => drive.world.road.clone(),
    };
    let [from, turn, progress] = [(); 3].map(|()| rng.f64() * route.track().length_m());
    let jam = TrafficSpan { metres: from..from + 900.0, congestion: Congestion::Heavy };
    drive.engine.set_route(route.with_traffic([jam])?.with_manoeuvres([turn])?)?;
    Ok(drive.engine.set_progress(progress)?)
}

fn move_car(drive: &mut Drive<'_>, _: ViewId, rng: &mut Rng) -> Result {
    if rng.u8(..6) == 0 {
        drive.engine.clear_position();
        return Ok(());
    }
    let fix = Fix::new(drive.engine.time(), drive.world.place(rng), 40.0 * rng.f64());
    let progress_m = rng.bool().then(|| rng.f64() * drive.world.road.track().length_m());
    Ok(drive.engine.set_position(Fix { progress_m, ..fix })?)
}

fn change_markers(drive: &mut Drive<'_>, _: ViewId, rng: &mut Rng) -> Result {
    for _ in 0..rng.u8(1..10) {
        let (place, index) = (drive.world.place(rng), rng.usize(..MOST_MARKERS));
        if index >= drive.markers.len() {
            let (side, color) = (rng.u32(4..40), [rng.u8(..), rng.u8(..), rng.u8(..), 255]);
            let image = Texture::from_rgba([side; 2], vec![color; (side * side) as usize])?;
            let words: String = (0..rng.u8(1..12)).map(|_| rng.char('À'..'ž')).collect();
            drive.add_marker(Marker::new(place).image(image, 2.0).text(&*words))?;
        } else if rng.bool() {
            drive.engine.remove_marker(drive.markers.remove(index).0)?;
        } else {
            drive.markers[index].1.position = place;
            drive.engine.move_marker(drive.markers[index].0, place)?;
        }
    }
    Ok(())
}
