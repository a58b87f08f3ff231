#include "linear/block_matrix.hpp"

#include <algorithm>

#include "math/parallel.hpp"

namespace supple {
namespace {

Block transposed(const Block& a) {
    return {Float4{a[0][0], a[1][0], a[2][0], 0}, Float4{a[0][1], a[1][1], a[2][1], 0},
            Float4{a[0][2], a[1][2], a[2][2], 0}};
}

}  // namespace

BlockMatrix::BlockMatrix(int node_count, const MatrixPattern& pattern)
    : diagonal_(node_count), grounding_(node_count), per_second_(node_count / kPatchSize, -1) {
    using Entry = MatrixPattern::Entry;
    Lists<int> rows;
    rows.fill(node_count, [&](auto add) {
        for (int i = 0; i < count_of(pattern.entries_); ++i) {
            const Entry& entry = pattern.entries_[i];
            if (entry.row == entry.column) continue;
            add(entry.row, i);
            add(entry.column, i);
        }
    });
    const auto merged = parallel_collect_each<Entry>(node_count, [&](int row, std::vector<Entry>& found) {
        const int first = count_of(found);
        for (const int i : rows[row]) {
            const Entry& entry = pattern.entries_[i];
            const int column = entry.row + entry.column - row;
            auto own = std::ranges::find(found.begin() + first, found.end(), column, &Entry::column);
            if (own == found.end()) own = found.insert(own, {row, column, 0, 0, false});
            own->stiffness += entry.stiffness;
            own->viscosity += entry.viscosity;
            own->full |= entry.full;
        }
        std::sort(found.begin() + first, found.end(),
                  [](const Entry& a, const Entry& b) { return a.column < b.column; });
    });

    columns_.fill(node_count, [&](auto add) {
        for (const Entry& entry : merged) {
            if (entry.full) add(entry.row, entry.column);
        }
    });
    scalars_.fill(node_count, [&](auto add) {
        for (const Entry& entry : merged) {
            if (!entry.full) add(entry.row, Scalar{entry.column, 0});
        }
    });
    for (const Entry& entry : merged) {
        (entry.full ? block_constants_ : scalar_constants_).push_back({entry.stiffness, entry.viscosity});
        if (entry.full) mirror_.push_back(slot(entry.column, entry.row));
    }
    blocks_.resize(mirror_.size());
}

void BlockMatrix::resize(int node_count) {
    diagonal_.resize(node_count);
    grounding_.resize(node_count);
    columns_.resize(node_count);
    scalars_.resize(node_count);
    per_second_.resize(node_count / kPatchSize);
}

int BlockMatrix::slot(int row, int column) const {
    return columns_.offset(row) +
           static_cast<int>(std::ranges::lower_bound(columns_[row], column) - columns_[row].begin());
}

void BlockMatrix::clear(int patch, float per_second) {
    const auto value = [&](const Constant& constant) { return constant.stiffness + per_second * constant.viscosity; };
    const bool rescale = per_second_[patch] != per_second;
    per_second_[patch] = per_second;
    for (int row = patch * kPatchSize; row < (patch + 1) * kPatchSize; ++row) {
        grounding_[row] = {};
        for (int i = columns_.offset(row + 1); i-- > columns_.offset(row) && mirror_[i] > i;) {
            blocks_[i] = Block::diagonal(value(block_constants_[i]));
        }
        if (!rescale) continue;
        int i = scalars_.offset(row);
        for (Scalar& scalar : scalars_[row]) scalar.value = value(scalar_constants_[i++]);
    }
}

void BlockMatrix::complete(int patch) {
    for (int row = patch * kPatchSize; row < (patch + 1) * kPatchSize; ++row) {
        float scalar_sum = 0;
        for (const Scalar& scalar : scalars_[row]) scalar_sum += scalar.value;
        Block sum = Block::diagonal(scalar_sum);
        for (int i = columns_.offset(row); i < columns_.offset(row + 1); ++i) {
            if (mirror_[i] < i) blocks_[i] = transposed(blocks_[mirror_[i]]);
            sum += blocks_[i];
        }
        diagonal_[row] = grounding_[row];
        diagonal_[row] += -1 * sum;
    }
}

}  // namespace supple
