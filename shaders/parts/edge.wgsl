// Smooths the edges of areas with one-pixel lines that lie just beside them and fade away from them.
// Unless an outline asks for it, nothing fades inwards, so the background never shows between two
// areas that touch.
// uses: tile

// The instance of a line that lies outside its edge, and of one that is two pixels wide and on it.
// The one between lies inside.
const OUTSIDE_LINE = 0u;
const WIDE_LINE = 2u;

struct Edge {
    clip: vec4f,
    // The point on the true edge, in homogeneous pixels from the top left.
    px: vec3f,
    // Points away from the edge, and measures in pixel rows or columns, whichever the edge crosses.
    // Last comes how far the other way the line still draws.
    outwards: vec3f,
}

fn beside_edge(position: vec2f, directions: vec4f, instance: u32) -> Edge {
    let side = select(1.0, -1.0, instance == OUTSIDE_LINE);
    let edge_px = to_pixels(0.0) * vec3f(position, 1.0);
    let arriving = normalize(screen_normal(edge_px, directions.xy)) * side;
    let leaving = normalize(screen_normal(edge_px, directions.zw)) * side;
    let row = max(abs(leaving.x), abs(leaving.y));
    let previous_row = max(abs(arriving.x), abs(arriving.y));
    let miter = (arriving * previous_row + leaving * row) / max(1.0 + dot(arriving, leaving), 0.7);
    let aside = select(0.5 * miter, vec2f(), instance == WIDE_LINE);
    let clip = to_clip(position, 0.0) + vec4f(aside * edge_px.z / view.half_size_px, 0.0, 0.0);
    // On the other side of a narrow line, something has drawn already, give or take rounding.
    return Edge(clip, edge_px + vec3f(view.half_size_px * edge_px.z, 0.0), vec3f(leaving / row, select(-0.02, -1.0, instance == WIDE_LINE)));
}

fn edge_fade(pixel: vec2f, edge_px: vec3f, outwards: vec3f) -> f32 {
    let distance = dot(pixel - edge_px.xy / edge_px.z, outwards.xy);
    return select(saturate(1.0 - abs(distance)), 0.0, distance < outwards.z);
}
