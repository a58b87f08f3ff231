/// What works a tangle free.
#pragma once

#include "geometry/mesh.hpp"

namespace supple {

/// A vertex should move along a direction, relative to a point of a face.
struct Pull {
    int vertex;
    Triangle face;
    Point shares;
    Point direction;
    double distance;      // m that it still has to go, as far as that is known
    bool behind = false;  // It is known to be on the wrong side
};

}  // namespace supple
