/// Adds a solid to the model, with the artist's mesh riding inside its tetrahedra.
#pragma once

#include <string>

#include "implicit/model.hpp"

namespace supple {

struct FleshSettings {
    std::string model = "NEO_HOOKEAN";
    double youngs_modulus = 1e5;  // Pa
    double poisson_ratio = 0.45;
    double density = 1000;  // kg/m³
    double shrink = 1;
    double element_size = 0;          // m; 0 chooses it from the mesh
    double stiffness_damping = 0.01;  // s
};

/// `lattice` was built for the rest shape of `mesh`, which is where the flesh starts.
void add_flesh(Model& model, const Mesh& mesh, const Lattice& lattice, const FleshSettings& flesh,
               const ContactSettings& contact, const Environment& environment);

}  // namespace supple
