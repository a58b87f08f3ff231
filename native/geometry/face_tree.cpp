#include "geometry/face_tree.hpp"

#include <bit>
#include <numbers>
#include <utility>

#include "geometry/closest.hpp"
#include "geometry/ordering.hpp"

namespace supple {
namespace {

double distance_to(const Box& box, const Point& point) {
    Point outside{};
    for (int axis = 0; axis < 3; ++axis)
        outside[axis] = std::max({box.low[axis] - point[axis], point[axis] - box.high[axis], 0.0});
    return norm(outside);
}

}  // namespace

FaceTree::FaceTree(Mesh mesh) : mesh_(std::move(mesh)) {
    std::vector<Point> centres;
    centres.reserve(mesh_.triangles.size());
    for (const auto [a, b, c] : mesh_.triangles) centres.push_back(mesh_.points[a] + mesh_.points[b] + mesh_.points[c]);
    mesh_.triangles = in_order(mesh_.triangles, spatial_order(centres, std::vector<int>(centres.size()), 1 << 28));
    refit();
}

void FaceTree::move_to(std::vector<Point> points) {
    mesh_.points = std::move(points);
    refit();
}

void FaceTree::refit() {
    levels_.resize(std::bit_width(mesh_.triangles.size() - 1) + 1);
    levels_[0].resize(mesh_.triangles.size());
    parallel_each(0, count_of(mesh_.triangles), [&](int i) {
        const Triangle& face = mesh_.triangles[i];
        const std::array corners{mesh_.points[face[0]], mesh_.points[face[1]], mesh_.points[face[2]]};
        const Point facing = mesh_.area_vector(face);
        levels_[0][i] = {Box::around(corners), facing, (corners[0] + corners[1] + corners[2]) / 3.0, norm(facing)};
    });
    for (int level = 1; level < count_of(levels_); ++level) {
        const std::vector<Node>& below = levels_[level - 1];
        levels_[level].resize(divide_up(count_of(below), 2));
        parallel_each(0, count_of(levels_[level]), [&](int i) {
            Node& node = levels_[level][i] = below[2 * i];
            if (2 * i + 1 == count_of(below)) return;
            const Node& other = below[2 * i + 1];
            node.box = Box::around(std::array{node.box.low, node.box.high, other.box.low, other.box.high});
            node.facing += other.facing;
            node.area += other.area;
            node.centre += other.area / (node.area + kTiny<double>)*(other.centre - node.centre);
        });
    }
}

void FaceTree::search(int level, int node, const Point& point, Callback<bool(int)> accept, Nearest& best) const {
    if (level == 0) {
        const auto [a, b, c] = mesh_.triangles[node];
        const auto near = closest_vertex_face<double>({point, mesh_.points[a], mesh_.points[b], mesh_.points[c]});
        if (near.distance < best.distance && accept(node))
            best = {node, {-near.weights[1], -near.weights[2], -near.weights[3]}, near.distance};
        return;
    }
    const std::vector<Node>& below = levels_[level - 1];
    const auto distance = [&](int child) {
        return child < count_of(below) ? distance_to(below[child].box, point) : std::numeric_limits<double>::max();
    };
    const std::array distances{distance(2 * node), distance(2 * node + 1)};
    const int first = static_cast<int>(distances[1] < distances[0]);
    for (const int child : {first, 1 - first}) {
        if (distances[child] < best.distance) search(level - 1, 2 * node + child, point, accept, best);
    }
}

FaceTree::Nearest FaceTree::nearest(const Point& point, Callback<bool(int)> accept) const {
    Nearest best;
    search(count_of(levels_) - 1, 0, point, accept, best);
    return best;
}

FaceTree::Nearest FaceTree::nearest(const Point& point, double within) const {
    Nearest best{.distance = within};
    search(
        count_of(levels_) - 1, 0, point, [](int) { return true; }, best);
    return best;
}

void FaceTree::descend(int level, int node, auto meets, Callback<void(int)> found) const {
    if (node >= count_of(levels_[level]) || !meets(levels_[level][node].box)) return;
    if (level == 0) return found(node);
    for (const int child : {2 * node, 2 * node + 1}) descend(level - 1, child, meets, found);
}

void FaceTree::visit(const Box& box, Callback<void(int)> found) const {
    const auto meets = [&](const Box& own) {
        for (int axis = 0; axis < 3; ++axis) {
            if (own.low[axis] > box.high[axis] || own.high[axis] < box.low[axis]) return false;
        }
        return true;
    };
    descend(count_of(levels_) - 1, 0, meets, found);
}

std::vector<double> FaceTree::crossings(const Point& from, const Point& to) const {
    return crossings(from, to, [](int) { return true; });
}

std::vector<double> FaceTree::crossings(const Point& from, const Point& to, Callback<bool(int)> accept) const {
    const Point way = to - from, middle = 0.5 * (from + to);
    const auto meets = [&](const Box& box) {  // No axis, and none across an axis and the segment, separates the two.
        const Point apart = 2.0 * (middle - box.centre()), size = 1.000001 * box.size();
        for (int k = 0; k < 3; ++k) {
            const int i = (k + 1) % 3, j = (k + 2) % 3;
            if (abs(apart[k]) > size[k] + abs(way[k]) ||
                abs(apart[i] * way[j] - apart[j] * way[i]) > size[i] * abs(way[j]) + size[j] * abs(way[i]))
                return false;
        }
        return true;
    };
    std::vector<double> shares;
    descend(count_of(levels_) - 1, 0, meets, [&](int face) {
        const auto [a, b, c] = mesh_.triangles[face];
        const auto at = piercing(from, to, mesh_.points[a], mesh_.points[b], mesh_.points[c]);
        if (at && accept(face)) shares.push_back(norm(*at - from) / norm(way));
    });
    std::ranges::sort(shares);
    return shares;
}

double FaceTree::solid_angle(int level, int node, const Point& point) const {
    if (node >= count_of(levels_[level])) return 0;
    const Node& own = levels_[level][node];
    if (const double distance = norm(own.centre - point); distance > norm(own.box.size()))
        return dot(own.facing, own.centre - point) / (distance * distance * distance);
    if (level > 0) return solid_angle(level - 1, 2 * node, point) + solid_angle(level - 1, 2 * node + 1, point);
    // Van Oosterom and Strackee 1983.
    const auto toward = [&](int k) { return unit(mesh_.points[mesh_.triangles[node][k]] - point); };
    const Point a = toward(0), b = toward(1), c = toward(2);
    return 2 * atan2(dot(a, cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
}

double FaceTree::winding_number(const Point& point) const {
    if (distance_to(levels_.back()[0].box, point) > 0) return 0;
    return solid_angle(count_of(levels_) - 1, 0, point) / (4 * std::numbers::pi);
}

void FaceTree::keep(Archive& archive) {
    archive.keep_list(mesh_.points);
    archive.keep_list(mesh_.triangles);
    Archive::require(!mesh_.triangles.empty());
    Archive::require_below(count_of(mesh_.points), mesh_.triangles);
    if (archive.is_reading()) refit();
}

}  // namespace supple
