#include "contact/pinches.hpp"

#include <algorithm>
#include <utility>

namespace supple {
namespace {

/// A contact between a collider and something simulated.
struct Press {
    const Contact* contact;
    Point place;       // On the simulated side, when the step began
    Float4 direction;  // In which the collider pushes
    Float4 travel;     // Of the collider's side
    float free_share;  // Of the simulated side
    float area;        // m² of the collider's vertices
    bool proven;       // It carries a great load, or any in a pinch that is already there

    static Press of(const Contact& contact, const Surface& surface, const std::vector<float>& springs, double seconds) {
        const bool first = surface.is_collider(contact.vertices[0]);
        Press press{&contact,
                    {},
                    first ? -contact.normal : contact.normal,
                    {},
                    0,
                    0,
                    contact.force > 16 * base_penalty(contact, surface, seconds) * contact.thickness};
        for (int k = 0; k < 4; ++k) {
            const int vertex = contact.vertices[k];
            const float share = std::abs(contact.weights[k]);
            if (surface.is_collider(vertex)) {
                press.travel += share * surface.move[vertex];
                press.proven |= contact.force > 0 && springs[vertex] > 0;
                press.area += share * surface.area[vertex];
            } else {
                press.place += share * surface.start[vertex];
                press.free_share += surface.held[vertex] == 0 ? share : 0;
            }
        }
        return press;
    }

    /// m by which the candidate is too close.
    [[nodiscard]] float depth(const Surface& surface) const { return -contact->gap(contact->travel(surface.move)); }

    /// m of room that the two colliders take from what is between them, or 0. That is a few layers at most. Cloth round
    /// a thin collider is pushed apart instead, and cloth that runs into a wedge can go back.
    [[nodiscard]] float squeeze(const Press& other, double reach) const {
        const Float4 between = narrow(other.place - place), axis = (direction - other.direction) / 2;
        const float gap = contact->thickness, apart = dot(between, axis), closing = dot(travel - other.travel, axis);
        const float taken = closing - contact->start_gap - other.contact->start_gap;
        const bool facing =
            dot(direction, other.direction) < -0.5F && apart > -1.5F * gap && apart < 6 * gap && norm(between) < reach;
        if (facing && (proven || other.proven)) return gap;
        return facing && closing > 0.02F * gap && taken > 0.5F * gap ? taken : 0;
    }
};

/// Each press is listed in the eight cells that its reach overlaps, so a look-up reads one.
class PressGrid {
public:
    PressGrid(const std::vector<Press>& presses, double reach) : cell_(2 * reach) {
        for (int i = 0; i < count_of(presses); ++i) {
            for (int corner = 0; corner < 8; ++corner) {
                const auto side = [&](int axis) { return (corner >> axis & 1) != 0 ? reach : -reach; };
                entries_.emplace_back(key(presses[i].place + Point{side(0), side(1), side(2)}), i);
            }
        }
        sort_unique(entries_);
    }

    void for_each_near(const Point& place, auto visit) const {
        const std::pair<std::uint64_t, int> first{key(place), 0};
        for (auto entry = std::ranges::lower_bound(entries_, first);
             entry != entries_.end() && entry->first == first.first; ++entry)
            visit(entry->second);
    }

private:
    [[nodiscard]] std::uint64_t key(const Point& place) const {
        std::uint64_t result = 0;
        for (int axis = 0; axis < 3; ++axis)
            result = result * 2097169 + static_cast<std::uint64_t>(std::llround(place[axis] / cell_));
        return result;
    }

    double cell_;
    std::vector<std::pair<std::uint64_t, int>> entries_;
};

}  // namespace

std::vector<PinchedVertex> find_pinches(Contacts& contacts, const Surface& surface, const std::vector<float>& springs,
                                        double seconds, bool stuck) {
    const auto over_presses = [&](auto visit) {
        return [&, visit](int list, auto& found) {
            if (!contacts.candidates().has_collider(list)) return;
            for (const Contact& contact : contacts[list]) visit(Press::of(contact, surface, springs, seconds), found);
        };
    };
    const auto is_deep = [&](const Press& press) {
        return press.proven || (stuck && press.depth(surface) > 0.2F * press.contact->thickness);
    };
    const std::vector<Press> squeezing =
        parallel_collect<Press>(contacts.list_count(), over_presses([&](const Press& press, std::vector<Press>& found) {
                                    if (is_deep(press)) found.push_back(press);
                                }));
    if (squeezing.empty()) return {};
    double reach = 0;
    for (const SurfacePart& part : surface.parts) {
        if (part.kind != PartKind::kCollider) reach = std::max({reach, part.median_edge, 12 * part.contact.radius()});
    }
    const PressGrid grid(squeezing, reach);

    std::vector<PinchedVertex> shares = parallel_collect<PinchedVertex>(
        contacts.list_count(), over_presses([&](const Press& press, std::vector<PinchedVertex>& found) {
            const auto soften = [&](const Press& side, float depth) {
                const Contact& contact = *side.contact;
                const float stiffness =
                    base_penalty(contact, surface, seconds) * contact.thickness / std::max(depth, contact.thickness);
                for (int k = 0; k < 4; ++k) {
                    if (surface.is_collider(contact.vertices[k]))
                        found.push_back({contact.vertices[k], std::abs(contact.weights[k]) * stiffness});
                }
            };
            if (press.free_share < 0.35F && is_deep(press)) return soften(press, press.depth(surface));
            float depth = 0;
            const Press* deepest = nullptr;
            grid.for_each_near(press.place, [&](int i) {
                const float squeeze = press.squeeze(squeezing[i], reach);
                if (squeeze > depth) deepest = &squeezing[i];
                depth = std::max(depth, squeeze);
            });
            if (deepest == nullptr) return;
            // A much coarser side stays firm: a dent in a floor would be felt far away.
            if (press.area < 10 * deepest->area) soften(press, depth);
            if (!is_deep(press) && deepest->area < 10 * press.area) soften(*deepest, depth);
        }));

    std::ranges::stable_sort(shares, {}, &PinchedVertex::vertex);
    std::vector<PinchedVertex> pinched;
    for (const PinchedVertex& share : shares) {
        if (share.stiffness == 0) continue;
        if (pinched.empty() || pinched.back().vertex != share.vertex) pinched.push_back({share.vertex, 0});
        pinched.back().stiffness += share.stiffness;
    }
    return pinched;
}

}  // namespace supple
