#include "energies/bending.hpp"

#include <numbers>

namespace supple {
namespace {

using Stencil = std::array<int, 6>;

/// A triangle and the three beside it. Side k runs from corner k + 1 to corner k + 2, and its tip is point 3 + k.
template <class T>
class Hinges {
public:
    explicit Hinges(const std::array<Vec3<T>, 6>& points) : points_(points) {
        normal_ = cross(points[1] - points[0], points[2] - points[0]);
    }

    [[nodiscard]] Vec3<T> side(int k) const { return points_[(k + 2) % 3] - points_[(k + 1) % 3]; }
    [[nodiscard]] Vec3<T> spoke(int k, int point) const { return points_[point] - points_[(k + 1) % 3]; }
    /// Both are twice an area long.
    [[nodiscard]] Vec3<T> normal() const { return normal_; }
    [[nodiscard]] Vec3<T> wing_normal(int k) const { return cross(spoke(k, 3 + k), side(k)); }

    /// Positive where the wing drops away from the normal.
    [[nodiscard]] T angle(int k) const {
        return atan2(-norm(side(k)) * dot(normal_, spoke(k, 3 + k)), dot(normal_, wing_normal(k)));
    }

    /// Adds to `result` a hinge's pattern: the two tips' values, and the side's ends' shares of their opposites.
    template <class Value>
    void spread(int k, const Value& own, const Value& wing, std::array<Value, 6>& result) const {
        const T per_length = 1 / (dot(side(k), side(k)) + kTiny<T>);
        const Value at_end =
            dot(spoke(k, k), side(k)) * per_length * own + dot(spoke(k, 3 + k), side(k)) * per_length * wing;
        result[k] += own;
        result[3 + k] += wing;
        result[(k + 2) % 3] -= at_end;
        result[(k + 1) % 3] += at_end - own - wing;
    }

    /// The gradient of Σ moment × angle. A crushed triangle counts as a thousandth of its side high.
    [[nodiscard]] std::array<Vec3<T>, 6> gradient(const Vec3<T>& moments) const {
        std::array<Vec3<T>, 6> result{};
#pragma GCC unroll 3
        for (int k = 0; k < 3; ++k) {
            const T square = dot(side(k), side(k)), lever = -moments[k] * sqrt(square),
                    least = 1e-6 * square * square + kTiny<T>;
            const Vec3<T> wing = wing_normal(k);
            spread(k, lever / max(dot(normal_, normal_), least) * normal_, lever / max(dot(wing, wing), least) * wing,
                   result);
        }
        return result;
    }

private:
    std::array<Vec3<T>, 6> points_;
    Vec3<T> normal_;
};

/// A triangle of the rest shape with its neighbours, which may be in other panels, unfolded into its plane.
struct Unfolded {
    Stencil stencil;  // In the sheet
    std::array<Point, 6> points;
    Point angles{};

    Unfolded(const RestSheet& rest, int face, const std::vector<int>& opposite, bool curved) {
        const Triangle& own = rest.triangles[face];
        const Point normal = unit(rest.area_vector(own));
        for (int k = 0; k < 3; ++k) {
            stencil[k] = stencil[3 + k] = rest.vertex[own[k]];
            points[k] = points[3 + k] = rest.points[own[k]];
            const int across = opposite[3 * face + k];
            if (across < 0) continue;
            const auto [a, b] = side_of(own, k);
            auto [wing_a, wing_b] = side_of(rest.triangles[across / 3], across % 3);
            if (rest.vertex[wing_a] != rest.vertex[a]) std::swap(wing_a, wing_b);
            const int tip = rest.triangles[across / 3][across % 3];
            const Point side = rest.points[b] - rest.points[a], outward = unit(cross(side, normal));
            const Point base = rest.points[wing_b] - rest.points[wing_a],
                        spoke = rest.points[tip] - rest.points[wing_a];
            stencil[3 + k] = rest.vertex[tip];
            points[3 + k] =
                rest.points[a] + dot(spoke, base) / dot(base, base) * side + norm(cross(spoke, unit(base))) * outward;

            const auto [low, high] = std::minmax(rest.vertex[a], rest.vertex[b]);
            const bool one_panel = norm(rest.points[wing_a] - rest.points[a]) + norm(base - side) < 1e-3 * norm(side);
            if (const auto fold = rest.folds.find({low, high}); fold != rest.folds.end()) {
                angles[k] = fold->second;
            } else if (curved && one_panel) {
                angles[k] = atan2(-dot(normal, spoke), dot(outward, spoke));
            }
        }
    }
};

Hinges<Pack> hinges_now(const Nodes& nodes, const std::array<Indices, 6>& corners) {
    const auto [b, c, d, e, f] = nodes.spokes(corners);
    return Hinges<Pack>({Vec3<Pack>{}, b, c, d, e, f});
}

/// The angles nearest to `last`, so that a fold through half a turn does not flip.
Vec3<Pack> continuous_angles(const Hinges<Pack>& hinges, const Vec3<Pack>& last) {
    constexpr float kPi = std::numbers::pi_v<float>;
    Vec3<Pack> angles;
#pragma GCC unroll 3
    for (int k = 0; k < 3; ++k) {
        const Pack angle = hinges.angle(k), change = angle - last[k];
        angles[k] = angle + select(change > kPi, -2 * kPi, select(change < -kPi, 2 * kPi, 0));
    }
    return angles;
}

/// The matrix W of energy = angleᵀ W angle / 2, for a rigidity of 1.
Mat3<double> angle_stiffness(const Hinges<double>& hinges, const Stencil& stencil, const std::vector<bool>& clamped) {
    const double area = norm(hinges.normal()) / 2;
    Point weight{};
    for (int k = 0; k < 3; ++k) {
        if (stencil[3 + k] == stencil[k]) continue;
        // At a clamp the free triangle takes the whole angle. Sharing it would leave the clamp soft by half a cell.
        const bool side_held = clamped[stencil[(k + 1) % 3]] && clamped[stencil[(k + 2) % 3]];
        const bool own_held = side_held && clamped[stencil[k]], wing_held = side_held && clamped[stencil[3 + k]];
        if (own_held && !wing_held) continue;
        weight[k] = norm(hinges.side(k)) / (area + (wing_held && !own_held ? 0 : norm(hinges.wing_normal(k)) / 2));
    }
    Mat3<double> result;
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
            result[i][j] = area * weight[i] * weight[j] * std::pow(dot(unit(hinges.side(i)), unit(hinges.side(j))), 2);
        }
    }
    return result;
}

/// The Newton matrix of the flat stencil, as `add(a, b, N/m)` for each pair of its points.
void couple(const Hinges<double>& hinges, const Mat3<double>& stiffness, auto add) {
    std::array<Point, 6> slopes{};  // Of the three angles, by each point's height
    for (int k = 0; k < 3; ++k) {
        const Point lever = norm(hinges.side(k)) * Mat3<double>::diagonal(1)[k];
        hinges.spread(k, lever / norm(hinges.normal()), lever / norm(hinges.wing_normal(k)), slopes);
    }
    for (int a = 0; a < 6; ++a) {
        for (int b = a + 1; b < 6; ++b) {
            if (const double value = dot(slopes[a], stiffness * slopes[b]); value != 0) add(a, b, value);
        }
    }
}

}  // namespace

Bending::Bending(const NodeRange& range, const RestSheet& rest, int fabric, const std::vector<bool>& clamped,
                 const Settings& settings)
    : settings_(settings) {
    const std::vector<int> opposite = Edges(rest.joined_triangles()).opposite_sides();
    std::vector<Unfolded> elements;
    std::vector<Stencil> stencils;
    for (const int face : rest.faces_of(fabric)) {
        elements.emplace_back(rest, face, opposite, settings.rest_from_geometry && !rest.is_pattern);
        stencils.push_back(elements.back().stencil);
    }
    const auto fill = [&](Batch& batch, int lane, int element, double weight) {
        const Stencil& stencil = stencils[element];
        const Hinges<double> hinges(elements[element].points);
        const Mat3<double> stiffness = weight * settings.rigidity * angle_stiffness(hinges, stencil, clamped);
        for (int k = 0; k < 3; ++k) set_lane(batch.stiffness[k], lane, stiffness[k]);
        set_lane(batch.rest, lane, elements[element].angles);
        set_lane(batch.last, lane, elements[element].angles);
        couple(hinges, stiffness, [&](int a, int b, double value) {
            couplings_.add_constant(range.first + stencil[a], range.first + stencil[b], static_cast<float>(value),
                                    static_cast<float>(value * settings.damping_seconds));
        });
    };
    batches_ = {range, stencils, fill};
}

/// Elasticity and damping together are one spring, toward a blend of the rest angles and the recent ones.
double Bending::evaluate(int patch, const Nodes& nodes, const Step& step, auto use) const {
    const auto viscous = static_cast<float>(settings_.damping_seconds / step.effective());
    const Pack recent_share = viscous / (1 + viscous);
    return batches_.total(patch, [&](int i) {
        const Batch& batch = batches_.all[i];
        const Hinges<Pack> hinges = hinges_now(nodes, batch.corners);
        const Vec3<Pack> goal = batch.rest + recent_share * (step.blend(batch.last, batch.before) - batch.rest);
        const Vec3<Pack> excess = continuous_angles(hinges, batch.last) - goal;
        const Vec3<Pack> moments = (1 + viscous) * (batch.stiffness * excess);
        use(batch, hinges, moments);
        return dot(moments, excess) / 2;
    });
}

[[gnu::flatten]] double Bending::assemble(int patch, const Nodes& nodes, const Step& step, System& system) {
    return evaluate(patch, nodes, step, [&](const Batch& batch, const Hinges<Pack>& hinges, const Vec3<Pack>& moments) {
        const auto gradient = hinges.gradient(moments);
        for (int i = 0; i < 6; ++i) scatter_add(system.gradient.data(), batch.corners[i], gradient[i]);
    });
}

[[gnu::flatten]] double Bending::energy(int patch, const Nodes& nodes, const Step& step) {
    return evaluate(patch, nodes, step, [](const auto&...) {});
}

[[gnu::flatten]] void Bending::end_step(int patch, const Nodes& nodes, const Step& /*step*/) {
    for (int i = batches_.begin(patch); i < batches_.begin(patch + 1); ++i) {
        Batch& batch = batches_.all[i];
        batch.before = batch.last;
        batch.last = continuous_angles(hinges_now(nodes, batch.corners), batch.last);
    }
}

}  // namespace supple
