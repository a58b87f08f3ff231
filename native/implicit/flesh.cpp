#include "implicit/flesh.hpp"

#include <numbers>
#include <numeric>
#include <stdexcept>

#include "energies/core.hpp"
#include "energies/inertia.hpp"
#include "energies/lattice_ties.hpp"
#include "energies/solid.hpp"
#include "materials/neo_hookean.hpp"
#include "materials/neo_hookean_log_free.hpp"
#include "math/affine.hpp"

namespace supple {
namespace {

/// m³ of material in a tetrahedron, which counts as at least `least` full.
double material_volume(const Lattice& lattice, int tetrahedron, double least) {
    return abs(determinant(lattice.edges(lattice.tetrahedra[tetrahedron]))) / 6 *
           max(lattice.filled(tetrahedron), least);
}

std::vector<double> node_masses(const Lattice& lattice, double density) {
    constexpr double kLeastHeavy = 0.005;
    std::vector<double> masses(lattice.nodes.size());
    for (int i = 0; i < count_of(lattice.tetrahedra); ++i) {
        for (const int node : lattice.tetrahedra[i])
            masses[node] += density * material_volume(lattice, i, kLeastHeavy) / 4;
    }
    return masses;
}

void add_solid(Model& model, const Flesh& flesh, const std::shared_ptr<const Guide>& guide) {
    constexpr double kLeastStiff = 0.04;  // One that the surface only grazes must still pass contact forces on.
    const FleshSettings& settings = flesh.settings;
    const Lattice& lattice = flesh.lattice;
    Body& body = model.bodies.back();
    std::vector<double> volumes(lattice.tetrahedra.size());
    for (int i = 0; i < count_of(volumes); ++i)
        volumes[i] = flesh.tissue.firmness[i / Lattice::kPerCell] * material_volume(lattice, i, kLeastStiff);
    // The first-order terms of a neo-Hookean energy cancel, and leave their rounding.
    model.energy_rounding += 2e-7 * settings.youngs_modulus * std::accumulate(volumes.begin(), volumes.end(), 0.0);

    const Moduli moduli = Moduli::solid(settings.youngs_modulus, settings.poisson_ratio);
    const auto add = [&]<class Material>(const Material& material) {
        body.terms.push_back(std::make_unique<Solid<Material>>(
            body.nodes, lattice, volumes, material, settings.stiffness_damping, Shrink{settings.shrink}, guide));
    };
    if (settings.model == "NEO_HOOKEAN") {
        add(NeoHookean{moduli});
    } else if (settings.model == "NEO_HOOKEAN_LOG_FREE") {
        add(NeoHookeanLogFree{moduli});
    } else {
        throw std::invalid_argument("There is no flesh model " + settings.model);
    }
    if (lattice.ties.empty()) return;
    std::vector<double> stiffnesses = flesh.tissue.firmness;
    for (double& stiffness : stiffnesses) stiffness *= settings.youngs_modulus;
    body.terms.push_back(std::make_unique<LatticeTies>(body.nodes, lattice, stiffnesses, guide));
}

/// A floppy part has a soft spring of its own, which stands for the weight that keeps a real ear hanging straight.
std::vector<Core::Hold> holds_of(const Flesh& flesh, const std::vector<double>& masses) {
    constexpr double kDampingRatio = 0.3;
    const FleshSettings& settings = flesh.settings;
    const double shear = Moduli::solid(settings.youngs_modulus, settings.poisson_ratio).mu;
    const double omega = 2 * std::numbers::pi * settings.floppy_frequency;
    std::vector<Core::Hold> holds;
    for (int node = 0; node < count_of(masses); ++node) {
        const double core = shear * flesh.tissue.hold[node], floppy = flesh.tissue.floppy[node] * masses[node] * omega;
        holds.push_back({static_cast<float>(core + floppy * omega),
                         static_cast<float>(core * settings.stiffness_damping + 2 * kDampingRatio * floppy)});
    }
    return holds;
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

/// m at which each vertex may rest from the same body: a share of the height of its smallest face.
std::vector<double> own_gaps(const Mesh& rest, double thickness) {
    constexpr double kShare = 0.2, kLeast = 0.05;
    std::vector<double> gaps(rest.points.size(), 1e30);
    for (const Triangle& face : rest.triangles) {
        for (int k = 0; k < 3; ++k) {
            const auto [a, b] = side_of(face, k);
            const double height = 2 * norm(rest.area_vector(face)) / (norm(rest.points[a] - rest.points[b]) + 1e-30);
            for (const int vertex : face) gaps[vertex] = min(gaps[vertex], max(kShare * height, kLeast * thickness));
        }
    }
    return gaps;
}

void add_surface(Model& model, const Mesh& mesh, const Flesh& flesh, const ContactSettings& contact, double mass) {
    constexpr double kSkinOverColumn = 8;  // The skin only gives what the lattice is too coarse to give.
    const FleshSettings& settings = flesh.settings;
    Surface& surface = model.surface;
    const SurfacePart& part = surface.append(mesh, PartKind::kFlesh, contact, min(settings.shrink, 1.0));
    const double total_area = std::accumulate(surface.area.begin() + part.first_vertex, surface.area.end(), 0.0);
    model.skin.stiffness.resize(surface.size());
    model.skin.reach.resize(surface.size());
    if (flesh.is_guided())
        std::ranges::copy(own_gaps({flesh.rest, mesh.triangles}, contact.thickness),
                          surface.own_gap.begin() + part.first_vertex);
    for (int i = 0; i < count_of(mesh.points); ++i) {
        const int vertex = part.first_vertex + i, cell = std::max(flesh.lattice.cell_of[i], 0);
        Embedding& embedding = model.embedding.emplace_back(flesh.lattice.embedding[i]);
        for (int& node : embedding.nodes) node += model.part_nodes.back().first;
        model.pinned_mass.push_back(static_cast<float>(mass * surface.area[vertex] / total_area));
        // A vertex resists as a shallow column of flesh under its area would.
        const double area = max(surface.area[vertex], part.median_edge * part.median_edge / 4);
        const double size = flesh.lattice.cells[cell].size;
        const double column = flesh.tissue.firmness[cell] * settings.youngs_modulus * area;
        surface.mass[vertex] = static_cast<float>(settings.density * area * size / 5);
        surface.stiffness[vertex] = static_cast<float>(column / size / 15);
        if (!flesh.is_guided()) continue;
        embedding.weights *= static_cast<float>(flesh.blend[i]);
        surface.rest[vertex] = flesh.rest[i];
        if (settings.follow_rig) model.skin.reach[vertex] = static_cast<float>(flesh.tissue.reach[i]);
        model.skin.stiffness[vertex] =
            static_cast<float>(kSkinOverColumn * column / std::clamp(flesh.tissue.depth[i], size / 16, size));
    }
}

}  // namespace

void add_flesh(Model& model, const Mesh& mesh, const Flesh& flesh, const ContactSettings& contact,
               const Environment& environment, std::span<const Point> animated) {
    const FleshSettings& settings = flesh.settings;
    const std::vector<double> masses = node_masses(flesh.lattice, settings.density);
    const NodeRange range{model.nodes.size(), count_of(masses)};
    model.part_nodes.push_back(range);
    auto& terms = model.bodies.emplace_back(Body{range, {}}).terms;
    std::shared_ptr<const Guide> guide;
    if (flesh.is_guided()) {
        const Rig& rig = model.rigs.emplace_back(count_of(model.surface.parts), range.first, flesh.lattice,
                                                 Mesh{flesh.rest, mesh.triangles}, animated, flesh.kept_volume);
        model.nodes.append(rig.places(), masses);
        guide = rig.guide();
        terms.push_back(std::make_unique<Core>(range, guide, holds_of(flesh, masses),
                                               settings.sag == "TILT" ? environment.gravity : Point{}));
    } else {
        model.nodes.append(starting_nodes(flesh.lattice, mesh), masses);
    }
    terms.push_back(std::make_unique<Inertia>(range, guide && settings.sag == "NONE" ? Point{} : environment.gravity));
    add_solid(model, flesh, guide);
    add_surface(model, mesh, flesh, contact, std::accumulate(masses.begin(), masses.end(), 0.0));
    model.surface.parts.back().is_guided = flesh.is_guided();
}

}  // namespace supple
