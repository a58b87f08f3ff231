/// Bounds of things that move along straight paths.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "math/vector.hpp"

namespace supple {

/// Straight paths of vertices. The last lane of `to` is the radius by which a vertex is padded.
struct Paths {
    std::vector<Float4> from, to;
    std::vector<std::uint8_t> changed;  // Since the last refit
};

/// Of eight children, along x, y, z and the diagonal, at both ends of the path. Two things are apart if one axis
/// separates them on the same side at both ends, so motion that they share costs nothing.
struct SweepBounds {
    std::array<Pack, 8> low, high;

    /// All children start empty.
    SweepBounds() {
        low.fill(std::numeric_limits<float>::max());
        high.fill(-std::numeric_limits<float>::max());
    }

    /// Widens each child to hold a vertex.
    void include(const Paths& paths, const Indices& vertices) {
        const auto from = gather(paths.from.data(), vertices), to = gather(paths.to.data(), vertices);
        const auto diagonal = [](const auto& p) { return (p[0] + p[1] + p[2]) * 0.57735F; };
        const std::array<Pack, 8> place{from[0], from[1], from[2], diagonal(from), to[0], to[1], to[2], diagonal(to)};
        for (int axis = 0; axis < 8; ++axis) {
            low[axis] = min(low[axis], place[axis] - to[3]);
            high[axis] = max(high[axis], place[axis] + to[3]);
        }
    }

    /// Fits one child round all the children of another.
    void fit(int child, const SweepBounds& inner) {
        const Pack lowest = fold_each(inner.low, [](Pack a, Pack b) { return min(a, b); });
        const Pack highest = fold_each(inner.high, [](Pack a, Pack b) { return max(a, b); });
        for (int axis = 0; axis < 8; ++axis) {
            low[axis][child] = lowest[axis];
            high[axis][child] = highest[axis];
        }
    }

    /// A bit for each child that may touch one child of another.
    [[nodiscard]] unsigned touching(const SweepBounds& other, int child) const {
        const auto apart = [&](int axis) {
            return (low[axis] > other.high[axis][child] && low[axis + 4] > other.high[axis + 4][child]) ||
                   (high[axis] < other.low[axis][child] && high[axis + 4] < other.low[axis + 4][child]);
        };
        return ~(apart(0) || apart(1) || apart(2) || apart(3)).bits() & 0xFFU;
    }
};

}  // namespace supple
