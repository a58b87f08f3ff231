#include "geometry/box_scanner.hpp"

#include <algorithm>
#include <utility>

namespace supple {
namespace {

using Voxels = std::uint64_t;
constexpr int kVoxels = 64;
constexpr std::array<Voxels, 3> kLowWall{0x1111111111111111, 0x000F000F000F000F, 0x000000000000FFFF};
constexpr std::array<int, 3> kStride{1, 4, 16};

/// With those that meet them at a face, an edge or a corner.
Voxels grown(Voxels voxels) {
    for (int axis = 0; axis < 3; ++axis)
        voxels |= (voxels << kStride[axis] & ~kLowWall[axis]) | (voxels & ~kLowWall[axis]) >> kStride[axis];
    return voxels;
}

/// Line u + 4 v of a box, in shares of its sides. It is off centre, to miss the edges of regular meshes.
Point on_line(int line, int axis, double along) {
    const auto [v, u] = std::div(line, 4);
    Point shares{};
    shares[axis] = along;
    shares[(axis + 1) % 3] = (u + 0.50001371) / 4;
    shares[(axis + 2) % 3] = (v + 0.49997837) / 4;
    return shares;
}

int voxel_on(int line, int axis, int step) {
    return step * kStride[axis] + line % 4 * kStride[(axis + 1) % 3] + line / 4 * kStride[(axis + 2) % 3];
}

/// What is left of a convex polygon, or of a segment, within the unit cube. Sutherland and Hodgman 1974.
std::vector<Point> clipped(std::vector<Point> polygon) {
    for (int wall = 0; wall < 6; ++wall) {
        const auto room = [&](const Point& point) { return wall % 2 == 0 ? point[wall / 2] : 1 - point[wall / 2]; };
        if (std::ranges::all_of(polygon, [&](const Point& point) { return room(point) >= 0; })) continue;
        std::vector<Point> kept;
        for (Point last = polygon.back(); const Point& point : polygon) {
            if ((room(last) < 0) != (room(point) < 0))
                kept.push_back(last + room(last) / (room(last) - room(point)) * (point - last));
            if (room(point) >= 0) kept.push_back(point);
            last = point;
        }
        polygon = std::move(kept);
    }
    return polygon;
}

Voxels voxels_around(const std::vector<Point>& polygon) {
    const auto [low, high] = Box::around(polygon);
    Voxels voxels = ~Voxels{0};
    for (int axis = 0; axis < 3; ++axis) {
        Voxels layers = 0;
        for (int step = std::min(static_cast<int>(4 * low[axis]), 3); step <= min(4 * high[axis], 3.0); ++step)
            layers |= kLowWall[axis] << step * kStride[axis];
        voxels &= layers;
    }
    return voxels;
}

bool are_of_other_islands(const BoxPiece& a, const BoxPiece& b) {
    return !a.islands.empty() && !b.islands.empty() && !share_an_item(a.islands, b.islands);
}

void add_material(BoxPiece& piece, const Point& centre, double filled) {
    Lump& lump = piece.lumps[static_cast<int>(centre.x >= 0.5) + 2 * static_cast<int>(centre.y >= 0.5) +
                             4 * static_cast<int>(centre.z >= 0.5)];
    lump.filled += filled;
    lump.centre += filled / (lump.filled + kTiny<double>)*(centre - lump.centre);
}

}  // namespace

bool share_an_item(const std::vector<int>& a, const std::vector<int>& b) {
    return std::ranges::any_of(a, [&](int item) { return std::ranges::binary_search(b, item); });
}

double BoxPiece::filled() const {
    double total = 0;
    for (const Lump& lump : lumps) total += lump.filled;
    return total;
}

bool BoxPiece::abuts(const BoxPiece& next, int axis) const {
    return are_of_other_islands(*this, next) && (voxels >> 3 * kStride[axis] & kLowWall[axis] & next.voxels) != 0;
}

/// The work on one box. Its items are the voxels, and after them the faces that pass through.
class BoxScanner::Survey {
public:
    Survey(BoxScanner& scanner, const GridBox& box)
        : mesh_(scanner.tree_.mesh()), islands_(scanner.islands_), box_(box), sets_(0) {
        scanner.tree_.visit(box.bounds(), [&](int face) {
            const auto [a, b, c] = mesh_.triangles[face];
            const std::vector<Point> part = clipped({shares_of(a), shares_of(b), shares_of(c)});
            if (part.empty()) return;
            faces_.push_back(face);
            touched_.push_back(voxels_around(part));
        });
        sets_ = DisjointSets(kVoxels + count_of(faces_));
        join_along_edges();
        const std::array columns{&scanner.column(box, 0), &scanner.column(box, 1), &scanner.column(box, 2)};
        for (int line = 0; line < 48; ++line) vote((*columns[line / 16])[line % 16], line % 16, line / 16);
        for (int line = 0; line < 48; ++line) follow((*columns[line / 16])[line % 16], line % 16, line / 16);
    }

    BoxContents contents() {
        constexpr int kLeastLines = 3;  // Fewer have only met a tip.
        join_near_islands();
        BoxContents result{pieces()};
        std::ranges::sort(thicknesses_);
        if (count_of(thicknesses_) >= kLeastLines) result.thickness = thicknesses_[kLeastLines - 1];
        return result;
    }

private:
    /// Some of a line, inside.
    struct Stretch {
        int item, line, axis;
        double from, to;
    };

    [[nodiscard]] Point shares_of(int vertex) const { return (mesh_.points[vertex] - box_.bounds().low) / box_.size(); }
    [[nodiscard]] double depth_of(int axis, double along) const { return box_.size() * (box_.at[axis] + along); }

    void join_along_edges() {
        std::map<Edge, int> first_face;
        for (int side = 0; side < 3 * count_of(faces_); ++side) {
            const auto [a, b] = side_of(mesh_.triangles[faces_[side / 3]], side % 3);
            const auto [entry, added] = first_face.try_emplace({std::min(a, b), std::max(a, b)}, side / 3);
            if (!added && !clipped({shares_of(a), shares_of(b)}).empty())
                sets_.join(kVoxels + entry->second, kVoxels + side / 3);
        }
    }

    void vote(const ScanLine& scan, int line, int axis) {
        for (int step = 0; step < 4 && scan.is_sound; ++step)
            votes_[voxel_on(line, axis, step)] +=
                scan.is_inside_after(scan.passed(depth_of(axis, (step + 0.5) / 4))) ? 1 : -1;
    }

    /// Takes each stretch between two of a line's passages.
    void follow(const ScanLine& scan, int line, int axis) {
        const int first = scan.passed(depth_of(axis, 0)), last = scan.passed(depth_of(axis, 1));
        const auto along = [&](int k) { return scan.passages[k].depth / box_.size() - box_.at[axis]; };
        const auto item_of = [&](int k) {
            const auto found = std::ranges::find(faces_, scan.passages[k].face);
            return found == faces_.end() ? -1 : kVoxels + static_cast<int>(found - faces_.begin());
        };
        for (int k = first; k <= last; ++k) {
            const Stretch whole{k > first ? item_of(k - 1) : -1, line, axis, k > first ? along(k - 1) : 0,
                                k < last ? along(k) : 1};
            take(whole, k < last ? item_of(k) : -1, scan.is_inside_after(k));
            if (scan.is_inside_after(k) && k < count_of(scan.passages) && abs(along(k - 1) + along(k) - 1) < 1)
                measure(scan.passages[k - 1], scan.passages[k], axis);
        }
    }

    /// `whole` begins at its item, and ends at `end`. Either is -1 at a wall. Voxels go by the vote of all three axes.
    void take(Stretch whole, int end, bool inside) {
        for (int step = 0; step < 4; ++step) {
            const double centre = (step + 0.5) / 4;
            if (centre < whole.from || centre >= whole.to) continue;
            const int voxel = voxel_on(whole.line, whole.axis, step);
            const double to = step < 3 && centre + 0.25 < whole.to ? centre + 0.125 : whole.to;
            inside = votes_[voxel] > 0;
            if (inside && whole.item >= 0) sets_.join(whole.item, voxel);
            if (inside) stretches_.push_back({voxel, whole.line, whole.axis, whole.from, to});
            whole.item = inside ? voxel : -1;
            whole.from = to;
        }
        if (!inside || std::max(whole.item, end) < 0) return;
        if (std::min(whole.item, end) >= 0) sets_.join(whole.item, end);
        whole.item = std::max(whole.item, end);
        if (whole.from < whole.to) stretches_.push_back(whole);
    }

    /// Notes the thickness between two faces that look away from each other, unless they are too large to show it.
    void measure(const ScanLine::Passage& entry, const ScanLine::Passage& exit, int axis) {
        const Point a = mesh_.area_vector(mesh_.triangles[entry.face]),
                    b = mesh_.area_vector(mesh_.triangles[exit.face]);
        const double parallel = std::copysign(1.0, a[axis] * b[axis]) * dot(unit(a), unit(b));
        if (parallel > 0.7 && min(norm(a), norm(b)) < box_.size() * box_.size() / 2)
            thicknesses_.push_back((exit.depth - entry.depth) * abs(unit(a)[axis]) / box_.size());
    }

    /// Parts that were modelled to touch seldom do so exactly.
    void join_near_islands() {
        const std::vector<BoxPiece> found = pieces();
        const auto item_of = [&](const BoxPiece& piece) {
            return kVoxels + static_cast<int>(std::ranges::find(faces_, piece.faces[0]) - faces_.begin());
        };
        for (auto a = found.begin(); a != found.end(); ++a) {
            for (auto b = a + 1; b != found.end(); ++b) {
                if (are_of_other_islands(*a, *b) && (grown(a->voxels) & b->voxels) != 0)
                    sets_.join(item_of(*a), item_of(*b));
            }
        }
    }

    std::vector<BoxPiece> pieces() {
        std::vector<BoxPiece> all;
        std::vector<int> index(kVoxels + faces_.size(), -1);
        const auto piece_of = [&](int item) -> BoxPiece& {
            int& own = index[sets_.find(item)];
            if (own < 0) own = count_of(all);
            return own == count_of(all) ? all.emplace_back() : all[own];
        };
        for (const auto [item, line, axis, from, to] : stretches_) {
            BoxPiece& piece = piece_of(item);
            if (item < kVoxels) piece.voxels |= Voxels{1} << item;
            if (from == 0) piece.openings[axis][0] |= 1U << line;
            if (to == 1) piece.openings[axis][1] |= 1U << line;
            add_material(piece, on_line(line, axis, (from + to) / 2), (to - from) / 48);
        }
        for (int i = 0; i < count_of(faces_); ++i) {
            BoxPiece& piece = piece_of(kVoxels + i);
            piece.faces.push_back(faces_[i]);
            piece.islands.push_back(islands_[mesh_.triangles[faces_[i]][0]]);
            piece.voxels |= touched_[i];
        }
        for (BoxPiece& piece : all) {
            sort_unique(piece.faces);
            sort_unique(piece.islands);
        }
        return all;
    }

    const Mesh& mesh_;
    const std::vector<int>& islands_;
    GridBox box_;
    std::vector<int> faces_;
    std::vector<Voxels> touched_;       // By each of those
    std::array<int, kVoxels> votes_{};  // Axes that say inside, less those that say outside
    DisjointSets sets_;
    std::vector<Stretch> stretches_;
    std::vector<double> thicknesses_;
};

const BoxScanner::Column& BoxScanner::column(GridBox box, int axis) {
    box.at[axis] = 0;
    const auto [entry, added] = columns_[axis].try_emplace(box);
    for (int line = 0; line < 16 && added; ++line)
        entry->second[line] = ScanLine(tree_, box.place(on_line(line, axis, 0)), axis);
    return entry->second;
}

BoxContents BoxScanner::scan(const GridBox& box) { return Survey(*this, box).contents(); }

}  // namespace supple
