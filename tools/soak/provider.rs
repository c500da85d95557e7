//! A source of the host's that misbehaves on request.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use fastrand::Rng;
use hairpin::{TileId, TileProvider, TileRequest};

use crate::panics;

pub type Tiles = HashMap<TileId, Vec<u8>>;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fault {
    #[default]
    None,
    Slow,
    /// It keeps requests, and never answers them.
    Silent,
    /// It keeps the engine's thread.
    Blocking,
    Failing,
    /// It drops requests.
    Forgetful,
    Garbage,
    Panicking,
}

impl Fault {
    /// Those that must leave no trace.
    pub const PASSING: [Self; 5] =
        [Self::Slow, Self::Silent, Self::Blocking, Self::Failing, Self::Forgetful];
    /// Those that cost tiles.
    pub const DAMAGING: [Self; 3] = [Self::Garbage, Self::Garbage, Self::Panicking];
}

#[derive(Default)]
struct State {
    fault: Fault,
    seed: u64,
    kept: Vec<TileRequest>,
}

/// The fault that some providers have just now.
#[derive(Default)]
pub struct Faults {
    state: Mutex<State>,
    changed: Condvar,
}

impl Faults {
    /// `seed` chooses the tiles that it strikes, and the garbage.
    pub fn set(&self, fault: Fault, seed: u64) {
        *self.state() = State { fault, seed, kept: Vec::new() };
        self.changed.notify_all();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Provider {
    pub tiles: Arc<Tiles>,
    /// Whether it has its largest tile everywhere, which fills the memory as a city would.
    pub is_endless: bool,
    pub faults: Arc<Faults>,
}

impl TileProvider for Provider {
    fn request(&self, request: TileRequest) {
        let (tile, mut state) = (request.tile(), self.faults.state());
        let rng = &mut Rng::with_seed(state.seed ^ u64::from(tile.x) << 32 ^ u64::from(tile.y));
        let fault = if rng.u8(..4) == 0 { Fault::None } else { state.fault };
        let largest = || self.tiles.values().max_by_key(|bytes| (bytes.len(), *bytes));
        let bytes = if self.is_endless { largest() } else { self.tiles.get(&tile) }.cloned();
        match fault {
            Fault::None => request.answer(bytes),
            Fault::Slow | Fault::Blocking => {
                let time = if fault == Fault::Slow { rng.u64(..200) } else { 3_600_000 };
                drop(self.faults.changed.wait_timeout(state, Duration::from_millis(time)));
                request.answer(bytes);
            }
            Fault::Silent => {
                state.kept.retain(|kept| !kept.is_cancelled());
                state.kept.push(request);
            }
            Fault::Failing => request.fail("on purpose"),
            Fault::Forgetful => {}
            Fault::Garbage => request.answer(Some(garbage(bytes.unwrap_or_default(), rng))),
            Fault::Panicking => panics::now(),
        }
    }
}

fn garbage(mut bytes: Vec<u8>, rng: &mut Rng) -> Vec<u8> {
    match rng.u8(..4) {
        0 => rng.fill(&mut bytes),
        1 => bytes.truncate(rng.usize(..=bytes.len())),
        2 if !bytes.is_empty() => {
            for _ in 0..rng.u8(1..20) {
                let index = rng.usize(..bytes.len());
                bytes[index] = rng.u8(..);
            }
        }
        // As heights, noise runs from far below the sea to far above any mountain.
        _ => {
            let side = rng.u32(1..70);
            let noise =
                image::RgbImage::from_fn(side, side, |_, _| [(); 3].map(|()| rng.u8(..)).into());
            bytes.clear();
            _ = noise.write_to(&mut std::io::Cursor::new(&mut bytes), image::ImageFormat::Png);
        }
    }
    bytes
}
