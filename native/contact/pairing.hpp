/// Which primitives make contact, and at what distance.
#pragma once

#include <algorithm>
#include <span>

#include "contact/surface.hpp"

namespace supple {

/// False for two primitives that a switch, an attachment or a shared stitch lets through each other.
bool keeps_apart(std::span<const int> first, std::span<const int> second, const Surface& surface);

/// A quick bound on `resting_gap`, in m. Fine details of an animated body close up as far as they are animated to.
inline float widest_gap(PairKind kind, const PairVertices& vertices, const Surface& surface) {
    const auto [a, b, c, d] = vertices;
    if (surface.part[a] != surface.part[d]) return 1e30F;
    const float* own = surface.own_gap.data();
    return kind == PairKind::kVertexFace ? std::max(own[a], std::min({own[b], own[c], own[d]}))
                                         : std::max(std::min(own[a], own[b]), std::min(own[c], own[d]));
}

/// The gap at which a pair rests, or 0 for a pair that makes no contact.
double resting_gap(PairKind kind, const PairVertices& vertices, const Surface& surface);

}  // namespace supple
