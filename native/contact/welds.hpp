/// Joins the vertices of colliders that coincide, for as long as they move together.
///
/// A body that is split along its UV seams would otherwise open where a pinch dents it, and catch the cloth.
#pragma once

#include <span>

#include "contact/surface.hpp"

namespace supple {

class Welds {
public:
    /// Rewrites the surface's triangles. A vertex that they no longer use just follows its animation.
    explicit Welds(Surface& surface);

    /// Undoes the welds whose vertices have parted in `animated`. Returns true if the triangles have changed.
    bool follow(std::span<const Point> animated, Surface& surface);

private:
    void rewrite_triangles(Surface& surface) const;

    std::vector<Triangle> given_;
    std::vector<Edge> welds_;  // A vertex, and the one that stands for it
};

}  // namespace supple
