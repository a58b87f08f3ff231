/// Still air on a sheet: the force -rho/2 A |v| (Cn v_normal + Ct v_tangent).
/// The speed and the normal are those at the start of the step; the velocity is implicit.
#pragma once

#include <utility>

#include "energies/term.hpp"
#include "energies/vertex_fans.hpp"

namespace supple {

class AirDrag final : public Term {
public:
    AirDrag(std::shared_ptr<const VertexFans> fans, double air_density)
        : fans_(std::move(fans)), air_density_(air_density), stiffness_(fans_->range.count) {}

    void begin_step(int patch, const Nodes& nodes, const Step& step) override {
        constexpr float kNormalDrag = 1.2F, kTangentDrag = 0.02F;
        const auto scale = static_cast<float>(air_density_ / 2 / step.effective());
        fans_->range.for_each_in(patch, [&](int i) {
            const Float4 facing = fans_->area_vector(nodes, i);
            const float area = norm(facing), drag = scale * area * norm(nodes.velocity[i]);
            stiffness_[i - fans_->range.first] =
                Block::axial(facing / (area + 1e-30F), kNormalDrag * drag, kTangentDrag * drag);
        });
    }

    double assemble(int patch, const Nodes& nodes, const Step& step, System& system) override {
        return evaluate(patch, nodes, step, [&](int i, const Block& stiffness, Float4 gradient) {
            system.gradient[i] += gradient;
            system.matrix.add_diagonal(i, stiffness);
        });
    }

    double energy(int patch, const Nodes& nodes, const Step& step) override {
        return evaluate(patch, nodes, step, [](int, const Block&, Float4) {});
    }

private:
    double evaluate(int patch, const Nodes& nodes, const Step& step, auto use) const {
        double energy = 0;
        fans_->range.for_each_in(patch, [&](int i) {
            const Block& stiffness = stiffness_[i - fans_->range.first];
            const Float4 travel = nodes.move[i] - nodes.idle_move(i, step), gradient = stiffness * travel;
            use(i, stiffness, gradient);
            energy += dot(gradient, travel) / 2;
        });
        return energy;
    }

    std::shared_ptr<const VertexFans> fans_;
    double air_density_;  // kg/m³
    std::vector<Block> stiffness_;
};

}  // namespace supple
