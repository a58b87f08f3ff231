/// Affine maps of space. Most are rigid motions.
#pragma once

#include "math/vector.hpp"

namespace supple {

inline Mat3<double> inverse(const Mat3<double>& a) { return 1 / determinant(a) * transposed(cofactor(a)); }

struct Affine {
    Mat3<double> linear = Mat3<double>::diagonal(1);
    Point shift{};

    Point operator()(const Point& point) const { return linear * point + shift; }
    [[nodiscard]] Float4 turned(Float4 vector) const { return narrow(linear * widen(vector)); }

    /// First b, then a.
    friend Affine operator*(const Affine& a, const Affine& b) { return {a.linear * b.linear, a(b.shift)}; }
    friend Affine operator-(const Affine& a, const Affine& b) { return {a.linear - b.linear, a.shift - b.shift}; }
    friend Affine operator*(double s, const Affine& a) { return {s * a.linear, s * a.shift}; }
    friend Affine inverse(const Affine& a) { return {inverse(a.linear), -(inverse(a.linear) * a.shift)}; }
};

/// Unit axes that turn with a triangle. The last is its normal.
inline Mat3<double> triangle_axes(const Point& a, const Point& b, const Point& c) {
    const Point along = unit(b - a), normal = unit(cross(along, c - a));
    return {along, cross(normal, along), normal};
}

}  // namespace supple
