/// Finds the separate pieces of a solid within one box of a grid. Lengths are in whole boxes.
///
/// Sixteen lines pass through the box along each axis, and meet at the centres of its 64 voxels. Faces and centres
/// that a stretch of line joins through the inside are one piece. So a gap counts however narrow it is.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>

#include "geometry/scan_line.hpp"

namespace supple {

using GridIndex = std::array<int, 3>;

/// A box of the grid, or of one that was halved `level` times.
struct GridBox {
    int level;
    GridIndex at;

    bool operator<(const GridBox& other) const { return std::pair(level, at) < std::pair(other.level, other.at); }
    bool operator==(const GridBox&) const = default;

    [[nodiscard]] double size() const { return 1.0 / (1 << level); }
    /// The point that lies at shares of its sides.
    [[nodiscard]] Point place(const Point& shares) const {
        return size() * Point{at[0] + shares.x, at[1] + shares.y, at[2] + shares.z};
    }
    [[nodiscard]] Box bounds() const { return {place({0, 0, 0}), place({1, 1, 1})}; }
};

/// The material of a piece in one eighth of its box.
struct Lump {
    Point centre{};     // In shares of the box's sides
    double filled = 0;  // Share of the box
};

struct BoxPiece {
    std::vector<int> faces, islands;  // In rising order: the faces that bound it, and the mesh's islands that have them
    /// For the low and the high wall along each axis, a bit for each line that reaches it through the piece. Bit u + 4
    /// v is at u along the next axis, and v along the one after.
    std::array<std::array<std::uint16_t, 2>, 3> openings{};
    std::uint64_t voxels = 0;  // Those that it fills or touches, at bit x + 4 y + 16 z
    std::array<Lump, 8> lumps{};

    [[nodiscard]] double filled() const;
    /// Whether it comes within a voxel of another island's piece in the next box along an axis.
    [[nodiscard]] bool abuts(const BoxPiece& next, int axis) const;
};

struct BoxContents {
    std::vector<BoxPiece> pieces;
    double thickness = 1e30;  // Of a thin part that passes through, in sides of this box
};

class BoxScanner {
public:
    /// The mesh's faces are numbered as the tree has them.
    explicit BoxScanner(const FaceTree& tree) : tree_(tree), islands_(tree.mesh().islands()) {}

    [[nodiscard]] BoxContents scan(const GridBox& box);

private:
    using Column = std::array<ScanLine, 16>;
    class Survey;

    const Column& column(GridBox box, int axis);

    const FaceTree& tree_;
    std::vector<int> islands_;
    std::array<std::map<GridBox, Column>, 3> columns_;
};

/// Of two lists in rising order.
bool share_an_item(const std::vector<int>& a, const std::vector<int>& b);

}  // namespace supple
