/// Deals with surfaces that touch or cross at the start, where collision detection has no side to keep them on.
#pragma once

#include <vector>

#include "contact/candidates.hpp"

namespace supple {

class Tangles {
public:
    /// The surface's moves must be zero whenever a method is called.
    Tangles(Surface& surface, Candidates& candidates) : surface_(surface), candidates_(candidates) {}

    /// Dents colliders and the surfaces of flesh until other parts are clear of them. As the dents heal, they push
    /// those parts out. Returns true if there is a dent.
    bool make_room(const Point& gravity);

    /// Lets the vertices around each remaining conflict pass through each other. Returns true if that set has changed.
    bool exempt();

    [[nodiscard]] bool any() const { return any_; }

private:
    /// The vertices of two primitives.
    using Conflict = std::array<std::vector<int>, 2>;

    [[nodiscard]] std::vector<Conflict> find_conflicts();
    /// The vertices of a part that conflict with another, simulated part.
    [[nodiscard]] std::vector<int> vertices_in_conflict(int part);
    /// Moves conflicting vertices along their directions until they are clear, and takes back each dent that fails.
    /// Returns how many vertices are left in conflict.
    int retreat(int index, const std::vector<Point>& directions);
    /// Adds each neighbour of a flagged vertex for which `allowed` holds. Returns false if there was none.
    bool grow(std::vector<std::uint8_t>& flags, auto allowed) const;

    Surface& surface_;
    Candidates& candidates_;
    bool any_ = false;
};

}  // namespace supple
