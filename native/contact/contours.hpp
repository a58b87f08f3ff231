/// Untangles by shortening each curve along which two surfaces cross. This needs no sides, so it also serves a sheet
/// that passes through itself.
/// After Volino and Magnenat-Thalmann 2006, "Resolving Surface Collisions through Intersection Contour Minimization".
#pragma once

#include "contact/conflicts.hpp"
#include "contact/pull.hpp"

namespace supple {

/// Pairs that only touch, away from any curve, are pulled straight apart.
std::vector<Pull> shorten_contours(const std::vector<Conflict>& conflicts, const Surface& surface);

}  // namespace supple
