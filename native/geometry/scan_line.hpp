/// Tells the inside of a mesh from the outside, along a line. The mesh may have holes, overlaps and flipped faces.
#pragma once

#include "geometry/face_tree.hpp"

namespace supple {

struct ScanLine {
    struct Passage {
        double depth;  // Along the line's axis
        int face;
        bool enters;  // The line is inside after it.
    };

    std::vector<Passage> passages;  // In rising order
    bool is_sound = true;           // A line through a hole cannot tell, and is never inside.

    ScanLine() = default;
    /// The line through a point, along an axis.
    ScanLine(const FaceTree& tree, const Point& through, int axis);

    /// The number of passages before a depth.
    [[nodiscard]] int passed(double depth) const;
    [[nodiscard]] bool is_inside_after(int count) const { return count > 0 && passages[count - 1].enters; }
    [[nodiscard]] double length_inside() const;
};

/// From as many lines along each axis, so that thin slabs are seen too. One axis may miss it through holes.
double scanned_volume(const FaceTree& tree);

}  // namespace supple
