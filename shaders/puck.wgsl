// The arrow that marks the position, from its distance field. Its own coordinates run to its right
// and ahead, in halves of its length.

struct Puck {
    color: vec4f,
    outline: vec4f,
    // Its right and its front, in normalised device coordinates.
    axes: vec4f,
    center: vec2f,
    // Where its shadow falls, in its own coordinates.
    shadow: vec2f,
}

var<immediate> puck: Puck;

// The right half of the arrow, before its corners are rounded.
const TIP = vec2f(0.0, 0.8);
const WING = vec2f(0.6, -0.68);
const NOTCH = vec2f(0.0, -0.34);
// How far the arrow and its rim reach beyond that, and how soft the shadow is.
const ROUNDING = 0.05;
const RIM = 0.2;
const BLUR = 0.22;
const QUAD = 1.4;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) at: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let at = (vec2f(vec2u(index & 1u, index >> 1u)) * 2.0 - 1.0) * QUAD;
    return Varyings(vec4f(puck.center + puck.axes.xy * at.x + puck.axes.zw * at.y, 0.0, 1.0), at);
}

// The distance from an edge, and a number that is positive on its left.
fn from_edge(at: vec2f, start: vec2f, end: vec2f) -> vec2f {
    let way = end - start;
    let offset = at - start;
    let nearest = way * saturate(dot(offset, way) / dot(way, way));
    return vec2f(distance(offset, nearest), way.x * offset.y - way.y * offset.x);
}

fn from_arrow(at: vec2f) -> f32 {
    let folded = vec2f(abs(at.x), at.y);
    let side = from_edge(folded, TIP, WING);
    let back = from_edge(folded, WING, NOTCH);
    return min(side.x, back.x) * select(-1.0, 1.0, max(side.y, back.y) > 0.0);
}

// How much of a pixel lies where a field is below zero.
fn below_zero(field: f32) -> f32 {
    return saturate(0.5 - field / max(length(vec2f(dpdx(field), dpdy(field))), 1e-6));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let outside = from_arrow(in.at);
    // A darker right half makes it look folded along its spine.
    let facet = vec4f(puck.color.rgb * mix(0.8, 1.0, below_zero(in.at.x)), puck.color.a);
    let body = mix(puck.outline, facet, below_zero(outside - ROUNDING)) * below_zero(outside - RIM);
    let shadow = 1.0 - smoothstep(RIM - BLUR, RIM + BLUR, from_arrow(in.at - puck.shadow));
    return body + vec4f(0.0, 0.0, 0.0, 0.45 * shadow * puck.outline.a) * (1.0 - body.a);
}
