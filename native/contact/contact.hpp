/// One touching pair: an augmented Lagrangian for its gap, and another for Coulomb friction.
/// After Zheng, Luo and Li, "Robust and Efficient Penetration-Free Elastodynamics without Barriers".
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "contact/surface.hpp"

namespace supple {

struct Contact {
    PairVertices vertices;
    Float4 weights, normal;  // Of the closest points, at the furthest certified point of the pair's path
    Float4 grip;             // N: the friction multiplier
    float thickness;         // m at which the pair rests
    float start_gap;         // m along the normal when nothing has moved, less the thickness
    float force;             // N: the normal multiplier
    float penalty;           // N/m, fixed within a step
    float friction;
    float impact;       // How much of the path is certified. Less than 1 is a hit.
    std::uint8_t idle;  // Iterations for which it has carried no force
    bool was_hit;       // In this step
    bool stale;         // It has moved since it was linearised

    struct Response {
        float energy;    // J
        float push;      // N along the normal
        Float4 drag;     // N across it
        float sticking;  // 1 while it sticks; less, the faster it slides
    };

    /// How far the first side's closest point has moved from the second's since the step began.
    [[nodiscard]] Float4 travel(const std::vector<Float4>& moves) const {
        return weights[0] * moves[vertices[0]] + weights[1] * moves[vertices[1]] + weights[2] * moves[vertices[2]] +
               weights[3] * moves[vertices[3]];
    }

    [[nodiscard]] float gap(Float4 travel) const { return start_gap + dot(normal, travel); }

    [[nodiscard]] Response respond(Float4 travel) const {
        const float approach = dot(normal, travel), push = std::max(force - penalty * (start_gap + approach), 0.F);
        const Float4 wanted = grip - penalty * (travel - approach * normal);
        const float size = norm(wanted), most = friction * force, given = std::min(size, most);
        const float sticking = std::min(1.F, most / (size + 1e-30F));
        return {(push * push / 2 + given * (size - given / 2)) / penalty, push, sticking * wanted, sticking};
    }

    /// `share` is how much of the Newton step was taken. A violation that is left on purpose is not a load.
    void update_multipliers(Float4 travel, float share) {
        const float room = gap(travel);
        grip = respond(travel).drag;
        force = std::max(force - penalty * room * (room > 0 ? 1 : share), 0.F);
    }
};

/// N/m. The penalty is low, so that the linear solve stays easy: some tens of times what the lighter side resists.
inline float base_penalty(const Contact& contact, const Surface& surface, double seconds) {
    float least = std::numeric_limits<float>::max();
    for (const int vertex : contact.vertices) {
        if (!surface.is_collider(vertex)) least = std::min(least, surface.resistance(vertex, seconds));
    }
    return 30 * least;
}

}  // namespace supple
