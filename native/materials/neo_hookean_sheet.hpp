/// Rubber sheet, the same in every direction at any stretch.
///   psi = mu/2 (|F|² - 2) - mu (J - 1) + (lambda + mu)/2 (J - 1)², in J/m², with J the ratio of areas.
/// The two-dimensional form of Smith, de Goes and Kim 2018, "Stable Neo-Hookean Flesh Simulation", without the log.
#pragma once

#include "materials/sheet.hpp"

namespace supple {

struct NeoHookeanSheet {
    Moduli moduli;

    template <class T>
    void respond(const Mat32<T>& F, SheetResponse<T>& out) const {
        const PrincipalStretches<T> stretches(F);
        const T mu = T(moduli.mu), bulk = T(moduli.lambda + moduli.mu);
        const T a = stretches.sigma1, b = stretches.sigma2, swell = a * b - 1, p = bulk * swell - mu;
        stretches.add({.energy = mu / 2 * (a - b) * (a - b) + bulk / 2 * swell * swell,
                       .slope1 = mu * (a - b) + bulk * swell * b,
                       .slope2 = mu * (b - a) + bulk * swell * a,
                       .a11 = mu + bulk * b * b,
                       .a12 = bulk * a * b + p,
                       .a22 = mu + bulk * a * a,
                       .flip = mu - p},
                      out);
    }
};

}  // namespace supple
