#include "implicit/cloth.hpp"

#include <stdexcept>

#include "energies/air_drag.hpp"
#include "energies/bending.hpp"
#include "energies/inertia.hpp"
#include "energies/membrane.hpp"
#include "energies/pressure.hpp"
#include "geometry/cleaning.hpp"
#include "materials/baraff_witkin.hpp"
#include "materials/neo_hookean_sheet.hpp"

namespace supple {
namespace {

/// A triangle resists compression about as much as bending resists a wrinkle of its size, so a fine mesh or a stiff
/// sheet keeps all its stiffness. It always keeps enough to stand under the weight of some decimetres of itself.
double wrinkling(const ClothSettings& cloth, double edge) {
    constexpr double kPerBend = 300, kPerDensity = 30;  // 1, m²/s²
    return 1 - min(1.0, max(kPerBend * cloth.bend / (edge * edge), kPerDensity * cloth.density) / cloth.youngs_modulus);
}

std::unique_ptr<Term> make_membrane(const std::shared_ptr<SheetElements>& elements, const ClothSettings& cloth,
                                    double edge) {
    const Moduli moduli = Moduli::sheet(cloth.youngs_modulus, cloth.poisson_ratio);
    const auto make = [&]<class Material>(const Material& material) -> std::unique_ptr<Term> {
        return std::make_unique<Membrane<Material>>(elements, material, cloth.stiffness_damping);
    };
    if (cloth.model == "BARAFF_WITKIN") return make(BaraffWitkin{moduli, wrinkling(cloth, edge)});
    if (cloth.model == "NEO_HOOKEAN") return make(NeoHookeanSheet{moduli});
    throw std::invalid_argument("There is no cloth model " + cloth.model);
}

/// Sets the mass of each node and the resistance of each vertex.
NodeRange add_nodes(Model& model, const SurfacePart& part, const Mesh& mesh, const RestSheet& rest,
                    const Cloth& cloth) {
    const double usual_area = part.median_edge * part.median_edge;
    std::vector<double> masses(mesh.points.size());
    std::vector<int> fabric_at(mesh.points.size());
    const std::vector<double> areas = rest.vertex_areas();
    for (int i = 0; i < count_of(areas); ++i) {
        masses[rest.vertex[i]] += cloth.fabrics[rest.fabric[i]].density * areas[i];
        fabric_at[rest.vertex[i]] = rest.fabric[i];
    }
    for (int i = 0; i < count_of(masses); ++i) {
        const ClothSettings& fabric = cloth.fabrics[fabric_at[i]];
        masses[i] = max(masses[i], 1e-4 * usual_area * fabric.density);
        // A stiff plate resists a point load over a time t by 8 sqrt(B rho) / t, whatever its mesh. This much of that
        // makes the contact penalty a match for it.
        model.surface.stiffness[part.first_vertex + i] =
            static_cast<float>(100 * std::sqrt(fabric.bend * fabric.density));
        // A vertex among tiny triangles brings its neighbours along when it is pushed.
        model.surface.mass[part.first_vertex + i] = static_cast<float>(max(masses[i], fabric.density * usual_area / 4));
    }
    const NodeRange range{model.nodes.append(mesh.points, masses), count_of(masses)};
    for (int node = range.first; node < range.first + range.count; ++node) {
        model.embedding.push_back({{node, node, node, node}, Float4{1, 0, 0, 0}});
        model.pinned_mass.push_back(model.nodes.mass[node]);
    }
    return model.part_nodes.emplace_back(range);
}

/// To the last body.
void add_fabric(Model& model, const RestSheet& rest, const Cloth& cloth, int index) {
    const ClothSettings& fabric = cloth.fabrics[index];
    const SurfacePart& part = model.surface.parts.back();
    auto& [range, terms] = model.bodies.back();
    const auto elements = std::make_shared<SheetElements>(range, rest, index, cloth.axes, Shrink{fabric.shrink});
    if (elements->all.empty()) return;
    terms.push_back(make_membrane(elements, fabric, part.median_edge));
    if (fabric.strain_limit > 0) {
        auto limit =
            std::make_unique<StrainLimit>(elements, fabric.strain_limit, fabric.youngs_modulus, fabric.density);
        model.limited_sheets.push_back(
            {limit.get(), count_of(model.surface.parts) - 1, part.first_vertex - range.first});
        terms.push_back(std::move(limit));
    }
    if (fabric.bend > 0) {
        const Bending::Settings settings{fabric.bend, fabric.bend_damping, fabric.rest_from_geometry};
        terms.push_back(std::make_unique<Bending>(range, rest, index, cloth.clamped, settings));
    }
}

}  // namespace

void add_cloth(Model& model, const Mesh& mesh, const RestSheet& rest, const Cloth& cloth,
               const ContactSettings& contact, const Environment& environment) {
    const double shrink = std::ranges::min(cloth.fabrics, {}, &ClothSettings::shrink).shrink;
    const SurfacePart& part = model.surface.append(mesh, PartKind::kCloth, contact, min(shrink, 1.0));
    const NodeRange range = add_nodes(model, part, mesh, rest, cloth);
    auto& terms = model.bodies.emplace_back(Body{range, {}}).terms;
    terms.push_back(std::make_unique<Inertia>(range, environment.gravity));
    for (int fabric = 0; fabric < count_of(cloth.fabrics); ++fabric) add_fabric(model, rest, cloth, fabric);

    Mesh sheet{mesh.points, rest.joined_triangles()};
    face_outward(sheet);
    const auto fans = std::make_shared<const VertexFans>(range, sheet.triangles);
    if (cloth.pressure != 0) terms.push_back(std::make_unique<Pressure>(fans, cloth.pressure));
    if (environment.air_density > 0) terms.push_back(std::make_unique<AirDrag>(fans, environment.air_density));
}

}  // namespace supple
