/// Stable neo-Hookean solid, for flesh and rubber. It recovers from being crushed or turned inside out.
///   psi = mu'/2 (I - 3 - ln((I + 1)/4)) - mu (J - 1) + lambda'/2 (J - 1)², in J/m³, with I = |F|² and J = det F.
/// mu' = 4/3 mu and lambda' = lambda + 5/6 mu give Hooke's law at small strain.
/// Smith, de Goes and Kim 2018, "Stable Neo-Hookean Flesh Simulation", shifted to be zero at rest.
#pragma once

#include "materials/solid.hpp"

namespace supple {

struct NeoHookean {
    Moduli moduli;

    template <class T>
    [[nodiscard]] T energy(const Mat3<T>& F) const {
        const T I = contract(F, F), swell = determinant(F) - 1;
        return T(shear() / 2) * (I - 3 - log((I + 1) / 4)) + (T(bulk() / 2) * swell - T(moduli.mu)) * swell;
    }

    template <class T>
    [[nodiscard]] Mat3<T> stress(const Mat3<T>& F) const {
        const T I = contract(F, F);
        return T(shear()) * I / (I + 1) * F + dpsi_dJ(determinant(F)) * cofactor(F);
    }

    template <class T>
    [[nodiscard]] SolidModes<T> tangent(const Vec3<T>& sigma) const {
        const T I = dot(sigma, sigma), share = 1 / (I + 1);
        return invariant_modes(sigma, T(shear()) * I * share, T(2 * shear()) * share * share,
                               dpsi_dJ(sigma.x * sigma.y * sigma.z), T(bulk()));
    }

private:
    [[nodiscard]] double shear() const { return 4 * moduli.mu / 3; }
    [[nodiscard]] double bulk() const { return moduli.lambda + 5 * moduli.mu / 6; }

    template <class T>
    [[nodiscard]] T dpsi_dJ(const T& J) const {
        return T(bulk()) * (J - 1) - T(moduli.mu);
    }
};

}  // namespace supple
