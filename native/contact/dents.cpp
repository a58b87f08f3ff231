#include "contact/dents.hpp"

#include <algorithm>

#include "contact/pairing.hpp"

namespace supple {

void Dents::add_springs(const Surface& surface, const std::vector<Point>& animated, double effective_seconds,
                        std::vector<Spring>& springs) {
    std::vector<double> lags(surface.size());
    std::map<int, double> depths;
    for (int vertex = 0; vertex < surface.size(); ++vertex) {
        if (!surface.is_collider(vertex)) continue;
        const double lag = norm(surface.start[vertex] + widen(surface.move[vertex]) - animated[vertex]);
        if (lag < surface.part_of(vertex).contact.radius() / 2) continue;
        lags[vertex] = lag;
        depths[surface.part[vertex]] = max(depths[surface.part[vertex]], lag);
    }
    if (depths.empty()) return pushed_.clear();

    for (int part = 0; part < count_of(surface.parts); ++part) {
        if (surface.parts[part].kind != PartKind::kCollider || surface.parts[part].median_edge == 0) continue;
        if (!bodies_.contains(part)) {
            std::vector<Triangle> faces = surface.triangles;
            std::erase_if(faces, [&](const Triangle& face) { return surface.part[face[0]] != part; });
            bodies_.emplace(part, Body{{animated, faces, surface.parts[part].contact.barrier}});
        }
        bodies_.at(part).shell.move_to(animated);
        bodies_.at(part).depth = depths[part];
    }
    const int first = count_of(springs);
    pushed_.resize(surface.size());
    for (const auto& [part, body] : bodies_) {
        Mesh dented{animated, {}};
        for (const Triangle& face : surface.triangles) {
            if (lags[face[0]] + lags[face[1]] + lags[face[2]] > 0 && surface.part[face[0]] == part)
                dented.triangles.push_back(face);
        }
        if (!dented.triangles.empty() && body.shell.encloses())
            keep_out(body, FaceTree(std::move(dented)), surface, lags, effective_seconds, springs);
    }
    pushed_.assign(surface.size(), false);
    for (const Spring& spring : std::span(springs).subspan(first)) pushed_[spring.vertices[0]] = true;
}

bool Dents::is_covered(const Point& spot, const Point& place) const {
    return std::ranges::any_of(bodies_, [&](const auto& entry) {
        // What holds the cloth without a dent is a room.
        const Body& body = entry.second;
        return body.shell.contains(spot) && (body.depth > 0 || !body.shell.contains(place));
    });
}

void Dents::keep_out(const Body& body, const FaceTree& dented, const Surface& surface, const std::vector<double>& lags,
                     double effective_seconds, std::vector<Spring>& springs) const {
    constexpr int kPiece = 256;
    constexpr float kFirmness = 100;  // Resistances
    const Triangle& any_face = dented.mesh().triangles[0];
    const auto push = [&](int vertex, std::vector<Spring>& found) {
        const SurfacePart& part = surface.part_of(vertex);
        const double gap = part.contact.radius() + surface.part_of(any_face[0]).contact.radius();
        const Point place = surface.start[vertex] + widen(surface.move[vertex]);
        if (dented.nearest(place, body.depth + 2 * gap + part.median_edge / 4).face < 0) return;
        const Shell::Foot foot = body.shell.foot(place);
        double lag = 0;
        for (int k = 0; k < 3; ++k) lag += foot.shares[k] * lags[foot.face[k]];
        // Only vertices are held out, so they need room for the edges between them to clear a ridge.
        const double wanted = gap + min(lag, part.median_edge / 4), lack = wanted - foot.height;
        if (lag == 0 || foot.beyond || lack < -gap || -foot.height > body.depth) return;
        if (!keeps_apart({&vertex, 1}, foot.face, surface) || surface.tangled[vertex] != 0) return;
        // It takes more room to begin pushing than to go on, so that the rim of a pinch does not chatter.
        if (is_covered(place + (lack + (pushed_[vertex] ? 0 : gap)) * foot.normal, place)) return;
        const double stride = min(lack, max(2 * gap, part.median_edge / 2));
        Spring& spring = found.emplace_back(Spring::on(vertex, surface.move[vertex] + narrow(stride * foot.normal),
                                                       kFirmness * surface.resistance(vertex, effective_seconds)));
        spring.axis = narrow(foot.normal);
    };
    const auto found = parallel_collect<Spring>(divide_up(surface.size(), kPiece), [&](int piece, auto& some) {
        for (int vertex = piece * kPiece; vertex < std::min(surface.size(), (piece + 1) * kPiece); ++vertex) {
            if (surface.held[vertex] == 0) push(vertex, some);
        }
    });
    springs.insert(springs.end(), found.begin(), found.end());
}

}  // namespace supple
