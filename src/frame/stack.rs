//! The order in which the flat sheet, the solids and the labels of a frame cover each other.

use super::Program;
use super::labels::Lettered;
use super::look::{Look, Painted};
use super::plan::Op;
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
    pub(super) labels: &'a Lettered,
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

    fn draw(&mut self, passes: &[Standing<'_>], ops: &mut Vec<Op>) {
        for (mask, standing) in (1..=u8::MAX).cycle().zip(passes) {
            match *standing {
                Standing::Solid(painted) => self.solids.draw(painted, mask, self.look, ops),
                Standing::Labels(index) => self.labels.draw(index, self.program, self.look, ops),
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
        let (mut start, mut has_other_depths) = (0, false);
        for (index, standing) in passes.iter().enumerate() {
            if !standing.is_circles() {
                has_other_depths |= matches!(standing, Standing::Solid(_));
            } else if std::mem::take(&mut has_other_depths) {
                self.draw(&passes[std::mem::replace(&mut start, index)..index], ops);
                ops.push(Op::Reset { depth: true });
                terrain_depth(ops);
            }
        }
        self.draw(&passes[start..], ops);
    }

    /// Appends all the draws of a flat map. Under MapLibre's conventions, a flat pass covers what
    /// stands before it in the scene. `shade` appends what lies on the sheet itself.
    pub(super) fn draw_with_sheet(
        &mut self,
        mut sheet: Sheet<'_>,
        mut flat: &[Painted<'_>],
        shade: impl Fn(&mut Vec<Op>),
        ops: &mut Vec<Op>,
    ) {
        let (mut all, mut shade) = (self.standing(), Some(shade));
        let mut standing = &mut all[..];
        loop {
            let first = standing.first().map_or(usize::MAX, Standing::index);
            let covers = |it: &Painted<'_>| {
                it.index > first && it.pass.renderer.conventions == Conventions::MapLibre
            };
            let (under, over) = flat.split_at(flat.iter().position(covers).unwrap_or(flat.len()));
            let next_flat = over.first().map_or(usize::MAX, |painted| painted.index);
            let (between, later) =
                standing.split_at_mut(standing.partition_point(|it| it.index() < next_flat));
            sheet.draw(under, ops);
            shade.take().inspect(|shade| shade(ops));
            // Labels neither test nor touch the masks and depths.
            let has_solids = between.iter().any(|it| matches!(it, Standing::Solid(_)));
            if has_solids {
                sheet.clear(ops);
            }
            self.sort(between);
            self.draw(between, ops);
            if over.is_empty() {
                return;
            }
            if has_solids {
                sheet.clear(ops);
            }
            (flat, standing) = (over, later);
        }
    }
}
