#include "world/pose_track.hpp"

#include <stdexcept>
#include <utility>

#include "math/lists.hpp"
#include "math/parallel.hpp"

namespace supple {

void PoseTrack::add(Pose pose) {
    if (!poses_.empty() && pose.frame == poses_.back().frame) poses_.pop_back();
    if (!poses_.empty() && !(pose.frame > poses_.back().frame))
        throw std::invalid_argument("Poses must come in order of time");
    poses_.push_back(std::move(pose));
}

void PoseTrack::forget_before(double frame) {
    while (poses_.size() > 2 && poses_[2].frame < frame) poses_.pop_front();
}

void PoseTrack::transform(const Affine& motion) {
    for (Pose& pose : poses_) {
        for (Point& point : pose.points) point = motion(point);
    }
}

PoseTrack::Moment PoseTrack::at(double frame) const {
    constexpr double kRounding = 1e-9;  // A step that ends on a frame must get that pose, and nothing of the next.
    int index = 0;
    while (index + 1 < count_of(poses_) && poses_[index + 1].frame <= frame + kRounding) ++index;
    const Pose& from = poses_[index];
    if (index + 1 == count_of(poses_) || frame <= from.frame + kRounding) return {nullptr, &from, &from, nullptr, 0};
    const Pose& to = poses_[index + 1];
    return {index == 0 || from.frame == corner_ ? nullptr : &poses_[index - 1], &from, &to,
            index + 2 == count_of(poses_) || to.frame == corner_ ? nullptr : &poses_[index + 2],
            (frame - from.frame) / (to.frame - from.frame)};
}

Point PoseTrack::Moment::point(int vertex) const {
    const Point change = to->points[vertex] - from->points[vertex];
    if (dot(change, change) == 0) return from->points[vertex];
    const double frames = to->frame - from->frame;
    const auto slope = [&](const Pose* end, const Pose* beyond) {
        if (beyond == nullptr) return change;
        const Point next = frames / (beyond->frame - end->frame) * (beyond->points[vertex] - end->points[vertex]);
        const Point mean = 0.5 * (change + next);
        // Fritsch and Carlson's bound for a monotone cubic, on the speed, so that it does not depend on the axes.
        const double most = 9 * min(dot(change, change), dot(next, next));
        return dot(mean, mean) <= most ? mean : sqrt(most / dot(mean, mean)) * mean;
    };
    return from->points[vertex] +
           (t * t * (3 - 2 * t) * change + t * (1 - t) * ((1 - t) * slope(from, before) - t * slope(to, after)));
}

float PoseTrack::Moment::weight(int vertex) const {
    const float a = from->weights.empty() ? 0 : from->weights[vertex],
                b = to->weights.empty() ? 0 : to->weights[vertex];
    return a + static_cast<float>(t) * (b - a);
}

void PoseTrack::points_at(double frame, std::span<const int> source, std::span<Point> points) const {
    const Moment moment = at(frame);
    parallel_each(0, count_of(source), [&](int i) { points[i] = moment.point(source[i]); });
}

}  // namespace supple
