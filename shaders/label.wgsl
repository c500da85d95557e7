// Glyphs, icons and markers. The CPU has placed every corner, so nothing here knows of terrain.
// uses: view

// Markers are one draw from three images, whose texels are numbered as if they lay side by side.
const PAGE_PX = 8192u;
const PAGE_SPRITES = 0u;
const PAGE_GLYPHS = 1u;
const PAGE_IMAGES = 2u;

// Quads are drawn as one of these.
const FILL_INSTANCE = 0u;
const HALO_INSTANCE = 1u;

@group(2) @binding(0) var glyphs: texture_2d<f32>;
@group(3) @binding(0) var marker_images: texture_2d<f32>;

struct Vertex {
    // In homogeneous logical pixels from the top left.
    @location(0) place: vec3f,
    @location(1) texel: vec2i,
    @location(2) color: vec4f,
    @location(3) halo_color: vec4f,
    // Where the fill and the halo are half faded in the distance field, and over half of what range
    // they fade. All are 0 for a plain image.
    @location(4) edges: vec4f,
}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) edge: vec2f,
    @location(3) @interpolate(flat) page: u32,
}

fn to_clip(place: vec3f) -> vec4f {
    return vec4f(place.xy * view.pixel_ratio / view.half_size_px - place.z, 0.0, place.z);
}

@vertex
fn vertex(in: Vertex, @builtin(instance_index) instance: u32) -> Varyings {
    let clip = to_clip(in.place);
    let uv = vec2f(in.texel) / vec2f(textureDimensions(image));
    if instance == HALO_INSTANCE {
        return Varyings(select(vec4f(2.0, 2.0, 0.0, 1.0), clip, in.halo_color.a > 0.0), uv, in.halo_color, in.edges.yw, 0u);
    }
    return Varyings(clip, uv, in.color, in.edges.xz, 0u);
}

@vertex
fn marker_vertex(in: Vertex) -> Varyings {
    let page = u32(in.texel.x) / PAGE_PX;
    // The two atlases are of one size.
    let size = select(textureDimensions(glyphs), textureDimensions(image), page == PAGE_SPRITES);
    let uv = vec2f(vec2u(in.texel) % PAGE_PX) / vec2f(size);
    return Varyings(to_clip(in.place), uv, in.color, in.edges.xz, page);
}

fn inside(distance: f32, edge: vec2f) -> f32 {
    let t = saturate((distance - edge.x) / max(2.0 * edge.y, 1e-5) + 0.5);
    return t * t * (3.0 - 2.0 * t);
}

@fragment
fn glyph(in: Varyings) -> @location(0) vec4f {
    return in.color * inside(textureSampleLevel(image, clamping, in.uv, 0.0).r, in.edge);
}

fn painted(in: Varyings, texel: vec4f) -> vec4f {
    return select(in.color * inside(texel.a, in.edge), texel * in.color.a, in.edge.y == 0.0);
}

@fragment
fn icon(in: Varyings) -> @location(0) vec4f {
    return painted(in, textureSampleLevel(image, clamping, in.uv, 0.0));
}

@fragment
fn marker(in: Varyings) -> @location(0) vec4f {
    if in.page == PAGE_GLYPHS {
        return painted(in, textureSampleLevel(glyphs, clamping, in.uv, 0.0).rrrr);
    }
    if in.page == PAGE_IMAGES {
        return painted(in, textureSampleLevel(marker_images, clamping, in.uv, 0.0));
    }
    return painted(in, textureSampleLevel(image, clamping, in.uv, 0.0));
}
