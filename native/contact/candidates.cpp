#include "contact/candidates.hpp"

#include <algorithm>
#include <atomic>

#include "contact/pairing.hpp"
#include "math/parallel.hpp"

namespace supple {

Candidates::Candidates(const Surface& surface) : simulated_(surface, false), colliders_(surface, true) {
    const auto add_lists = [&](PairKind kind, const SweepTree& own, const SweepTree& other,
                               const Primitives& with_faces) {
        for (int branch = 0; branch < own.branch_count() && other.branch_count() > 0; ++branch) {
            const bool has_collider = surface.is_collider(other.vertex(0, 0));
            lists_.push_back({kind, has_collider, &own, &other, &with_faces.owned_features, branch, {}});
        }
    };
    add_lists(PairKind::kVertexFace, simulated_.faces, simulated_.vertices, simulated_);
    add_lists(PairKind::kVertexFace, simulated_.faces, colliders_.vertices, simulated_);
    add_lists(PairKind::kVertexFace, simulated_.vertices, colliders_.faces, colliders_);
    add_lists(PairKind::kEdgeEdge, simulated_.edges, simulated_.edges, simulated_);
    add_lists(PairKind::kEdgeEdge, simulated_.edges, colliders_.edges, colliders_);
    // A thread then meets the same part of the mesh here as in the other loops.
    std::ranges::stable_sort(lists_, {},
                             [](const List& list) { return (list.branch + 0.5) / list.own->branch_count(); });

    constexpr double kMargin = 0.06;  // Of an edge
    for (const SurfacePart& part : surface.parts) {
        margins_.push_back(part.kind == PartKind::kCollider
                               ? 0
                               : static_cast<float>(kMargin * min(part.median_edge, 16 * part.contact.radius())));
    }
    for (Paths* paths : {&paths_, &searched_}) {
        paths->from.resize(surface.size());
        paths->to.resize(surface.size());
        paths->changed.resize(surface.size());
    }
    reset(surface);
}

void Candidates::rebuild_colliders(const Surface& surface) {
    colliders_ = Primitives(surface, true);
    reset(surface);
}

void Candidates::reset(const Surface& surface) {
    fresh_ = true;
    origin_ = surface.start[simulated_.vertices.vertex(0, 0)];
}

void Candidates::update(const Surface& surface) {
    std::atomic<bool> simulated_changed = false, colliders_changed = false;
    const auto least_radius = static_cast<float>(4 * surface.least_gap);
    parallel_each(0, surface.size(), [&](int v) {
        const Float4 start = narrow(surface.start[v] - origin_);
        Float4 from = start + surface.safe[v], to = start + surface.move[v];
        const float rounding = 1e-6F * std::sqrt(std::max(dot(from, from), dot(to, to))),
                    margin = margins_[surface.part[v]];
        const auto left = [&](const Paths& paths, float distance) {
            const Float4 a = from - paths.from[v], b = to - paths.to[v];
            return fresh_ || !(std::max(dot(a, a), dot(b, b)) <= distance * distance);
        };
        paths_.changed[v] = static_cast<std::uint8_t>(left(paths_, 0));
        searched_.changed[v] = static_cast<std::uint8_t>(left(searched_, margin));
        from[3] = to[3] = rounding;
        paths_.from[v] = from;
        paths_.to[v] = to;
        if (searched_.changed[v] == 0) return;

        const float radius = std::max(static_cast<float>(surface.part_of(v).contact.radius()), least_radius);
        from[3] += kComfort * radius + margin;
        to[3] += kContactRange * radius + margin;
        searched_.from[v] = from;
        searched_.to[v] = to;
        std::atomic<bool>& flag = surface.is_collider(v) ? colliders_changed : simulated_changed;
        if (!flag.load(std::memory_order_relaxed)) flag = true;
    });
    fresh_ = false;
    any_changed_ = simulated_changed || colliders_changed;
    if (!any_changed_) return;
    simulated_.refit(searched_);
    colliders_.refit(searched_);
}

template <PairKind kKind>
[[gnu::flatten]] void Candidates::add_near(List& list, std::span<const std::array<int, 2>> pairs,
                                           const Surface& surface) const {
    const int swapped = static_cast<int>(list.own->corner_count() == 3);
    const SweepTree &first = swapped != 0 ? *list.other : *list.own, &second = swapped != 0 ? *list.own : *list.other;
    for (int done = 0; done < count_of(pairs); done += kLanes) {
        const int count = std::min(kLanes, count_of(pairs) - done);
        std::array<Indices, 4> vertices;
        for (int lane = 0; lane < kLanes; ++lane) {
            const auto& pair = pairs[done + std::min(lane, count - 1)];
#pragma GCC unroll 4
            for (int k = 0; k < 4; ++k) {
                vertices[k][lane] = k < first_count(kKind) ? first.vertex(pair[swapped], k)
                                                           : second.vertex(pair[1 - swapped], k - first_count(kKind));
            }
        }
        const PairBatch from(kKind, searched_.from, vertices), to(kKind, searched_.to, vertices);
        const Closest<Pack> near = closest(kKind, to.corners);
        const Pack room = separation(kKind, to.corners, near.normal),
                   first_room = separation(kKind, from.corners, near.normal);
        const Mask clear = room > to.radii() && first_room > from.radii();
        for_each_bit(~clear.bits() & ((1U << count) - 1), [&](int lane) {
            const PairVertices pair{vertices[0][lane], vertices[1][lane], vertices[2][lane], vertices[3][lane]};
            // Neighbours rest closer than the radii allow for.
            const auto is_clear_at = [&](float gap) {
                const auto spare = static_cast<float>(surface.gap_between(pair[0], pair[3]) - gap);
                return room[lane] > to.radii()[lane] - spare &&
                       first_room[lane] > from.radii()[lane] - kComfort * spare;
            };
            if (is_clear_at(std::max(widest_gap(kKind, pair, surface), static_cast<float>(8 * surface.least_gap))))
                return;
            const auto gap = static_cast<float>(resting_gap(kKind, pair, surface));
            if (gap == 0 || is_clear_at(gap)) return;
            const auto [own, other] = pairs[done + lane];
            const std::uint8_t features =
                kKind == PairKind::kVertexFace ? (*list.owned_features)[swapped != 0 ? own : other] : 0;
            list.candidates.push_back(
                {pair, static_cast<std::uint64_t>(own) << 32 | static_cast<std::uint64_t>(other), gap, features});
        });
    }
}

bool Candidates::update_list(int index, const Surface& surface) {
    constexpr std::size_t kMostPairs = 2000 * SweepTree::kBranchSize, kMostCandidates = 400 * SweepTree::kBranchSize;
    if (!any_changed_) return true;
    List& list = lists_[index];
    const std::uint8_t* changed = searched_.changed.data();
    std::erase_if(list.candidates, [&](const Candidate& candidate) {
        const auto [a, b, c, d] = candidate.vertices;
        return (changed[a] | changed[b] | changed[c] | changed[d]) != 0;
    });
    thread_local std::vector<std::array<int, 2>> pairs;
    pairs.clear();
    list.own->find_pairs(list.branch, *list.other, kMostPairs, pairs);
    if (pairs.size() > kMostPairs) return false;
    if (list.kind == PairKind::kVertexFace) {
        add_near<PairKind::kVertexFace>(list, pairs, surface);
    } else {
        add_near<PairKind::kEdgeEdge>(list, pairs, surface);
    }
    return list.candidates.size() <= kMostCandidates;
}

std::vector<Crossing> Candidates::crossings(const Surface& surface) const {
    const auto at = [&](int vertex) { return surface.start[vertex] + widen(surface.safe[vertex]); };
    std::vector<Crossing> result;
    const auto search = [&](const SweepTree& edges, const SweepTree& faces) {
        const auto some = parallel_collect<Crossing>(edges.branch_count(), [&](int branch, auto& found) {
            std::vector<std::array<int, 2>> pairs;
            edges.find_pairs(branch, faces, pairs.max_size(), pairs);
            for (const auto [e, f] : pairs) {
                const std::array v{edges.vertex(e, 0), edges.vertex(e, 1), faces.vertex(f, 0), faces.vertex(f, 1),
                                   faces.vertex(f, 2)};
                if (const auto place = piercing(at(v[0]), at(v[1]), at(v[2]), at(v[3]), at(v[4])))
                    found.push_back({v, *place});
            }
        });
        result.insert(result.end(), some.begin(), some.end());
    };
    search(simulated_.edges, simulated_.faces);
    search(simulated_.edges, colliders_.faces);
    search(colliders_.edges, simulated_.faces);
    return result;
}

}  // namespace supple
