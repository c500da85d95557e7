// Smooths the edges of areas with one-pixel lines that lie just outside them and fade outwards.
// Nothing fades inwards, so the background never shows between two areas that touch.
// uses: tile
// uses: material

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) uv: vec2f,
    // The point on the true edge, in homogeneous pixels.
    @location(2) edge_px: vec3f,
    // Points out of the area, and measures in pixel rows or columns, whichever the edge crosses.
    @location(3) @interpolate(flat) outwards: vec2f,
}

@vertex
fn hairpin_vertex(@location(0) corner: vec2i, @location(1) directions: vec4f) -> Varyings {
    let position = vec2f(corner);
    let edge_px = to_pixels(0.0) * vec3f(position, 1.0);
    let arriving = -normalize(screen_normal(edge_px, directions.xy));
    let leaving = -normalize(screen_normal(edge_px, directions.zw));
    let row = max(abs(leaving.x), abs(leaving.y));
    let previous_row = max(abs(arriving.x), abs(arriving.y));
    let miter = (arriving * previous_row + leaving * row) / max(1.0 + dot(arriving, leaving), 0.7);
    let clip = to_clip(position, 0.0) + vec4f(0.5 * miter * edge_px.z / view.half_size_px, 0.0, 0.0);
    return Varyings(clip, from_eye(position, 0.0), pattern_uv(position), edge_px, leaving / row);
}

fn edge_coverage(in: Varyings) -> f32 {
    let distance = dot(in.position.xy - view.half_size_px - in.edge_px.xy / in.edge_px.z, in.outwards);
    // Inside, the triangles have drawn already, give or take the rasteriser's rounding.
    return select(saturate(1.0 - distance), 0.0, distance < -0.02);
}

@fragment
fn hairpin_plain(in: Varyings) -> @location(0) vec4f {
    return paint.color * edge_coverage(in);
}

@fragment
fn hairpin_fogged(in: Varyings) -> @location(0) vec4f {
    return fogged(paint.color, in.from_eye, paint.fog) * edge_coverage(in);
}

fn edge_color(in: Varyings) -> vec4f {
    let texel = textureSample(image, repeating, in.uv);
    let color = material(Surface(paint.color, texel, in.uv, vec3f(0.0, 0.0, 1.0), in.from_eye));
    return finish(color, in.from_eye);
}

@fragment
fn hairpin_material(in: Varyings) -> @location(0) vec4f {
    return edge_color(in) * edge_coverage(in);
}

@fragment
fn hairpin_fogged_once(in: Varyings) -> Once {
    return area_once(fogged(paint.color, in.from_eye, paint.fog), edge_coverage(in));
}

@fragment
fn hairpin_once(in: Varyings) -> Once {
    return area_once(edge_color(in), edge_coverage(in));
}
