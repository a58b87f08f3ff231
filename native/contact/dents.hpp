/// Keeps cloth out of a collider's dents wherever nothing presses it in.
///
/// A dent is as wide as the collider's faces, and outlasts its pinch. But the artist sees the animated body. So around
/// each dent, springs hold the cloth outside that body, except where another surface covers it.
#pragma once

#include <map>

#include "contact/spring.hpp"
#include "geometry/shell.hpp"

namespace supple {

class Dents {
public:
    /// `animated` is where the vertices should be at the end of the step, whose moves hold the prediction.
    void add_springs(const Surface& surface, const std::vector<Point>& animated, double effective_seconds,
                     std::vector<Spring>& springs);
    /// Needed when the colliders' triangles change.
    void forget() { bodies_.clear(); }

private:
    struct Body {
        Shell shell;
        double depth = 0;  // m of its deepest dent
    };

    /// Whether another surface lies over `spot`, to which the cloth at `place` would go.
    [[nodiscard]] bool is_covered(const Point& spot, const Point& place) const;
    void keep_out(const Body& body, const FaceTree& dented, const Surface& surface, const std::vector<double>& lags,
                  double effective_seconds, std::vector<Spring>& springs) const;

    std::map<int, Body> bodies_;  // By part
    std::vector<bool> pushed_;    // Each vertex, in the last step
};

}  // namespace supple
