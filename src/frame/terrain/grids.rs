//! Draws the terrain's grids, each with the least skirt that closes the gaps to its neighbours.
//! Skirts are hidden nearly everywhere, but a GPU still has to rasterise them.

use glam::{DVec2, Vec4};

use super::morph::{Morph, Shape};
use super::stance::Stance;
use crate::frame::atmosphere::Atmosphere;
use crate::frame::cover::ground_distances;
use crate::frame::look::Look;
use crate::frame::plan::Op;
use crate::frame::tiles::{Ground, Handle};
use crate::geo::{Cell, EQUATOR_M, TileId};
use crate::shaders::Grid;
use crate::stage::GRID_CELLS;

/// Closes what rounding leaves open between two grids of one shape: about a pixel.
const LEAST_SKIRT: f64 = 1.0 / 400.0;

/// A patch, or a quarter of one.
pub(super) struct Part {
    pub(super) cell: Cell,
    pub(super) morph: Morph,
    /// The cell that its drape shows, and the drape's number.
    pub(super) drape: Option<(TileId, usize)>,
}

impl Part {
    /// A shape's window and scale, as `terrain.wgsl` takes them.
    fn window(&self, shape: &Shape, center_m: f64) -> (Vec4, [f32; 2]) {
        match shape {
            Shape::Grid(Ground { tile, heights, .. }, stride) => {
                let (corner, size) = self.cell.tile.within(*tile);
                let window = (corner.extend(size) * f64::from(heights.cells))
                    .as_vec3()
                    .extend(*stride as f32);
                (window, [heights.lowest_m, heights.step_m])
            }
            level => (Vec4::W, [level.height_m(DVec2::ZERO, center_m) as f32, 0.0]),
        }
    }

    fn surface(&self, skirts: [f64; 4], stance: &Stance) -> Surface {
        let Self { cell, morph, drape } = self;
        let [(old_window, old_scale), (window, scale)] =
            [&morph.old, &morph.new].map(|shape| self.window(shape, stance.center_m));
        let cells =
            (window.z / window.w).max(old_window.z / old_window.w).clamp(1.0, GRID_CELLS as f32);
        let (drape_corner, drape_size) =
            cell.tile.within(drape.map_or(cell.tile, |(shown, _)| shown));
        let grid = Grid {
            corner: ((cell.origin().extend(0.0) - stance.projection.eye()) * EQUATOR_M)
                .as_vec3()
                .into(),
            size: (cell.tile.size() * EQUATOR_M) as f32,
            drape: drape_corner.extend(drape_size).as_vec3().into(),
            cells: cells as u32,
            window: window.into(),
            old_window: old_window.into(),
            scale,
            old_scale,
            skirts: skirts.map(|skirt| (skirt * EQUATOR_M) as f32),
            old_share: morph.old_share() as f32,
        };
        let heights = [&morph.new, &morph.old].map(|shape| shape.ground().map(|it| it.handle));
        Surface { cell: *cell, grid, heights }
    }

    /// The level and stride of its grid, if it is not morphing.
    fn lattice(&self) -> Option<(u8, u32)> {
        let Shape::Grid(ground, stride) = &self.morph.new else { return None };
        (self.morph.old_share() == 0.0).then_some((ground.tile.z, *stride))
    }

    /// The width of its finest cells.
    fn cell_size(&self) -> f64 {
        let size = |shape: &Shape| match shape {
            Shape::Grid(Ground { tile, heights, .. }, stride) => {
                tile.size() * f64::from(*stride) / f64::from(heights.cells)
            }
            _ => 1.0,
        };
        size(&self.morph.old).min(size(&self.morph.new))
    }

    /// The edge that it shares with another, as west, east, north or south, and that edge's ends.
    fn shared_edge(&self, other: &Self) -> Option<(usize, [DVec2; 2])> {
        let [own, others] = [self, other]
            .map(|part| (part.cell.origin(), part.cell.origin() + part.cell.tile.size()));
        let (from, to) = (own.0.max(others.0), own.1.min(others.1));
        let axis = [0, 1]
            .into_iter()
            .find(|&axis| from[axis] == to[axis] && from[1 - axis] < to[1 - axis])?;
        Some((2 * axis + usize::from(from[axis] == own.1[axis]), [from, to]))
    }
}

/// A square of ground, as the shaders take it.
#[derive(Clone, Copy)]
pub(in crate::frame) struct Surface {
    pub(in crate::frame) cell: Cell,
    pub(in crate::frame) grid: Grid,
    /// The elevation tile that it takes its shape from, and the one that it morphs from.
    pub(in crate::frame) heights: [Option<Handle>; 2],
}

impl Surface {
    /// A square of a flat map.
    pub(in crate::frame) fn level(cell: Cell, stance: &Stance) -> Self {
        Part { cell, morph: Morph::settled(Shape::Sea), drape: None }.surface([0.0; 4], stance)
    }
}

/// The grids of one frame, nearest first.
pub(in crate::frame) struct Grids<'a> {
    parts: Vec<Part>,
    /// One for each part.
    pub(in crate::frame) surfaces: Vec<Surface>,
    stance: &'a Stance,
}

impl<'a> Grids<'a> {
    pub(super) fn new(parts: Vec<Part>, stance: &'a Stance) -> Self {
        let mut grids = Self { parts, surfaces: Vec::new(), stance };
        let skirted = grids.parts.iter().zip(grids.skirts());
        grids.surfaces = skirted.map(|(part, skirts)| part.surface(skirts, stance)).collect();
        grids
    }

    /// No ground that is drawn lies below this.
    pub(in crate::frame) fn lowest_z(&self) -> f64 {
        let shapes = self.parts.iter().flat_map(|part| [&part.morph.old, &part.morph.new]);
        let lowest_m =
            |shape: &Shape| shape.ground().map_or(0.0, |ground| ground.heights.lowest_m.into());
        shapes.map(lowest_m).fold(self.stance.center_m, f64::min) * self.stance.z_per_metre()
    }

    /// Appends the draws, with techniques as `Fixtures` has them.
    pub(in crate::frame) fn draw(
        &self,
        look: &Look<'_>,
        techniques: [[usize; 2]; 2],
        air: &Atmosphere<'_>,
        ops: &mut Vec<Op>,
    ) {
        let _span = tracing::debug_span!("plan terrain").entered();
        let mut current = None;
        for (part, &Surface { grid, heights, .. }) in self.parts.iter().zip(&self.surfaces) {
            let [_, furthest] = ground_distances(&self.stance.projection, part.cell);
            let is_foggy = [air.map, air.ground].iter().flatten().any(|fog| fog.touches(furthest));
            let is_settled = grid.old_share == 0.0 && grid.window[2] >= grid.window[3];
            let technique = techniques[usize::from(is_foggy)][usize::from(!is_settled)];
            ops.extend(
                (current.replace(technique) != Some(technique))
                    .then(|| Op::Style(look.fixture(technique))),
            );
            ops.push(Op::Grid { grid, drape: part.drape.map(|(_, number)| number), heights });
        }
    }

    /// For each part and edge, how far it rises above its neighbours at most, in world units.
    fn skirts(&self) -> Vec<[f64; 4]> {
        let (center_m, z_per_metre) = (self.stance.center_m, self.stance.z_per_metre());
        let mut skirts = vec![[0.0; 4]; self.parts.len()];
        let pairs = (0..self.parts.len())
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .filter(|_| z_per_metre > 0.0);
        for (a, b) in pairs {
            let (first, second) = (&self.parts[a], &self.parts[b]);
            let Some((edge, [from, to])) = first.shared_edge(second) else { continue };
            // Both edges are straight between the corners of the finer grid.
            let is_alike = first.lattice().is_some_and(|lattice| second.lattice() == Some(lattice));
            let steps = if is_alike {
                1.0
            } else {
                from.distance(to) / first.cell_size().min(second.cell_size())
            };
            let steps = (steps as u32).clamp(1, GRID_CELLS);
            let gaps = (0..=steps)
                .map(|step| from.lerp(to, f64::from(step) / f64::from(steps)))
                .map(|at| {
                    (first.morph.height_m(at, center_m) - second.morph.height_m(at, center_m))
                        * z_per_metre
                });
            let [below, above] = gaps.fold([0.0, 0.0], |[below, above], gap| {
                [f64::max(below, -gap), f64::max(above, gap)]
            });
            // Neighbouring tiles round their heights differently, by up to a step.
            let least = LEAST_SKIRT * from.distance(to) + 0.1 * z_per_metre;
            skirts[a][edge] = f64::max(skirts[a][edge], above + least);
            skirts[b][edge ^ 1] = f64::max(skirts[b][edge ^ 1], below + least);
        }
        skirts
    }
}
