#include "contact/dents.hpp"

#include <algorithm>

#include "contact/pairing.hpp"

namespace supple {
namespace {

template <class T>
std::vector<T> collect_each(int count, auto body) {
    constexpr int kPiece = 64;
    return parallel_collect<T>(divide_up(count, kPiece), [&](int piece, std::vector<T>& found) {
        for (int i = piece * kPiece; i < std::min(count, (piece + 1) * kPiece); ++i) body(i, found);
    });
}

double gap_between(int a, int b, const Surface& surface) {
    return surface.part_of(a).contact.radius() + surface.part_of(b).contact.radius();
}

/// Whether a face is dented, and has stopped healing.
bool has_set(const Triangle& face, const Surface& surface) {
    return std::ranges::any_of(face, [&](int vertex) { return surface.drive[vertex].has_set(); });
}

Point free_shares(const Triangle& corners, Point shares, const Surface& surface) {
    for (int k = 0; k < 3; ++k) shares[k] *= surface.held[corners[k]] == 0 ? 1 : 0;
    return shares;
}

/// The shares of the way from one point to another at which it passes close over the sides of two faces. Only there
/// can it be lower than at its ends.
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

}  // namespace

double Dents::lag_at(const Shell::Foot& foot) const {
    return dot(foot.shares, Point{lags_[foot.face[0]], lags_[foot.face[1]], lags_[foot.face[2]]});
}

void Dents::find_dents(const Surface& surface, const std::vector<Point>& animated, bool set_too) {
    lags_.assign(surface.size(), 0);
    std::vector<double> depths(surface.parts.size());
    for (int vertex = 0; vertex < surface.size(); ++vertex) {
        if (!surface.is_collider(vertex)) continue;
        const double lag = norm(surface.start[vertex] + widen(surface.move[vertex]) - animated[vertex]);
        if (lag < surface.part_of(vertex).contact.radius() / 2) continue;
        lags_[vertex] = lag;
        depths[surface.part[vertex]] = max(depths[surface.part[vertex]], lag);
    }
    for (auto& [part, body] : bodies_) body.active.reset();
    if (std::ranges::max(depths) == 0) return;
    std::map<int, std::vector<Triangle>> active;
    for (const Triangle& face : surface.triangles) {
        if (lags_[face[0]] + lags_[face[1]] + lags_[face[2]] > 0 && (set_too || !has_set(face, surface)))
            active[surface.part[face[0]]].push_back(face);
    }
    for (int part = 0; part < count_of(depths) && !active.empty(); ++part) {
        if (surface.parts[part].kind != PartKind::kCollider || surface.parts[part].median_edge == 0) continue;
        if (!bodies_.contains(part)) {
            std::vector<Triangle> faces = surface.triangles;
            std::erase_if(faces, [&](const Triangle& face) { return surface.part[face[0]] != part; });
            bodies_.emplace(part, Body{{animated, faces, surface.parts[part].contact.barrier}});
        }
        Body& body = bodies_.at(part);
        body.shell.move_to(animated);
        body.depth = depths[part];
        if (active.contains(part) && body.shell.encloses()) body.active.emplace(Mesh{animated, active[part]});
    }
}

std::vector<Dents::Probe> Dents::probe(const Body& body, const Surface& surface) {
    if (!body.active) return {};
    const FaceTree& active = *body.active;
    const auto gap_at = [&](int vertex) { return gap_between(vertex, active.mesh().triangles[0][0], surface); };
    std::vector<Probe> probes = collect_each<Probe>(surface.size(), [&](int vertex, std::vector<Probe>& found) {
        if (surface.is_collider(vertex) || surface.tangled[vertex] != 0) return;
        const Point place = surface.start[vertex] + widen(surface.move[vertex]);
        const double range = 2 * gap_at(vertex) + surface.part_of(vertex).median_edge / 2;
        const double distance = active.nearest(place, body.depth + range).distance;
        if (distance >= body.depth + range) return;
        const Shell::Foot foot = body.shell.foot(place, 1.001 * distance + 1e-9);
        if (foot.height < range) found.push_back({{vertex, vertex, vertex}, {1, 0, 0}, place, foot});
    });
    const auto add_lowest_points = [&](int i, std::vector<Probe>& found) {
        const int vertex = probes[i].corners[0];
        for (const int other : surface.neighbours[vertex]) {
            const auto theirs =
                std::ranges::lower_bound(probes, other, {}, [](const Probe& each) { return each.corners[0]; });
            if (other < vertex || theirs == probes.end() || theirs->corners[0] != other) continue;
            if (const auto lowest = lowest_between(probes[i], *theirs, body, gap_at(vertex))) found.push_back(*lowest);
        }
    };
    const std::vector<Probe> faces = probe_corners(probes, body, surface);
    std::ranges::copy(collect_each<Probe>(count_of(probes), add_lowest_points), std::back_inserter(probes));
    probes.insert(probes.end(), faces.begin(), faces.end());
    return probes;
}

std::vector<Dents::Probe> Dents::probe_corners(const std::vector<Probe>& vertices, const Body& body,
                                               const Surface& surface) {
    Mesh cloth{std::vector<Point>(surface.size()), {}};
    std::vector<bool> probed(surface.size());
    for (const Probe& each : vertices) {
        cloth.points[each.corners[0]] = each.place;
        probed[each.corners[0]] = true;
    }
    std::ranges::copy_if(surface.triangles, std::back_inserter(cloth.triangles),
                         [&](const Triangle& face) { return probed[face[0]] && probed[face[1]] && probed[face[2]]; });
    if (cloth.triangles.empty() || !body.active) return {};
    const FaceTree tree(std::move(cloth));
    const Mesh& dented = body.active->mesh();
    std::vector<int> corners;
    for (const Triangle& face : dented.triangles) corners.insert(corners.end(), face.begin(), face.end());
    sort_unique(corners);
    return collect_each<Probe>(count_of(corners), [&](int i, std::vector<Probe>& found) {
        const double within = 4 * gap_between(corners[i], vertices[0].corners[0], surface);
        const FaceTree::Nearest near = tree.nearest(dented.points[corners[i]], within);
        if (near.face < 0) return;
        Probe& each = found.emplace_back(Probe{tree.mesh().triangles[near.face], near.shares, {}, {}});
        for (int k = 0; k < 3; ++k) each.place += near.shares[k] * tree.mesh().points[each.corners[k]];
        each.foot = body.shell.foot(each.place, 1.001 * within);
    });
}

std::optional<Dents::Probe> Dents::lowest_between(const Probe& from, const Probe& to, const Body& body, double gap) {
    // An edge that is deep inside at both ends is brought out by them first.
    if (!body.active || from.foot.face == to.foot.face || max(from.foot.height, to.foot.height) < -gap)
        return std::nullopt;
    const double within = 2 * gap + norm(to.place - from.place) / 4;
    double height = min(min(from.foot.height, to.foot.height) - gap / 10, 2 * gap);
    std::optional<Probe> lowest;
    for (const double share :
         ridges_under(from.place, to.place, {from.foot.face, to.foot.face}, body.active->mesh().points, within)) {
        const Point place = from.place + share * (to.place - from.place);
        const Shell::Foot foot = body.shell.foot(place, 1.001 * within);
        if (foot.height >= height) continue;
        height = foot.height;
        lowest = {{from.corners[0], to.corners[0], to.corners[0]}, {1 - share, share, 0}, place, foot};
    }
    return lowest;
}

bool Dents::can_leave(const Probe& probe, const Body& body, const Surface& surface, double clearance) const {
    const auto& [corners, shares, place, foot] = probe;
    const double free_share = dot(free_shares(corners, shares, surface), Point{1, 1, 1});
    if (lag_at(foot) == 0 || foot.beyond || -foot.height > body.depth || free_share < 0.3 ||
        !keeps_apart(corners, foot.face, surface))
        return false;
    const Point spot = place + (clearance * gap_between(corners[0], foot.face[0], surface) - foot.height) * foot.normal;
    return std::ranges::none_of(bodies_, [&](const auto& entry) {
        // What holds the cloth without a dent is a room.
        const Body& other = entry.second;
        return other.shell.contains(spot) && (other.depth > 0 || !other.shell.contains(probe.place));
    });
}

std::optional<Dents::Push> Dents::push(const Probe& probe, const Body& body, const Surface& surface) const {
    const int vertex = probe.corners[0];
    const double gap = gap_between(vertex, probe.foot.face[0], surface), edge = surface.part_of(vertex).median_edge;
    const double height = gap + min(lag_at(probe.foot), edge / 10);
    // It takes more room to begin pushing than to go on, so that the rim of a pinch does not chatter.
    if (probe.foot.height > height + gap || has_set(probe.foot.face, surface) ||
        !can_leave(probe, body, surface, pushed_[vertex] ? 0.25 : 0.75))
        return std::nullopt;
    return Push{probe, min(height, probe.foot.height + max(4 * gap, edge))};
}

void Dents::add_springs(const Surface& surface, const std::vector<Point>& animated, double effective_seconds,
                        std::vector<Spring>& springs) {
    constexpr float kFirmness = 100;  // Resistances
    find_dents(surface, animated, false);
    pushed_.assign(surface.size(), false);
    for (const Push& each : pushes_) pushed_[each.probe.corners[0]] = true;
    std::erase_if(pushes_, [&](const Push& each) { return !has_set(each.probe.foot.face, surface); });
    for (const auto& entry : bodies_) {
        const std::vector<Probe> probes = probe(entry.second, surface);
        const auto add = [&](int i, std::vector<Push>& found) {
            if (const auto each = push(probes[i], entry.second, surface)) found.push_back(*each);
        };
        std::ranges::copy(collect_each<Push>(count_of(probes), add), std::back_inserter(pushes_));
    }
    for (const auto& [probe, height] : pushes_) {
        const auto [a, b, c] = probe.corners;
        Point goal = height * probe.foot.normal;
        for (int k = 0; k < 3; ++k)
            goal +=
                probe.foot.shares[k] * animated[probe.foot.face[k]] - probe.shares[k] * surface.start[probe.corners[k]];
        springs.push_back({{a, b, c, c},
                           narrow(probe.shares),
                           narrow(goal),
                           kFirmness * surface.resistance(a, effective_seconds),
                           narrow(probe.foot.normal)});
    }
}

bool Dents::prepare_lift(const Surface& surface, const std::vector<Point>& animated) {
    find_dents(surface, animated, true);
    return std::ranges::any_of(bodies_, [](const auto& entry) { return entry.second.active.has_value(); });
}

void Dents::lift(Surface& surface) const {
    constexpr double kClearance = 0.25, kDeepest = 3;  // Gaps
    for (const auto& [part, body] : bodies_) {
        const std::vector<Float4> before = surface.move;
        for (const Probe& each : probe(body, surface)) {
            const auto& [corners, all_shares, place, foot] = each;
            const double gap = gap_between(corners[0], foot.face[0], surface);
            if (foot.height > kClearance * gap ||
                -foot.height > max(kDeepest * gap, surface.part_of(corners[0]).median_edge / 2) ||
                !can_leave(each, body, surface, kClearance))
                continue;
            const Point shares = free_shares(corners, all_shares, surface);
            double lack = kClearance * gap - foot.height;
            for (int k = 0; k < 3; ++k)
                lack -= shares[k] * dot(foot.normal, widen(surface.move[corners[k]] - before[corners[k]]));
            const double impulse = max(lack, 0.0) / max(dot(shares, shares), 1.0 / 3);
            for (int k = 0; k < 3; ++k) surface.move[corners[k]] += narrow(impulse * shares[k] * foot.normal);
        }
    }
}

}  // namespace supple
