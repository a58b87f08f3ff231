/// Elasticity of tetrahedra, with strain-rate damping.
#pragma once

#include "energies/batches.hpp"
#include "energies/guide.hpp"
#include "energies/term.hpp"
#include "geometry/lattice.hpp"
#include "materials/solid.hpp"

namespace supple {

template <class Material>
class Solid final : public Term {
public:
    /// `volumes` holds the m³ of material in each tetrahedron, times its firmness. `guide` may be null.
    Solid(const NodeRange& range, const Lattice& lattice, const std::vector<double>& volumes, const Material& material,
          double damping_seconds, Shrink shrink, std::shared_ptr<const Guide> guide)
        : material_(material), damping_seconds_(damping_seconds), shrink_(shrink), guide_(std::move(guide)) {
        const std::vector<Tetrahedron> tetrahedra = with_rising_corners(lattice.tetrahedra);
        batches_ = {range, tetrahedra, [&](Batch& batch, int lane, int element, double weight) {
                        const Mat3<double> edges = lattice.edges(tetrahedra[element]);
                        const Mat3<double> gradients = 1 / determinant(edges) * cofactor(edges);
                        for (int k = 0; k < 3; ++k) set_lane(batch.gradients[k], lane, gradients[k]);
                        batch.volume[lane] = static_cast<float>(weight * volumes[element]);
                    }};
        for (int i = 0; guide_ && i < count_of(batches_.all); ++i)
            posed_.push_back(guide_->deformation(batches_.all[i].corners));
    }

    void declare(MatrixPattern& pattern) override {
        for (const Batch& batch : batches_.all) batch.declare(pattern);
    }
    void reach(int patch, std::vector<int>& nodes) const override { batches_.reach(patch, nodes); }
    void bind(const BlockMatrix& matrix) override {
        for (Batch& batch : batches_.all) batch.bind(matrix);
    }

    void begin_step(int patch, const Nodes& /*nodes*/, const Step& /*step*/) override {
        for (int i = batches_.begin(patch); guide_ && i < batches_.begin(patch + 1); ++i)
            posed_[i] = guide_->deformation(batches_.all[i].corners);
    }

    [[gnu::flatten]] double assemble(int patch, const Nodes& nodes, const Step& step, System& system) override {
        const float scale = shrink_.at_end_of(step);
        return evaluate(patch, nodes, step,
                        [&](const Batch& batch, const Mat3<Pack>& F, const Mat3<Pack>& viscous_stress) {
                            const Mat3<Pack> forces =
                                scale * scale * batch.volume * (material_.stress(F) + viscous_stress) * batch.gradients;
                            scatter_add(system.gradient.data(), batch.corners[0], -forces[0] - forces[1] - forces[2]);
                            for (int k = 0; k < 3; ++k)
                                scatter_add(system.gradient.data(), batch.corners[k + 1], forces[k]);

                            const Svd<Pack> frame = svd(F);
                            SolidTangent<Pack> tangent(material_.tangent(frame.sigma));
                            tangent.add_damping(viscous(step), frame.sigma);
                            const Mat3<Pack> g = sqrt(scale * batch.volume) * transposed(frame.V) * batch.gradients;
                            const std::array<Vec3<Pack>, 4> turned{-g[0] - g[1] - g[2], g[0], g[1], g[2]};
                            Batch::for_each_pair([&](int pair, auto a, auto b) {
                                system.matrix.add(batch.slots[pair],
                                                  frame.U * tangent.block(turned[a], turned[b]) * transposed(frame.U));
                            });
                        });
    }

    [[gnu::flatten]] double energy(int patch, const Nodes& nodes, const Step& step) override {
        return evaluate(patch, nodes, step, [](const auto&...) {});
    }

    void end_step(int patch, const Nodes& nodes, const Step& step) override {
        const float scale = shrink_.at_end_of(step);
        for (int i = batches_.begin(patch); i < batches_.begin(patch + 1); ++i) {
            Batch& batch = batches_.all[i];
            const Mat3<Pack> F = deformation(i, nodes, scale);
            batch.before = batch.last;
            batch.last = transposed(F) * F;
        }
    }

    void keep(Archive& archive) override {
        for (Batch& batch : batches_.all) archive.keep(batch.last, batch.before);
    }

private:
    struct Batch : SimplexBatch<4> {
        Mat3<Pack> gradients;     // 1/m: the shape gradients of corners 1 to 3, before shrinking
        Pack volume;              // m³, before shrinking
        Mat3<Pack> last, before;  // FᵀF
    };

    [[nodiscard]] Mat3<Pack> deformation(int index, const Nodes& nodes, float scale) const {
        const Batch& batch = batches_.all[index];
        if (!guide_) return 1 / scale * Mat3<Pack>{nodes.spokes(batch.corners)} * transposed(batch.gradients);
        return 1 / scale * (posed_[index] + guide_->spokes(batch.corners, nodes) * transposed(batch.gradients));
    }

    [[nodiscard]] Moduli viscous(const Step& step) const {
        return material_.moduli.times(damping_seconds_ / step.effective());
    }

    double evaluate(int patch, const Nodes& nodes, const Step& step, auto use) const {
        const float scale = shrink_.at_end_of(step);
        return scale * scale * scale * batches_.total(patch, [&](int i) {
            const Batch& batch = batches_.all[i];
            const Mat3<Pack> F = deformation(i, nodes, scale);
            const SolidDamping<Pack> damping(viscous(step), F, step.blend(batch.last, batch.before));
            use(batch, F, damping.stress);
            return batch.volume * (material_.energy(F) + damping.energy);
        });
    }

    Batches<Batch> batches_;
    Material material_;
    double damping_seconds_;
    Shrink shrink_;
    std::shared_ptr<const Guide> guide_;
    std::vector<Mat3<Pack>> posed_;  // Of each batch, with a guide
};

}  // namespace supple
