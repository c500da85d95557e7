// What the shaders of tiles' meshes share.
// uses: view

// The width of a tile in tile coordinates.
const TILE_EXTENT = 8192.0;
// A place in clip space for the vertices of what is not to be drawn.
const NOWHERE = vec4f(2.0, 2.0, 0.0, 1.0);

// Where a tile lies.
struct Placement {
    // From tile coordinates, and a height in Web Mercator metres, to clip space.
    to_clip: mat4x4f,
    // The eye, in those same coordinates.
    eye: vec3f,
    metres_per_unit: f32,
    // The corner and the width of the part of the tile that is shown.
    region: vec3f,
    // The size of a logical pixel in tile coordinates.
    units_per_px: f32,
    // The tile's corner in the cells of its elevation tile.
    ground_origin: vec2f,
    // The texture coordinates of the tile's corner or, for sprites, its column and row.
    pattern_origin: vec2f,
    // The height of sample 0, and of one step.
    ground_scale: vec2f,
    cells_per_unit: f32,
    // The half width that is baked into a static stroke.
    baked_half_width: f32,
}

// How a renderer looks in this frame.
struct Paint {
    color: vec4f,
    // Ambient, diffuse, specular and shininess.
    phong: vec4f,
    // In widths.
    dash_starts: vec4f,
    dash_lengths: vec4f,
    // Where its fog starts, and one over its depth.
    fog: vec2f,
    // Repeats of the texture to a Web Mercator metre.
    pattern_scale: vec2f,
    // The coverages that this pass over a 3D line draws.
    window: vec2f,
    half_width_px: f32,
    dash_period: f32,
    // The texture's width over its height.
    aspect: f32,
    // For `once`: the depth of alpha 0, and whether colour is written.
    depth: f32,
    writes_color: f32,
    // Pulls 3D lines towards the eye, off the surfaces that they lie on.
    depth_scale: f32,
    // How much of the terrain's height a 3D line's own height already includes: 0 or 1.
    from_sea: f32,
    is_opaque: f32,
    // 1 for what is drawn without blending, and so must bring the sky behind it along.
    needs_backing: f32,
}

// What a material is given. Users may write their own `material` function.
struct Surface {
    // The material's colour, and its texture at `uv`.
    color: vec4f,
    texel: vec4f,
    uv: vec2f,
    normal: vec3f,
    from_eye: vec3f,
}

var<immediate> placement: Placement;
@group(0) @binding(1) var<uniform> paint: Paint;

fn to_clip(position: vec2f, z: f32) -> vec4f {
    return placement.to_clip * vec4f(position, z, 1.0);
}

fn from_eye(position: vec2f, z: f32) -> vec3f {
    return vec3f((position - placement.eye.xy) * placement.metres_per_unit, z - placement.eye.z);
}

fn is_in_region(position: vec2f) -> bool {
    let within = position - placement.region.xy;
    return all(within >= vec2f(0.0)) && all(within <= placement.region.zz);
}

// From tile coordinates at a height to homogeneous device pixels, counted from the picture's
// middle.
fn to_pixels(z: f32) -> mat3x3f {
    let scale = vec3f(view.half_size_px, 1.0);
    let m = placement.to_clip;
    return mat3x3f(m[0].xyw * scale, m[1].xyw * scale, (m[2].xyw * z + m[3].xyw) * scale);
}

// The normal in the picture of the line through a point along a direction. It points to the line's
// right, and unlike a difference of two projected points it holds behind the camera too.
fn screen_normal(point_px: vec3f, direction: vec2f) -> vec2f {
    return cross(point_px, to_pixels(0.0) * vec3f(direction, 0.0)).xy;
}

fn pattern_uv(position: vec2f) -> vec2f {
    return placement.pattern_origin + position * placement.metres_per_unit * paint.pattern_scale;
}

// A colour under the scene's light, without a highlight.
fn diffusely_lit(color: vec4f, normal: vec3f) -> vec4f {
    let light = paint.phong.x + paint.phong.y * saturate(dot(normal, view.light.xyz)) * view.light_color.rgb;
    return vec4f(min(color.rgb * light, color.aaa), color.a);
}

// A colour under the scene's light, by Phong's model.
fn lit(color: vec4f, surface: Surface) -> vec4f {
    let mirrored = reflect(view.light.xyz, surface.normal);
    let alignment = dot(mirrored, surface.from_eye) * inverseSqrt(dot(surface.from_eye, surface.from_eye) + 1e-20);
    let faces_light = step(0.0, dot(surface.normal, view.light.xyz));
    let highlight = paint.phong.z * faces_light * pow(max(alignment, 1e-6), paint.phong.w);
    let diffuse = diffusely_lit(color, surface.normal);
    return vec4f(min(diffuse.rgb + highlight * color.a * view.light_color.rgb, color.aaa), color.a);
}

// Gives a material's colour the blend mode and the fog of its renderer.
fn finish(color: vec4f, from_eye: vec3f) -> vec4f {
    let faded = fogged(vec4f(color.rgb, max(color.a, paint.is_opaque)), from_eye, paint.fog);
    return over(faded, sky_color(from_eye) * paint.needs_backing);
}

const DEPTH_PER_ALPHA = 1.0 / 2097152.0;

struct Once {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// Lets only the most opaque of a renderer's fragments reach a pixel. A first pass leaves a depth
// just below that fragment's, so that in the second it alone passes, and only once.
fn once(color: vec4f) -> Once {
    return Once(color * paint.writes_color, paint.depth + round(saturate(color.a) * 255.0) * DEPTH_PER_ALPHA);
}

// The same in one pass, for areas, whose soft edges come last. The first fragment that covers half
// of a pixel takes it.
fn area_once(color: vec4f, coverage: f32) -> Once {
    return Once(color * coverage, paint.depth + ceil(2.0 * coverage) * DEPTH_PER_ALPHA);
}
