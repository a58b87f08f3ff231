/// Elements in batches of eight, one in each lane, listed by the patch of their lowest node.
#pragma once

#include <algorithm>
#include <vector>

#include "energies/nodes.hpp"
#include "linear/system.hpp"

namespace supple {

/// `Batch` has an array `corners` of `Indices`. Spare lanes repeat an element, and must be given no weight.
template <class Batch>
class Batches {
public:
    Batches() = default;

    /// `elements` index the body's nodes. Calls `fill(batch, lane, element, weight)`, with a weight of 1 or 0.
    template <class Element>
    Batches(const NodeRange& range, const std::vector<Element>& elements, auto fill) {
        Lists<int> members;
        members.fill(range.patch_count(), [&](auto add) {
            for (int i = 0; i < count_of(elements); ++i) add(std::ranges::min(elements[i]) / kPatchSize, i);
        });
        for (int patch = 0; patch < members.size(); ++patch) {
            const auto list = members[patch];
            for (int i = 0; i < count_of(list) || i % kLanes != 0; ++i) {
                if (i % kLanes == 0) all.emplace_back();
                const int element = list[std::min(i, count_of(list) - 1)];
                for (std::size_t k = 0; k < all.back().corners.size(); ++k) {
                    all.back().corners[k][i % kLanes] = range.first + elements[element][k];
                }
                fill(all.back(), i % kLanes, element, i < count_of(list) ? 1.0 : 0.0);
            }
            first_.push_back(count_of(all));
        }
    }

    /// The batches of a patch are `all[begin(patch)]` up to `all[begin(patch + 1)]`.
    [[nodiscard]] int begin(int patch) const { return first_[patch]; }

    /// Adds up the lanes of what `visit(index)` returns for each batch of a patch.
    double total(int patch, auto visit) const {
        double result = 0;
        for (int i = begin(patch); i < begin(patch + 1); ++i) result += sum(visit(i));
        return result;
    }

    void reach(int patch, std::vector<int>& nodes) const {
        for (int i = begin(patch); i < begin(patch + 1); ++i) {
            for (const Indices& corner : all[i].corners) nodes.insert(nodes.end(), corner.begin(), corner.end());
        }
    }

    std::vector<Batch> all;

private:
    std::vector<int> first_{0};
};

/// Eight triangles or tetrahedra. Each one's corners are in rising order, so all its blocks lie above the diagonal.
template <std::size_t kCorners>
struct SimplexBatch {
    static constexpr std::size_t kPairs = kCorners * (kCorners - 1) / 2;

    std::array<Indices, kCorners> corners;
    std::array<Indices, kPairs> slots;

    static void for_each_pair(auto visit) {
        int pair = 0;
#pragma GCC unroll 4
        for (std::size_t a = 0; a < kCorners; ++a) {
#pragma GCC unroll 4
            for (std::size_t b = a + 1; b < kCorners; ++b) visit(pair++, a, b);
        }
    }

    void declare(MatrixPattern& pattern) const {
        for_each_pair([&](int, auto a, auto b) {
            for (int lane = 0; lane < kLanes; ++lane) pattern.couple(corners[a][lane], corners[b][lane]);
        });
    }

    void bind(const BlockMatrix& matrix) {
        for_each_pair([&](int pair, auto a, auto b) {
            for (int lane = 0; lane < kLanes; ++lane)
                slots[pair][lane] = matrix.slot(corners[a][lane], corners[b][lane]);
        });
    }
};

template <class Element>
std::vector<Element> with_rising_corners(std::vector<Element> elements) {
    for (Element& element : elements) std::ranges::sort(element);
    return elements;
}

}  // namespace supple
