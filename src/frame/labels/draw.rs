//! The quads of a frame's labels and markers, and their draws.

use std::ops::Range;

use super::atlas::{GlyphAtlas, GlyphUpload};
use super::ink::Half;
use super::markers::{ImageUpload, Markers};
use super::placement::Board;
use super::quads::{LabelVertex, QuadWriter};
use super::round::Round;
use super::sight::Sight;
use crate::frame::Program;
use crate::frame::look::Look;
use crate::frame::plan::{Op, Style};

/// The sprites or the words of one pass.
struct Run {
    pass: usize,
    half: Half,
    quads: Range<u32>,
    has_halos: bool,
}

/// The labels of one frame, ready to be drawn.
#[derive(Default)]
pub(in crate::frame) struct Lettered {
    pub(in crate::frame) vertices: Vec<LabelVertex>,
    pub(in crate::frame) new_glyphs: Vec<GlyphUpload>,
    pub(in crate::frame) new_images: Vec<ImageUpload>,
    runs: Vec<Run>,
    marker_quads: Range<u32>,
}

impl Lettered {
    /// `snaps` is whether the camera is at rest.
    pub(in crate::frame) fn new(
        board: &mut Board,
        rounds: &[Round<'_>],
        sight: &Sight<'_>,
        (atlas, markers): (&mut GlyphAtlas, &mut Markers),
        (pixel_ratio, snaps): (f32, bool),
    ) -> Self {
        let _span = tracing::debug_span!("write labels").entered();
        let ((vertices, runs, marker_quads), new_glyphs) = atlas.fill(|atlas| {
            let vertices = Vec::with_capacity(board.vertex_count + board.vertex_count / 4);
            let mut writer = QuadWriter { vertices, atlas, pixel_ratio, snaps, has_halos: false };
            let mut runs = Vec::new();
            for (round, half) in
                rounds.iter().flat_map(|round| [(round, Half::Icon), (round, Half::Text)])
            {
                let start = writer.vertices.len() as u32 / 4;
                board.write(round, half, sight, &mut writer);
                let (quads, has_halos) = (
                    start..writer.vertices.len() as u32 / 4,
                    std::mem::take(&mut writer.has_halos),
                );
                runs.extend((!quads.is_empty()).then_some(Run {
                    pass: round.inks.index,
                    half,
                    quads,
                    has_halos,
                }));
            }
            let start = writer.vertices.len() as u32 / 4;
            board.markers.write(markers, &mut writer);
            let marker_quads = start..writer.vertices.len() as u32 / 4;
            (writer.vertices, runs, marker_quads)
        });
        board.vertex_count = vertices.len();
        let new_images = if marker_quads.is_empty() { Vec::new() } else { markers.take_uploads() };
        Self { vertices, new_glyphs, new_images, runs, marker_quads }
    }

    /// Appends the draw of all markers.
    pub(in crate::frame) fn draw_markers(
        &self,
        program: &Program,
        look: &Look<'_>,
        ops: &mut Vec<Op>,
    ) {
        if let Some(technique) = program.fixtures.markers.filter(|_| !self.marker_quads.is_empty())
        {
            let style = Style { texture: program.fixtures.icons, ..look.fixture(technique) };
            ops.extend([Op::Style(style), Op::Markers(self.marker_quads.clone())]);
        }
    }

    /// The passes that have anything to draw, in order.
    pub(in crate::frame) fn passes(&self) -> impl Iterator<Item = usize> {
        self.runs.chunk_by(|a, b| a.pass == b.pass).map(|runs| runs[0].pass)
    }

    /// Appends a pass's draws.
    pub(in crate::frame) fn draw(
        &self,
        pass: usize,
        program: &Program,
        look: &Look<'_>,
        ops: &mut Vec<Op>,
    ) {
        for Run { half, quads, has_halos, .. } in self.runs.iter().filter(|run| run.pass == pass) {
            let technique = program.fixtures.labels[*half as usize];
            let style = Style { texture: program.fixtures.icons, ..look.fixture(technique) };
            let (quads, are_glyphs, has_halos) = (quads.clone(), *half == Half::Text, *has_halos);
            ops.extend([Op::Style(style), Op::Labels { quads, are_glyphs, has_halos }]);
        }
    }
}
