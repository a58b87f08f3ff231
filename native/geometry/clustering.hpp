/// A simpler copy of a dense mesh that deforms. Each cluster of its vertices is drawn together at one of them.
///
/// Clusters are only ever split. A new centre can then start from its old one, so the copy changes without a jump.
#pragma once

#include "geometry/mesh.hpp"
#include "math/archive.hpp"

namespace supple {

class Clustering {
public:
    /// Clusters have at most this radius, in m. A vertex that is `alone`, or has a longer edge, is in none.
    /// No vertex is over `tolerance` m from the copy.
    Clustering(const Mesh& mesh, double radius, double tolerance, const std::vector<bool>& alone);

    /// A vertex that was in no triangle may now be in one.
    void set_triangles(std::vector<Triangle> triangles);
    /// Splits clusters until that holds for a new pose. Returns true if it had to.
    bool refine(const std::vector<Point>& points);
    /// Reading follows `set_triangles`.
    void keep(Archive& archive);

    /// For each vertex.
    [[nodiscard]] const std::vector<int>& centres() const { return centre_; }

private:
    /// Where a vertex was last found on the copy.
    struct Foot {
        Triangle face{-1, -1, -1};
        std::array<float, 3> shares{};
    };

    void gather(const std::vector<Point>& points, double radius, const std::vector<bool>& alone);
    void split_down_to(const std::vector<Point>& points, double tolerance);
    [[nodiscard]] bool is_near(int vertex, const std::vector<Point>& points, double tolerance);
    /// The centres of the clusters that take the copy too far from a vertex.
    [[nodiscard]] std::vector<int> too_wide(const std::vector<Point>& points, double tolerance);
    /// Halves their radius, or makes it 0 once it is near the tolerance.
    void split(std::span<const int> clusters, const std::vector<Point>& points);
    void draw_together();

    double tolerance_;
    std::vector<Triangle> given_, copy_;
    Lists<int> neighbours_;       // In the given mesh
    Lists<int> faces_at_;         // Of the copy
    std::vector<int> centre_;     // For each vertex
    std::vector<double> radius_;  // For each centre: 0 if its cluster has no other member
    std::vector<Foot> feet_;
};

/// The triangles that keep three corners when each vertex v goes to `stand_in[v]`.
std::vector<Triangle> collapsed(const std::vector<Triangle>& triangles, std::span<const int> stand_in);

}  // namespace supple
