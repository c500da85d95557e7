// Circles with a rim, which stand on the ground or lie on it.
// uses: styling
// uses: standing

// On terrain a circle is hidden only by ground that is this much nearer than the ground it covers.
const DEPTH_SCALE = 1.1;
// The focal length in halves of the picture's height.
const FOCAL_LENGTH = 3.0;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) from_eye: vec3f,
    // From the centre, where 1 is the outer edge.
    @location(1) offset: vec2f,
    // Where the rim starts, and the width of the soft edge, likewise.
    @location(2) @interpolate(flat) edges: vec2f,
    @location(3) @interpolate(flat) color: vec4f,
    @location(4) @interpolate(flat) rim_color: vec4f,
}

// `place` holds the centre, and which corner of the square around it this is.
@vertex
fn vertex(@location(0) place: vec4i, @location(1) row: u32) -> Varyings {
    let center = vec2f(place.xy);
    let corner = vec2f(place.zw);
    var z = 0.0;
    if is_on(SWITCH_ON_TERRAIN) {
        z = ground_m(center) * view.altitude_scale * view.rise;
    }
    let radius = max(number(row, SLOT_SIZE), 0.0);
    let rim = max(number(row, SLOT_SECOND_SIZE), 0.0);
    var clip = to_clip(center, z);
    let reach_px = corner * (radius + rim) * select(clip.w, 1.0, is_on(SWITCH_SHRINKS));
    if is_on(SWITCH_LIES_FLAT) {
        clip = to_clip(center + reach_px * placement.units_per_px, z);
    } else {
        clip += vec4f(reach_px * view.pixel_ratio / view.half_size_px, 0.0, 0.0);
    }
    // The flatter the ground is seen, the nearer is that under the circle's lower edge.
    let way = from_eye(center, z);
    let angle = abs(reach_px.y) * view.pixel_ratio / (clip.w * view.half_size_px.y * FOCAL_LENGTH);
    clip.z = min(clip.z * DEPTH_SCALE * (1.0 + 2.0 * angle * length(way) / max(-way.z, 0.05 * length(way))), clip.w);
    // A point on the border between two regions belongs to one of them.
    let is_own = is_in_region(center) && is_in_region(center + 0.5);
    let outer = max(radius + rim, 1e-6);
    let soft = max(number(row, SLOT_BLUR), 1.0 / (view.pixel_ratio * outer));
    let rim_color = color_in(row, SLOT_RIM_COLOR) * saturate(number(row, SLOT_RIM_OPACITY));
    let color = tint(row);
    let edges = vec2f(radius / outer, soft);
    return Varyings(if_shown(row, select(NOWHERE, clip, is_own)), from_eye(center, z), corner, edges, color, select(rim_color, color, rim < 0.01));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let inside = saturate((vec2f(in.edges.x, 1.0) - length(in.offset)) / in.edges.y);
    let eased = inside * inside * (3.0 - 2.0 * inside);
    return in_fog(mix(in.rim_color, in.color, eased.x) * eased.y, in.from_eye);
}
