#include "linear/coarse_solver.hpp"

#include <algorithm>

namespace supple {
namespace {

/// The force at a node from each of an aggregate's six unit motions.
struct Forces : std::array<Float4, 6> {
    /// Adds those that come through a block from a point at `arm`.
    void add(const Block& block, Float4 arm) {
        for (int k = 0; k < 3; ++k) {
            const int i = (k + 1) % 3, j = (k + 2) % 3;
            (*this)[k] += arm[3] * block[k];
            (*this)[3 + k] += arm[i] * block[j] - arm[j] * block[i];
        }
    }
};

Pack force_and_torque(Float4 arm, Float4 force) { return {arm[3] * force, cross(arm, force)}; }

}  // namespace

/// Adds to one aggregate's row of the Galerkin matrix.
class CoarseSolver::RowBuilder {
public:
    explicit RowBuilder(std::vector<SparseCholesky::Entry>& entries, int aggregate) : entries_(entries) {
        entries.assign(1, {aggregate, {}});
    }

    void add(int column, Float4 arm, const Forces& forces) {
        auto entry = std::ranges::find(entries_, column, &SparseCholesky::Entry::column);
        if (entry == entries_.end()) entry = entries_.insert(entry, {column, {}});
        for (int c = 0; c < 6; ++c) entry->block[c] += force_and_torque(arm, forces[c]);
    }

private:
    std::vector<SparseCholesky::Entry>& entries_;
};

void CoarseSolver::resize(int node_count) {
    // Smaller aggregates save iterations. But the factorisation is serial, and grows faster than its size.
    shift_ = node_count <= 6144 ? 5 : node_count <= 32768 ? 6 : 7;
    arms_.resize(node_count);
    rows_.resize(node_count >> shift_);
}

bool CoarseSolver::has_the_unknowns_of(const System& system) const {
    return std::ranges::equal(arms_, system.places, [](Float4 arm, Float4 place) { return arm[3] == place[3]; });
}

void CoarseSolver::place(const System& system, int patch) {
    const int size = 1 << shift_;
    for (int first = patch * kPatchSize; first < (patch + 1) * kPatchSize; first += size) {
        Float4 centre{};
        for (int node = first; node < first + size; ++node) centre += system.freedom(node) * system.places[node];
        centre /= std::max(centre[3], 1.F);
        centre[3] = 0;
        for (int node = first; node < first + size; ++node)
            arms_[node] = system.freedom(node) * (system.places[node] - centre);
    }
}

/// Walks the node's two sorted lists together, one aggregate at a time.
void CoarseSolver::project_node(const System& system, int node, RowBuilder& row) const {
    const auto columns = system.matrix.columns(node);
    const auto scalars = system.matrix.scalars(node);
    const Block* block = system.matrix.blocks(node);
    auto column = columns.begin();
    auto scalar = scalars.begin();
    for (int aggregate = -1; aggregate < node >> shift_;) {
        aggregate = std::min({node, column != columns.end() ? *column : node,
                              scalar != scalars.end() ? scalar->column : node}) >>
                    shift_;
        const int end = (aggregate + 1) << shift_;
        Forces forces{};
        for (; column != columns.end() && *column < end; ++column) forces.add(*block++, arms_[*column]);
        Float4 far{};
        for (; scalar != scalars.end() && scalar->column < end; ++scalar) far += scalar->value * arms_[scalar->column];
        forces.add(Block::diagonal(1), far);
        if (node < end) forces.add(system.matrix.diagonal(node), arms_[node]);
        row.add(aggregate, arms_[node], forces);
    }
}

void CoarseSolver::project_link(const Links& links, int link, int node, RowBuilder& row) const {
    const auto members = links.nodes(link);
    const auto first_in = [&](int aggregate) {
        return std::ranges::find_if(members, [&](const auto& member) { return member.index >> shift_ == aggregate; })
            ->index;
    };
    const auto arm_in = [&](int aggregate) {
        Float4 arm{};
        for (const auto& [index, weight] : members) arm += (index >> shift_ == aggregate ? weight : 0) * arms_[index];
        return arm;
    };
    const int own = node >> shift_;
    if (first_in(own) != node) return;  // Once for each aggregate
    const Block stiffness = links.stiffness(link);
    const Float4 arm = arm_in(own);
    for (const auto& member : members) {
        const int other = member.index >> shift_;
        if (other > own || first_in(other) != member.index) continue;
        Forces forces{};
        forces.add(stiffness, arm_in(other));
        row.add(other, arm, forces);
    }
}

void CoarseSolver::project(const System& system, int patch) {
    for (int first = patch * kPatchSize; first < (patch + 1) * kPatchSize; first += 1 << shift_) {
        RowBuilder row(rows_[first >> shift_], first >> shift_);
        for (int node = first; node < first + (1 << shift_); ++node) {
            if (system.freedom(node) != 0) project_node(system, node, row);
            for (const auto& member : system.links.at(node)) project_link(system.links, member.index, node, row);
        }
    }
}

void CoarseSolver::gather(int patch, const std::vector<Float4>& fine, std::vector<Pack>& coarse) const {
    for (int first = patch * kPatchSize; first < (patch + 1) * kPatchSize; first += 1 << shift_) {
        Pack total = 0;
        for (int node = first; node < first + (1 << shift_); ++node) total += force_and_torque(arms_[node], fine[node]);
        coarse[first >> shift_] = total;
    }
}

}  // namespace supple
