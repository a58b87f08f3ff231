/// Ties the tetrahedra to those faces of the artist's mesh that are much larger than they are.
///
/// Pins and contact act on vertices. Without ties, the whole load on a large face would crush the few tetrahedra at its
/// corners. Each tie is k/2 |a point of the solid - the same point of the flat face|², which no affine motion strains.
#pragma once

#include "energies/term.hpp"
#include "geometry/lattice.hpp"

namespace supple {

class FaceTies final : public Term {
public:
    FaceTies(const NodeRange& range, const Lattice& lattice, double youngs_modulus);

    void declare(MatrixPattern& pattern) override;
    void reach(int patch, std::vector<int>& nodes) const override;
    double assemble(int patch, const Nodes& nodes, const Step& step, System& system) override;
    double energy(int patch, const Nodes& nodes, const Step& step) override;

private:
    struct Tie {
        std::vector<Links::Member> members;  // Their weights add up to zero
        float stiffness;                     // N/m

        [[nodiscard]] Float4 stretch(const Nodes& nodes) const;
    };

    Lists<Tie> ties_;  // By patch
};

}  // namespace supple
