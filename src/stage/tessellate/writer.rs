//! Packs tessellated pieces into chunks with 16-bit indices, and a tile's chunks into one buffer.

use bytemuck::Pod;

use crate::geo::Rect;
use crate::stage::{Chunk, Mesh, TileMeshes};

/// How many vertices one base offset can reach. Index 65535 is left out, as it restarts strips.
const SEGMENT_VERTICES: usize = u16::MAX as usize;
/// A chunk ends once it has this many indices: worth a test against the frustum, and a draw.
const CHUNK_INDICES: u32 = 1536;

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
pub(super) struct MeshWriter {
    /// What follows each vertex that is appended, if its layout has rows.
    pub(super) row: Option<u32>,
    table_bytes: usize,
    /// The table, and then the vertices.
    vertices: Vec<u8>,
    triangles: Vec<u16>,
    edges: Vec<u16>,
    /// The current mesh's chunks, with offsets into the three lists above.
    chunks: Vec<Chunk>,
}

impl MeshWriter {
    pub(super) fn start_tile(&mut self, table: &[u32]) {
        self.vertices.extend_from_slice(bytemuck::cast_slice(table));
        self.table_bytes = self.vertices.len();
    }

    pub(super) fn append<V: Pod>(&mut self, shape: &Shape<V>, bounds: Rect) {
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

    fn append_small<V: Pod>(
        &mut self,
        vertices: &[V],
        triangles: &[u32],
        edges: &[u32],
        (bounds, top_m): (Rect, f32),
    ) {
        let end = self.vertices.len();
        let stride = size_of::<V>() + self.row.map_or(0, |row| size_of_val(&row));
        let index_from = |segment: u32| (end - segment as usize) / stride;
        let open = (self.chunks.last())
            .filter(|chunk| index_from(chunk.vertices_at) + vertices.len() <= SEGMENT_VERTICES);
        let vertices_at = open.map_or(end as u32, |chunk| chunk.vertices_at);
        let has_room = |chunk: &Chunk| (chunk.triangles.len() as u32) < CHUNK_INDICES;
        if !open.is_some_and(has_room) {
            let [triangles, edges] = [&self.triangles, &self.edges].map(|list| list.len() as u32);
            let (triangles, edges) = (triangles..triangles, edges..edges);
            self.chunks.push(Chunk { bounds, top_m, vertices_at, triangles, edges });
        }

        let base = index_from(vertices_at) as u32;
        match self.row {
            None => self.vertices.extend_from_slice(bytemuck::cast_slice(vertices)),
            Some(row) => vertices.iter().for_each(|vertex| {
                self.vertices.extend_from_slice(bytemuck::bytes_of(vertex));
                self.vertices.extend_from_slice(&row.to_ne_bytes());
            }),
        }
        self.triangles.extend(triangles.iter().map(|index| (base + index) as u16));
        self.edges.extend(edges.iter().map(|index| (base + index) as u16));
        if let Some(chunk) = self.chunks.last_mut() {
            (chunk.bounds, chunk.top_m) = (chunk.bounds.union(bounds), chunk.top_m.max(top_m));
            chunk.triangles.end = self.triangles.len() as u32;
            chunk.edges.end = self.edges.len() as u32;
        }
    }

    pub(super) fn end_mesh(&mut self) -> Vec<Chunk> {
        std::mem::take(&mut self.chunks)
    }

    /// Joins vertices, triangles and edges in that order, and points the chunks at the result.
    pub(super) fn end_tile(&mut self, mut meshes: Vec<Mesh>) -> TileMeshes {
        let triangles_at = (self.vertices.len() / size_of::<u16>()) as u32;
        let edges_at = triangles_at + self.triangles.len() as u32;
        for Chunk { triangles, edges, .. } in meshes.iter_mut().flat_map(|mesh| &mut mesh.chunks) {
            *triangles = triangles.start + triangles_at..triangles.end + triangles_at;
            *edges = edges.start + edges_at..edges.end + edges_at;
        }
        let [triangles, edges] =
            [&self.triangles, &self.edges].map(|list| bytemuck::cast_slice(list));
        let buffer = [&self.vertices, triangles, edges].concat();
        self.vertices.clear();
        self.triangles.clear();
        self.edges.clear();
        TileMeshes { buffer, table_bytes: self.table_bytes, meshes, dropped_polygons: 0 }
    }
}
