/// Keeps the guide of one flesh on its animated mesh. The surface is that mesh, plus the nodes' displacement.
#pragma once

#include <memory>

#include "energies/guide.hpp"
#include "geometry/handles.hpp"

namespace supple {

class Rig {
public:
    /// The nodes are to be appended from `first_node` on, at `places()`. `animated` is the first pose.
    /// The flesh swells if the animation has less than the share `kept_volume` of the rest volume.
    Rig(int part, int first_node, const Lattice& lattice, const Mesh& rest, std::span<const Point> animated,
        double kept_volume);

    /// Takes the mesh as it is at the end of a step. Follows the setting of the nodes' carry.
    void follow(std::span<const Point> animated, const Step& step, Nodes& nodes);
    /// Moves each node with the animation, and on as it was drifting from it.
    void predict(float onward, Nodes& nodes) const;
    void end_step(const Nodes& nodes, const Step& step);
    void jump(const Affine& motion);
    void keep(Archive& archive) { archive.keep(guide_->last, guide_->before, has_begun_); }

    [[nodiscard]] int part() const { return part_; }
    [[nodiscard]] std::shared_ptr<const Guide> guide() const { return guide_; }
    [[nodiscard]] const std::vector<Point>& places() const { return places_; }
    /// Where the animation has one of the part's vertices, with the nodes' displacement added.
    [[nodiscard]] Point carried(int vertex, const Embedding& embedding) const;

private:
    [[nodiscard]] Float4 animated_move(int node) const { return guide_->last[node] - guide_->lag[node]; }
    void pose(std::span<const Point> animated);
    void restore_volume();

    int part_;
    Handles handles_;
    std::shared_ptr<Guide> guide_;
    Mesh animated_;  // Facing outward
    std::vector<Point> places_;
    std::vector<double> volumes_;  // Each node's share of the whole
    double rest_volume_, kept_volume_;
    bool has_begun_ = false;
};

}  // namespace supple
