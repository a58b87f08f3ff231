/// Works out, from what is painted on the skin, how firm flesh is and how hard the animation holds it.
#pragma once

#include "geometry/lattice.hpp"

namespace supple {

/// For each vertex of a mesh. An empty list is the same everywhere.
struct Paint {
    std::vector<double> firmness{};  // Multiplies the stiffness
    std::vector<double> depth{};     // Multiplies the depth of the soft layer
};

/// The soft layer of flesh that follows an animation.
struct SoftLayer {
    double depth;                // m
    double share;                // Of the way to the middle of a limb, which it does not pass
    double floppy_thickness;     // m. What is thinner has no core.
    double floppy_firmness = 1;  // Of that, unless firmness is painted
};

struct Tissue {
    std::vector<double> firmness;  // Of each cell
    // With a soft layer, for each node:
    std::vector<double> hold;    // m: the stiffness of its spring to the animation, over the shear modulus
    std::vector<double> floppy;  // The share of it that has no core
    // And for each vertex, in m:
    std::vector<double> depth;  // Of the soft layer
    std::vector<double> reach;  // From the animation, beyond which it is not dented but caught
};

/// `mesh` is the one that the lattice was built for. `layer` may be null.
Tissue survey_tissue(const Mesh& mesh, const Lattice& lattice, const Paint& paint, const SoftLayer* layer);

}  // namespace supple
