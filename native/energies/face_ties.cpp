#include "energies/face_ties.hpp"

#include <map>

namespace supple {

FaceTies::FaceTies(const NodeRange& range, const Lattice& lattice, double youngs_modulus) {
    constexpr double kLayers = 10;  // A tie is as stiff as this many layers of elements side by side.
    std::vector<std::pair<int, Tie>> ties;
    for (const FacePoint& point : lattice.face_points) {
        std::map<int, double> weights;
        const auto add = [&](const Embedding& embedding, double share) {
            for (int k = 0; k < 4; ++k) weights[range.first + embedding.nodes[k]] += share * embedding.weights[k];
        };
        add(point.embedding, 1);
        for (int k = 0; k < 3; ++k) add(lattice.embedding[point.triangle[k]], -point.shares[k]);
        Tie tie{{}, static_cast<float>(kLayers * youngs_modulus * point.area / lattice.spacing)};
        for (const auto& [node, weight] : weights) {
            if (weight != 0) tie.members.push_back({node, static_cast<float>(weight)});
        }
        ties.emplace_back(point.embedding.nodes[0] / kPatchSize, tie);
    }
    ties_.fill(range.patch_count(), [&](auto add) {
        for (const auto& [patch, tie] : ties) add(patch, tie);
    });
}

Float4 FaceTies::Tie::stretch(const Nodes& nodes) const {
    Float4 total{};
    for (const auto [node, weight] : members) total += weight * nodes.between(members[0].index, node);
    return total;
}

void FaceTies::declare(MatrixPattern& pattern) {
    for (int patch = 0; patch < ties_.size(); ++patch) {
        for (const auto& [members, stiffness] : ties_[patch]) {
            for (auto a = members.begin(); a != members.end(); ++a) {
                for (auto b = a + 1; b != members.end(); ++b)
                    pattern.add_constant(a->index, b->index, stiffness * a->weight * b->weight, 0);
            }
        }
    }
}

void FaceTies::reach(int patch, std::vector<int>& nodes) const {
    for (const Tie& tie : ties_[patch]) {
        for (const Links::Member& member : tie.members) nodes.push_back(member.index);
    }
}

double FaceTies::assemble(int patch, const Nodes& nodes, const Step& step, System& system) {
    for (const Tie& tie : ties_[patch]) {
        const Float4 force = tie.stiffness * tie.stretch(nodes);
        for (const auto [node, weight] : tie.members) system.gradient[node] += weight * force;
    }
    return energy(patch, nodes, step);
}

double FaceTies::energy(int patch, const Nodes& nodes, const Step& /*step*/) {
    double total = 0;
    for (const Tie& tie : ties_[patch]) {
        const Float4 stretch = tie.stretch(nodes);
        total += tie.stiffness * dot(stretch, stretch) / 2;
    }
    return total;
}

}  // namespace supple
