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

bool Dents::has_set(const Triangle& face, const Surface& surface) const {
    return std::ranges::any_of(face, [&](int vertex) { return surface.drive[vertex].has_set(); });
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
        if (foot.height < range) found.push_back({{vertex, vertex}, 0, place, foot});
    });
    const auto add_lowest_points = [&](int i, std::vector<Probe>& found) {
        const int vertex = probes[i].ends[0];
        for (const int other : surface.neighbours[vertex]) {
            const auto theirs =
                std::ranges::lower_bound(probes, other, {}, [](const Probe& each) { return each.ends[0]; });
            if (other < vertex || theirs == probes.end() || theirs->ends[0] != other) continue;
            if (const auto lowest = lowest_between(probes[i], *theirs, body, gap_at(vertex))) found.push_back(*lowest);
        }
    };
    std::ranges::copy(collect_each<Probe>(count_of(probes), add_lowest_points), std::back_inserter(probes));
    return probes;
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
        lowest = {{from.ends[0], to.ends[0]}, share, place, foot};
    }
    return lowest;
}

bool Dents::can_leave(const Probe& probe, const Body& body, const Surface& surface, double clearance) const {
    const auto& [ends, share, place, foot] = probe;
    const double free_share = (surface.held[ends[0]] == 0 ? 1 - share : 0) + (surface.held[ends[1]] == 0 ? share : 0);
    if (lag_at(foot) == 0 || foot.beyond || -foot.height > body.depth || free_share < 0.3 ||
        !keeps_apart(ends, foot.face, surface))
        return false;
    const Point spot = place + (clearance * gap_between(ends[0], foot.face[0], surface) - foot.height) * foot.normal;
    return std::ranges::none_of(bodies_, [&](const auto& entry) {
        // What holds the cloth without a dent is a room.
        const Body& other = entry.second;
        return other.shell.contains(spot) && (other.depth > 0 || !other.shell.contains(probe.place));
    });
}

std::optional<Dents::Push> Dents::push(const Probe& probe, const Body& body, const Surface& surface) const {
    const int vertex = probe.ends[0];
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
    for (const Push& each : pushes_) pushed_[each.probe.ends[0]] = true;
    std::erase_if(pushes_, [&](const Push& each) { return !has_set(each.probe.foot.face, surface); });
    for (const auto& entry : bodies_) {
        const std::vector<Probe> probes = probe(entry.second, surface);
        const auto add = [&](int i, std::vector<Push>& found) {
            if (const auto each = push(probes[i], entry.second, surface)) found.push_back(*each);
        };
        std::ranges::copy(collect_each<Push>(count_of(probes), add), std::back_inserter(pushes_));
    }
    for (const auto& [probe, height] : pushes_) {
        const auto [a, b] = probe.ends;
        Point goal =
            height * probe.foot.normal - surface.start[a] - probe.share * (surface.start[b] - surface.start[a]);
        for (int k = 0; k < 3; ++k) goal += probe.foot.shares[k] * animated[probe.foot.face[k]];
        const auto share = static_cast<float>(probe.share);
        springs.push_back({{a, b, b, b},
                           Float4{1 - share, share, 0, 0},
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
            const auto& [ends, share, place, foot] = each;
            const double gap = gap_between(ends[0], foot.face[0], surface);
            if (foot.height > kClearance * gap || -foot.height > kDeepest * gap ||
                !can_leave(each, body, surface, kClearance))
                continue;
            const std::array shares{surface.held[ends[0]] == 0 ? 1 - share : 0, surface.held[ends[1]] == 0 ? share : 0};
            double lack = kClearance * gap - foot.height;
            for (int k = 0; k < 2; ++k)
                lack -= shares[k] * dot(foot.normal, widen(surface.move[ends[k]] - before[ends[k]]));
            const double impulse = max(lack, 0.0) / max(shares[0] * shares[0] + shares[1] * shares[1], 0.5);
            for (int k = 0; k < 2; ++k) surface.move[ends[k]] += narrow(impulse * shares[k] * foot.normal);
        }
    }
}

}  // namespace supple
