/// The triangles of one fabric in a sheet, which its membrane and its strain limit share.
#pragma once

#include "energies/batches.hpp"
#include "energies/term.hpp"
#include "geometry/rest_sheet.hpp"
#include "materials/sheet.hpp"

namespace supple {

struct SheetBatch : SimplexBatch<3> {
    std::array<Pack, 3> du, dv;  // 1/m: each corner's shape gradient along the warp and the weft, before shrinking
    Pack area;                   // m², before shrinking

    [[nodiscard]] Mat32<Pack> deformation(const Nodes& nodes, float scale) const {
        const auto [a, b] = nodes.spokes(corners);
        const float grow = 1 / scale;
        return {grow * du[1] * a + grow * du[2] * b, grow * dv[1] * a + grow * dv[2] * b};
    }

    void add(const SheetResponse<Pack>& response, float scale, System& system) const {
        const Pack weight = scale * area;
        for (int a = 0; a < 3; ++a) {
            scatter_add(system.gradient.data(), corners[a],
                        weight * du[a] * response.stress.u + weight * dv[a] * response.stress.v);
        }
        for_each_pair([&](int pair, auto a, auto b) {  // The scale cancels between the area and the two gradients.
            const Pack u = area * du[a], v = area * dv[a];
            system.matrix.add(slots[pair], u * du[b] * response.uu + u * dv[b] * response.uv +
                                               v * du[b] * transposed(response.uv) + v * dv[b] * response.vv);
        });
    }
};

struct SheetElements : Batches<SheetBatch> {
    /// The warp is the first of `axes` projected onto each triangle, or the second where the first is nearly its
    /// normal.
    SheetElements(const NodeRange& range, const RestSheet& rest, int fabric, const Mat3<double>& axes, Shrink shrink);

    NodeRange range;
    Shrink shrink;
};

}  // namespace supple
