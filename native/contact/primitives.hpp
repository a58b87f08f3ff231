/// The vertices, edges and faces of the simulated parts, or of the colliders, each in a tree.
#pragma once

#include "contact/surface.hpp"
#include "geometry/sweep_tree.hpp"

namespace supple {

struct Primitives {
    Primitives(const Surface& surface, bool colliders);

    void refit(const Paths& paths);

    SweepTree vertices, edges, faces;
    /// Each vertex and edge is owned by one face. Entry f has bit b set if face f owns the feature whose corners are
    /// the bits of b, so that a closest point on a shared feature makes one contact rather than several.
    std::vector<std::uint8_t> owned_features;
};

}  // namespace supple
