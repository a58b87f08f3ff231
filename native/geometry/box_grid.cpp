#include "geometry/box_grid.hpp"

#include <algorithm>
#include <utility>

namespace supple {
namespace {

constexpr int kMostHalvings = 2;

GridBox beside(GridBox box, int axis, int side) {
    box.at[axis] += 2 * side - 1;
    return box;
}

GridBox parent_of(const GridBox& box) { return {box.level - 1, {box.at[0] / 2, box.at[1] / 2, box.at[2] / 2}}; }

/// The openings in a wall of a box, as the lines of a box that is as large or larger see them.
unsigned seen_from(unsigned openings, const GridBox& box, const GridBox& larger, int axis) {
    const int i = (axis + 1) % 3, j = (axis + 2) % 3, halvings = box.level - larger.level;
    unsigned seen = 0;
    for_each_bit(openings, [&](int line) {
        const int u = (4 * box.at[i] + line % 4) >> halvings, v = (4 * box.at[j] + line / 4) >> halvings;
        seen |= 1U << (u % 4 + v % 4 * 4);
    });
    return seen;
}

}  // namespace

BoxGrid::BoxGrid(const FaceTree& tree, const GridIndex& size, std::span<const int> seeds,
                 Callback<bool(const GridBox&, const BoxContents&)> is_wanted)
    : size_(size) {
    BoxScanner scanner(tree);
    Boxes boxes;
    std::vector<GridBox> queue;
    const auto add = [&](const GridBox& box) {
        if (has(box) && boxes.try_emplace(box).second) queue.push_back(box);
    };
    for (const int vertex : seeds) add(box_at(tree.mesh().points[vertex], 0));
    int filled = 0;
    while (!queue.empty()) {
        const GridBox box = queue.back();
        queue.pop_back();
        const BoxContents& contents = boxes[box] = scanner.scan(box);
        filled += count_of(contents.pieces);
        if (contents.pieces.empty() || !is_wanted(box, contents)) continue;
        for (int wall = 0; wall < 6; ++wall) add(beside(box, wall / 2, wall % 2));
    }
    int budget = std::max(filled / 2, 1000);
    for (int level = 0; level < kMostHalvings; ++level) halve_thin_boxes(boxes, level, budget, scanner);

    for (auto& [box, contents] : boxes) {
        for (BoxPiece& piece : contents.pieces) pieces_.push_back({std::move(piece), box});
    }
    find_joints();
    keep_joined_to(seeds, tree.mesh());
    find_joints();
}

GridBox BoxGrid::box_at(const Point& point, int level) const {
    GridBox box{level, {}};
    for (int axis = 0; axis < 3; ++axis)
        box.at[axis] = std::clamp(static_cast<int>(point[axis] / box.size()), 0, (size_[axis] << level) - 1);
    return box;
}

bool BoxGrid::has(const GridBox& box) const { return box_at(box.bounds().centre(), box.level) == box; }

std::vector<int> BoxGrid::pieces_in(GridBox box) const {
    std::vector<int> found;
    for (; box.level >= 0 && found.empty(); box = parent_of(box)) {
        auto piece = std::ranges::lower_bound(pieces_, box, std::less(), &Piece::box);
        for (; piece != pieces_.end() && piece->box == box; ++piece)
            found.push_back(static_cast<int>(piece - pieces_.begin()));
    }
    return found;
}

int BoxGrid::piece_at(const Point& point, const std::vector<int>& faces) const {
    const std::vector<int> near = pieces_in(box_at(point, kMostHalvings));
    const auto found =
        std::ranges::find_if(near, [&](int piece) { return share_an_item(faces, pieces_[piece].faces); });
    return found == near.end() ? -1 : *found;
}

/// Boxes that are equally thin are all halved or none, since the size of a box sets how it bends.
void BoxGrid::halve_thin_boxes(Boxes& boxes, int level, int& budget, BoxScanner& scanner) {
    constexpr int kCost = 3;  // A thin part leaves about half of the eight empty.
    for (const double thickness : {0.7, 0.35, 0.18}) {
        std::vector<GridBox> thin;
        for (const auto& [box, contents] : boxes) {
            if (box.level == level && contents.thickness < thickness) thin.push_back(box);
        }
        if (kCost * count_of(thin) > budget) continue;
        budget -= kCost * count_of(thin);
        for (const GridBox& box : thin) {
            boxes.erase(box);
            for (int c = 0; c < 8; ++c) {
                const GridBox half{level + 1,
                                   {2 * box.at[0] + c % 2, 2 * box.at[1] + c / 2 % 2, 2 * box.at[2] + c / 4}};
                boxes[half] = scanner.scan(half);
            }
        }
        return;
    }
}

void BoxGrid::find_joints() {
    joints_.clear();
    for (int wall = 0; wall < 6 * count_of(pieces_); ++wall) join_through(wall / 6, wall % 6 / 2, wall % 2);
}

void BoxGrid::join_through(int piece, int axis, int side) {
    const Piece& own = pieces_[piece];
    const GridBox next = beside(own.box, axis, side);
    if (!has(next)) return;
    const std::vector<int> others = pieces_in(next);
    const auto shares_a_face = [&](int other) { return share_an_item(own.faces, pieces_[other].faces); };
    for (const int other : others) {
        const Piece& theirs = pieces_[other];
        const bool alike = theirs.box.level == own.box.level;
        if (alike && side == 0) return;
        // The lines of a larger box are elsewhere, and may be in the wrong piece.
        const bool flows =
            (seen_from(own.openings[axis][side], own.box, theirs.box, axis) & theirs.openings[axis][1 - side]) != 0 &&
            (alike || std::ranges::none_of(others, shares_a_face));
        if (flows || shares_a_face(other) || (alike && own.abuts(theirs, axis)))
            joints_.push_back({piece, other, axis, side});
    }
}

void BoxGrid::keep_joined_to(std::span<const int> seeds, const Mesh& mesh) {
    DisjointSets sets(count_of(pieces_));
    for (const Joint& joint : joints_) sets.join(joint.piece, joint.other);
    std::vector<bool> is_seed(mesh.points.size()), seeded(pieces_.size());
    for (const int vertex : seeds) is_seed[vertex] = true;
    for (int piece = 0; piece < count_of(pieces_); ++piece) {
        for (const int face : pieces_[piece].faces) {
            if (std::ranges::any_of(mesh.triangles[face], [&](int vertex) { return is_seed[vertex]; }))
                seeded[sets.find(piece)] = true;
        }
    }
    for (int piece = 0; Piece & each : std::exchange(pieces_, {})) {
        if (seeded[sets.find(piece++)]) pieces_.push_back(std::move(each));
    }
}

}  // namespace supple
