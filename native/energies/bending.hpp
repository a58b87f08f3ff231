/// Bending of a sheet, with damping. Each triangle sums its three hinges into one curvature tensor, so that the
/// stiffness hardly depends on the triangles' shape:
///   kappa = Σ (angle - rest angle) l / (A + A') m mᵀ,   energy = A B / 2 |kappa|²,
/// with l an edge's length, m its normal in the plane, and A' the area across it.
/// After Gingold, Secord, Han, Grinspun and Zorin 2004, "A Discrete Model for Inelastic Deformation of Thin Shells".
///
/// The force is exact. The Newton matrix is that of the sheet laid flat, in every direction, which is constant.
#pragma once

#include "energies/batches.hpp"
#include "energies/term.hpp"
#include "geometry/rest_sheet.hpp"

namespace supple {

class Bending final : public Term {
public:
    struct Settings {
        double rigidity;  // N·m
        double damping_seconds;
        bool rest_from_geometry;
    };

    /// Takes the triangles of one fabric. `clamped` marks the vertices that are pinned at the start.
    Bending(const NodeRange& range, const RestSheet& rest, int fabric, const std::vector<bool>& clamped,
            const Settings& settings);

    void declare(MatrixPattern& pattern) override { pattern.take(couplings_); }
    void reach(int patch, std::vector<int>& nodes) const override { batches_.reach(patch, nodes); }
    double assemble(int patch, const Nodes& nodes, const Step& step, System& system) override;
    double energy(int patch, const Nodes& nodes, const Step& step) override;
    void end_step(int patch, const Nodes& nodes, const Step& step) override;
    void keep(Archive& archive) override {
        for (Batch& batch : batches_.all) archive.keep(batch.last, batch.before);
    }

private:
    struct Batch {
        /// The triangle, then the tip across each of its sides. Across a border the tip is the side's own corner.
        std::array<Indices, 6> corners;
        Mat3<Pack> stiffness;  // J/rad², between the three angles
        Vec3<Pack> rest, last, before;
    };

    double evaluate(int patch, const Nodes& nodes, const Step& step, auto use) const;

    Batches<Batch> batches_;
    MatrixPattern couplings_;
    Settings settings_;
};

}  // namespace supple
