#include "geometry/clustering.hpp"

#include <algorithm>
#include <utility>

#include "geometry/closest.hpp"
#include "math/parallel.hpp"

namespace supple {

std::vector<Triangle> collapsed(const std::vector<Triangle>& triangles, std::span<const int> stand_in) {
    std::vector<Triangle> kept;
    for (const Triangle& face : triangles) {
        const int a = stand_in[face[0]], b = stand_in[face[1]], c = stand_in[face[2]];
        if (a != b && b != c && c != a) kept.push_back({a, b, c});
    }
    return kept;
}

Clustering::Clustering(const Mesh& mesh, double radius, double tolerance, const std::vector<bool>& alone)
    : tolerance_(tolerance), given_(mesh.triangles), neighbours_(mesh.neighbours()) {
    // A split makes about four clusters of one, so a smaller radius is better than splitting many.
    for (const double share : {1.0, 0.8, 0.64}) {
        gather(mesh.points, share * radius, alone);
        const auto clusters = std::ranges::count_if(radius_, [](double own) { return own > 0; });
        if (5 * count_of(too_wide(mesh.points, tolerance)) <= clusters) break;
    }
    split_down_to(mesh.points, tolerance);
}

void Clustering::gather(const std::vector<Point>& points, double radius, const std::vector<bool>& alone) {
    centre_ = sequence(count_of(points));
    radius_.assign(points.size(), 0);
    feet_.assign(points.size(), {});
    int first = -1;
    for (int vertex = 0; vertex < count_of(centre_); ++vertex) {
        const auto is_far = [&](int other) { return norm(points[other] - points[vertex]) > radius; };
        if (alone[vertex] || neighbours_[vertex].empty() || std::ranges::any_of(neighbours_[vertex], is_far)) continue;
        if (first < 0) radius_[first = vertex] = 2 * radius;
        centre_[vertex] = first;
    }
    split(std::span(&first, first < 0 ? 0 : 1), points);
}

void Clustering::set_triangles(std::vector<Triangle> triangles) {
    Mesh mesh{std::vector<Point>(centre_.size()), std::move(triangles)};
    neighbours_ = mesh.neighbours();
    given_ = std::move(mesh.triangles);
    std::ranges::fill(feet_, Foot{});
    draw_together();
}

void Clustering::draw_together() {
    copy_ = collapsed(given_, centre_);
    faces_at_ = elements_by_vertex(count_of(centre_), copy_);
}

void Clustering::split(std::span<const int> clusters, const std::vector<Point>& points) {
    constexpr double kUnclaimed = 1e30;
    const std::vector<int> parent = centre_;
    std::vector<double> halved(centre_.size(), -1), distance(centre_.size(), kUnclaimed);
    std::vector<int> front;
    const auto claim_round = [&](int seed) {
        centre_[seed] = seed;
        distance[seed] = radius_[seed] = 0;
        for (front = {seed}; !front.empty();) {
            const int reached = front.back();
            front.pop_back();
            for (const int other : neighbours_[reached]) {
                const double away = norm(points[other] - points[seed]);
                if (parent[other] != parent[seed] || away >= min(halved[parent[seed]], distance[other])) continue;
                centre_[other] = seed;
                distance[other] = away;
                radius_[seed] = halved[parent[seed]];
                front.push_back(other);
            }
        }
    };
    for (const int centre : clusters) {
        halved[centre] = radius_[centre] > 2 * tolerance_ ? radius_[centre] / 2 : 0;
        claim_round(centre);
    }
    for (int vertex = 0; vertex < count_of(centre_); ++vertex) {
        if (halved[parent[vertex]] >= 0 && distance[vertex] == kUnclaimed) claim_round(vertex);
        const auto is_split = [&](int corner) { return corner >= 0 && halved[corner] >= 0; };
        if (std::ranges::any_of(feet_[vertex].face, is_split)) feet_[vertex] = {};
    }
    draw_together();
}

bool Clustering::is_near(int vertex, const std::vector<Point>& points, double tolerance) {
    Foot& foot = feet_[vertex];
    if (foot.face[0] >= 0) {
        Point away{};
        for (int k = 0; k < 3; ++k) away += foot.shares[k] * (points[foot.face[k]] - points[vertex]);
        if (dot(away, away) <= tolerance * tolerance) return true;
    }
    const auto lies_on = [&](int face) {
        const auto [a, b, c] = copy_[face];
        const auto near = closest<double>(PairKind::kVertexFace, {points[vertex], points[a], points[b], points[c]});
        if (!(near.distance <= tolerance)) return false;
        foot.face = copy_[face];
        for (int k = 0; k < 3; ++k) foot.shares[k] = static_cast<float>(-near.weights[k + 1]);
        return true;
    };
    const auto lies_round = [&](int centre) { return std::ranges::any_of(faces_at_[centre], lies_on); };
    const auto lies_beside = [&](int face) { return std::ranges::any_of(copy_[face], lies_round); };
    return lies_round(centre_[vertex]) || std::ranges::any_of(faces_at_[centre_[vertex]], lies_beside);
}

std::vector<int> Clustering::too_wide(const std::vector<Point>& points, double tolerance) {
    std::vector<int> clusters = parallel_collect_each<int>(count_of(centre_), [&](int vertex, std::vector<int>& found) {
        if (centre_[vertex] != vertex) {
            if (!is_near(vertex, points, tolerance)) found.push_back(centre_[vertex]);
        } else if (faces_at_[vertex].empty()) {  // The tip of a spike whose foot is one cluster
            for (const int other : neighbours_[vertex]) {
                if (radius_[centre_[other]] > 0) found.push_back(centre_[other]);
            }
        }
    });
    sort_unique(clusters);
    return clusters;
}

void Clustering::split_down_to(const std::vector<Point>& points, double tolerance) {
    for (std::vector<int> clusters; !(clusters = too_wide(points, tolerance)).empty();) split(clusters, points);
}

bool Clustering::refine(const std::vector<Point>& points) {
    constexpr double kAim = 0.8;  // So that the next pose seldom needs more
    if (too_wide(points, tolerance_).empty()) return false;
    split_down_to(points, kAim * tolerance_);
    return true;
}

void Clustering::keep(Archive& archive) {
    archive.keep(centre_, radius_, feet_);
    if (!archive.is_reading()) return;
    Archive::require_below(count_of(centre_), centre_);
    for (const Foot& foot : feet_) {
        if (foot.face != Foot{}.face) Archive::require_below(count_of(centre_), foot.face);
    }
    draw_together();
}

}  // namespace supple
