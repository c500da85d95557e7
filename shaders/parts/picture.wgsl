// Lays a region of a tile's image on the map.
// uses: tile
// uses: switches

@group(1) @binding(3) var draping: sampler;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) from_eye: vec3f,
    // From 0 to 1 across the tile.
    @location(1) uv: vec2f,
}

fn region_corner(index: u32) -> Varyings {
    let position = placement.region.xy + vec2f(f32(index & 1u), f32(index >> 1u)) * placement.region.z;
    return Varyings(to_clip(position, 0.0), from_eye(position, 0.0), position / TILE_EXTENT);
}

// `border` is how many texels of the image lie outside the tile on each side.
fn picture_texel(uv: vec2f, border: f32) -> vec4f {
    let size = vec2f(textureDimensions(image));
    let at = uv * (size - 2.0 * border) + border;
    if is_on(SWITCH_NEAREST) {
        return textureSampleLevel(image, draping, (floor(at) + 0.5) / size, 0.0);
    }
    return textureSample(image, draping, at / size);
}

fn laid(color: vec4f, in: Varyings) -> vec4f {
    if is_on(SWITCH_FOG) {
        return fogged(color, in.from_eye, paint.fog);
    }
    return color;
}
