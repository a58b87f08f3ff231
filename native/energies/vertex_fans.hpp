/// The current area and normal around each node of a sheet, for forces that act on its faces.
#pragma once

#include "energies/nodes.hpp"
#include "geometry/mesh.hpp"

namespace supple {

class VertexFans {
public:
    VertexFans(const NodeRange& range, const std::vector<Triangle>& triangles) : range(range) {
        rims_.fill(range.count, [&](auto add) {
            for (const Triangle& triangle : triangles) {
                for (int k = 0; k < 3; ++k) add(triangle[k], side_of(triangle, k));
            }
        });
    }

    /// m²: a third of each adjoining face's area, along its normal. On a closed mesh this is the gradient of volume.
    [[nodiscard]] Float4 area_vector(const Nodes& nodes, int node) const {
        Float4 total{};
        for (const auto [a, b] : rims_[node - range.first]) {
            total += cross(nodes.between(node, range.first + a), nodes.between(node, range.first + b));
        }
        return total / 6;
    }

    NodeRange range;

private:
    Lists<Edge> rims_;
};

}  // namespace supple
