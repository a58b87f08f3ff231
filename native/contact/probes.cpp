#include "contact/probes.hpp"

#include <algorithm>
#include <optional>

#include "geometry/closest.hpp"

namespace supple {
namespace {

/// The shares of the way from one point to another at which it passes close over the sides of two faces.
std::vector<double> ridges_under(const Point& from, const Point& to, const std::array<Triangle, 2>& faces,
                                 const std::vector<Point>& points, double within) {
    std::vector<double> shares;
    for (const Triangle& face : faces) {
        for (int k = 0; k < 3; ++k) {
            const auto [a, b] = side_of(face, k);
            const Closest<double> near = closest_edge_edge<double>({from, to, points[a], points[b]});
            const auto is_known = [&](double share) { return abs(share - near.weights[1]) < 0.02; };
            if (near.distance < within && !is_known(0) && !is_known(1) && std::ranges::none_of(shares, is_known))
                shares.push_back(near.weights[1]);
        }
    }
    return shares;
}

/// The share of the way at which the tangent planes under two probes are equally far below, if that is low. It finds a
/// ridge that lies several faces from both.
std::optional<double> crest_between(const Probe& from, const Probe& to, double low) {
    const Point way = to.place - from.place;
    const double fall = -dot(from.foot.normal, way), rise = dot(to.foot.normal, way);
    if (fall <= 0 || rise <= 0) return std::nullopt;
    const double share = (from.foot.height - to.foot.height + rise) / (fall + rise);
    return share > 0 && share < 1 && from.foot.height - share * fall < low ? std::optional(share) : std::nullopt;
}

struct Prober {
    const Surface& surface;
    const Shell& body;
    const FaceTree& faces;
    double depth;

    [[nodiscard]] bool is_free_cloth(int vertex) const {
        return !surface.is_collider(vertex) && surface.tangled[vertex] == 0;
    }
    [[nodiscard]] Point place_of(int vertex) const { return surface.start[vertex] + widen(surface.move[vertex]); }
    [[nodiscard]] double gap_at(int vertex) const { return surface.gap_between(vertex, faces.mesh().triangles[0][0]); }
    [[nodiscard]] Probe at_vertex(int vertex, double within) const {
        return {{vertex, vertex, vertex}, {1, 0, 0}, place_of(vertex), body.foot(place_of(vertex), within)};
    }

    [[nodiscard]] std::vector<Probe> vertices() const {
        return parallel_collect_each<Probe>(surface.size(), [&](int vertex, std::vector<Probe>& found) {
            if (!is_free_cloth(vertex)) return;
            const double range = 2 * gap_at(vertex) + 0.7 * surface.part_of(vertex).median_edge;
            const double distance = faces.nearest(place_of(vertex), depth + range).distance;
            if (distance >= depth + range) return;
            const Probe probe = at_vertex(vertex, 1.001 * distance + 1e-9);
            if (probe.foot.height < range) found.push_back(probe);
        });
    }

    [[nodiscard]] std::optional<Probe> lowest_between(const Probe& from, const Probe& to) const {
        const double gap = gap_at(from.corners[0]);
        // An edge that is deep inside at both ends is brought out by them first.
        if (from.foot.face == to.foot.face || max(from.foot.height, to.foot.height) < -gap) return std::nullopt;
        const double within = 2 * gap + norm(to.place - from.place) / 4;
        double height = min(min(from.foot.height, to.foot.height) - gap / 10, 2 * gap);
        std::vector<double> shares =
            ridges_under(from.place, to.place, {from.foot.face, to.foot.face}, faces.mesh().points, within);
        if (const auto crest = crest_between(from, to, height)) shares.push_back(*crest);
        const std::vector<double> cuts = faces.crossings(from.place, to.place);
        for (int i = 1; i < count_of(cuts); ++i) shares.push_back((cuts[i - 1] + cuts[i]) / 2);
        std::optional<Probe> lowest;
        for (const double share : shares) {
            const Point place = from.place + share * (to.place - from.place);
            const Shell::Foot foot = body.foot(place, 1.001 * within);
            if (foot.height >= height) continue;
            height = foot.height;
            lowest = {{from.corners[0], to.corners[0], to.corners[0]}, {1 - share, share, 0}, place, foot};
        }
        return lowest;
    }

    /// `index` gives each vertex's place among `probes`, or -1.
    [[nodiscard]] std::vector<Probe> edges(const std::vector<Probe>& probes, const std::vector<int>& index) const {
        return parallel_collect_each<Probe>(count_of(probes), [&](int i, std::vector<Probe>& found) {
            const Probe& from = probes[i];
            for (const int other : surface.neighbours[from.corners[0]]) {
                const Point way = place_of(other) - from.place;
                const bool dips = from.foot.height + dot(from.foot.normal, way) < gap_at(other);
                std::optional<Probe> lowest;
                if (index[other] > i) {
                    lowest = lowest_between(from, probes[index[other]]);
                } else if (index[other] < 0 && dips && is_free_cloth(other)) {
                    lowest = lowest_between(from, at_vertex(other, abs(from.foot.height) + 1.001 * norm(way)));
                }
                if (lowest) found.push_back(*lowest);
            }
        });
    }

    /// Where a sharp tip comes through a face, the nearest way out is sideways, but only the way over the tip helps.
    void measure_from_tip(Probe& probe, int tip, const Point& facing) const {
        if (std::ranges::find(probe.foot.face, tip) == probe.foot.face.end()) return;
        const Point& point = faces.mesh().points[tip];
        Shell::Foot foot = body.foot(point, 1e-6);
        foot.height = dot(probe.place - point, foot.normal);
        if (foot.height < probe.foot.height && abs(dot(facing, foot.normal)) > 0.5) probe.foot = foot;
    }

    /// Each face of a part at a probed vertex, where it lies over one of `tips`, the corners of the body's faces.
    [[nodiscard]] std::vector<Probe> corners(const std::vector<int>& index, int part,
                                             const std::vector<int>& tips) const {
        Mesh cloth{std::vector<Point>(surface.size()), {}};
        for (const Triangle& face : surface.triangles) {
            if (surface.part[face[0]] != part ||
                std::ranges::none_of(face, [&](int vertex) { return index[vertex] >= 0; }) ||
                !std::ranges::all_of(face, [&](int vertex) { return is_free_cloth(vertex); }))
                continue;
            cloth.triangles.push_back(face);
            for (const int vertex : face) cloth.points[vertex] = place_of(vertex);
        }
        if (cloth.triangles.empty()) return {};
        const int sample = cloth.triangles[0][0];
        const double within = max(4 * gap_at(sample), surface.part_of(sample).median_edge / 3);
        const FaceTree tree(std::move(cloth));
        return parallel_collect_each<Probe>(count_of(tips), [&](int i, std::vector<Probe>& found) {
            const FaceTree::Nearest near = tree.nearest(faces.mesh().points[tips[i]], within);
            if (near.face < 0) return;
            Probe& each = found.emplace_back(Probe{tree.mesh().triangles[near.face], near.shares, {}, {}});
            for (int k = 0; k < 3; ++k) each.place += near.shares[k] * tree.mesh().points[each.corners[k]];
            each.foot = body.foot(each.place, 1.001 * within);
            if (each.foot.height < gap_at(sample) / 2)
                measure_from_tip(each, tips[i], unit(tree.mesh().area_vector(each.corners)));
        });
    }
};

}  // namespace

std::vector<Probe> probe_cloth(const Surface& surface, const Shell& body, const FaceTree& faces, double depth) {
    const Prober prober{surface, body, faces, depth};
    std::vector<Probe> probes = prober.vertices();
    std::vector<int> index(surface.size(), -1);
    for (int i = 0; i < count_of(probes); ++i) index[probes[i].corners[0]] = i;
    std::ranges::copy(prober.edges(probes, index), std::back_inserter(probes));
    const std::vector<int> tips = used_vertices(faces.mesh().triangles);
    for (int part = 0; part < count_of(surface.parts); ++part) {  // An outer layer must not hide an inner one.
        if (surface.parts[part].kind != PartKind::kCollider)
            std::ranges::copy(prober.corners(index, part, tips), std::back_inserter(probes));
    }
    return probes;
}

}  // namespace supple
