/// Which primitives make contact, and at what distance.
#pragma once

#include <span>

#include "contact/surface.hpp"

namespace supple {

/// False for two primitives that a switch, an attachment or a shared stitch lets through each other.
bool keeps_apart(std::span<const int> first, std::span<const int> second, const Surface& surface);

/// The gap at which a pair rests, or 0 for a pair that makes no contact.
double resting_gap(PairKind kind, const PairVertices& vertices, const Surface& surface);

}  // namespace supple
