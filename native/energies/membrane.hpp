/// Stretch and shear of a sheet, with strain-rate damping.
#pragma once

#include <utility>

#include "energies/sheet_elements.hpp"

namespace supple {

template <class Material>
class Membrane final : public Term {
public:
    Membrane(std::shared_ptr<SheetElements> elements, const Material& material, double damping_seconds)
        : elements_(std::move(elements)),
          material_(material),
          damping_seconds_(damping_seconds),
          history_(elements_->all.size()) {}

    void declare(MatrixPattern& pattern) override {
        for (const SheetBatch& batch : elements_->all) batch.declare(pattern);
    }
    void reach(int patch, std::vector<int>& nodes) const override { elements_->reach(patch, nodes); }
    void bind(const BlockMatrix& matrix) override {
        for (SheetBatch& batch : elements_->all) batch.bind(matrix);
    }

    [[gnu::flatten]] double assemble(int patch, const Nodes& nodes, const Step& step, System& system) override {
        return evaluate(patch, nodes, step, [&](const SheetBatch& batch, const auto& response, float scale) {
            batch.add(response, scale, system);
        });
    }

    /// Flattened, so that the compiler drops the stress and the tangent.
    [[gnu::flatten]] double energy(int patch, const Nodes& nodes, const Step& step) override {
        return evaluate(patch, nodes, step, [](const auto&...) {});
    }

    void end_step(int patch, const Nodes& nodes, const Step& step) override {
        const float scale = elements_->shrink.at_end_of(step);
        for (int i = elements_->begin(patch); i < elements_->begin(patch + 1); ++i) {
            history_[i] = {SheetMetric<Pack>::of(elements_->all[i].deformation(nodes, scale)), history_[i].last};
        }
    }

    void keep(Archive& archive) override { archive.keep(history_); }

private:
    struct History {
        SheetMetric<Pack> last, before;
    };

    double evaluate(int patch, const Nodes& nodes, const Step& step, auto use) const {
        const float scale = elements_->shrink.at_end_of(step);
        const Material material = material_;
        const Moduli viscous = material.moduli.times(damping_seconds_ / step.effective());
        return scale * scale * elements_->total(patch, [&](int i) {
            const SheetBatch& batch = elements_->all[i];
            const auto& [last, before] = history_[i];
            const Mat32<Pack> F = batch.deformation(nodes, scale);
            SheetResponse<Pack> response;
            material.respond(F, response);
            add_damping(
                viscous, F,
                {step.blend(last.uu, before.uu), step.blend(last.uv, before.uv), step.blend(last.vv, before.vv)},
                response);
            use(batch, response, scale);
            return batch.area * response.energy;
        });
    }

    std::shared_ptr<SheetElements> elements_;
    Material material_;
    double damping_seconds_;
    std::vector<History> history_;
};

}  // namespace supple
