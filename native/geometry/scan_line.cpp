#include "geometry/scan_line.hpp"

#include <algorithm>

namespace supple {

/// A line that leaves as often as it enters goes by the winding number, which allows overlaps. One that meets flipped
/// faces goes by parity.
ScanLine::ScanLine(const FaceTree& tree, const Point& through, int axis) {
    const int i = (axis + 1) % 3, j = (axis + 2) % 3;
    Box reach{through, through};
    reach.low[axis] = -1e30;
    reach.high[axis] = 1e30;
    const Mesh& mesh = tree.mesh();
    int balance = 0;
    tree.visit(reach, [&](int face) {
        const auto corner = [&](int k) { return mesh.points[mesh.triangles[face][k % 3]] - through; };
        Point shares{}, depths{};
        for (int k = 0; k < 3; ++k) {
            shares[k] = corner(k + 1)[i] * corner(k + 2)[j] - corner(k + 1)[j] * corner(k + 2)[i];
            depths[k] = corner(k)[axis] + through[axis];
        }
        if (shares.x * shares.y <= 0 || shares.x * shares.z <= 0) return;
        passages.push_back({dot(shares, depths) / (shares.x + shares.y + shares.z), face, shares.x < 0});
        balance += shares.x < 0 ? 1 : -1;
    });
    std::ranges::stable_sort(passages, {}, &Passage::depth);
    is_sound = passages.size() % 2 == 0;
    for (int count = 0, winding = 0; Passage & passage : passages) {
        winding += passage.enters ? 1 : -1;
        passage.enters = is_sound && (balance == 0 ? winding : ++count % 2) != 0;
    }
}

int ScanLine::passed(double depth) const {
    return static_cast<int>(std::ranges::lower_bound(passages, depth, {}, &Passage::depth) - passages.begin());
}

double ScanLine::length_inside() const {
    double length = 0;
    for (int k = 1; k < count_of(passages); ++k)
        length += passages[k - 1].enters ? passages[k].depth - passages[k - 1].depth : 0;
    return length;
}

double scanned_volume(const FaceTree& tree) {
    constexpr int kLines = 64;
    const Box box = Box::around(tree.mesh().points);
    std::array<double, 3> volumes{};
    for (int axis = 0; axis < 3; ++axis) {
        const int i = (axis + 1) % 3, j = (axis + 2) % 3;
        const Point step = box.size() / kLines;
        for (int line = 0; line < kLines * kLines; ++line) {
            const auto [row, column] = std::div(line, kLines);
            Point through = box.low;  // Off centre, to miss the edges of regular meshes
            through[i] += (column + 0.50001371) * step[i];
            through[j] += (row + 0.49997837) * step[j];
            volumes[axis] += ScanLine(tree, through, axis).length_inside() * step[i] * step[j];
        }
    }
    std::ranges::sort(volumes);
    return volumes[1];
}

}  // namespace supple
