/// What follows the animation: colliders and pins.
///
/// Colliders and full pins are held on it. Where that leaves no room, the repair pushes them off it, so that a state
/// with no crossing always exists, and they then return at a limited speed. Weaker pins are damped springs.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "implicit/model.hpp"

namespace supple {

/// From this weight up, a pin is exact.
inline constexpr float kFullPin = 0.999F;

struct Animation {
    int part;
    double pin_frequency;  // Hz, at a weight of one half
    /// Writes the part's animated vertices and their pin weights at a time in seconds. Returns false, and writes
    /// nothing, if it has no pins then.
    std::function<bool(double, std::span<Point>, std::span<float>)> sample;
};

class Drives {
public:
    /// Pulls a vertex's place among the nodes toward a move.
    struct Spring {
        int vertex;
        float stiffness;  // N/m
        Float4 goal;
    };

    Drives(std::vector<Animation> animations, const Model& model);

    /// Sets which vertices are held, and their moves. Returns true if which are held has changed.
    bool begin_step(Model& model, const Step& step);
    /// Notes how far the held vertices now start from the animation.
    void end_step(const Surface& surface);

    [[nodiscard]] const std::vector<Spring>& springs() const { return springs_; }
    /// m by which a part's held vertices are off the animation.
    [[nodiscard]] double largest_lag(const SurfacePart& part) const;

private:
    void add_springs(const Model& model, const Animation& animation, const Step& step);

    std::vector<Animation> animations_;
    std::vector<Point> goal_, last_goal_;
    std::vector<float> weight_;
    std::vector<Float4> lag_;
    std::vector<Spring> springs_;
    std::vector<bool> pinned_, was_pinned_;  // For each part: in this step and in the last
};

}  // namespace supple
