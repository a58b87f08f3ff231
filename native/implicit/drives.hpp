/// What follows the animation: colliders and pins.
///
/// Colliders and full pins are held on it. In a pinch a collider's vertices hang on springs instead, and as a last
/// resort the repair pushes held vertices aside, so that a state with no crossing always exists. They then return at a
/// limited speed. Weaker pins are damped springs.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "contact/pinches.hpp"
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
    /// Pulls a vertex's place among the nodes, or a released vertex, toward a move.
    struct Spring {
        int vertex;
        float stiffness;  // N/m
        Float4 goal;
    };

    Drives(std::vector<Animation> animations, const Model& model);

    /// Sets which vertices are held, and their moves. Returns true if which are held has changed.
    bool begin_step(Model& model, const Step& step);
    /// Puts the pinched vertices of colliders on springs for the rest of the step.
    void release_pinched(Contacts& contacts, const Surface& surface, const Step& step, bool stuck);
    /// Notes how far the held vertices now start from the animation.
    void end_step(const Surface& surface);

    [[nodiscard]] const std::vector<Spring>& springs() const { return springs_; }
    [[nodiscard]] const std::vector<int>& released() const { return released_; }
    /// A vertex's place among the released ones, or -1.
    [[nodiscard]] int released_index(int vertex) const { return released_index_[vertex]; }
    /// m by which a part's held vertices are off the animation.
    [[nodiscard]] double largest_lag(const SurfacePart& part) const;

private:
    /// The move that follows the animation and heals some of the lag.
    [[nodiscard]] Float4 wanted_move(int vertex, const Surface& surface, double seconds) const;
    void add_springs(const Model& model, const Animation& animation, const Step& step);

    std::vector<Animation> animations_;
    std::vector<Point> goal_, last_goal_;
    std::vector<float> weight_;
    std::vector<float> pinch_stiffness_;  // N/m of each released vertex in the last step, or 0
    std::vector<Float4> lag_;
    std::vector<Spring> springs_;
    std::vector<int> released_, released_index_;
    std::vector<bool> pinned_, was_pinned_;  // For each part: in this step and in the last
};

}  // namespace supple
