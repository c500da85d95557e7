//! Places the arrow that marks the position.

use glam::{DVec2, Vec4};

use crate::frame::atmosphere::Fog;
use crate::frame::terrain::{Relief, Stance};
use crate::geo::{Camera, Pose, Rect, world_size_px};
use crate::scene::PuckStyle;
use crate::shaders::Puck;

/// It tilts with the map only until it is this much of its height, or it would be hard to see.
const FLATTEST: f64 = 0.75;
/// How far below it its shadow lies, in halves of its length.
const SHADOW: f64 = 0.1;

/// The puck in one frame.
pub(in crate::frame) struct PlacedPuck {
    pub(in crate::frame) puck: Puck,
    /// What labels keep clear of, in logical pixels.
    pub(in crate::frame) bounds: Rect,
}

impl PlacedPuck {
    /// `None` where no ground is drawn. It lies on the copy of the world that is nearest to the
    /// centre, and points as a line on that ground would.
    pub(in crate::frame) fn new(
        Pose { position, heading }: Pose,
        style: &PuckStyle,
        camera: &Camera,
        (stance, relief, fog): (&Stance, Option<Relief<'_>>, Option<Fog>),
    ) -> Option<Self> {
        let (projection, half_px) = (&stance.projection, style.size.px_at(camera.zoom) / 2.0);
        let mut at = position.to_world();
        at.x -= (at.x - camera.center.to_world().x.rem_euclid(1.0)).round();
        let ground_z = |at| relief.as_ref().map_or(Some(0.0), |relief| relief.z(at));
        let z = ground_z(at)?;
        let center = projection.project(at.extend(z))?;

        // The slope is taken over its whole length, so that it does not twitch at each triangle.
        let (east, north) = heading.to_radians().sin_cos();
        let step = DVec2::new(east, -north) * half_px / world_size_px(camera.zoom);
        let rise = ground_z(at + step).zip(ground_z(at - step)).map_or(0.0, |(a, b)| (a - b) / 2.0);
        let ahead = projection.project(at.extend(z) + step.extend(rise) / 16.0)? - center;

        let tilt = DVec2::new(1.0, camera.pitch.to_radians().cos().max(FLATTEST));
        let front = (ahead / tilt).try_normalize()?;
        let to_clip = |px: DVec2| (px * 2.0 / projection.size_px()).as_vec2();
        let [right_axis, front_axis] = [front.perp(), front].map(|it| to_clip(it * tilt * half_px));
        let shown = fog.map_or(1.0, |fog| fog.visibility(at.distance(projection.eye().truncate())));
        let [color, outline] = [style.color, style.outline_color]
            .map(|it| (Vec4::from(it.premultiplied()) * shown).into());
        let puck = Puck {
            color,
            outline,
            axes: [right_axis.x, right_axis.y, front_axis.x, front_axis.y],
            center: (to_clip(center) - 1.0).into(),
            shadow: (DVec2::new(front.perp().y, front.y) * SHADOW).as_vec2().into(),
        };
        let corners = [-1.0, 1.0].map(|side| (center + tilt * half_px * side).as_vec2());
        Some(Self { puck, bounds: Rect::around(&corners) })
    }
}
