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

Hinges<double> hinges_at_rest(const Mesh& rest, const Stencil& stencil) {
    std::array<Point, 6> points;
    for (int i = 0; i < 6; ++i) points[i] = rest.points[stencil[i]];
    return Hinges(points);
}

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

std::vector<Stencil> find_stencils(const std::vector<Triangle>& triangles) {
    const std::vector<int> opposite = Edges(triangles).opposite_sides();
    std::vector<Stencil> stencils(triangles.size());
    for (int side = 0; side < count_of(opposite); ++side) {
        const int across = opposite[side] < 0 ? side : opposite[side];
        stencils[side / 3][side % 3] = triangles[side / 3][side % 3];
        stencils[side / 3][3 + side % 3] = triangles[across / 3][across % 3];
    }
    return stencils;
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

}  // namespace

Bending::Bending(const NodeRange& range, const Mesh& rest, const std::vector<bool>& clamped, const Settings& settings)
    : rest_{rest.points, {}}, first_node_(range.first), settings_(settings) {
    const std::vector<Stencil> stencils = find_stencils(rest.triangles);
    batches_ = {range, stencils, [&](Batch& batch, int lane, int element, double weight) {
                    const Hinges<double> hinges = hinges_at_rest(rest, stencils[element]);
                    const Mat3<double> stiffness = angle_stiffness(hinges, stencils[element], clamped);
                    for (int k = 0; k < 3; ++k)
                        set_lane(batch.stiffness[k], lane, weight * settings.rigidity * stiffness[k]);
                    const Point angles{hinges.angle(0), hinges.angle(1), hinges.angle(2)};
                    set_lane(batch.last, lane, angles);
                    if (settings.rest_from_geometry) set_lane(batch.rest, lane, angles);
                }};
}

void Bending::declare(MatrixPattern& pattern) const {
    for (const Batch& batch : batches_.all) {
        for (int lane = 0; lane < kLanes; ++lane) {
            Stencil stencil;
            for (int i = 0; i < 6; ++i) stencil[i] = batch.corners[i][lane] - first_node_;
            const Hinges<double> hinges = hinges_at_rest(rest_, stencil);
            std::array<Point, 6> slopes{};  // Of the three angles, by each point's height
            Mat3<double> stiffness;
            for (int k = 0; k < 3; ++k) {
                const Point lever = norm(hinges.side(k)) * Mat3<double>::diagonal(1)[k];
                hinges.spread(k, lever / norm(hinges.normal()), lever / norm(hinges.wing_normal(k)), slopes);
                for (int j = 0; j < 3; ++j) stiffness[k][j] = batch.stiffness[k][j][lane];
            }
            for (int a = 0; a < 6; ++a) {
                for (int b = a + 1; b < 6; ++b) {
                    const double value = dot(slopes[a], stiffness * slopes[b]);
                    if (value == 0) continue;
                    pattern.add_constant(batch.corners[a][lane], batch.corners[b][lane], static_cast<float>(value),
                                         static_cast<float>(value * settings_.damping_seconds));
                }
            }
        }
    }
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
