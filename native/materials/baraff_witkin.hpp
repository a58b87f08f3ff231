/// Woven sheet: two threads that stretch, and a shear between them. Needs no singular values.
///   psi = K/2 (eu² + ev² + 2 nu eu ev) + mu/2 w², in J/m², with eu = |F.u| - 1, w = F.u · F.v and K = E / (1 - nu²).
/// Baraff and Witkin 1998, "Large Steps in Cloth Simulation", with a Poisson term that gives the asked E and nu.
///
/// Squeezed fabric wrinkles, also on a scale finer than its mesh. A triangle that could not do so would lock, and the
/// sheet would crumple like paper. So with e1 >= e2 the eigenvalues of [[eu, w/2], [w/2, ev]], psi loses
///   wrinkling × (E/2 min(e1, 0)² + K/2 min(e2 + nu e1, 0)²),
/// which at 1 is the relaxed energy of tension-field theory. Stretch, and the narrowing that goes with it, are
/// unchanged.
#pragma once

#include "materials/sheet.hpp"

namespace supple {

struct BaraffWitkin {
    Moduli moduli;
    double wrinkling = 0;  // The share of the stiffness that is lost in compression

    template <class T>
    void respond(const Mat32<T>& F, SheetResponse<T>& out) const {
        const double plate = 2 * moduli.mu + moduli.lambda, poisson = moduli.lambda / plate;
        const T K = T(plate), nu = T(poisson), E = T(plate * (1 - poisson * poisson)), mu = T(moduli.mu),
                lost = T(wrinkling);
        const T length_u = norm(F.u), length_v = norm(F.v);
        const T per_u = 1 / max(length_u, T(1e-6)), per_v = 1 / max(length_v, T(1e-6));
        const auto [e1, e2, c, s] = symmetric_eigen(length_u - 1, dot(F.u, F.v) / 2, length_v - 1);

        // Hooke's energy is E/2 e1² + K/2 across².
        const T across = e2 + nu * e1;
        const T along_stress = E * (e1 - lost * min(e1, T(0))), t2 = K * (across - lost * min(across, T(0)));
        const T t1 = along_stress + nu * t2;
        out.energy += (along_stress * e1 + t2 * across) / 2;
        const T cc = c * c, ss = s * s, cs = c * s;
        const T tension_u = (cc * t1 + ss * t2) * per_u, tension_v = (ss * t1 + cc * t2) * per_v,
                shear = cs * (t1 - t2);
        out.stress.u += tension_u * F.u + shear * F.v;
        out.stress.v += tension_v * F.v + shear * F.u;

        // The tangent softens over the first half percent past the kink. Otherwise Newton overshoots into tension.
        const auto past_kink = [](const T& strain) { return clamp_unit(-200 * strain); };
        const Vec3<T> u = per_u * F.u, v = per_v * F.v;
        const auto mode = [&](const T& uu, const T& uv, const T& vv) {
            return Mat32<T>{uu * u + uv * F.v, vv * v + uv * F.u};
        };
        const T k2 = K * (1 - lost * past_kink(across));
        out.add_modes(E * (1 - lost * past_kink(e1)) + nu * nu * k2, nu * k2, k2, mode(cc, cs, ss), mode(ss, -cs, cc));
        const T turning = select(e1 - e2 > T(1e-5), (t1 - t2) / (2 * (e1 - e2)), (1 - lost) * mu);
        out.add_mode(mu + (turning - mu) * past_kink(across), mode(-2 * cs, cc - ss, 2 * cs));

        // The stiffness that tension gives, with compression left out. A thread's tension does not stiffen it along
        // itself, but taking that share away is only safe where the material's own stiffness is there to cover it.
        const auto taut = across >= T(0) && e1 - e2 < T(0.3);
        const auto [larger, smaller, x, y] = symmetric_eigen(tension_u, shear, tension_v);
        const T p1 = max(larger, T(0)), p2 = max(smaller, T(0));
        out.uu += Mat3<T>::diagonal(x * x * p1 + y * y * p2) - outer(select(taut, tension_u, T(0)) * u, u);
        out.vv += Mat3<T>::diagonal(y * y * p1 + x * x * p2) - outer(select(taut, tension_v, T(0)) * v, v);
        out.uv += Mat3<T>::diagonal(x * y * (p1 - p2));
    }
};

}  // namespace supple
