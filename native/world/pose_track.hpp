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

    /// A time between two poses. It holds until the track changes.
    struct Moment {
        const Pose *before, *from, *to, *after;  // The outer two are null at an end or a corner.
        double t;                                // Of the way

        /// Points follow cubics that do not overshoot a stop. Straight lines would jolt the cloth once a frame, and
        /// shrink a turning limb.
        [[nodiscard]] Point point(int vertex) const;
        [[nodiscard]] float weight(int vertex) const;
        [[nodiscard]] bool has_pins() const { return !from->weights.empty() || !to->weights.empty(); }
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
    [[nodiscard]] Moment at(double frame) const;
    /// Writes the vertices that `source` lists.
    void points_at(double frame, std::span<const int> source, std::span<Point> points) const;

private:
    std::deque<Pose> poses_;
    double corner_ = -1;
};

}  // namespace supple
