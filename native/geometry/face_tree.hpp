/// A bounding tree over a mesh's triangles, for questions about single points and segments.
#pragma once

#include <limits>

#include "geometry/mesh.hpp"
#include "math/archive.hpp"
#include "math/parallel.hpp"

namespace supple {

class FaceTree {
public:
    struct Nearest {
        int face = -1;   // -1 if none was accepted
        Point shares{};  // Of its corners
        double distance = std::numeric_limits<double>::max();
    };

    /// Needs a triangle. Puts the triangles in another order.
    explicit FaceTree(Mesh mesh);
    /// Only `keep` may follow.
    FaceTree() = default;

    void move_to(std::vector<Point> points);
    void keep(Archive& archive);

    [[nodiscard]] const Mesh& mesh() const { return mesh_; }
    [[nodiscard]] Nearest nearest(const Point& point, Callback<bool(int)> accept) const;
    [[nodiscard]] Nearest nearest(const Point& point, double within = std::numeric_limits<double>::max()) const;
    /// Each face whose bounds meet a box, in rising order.
    void visit(const Box& box, Callback<void(int)> found) const;
    /// The shares of the way from one point to another at which it passes through a face, in rising order.
    [[nodiscard]] std::vector<double> crossings(const Point& from, const Point& to) const;
    [[nodiscard]] std::vector<double> crossings(const Point& from, const Point& to, Callback<bool(int)> accept) const;
    /// 1 inside a mesh that faces outward and 0 outside, and still close to those if it has holes.
    /// Barill, Dickson, Schmidt, Levin and Jacobson 2018, "Fast Winding Numbers for Soups and Clouds".
    [[nodiscard]] double winding_number(const Point& point) const;

private:
    struct Node {
        Box box;
        Point facing, centre;  // The sum of the area vectors, and where it acts
        double area;
    };

    void refit();
    void search(int level, int node, const Point& point, Callback<bool(int)> accept, Nearest& best) const;
    void descend(int level, int node, auto meets, Callback<void(int)> found) const;
    [[nodiscard]] double solid_angle(int level, int node, const Point& point) const;

    Mesh mesh_;
    std::vector<std::vector<Node>> levels_;  // The first has a node for each triangle; each later one halves it
};

}  // namespace supple
