#include "geometry/shell.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "geometry/ordering.hpp"

namespace supple {
namespace {

/// The area vectors of a closed surface cancel. Those of a hemisphere add up to half its area.
bool goes_round(const Mesh& mesh, std::span<const int> faces) {
    Point facing{};
    double area = 0;
    for (const int face : faces) {
        facing += mesh.area_vector(mesh.triangles[face]);
        area += norm(mesh.area_vector(mesh.triangles[face]));
    }
    return norm(facing) < 0.45 * area;
}

double enclosed_volume(const Mesh& mesh, std::span<const int> faces) {
    Point centre{};
    for (const int face : faces) centre += mesh.points[mesh.triangles[face][0]] / static_cast<double>(faces.size());
    double volume = 0;
    for (const int face : faces)
        volume += dot(mesh.area_vector(mesh.triangles[face]), mesh.points[mesh.triangles[face][0]] - centre) / 3;
    return volume;
}

}  // namespace

Mesh oriented(Mesh mesh) {
    const std::vector<Triangle> given = mesh.triangles;
    const std::vector<int> opposite = Edges(given).opposite_sides();
    const auto flip = [&](int face) { std::swap(mesh.triangles[face][1], mesh.triangles[face][2]); };
    std::vector<int> signs(given.size());
    for (int seed = 0; seed < count_of(given); ++seed) {
        if (signs[seed] != 0) continue;
        signs[seed] = 1;
        std::vector<int> patch{seed};
        int majority = 0;
        for (int next = 0; next < count_of(patch); ++next) {
            const int face = patch[next];
            majority += signs[face];
            if (signs[face] < 0) flip(face);
            for (int k = 0; k < 3; ++k) {
                const int side = opposite[3 * face + k];
                if (side < 0 || signs[side / 3] != 0) continue;
                const bool agree = side_of(given[face], k) != side_of(given[side / 3], side % 3);
                signs[side / 3] = agree ? signs[face] : -signs[face];
                patch.push_back(side / 3);
            }
        }
        if (goes_round(mesh, patch) ? enclosed_volume(mesh, patch) < 0 : majority < 0)
            std::ranges::for_each(patch, flip);
    }
    return mesh;
}

namespace {

Mesh own_mesh(const std::vector<Point>& points, std::vector<Triangle> triangles, const std::vector<int>& source,
              bool as_given) {
    renumber(triangles, inverse_order(source, count_of(points)));
    Mesh mesh{in_order(points, source), std::move(triangles)};
    return as_given ? mesh : oriented(std::move(mesh));
}

}  // namespace

Shell::Shell(const std::vector<Point>& points, std::vector<Triangle> triangles, bool as_given)
    : source_(used_vertices(triangles)),
      tree_(own_mesh(points, std::move(triangles), source_, as_given)),
      encloses_(goes_round(tree_.mesh(), sequence(count_of(tree_.mesh().triangles)))) {
    index_faces();
}

void Shell::keep(Archive& archive, int point_count) {
    archive.keep_list(source_);
    tree_.keep(archive);
    archive.keep(encloses_);
    Archive::require_below(point_count, source_);
    Archive::require(source_.size() == tree_.mesh().points.size());
    if (archive.is_reading()) index_faces();
}

void Shell::index_faces() {
    faces_at_ = elements_by_vertex(count_of(source_), tree_.mesh().triangles);
    on_border_.assign(source_.size(), false);
    exposure_.assign(tree_.mesh().triangles.size(), Exposure::kUnknown);
    const Edges edges(tree_.mesh().triangles);
    for (int edge = 0; edge < count_of(edges.ends); ++edge) {
        if (edges.sides[edge].size() == 1) on_border_[edges.ends[edge][0]] = on_border_[edges.ends[edge][1]] = true;
    }
}

void Shell::move_to(const std::vector<Point>& points) {
    std::vector<Point> own = in_order(points, source_);
    if (std::ranges::equal(own, tree_.mesh().points, [](const Point& a, const Point& b) { return norm(a - b) < 1e-9; }))
        return;
    tree_.move_to(std::move(own));
    std::ranges::fill(exposure_, Exposure::kUnknown);
}

bool Shell::is_exposed(int face) {
    const std::atomic_ref exposure(exposure_[face]);  // Threads that race come to the same answer.
    if (exposure == Exposure::kUnknown) {
        const Mesh& mesh = tree_.mesh();
        const auto [a, b, c] = mesh.triangles[face];
        const Point facing = mesh.area_vector({a, b, c});
        const Point outside =
            (mesh.points[a] + mesh.points[b] + mesh.points[c]) / 3.0 + 1e-3 * sqrt(norm(facing)) * unit(facing);
        exposure = contains(outside) ? Exposure::kBuried : Exposure::kExposed;
    }
    return exposure == Exposure::kExposed;
}

Shell::Foot Shell::foot(const Point& point, double within) const {
    const FaceTree::Nearest near = tree_.nearest(point, within);
    return foot_on(near.face >= 0 ? near : tree_.nearest(point), point);
}

Shell::Foot Shell::exposed_foot(const Point& point, const Point& facing) {
    constexpr double kDetour = 3;
    const Mesh& mesh = tree_.mesh();
    const auto allowed = [&](int face) { return is_exposed(face); };
    const auto agrees = [&](int face) { return dot(mesh.area_vector(mesh.triangles[face]), facing) >= 0; };
    FaceTree::Nearest near = tree_.nearest(point, allowed);
    if (near.face < 0) near = tree_.nearest(point);
    if (!agrees(near.face)) {
        const auto other = tree_.nearest(point, [&](int face) { return agrees(face) && allowed(face); });
        if (other.distance < kDetour * near.distance) near = other;
    }
    return foot_on(near, point);
}

double Shell::distance_out(const Point& point, const Point& direction, double most) {
    const std::vector<double> shares =
        tree_.crossings(point, point + most * direction, [&](int face) { return is_exposed(face); });
    return shares.empty() ? most : most * shares[0];
}

/// Weighted by angle, so that the way quads are split does not matter.
Point Shell::normal_at(int vertex) const {
    const Mesh& mesh = tree_.mesh();
    Point total{};
    for (const int face : faces_at_[vertex]) {
        const Triangle& triangle = mesh.triangles[face];
        const auto [b, c] = side_of(triangle, static_cast<int>(std::ranges::find(triangle, vertex) - triangle.begin()));
        const Point u = mesh.points[b] - mesh.points[vertex], v = mesh.points[c] - mesh.points[vertex];
        total += atan2(norm(cross(u, v)), dot(u, v)) * unit(cross(u, v));
    }
    return unit(total);
}

Shell::Foot Shell::foot_on(const FaceTree::Nearest& near, const Point& point) const {
    const Mesh& mesh = tree_.mesh();
    Foot foot{mesh.triangles[near.face], near.shares, {}, 0, true};
    Point away = point;
    for (int k = 0; k < 3; ++k) {
        const int vertex = foot.face[k];
        away -= near.shares[k] * mesh.points[vertex];
        foot.normal += near.shares[k] * normal_at(vertex);
        foot.beyond &= near.shares[k] < 1e-9 || on_border_[vertex];
        foot.face[k] = source_[vertex];
    }
    // Over the inside of a face its own normal is exact. On a coarse box the smooth one leans far from it.
    const Point flat = unit(mesh.area_vector(mesh.triangles[near.face]));
    const bool over_face = abs(dot(flat, away)) >= 0.999 * near.distance;
    foot.normal = over_face && dot(flat, unit(foot.normal)) < 0.9 ? flat : unit(foot.normal);
    foot.height = std::copysign(near.distance, dot(over_face ? flat : foot.normal, away));
    foot.beyond &= !over_face;
    return foot;
}

}  // namespace supple
