#include "contact/welds.hpp"

#include <algorithm>

#include "geometry/cleaning.hpp"

namespace supple {

Welds::Welds(Surface& surface) : given_(surface.triangles) {
    for (int index = 0; index < count_of(surface.parts); ++index) {
        const SurfacePart& part = surface.parts[index];
        if (part.kind != PartKind::kCollider) continue;
        const std::vector<int> kept = coincident_vertices(surface.mesh_of(index));
        for (int i = 0; i < count_of(kept); ++i) {
            if (kept[i] != i) welds_.push_back({part.first_vertex + i, part.first_vertex + kept[i]});
        }
    }
    rewrite_triangles(surface);
}

bool Welds::follow(std::span<const Point> animated, Surface& surface) {
    const auto has_parted = [&](const Edge& weld) {
        return norm(animated[weld[0]] - animated[weld[1]]) > 0.1 * surface.part_of(weld[0]).contact.radius();
    };
    if (std::ranges::none_of(welds_, has_parted)) return false;
    for (const auto [vertex, kept] : welds_) {
        if (!has_parted({vertex, kept})) continue;
        surface.move[vertex] += narrow(surface.start[vertex] - surface.start[kept]);
        surface.start[vertex] = surface.start[kept];
    }
    std::erase_if(welds_, has_parted);
    rewrite_triangles(surface);
    return true;
}

void Welds::rewrite_triangles(Surface& surface) const {
    std::vector<int> kept = sequence(surface.size());
    for (const auto [vertex, other] : welds_) kept[vertex] = other;
    Mesh mesh{surface.start, given_};
    renumber(mesh.triangles, kept);
    std::erase_if(mesh.triangles, [](const Triangle& t) { return t[0] == t[1] || t[1] == t[2] || t[2] == t[0]; });
    std::ranges::transform(mesh.vertex_areas(), surface.area.begin(),
                           [](double area) { return static_cast<float>(area); });
    surface.neighbours = mesh.neighbours();
    surface.triangles = std::move(mesh.triangles);
}

}  // namespace supple
