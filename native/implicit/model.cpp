#include "implicit/model.hpp"

#include "math/parallel.hpp"

namespace supple {

void Model::add_collider(const Mesh& mesh, const ContactSettings& contact) {
    surface.append(mesh, PartKind::kCollider, contact, 1);
    part_nodes.emplace_back();
    embedding.resize(surface.size());
    pinned_mass.resize(surface.size());
}

void Model::measure_stray() {
    stray.resize(surface.size());
    for (const SurfacePart& part : surface.parts) {
        if (part.kind != PartKind::kFlesh) continue;
        parallel_each(part.first_vertex, part.end_vertex, [&](int vertex) {
            const auto& [index, weights] = embedding[vertex];
            Point away{};
            for (int k = 0; k < 4; ++k) away += weights[k] * (nodes.start[index[k]] - surface.start[vertex]);
            stray[vertex] = narrow(away);
        });
    }
}

void Model::carry_surface() {
    parallel_each(0, surface.size(), [&](int vertex) {
        if (surface.held[vertex] == 0) surface.move[vertex] = carried_move(vertex);
    });
}

void Model::follow_surface() {
    parallel_each(0, surface.size(), [&](int vertex) {
        if (surface.part_of(vertex).kind == PartKind::kCloth)
            nodes.set_move(embedding[vertex].nodes[0], surface.move[vertex]);
    });
}

}  // namespace supple
