/// Lets some vertices of each collider stand in for others, which then sleep and cost next to nothing.
///
/// Vertices that coincide are welded for as long as they move together. A body that is split along its UV seams would
/// otherwise open where a pinch dents it, and catch the cloth. A collider that is much finer than what it touches is
/// simplified, to within its `leeway`.
#pragma once

#include <optional>
#include <span>

#include "contact/surface.hpp"
#include "geometry/clustering.hpp"
#include "math/parallel.hpp"

namespace supple {

class StandIns {
public:
    /// Rewrites the surface's triangles. The vertices that are `tied` stay awake.
    StandIns(Surface& surface, std::span<const int> tied);

    /// Between steps, wakes the vertices that the coming pose needs. Each starts where its stand-in is.
    /// `pose(part, points)` writes all the vertices of a part. Returns those stand-ins, in rising order.
    std::vector<int> follow(Callback<void(int, std::span<Point>)> pose, Surface& surface);
    void keep(Archive& archive, Surface& surface);

private:
    /// One collider, with indices of its own.
    struct Copy {
        int part;
        Mesh given;
        std::vector<Edge> welds{};  // A vertex, and the one that it is welded to
        std::optional<Clustering> clustering{};

        [[nodiscard]] std::vector<int> welded() const;
        /// Returns true if that changes its stand-ins.
        bool fit(const SurfacePart& own);
    };

    void simplify(Copy& copy, Surface& surface) const;
    void rewrite(Surface& surface);

    std::vector<Triangle> given_;
    std::vector<Copy> copies_;
    std::vector<int> stand_in_;
    std::vector<bool> tied_;
};

}  // namespace supple
