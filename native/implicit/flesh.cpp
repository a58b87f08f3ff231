#include "implicit/flesh.hpp"

#include <numeric>
#include <stdexcept>

#include "energies/face_ties.hpp"
#include "energies/inertia.hpp"
#include "energies/solid.hpp"
#include "materials/neo_hookean.hpp"
#include "materials/neo_hookean_log_free.hpp"
#include "math/affine.hpp"

namespace supple {
namespace {

/// m³ of material in each tetrahedron, with every box counted as at least `least` full.
std::vector<double> material_volumes(const Lattice& lattice, double least) {
    std::vector<double> volumes;
    volumes.reserve(lattice.tetrahedra.size());
    for (int i = 0; i < count_of(lattice.tetrahedra); ++i) {
        volumes.push_back(abs(determinant(lattice.edges(lattice.tetrahedra[i]))) / 6 * max(lattice.filled[i], least));
    }
    return volumes;
}

std::unique_ptr<Term> make_solid(const NodeRange& range, const Lattice& lattice, const FleshSettings& flesh) {
    constexpr double kLeastStiff = 0.1;  // A box that the surface only grazes must still pass contact forces on.
    const Moduli moduli = Moduli::solid(flesh.youngs_modulus, flesh.poisson_ratio);
    const auto make = [&]<class Material>(const Material& material) -> std::unique_ptr<Term> {
        return std::make_unique<Solid<Material>>(range, lattice, material_volumes(lattice, kLeastStiff), material,
                                                 flesh.stiffness_damping, Shrink{flesh.shrink});
    };
    if (flesh.model == "NEO_HOOKEAN") return make(NeoHookean{moduli});
    if (flesh.model == "NEO_HOOKEAN_LOG_FREE") return make(NeoHookeanLogFree{moduli});
    throw std::invalid_argument("There is no flesh model " + flesh.model);
}

/// The nodes, under the affine map that best takes the rest shape to the mesh. Settling fits what is left.
std::vector<Point> starting_nodes(const Lattice& lattice, const Mesh& mesh) {
    std::vector<Point> rest;
    Point rest_centre{}, centre{};
    for (int i = 0; i < count_of(mesh.points); ++i) {
        const auto& [nodes, weights] = lattice.embedding[i];
        Point& place = rest.emplace_back(lattice.nodes[nodes[0]]);
        for (int k = 1; k < 4; ++k) place += weights[k] * (lattice.nodes[nodes[k]] - lattice.nodes[nodes[0]]);
        rest_centre += place / static_cast<double>(mesh.points.size());
        centre += mesh.points[i] / static_cast<double>(mesh.points.size());
    }
    const auto at_rest = [&](const Point& a, const Point& b) { return norm(a - b) < 1e-4 * lattice.spacing; };
    if (std::ranges::equal(rest, mesh.points, at_rest)) return lattice.nodes;
    Mat3<double> spread{}, image{};
    for (int i = 0; i < count_of(rest); ++i) {
        spread += outer(rest[i] - rest_centre, rest[i] - rest_centre);
        image += outer(mesh.points[i] - centre, rest[i] - rest_centre);
    }
    const Mat3<double> linear = image * inverse(spread);
    std::vector<Point> nodes = lattice.nodes;
    for (Point& node : nodes) node = centre + linear * (node - rest_centre);
    return nodes;
}

}  // namespace

void add_flesh(Model& model, const Mesh& mesh, const Lattice& lattice, const FleshSettings& flesh,
               const ContactSettings& contact, const Environment& environment) {
    constexpr double kLeastHeavy = 0.005;
    std::vector<double> masses(lattice.nodes.size());
    const std::vector<double> volumes = material_volumes(lattice, kLeastHeavy);
    for (int i = 0; i < count_of(volumes); ++i) {
        for (const int node : lattice.tetrahedra[i]) masses[node] += flesh.density * volumes[i] / 4;
    }
    const NodeRange range{model.nodes.append(starting_nodes(lattice, mesh), masses), count_of(masses)};
    model.part_nodes.push_back(range);
    auto& terms = model.bodies.emplace_back(Body{range, {}}).terms;
    terms.push_back(std::make_unique<Inertia>(range, environment.gravity));
    terms.push_back(make_solid(range, lattice, flesh));
    if (!lattice.face_points.empty()) terms.push_back(std::make_unique<FaceTies>(range, lattice, flesh.youngs_modulus));

    // The first-order terms of a neo-Hookean energy cancel, and leave their rounding.
    model.energy_rounding += 2e-7 * flesh.youngs_modulus * std::accumulate(volumes.begin(), volumes.end(), 0.0);

    Surface& surface = model.surface;
    const SurfacePart& part = surface.append(mesh, PartKind::kFlesh, contact, min(flesh.shrink, 1.0));
    const double total_mass = std::accumulate(masses.begin(), masses.end(), 0.0);
    const double total_area = std::accumulate(surface.area.begin() + part.first_vertex, surface.area.end(), 0.0);
    for (int vertex = part.first_vertex; Embedding embedding : lattice.embedding) {
        for (int& node : embedding.nodes) node += range.first;
        model.embedding.push_back(embedding);
        model.pinned_mass.push_back(static_cast<float>(total_mass * surface.area[vertex] / total_area));
        // A vertex resists as a shallow column of flesh under its area would.
        const double area = max(surface.area[vertex], part.median_edge * part.median_edge / 4);
        surface.mass[vertex] = static_cast<float>(flesh.density * area * lattice.spacing / 5);
        surface.stiffness[vertex++] = static_cast<float>(flesh.youngs_modulus * area / lattice.spacing / 15);
    }
}

}  // namespace supple
