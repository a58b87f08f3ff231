#include "implicit/tissue.hpp"

#include <algorithm>

#include "geometry/shell.hpp"
#include "math/parallel.hpp"

namespace supple {
namespace {

/// What lies between a point and the nearest skin, and beyond it.
struct Sounding {
    double depth, thickness;  // m
    double firmness, paint;
};

double painted(const std::vector<double>& values, const Shell::Foot& foot) {
    return values.empty() ? 1 : dot(foot.shares, {values[foot.face[0]], values[foot.face[1]], values[foot.face[2]]});
}

Point place_in(const Lattice& lattice, const Cell& cell, const Point& shares) {
    Point place{};
    for (int c = 0; c < 8; ++c) place += Cell::weight(c, shares) * lattice.nodes[cell.corners[c]];
    return place;
}

class Surveyor {
public:
    Surveyor(const Mesh& mesh, const Paint& paint, const SoftLayer& layer)
        : paint_(paint),
          layer_(layer),
          shell_(mesh.points, mesh.triangles, false),
          size_(norm(Box::around(mesh.points).size())) {}

    Sounding sound(const Point& place) {
        const Shell::Foot foot = shell_.exposed_foot(place);
        const double depth = max(-foot.height, 0.0), start = max(depth, 1e-6 * size_);
        const Point inner = place - (foot.height + start) * foot.normal;
        Sounding at{depth, start + shell_.distance_out(inner, -foot.normal, size_), painted(paint_.firmness, foot),
                    painted(paint_.depth, foot)};
        if (paint_.firmness.empty()) at.firmness = std::pow(layer_.floppy_firmness, floppiness(at));
        return at;
    }

    [[nodiscard]] double soft_depth(const Sounding& at) const {
        return at.paint * min(layer_.depth, layer_.share * at.thickness / 2);
    }

    [[nodiscard]] double floppiness(const Sounding& at) const {
        return smooth_step(3.5 - 2.5 * at.thickness / (layer_.floppy_thickness + kTiny<double>)) *
               smooth_step(2 * at.paint);
    }

    /// 1/m²: the core's stiffness for each volume, over the shear modulus.
    ///
    /// A core with a sharp edge would lie wherever the nodes happen to, and the jiggle would depend on the element
    /// size. This one rises with the sixth power of the depth. Its factor makes the layer shear like one that is fixed
    /// at its soft depth: 64 (Γ(9/8) / Γ(7/8))⁸.
    [[nodiscard]] double hold(const Sounding& at, double cell_size) const {
        constexpr double kFactor = 20, kMost = 500;  // The second is in elements.
        const double soft = max(soft_depth(at), 1e-3 * cell_size);
        const double depth = max(at.depth, min(at.thickness / 2, cell_size / 4));  // A portion stands for that much.
        return at.firmness * (1 - floppiness(at)) *
               min(kFactor * std::pow(depth / soft, 6) / (soft * soft), kMost / (cell_size * cell_size));
    }

    /// What has gone right through a limb will not come back the same way. A floppy part just swings aside.
    [[nodiscard]] double reach(const Sounding& at, double floppy) const {
        return std::clamp(0.8 * at.thickness, size_ / 25, size_ / 3) + floppy * size_ / 4;
    }

private:
    const Paint& paint_;
    SoftLayer layer_;
    Shell shell_;
    double size_;
};

/// A piece that nothing holds would drift off.
void make_loose_pieces_floppy(const Lattice& lattice, Tissue& tissue) {
    DisjointSets pieces(count_of(lattice.cells));
    for (int cell = 0; cell < count_of(lattice.cells); ++cell) {
        for (const int other : lattice.joined[cell]) pieces.join(cell, other);
    }
    std::vector<double> holds(lattice.cells.size());
    for (int cell = 0; cell < count_of(lattice.cells); ++cell)
        holds[pieces.find(cell)] += tissue.hold[lattice.cells[cell].corners[0]] / lattice.cells[cell].size;
    for (int cell = 0; cell < count_of(lattice.cells); ++cell) {
        if (holds[pieces.find(cell)] > 1) continue;
        for (const int node : lattice.cells[cell].corners) tissue.floppy[node] = 1;
    }
}

void survey_layer(const Mesh& mesh, const Lattice& lattice, Surveyor& surveyor, Tissue& tissue) {
    std::vector<double> volumes(lattice.nodes.size()), cored(lattice.nodes.size());
    tissue.hold.resize(lattice.nodes.size());
    const auto in_portions = parallel_collect_each<Sounding>(count_of(lattice.cells), [&](int i, auto& found) {
        for (const Cell::Portion& portion : lattice.cells[i].portions)
            found.push_back(surveyor.sound(place_in(lattice, lattice.cells[i], portion.shares)));
    });
    for (int next = 0; const Cell& cell : lattice.cells) {
        for (const auto& [shares, volume] : cell.portions) {
            const Sounding& at = in_portions[next++];
            const double hold = surveyor.hold(at, cell.size), floppiness = surveyor.floppiness(at);
            for (int c = 0; c < 8; ++c) {
                const double own = Cell::weight(c, shares) * volume;
                volumes[cell.corners[c]] += own;
                cored[cell.corners[c]] += own * (1 - floppiness);
                tissue.hold[cell.corners[c]] += own * hold;
            }
        }
    }
    for (int node = 0; node < count_of(volumes); ++node)
        tissue.floppy.push_back(1 - cored[node] / (volumes[node] + kTiny<double>));
    make_loose_pieces_floppy(lattice, tissue);

    const auto at_vertices = parallel_collect_each<Sounding>(count_of(mesh.points), [&](int vertex, auto& found) {
        found.push_back(lattice.cell_of[vertex] < 0 ? Sounding{} : surveyor.sound(mesh.points[vertex]));
    });
    for (int vertex = 0; vertex < count_of(mesh.points); ++vertex) {
        const Sounding& at = at_vertices[vertex];
        tissue.depth.push_back(max(surveyor.soft_depth(at), surveyor.floppiness(at) * lattice.spacing));
        double floppy = 0;
        for (const int node : lattice.embedding[vertex].nodes) floppy = max(floppy, tissue.floppy[node]);
        tissue.reach.push_back(surveyor.reach(at, floppy));
    }
}

}  // namespace

Tissue survey_tissue(const Mesh& mesh, const Lattice& lattice, const Paint& paint, const SoftLayer* layer) {
    Tissue tissue{std::vector<double>(lattice.cells.size(), 1), {}, {}, {}, {}};
    if (paint.firmness.empty() && layer == nullptr) return tissue;
    Surveyor surveyor(mesh, paint, layer != nullptr ? *layer : SoftLayer{});
    parallel_each(0, count_of(lattice.cells), [&](int i) {
        const Cell& cell = lattice.cells[i];
        const auto fullest = std::ranges::max_element(cell.portions, {}, &Cell::Portion::volume);
        const Point shares = cell.filled > 0.5 || cell.portions.empty() ? Point{0.5, 0.5, 0.5} : fullest->shares;
        tissue.firmness[i] = surveyor.sound(place_in(lattice, cell, shares)).firmness;
    });
    if (layer != nullptr) survey_layer(mesh, lattice, surveyor, tissue);
    return tissue;
}

}  // namespace supple
