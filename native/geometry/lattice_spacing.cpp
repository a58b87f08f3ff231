#include "geometry/lattice_spacing.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "geometry/scan_line.hpp"

namespace supple {
namespace {

/// What is to be meshed.
struct Extent {
    double volume, area = 0, length;  // m³, m², m
    int vertices = 0;

    Extent(const Mesh& mesh, const LatticeDesign& design, double whole_volume) {
        const std::vector<double> areas = mesh.vertex_areas();
        std::vector<Point> points;
        double whole_area = 0;
        for (int i = 0; i < count_of(areas); ++i) {
            whole_area += areas[i];
            if (!design.region.empty() && !design.region[i]) continue;
            area += areas[i];
            points.push_back(mesh.points[i]);
        }
        vertices = count_of(points);
        length = norm(Box::around(points).size());
        // A region may be the thickest part of its body.
        volume = min(whole_volume, area * std::min({2 * whole_volume / whole_area, design.depth, length / 3}));
        if (design.region.empty()) volume = whole_volume;
    }
};

[[noreturn]] void refuse_hollow() {
    throw std::invalid_argument(
        "has no inside to fill with flesh. Close the mesh, give it thickness, or make it cloth.");
}

/// Enough boxes to show the shape's bending, with a few across its thickness. Boxes much smaller than the mesh's faces
/// would add nothing that the mesh can show, and would be crushed by the point loads at its vertices.
double usual_spacing(const Extent& extent, const LatticeDesign& design) {
    constexpr double kMostUsualBoxes = 3000;
    const double usual_boxes = design.is_layered && design.region.empty() ? 1500 : 600;
    const double thickness = 4 * extent.volume / extent.area;  // A rod's diameter
    const double across = design.is_layered ? 3 : 4.8;         // With fewer, a free limb is a fifth too stiff.
    const double finest = max(std::cbrt(extent.volume / kMostUsualBoxes), std::sqrt(extent.area / kMostUsualBoxes));
    const double wanted = max(finest, min(std::cbrt(extent.volume / usual_boxes), thickness / across));
    return std::max({wanted, 0.5 * std::sqrt(extent.area / extent.vertices), extent.length / 250});
}

}  // namespace

double lattice_spacing(const Mesh& mesh, const LatticeDesign& design) {
    constexpr double kMostBoxes = 4e5;
    const Point size = Box::around(mesh.points).size();
    if (std::min({size.x, size.y, size.z}) < 1e-5 * norm(size)) refuse_hollow();
    const double volume = scanned_volume(FaceTree(mesh));
    if (volume < 1e-6 * std::pow(norm(size), 3)) refuse_hollow();

    const Extent extent(mesh, design, volume);
    const double least = std::max({std::cbrt(extent.volume / kMostBoxes), std::sqrt(extent.area / kMostBoxes),
                                   extent.length / std::sqrt(kMostBoxes), norm(size) / kMostBoxes});
    if (design.spacing == 0) return max(usual_spacing(extent, design), least);
    if (design.spacing >= least) return design.spacing;
    std::ostringstream message;
    message.precision(2);
    message << "would need too many tetrahedra at an element size of " << design.spacing << " m. Raise Element Size to "
            << 1.1 * least << " m or more.";
    throw std::invalid_argument(message.str());
}

}  // namespace supple
