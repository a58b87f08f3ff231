/// Cuts a solid into pieces by the boxes of a grid, which are halved where it is thin. Lengths are in whole boxes.
#pragma once

#include "geometry/box_scanner.hpp"

namespace supple {

class BoxGrid {
public:
    struct Piece : BoxPiece {
        GridBox box;
    };

    /// Material passes from one piece to another through a wall of the first one's box, which is not the larger.
    struct Joint {
        int piece, other;
        int axis, side;  // The low wall is side 0.
    };

    /// The mesh lies between the origin and `size`. The grid spreads from the vertices `seeds` to every box beside one
    /// that `is_wanted`. Pieces that are not joined to a seed are left out.
    BoxGrid(const FaceTree& tree, const GridIndex& size, std::span<const int> seeds,
            Callback<bool(const GridBox&, const BoxContents&)> is_wanted);

    [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
    [[nodiscard]] const std::vector<Joint>& joints() const { return joints_; }
    /// The piece that has a point of one of some faces, or -1. The faces are in rising order.
    [[nodiscard]] int piece_at(const Point& point, const std::vector<int>& faces) const;

private:
    using Boxes = std::map<GridBox, BoxContents>;

    [[nodiscard]] GridBox box_at(const Point& point, int level) const;
    [[nodiscard]] bool has(const GridBox& box) const;
    /// The pieces of a box, or of the larger one that has it.
    [[nodiscard]] std::vector<int> pieces_in(GridBox box) const;
    static void halve_thin_boxes(Boxes& boxes, int level, int& budget, BoxScanner& scanner);
    void find_joints();
    void join_through(int piece, int axis, int side);
    void keep_joined_to(std::span<const int> seeds, const Mesh& mesh);

    GridIndex size_;
    std::vector<Piece> pieces_;  // In the order of their boxes
    std::vector<Joint> joints_;
};

}  // namespace supple
