/// Woven sheet: two threads that stretch, and a shear between them. Needs no singular values.
///   psi = K/2 (eu² + ev² + 2 nu eu ev) + mu/2 w², in J/m², with eu = |F.u| - 1, w = F.u · F.v and K = E / (1 - nu²).
/// Baraff and Witkin 1998, "Large Steps in Cloth Simulation", with a Poisson term that gives the asked E and nu.
#pragma once

#include "materials/sheet.hpp"

namespace supple {

struct BaraffWitkin {
    Moduli moduli;

    /// The stretch and the shear are projected apart.
    template <class T>
    void respond(const Mat32<T>& F, SheetResponse<T>& out) const {
        add_stretch(F, out);
        add_shear(F, out);
    }

    template <class T>
    void add_stretch(const Mat32<T>& F, SheetResponse<T>& out) const {
        const T along = T(2 * moduli.mu + moduli.lambda), across = T(moduli.lambda);
        const T length_u = norm(F.u), length_v = norm(F.v);
        const T per_u = 1 / max(length_u, T(1e-6)), per_v = 1 / max(length_v, T(1e-6));
        const Vec3<T> u = per_u * F.u, v = per_v * F.v;
        const T eu = length_u - 1, ev = length_v - 1;
        const T tension_u = along * eu + across * ev, tension_v = along * ev + across * eu;
        out.energy += (tension_u * eu + tension_v * ev) / 2;
        out.stress.u += tension_u * u;
        out.stress.v += tension_v * v;
        const T taut_u = max(tension_u * per_u, T(0)), taut_v = max(tension_v * per_v, T(0));
        out.uu += Mat3<T>::diagonal(taut_u) + outer((along - taut_u) * u, u);
        out.vv += Mat3<T>::diagonal(taut_v) + outer((along - taut_v) * v, v);
        out.uv += outer(across * u, v);
    }

    template <class T>
    void add_shear(const Mat32<T>& F, SheetResponse<T>& out) const {
        const T mu = T(moduli.mu), w = dot(F.u, F.v), size = dot(F.u, F.u) + dot(F.v, F.v);
        out.energy += mu / 2 * w * w;
        out.stress.u += mu * w * F.v;
        out.stress.v += mu * w * F.u;

        const T x = (size + sqrt(size * size + 12 * w * w)) / 2;
        const Mat32<T> mode{x * F.v + w * F.u, x * F.u + w * F.v};
        out.add_mode(mu * x / (dot(mode.u, mode.u) + dot(mode.v, mode.v) + T(1e-30)), mode);

        // The other positive modes are [z, ±z], for z at right angles to the stretched bias.
        const T sign = select(w < T(0), T(-1), T(1));
        const Vec3<T> bias = unit(F.u + sign * F.v);
        const T taut = mu * abs(w) / 2;
        const Mat3<T> sideways = Mat3<T>::diagonal(taut) - outer(taut * bias, bias);
        out.uu += sideways;
        out.vv += sideways;
        out.uv += sign * sideways;
    }
};

}  // namespace supple
