#include "world/travel.hpp"

#include <algorithm>

#include "math/lists.hpp"

namespace supple {

Travel::Travel(const Point& centre) {
    constexpr double kAxis = 0.1;  // m
    carrier_.add(
        {0, {centre, centre + Point{kAxis, 0, 0}, centre + Point{0, kAxis, 0}, centre + Point{0, 0, kAxis}}, {}});
}

void Travel::add(double frame, const Affine& carried, const std::optional<Affine>& jump) {
    const int whole = static_cast<int>(std::ceil(frame));
    if (jump) jumps_[whole] = *jump;
    std::vector<Point> points = carrier_.last().points;
    for (int skipped = std::max(whole - 2, 0); skipped < whole; ++skipped) {
        if (skipped > carrier_.last().frame) carrier_.add({static_cast<double>(skipped), points, {}});
    }
    const Affine undo = undo_coming_jumps(), motion = undo * carried * inverse(undo);
    for (Point& point : points) {
        is_carried_ |= norm(motion(point) - point) > 1e-9;
        point = motion(point);
    }
    carrier_.add({frame, points, {}});
}

void Travel::set_entry(int frame, const Affine& motion) {
    entry_frame_ = frame;
    entry_velocity_ = 0.5 * (motion - inverse(motion));
    carrier_.set_corner(frame);
}

Affine Travel::undo_coming_jumps() const {
    Affine undo;
    for (const auto& [frame, jump] : jumps_) undo = undo * inverse(jump);
    return undo;
}

std::optional<Affine> Travel::take_jump(int frame) {
    const auto due = jumps_.extract(frame);
    if (due.empty()) return std::nullopt;
    carrier_.transform(due.mapped());
    return due.mapped();
}

Affine Travel::place_at(double frame) const {
    std::array<Point, 4> points{};
    carrier_.points_at(frame, sequence(4), points);
    return {{points[1] - points[0], points[2] - points[0], points[3] - points[0]}, points[0]};
}

std::optional<Affine> Travel::carried(double from, double to) const {
    const bool held_back = entry_velocity_ && (from + to) / 2 < entry_frame_;
    if (!is_carried_ && !held_back) return std::nullopt;
    const Affine move = place_at(to) * inverse(place_at(from)) - Affine{};
    return held_back ? move - (to - from) * *entry_velocity_ : move;
}

}  // namespace supple
