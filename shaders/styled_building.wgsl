// Buildings whose heights and paint come from expressions, under MapLibre's light.
// uses: styling
// uses: building

struct Varyings {
    @builtin(position) @invariant position: vec4f,
    @location(0) from_eye: vec3f,
    // The lit colour. Its alpha is the opacity, and is not multiplied in. A roof's is negative.
    @location(1) @interpolate(flat) color: vec4f,
    // The darkest that the light leaves each channel, and how much darker a wall is here.
    @location(2) shade: vec4f,
    @location(3) @interpolate(flat) normal: vec3f,
    // The position in the tile, and the height above the anchor, in tile coordinates.
    @location(4) local: vec3f,
    @location(5) @interpolate(flat) row: u32,
}

fn under_light(color: vec4f, normal: vec3f) -> vec3f {
    if is_on(SWITCH_PHONG) {
        return diffusely_lit(vec4f(color.rgb, 1.0), normal).rgb;
    }
    let intensity = styling.light.w;
    // Dark colours get more light, so that their faces still differ. A pattern counts as mid-grey.
    let luma = select(dot(color.rgb, vec3f(0.2126, 0.7152, 0.0722)), 0.5, is_on(SWITCH_PATTERN));
    let light = mix(1.0 - intensity, max(1.0 - luma + intensity, 1.0), saturate(dot(normal, styling.light.xyz)));
    return (color.rgb + select(0.03, 0.0, is_on(SWITCH_PATTERN))) * light * styling.light_color.rgb;
}

// `level` is 0 for the foot of a wall.
@vertex
fn vertex(@location(0) place: vec4i, @location(1) level: i32, @location(2) facing: vec2f, @location(3) row: u32) -> Varyings {
    let base = max(number(row, SLOT_SECOND_SIZE), 0.0);
    let roof = max(number(row, SLOT_SIZE), 0.0);
    var heights = vec2f(0.0, select(roof, base, level == 0));
    if is_on(SWITCH_ON_TERRAIN) {
        heights = on_terrain(place, heights.y, level == 0 && base == 0.0);
    }
    let z = heights.y * view.rise;
    let normal = face_normal(facing);
    let color = vec4f(under_light(color_in(row, SLOT_COLOR), normal), saturate(number(row, SLOT_OPACITY)));
    let darkest = mix(0.98, 0.7, styling.light.w);
    let gradient = (1.0 - clamp((f32(level != 0) + base) * sqrt(roof / 150.0), darkest, 1.0)) * styling.light_color.w;
    let local = vec3f(vec2f(place.xy), (z - heights.x * view.rise) / placement.metres_per_unit);
    return Varyings(if_shown(row, corner_to_clip(place, z)), from_eye(local.xy, z), color * vec4f(1.0, 1.0, 1.0, 1.0 - 2.0 * normal.z), vec4f(0.3 * (1.0 - styling.light_color.rgb), gradient), normal, local, row);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let lit = in.color.rgb * (1.0 - select(in.shade.w, 0.0, in.color.a < 0.0));
    var color = vec4f(clamp(lit, in.shade.rgb, vec3f(1.0)), 1.0) * abs(in.color.a);
    if is_on(SWITCH_PATTERN) {
        let sprite = sprite_of(in.row);
        color *= sprite_texel(sprite.rect, fract(repeats(on_face(in.local, in.normal), sprite)));
    }
    if is_on(SWITCH_FOG) {
        return finish(color, in.from_eye);
    }
    return color;
}
