#include "contact/surface.hpp"

namespace supple {

const SurfacePart& Surface::append(const Mesh& mesh, PartKind kind, const ContactSettings& contact, double rest_scale) {
    const int first = size(), end = first + count_of(mesh.points);
    for (const auto [a, b, c] : mesh.triangles) triangles.push_back({first + a, first + b, first + c});
    for (int vertex = first; vertex < end; ++vertex) awake.push_back(vertex);
    part.resize(end, count_of(parts));
    rest.insert(rest.end(), mesh.points.begin(), mesh.points.end());
    start.insert(start.end(), mesh.points.begin(), mesh.points.end());
    for (const double share : mesh.vertex_areas()) area.push_back(static_cast<float>(share));
    move.resize(end);
    safe.resize(end);
    mass.resize(end);
    stiffness.resize(end);
    own_gap.resize(end, 1e30F);
    held.resize(end, static_cast<std::uint8_t>(kind == PartKind::kCollider));
    drive.resize(end);
    tangled.resize(end);
    passes.resize(end);
    mates.resize(end);
    near_seam.resize(end);
    return parts.emplace_back(
        SurfacePart{kind, contact, rest_scale, first, end, mesh.median_edge(), mesh.longest_edge(), count_of(parts)});
}

Mesh Surface::mesh_of(int index) const {
    const int first = parts[index].first_vertex;
    Mesh mesh{{start.begin() + first, start.begin() + parts[index].end_vertex}, {}};
    for (const auto [a, b, c] : triangles) {
        if (part[a] == index) mesh.triangles.push_back({a - first, b - first, c - first});
    }
    return mesh;
}

}  // namespace supple
