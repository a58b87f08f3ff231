/// Everything that can touch: the triangles of cloth, of flesh's own mesh, and of the solver's copies of colliders.
#pragma once

#include <cstdint>
#include <vector>

#include "geometry/closest.hpp"
#include "geometry/mesh.hpp"

namespace supple {

/// In order of firmness.
enum class PartKind : std::uint8_t { kCloth, kFlesh, kCollider };

struct ContactSettings {
    double thickness = 0.002;  // m. Two surfaces rest the mean of their thicknesses apart,
    double offset = 0;         // m, plus both offsets.
    double friction = 0.3;     // The lower of the two holds.

    [[nodiscard]] double radius() const { return thickness / 2 + offset; }
};

struct SurfacePart {
    PartKind kind;
    ContactSettings contact;
    double rest_scale;  // The smallest that the rest shape gets
    int first_vertex, end_vertex;
    double median_edge, longest_edge;  // m
};

using PairVertices = std::array<int, 4>;

/// Bits of `Surface::tangled`.
inline constexpr std::uint8_t kTangledWithBody = 1, kTangledWithCollider = 2;

struct Surface {
    std::vector<SurfacePart> parts;
    std::vector<Triangle> triangles;

    // For each vertex:
    std::vector<int> part;
    std::vector<Point> rest, start;  // m, as modelled and when the step began
    /// Moves from `start`. The candidate may cross things. The safe state only follows paths that were certified.
    std::vector<Float4> move, safe;
    std::vector<float> area;             // m²
    std::vector<float> mass, stiffness;  // kg and N/m with which it resists a push
    std::vector<std::uint8_t> held;      // It follows the animation
    std::vector<std::uint8_t> tangled;   // It is near a crossing that was there from the start

    /// No pair that starts further apart gets closer than this, in m, so that rounding the output cannot cross it.
    double least_gap = 0;

    /// Adds a part with no resistance, and returns it.
    const SurfacePart& append(const Mesh& mesh, PartKind kind, const ContactSettings& contact, double rest_scale);

    [[nodiscard]] int size() const { return count_of(start); }
    [[nodiscard]] const SurfacePart& part_of(int vertex) const { return parts[part[vertex]]; }
    [[nodiscard]] bool is_collider(int vertex) const { return part_of(vertex).kind == PartKind::kCollider; }

    /// N/m, over a step of this effective length.
    [[nodiscard]] float resistance(int vertex, double seconds) const {
        return static_cast<float>(mass[vertex] / (seconds * seconds)) + stiffness[vertex];
    }

    [[nodiscard]] Corners<double> corners(const PairVertices& vertices, const std::vector<Float4>& moves) const {
        Corners<double> result;
        for (int k = 0; k < 4; ++k) result[k] = start[vertices[k]] - start[vertices[0]] + widen(moves[vertices[k]]);
        return result;
    }
};

}  // namespace supple
