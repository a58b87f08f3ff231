/// The fine level of the preconditioner: exact solves on clusters of 16 nodes.
#pragma once

#include "linear/system.hpp"

namespace supple {

/// The eight clusters of one patch, one in each lane, as dense Cholesky factors of 3×3 blocks.
class ClusterSolver {
public:
    void factor(const System& system, int patch);
    /// Both point at the patch's first node.
    void solve(const Float4* residual, Float4* result) const;

private:
    static constexpr int kSize = kPatchSize / kLanes;

    /// Row `i` of each cluster, in the patch that begins at the node `first`.
    void load_row(const System& system, int first, int i);
    Mat3<Pack>* row(int i) { return lower_.data() + i * (i + 1) / 2; }
    [[nodiscard]] const Mat3<Pack>* row(int i) const { return lower_.data() + i * (i + 1) / 2; }

    std::array<Mat3<Pack>, kSize*(kSize + 1) / 2> lower_;  // The diagonal holds the inverses of the factor's blocks
    std::array<Pack, kSize> freedom_;
};

}  // namespace supple
