#include "contact/primitives.hpp"

#include "geometry/ordering.hpp"
#include "math/parallel.hpp"

namespace supple {
namespace {

template <class Element>
std::vector<Element> in_tree_order(const Surface& surface, const std::vector<int>& islands,
                                   const std::vector<Element>& elements) {
    std::vector<Point> centres;
    std::vector<int> groups;
    for (const Element& element : elements) {
        Point total{};
        for (const int vertex : element) total += surface.rest[vertex];
        centres.push_back(total);
        groups.push_back(islands[element[0]]);
    }
    return in_order(elements, spatial_order(centres, groups, SweepTree::kBranchSize));
}

template <class Element>
SweepTree tree_of(const std::vector<Element>& elements) {
    std::vector<int> vertices;
    for (const Element& element : elements) vertices.insert(vertices.end(), element.begin(), element.end());
    return {static_cast<int>(std::tuple_size_v<Element>), vertices};
}

}  // namespace

Primitives::Primitives(const Surface& surface, bool colliders) {
    std::vector<std::array<int, 1>> points;
    for (int vertex = 0; vertex < surface.size(); ++vertex) {
        if (surface.is_collider(vertex) == colliders && !surface.neighbours[vertex].empty()) points.push_back({vertex});
    }
    Mesh mesh{surface.rest, surface.triangles};
    std::erase_if(mesh.triangles, [&](const Triangle& face) { return surface.is_collider(face[0]) != colliders; });
    // Simulated islands go their own ways. A collider's pieces, even a triangle soup's, stay where they are in it.
    const std::vector<int> islands = colliders ? surface.part : mesh.islands();
    const std::vector<Triangle> triangles = in_tree_order(surface, islands, mesh.triangles);
    const Edges sides(triangles);
    vertices = tree_of(in_tree_order(surface, islands, points));
    edges = tree_of(in_tree_order(surface, islands, sides.ends));
    faces = tree_of(triangles);

    owned_features.assign(triangles.size(), 1U << 0b111);
    for (int edge = 0; edge < count_of(sides.ends); ++edge) {
        const int side = sides.sides[edge][0];
        owned_features[side / 3] |= 1U << (0b111 ^ 1 << side % 3);
    }
    std::vector<bool> taken(surface.size());
    for (int corner = 0; corner < 3 * count_of(triangles); ++corner) {
        const int vertex = triangles[corner / 3][corner % 3];
        if (!taken[vertex]) owned_features[corner / 3] |= 1U << (1 << corner % 3);
        taken[vertex] = true;
    }
}

void Primitives::refit(const Paths& paths) {
    // Each task takes a like slice of all three trees, which have about the same vertices there.
    const int slices = edges.branch_count();
    parallel_for(slices, [&](int slice) {
        for (SweepTree* tree : {&vertices, &edges, &faces}) {
            const int count = tree->branch_count();
            for (int branch = count * slice / slices; branch < count * (slice + 1) / slices; ++branch)
                tree->refit_branch(branch, paths);
        }
    });
    for (SweepTree* tree : {&vertices, &edges, &faces}) tree->refit_crown();
}

}  // namespace supple
