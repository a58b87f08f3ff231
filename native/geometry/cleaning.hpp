/// Makes an artist's mesh fit to simulate, and remembers the way back to it.
#pragma once

#include <vector>

#include "geometry/mesh.hpp"

namespace supple {

struct CleanMesh : Mesh {
    std::vector<int> source;     // For each vertex, one of the artist's
    std::vector<int> vertex_of;  // For each of the artist's vertices, ours; -1 if it is in no triangle
};

enum class Welding : bool { kNone, kCoincident };

/// Drops loose vertices and repeated triangles, and puts the vertices in `spatial_order` with the given run.
/// Welding joins coincident vertices that share an edge or lie on borders, which mends split seams.
CleanMesh clean(const Mesh& mesh, Welding welding, int run);

/// The triangles that can carry stress. One whose corners lie in line hands its middle corner to the triangle across
/// its long side, so that the two stay joined, or is left out.
std::vector<Triangle> without_slivers(const Mesh& mesh);

/// Turns each closed island that is inside out.
void face_outward(Mesh& mesh);

}  // namespace supple
