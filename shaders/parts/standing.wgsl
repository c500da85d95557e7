// For meshes that stand on the terrain.
// uses: tile
// uses: heights

// The true height of the ground under a point of the tile.
fn ground_m(position: vec2f) -> f32 {
    let at = placement.ground_origin + position * placement.cells_per_unit;
    return height_m(heights, at, 1.0, placement.ground_scale);
}
