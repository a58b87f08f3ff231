#include "linear/sparse_cholesky.hpp"

#include <Eigen/OrderingMethods>
#include <algorithm>

#include "math/vector.hpp"

namespace supple {
namespace {

constexpr int lane_of(int i) { return i + i / 3; }

Block6 transposed(const Block6& a) {
    Block6 result{};
    for (int c = 0; c < 6; ++c) {
        for (int r = 0; r < 6; ++r) result[c][lane_of(r)] = a[r][lane_of(c)];
    }
    return result;
}

inline Pack times(const Block6& a, const Pack& v) {
    return (a[0] * v[0] + a[1] * v[1] + a[2] * v[2]) + (a[3] * v[4] + a[4] * v[5] + a[5] * v[6]);
}

/// The sum of each column.
inline Pack column_sums(const Block6& a) {
    const auto [p, q, r, s] = transpose_halves({a[0].low() + a[0].high(), a[3].low() + a[3].high()},
                                               {a[1].low() + a[1].high(), a[4].low() + a[4].high()},
                                               {a[2].low() + a[2].high(), a[5].low() + a[5].high()}, 0);
    return p + q + r;
}

/// target -= a bᵀ.
inline void subtract_product(Block6& target, const Block6& a, const Block6& b) {
    Block6 rest = target;
    for (int m = 0; m < 6; ++m) {
        for (int c = 0; c < 6; ++c) rest[c] -= a[m] * b[m][lane_of(c)];
    }
    target = rest;
}

/// The inverse of the Cholesky factor. An unknown whose pivot is lost in the rounding of `original` is dropped.
Block6 inverse_factor(Block6 a, const Block6& original) {
    Block6 rows{};
    for (int c = 0; c < 6; ++c) rows[c][lane_of(c)] = 1;
    for (int c = 0; c < 6; ++c) {
        const float pivot = a[c][lane_of(c)];
        const float scale = pivot > 2e-6F * original[c][lane_of(c)] && pivot > 1e-30F ? 1 / std::sqrt(pivot) : 0;
        const Pack column = scale * a[c];
        rows[c] *= scale;
        for (int r = c + 1; r < 6; ++r) {
            a[r] -= column[lane_of(r)] * column;
            rows[r] -= column[lane_of(r)] * rows[c];
        }
    }
    return transposed(rows);
}

std::vector<int> minimum_degree_places(const SparseCholesky::Rows& rows) {
    std::vector<Eigen::Triplet<float>> entries;
    for (int row = 0; row < count_of(rows); ++row) {
        for (const auto& entry : rows[row]) entries.emplace_back(row, entry.column, 1.F);
    }
    Eigen::SparseMatrix<float> pattern(count_of(rows), count_of(rows));
    pattern.setFromTriplets(entries.begin(), entries.end());
    Eigen::PermutationMatrix<Eigen::Dynamic> order;
    Eigen::AMDOrdering<int>()(pattern.selfadjointView<Eigen::Lower>(), order);
    std::vector<int> places(rows.size());
    for (int i = 0; i < count_of(rows); ++i) places[order.indices()[i]] = i;
    return places;
}

}  // namespace

void SparseCholesky::analyse(const Rows& rows) {
    const int count = count_of(rows);
    place_ = minimum_degree_places(rows);
    Lists<int> given;
    given.fill(count, [&](auto add) {
        for (int row = 0; row < count; ++row) {
            for (const Entry& entry : rows[row]) {
                const auto [column, later] = std::minmax(place_[row], place_[entry.column]);
                add(later, column);
            }
        }
    });
    // A row fills along the paths from its entries up the elimination tree.
    std::vector<std::array<int, 2>> filled;
    std::vector<int> parent(count, -1), seen(count, -1);
    for (int row = 0; row < count; ++row) {
        seen[row] = row;
        for (int column : given[row]) {
            for (; seen[column] != row; column = parent[column]) {
                seen[column] = row;
                if (parent[column] < 0) parent[column] = row;
                filled.push_back({row, column});
            }
        }
    }
    below_.fill(count, [&](auto add) {
        for (const auto [row, column] : filled) add(column, row);
    });
    left_.fill(count, [&](auto add) {
        for (int column = 0, slot = 0; column < count; ++column) {
            for (const int row : below_[column]) add(row, Update{column, slot++});
        }
    });
}

bool SparseCholesky::load(const Rows& rows) {
    constexpr float kShift = 1.00001F;  // Keeps rounding from making the matrix indefinite
    if (place_.size() != rows.size()) return false;
    blocks_.assign(below_.item_count(), {});
    diagonal_.assign(rows.size(), {});
    for (int row = 0; row < count_of(rows); ++row) {
        for (const auto& [column, block] : rows[row]) {
            const auto [earlier, later] = std::minmax(place_[row], place_[column]);
            if (row == column) {
                diagonal_[later] = block;
                for (int c = 0; c < 6; ++c) diagonal_[later][c][lane_of(c)] *= kShift;
                continue;
            }
            const auto below = below_[earlier];
            const auto found = std::ranges::lower_bound(below, later);
            if (found == below.end() || *found != later) return false;
            blocks_[below_.offset(earlier) + (found - below.begin())] =
                later == place_[row] ? block : transposed(block);
        }
    }
    return true;
}

void SparseCholesky::factor(const Rows& rows) {
    while (!load(rows)) analyse(rows);
    std::vector<int> slot_of(rows.size());
    for (int j = 0; j < count_of(rows); ++j) {
        for (int slot = below_.offset(j); const int row : below_[j]) slot_of[row] = slot++;
        Block6 pivot = diagonal_[j];
        for (const auto [column, slot] : left_[j]) {
            const Block6& own = blocks_[slot];
            subtract_product(pivot, own, own);
            for (int other = slot; const int row : below_[column].subspan(slot + 1 - below_.offset(column))) {
                subtract_product(blocks_[slot_of[row]], blocks_[++other], own);
            }
        }
        diagonal_[j] = inverse_factor(pivot, diagonal_[j]);
        Block6 negated = diagonal_[j];
        for (Pack& column : negated) column = -column;
        for (int slot = below_.offset(j); slot < below_.offset(j + 1); ++slot) {
            Block6 scaled{};
            subtract_product(scaled, blocks_[slot], negated);
            blocks_[slot] = scaled;
        }
    }
}

void SparseCholesky::solve(const std::vector<Pack>& right_side, std::vector<Pack>& result) {
    const int count = count_of(place_);
    work_.resize(count);
    for (int i = 0; i < count; ++i) work_[place_[i]] = right_side[i];
    for (int j = 0; j < count; ++j) {
        const Pack value = work_[j] = times(diagonal_[j], work_[j]);
        for (int slot = below_.offset(j); const int row : below_[j]) work_[row] -= times(blocks_[slot++], value);
    }
    for (int j = count - 1; j >= 0; --j) {
        Block6 products{};
        for (int slot = below_.offset(j); const int row : below_[j]) {
            for (int c = 0; c < 6; ++c) products[c] += blocks_[slot][c] * work_[row];
            ++slot;
        }
        const Pack rest = work_[j] - column_sums(products);
        for (int c = 0; c < 6; ++c) products[c] = diagonal_[j][c] * rest;
        work_[j] = column_sums(products);
    }
    for (int i = 0; i < count; ++i) result[i] = work_[place_[i]];
}

}  // namespace supple
