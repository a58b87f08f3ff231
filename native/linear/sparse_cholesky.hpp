/// Cholesky factorisation of a sparse matrix of 6×6 blocks.
#pragma once

#include <vector>

#include "math/lists.hpp"
#include "math/pack.hpp"

namespace supple {

/// Six columns. A 6-vector is a pack of two `Float4`s.
using Block6 = std::array<Pack, 6>;

class SparseCholesky {
public:
    struct Entry {
        int column;
        Block6 block;
    };
    /// For each row, its blocks on and below the diagonal, in any order.
    using Rows = std::vector<std::vector<Entry>>;

    /// Keeps the last ordering while the matrix fits its pattern. Unknowns without stiffness are left at zero.
    void factor(const Rows& rows);
    void solve(const std::vector<Pack>& right_side, std::vector<Pack>& result);

    /// Makes the next `factor` order the matrix afresh, whatever came before.
    void forget_pattern() { place_.clear(); }

private:
    struct Update {
        int column, slot;
    };

    void analyse(const Rows& rows);
    [[nodiscard]] bool load(const Rows& rows);

    std::vector<int> place_;  // Of each row in the elimination order, which everything below uses
    Lists<int> below_;        // For each column, its rows under the diagonal
    Lists<Update> left_;      // For each row, its blocks left of the diagonal
    std::vector<Block6> blocks_;
    std::vector<Block6> diagonal_;  // Once factored, the inverses of the factor's blocks
    std::vector<Pack> work_;
};

}  // namespace supple
