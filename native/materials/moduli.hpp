/// Lamé's constants, from E and ν.
#pragma once

namespace supple {

/// Pa for solids, N/m for sheets.
struct Moduli {
    double mu, lambda;

    static Moduli solid(double youngs_modulus, double nu) {
        return {youngs_modulus / (2 * (1 + nu)), youngs_modulus * nu / ((1 + nu) * (1 - 2 * nu))};
    }

    /// Plane stress.
    static Moduli sheet(double youngs_modulus, double nu) {
        return {youngs_modulus / (2 * (1 + nu)), youngs_modulus * nu / (1 - nu * nu)};
    }

    [[nodiscard]] Moduli times(double factor) const { return {factor * mu, factor * lambda}; }
};

}  // namespace supple
