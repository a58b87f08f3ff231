/// Adds a sheet to the model.
#pragma once

#include <string>

#include "implicit/model.hpp"

namespace supple {

struct ClothSettings {
    std::string model = "BARAFF_WITKIN";
    double youngs_modulus = 825;  // N/m
    double poisson_ratio = 0.35;
    double density = 0.15;  // kg/m²
    double bend = 8.3e-6;   // N·m
    double shrink = 1;
    double pressure = 0;               // Pa
    double strain_limit = 0.05;        // 0 is off
    double stiffness_damping = 0.001;  // s
    double bend_damping = 0.02;        // s
    bool rest_from_geometry = true;
};

/// `mesh` is clean. The columns of `axes` orient the weave. `clamped` marks the vertices that are pinned at the start.
void add_cloth(Model& model, const Mesh& mesh, const Mat3<double>& axes, const std::vector<bool>& clamped,
               const ClothSettings& cloth, const ContactSettings& contact, const Environment& environment);

}  // namespace supple
