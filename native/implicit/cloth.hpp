/// Adds a sheet to the model.
#pragma once

#include <string>

#include "geometry/rest_sheet.hpp"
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

struct Cloth {
    std::vector<ClothSettings> fabrics;
    double pressure;            // Pa
    Mat3<double> axes;          // Its columns orient the weave, unless the rest shape is a pattern.
    std::vector<bool> clamped;  // The vertices that are pinned at the start
};

/// `mesh` is clean, and is where the sheet starts.
void add_cloth(Model& model, const Mesh& mesh, const RestSheet& rest, const Cloth& cloth,
               const ContactSettings& contact, const Environment& environment);

}  // namespace supple
