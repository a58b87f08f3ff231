/// Inertia and weight: m / (2 b²) |move - free flight|² for each node, with b the step's effective length.
/// A step's drag adds that many masses that would stay where they are.
#pragma once

#include "energies/term.hpp"

namespace supple {

class Inertia final : public Term {
public:
    Inertia(const NodeRange& range, const Point& gravity)
        : range_(range), gravity_(narrow(gravity)), flight_(range.count) {}

    void begin_step(int patch, const Nodes& nodes, const Step& step) override {
        const auto b = static_cast<float>(step.effective());
        const Float4 gravity = step.settling ? Float4{} : gravity_;
        range_.for_each_in(patch, [&](int i) {
            const Float4 velocity = step.blend(nodes.velocity[i], nodes.last_velocity[i]);
            flight_[i - range_.first] = nodes.idle_move(i, step) + b / (1 + step.drag) * (velocity + b * gravity);
        });
    }

    double assemble(int patch, const Nodes& nodes, const Step& step, System& system) override {
        return evaluate(patch, nodes, step, [&](int i, float stiffness, Float4 gradient) {
            system.gradient[i] += gradient;
            system.matrix.add_diagonal(i, Block::diagonal(stiffness));
        });
    }

    double energy(int patch, const Nodes& nodes, const Step& step) override {
        return evaluate(patch, nodes, step, [](int, float, Float4) {});
    }

private:
    double evaluate(int patch, const Nodes& nodes, const Step& step, auto use) const {
        const auto per_mass = static_cast<float>((1 + step.drag) / (step.effective() * step.effective()));
        Float4 twice{};
        range_.for_each_in(patch, [&](int i) {
            const float stiffness = per_mass * nodes.mass[i];
            const Float4 lag = nodes.move[i] - flight_[i - range_.first];
            use(i, stiffness, stiffness * lag);
            twice += stiffness * lag * lag;
        });
        return (twice[0] + twice[1] + twice[2]) / 2.0;
    }

    NodeRange range_;
    Float4 gravity_;
    std::vector<Float4> flight_;
};

}  // namespace supple
