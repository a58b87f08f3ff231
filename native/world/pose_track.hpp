/// The animated mesh of one part between its sampled poses.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "math/affine.hpp"

namespace supple {

class PoseTrack {
public:
    struct Pose {
        double frame;
        std::vector<Point> points;
        std::vector<float> weights;  // Of pins; empty if there are none
    };

    /// Poses come in order of time.
    void add(Pose pose);
    /// Drops the poses that no time from `frame` on needs.
    void forget_before(double frame);

    /// Moves every pose so far.
    void transform(const Affine& motion);
    /// The velocity may jump at this time, instead of being smoothed across it.
    void set_corner(double frame) { corner_ = frame; }

    [[nodiscard]] const Pose& last() const { return poses_.back(); }
    [[nodiscard]] bool has_pins(double frame) const;
    /// Points follow cubics that do not overshoot a stop. Straight lines would jolt the cloth once a frame, and shrink
    /// a turning limb. Both write the vertices that `source` lists.
    void points_at(double frame, std::span<const int> source, std::span<Point> points) const;
    void weights_at(double frame, std::span<const int> source, std::span<float> weights) const;

private:
    /// The poses on either side of a time, and how far it is from the first to the second.
    struct Span {
        int from, to;
        double t;
    };

    [[nodiscard]] Span span_at(double frame) const;
    /// m a frame, on `leaving` a pose or on reaching it.
    [[nodiscard]] Point velocity(int pose, int vertex, bool leaving) const;

    std::deque<Pose> poses_;
    double corner_ = -1;
};

}  // namespace supple
