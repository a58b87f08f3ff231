#include "energies/sheet_elements.hpp"

namespace supple {
namespace {

Batches<SheetBatch> batch_triangles(const NodeRange& range, const RestSheet& rest, int fabric,
                                    const Mat3<double>& axes) {
    std::vector<Triangle> triangles, joined;
    for (const int face : rest.faces_of(fabric)) {
        Triangle& triangle = triangles.emplace_back(rest.triangles[face]);
        std::ranges::sort(triangle, {}, [&](int corner) { return rest.vertex[corner]; });
        joined.push_back(rest.joined(triangle));
    }
    return {range, joined, [&](SheetBatch& batch, int lane, int element, double weight) {
                const Point facing = rest.area_vector(triangles[element]), normal = unit(facing);
                const double area = norm(facing);
                const Point weft = unit(cross(normal, abs(dot(normal, axes[0])) < 0.95 ? axes[0] : axes[1]));
                const Point warp = cross(weft, normal);
                batch.area[lane] = static_cast<float>(weight * area);
                for (int k = 0; k < 3; ++k) {
                    const auto [a, b] = side_of(triangles[element], k);
                    const Point gradient = cross(normal, rest.points[b] - rest.points[a]) / (2 * area);
                    batch.du[k][lane] = static_cast<float>(dot(gradient, warp));
                    batch.dv[k][lane] = static_cast<float>(dot(gradient, weft));
                }
            }};
}

}  // namespace

SheetElements::SheetElements(const NodeRange& range, const RestSheet& rest, int fabric, const Mat3<double>& axes,
                             Shrink shrink)
    : Batches(batch_triangles(range, rest, fabric, rest.is_pattern ? Mat3<double>::diagonal(1) : axes)),
      range(range),
      shrink(shrink) {}

}  // namespace supple
