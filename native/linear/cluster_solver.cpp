#include "linear/cluster_solver.hpp"

namespace supple {
namespace {

/// The inverse of the Cholesky factor. `scale` is the diagonal before elimination, which bounds the rounding.
Mat3<Pack> inverse_factor(const Mat3<Pack>& a, const Vec3<Pack>& scale) {
    const auto inverse_root = [](Pack pivot, Pack size) { return 1 / sqrt(max(pivot, 1e-6F * size)); };
    const Pack i00 = inverse_root(a[0].x, scale.x), l10 = a[0].y * i00, l20 = a[0].z * i00;
    const Pack i11 = inverse_root(a[1].y - l10 * l10, scale.y), l21 = (a[1].z - l20 * l10) * i11;
    const Pack i22 = inverse_root(a[2].z - l20 * l20 - l21 * l21, scale.z);
    const Pack i10 = -l10 * i00 * i11;
    return {{{{i00, i10, -(l20 * i00 + l21 * i10) * i22}, {0, i11, -l21 * i11 * i22}, {0, 0, i22}}}};
}

/// One multiply-add for each entry, which `target -= s * v` would not always compile to.
inline void subtract_scaled(Vec3<Pack>& target, Pack s, const Vec3<Pack>& v) {
    target.x -= s * v.x;
    target.y -= s * v.y;
    target.z -= s * v.z;
}

}  // namespace

/// Entries beyond the diagonal or the cluster go to a spare place, which is quicker than to branch on each.
void ClusterSolver::load_row(const System& system, int first, int i) {
    std::array<std::array<Block, kSize + 1>, kLanes> blocks;
    std::array<Pack, kSize + 1> scalars{};
    for (int lane = 0; lane < kLanes; ++lane) {
        const int node = first + lane * kSize + i;
        const auto place = [&](int column) { return std::min<unsigned>(node - column, i + 1); };
        std::array<Block, kSize + 1>& sums = blocks[lane];
        sums[0] = system.matrix.diagonal(node);
        for (int back = 1; back <= i + 1; ++back) sums[back] = Block::diagonal(0);
        for (const Block* block = system.matrix.blocks(node); const int column : system.matrix.columns(node))
            sums[place(column)] = *block++;
        for (const auto& [column, value] : system.matrix.scalars(node)) scalars[place(column)][lane] = value;
        for (const auto& [link, weight] : system.links.at(node)) {
            const Block stiffness = weight * system.links.stiffness(link);
            for (const auto& [column, other] : system.links.nodes(link)) sums[place(column)] += other * stiffness;
        }
    }
    for (int lane = 0; lane < kLanes; ++lane) freedom_[i][lane] = system.freedom(first + lane * kSize + i);
    for (int j = 0; j <= i; ++j) {
        Mat3<Pack> entry;
        for (int c = 0; c < 3; ++c) {
            entry[c] = xyz(across_lanes([&](int lane) { return blocks[lane][i - j][c]; }));
            entry[c][c] += scalars[i - j];
        }
        row(i)[j] = freedom_[i] * freedom_[j] * entry;
    }
    for (int axis = 0; axis < 3; ++axis) row(i)[i][axis][axis] += 1 - freedom_[i];
}

void ClusterSolver::factor(const System& system, int patch) {
    constexpr float kShift = 1.00001F;  // Keeps rounding from making a stiff sheet's cluster indefinite
    for (int i = 0; i < kSize; ++i) {
        load_row(system, patch * kPatchSize, i);
        Mat3<Pack>* own = row(i);
        for (int axis = 0; axis < 3; ++axis) own[i][axis][axis] *= kShift;
        const Vec3<Pack> scale{own[i][0].x, own[i][1].y, own[i][2].z};
        for (int j = 0; j <= i; ++j) {
            const Mat3<Pack>* other = row(j);
            Mat3<Pack> rest = own[j];
            for (int k = 0; k < j; ++k) {
                for (int m = 0; m < 3; ++m) {
                    for (int c = 0; c < 3; ++c) subtract_scaled(rest[c], other[k][m][c], own[k][m]);
                }
            }
            own[j] = j < i ? rest * transposed(other[j]) : inverse_factor(rest, scale);
        }
    }
}

void ClusterSolver::solve(const Float4* residual, Float4* result) const {
    std::array<Vec3<Pack>, kSize> x;
    for (int i = 0; i < kSize; ++i) {
        Vec3<Pack> rest = xyz(across_lanes([&](int lane) { return residual[lane * kSize + i]; }));
        for (int j = 0; j < i; ++j) rest -= row(i)[j] * x[j];
        x[i] = row(i)[i] * rest;
    }
    for (int i = kSize - 1; i >= 0; --i) {
        const Vec3<Pack> value = transposed(row(i)[i]) * x[i];
        for (int j = 0; j < i; ++j) {
            const Mat3<Pack> block = transposed(row(i)[j]);
            Vec3<Pack> rest = x[j];
            for (int m = 0; m < 3; ++m) subtract_scaled(rest, value[m], block[m]);
            x[j] = rest;
        }
        const auto lanes = by_lane(value);
        for (int lane = 0; lane < kLanes; ++lane) result[lane * kSize + i] = lanes[lane];
    }
}

}  // namespace supple
