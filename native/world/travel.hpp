/// The motion of a part's root that the part is spared: a share of its travel, its teleports, and its standing still
/// during the pre-roll. Times are in frames.
#pragma once

#include <map>
#include <optional>

#include "world/pose_track.hpp"

namespace supple {

class Travel {
public:
    /// `centre` is anywhere near the part.
    explicit Travel(const Point& centre);

    /// From the time given last, or the frame before, to `frame` the part is carried along by one motion, after another
    /// teleports it.
    void add(double frame, const Affine& carried, const std::optional<Affine>& jump);
    /// The part has the velocity of `motion` a frame from the start, but is held back by as much until `frame`.
    void set_entry(int frame, const Affine& motion);

    /// Takes a point of a new pose to where it would be without the teleports that are still to come.
    [[nodiscard]] Affine undo_coming_jumps() const;
    /// The teleport that is due before the step to `frame`.
    std::optional<Affine> take_jump(int frame);
    void forget_before(double frame) { carrier_.forget_before(frame); }

    /// These map each point to a vector: its move between two times, and its move in each frame at the start.
    [[nodiscard]] std::optional<Affine> carried(double from, double to) const;
    [[nodiscard]] const std::optional<Affine>& entry_velocity() const { return entry_velocity_; }

private:
    [[nodiscard]] Affine place_at(double frame) const;

    PoseTrack carrier_;  // Of an origin and the ends of three axes, so that it is joined up as the part's poses are
    bool is_carried_ = false;
    std::map<int, Affine> jumps_;
    std::optional<Affine> entry_velocity_;
    int entry_frame_ = 0;
};

}  // namespace supple
