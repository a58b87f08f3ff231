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

void ClusterSolver::load(const System& system, int patch) {
    lower_.fill({});
    for (int lane = 0; lane < kLanes; ++lane) {
        const int first = patch * kPatchSize + lane * kSize;
        for (int node = first; node < first + kSize; ++node) {
            std::array<Block, kSize> sums;
            unsigned used = 1U << (node - first);
            const auto add = [&](int column, const Block& block) {
                const unsigned bit = 1U << (column - first);
                if ((used & bit) == 0) sums[column - first] = {};
                used |= bit;
                sums[column - first] += block;
            };
            const auto wanted = [&](int column) {
                return column >= first && column <= node && system.freedom(column) != 0;
            };

            const bool free = system.freedom(node) != 0;
            sums[node - first] = free ? system.matrix.diagonal(node) : Block::diagonal(1);
            if (free) {
                const Block* block = system.matrix.blocks(node);
                for (const int column : system.matrix.columns(node)) {
                    if (wanted(column)) add(column, *block);
                    ++block;
                }
                for (const auto& [column, value] : system.matrix.scalars(node)) {
                    if (wanted(column)) add(column, Block::diagonal(value));
                }
                for (const auto& [link, weight] : system.links.at(node)) {
                    const Block stiffness = weight * system.links.stiffness(link);
                    for (const auto& [column, other] : system.links.nodes(link)) {
                        if (wanted(column)) add(column, other * stiffness);
                    }
                }
            }
            for_each_bit(used, [&](int j) {
                for (int c = 0; c < 3; ++c) {
                    for (int r = 0; r < 3; ++r) row(node - first)[j][c][r][lane] = sums[j][c][r];
                }
            });
        }
    }
}

void ClusterSolver::factor(const System& system, int patch) {
    constexpr float kShift = 1.00001F;  // Keeps rounding from making a stiff sheet's cluster indefinite
    load(system, patch);
    for (int i = 0; i < kSize; ++i) {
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
