/// Proves that two neighbouring tiles of one mesh are clear of each other, without looking at their pairs.
///
/// The chart is their rest shape, pressed flat if it is nearly so. There each vertex has some room: half the way from
/// its primitives to the nearest of the other tile. Let a linear map B take every vertex to within e of its place on
/// the chart. Two primitives are then at least (their rooms − their e) / ‖B‖ apart. That is linear in the positions, so
/// it holds along a straight path if it holds at both ends. A flat chart hardly feels bending, which B projects away.
#pragma once

#include "geometry/tiles.hpp"
#include "math/parallel.hpp"

namespace supple {

class Chart {
public:
    /// The two tiles may be one. `excess(vertex, room)` is the m of a vertex's padding that these tiles do not need.
    Chart(const Tiles& tiles, const Edge& pair, const std::vector<Point>& rest, Callback<float(int, float)> excess);

    /// Whether all their primitives that share no vertex stay apart by their padding.
    [[nodiscard]] bool holds(const Paths& paths) const;

private:
    static constexpr int kMostPacks = 12;

    /// Eight vertices.
    struct Marks {
        Indices vertices;
        Vec3<Pack> place;   // m from the weighted centre
        Pack weight;        // In the fit. All add up to 1.
        Pack room, excess;  // m
    };

    std::vector<Marks> marks_;  // Empty if it can never hold
};

}  // namespace supple
