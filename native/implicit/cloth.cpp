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

}  // namespace

void add_cloth(Model& model, const Mesh& mesh, const Mat3<double>& axes, const std::vector<bool>& clamped,
               const ClothSettings& cloth, const ContactSettings& contact, const Environment& environment) {
    Mesh sheet{mesh.points, without_slivers(mesh)};
    face_outward(sheet);
    const SurfacePart& part = model.surface.append(mesh, PartKind::kCloth, contact, min(cloth.shrink, 1.0));

    const double usual_area = part.median_edge * part.median_edge;
    std::vector<double> masses = sheet.vertex_areas();
    for (double& mass : masses) mass = cloth.density * max(mass, 1e-4 * usual_area);
    const NodeRange range{model.nodes.append(mesh.points, masses), count_of(masses)};
    // A stiff plate resists a point load over a time t by 8 sqrt(B rho) / t, whatever its mesh. This much of that
    // makes the contact penalty a match for it.
    const double plate_resistance = 100 * std::sqrt(cloth.bend * cloth.density);
    for (int i = 0; i < range.count; ++i) {
        const int node = range.first + i;
        model.embedding.push_back({{node, node, node, node}, Float4{1, 0, 0, 0}});
        model.pinned_mass.push_back(model.nodes.mass[node]);
        model.surface.stiffness[part.first_vertex + i] = static_cast<float>(plate_resistance);
        // A vertex among tiny triangles brings its neighbours along when it is pushed.
        model.surface.mass[part.first_vertex + i] = static_cast<float>(max(masses[i], cloth.density * usual_area / 4));
    }

    auto& terms = model.bodies.emplace_back(Body{range, {}}).terms;
    const auto elements = std::make_shared<SheetElements>(range, sheet, axes, Shrink{cloth.shrink});
    const auto fans = std::make_shared<const VertexFans>(range, sheet.triangles);
    terms.push_back(std::make_unique<Inertia>(range, environment.gravity));
    terms.push_back(make_membrane(elements, cloth, part.median_edge));
    if (cloth.strain_limit > 0) {
        auto limit = std::make_unique<StrainLimit>(elements, cloth.strain_limit, cloth.youngs_modulus, cloth.density);
        model.limited_sheets.push_back(
            {limit.get(), count_of(model.surface.parts) - 1, part.first_vertex - range.first});
        terms.push_back(std::move(limit));
    }
    if (cloth.bend > 0) {
        terms.push_back(std::make_unique<Bending>(
            range, sheet, clamped, Bending::Settings{cloth.bend, cloth.bend_damping, cloth.rest_from_geometry}));
    }
    if (cloth.pressure != 0) terms.push_back(std::make_unique<Pressure>(fans, cloth.pressure));
    if (environment.air_density > 0) terms.push_back(std::make_unique<AirDrag>(fans, environment.air_density));
}

}  // namespace supple
