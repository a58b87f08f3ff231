/// Continuous collision detection for one pair whose corners move in straight lines.
#pragma once

#include "geometry/closest.hpp"

namespace supple {

/// Metres between two primitives.
struct Clearance {
    double floor;    // A pair that starts further apart than this never gets closer than it
    double comfort;  // A pair that stays further apart than this is never stopped
};

struct Impact {
    double time;  // The path is certified up to here. Less than 1 is a hit.
    Closest<double> closest;
};

/// Advances along separating planes. Any plane gives a valid bound, so an inexact closest point costs progress but
/// never safety. Touching or non-finite input is a hit at time 0.
Impact first_impact(PairKind kind, const Corners<double>& from, const Corners<double>& to, const Clearance& clearance);

}  // namespace supple
