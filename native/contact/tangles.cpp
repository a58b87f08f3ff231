#include "contact/tangles.hpp"

#include <algorithm>
#include <utility>

#include "math/parallel.hpp"

namespace supple {

std::vector<Tangles::Conflict> Tangles::find_conflicts() {
    constexpr double kTouching = 0.02;  // Of the resting gap
    const std::vector<std::uint8_t> exempted =
        std::exchange(surface_.tangled, std::vector<std::uint8_t>(surface_.size()));
    candidates_.reset(surface_);
    candidates_.update(surface_);
    std::vector<Conflict> conflicts = parallel_collect<Conflict>(candidates_.list_count(), [&](int list,
                                                                                               std::vector<Conflict>&
                                                                                                   found) {
        if (!candidates_.update_list(list, surface_)) return;
        const PairKind kind = candidates_.kind(list);
        for (const Candidate& pair : candidates_[list]) {
            const double distance = closest(kind, surface_.corners(pair.vertices, surface_.safe)).distance;
            // A pair at the floor of collision detection is only in conflict if it was so before.
            const bool was_exempt =
                !any_ || std::ranges::any_of(pair.vertices, [&](int vertex) { return exempted[vertex] != 0; });
            if (!was_exempt || distance > max(kTouching * pair.thickness, 2 * surface_.least_gap)) continue;
            const int* middle = pair.vertices.data() + first_count(kind);
            found.push_back({std::vector(pair.vertices.data(), middle), std::vector(middle, pair.vertices.data() + 4)});
        }
    });
    for (const auto [a, b, c, d, e] : candidates_.crossings(surface_))
        conflicts.push_back({std::vector{a, b}, std::vector{c, d, e}});
    surface_.tangled = exempted;
    candidates_.reset(surface_);
    return conflicts;
}

std::vector<int> Tangles::vertices_in_conflict(int part) {
    std::vector<int> vertices;
    for (const Conflict& conflict : find_conflicts()) {
        for (int side = 0; side < 2; ++side) {
            const int other = conflict[1 - side][0];
            if (surface_.part[conflict[side][0]] != part || surface_.part[other] == part || surface_.is_collider(other))
                continue;
            vertices.insert(vertices.end(), conflict[side].begin(), conflict[side].end());
        }
    }
    sort_unique(vertices);
    return vertices;
}

bool Tangles::grow(std::vector<std::uint8_t>& flags, auto allowed) const {
    const std::vector<std::uint8_t> before = flags;
    for (const Triangle& triangle : surface_.triangles) {
        const auto seen = static_cast<std::uint8_t>(before[triangle[0]] | before[triangle[1]] | before[triangle[2]]);
        for (const int vertex : triangle) flags[vertex] |= allowed(vertex) ? seen : 0;
    }
    return flags != before;
}

int Tangles::retreat(int index, const std::vector<Point>& directions) {
    constexpr int kRounds = 40;
    const SurfacePart& part = surface_.parts[index];
    const std::vector<Point> before = surface_.start;
    std::vector<double> depth(before.size());
    std::vector<int> vertices = vertices_in_conflict(index);
    for (int round = 0; round < kRounds && !vertices.empty(); ++round) {
        for (const int vertex : vertices) {
            depth[vertex] += std::clamp(depth[vertex] / 3, part.contact.radius(),
                                        max(part.contact.radius(), std::sqrt(surface_.area[vertex]) / 4));
            surface_.start[vertex] = before[vertex] + depth[vertex] * directions[vertex];
        }
        vertices = vertices_in_conflict(index);
    }
    if (vertices.empty()) return 0;

    std::vector<std::uint8_t> failed(before.size());
    for (const int vertex : vertices) failed[vertex] = 1;
    while (grow(failed, [&](int vertex) { return depth[vertex] > 0; })) {
    }
    for (int vertex = part.first_vertex; vertex < part.end_vertex; ++vertex) {
        if (failed[vertex] != 0) surface_.start[vertex] = before[vertex];
    }
    return count_of(vertices_in_conflict(index));
}

/// Normals may point either way, so both ways are tried, and the smaller dent wins. Where a sheet lies exactly in a
/// floor the two are equal, and gravity decides.
bool Tangles::make_room(const Point& gravity) {
    std::vector<int> parts;
    for (const Conflict& conflict : find_conflicts()) {
        const int a = surface_.part[conflict[0][0]], b = surface_.part[conflict[1][0]];
        const int firmer = surface_.parts[a].kind > surface_.parts[b].kind ? a : b;
        if (a != b && surface_.parts[firmer].kind != PartKind::kCloth) parts.push_back(firmer);
    }
    sort_unique(parts);

    bool dented = false;
    const Point down = unit(gravity + Point{0, 0, -1e-9});
    for (const int part : parts) {
        const std::vector<Point> before = surface_.start;
        std::vector<Point> directions = Mesh{before, surface_.triangles}.vertex_normals(), best = before;
        std::pair<int, double> least{count_of(vertices_in_conflict(part)), 0};
        for (int way = 0; way < 2 && least != std::pair(0, 0.0); ++way) {
            for (Point& direction : directions) direction = -direction;
            std::pair<int, double> cost{retreat(part, directions), 0};
            for (int vertex = 0; vertex < surface_.size(); ++vertex) {
                const Point dent = surface_.start[vertex] - before[vertex];
                cost.second += norm(dent) - 0.5 * dot(dent, down);
            }
            if (cost < least) best = surface_.start;
            least = std::min(least, cost);
            surface_.start = before;
        }
        surface_.start = std::move(best);
        dented |= least.second > 0;
    }
    return dented;
}

bool Tangles::exempt() {
    constexpr int kRings = 2;
    std::vector<std::uint8_t> flags(surface_.size());
    std::vector<bool> colliders(surface_.parts.size());
    const std::vector<Conflict> conflicts = find_conflicts();
    for (const auto& [first, second] : conflicts) {
        const bool with_collider = surface_.is_collider(first[0]) || surface_.is_collider(second[0]);
        for (const std::vector<int>* side : {&first, &second}) {
            if (surface_.is_collider(side->front())) colliders[surface_.part[side->front()]] = true;
            for (const int vertex : *side) flags[vertex] |= with_collider ? kTangledWithCollider : kTangledWithBody;
        }
    }
    for (int ring = 0; ring < kRings; ++ring) grow(flags, [](int) { return true; });
    for (int vertex = 0; vertex < surface_.size(); ++vertex) {  // A collider's rings may be far finer than the cloth's.
        if (colliders[surface_.part[vertex]]) flags[vertex] = kTangledWithCollider;
    }
    any_ = !conflicts.empty();
    return std::exchange(surface_.tangled, flags) != flags;
}

}  // namespace supple
