/// The broad phase: which tiles of the surface are near enough for their primitives to be searched.
#pragma once

#include "contact/surface.hpp"
#include "geometry/chart.hpp"

namespace supple {

class Neighbourhood {
public:
    /// What the tiles of one simulated branch are near.
    struct Near {
        std::vector<Edge> simulated, colliders;
        bool exploded = false;  // There were too many to list.
    };

    /// Pairs make contact from `range` times their gap.
    Neighbourhood(const Surface& surface, float range);

    void rebuild_colliders(const Surface& surface);
    /// A chart that has failed is not tried again until this is called.
    void begin_round() { ++round_; }
    /// Lists and opens the pairs of tiles of which one has changed. With `use_charts`, it leaves out neighbours whose
    /// primitives cannot meet, though they may be through each other already.
    void update(const Surface& surface, const Paths& paths, bool colliders_changed, bool use_charts);

    [[nodiscard]] const Tiles& simulated() const { return simulated_; }
    [[nodiscard]] const Tiles& colliders() const { return colliders_; }
    [[nodiscard]] const Near& near(int branch) const { return near_[branch]; }

private:
    struct Border {
        int other;
        Chart chart;
        int failed_in = -1;  // The round
    };

    /// Of a simulated tile at rest.
    struct Home {
        int part;
        Point centre;
        double radius;
        std::vector<Border> borders;  // Each is charted when it is first needed.
    };

    [[nodiscard]] bool is_clear(const Edge& pair, const Surface& surface, const Paths& paths);
    void open(const Paths& paths);

    float range_;
    int round_ = 0;
    Tiles simulated_, colliders_;
    std::vector<Home> homes_;
    std::vector<Near> near_;
    bool colliders_were_changed_ = true;
};

}  // namespace supple
