/// Holds the deep nodes of a guided body to the animation: k/2 |displacement|² for each node, with damping.
#pragma once

#include "energies/guide.hpp"
#include "energies/term.hpp"

namespace supple {

class Core final : public Term {
public:
    struct Hold {
        float stiffness, viscosity;  // N/m, N·s/m
    };

    /// The body was sculpted under the gravity `borne`, in m/s². That much of its weight is carried, and turns with it.
    Core(const NodeRange& range, std::shared_ptr<const Guide> guide, std::vector<Hold> holds, const Point& borne)
        : range_(range), guide_(std::move(guide)), holds_(std::move(holds)), borne_(borne), lift_(range.count) {}

    void begin_step(int patch, const Nodes& nodes, const Step& step) override {
        if (norm(borne_) == 0) return;
        range_.for_each_in(patch, [&](int node) {
            const int i = node - range_.first;
            const Point turned =
                rotation_of(guide_->turn[i]) * (transposed(rotation_of(guide_->first_turn[i])) * borne_);
            lift_[i] = step.settling ? Float4{} : -nodes.mass[node] * narrow(turned);
        });
    }

    double assemble(int patch, const Nodes& nodes, const Step& step, System& system) override {
        return evaluate(patch, nodes, step, [&](int node, float stiffness, Float4 gradient) {
            system.gradient[node] += gradient;
            system.matrix.add_diagonal(node, Block::diagonal(stiffness));
        });
    }

    double energy(int patch, const Nodes& nodes, const Step& step) override {
        return evaluate(patch, nodes, step, [](int, float, Float4) {});
    }

private:
    double evaluate(int patch, const Nodes& nodes, const Step& step, auto use) const {
        const auto per_second = static_cast<float>(1 / step.effective());
        Float4 twice{};
        range_.for_each_in(patch, [&](int node) {
            const int i = node - range_.first;
            const float elastic = holds_[i].stiffness, viscous = per_second * holds_[i].viscosity;
            const Float4 away = guide_->displacement(node, nodes);
            const Float4 change = away - step.blend(guide_->last[i], guide_->before[i]);
            use(node, elastic + viscous, elastic * away + viscous * change - lift_[i]);
            twice += (elastic * away - 2 * lift_[i]) * away + viscous * change * change;
        });
        return (twice[0] + twice[1] + twice[2]) / 2.0;
    }

    NodeRange range_;
    std::shared_ptr<const Guide> guide_;
    std::vector<Hold> holds_;
    Point borne_;
    std::vector<Float4> lift_;  // N
};

}  // namespace supple
