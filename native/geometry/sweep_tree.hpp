/// An eight-way bounding tree over moving vertices, edges or triangles. It is ordered once and then only refitted.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "math/lists.hpp"
#include "math/vector.hpp"

namespace supple {

/// Straight paths of vertices. The last lane of `to` is the radius by which a vertex is padded.
struct Paths {
    std::vector<Float4> from, to;
    std::vector<std::uint8_t> changed;  // Since the last refit
};

class SweepTree {
public:
    static constexpr int kBranchLevel = 2;
    static constexpr int kBranchSize = 512;  // Primitives under a node of that level

    SweepTree() = default;
    /// `vertices` holds `corner_count` for each primitive, in `spatial_order`.
    SweepTree(int corner_count, std::span<const int> vertices);

    [[nodiscard]] int corner_count() const { return corner_count_; }
    [[nodiscard]] int branch_count() const { return levels_.empty() ? 0 : count_of(levels_[kBranchLevel]); }
    [[nodiscard]] int vertex(int primitive, int corner) const {
        return vertices_[primitive / kLanes * corner_count_ + corner][primitive % kLanes];
    }

    /// Refits what has a changed vertex. Branches are independent; `refit_crown` follows them.
    void refit_branch(int branch, const Paths& paths);
    void refit_crown();

    /// Appends each (primitive of this branch, primitive of `other`) that may touch on its way, has a changed vertex
    /// and shares none. Within one tree a pair comes once. Stops early once there are more than `limit`.
    void find_pairs(int branch, const SweepTree& other, std::size_t limit,
                    std::vector<std::array<int, 2>>& pairs) const;

private:
    /// Bounds of eight children along x, y, z and the diagonal, at both ends of the path. Two things are apart if one
    /// axis separates them on the same side at both ends, so motion that they share costs nothing.
    struct Node {
        std::array<Pack, 8> low, high;

        /// The children that may touch one child of another node.
        [[nodiscard]] unsigned touching(const Node& other, int child) const;
    };
    struct Search;

    void refit_leaf(int leaf, const Paths& paths);
    void refit_parent(int level, int parent);

    int corner_count_ = 0, count_ = 0;
    std::vector<Indices> vertices_;                   // By leaf, then corner
    std::vector<std::vector<Node>> levels_;           // Leaves first; the last level is one root
    std::vector<std::vector<std::uint8_t>> changed_;  // For each node, a bit for each child
};

}  // namespace supple
