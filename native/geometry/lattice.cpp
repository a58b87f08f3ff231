#include "geometry/lattice.hpp"

#include <algorithm>
#include <bit>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "geometry/ordering.hpp"
#include "geometry/voxels.hpp"

namespace supple {
namespace {

constexpr int kSamples = 4;  // Along each side of a box, so that its voxels are the bits of one word
constexpr double kMostBoxes = 4e6, kMostFilledBoxes = 4e5;

/// The corners of a box's five tetrahedra. Corner bits are x, y, z. Alternate boxes are mirrored, so that faces match.
constexpr std::array<Tetrahedron, 5> kSplit{{{0, 3, 5, 6}, {1, 0, 3, 5}, {2, 0, 3, 6}, {4, 0, 5, 6}, {7, 3, 5, 6}}};

using Bits = std::uint64_t;  // A box's voxels, at bit x + 4 y + 16 z
constexpr std::array<Bits, 3> kLowFace{0x1111111111111111, 0x000F000F000F000F, 0x000000000000FFFF};
constexpr std::array<int, 3> kStride{1, 4, 16};

/// The voxels that are joined to the lowest one by a face, an edge or a corner.
Bits first_piece(Bits voxels) {
    for (Bits piece = voxels & -voxels;;) {
        Bits grown = piece;
        for (int axis = 0; axis < 3; ++axis) {
            grown |= (grown << kStride[axis] & ~kLowFace[axis]) | (grown & ~kLowFace[axis]) >> kStride[axis];
        }
        if ((grown & voxels) == piece) return piece;
        piece = grown & voxels;
    }
}

/// The mesh's bounding box, cut into boxes.
struct Grid {
    Box bounds;
    GridIndex size{};

    Grid(const Box& box, double spacing) : bounds(box) {
        for (int axis = 0; axis < 3; ++axis)
            size[axis] = std::max(1, static_cast<int>(std::round(box.size()[axis] / spacing)));
    }

    [[nodiscard]] Point spacing() const {
        return {bounds.size().x / size[0], bounds.size().y / size[1], bounds.size().z / size[2]};
    }

    [[nodiscard]] Mesh in_voxels(Mesh mesh) const {
        const Point step = spacing();
        for (Point& point : mesh.points) {
            for (int axis = 0; axis < 3; ++axis) point[axis] = kSamples * (point[axis] - bounds.low[axis]) / step[axis];
        }
        return mesh;
    }

    [[nodiscard]] GridIndex voxel_size() const { return {kSamples * size[0], kSamples * size[1], kSamples * size[2]}; }
};

[[noreturn]] void refuse_hollow() {
    throw std::invalid_argument(
        "has no inside to fill with flesh. Close the mesh, give it thickness, or make it cloth.");
}

/// m³, from a coarse grid with as many voxels along each side, so that thin slabs are seen too.
double enclosed_volume(const Mesh& mesh, const Box& box) {
    Grid grid(box, norm(box.size()));
    grid.size = {16, 16, 16};
    const Voxels voxels(grid.in_voxels(mesh), grid.voxel_size());
    double inside = 0;
    for_each_index(grid.voxel_size(), [&](const GridIndex& at) { inside += voxels.inside(at) ? 1 : 0; });
    const Point step = grid.spacing() / kSamples;
    return inside * step.x * step.y * step.z;
}

/// Enough boxes to show the shape's bending, with a few across its thickness. Boxes much smaller than the mesh's faces
/// would add nothing that the mesh can show, and would be crushed by the point loads at its vertices.
double choose_spacing(const Mesh& mesh, double volume) {
    constexpr double kUsualBoxes = 600, kMostUsualBoxes = 3000;
    double area = 0;
    for (const double share : mesh.vertex_areas()) area += share;
    const double thickness = 4 * volume / area;  // A rod's diameter
    const double finest = std::max(std::cbrt(volume / kMostUsualBoxes), std::sqrt(area / kMostUsualBoxes));
    const double wanted = std::max(finest, std::min(std::cbrt(volume / kUsualBoxes), thickness / 3));
    return std::max(wanted, 0.5 * std::sqrt(area / count_of(mesh.points)));
}

void check_spacing(double spacing, const Box& box, double volume) {
    const Point size = box.size();
    const double least = std::max({std::cbrt(size.x * size.y * size.z / kMostBoxes),
                                   std::cbrt(volume / kMostFilledBoxes), norm(size) / std::sqrt(kMostFilledBoxes)});
    if (spacing >= least) return;
    std::ostringstream message;
    message.precision(2);
    message << "would need too many tetrahedra at an element size of " << spacing << " m. Raise Element Size to "
            << 1.1 * least << " m or more.";
    throw std::invalid_argument(message.str());
}

/// One connected piece of material in one box.
struct Piece {
    GridIndex box;
    Bits voxels;
    double filled;

    [[nodiscard]] int mirror() const { return (box[0] + box[1] + box[2]) % 2; }
};

/// The pieces of every box, and which of their corners are one node.
class Pieces {
public:
    Pieces(const Grid& grid, const Voxels& voxels) : size_(grid.size) {
        for_each_index(size_, [&](const GridIndex& box) {
            first_.push_back(count_of(all));
            Bits occupied = 0, inside = 0;
            for (int bit = 0; bit < 64; ++bit) {
                const GridIndex at{4 * box[0] + bit % 4, 4 * box[1] + bit / 4 % 4, 4 * box[2] + bit / 16};
                occupied |= Bits{voxels.occupied(at)} << bit;
                inside |= Bits{voxels.inside(at)} << bit;
            }
            for (Bits piece = 0; occupied != 0; occupied &= ~piece) {
                piece = first_piece(occupied);
                all.push_back({box, piece, std::popcount(piece & inside) / 64.0});
            }
        });
    }

    /// The piece that has a voxel, or -1.
    [[nodiscard]] int holding(const GridIndex& voxel) const {
        const int bit = flat_index({4, 4, 4}, {voxel[0] % 4, voxel[1] % 4, voxel[2] % 4});
        const GridIndex box{voxel[0] / 4, voxel[1] / 4, voxel[2] / 4};
        for (int piece = first_[flat_index(size_, box)]; piece < count_of(all) && all[piece].box == box; ++piece) {
            if ((all[piece].voxels >> bit & 1) != 0) return piece;
        }
        return -1;
    }

    /// Corner c of piece p is item 8 p + c. Pieces share a face's corners where material passes through it.
    [[nodiscard]] DisjointSets corners() const {
        DisjointSets sets(8 * count_of(all));
        for (int p = 0; p < count_of(all); ++p) {
            for (int axis = 0; axis < 3; ++axis) {
                GridIndex next = all[p].box;
                if (++next[axis] == size_[axis]) continue;
                const Bits face = all[p].voxels >> (3 * kStride[axis]) & kLowFace[axis];
                for (int q = first_[flat_index(size_, next)]; q < count_of(all) && all[q].box == next; ++q) {
                    if ((all[q].voxels & face) == 0) continue;
                    for (int c = 0; c < 8; ++c) {
                        if ((c >> axis & 1) == 0) sets.join(8 * p + (c | 1 << axis), 8 * q + c);
                    }
                }
            }
        }
        return sets;
    }

    std::vector<Piece> all;

private:
    GridIndex size_;
    std::vector<int> first_;
};

/// The blend of one piece's five tetrahedra that holds the point best.
Embedding embed(const Lattice& lattice, int piece, const Point& point) {
    Embedding best{};
    double best_margin = -1e30;
    for (const Tetrahedron& tetrahedron : std::span(lattice.tetrahedra).subspan(kSplit.size() * piece, kSplit.size())) {
        const Mat3<double> edges = lattice.edges(tetrahedron);
        const Point t = transposed(cofactor(edges)) * (point - lattice.nodes[tetrahedron[0]]) / determinant(edges);
        std::array<std::pair<double, int>, 4> blend{{{1 - t.x - t.y - t.z, tetrahedron[0]},
                                                     {t.x, tetrahedron[1]},
                                                     {t.y, tetrahedron[2]},
                                                     {t.z, tetrahedron[3]}}};
        std::ranges::sort(blend, std::greater{});
        if (blend[3].first <= best_margin) continue;
        best_margin = blend[3].first;
        // Multiples of 2^-20 add up to exactly 1 as floats, so that travel does not distort the mesh.
        best.weights[0] = 1;
        best.nodes[0] = blend[0].second;
        for (int k = 1; k < 4; ++k) {
            best.nodes[k] = blend[k].second;
            best.weights[k] = static_cast<float>(std::ldexp(std::round(std::ldexp(max(blend[k].first, 0.0), 20)), -20));
            best.weights[0] -= best.weights[k];
        }
    }
    return best;
}

/// Points about one spacing apart, in rows along the triangle's shortest side. None if the triangle is small.
std::vector<FacePoint> spread_over(const Mesh& mesh, Triangle triangle, double spacing) {
    const auto side = [&](int k) {
        return norm(mesh.points[triangle[(k + 1) % 3]] - mesh.points[triangle[(k + 2) % 3]]);
    };
    while (side(0) > min(side(1), side(2))) std::rotate(triangle.begin(), triangle.begin() + 1, triangle.end());
    const double length = max(side(1), side(2)), area = norm(mesh.area_vector(triangle));
    if (length < 2.5 * spacing) return {};
    std::vector<FacePoint> points;
    const int rows = static_cast<int>(std::ceil(1.5 * length / spacing));
    for (int row = 0; row < rows; ++row) {
        const double s = (row + 0.5) / rows;
        const int columns = 1 + static_cast<int>(1.5 * s * side(0) / spacing);
        for (int column = 0; column < columns; ++column) {
            const double t = (column + 0.5) / columns;
            points.push_back({triangle, {1 - s, s * (1 - t), s * t}, 2 * s * area / (rows * columns), Embedding{}});
        }
    }
    return points;
}

void put_in_order(Lattice& lattice, int run) {
    DisjointSets sets(count_of(lattice.nodes));
    for (const Tetrahedron& tetrahedron : lattice.tetrahedra) {
        for (const int node : tetrahedron) sets.join(tetrahedron[0], node);
    }
    std::vector<int> islands = sequence(count_of(lattice.nodes));
    for (int& island : islands) island = sets.find(island);
    const std::vector<int> order = spatial_order(lattice.nodes, islands, run);
    lattice.nodes = in_order(lattice.nodes, order);
    renumber(lattice.tetrahedra, inverse_order(order, count_of(order)));
}

}  // namespace

Mat3<double> Lattice::edges(const Tetrahedron& tetrahedron) const {
    const auto [a, b, c, d] = tetrahedron;
    return {nodes[b] - nodes[a], nodes[c] - nodes[a], nodes[d] - nodes[a]};
}

Lattice build_lattice(const Mesh& mesh, const Mat3<double>& axes, double spacing, int run) {
    Mesh local = mesh;
    for (Point& point : local.points) point = transposed(axes) * point;
    const Box box = Box::around(local.points);
    if (std::min({box.size().x, box.size().y, box.size().z}) < 1e-5 * norm(box.size())) refuse_hollow();
    const double volume = enclosed_volume(local, box);
    if (volume < 1e-6 * std::pow(norm(box.size()), 3)) refuse_hollow();
    if (spacing == 0) spacing = std::max(choose_spacing(local, volume), norm(box.size()) / 250);
    check_spacing(spacing, box, volume);

    const Grid grid(box, spacing);
    const Mesh scaled = grid.in_voxels(local);
    const Voxels voxels(scaled, grid.voxel_size());
    const Pieces pieces(grid, voxels);
    DisjointSets corners = pieces.corners();

    Lattice lattice;
    const Point step = grid.spacing();
    lattice.spacing = std::cbrt(step.x * step.y * step.z);
    std::vector<int> node_of(8 * pieces.all.size());
    for (int p = 0; p < count_of(pieces.all); ++p) {
        const Piece& piece = pieces.all[p];
        for (int c = 0; c < 8; ++c) {
            const int first = corners.find(8 * p + c);
            node_of[8 * p + c] = first < 8 * p + c ? node_of[first] : count_of(lattice.nodes);
            if (first < 8 * p + c) continue;
            Point place = box.low;
            for (int axis = 0; axis < 3; ++axis) place[axis] += step[axis] * (piece.box[axis] + (c >> axis & 1));
            lattice.nodes.push_back(axes * place);
        }
        for (Tetrahedron tetrahedron : kSplit) {
            for (int& corner : tetrahedron) corner = node_of[8 * p + (corner ^ piece.mirror())];
            lattice.tetrahedra.push_back(tetrahedron);
            lattice.filled.push_back(piece.filled);
        }
    }
    put_in_order(lattice, run);
    for (int i = 0; i < count_of(mesh.points); ++i) {
        lattice.embedding.push_back(embed(lattice, pieces.holding(voxels.nearest(scaled.points[i])), mesh.points[i]));
    }
    for (const Triangle& triangle : mesh.triangles) {
        for (FacePoint point : spread_over(mesh, triangle, lattice.spacing)) {
            const auto place_in = [&](const Mesh& copy) {
                const auto [a, b, c] = point.triangle;
                return Mat3<double>{copy.points[a], copy.points[b], copy.points[c]} * point.shares;
            };
            const int piece = pieces.holding(voxels.nearest(place_in(scaled)));
            if (piece < 0) continue;
            point.embedding = embed(lattice, piece, place_in(mesh));
            lattice.face_points.push_back(point);
        }
    }
    return lattice;
}

}  // namespace supple
