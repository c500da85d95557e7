// Strokes with MapLibre's edges, and with its gaps, offsets, blur, dashes, patterns and gradients.
// uses: styling
// uses: dashes

const EXTRUSION_UNIT = 4096.0;
const ROUND_CAP = 0;
// Seen at a slant, MapLibre's strokes fade faster than they narrow. These keep this much of their
// true weight, so that distant roads stay.
const LEAST_WEIGHT = 0.6;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) from_eye: vec3f,
    // Across the centre line and past the line's end, where 1 is the outer edge. Then that edge in
    // widths of the soft edge, and the strength of a hairline. A plain stroke reads no more.
    @location(1) offset: vec4f,
    // Along the line in held widths and as a share of its length, and the inner edge of a gap.
    @location(2) along: vec3f,
    @location(3) @interpolate(flat) color: vec4f,
    // The row, and the cap of the whole line.
    @location(4) @interpolate(flat) feature: vec2u,
}

// `role` holds a vertex's `across`, `along` and `cap`, and the cap of its whole line. `measures`
// holds its `distance`, `progress_per_unit` and `distance_slide`.
fn widen(place: vec4i, role: vec4i, measures: vec3f, row: u32) -> Varyings {
    let center = vec2f(place.xy);
    let extrusion = vec2f(place.zw) / EXTRUSION_UNIT;
    let across = f32(role.x);
    let plane = to_pixels(0.0);
    let normal = select(normalize(extrusion), vec2f(1.0, 0.0), all(place.zw == vec2i()));
    let depth = max((plane * vec3f(center, 1.0)).z, 0.05);
    let px_per_unit = max(length((plane * vec3f(normal, 0.0)).xy) / depth, 1e-6);

    let width = max(number(row, SLOT_SIZE), 0.0) * placement.units_per_px;
    let half_gap = max(number(row, SLOT_SECOND_SIZE), 0.0) * placement.units_per_px / 2.0;
    let half_width = select(width / 2.0, half_gap + width, half_gap > 0.0);
    // Half a pixel at the middle of the view, or half a texel of a drape.
    let fringe = 0.5 * select(placement.units_per_px / view.pixel_ratio, 1.0 / px_per_unit, view.is_drape > 0.0);
    // A stroke is never drawn narrower than this, but fainter, so that it does not break up.
    let wanted_px = (half_width + fringe) * px_per_unit;
    let outer_px = max(wanted_px, 1.0);
    let strength = min(max(wanted_px * wanted_px, LEAST_WEIGHT * 2.0 * half_width * px_per_unit), 1.0);
    let inner_px = select(0.0, (half_gap + fringe) * px_per_unit, half_gap > 0.0);
    let soft_px = 1.0 + max(number(row, SLOT_BLUR), 0.0) * view.pixel_ratio;

    let outer = min(outer_px / px_per_unit, half_width + 512.0);
    let beyond = f32(role.y) * outer;
    let aside = outer + across * number(row, SLOT_OFFSET) * placement.units_per_px;
    let position = center + extrusion * aside + vec2f(normal.y, -normal.x) * across * beyond;

    let held_width = max(number(row, SLOT_HELD_SIZE) * held_px(), 1e-6);
    let is_round = role.z == ROUND_CAP;
    return Varyings(
        if_shown(row, select(NOWHERE, to_clip(position, 0.0), width > 0.0)),
        from_eye(position, 0.0),
        vec4f(across, select(0.0, f32(role.y), is_round), outer_px / soft_px, strength),
        vec3f(vec2f(1.0 / held_width, measures.y) * (measures.x + measures.z * aside), inner_px / soft_px),
        tint(row),
        vec2u(row, u32(role.w)),
    );
}

@vertex
fn vertex(@location(0) place: vec4i, @location(1) role: vec4i) -> Varyings {
    return widen(place, role, vec3f(), 0u);
}

@vertex
fn measured_vertex(@location(0) place: vec4i, @location(1) role: vec4i, @location(2) measures: vec3f, @location(3) row: u32) -> Varyings {
    return widen(place, role, measures, row);
}

fn dash_coverage(in: Varyings) -> f32 {
    var dashes = Dashes(styling.values[SLOT_DASH], styling.dash_lengths, styling.dash_period);
    if is_in_table(SLOT_DASH) {
        dashes = Dashes(four_numbers(in.feature.x, SLOT_DASH, 0u), four_numbers(in.feature.x, SLOT_DASH, 4u), bitcast<f32>(cell(in.feature.x, SLOT_DASH, 8u)));
    }
    let pixel = max(length(vec2f(dpdx(in.along.x), dpdy(in.along.x))), 1e-3);
    let at = in.along.x - floor(in.along.x / dashes.period) * dashes.period;
    // A round cap reaches half a width into the gap, as far as it is from the stroke's side.
    let middles = at - dashes.starts - dashes.lengths / 2.0;
    let gaps = max(min(abs(middles), dashes.period - abs(middles)) - dashes.lengths / 2.0, vec4f(0.0));
    let gap = min(min(gaps.x, gaps.y), min(gaps.z, gaps.w));
    let rounded = saturate((0.5 * sqrt(max(1.0 - in.offset.x * in.offset.x, 0.0)) - gap) / pixel + select(0.5, 1.0, gap == 0.0));
    return select(dashed_share(dashes, at, pixel), rounded, i32(in.feature.y) == ROUND_CAP);
}

fn stroke_color(in: Varyings) -> vec4f {
    let distance = length(in.offset.xy) * in.offset.z;
    var inside = in.offset.z - distance;
    if is_on(SWITCH_GAP) {
        inside = min(inside, distance - in.along.z + 1.0);
    }
    var color = in.color * (saturate(inside) * in.offset.w);
    if is_on(SWITCH_DASHES) {
        color *= dash_coverage(in);
    }
    if is_on(SWITCH_PATTERN) {
        // The image is as high as the stroke is wide.
        let rect = sprite_of(in.feature.x).rect;
        color *= sprite_texel(rect, vec2f(fract(in.along.x * rect.w / max(rect.z, 1.0)), 0.5 + 0.5 * in.offset.x));
    }
    if is_on(SWITCH_GRADIENT) {
        color *= textureSampleLevel(image, clamping, vec2f(in.along.y, 0.5), 0.0);
    }
    return in_fog(color, in.from_eye);
}

@fragment
fn stacked(in: Varyings) -> @location(0) vec4f {
    return stroke_color(in);
}

@fragment
fn single(in: Varyings) -> Once {
    return once(stroke_color(in) * styling.layer_opacity);
}
