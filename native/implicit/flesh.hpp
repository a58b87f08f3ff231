/// Adds a solid to the model, with the artist's mesh riding inside its tetrahedra.
#pragma once

#include <string>

#include "implicit/model.hpp"
#include "implicit/tissue.hpp"

namespace supple {

struct FleshSettings {
    std::string model = "NEO_HOOKEAN";
    double youngs_modulus = 1e5;  // Pa
    double poisson_ratio = 0.45;
    double density = 1000;  // kg/m³
    double shrink = 1;
    double element_size = 0;          // m; 0 chooses it from the mesh
    double stiffness_damping = 0.01;  // s
    bool follow_rig = false;
    // These matter to flesh that follows its rig, or has a region:
    double depth = 0;  // m; 0 chooses it from the mesh
    double keep_volume = 0.98;
    double floppy_thickness = 0;  // m; 0 chooses it from the mesh
    double floppy_frequency = 3;  // Hz
    double firmness = 20;         // Of floppy parts, unless firmness is painted
    std::string sag = "NONE";
};

/// A flesh that has been meshed. Its lists by vertex go with the mesh that is simulated.
struct Flesh {
    FleshSettings settings;
    Lattice lattice{};
    Tissue tissue{};
    // These two are empty unless the animation guides it:
    std::vector<Point> rest{};
    std::vector<double> blend{};  // The share of the simulation that each vertex shows
    double kept_volume = 0;       // The share of its volume below which the animation cannot squeeze it

    [[nodiscard]] bool is_guided() const { return !rest.empty(); }
};

/// `mesh` is where the flesh starts. Guided flesh also needs its first pose, `animated`.
void add_flesh(Model& model, const Mesh& mesh, const Flesh& flesh, const ContactSettings& contact,
               const Environment& environment, std::span<const Point> animated = {});

}  // namespace supple
