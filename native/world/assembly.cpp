#include "world/assembly.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <stdexcept>

#include "geometry/face_tree.hpp"
#include "geometry/ordering.hpp"

namespace supple {
namespace {

/// Of the vertices that `source` lists, which are all held if `held`.
Animation animation_of(const Part& part, int index, const std::vector<int>& source, bool held, double frame_seconds) {
    const auto sample = [&part, source, held, frame_seconds](double seconds, std::span<Point> points,
                                                             std::span<float> weights) {
        const double frame = seconds / frame_seconds;
        part.track.points_at(frame, source, points);
        if (held) {
            std::ranges::fill(weights, 1.F);
        } else {
            part.track.weights_at(frame, source, weights);
        }
        return held || part.track.has_pins(frame);
    };
    const auto carrier = [&part, frame_seconds](double from, double to) {
        return part.travel.carried(from / frame_seconds, to / frame_seconds);
    };
    const std::vector<double>& leash = part.design.leash;
    return {index, part.pin_frequency, sample, carrier,
            held || leash.empty() ? std::vector<double>() : in_order(leash, source)};
}

std::vector<bool> pinned_at_start(const Part& part) {
    std::vector<float> weights(part.mesh.source.size());
    part.track.weights_at(0, part.mesh.source, weights);
    std::vector<bool> pinned(weights.size());
    std::transform(weights.begin(), weights.end(), pinned.begin(), [](float weight) { return weight >= kFullPin; });
    return pinned;
}

void check_design(const Part& part) {
    const PartDesign& design = part.design;
    const auto within = [](const auto& list) {
        return [&](int index) { return index >= 0 && index < count_of(list); };
    };
    const auto has_vertices = [&](const auto& fold) {
        return std::ranges::all_of(fold.first, within(part.given.points));
    };
    if ((design.leash.empty() || design.leash.size() == part.given.points.size()) &&
        (design.rest.fabric_of.empty() || design.rest.fabric_of.size() == part.given.triangles.size()) &&
        std::ranges::all_of(design.rest.fabric_of, within(design.fabrics)) &&
        std::ranges::all_of(design.rest.folds, has_vertices))
        return;
    throw std::invalid_argument("A part's settings do not match its mesh. Export the shot again.");
}

}  // namespace

Assembly::Assembly(const std::deque<Part>& parts, const Environment& environment, double frame_seconds)
    : owners(sequence(count_of(parts))) {
    for (const Part& part : parts) add_part(part, environment, frame_seconds);
    add_stitches(parts, frame_seconds);
    add_fastenings(parts);
}

void Assembly::add_part(const Part& part, const Environment& environment, double frame_seconds) {
    check_design(part);
    const PartDesign& design = part.design;
    if (part.kind == PartKind::kCloth) {
        add_cloth(model, part.mesh, RestSheet(part.mesh, part.given.triangles, design.rest),
                  {design.fabrics, part.pressure, part.axes, pinned_at_start(part)}, design.contact, environment);
    } else if (part.kind == PartKind::kFlesh) {
        add_flesh(model, part.mesh, part.lattice, part.flesh, design.contact, environment);
    } else {
        model.add_collider(part.mesh, design.contact);
    }
    for (const int ghost : design.ghosts) {
        if (const int own = part.mesh.vertex_of.at(ghost); own >= 0)
            model.surface.passes[model.surface.parts.back().first_vertex + own] = ~PartSet{0};
    }
    animations.push_back(
        animation_of(part, count_of(animations), part.mesh.source, part.kind == PartKind::kCollider, frame_seconds));
}

void Assembly::add_stitches(const std::deque<Part>& parts, double frame_seconds) {
    std::vector<std::vector<int>> anchors(parts.size());
    const auto note = [&](int part, int vertex) {
        if (parts.at(part).mesh.vertex_of.at(vertex) < 0) anchors[part].push_back(vertex);
    };
    for (int part = 0; part < count_of(parts); ++part) {
        for (const Stitch& stitch : parts[part].design.stitches) {
            note(part, stitch.vertex);
            for (const int end : stitch.edge) note(stitch.other_part, end);
        }
    }
    std::vector<int> first_anchor;
    for (int part = 0; part < count_of(parts); ++part) {
        first_anchor.push_back(model.surface.size());
        if (anchors[part].empty()) continue;
        sort_unique(anchors[part]);
        model.add_collider({in_order(parts[part].given.points, anchors[part]), {}}, parts[part].design.contact);
        animations.push_back(animation_of(parts[part], count_of(animations), anchors[part], true, frame_seconds));
        owners.push_back(part);
    }

    const Surface& surface = model.surface;
    const auto place = [&](int part, int vertex) {
        if (const int own = parts[part].mesh.vertex_of[vertex]; own >= 0) return surface.parts[part].first_vertex + own;
        return first_anchor[part] +
               static_cast<int>(std::ranges::lower_bound(anchors[part], vertex) - anchors[part].begin());
    };
    for (int part = 0; part < count_of(parts); ++part) {
        for (const auto& [vertex, other, edge, share] : parts[part].design.stitches) {
            const int own = place(part, vertex), a = place(other, edge[0]), b = place(other, edge[1]);
            if (own == a || own == b || (surface.is_collider(own) && surface.is_collider(a))) continue;
            ties.add_stitch({own, {a, b, b}, a == b ? Point{1, 0, 0} : Point{1 - share, share, 0}});
        }
    }
}

void Assembly::add_fastenings(const std::deque<Part>& parts) {
    const Surface& surface = model.surface;
    std::map<int, FaceTree> hosts;
    for (int part = 0; part < count_of(parts); ++part) {
        for (const auto& [given, other, strength] : parts[part].design.fastenings) {
            const int own = parts[part].mesh.vertex_of.at(given), vertex = surface.parts[part].first_vertex + own;
            if (own < 0 || !(strength > 0) || surface.is_collider(vertex)) continue;
            if (!hosts.contains(other)) hosts.emplace(other, Mesh(parts.at(other).mesh));
            const FaceTree& host = hosts.at(other);
            const auto has_area = [&](int face) {
                return norm(host.mesh().area_vector(host.mesh().triangles[face])) > 0;
            };
            const FaceTree::Nearest near = host.nearest(surface.start[vertex], has_area);
            if (near.face < 0) continue;
            Triangle face = host.mesh().triangles[near.face];
            for (int& corner : face) corner += surface.parts[other].first_vertex;
            const double frequency = 2 * std::numbers::pi * parts[part].pin_frequency;
            ties.attach({vertex, face, near.shares},
                        strength >= kFullPin ? 0 : frequency * sqrt(strength / (1 - strength)), surface);
        }
    }
}

}  // namespace supple
