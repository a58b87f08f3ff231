/// Finds the points at which cloth comes lowest over some faces of a body.
#pragma once

#include "contact/surface.hpp"
#include "geometry/shell.hpp"

namespace supple {

/// A point of the cloth, and how it stands to a body.
struct Probe {
    Triangle corners;  // Those that a vertex or an edge lacks repeat one
    Point shares;
    Point place;
    Shell::Foot foot;
};

/// Each vertex near `faces`, or up to `depth` m behind them, and the lowest points of the edges and faces at those.
/// `faces` are some of the body's, and index the surface's vertices.
std::vector<Probe> probe_cloth(const Surface& surface, const Shell& body, const FaceTree& faces, double depth);

}  // namespace supple
