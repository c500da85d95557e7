// Smooths the edges of areas with one-pixel lines that lie just outside them and fade outwards.
// Nothing fades inwards, so the background never shows between two areas that touch.
// uses: flat

struct Varyings {
    @builtin(position) position: vec4f,
    // The point on the true edge, in homogeneous pixels.
    @location(0) edge_px: vec3f,
    // Points out of the area, and measures in pixel rows or columns, whichever the edge crosses.
    @location(1) @interpolate(flat) outwards: vec2f,
}

@vertex
fn vertex(@location(0) position: vec2i, @location(1) directions: vec4f) -> Varyings {
    let edge_px = to_pixels() * vec3f(vec2f(position), 1.0);
    let arriving = -normalize(screen_normal(edge_px, directions.xy));
    let leaving = -normalize(screen_normal(edge_px, directions.zw));
    let row = max(abs(leaving.x), abs(leaving.y));
    let previous_row = max(abs(arriving.x), abs(arriving.y));
    let miter = (arriving * previous_row + leaving * row) / max(1.0 + dot(arriving, leaving), 0.7);
    let shifted = (edge_px.xy + 0.5 * miter * edge_px.z) / placement.half_size_px;
    return Varyings(clip_position(vec3f(shifted, edge_px.z)), edge_px, leaving / row);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let offset = in.position.xy - placement.half_size_px - in.edge_px.xy / in.edge_px.z;
    let distance = dot(offset, in.outwards);
    // Inside, the triangles have drawn already, give or take the rasteriser's rounding.
    return paint.color * select(saturate(1.0 - distance), 0.0, distance < -0.02);
}
