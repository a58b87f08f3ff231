/// Tetrahedra that enclose a mesh, cut from a grid of boxes.
#pragma once

#include <vector>

#include "geometry/mesh.hpp"

namespace supple {

/// A point as a fixed blend of nodes.
struct Embedding {
    std::array<int, 4> nodes;
    Float4 weights;  // Those that are zero come last
};

/// A point inside a face that spans several boxes.
struct FacePoint {
    Triangle triangle;
    Point shares;  // Of the triangle's corners
    double area;   // m² that it stands for
    Embedding embedding;
};

struct Lattice {
    std::vector<Point> nodes;  // In `spatial_order`
    std::vector<Tetrahedron> tetrahedra;
    std::vector<double> filled;        // The share of each tetrahedron's box that is inside the mesh
    std::vector<Embedding> embedding;  // Of each of the mesh's vertices
    std::vector<FacePoint> face_points;
    double spacing;  // m

    [[nodiscard]] Mat3<double> edges(const Tetrahedron& tetrahedron) const;
};

/// The grid follows the columns of `axes` and fits the mesh's box exactly. A `spacing` of 0 is chosen from the mesh.
/// Pieces of the mesh that share a box but do not meet in it get tetrahedra of their own, so that limbs stay apart.
/// Throws std::invalid_argument for a mesh with no inside, or a spacing that would make too many elements.
Lattice build_lattice(const Mesh& mesh, const Mat3<double>& axes, double spacing, int run);

}  // namespace supple
