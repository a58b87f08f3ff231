/// Which parts press on which. A cache that is kept goes out of date when what it rested on is baked again.
#pragma once

#include <vector>

#include "math/vector.hpp"

namespace supple {

class Stepper;

struct Touch {
    int part, other;  // The caller's; the first is the lower
    double lift;      // N with which the other pushes the part against gravity
};

/// One for each pair of different parts that touch in the stepper's present state.
std::vector<Touch> find_touches(const Stepper& stepper, const Point& gravity);

}  // namespace supple
