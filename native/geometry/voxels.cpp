#include "geometry/voxels.hpp"

#include <algorithm>
#include <utility>

namespace supple {
namespace {

struct Crossing {
    double depth;
    int sign;
};

/// Into how many pieces a line is cut so that none skips a voxel.
int pieces(const Point& from, const Point& to) { return 1 + static_cast<int>(2.5 * norm(to - from)); }

/// Where each line of voxel centres along `axis` passes through the mesh.
Lists<Crossing> crossings_along(const Mesh& mesh, const GridIndex& size, int axis) {
    const int i = (axis + 1) % 3, j = (axis + 2) % 3;
    constexpr double kCentreI = 0.50001371, kCentreJ = 0.49997837;  // Off centre, to miss the edges of regular meshes
    Lists<Crossing> lines;
    lines.fill(size[i] * size[j], [&](auto add) {
        for (const Triangle& triangle : mesh.triangles) {
            const std::array corners{mesh.points[triangle[0]], mesh.points[triangle[1]], mesh.points[triangle[2]]};
            const auto [low, high] = Box::around(corners);
            for (int v = std::max(0, static_cast<int>(low[j])); v < size[j] && v + kCentreJ <= high[j]; ++v) {
                for (int u = std::max(0, static_cast<int>(low[i])); u < size[i] && u + kCentreI <= high[i]; ++u) {
                    Point share{};
                    for (int k = 0; k < 3; ++k) {
                        const Point &a = corners[(k + 1) % 3], &b = corners[(k + 2) % 3];
                        share[k] = (a[i] - u - kCentreI) * (b[j] - v - kCentreJ) -
                                   (a[j] - v - kCentreJ) * (b[i] - u - kCentreI);
                    }
                    if (share.x * share.y <= 0 || share.x * share.z <= 0) continue;
                    const Point depths{corners[0][axis], corners[1][axis], corners[2][axis]};
                    add(u + size[i] * v,
                        Crossing{dot(share, depths) / (share.x + share.y + share.z), share.x > 0 ? 1 : -1});
                }
            }
        }
    });
    return lines;
}

}  // namespace

Voxels::Voxels(const Mesh& mesh, const GridIndex& size)
    : size_(size), votes_(static_cast<std::size_t>(size[0]) * size[1] * size[2]), touched_(votes_.size()) {
    for (int axis = 0; axis < 3; ++axis) vote_along(mesh, axis);
    for (const auto [a, b, c] : mesh.triangles) touch(mesh.points[a], mesh.points[b], mesh.points[c]);
}

GridIndex Voxels::nearest(const Point& point) const {
    GridIndex at{};
    for (int axis = 0; axis < 3; ++axis) at[axis] = std::clamp(static_cast<int>(point[axis]), 0, size_[axis] - 1);
    return at;
}

/// A line that leaves as often as it enters goes by the winding number, which allows overlaps. One that meets flipped
/// faces goes by parity. One that passes through a hole has no vote.
void Voxels::vote_along(const Mesh& mesh, int axis) {
    const int i = (axis + 1) % 3, j = (axis + 2) % 3;
    Lists<Crossing> lines = crossings_along(mesh, size_, axis);
    for (int line = 0; line < lines.size(); ++line) {
        const auto crossings = lines[line];
        if (crossings.size() % 2 != 0) continue;
        std::ranges::sort(crossings, {}, &Crossing::depth);
        int balance = 0;
        for (const Crossing& crossing : crossings) balance += crossing.sign;

        GridIndex at{};
        at[i] = line % size_[i];
        at[j] = line / size_[i];
        for (int passed = 0, winding = 0; at[axis] < size_[axis]; ++at[axis]) {
            while (passed < count_of(crossings) && crossings[passed].depth < at[axis] + 0.5)
                winding += crossings[passed++].sign;
            std::int8_t& votes = votes_[flat_index(size_, at)];
            votes = static_cast<std::int8_t>(votes + ((balance == 0 ? winding : passed % 2) != 0 ? 1 : -1));
        }
    }
}

void Voxels::touch(const Point& a, const Point& b, const Point& c) {
    const int rows = std::max(pieces(a, b), pieces(a, c));
    for (int row = 1; row < rows; ++row) {
        const double t = static_cast<double>(row) / rows;
        touch(a + t * (b - a), a + t * (c - a));
    }
    touch(a, b);
    touch(b, c);
    touch(c, a);
}

/// Moves along one axis at a time, so that even a hair's voxels are joined by their faces.
void Voxels::touch(const Point& a, const Point& b) {
    GridIndex at = nearest(a);
    touched_[flat_index(size_, at)] = touched_[flat_index(size_, nearest(b))] = true;
    for (int step = 1, steps = pieces(a, b); step <= steps; ++step) {
        const GridIndex next = nearest(a + static_cast<double>(step) / steps * (b - a));
        for (int axis = 0; axis < 3; ++axis) {
            at[axis] = next[axis];
            touched_[flat_index(size_, at)] = true;
        }
    }
}

}  // namespace supple
