/// What solid materials share. A material gives `energy(F)`, `stress(F)` and `tangent(sigma)`.
#pragma once

#include "materials/moduli.hpp"
#include "math/decompositions.hpp"

namespace supple {

/// The eigensystem of an isotropic tangent. Entry k of `twist` and `flip` belongs to the two axes other than k.
/// Smith, de Goes and Kim 2019, "Analytic Eigensystems for Isotropic Distortion Energies".
template <class T>
struct SolidModes {
    Mat3<T> scaling;  // Second derivatives by the singular values
    Vec3<T> twist, flip;
};

/// The modes of an energy f(|F|²) + g(J), with m = 2 f', c = 4 f'', p = g' and bulk = g''.
template <class T>
SolidModes<T> invariant_modes(const Vec3<T>& sigma, const T& m, const T& c, const T& p, const T& bulk) {
    const Vec3<T> dJ{sigma.y * sigma.z, sigma.z * sigma.x, sigma.x * sigma.y}, q = p * sigma, same{m, m, m};
    const Mat3<T> direct{{{{m, q.z, q.y}, {q.z, m, q.x}, {q.y, q.x, m}}}};
    return {direct + outer(c * sigma, sigma) + outer(bulk * dJ, dJ), same + q, same - q};
}

/// A positive semidefinite tangent, acting on Uᵀ δF V.
template <class T>
class SolidTangent {
public:
    /// Sets each negative eigenvalue to zero.
    explicit SolidTangent(const SolidModes<T>& modes) : scaling_(semidefinite(modes.scaling)) {
        for (int k = 0; k < 3; ++k) {
            const int i = (k + 1) % 3, j = (k + 2) % 3;
            const T twist = max(modes.twist[k], T(0)), flip = max(modes.flip[k], T(0));
            own_[i][j] = own_[j][i] = (flip + twist) / 2;
            mirrored_[k] = (flip - twist) / 2;
        }
    }

    /// Adds the tangent of `SolidDamping`, less its geometric term.
    void add_damping(const Moduli& viscous, const Vec3<T>& sigma) {
        const T mu = T(viscous.mu);
        scaling_ += outer(T(viscous.lambda) * sigma, sigma);
        for (int k = 0; k < 3; ++k) {
            const int i = (k + 1) % 3, j = (k + 2) % 3;
            const T own = mu * sigma[k] * sigma[k];
            scaling_[k][k] += 2 * own;
            own_[i][k] += own;
            own_[j][k] += own;
            mirrored_[k] += mu * sigma[i] * sigma[j];
        }
    }

    /// The block between two nodes whose shape gradients, in the frame V, are a and b. It acts in the frame U.
    [[nodiscard]] Mat3<T> block(const Vec3<T>& a, const Vec3<T>& b) const {
        const Mat3<T> ab = outer(a, b);
        Mat3<T> result;
        for (int k = 0; k < 3; ++k) {
            const int i = (k + 1) % 3, j = (k + 2) % 3;
            result[k][k] = scaling_[k][k] * ab[k][k] + own_[i][k] * ab[i][i] + own_[j][k] * ab[j][j];
            result[j][i] = scaling_[j][i] * ab[j][i] + mirrored_[k] * ab[i][j];
            result[i][j] = scaling_[j][i] * ab[i][j] + mirrored_[k] * ab[j][i];
        }
        return result;
    }

private:
    Mat3<T> scaling_;   // Between the diagonal entries
    Mat3<T> own_{};     // Of each off-diagonal entry
    Vec3<T> mirrored_;  // Between an off-diagonal entry and its mirror image
};

/// Strain-rate damping: Hooke's energy of the change in Green strain since the metric `reference`.
/// `viscous` is the moduli times the damping time over the step.
/// Sánchez-Banderas and Otaduy 2018, "Strain Rate Dissipation for Elastic Deformations".
template <class T>
struct SolidDamping {
    T energy;
    Mat3<T> stress;

    SolidDamping(const Moduli& viscous, const Mat3<T>& F, const Mat3<T>& reference) {
        const Mat3<T> change = T(0.5) * (transposed(F) * F - reference);
        const T swell = change[0].x + change[1].y + change[2].z;
        const Mat3<T> S = T(2 * viscous.mu) * change + Mat3<T>::diagonal(T(viscous.lambda) * swell);
        energy = contract(S, change) / 2;
        stress = F * S;
    }
};

}  // namespace supple
