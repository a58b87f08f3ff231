/// Carries a lattice along with its animated mesh, whatever deforms that.
///
/// Each handle is a patch of the mesh, a few boxes wide, and moves as the similarity that fits it best. A node blends
/// the handles that are nearest through the material, so a finger does not feel its neighbour.
#pragma once

#include "geometry/lattice.hpp"
#include "math/affine.hpp"

namespace supple {

class Handles {
public:
    /// `rest` is the mesh in the lattice.
    Handles(const Lattice& lattice, const Mesh& rest);

    /// Sets each node's place and its quaternion, for a pose of the mesh.
    void pose(std::span<const Point> points, std::vector<Point>& places, std::vector<Float4>& turns);
    /// Of the last pose, against the rest shape: the median handle's scale, and the share of its area that the skin
    /// near a node has lost beyond that.
    [[nodiscard]] double scale() const { return scale_; }
    [[nodiscard]] double shrinkage(int node) const;

private:
    struct Grip {
        int vertex;
        double weight;  // Those of a handle add up to 1
        Point arm;      // From its centre, at rest
    };

    struct Handle {
        std::vector<Grip> grips;
        Point centre{};     // At rest
        double spread = 0;  // m²: the mean square of the arms
        Affine motion{};
        Float4 turn{};
        double scale = 1;

        void fit(std::span<const Point> points);
    };

    struct Blend {
        std::array<int, 4> handles{};
        std::array<double, 4> weights{};
    };

    void add_handle(const Lattice& lattice, std::span<const int> cells, const Mesh& rest,
                    const std::vector<double>& areas);
    void blend_nodes(const Lattice& lattice, const std::vector<int>& handle_of);

    std::vector<Point> nodes_;
    std::vector<Handle> handles_;
    std::vector<Blend> blends_;
    double scale_ = 1;
};

}  // namespace supple
