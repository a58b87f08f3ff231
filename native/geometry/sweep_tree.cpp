#include "geometry/sweep_tree.hpp"

#include <algorithm>
#include <limits>

#include "math/parallel.hpp"

namespace supple {
namespace {

constexpr float kFar = std::numeric_limits<float>::max();
constexpr unsigned kAll = 0xFF;

}  // namespace

SweepTree::SweepTree(int corner_count, std::span<const int> vertices)
    : corner_count_(corner_count), count_(count_of(vertices) / corner_count) {
    if (count_ == 0) return;
    Node empty;
    empty.low.fill(kFar);
    empty.high.fill(-kFar);
    for (int size = count_; size > 1 || count_of(levels_) <= kBranchLevel + 1;) {
        size = divide_up(size, kLanes);
        levels_.emplace_back(size, empty);
        changed_.emplace_back(size);
    }
    vertices_.resize(levels_[0].size() * corner_count);
    for (int i = 0; i < count_of(levels_[0]) * kLanes; ++i) {
        for (int corner = 0; corner < corner_count; ++corner) {
            vertices_[i / kLanes * corner_count + corner][i % kLanes] =
                vertices[std::min(i, count_ - 1) * corner_count + corner];
        }
    }
}

void SweepTree::refit_leaf(int leaf, const Paths& paths) {
    const auto corners = std::span(vertices_).subspan(leaf * corner_count_, corner_count_);
    unsigned changed = 0;
    for (const Indices& vertices : corners) {
        for (int lane = 0; lane < kLanes; ++lane) changed |= paths.changed[vertices[lane]] << lane;
    }
    changed_[0][leaf] = changed;
    if (changed == 0) return;

    Node node;
    node.low.fill(kFar);
    node.high.fill(-kFar);
    for (const Indices& vertices : corners) {
        const auto from = gather(paths.from.data(), vertices), to = gather(paths.to.data(), vertices);
        const auto diagonal = [](const auto& p) { return (p[0] + p[1] + p[2]) * 0.57735F; };
        const std::array<Pack, 8> place{from[0], from[1], from[2], diagonal(from), to[0], to[1], to[2], diagonal(to)};
        for (int axis = 0; axis < 8; ++axis) {
            node.low[axis] = min(node.low[axis], place[axis] - to[3]);
            node.high[axis] = max(node.high[axis], place[axis] + to[3]);
        }
    }
    for (int lane = count_ - leaf * kLanes; lane < kLanes; ++lane) {
        for (int axis = 0; axis < 8; ++axis) {
            node.low[axis][lane] = kFar;
            node.high[axis][lane] = -kFar;
        }
    }
    levels_[0][leaf] = node;
}

void SweepTree::refit_parent(int level, int parent) {
    Node& node = levels_[level][parent];
    unsigned changed = 0;
    for (int lane = 0; lane < std::min(kLanes, count_of(levels_[level - 1]) - parent * kLanes); ++lane) {
        if (changed_[level - 1][parent * kLanes + lane] == 0) continue;
        changed |= 1U << lane;
        const Node& child = levels_[level - 1][parent * kLanes + lane];
        for (int axis = 0; axis < 8; ++axis) {
            node.low[axis][lane] = smallest(child.low[axis]);
            node.high[axis][lane] = largest(child.high[axis]);
        }
    }
    changed_[level][parent] = changed;
}

void SweepTree::refit_branch(int branch, const Paths& paths) {
    for (int level = 0, width = kBranchSize / kLanes; level <= kBranchLevel; ++level, width /= kLanes) {
        for (int node = branch * width; node < std::min((branch + 1) * width, count_of(levels_[level])); ++node) {
            if (level == 0) {
                refit_leaf(node, paths);
            } else {
                refit_parent(level, node);
            }
        }
    }
}

void SweepTree::refit_crown() {
    for (int level = kBranchLevel + 1; level < count_of(levels_); ++level) {
        for (int node = 0; node < count_of(levels_[level]); ++node) refit_parent(level, node);
    }
}

inline unsigned SweepTree::Node::touching(const Node& other, int child) const {
    const auto apart = [&](int axis) {
        return (low[axis] > other.high[axis][child] && low[axis + 4] > other.high[axis + 4][child]) ||
               (high[axis] < other.low[axis][child] && high[axis + 4] < other.low[axis + 4][child]);
    };
    return ~(apart(0) || apart(1) || apart(2) || apart(3)).bits() & kAll;
}

struct SweepTree::Search {
    const SweepTree &first, &second;
    std::size_t limit;
    std::vector<std::array<int, 2>>& pairs;

    /// Takes the second tree down to the branches that touch one of the first.
    void descend(int branch, int level, int node) {
        const Node& parent = first.levels_[kBranchLevel + 1][branch / kLanes];
        unsigned children = second.levels_[level][node].touching(parent, branch % kLanes);
        if (first.changed_[kBranchLevel][branch] == 0) children &= second.changed_[level][node];
        for_each_bit(children, [&](int lane) {
            const int child = node * kLanes + lane;
            if (level > kBranchLevel + 1) {
                descend(branch, level - 1, child);
            } else if (&first != &second || child >= branch) {
                cross<kBranchLevel>(branch, child);
            }
        });
    }

    /// Tests the children of two nodes of one level against each other.
    template <int kLevel>
    void cross(int a, int b) {
        if (pairs.size() > limit) return;
        const Node &node_a = first.levels_[kLevel][a], &node_b = second.levels_[kLevel][b];
        const unsigned changed_a = first.changed_[kLevel][a], changed_b = second.changed_[kLevel][b];
        const bool same = &node_a == &node_b;
        const unsigned near_b = node_a.touching(second.levels_[kLevel + 1][b / kLanes], b % kLanes);
        for_each_bit(changed_b == 0 ? near_b & changed_a : near_b, [&](int i) {
            unsigned partners = node_b.touching(node_a, i) & ((changed_a >> i & 1) != 0 ? kAll : changed_b);
            if (same) partners &= kAll << i;
            if constexpr (kLevel > 0) {
                for_each_bit(partners, [&](int j) { cross<kLevel - 1>(a * kLanes + i, b * kLanes + j); });
            } else {
                for_each_bit(partners & ~sharing(a, i, b), [&](int j) {
                    pairs.push_back({a * kLanes + i, b * kLanes + j});
                });
            }
        });
    }

    /// The primitives of leaf b that share a vertex with primitive i of leaf a.
    [[nodiscard]] unsigned sharing(int a, int i, int b) const {
        Mask shared{};
        for (int p = 0; p < first.corner_count_; ++p) {
            const int vertex = first.vertices_[a * first.corner_count_ + p][i];
            for (int q = 0; q < second.corner_count_; ++q) {
                shared = shared || second.vertices_[b * second.corner_count_ + q].equals(vertex);
            }
        }
        return shared.bits();
    }
};

void SweepTree::find_pairs(int branch, const SweepTree& other, std::size_t limit,
                           std::vector<std::array<int, 2>>& pairs) const {
    if (other.count_ > 0) Search{*this, other, limit, pairs}.descend(branch, count_of(other.levels_) - 1, 0);
}

}  // namespace supple
