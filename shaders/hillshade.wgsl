// Shades tiles of slopes by MapLibre's methods.
// uses: picture

const QUARTER_TURN = 1.5707963;

struct Relief {
    // For each light: its way along the ground, and the sine and cosine of its altitude.
    lights: array<vec4f, 4>,
    // Each is divided by the number of lights.
    highlights: array<vec4f, 4>,
    shadows: array<vec4f, 4>,
    accent: vec4f,
    // The standard method bends the angle of a slope: `(exp2(angle * x) - 1) * y`.
    bend: vec2f,
    exaggeration: f32,
    light_count: u32,
}

@group(0) @binding(2) var<uniform> relief: Relief;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    return region_corner(index);
}

// From 0 for a slope that turns from the first light to 1 for one that faces it.
fn facing(uphill: vec2f) -> f32 {
    let cosine = dot(uphill, relief.lights[0].xy) * inverseSqrt(dot(uphill, uphill) + 1e-12);
    return acos(clamp(cosine, -1.0, 1.0)) / (2.0 * QUARTER_TURN);
}

fn incidence(uphill: vec2f, light: vec4f) -> f32 {
    return saturate((light.z - dot(uphill, light.xy) * light.w) * inverseSqrt(1.0 + dot(uphill, uphill)));
}

fn shade(true_uphill: vec2f) -> vec4f {
    let uphill = true_uphill * 2.0 * relief.exaggeration;
    if is_on(SWITCH_LAMBERT) {
        var sum = vec4f();
        for (var i = 0u; i < relief.light_count; i++) {
            let light = 2.0 * incidence(uphill, relief.lights[i]) - 1.0;
            sum += select(relief.shadows[i], relief.highlights[i], light > 0.0) * abs(light);
        }
        return sum;
    }
    if is_on(SWITCH_COMBINED | SWITCH_IGOR) {
        let lit = select(facing(uphill), 1.0 - acos(incidence(uphill, relief.lights[0])) / QUARTER_TURN, is_on(SWITCH_COMBINED));
        return mix(relief.shadows[0], relief.highlights[0], lit) * (atan(length(uphill)) / QUARTER_TURN);
    }
    let angle = (exp2(atan(0.625 * length(true_uphill)) * relief.bend.x) - 1.0) * relief.bend.y;
    let strength = saturate(2.0 * relief.exaggeration);
    let light = mix(relief.shadows[0], relief.highlights[0], facing(true_uphill)) * (sin(angle) * strength);
    return over(light, relief.accent * ((1.0 - cos(angle)) * strength));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return laid(shade((picture_texel(in.uv, 1.0).xy - 128.0 / 255.0) * 8.0), in);
}
