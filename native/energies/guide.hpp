/// Where an animation would have a body's nodes. The body's terms then act on how far it is from there.
///
/// So the animation itself strains nothing, however it folds or swells the tetrahedra.
#pragma once

#include "energies/nodes.hpp"
#include "math/quaternion.hpp"

namespace supple {

struct Guide {
    int first;  // The body's first node, from which the lists count

    std::vector<Float4> lag;           // m from the animation at the step's end to where the node starts
    std::vector<Float4> last, before;  // m from the animation when this step and the last began
    /// Unit quaternions, real part last: how the animation turns the rest shape, now and when the shot began.
    std::vector<Float4> turn, first_turn;
    std::vector<float> swell;  // The share by which it should be longer than the animation has it

    [[nodiscard]] Float4 displacement(int node, const Nodes& nodes) const {
        return lag[node - first] + nodes.move[node];
    }

    /// For eight elements, the displacement of each other corner less that of the first.
    [[nodiscard]] Mat3<Pack> spokes(const std::array<Indices, 4>& corners, const Nodes& nodes) const {
        const auto at = [&](int k) {
            return xyz(across_lanes([&](int lane) { return displacement(corners[k][lane], nodes); }));
        };
        const Vec3<Pack> origin = at(0);
        return {at(1) - origin, at(2) - origin, at(3) - origin};
    }

    /// The deformation of eight elements that are just where the animation has them.
    [[nodiscard]] Mat3<Pack> deformation(const std::array<Indices, 4>& corners) const {
        Pack scale = 1;
        const auto mean = across_lanes([&](int lane) {
            Float4 total{};
            for (const Indices& corner : corners) {
                total += aligned(turn[corner[lane] - first], total);
                scale[lane] -= swell[corner[lane] - first] / 4;
            }
            return total;
        });
        return scale * rotation_of(xyz(mean), mean[3]);
    }
};

}  // namespace supple
