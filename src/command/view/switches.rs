//! The parts of a scene that keys turn on and off.

use hairpin::{Engine, Error, Scene};

/// Terrain, hillshade, slopes, contours and tile borders.
const KEYS: [char; 5] = ['t', 'h', 's', 'c', 'b'];

type States = [bool; KEYS.len()];

pub struct Switches {
    now: States,
    /// As the file has them.
    saved: States,
    altitude_scale: f64,
}

impl Switches {
    pub fn new(scene: &Scene) -> Self {
        let terrain = scene.terrain.as_ref();
        let scale = terrain.map(|terrain| terrain.altitude_scale).filter(|&scale| scale > 0.0);
        let [hillshade, slopes, contours] =
            terrain.map_or([false; 3], |it| [it.hillshade, it.slopes, it.elevation_lines]);
        let saved = [scale.is_some(), hillshade, slopes, contours, scene.tile_borders];
        Self { now: saved, saved, altitude_scale: scale.unwrap_or(1.0) }
    }

    /// Does nothing for any other key.
    pub fn flip(&mut self, engine: &mut Engine, key: char) -> Result<(), Error> {
        let Some(index) = KEYS.iter().position(|&known| known == key) else { return Ok(()) };
        self.now[index] ^= true;
        engine.edit_scene(|scene| self.apply(index, scene))
    }

    /// Shows a scene that has been saved anew. A switch stays as it is unless the file changed it.
    pub fn reload(&mut self, engine: &mut Engine, mut scene: Scene) -> Result<(), Error> {
        let mut new = Self::new(&scene);
        for index in (0..KEYS.len()).filter(|&index| new.saved[index] == self.saved[index]) {
            new.now[index] = self.now[index];
        }
        for index in (0..KEYS.len()).filter(|&index| new.now[index] != new.saved[index]) {
            new.apply(index, &mut scene);
            scene.themes.values_mut().for_each(|theme| new.apply(index, theme));
        }
        engine.set_scene(scene).map(|()| *self = new)
    }

    /// Sets one switch and no other, since themes may differ in the rest.
    fn apply(&self, index: usize, scene: &mut Scene) {
        let is_on = self.now[index];
        match (KEYS[index], &mut scene.terrain) {
            ('t', Some(it)) => it.altitude_scale = if is_on { self.altitude_scale } else { 0.0 },
            ('h', Some(it)) => it.hillshade = is_on,
            ('s', Some(it)) => it.slopes = is_on,
            ('c', Some(it)) => it.elevation_lines = is_on,
            ('b', _) => scene.tile_borders = is_on,
            _ => {}
        }
    }
}
