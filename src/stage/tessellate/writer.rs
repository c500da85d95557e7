//! Packs tessellated pieces into chunks with 16-bit indices, and a tile's chunks into one buffer.

use bytemuck::Pod;
use glam::Vec2;

use crate::geo::{Rect, TILE_EXTENT};
use crate::stage::mesh::Vertex;
use crate::stage::{Chunk, Mesh, TileMeshes};

/// How many vertices one base offset can reach. Index 65535 is left out, as it restarts strips.
const SEGMENT_VERTICES: usize = u16::MAX as usize;
/// A chunk ends once it has this many indices: worth a test against the frustum, and a draw.
const CHUNK_INDICES: u32 = 1536;
/// What lies in here stays in its tile, even as a wide road.
const INTERIOR: Rect = Rect {
    min: Vec2::splat(TILE_EXTENT / 32.0),
    max: Vec2::splat(TILE_EXTENT - TILE_EXTENT / 32.0),
};

/// One tessellated piece.
pub(super) struct Shape<V> {
    pub(super) vertices: Vec<V>,
    pub(super) triangles: Vec<u32>,
    pub(super) edges: Vec<u32>,
    /// The height of its highest vertex.
    pub(super) top_m: f32,
}

impl<V> Default for Shape<V> {
    fn default() -> Self {
        Self { vertices: Vec::new(), triangles: Vec::new(), edges: Vec::new(), top_m: 0.0 }
    }
}

impl<V> Shape<V> {
    pub(super) fn clear(&mut self) {
        self.vertices.clear();
        self.triangles.clear();
        self.edges.clear();
        self.top_m = 0.0;
    }

    pub(super) fn push_vertex(&mut self, vertex: V) -> u32 {
        self.vertices.push(vertex);
        self.vertices.len() as u32 - 1
    }
}

#[derive(Default)]
struct Indices {
    triangles: Vec<u16>,
    edges: Vec<u16>,
    /// Those of the current mesh.
    chunks: Vec<Chunk>,
}

impl Indices {
    /// Puts the indices that `add` appends into a chunk.
    fn add(&mut self, vertices_at: u32, (bounds, top_m): (Rect, f32), add: impl FnOnce(&mut Self)) {
        let start = self.ends();
        add(self);
        let [triangles, edges] = self.ends();
        match self.chunks.last_mut() {
            _ if start == [triangles, edges] => {}
            Some(chunk)
                if chunk.vertices_at == vertices_at
                    && (chunk.triangles.len() as u32) < CHUNK_INDICES =>
            {
                (chunk.bounds, chunk.top_m) = (chunk.bounds.union(bounds), chunk.top_m.max(top_m));
                (chunk.triangles.end, chunk.edges.end) = (triangles, edges);
            }
            _ => {
                let (triangles, edges) = (start[0]..triangles, start[1]..edges);
                self.chunks.push(Chunk { bounds, top_m, vertices_at, triangles, edges });
            }
        }
    }

    fn ends(&self) -> [u32; 2] {
        [&self.triangles, &self.edges].map(|list| list.len() as u32)
    }
}

#[derive(Default)]
pub(super) struct MeshWriter {
    /// What follows each vertex that is appended, if its layout has rows.
    pub(super) row: Option<u32>,
    /// Whether what comes near the tile's border is moved to the end of its mesh, so that the rest
    /// can be drawn without a mask.
    pub(super) defers_border: bool,
    table_bytes: usize,
    /// The table, and then the vertices.
    vertices: Vec<u8>,
    /// Where the vertex of index 0 lies, once the current mesh has one.
    segment_at: Option<u32>,
    indices: Indices,
    deferred: Indices,
}

impl MeshWriter {
    pub(super) fn start_tile(&mut self, table: &[u32]) {
        self.vertices.extend_from_slice(bytemuck::cast_slice(table));
        self.table_bytes = self.vertices.len();
    }

    pub(super) fn append<V: Vertex>(&mut self, shape: &Shape<V>, bounds: Rect) {
        if shape.triangles.is_empty() {
            return;
        }
        let bounds = (bounds, shape.top_m);
        if shape.vertices.len() <= SEGMENT_VERTICES {
            return self.append_small(&shape.vertices, &shape.triangles, &shape.edges, bounds);
        }
        // Too large for 16-bit indices, which is very rare: each primitive gets its own vertices.
        let vertex = |index: u32| shape.vertices[index as usize];
        for triangle in shape.triangles.as_chunks::<3>().0 {
            self.append_small(&triangle.map(vertex), &[0, 1, 2], &[], bounds);
        }
        for edge in shape.edges.as_chunks::<2>().0 {
            self.append_small(&edge.map(vertex), &[], &[0, 1], bounds);
        }
    }

    fn append_small<V: Vertex>(
        &mut self,
        vertices: &[V],
        triangles: &[u32],
        edges: &[u32],
        (bounds, top_m): (Rect, f32),
    ) {
        let (vertices_at, base) = self.append_vertices(vertices);
        let index = |index: &u32| (base + index) as u16;
        if !self.defers_border || INTERIOR.contains(bounds) {
            return self.indices.add(vertices_at, (bounds, top_m), |to| {
                to.triangles.extend(triangles.iter().map(index));
                to.edges.extend(edges.iter().map(index));
            });
        }
        let is_inside = |&index: &u32| {
            let at = vertices[index as usize].position();
            INTERIOR.contains(Rect { min: at, max: at })
        };
        let inside = Rect { min: bounds.min.max(INTERIOR.min), max: bounds.max.min(INTERIOR.max) };
        self.indices.add(vertices_at, (inside, top_m), |inner| {
            self.deferred.add(vertices_at, (bounds, top_m), |outer| {
                for triangle in triangles.as_chunks::<3>().0 {
                    let to = if triangle.iter().all(is_inside) { &mut *inner } else { &mut *outer };
                    to.triangles.extend(triangle.each_ref().map(index));
                }
                for edge in edges.as_chunks::<2>().0 {
                    let to = if edge.iter().all(is_inside) { &mut *inner } else { &mut *outer };
                    to.edges.extend(edge.each_ref().map(index));
                }
            })
        });
    }

    /// Returns where their segment starts, and the index of the first of them.
    fn append_vertices<V: Pod>(&mut self, vertices: &[V]) -> (u32, u32) {
        let end = self.vertices.len();
        let stride = size_of::<V>() + self.row.map_or(0, |row| size_of_val(&row));
        let index_from = |segment: u32| (end - segment as usize) / stride;
        self.segment_at.take_if(|at| index_from(*at) + vertices.len() > SEGMENT_VERTICES);
        let segment_at = *self.segment_at.get_or_insert(end as u32);
        match self.row {
            None => self.vertices.extend_from_slice(bytemuck::cast_slice(vertices)),
            Some(row) => vertices.iter().for_each(|vertex| {
                self.vertices.extend_from_slice(bytemuck::bytes_of(vertex));
                self.vertices.extend_from_slice(&row.to_ne_bytes());
            }),
        }
        (segment_at, index_from(segment_at) as u32)
    }

    pub(super) fn end_mesh(&mut self) -> Vec<Chunk> {
        let Self { indices, deferred, .. } = self;
        shift(&mut deferred.chunks, indices.ends());
        indices.triangles.append(&mut deferred.triangles);
        indices.edges.append(&mut deferred.edges);
        indices.chunks.append(&mut deferred.chunks);
        self.segment_at = None;
        std::mem::take(&mut self.indices.chunks)
    }

    /// Joins vertices, triangles and edges in that order, and points the chunks at the result.
    pub(super) fn end_tile(&mut self, mut meshes: Vec<Mesh>) -> TileMeshes {
        let Indices { triangles, edges, .. } = &mut self.indices;
        let triangles_at = (self.vertices.len() / size_of::<u16>()) as u32;
        let edges_at = triangles_at + triangles.len() as u32;
        meshes.iter_mut().for_each(|mesh| shift(&mut mesh.chunks, [triangles_at, edges_at]));
        let buffer =
            [&self.vertices, bytemuck::cast_slice(triangles), bytemuck::cast_slice(edges)].concat();
        self.vertices.clear();
        triangles.clear();
        edges.clear();
        TileMeshes { buffer, table_bytes: self.table_bytes, meshes, dropped_polygons: 0 }
    }
}

fn shift(chunks: &mut [Chunk], [triangles_at, edges_at]: [u32; 2]) {
    for Chunk { triangles, edges, .. } in chunks {
        *triangles = triangles.start + triangles_at..triangles.end + triangles_at;
        *edges = edges.start + edges_at..edges.end + edges_at;
    }
}
