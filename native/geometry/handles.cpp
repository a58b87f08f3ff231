#include "geometry/handles.hpp"

#include <algorithm>
#include <map>

#include "math/decompositions.hpp"
#include "math/parallel.hpp"
#include "math/quaternion.hpp"

namespace supple {
namespace {

/// Those within two steps through the material.
std::vector<int> cells_around(const Lattice& lattice, int cell) {
    std::vector<int> cells{cell};
    for (const int next : lattice.joined[cell]) {
        cells.push_back(next);
        cells.insert(cells.end(), lattice.joined[next].begin(), lattice.joined[next].end());
    }
    sort_unique(cells);
    return cells;
}

}  // namespace

Handles::Handles(const Lattice& lattice, const Mesh& rest) : nodes_(lattice.nodes) {
    const std::vector<double> areas = rest.vertex_areas();
    std::vector<bool> covered(lattice.cells.size());
    std::vector<int> handle_of(lattice.cells.size(), -1), queue;
    for (int cell = 0; cell < count_of(lattice.cells); ++cell) {
        if (covered[cell] || lattice.cells[cell].vertices.empty()) continue;
        const std::vector<int> cells = cells_around(lattice, cell);
        for (const int other : cells) covered[other] = true;
        handle_of[cell] = count_of(handles_);
        queue.push_back(cell);
        add_handle(lattice, cells, rest, areas);
    }
    for (int next = 0; next < count_of(queue); ++next) {
        for (const int other : lattice.joined[queue[next]]) {
            if (handle_of[other] >= 0) continue;
            handle_of[other] = handle_of[queue[next]];
            queue.push_back(other);
        }
    }
    blend_nodes(lattice, handle_of);
}

void Handles::add_handle(const Lattice& lattice, std::span<const int> cells, const Mesh& rest,
                         const std::vector<double>& areas) {
    std::map<int, double> weights;
    double total = 0;
    for (const int index : cells) {
        const Cell& cell = lattice.cells[index];
        for (const int vertex : cell.vertices) {
            const double weight = std::clamp(areas[vertex] / (cell.size * cell.size), 1e-9, 1.0);
            weights[vertex] += weight;
            total += weight;
        }
    }
    Handle& handle = handles_.emplace_back();
    for (const auto& [vertex, weight] : weights) handle.centre += weight / total * rest.points[vertex];
    for (const auto& [vertex, weight] : weights) {
        const Grip& grip = handle.grips.emplace_back(Grip{vertex, weight / total, rest.points[vertex] - handle.centre});
        handle.spread += grip.weight * dot(grip.arm, grip.arm);
    }
}

void Handles::blend_nodes(const Lattice& lattice, const std::vector<int>& handle_of) {
    std::vector<std::map<int, int>> votes(nodes_.size());
    for (int cell = 0; cell < count_of(lattice.cells); ++cell) {
        for (const int node : lattice.cells[cell].corners) {
            ++votes[node][handle_of[cell]];
            for (const int other : lattice.joined[cell]) ++votes[node][handle_of[other]];
        }
    }
    for (const std::map<int, int>& tally : votes) {
        std::vector<std::pair<int, int>> ranked(tally.begin(), tally.end());
        std::ranges::stable_sort(ranked, std::greater(), &std::pair<int, int>::second);
        ranked.resize(4, {ranked[0].first, 0});
        const double total = ranked[0].second + ranked[1].second + ranked[2].second + ranked[3].second;
        Blend& blend = blends_.emplace_back();
        for (int k = 0; k < 4; ++k) {
            blend.handles[k] = ranked[k].first;
            blend.weights[k] = ranked[k].second / total;
        }
    }
}

/// Umeyama 1991, "Least-Squares Estimation of Transformation Parameters Between Two Point Patterns".
void Handles::Handle::fit(std::span<const Point> points) {
    const Point origin = points[grips[0].vertex];
    Point mean{};
    Mat3<double> moments{};
    for (const auto& [vertex, weight, arm] : grips) {
        const Point away = weight * (points[vertex] - origin);
        mean += away;
        moments += outer(away, arm);
    }
    const auto [U, sigma, V] = svd(1 / (spread + kTiny<double>)*moments);
    scale = sigma.x + sigma.y + sigma.z;
    const Mat3<double> rotation = U * transposed(V), linear = scale * rotation;
    motion = {linear, origin + mean - linear * centre};
    turn = quaternion_of(rotation);
}

void Handles::pose(std::span<const Point> points, std::vector<Point>& places, std::vector<Float4>& turns) {
    constexpr int kPiece = 32;
    parallel_for(divide_up(count_of(handles_), kPiece), [&](int piece) {
        for (int i = piece * kPiece; i < std::min(count_of(handles_), (piece + 1) * kPiece); ++i)
            handles_[i].fit(points);
    });
    std::vector<double> scales;
    std::ranges::transform(handles_, std::back_inserter(scales), &Handle::scale);
    std::ranges::nth_element(scales, scales.begin() + count_of(scales) / 2);
    scale_ = scales[scales.size() / 2];
    places.resize(nodes_.size());
    turns.resize(nodes_.size());
    parallel_each(0, count_of(nodes_), [&](int node) {
        Point place{};
        Float4 turn{};
        for (int k = 0; k < 4; ++k) {
            const Handle& handle = handles_[blends_[node].handles[k]];
            place += blends_[node].weights[k] * handle.motion(nodes_[node]);
            turn += static_cast<float>(blends_[node].weights[k]) * aligned(handle.turn, turn);
        }
        places[node] = place;
        turns[node] = turn / std::sqrt(dot(turn, turn) + turn[3] * turn[3]);
    });
}

double Handles::shrinkage(int node) const {
    double lost = 0;
    for (int k = 0; k < 4; ++k) {
        const double share = handles_[blends_[node].handles[k]].scale / (scale_ + kTiny<double>);
        lost += blends_[node].weights[k] * max(1 - share * share, 0.0);
    }
    return lost;
}

}  // namespace supple
