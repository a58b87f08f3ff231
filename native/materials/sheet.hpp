/// What sheet materials share. A material adds its energy, stress and projected tangent to a `SheetResponse`.
#pragma once

#include "materials/moduli.hpp"
#include "math/decompositions.hpp"

namespace supple {

/// A 3×2 matrix. As a deformation F, its columns are the images of the unit warp and weft.
template <class T>
struct Mat32 {
    Vec3<T> u, v;
};

/// FᵀF.
template <class T>
struct SheetMetric {
    T uu, uv, vv;

    static SheetMetric of(const Mat32<T>& F) { return {dot(F.u, F.u), dot(F.u, F.v), dot(F.v, F.v)}; }
};

/// For each unit of rest area.
template <class T>
struct SheetResponse {
    T energy{};                // J/m²
    Mat32<T> stress{};         // N/m: d energy / dF
    Mat3<T> uu{}, uv{}, vv{};  // Blocks of the tangent. uv takes a change of F.v to a change of stress.u.

    /// Adds stiffness × mode ⊗ mode to the tangent.
    void add_mode(const T& stiffness, const Mat32<T>& mode) {
        uu += outer(stiffness * mode.u, mode.u);
        uv += outer(stiffness * mode.u, mode.v);
        vv += outer(stiffness * mode.v, mode.v);
    }

    /// Adds the 2×2 stiffness [[aa, ab], [ab, bb]] on two modes.
    void add_modes(const T& aa, const T& ab, const T& bb, const Mat32<T>& a, const Mat32<T>& b) {
        const Mat32<T> of_a{aa * a.u + ab * b.u, aa * a.v + ab * b.v}, of_b{ab * a.u + bb * b.u, ab * a.v + bb * b.v};
        uu += outer(of_a.u, a.u) + outer(of_b.u, b.u);
        uv += outer(of_a.u, a.v) + outer(of_b.u, b.v);
        vv += outer(of_a.v, a.v) + outer(of_b.v, b.v);
    }
};

/// An isotropic energy and its derivatives by the two principal stretches.
template <class T>
struct PrincipalSheetResponse {
    T energy, slope1, slope2;
    T a11, a12, a22;  // Second derivatives
    T flip;           // (slope1 - slope2) / (sigma1 - sigma2), in a form that holds at equal stretches
};

/// The singular values of a sheet's deformation, larger first, and their directions.
template <class T>
class PrincipalStretches {
public:
    explicit PrincipalStretches(const Mat32<T>& F) : F_(F) {
        const auto metric = SheetMetric<T>::of(F);
        const auto eigen = symmetric_eigen(metric.uu, metric.uv, metric.vv);
        sigma1 = sqrt(max(eigen.larger, T(1e-12)));
        sigma2 = sqrt(max(eigen.smaller, T(1e-12)));
        cosine_ = eigen.cosine;
        sine_ = eigen.sine;
    }

    /// d sigma / dF.
    [[nodiscard]] Mat32<T> first_gradient() const { return along_first(first_image()); }

    [[nodiscard]] Mat32<T> second_gradient() const {
        return along_second(cross(unit(cross(F_.u, F_.v)), first_image()));
    }

    /// Turns principal derivatives into a response, with each negative eigenvalue of the tangent set to zero.
    void add(const PrincipalSheetResponse<T>& principal, SheetResponse<T>& out) const {
        const auto& [energy, p1, p2, a11, a12, a22, flip] = principal;
        const Vec3<T> u1 = first_image(), normal = unit(cross(F_.u, F_.v)), u2 = cross(normal, u1);
        const Mat32<T> g1 = along_first(u1), g2 = along_second(u2);
        out.energy += energy;
        out.stress.u += p1 * g1.u + p2 * g2.u;
        out.stress.v += p1 * g1.v + p2 * g2.v;

        const auto [larger, smaller, c, s] = symmetric_eigen(a11, a12, a22);
        const T k1 = max(larger, T(0)), k2 = max(smaller, T(0));
        out.add_modes(k1 * c * c + k2 * s * s, (k1 - k2) * c * s, k1 * s * s + k2 * c * c, g1, g2);
        const T flipping = max(flip, T(0)), twisting = max((p1 + p2) / (sigma1 + sigma2), T(0));
        const T mean = (flipping + twisting) / 2;
        out.add_modes(mean, (flipping - twisting) / 2, mean, along_second(u1), along_first(u2));
        out.add_modes(max(p1 / sigma1, T(0)), T(0), max(p2 / sigma2, T(0)), along_first(normal), along_second(normal));
    }

    T sigma1, sigma2;

private:
    [[nodiscard]] Vec3<T> first_image() const { return (cosine_ * F_.u + sine_ * F_.v) / sigma1; }
    [[nodiscard]] Mat32<T> along_first(const Vec3<T>& a) const { return {cosine_ * a, sine_ * a}; }
    [[nodiscard]] Mat32<T> along_second(const Vec3<T>& a) const { return {-sine_ * a, cosine_ * a}; }

    Mat32<T> F_;
    T cosine_, sine_;
};

/// Strain-rate damping: Hooke's energy of the change in Green strain since `reference`, so a rigid spin is free.
/// `viscous` is the moduli times the damping time over the step. The tangent leaves out the geometric term.
/// Sánchez-Banderas and Otaduy 2018, "Strain Rate Dissipation for Elastic Deformations".
template <class T>
void add_damping(const Moduli& viscous, const Mat32<T>& F, const SheetMetric<T>& reference, SheetResponse<T>& out) {
    const T mu = T(viscous.mu), lambda = T(viscous.lambda), along = 2 * mu + lambda;
    const auto metric = SheetMetric<T>::of(F);
    const T eu = (metric.uu - reference.uu) / 2, ev = (metric.vv - reference.vv) / 2, shear = metric.uv - reference.uv;
    const T su = along * eu + lambda * ev, sv = along * ev + lambda * eu, suv = mu * shear;
    out.energy += (su * eu + sv * ev + suv * shear) / 2;
    out.stress.u += su * F.u + suv * F.v;
    out.stress.v += sv * F.v + suv * F.u;
    const Mat3<T> uu = outer(F.u, F.u), uv = outer(F.u, F.v), vv = outer(F.v, F.v);
    out.uu += along * uu + mu * vv;
    out.uv += lambda * uv + mu * transposed(uv);
    out.vv += along * vv + mu * uu;
}

}  // namespace supple
