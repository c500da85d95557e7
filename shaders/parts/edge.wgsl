// Smooths the edges of areas with one-pixel lines that lie just beside them and fade away from them.
// Unless an outline asks for it, nothing fades inwards, so the background never shows between two
// areas that touch.
// uses: tile

struct Edge {
    clip: vec4f,
    // The point on the true edge, in homogeneous pixels.
    px: vec3f,
    // Points away from the edge, and measures in pixel rows or columns, whichever the edge crosses.
    outwards: vec2f,
}

fn beside_edge(position: vec2f, directions: vec4f) -> Edge {
    let edge_px = to_pixels(0.0) * vec3f(position, 1.0);
    let arriving = normalize(screen_normal(edge_px, directions.xy)) * paint.edge_side;
    let leaving = normalize(screen_normal(edge_px, directions.zw)) * paint.edge_side;
    let row = max(abs(leaving.x), abs(leaving.y));
    let previous_row = max(abs(arriving.x), abs(arriving.y));
    let miter = (arriving * previous_row + leaving * row) / max(1.0 + dot(arriving, leaving), 0.7);
    let clip = to_clip(position, 0.0) + vec4f(0.5 * miter * edge_px.z / view.half_size_px, 0.0, 0.0);
    return Edge(clip, edge_px, leaving / row);
}

fn edge_fade(pixel: vec2f, edge_px: vec3f, outwards: vec2f) -> f32 {
    let distance = dot(pixel - view.half_size_px - edge_px.xy / edge_px.z, outwards);
    // Inside, the triangles have drawn already, give or take the rasteriser's rounding.
    return select(saturate(1.0 - distance), 0.0, distance < -0.02);
}
