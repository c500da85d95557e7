//! The order in which the flat sheet, the route, the solids and the labels cover each other.

use super::Program;
use super::labels::Lettered;
use super::look::{Look, Painted};
use super::plan::{Op, RIDGE_MASK};
use super::route::RouteDraws;
use super::sheet::Sheet;
use super::solids::Solids;
use crate::scene::Conventions;
use crate::stage::MeshShape;

/// A pass that stands up from the map.
#[derive(Clone, Copy)]
enum Standing<'a> {
    Solid(&'a Painted<'a>),
    /// The labels of the pass at this place in the program.
    Labels(usize),
}

impl Standing<'_> {
    fn index(&self) -> usize {
        match *self {
            Self::Solid(painted) => painted.index,
            Self::Labels(index) => index,
        }
    }

    fn is_labels(&self) -> bool {
        matches!(self, Self::Labels(_))
    }

    fn has_depth(&self) -> bool {
        !self.is_labels() && !self.is_circles()
    }

    fn is_circles(&self) -> bool {
        matches!(self, Self::Solid(painted) if painted.pass.shape() == Some(&MeshShape::Circle))
    }
}

/// All that stands up from the map in one frame.
pub(super) struct Stack<'a> {
    pub(super) program: &'a Program,
    /// That of the solids.
    pub(super) look: &'a Look<'a>,
    pub(super) solids: Solids<'a>,
    /// Whether they have been drawn in an image of their own.
    pub(super) are_apart: bool,
    pub(super) labels: &'a Lettered,
    pub(super) route: &'a RouteDraws,
}

impl<'a> Stack<'a> {
    fn standing(&self) -> Vec<Standing<'a>> {
        let solids = self.look.passes.iter().map(Standing::Solid);
        let mut all: Vec<_> = solids.chain(self.labels.passes().map(Standing::Labels)).collect();
        all.sort_by_key(Standing::index);
        all
    }

    /// A style's layers keep their order. After them come opaque solids, then those that blend
    /// over them, and then labels.
    fn sort(&self, passes: &mut [Standing<'_>]) {
        passes.sort_by_key(|standing| match standing {
            _ if self.program.passes[standing.index()].renderer.conventions
                == Conventions::MapLibre =>
            {
                0
            }
            Standing::Solid(painted) => u8::from(painted.steps.len() > 1 || standing.is_circles()),
            Standing::Labels(_) => 2,
        });
    }

    /// If they come over the route, that is drawn again after the last that can hide it.
    fn draw(&mut self, passes: &[Standing<'_>], is_over_route: bool, ops: &mut Vec<Op>) {
        let last_solid = passes.iter().rposition(Standing::has_depth).filter(|_| is_over_route);
        for (mask, (place, standing)) in (1..RIDGE_MASK).cycle().zip(passes.iter().enumerate()) {
            match *standing {
                Standing::Solid(_) if self.are_apart => {
                    ops.extend([Op::Style(self.look.fixture(self.program.fixtures.lay)), Op::Lay])
                }
                Standing::Solid(painted) => self.solids.draw(painted, mask, self.look, ops),
                Standing::Labels(index) => self.labels.draw(index, self.program, self.look, ops),
            }
            if last_solid == Some(place) {
                self.route.draw_hidden(ops);
            }
        }
    }

    /// Appends the draws that follow the terrain's. Only the terrain hides circles, so its depth
    /// is drawn again for those that follow other solids.
    pub(super) fn draw_on_terrain(
        &mut self,
        terrain_depth: impl Fn(&mut Vec<Op>),
        ops: &mut Vec<Op>,
    ) {
        let mut passes = self.standing();
        self.sort(&mut passes);
        self.route.draw_seen(ops);
        let mut rest = &passes[..];
        while let Some(solid) = rest.iter().position(Standing::has_depth) {
            let circles = rest[solid..].iter().position(Standing::is_circles);
            let (first, later) = rest.split_at(circles.map_or(rest.len(), |after| solid + after));
            self.route.mark_ridges(ops);
            self.draw(first, true, ops);
            if circles.is_some() {
                ops.push(Op::Reset { depth: true });
                terrain_depth(ops);
            }
            rest = later;
        }
        self.draw(rest, true, ops);
    }

    /// Appends all the draws of a flat map. Under MapLibre's conventions, a flat pass covers what
    /// stands before it in the scene. But a route covers all flat passes, so where there is one,
    /// labels wait for it. `shade` appends what lies on the sheet itself.
    pub(super) fn draw_with_sheet(
        &mut self,
        mut sheet: Sheet<'_>,
        mut flat: &[Painted<'_>],
        shade: impl Fn(&mut Vec<Op>),
        ops: &mut Vec<Op>,
    ) {
        let (mut standing, mut shade, mut waiting) = (self.standing(), Some(shade), Vec::new());
        let (has_route, mut has_depths) = (!self.route.is_empty(), false);
        loop {
            let first = standing.first().map_or(usize::MAX, Standing::index);
            let covers = |it: &Painted<'_>| {
                it.index > first && it.pass.renderer.conventions == Conventions::MapLibre
            };
            let (under, over) = flat.split_at(flat.iter().position(covers).unwrap_or(flat.len()));
            sheet.draw(under, ops);
            shade.take().inspect(|shade| shade(ops));
            let Some(next_flat) = over.first() else { break };
            let count = standing.partition_point(|it| it.index() < next_flat.index);
            let mut between: Vec<_> = standing.drain(..count).collect();
            waiting.extend(between.extract_if(.., |it| has_route && it.is_labels()));
            self.sort(&mut between);
            // Labels neither test nor touch the masks and depths.
            let has_solids = !between.iter().all(Standing::is_labels);
            if has_solids {
                sheet.clear(ops);
            }
            self.draw(&between, false, ops);
            if has_solids {
                sheet.clear(ops);
            }
            (flat, has_depths) = (over, has_depths || between.iter().any(Standing::has_depth));
        }
        waiting.append(&mut standing);
        self.sort(&mut waiting);
        if has_route || !waiting.iter().all(Standing::is_labels) {
            sheet.clear(ops);
        }
        self.route.draw_seen(ops);
        if has_depths && !waiting.iter().any(Standing::has_depth) {
            self.route.draw_hidden(ops);
        }
        self.draw(&waiting, true, ops);
    }
}
