/// Stable neo-Hookean solid without the log term. A fully collapsed element is a false minimum of it.
///   psi = mu/2 (|F|² - 3) - mu (J - 1) + (lambda + mu)/2 (J - 1)², in J/m³, with J = det F.
/// Smith, de Goes and Kim 2018, "Stable Neo-Hookean Flesh Simulation", section 3.
#pragma once

#include "materials/solid.hpp"

namespace supple {

struct NeoHookeanLogFree {
    Moduli moduli;

    template <class T>
    [[nodiscard]] T energy(const Mat3<T>& F) const {
        const T swell = determinant(F) - 1;
        return T(moduli.mu / 2) * (contract(F, F) - 3 - 2 * swell) + T(bulk() / 2) * swell * swell;
    }

    template <class T>
    [[nodiscard]] Mat3<T> stress(const Mat3<T>& F) const {
        return T(moduli.mu) * F + dpsi_dJ(determinant(F)) * cofactor(F);
    }

    template <class T>
    [[nodiscard]] SolidModes<T> tangent(const Vec3<T>& sigma) const {
        return invariant_modes(sigma, T(moduli.mu), T(0), dpsi_dJ(sigma.x * sigma.y * sigma.z), T(bulk()));
    }

private:
    [[nodiscard]] double bulk() const { return moduli.lambda + moduli.mu; }

    template <class T>
    [[nodiscard]] T dpsi_dJ(const T& J) const {
        return T(bulk()) * (J - 1) - T(moduli.mu);
    }
};

}  // namespace supple
