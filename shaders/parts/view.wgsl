// What every shader knows of the frame, and the sky and fog that follow from it.
//
// Positions "from the eye" are Web Mercator metres east, south and up. Colours are premultiplied.

struct View {
    // From a position from the eye to clip space.
    to_clip: mat4x4f,
    // From normalised device coordinates to a direction from the eye.
    to_ray: mat3x3f,
    sky: vec4f,
    sky_horizon: vec4f,
    // What the ground fades into, below the horizon.
    haze: vec4f,
    ground: vec4f,
    ground_horizon: vec4f,
    background: vec4f,
    // The background over the ground near the camera.
    base: vec4f,
    // Each gives the distance in pixels from one edge of the world, positive on the ground.
    north_edge: vec4f,
    south_edge: vec4f,
    // Towards the light.
    light: vec4f,
    light_color: vec4f,
    // Where the map's fog starts, and one over its depth; the same for the sky's ground.
    fog: vec2f,
    ground_fog: vec2f,
    // The cosine and sine of the angle by which the hillshade's light has turned.
    light_turn: vec2f,
    half_size_px: vec2f,
    // The sine of the horizon's elevation, and one over the range of sines that the sky spans.
    horizon: vec2f,
    // The eye's height above the sky's ground.
    eye_height: f32,
    has_sky: f32,
    // Web Mercator metres to a true metre.
    rise: f32,
    // How much of the terrain's true heights shows.
    altitude_scale: f32,
    // Device pixels to a logical pixel.
    pixel_ratio: f32,
    is_drape: f32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var clamping: sampler;
@group(1) @binding(2) var repeating: sampler;

fn over(top: vec4f, bottom: vec4f) -> vec4f {
    return top + bottom * (1.0 - top.a);
}

// 1 before the fog starts, falling smoothly to 0 at the draw distance.
fn visibility(distance: f32, fog: vec2f) -> f32 {
    let t = saturate((distance - fog.x) * fog.y);
    return 1.0 - t * t * (3.0 - 2.0 * t);
}

// The sky in a direction. Below the horizon that is the haze.
fn sky_color(ray: vec3f) -> vec4f {
    let above = (ray.z * inverseSqrt(dot(ray, ray) + 1e-20) - view.horizon.x) * view.horizon.y;
    let t = min(abs(above), 1.0);
    return mix(view.sky_horizon, select(view.haze, view.sky, above > 0.0), t * (2.0 - t));
}

// The sky's ground in a direction.
fn ground_color(ray: vec3f) -> vec4f {
    let t = saturate((view.horizon.x - ray.z * inverseSqrt(dot(ray, ray) + 1e-20)) * view.horizon.y);
    return mix(view.ground_horizon, view.ground, t * (2.0 - t));
}

// Fades a colour into the sky behind it. While the ground fades at the same rate, the colour keeps
// its alpha, so nothing under it shows through as haze. Where it fades sooner, it turns clear.
fn fogged(color: vec4f, from_eye: vec3f, fog: vec2f) -> vec4f {
    let distance = length(from_eye.xy);
    let own = visibility(distance, fog);
    let most = max(own, visibility(distance, view.ground_fog));
    return mix(sky_color(from_eye) * color.a, color, most) * (own / max(most, 1e-6));
}
