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

PoseTrack::Span PoseTrack::span_at(double frame) const {
    constexpr double kRounding =
        1e-9;  // A step that ends on a frame must get that frame's pose and nothing of the next.
    int from = 0;
    while (from + 1 < count_of(poses_) && poses_[from + 1].frame <= frame + kRounding) ++from;
    if (from + 1 == count_of(poses_) || frame <= poses_[from].frame + kRounding) return {from, from, 0};
    return {from, from + 1, (frame - poses_[from].frame) / (poses_[from + 1].frame - poses_[from].frame)};
}

bool PoseTrack::has_pins(double frame) const {
    const auto [from, to, t] = span_at(frame);
    return !poses_[from].weights.empty() || !poses_[to].weights.empty();
}

Point PoseTrack::velocity(int pose, int vertex, bool leaving) const {
    const auto chord = [&](int first) {
        const Pose &a = poses_[first], &b = poses_[first + 1];
        return (b.points[vertex] - a.points[vertex]) / (b.frame - a.frame);
    };
    if (pose == 0 || pose + 1 == count_of(poses_) || poses_[pose].frame == corner_)
        return chord(leaving ? pose : pose - 1);
    const Point before = chord(pose - 1), after = chord(pose), mean = 0.5 * (before + after);
    // Fritsch and Carlson's bound for a monotone cubic, on the speed, so that it does not depend on the axes.
    const double most = 9 * min(dot(before, before), dot(after, after));
    return dot(mean, mean) <= most ? mean : sqrt(most / dot(mean, mean)) * mean;
}

void PoseTrack::points_at(double frame, std::span<const int> source, std::span<Point> points) const {
    const Span span = span_at(frame);
    const Pose &from = poses_[span.from], &to = poses_[span.to];
    const double t = span.t, frames = to.frame - from.frame;
    parallel_each(0, count_of(source), [&](int i) {
        const int vertex = source[i];
        const Point change = to.points[vertex] - from.points[vertex];
        points[i] = from.points[vertex];
        if (dot(change, change) == 0) return;
        points[i] +=
            t * t * (3 - 2 * t) * change +
            frames * t * (1 - t) * ((1 - t) * velocity(span.from, vertex, true) - t * velocity(span.to, vertex, false));
    });
}

void PoseTrack::weights_at(double frame, std::span<const int> source, std::span<float> weights) const {
    const auto [from, to, t] = span_at(frame);
    const std::vector<float>&first = poses_[from].weights, &second = poses_[to].weights;
    for (int i = 0; i < count_of(source); ++i) {
        const float a = first.empty() ? 0 : first[source[i]], b = second.empty() ? 0 : second[source[i]];
        weights[i] = a + static_cast<float>(t) * (b - a);
    }
}

}  // namespace supple
