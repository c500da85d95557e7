//! The ways from one camera to another.

use super::way;
use crate::geo::{Camera, LonLat, world_size_px};

/// How eagerly a flight zooms out: the value that van Wijk and Nuij's users preferred, in "Smooth
/// and efficient zooming and panning".
const RHO: f64 = 1.42;

/// How the centre and the zoom change together. Both ways go the short way round the Earth.
#[derive(Clone, Copy, Debug)]
pub(super) enum Path {
    /// The zoom changes evenly, and the ground slides evenly across the picture.
    Ease,
    /// It zooms out as far as the distance calls for, and in again.
    Fly,
}

impl Path {
    /// The camera at a share of the way, in a view whose longer side is `span_px`. The bearing
    /// turns by the difference as it stands.
    pub(super) fn between(self, from: &Camera, to: &Camera, share: f64, span_px: f64) -> Camera {
        let start = from.center.to_world();
        let way = way(start, to.center.to_world());
        let (spans, zoomed) =
            (way.length() * world_size_px(from.zoom) / span_px, to.zoom - from.zoom);
        let (panned, zoomed) = match self {
            Self::Fly if spans > 1e-6 => fly(spans, zoomed, share),
            _ if zoomed.abs() < 1e-6 => (share, zoomed * share),
            _ => ((1.0 - (-zoomed * share).exp2()) / (1.0 - (-zoomed).exp2()), zoomed * share),
        };
        Camera {
            center: LonLat::from_world(start + way * panned).wrapped(),
            zoom: (from.zoom + zoomed).clamp(0.0, Camera::MAX_ZOOM),
            pitch: from.pitch + (to.pitch - from.pitch) * share,
            bearing: (from.bearing + (to.bearing - from.bearing) * share).rem_euclid(360.0),
        }
    }
}

/// The share of the distance and the change of zoom, along the paper's optimal path. Lengths are in
/// widths of the first picture.
fn fly(distance: f64, zoomed: f64, share: f64) -> (f64, f64) {
    let (last_width, reach) = ((-zoomed).exp2(), RHO * RHO * distance);
    let [first, last] = [(1.0, reach), (last_width, -reach)].map(|(width, signed)| {
        -((last_width * last_width - 1.0 + reach * signed) / (2.0 * width * reach)).asinh()
    });
    let panned = |gone: f64| gone.sinh() / (first + gone).cosh();
    let gone = (last - first) * share;
    (panned(gone) / panned(last - first), ((first + gone).cosh() / first.cosh()).log2())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_joins_its_ends_and_stays_in_range() {
        let mut random = fastrand::Rng::with_seed(8);
        for round in 0..2000 {
            let spread = 10f64.powi(-(round % 12));
            let mut camera = || Camera {
                center: LonLat::new(random.f64() * 170.0 * spread, random.f64() * 80.0 * spread),
                zoom: f64::from(random.u8(..=22)),
                pitch: random.f64() * 85.0,
                bearing: random.f64() * 360.0,
            };
            let (from, to) = (camera(), camera());
            for path in [Path::Ease, Path::Fly] {
                let at = |share| path.between(&from, &to, share, 1000.0);
                for (found, end) in [(at(0.0), from), (at(1.0), to)] {
                    let apart = found.center.to_world().distance(end.center.to_world());
                    assert!(apart * world_size_px(end.zoom) < 0.01, "{from:?} {to:?}");
                    assert!((found.zoom - end.zoom).abs() < 1e-6, "{from:?} {to:?}");
                }
                (1..10).for_each(|tenth| at(f64::from(tenth) / 10.0).validate().unwrap());
            }
        }
    }
}
