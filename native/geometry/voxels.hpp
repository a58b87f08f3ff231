/// Tells the inside of a mesh from the outside, on a grid.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "geometry/mesh.hpp"

namespace supple {

using GridIndex = std::array<int, 3>;

/// Calls `visit` for each index below `size`, with the first axis fastest.
inline void for_each_index(const GridIndex& size, auto visit) {
    for (int z = 0; z < size[2]; ++z) {
        for (int y = 0; y < size[1]; ++y) {
            for (int x = 0; x < size[0]; ++x) visit(GridIndex{x, y, z});
        }
    }
}

inline int flat_index(const GridIndex& size, const GridIndex& at) {
    return at[0] + size[0] * (at[1] + size[1] * at[2]);
}

/// Unit cubes from the origin to `size`. The mesh may have holes, overlaps and flipped faces.
class Voxels {
public:
    Voxels(const Mesh& mesh, const GridIndex& size);

    /// The voxel's centre is inside.
    [[nodiscard]] bool inside(const GridIndex& at) const { return votes_[flat_index(size_, at)] > 0; }
    /// It is inside, or the surface passes through it.
    [[nodiscard]] bool occupied(const GridIndex& at) const { return inside(at) || touched_[flat_index(size_, at)]; }
    [[nodiscard]] GridIndex nearest(const Point& point) const;

private:
    void vote_along(const Mesh& mesh, int axis);
    void touch(const Point& a, const Point& b, const Point& c);
    void touch(const Point& a, const Point& b);

    GridIndex size_;
    std::vector<std::int8_t> votes_;  // Axes that say inside, less those that say outside
    std::vector<bool> touched_;
};

}  // namespace supple
